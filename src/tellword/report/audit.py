"""How an audit is shown."""

from collections import Counter

from tellword.base.plain import Json
from tellword.report import pages
from tellword.report.terminal import Screen, line, table
from tellword.report.wording import count, percent, series, short_name

_IN_TERMINAL, _IN_CARD, _IN_PAGE = 10, 15, 1_000
_PAGE_BYTES = 1_900_000
_STYLES = {"suspect": "bold red", "expected": "green", "unclear": "yellow"}
_HYGIENE = {
    "duplicates": "{} repeat an earlier row",
    "conflicts": "{} have the same text as a row with another label",
    "train-test-overlap": "{} of the test set are also in the training set",
    "near-duplicates": "{} of the test set nearly repeat a training row",
    "shared-groups": "{} of the test set share a group with the training set",
}


def headline(summary: Json) -> str:
    findings = summary["findings"]
    suspects = sum(f["verdict"] == "suspect" and not f["accepted"] for f in findings)
    if suspects:
        verb = "looks like a shortcut" if suspects == 1 else "look like shortcuts"
        return f"{suspects:,} of {count(len(findings), 'finding')} {verb}."
    if _is_partial(summary):
        return (
            f"This audit is incomplete: the space knows {percent(summary['coverage'])} of the "
            "words."
        )
    if findings:
        return f"{count(len(findings), 'finding')}, and no suspect left to review."
    if any(warning["code"] == "few-clusters" for warning in summary["warnings"]):
        return "No finding, but there are too few independent rows to tell."
    return "No cue predicts the label beyond chance."


def _is_partial(summary: Json) -> bool:
    return any(warning["code"] == "low-coverage" for warning in summary["warnings"])


def _gist(summary: Json) -> list[str]:
    """What the probes mean, in a sentence each."""
    sentences = []
    for probe in summary["probes"]:
        where = "test" if probe["scored_on"] == "test" else "held-out"
        accuracy, of = percent(probe["accuracy"], 1), ""
        if len(summary["settings"]["label"]) > 1:
            of = f" for “{probe['label']}”"
        if probe["fields"] == summary["settings"]["text"]:
            sentences.append(
                f"A simple model gets {accuracy} of {where} rows right{of}; always naming the "
                f"commonest class gets {percent(probe['majority'], 1)}."
            )
        elif probe["interval"][0] > probe["majority"] + 0.02:
            part = series(f"“{field}”" for field in probe["fields"])
            unread = ", without reading any text" if probe["metadata"] else ""
            sentences.append(f"From {part} alone it gets {accuracy}{of}{unread}.")
    return sentences[:4]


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
        by_class[finding["label"]].append(finding)
    scores = {
        name: entry
        for probe in summary["probes"]
        if probe["fields"] == settings["text"]
        for name, entry in probe["classes"].items()
    }
    return summary | {
        "name": short_name(settings["data"]),
        "headline": headline(summary),
        "gist": _gist(summary),
        "partial": _is_partial(summary),
        "verdicts": Counter(finding["verdict"] for finding in findings),
        "issues": [entry | {"sentence": _hygiene(entry)} for entry in summary["hygiene"]],
        "by_class": by_class,
        "scores": scores,
        "several_fields": len(settings["text"]) + len(settings["meta"]) > 1,
    }


def html(summary: Json) -> str:
    view, shown = _view(summary), _IN_PAGE
    while True:
        page = pages.page("audit.html", "audit.js", shown=summary["findings"][:shown], **view)
        if len(page.encode()) < _PAGE_BYTES or not shown:
            return page
        shown //= 2


def markdown(summary: Json) -> str:
    return pages.render("audit.md", shown=summary["findings"][:_IN_CARD], **_view(summary))


def terminal(summary: Json) -> Screen:
    view, findings = _view(summary), summary["findings"]
    size = (
        f"{count(summary['rows']['used'], 'row')}, "
        f"{count(len(summary['classes']), 'class', 'classes')}"
    )
    texts = [[name] for name in summary["settings"]["text"]]
    screen: Screen = [line(view["headline"], "bold"), line(f"{size}. " + " ".join(view["gist"]))]
    shown = findings[: _IN_TERMINAL if view["verdicts"]["suspect"] < 7 else 7]
    shown += [f for f in findings[len(shown) :] if f["verdict"] == "expected"][
        : _IN_TERMINAL - len(shown)
    ]
    if shown:
        rows = [
            (
                line(f["verdict"], _STYLES[f["verdict"]]),
                f["title"]
                + (
                    f" (in {f['field']})" if view["several_fields"] and f["fields"] in texts else ""
                ),
                f["label"],
                count(f["rows"]),
                f"{percent(f['rate'])} vs {percent(f['base_rate'])}",
            )
            for f in shown
        ]
        screen += [line(), table(["verdict", "finding", "favours", ">rows", ">rate vs base"], rows)]
    if len(findings) > len(shown):
        more = len(findings) - len(shown)
        screen.append(line(f"and {more:,} more: add --out report.html, or --json for ids.", "dim"))
    if view["issues"]:
        screen += [line(), *(line(entry["sentence"]) for entry in view["issues"])]
    return screen
