"""Simple models that show how far a classifier gets without understanding the text."""
