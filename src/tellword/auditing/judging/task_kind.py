"""What kind of question the label answers. It is judged once, and never from a column's name.

plain     The label is a quality of the text, as sentiment is.
relation  It says how two texts relate, so nothing in one of them alone can be a reason for it.
topics    The classes are subjects or intents, each with its own things, places and names.
abuse     It marks abuse, whose words the space knows poorly and whose targets are no reason for it.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tellword.auditing.form_alone import FormAlone
from tellword.auditing.judging.meaning import spoken
from tellword.auditing.judging.profiles import Profile
from tellword.auditing.study import Study, TaskKind
from tellword.concepts.families import THINGS
from tellword.concepts.space import unit_rows

_INFERENCE = r"entail|contradict|^(supports?|supported|refutes?|refuted|not enough info\w*)$"
_OTHER_RELATIONS = (
    r"paraphras|duplicat|^((dis)?agrees?|discuss|(un)?related|(ir)?relevant|for|against|observing)$"
)
_ABUSE = r"\b(hate|toxic|offen[sc]|abus|insult|racis|sexis|obscen|harass|profan)"
_DENIED = r"^(no[nt]?|in(?=offen))"
_INSULTS = "idiot moron scum bastard bitch slut whore asshole".split()
_SECOND_SENTENCE = r"\p{Ll}[.?!]\s+\p{Lu}|\[SEP\]|</s>|[\t\n]"
_LEADING, _SAMPLE_ROWS = 40, 500
_MOST = 0.5
_INSULTING = 0.15  # The share of a class's strongest evidence that makes it one of abuse.
_UNREADABLE = 0.25  # Words alone get under this share of the way from chance to no errors.


def kind_of_task(
    studies: Sequence[Study], profiles: Sequence[Profile], form: FormAlone | None, given: str | None
) -> TaskKind:
    """`given` is the user's own word on it."""
    worded = sorted((p for p in profiles if p.finding.words), key=lambda p: -p.finding.z)
    classes = [name for study in studies for name in study.task.names]
    insulting, named = _insulting(studies[0], worded), set(filter(names_abuse, classes))
    read = (form["words_accuracy"] - form["chance"]) / (1 - form["chance"]) if form else None
    if given:
        name = given
    elif _is_relation(studies[0], read):
        name = "relation"
    elif not insulting and _are_topics(worded, len(studies[0].task.names), read):
        name = "topics"
    else:
        name = "abuse" if insulting or named else "plain"
    return TaskKind(name, frozenset(insulting | named if name == "abuse" else ()))


def names_abuse(label: str) -> bool:
    """
    >>> [names_abuse(name) for name in ("hatespeech", "non-toxic", "toxic=0", "whatever")]
    [True, False, False, False]
    """
    return bool(re.search(_ABUSE, _words_of(label)) and not re.search(_DENIED, _words_of(label)))


def _words_of(label: str) -> str:
    return spoken(label).rpartition("=")[2].replace("_", " ").strip().casefold()


def _insulting(study: Study, worded: list[Profile]) -> set[str]:
    """The classes whose strongest findings are insults, whatever they are called."""
    space = study.context.space
    insult = unit_rows(space.meanings(space.lookup(_INSULTS)).sum(axis=0))
    evidence = defaultdict(list)
    for p in worded:
        evidence[p.finding.label].append((unit_rows(p.vector) @ insult > _MOST, p.finding.z**2))
    return {
        label
        for label, own in evidence.items()
        for is_insult, weights in [np.array(own[: _LEADING // 2]).T]
        if is_insult.sum() > 1 and np.average(is_insult, weights=weights) >= _INSULTING
    }


def _are_topics(worded: list[Profile], classes: int, read: float | None) -> bool:
    """Things and places lead the findings, or words tell several classes apart with ease.

    The more classes there are, the less a word model gets right on a sample, so the bar falls.
    """
    if classes > 2 and read is not None and read >= 0.3 + 0.9 / classes:
        return True
    things, weights = (
        [p.share(THINGS) for p in worded[:_LEADING]],
        [p.finding.z for p in worded[:_LEADING]],
    )
    firsts = {p.finding.label: p.share(THINGS) > _MOST for p in reversed(worded[:_LEADING])}
    return sum(firsts.values()) > 1 and bool(np.average(things, weights=weights) >= _MOST)


def _is_relation(study: Study, read: float | None) -> bool:
    corpus, classes = study.corpus, list(map(_words_of, study.task.names))
    rows = corpus.sample(_SAMPLE_ROWS)

    def are_named(pattern: str) -> bool:
        return sum(bool(re.search(pattern, name)) for name in classes) >= max(2, len(classes) / 2)

    if len(corpus.fields) == 1:  # One sentence cannot hold both texts, so the other is missing.
        has_two = corpus.data.text(corpus.fields[0], rows).str.contains(_SECOND_SENTENCE)
        return are_named(_INFERENCE) and has_two.to_numpy().mean() < _MOST
    strongest = sorted(study.findings, key=lambda finding: -finding.z)[:3]
    if are_named(f"{_INFERENCE}|{_OTHER_RELATIONS}") or any(len(f.fields) > 1 for f in strongest):
        return True
    # Two texts say much the same, and their words alone say little of the label.
    first, second = (corpus.counts(field, rows) for field in corpus.fields[-2:])
    fewer = np.maximum(np.minimum(np.diff(first.indptr), np.diff(second.indptr)), 1)
    shared = np.mean(np.diff((first * second).indptr) / fewer)
    return len(classes) <= 3 and read is not None and read < _UNREADABLE and shared >= _MOST
