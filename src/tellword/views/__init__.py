"""How results are shown. Nothing here computes a statistic.

Each command has one module, whose `page` lays its result out as blocks. The renderers in `drawing`
then draw those for the terminal, Markdown and HTML.
"""
