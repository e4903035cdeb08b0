"""`effect`: does the treatment change the outcome, or do the texts just differ?"""

import json
from pathlib import Path

from threadpoolctl import threadpool_limits

from tellword.base.errors import TellwordError
from tellword.base.plain import Json, plain
from tellword.base.progress import step
from tellword.base.workers import connected
from tellword.causal.answering import answer
from tellword.causal.question import ask, treatment_columns
from tellword.causal.result import EffectResult
from tellword.causal.text_treatment import GivenWords, Wording, wording_of
from tellword.commands.running import command
from tellword.cues import joined
from tellword.options.causal import EffectOptions
from tellword.options.declaring import comma_list


@command(EffectOptions)
def effect(options: EffectOptions) -> EffectResult:
    """Does the treatment change the outcome, or do the texts just differ? See docs/effects.md.

    docs/effects.md has the designs for doses, several arms, and text as outcome or treatment.
    Arrays have one entry for each row of `data`.
    """
    question = ask(options, _wording(options))
    with threadpool_limits(1, "blas"), connected(options.scheduler, options.encoder):
        step("Reading")
        result = answer(question)
    if options.export is not None:
        result.export(options.export)
    return result


def _wording(options: EffectOptions) -> Wording | None:
    """The treatment, if it is a part of the text."""
    finding = _saved_finding(options) if options.finding is not None else options.treatment
    words = comma_list(options.treatment_words)
    if finding is None or treatment_columns(options) or finding == []:
        return GivenWords(words) if words else None
    if words:
        raise TellwordError("Give either a finding or --treatment-words.")
    if not isinstance(saved := plain(finding), dict):
        raise TellwordError(f"treatment= takes a column's name or a Finding, not {saved!r:.40}.")
    return wording_of(saved)


def _saved_finding(options: EffectOptions) -> Json:
    if options.treatment is not None:
        raise TellwordError("Give either --treatment or --finding.")
    if (path := options.audit) is None:
        raise TellwordError(
            "--finding needs --audit, the file that `tellword audit --out FILE.json` wrote."
        )
    try:
        saved = json.loads(Path(path).read_bytes())["findings"]
        found = [entry for entry in saved if options.finding in (entry["id"], entry.get("story"))]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise TellwordError(f"{path} is not an audit's JSON ({error}).") from error
    if not found:
        raise TellwordError(f"{path} has no finding or story with the id {options.finding!r}.")
    return joined(found)
