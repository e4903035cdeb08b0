"""Effects with a model's labels, corrected by the rows that a person checked.

`sheets` draws rows for that person, `reading` finds the rows that were checked,
 and `correcting` has the estimator.
"""
