"""However a model gives its answers, they are read rightly or refused."""

import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from helpers import codes, coin_frame

import tellword
from tellword import TellwordError

NAMES = ["1", "2", "3"]
SIGNS = ["alpha", "beta", "gamma"]


@pytest.fixture(scope="module")
def frame():
    y = np.arange(300) % 3
    texts = coin_frame(300, 0)["text"] + " " + pl.Series(np.array(SIGNS)[y])
    return pl.DataFrame({"text": texts, "label": np.array(NAMES)[y]})


def chances(texts):
    """It knows each class by its sign, and moves a fifth of its belief to class 2 for a zebra."""
    signs = np.array([[sign in text for sign in SIGNS] for text in texts]) + 0.1
    zebra = 0.2 * np.array([["zebra" in text] for text in texts])
    return (1 - zebra) * signs / signs.sum(axis=1)[:, None] + zebra * [0, 1, 0]


def named(names):
    return lambda texts: [dict(zip(names, own, strict=True)) for own in chances(texts)]


def run(frame, predict, **options):
    return tellword.challenge(frame, "text", "label", words="zebra", predict=predict, **options)


class LikeSetFit:
    """Its columns are in an order of its own, and it has no `classes_`."""

    def predict_proba(self, texts):
        return chances(texts)[:, ::-1]

    def predict(self, texts):
        return [NAMES[at] for at in chances(texts).argmax(axis=1)]


def like_fasttext(texts):
    return [tuple(f"__label__{name}" for name in NAMES)] * len(texts), list(chances(texts))


@pytest.mark.parametrize("model", [LikeSetFit(), chances, like_fasttext])
def test_probabilities_without_plain_names_give_the_same_shift(frame, model):
    expected, found = run(frame, named(NAMES)), run(frame, model)
    assert found.results == expected.results and found.accuracy["as_is"] == 1
    assert found.results[0]["label"] == "2" and found.results[0]["relies"]
    assert ("outputs-matched" in codes(found)) == (model is not like_fasttext)


def test_only_the_top_score_of_three_is_a_class_and_clears_nothing(frame):
    def top(texts):
        return [{"label": NAMES[own.argmax()], "score": own.max()} for own in chances(texts)]

    (found,) = run(frame, top).results
    assert (found["shift"], found["verdict"]) == (0, "cannot tell")


@pytest.mark.parametrize("names", [["3", "1", "2"], ["LABEL_0", "LABEL_1", "LABEL_2"]])
def test_outputs_in_another_order_stop_the_run_with_the_renaming_that_fits(frame, names):
    with pytest.raises(TellwordError) as refusal:
        run(frame, named(names))
    fitting = dict(zip(names, NAMES, strict=True))
    assert all(f'--rename "{name}={own}"' in str(refusal.value) for name, own in fitting.items())
    assert run(frame, named(names), rename=fitting).results == run(frame, named(NAMES)).results


def test_a_model_that_fails_only_on_the_test_set_is_not_taken_for_misordered(frame):
    shifted = frame.with_columns(pl.col("label").shift(1, fill_value="3"), pl.col("text") + " too")
    assert run(frame, named(NAMES), test=shifted).accuracy["as_is"] == 0


@pytest.mark.parametrize("score", [0.0, 0.1, 0.9])
def test_scores_that_do_not_add_up_are_refused(frame, score):
    with pytest.raises(TellwordError, match="add up to"):
        run(frame, lambda texts: [dict.fromkeys(NAMES, score)] * len(texts))


def test_a_file_is_named_by_its_path_and_may_import_late_and_print(frame, tmp_path):
    frame.write_csv(tmp_path / "data.csv")
    (folder := tmp_path / "code").mkdir()
    (folder / "late.py").write_text("def said(text):\n    return '2' if 'zebra' in text else '1'\n")
    (folder / "model.py").write_text(
        "import os\ndef predict(texts):\n    import late\n    os.system('echo asked')\n"
        "    return list(map(late.said, texts))\n"
    )
    flags = "challenge data.csv --words zebra --predict ./code/model.py:predict --json"
    command = [sys.executable, "-P", "-m", "tellword", *flags.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["results"][0]["shift"] == 1 and "asked" in done.stderr
