"""One module for each kind of source. `tellword.data.reading` chooses among them."""
