"""`--gold`: a model's labels, corrected by the rows that a person checked."""

import numpy as np
import polars as pl
import pytest
from helpers import codes
from made_up_effects import assert_near, hinting

import tellword
from tellword.views.effect.steps import next_steps

ROWS, CHECKED = 3_000, 500


def study(seed=0, rows=ROWS):
    """The effect of `t` on `y` is 0.3. A model errs in 30% of the treated, and 3% of controls."""
    rng = np.random.default_rng(seed)
    z = rng.random(rows) < 0.4
    t = rng.random(rows) < 0.3 + 0.4 * z
    y = rng.random(rows) < 0.1 + 0.3 * t + 0.4 * z
    is_checked = pl.Series(rng.permutation(rows) < CHECKED * rows / ROWS)
    frame = pl.DataFrame({"t": t * 1, "y": y * 1, "z": z * 1, "row": np.arange(rows)})
    for name in "tyz":
        is_wrong = rng.random(rows) < np.where(t, 0.3, 0.03)
        frame = frame.with_columns(
            pl.Series(f"model_{name}", frame[name].to_numpy() ^ is_wrong),
            pl.when(is_checked).then(name).alias(f"checked_{name}"),
        )
    return frame.with_columns(block=pl.col("row") % 5, site=pl.col("row") // 3, w=1 + frame["z"])


def corrected(frame, labelled, **options):
    names = {name: f"model_{name}" if name in labelled else name for name in "tyz"}
    asked = {"outcome": names["y"], "treatment": names["t"], "covariate": names["z"]}
    gold = [f"model_{name}=checked_{name}" for name in labelled]
    return tellword.effect(frame, **asked | {"gold": gold, "folds": 2} | options)


@pytest.mark.parametrize(
    ("labelled", "options"),
    [
        *((roles, {}) for roles in ("y", "t", "z", "ytz")),
        ("y", {"group": "site"}),
        ("y", {"within": "block"}),
        ("y", {"weight": "w"}),
    ],
)
def test_the_correction_finds_the_truth_that_the_models_labels_hide(labelled, options):
    result = corrected(study(), labelled, **options)
    assert_near(result, 0.3)
    gold = result.gold
    assert gold["rows"] == CHECKED and result.trusted
    low, high = gold["naive_interval"]
    assert "z" in labelled or not low < 0.3 < high
    assert np.ptp(result.interval) <= np.ptp(gold["gold_only_interval"])
    assert tellword.load(result.to_json()).to_html() == result.to_html()


def test_intervals_cover_at_their_stated_rate():
    results = [corrected(study(s, 1_500), "y", model="none") for s in range(60)]
    errors = np.array([(result.estimate - 0.3) / result.se for result in results])
    assert abs(errors.mean()) < 0.4 and 0.75 < errors.std() < 1.25


def test_an_outcome_agrees_with_ppi_python():
    ppi = pytest.importorskip("ppi_py")
    frame = study()
    own = corrected(frame, "y", covariate=None)
    known, rest = frame.drop_nulls("checked_y"), frame.filter(pl.col("checked_y").is_null())
    (x, y, guess), (new, _, new_guess) = (
        (np.column_stack([np.ones(len(part)), part["t"]]), *part["y", "model_y"].to_numpy().T * 1.0)
        for part in (known, rest)
    )
    bounds = np.array(ppi.ppi_ols_ci(x, y, guess, new, new_guess, alpha=0.05, coord=1))[:, 1]
    assert own.interval == pytest.approx(bounds, abs=0.05 * np.ptp(bounds))


@pytest.mark.parametrize("treatment", ["arm", "dose"])
def test_several_arms_and_a_dose_are_corrected(treatment):
    rng = np.random.default_rng(0)
    level = rng.integers(3, size=ROWS)
    dose = level + rng.random(ROWS) * (treatment == "dose")
    y = dose + rng.normal(size=ROWS)
    frame = pl.DataFrame({"arm": np.array(list("abc"))[level], "dose": dose, "model": y + dose})
    frame = frame.with_columns(y=pl.Series(np.where(rng.random(ROWS) < 0.2, y, np.nan)))
    result = tellword.effect(frame, outcome="model", treatment=treatment, gold="model=y")
    for step, contrast in enumerate(result.contrasts if treatment == "arm" else [result], 1):
        assert_near(contrast, step)


def test_rows_that_were_not_drawn_alike_need_their_chances():
    frame = study().with_columns(chance=0.05 + 0.45 * pl.col("model_y"))
    luck = pl.Series(np.random.default_rng(1).random(ROWS))
    frame = frame.with_columns(checked_y=pl.when(luck < pl.col("chance")).then("y"))
    with pytest.raises(tellword.TellwordError, match="--gold-probability"):
        corrected(frame, "y")
    assert_near(corrected(frame, "y", gold_probability="chance"), 0.3)


def test_too_few_checked_rows_are_refused_with_their_count():
    frame = study().with_columns(checked_y=pl.when(pl.col("row") % 250 == 0).then("y"))
    with pytest.raises(tellword.TellwordError, match="12"):
        corrected(frame, "y")


def test_a_refusal_leads_through_its_own_steps_to_the_truth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = hinting(0.5)

    def follow(result):
        return eval(next_steps(result)[0].command, {"tellword": tellword, "frame": frame.drop("z")})

    drawn = follow(tellword.effect(frame.drop("z"), outcome="y", treatment="t", text="text"))
    sheet = pl.read_csv("to-label.csv")
    assert len(sheet) == 200 and {"t", "y"}.isdisjoint(sheet.columns)
    sheet.with_columns(tellword_checked=frame["z"][sheet["tellword_row"]]).write_csv("to-label.csv")
    result = follow(drawn)
    assert_near(result, 1)
    assert result.trusted and "estimate-still-moves" not in codes(result)
