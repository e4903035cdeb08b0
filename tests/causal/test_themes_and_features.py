"""Text as the outcome, and the features of a text: against planted effects and pyfixest."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from helpers import codes, noise_texts, with_suffix

import tellword
from tellword import TellwordError
from tellword.causal.searching import splits

FRUIT = "mango banana peach grape cherry melon pear plum apricot strawberry pineapple".split()
SPORTS = "tennis golf hockey soccer rugby cricket".split()


def answers(seed, rows=400, shares=(0.1, 0.45)):
    """An experiment in which each arm names a fruit in its own share of answers."""
    rng = np.random.default_rng(seed)
    t = np.arange(rows) % len(shares)
    frame = pl.DataFrame({"text": noise_texts(rows, rng), "t": t, "x": rng.normal(size=rows)})
    return with_suffix(frame, rng.random(rows) < np.array(shares)[t], rng.choice(FRUIT, rows))


def themes(frame, **options):
    return tellword.effect(frame, **{"role": "outcome", "text": "text", "treatment": "t"} | options)


def headlines(seed, tests=500, fruit=0.01):
    """Tests of four headlines. Sport does nothing, but is commoner in tests with many clicks."""
    rng, rows = np.random.default_rng(seed), 4 * tests
    test, level = np.arange(rows) // 4, np.repeat(rng.random(tests), 4)
    has_fruit, asks = rng.random((2, rows)) < 0.25
    shown = rng.integers(1_000, 4_000, rows)
    clicks = rng.binomial(shown, 0.02 + 0.04 * level + fruit * has_fruit - 0.5 * fruit * asks)
    columns = {"test": test, "shown": shown, "clicks": clicks, "fruit": has_fruit, "asks": asks}
    frame = pl.DataFrame({"text": noise_texts(rows, rng), **columns})
    frame = with_suffix(frame, rng.random(rows) < 0.5 * level, rng.choice(SPORTS, rows))
    return with_suffix(with_suffix(frame, has_fruit, rng.choice(FRUIT, rows)), asks, "?")


def features(frame, **options):
    usual = {"role": "treatment", "text": "text", "outcome": "clicks", "trials": "shown"}
    return tellword.effect(frame, **usual | {"within": "test"} | options)


def covers(entry, truth):
    return entry["interval"][0] < truth < entry["interval"][1]


def test_a_planted_theme_is_found_on_some_rows_and_estimated_on_the_others():
    frame = answers(0)
    result = themes(frame, covariate="x")
    (theme,) = result.themes
    assert set(FRUIT) <= set(theme["words"]) and covers(theme, 0.35) and theme["interval"][0] > 0
    rows = result.predictions().filter(part="estimate")
    shares = rows.group_by("treatment: t = 1").agg(pl.col(f"has: {theme['title']}").mean())
    assert sorted(shares.rows()) == [
        (0, pytest.approx(theme["control"])),
        (1, pytest.approx(theme["treated"])),
    ]
    for example in theme["examples"]:
        assert example["row"] in rows["row"] and frame["t"][example["row"]] == 1
        assert example["text"][1] in theme["words"]


def test_the_rows_that_estimate_have_no_say_in_the_themes(monkeypatch):
    monkeypatch.setattr("tellword.causal.searching.splits._MOST", 1)
    frame = answers(0)
    first = themes(frame)
    tested = first.predictions()["part"] == "estimate"
    # Every answer that estimates moves to another row that estimates.
    moved = (
        frame["text"].clone().scatter(tested.arg_true(), frame["text"].filter(tested).shuffle(1))
    )
    second = themes(frame.with_columns(moved))
    chosen = [sorted(e["words"] for e in r.themes + r.unconfirmed) for r in (first, second)]
    assert chosen[0] == chosen[1] and not second.themes


def test_nothing_is_reported_where_there_is_nothing():
    found = [themes(answers(seed, 200, (0.3, 0.3))).themes for seed in range(4)]
    found += [features(headlines(seed, 150, fruit=0)).features for seed in range(2)]
    assert not any(found)


def test_a_named_theme_uses_all_rows_and_is_statsmodels_regression():
    sm = pytest.importorskip("statsmodels.api")
    frame = answers(0).with_columns(x=pl.col("x") > 0, village=pl.int_range(400) // 8)
    result = themes(frame, words=",".join(FRUIT), covariate="x", group="village")
    has = frame["text"].str.contains(rf"\b({'|'.join(FRUIT)})\b").to_numpy() * 1.0
    peer = sm.OLS(has, sm.add_constant(frame.select("t", "x").to_numpy().astype(float)))
    peer = peer.fit(cov_type="cluster", cov_kwds={"groups": frame["village"].to_numpy()})
    (theme,) = result.themes
    assert result.split == {"chosen_on": 0, "estimated_on": 400, "p": None}
    assert theme["estimate"] == pytest.approx(peer.params[1])
    # One more answer in each arm of 200 is allowed for.
    assert theme["se"] == pytest.approx(np.hypot(peer.bse[1], np.sqrt(2) / 200), rel=1e-3)


def test_themes_that_are_clear_only_together_are_said_to_be():
    result = themes(answers(0))
    assert result.split["p"] < 0.001 < 0.05 < themes(answers(0, 400, (0.3, 0.3))).split["p"]
    result.themes, result.unconfirmed = (
        [],
        [each | {"confirmed": False} for each in result.themes + result.unconfirmed],
    )
    assert "changes the answers, but no one theme is clear" in result.to_markdown()


def test_a_scale_with_too_few_rows_at_each_point_is_cut_in_three():
    frame = answers(0).with_columns(scale=pl.int_range(400) // 2 % 9)
    cut, kept = (
        themes(frame, words="mango,peach", by="scale", categorical=c) for c in ([], "scale")
    )
    assert [len(r.themes[0]["subgroups"]["groups"]) for r in (cut, kept)] == [3, 9]
    assert "--categorical scale" in cut.warnings[0].message


def test_each_of_several_arms_gets_its_themes():
    result = themes(answers(0, 600, (0.1, 0.1, 0.5)))
    assert [theme["level"] for theme in result.themes] == ["2"] and covers(result.themes[0], 0.4)


def test_empty_answers_in_one_arm_withhold_trust():
    is_lost = (pl.col("t") == 1) & (pl.int_range(400) < 120)
    result = themes(answers(0).with_columns(text=pl.when(~is_lost).then("text")))
    assert not result.trusted and "30% of '1' and 0% of '0'" in result.doubts[0]


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_feature_that_ties_with_its_opposite_is_named_by_the_rarer_of_the_two(seed):
    titles = [each["title"] for each in features(headlines(seed)).features]
    assert any("?" in title for title in titles) and "no mark at the end" not in titles


def test_features_are_found_within_blocks_and_estimated_on_other_blocks():
    frame = headlines(0)
    result = features(frame)
    fruit, asks = result.features
    assert len(set(FRUIT) & set(fruit["words"])) >= 10 and covers(fruit, 0.01)
    assert "?" in asks["title"] and result.trusted
    assert abs(asks["estimate"] + 0.005) < 3 * asks["se"] < 0.002
    parts = result.predictions().with_columns(frame["test"])
    assert parts.group_by("test").agg(pl.col("part").n_unique())["part"].max() == 1
    assert all(frame["test"][p["treated"]] == frame["test"][p["control"]] for p in result.pairs)
    # Without the blocks, sport looks like a cause.
    assert any("golf" in each["words"] for each in features(frame, within=None).features)


def test_named_features_and_columns_are_pyfixests_regression():
    pyfixest = pytest.importorskip("pyfixest")
    frame = headlines(0, 120)[:-3].with_columns(pl.col("fruit", "asks").cast(int))
    frame = frame.with_columns(
        rate=pl.col("clicks") / pl.col("shown"),
        fruit=pl.col("text").str.contains(rf"\b({'|'.join(FRUIT)})\b").cast(int),
    )
    with pytest.warns(UserWarning, match="singleton"):
        peer = pyfixest.feols(
            "rate ~ fruit + asks | test", frame.to_pandas(), {"CRV1": "test"}, weights="shown"
        )
    for result in (
        features(frame, words=[",".join(FRUIT), "?"]),
        features(frame, treatment=["fruit", "asks"]),
        features(frame, treatment=["fruit", "asks"], role=None, text=None),
        features(frame, treatment="fruit", words="?", outcome="rate", trials=None, weight="shown"),
    ):
        assert result.tidy()["estimate"].to_list() == pytest.approx(peer.coef().to_list(), rel=1e-6)
        assert result.tidy()["se"].to_list() == pytest.approx(peer.se().to_list(), rel=1e-6)


def test_a_feature_that_only_comes_with_the_cause_withholds_trust():
    frame, rng = headlines(0), np.random.default_rng(1)
    comes_with = rng.random(len(frame)) < np.where(frame["fruit"], 0.5, 0.15)
    result = features(with_suffix(frame, comes_with, "zebra"), words="zebra")
    (zebra,) = result.features
    assert zebra["confirmed"] and abs(zebra["given_rest"]) < zebra["estimate"] / 3
    assert not result.trusted and "feature-fades" in codes(result)
    assert "percentage points" in result.doubts[0]


def test_a_search_does_not_confirm_a_feature_that_only_comes_with_the_cause():
    """Six rare words work, the zebra comes with any of them, and one feature is chosen."""
    frame, rng = headlines(0, fruit=0), np.random.default_rng(1)
    causes = rng.random((6, len(frame))) < 0.06
    for word, has in zip("qxa qxb qxc qxd qxe qxf".split(), causes, strict=True):
        frame = with_suffix(frame, has, word)
    frame = with_suffix(frame, causes.any(axis=0) & (rng.random(len(frame)) < 0.6), "zebra")
    gain = (0.01 * frame["shown"] * causes.sum(axis=0)).cast(int)
    result = features(frame.with_columns(pl.col("clicks") + gain), top=1)
    (zebra,) = result.unconfirmed
    assert "zebra" in zebra["words"] and zebra["interval"][0] > 0 and zebra["fades"]
    assert not result.features and "is not confirmed, since it falls" in result.methods()


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: themes(answers(0, 70)), "needs 40 answers from 10 groups, but '0' has 35"),
        (lambda: themes(answers(0, 30), words="mango"), "'0' has 15, '1' has 15"),
        (lambda: themes(answers(0), words="qwertyuiop"), "0 of the 400 texts"),
        (lambda: themes(answers(0), treatment="x"), "is a dose"),
        (lambda: themes(answers(0), outcome="x"), "Leave out --outcome"),
        (lambda: themes(answers(0), model="bow"), "--model cannot be used with --role outcome"),
        (lambda: themes(answers(0), role=None), "Give --outcome"),
        (lambda: features(headlines(0, 15)), "Of 60 rows in 15 groups, 59 do"),
        (lambda: features(headlines(0, 40), words="mango"), r"“mango” has \d in \d, of 160 rows"),
        (lambda: features(headlines(0, 40), words=["?", "?,;"]), "follows from the other"),
        (lambda: features(headlines(0, 40), outcome="shown", trials="clicks"), "160 rows do not"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_the_counts(run, message):
    with pytest.raises(TellwordError, match=message):
        run()


def test_a_theme_that_one_lucky_split_confirms_is_not_reported():
    rng = np.random.default_rng(0)

    def attempt(estimate):
        theme = SimpleNamespace(z=3, values=values)
        effect = {"estimate": estimate, "se": 1, "interval": [estimate - 2, estimate + 2]}
        return splits.Attempt(values > 0, [theme], [effect], [1])

    values = rng.normal(size=50)
    shown, shares = splits.typical(list(map(attempt, (0.5, 1, 4, 1.5, 0))))
    assert shares == [0.2] and shown.effects[0]["estimate"] == 1 and splits.MAJORITY >= 0.5
