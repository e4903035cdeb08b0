"""From a table to the arrays of a causal question."""

from dataclasses import replace

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal import columns
from tellword.causal.columns import drop_incomplete
from tellword.causal.inputs import Inputs
from tellword.causal.problem import Problem, Source, cluster, group_texts
from tellword.causal.question import Question
from tellword.causal.refusals import check_arms_and_outcome, check_covariates
from tellword.concepts import choosing
from tellword.options.declaring import as_list
from tellword.stats.matrices import ones_like
from tellword.stats.scaling import standardised
from tellword.tables import guess
from tellword.tables.grouping import value_codes
from tellword.tables.levels import levels_of
from tellword.tables.reading import check_text_size, read_table
from tellword.tables.rows import RowFilter, check_distinct
from tellword.tables.table import Table
from tellword.tables.values import is_blank

_MOST_SUBGROUPS = 50
_FEWEST_MISSING = 10  # With fewer missing outcomes, nothing can be learned of where they are.


def read_problem(asked: Question) -> tuple[Question, Problem, Source]:
    """The question comes back with its columns named as the table names them."""
    options = asked.options
    space, lang = choosing.space_and_language(options.space, options.lang)
    tokeniser = choosing.tokeniser_for(space, lang)
    q, table = _read(asked)
    rows = RowFilter(table)
    rows.drop_repeated_headers([q.outcome, *as_list(q.treatment), *q.text])
    texts = {name: table[name].whole().fill_null("") for name in q.text}
    if texts:
        rows.drop("empty text", np.all([is_blank(column) for column in texts.values()], axis=0))
    notices: list[Notice] = []
    if q.wording:
        treated, texts, notices = q.wording.separate(texts, tokeniser)
        t, levels = treated * 1.0, ["without the words", "with the words"]
    else:
        t, levels = _read_treatment(rows, q)
    before = rows.keep.copy()
    y = columns.read_outcome(rows, q.outcome, options.positive)
    lacks_outcome = before & ~rows.keep
    w = drop_incomplete(rows, q, t)
    all_t, all_texts = t, texts
    used = np.flatnonzero(rows.keep)
    t, y, w = t[used], y[used], w[used] / w[used].mean()
    texts = {name: column.gather(used) for name, column in texts.items()}
    within, group = (rows.kept(name) if name else None for name in (q.within, q.group))
    blocks = None if within is None else value_codes(within)
    grouping, groups = cluster(len(used), texts, within, group)
    check_arms_and_outcome(q, t, y, grouping, levels)

    covariates, sources, found = _encode_covariates(rows, q)
    check_covariates(covariates, sources, t, y)
    inputs = Inputs(
        texts, covariates, space or choosing.load_space(), tokeniser, {}, bool(q.wording)
    )
    if texts:
        inputs, found_in_space = with_fitted_space(inputs, lang, space is None)
        notices = notices + found_in_space
    inputs, concepts = _with_concepts(inputs, q.concept)
    subgroups = _subgroups(rows, q)
    notices = rows.notices() + notices + grouping.notices + found
    everyone = _everyone(q, rows, lacks_outcome, all_t, all_texts, inputs)
    source = Source(
        table,
        used,
        rows.summary(),
        levels,
        sources + concepts,
        subgroups,
        lang,
        notices,
        everyone,
    )
    return q, Problem(inputs, t, y, w, grouping, blocks, groups), source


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


def _encode_covariates(rows: RowFilter, q: Question) -> tuple[np.ndarray, list[str], list[Notice]]:
    by = [q.by] if q.by and q.by not in q.covariate else []
    return columns.encode_covariates(rows, [*q.covariate, *by], q.categorical)


def _everyone(
    q: Question,
    used: RowFilter,
    lacks_outcome: np.ndarray,
    t: np.ndarray,
    texts: dict[str, pl.Series],
    inputs: Inputs,
) -> Problem | None:
    """The used rows together with those that lack nothing but an outcome."""
    if lacks_outcome.sum() < _FEWEST_MISSING:
        return None
    rows = RowFilter(used.table)
    rows.keep = used.keep | lacks_outcome
    try:
        drop_incomplete(rows, q, t)
        rows.keep |= used.keep
        covariates = _encode_covariates(rows, q)[0]
    except TellwordError:  # Rows that are left out may hold anything in the other columns.
        rows.keep = used.keep | lacks_outcome
        covariates = np.zeros((rows.keep.sum(), 0))
    at = np.flatnonzero(rows.keep)
    if len(at) - used.keep.sum() < _FEWEST_MISSING:
        return None
    texts = {name: column.gather(at) for name, column in texts.items()}
    grouping = group_texts(len(at), texts, rows.kept(q.group) if q.group else None)
    inputs = replace(inputs, texts=texts, covariates=covariates, cache={})
    return Problem(inputs, t[at], used.keep[at] * 1.0, np.ones(len(at)), grouping)


def _subgroups(rows: RowFilter, q: Question) -> dict[str, np.ndarray]:
    if not q.by:
        return {}
    levels = levels_of(rows.table, q.by, np.flatnonzero(rows.keep), bands=3)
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
    return inputs.with_covariates(np.hstack([inputs.covariates, *added])), names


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
