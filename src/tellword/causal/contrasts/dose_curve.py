"""Does a straight line fit a dose? The adjusted outcome in bands of it, and a test for a bend."""

import numpy as np

from tellword.causal.analysis import interval, standard_error
from tellword.causal.contrasts.partialling import Partialled
from tellword.causal.entries import DoseBin, DoseCurve
from tellword.causal.estimators import Estimate
from tellword.causal.for_whom import wald_p
from tellword.causal.linear import effective_clusters, regress
from tellword.causal.problem import Problem
from tellword.stats.scaling import standardised

_BANDS = 8
_FEWEST_IN_BAND = 25


def dose_curve(problem: Problem, fit: Partialled) -> tuple[DoseCurve, float]:
    """Also returns how far a typical row's own slope is from the line's, as a share of it."""
    p, bend = _bend(problem, fit)
    curve: DoseCurve = {
        "bins": _bands(problem, fit),
        "p": p,
        "spread": float(np.sqrt(np.cov(problem.t, aweights=problem.w))),
        "explained": fit.explained,
    }
    return curve, bend / max(abs(fit.main.value), 1e-300)


def _cuts(dose: np.ndarray, bands: int) -> np.ndarray:
    """Quantiles, with those of the rest where many rows share one dose, as zero often is."""
    values, counts = np.unique(dose, return_counts=True)
    ends, least = (
        np.cumsum(counts),
        max(len(dose) // bands // 2, min(_FEWEST_IN_BAND, len(dose) // 4)),
    )
    cuts, start = [], 0
    for left in range(bands, 1, -1):
        place = int(np.searchsorted(ends, start + max((len(dose) - start) // left, least)))
        if place >= len(values) - 1 or len(dose) - ends[place] < min(least, _FEWEST_IN_BAND):
            break
        cuts.append(values[place])
        start = ends[place]
    return np.array(cuts)


def _bands(problem: Problem, fit: Partialled) -> list[DoseBin]:
    """Each band's level is from a regression on the bands, centred on the mean outcome."""
    dose, w = problem.t, problem.w
    values = np.unique(dose)
    band = np.searchsorted(values[:-1] if len(values) <= _BANDS else _cuts(dose, _BANDS), dose)
    shares = np.bincount(band, w) / w.sum()
    slopes = regress(problem, band[:, None] == np.arange(1, len(shares)), problem.y, fit.controls)
    levels = np.array([0, *(slope.estimate.value for slope in slopes)])
    errors = np.array([0 * dose, *(slope.estimate.influence for slope in slopes)])
    levels, errors = levels - shares @ levels, errors - shares @ errors
    doses, mean = (
        np.bincount(band, w * dose) / np.bincount(band, w),
        np.average(problem.y, weights=w),
    )
    return [
        {
            "dose": float(doses[own]),
            "rows": int((band == own).sum()),
            "outcome": (level := float(mean + levels[own])),
            "interval": interval(
                level, standard_error(Estimate(level, errors[own]), problem), problem
            ),
            "line": float(mean + fit.main.value * (doses[own] - shares @ doses)),
        }
        for own in range(len(shares))
    ]


def _bend(problem: Problem, fit: Partialled) -> tuple[float | None, float]:
    """The p of hinges at the quartiles, and the root mean square of what they add to the slope."""
    knots = _cuts(problem.t, 4)
    # A hinge at the lowest dose is the line itself. One at the next dose shows a jump from it.
    knots = np.unique(np.maximum(knots, np.unique(problem.t)[1]))
    if not len(knots := knots[knots < problem.t.max()]):
        return None, 0.0
    beyond = np.maximum(problem.t[:, None] - knots, 0)
    hinges = standardised(beyond)
    controls = np.hstack([fit.controls, standardised(problem.t[:, None])])
    slopes = regress(problem, hinges, problem.y, controls)
    values = np.array([slope.estimate.value for slope in slopes])
    errors = np.array(
        [np.bincount(problem.grouping.clusters, s.estimate.influence) for s in slopes]
    )
    clusters = min(effective_clusters(slope.alpha, problem) for slope in slopes)
    (of_line,) = regress(problem, problem.t[:, None], hinges @ values, fit.controls)
    added = (problem.t[:, None] >= knots) @ (values / beyond.std(axis=0)) - of_line.estimate.value
    bend = float(np.sqrt(np.average(added**2, weights=problem.w)))
    return wald_p(values, errors / len(hinges), clusters), bend
