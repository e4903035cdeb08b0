"""Which columns hold the options, the answer and the prompt."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tellword.base.errors import Notice, TellwordError, listing
from tellword.tables import limits
from tellword.tables.cells import nested_value
from tellword.tables.rows import check_distinct
from tellword.tables.table import Table, fold, is_usable_name

OPTION, PROMPT = "option", "prompt"  # Stored findings name the field, so it never changes.
_PAIR = ("chosen", "rejected")
_PROMPTS = ("prompt", "question.stem", "question", "instruction", "query", "input", "context")
_LISTS = ("choices", "options", "endings", "candidates", "question.choices")
_ANSWERS = re.compile(r"answer|label|prefer|winner|wins|correct|gold|ranking")
_NUMBERING = re.compile(
    r"^(?:first|second|third|fourth|fifth)(?![a-z])|(?:\d{1,2}|(?<![a-z])[a-j])$"
)
_OPTION = re.compile(
    r"option|choice|output|response|completion|ending|candidate|warrant|sol\b|solution|answer|quiz"
)
_SAMPLE = 200
_FEW_ANSWERS, _SHORT_ANSWER = 30, 30


@dataclass(frozen=True)
class ChoiceColumns:
    options: list[str]  # One column for each option, or one that holds a list of them.
    answer: str | None  # With none, the first option is the chosen one, and they have no order.
    prompt: list[str]
    meta: list[str]  # They split the items into subsets.


def choice_columns(
    table: Table, options: list[str], labels: list[str], texts: list[str], meta: Sequence[str] = ()
) -> ChoiceColumns | None:
    """None for a table that is not to be read as choices."""
    if not options:
        if labels or not all(map(table.has, _PAIR)) or set(map(fold, texts)) & set(_PAIR):
            return None
        options = list(_PAIR)
        message = "Took 'chosen' and 'rejected' as the options. Choose others with --choice."
        table.notices.append(Notice("column-guessed", message))
    if len(labels) > 1:
        raise TellwordError("With --choice, one --label names the right option. Give only one.")
    if len(options) > limits.OPTIONS:
        raise TellwordError(f"An item can have at most {limits.OPTIONS} options.")
    options, labels, texts, meta = (
        list(map(table.column, own)) for own in (options, labels, texts, meta)
    )
    if not texts:
        found = (table.column(name) for name in _PROMPTS if table.has(name))
        texts = [name for name in found if name not in (*options, *labels)][:1]
        if texts:
            message = f"Took {listing(texts)} as the prompt. Choose another with --text."
            table.notices.append(Notice("column-guessed", message))
    check_distinct({"choice": options, "label": labels, "text": texts, "meta": meta})
    if OPTION in meta:
        raise TellwordError(f"Findings call an option's text {OPTION!r}. Rename that column.")
    if not labels and not set(map(fold, options)) & set(_PAIR):
        others = [c for c in table.usual_columns if c not in (*options, *texts, *meta)]
        if answers := [name for name in others if _may_name_winner(table, name)]:
            raise TellwordError(
                f"With no --label the first option always wins, but {answers[0]!r} seems to name "
                f"the winner. Add --label {shlex.quote(answers[0])}, or remove that column."
            )
        message = "With no --label, the first option always wins. If not, add --label COL."
        table.notices.append(Notice("first-option-wins", message))
    return ChoiceColumns(options, next(iter(labels), None), texts, meta)


def _may_name_winner(table: Table, name: str) -> bool:
    """It has such a name, and a few different values that are too short to be answers' texts."""
    values = set(_sample(table, name)) if _ANSWERS.search(fold(name)) else set()
    return 1 < len(values) <= _FEW_ANSWERS and max(map(len, values)) <= _SHORT_ANSWER


def numbered(name: str) -> tuple[str, str]:
    """A column's name without its place, and that place as it is written.

    >>> numbered("Output_1"), numbered("first_tweet"), numbered("B"), numbered("data")
    (('output_', '1'), ('_tweet', 'first'), ('', 'b'), ('data', ''))
    """
    name = fold(re.sub(r"(?<=[a-z])(?=[A-Z]$)", "_", name))
    found = _NUMBERING.search(name)
    return (name[: found.start()] + name[found.end() :], found[0]) if found else (name, "")


def names_one_option(name: str, options: Sequence[str]) -> bool:
    """Whether a column's name is about just one of the options, by its place or its side.

    >>> [names_one_option(n, ["text_a", "text_b"]) for n in ("aWins", "left_score", "a_or_b")]
    [True, True, False]
    """
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)}
    own = [{fold(option), numbered(option)[1]} for option in options]
    own += [set() for _ in range(2 - len(own))]
    own[:2] = own[0] | {"a", "first", "left"}, own[1] | {"b", "second", "right"}
    return sum(bool(words & names) for names in own) == 1


def hint_of_options(table: Table, texts: list[str], labels: list[str]) -> str | None:
    """The right command, where an audit of classes is about to be run on what look like options.

    The names of a pair such as sentence1 and sentence2 are not enough: the label must point at one
    of the two, or the names must say that they are options.
    """
    if not (options := _option_like(table, texts, labels)):
        return None
    words = ["tellword", "audit", table.name if table.files else "DATA"]
    words += [word for name in options for word in ("--choice", name)]
    if not set(map(fold, options)) & set(_PAIR):
        answers = (name for name in table.usual_columns if _ANSWERS.search(fold(name)))
        words += ["--label", next(iter(labels or [c for c in answers if c not in options]), "COL")]
    words += [word for name in texts if name not in options for word in ("--text", name)]
    holds = "holds" if len(options) == 1 else "hold"
    return (
        f"It seems that {listing(options)} {holds} the options of a choice. An audit of classes "
        f"does not compare options, so it misses their shortcuts. Run: {shlex.join(words)}"
    )


def _option_like(table: Table, texts: list[str], labels: list[str]) -> list[str]:
    """Among the `texts` or, if none is named, among all columns."""
    names = texts or [name for name in table.usual_columns if is_usable_name(name)]
    if len(pair := [name for name in names if fold(name) in _PAIR]) == 2:
        return sorted(pair, key=fold)
    families: dict[str, list[str]] = defaultdict(list)
    for name in names:
        stem, place = numbered(name)
        families[stem] += [name] if place and name not in labels else []
    values = {fold(v) for name in labels[:1] for v in _sample(table, name)}
    for stem, own in families.items():
        places = {numbered(name)[1] for name in own}
        points = len(values & (places | set(map(fold, own))) - {"0"}) >= 2 and "0" not in values
        if len(own) > 1 and (points or not stem or _OPTION.search(stem)):
            return own
    for name in names if texts else (table.column(n) for n in _LISTS if table.has(n)):
        is_named = any(part in _LISTS for part in fold(name).split("."))
        if is_named and all(isinstance(nested_value(c), list | dict) for c in _sample(table, name)):
            return [name]
    return []


def _sample(table: Table, name: str) -> list[str]:
    return table.pages[0].column(name).drop_nulls().head(_SAMPLE).to_list()
