"""For each option of the `space` commands and of reading, a run in which it matters."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter
from scipy import sparse

import tellword
from tellword import ReadOptions
from tellword.concepts.storage import save_space

LETTERS = "abcdefghijkl"
WORDS = [theme + word for theme in LETTERS for word in LETTERS]


def cases(folder):
    """Each is (command, option, base keywords, extra keywords, what the extra ones must do)."""
    folder = Path(folder)
    _write_spaces(folder)
    _write_tables(folder)
    return [*_train(), *_show(), *_score(), *_intrusion(folder), *_convert(), *_reading()]


def _each(command, base, expected, **values):
    return [(command, name, base, {name: value}, expected) for name, value in values.items()]


def _write_spaces(folder):
    """A word's first letter is its theme, but for the messy space."""
    themes = np.eye(12)[np.arange(144) // 12]
    for seed, name in enumerate(["tidy", "judge", "messy"]):
        rng = np.random.default_rng(seed)
        values = themes * rng.uniform(0.6, 1, (144, 1)) + 0.2 * np.roll(themes, 1, axis=1)
        values = rng.permutation(values) if name == "messy" else values
        codes = sparse.csr_array(values.astype(np.float32))
        save_space(tellword.Space(name, pl.Series(WORDS), codes), folder / f"{name}.space")


def _write_tables(folder):
    rng = np.random.default_rng(0)
    for name in ("corpus-a.csv", "corpus-b.csv"):
        texts = [" ".join(rng.choice(WORDS[12 * (i % 4) :][:12], 12)) for i in range(200)]
        other = [" ".join(rng.choice(WORDS[60:100], 12)) for _ in texts]
        pl.DataFrame({"text": texts, "other": other}).write_csv(folder / name)
    (folder / "pairs.csv").write_text("word1,word2,score\naa,ab,9\naa,cc,1\nba,bc,8\nda,ab,2\n")

    rows = [[f"café number {i} was {'good' if i % 2 else 'bad'}", "ab"[i % 2]] for i in range(60)]
    frame = pl.DataFrame(rows, ["text", "label"], orient="row")
    frame.write_csv(folder / "cafes.csv")
    frame.write_parquet(folder / "cafes.parquet")
    frame.rename({"text": "1", "label": "2"}).write_csv(folder / "cafes-numbered.csv")
    frame.with_columns("So, " + pl.col("text")).write_csv(folder / "cafes-quoted.csv")
    with xlsxwriter.Workbook(folder / "cafes.xlsx") as book:
        frame.write_excel(book, "All")
        frame.head(40).write_excel(book, "Some")


def _train():
    common = {"method": "spine", "write": "trained.space", "dims": 8, "rounds": 2}
    corpus, vectors = common | {"corpus": "corpus-a.csv"}, common | {"vectors": "tidy.space"}
    changes = {
        "write": "another.space",
        "corpus": "corpus-b.csv",
        "text": "other",
        "dims": 6,
        "sparsity": 0.5,
        "words": 30,
        "window": 1,
        "rounds": 3,
        "lang": "fr",
        "seed": 1,
    }
    tabs = ReadOptions(separator="tab")
    return [
        *_each("space train", corpus, "changes", **changes),
        *_each("space train", corpus, "warns", read=ReadOptions(sheet="All")),
        *_each("space train", corpus, "refused", vectors="tidy.space"),
        *_each("space train", vectors, "changes", vectors="messy.space", words=100),
        *_each("space train", vectors, "refused", method="nmf"),
        *_each("space train", vectors, "warns", text="text", window=2, read=tabs),
    ]


def _show():
    return _each(
        "space show", {"space": "tidy.space"}, "changes", space="messy.space", word="aa", top=2
    )


def _score():
    base = {"spaces": "messy.space", "judge": "judge.space"}
    changes = {"spaces": "tidy.space", "pairs": "pairs.csv", "judge": "tidy.space", "seed": 1}
    tabs = ReadOptions(separator="tab")
    return [
        *_each("space score", base, "changes", **changes),
        *_each("space score", base, "warns", read=tabs),
        *_each("space score", base | {"pairs": "pairs.csv"}, "refused", read=tabs),
    ]


def _intrusion(folder):
    key, page = folder / "scored-key.json", folder / "scored.html"
    quiz = tellword.space.intrusion(folder / "tidy.space", out=page, key=key, questions=2).quiz
    for judge, answers in {"A": [0, 1], "B": [2, None]}.items():
        sheet = {"format": 1, "quiz": quiz, "judge": judge, "answers": answers}
        (folder / f"answers-{judge}.json").write_text(json.dumps(sheet))
    making = {"spaces": "tidy.space", "out": "quiz.html", "key": "key.json", "questions": 4}
    scoring = {"key": "scored-key.json", "answers": "answers-A.json"}
    another_quiz = {"spaces": "messy.space", "test": "classic", "questions": 2, "seed": 1}
    return [
        *_each("space intrusion", making, "changes", out="other.html", key="other-key.json"),
        # A key is never replaced by that of another quiz, so each of these needs its own.
        *(
            ("space intrusion", name, making, {name: value, "key": f"key-{name}.json"}, "changes")
            for name, value in another_quiz.items()
        ),
        *_each("space intrusion", making, "refused", answers="answers-A.json"),
        *_each("space intrusion", scoring, "changes", answers="answers-B.json"),
        *_each("space intrusion", scoring, "warns", test="classic", questions=5, seed=1),
        *_each("space intrusion", scoring, "refused", spaces="tidy.space", out="quiz.html"),
    ]


def _convert():
    base = {"space": "tidy.space", "write": "converted.space"}
    return [
        *_each("space convert", base, "changes", space="messy.space", write="converted.vec"),
        *_each("space convert", base, "refused", to="pickle"),
    ]


def _reading():
    def through_audit(data, expected, columns=("text", "label"), **values):
        base = {"data": data, "text": columns[0], "label": columns[1]}
        return [
            ("audit", name, base, {"read": ReadOptions(**{name: value})}, expected)
            for name, value in values.items()
        ]

    return [
        *through_audit("cafes.csv", "changes", encoding="cp1252"),
        *through_audit("cafes.csv", "refused", format="jsonl", separator=";"),
        *through_audit("cafes.csv", "warns", sheet="All"),
        *through_audit("cafes-quoted.csv", "refused", quoting=False),
        *through_audit("cafes-numbered.csv", "changes", ("1", "2"), header=False),
        *through_audit("cafes.csv", "warns", decimal="comma", dates="day-first", lists="tags"),
        *through_audit("cafes.csv", "warns", missing="-99", not_missing="99"),
        *through_audit("cafes.xlsx", "changes", sheet="Some"),
        *through_audit("cafes.parquet", "warns", encoding="utf-8", separator=";", header=False),
    ]
