"""What every layer needs: errors, notices, progress and safe files."""
