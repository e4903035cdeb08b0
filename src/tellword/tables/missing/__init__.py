"""What is missing in a column, whatever its role. No other code knows a mark, a code or a status.

`marks` has what people and programs write in a cell, such as NA. `codes` has the numbers that
surveys use, such as -99. `statuses` has the answers that a labelling tool records as void.
"""
