"""Which findings look like shortcuts: the evidence for each, and the verdict that it leads to."""
