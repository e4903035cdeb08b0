"""What depends on the order of an item's options, and would go stale if they moved."""

import numpy as np
import polars as pl
from scipy import stats

from tellword.stats.items import ItemRuns
from tellword.tables import nested, numbers
from tellword.tables.cells import nested_value
from tellword.tables.choice_columns import OPTION, names_one_option
from tellword.tables.choices.answers import UNKNOWN, place_named
from tellword.tables.labelled import Labelled
from tellword.tables.missing.marks import is_missing
from tellword.tables.table import is_usable_name

_ORDINAL = r"(?:first|second|third|fourth|fifth|last|other|former|latter|previous|next)"
_OPTION = r"(?:option|answer|choice|response|statement|output|model|assistant)s?"
# A text that wrongly matches only keeps its item in place, so these are generous.
_NAMES_A_PLACE = (
    rf"(?i:\b{_OPTION}(?: is|:)? \(?[a-e1-5]\b|\b{_ORDINAL} (?:one|two|three|{_OPTION})\b"
    r"|\bthe (?:former|latter)\b)"
    r"|(?:^|[\s(\[])[A-E][)\]]|(?m:^\s*[A-E][.:] )|\b[A-E] (?:is|was|has|and|or)\b"
)
_POINTS_AT_OTHERS = (
    rf"{_NAMES_A_PLACE}|(?i)\b(?:the|all|both|none) (?:above|below|foregoing|preceding)\b"
    rf"|\b(?:the|all|both|none) {_ORDINAL}(?:[.,]|$)"
    r"|\b[a-e1-5]\)? ?(?:,|&|and|n?or) ?\(?[a-e1-5]\)?(?:[ .,]|$)|\bci-dessus\b|以上|上述"
)
_LETTERED = r"^\s*(?:\(?[A-Ja-j]\)|[A-J][.:] )"
_SHORT = 100  # Characters. In a longer answer, "the above" is its own text.
_ERROR_RATE = 0.001
_BANDS = 4


def items_that_stay(data: Labelled, items: ItemRuns) -> np.ndarray:
    """Those in which an option, the prompt or another text of the row refers to a place."""

    def points(texts: pl.Series) -> pl.Series:
        is_short = texts.str.len_chars() <= _SHORT
        return (is_short & texts.str.contains(_POINTS_AT_OTHERS)).fill_null(False)

    def names_a_place(texts: pl.Series) -> pl.Series:
        is_prose = texts.str.count_matches(r"\S\s+\S") > 1  # Or it may be the answer, "(A)".
        return (is_prose & texts.str.contains(_NAMES_A_PLACE)).fill_null(False)

    assert data.items
    table, column = data.source, data.texts[OPTION]
    lettered = column.map(lambda texts: texts.str.contains(_LETTERED).fill_null(False))[data.rows]
    stays = items.total(column.map(points)[data.rows] * 1) > 0
    stays |= items.total(lettered * 1) == items.sizes
    options = {table.source_of(table.column(name)) for name in data.items.columns.options}
    others = [name for name in table.columns if name not in options and is_usable_name(name)]
    for texts in [data.items.prompts, *(table[name] for name in others)]:
        stays |= texts.map(names_a_place)[items.numbers[items.starts]]
    return np.asarray(stays)


def follows_order(
    cells: pl.Series, options: list[str], sizes: np.ndarray, winners: np.ndarray
) -> bool:
    """Whether a column's name, its values, or their tie to the winner's place suggest that it does.

    `cells` are those of the items that move, which have `sizes` options.
    """
    is_given = ~is_missing(cells).to_numpy()
    cells, sizes, winners = cells.filter(is_given), sizes[is_given], winners[is_given]
    if not len(cells):
        return False
    if any(names_one_option(n, options) for n in [cells.name, *nested.paths_in(cells.head(50))]):
        return True
    values = list(map(nested_value, cells))
    if all(isinstance(own, list) and len(own) == n for own, n in zip(values, sizes, strict=True)):
        return True
    named = (
        [place_named(cell, coding, options) for cell in cells if not cell[0].isdigit()]
        for coding in ("letters", "columns")
    )
    if any(sum(UNKNOWN < at < sizes.max() for at in own) > len(cells) / 2 for own in named):
        return True
    return _goes_with(cells, winners)


def _goes_with(cells: pl.Series, winners: np.ndarray) -> bool:
    """By a chi-square test, with numbers in a few bands."""
    values, levels = numbers.roughly(cells), cells.rank("dense").to_numpy()
    if np.isfinite(values).all() and cells.n_unique() > _BANDS:
        levels = np.searchsorted(np.quantile(values, np.arange(1, _BANDS) / _BANDS), values)
    counts = stats.contingency.crosstab(levels, winners).count
    return bool(stats.chi2_contingency(counts).pvalue < _ERROR_RATE)
