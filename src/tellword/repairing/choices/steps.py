"""The steps of a repair of choices, in their order."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tellword.asking.training import OwnTrainer
from tellword.auditing.findings import Finding
from tellword.auditing.study import Study
from tellword.base.errors import Notice
from tellword.base.parts import Parts
from tellword.repairing.account import shortfalls
from tellword.repairing.choices import balancing
from tellword.repairing.choices.account import Account, advise
from tellword.repairing.choices.before_after import retrain
from tellword.repairing.choices.difficulty import difficulty
from tellword.repairing.choices.shuffling import shuffle
from tellword.repairing.choices.tables import repaired_table
from tellword.repairing.columns import KEEP, WEIGHT
from tellword.repairing.result import RepairOutput
from tellword.repairing.shortcuts import Shortcut, presence
from tellword.stats.choice_tally import CHOSEN
from tellword.stats.items import ItemRuns
from tellword.tables.choices.order_dependence import items_that_stay
from tellword.text.corpus import Corpus

_REWEIGHT = "An edited option might no longer be the one that was chosen"
_SHUFFLE = "The options can stand in any order"


def repair_choices(
    study: Study,
    test: Corpus | None,
    findings: list[Finding],
    named_words: list[Shortcut],
    may_shuffle: bool,
    trainer: OwnTrainer | None,
    seed: int,
) -> tuple[RepairOutput, list[Notice]]:
    corpus, won = study.corpus, study.targets == CHOSEN
    items = ItemRuns(corpus.data.facts["item"])
    # Where most items must keep their order, only weights can even out a position.
    most_move = may_shuffle and bool(items_that_stay(corpus.data, items).mean() < 0.5)
    shortcuts = [_of_finding(study, f, most_move) for f in sorted(findings, key=lambda f: -f.z)]
    shortcuts += [replace(s, remedy="reweight", why=_REWEIGHT, words=()) for s in named_words]
    present = presence(shortcuts, corpus)
    contested = np.flatnonzero(np.diff(balancing.leads_of(present, items, won).indptr))
    shortcuts, present = [shortcuts[at] for at in contested], present[:, contested]

    places = [at for at, each in enumerate(shortcuts) if each.remedy == "reweight"]
    balanced, cues = [shortcuts[at] for at in places], present[:, places]
    if any(each.cue.aspect == "length" for each in balanced):
        cues = sparse.hstack([balancing.ways_of_length(corpus), cues], format="csc")
    leads = balancing.leads_of(cues, items, won)
    weights, keep = balancing.item_weights(leads), balancing.item_subset(leads, seed)
    comparison = retrain(study, test, balanced, weights, keep, trainer, seed)

    corpora = [corpus, test] if test else [corpus]
    columns = difficulty(study, balanced, corpora, seed)
    columns[0] = {WEIGHT: weights, KEEP: keep} | columns[0]
    shuffles = [
        shuffle(own.data, values.get(KEEP), seed) if may_shuffle else None
        for own, values in zip(corpora, columns, strict=True)
    ]
    tables = list(map(repaired_table, [own.data for own in corpora], columns, shuffles))
    account = Account(study, weights, keep, shuffles[0])
    outcome = RepairOutput(
        recommended=advise(comparison, bool(balanced)),
        stories=account.treatments(shortcuts, present),
        left=None,
        edited_rows=0,
        repaired=[account.describe(each, present[:, [at]]) for at, each in enumerate(shortcuts)],
        comparison=comparison,
        baselines=account.baselines(),
        _tables=[Parts([table]) for table, _ in tables],
    )
    notices = [notice for _, own in tables for notice in own]
    # That no text is edited, or that only the order changes, is no shortfall here.
    lacks = shortfalls(outcome["repaired"], [], comparison) if shortcuts or not may_shuffle else []
    return outcome, notices + lacks


def _of_finding(study: Study, finding: Finding, may_shuffle: bool) -> Shortcut:
    found, cue, _ = study.evidence[finding.id]
    moves = may_shuffle and cue.aspect == "position"
    return Shortcut(
        id=finding.id,
        story=str(finding.story),
        title=finding.title,
        family=study.causes[finding.id].family,
        cue=cue,
        label=found.label,
        lift=float(found.excess / found.rows),
        remedy="shuffle" if moves else "reweight",
        why=_SHUFFLE if moves else _REWEIGHT,
    )
