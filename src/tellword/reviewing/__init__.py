"""The rows that need a second look: likely wrong labels, and copies."""
