import numpy as np
from helpers import coin_frame, mostly, with_suffix
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tellword.stats import word_model
from tellword.stats.scores import change_on


def test_it_guesses_as_scikit_learn_does():
    frame = coin_frame(1200, 0)
    frame = with_suffix(frame, mostly(frame, "a", 0.4), "zebra")
    words, y = CountVectorizer().fit(frame["text"][:800]), (frame["label"] == "a").to_numpy() * 1
    x, weights = sparse.csr_array(words.transform(frame["text"])), 0.5 + np.arange(800) % 3
    peer = make_pipeline(TfidfTransformer(), LogisticRegression(tol=1e-8))
    peer.fit(x[:800], y[:800], logisticregression__sample_weight=weights)
    ours = word_model.fit([x[:800]], y[:800], weights, 2)([x[800:]])
    assert (ours == peer.predict(x[800:])).mean() > 0.98


def test_the_interval_of_a_change_covers_the_truth_when_rows_repeat():
    rng, units, covered = np.random.default_rng(0), np.repeat(np.arange(150), 4), 0
    for _ in range(400):
        before, after = ((rng.random(150) < rate)[units] for rate in (0.6, 0.7))
        low, high = change_on(np.arange(600), before, after, units)["interval"]
        covered += low <= 0.1 <= high
    assert 0.92 <= covered / 400 <= 0.98
