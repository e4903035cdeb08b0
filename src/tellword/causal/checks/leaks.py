"""Might some words have been written after the outcome, and do they move the answer?

Adjusting for what the outcome caused hides the effect. A strong confounder predicts the outcome
too, so strength alone proves nothing. The signs used here are ones that a confounder rarely gives.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

from tellword.base.errors import Notice
from tellword.causal.checks.registry import Case, check
from tellword.causal.estimators import Estimate
from tellword.causal.linear import regress
from tellword.causal.problem import Problem
from tellword.causal.terms.forms import AnyOf, Term
from tellword.causal.verdict import PASSED, CheckResult, failed
from tellword.stats.regression import Residualiser, Spline, glm
from tellword.stats.scaling import standardised

_FEWEST_ROWS = 15
_TELLING_ODDS = 15.0  # The least odds ratio, at the lower end of its interval, that is a giveaway.
_CLEAR_JUMP = 16.0  # A chi-squared statistic. It is high because the best cut was searched for.
_TOGETHER = 0.4  # The correlation from which two terms are parts of one phrase.
_STRONGEST = 8
_SHORT_SCALE = 11
_CLEAR = 3.0
_ALONG = 0.9  # The share of their rows that two words of one sentence have in common.
_BETTER_FIT = 6.0  # In deviance.


@check("leak", 20, of_text=True)
def check_leak(case: Case) -> CheckResult:
    """Words that may report the outcome do harm only as far as they move the estimate."""
    problem = case.problem
    covariates = _with_their_terms(problem)
    for has, others, shown in _candidates(problem):
        held = np.hstack([covariates, others])
        without, with_words = (_slope(problem, own) for own in (held, np.column_stack([held, has])))
        move = with_words - without
        if abs(move.value) < max(case.fit.effect["se"], _CLEAR * move.se()):
            continue
        if sign := _plain_sign(problem, has, others) or _follows_the_outcome(problem, has, held):
            message = (
                f"The text may have been written after the outcome: having {shown} {sign}. "
                f"Adjusting for that moves the estimate by {problem.shown(move.value, '+.2g')}, "
                "and would hide a part of the effect. Use only text that came before the "
                "treatment, or delete these words. If this is an experiment, add --randomised."
            )
            return failed(Notice("outcome-in-text", message))
    return PASSED


def reporting_words(problem: Problem) -> CheckResult:
    """For a search of the text's features, in which such words would pass for a cause."""
    for has, others, shown in _candidates(problem):
        if sign := _plain_sign(problem, has, others):
            message = (
                f"The text may have been written after the outcome: having {shown} {sign}. Words "
                "that report the outcome do not cause it. Use only text that came before it."
            )
            return failed(Notice("outcome-in-text", message))
    return PASSED


def _with_their_terms(problem: Problem) -> np.ndarray:
    """The covariates, and the steps and products of those alone that drive the outcome."""
    count = problem.inputs.material(True).covariates
    is_theirs = [
        all(not isinstance(factor, AnyOf) and factor.column < count for factor in term)
        for term in problem.terms(True).terms
    ]
    terms = problem.term_values(True)[:, np.array(is_theirs, bool)]
    return np.hstack([problem.inputs.controls(False), terms])


def _candidates(problem: Problem) -> Iterator[tuple[np.ndarray, np.ndarray, str]]:
    """The rows that have some telling words, the other terms of words, and those words' names."""
    terms, values = problem.terms(True).terms, problem.term_values(True)
    of_words = [place for place, term in enumerate(terms) if _words_in(term)]
    names, rows_with = problem.inputs.flag_names, problem.inputs.flags.sum(axis=0)
    for places, has in _suspects(terms, values, problem.y):
        if min(has.sum(), (1 - has).sum()) >= max(_FEWEST_ROWS, len(has) / 50):
            own = [flag for at in places for flag in _words_in(terms[at]) if flag < len(names)]
            # Of a whole sentence, the search may have picked a word that says little.
            shared = (problem.inputs.flags.T @ has)[: len(names)]
            along = np.flatnonzero(shared > _ALONG * np.maximum(rows_with[: len(names)], has.sum()))
            flags = sorted(along.tolist(), key=lambda flag: -len(names[flag]))
            flags += sorted(own, key=lambda flag: -rows_with[flag])
            shown = list(dict.fromkeys(names[flag] for flag in flags))[:4]
            others = values[:, [place for place in of_words if place not in places]]
            yield has, others, " or ".join(shown) or "a theme"


def _words_in(term: Term) -> list[int]:
    """The flags of a term that is made of words alone. A phrase often enters as a product."""
    words = [factor for factor in term if isinstance(factor, AnyOf)]
    return [flag for factor in words for flag in factor.flags] * (len(words) == len(term))


def _slope(problem: Problem, controls: np.ndarray) -> Estimate:
    return regress(problem, problem.t[:, None], problem.y, controls)[0].estimate


def _plain_sign(problem: Problem, has: np.ndarray, others: np.ndarray) -> str | None:
    if len(np.unique(problem.y)) == 2:
        return _all_but_decides(has, problem.y == problem.y.max())
    held = np.column_stack([problem.t, problem.inputs.controls(True), others])
    return _starts_at_a_value(has, problem.y, Residualiser(held, problem.blocks))


def _follows_the_outcome(problem: Problem, has: np.ndarray, held: np.ndarray) -> str | None:
    """A report of the outcome says nothing more of the treatment once the outcome is known.

    A confounder can do the same by coincidence if the outcome is a number. There the account in
    which the words follow the outcome must also fit better than that in which they shift it.
    """
    t, y = problem.t[:, None], problem.y
    is_number = len(np.unique(y)) > 2
    known = np.hstack([held, Spline(y)(y) if is_number else standardised(y[:, None])])
    before, after = (regress(problem, t, has, own)[0].estimate for own in (held, known))
    if abs(after.value) > min(_CLEAR * after.se(), abs(before.value) / 2):
        return None
    if is_number:
        base, t = np.column_stack([np.ones(len(y)), held]), standardised(t)
        left = (
            Residualiser(np.column_stack([held, t, *own]), problem.blocks)(y) for own in ([], [has])
        )
        following, shifting = (len(y) * np.log(errors @ errors + 1e-300) for errors in left)
        following += _deviance(np.hstack([base, standardised(y[:, None])]), has)
        if following + _BETTER_FIT > shifting + _deviance(np.hstack([base, t]), has):
            return None
    return "goes with the outcome, and with the treatment only through it"


def _suspects(
    terms: list[Term], values: np.ndarray, y: np.ndarray
) -> Iterator[tuple[list[int], np.ndarray]]:
    """The places of some terms of words, and the rows that have them.

    The words of one sentence stand in for each other, so each strong term comes with those that go
    with it, and then alone, since a confounder goes with a report too. Last come the rarer terms of
    each sign, since writers report an outcome in many ways.
    """
    places = np.array([place for place, term in enumerate(terms) if _words_in(term)], int)
    scaled = standardised(values[:, places])
    is_along = scaled.T[:_STRONGEST] @ scaled / len(y) >= _TOGETHER
    phrases = [tuple(places[own].tolist()) for own in is_along if own.any()]
    for phrase in dict.fromkeys([*phrases, *zip(places[:_STRONGEST].tolist())]):
        yield list(phrase), (values[:, phrase].mean(axis=1) > 0.5) * 1.0
    signs, shares = np.sign((y - y.mean()) @ values), values.mean(axis=0)
    for sign in 1, -1:
        if len(alike := [p for p in places.tolist() if shares[p] < 0.1 and signs[p] == sign]) > 1:
            yield alike, values[:, alike].max(axis=1)


def _all_but_decides(has: np.ndarray, is_high: np.ndarray) -> str | None:
    cells = np.bincount((2 * has + is_high).astype(int), minlength=4) + 0.5
    log_odds = abs(np.log(cells) @ [1, -1, -1, 1])
    if log_odds - 2 * np.sqrt((1 / cells).sum()) < np.log(_TELLING_ODDS):
        return None
    return f"changes the outcome's odds {np.exp(log_odds):,.0f} times"


def _starts_at_a_value(has: np.ndarray, y: np.ndarray, without_others: Residualiser) -> str | None:
    """Words that shift an outcome become commoner gradually as it rises. Words that report it
    appear all at once, at the value from which they are true."""
    x, rest = without_others(has), without_others(y)
    slope = x @ rest / max(x @ x, 1e-12)
    errors = rest - slope * x
    noise = max(errors @ errors / max(without_others.freedom, 1), 1e-12 * y.var())
    # If the words only shift the outcome, their log odds rise with it at this rate.
    steepness = max(abs(slope) / noise, 1e-12)

    last, first = _best_cut(has, y)
    reach = min(0.75 / steepness, y.std() / 2)
    below, above = (y <= last) & (y >= last - reach), (y >= first) & (y <= first + reach)
    gradual = np.sign(slope) * (steepness * (y[above].mean() - y[below].mean()) + 0.5)
    near, low, high = below | above, has[below].mean(), has[above].mean()
    level, jump = np.ones((near.sum(), 1)), above[near, None] * 1.0
    offset = gradual * jump[:, 0]
    free = np.hstack([level, jump])
    is_steeper = glm(free, has[near], level[:, 0], np.full(2, 1e-3), True, offset)[1] * slope > 0
    gain = _deviance(level, has[near], offset) - _deviance(free, has[near], offset)
    if not is_steeper or gain < _CLEAR_JUMP:
        return None
    # On a short scale, such as stars, the two accounts of a jump cannot be told apart.
    if len(np.unique(y)) > _SHORT_SCALE and _is_a_floor(has, y, errors + slope * has, has - x):
        return None
    return f"jumps from {low:.0%} to {high:.0%} of rows just where the outcome passes {last:.3g}"


def _is_a_floor(has: np.ndarray, y: np.ndarray, own: np.ndarray, chance: np.ndarray) -> bool:
    """Noise with a hard floor gives a jump too. That jump lies in `own`, which is what the other
    causes leave of the outcome, whereas a report follows the outcome itself.

    `chance` is that of the words given those other causes.
    """
    prior = special.logit(np.clip(chance, 0.02, 0.98))
    shifting = _misfit(has, own, np.zeros((len(y), 0)), prior)
    return _misfit(has, y, prior[:, None], 0.0) > max(shifting - _CLEAR_JUMP, _CLEAR_JUMP)


def _misfit(
    has: np.ndarray, y: np.ndarray, others: np.ndarray, offset: np.ndarray | float
) -> float:
    """The deviance of a curve with one jump, for the chance of the words at each value of `y`."""
    x = np.column_stack([np.ones(len(y)), Spline(y)(y), y > _best_cut(has, y)[0], others])
    return _deviance(x, has, offset)


def _best_cut(has: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The neighbouring values of `y` between which a cut best separates the rows with words."""
    values, places = np.unique(y, return_inverse=True)
    cut = np.abs(np.cumsum(np.bincount(places, has - has.mean()))[:-1]).argmax()
    return values[cut : cut + 2]


def _deviance(x: np.ndarray, has: np.ndarray, offset: np.ndarray | float = 0.0) -> float:
    scores = offset + x @ glm(x, has, np.ones(len(has)), np.full(x.shape[1], 1e-3), True, offset)
    return float(2 * (np.logaddexp(0, scores) - has * scores).sum())
