"""The scripts that Tellword is compared with. They import nothing of Tellword's.

python peers.py tfidf TRAIN TEST     python peers.py doubleml|causalnlp TABLE.csv
"""

import gzip
import json
import sys


def tfidf(train, test):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    def read(path):
        with gzip.open(path) as file:
            rows = [json.loads(line) for line in file]
        return [row["text"] for row in rows], [row["label"] for row in rows]

    (texts, labels), (new, truth), words = read(train), read(test), TfidfVectorizer()
    model = LogisticRegression().fit(words.fit_transform(texts), labels)
    return model.score(words.transform(new), truth)


def doubleml(path):
    """Logistic models on 200 LSA components, for each column of outcomes."""
    import doubleml as dml
    import numpy as np
    import pandas as pd
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    frame, results = pd.read_csv(path), []
    words = TfidfVectorizer(min_df=5, sublinear_tf=True).fit_transform(frame["text"])
    x = scale(TruncatedSVD(200, random_state=0).fit_transform(words))
    for name in frame.columns[2:]:
        np.random.seed(0)  # noqa: NPY002 (DoubleML draws its folds from the global state.)
        data = dml.DoubleMLData.from_arrays(x, frame[name].to_numpy(), frame["t"].to_numpy())
        learner = LogisticRegression(C=0.01, max_iter=1000)
        fit = dml.DoubleMLIRM(data, learner, learner, score="ATTE").fit()
        results.append([fit.coef[0], fit.confint().to_numpy()[0].tolist()])
    return results


def causalnlp(path):
    """Its T-learner with default settings, averaged over the treated. It gives no interval."""
    import contextlib

    import pandas as pd
    from causalnlp.core.causalinference import CausalInferenceModel

    frame, results = pd.read_csv(path), []
    for name in frame.columns[2:]:
        with contextlib.redirect_stdout(sys.stderr):
            options = {"treatment_col": "t", "outcome_col": name, "text_col": "text", "verbose": 0}
            model = CausalInferenceModel(frame[["text", "t", name]], **options).fit()
        results.append([float(model.estimate_ate(frame["t"] == 1)["ate"]), None])
    return results


if __name__ == "__main__":
    print(
        json.dumps(
            {"tfidf": tfidf, "doubleml": doubleml, "causalnlp": causalnlp}[sys.argv[1]](
                *sys.argv[2:]
            )
        )
    )
