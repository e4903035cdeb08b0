"""Taking shortcuts out of a data set, and measuring what that changed."""
