"""The arrays of one causal question, read from a table and checked before any fitting."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal import columns
from tellword.causal.columns import drop_incomplete
from tellword.causal.inputs import Inputs
from tellword.causal.question import Question
from tellword.concepts import choosing
from tellword.options.declaring import as_list
from tellword.stats.folds import codes, connect
from tellword.tables import guess
from tellword.tables.grouping import FEW_CLUSTERS, Grouping, group_rows, text_keys, value_codes
from tellword.tables.levels import find_levels
from tellword.tables.reading import check_text_size, read_table
from tellword.tables.rows import RowFilter, check_distinct
from tellword.tables.table import Table
from tellword.tables.values import is_blank
from tellword.text.masking import mask, phrase_pattern
from tellword.text.tokens import Tokeniser

FEWEST_IN_ARM = 20
_FEWEST_GROUPS_IN_ARM = 5
_LARGE_BLOCK = 20


@dataclass
class Problem:
    inputs: Inputs
    t: np.ndarray
    y: np.ndarray
    w: np.ndarray
    grouping: Grouping
    blocks: np.ndarray | None = None

    @property
    def binary(self) -> bool:
        return bool(np.isin(self.y, (0, 1)).all())


@dataclass
class Source:
    """Where a problem came from, for the report."""

    table: Table
    rows: np.ndarray
    accounting: dict[str, Any]
    levels: list[str]  # The control's name, and the treatment's.
    covariates: list[str]  # What each column of the covariates stands for.
    subgroups: dict[str, np.ndarray]
    notices: list[Notice] = field(default_factory=list)


def read_problem(q: Question) -> tuple[Problem, Source]:
    """Puts the columns' own names into the question."""
    space, lang = choosing.space_and_language(q.space, q.lang)
    q.lang = lang
    tokeniser = choosing.tokeniser_for(space, lang)
    table = _read(q)
    rows = RowFilter(table)
    rows.drop_repeated_headers([q.outcome, *as_list(q.treatment), *q.text])
    if q.text:
        rows.drop("empty text", np.all([is_blank(table.frame[c]) for c in q.text], axis=0))
    texts = {name: table.frame[name].fill_null("") for name in q.text}
    notices: list[Notice] = []
    if q.treatment_words:
        t, notices = _hide_words(texts, q, tokeniser)
        levels = ["without the words", "with the words"]
    else:
        t, levels = columns.read_treatment(rows, q.treatment, q.treated, q.control)
    y = columns.read_outcome(rows, q.outcome, q.positive)
    w = drop_incomplete(rows, q, t)
    used = np.flatnonzero(rows.keep)
    t, y, w = t[used], y[used], w[used] / w[used].mean()
    texts = {name: column.gather(used) for name, column in texts.items()}
    blocks = value_codes(rows.kept(q.within)) if q.within else None
    grouping = _group(rows, q, texts, blocks)
    _check(q, t, y, grouping, levels)

    by = [q.by] if q.by and q.by not in q.covariate else []
    covariates, sources, found = columns.encode_covariates(rows, [*q.covariate, *by], q.categorical)
    _check_covariates(covariates, sources, t, y)
    inputs = Inputs(texts, covariates, space or choosing.load_space(), tokeniser)
    if texts:
        notices += fit_space(inputs, lang, space is None)
    subgroups = {}
    if q.by:
        found_levels = find_levels(rows.kept(q.by), bands=3)
        level = found_levels.apply(rows.kept(q.by))
        subgroups = {found_levels.names[code]: level == code for code in np.unique(level)}
        if len(subgroups) > 50:
            raise TellwordError(
                f"--by takes at most 50 subgroups, but {q.by!r} has {len(subgroups):,}."
            )
    notices = rows.notices() + notices + grouping.notices + found
    return Problem(inputs, t, y, w, grouping, blocks), Source(
        table, used, rows.summary(), levels, sources, subgroups, notices
    )


def _read(q: Question) -> Table:
    singles = ("outcome", "treatment", "group", "within", "weight", "by")
    table = read_table(
        q.data, [*(getattr(q, name) for name in singles), *q.text, *q.covariate], q.read
    )
    for name in singles:
        setattr(q, name, getattr(q, name) and table.column(getattr(q, name)))
    q.covariate, q.categorical = (
        [table.column(c) for c in names] for names in (q.covariate, q.categorical)
    )
    roles = {"outcome": [q.outcome], "treatment": as_list(q.treatment)}
    taken = [*q.covariate, *(column for name in singles for column in as_list(getattr(q, name)))]
    reads_text = q.model not in (None, "default", "none") and isinstance(q.model, str)
    reads_text |= q.encoder is not None
    if q.text or q.treatment_words or q.role == "mediator" or q.concept or reads_text:
        q.text = guess.text_columns(table, q.text, taken)
    elif unused := [c for c in table.columns if c not in taken and guess.is_prose(table, c)]:
        message = f"No text was adjusted for. To use {listing(unused, 3)}, give it as --text."
        table.notices.append(Notice("no-text", message))
    check_distinct(roles | {"text": q.text, "covariate": q.covariate})
    for name in singles[2:]:
        check_distinct(roles | {name: as_list(getattr(q, name))})
    for column in q.text:
        check_text_size(table, column)
    return table


def _hide_words(
    texts: dict[str, pl.Series], q: Question, tokeniser: Tokeniser
) -> tuple[np.ndarray, list[Notice]]:
    """Deletes the treatment's words from `texts`, and returns which rows had them."""
    runs = tokeniser.words_of(q.treatment_words)
    words = {run[0] for run in runs if len(run) == 1}
    patterns = [phrase_pattern(run) for run in runs if len(run) > 1]
    t, seen = np.zeros(len(next(iter(texts.values()))), bool), set()
    for name, column in texts.items():
        if q.treatment_field in (None, name) or q.treatment_field not in texts:
            hits = tokeniser.split(column).list.set_intersection(
                pl.Series([sorted(words)], dtype=pl.List(pl.String))
            )
            seen |= set(hits.explode(empty_as_null=False).unique())
            t |= (hits.list.len() > 0).to_numpy()
            for pattern in patterns:
                t |= column.str.contains(pattern).to_numpy()
        texts[name] = mask(column, words, tokeniser, patterns)
    absent = Notice("unknown-words", f"No text holds {listing(sorted(words - seen))}.")
    return t * 1.0, [absent] if words - seen else []


def _group(
    rows: RowFilter, q: Question, texts: dict[str, pl.Series], blocks: np.ndarray | None
) -> Grouping:
    """Blocks are clusters too, unless they are a few large ones."""
    size, column = int(rows.keep.sum()), rows.kept(q.group) if q.group else None
    if blocks is not None and q.within:
        count = blocks.max() + 1
        if size / count < _LARGE_BLOCK and q.group:
            joined = connect(value_codes(rows.kept(q.group)), blocks)
            column = pl.Series(q.group, joined).cast(pl.String)
        elif not q.group and (count >= FEW_CLUSTERS or size / count < _LARGE_BLOCK):
            column = rows.kept(q.within)
    return group_texts(size, texts, column)


def group_texts(size: int, texts: dict[str, pl.Series], column: pl.Series | None) -> Grouping:
    keys = {name: text_keys(text) for name, text in texts.items()}
    grouping = group_rows(size, keys, column)
    if grouping.column is None:
        # A stock text in hundreds of rows ("thanks") is many observations, not one.
        common = np.bincount(grouping.clusters)[grouping.clusters] > max(10, size / 100)
        if common.any():
            alone = codes(np.where(common, -1 - np.arange(size), grouping.clusters))
            units = grouping.units if grouping.units.max() + 1 >= FEW_CLUSTERS else alone
            grouping = replace(grouping, clusters=alone, units=units, notices=[])
    return grouping


def _check(
    q: Question, t: np.ndarray, y: np.ndarray, grouping: Grouping, levels: list[str]
) -> None:
    sizes = [int((t == arm).sum()) for arm in (0, 1)]
    if min(sizes) < FEWEST_IN_ARM:
        raise TellwordError(
            f"Each arm needs at least {FEWEST_IN_ARM} rows, but {sizes[1]:,} are treated "
            f"({levels[1]}) and {sizes[0]:,} are controls ({levels[0]})."
        )
    groups = [len(np.unique(grouping.units[t == arm])) for arm in (0, 1)]
    if min(groups) < _FEWEST_GROUPS_IN_ARM:
        raise TellwordError(
            f"Each arm needs at least {_FEWEST_GROUPS_IN_ARM} groups "
            f"({grouping.column or 'distinct texts'}), "
            f"but the {sizes[1]:,} treated rows are in {groups[1]:,} and the {sizes[0]:,} "
            f"controls in {groups[0]:,}."
        )
    if np.ptp(y) == 0:
        raise TellwordError(f"The outcome {q.outcome!r} is constant: every row has {y[0]:g}.")
    if np.ptp(y[t == 0]) == np.ptp(y[t == 1]) == 0:
        raise TellwordError(f"The outcome {q.outcome!r} is the treatment under another name.")


def _check_covariates(
    covariates: np.ndarray, sources: list[str], t: np.ndarray, y: np.ndarray
) -> None:
    for column, name in zip(covariates.T, sources, strict=True):
        for role, values in (("outcome", y), ("treatment", t)):
            if column.std() > 0 and abs(np.corrcoef(column, values)[0, 1]) > 1 - 1e-9:
                raise TellwordError(
                    f"The covariate {name!r} is a copy of the {role}. Leave it out."
                )


def fit_space(inputs: Inputs, lang: str, from_data: bool) -> list[Notice]:
    """Build the space from these texts if asked to, and say if it knows too few of their words."""
    parts = [pl.DataFrame({"word": p.vocabulary, "n": p.counts.sum(axis=0)}) for p in inputs.words]
    words, frequency = pl.concat(parts).group_by("word").sum().sort("word")
    if not len(words):
        raise TellwordError("The texts hold no words. Check --text.")
    if from_data:
        from tellword.concepts.adapted import adapted_space

        inputs.space = adapted_space(words, frequency.to_numpy(), lang, inputs.tokeniser)
        for part in inputs.words:
            part.space = inputs.space
    return choosing.coverage(inputs.space, words, frequency.to_numpy(), inputs.space.lookup(words))[
        1
    ]
