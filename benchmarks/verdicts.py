"""Verdicts against people's edits of IMDB reviews, and against themes planted in real tasks."""

import zlib

import numpy as np
from common import arguments, header, load, names_theme, plant, row, tells, two_class_sst
from sklearn.metrics import roc_auc_score
from themes import DEVELOPMENT, HELD_OUT

from tellword.text.tokens import Tokeniser, count_words, positions

SENTIMENT = {"positive": "good great enjoyable", "negative": "bad awful boring"}
SARCASM = {"sarcastic": "mocking ironic joke", "not sarcastic": "sincere serious argument"}
STAC = {
    "Question_answer_pair": "question answer yes",
    "Comment": "opinion remark reaction",
    "Acknowledgement": "okay thanks agreed",
    "Continuation": "and also next",
    "Elaboration": "detail specifically example",
    "Q_Elab": "which what question",
    "Result": "so therefore outcome",
    "Contrast": "but however although",
    "Explanation": "because reason why",
    "Clarification_question": "what mean unclear",
    "Parallel": "too same also",
    "Correction": "actually meant mistake",
    "Alternation": "or either otherwise",
    "Narration": "then after later",
    "Conditional": "if unless provided",
    "Background": "while earlier context",
}


def against_edits(data, half):
    """A concept is signal if people changed its words to flip the label (paired z > 3)."""
    pairs = load(data, "audit/cad_sentiment/paired_train").sort("pair_id", "label")
    vocabulary, counts = count_words(pairs["text"], Tokeniser())
    findings = tells(load(data, "audit/imdb/train"), ["text"])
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


def against_themes(data, themes, others):
    sarcasm, stac = load(data, "audit/sarcasm/train"), load(data, "audit/stac/train")
    tasks = [  # The label is about the fields in the last place.
        ("SST, two classes", two_class_sst(data), ["text"], SENTIMENT, len(themes), []),
        ("Sarcasm", sarcasm, ["quote", "response"], SARCASM, others, ["response"]),
        ("STAC", stac, ["arg1", "arg2"], STAC, others, ["arg1", "arg2"]),
    ]
    header(
        "Task",
        "--describe",
        "Themes",
        "First five at 4%",
        "at 15%",
        "Other findings called suspect",
    )
    for name, frame, fields, words, count, about in tasks:
        for describe in (words, {}):
            options, hits = {"describe": describe, "about": about}, {0.04: [], 0.15: []}
            for number, theme in enumerate(list(themes.values())[:count]):
                label, rng = list(words)[number % 2], np.random.default_rng(number)
                for share, found in hits.items():
                    findings = tells(
                        plant(frame, theme, share, label, rng, fields[-1]), fields, **options
                    )
                    suspects = [f for f in findings if f.verdict == "suspect"][:5]
                    found.append(any(names_theme(f, theme, label) for f in suspects))
            plain = [f.verdict == "suspect" for f in tells(frame, fields, **options)]
            recalls = (f"{np.mean(found):.0%}" for found in hits.values())
            row(name, "yes" if describe else "no", count, *recalls, f"{sum(plain)} of {len(plain)}")


if __name__ == "__main__":
    given = arguments(__doc__, others=12, development=False)
    against_edits(given.data, half=0 if given.development else 1)
    against_themes(given.data, DEVELOPMENT if given.development else HELD_OUT, given.others)
