"""A study is what was found for one task: its findings, and the evidence behind each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tellword.auditing.adjustment import share_left
from tellword.auditing.counting import Counted
from tellword.auditing.discovery import Association, OfTags, discover, selection_of
from tellword.auditing.examples import example_rows
from tellword.auditing.findings import WORDS_SHOWN, Finding, finding_id
from tellword.auditing.form_alone import FormAlone
from tellword.auditing.merging import merge
from tellword.auditing.word_leans import WordLeans
from tellword.base.errors import Notice, TellwordError, listing
from tellword.cues.base import Context, Cue
from tellword.cues.word_sets import word_ids_of
from tellword.tasks.base import Task
from tellword.text.corpus import Corpus

_LARGE_ROWS, _MOST_MERGED = 250_000, 5_000


@dataclass(frozen=True)
class Cause:
    """Why some findings predict the label. It has a `reason` only if it is suspect."""

    family: str
    key: str
    title: str = ""  # With none, a story takes the title of its strongest finding.
    reason: str | None = None
    is_by_other_rows: bool = False  # Whether the reason is that it fails in other rows.
    passage: tuple[str, ...] = ()  # The set phrase in which a word stands, if that is the cause.
    own: "Cause | None" = None  # A finding's own cause, where its story gathers many.
    part: str = ""  # Tells apart the stories of one cause.


class TaskKind(NamedTuple):
    """See `judging.task_kind`."""

    name: str = "plain"
    abusive: frozenset[str] = frozenset()  # The classes of abuse, in a task of that kind.


class Evidence(NamedTuple):
    association: Association
    cue: Cue
    word_ids: np.ndarray  # The words that lean to its label, strongest first, or a phrase's words.


@dataclass(frozen=True)
class Study:
    context: Context
    task: Task
    leans: WordLeans
    tests: int
    findings: list[Finding]
    evidence: dict[str, Evidence]  # By the finding's id.
    present: sparse.csc_array  # The rows of `corpus.sample(SAMPLE_ROWS)`, by `evidence`'s cues.
    notices: list[Notice]
    causes: Mapping[str, Cause] = field(default_factory=dict)  # By id, once they are judged.
    kind: TaskKind = TaskKind()  # noqa: RUF009
    form: FormAlone | None = None

    @property
    def is_mixed(self) -> bool:
        """Whether the classes come from different sources."""
        return bool(self.form and self.form["mixed_sources"])

    @property
    def corpus(self) -> Corpus:
        return self.context.corpus

    @property
    def targets(self) -> np.ndarray:
        return self.task.targets(self.corpus.data)

    @property
    def associations(self) -> list[Association]:
        """In the order of the findings."""
        return [self.evidence[finding.id].association for finding in self.findings]


def find_findings(
    context: Context, task: Task, counted: Counted, tasks: int = 1, of_tags: OfTags | None = None
) -> Study:
    """Test the cues, merge those that say the same, and describe the rest. None is judged yet."""
    corpus, leans = context.corpus, WordLeans(counted)
    found, tests = discover(corpus, task, counted, tasks, of_tags)
    notices = []
    if (corpus.size > _LARGE_ROWS or corpus.data.items) and len(found) > _MOST_MERGED:
        message = (
            f"With this many rows, {len(found):,} cues are significant. The {_MOST_MERGED:,} that "
            "say most about the label were merged into findings; the rest are left out."
        )
        notices.append(Notice("findings-capped", message))
        found = sorted(found, key=lambda each: (-round(each.z, 6), each.key))[:_MOST_MERGED]
    found, present = merge(found, corpus, task, leans)
    cues = selection_of(found).spelled_out(corpus)
    evidence = [
        Evidence(each, cue, leans.leaning_words(each) if each.is_words else ids)
        for each, cue, ids in zip(found, cues, word_ids_of(cues, corpus.vocabulary), strict=True)
    ]
    examples = example_rows(found, [e.word_ids[:WORDS_SHOWN] for e in evidence], corpus, task)
    corpus = corpus.holding(np.concatenate([np.zeros(0, int), *examples]))
    left = share_left(found, present, corpus, task)
    vocabulary, base_rates = corpus.vocabulary.to_numpy(), counted[0][1].base_rates

    def describe(own: Evidence, rows: np.ndarray, left: float) -> Finding:
        each, shown = own.association, vocabulary[own.word_ids[:WORDS_SHOWN]].tolist()
        return Finding(
            id=finding_id(each, task.names),
            kind=own.cue.kind,
            field=each.field,
            fields=list(own.cue.fields),
            label=task.names[each.label],
            title=own.cue.title(shown),
            words=shown,
            rows=each.rows,
            rate=each.hits / each.rows,
            base_rate=float(base_rates[each.label]),
            expected_rate=float((each.hits - each.excess) / each.rows),
            z=each.z,
            q=float(each.q),
            examples=corpus.data.rows[corpus.at(rows)].tolist(),
            merged=[finding_id(other, task.names) for other in each.merged],
            merged_titles=[merged_title(other, vocabulary) for other in each.merged],
            left_after_adjustment=left,
            cue=own.cue,
        )

    findings = list(map(describe, evidence, examples, left.tolist()))
    by_id = {finding.id: own for finding, own in zip(findings, evidence, strict=True)}
    return Study(
        replace(context, corpus=corpus), task, leans, tests, findings, by_id, present, notices
    )


def merged_title(each: Association, vocabulary: np.ndarray) -> str:
    """A concept's number would say nothing, so some of its words stand for it."""
    is_concept = each.traits.is_theme and len(each.word_ids) > 1
    return ", ".join(vocabulary[each.word_ids[:4]]) if is_concept else each.cues.title(each.index)


def locate(findings: list[Finding], ids: list[str]) -> list[Finding]:
    """The findings with these ids, or in the stories that have them.

    The id of a merged cue leads to the finding that it joined. Ids may be joined by a plus sign.
    """
    ids = [name for joined in ids for name in joined.split("+")]
    known = {name for finding in findings for name in finding.names}
    former = set(ids) - known
    known |= {name for finding in findings for name in finding.former_stories}
    if missing := [name for name in ids if name not in known]:
        raise TellwordError(
            f"No finding has the id {listing(missing)}. Take ids from an audit of the same data "
            "with the same flags: its report and its JSON show them."
        )
    return [
        finding
        for finding in findings
        if finding.names.intersection(ids) or former & finding.former_stories
    ]
