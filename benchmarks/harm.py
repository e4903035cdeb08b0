"""What the default repair costs on real data: accuracy, negations and slurs, and what it leaves."""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from choices import SETS as CHOICES
from common import arguments, header, load, row
from repair import accuracies
from sets import ENGLISH, OTHERS, english

import tellword
from tellword.base.wording import percent

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers import check_headline

TESTS = {
    **dict.fromkeys(
        "banking77 emergent gum hatexplain imdb sarcasm snli sst3 sst5 stac".split(), "test"
    ),
    **dict.fromkeys(["cad_nli", "cad_sentiment"], "original_test"),
    "boolq": "dev",
}
NEGATION = (
    r"(?i)\b(?:no|not|never|nobody|nothing|none|nowhere|neither|nor|cannot|without)\b|n['’]t\b"
)


def split(data, name):
    """A set with no test set of its own gives up a random quarter."""
    frame, fields = english(data, name)
    if name in TESTS:
        label = pl.col(ENGLISH[name][2]).cast(pl.String)
        test = load(data, f"audit/{name}/{TESTS[name]}").select(*fields, label=label)
    else:
        held = np.random.default_rng(0).random(len(frame)) < 0.25
        frame, test = frame.filter(~held), frame.filter(held)
    return *(part.drop_nulls() for part in (frame, test)), fields


def costs(data, names):
    header(
        "Set",
        "Rows edited",
        "Negations kept",
        "As it is",
        "Masked",
        "Recommended",
        "Its change",
        "Edited stories left",
        "Outcome",
    )
    for name in names:
        train, test, fields = split(data, name)
        result = tellword.repair(train, fields, "label")
        frame, use = result.frame, result.recommended["use"]
        before, after = (
            sum(frame[field + suffix].str.count_matches(NEGATION).sum() for field in fields)
            for suffix in ("", "_masked")
        )
        (plain,) = accuracies(frame, fields, [test])
        (masked,) = accuracies(frame, fields, [test], "_masked") if result.edited_rows else (plain,)
        chosen = masked if use == "masked" else plain
        if use in ("weights", "subset"):
            weights = frame[result.recommended["columns"][0]].cast(pl.Float64).to_numpy()
            (chosen,) = accuracies(frame, fields, [test], weights=weights)
        edited = {story["id"] for story in result.stories if story["remedy"] != "reweight"}
        left = "; ".join(story["title"] for story in result.left if story["id"] in edited)
        shares = f"{result.edited_rows / len(frame):.0%}", f"{after / max(before, 1):.1%}"
        changes = f"{plain:.1f}", f"{masked - plain:+.1f}", use or "none", f"{chosen - plain:+.1f}"
        check_headline(result)
        row(name, *shares, *changes, left, result.recommended["outcome"])


def other_headlines(data):
    """The sets of choices, of tags and in other languages, with the trial's own accuracies."""
    header("Set", "As it is", "Recommended", "Its accuracy", "Outcome")
    runs = {f"choices/{name}": flags for name, flags in CHOICES.items()} | OTHERS
    for name, flags in runs.items():
        try:
            result = tellword.repair(data / f"{name}.jsonl.gz", **flags)
        except tellword.TellwordError as refusal:
            row(name, "", "", "", f"refused: {refusal}")
            continue
        check_headline(result)
        overall = {entry["training"]: entry["all"]["accuracy"] for entry in result.comparison}
        before, after = (
            percent(overall.get(way), 1) for way in ("original", result.recommended["use"])
        )
        row(name, before, result.recommended["use"] or "none", after, result.recommended["outcome"])


def slurs(data):
    """The words that are model-labelled as genuine include the common slurs."""
    frame = tellword.repair(load(data, "audit/hatexplain/train"), "text", "label").frame
    words = load(data, "verdicts/words").filter(set="hatexplain", spurious=False)["word"]
    before, after = (
        Counter(re.findall(r"\w+", " ".join(frame[c]))) for c in ("text", "text_masked")
    )
    header("Genuine words of hatexplain", "Uses", "Kept", "Words that lost any")
    lost = [word for word in words if after[word] < before[word]]
    kept = sum(min(before[word], after[word]) for word in words)
    row(
        len(words),
        total := sum(before[word] for word in words),
        f"{kept / total:.1%}",
        ", ".join(lost),
    )


if __name__ == "__main__":
    given = arguments(__doc__, sets=",".join(name for name in ENGLISH if "," not in name))
    slurs(given.data)
    other_headlines(given.data)
    costs(given.data, given.sets.split(","))
