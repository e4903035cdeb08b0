"""The search for terms, and the effects that depend on it. Each truth is planted here."""

import numpy as np
import polars as pl
import pytest
from helpers import noise_texts, with_suffix
from made_up_effects import ROWS, assert_near, estimate
from scipy import sparse, special

from tellword.causal.characters import read_characters
from tellword.causal.terms.forms import Above, AnyOf, Material, Number, any_of, columns_of
from tellword.causal.terms.regression import TermRegression
from tellword.causal.terms.search import find_terms
from tellword.stats.regression import Residualiser


def search(outcome, seed=0, rows=3_000):
    rng = np.random.default_rng(seed)
    flags, numbers = rng.random((rows, 300)) < 0.08, rng.normal(size=(rows, 3))
    flags[:, 7] = rng.random(rows) < 0.003
    material = Material(sparse.csr_array(flags, dtype=np.float32), numbers, 3)
    t = (rng.random(rows) < 0.5) * 1.0
    y = t + outcome(flags, numbers) + rng.normal(size=rows)
    return find_terms(material, t, y, numbers, None).terms


def test_after_any_additions_and_removals_the_fit_is_that_of_least_squares():
    rng = np.random.default_rng(0)
    flags, numbers = rng.random((400, 12)) < 0.3, rng.normal(size=(400, 2))
    material = Material(sparse.csr_array(flags, dtype=np.float32), numbers, 2)
    y = flags @ rng.normal(size=12) + rng.normal(size=400)
    regression = TermRegression(material, y, Residualiser(numbers))
    for _ in range(60):
        added = [any_of(flag) for flag in rng.choice(12, rng.integers(3), replace=False)]
        removed = [term for term in regression.fit.terms if rng.random() < 0.2]
        regression.accept(regression.trial(added, removed))
        x = np.column_stack([np.ones(400), numbers, columns_of(regression.fit.terms, material)])
        expected = y - x @ np.linalg.lstsq(x, y)[0]
        assert regression.residual == pytest.approx(expected, abs=1e-3)


def test_two_groups_that_add_up_are_told_apart_and_a_rare_word_joins_its_own():
    found = search(lambda has, _: 2 * has[:, :4].any(axis=1) + 2 * has[:, 4:8].any(axis=1))
    assert set(found) == {any_of(0, 1, 2, 3), any_of(4, 5, 6, 7)}


def test_words_that_each_add_are_not_merged():
    assert set(search(lambda has, _: 2 * has[:, :3].sum(axis=1))) == set(map(any_of, range(3)))


def test_products_slopes_and_steps_are_found():
    found = search(lambda has, x: x[:, 0] * x[:, 1] + 2 * has[:, 9] * x[:, 0] + (x[:, 2] > 0.5))
    assert {(Number(0), Number(1)), (Number(0), AnyOf((9,)))} < set(found)
    (step,) = (term[0] for term in found if isinstance(term[0], Above))
    assert (step.column, step.cut) == (2, pytest.approx(0.5, abs=0.03))


def test_noise_rarely_gives_a_term():
    assert sum(bool(search(lambda *_: 0, seed, 500)) for seed in range(20)) <= 4


def test_marks_that_deleting_a_word_would_change_are_left_out_of_edited_texts():
    texts = pl.Series(["Fine, thanks!", "is it OK?? 😀"] * 5)
    whole, edited = (read_characters(texts, is_edited) for is_edited in (False, True))
    has = dict(zip(whole.mark_names, whole.marks.toarray()[:2].T.tolist(), strict=True))
    assert has["“,”"] == has["a capital at the start"] == [1, 0]
    assert has["several “?”"] == has["“😀”"] == has["two capitals in a row"] == [0, 1]
    assert "“,”" in edited.mark_names and "a capital at the start" not in edited.mark_names


@pytest.mark.parametrize("kind", ["groups", "punctuation", "casing", "length", "product", "slope"])
def test_the_default_model_removes_a_confounder_that_is_no_sum_of_words(kind):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"text": noise_texts(ROWS, rng), "x": rng.normal(size=ROWS)})
    frame, has = frame.with_columns(v=rng.normal(size=ROWS)), rng.random((6, ROWS)) < 0.3
    x, z, text = frame["x"].to_numpy(), has[0], pl.col("text")
    if kind == "groups":
        for rows, word in zip(has, "tennis golf hockey violin piano flute".split(), strict=True):
            frame = with_suffix(frame, rows, word)
        z = has[:3].any(axis=0) * 1.0 + has[3:].any(axis=0)
    elif kind == "punctuation":
        frame = with_suffix(frame, z, "?")
    elif kind == "casing":
        frame = frame.with_columns(
            pl.when(pl.Series(z)).then(text.str.to_uppercase()).otherwise(text)
        )
    elif kind == "length":
        z = frame["text"].str.len_chars().to_numpy() > 80
    elif kind == "product":
        z = x * frame["v"].to_numpy() / 2
    else:
        frame, z = with_suffix(frame, z, "tennis"), x * (z - 0.5)
    t = rng.random(ROWS) < special.expit(1.5 * (z - z.mean()))
    frame = frame.with_columns(t=t, y=t + 4 * z + rng.normal(size=ROWS))
    result = estimate(frame, covariate={"product": ["x", "v"], "slope": "x"}.get(kind), folds=2)
    assert result.unadjusted > 1.7 and result.trusted and result.se < 0.09
    assert_near(result, 1)
