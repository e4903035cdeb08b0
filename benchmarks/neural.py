"""C-BERT and C-ATM: two sources that confound, the slides' ablations, and their real effects.

Finished folds are cached, so a run that is stopped goes on where it was. `--only` picks parts, and
`--models` rows. `--rows` draws a sample for the ablations.
`--authors` runs their full setting, which needs a GPU.
"""

import time

import numpy as np
import polars as pl
from common import arguments, header, load, row
from scipy import special

import tellword
from tellword.causal.models.neural.model import QUICK_ENCODER

MODELS = {
    "C-BERT": ("cbert", {}),
    "BERT, supervised only": ("cbert", {"lm_weight": 0}),
    "BERT, unsupervised only": ("encoder", {}),
    "C-ATM": ("catm", {}),
    "NN": ("nn", {}),
    "ATM": ("atm", {}),
    "LDA": ("lda", {}),
    "BOW": ("bow", {}),
    "Default": ("default", {}),
}


def settings(given, title):
    model, own = MODELS[title]
    options = {"model": model, "folds": 10 if given.authors else 2}
    options |= {"trim": 0.03} if given.authors else {}
    if model in ("cbert", "encoder"):
        options["encoder"] = "google-bert/bert-base-uncased" if given.authors else given.encoder
        own = own | {"max_tokens": 250 if given.authors else given.max_tokens}
    if model == "cbert":
        own |= {"epochs": 10, "learning_rate": 3e-5} if given.authors else {"epochs": 1}
    return options | {"training": tellword.Training(**own)}


def chosen(given):
    return [title for title, (model, _) in MODELS.items() if model in given.models.split(",")]


def two_sources(data, seed):
    """Reviews and captions. The source sets the chance of treatment and adds 2 to the outcome."""
    rng = np.random.default_rng(seed)
    texts = pl.concat(
        load(data, name)[field].unique(maintain_order=True).sample(1_500, seed=seed).alias("text")
        for name, field in (("audit/sst3/train", "text"), ("audit/snli/train", "premise"))
    )
    z = np.arange(3_000) < 1_500
    t = rng.random(3_000) < np.where(z, 0.75, 0.25)
    return texts.to_frame().with_columns(t=t, y=0.5 * t + 2 * z + rng.normal(size=3_000))


def sources(given):
    frame = two_sources(given.data, given.seed)
    header("Two sources, truth 0.5", "Unadjusted", "Estimate", "Q-only", "Bias removed", "Seconds")
    for model in (name for name in ("cbert", "catm") if name in given.models.split(",")):
        start, encoder = time.perf_counter(), given.encoder if model == "cbert" else None
        result = tellword.effect(
            frame, outcome="y", treatment="t", text="text", model=model, encoder=encoder
        )
        removed = 1 - abs(result.estimate - 0.5) / abs(result.unadjusted - 0.5)
        cells = result.unadjusted, result.estimate, result.estimates["q_only"]
        row(model, *cells, f"{removed:.0%}", round(time.perf_counter() - start))


def peerread_draw(frame, rng):
    """The authors' simulation at b₁ = 5. Returns the outcome and the true effect."""
    t = frame["theorem"].to_numpy()
    share = frame.select(pl.col("theorem").mean().over("buzzy_title")).to_numpy()[:, 0]
    q0, q1 = (special.expit(0.25 * arm + 15 * (share - 0.25)) for arm in (0, 1))
    return rng.random(len(t)) < np.where(t, q1, q0), (q1 - q0)[t == 1].mean()


def reddit_draw(frame, rng):
    """b₁ = 10 and γ = 1."""
    share = frame.select(pl.col("female").mean().over("subreddit")).to_numpy()[:, 0]
    return frame["female"].to_numpy() + 10 * (share - 0.5) + rng.normal(size=len(frame)), 1.0


def spread(values):
    error = f" ± {np.std(values, ddof=1) / np.sqrt(len(values)):.3f}" if len(values) > 1 else ""
    return f"{np.mean(values):.3f}{error}"


def ablation(given, name, simulate, **question):
    """Every model sees the same draws. Each draw's Q-only estimate is shown, for paired reading."""
    frame = load(given.data, f"effect/{name}")
    frame = frame.sample(given.rows, seed=given.seed) if given.rows else frame
    draws = [simulate(frame, np.random.default_rng([given.seed, n])) for n in range(given.draws)]
    t = frame[question["treatment"]].to_numpy() == 1
    unadjusted = spread([y[t].mean() - y[~t].mean() for y, _ in draws])
    title = f"{name}, {given.draws} draws: truth {draws[0][1]:.3f}, unadjusted {unadjusted}"
    header(title, "Q-only", "Plug-in", "AIPW, full propensity", "Default estimator", "Each Q-only")
    for title in chosen(given):
        runs = []
        for draw, (y, _) in enumerate(draws):
            result = tellword.effect(
                frame.with_columns(y=y),
                outcome="y",
                seed=draw,
                **question,
                **settings(given, title),
            )
            keys = ("q_only", "plugin", "aipw_full", "aipw")
            runs.append([result.estimates[key] for key in keys])
        row(title, *map(spread, np.array(runs).T), ", ".join(f"{run[0]:.3f}" for run in runs))


def peerread(given):
    ablation(given, "peerread", peerread_draw, treatment="theorem", text="abstract")


def reddit(given):
    question = {"treatment": "female", "text": "text", "role": "mediator"}
    ablation(given, "reddit_gender_flair", reddit_draw, **question)


def real(given):
    frame = load(given.data, "effect/peerread")
    header("Acceptance", "Model", "Unadjusted", "Q-only", "Plug-in", "Default estimator", "Trusted")
    for name in ("buzzy_title", "theorem"):
        for title in (title for title in chosen(given) if title.startswith("C-")):
            result = tellword.effect(
                frame, outcome="accepted", treatment=name, text="abstract", **settings(given, title)
            )
            checks = (result.estimates[key] for key in ("q_only", "plugin"))
            estimate = "{:.3f} ({:.3f} to {:.3f})".format(result.estimate, *result.interval)
            row(name, title, result.unadjusted, *checks, estimate, result.trusted)


PARTS = {part.__name__: part for part in (sources, peerread, reddit, real)}

if __name__ == "__main__":
    models = ",".join(dict.fromkeys(model for model, _ in MODELS.values()))
    options = {"draws": 3, "rows": 0, "max_tokens": 64, "seed": 0, "authors": False}
    given = arguments(
        __doc__, only=",".join(PARTS), models=models, encoder=QUICK_ENCODER, **options
    )
    for part in given.only.split(","):
        PARTS[part](given)
