"""The arrays of one causal question, read from a table and checked before any fitting."""

from dataclasses import dataclass, replace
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
from tellword.stats.matrices import ones_like
from tellword.stats.scaling import standardised
from tellword.tables import guess
from tellword.tables.grouping import FEW_CLUSTERS, Grouping, group_rows, text_keys, value_codes
from tellword.tables.levels import find_levels
from tellword.tables.reading import check_text_size, read_table
from tellword.tables.rows import RowCounts, RowFilter, check_distinct
from tellword.tables.table import Table
from tellword.tables.values import is_blank

FEWEST_IN_ARM = 20
_FEWEST_GROUPS_IN_ARM = 5
_LARGE_BLOCK = 20
_MOST_SUBGROUPS = 50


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
    accounting: RowCounts
    levels: list[str]  # The control's name, and the treatment's.
    covariates: list[str]  # What each column of the covariates stands for.
    subgroups: dict[str, np.ndarray]
    lang: str
    notices: list[Notice]

    def per_row(self, name: str, values: Any, dtype: type | None = float) -> np.ndarray:
        """From a user's array with an entry for each row of the table, those of the used rows."""
        array, size = np.asarray(values, dtype), len(self.table)
        if array.shape[:1] != (size,):
            raise TellwordError(
                f"{name} needs one entry for each of the {size:,} rows; its shape is {array.shape}."
            )
        if dtype is float and not np.isfinite(array[self.rows]).all():
            raise TellwordError(f"{name} holds values that are not finite.")
        return array[self.rows]


def read_problem(asked: Question) -> tuple[Question, Problem, Source]:
    """The question comes back with its columns named as the table names them."""
    options = asked.options
    space, lang = choosing.space_and_language(options.space, options.lang)
    tokeniser = choosing.tokeniser_for(space, lang)
    q, table = _read(asked)
    rows = RowFilter(table)
    rows.drop_repeated_headers([q.outcome, *as_list(q.treatment), *q.text])
    if q.text:
        rows.drop("empty text", np.all([is_blank(table.frame[c]) for c in q.text], axis=0))
    texts = {name: table.frame[name].fill_null("") for name in q.text}
    notices: list[Notice] = []
    if q.wording:
        treated, texts, notices = q.wording.separate(texts, tokeniser)
        t, levels = treated * 1.0, ["without the words", "with the words"]
    else:
        t, levels = _read_treatment(rows, q)
    y = columns.read_outcome(rows, q.outcome, options.positive)
    w = drop_incomplete(rows, q, t)
    used = np.flatnonzero(rows.keep)
    t, y, w = t[used], y[used], w[used] / w[used].mean()
    texts = {name: column.gather(used) for name, column in texts.items()}
    blocks = value_codes(rows.kept(q.within)) if q.within else None
    grouping = _group(rows, q, texts, blocks)
    _check_arms_and_outcome(q, t, y, grouping, levels)

    by = [q.by] if q.by and q.by not in q.covariate else []
    covariates, sources, found = columns.encode_covariates(rows, [*q.covariate, *by], q.categorical)
    _check_covariates(covariates, sources, t, y)
    inputs = Inputs(texts, covariates, space or choosing.load_space(), tokeniser)
    if texts:
        inputs, found_in_space = with_fitted_space(inputs, lang, space is None)
        notices = notices + found_in_space
    inputs, concepts = _with_concepts(inputs, q.concept)
    notices = rows.notices() + notices + grouping.notices + found
    source = Source(
        table,
        used,
        rows.summary(),
        levels,
        sources + concepts,
        _subgroups(rows, q),
        lang,
        notices,
    )
    return q, Problem(inputs, t, y, w, grouping, blocks), source


def _read(asked: Question) -> tuple[Question, Table]:
    design = {"group": asked.group, "within": asked.within, "weight": asked.weight, "by": asked.by}
    wanted = [asked.outcome, asked.treatment, *design.values(), *asked.text, *asked.covariate]
    table, options = read_table(asked.options.data, wanted, asked.options.read), asked.options

    def named(column: str | None) -> str | None:
        return table.column(column) if column else None

    q = replace(
        asked,
        outcome=table.column(asked.outcome),
        treatment=named(asked.treatment),
        group=named(asked.group),
        within=named(asked.within),
        weight=named(asked.weight),
        by=named(asked.by),
        covariate=[table.column(name) for name in asked.covariate],
        categorical=[table.column(name) for name in asked.categorical],
    )
    roles = {"outcome": [q.outcome], "treatment": as_list(q.treatment)}
    others = {role: as_list(named(column)) for role, column in design.items()}
    taken = [*q.covariate, *(name for names in (roles | others).values() for name in names)]
    reads_text = isinstance(options.model, str) and options.model not in ("default", "none")
    reads_text |= options.encoder is not None
    if q.text or q.wording or q.role == "mediator" or q.concept or reads_text:
        q = replace(q, text=guess.text_columns(table, q.text, taken))
    elif unused := [c for c in table.columns if c not in taken and guess.is_prose(table, c)]:
        message = f"No text was adjusted for. To use {listing(unused, 3)}, give it as --text."
        table.notices.append(Notice("no-text", message))
    check_distinct(roles | {"text": q.text, "covariate": q.covariate})
    for role, names in others.items():
        check_distinct(roles | {role: names})
    for column in q.text:
        check_text_size(table, column)
    return q, table


def _read_treatment(rows: RowFilter, q: Question) -> tuple[np.ndarray, list[str]]:
    name, treated, control = str(q.treatment), q.options.treated, q.options.control
    if treated is not None or control is None:
        return columns.read_treatment(rows, name, treated, control)
    # With --control alone, the treated are those at the other level.
    try:
        is_control, levels = columns.read_treatment(rows, name, control, None)
    except TellwordError as error:
        raise TellwordError(str(error).replace("--treated is", "--control is")) from error
    return 1 - is_control, levels[::-1]


def _subgroups(rows: RowFilter, q: Question) -> dict[str, np.ndarray]:
    if not q.by:
        return {}
    levels = find_levels(rows.kept(q.by), bands=3)
    level = levels.apply(rows.kept(q.by))
    subgroups = {levels.names[code]: level == code for code in np.unique(level)}
    if len(subgroups) > _MOST_SUBGROUPS:
        raise TellwordError(
            f"--by takes at most {_MOST_SUBGROUPS} subgroups, but {q.by!r} has {len(subgroups):,}."
        )
    return subgroups


def _with_concepts(inputs: Inputs, dims: list[int]) -> tuple[Inputs, list[str]]:
    """Named concepts join the covariates. Also returns a name for each column that was added."""
    added, names = [], []
    for dim in dims:
        if not 0 <= dim < inputs.space.dims:
            raise TellwordError(
                f"--concept takes a dimension from 0 to {inputs.space.dims - 1}, not {dim}."
            )
        for part in inputs.words:
            # One column says whether a text has the concept, and the other how strongly. Words at
            # the concept's edge count only in the second, where they cannot blur the first.
            activity = ones_like(part.counts) @ part.space.codes_of(part.space_rows)[:, [dim]]
            has = ones_like(part.counts @ part.members(0.3)[:, [dim]])
            added += [has.toarray(), standardised(activity.toarray())]
            names += [f"concept {dim} ({', '.join(inputs.space.top_words(dim, 3))})"] * 2
    if not added:
        return inputs, names
    return replace(inputs, covariates=np.hstack([inputs.covariates, *added])), names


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


def _check_arms_and_outcome(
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


def with_fitted_space(inputs: Inputs, lang: str, from_data: bool) -> tuple[Inputs, list[Notice]]:
    """Build the space from these texts if asked to, and say if it knows too few of their words."""
    parts = [pl.DataFrame({"word": p.vocabulary, "n": p.counts.sum(axis=0)}) for p in inputs.words]
    words, frequency = pl.concat(parts).group_by("word").sum().sort("word")
    if not len(words):
        raise TellwordError("The texts hold no words. Check --text.")
    if from_data:
        from tellword.concepts.adapted import adapted_space

        space = adapted_space(words, frequency.to_numpy(), lang, inputs.tokeniser)
        inputs = replace(inputs, space=space)
    known = inputs.space.lookup(words)
    return inputs, choosing.coverage(inputs.space, words, frequency.to_numpy(), known)[1]
