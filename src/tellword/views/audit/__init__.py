"""How an audit is shown: its first screen, its list of stories, and the details that fold away."""

from functools import partial

from tellword.auditing.entries import OVERLAP
from tellword.auditing.result import AuditResult
from tellword.base.privacy import without_home
from tellword.base.wording import count, percent, short_name
from tellword.views.audit import answer, details, story_list
from tellword.views.audit.stories import Told, told_stories
from tellword.views.blocks import Block, Interactive, Page, TableBlock, Tone, Toned, aside

_ALERTS = ("low-coverage", "synthetic")
_TONES: dict[str, Tone] = {"suspect": "bad", "expected": "good", "unclear": "unsure"}


def page(result: AuditResult) -> Page:
    result.settings |= {"saved_as": without_home(result._saved_as)} if result._saved_as else {}
    stories = told_stories(result)
    suspects = [told for told in stories if told.story.verdict == "suspect"]
    alerts = [warning.message for warning in result.warnings if warning.code in _ALERTS]
    alerts += [details.repeats(entry) for entry in result.hygiene if entry["kind"] == OVERLAP]
    alerts += [f"The gate failed. {reason}" for reason in result.failures[:3]]
    listed = Interactive(
        "audit.html",
        ["marks.js", "search.js", "audit.js"],
        partial(story_list.values, result, stories),
        _in_brief(result, stories),
    )
    return Page(
        result,
        answer.headline(result, suspects),
        [*details.above_the_stories(result), listed, *details.folds(result)],
        subject=short_name(result.settings["data"]),
        tone=answer.tone(result),
        alerts=alerts + answer.let_through(suspects),
        size=answer.size(result),
        trust=answer.trust(result, suspects),
        steps=answer.steps(result, suspects),
    )


def _in_brief(result: AuditResult, stories: list[Told]) -> list[Block]:
    # Most rows lack most tags, so accuracy would say little there.
    has_tags, top = result.task == "multilabel", result.settings["top"]
    rows: list[list[str | Toned]] = [
        [
            Toned(story.verdict, _TONES[story.verdict]),
            told.title,
            told.favours,
            count(story.rows),
            percent(story.gain if has_tags else story.accuracy_alone, 1),
            story.id * (story.verdict == "suspect"),
        ]
        for told in stories[:top]
        for story in [told.story]
    ]
    unit = ">items" if result.task == "choice" else ">rows"
    headers = [
        "verdict",
        "story",
        "favours",
        unit,
        ">explains" if has_tags else ">its cues get",
        "id",
    ]
    more = (
        f"and {count(len(stories) - top, 'more story', 'more stories')}: add --top {len(stories)}, "
        f"or --out report.html for all {len(result.findings):,} findings."
    )
    return [TableBlock(headers, rows, brief=top), aside(more * (len(stories) > top))]
