"""The words that lead findings, with their labels and with what a verdict knows about them."""

import numpy as np
from sets import LABELLED, english, labelled_words
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from tellword.auditing.judging.chance import features
from tellword.auditing.judging.opinions import question, terms_of
from tellword.auditing.judging.profiles import profiles_of
from tellword.auditing.reading import read_data
from tellword.auditing.steps import count_candidates
from tellword.auditing.study import find_findings
from tellword.encoders.questions import answer, judge_of
from tellword.options.auditing import StudyOptions


def examples(data, name, judge=None):
    """For each finding whose first word has a label: its features, and whether that is spurious."""
    frame, fields = english(data, name)
    labels = labelled_words(data, name)
    with threadpool_limits(1, "blas"):
        read = read_data(StudyOptions(frame, fields, "label"))
        study = find_findings(read.context, read.tasks[0], count_candidates(read)[0])
    profiles = [
        p for p in profiles_of(study, {})[0] if p.finding.words[:1] and p.finding.words[0] in labels
    ]
    said = [None] * len(profiles)
    if judge:
        asked = [question(terms_of(p.finding, study), p.label, study.task.names) for p in profiles]
        said = answer(judge_of(judge, None), asked)
    return [
        (features(p, s), p.finding, labels[p.finding.words[0]])
        for p, s in zip(profiles, said, strict=True)
    ]


def all_examples(data, judge=None):
    return {name: examples(data, name, judge) for name in LABELLED}


def fit(sets, names):
    """The weights of the features `names`. Each set, and each side of it, counts about equally."""
    x, y, weights = [], [], []
    for own in sets:
        sides = np.bincount([spurious for _, _, spurious in own], minlength=2)
        for values, _, spurious in own:
            x.append([values[name] for name in names])
            y.append(spurious)
            weights.append(25 / max(sides[int(spurious)], 10))
    model = LogisticRegression(max_iter=1000).fit(x, y, weights)
    return {"constant": float(model.intercept_[0])} | dict(
        zip(names, model.coef_[0].tolist(), strict=True)
    )


def feature_names(sets, judged):
    names = next(iter(sets.values()))[0][0]
    return [name for name in names if name != "constant" and (judged or name != "judged")]
