"""How a repair of choices is shown."""

from tellword.base.plain import Json
from tellword.report import pages
from tellword.report.next_steps import Step, follow_up, repaired_name
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import change_of, count, percent

_SHOWN = 12
_RULES = {
    "chance": "Guessing",
    "longest": "Always the longest",
    "shortest": "Always the shortest",
    "position": "Always the best position",
}
_COLUMNS = {
    "tellword_weight": "Item weights under which no suspect picks the winner.",
    "tellword_keep": "True for a subset that does the same, for a trainer with no weights.",
    "tellword_easy": "How likely the winner is to a simple model that skips the prompt.",
    "tellword_split": "“hard” where that model is wrong. Score on these items as well as on all.",
}
_ORDER = {"tellword_order": "The options are shuffled. These are their old places."}
_RATES = [">before", ">with the weights", ">in the subset"]


def _headline(summary: Json, is_shuffled: bool) -> str:
    advice = summary["recommended"]
    if advice["outcome"] == "nothing to repair":
        return "Nothing needs weights." + " The options are shuffled." * is_shuffled
    if advice["use"]:
        use = "Train with" if advice["use"] == "weights" else "Keep the items marked in"
        return f"{use} {advice['columns'][0]}: it helps where the shortcuts fail."
    return "The weights offset the suspects. We cannot tell whether a model gains by them."


def _size(summary: Json) -> str:
    if not (balanced := [e for e in summary["repaired"] if e["remedy"] == "reweight"]):
        return ""
    first, (_, weighted, subset) = balanced[0], summary["comparison"]
    return (
        f"The strongest, “{first['title'][:60]}”, is {first['label']} {percent(first['rate'])} of "
        f"the time, and {percent(first['weighted_rate'])} with the weights; chance is "
        f"{percent(first['base_rate'])}. Of {count(summary['rows']['used'], 'item')}, the weights "
        f"are worth {count(weighted['effective_rows'])} and the subset keeps "
        f"{count(subset['effective_rows'])}."
    )


def _trust(summary: Json) -> str:
    if (advice := summary["recommended"])["outcome"] == "nothing to repair":
        return ""
    changes = next(e["changes"] for e in summary["comparison"] if e["training"] == advice["judged"])
    said = f"Trained with the {advice['judged']}, a simple model's accuracy on unseen items changes"
    said += f" by {change_of(changes['overall'])}"
    if changes["even_odds"]["change"] is not None:
        said += (
            f", and by {change_of(changes['even_odds'])} where that cue is no better than chance"
        )
    return f"{said}. Those items share the shortcuts, so some loss on them is to be expected."


def _steps(settings: Json) -> list[Step]:
    named = {"finding": settings["finding"], "words": ",".join(settings["words"])}
    if settings["dry_run"] or not settings["write"]:
        asked = named | {"shuffle": settings.get("shuffle"), "write": repaired_name(settings)}
        sentence = "No file was written. This writes the data with the new columns."
        return [(sentence, follow_up("repair", settings, **asked))]
    if settings["choice_kind"] == "benchmark":
        return [("Score your model on all items, with the weights, and on the hard split.", "")]
    sentence = "Retrain. Then write edited answers for your model to score, to see if it is cured."
    return [(sentence, follow_up("challenge", settings, **named, write="edits.csv"))]


def _view(summary: Json) -> Json:
    is_shuffled = any(warning["code"] == "options-shuffled" for warning in summary["warnings"])
    rules = [
        [name, *(percent(own[key], 1) for key in ("before", "weighted", "kept"))]
        for rule, name in _RULES.items()
        if (own := summary["baselines"].get(rule))
        and (rule != "position" or summary["settings"]["label"])
    ]
    findings = [
        [
            e["title"],
            e["label"],
            count(e["rows"]),
            *(percent(e[key]) for key in ("base_rate", "rate", "weighted_rate", "kept_rate")),
        ]
        for e in summary["repaired"]
    ]
    scores = [
        [
            e["training"],
            count(e["effective_rows"]),
            *(percent(e[key]["accuracy"], 1) for key in ("all", "agree", "against")),
        ]
        for e in summary["comparison"]
    ]
    return summary | {
        "headline": _headline(summary, is_shuffled),
        "size": _size(summary),
        "trust": _trust(summary),
        "columns": _COLUMNS | (_ORDER if is_shuffled else {}),
        "rules": (["picking by", *_RATES], rules),
        "findings": (["finding", "is", ">items", ">by chance", *_RATES], findings),
        "scores": (["trained on", ">effective items", ">all", ">agree", ">against"], scores),
    }


def html(summary: Json) -> str:
    return pages.page("choice_repair.html", steps=_steps(summary["settings"]), **_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("choice_repair.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view, settings = _view(summary), summary["settings"]
    screen: Screen = [line(view["headline"], "bold")]
    screen += [line(view[key]) for key in ("size", "trust") if view[key]]
    screen += [line(), table(*view["rules"])]
    if cells := view["findings"][1]:
        screen += [line(), table(view["findings"][0], cells[:_SHOWN])]
    if len(cells) > _SHOWN:
        screen.append(line(f"and {len(cells) - _SHOWN:,} more; --out shows all", "dim"))
    screen += [line(), *(line(f"{name}: {text}", "dim") for name, text in view["columns"].items())]
    if settings["dry_run"]:
        return [*screen, line("This was a dry run: no data was written.")]
    return screen + [line(f"Wrote {settings[k]}") for k in ("write", "write_test") if settings[k]]
