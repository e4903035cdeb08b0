"""One module for each command, which holds its steps in order."""
