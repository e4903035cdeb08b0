"""How much of the accuracy that a shortcut costs a TF-IDF model comes back after repair."""

import numpy as np
from common import arguments, header, load, plant, row, two_class_sst
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from themes import DEVELOPMENT, HELD_OUT

import tellword


def accuracies(train, fields, tests, suffix="", weights=None):
    """Test sets are read as they are, whichever columns the model was trained on."""
    readers = {field: TfidfVectorizer().fit(train[field + suffix]) for field in fields}

    def features(frame, suffix=""):
        return sparse.hstack([r.transform(frame[f + suffix]) for f, r in readers.items()])

    model = LogisticRegression(max_iter=1000).fit(features(train, suffix), train["label"], weights)
    return [100 * model.score(features(test), test["label"]) for test in tests]


def each_way(train, fields, tests):
    frame = tellword.repair(train, fields, "label").frame
    return {
        "As it is": accuracies(frame, fields, tests),
        "Masked text": accuracies(frame, fields, tests, "_masked"),
        "Weights": accuracies(frame, fields, tests, weights=frame["tellword_weight"].to_numpy()),
        "Subset": accuracies(frame.filter("tellword_keep"), fields, tests),
    }


def planted(data, themes, split):
    train, test = two_class_sst(data), two_class_sst(data, split)
    runs = []
    for number, words in enumerate(themes.values()):
        rng = np.random.default_rng(number)
        label, other = ["positive", "negative"][:: 1 if number % 2 else -1]
        tests = [plant(test, words, 0.15, other, rng), test]
        scores = each_way(plant(train, words, 0.15, label, rng), ["text"], tests)
        runs.append({"Never planted": accuracies(train, ["text"], tests)} | scores)
    means = {name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}
    best, worst = means["Never planted"][0], means["As it is"][0]
    header("Trained on", "Reversed test", "Won back", "Plain test")
    for name, (reversed_, plain) in means.items():
        row(name, f"{reversed_:.1f}", f"{(reversed_ - worst) / (best - worst):.0%}", f"{plain:.1f}")


def natural(data):
    cad = [f"cad_nli/{part}_test" for part in ("original", "revised_hypothesis", "revised_premise")]
    for train, names in [
        ("snli/train", ["snli/test", "snli/test_hard", *cad[1:]]),
        ("cad_nli/original_train", cad),
    ]:
        header(f"Trained on {train}", *names)
        tests = [load(data, f"audit/{name}") for name in names]
        for way, scores in each_way(
            load(data, f"audit/{train}"), ["premise", "hypothesis"], tests
        ).items():
            row(way, *(f"{score:.1f}" for score in scores))


if __name__ == "__main__":
    given = arguments(__doc__, development=False)
    planted(given.data, *((DEVELOPMENT, "dev") if given.development else (HELD_OUT, "test")))
    if not given.development:
        natural(given.data)
