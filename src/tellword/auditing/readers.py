"""Who reads the rows: the command or, where they can reach the files, Dask's workers."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from tellword.auditing.merging import SAMPLE_ROWS
from tellword.auditing.option_facts import MOST_FITTED
from tellword.auditing.sentences import wants_sentences
from tellword.base.threads import thread_map
from tellword.options.auditing import StudyOptions
from tellword.options.declaring import as_list, flag_of
from tellword.tables.choice_columns import ChoiceColumns
from tellword.tables.choices.unrolling import label_options
from tellword.tables.distributed.choices import label_options_in_parts
from tellword.tables.distributed.classes import label_rows_in_parts
from tellword.tables.distributed.files import (
    CannotSplit,
    TableInParts,
    check_reach,
    read_in_parts,
    split,
)
from tellword.tables.distributed.outline import Outline, levels_in_parts
from tellword.tables.labelled import Labelled, label_rows
from tellword.tables.labels import Classes
from tellword.tables.levels import Levels, levels_of
from tellword.tables.missing.marks import is_blank
from tellword.tables.reading import read_table, request_for
from tellword.tables.table import Table
from tellword.text.corpus import Corpus, build_corpora
from tellword.text.sampled import SamplePlan, sampled_corpora
from tellword.text.tokens import Tokeniser

Labels = Mapping[str, Classes | str]


class NewRows(NamedTuple):
    """Rows from where a model is now used. They are read as a test set is, but may lack labels."""

    source: Any
    may_have_labels: bool


class Reader:
    """`keep_values` keeps the cells' own types, for a command that writes the rows back."""

    def __init__(
        self, options: StudyOptions, keep_values: bool = False, new: NewRows | None = None
    ) -> None:
        self.options, self.keep_values, self.new = options, keep_values, new
        self.wanted = [*as_list(options.text), *as_list(options.label), *as_list(options.choice)]
        self.sources = [options.data] if options.test is None else [options.data, options.test]
        self.sources += [new.source] if new else []

    def is_unlabelled(self, table: Table, tables: list[Table], columns: list[str]) -> bool:
        if not self.new or table is not tables[-1]:
            return False
        has_any = any(table.has(name) and not table[name].map(is_blank).all() for name in columns)
        return not (self.new.may_have_labels and has_any)

    def tables(self) -> list[Table]:
        """The training set's, and then those of the test set and the new rows, if there are any."""
        how = self.wanted, self.options.read, self.keep_values
        return list(thread_map(lambda source: read_table(source, *how), self.sources))

    def rows(self, table: Table, fields: list[str], labels: Labels, group: str | None) -> Labelled:
        return label_rows(table, fields, labels, group)

    def choices(
        self, table: Table, columns: ChoiceColumns, coding: str | None, group: str | None
    ) -> Labelled:
        return label_options(table, columns, coding, group)

    def corpora(
        self, sets: list[Labelled], tokeniser: Tokeniser, meta: list[str], key: str | None
    ) -> list[Corpus]:
        """`key` is the column of the user's own ids."""
        return build_corpora(sets, tokeniser, meta)

    def levels(self, data: Labelled, column: str) -> Levels:
        return levels_of(data.table, column, data.rows)


class WorkerReader(Reader):
    """Leaves the rows on the workers, and gives only a sample of each source to detect its columns.

    Any method may raise CannotSplit, and the command then reads the rows itself.
    """

    def tables(self) -> list[Table]:
        options = self.options
        for name in ["sentences"] * wants_sentences(options) + options.given(
            "accepted", "predictions"
        ):
            raise CannotSplit(f"{flag_of(name)} needs them in one place")
        if options.label_kind == "number":
            raise CannotSplit("the label is a number")
        files = list(map(split, self.sources))
        if not all(files):
            raise CannotSplit("the other rows are in no file that a worker could open")
        check_reach([file for own in files for file in own])
        request = request_for(self.wanted, options.read, self.keep_values)
        self._read = [
            read_in_parts(own, str(source), request)
            for own, source in zip(files, self.sources, strict=True)
        ]
        self._others = [*as_list(options.meta or None), *as_list(options.id or None)]
        return [own.preview for own in self._read]

    def _in_parts(self, preview: Table) -> TableInParts:
        return next(own for own in self._read if own.preview is preview)

    def rows(self, table: Table, fields: list[str], labels: Labels, group: str | None) -> Labelled:
        if not labels:
            raise CannotSplit("the new rows have no labels")
        return label_rows_in_parts(self._in_parts(table), fields, labels, group, self._others)

    def choices(
        self, table: Table, columns: ChoiceColumns, coding: str | None, group: str | None
    ) -> Labelled:
        if self.keep_values:
            raise CannotSplit("a repair of choices needs them in one place")
        if columns.meta:
            raise CannotSplit("--meta on choices needs them in one place")
        return label_options_in_parts(self._in_parts(table), columns, coding, group, self._others)

    def corpora(
        self, sets: list[Labelled], tokeniser: Tokeniser, meta: list[str], key: str | None
    ) -> list[Corpus]:
        self._read = []  # Dask can now free the tables as they were first read.
        most = MOST_FITTED if sets[0].items else SAMPLE_ROWS
        plan = SamplePlan(
            most, {0, self.options.seed}, meta, list(dict.fromkeys(meta + as_list(key)))
        )
        return sampled_corpora(cast(list[Outline], sets), tokeniser, plan)

    def levels(self, data: Labelled, column: str) -> Levels:
        return levels_in_parts(data, column)


def has_parts(options: StudyOptions) -> bool:
    """Whether there are workers, and several files or a large one for them to share."""
    return options.scheduler is not None and len(split(options.data)) > 1
