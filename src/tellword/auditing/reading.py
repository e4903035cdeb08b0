"""From what the user gave to tokenised rows, their tasks and their space."""

import os
from dataclasses import dataclass, field, replace

import numpy as np

from tellword.auditing.accepted import read_accepted
from tellword.auditing.choices.reading import labelled_options
from tellword.auditing.option_facts import with_facts
from tellword.auditing.readers import NewRows, Reader, WorkerReader, has_parts
from tellword.auditing.sentences import dictionary_for, encodes_sentences, sentence_settings
from tellword.base.errors import Notice, TellwordError, check_choice
from tellword.base.plain import Json
from tellword.base.progress import say, step
from tellword.concepts import choosing
from tellword.cues.base import Context
from tellword.cues.negation import NEGATIONS
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import as_list, comma_list, flag_of, ignored
from tellword.tables import guess, limits
from tellword.tables.choice_columns import choice_columns, hint_of_options
from tellword.tables.distributed.files import CannotSplit
from tellword.tables.label_lists import label_columns, one_for_each_control
from tellword.tables.labelled import Labelled
from tellword.tables.rows import check_distinct
from tellword.tables.table import Table
from tellword.tasks.base import Task
from tellword.tasks.choice import ChoiceTask
from tellword.tasks.classes import ClassTask
from tellword.tasks.tags import TagTask
from tellword.text.corpus import Corpus
from tellword.text.sampled import SampledCorpus

_FEWEST_ROWS = 10


@dataclass(frozen=True)
class Columns:
    """The columns that the options name or leave to be guessed, as the table spells them."""

    text: list[str]
    label: list[str]
    meta: list[str]
    about: list[str]
    group: str | None
    id: str | None
    choice: list[str] = field(default_factory=list)
    tags: str | None = None  # The one column of tags from which all of `label` were made.


@dataclass(frozen=True)
class AuditData:
    context: Context
    test: Corpus | None
    tasks: list[Task]  # One for each label column.
    columns: Columns
    coverage: float
    notices: list[Notice]
    new: Corpus | None = None

    @property
    def corpus(self) -> Corpus:
        return self.context.corpus

    @property
    def is_on_workers(self) -> bool:
        return isinstance(self.corpus, SampledCorpus)

    def only_task(self, command: str) -> Task:
        if len(self.tasks) > 1:
            what = "tag" if self.columns.tags else "--label"
            raise TellwordError(
                f"{command} takes one {what}. Give one, as in --label {self.columns.label[0]}."
            )
        return self.tasks[0]

    def subset(self, rows: np.ndarray) -> "AuditData":
        """Some rows, in rising order, with no test set."""
        context = replace(self.context, corpus=self.corpus.subset(rows))
        return replace(self, context=context, test=None)


def read_data(
    options: StudyOptions, keep_values: bool = False, new: NewRows | None = None
) -> AuditData:
    """`keep_values` keeps the cells' own types, for a command that writes the rows back."""
    return _read(Reader(options, keep_values, new))


def read_on_workers(
    options: StudyOptions,
    keep_values: bool = False,
    obstacle: str | None = None,
    new: NewRows | None = None,
) -> AuditData:
    """Or as `read_data` does, with a note of why not. `obstacle` is a reason that is known."""
    if not has_parts(options):
        return read_data(options, keep_values, new)
    if obstacle is None:
        try:
            return _read(WorkerReader(options, keep_values, new))
        except CannotSplit as error:
            obstacle = str(error)
    say(message := f"The command reads all rows and sends them to the workers, since {obstacle}.")
    data = read_data(options, keep_values, new)
    return replace(data, notices=[*data.notices, Notice("read-by-command", message)])


def _read(reader: Reader) -> AuditData:
    options = reader.options
    space, lang = choosing.space_and_language(options.space, options.lang)
    step("Reading")
    tables = reader.tables()
    columns, sets = _columns_and_rows(tables, reader)
    tokeniser = choosing.tokeniser_for(space, lang)
    corpora = reader.corpora(sets, tokeniser, columns.meta, columns.id)
    corpus, *held = map(with_facts, corpora) if columns.choice else corpora
    if not corpus.frequency.any():
        raise TellwordError("The texts hold no words. Check --text.")
    unused = _unused(options, columns, tables, builds_space=space is None)
    if space is None:
        from tellword.concepts.adapted import adapted_space, usual_word_encoder

        frequency = sum((c.frequency for c in held), corpus.frequency)
        if not (encoder := options.encoder):
            is_old = options.accepted is not None and read_accepted(options.accepted).format == 1
            encoder, smaller = usual_word_encoder(lang, is_old)
            unused += smaller
        space = adapted_space(corpus.vocabulary, frequency, lang, tokeniser, encoder)
    rows = space.lookup(corpus.vocabulary)
    share, notices = choosing.coverage(space, corpus.vocabulary, corpus.frequency, rows)
    if lang not in NEGATIONS:
        message = f"There is no list of negations for {lang!r}, so negation is not tested."
        notices.append(Notice("no-negation-list", message))
    meta = {column: reader.levels(sets[0], column) for column in columns.meta}
    sentences, too_few = dictionary_for(options, [corpus, *held], lang)
    return AuditData(
        Context(corpus, space, rows, lang, meta, sentences),
        None if options.test is None else held[0],
        _tasks(corpus.data, columns),
        columns,
        share,
        [*notices, *too_few, *_notices_of(sets), *unused],
        held[-1] if reader.new else None,
    )


def _columns_and_rows(tables: list[Table], reader: Reader) -> tuple[Columns, list[Labelled]]:
    options = reader.options
    table, texts, labels = tables[0], as_list(options.text), as_list(options.label or None)
    for own, name in zip(tables[1:], _names_of_frames(reader), strict=True):
        own.name = own.name if own.files else name
    for name in (meta := as_list(options.meta or None)):
        tables[-1].column(name)  # Its cues are tested again in the test set.
    if found := choice_columns(table, as_list(options.choice), labels, texts, meta):
        group, key = (name and table.column(name) for name in (options.group, options.id))
        columns = Columns(
            found.prompt, as_list(found.answer), found.meta, [], group, key, found.options
        )
        return columns, labelled_options(tables, found, reader)
    for name in options.given("answers", "choice_kind"):
        raise TellwordError(f"{flag_of(name)} is for choices. Name the options with --choice.")
    texts, labels = ([table.column(n) for n in own if table.has(n)] for own in (texts, labels))
    hint = hint_of_options(table, texts, labels)
    try:
        columns = _columns(tables, reader)
        sets = _labelled(tables, columns, reader)
    except TellwordError as error:
        if hint:
            raise TellwordError(f"{error} {hint}") from error
        raise
    table.notices += [Notice("looks-like-choices", hint)] if hint else []
    return columns, sets


def _tasks(data: Labelled, columns: Columns) -> list[Task]:
    kind = ChoiceTask if data.items else TagTask if columns.tags else ClassTask
    return [kind(column, classes.names) for column, classes in data.classes.items()]


def _notices_of(sets: list[Labelled]) -> list[Notice]:
    train, *held = sets
    of_test = [notice for test in held for notice in (*test.source.notices, *test.notices)]
    return [*train.source.all_notices(), *train.notices, *of_test]


def _names_of_frames(reader: Reader) -> list[str]:
    return ["the test frame"] * (reader.options.test is not None) + ["the new frame"] * bool(
        reader.new
    )


def _columns(tables: list[Table], reader: Reader) -> Columns:
    table, options = tables[0], reader.options
    meta, group, key = (
        [table.column(name) for name in as_list(names or None)]
        for names in (options.meta, options.group, options.id)
    )
    others = [*meta, *group, *key, *as_list(options.predictions)]
    asked = as_list(options.label or None)
    taken = [table.column(name) for name in asked if table.has(name)]
    text = guess.text_columns(table, as_list(options.text), [*taken, *others])
    asked = asked or [guess.label_column(table, [*text, *others])]
    asked = [control for name in asked for control in one_for_each_control(table, name)]
    stems = [*asked, *(name.rpartition(".")[0] for name in asked)]  # A name may be that of a tag.
    labelled = [own for own in tables if not reader.is_unlabelled(own, tables, stems)]
    label = [column for name in asked for column in label_columns(labelled, name)]
    tags = table.column(asked[0]) if len(label) > len(asked) == 1 else None
    about = [table.column(name) for name in as_list(options.about)]
    check_distinct({"text": text, "label": label, "meta": meta})
    check_distinct({"label": label, "group": group})
    for name in about:
        check_choice("about", name, text)
    if len(text) > limits.TEXT_COLUMNS:
        raise TellwordError(
            f"An audit takes at most {limits.TEXT_COLUMNS} --text columns. Join some."
        )
    return Columns(
        text, label, meta, about, next(iter(group), None), next(iter(key), None), tags=tags
    )


def _labelled(tables: list[Table], columns: Columns, reader: Reader) -> list[Labelled]:
    """One for each table."""
    table, *held = tables
    labels = dict.fromkeys(columns.label, reader.options.label_kind)
    train = reader.rows(table, columns.text, labels, columns.group)
    for column in columns.label if columns.tags else []:
        tag = column.removeprefix(f"{columns.tags}.")
        train.classes[column].names = [f"not {tag}", tag]
    count, units = train.accounting["used"], train.grouping.unit_count
    if count < _FEWEST_ROWS or units < 2:
        raise TellwordError(
            f"{table.name} has {count:,} usable rows in {units:,} groups of related or "
            f"identical rows. An audit needs at least {_FEWEST_ROWS} rows and 2 groups."
        )
    sets = [train]
    for own in held:
        group = columns.group if columns.group and own.has(columns.group) else None
        classes = {} if reader.is_unlabelled(own, tables, columns.label) else train.classes
        sets.append(reader.rows(own, columns.text, classes, group))
    return sets


def _unused(
    options: StudyOptions, columns: Columns, tables: list[Table], builds_space: bool
) -> list[Notice]:
    notices = []
    if not (builds_space or encodes_sentences(options)):
        reason = "only --sentences and --space data use one"
        notices += options.ignoring(reason, "encoder")
    if columns.tags:
        notices += options.ignoring("tags have one probe, of their own", "probe")
    if len(columns.text) == 1:
        notices += options.ignoring("there is only one text column", "about")
    if columns.group and not tables[-1].has(columns.group):
        reason = f"the test set has no {columns.group!r}, so only the training rows are grouped"
        notices += ignored(["group"], reason)
    return notices


def settings_of(options: StudyOptions, data: AuditData) -> Json:
    """What the run was asked, with what was guessed or detected filled in."""
    rows, columns = data.corpus.data, data.columns
    return {
        "data": rows.table.name,
        "test": data.test.data.table.name if data.test else None,
        "text": columns.text,
        "label": [columns.tags] if columns.tags else columns.label,
        "choice": columns.choice,
        "answers": rows.items and rows.items.coding,
        "choice_kind": rows.items and rows.items.kind,
        "lang": data.context.lang,
        "encoder": options.encoder,
        "meta": columns.meta,
        "id": columns.id,
        "predictions": options.predictions,
        "label_kind": options.label_kind,
        "probe": options.probe,
        "about": columns.about,
        "task_kind": options.task_kind,
        "expect": comma_list(options.expect),
        "never": comma_list(options.never),
        "fail_on": options.fail_on,
        "seed": options.seed,
        "group": rows.grouping.column,
        "space": data.context.space.name,
        "describe": dict(options.describe or {}),
        "accepted": options.accepted and os.fspath(options.accepted),
        "read": rows.table.detected,
    } | sentence_settings(options, data.context.sentences)
