"""From a user's data to its tells. The audit, repair and follow-ups all start here."""

from dataclasses import dataclass

import numpy as np

from tellword.auditing.adjustment import share_left
from tellword.auditing.discovery import Leanings, Tell, discover
from tellword.auditing.findings import Finding, describe, name_words
from tellword.auditing.merging import merge
from tellword.auditing.settings import Settings
from tellword.base.errors import Notice, TellwordError, check_at_least, check_choice, listing
from tellword.base.progress import step
from tellword.base.threads import thread_map
from tellword.concepts import choosing
from tellword.cues import all_cues
from tellword.cues.base import Context, Cues, own_strata
from tellword.cues.negation import NEGATIONS
from tellword.options.declaring import as_list
from tellword.stats.tally import Tally, tallies
from tellword.tables import guess
from tellword.tables.labelled import Labelled, label_rows
from tellword.tables.levels import find_levels
from tellword.tables.reading import read_table
from tellword.tables.rows import check_distinct
from tellword.text.corpus import Corpus, build_corpora

Families = list[tuple[Cues, Tally]]
_FEWEST_ROWS = 10
_MOST_FIELDS = 6
_LARGE_ROWS, _MOST_TELLS = 250_000, 5_000


@dataclass
class Prepared:
    """Tokenised data under one label column."""

    context: Context
    test: Corpus | None
    coverage: float
    notices: list[Notice]


@dataclass
class Study:
    """`tells`, `words` and `findings` are in step."""

    context: Context
    test: Corpus | None
    leanings: Leanings
    tests: int
    tells: list[Tell]
    words: list[np.ndarray]
    findings: list[Finding]
    notices: list[Notice]

    @property
    def corpus(self) -> Corpus:
        return self.context.corpus


def prepare(settings: Settings, keep_values: bool = False) -> list[Prepared]:
    """Read, check and tokenise. Puts the columns' own names into `settings`."""
    check_choice("label-kind", settings.label_kind, ("auto", "classes", "number"))
    check_at_least("seed", settings.seed, 0)
    space, lang = choosing.space_and_language(settings.space, settings.lang)
    settings.lang = lang
    step("Reading")
    trains, tests = _read(settings, keep_values)
    tokeniser = choosing.tokeniser_for(space, lang)
    corpus, *held = build_corpora([trains[0], *tests[:1]], tokeniser, settings.meta)
    if not corpus.frequency.any():
        raise TellwordError("The texts hold no words. Check --text.")
    if space is None:
        from tellword.concepts.adapted import adapted_space

        frequency = sum((c.frequency for c in held), corpus.frequency)
        space = adapted_space(corpus.vocabulary, frequency, lang, tokeniser, settings.encoder)
    rows = space.lookup(corpus.vocabulary)
    share, notices = choosing.coverage(space, corpus.vocabulary, corpus.frequency, rows)
    if lang not in NEGATIONS:
        message = f"There is no list of negations for {lang!r}, so negation is not tested."
        notices.append(Notice("no-negation-list", message))
    meta = {column: find_levels(corpus.data.column(column)) for column in settings.meta}
    return [
        Prepared(
            Context(corpus.relabelled(train) if i else corpus, space, rows, lang, meta),
            held[0].relabelled(tests[i]) if held else None,
            share,
            notices + train.notices + (tests[i].notices if tests else []),
        )
        for i, train in enumerate(trains)
    ]


def _read(settings: Settings, keep_values: bool) -> tuple[list[Labelled], list[Labelled]]:
    s = settings
    wanted = [*s.text, *s.label]
    sources = [s.data] if s.test is None else [s.data, s.test]
    table, *held = thread_map(lambda d: read_table(d, wanted, s.read, keep_values), sources)
    s.meta = [table.column(name) for name in s.meta]
    s.group = s.group and table.column(s.group)
    s.id = s.id and table.column(s.id)
    s.label = [table.column(name) for name in s.label]
    others = [*s.meta, *as_list(s.group), *as_list(s.id), *as_list(s.predictions)]
    s.text = guess.text_columns(table, s.text, [*s.label, *others])
    s.label = s.label or [guess.label_column(table, [*s.text, *others])]
    s.about = [table.column(name) for name in s.about]
    check_distinct({"text": s.text, "label": s.label, "meta": s.meta})
    check_distinct({"label": s.label, "group": as_list(s.group)})
    for name in s.about:
        check_choice("about", name, s.text)
    if len(s.text) > _MOST_FIELDS:
        raise TellwordError(f"An audit takes at most {_MOST_FIELDS} --text columns. Join some.")

    if s.predictions:
        (held or [table])[0].column(s.predictions)

    trains = label_rows(table, s.text, dict.fromkeys(s.label, s.label_kind), s.group)
    units = trains[0].grouping.units.max() + 1
    if len(trains[0]) < _FEWEST_ROWS or units < 2:
        raise TellwordError(
            f"{table.name} has {len(trains[0]):,} usable rows in {units:,} groups of related or "
            f"identical rows. An audit needs at least {_FEWEST_ROWS} rows and 2 groups."
        )
    if not held:
        return trains, []
    classes = {name: train.classes for name, train in zip(s.label, trains, strict=True)}
    if not held[0].files:
        held[0].name = "the test frame"
    group = s.group if s.group and held[0].has(s.group) else None
    return trains, label_rows(held[0], s.text, dict(classes), group)


def count_cues(context: Context) -> Families:
    kinds = all_cues(context)
    return list(zip(kinds, tallies("Testing cues", kinds, context.corpus, own_strata), strict=True))


def find_tells(context: Context, families: Families, test: Corpus | None, runs: int) -> Study:
    corpus = context.corpus
    leanings = Leanings(families)
    tells, tests = discover(corpus, families, runs)
    notices = []
    if len(corpus.data) > _LARGE_ROWS and len(tells) > _MOST_TELLS:
        message = (
            f"With this many rows, {len(tells):,} cues are significant. The {_MOST_TELLS:,} that "
            "say most about the label were merged into findings; the rest are left out."
        )
        notices.append(Notice("findings-capped", message))
        tells = sorted(tells, key=lambda tell: (-round(tell.z, 6), tell.key))[:_MOST_TELLS]
    tells, present = merge(tells, corpus, leanings)
    words = name_words(tells, corpus, leanings)
    findings = describe(tells, words, corpus)
    for finding, left in zip(findings, share_left(tells, present, corpus), strict=True):
        finding.left_after_adjustment = float(left)
    return Study(context, test, leanings, tests, tells, words, findings, notices)


def locate(studies: list[Study], ids: list[str]) -> list[tuple[int, Tell]]:
    """The place and the tell of each id. The id of a merged cue leads to the finding it joined."""
    known = {
        name: (place, study.tells[place])
        for study in studies
        for place, finding in enumerate(study.findings)
        for name in (*finding.merged, finding.id)
    }
    if missing := [name for name in ids if name not in known]:
        raise TellwordError(
            f"No finding has the id {listing(missing)}. Take ids from an audit of the same data "
            "with the same flags: its report and its JSON show them."
        )
    return [known[name] for name in ids]
