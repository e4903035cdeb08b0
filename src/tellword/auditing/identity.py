"""How often each neutral identity term occurs in each class, whether or not that is significant."""

from typing import TypedDict

import numpy as np

from tellword.auditing.counting import Counted
from tellword.auditing.study import Study
from tellword.concepts.identity import IDENTITY_TERMS
from tellword.cues.word_sets import WordSets
from tellword.text.tokens import positions


class IdentityRates(TypedDict):
    term: str
    aspect: str
    field: str
    rows: int
    rates: dict[str, float]  # Each class's share of those rows.
    finding: str | None  # The strongest finding that shows the term.


def identity_rates(study: Study, counted: Counted) -> list[IdentityRates]:
    """For the terms that occur, commonest first."""
    ids, names = positions(study.corpus.vocabulary, list(IDENTITY_TERMS)), study.task.names
    terms = [term for term, place in zip(IDENTITY_TERMS, ids, strict=True) if place >= 0]
    weakest_first = sorted(study.findings, key=lambda finding: finding.z)
    shown = {
        (f.field, word): f.id for f in weakest_first for word in f.words if word in IDENTITY_TERMS
    }
    table: list[IdentityRates] = []
    for cues, totals in counted:
        if terms and isinstance(cues, WordSets) and cues.is_vocabulary:
            members, field = cues.members[ids[ids >= 0]], cues.fields[0]
            hits = np.column_stack([members @ totals.hits(label) for label in range(len(names))])
            table += [
                IdentityRates(
                    term=term,
                    aspect=IDENTITY_TERMS[term],
                    field=field,
                    rows=int(rows),
                    rates={name: float(n / rows) for name, n in zip(names, own, strict=True) if n},
                    finding=shown.get((field, term)),
                )
                for term, rows, own in zip(terms, members @ totals.rows, hits, strict=True)
                if rows
            ]
    return sorted(table, key=lambda entry: -entry["rows"])
