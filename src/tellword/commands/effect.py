"""`effect`: does the treatment change the outcome, or do the texts just differ?"""

import json
from dataclasses import fields
from pathlib import Path

from threadpoolctl import threadpool_limits

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.causal.problem import read_problem
from tellword.causal.question import Question
from tellword.causal.result import EffectResult
from tellword.causal.run import answer
from tellword.commands.running import command
from tellword.options.causal import EffectOptions


@command(EffectOptions)
def effect(options: EffectOptions) -> EffectResult:
    """Does the treatment change the outcome, or do the texts just differ? See docs/effect.md.

    Arrays have one entry for each row of `data`.
    """
    asked = {field.name: getattr(options, field.name) for field in fields(Question)}
    if options.finding is not None:
        asked["treatment"] = _saved_finding(options)
    question = Question(**asked)
    with threadpool_limits(1, "blas"), connected(options.scheduler):
        step("Reading")
        result = answer(question, *read_problem(question))
    if options.export is not None:
        result.export(options.export)
    return result


def _saved_finding(options: EffectOptions) -> Json:
    if options.treatment is not None:
        raise TellwordError("Give either --treatment or --finding.")
    if (path := options.audit) is None:
        raise TellwordError(
            "--finding needs --audit, the file that `tellword audit --out FILE.json` wrote."
        )
    try:
        saved = json.loads(Path(path).read_bytes())["findings"]
        found = [entry for entry in saved if entry["id"] == options.finding]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TellwordError(f"{path} is not an audit's JSON ({error}).") from error
    if not found:
        raise TellwordError(f"{path} has no finding with the id {options.finding!r}.")
    return dict(found[0])
