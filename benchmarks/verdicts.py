"""Verdicts against labelled words, people's edits and planted themes; each set's first stories."""

import zlib
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
from common import arguments, header, load, plant, row, tells, two_class_sst, without_probes
from sets import ENGLISH, LABELLED, english, labelled_words
from sklearn.metrics import roc_auc_score
from themes import DEVELOPMENT, HELD_OUT
from word_labels import all_examples, feature_names, fit

from tellword.auditing.form_alone import form_alone
from tellword.auditing.judging import chance
from tellword.auditing.reading import read_data
from tellword.options.auditing import StudyOptions
from tellword.text.tokens import Tokeniser, count_words, positions


def against_words(given):
    """Each set is audited with weights that were fitted on the other sets alone."""
    sets, shipped = all_examples(given.data, given.judge), dict(chance.fitted_weights())
    ways = {"core": None} | ({"judged": True} if given.judge else {})
    header("Set", "Findings", "Spurious", "Strength alone", *ways, "Genuine words called suspect")
    scores = []
    for name in [*LABELLED, "ag_news, codes"]:
        others = [own for other, own in sets.items() if other != name.partition(",")[0]]
        chance.fitted_weights().update(
            {w: fit(others, feature_names(sets, w != "core")) for w in ways}
        )
        labels, aucs = labelled_words(given.data, name), []
        runs = [
            without_probes(*english(given.data, name), judge=judge).findings
            for judge in ways.values()
        ]
        for findings in runs:
            led = [f for f in findings if f.words and f.words[0] in labels]
            truth = [labels[f.words[0]] for f in led]
            aucs.append(roc_auc_score(truth, [f.suspicion for f in led]))
        genuine = [(w, f.verdict) for f in runs[0] for w in f.words if labels.get(w) is False]
        accused = {word for word, verdict in genuine if verdict == "suspect"}
        scores.append([roc_auc_score(truth, [-f.z for f in led]), *aucs])
        cells = (f"{score:.2f}" for score in scores[-1])
        row(name, len(led), sum(truth), *cells, f"{len(accused)} of {len(dict(genuine))}")
    row("Mean, without codes", "", "", *(f"{m:.2f}" for m in np.mean(scores[:-1], axis=0)), "")
    chance.fitted_weights().update(shipped)


def against_edits(given):
    """A concept is signal if people changed its words to flip the label (paired z > 3)."""
    pairs = load(given.data, "audit/cad_sentiment/paired_train").sort("pair_id", "label")
    vocabulary, counts = count_words(pairs["text"], Tokeniser())
    findings, half = (
        without_probes(*english(given.data, "imdb")).findings,
        int(not given.development),
    )
    concepts = [
        f for f in findings if f.kind == "concept" and zlib.crc32(f.id.encode()) % 2 == half
    ]
    signal = []
    for finding in concepts:
        ids = positions(vocabulary, finding.words)
        has = counts[:, ids[ids >= 0]].sum(axis=1) > 0
        change = (has * np.where(pairs["label"] == finding.label, 1, -1)).reshape(-1, 2).sum(axis=1)
        signal.append(change.sum() / max(1, np.linalg.norm(change)) > 3)
    header("Concepts", "Changed by people", "AUC of suspicion", "AUC of strength alone")
    scores = ([-f.suspicion for f in concepts], [f.z for f in concepts])
    row(len(concepts), sum(signal), *(roc_auc_score(signal, score) for score in scores))


def against_themes(given):
    """A theme counts if a finding that names three of its words is in the first three suspects."""
    tasks = {"SST, two classes": (two_class_sst(given.data), ["text"])}
    tasks |= {name: english(given.data, name) for name in ("ag_news", "hatexplain", "sarcasm")}
    themes = list((DEVELOPMENT if given.development else HELD_OUT).items())[: given.themes]
    header("Task", "Themes", "In 4% of rows", "In 15%", "Missed")
    for name, (frame, fields) in tasks.items():
        classes, missed = sorted(set(frame["label"])), {0.04: [], 0.15: []}
        for number, (theme, words) in enumerate(themes):
            label, rng = classes[number % len(classes)], np.random.default_rng(number)
            for share, own in missed.items():
                result = without_probes(plant(frame, words, share, label, rng, fields[-1]), fields)
                first = {story.id for story in result.stories[:3] if story.verdict == "suspect"}
                shown = (f for f in result.findings if f.story in first and f.label == label)
                own += [] if any(len({*f.words} & {*words}) >= 3 for f in shown) else [theme]
        recalls = (f"{1 - len(own) / len(themes):.0%}" for own in missed.values())
        row(name, len(themes), *recalls, "; ".join(", ".join(own) for own in missed.values()))


def first_stories(given):
    header("Set", "Findings", "Suspect stories", "Alone", "Majority", "The first three")
    for name in ENGLISH:
        result = without_probes(*english(given.data, name))
        titles = [story.title for story in result.stories if story.verdict == "suspect"]
        accuracies = (
            f"{100 * a:.0f}" for a in (result.shortcut_accuracy, result.stories[0].majority)
        )
        row(name, len(result.findings), len(titles), *accuracies, "; ".join(titles[:3]))


def mixed_pairs(given):
    """Two classes are drawn from one corpus, by its labels, or each from a corpus of its own."""
    names = "imdb sst3 ag_news banking77 snips trec hatexplain toxic_comments hateval".split()
    names += ["movie_sentences", "cad_sentiment", "yelp_hat"]
    corpora = {name: english(given.data, name) for name in names}
    rng, answers = np.random.default_rng(0), {False: [], True: []}

    def drawn(name, label=None):
        frame, fields = corpora[name]
        texts = (frame if label is None else frame.filter(label=label))[fields[-1]].drop_nulls()
        return texts.sample(min(len(texts), 600), seed=0)

    def answer(first, second):
        labels = ["a"] * len(first) + ["b"] * len(second)
        frame = pl.DataFrame({"text": pl.concat([first, second]), "label": labels})
        data = read_data(StudyOptions(frame, "text", "label"))
        return form_alone(data.corpus, data.tasks[0], 0)["mixed_sources"]

    for name in names:
        labels = corpora[name][0]["label"].unique(maintain_order=True)
        pairs = list(combinations(labels, 2))
        for place in rng.permutation(len(pairs))[:4]:
            answers[False].append((name, answer(*(drawn(name, own) for own in pairs[place]))))
    for pair in combinations(names, 2):
        if set(pair) != {"imdb", "cad_sentiment"}:  # The second was drawn from the first.
            answers[True].append((" and ".join(pair), answer(*map(drawn, pair))))
    header("Corpora", "Pairs", "Right", "Cannot tell", "Wrong", "Which")
    for truth, own in answers.items():
        counts = (sum(said is value for _, said in own) for value in (truth, None, not truth))
        wrong = "; ".join(name for name, said in own if said is (not truth))
        row("two" if truth else "one", len(own), *counts, wrong)


def renamed(given):
    header("Set", "Verdicts that change when the text columns are renamed")
    for name in ENGLISH:
        frame, fields = english(given.data, name)
        frame, names = (
            frame.sample(min(len(frame), 4_000), seed=0),
            {field: f"c{ord(field[0])}{field[::-1]}" for field in fields},
        )
        runs = tells(frame, fields), tells(frame.rename(names), list(names.values()))
        before, after = (Counter((f.title, f.label, f.verdict) for f in own) for own in runs)
        row(name, (before - after).total())


PARTS = {
    "mixed": mixed_pairs,
    "renamed": renamed,
    "words": against_words,
    "edits": against_edits,
    "themes": against_themes,
    "stories": first_stories,
}

if __name__ == "__main__":
    given = arguments(__doc__, only=",".join(PARTS), themes=24, judge=False, development=False)
    for part in given.only.split(","):
        PARTS[part](given)
