"""The default effect estimator against known answers. `--only` picks parts by name."""

import numpy as np
import polars as pl
from common import arguments, header, load, row

import tellword
from tellword.causal.validation import score

SHORT = ["few-words", "few-words-varying", "many-words", "many-words-varying"]
ASPECTS = {"food": 1.64, "service": 1.14, "ambiance": 0.90, "noise": 0.66}


def table(*runs):
    header(
        "Scenario",
        "Draws",
        "Truth",
        "Unadjusted bias",
        "Bias",
        "RMSE",
        "Coverage",
        "Trusted",
        "Oracle",
        "Ratio",
    )
    for title, result in runs:
        by_key = {(r["scenario"], r["model"], r["estimator"]): r for r in result.results}
        for name in result.settings["scenario"]:
            ours, oracle = by_key[name, "default", "aipw"], by_key[name, "oracle", "aipw"]
            row(
                title or name,
                ours["draws"],
                ours["truth"],
                by_key[name, "unadjusted", "unadjusted"]["bias"],
                ours["bias"],
                f"{ours['rmse']:.4f} ± {ours['rmse_se']:.4f}",
                f"{ours['coverage']:.0%}",
                f"{ours['trusted']:.0%}",
                f"{oracle['rmse']:.4f}, {oracle['coverage']:.0%}",
                f"{ours['rmse'] / oracle['rmse']:.2f}",
            )


def peerread(data, draws):
    frame = load(data, "effect/peerread")
    options = {
        "treatment": "theorem",
        "confounder": "buzzy_title",
        "scenario": "peerread",
        "draws": draws,
    }
    table(
        *(
            (f"PeerRead, b₁ = {b}", tellword.validate(frame, "abstract", strength=b, **options))
            for b in (5, 25)
        )
    )


def headlines(data):
    """Upworthy's headlines played no part in designing the estimator."""
    return load(data, "effect/upworthy").select("headline").unique(maintain_order=True).head(6_000)


def short(data, draws):
    table((None, tellword.validate(headlines(data), "headline", scenario=SHORT, draws=draws)))


def few(data, draws):
    """The first of the short scenarios, carried on for three times the draws."""
    table(
        (None, tellword.validate(headlines(data), "headline", scenario=SHORT[0], draws=3 * draws))
    )


def partial(data, draws):
    reddit, s2 = (
        load(data, "effect/reddit_gender_flair"),
        load(data, "effect/s2_rct_engineering_business"),
    )
    options = {
        "treatment": "female",
        "confounder": "subreddit",
        "scenario": "reddit",
        "draws": draws // 4,
    }
    runs = [
        (f"Reddit, b₁ = {b}", tellword.validate(reddit, "text", strength=b, **options))
        for b in (1, 10)
    ]
    options = {"treatment": "treated", "confounder": "engineering", "outcome": "clicked"}
    table(
        *runs,
        (
            "s2_rct",
            tellword.validate(s2, "text", scenario="rejection", draws=draws // 2, **options),
        ),
    )


def models(data, draws):
    frame = load(data, "audit/sst3/train").head(3_000)
    result = tellword.validate(
        frame, "text", model=["default", "bow", "concepts", "lda"], draws=draws // 10
    )
    names = result.settings["scenario"]
    header("RMSE", *names)
    rmse = {(r["model"], r["estimator"], r["scenario"]): r["rmse"] for r in result.results}
    for key in dict.fromkeys(
        key[:2] for key in rmse if key[1] in ("aipw", "aipw_full", "unadjusted")
    ):
        row(", ".join(key), *(rmse[*key, name] for name in names))


def shown(result):
    low, high = result.interval
    return (
        f"{result.unadjusted:.4g}",
        f"{result.estimate:.4g} ({low:.4g} to {high:.4g})",
        result.trusted,
    )


def real(data, draws):
    header("Question", "Unadjusted", "Estimate", "Trusted")
    papers = load(data, "effect/peerread")
    for name in ("buzzy_title", "theorem"):
        row(
            name,
            *shown(tellword.effect(papers, outcome="accepted", treatment=name, text="abstract")),
        )
    for name, options in NO_TEXT.items():
        frame = load(data, f"effect/{name}")
        frame = frame.filter(sample="nsw") if name == "lalonde" else frame
        row(name, *shown(tellword.effect(frame, **options)))


NO_TEXT = {
    "nhefs": {
        "outcome": "wt82_71",
        "treatment": "qsmk",
        "estimand": "ate",
        "covariate": ["sex", "race", "age", "smokeintensity", "smokeyrs", "wt71"],
        "categorical": ["education", "exercise", "active"],
    },
    "pension_401k": {
        "outcome": "net_financial_assets",
        "treatment": "eligible",
        "estimand": "ate",
        "covariate": [
            "age",
            "income",
            "family_size",
            "education",
            "defined_benefit_pension",
            "married",
            "two_earners",
            "has_ira",
            "home_owner",
        ],
    },
    "lalonde": {
        "outcome": "earnings_1978",
        "treatment": "treated",
        "covariate": [
            "age",
            "education",
            "black",
            "hispanic",
            "married",
            "no_degree",
            "earnings_1974",
            "earnings_1975",
        ],
    },
}


def cebab(data, draws):
    frame = load(data, "effect/cebab").filter("in_train_exclusive")
    header("Aspect", "Experiment", "Adjusted for", "Unadjusted", "Estimate", "Trusted")
    for aspect, truth in ASPECTS.items():
        options = {
            "outcome": "rating_mean",
            "treatment": aspect,
            "treated": "Positive",
            "control": "Negative",
        }
        for name, others in (
            ("the text", None),
            ("other aspects", [a for a in ASPECTS if a != aspect]),
        ):
            result = tellword.effect(
                frame, text="text", role="treatment", covariate=others, **options
            )
            row(aspect, truth, name, *shown(result))


def words(data, draws):
    """Real words as the treatment. The outcome also follows the words that go with them."""
    frame = load(data, "audit/sst3/train").select("text").head(4_000)

    def has(pattern):
        return frame["text"].str.contains(rf"(?i)\b(?:{pattern})\b").to_numpy()

    mean = (
        0.3 * has("but|though|yet")
        + 1.5 * has("it|not")
        + 1.0 * has("is|you")
        + 0.5 * has("too|still")
    )
    runs = {"adjusted": [], "unadjusted": []}
    for draw in range(draws):
        noisy = frame.with_columns(y=mean + np.random.default_rng(draw).normal(size=len(frame)))
        result = tellword.effect(
            noisy, outcome="y", treatment_words="but,though,yet", text="text", seed=draw
        )
        runs["adjusted"].append((0.3, result.estimate, result.interval))
        runs["unadjusted"].append((0.3, result.unadjusted, result.unadjusted_interval))
    summarise("Words as treatment", runs)


def summarise(title, runs):
    header(title, "Draws", "Bias", "RMSE", "Coverage")
    for name, run in runs.items():
        scores = score(run)
        row(name, scores["draws"], scores["bias"], scores["rmse"], f"{scores['coverage']:.0%}")


def designs(data, draws):
    """Blocks, sampling weights and subgroups, each with a confounder in the text as well."""
    texts = load(data, "audit/sst3/train").select("text").head(2_000)
    size, z = len(texts), texts["text"].str.contains(r"(?i)\b(?:film|movie)\b").to_numpy()
    runs = {
        name: []
        for name in (
            "--within",
            "without it",
            "--weight",
            "unweighted",
            "--by, first",
            "--by, second",
        )
    }
    for draw in range(draws):
        rng = np.random.default_rng(draw)

        def fit(t, y, columns, rng=rng, **options):
            frame = texts.with_columns(t=t, y=y + 1.5 * z + rng.normal(size=size), **columns)
            return tellword.effect(frame, outcome="y", treatment="t", text="text", **options)

        block = np.arange(size) // 5
        level = rng.normal(size=size // 5)[block]
        t = rng.random(size) < 1 / (1 + np.exp(0.5 - level - z))
        for name, options in (
            ("--within", {"within": "block"}),
            ("without it", {"group": "block"}),
        ):
            result = fit(t, t + 2 * level, {"block": block}, **options)
            runs[name].append((1.0, result.estimate, result.interval))

        kind, t = rng.random(size) < 0.5, rng.random(size) < 0.3 + 0.3 * z
        weights, gain = (
            np.where(kind, 4.0, 1.0) * rng.uniform(0.5, 1.5, size),
            np.where(kind, 2.0, 0.5),
        )
        for name, options in (("--weight", {"weight": "w"}), ("unweighted", {"by": "kind"})):
            result = fit(t, t * gain, {"w": weights, "kind": kind}, **options)
            runs[name].append((0.8 * 2 + 0.2 * 0.5, result.estimate, result.interval))
        for name, truth, group in zip(
            list(runs)[-2:], (0.5, 2.0), result.subgroups["groups"], strict=True
        ):
            runs[name].append((truth, group["estimate"], group["interval"]))
    summarise("Design", runs)


def upworthy(data, draws):
    import statsmodels.api as sm

    frame = load(data, "effect/upworthy").filter(randomization_risk=0)
    frame = frame.with_columns(
        rate=100 * pl.col("clicks") / pl.col("impressions"),
        you=pl.col("headline").str.contains(r"(?i)\byou\b").cast(pl.Float64),
    )
    centred = frame.select(pl.col("rate", "you") - pl.col("rate", "you").mean().over("test_id"))
    clusters = {"groups": frame["test_id"].rank("dense").to_numpy()}
    fixed = sm.OLS(*(column.to_numpy() for column in centred)).fit(
        cov_type="cluster", cov_kwds=clusters
    )
    header("Clicks per 100 views", "Estimate", "Standard error")
    row("Fixed-effects regression", f"{fixed.params[0]:.4f}", f"{fixed.bse[0]:.4f}")
    for name, options in [
        ("--within, no text", {"treatment": "you", "within": "test_id"}),
        (
            "--within, adjusted for the other words",
            {"treatment_words": "you", "text": "headline", "within": "test_id"},
        ),
        ("Pooled, no adjustment", {"treatment": "you", "group": "test_id"}),
    ]:
        result = tellword.effect(frame, outcome="rate", **options)
        row(name, f"{result.estimate:.4f}", f"{result.se:.4f}")


PARTS = {
    part.__name__: part
    for part in (peerread, short, few, partial, models, real, cebab, words, designs, upworthy)
}

if __name__ == "__main__":
    given = arguments(__doc__, draws=100, only=",".join(PARTS))
    for part in given.only.split(","):
        PARTS[part](given.data, given.draws)
