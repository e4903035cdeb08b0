"""Statistics on plain arrays. Nothing here knows of tables, texts or cues."""
