"""Word intrusion: which of five words does not belong? Questions, and judges' agreement."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl

from tellword.base.errors import TellwordError
from tellword.concepts.results import Agreement
from tellword.concepts.space import Space

TESTS = ("classic", "hard")
CHOICES = 5


@dataclass
class QuizQuestion:
    dim: int
    words: list[str]
    intruder: int  # Its place among the words.


def shared_words(spaces: Sequence[Space]) -> pl.Series:
    """Words of letters that all the spaces know, so that no word gives its space away."""
    words = reduce(lambda a, b: a.filter(a.is_in(b.implode())), (space.words for space in spaces))
    words = words.filter(words.str.contains(r"^\p{L}[\p{L}\p{M}]*$"))
    if len(words) < 2 * CHOICES:
        raise TellwordError(f"These spaces share only {len(words)} words, too few for a test.")
    return words


def questions(
    space: Space, words: pl.Series, test: str, count: int, seed: int
) -> list[QuizQuestion]:
    """Draw words, and ask about the most active dimension of each, but never twice about one.

    With one seed, all spaces draw the same words.
    """
    drawn = np.random.default_rng(seed).permutation(len(words))
    rng, codes = np.random.default_rng([seed, 1]), space.codes_of(space.lookup(words))
    by_dimension, found = codes.tocsc(), []

    def column(dim: int) -> np.ndarray:
        return by_dimension[:, [dim]].toarray()[:, 0]

    strongest = codes.argmax(axis=1)[drawn][np.diff(codes.indptr)[drawn] > 0]
    for dim in dict.fromkeys(strongest.tolist()):
        values = column(dim)
        top = np.argsort(-values, kind="stable")[: CHOICES - 1]
        is_low = values <= np.quantile(values, 0.1)
        if values[top[-1]] <= 0 or is_low[top].any():
            continue
        others = rng.permutation(space.dims)
        if test == "hard":
            theirs = codes[top].toarray()
            others = np.lexsort((-theirs.mean(axis=0), -np.median(theirs, axis=0)))
        for other in others[others != dim][:20]:
            if (high := column(other) * is_low).max() > 0:
                order = rng.permutation(CHOICES)
                shown = words.gather(np.append(top, high.argmax())[order]).to_list()
                found.append(QuizQuestion(dim, shown, int(order.argmax())))
                break
        if len(found) == count:
            break
    return found


def fleiss_kappa(votes: np.ndarray) -> float | None:
    """`votes` has a row for each question and a column for each choice. Rows have equal sums."""
    judges, chance = votes[0].sum(), ((votes.sum(axis=0) / votes.sum()) ** 2).sum()
    agreement = ((votes * (votes - 1)).sum(axis=1) / (judges * (judges - 1))).mean()
    return float((agreement - chance) / (1 - chance)) if chance < 1 else None


def agreement(answers: np.ndarray, intruders: np.ndarray) -> Agreement:
    """`answers` are judges by questions, with -1 for one that was skipped.

    Accuracy counts every answer. Agreement counts only the questions that all judges answered.
    """
    given, complete = answers >= 0, answers[:, (answers >= 0).all(axis=0)]
    found: Agreement = {
        "accuracy": None,
        "majority": None,
        "unanimous": None,
        "kappa": None,
        "questions": len(intruders),
        "answers": int(given.sum()),
        "complete": complete.shape[1],
    }
    if given.any():
        found["accuracy"] = float((answers == intruders)[given].mean())
    if len(answers) > 1 and complete.size:
        votes = (complete[:, :, None] == np.arange(CHOICES)).sum(axis=0)
        found["majority"] = float((votes.max(axis=1) > len(answers) / 2).mean())
        found["unanimous"] = float((votes.max(axis=1) == len(answers)).mean())
        found["kappa"] = fleiss_kappa(votes)
    return found
