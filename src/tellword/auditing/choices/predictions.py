"""The accuracy of the user's model on items where a cue points at the winner, and elsewhere."""

from dataclasses import replace

import numpy as np

from tellword.auditing.discovery import selection_of
from tellword.auditing.findings import ModelAccuracy
from tellword.auditing.study import Study
from tellword.auditing.user_predictions import unscored
from tellword.base.errors import Notice
from tellword.stats.choice_tally import CHOSEN, contests
from tellword.stats.items import ItemRuns
from tellword.stats.scores import Accuracy, accuracy_on
from tellword.tables.choice_columns import OPTION
from tellword.tables.choices.answers import UNKNOWN, named_by, read_answers
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus


def read_predictions(
    corpus: Corpus, task: Task, column: str
) -> tuple[np.ndarray, np.ndarray, list[Notice]]:
    """For each item, whether `column` names its winner, and whether it names any option."""
    guess, is_chosen = guessed_places(corpus, column), task.targets(corpus.data) == CHOSEN
    return guess == corpus.data.facts["place"][is_chosen], guess >= 0, unscored(guess >= 0, column)


def guessed_places(corpus: Corpus, column: str) -> np.ndarray:
    """For each item, the place of the option that it names. That is -1 for a blank, and past the
    last place for an answer that is no option."""
    data = corpus.data
    assert data.items
    items, places = ItemRuns(data.facts["item"]), data.facts["place"]
    values = data.items.table[column].gather(items.numbers[items.starts])
    by_text = np.full(len(items), UNKNOWN)
    if data.items.coding in ("text", None):
        texts = data.text(OPTION, np.arange(len(data))).to_list()
        for item, (start, size) in enumerate(zip(items.starts, items.sizes, strict=True)):
            if (at := named_by(values[item], texts[start : start + size])) != UNKNOWN:
                by_text[item] = places[start + at]
    sizes = np.maximum.reduceat(places, items.starts) + 1
    guess = read_answers(values, data.items.columns.options, sizes, by_text, data.items.coding)
    return np.where(guess.is_blank, -1, np.where(guess.places < 0, sizes, guess.places))


def with_model_accuracy(
    study: Study, corpus: Corpus, column: str
) -> tuple[Study, Accuracy, list[Notice]]:
    """`column` names an option in each item, written as the answers are."""
    data, is_chosen = corpus.data, study.task.targets(corpus.data) == CHOSEN
    right, given, notices = read_predictions(corpus, study.task, column)
    items = ItemRuns(data.facts["item"])
    units = data.grouping.clusters[items.starts]
    present = selection_of(study.associations).present(corpus).tocsr()
    found, findings = contests(present, items, is_chosen, data.facts["chance"]), []
    for j, (each, finding) in enumerate(zip(study.associations, study.findings, strict=True)):
        own = (found.cue == j) & given[found.item]
        rows, agrees = found.item[own], found.won[own] == (each.label == CHOSEN)
        agree, against = (accuracy_on(rows[side], right, units) for side in (agrees, ~agrees))
        findings.append(replace(finding, model=ModelAccuracy(agree=agree, against=against)))
    overall = accuracy_on(np.flatnonzero(given), right, units)
    return replace(study, findings=findings), overall, notices
