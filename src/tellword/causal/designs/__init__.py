"""The designs of a study. docs/effects.md leads from a user's question to each.

`arms` and `doses` fit a list of contrasts, which `causal.answering` checks and reports. `themes`
and `features` search the text, and make their own result.
"""
