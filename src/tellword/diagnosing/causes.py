"""The causes of a drop, each with its part of the extra errors."""

from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from scipy import stats

from tellword.auditing.discovery import ALPHA
from tellword.auditing.excerpts import excerpts_of
from tellword.auditing.findings import Excerpt
from tellword.cues.base import Context, Cue
from tellword.diagnosing.breaks import Breaks
from tellword.diagnosing.errors import Errors
from tellword.diagnosing.growth import UNSEEN, Growth
from tellword.diagnosing.pool import NEW, TRAIN, Pool
from tellword.options.auditing import WORDS_ID
from tellword.stats.balanced import Mean
from tellword.stats.change import MATERIAL
from tellword.stats.folds import scramble
from tellword.text.tokens import positions

_MOST_CAUSES, _MOST_WORDS, _TITLE_WORDS, _EXAMPLES, _READ_ROWS = 5, 30, 5, 2, 300
_LEAST_COST = 0.005  # In accuracy.
_SAME_ROWS, _TOGETHER = 1 / 3, 2.0  # A cue joins a cause that has this share of its rows, and
# this many times the share that chance would give it.
_FOR_SHARES, _LEAST_SHIFT = ALPHA / 8, 0.05


class ErrorCause(TypedDict):
    id: str
    title: str
    kind: str
    is_gone: bool  # Whether a broken cue has left its class's rows, and not lost its lean.
    words: list[str]
    label: str | None
    before: float
    after: float | None
    elsewhere: list[float] | None  # The same two for the rows that lack a broken cue.
    rows: int
    cost: float | None
    share_of_errors: float | None
    familiar_examples: list[Excerpt]
    new_examples: list[Excerpt]


@dataclass
class _Candidate:
    """Some cues that stand for one cause. The first is its strongest."""

    kind: str
    cues: list[Cue]
    words: list[str]
    title: str
    has: np.ndarray  # For each row of the pool.
    ids: list[str] = field(default_factory=list)  # Those of its findings.
    label: int | None = None
    is_gone: bool = False
    is_hashtag: bool = False


def causes_of(breaks: Breaks, errors: Errors, drop: Mean) -> tuple[list[ErrorCause], float | None]:
    """Worst first. Also the share of the extra errors that none explains, if there are any."""
    pool, context = breaks.pool, breaks.studies[0].context
    found = _broken(breaks)
    told = {word for each in found for word in each.words}
    found += [each for each in _grown(breaks, context, UNSEEN) if told.isdisjoint(each.words)]
    found = _joined(sorted(found, key=lambda each: -errors.costs([each.has])[0]), pool)
    # The least costly goes, and the others take over what errors they shared with it.
    costs = errors.costs([each.has for each in found])
    while found and (len(found) > _MOST_CAUSES or costs.min() < _LEAST_COST):
        if len(found) == 1 and found[0].kind == "broken":
            break  # It has clearly broken, and another model may lean on it more than this one.
        del found[costs.argmin()]
        costs = errors.costs([each.has for each in found])
    costs = costs.clip(0)
    causes = [_told(each, pool, cost) for each, cost in zip(found, costs.tolist(), strict=True)]
    explained = float(costs.sum())
    total = max(drop.value, explained)
    shares = _changed_shares(pool, max(0.0, errors.cost_of_shares()))
    # Class shares cannot lower balanced accuracy, so they have no part in a clear drop of that.
    if shares and drop.interval[0] <= 0:
        total, explained = (own + (shares["cost"] or 0) for own in (total, explained))
        causes, shares = [*causes, shares], None
    for cause in causes:
        cause["share_of_errors"] = (cause["cost"] or 0) / total if total else 0.0
    causes.sort(key=lambda cause: -(cause["cost"] or 0))
    return causes + ([shares] if shares else []), 1 - explained / total if total else None


def what_grew(breaks: Breaks) -> list[ErrorCause]:
    """For new rows with no labels, of whose errors nothing is known."""
    found = _joined(_grown(breaks, breaks.studies[0].context, MATERIAL), breaks.pool)
    return [_told(each, breaks.pool, None) for each in found[:_MOST_CAUSES]]


def _of_finding(breaks: Breaks, at: int, kind: str) -> _Candidate:
    finding, has = breaks.findings[at], breaks.present[:, [at]].toarray()[:, 0] > 0
    cue = breaks.evidence[at].cue
    return _Candidate(kind, [cue], list(finding.words), finding.title, has, [finding.id])


def _broken(breaks: Breaks) -> list[_Candidate]:
    rows, found = breaks.pool.rows(NEW), []
    has_fallen, is_gone = breaks.have_fallen(rows), breaks.are_gone(rows)
    for at in np.flatnonzero(has_fallen | is_gone).tolist():
        found.append(own := _of_finding(breaks, at, "broken"))
        own.is_hashtag = "#" in "".join(_as_written(own.words[:1], breaks.pool, own.has))
        own.label, own.is_gone = int(breaks.labels[at]), bool(not has_fallen[at])
    return found


def _grown(breaks: Breaks, context: Context, factor: float) -> list[_Candidate]:
    growth = Growth(breaks.pool, factor)
    surprise = growth.surprise(breaks.present)
    # The words of a finding are tested with all others, where the texts' lengths are allowed for.
    cues = [at for at in np.argsort(-surprise) if surprise[at] and not breaks.findings[at].words]
    found = [
        _Candidate("unseen", [own.cue], list(own.cue.words), "", own.has)
        for own in growth.of_words(context)
    ]
    return found + [_of_finding(breaks, at, "unseen") for at in cues]


def _joined(candidates: list[_Candidate], pool: Pool) -> list[_Candidate]:
    """Cues of one kind that share their words or their rows are one cause, as are hashtags."""
    causes: list[_Candidate] = []
    for each in candidates:
        side = TRAIN if each.is_gone else NEW
        rows = each.has & (pool.side == side)
        for cause in causes:
            least = max(_SAME_ROWS, _TOGETHER * cause.has[pool.side == side].mean())
            is_inside = rows.any() and cause.has[rows].mean() >= least
            is_alike = (cause.kind, cause.label, cause.is_gone) == (
                each.kind,
                each.label,
                each.is_gone,
            )
            is_alike &= bool(cause.words) == bool(each.words)
            is_kin = not set(each.words).isdisjoint(cause.words)
            if is_alike and (is_inside or is_kin or (each.is_hashtag and cause.is_hashtag)):
                cause.cues, cause.ids = cause.cues + each.cues, cause.ids + each.ids
                cause.words = list(dict.fromkeys(cause.words + each.words))
                cause.has = cause.has | each.has
                break
        else:
            causes.append(each)
    return causes


def _told(cause: _Candidate, pool: Pool, cost: float | None) -> ErrorCause:
    old, new = (cause.has & (pool.side == side) for side in (TRAIN, NEW))
    words, title, elsewhere = cause.words, cause.title, None
    if words and not cause.cues[0].traits.is_ordered:
        words = _commonest_first(words, pool, old if cause.is_gone else new)[:_MOST_WORDS]
        title = ", ".join(_as_written(words[:_TITLE_WORDS], pool, old | new))
    if cause.label is None:
        before, after = (own[pool.side == s].mean() for own, s in ((old, TRAIN), (new, NEW)))
        shown_old, shown_new = old, new
    else:
        in_class = pool.in_class[:, cause.label]
        shown_old, shown_new = old & in_class, new & ~in_class
        if cause.is_gone:
            before, after = (cause.has[in_class & (pool.side == s)].mean() for s in (TRAIN, NEW))
        else:
            before, after = in_class[old].mean(), in_class[new].mean() if new.any() else None
            others = [in_class[~cause.has & (pool.side == side)] for side in (TRAIN, NEW)]
            elsewhere = [float(own.sum() / max(len(own), 1)) for own in others]
    is_slight = cause.kind == "unseen" and after < UNSEEN * before
    return ErrorCause(
        id="+".join(cause.ids) or WORDS_ID + ",".join(words),
        title=title,
        kind="grown" if is_slight else cause.kind,
        is_gone=cause.is_gone,
        words=words,
        label=None if cause.label is None else pool.labels[cause.label],
        before=float(before),
        after=None if after is None else float(after),
        elsewhere=elsewhere,
        rows=len(np.unique(pool.items[new])),
        cost=cost,
        share_of_errors=None,
        familiar_examples=_examples(cause.cues[0], words, pool, TRAIN, shown_old),
        new_examples=_examples(cause.cues[0], words, pool, NEW, shown_new),
    )


def _commonest_first(words: list[str], pool: Pool, among: np.ndarray) -> list[str]:
    ids = positions(pool.corpora[TRAIN].vocabulary, words)
    uses = sum((counts[np.flatnonzero(among)][:, ids] > 0).sum(axis=0) for counts in pool.counts)
    return [words[at] for at in np.argsort(-uses, kind="stable")]


def _as_written(words: list[str], pool: Pool, among: np.ndarray) -> list[str]:
    """A word that is mostly a hashtag gets its sign back."""
    rows = np.flatnonzero(among)
    some = pool.texts(np.sort(rows[np.argsort(scramble(rows))[:_READ_ROWS]]))
    text = " ".join(own for texts in some for own in texts).lower()
    return ["#" * (2 * text.count(f"#{word}") > text.count(word)) + word for word in words]


def _examples(
    cue: Cue, words: list[str], pool: Pool, side: int, among: np.ndarray
) -> list[Excerpt]:
    rows, corpus = np.flatnonzero(among), pool.corpora[side]
    places = pool.places[rows[np.argsort(scramble(rows))[:_EXAMPLES]]]
    if not len(places):
        return []
    found = excerpts_of([(cue, words, row) for row in corpus.data.rows[places].tolist()], corpus)
    numbers = corpus.data.source_rows[places].tolist()
    return [own | {"row": row} for own, row in zip(found, numbers, strict=True)]


def _changed_shares(pool: Pool, cost: float) -> ErrorCause | None:
    """Told of the class that has grown most."""
    if pool.kind != "classes":
        return None
    sides = [pool.rows(TRAIN), pool.rows(NEW)]
    first = (rows[np.unique(pool.units[rows], return_index=True)[1]] for rows in sides)
    counts = np.array([pool.in_class[rows].sum(axis=0) for rows in first])
    before, after = (pool.in_class[rows].mean(axis=0) for rows in sides)
    label = int((after - before).argmax())
    p = stats.chi2_contingency(counts[:, counts.any(axis=0)]).pvalue
    if p > _FOR_SHARES or after[label] - before[label] < _LEAST_SHIFT:
        return None
    return ErrorCause(
        id="shares",
        title="The shares of the classes",
        kind="shares",
        is_gone=False,
        words=[],
        label=pool.labels[label],
        before=float(before[label]),
        after=float(after[label]),
        elsewhere=None,
        rows=int(pool.in_class[sides[1], label].sum()),
        cost=cost,
        share_of_errors=0.0,
        familiar_examples=[],
        new_examples=[],
    )
