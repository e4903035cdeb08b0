"""The steps of an audit that depend on its kind of task: repeats, probes, gains and examples."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from tellword.auditing import hygiene, user_predictions
from tellword.auditing.choices import predictions
from tellword.auditing.choices.as_items import in_items, item_rows
from tellword.auditing.choices.baselines import Baselines, take_the_test
from tellword.auditing.choices.gains import ChoiceGains
from tellword.auditing.choices.probe import explain_item
from tellword.auditing.counting import Counted, label_sizes
from tellword.auditing.excerpts import with_example_ids
from tellword.auditing.findings import Finding
from tellword.auditing.gains import Gains
from tellword.auditing.identity import IdentityRates, identity_rates
from tellword.auditing.probes.explaining import Explanation, explain_row
from tellword.auditing.probes.fitting import Probe, run_probes
from tellword.auditing.probes.tags import run_tag_probes
from tellword.auditing.reading import AuditData
from tellword.auditing.study import Study
from tellword.base.errors import Notice
from tellword.options.auditing import StudyOptions
from tellword.stats.scores import Accuracy
from tellword.tasks.tags import PRESENT
from tellword.text.in_parts import tokenised

Explainer = Callable[[int], Explanation]  # Why a probe predicts what it does for one row.
Scored = tuple[list[Study], Accuracy, list[Notice]]  # With the accuracy of the user's model.


@dataclass
class Probed:
    probes: list[Probe] = field(default_factory=list)
    explainers: list[Explainer] = field(default_factory=list)
    baselines: Baselines | None = None
    baseline_intervals: dict[str, list[float]] | None = None
    best_position: int | None = None


@dataclass
class ClassProcedure:
    data: AuditData
    options: StudyOptions

    def repeats(self) -> list[hygiene.Repeats]:
        test = self.data.test
        return hygiene.check(self.data.corpus.parts, test.parts if test else None)

    def probed(self) -> Probed:
        data, found = self.data, Probed()
        for task in data.tasks:
            probes, model = run_probes(
                data.context, task, data.test, self.options.seed, self.options.probe
            )
            found.probes += probes
            found.explainers.append(partial(explain_row, data.context, task, model))
        return found

    def gains(self, study: Study) -> Gains:
        return Gains(study, self.data.test, self.options.seed)

    def shortcut_accuracy(self, studies: list[Study], gains: list[Gains]) -> float | None:
        """What the first label's suspects give alone."""
        suspects = [finding.id for finding in studies[0].findings if finding.verdict == "suspect"]
        return gains[0].alone(suspects).accuracy

    def sizes(self) -> dict[str, int]:
        """How many rows each label has."""
        return {
            name: rows
            for task in self.data.tasks
            for name, rows in zip(
                task.names, label_sizes(self.data.corpus, task).tolist(), strict=True
            )
        }

    def identity(self, studies: list[Study], counted: list[Counted]) -> list[IdentityRates]:
        return [row for pair in zip(studies, counted, strict=True) for row in identity_rates(*pair)]

    def with_model_accuracy(self, studies: list[Study], column: str) -> Scored:
        corpus = self.data.test or self.data.corpus
        study, overall, notices = user_predictions.with_model_accuracy(studies[0], corpus, column)
        return [study], overall, notices

    def in_users_rows(self, study: Study) -> list[Finding]:
        """The findings as they are shown, with the user's own key for each example."""
        findings, data, column = study.findings, study.corpus.data, self.data.columns.id
        return with_example_ids(findings, data.source[column]) if column else findings


class ChoiceProcedure(ClassProcedure):
    def repeats(self) -> list[hygiene.Repeats]:
        corpus, test = self.data.corpus, self.data.test
        items = [own.parts.map(lambda part: item_rows(part.data)) for own in (corpus, test) if own]
        if test is None:
            return hygiene.within(items[0])
        return hygiene.check(*tokenised(items, corpus.tokeniser)[1])

    def probed(self) -> Probed:
        context, (task,) = self.data.context, self.data.tasks
        taken = take_the_test(context, task, self.data.test, self.options.seed)
        explainer = partial(explain_item, context, task, taken.model)
        return Probed(
            [taken.probe], [explainer], taken.baselines, taken.intervals, taken.best_position
        )

    def gains(self, study: Study) -> Gains:
        return ChoiceGains(study, self.data.test, self.options.seed)

    def with_model_accuracy(self, studies: list[Study], column: str) -> Scored:
        corpus = self.data.test or self.data.corpus
        study, overall, notices = predictions.with_model_accuracy(studies[0], corpus, column)
        return [study], overall, notices

    def in_users_rows(self, study: Study) -> list[Finding]:
        findings = in_items(study.findings, study.corpus.data)
        return super().in_users_rows(replace(study, findings=findings))


class TagProcedure(ClassProcedure):
    def probed(self) -> Probed:
        data = self.data
        probes, models = run_tag_probes(
            data.context, data.tasks, data.test, self.options.seed, str(data.columns.tags)
        )
        pairs = zip(data.tasks, models, strict=True)
        return Probed(probes, [partial(explain_row, data.context, *pair) for pair in pairs])

    def shortcut_accuracy(self, studies: list[Study], gains: list[Gains]) -> float | None:
        """The mean over the tags."""
        each = (
            ClassProcedure.shortcut_accuracy(self, [s], [g])
            for s, g in zip(studies, gains, strict=True)
        )
        return float(np.mean([accuracy or 0.0 for accuracy in each]))

    def sizes(self) -> dict[str, int]:
        tags = {task.names[PRESENT] for task in self.data.tasks}
        return {name: rows for name, rows in super().sizes().items() if name in tags}

    def identity(self, studies: list[Study], counted: list[Counted]) -> list[IdentityRates]:
        """One entry for each term, with the share of its rows that has each tag."""
        tags, joined = self.sizes(), dict[tuple[str, str], IdentityRates]()
        for entry in super().identity(studies, counted):
            own = joined.setdefault((entry["field"], entry["term"]), entry | {"rates": {}})
            own["rates"] |= {name: rate for name, rate in entry["rates"].items() if name in tags}
            own["finding"] = own["finding"] or entry["finding"]
        return list(joined.values())


def procedure_for(data: AuditData, options: StudyOptions) -> ClassProcedure:
    kinds = {"classes": ClassProcedure, "choice": ChoiceProcedure, "multilabel": TagProcedure}
    return kinds[data.tasks[0].kind](data, options)
