"""Are the arms also balanced on features that neither the model nor the weights were given?"""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from scipy import sparse

from tellword.base.errors import Notice
from tellword.causal.checks.registry import Case, check
from tellword.causal.inputs import Words, word_pairs
from tellword.causal.verdict import PASSED, CheckResult, failed
from tellword.stats.matrices import ones_like

_FEWEST_ROWS = 20
_TIED_TO_OUTCOME, _UNBALANCED = 4.0, 3.0  # A feature must pass both of these z.
Family = tuple[sparse.csr_array, Callable[[int], str]]  # Rows by features, and their names.


@check("unseen-balance", 50, of_text=True)
def check_unseen(case: Case) -> CheckResult:
    """A feature matters if it goes with the residuals, and the weights leave it unbalanced."""
    problem, split, se = case.problem, case.fit.typical, case.fit.effect["se"]
    kept, alpha, residual = split.kept, split.alpha, split.residual
    size, kept = int(kept.sum()), kept * 1.0
    alpha = alpha - kept * alpha.sum() / size
    residual = residual - kept * residual.sum() / size
    worst, name = 0.0, ""
    for x, name_of in (family for part in problem.inputs.words for family in _families(part)):
        sums = x.T @ np.column_stack([kept, residual, residual**2, alpha, alpha**2])
        share = sums[:, 0] / size

        def z(
            column: int, total: float, sums: np.ndarray = sums, p: np.ndarray = share
        ) -> np.ndarray:
            variance = (1 - 2 * p) * sums[:, column + 1] + p**2 * total
            return np.asarray(np.abs(sums[:, column]) / np.sqrt(np.maximum(variance, 1e-300)))

        spread = sums[:, 0] * (1 - share)
        is_tied = (z(1, residual @ residual) > _TIED_TO_OUTCOME) & (spread >= _FEWEST_ROWS / 2)
        is_tied &= z(3, alpha @ alpha) > _UNBALANCED
        bias = is_tied * sums[:, 1] / np.maximum(spread, 1) * sums[:, 3] / len(alpha)
        if len(bias) and abs(bias[found := int(np.abs(bias).argmax())]) > abs(worst):
            worst, name = float(bias[found]), name_of(found)
    # The rest of the model has absorbed a part of the feature, so this understates its bias.
    if abs(worst) < se / 3:
        return PASSED
    message = (
        f"After weighting, the arms still differ in {name}, which the model was not given and "
        "which goes with the outcome. That alone biases the estimate by "
        f"{problem.shown(worst, '+.2g')} or more. Make a column of it, and give that as "
        "--covariate."
    )
    return failed(Notice("unseen-imbalance", message))


def _families(part: Words) -> Iterator[Family]:
    words, tokens, size = part.vocabulary, part.tokens, len(part.tokens.lengths)
    if not len(tokens.ids):
        return
    present = ones_like(part.counts)
    for length in (1, 2, 3, 4):
        yield _by_spelling(present, words.str.slice(-length), "words that end in “{}”")
    for length in (1, 3):
        yield _by_spelling(present, words.str.slice(0, length), "words that start with “{}”")
    yield ones_like(part.counts > 1), lambda word: f"repeating “{words[word]}”"
    rows = np.flatnonzero(tokens.lengths)
    for place, at in (("starting", tokens.offsets[rows]), ("ending", tokens.offsets[rows + 1] - 1)):
        x = sparse.csr_array((np.ones(len(rows)), (rows, tokens.ids[at])), (size, len(words)))
        yield x, lambda word, place=place: f"{place} with “{words[word]}”"  # type: ignore[misc]
    pairs, words_of = word_pairs(part)
    yield pairs, lambda pair: f"the phrase “{' '.join(words_of(pair))}”"


def _by_spelling(present: sparse.csr_array, keys: pl.Series, title: str) -> Family:
    names, codes = keys.unique().sort(), keys.rank("dense").to_numpy().astype(np.int32) - 1
    members = sparse.csr_array((np.ones(len(keys), np.float32), (np.arange(len(keys)), codes)))
    return ones_like(present @ members), lambda key: title.format(names[key])
