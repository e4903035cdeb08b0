"""One contrast, fitted: two arms against each other, or the slope of a dose.

A design is a list of these. The checks, placebos, pairs and subgroups know only `FittedContrast`.
"""
