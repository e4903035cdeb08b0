"""What an effect's page tells its reader to run next."""

from tellword.base.wording import count, quoted, series, short_name
from tellword.causal.gold.sheets import CHECKED
from tellword.causal.result import EffectResult
from tellword.options.command_line import command_line
from tellword.options.declaring import several
from tellword.views.blocks import Step

_TO_LABEL = 200


def _again(result: EffectResult, **changes: object) -> str:
    """The same question as a command. It is empty if that needs the analyst's own arrays."""
    if (asked := result.settings["asked"]) is None:
        return ""
    return command_line("effect", result.settings["data"], **asked | {"to_label": None} | changes)


def next_steps(result: EffectResult) -> list[Step]:
    settings = result.settings
    export = _again(result, export="paper")
    if result.to_label:
        return [_after_drawing(result)]
    if result.design in ("themes", "features"):
        if result.themes or result.features:
            sentence = "Read the words and examples below. Then write the tables and the methods."
            return [Step(sentence, export)]
        sentence = "If you had words in mind before you saw this, test them on all the rows."
        return [Step(sentence, _again(result, words="WORD1,WORD2", top=None, seed=None))]
    if result.suspected and not (
        settings["counts"] or settings["trials"] or result.estimand == "nde"
    ):
        return _ways_out(result)
    if result.gold and result.trusted and len(result.contrasts or []) < 2:
        if needed := result.gold["needed"]:
            sentence = f"Checking {count(needed, 'more row')} would halve the interval's width."
            can_draw = not (settings["gold_probability"] or settings["counts"])
            return [Step(sentence, _draw(result, needed) * can_draw)]
        sentence = "No number of further checked rows would halve the interval's width."
        return [Step(f"{sentence} Write the tables, the figures and the methods.", export)]
    if not result.trusted:
        can_pair = (settings["text"] or settings["covariate"]) and not result.pairs
        sentence = "Try the cure above. To see what is being compared, look at pairs of rows."
        pairs = Step(sentence, _again(result, pairs=5))
        return [pairs if can_pair else Step("Try the cure above, and run it again.")]
    if (settings["text"] or settings["covariate"]) and not (result.pairs or settings["randomised"]):
        return [Step("See whether like is compared with like.", _again(result, pairs=5))]
    return [Step("Write the tables, the figures and a methods paragraph.", export)]


def _draw(result: EffectResult, rows: int) -> str:
    number = len(result.settings["labels"]) + 1
    return _again(result, to_label=rows, write=f"to-label{f'-{number}' * (number > 1)}.csv")


def _ways_out(result: EffectResult) -> list[Step]:
    """Where the words only hint at a confounder, it must be measured."""
    assert result.suspected
    draw = _again(result, to_label=_TO_LABEL, write="to-label.csv", gold=None, labels=None)
    sentence = f"Draw {_TO_LABEL} rows, in which a person then codes what those words stand for."
    steps = [Step(sentence, draw)]
    if columns := result.suspected["columns"]:
        given = several((result.settings["asked"] or {}).get("covariate"))
        sentence = (
            f"Or it may be in the data already: {series(map(quoted, columns))} "
            f"go{'es' * (len(columns) == 1)} with both treatment and outcome. Adjust for any that "
            "was fixed before the treatment."
        )
        steps.append(Step(sentence, _again(result, covariate=[*given, columns[0]])))
    return steps


def _after_drawing(result: EffectResult) -> Step:
    settings = result.settings
    gold = settings["gold"] or [CHECKED]
    columns = series(entry.rpartition("=")[2] for entry in gold)
    what = "" if settings["gold"] else " with the confounder, as a number or a category"
    sentence = (
        f"In {short_name(settings['write'])}, fill in {columns}{what}. Do all {result.to_label:,} "
        "rows, or stop part of the way down, but skip none. Then run:"
    )
    return Step(
        sentence, _again(result, gold=gold, labels=[*settings["labels"], settings["write"]])
    )
