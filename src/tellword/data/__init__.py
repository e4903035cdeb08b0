"""From what users bring to checked columns, tokens and folds."""
