"""The tables of an audit: baselines, classes, identity terms, probes and repeated rows."""

from collections import defaultdict
from typing import cast
from urllib.parse import urlencode

from tellword.auditing.entries import OVERLAP
from tellword.auditing.findings import Finding
from tellword.auditing.hygiene import Repeats
from tellword.auditing.probes.fitting import Probe
from tellword.auditing.result import AuditResult
from tellword.base.wording import count, percent, series, shortened
from tellword.views.blocks import Block, Linked, Paragraph, Quote, Section, TableBlock, Terms, aside

_IDENTITY_TERMS, _CLASSES_BESIDE_TERMS, _MOST_WEIGHTED_CLASSES = 60, 6, 100
_RULES = {
    "chance": "Guessing",
    "longest": "Always the longest",
    "shortest": "Always the shortest",
    "position": "Always option {}",
    "choices_only": "A simple model of the options alone",
}
_REPEATS = {  # For one row, and for several.
    "duplicates": ("repeats", "repeat", "{} {} an earlier row."),
    "conflicts": ("has", "have", "{} {} the same text as a row with another label."),
    "equal-options": ("has", "have", "{} {} two equal options."),
    OVERLAP: ("is", "are", "{} of the test set {} also in the training set."),
    "near-duplicates": ("repeats", "repeat", "{} of the test set nearly {} a training row."),
    "shared-groups": ("shares", "share", "{} of the test set {} a group with the training set."),
}
_OF_CLASSES = {
    "Precision": "how often the simple model is right when it names this class",
    "Recall": "the share of the class's rows that it gets right",
    "F1": "a mean of those two",
}
_OF_PROBES = {
    "95% interval": "the range in which the accuracy on other such rows is likely to lie",
    "Majority": "the accuracy of always naming the commonest class",
    "Macro F1": "the mean of each class's F1, so that small classes count as much as large ones",
}
_OF_TAG_PROBES = {
    "Average precision": "how many of the rows that it ranks first for a tag really have it, as a "
    "mean over the tags",
    "Micro F1": "F1 over all tags at once",
    "Macro F1": "the mean of each tag's F1, so that rare tags count as much as common ones",
}


def above_the_stories(result: AuditResult) -> list[Block]:
    """Position is left out where the options have no order."""
    if not (result.baselines and result.baseline_intervals):
        return []
    scores, place = cast(dict[str, float], result.baselines), result.best_position
    rows = [
        [name.format(place), percent(scores[key], 1), _span(interval) * (key != "chance")]
        for key, name in _RULES.items()
        if place or key != "position"
        for interval in [result.baseline_intervals[key]]
    ]
    table = TableBlock(["without the prompt", ">right", ">95% interval"], rows)
    return [
        Section("baselines", "What one scores without the prompt", [table], is_open=True, brief=1)
    ]


def folds(result: AuditResult) -> list[Block]:
    if result.task == "choice":
        return [_identity(result), _hygiene(result)]
    return [
        _classes(result),
        _identity(result),
        _probes(result),
        _weights(result),
        _hygiene(result),
    ]


def repeats(entry: Repeats) -> str:
    one, several, sentence = _REPEATS[entry["kind"]]
    return sentence.format(count(entry["rows"], "row"), one if entry["rows"] == 1 else several)


def _span(interval: list[float]) -> str:
    return " to ".join(percent(end, 1) for end in interval)


def _by_size(result: AuditResult) -> list[str]:
    return sorted(result.classes, key=lambda name: -result.classes[name])


def _classes(result: AuditResult) -> Section:
    findings: dict[str, list[Finding]] = defaultdict(list)
    for finding in result.findings:
        findings[finding.label].append(finding)
    whole = (probe for probe in result.probes if probe["fields"] == result.settings["text"])
    scores = {
        name: (own["precision"], own["recall"], own["f1"])
        for probe in whole
        for name, own in probe["classes"].items()
    }
    rows = [
        [
            Linked.to(f"findings?{urlencode({'label': name})}", shortened(name, 60)),
            count(result.classes[name]),
            *map(percent, scores.get(name, (None,) * 3)),
            f"{sum(f.verdict == 'suspect' for f in findings[name])} of {len(findings[name])}",
            " · ".join(shortened(f.title, 48) for f in findings[name][:2]) or "none",
        ]
        for name in _by_size(result)
    ]
    headers = ["class", ">rows", ">precision", ">recall", ">F1", ">suspect findings", "the first"]
    hint = f"{count(result.rows['used'], 'row')} in {count(len(rows), 'class', 'classes')}"
    return Section(
        "classes", "Class by class", [TableBlock(headers, rows), Terms(_OF_CLASSES)], hint=hint
    )


def _identity(result: AuditResult) -> Section:
    terms, classes = result.identity[:_IDENTITY_TERMS], _by_size(result)[:_CLASSES_BESIDE_TERMS]
    size, has_fields = result.counted_rows, len(result.settings["text"]) > 1
    rows = [["All rows", count(size), *(percent(result.classes[c] / size) for c in classes), ""]]
    rows += [
        [
            own["term"] + f" in {own['field']}" * has_fields,
            count(own["rows"]),
            *(percent(own["rates"].get(name, 0)) for name in classes),
            "yes" * bool(own["finding"]),
        ]
        for own in terms
    ]
    note = (
        "These are listed whether or not they lean by more than chance. A model can learn to react "
        "to one even where its rates look even."
    )
    headers = ["term", ">rows", *(f">{shortened(name, 24)}" for name in classes), "in a finding"]
    return Section(
        "identity",
        "Identity terms",
        [aside(note), TableBlock(headers, rows, brief=9)] if terms else [],
        hint=f"the class rates of {count(len(terms), 'word')} for groups of people",
        is_for_documents=bool(terms),
    )


def _probes(result: AuditResult) -> Section:
    has_tags = result.task == "multilabel"

    def cells(p: Probe) -> list[str]:
        of = f" (for {p['label']})" * (len(result.settings["label"]) > 1)
        if has_tags:
            shares = p["average_precision"], p["chance_precision"], p["micro_f1"]
            scores = [percent(share, 1) for share in shares]
        else:
            scores = [percent(p["accuracy"], 1), _span(p["interval"]), percent(p["majority"], 1)]
        scored = count(p["rows"], f"{p['scored_on']} row")
        return [series(p["fields"]) + of, *scores, percent(p["macro_f1"], 1), scored]

    own = [">average precision", ">by guessing", ">micro F1"]
    own = own if has_tags else [">accuracy", ">95% interval", ">majority"]
    note = (
        f"It is a {'logistic' if has_tags else 'softmax'} regression on each text's mean concept "
        f"vector, and knows {percent(result.coverage)} of the words. It knows nothing of word "
        "order, so what it gets right, any model can get right without understanding."
    )
    table = TableBlock(
        ["it reads", *own, ">macro F1", ">scored on"], list(map(cells, result.probes))
    )
    blocks: list[Block] = [aside(note), table, Terms(_OF_TAG_PROBES if has_tags else _OF_PROBES)]
    return Section(
        "probes",
        "How far a simple model gets",
        blocks if result.probes else [],
        hint="from each part of a row",
        is_for_documents=bool(result.probes),
    )


def _weights(result: AuditResult) -> Section:
    blocks, most = list[Block](), 5 if len(result.classes) < 6 else 2
    for probe in result.probes:
        if "weights" not in probe or len(result.classes) > _MOST_WEIGHTED_CLASSES:
            continue
        shares = [
            [own["name"], percent(own["share"]), percent(own["scaled_share"])]
            for own in probe["blocks"]
            if len(probe["blocks"]) > 1
        ]
        blocks.append(
            TableBlock(["block", ">share of raw weight", ">share of scaled weight"], shares)
        )
        for kind, weights in (("scaled", probe["scaled_weights"]), ("raw", probe["weights"])):
            rows = [
                [label[:60], own["block"], f"{own['weight']:.2f}", ", ".join(own["words"])]
                for label, entries in weights.items()
                for own in entries[:most]
            ]
            blocks.append(TableBlock(["class", "block", f">{kind} weight", "concept"], rows))
    note = (
        "Raw weights are the ranking of Bourgeade et al. (2021), and favour rare, small features. "
        "Scaled weights are multiplied by the feature's spread. Neither is a test."
    )
    return Section(
        "weights", "That model's largest weights", [aside(note), *blocks] if blocks else []
    )


def _hygiene(result: AuditResult) -> Section:
    said: list[Block] = [Paragraph(repeats(entry)) for entry in result.hygiene]
    quotes = [
        Quote({"": [text]}, f"row {row}, like training row {match} ({entry['kind']})")
        for entry in result.hygiene
        for text, row, match in zip(
            entry["texts"], entry["examples"], entry["matches"], strict=False
        )
    ]
    untouched = ", and no test row is in the training set" * bool(result.settings["test"])
    clean = Paragraph(f"No duplicates and no conflicting labels{untouched}.")
    hint = f"{count(len(said), 'kind')} found" if said else "none found"
    return Section(
        "hygiene", "Repeated rows", [*said, *quotes] or [clean], hint=hint, brief=len(said)
    )
