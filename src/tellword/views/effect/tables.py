"""An effect's numbers: the rows of `tidy()`, and the tables and charts that are made from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tellword.base.plain import Json
from tellword.base.wording import count, percent
from tellword.causal.entries import Details, Effect, Subgroup
from tellword.causal.result import EffectResult
from tellword.views.blocks import (
    Block,
    Colour,
    Curve,
    Forest,
    Mark,
    Row,
    Section,
    TableBlock,
    Terms,
    aside,
)
from tellword.views.effect.estimates import Estimated, Units, checked_name, estimates

_MOST_DRAWN = 120
_FURTHER_COLUMNS = ("treated", "control", "rows", "unadjusted", "given_rest")
_ESTIMATORS = {
    "q_only": "Q-only",
    "plugin": "Plug-in",
    "aipw_full": "AIPW, full propensity",
    "tmle": "TMLE",
}
# What each term means, by a word of its name.
_MEANINGS = {
    "Unadjusted": "The raw difference between the treated rows and the controls.",
    "ATT": "The average effect on the rows that were treated.",
    "ATE": "The average effect on all the rows.",
    "NDE": "The natural direct effect: what the treatment does other than through the mediator.",
    "Q-only": "A model's prediction of the outcome with the treatment, less that without it. It "
    "has no valid interval.",
    "Plug-in": "The same predictions, weighted by each row's chance of treatment. It has no valid "
    "interval.",
    "AIPW": "Augmented inverse propensity weighting: that prediction, corrected by the model's "
    "errors, with rows weighted by their chance of treatment.",
    "TMLE": "Targeted maximum likelihood: another way to make that correction.",
    "Placebo": "The effect of a fake treatment, which should be near zero.",
}


@dataclass
class TermRow:
    """Its `kind` is main, unsure, raw, check, further or whom, and says how it is drawn."""

    name: str
    kind: str
    estimate: float | None
    interval: Sequence[float] | None = None
    se: float | None = None
    columns: Json = field(default_factory=dict)  # Further ones, for `tidy()`.

    @classmethod
    def of(cls, name: str, kind: str, effect: Effect | Subgroup) -> "TermRow":
        return cls(name, kind, effect["estimate"], effect["interval"], effect["se"])


def terms(result: EffectResult) -> list[Json]:
    """The rows of `tidy()`."""
    return [
        {"term": own.name, "kind": own.kind, "estimate": own.estimate, "se": own.se}
        | dict(zip(("low", "high"), own.interval or (None, None), strict=True))
        | own.columns
        for own in [*main_terms(result), *_whom_terms(result)]
    ]


def main_terms(result: EffectResult) -> list[TermRow]:
    if result.design == "two-arms":
        return _of_two_arms(result)
    every = estimates(result)
    found = [_term(own) for own in every]
    for own in every:
        found += _beside_gold(own.details, f"{own.name} · " * (len(every) > 1))
    return found


def _term(own: Estimated) -> TermRow:
    entry: Json = dict(own.contrast or own.theme or own.feature or {})
    columns = {k: entry[k] for k in _FURTHER_COLUMNS if isinstance(entry.get(k), int | float)}
    columns |= {"confirmed": own.is_clear}
    columns |= {"words": ",".join(entry["words"])} if "words" in entry else {}
    return replace(
        TermRow.of(own.name, "main" if own.is_clear else "unsure", own.effect), columns=columns
    )


def _of_two_arms(result: EffectResult) -> list[TermRow]:
    (own,) = estimates(result)
    main = TermRow.of(f"Adjusted {result.estimand.upper()}", "main", own.effect)
    found = [TermRow("Unadjusted", "raw", result.unadjusted, result.unadjusted_interval), main]
    found = [*_beside_gold(own.details), main] if result.gold else found
    others: Json = dict(result.estimates or {})
    if result.settings["weighting"] == "propensity":
        others.pop("aipw_full", None)  # That is the estimate itself.
    found += [
        TermRow(name, "check", others[key], result.intervals.get(key))
        for key, name in _ESTIMATORS.items()
        if others.get(key) is not None
    ]
    further = {"Indirect effect": result.indirect, "Total effect": result.total}
    further["Placebo"] = result.placebo
    if other := result.alternative:
        further[f"{'With' if other['reads_text'] else 'Without'} the whole text"] = other
    return found + [
        TermRow.of(name, "further", effect) for name, effect in further.items() if effect
    ]


def _beside_gold(details: Details, prefix: str = "") -> list[TermRow]:
    if not (gold := details["gold"]):
        return []
    return [
        TermRow(
            f"{prefix}Without the checked values", "raw", gold["naive"], gold["naive_interval"]
        ),
        TermRow(
            f"{prefix}Checked rows alone", "raw", gold["gold_only"], gold["gold_only_interval"]
        ),
    ]


def _whom_terms(result: EffectResult) -> list[TermRow]:
    """Each effect in each subgroup, and with and without each theme that was tested."""
    every, found = estimates(result), list[TermRow]()
    for own in (own for own in every if own.is_reported):
        prefix = f"{own.name} · " * (len(every) > 1)
        groups, themes = own.details["subgroups"], own.details["by_concepts"]
        for group in groups["groups"] if groups else []:
            found.append(
                TermRow.of(f"{prefix}{result.settings['by']}: {group['name']}", "whom", group)
            )
        for concept in themes["concepts"] if themes else []:
            title, kind = f"“{concept['title']}”", "whom" if concept["confirmed"] else "unsure"
            found += [
                TermRow.of(f"{prefix}With {title}", kind, concept["inside"]),
                TermRow.of(f"{prefix}Without {title}", kind, concept["outside"]),
                TermRow.of(f"{prefix}Difference that {title} makes", kind, concept),
            ]
    return found


def _precision(result: EffectResult, term: TermRow) -> float | None:
    return result.se if result.design in ("two-arms", "dose") else term.se


def _forest(result: EffectResult, own: list[TermRow], name: str = "") -> Forest:
    units, rows = Units.of(result), []
    clear: Colour = "blue" if result.trusted else "red"
    colours: dict[str, Colour] = {"main": clear, "further": "blue", "whom": clear}
    for term in own[:_MOST_DRAWN]:
        if term.estimate is not None:
            interval = [units.scale * end for end in term.interval or []] or None
            mark = Mark(units.scale * term.estimate, interval, colours.get(term.kind, "grey"))
            note = units.number(term.estimate, _precision(result, term), "+")
            rows.append(Row(term.name, [mark], note, term.kind == "main"))
    is_mixed = name == "estimates" and any(term.kind == "unsure" for term in own)
    legend: dict[str, Colour] = {"clear": clear, "not clear": "grey"} if is_mixed else {}
    outcome = checked_name(result, result.settings["outcome"]) or "the share of answers"
    return Forest(f"Change in {outcome}{units.suffix}", rows, legend, name=name)


def _table(result: EffectResult, own: list[TermRow], first: str = "") -> TableBlock:
    units = Units.of(result)
    rows = [
        [term.name, units.number(term.estimate, se, "+"), units.span(term.interval, se)]
        for term in own
        for se in [_precision(result, term)]
    ]
    return TableBlock(
        [first, ">points" if units.is_share else ">estimate", ">95% interval"], rows, brief=60
    )


def first_charts(result: EffectResult) -> list[Block]:
    """The first screen has only the answer. The other estimators and the subgroups come later."""
    units, own = Units.of(result), main_terms(result)
    if result.design == "two-arms":
        answer = "The direct effect" if result.estimand == "nde" else "The effect"
        names = {"Unadjusted": "Raw difference", f"Adjusted {result.estimand.upper()}": answer}
        if not result.trusted:
            names[f"Adjusted {result.estimand.upper()}"] = "The adjusted association"
        plain = [replace(t, name=names.get(t.name, t.name)) for t in own if t.kind != "check"]
        return [_forest(result, plain)]
    blocks: list[Block] = [_forest(result, own, "estimates")]
    for number, (dose, curve) in enumerate((result.curves or {}).items(), start=1):
        bands = curve["bins"]
        blocks.append(
            Curve(
                dose,
                f"{result.settings['outcome']}{', %' * units.is_share}, adjusted",
                [band["dose"] for band in bands],
                [
                    Mark(units.scale * b["outcome"], [units.scale * end for end in b["interval"]])
                    for b in bands
                ],
                [units.scale * band["line"] for band in bands],
                name="dose" + f"-{number}" * (number > 1),
            )
        )
    dots = "A band of doses, adjusted as the slope is. The dashes are the straight line."
    return blocks + [Terms({"Each dot": dots})] * bool(result.curves)


def folds(result: EffectResult) -> list[Block]:
    whom = _whom_terms(result)
    caution = (
        "Each subgroup's interval is an ordinary one. That one excludes zero and another does not "
        "is no evidence that they differ: go by the test of the difference."
    )
    subgroups: list[Block] = [
        _forest(result, whom, "subgroups"),
        _table(result, [term for term in whom if term.kind != "unsure"], "for whom"),
        aside(caution),
    ]
    figures = _all_of_two_arms(result) if result.design == "two-arms" else _all_of_several(result)
    return [figures, Section("whom", "For whom", subgroups if whom else [], is_open=True, brief=2)]


def _all_of_two_arms(result: EffectResult) -> Section:
    own = main_terms(result)
    named = {word.strip(",") for term in own for word in term.name.split()[:2]}
    meanings = Terms({name: meaning for name, meaning in _MEANINGS.items() if name in named})
    blocks: list[Block] = [_table(result, own), _forest(result, own, "estimates"), meanings]
    return Section(
        "estimators", "All figures", blocks, hint="with other ways to estimate it", brief=1
    )


def _all_of_several(result: EffectResult) -> Section:
    units, design, rows = Units.of(result), result.design, []
    for own in estimates(result):
        se = own.effect["se"]
        if own.theme:
            cells = [percent(own.theme["treated"]), percent(own.theme["control"])]
        else:
            entry = own.contrast or own.feature
            assert entry
            cells = [count(entry["rows"]), units.number(entry["unadjusted"], se, "+")]
        tested, clear = own.theme or own.feature, "yes" if own.is_clear else "no"
        if own.feature and own.feature["fades"] and not own.is_clear:
            clear = "fades"
        elif tested and tested["splits"] is not None:
            clear += f": in {percent(tested['splits'])} of splits"
        size = units.number(own.effect["estimate"], se, "+")
        rows.append([own.name, *cells, size, units.span(own.effect["interval"], se), clear])
    headers = [design[:-1] if design in ("themes", "features") else "treatment"]
    headers += [">treated", ">controls"] if design == "themes" else [">rows", ">raw"]
    headers += [">points" if units.is_share else ">effect", ">95% interval", "clear"]
    meanings = (
        {} if design == "themes" else {"Raw": "The difference or slope with nothing held fixed."}
    )
    if design == "arms" and result.estimand == "att":
        meanings["Each effect"] = (
            "is averaged over the rows of its own arm. Add --estimand ate to average all of them "
            "over the same rows."
        )
    beside = _table(result, [term for term in main_terms(result) if term.kind == "raw"])
    blocks: list[Block] = [TableBlock(headers, rows, brief=_MOST_DRAWN), beside, Terms(meanings)]
    return Section("figures", "All figures", blocks if rows else [], brief=2)
