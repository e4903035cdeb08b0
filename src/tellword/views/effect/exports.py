"""An effect's figures as SVG, and its table as LaTeX."""

from tellword.base.wording import amount, one_line
from tellword.causal.result import EffectResult
from tellword.views.blocks import Chart, Forest, walk
from tellword.views.drawing import svg
from tellword.views.effect import details, tables


def figures(result: EffectResult) -> dict[str, str]:
    blocks = [*tables.first_charts(result), *tables.folds(result), *details.of_two_arms(result)]
    charts = [block for block in walk(blocks) if isinstance(block, Chart) and block.name]
    return {c.name: svg.draw(c) for c in charts if not isinstance(c, Forest) or c.rows}


def latex(result: EffectResult) -> str:
    """In the numbers of `tidy()`. Each row has the digits that its standard error warrants."""
    rows = []
    for term in tables.terms(result):
        se = result.se if result.design == "two-arms" else term["se"]
        ends = [amount(term[end], se) for end in ("low", "high") if term[end] is not None]
        cells = term["term"], amount(term["estimate"], se), " to ".join(ends)
        rows.append(" & ".join(map(latex_text, cells)) + r" \\")
    head = [r"\begin{tabular}{lrr}", r"\hline", r"Term & Estimate & 95\% interval \\", r"\hline"]
    notes = [f"% Not trusted: {latex_text(doubt)}" for doubt in result.doubts]
    return "\n".join([*notes, *head, *rows, r"\hline", r"\end{tabular}", ""])


def latex_text(text: str) -> str:
    """
    >>> print(latex_text("a_b & −5%"))
    a\\_b \\& $-$5\\%
    """
    special = {sign: "\\" + sign for sign in "&%$#_{}"} | {"−": "$-$", "[": "{[}", "*": "{*}"}
    named = {
        "\\": "backslash",
        "~": "asciitilde",
        "^": "asciicircum",
        "<": "less",
        ">": "greater",
        "|": "bar",
    }
    special |= {sign: f"\\text{name}{{}}" for sign, name in named.items()}
    return "".join(special.get(sign, sign) for sign in one_line(text))
