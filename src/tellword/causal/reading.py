"""From a table to the arrays of a causal question."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from tellword.base.errors import Notice, TellwordError, listing
from tellword.causal import columns
from tellword.causal.columns import drop_incomplete
from tellword.causal.experiments import changed_by_treatment
from tellword.causal.filled_sheets import join_sheets
from tellword.causal.inputs import Inputs
from tellword.causal.problem import FEWEST_IN_ARM, LeftOut, Problem, Source, cluster, group_texts
from tellword.causal.question import GoldColumn, Question
from tellword.causal.refusals import check_arms_and_outcome, check_covariates
from tellword.causal.sentences import SentenceConfounder, embedder_for, sentence_confounders
from tellword.concepts import choosing
from tellword.concepts.space import Space
from tellword.options.declaring import as_list, several
from tellword.stats.matrices import ones_like
from tellword.stats.scaling import standardised
from tellword.tables import guess
from tellword.tables.grouping import Grouping, value_codes
from tellword.tables.levels import find_levels, levels_of
from tellword.tables.missing.marks import (
    empty_cells,
    is_empty_answer,
    is_missing_category,
)
from tellword.tables.missing.statuses import drop_void_answers
from tellword.tables.reading import check_text_size, read_table
from tellword.tables.rows import RowFilter, check_distinct
from tellword.tables.scales import CATEGORY, scale_of
from tellword.tables.table import Table
from tellword.tables.undeclared_codes import refuse_undeclared_codes
from tellword.text.tokens import Tokeniser

_MOST_SUBGROUPS = 50
_FEWEST_MISSING = 10  # With fewer missing outcomes, nothing can be learned of where they are.


# Refuses a sample, given its treatment, outcome and grouping.
SampleCheck = Callable[[np.ndarray, np.ndarray, Grouping], None]


@dataclass
class Reading:
    """A table whose rows are dropped step by step. Texts and treatments cover all of its rows."""

    q: Question
    rows: RowFilter
    texts: dict[str, pl.Series]
    space: Space | None  # None if it is to be built from the texts.
    lang: str
    tokeniser: Tokeniser
    notices: list[Notice]


def start_reading(q: Question, table: Table) -> Reading:
    space, lang = choosing.space_and_language(q.options.space, q.options.lang)
    rows = RowFilter(table)
    rows.drop_non_data([*as_list(q.outcome), *q.treatments, *q.text])
    texts = {name: table[name].whole().fill_null("") for name in q.text}
    if not q.treatments or q.design in ("themes", "features"):
        columns.drop_empty_texts(rows, q)
    return Reading(q, rows, texts, space, lang, choosing.tokeniser_for(space, lang), [])


def read_two_arms(reading: Reading) -> tuple[Problem, Source]:
    q = reading.q
    if q.wording:
        treated, texts, notices = q.wording.separate(reading.texts, reading.tokeniser)
        t, levels = treated * 1.0, ["without the words", "with the words"]
        reading = replace(reading, texts=texts, notices=notices)
    else:
        t, levels = read_two_levels(
            reading.rows, str(q.treatment), q.options.treated, q.options.control
        )
    return read_problem(reading, t, levels, partial(check_arms_and_outcome, q, levels=levels))


def read_problem(
    reading: Reading, t: np.ndarray, levels: list[str], check: SampleCheck
) -> tuple[Problem, Source]:
    """Reads all but the treatment `t`, and keeps the rows that are complete."""
    q, rows, space, lang = reading.q, reading.rows, reading.space, reading.lang
    y, trials, lacks_outcome = _read_outcome(rows, q)
    w = drop_incomplete(rows, q, t) * trials
    if not q.is_randomised and columns.drop_confounded_blanks(rows, q, t, y):
        drop_incomplete(rows, q, t)  # A block may now be left with one arm.
    left_out = _left_out(rows, t, y)
    all_t, used, notices = t, np.flatnonzero(rows.keep), reading.notices
    t, y, w = t[used], y[used], w[used] / w[used].mean()
    texts = {name: column.gather(used) for name, column in reading.texts.items()}
    within, group = (rows.kept(name) if name else None for name in (q.within, q.group))
    blocks = None if within is None else value_codes(within)
    # Two people who give the same answer are two observations.
    same_text = texts if q.outcome and q.adjusts_for_text else {}
    grouping, groups = cluster(len(used), same_text, within, group)
    check(t, y, grouping)

    covariates, sources, found = _encode_covariates(rows, q)
    check_covariates(covariates, sources, t, y)
    if q.is_randomised:
        arms = t[:, None] == np.arange(1, len(levels)) if levels else t[:, None]
        later, said = changed_by_treatment(covariates, sources, arms * 1.0, blocks, grouping, q)
        covariates, found = covariates[:, ~later], found + said
        sources = [name for name, is_later in zip(sources, later, strict=True) if not is_later]
    inputs = Inputs(
        texts, covariates, space or choosing.load_space(), reading.tokeniser, {}, bool(q.wording)
    )
    if texts:
        inputs, found_in_space = with_fitted_space(inputs, lang, space is None)
        notices = notices + found_in_space
    inputs, concepts = _with_concepts(inputs, q.concept)
    sentences = list[SentenceConfounder]()
    if q.options.sentences:
        embedder = embedder_for(q.options, reading.texts, lang)
        sentences, too_few = sentence_confounders(inputs, embedder, t, y, blocks, q.options.seed)
        added = [each.columns for each in sentences]
        inputs = inputs.with_covariates(np.hstack([inputs.covariates, *added]))
        concepts += [each.name for each in sentences for _ in each.columns.T]
        notices = notices + too_few
    subgroups = _subgroups(rows, q)
    notices = rows.notices() + notices + grouping.notices + found
    everyone = _everyone(q, rows, lacks_outcome, all_t, reading.texts, inputs)
    source = Source(
        rows.table,
        used,
        rows.summary(),
        levels,
        sources + concepts,
        subgroups,
        lang,
        notices,
        everyone,
        sentences,
        left_out,
    )
    return Problem(inputs, t, y, w, grouping, blocks, groups, q.trials is not None), source


def _left_out(rows: RowFilter, t: np.ndarray, y: np.ndarray) -> LeftOut | None:
    """The rows that were dropped although they have a treatment and an outcome."""
    reasons = [reason for reason in columns.FOR_OTHER_CELLS if reason in rows.dropped]
    if not reasons or not np.ptp(t):
        return None
    is_lost = np.any([rows.dropped_for[reason] for reason in reasons], axis=0)
    known = is_lost | rows.keep
    return LeftOut(t[known], y[known], is_lost[known], reasons)


def _read_outcome(
    rows: RowFilter, q: Question
) -> tuple[np.ndarray, np.ndarray | float, np.ndarray]:
    """The outcome or rate, the trials that weight it, and the rows that lack it."""
    y, before = np.zeros(len(rows.table)), rows.keep.copy()
    if q.outcome is not None:
        y = columns.read_outcome(rows, q.outcome, q.options.positive)
    lacks_outcome = before & ~rows.keep
    if q.outcome is None or q.trials is None:
        return y, 1.0, lacks_outcome
    trials = columns.read_trials(rows, q.trials, q.outcome, y)
    return y / trials, trials, lacks_outcome


def read_columns(asked: Question) -> tuple[Question, Table]:
    """The question comes back with its columns named as the table names them."""
    design = {"group": asked.group, "within": asked.within, "weight": asked.weight, "by": asked.by}
    design["trials"] = asked.trials
    wanted = [asked.outcome, *asked.treatments, *design.values(), *asked.text, *asked.covariate]
    options = asked.options
    wanted += [options.counts, options.gold_probability, *(own.checked for own in asked.gold)]
    table = read_table(options.data, wanted, options.read)
    if options.counts:
        table = columns.repeated(
            table, options.counts, [*as_list(asked.outcome), *asked.treatments]
        )
    join_sheets(table, several(options.labels), [own.checked for own in asked.gold])

    def named(column: str | None) -> str | None:
        return table.column(column) if column else None

    q = replace(
        asked,
        outcome=None if asked.outcome is None else table.column(asked.outcome),
        trials=named(asked.trials),
        treatments=[table.column(name) for name in asked.treatments],
        group=named(asked.group),
        within=named(asked.within),
        weight=named(asked.weight),
        by=named(asked.by),
        covariate=[table.column(name) for name in asked.covariate],
        categorical=[table.column(name) for name in asked.categorical],
        mediators=[table.column(name) for name in asked.mediators],
        gold=[GoldColumn(named(model), table.column(checked)) for model, checked in asked.gold],
    )
    # A checked confounder is read from its own rows, even if --categorical names it too.
    coded = [own.checked for own in q.gold if own.checked in q.categorical]
    q = replace(q, covariate=[name for name in q.covariate if name not in coded])
    roles = {"outcome": as_list(q.outcome), "treatment": q.treatments}
    others = {role: as_list(named(column)) for role, column in design.items()}
    taken = [*q.covariate, *(name for names in (roles | others).values() for name in names)]
    reads_text = isinstance(options.model, str) and options.model not in ("default", "none")
    reads_text |= options.encoder is not None or options.sentences
    reads_text |= bool(options.by_concepts or options.words) or not q.treatments
    if q.text or q.role in ("mediator", "outcome") or q.concept or reads_text:
        q = replace(q, text=guess.text_columns(table, q.text, taken))
    elif unused := [c for c in table.columns if c not in taken and guess.is_prose(table, c)]:
        message = f"No text was adjusted for. To use {listing(unused, 3)}, give it as --text."
        table.notices.append(Notice("no-text", message))
    checked = {"gold": [own.checked for own in q.gold], "counts": as_list(options.counts)}
    check_distinct(roles | {"text": q.text, "covariate": q.covariate} | checked)
    check_distinct({role: others[role] for role in ("trials", "weight")})
    for role, names in others.items():
        check_distinct(roles | {role: names})
    for column in q.text:
        check_text_size(table, column)
    _settle_missing(q, table)
    return q, table


def _settle_missing(q: Question, table: Table) -> None:
    """Refuses codes that were not declared, and lets marks read as the blanks that they are."""
    ids = [*as_list(q.group), *as_list(q.within), *q.categorical]
    levels = [*q.covariate, *as_list(q.by), *(own.checked for own in q.gold)]
    for name in filter(None, [q.outcome, *q.treatments, q.weight, q.trials, *levels, *ids]):
        drop_void_answers(table, name)
        refuse_undeclared_codes(table, name, are_amounts=name not in ids)
    for name in levels:
        empty_cells(table, name, is_missing_category)
    for name in q.text if q.design == "themes" else []:
        empty_cells(table, name, is_empty_answer)


def read_two_levels(
    rows: RowFilter, name: str, treated: object, control: object
) -> tuple[np.ndarray, list[str]]:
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
    arms = t[at]
    if q.design != "two-arms":
        # The model needs two arms. A dose is cut in two and, with none, the rows take turns.
        arms = (arms > arms.mean()) * 1.0 if np.ptp(arms) else np.arange(len(at)) % 2.0
    return Problem(inputs, arms, used.keep[at] * 1.0, np.ones(len(at)), grouping)


def _subgroups(rows: RowFilter, q: Question) -> dict[str, np.ndarray]:
    if not q.by:
        return {}
    levels = levels_of(rows.table, q.by, np.flatnonzero(rows.keep), bands=3)
    level = levels.apply(rows.kept(q.by))
    # A search spends a part of the rows on choosing.
    least = FEWEST_IN_ARM * (4 if q.design in ("themes", "features") else 2)
    is_fine = len(levels.names) > 3 and np.median(np.bincount(level)) < least
    if is_fine and levels.scale == CATEGORY and q.by not in q.categorical:
        scale = scale_of(rows.table, q.by, rows.keep)
        if scale.kind == "number":
            levels = find_levels(rows.kept(q.by), 3, scale)
            level = levels.apply(rows.kept(q.by))
            message = (
                f"Most values of {q.by!r} have too few rows for an effect, so --by cuts it in "
                f"three. To keep each value, add --categorical {q.by}."
            )
            rows.table.notices.append(Notice("column-read", message))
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
    notices: list[Notice] = []
    if from_data:
        from tellword.concepts.adapted import adapted_space, usual_word_encoder

        encoder, notices = usual_word_encoder(lang)
        space = adapted_space(words, frequency.to_numpy(), lang, inputs.tokeniser, encoder)
        inputs = replace(inputs, space=space)
    known = inputs.space.lookup(words)
    return inputs, notices + choosing.coverage(inputs.space, words, frequency.to_numpy(), known)[1]
