"""Length and position among the items that have one value in a `--meta` column.

The longest option may win in one subset and lose in another. Over all items the two would cancel.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tellword.cues.among_options import Position
from tellword.cues.base import Context, Cue, CueSet, Origin
from tellword.cues.length import Length
from tellword.cues.meta import Value, Values
from tellword.text.corpus import Batch

_MOST_SUBSETS = 50  # The largest of a column.


@dataclass(frozen=True, kw_only=True)
class InSubset(Cue):
    """Its key starts with its rule's, and its fields are the column and the option."""

    rule: str  # The key of the cue that is confined to the subset.
    level: str  # This and the rest are the key and the fields of a `Value`.
    scale: str
    form: str
    cuts: tuple[float, ...]
    band: int

    @classmethod
    def _rules(cls, context: Context) -> Iterator[CueSet]:
        raise NotImplementedError

    @property
    def _rule(self) -> Cue:
        raise NotImplementedError

    @classmethod
    def candidates(cls, context: Context) -> Iterator[CueSet]:
        corpus = context.corpus
        for column, levels in context.meta.items() if corpus.data.items else []:
            sizes = np.bincount(levels.apply(corpus.data.column(column)))
            largest = np.argsort(-sizes, kind="stable")[
                : min(np.count_nonzero(sizes), _MOST_SUBSETS)
            ]
            values = Values.of(column, levels).take(largest).each()
            for rules in cls._rules(context) if len(values) > 1 else []:
                for value in values:
                    yield cls.together([cls._of(rule, rules.fields, value) for rule in rules.keys])

    @classmethod
    def _of(cls, rule: str, fields: tuple[str, ...], value: Value) -> "InSubset":
        return cls(
            key=f"{rule} {value.key}",
            fields=(*value.fields, *fields),
            rule=str(rule),
            level=value.key,
            scale=value.scale,
            form=value.form,
            cuts=value.cuts,
            band=value.band,
        )

    def flags(self, batch: Batch) -> np.ndarray:
        value = Value(
            key=self.level,
            fields=self.fields[:1],
            scale=self.scale,
            form=self.form,
            cuts=self.cuts,
            band=self.band,
        )
        return self._rule.flags(batch) & value.flags(batch)

    @property
    def aspect(self) -> str:
        return self._rule.aspect

    @property
    def subset(self) -> str:
        return f"{self.fields[0]} is {self.level}"

    @property
    def origin(self) -> Origin:
        return Origin("style", f"{self.aspect} {self.level} {self.fields[0]}")

    def title(self, shown: Sequence[str]) -> str:
        return self._rule.title(shown).replace(": ", f": where {self.subset}, ", 1)


class LengthInSubset(InSubset):
    kind = "subset-length"

    @classmethod
    def _rules(cls, context: Context) -> Iterator[CueSet]:
        return Length.candidates(context)

    @property
    def _rule(self) -> Cue:
        return Length(key=self.rule, fields=self.fields[1:], cut=0)


class PositionInSubset(InSubset):
    kind = "subset-position"

    @classmethod
    def _rules(cls, context: Context) -> Iterator[CueSet]:
        return Position.candidates(context)

    @property
    def _rule(self) -> Cue:
        return Position(key=self.rule, fields=self.fields[1:])
