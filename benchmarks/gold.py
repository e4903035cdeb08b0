"""`effect --gold`: bias, coverage and width, with a model's labels in each role.

The studies use GPT's labels and people's on mfrc_gpt, or simulated errors that differ by arm. In
`cebab`, an effect is refused, 200 rows are drawn and coded, and the report's own command is run.
Answers are kept in `--folder`, so a run resumes.
"""

import tempfile
from contextlib import chdir
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from common import arguments, header, load, resumed, row
from scipy import special

import tellword
from tellword.views.effect.steps import next_steps

ROWS, CHECKED = 2_000, 300
ROLES = {"outcome": "y", "treatment": "t", "confounder": "z"}
load = cache(load)


def of_mfrc(data, role, rng):
    """Rows are drawn with replacement, so the whole set's contrast is the truth."""
    whole = load(data, "effect/mfrc_gpt")
    rows, noise = whole[rng.integers(len(whole), size=ROWS)], rng.normal(size=ROWS)
    if role == "outcome":
        low, high = (
            whole.group_by("french_politics")
            .agg(pl.mean("human_care"))
            .sort("french_politics")["human_care"]
        )
        return rows.select(t="french_politics", y="human_care", model="gpt_care"), high - low
    if role == "treatment":
        return rows.select(t="human_care", y=pl.col("human_care") + noise, model="gpt_care"), 1.0
    z = rows["human_moral"].to_numpy()
    t = (rng.random(ROWS) < 0.25 + 0.5 * z) * 1
    return rows.select(t=t, z=z, y=0.5 * t + z + noise, model="gptft_moral"), 0.5


def simulated(data, role, rng):
    """The model flips 5% of the controls' labels, and 25% of those of the treated."""
    z = (rng.random(ROWS) < 0.4) * 1
    t = (rng.random(ROWS) < special.expit(1.5 * z - 0.7)) * 1
    y = (rng.random(ROWS) < 0.2 + 0.15 * t + 0.3 * z) * 1
    frame = pl.DataFrame({"t": t, "y": y, "z": z})
    is_wrong = rng.random(ROWS) < np.where(t, 0.25, 0.05)
    return frame.with_columns(model=frame[ROLES[role]].to_numpy() ^ is_wrong), 0.15


def corrected(study, role, seed):
    rng = np.random.default_rng([seed, len(role)])
    frame, truth = study(role, rng)
    column = ROLES[role]
    is_checked = pl.Series(rng.permutation(ROWS) < CHECKED)
    frame = frame.with_columns(
        pl.col("model").alias(column), checked=pl.when(is_checked).then(column)
    )
    covariate = "z" if "z" in frame.columns else None
    try:
        result = tellword.effect(
            frame, outcome="y", treatment="t", covariate=covariate, gold=f"{column}=checked"
        )
    except tellword.TellwordError:
        return {"refused": True}
    return scored(result, truth)


def scored(result, truth):
    gold = result.gold
    intervals = result.interval, gold["naive_interval"], gold["gold_only_interval"]
    covers, naive_covers, _ = (low <= truth <= high for low, high in intervals)
    return {
        "refused": False,
        "trusted": result.trusted,
        "error": result.estimate - truth,
        "covers": covers,
        "naive_error": gold["naive"] - truth,
        "naive_covers": naive_covers,
        "width": np.ptp(intervals[0]) / np.ptp(intervals[2]),
    }


def after_a_refusal(data, seed):
    """Sentiment confounds, as the scenario `hinted` has it. The effect is 1."""
    rng = np.random.default_rng(seed)
    whole = (
        load(data, "effect/cebab")
        .drop_nulls(["text", "rating_mean"])
        .unique("text", maintain_order=True)
    )
    rows = whole[rng.permutation(len(whole))[:ROWS]]
    z = (rows["rating_mean"] > 3).cast(int).to_numpy()
    t = (rng.random(ROWS) < 0.25 + 0.5 * z) * 1
    frame = rows.select("text", t=t, y=t + 2 * z + rng.normal(size=ROWS))

    def follow(result):
        return eval(next_steps(result)[0].command, {"tellword": tellword, "frame": frame})

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        refused = tellword.effect(frame, outcome="y", treatment="t", text="text")
        if not refused.suspected:
            return {"refused": True}
        drawn = follow(refused)
        sheet = pl.read_csv("to-label.csv")
        sheet.with_columns(tellword_checked=z[sheet["tellword_row"]]).write_csv("to-label.csv")
        return scored(follow(drawn), 1.0)


def main(given):
    runs = {
        f"{name}, {role}": (partial(corrected, partial(study, given.data), role), given.draws)
        for name, study in (("mfrc_gpt", of_mfrc), ("simulated", simulated))
        for role in ROLES
    }
    runs["cebab"] = partial(after_a_refusal, given.data), given.text_draws
    names = "Draws", "Refused", "Trusted", "Bias", "Coverage", "Naive bias", "Its coverage"
    header("Study", *names, "Width over that of the checked rows alone", "At most")
    for name, (run, draws) in runs.items():
        if draws:
            found = resumed(Path(given.folder, f"{name}.jsonl"), draws, run)
            keys = "trusted", "error", "covers", "naive_error", "naive_covers", "width"
            means = (found[key].mean() for key in keys)
            row(name, draws, found["refused"].sum(), *means, found["width"].max())


if __name__ == "__main__":
    main(arguments(__doc__, folder="gold", draws=200, text_draws=40))
