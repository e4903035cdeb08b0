"""One module for each kind of file that a table is written to. `tables.writing` chooses."""
