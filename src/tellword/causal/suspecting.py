"""Where the words only hint at a confounder: what it seems to be, and which columns may hold it."""

from contextlib import suppress

import numpy as np
from scipy import special

from tellword.base.errors import TellwordError
from tellword.causal.entries import Suspected
from tellword.causal.study import EffectStudy
from tellword.causal.verdict import Verdict
from tellword.stats.matrices import ones_like
from tellword.stats.regression import Residualiser
from tellword.tables import guess
from tellword.tables.levels import levels_of
from tellword.text.function_words import function_words

# The check that fails where the text shows a confounder only in part.
OF_HINTS = "stronger-reader"
_WORDS, _COLUMNS, _MOST_TRIED, _MOST_LEVELS = 6, 3, 60, 50
_LEANS = 2.5  # The z from which a word goes with the treatment.
_CLEAR = 0.001  # The p from which a column goes with the treatment or the outcome.
# A column that explains these shares of them rather records them than causes them.
_COPY_OF_TREATMENT, _COPY_OF_OUTCOME = 0.9, 0.8


def has_hinted_confounder(verdict: Verdict) -> bool:
    return any(own.doubts for name, own in verdict.outcomes.items() if name == OF_HINTS)


def suspect(study: EffectStudy) -> Suspected:
    problem = study.problem
    without_controls = Residualiser(problem.inputs.controls(False), problem.blocks)
    t, y = without_controls(problem.t), without_controls(problem.y)
    treated, controls = _telling_words(study, t, y - t * (t @ y) / (t @ t))
    return Suspected(treated_words=treated, control_words=controls, columns=_columns(study, t, y))


def _telling_words(study: EffectStudy, t: np.ndarray, y: np.ndarray) -> tuple[list[str], list[str]]:
    """Those that go with the treatment, and most of all if they go with the outcome as most do."""
    found: list[tuple[float, str]] = []
    for part in study.problem.inputs.words:
        flags, rows = ones_like(part.counts), part.rows_with
        spread = np.sqrt(np.maximum(rows * (1 - rows / len(t)), 1))
        with_t, with_y = (flags.T @ v / spread / max(v.std(), 1e-300) for v in (t, y))
        agreeing = np.sign(with_t @ with_y) * np.sign(with_t) * with_y
        is_content = ~part.vocabulary.is_in(list(function_words(study.source.lang))).to_numpy()
        merit = with_t * (1 + np.maximum(agreeing, 0))
        leaning = np.flatnonzero(is_content & (np.abs(with_t) > _LEANS) & (agreeing > -1))
        found += zip(merit[leaning].tolist(), part.vocabulary.gather(leaning), strict=True)
    found.sort(key=lambda pair: -abs(pair[0]))
    treated, controls = ([w for merit, w in found if merit * side > 0] for side in (1, -1))
    return treated[:_WORDS], controls[:_WORDS]


def _columns(study: EffectStudy, t: np.ndarray, y: np.ndarray) -> list[str]:
    """The unused ones that go with both, by how far each would move the raw answer."""
    q, rows, table = study.q, study.source.rows, study.source.table.copy()
    used = [*q.treatments, *q.text, *q.covariate, *(own.checked for own in q.gold), q.outcome]
    used += [q.trials, q.group, q.within, q.weight, q.by, q.options.counts]
    raw, moves = t @ y / (t @ t), {}
    for name in [name for name in table.usual_columns if name not in used][:_MOST_TRIED]:
        with suppress(TellwordError):  # A column that nobody asked for may hold anything.
            if guess.is_prose(table, name):
                continue
            codes = levels_of(table, name, rows).apply(table[name].gather(rows))
            if not 1 < (levels := len(np.unique(codes))) <= min(_MOST_LEVELS, len(rows) / 20):
                continue
            within = Residualiser(np.zeros((len(rows), 0)), codes)
            own_t, own_y = within(t), within(y)
            slope = own_t @ own_y / max(own_t @ own_t, 1e-300)
            shares = _explained(t, own_t), _explained(y - raw * t, own_y - slope * own_t)
            freedom = (levels - 1) / 2, (len(rows) - levels) / 2
            is_copy = shares[0] > _COPY_OF_TREATMENT or shares[1] > _COPY_OF_OUTCOME
            if special.betaincc(*freedom, min(shares)) < _CLEAR and not is_copy:
                moves[name] = abs(slope - raw)
    return sorted(moves, key=lambda name: -moves[name])[:_COLUMNS]


def _explained(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.clip(1 - after @ after / max(before @ before, 1e-300), 0, 1))
