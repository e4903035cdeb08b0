"""What each design cannot answer, and the options that mean nothing to it."""

import numpy as np

from tellword.base.errors import TellwordError
from tellword.causal.problem import Problem
from tellword.causal.question import Question
from tellword.options.declaring import flag_of
from tellword.stats.regression import Residualiser

_OF_MODELS = "model encoder folds repeats placebo embeddings learners predictions scheduler".split()
_OF_WEIGHTS = ["weighting", "trim", "block_weights", "save_model"]
# For each design: what a message calls it, the options that it refuses, and its estimands.
_DESIGNS = {
    "arms": ("a treatment with several arms", ["save_model"], ("att", "ate")),
    "dose": ("a dose", [*_OF_WEIGHTS, "treated", "control"], ("slope",)),
    "columns": ("several treatments", _OF_WEIGHTS, ("slope",)),
    "themes": (
        "--role outcome",
        [*_OF_MODELS, *_OF_WEIGHTS, "trials", "positive", "concept", "pairs", "by_concepts"],
        ("ate",),
    ),
    "features": ("the features of a text", [*_OF_MODELS, *_OF_WEIGHTS, "by_concepts"], ("slope",)),
}


def check_options(q: Question) -> None:
    options = q.options
    searches = options.by_concepts or (q.design in ("themes", "features") and not options.words)
    if options.top is not None and (
        not searches or (len(q.treatments) > 1 and q.design == "features")
    ):
        raise TellwordError(
            "--top limits a search, and nothing is searched for here. Leave it out."
        )
    if options.pairs and not (q.text or q.covariate or q.by):
        raise TellwordError("--pairs needs a --text or a --covariate by which rows can be alike.")
    if options.sentences and (q.design, q.role) != ("two-arms", "confounder"):
        raise TellwordError(
            "--sentences needs a treatment with two arms, and the text as a confounder. Leave it "
            "out, or let --model encoder read whole sentences."
        )
    if q.design == "two-arms":
        if options.estimand == "slope":
            raise TellwordError("--estimand slope needs a --treatment column of numbers.")
        return
    name, refused, estimands = _DESIGNS[q.design]
    given = options.given(*refused, *([] if q.treatments else ["treated", "control"]))
    if q.design in ("themes", "features") and options.training:
        given += [key for key, value in vars(options.training).items() if value is not None]
    if given:
        flags = ", ".join(map(flag_of, given))
        raise TellwordError(f"{flags} cannot be used with {name}. Leave it out.")
    if q.is_mediated:
        raise TellwordError(
            f"A mediator needs a treatment with two arms, and not {name}. Name two levels of one "
            "column with --treated and --control."
        )
    if options.estimand not in (None, *estimands):
        cure = f" To compare its values as arms, add --categorical {q.treatment}."
        raise TellwordError(
            f"With {name}, --estimand can be {' or '.join(estimands)}, not {options.estimand}."
            + cure * (q.design == "dose")
        )


def check_separate(names: list[str], x: np.ndarray, problem: Problem) -> None:
    """No column of `x` may follow from the others, the covariates and the blocks."""
    for place, name in enumerate(names):
        others = np.hstack([np.delete(x, place, axis=1), problem.inputs.covariates])
        others = others / np.maximum(others.std(axis=0), 1e-300)
        if Residualiser(others, problem.blocks)(x[:, place]).std() <= 1e-6 * x[:, place].std():
            raise TellwordError(
                f"In all {len(x):,} rows, {name} follows from the other treatments, the covariates "
                "and the blocks, so its effect cannot be told from theirs. Leave one of them out."
            )
