"""What an effect's page shows of its texts: examples, pairs, confounders and overlap."""

from collections.abc import Callable
from itertools import groupby

from tellword.base.wording import amount, count, percent, sentences
from tellword.causal.entries import Balance, Overlap, Pair, TextFeature, Theme, Topic
from tellword.causal.result import EffectResult
from tellword.views.blocks import (
    Block,
    Card,
    Colour,
    Forest,
    Histograms,
    Mark,
    Paragraph,
    Quote,
    Row,
    Section,
    TableBlock,
    Terms,
    aside,
)
from tellword.views.effect import answer
from tellword.views.effect.estimates import Units, arm_name, estimates

_TOPICS_DRAWN, _GAPS_DRAWN, _MOST_PAIRS, _PAIRS_OF_A_FEATURE = 12, 60, 300, 20
_OF_CONFOUNDERS = {
    "Standardised gap": "How far the arms differ, in standard deviations. Under 0.1 is small.",
    "Outcome gap": "How much higher the outcome is in texts with the theme.",
    "Bias on its own": "How much of the raw difference this theme alone would explain.",
}
_OF_OVERLAP = {
    "Arms": "The treated rows, and the controls.",
    "Propensity": "A row's predicted chance of treatment. The arms can be compared where both "
    "have rows.",
    "Trimming": "Leaving out rows that have no counterpart in the other arm.",
}
# How to say how much of a feature a text has, for features that are more than present or absent.
_AMOUNT_OF_A_FEATURE: dict[str, Callable[[float], str]] = {
    "length": lambda doublings: count(2**doublings, "word"),
    "dose": lambda dose: f"at {dose:.4g}",
}


def examples(result: EffectResult) -> list[Block]:
    asked = result.settings["pairs"]
    if result.themes is not None:
        shown = [own for own in estimates(result) if own.is_reported]
        cards = [_theme(own.name, own.theme, result) for own in shown if own.theme]
        title = "The themes, with example answers"
        return [Section("themes", title, cards, is_open=True, brief=len(cards))]
    if result.features is not None:
        cards = [_feature(feature, result) for feature in result.features]
        title = "The features, each in a text and beside a like text without it"
        return [Section("features", title, cards, is_open=True, brief=len(cards) * bool(asked))]
    if result.pairs is None:
        return []
    caution = (
        "These are the rows that the model finds most alike, so other rows are matched less well. "
        "If even these differ in something that matters to the outcome, so do the arms. The "
        "estimate uses all the rows, and a pair's two outcomes are only an anecdote."
    )
    blocks: list[Block] = [
        Card(
            f"A pair{f' for “{term}”' * bool(term)}, {pair['distance']:.2f} apart",
            _sides(pair, result),
        )
        for term, pairs in groupby(result.pairs[:_MOST_PAIRS], lambda pair: pair["term"])
        for pair in pairs
    ] or [Paragraph("No row has a counterpart with another text.")]
    hint, title = count(len(result.pairs), "pair"), "Is like compared with like?"
    return [
        Section(
            "pairs", title, [*blocks, aside(caution)], hint=hint, is_open=True, brief=len(blocks)
        )
    ]


def _theme(name: str, theme: Theme, result: EffectResult) -> Card:
    control, words = arm_name((result.arms or [])[0]["level"]), theme["words"]
    quotes = [
        Quote({"": own["text"]}, f"row {own['row']:,}, “{arm_name(own['arm'])}”")
        for own in theme["examples"]
    ]
    shares = (
        f"It is in {percent(theme['treated'])} of the answers of “{arm_name(theme['level'])}”, and "
        f"in {percent(theme['control'])} of those of “{control}”, the controls."
    )
    listed = aside(f"{count(len(words), 'word')}: {', '.join(words[:200])}")
    return Card(name, [Paragraph(shares), *quotes, listed], brief=2)


def _feature(feature: TextFeature, result: EffectResult) -> Card:
    """Its pairs show what it looks like. Their outcomes would be mostly luck, and are left out."""
    units, words = Units.of(result), feature["words"]
    rest = units.number(feature["given_rest"], feature["se"], "+")
    fixed = f"; {rest} with further features of the text held fixed" * (
        feature["given_rest"] is not None
    )
    listed = (
        f"Any of {count(len(words), 'word')}: {', '.join(words[:60])}{', …' * (len(words) > 60)}"
    )
    blocks: list[Block] = [Paragraph(f"{units.with_interval(feature)}{fixed}.")]
    blocks.append(aside(listed * (len(words) > 5)))
    pairs = [pair for pair in result.pairs or [] if pair["term"] == feature["title"]]
    for pair in pairs[:_PAIRS_OF_A_FEATURE]:
        worded = _AMOUNT_OF_A_FEATURE.get(feature["kind"])
        names = list(map(worded, pair["treatments"])) if worded else ["with it", "without it"]
        texts = pair.get("marked", pair["shown"][:1]), pair["shown"][1:]
        for text, row, name in zip(texts, (pair["treated"], pair["control"]), names, strict=True):
            blocks.append(Quote({"": text}, f"row {row:,}, {name}"))
    return Card(feature["title"], blocks)


def _sides(pair: Pair, result: EffectResult) -> list[Block]:
    settings, doses = result.settings, pair["treatments"]
    names = ["treated", "control"] if set(doses) == {0, 1} else [f"at {d:.4g}" for d in doses]
    outcomes = [
        Units.of(result).level(value) if settings["trials"] else f"{value:.4g}"
        for value in pair["outcomes"]
    ]
    rows = pair["treated"], pair["control"]
    return [
        Quote({"": [text]}, f"row {row:,}, {name}; {settings['outcome']}: {outcome}")
        for row, name, outcome, text in zip(rows, names, outcomes, pair["shown"], strict=True)
    ]


def of_two_arms(result: EffectResult) -> list[Block]:
    if not result.overlap:
        return []
    folds: list[Block] = [_confounders(result)] * bool(
        result.settings["reads_text"] or result.confounders
    )
    folds += [_topics(result.topics)] if result.topics else []
    return [*folds, _overlap(result, result.overlap), _sensitivity(result)]


def _gaps(entries: list[Balance], name: str) -> Forest:
    rows = [
        Row(
            own["name"],
            [Mark(own["before"], colour="grey"), Mark(own["after"])],
            f"{amount(own['before'], 0.1)} → {amount(own['after'], 0.1)}",
        )
        for own in entries[:_GAPS_DRAWN]
    ]
    axis = "Standardised gap, treated − controls"
    return Forest(axis, rows, {"before": "grey", "after weighting": "blue"}, name=name)


def _confounders(result: EffectResult) -> Section:
    units, found, se = Units.of(result), result.confounders, result.se
    rows = [
        [
            own["name"] if own["dim"] is None else ", ".join(own["words"]),
            percent(own["treated"]),
            percent(own["controls"]),
            units.number(own["outcome_gap"], se, "+"),
            units.number(own["bias"], se, "+"),
            "" if own["dim"] is None else f"--concept {own['dim']}",
        ]
        for own in found
    ]
    headers = [
        "words",
        ">in treated",
        ">in controls",
        ">outcome gap",
        ">bias on its own",
        "its flag",
    ]
    adjusted = result.gold["naive"] if result.gold else result.estimate
    removed, named = result.unadjusted - (adjusted or 0), sum(own["bias"] for own in found)
    account = (
        f"Adjusting took {units.size(removed, se, '+')} off the raw difference. On their own, "
        f"these themes add up to {units.number(named, se, '+')}. "
    ) + (
        "The rest comes from many words that each matter little, and from any other columns."
        if abs(named) < abs(removed) or named * removed < 0
        else "That is more, since they overlap."
    )
    blocks: list[Block] = [
        aside(f"Themes that confound: {'; '.join(own['name'] for own in found[:3])}."),
        _gaps(list(found), "confounders"),
        TableBlock(headers, rows),
        Paragraph(account),
        Terms(_OF_CONFOUNDERS),
    ]
    none = [Paragraph("No theme is clearly tied to both the treatment and the outcome.")]
    return Section(
        "confounders",
        "Which themes confound",
        blocks if found else none,
        hint="what makes the raw difference misleading",
        is_open=bool(found),
        brief=bool(found),
    )


def _topics(topics: list[Topic]) -> Section:
    names = [", ".join(topic["words"][:4]) for topic in topics]
    ties = [(topic["with_treatment"], topic["with_outcome"]) for topic in topics]
    drawn = [
        Row(
            name, [Mark(t, colour="grey"), Mark(y)], f"{amount(t, 0.1, '+')}, {amount(y, 0.1, '+')}"
        )
        for name, (t, y) in zip(names[:_TOPICS_DRAWN], ties, strict=False)
    ]
    rows = [
        [", ".join(topic["words"]), percent(topic["share"], 1), *(amount(r, 0.1, "+") for r in own)]
        for topic, own in zip(topics, ties, strict=True)
    ]
    note = (
        "A topic that goes with both the treatment and the outcome is a confounder. These are the "
        "first fold's topics, on the rows that it never saw; the outcome is compared within each "
        "arm."
    )
    legend: dict[str, Colour] = {"with the treatment": "grey", "with the outcome": "blue"}
    blocks: list[Block] = [
        aside(f"Topics most tied to treatment and outcome: {'; '.join(names[:3])}."),
        Forest("Correlation of a topic's share", drawn, legend, name="topics"),
        aside(note),
        TableBlock(
            ["words", ">share of the text", ">with the treatment", ">with the outcome"], rows
        ),
    ]
    return Section(
        "topics", "The model's topics", blocks, hint=count(len(topics), "topic"), brief=1
    )


def _overlap(result: EffectResult, seen: Overlap) -> Section:
    said = sentences(
        f"Under inverse propensity weights, the {count(seen['controls'], 'control')} count for "
        f"{count(seen['effective_controls'])}, and the {seen['treated']:,} treated for "
        f"{count(seen['effective_treated'])}. Trimming removed {count(seen['trimmed'], 'row')}.",
        result.giveaways
        and f"These words are almost only in one arm: {', '.join(result.giveaways)}.",
    )
    bars = {
        "the treated": seen["histogram"]["treated"],
        "the controls": seen["histogram"]["controls"],
    }
    is_loose = result.settings["weighting"] == "balance" and result.settings["reads_text"]
    loose = "A word that has little to do with the outcome is balanced loosely: it causes no bias."
    blocks: list[Block] = [
        Paragraph(said),
        Histograms("Predicted chance of treatment", bars, name="overlap"),
        Terms(_OF_OVERLAP),
        Paragraph("What differs most between the arms:" * bool(result.balance)),
        _gaps(result.balance, "balance"),
        aside(loose * is_loose),
    ]
    return Section("overlap", "Are the arms comparable?", blocks)


def _sensitivity(result: EffectResult) -> Section:
    rows = [
        [own["name"], *(percent(share, 1) for share in shares)]
        for own in (result.sensitivity["observed"] if result.sensitivity else [])
        for shares in [(own["treatment_share"], own["outcome_share"], own["strength"])]
    ]
    headers = [
        "observed, each on its own",
        ">explains of the treatment",
        ">of the outcome",
        ">strength",
    ]
    said = answer.sensitivity(result)
    blocks: list[Block] = [aside(said), TableBlock(headers, rows)]
    return Section(
        "sensitivity", "What if a confounder is hidden?", blocks if said else [], brief=1
    )
