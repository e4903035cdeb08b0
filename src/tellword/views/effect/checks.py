"""What `trusted` has checked, and what no check can see, in plain words."""

from collections import Counter, defaultdict

from tellword.base.wording import count, sentences, series
from tellword.causal.entries import Check
from tellword.causal.result import EffectResult
from tellword.views.blocks import Paragraph, Section, TableBlock, Tone, Toned

# For each check, what is true if it passed.
_CLAIMS = {
    "overlap": "rows have counterparts in the other arm",
    "lost-rows": "the rows that were left out are like the others",
    "leak": "no word that may report the outcome moves the answer",
    "stronger-reader": "a stronger reader finds no more confounding",
    "unseen-balance": "the arms match on features that the model was not given",
    "placebo-outcome": "a placebo outcome shows no effect",
    "sample": "there are enough clusters and events",
    "missing-outcomes": "few outcomes are missing in a way that can be predicted",
    "property": "adjusting for the whole text changes little",
    "line": "a straight line fits the dose well enough",
    "rest-of-text": "the features hold when further ones are held fixed",
    "placebo-treatment": "a placebo treatment shows no effect",
}
_TONES: dict[str, Tone] = {"passed": "good", "failed": "bad", "not run": "unsure"}


def _claim(check: Check) -> str:
    return _CLAIMS.get(check["name"], check["name"])


def in_brief(result: EffectResult) -> str:
    statuses = Counter(check["status"] for check in result.checks)
    if not result.trusted:
        return f"Not far: it failed {count(max(statuses['failed'], 1), 'check')}, as said above."
    every = (
        "its checks" if statuses["passed"] < 2 else f"all {statuses['passed']} checks that apply"
    )
    return f"It passed {every}."


def in_full(result: EffectResult) -> str:
    passed = [_claim(check) for check in result.checks if check["status"] == "passed"]
    skipped = defaultdict(list)
    for check in result.checks:
        if check["status"] == "not run":
            skipped[check["reason"]].append(_claim(check))
    start = "“Trusted” means that these checks passed" if result.trusted else "Other checks passed"
    return sentences(
        passed and f"{start}: {'; '.join(passed)}.",
        *(f"Not checked: whether {series(claims)} ({why})." for why, claims in skipped.items()),
    )


def blind_spots(result: EffectResult) -> str:
    settings, unseen = result.settings, []
    if not (settings["randomised"] or result.split):
        source = "the text or the covariates" if settings["reads_text"] else "the covariates"
        unseen.append(f"a confounder that leaves little or no trace in {source}")
    if settings["reads_text"] and settings["role"] == "confounder":
        unseen.append("whether the treatment or the outcome subtly shaped the text")
    if "missing outcome" in result.rows["dropped"]:
        unseen.append("outcomes that are missing because of their own value")
    return f"No check can see {', or '.join(unseen)}." * bool(unseen)


def fold(result: EffectResult) -> Section:
    statuses = Counter[str](check["status"] for check in result.checks)
    rows: list[list[str | Toned]] = [
        [
            _claim(check).capitalize() + f" ({check['reason']})" * bool(check["reason"]),
            Toned(check["status"], _TONES[check["status"]]),
        ]
        for check in result.checks
    ]
    return Section(
        "checked",
        "What was checked",
        [Paragraph(blind_spots(result)), TableBlock(["check", "result"], rows)],
        hint=", ".join(f"{statuses[name]} {name}" for name in _TONES if statuses[name]),
        brief=1,
    )
