"""An audit's stories, each with its findings at hand."""

from dataclasses import dataclass

from tellword.auditing.findings import Finding
from tellword.auditing.result import AuditResult
from tellword.auditing.stories import Story
from tellword.base.wording import series, with_words


@dataclass
class Told:
    story: Story
    findings: list[Finding]  # The strongest comes first.

    @property
    def title(self) -> str:
        if (first := self.findings[0]).is_phrase:
            is_named = self.story.title.lower().endswith(first.title.lower())
            return self.story.title + f": {first.title}" * (not is_named)
        return with_words(self.story.title, self.story.words)

    @property
    def favours(self) -> str:
        labels = list(dict.fromkeys(finding.label for finding in self.findings))
        return series(labels) if len(labels) < 3 else f"{len(labels)} classes"


def told_stories(result: AuditResult) -> list[Told]:
    by_id = {finding.id: finding for finding in result.findings}
    return [Told(story, [by_id[name] for name in story.findings]) for story in result.stories]
