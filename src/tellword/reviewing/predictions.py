"""The user's own out-of-fold predictions, from a column."""

import numpy as np

from tellword.asking.answers import ClassReader
from tellword.auditing import user_predictions
from tellword.auditing.choices import predictions
from tellword.auditing.reading import AuditData
from tellword.base.errors import Notice
from tellword.reviewing.labels import Given
from tellword.stats.items import ItemRuns
from tellword.tables.cells import nested_value
from tellword.tables.numbers import is_number, parse_numbers
from tellword.tables.scales import known_mark


def read_given(data: AuditData, column: str) -> tuple[Given, list[Notice]]:
    """Each cell names a class or an option, or holds probabilities as a model would give them."""
    task, rows = data.only_task("--predictions"), data.corpus.data
    if rows.items:
        guess = predictions.guessed_places(data.corpus, column)[ItemRuns(rows.facts["item"]).owners]
        chances = np.where(guess < 0, np.nan, guess == rows.facts["place"])[:, None]
        return Given(chances, True), user_predictions.unscored(guess >= 0, column)
    cells, classes = rows.column(column), rows.classes[task.column]
    others = cells.drop_nulls().filter(classes.codes(cells.drop_nulls()) < 0)
    is_chance = len(classes.names) == 2 and is_number(others).any()
    if not (is_chance or cells.str.contains(r"^\s*[\[{]").any()):
        guess = user_predictions.guessed_classes(data.corpus, task, column)
        chances = np.where(guess[:, None] < 0, np.nan, np.eye(len(classes.names))[guess])
        return Given(chances, True), user_predictions.unscored(guess >= 0, column)
    is_given = (cells.fill_null("") != "").to_numpy()
    given = list(map(nested_value, cells.filter(is_given)))
    if is_chance:
        numbers = parse_numbers(cells, known_mark(rows.table, column))
        is_given = np.isfinite(numbers)
        given = [[1 - own, own] for own in numbers[is_given]]
    reader = ClassReader(f"The column {column!r}", {}, classes)
    answers = reader.parse(given, len(given))
    notices = reader.match(answers, task.targets(rows)[is_given])
    chances = np.full((len(rows), len(classes.names)), np.nan)
    chances[is_given] = reader.values(answers)
    return Given(chances, False), notices + user_predictions.unscored(is_given, column)
