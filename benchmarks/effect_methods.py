"""Answers the studies of effect_wide.py by one method, with whichever Tellword is on the path.

python effect_methods.py METHOD FOLDER < names-of-studies.json
"""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl


def by_tellword(frame):
    import tellword

    try:
        result = tellword.effect(
            frame,
            outcome="y",
            treatment="t",
            text="text",
            covariate=[name for name in frame.columns if name.startswith("x")],
            within="block" if "block" in frame.columns else None,
            group="group" if "group" in frame.columns else None,
        )
    except tellword.TellwordError:
        return {"trusted": False}
    low, high = result.interval
    answer = {"estimate": result.estimate, "se": result.se, "low": low, "high": high}
    failed = [check["name"] for check in result.checks if check["status"] == "failed"]
    return answer | {"trusted": result.trusted, "failed": failed}


def by_doubleml(frame):
    """Linear models on 100 LSA components and the covariates. It has no verdict, so every answer
    counts as trusted. Blocks are centred out for its partially linear model."""
    import doubleml as dml
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.preprocessing import scale

    frame = frame.drop_nulls("y")
    words = TfidfVectorizer(min_df=3, sublinear_tf=True).fit_transform(frame["text"])
    topics = TruncatedSVD(100, n_iter=2, random_state=0).fit_transform(words)
    x = scale(np.hstack([topics, frame.select(r"^x\d$").to_numpy().reshape(len(frame), -1)]))
    names = [f"f{place}" for place in range(x.shape[1])]
    table = pl.DataFrame(x, names).hstack(frame.drop("text"))
    clusters = [name for name in ("block", "group") if name in frame.columns][:1]
    if "block" in clusters:
        values = pl.col(*names, "y", "t")
        table = table.with_columns(values - values.mean().over("block"))
    np.random.seed(0)  # noqa: NPY002 (DoubleML draws its folds from the global state.)
    data = dml.DoubleMLData(table.to_pandas(), "y", "t", names, cluster_cols=clusters or None)
    if "block" in clusters:
        fit = dml.DoubleMLPLR(data, Ridge(100), Ridge(100)).fit()
    else:
        fit = dml.DoubleMLIRM(data, Ridge(100), LogisticRegression(C=0.01), score="ATTE").fit()
    low, high = fit.confint().to_numpy()[0]
    return {"estimate": fit.coef[0], "se": fit.se[0], "low": low, "high": high, "trusted": True}


def main(method, folder):
    path = Path(folder, f"{method}.jsonl")
    lines = path.read_text().splitlines() if path.exists() else []
    done = {json.loads(line)["study"] for line in lines}
    for name in json.load(sys.stdin):
        if name not in done:
            frame = pl.read_parquet(Path(folder, f"{name}.parquet"))
            answer = (by_doubleml if method == "doubleml" else by_tellword)(frame.drop("truth"))
            with path.open("a") as file:
                print(json.dumps({"study": name, "truth": frame["truth"][0], **answer}), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
