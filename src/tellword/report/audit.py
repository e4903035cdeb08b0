"""How an audit is shown."""

from tellword.base.plain import Json
from tellword.report import audit_answer, audit_page, choices, pages
from tellword.report.entries import OVERLAP, rows_of
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series, short_name, with_words

_TOP, _IDENTITY_TERMS = 8, 60
_ACCURACY = "accuracy_alone", "right alone"
_ALERTS = ("low-coverage", "synthetic")
_STYLES = {"suspect": "bold red", "expected": "green", "unclear": "yellow"}
_HYGIENE = {
    "duplicates": "{} repeat an earlier row",
    "conflicts": "{} have the same text as a row with another label",
    "equal-options": "{} have two equal options",
    "train-test-overlap": "{} of the test set are also in the training set",
    "near-duplicates": "{} of the test set nearly repeat a training row",
    "shared-groups": "{} of the test set share a group with the training set",
}


def _stories(summary: Json) -> list[Json]:
    """Each with its strongest finding. Release 0.1.0 told none, so there a finding stands alone."""
    findings = {finding["id"]: finding for finding in summary["findings"]}
    unknown: Json = {"accuracy_alone": None, "majority": None, "classes": {}}
    stories = summary["stories"] or [
        finding | unknown | {"family": finding["kind"], "findings": [finding["id"]]}
        for finding in summary["findings"]
    ]
    return [
        story | {"own": own, "first": own[0], "favours": _favours(own), "titled": with_words(story)}
        for story in stories
        for own in [[findings[name] for name in story["findings"]]]
    ]


def _favours(findings: list[Json]) -> str:
    labels = list(dict.fromkeys(finding["label"] for finding in findings))
    return series(labels) if len(labels) < 3 else f"{len(labels)} classes"


def _hygiene(entry: Json) -> str:
    text = _HYGIENE[entry["kind"]].format(count(entry["rows"], "row"))
    if entry["rows"] == 1:
        for plural, singular in (
            ("repeat", "repeats"),
            ("have", "has"),
            ("are", "is"),
            ("share", "shares"),
        ):
            text = text.replace(f" {plural} ", f" {singular} ")
    return text + "."


def _view(summary: Json) -> Json:
    findings, settings = summary["findings"], summary["settings"]
    by_class: dict[str, list[Json]] = {name: [] for name in summary["classes"]}
    for finding in findings:
        by_class.get(finding["label"], []).append(finding)  # The absence of a tag is not listed.
    scores = {
        name: entry
        for probe in summary["probes"]
        if probe["fields"] == settings["text"] or summary["task"] == "choice"
        for name, entry in probe["classes"].items()
    }
    fields = ["option"] if summary["task"] == "choice" else settings["text"] + settings["meta"]
    stories, top = _stories(summary), settings.get("top", _TOP)
    suspects = [story for story in stories if story["verdict"] == "suspect"]
    issues = [entry | {"sentence": _hygiene(entry)} for entry in summary["hygiene"]]
    alerts = [w["message"] for w in summary["warnings"] if w["code"] in _ALERTS]
    alerts += [entry["sentence"] for entry in issues if entry["kind"] == OVERLAP]
    alerts += [f"The gate failed. {reason}" for reason in summary["failures"][:3]]
    return summary | {
        "name": short_name(settings["data"]),
        "headline": audit_answer.headline(summary, suspects),
        "tone": audit_answer.tone(summary, stories),
        "gist": audit_answer.gist(summary),
        "trust": audit_answer.trust(summary, stories),
        "steps": audit_answer.steps(summary, suspects) + audit_answer.to_review(summary),
        "alerts": alerts + list(filter(None, [audit_answer.let_through(suspects)])),
        "stories": stories,
        "suspects": suspects,
        "leading": stories[:top],
        "terms": summary["identity"][:_IDENTITY_TERMS],
        "issues": issues,
        "counted_rows": rows_of(summary),
        "by_class": by_class,
        "scores": scores,
        "fields": fields,
        "several_fields": len(fields) > 1,
        "unit": "item" if summary["task"] == "choice" else "row",
        "baseline_rows": choices.baselines(summary),
    }


def html(summary: Json) -> str:
    return audit_page.html(_view(summary))


def markdown(summary: Json) -> str:
    return pages.render("audit.md", **_view(summary))


def terminal(summary: Json) -> Screen:
    view, findings = _view(summary), summary["findings"]
    size = count(summary["rows"]["used"], view["unit"])
    if summary["task"] != "choice":
        words = ("tag", "tags") if summary["task"] == "multilabel" else ("class", "classes")
        size += f", {count(len(summary['classes']), *words)}"
    screen: Screen = [line(view["headline"], "bold"), line(f"{size}. " + " ".join(view["gist"]))]
    if view["baseline_rows"]:
        cells = [(b["name"], percent(b["accuracy"], 1), b["range"]) for b in view["baseline_rows"]]
        screen += [line(), table(["without the prompt", ">right", ">95% interval"], cells)]
    if shown := view["leading"]:
        # Most rows lack most tags, so accuracy would say little there.
        key, size = ("gain", "explains") if summary["task"] == "multilabel" else _ACCURACY
        rows = [
            (
                line(story["verdict"], _STYLES[story["verdict"]]),
                story["titled"],
                story["favours"],
                count(story["rows"]),
                percent(story[key], 1),
                line(story["id"] if story["verdict"] == "suspect" else "", "dim"),
            )
            for story in shown
        ]
        screen += [
            line(),
            table(["verdict", "story", "favours", f">{view['unit']}s", f">{size}", "id"], rows),
        ]
    if more := len(view["stories"]) - len(shown):
        text = f"and {count(more, 'more story', 'more stories')}: add --top {len(shown) + more}"
        screen.append(
            line(f"{text}, or --out report.html for all {len(findings):,} findings.", "dim")
        )
    if passed := audit_answer.let_through(view["suspects"]):
        screen += [line(), line(passed)]
    for sentence, command in audit_answer.to_review(summary):
        screen += [line(), line(sentence), line(command)]
    if view["issues"]:
        screen += [line(), *(line(entry["sentence"]) for entry in view["issues"])]
    return screen
