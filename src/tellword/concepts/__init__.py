"""Word spaces, whose dimensions are concepts: their files, their training and their judging."""
