"""What `repair` and `challenge` both need to edit texts: words that can stand in for others."""
