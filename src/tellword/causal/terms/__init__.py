"""Terms: the few features that plainly drive an outcome, in the form in which they drive it.

A sum of single words cannot say "any of these words", "this covariate times that one" or "longer
than so much". Whatever it misses of those stays in the estimate as bias.
"""
