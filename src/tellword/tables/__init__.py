"""From the files and frames that users bring to checked columns, and back to files."""
