"""One module for each kind of source. `tellword.tables.reading` chooses among them."""
