"""Editing real texts, and asking the user's model whether its answer changes."""
