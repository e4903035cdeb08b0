"""How readable a space's dimensions are, judged automatically or by people."""
