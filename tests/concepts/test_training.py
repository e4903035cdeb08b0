"""The five methods, on planted structure and against independent implementations."""

import numpy as np
import polars as pl
import pytest
import torch
from helpers import codes
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn.decomposition import LatentDirichletAllocation, non_negative_factorization
from sklearn.metrics import adjusted_rand_score

import tellword
from tellword import TellwordError
from tellword.base.progress import listening
from tellword.concepts import health
from tellword.concepts.training import coding, method, nmf, spine, word2sense
from tellword.concepts.training.run import METHODS
from tellword.concepts.training.source import TrainingSource, from_corpus
from tellword.text.tokens import Tokeniser

THEMES, EACH = 8, 25
WORDS = np.array([f"{'abcdefgh'[t]}{n}" for t in range(THEMES) for n in range(EACH)])


@pytest.fixture(scope="module")
def corpus():
    """Four in five of a text's words are of one theme, which is their first letter."""
    rng = np.random.default_rng(0)
    themes = np.where(
        rng.random((1200, 15)) < 0.8,
        rng.integers(THEMES, size=(1200, 1)),
        rng.integers(THEMES, size=(1200, 15)),
    )
    texts = WORDS[themes * EACH + rng.integers(EACH, size=themes.shape)]
    return pl.DataFrame({"text": [" ".join(text) for text in texts]})


@pytest.fixture(scope="module")
def planted():
    """Vectors that are sums of about two of 20 atoms, and the codes that made them."""
    rng = np.random.default_rng(0)
    truth = (rng.random((1500, 20)) < 0.1) * rng.uniform(0.5, 1.5, (1500, 20))
    truth = truth[truth.any(axis=1)]
    vectors = truth @ rng.normal(size=(20, 40)) + 0.1 * rng.normal(size=(len(truth), 40))
    words = pl.Series([f"w{n}" for n in range(len(truth))])
    return TrainingSource("planted", words, given=vectors.astype(np.float32)), truth


@pytest.mark.parametrize("name", METHODS)
def test_each_method_recovers_the_themes_of_a_corpus(corpus, tmp_path, name):
    path = tmp_path / "space"
    result = tellword.space.train(method=name, corpus=corpus, dims=12, sparsity=0.8, write=path)
    tops = [{word[0] for word in dim["words"]} for dim in tellword.space.show(path, top=5).dims]
    assert {min(top) for top in tops if len(top) == 1} == set("abcdefgh")
    assert "collapsed" not in codes(result) and tellword.load_space(path).codes.min() >= 0
    # NNSE and SPOWV settle their penalties first, and SPINE's loss is of noisy batches.
    path = result.objective[3 * len(result.objective) // 4 * (name in ("nnse", "spowv")) :]
    assert path[-1] < path[0] and (name == "spine" or np.diff(path).max() <= 1e-5 * path[0])


@pytest.mark.parametrize("scale", [1e-3, 1e3])
@pytest.mark.parametrize(
    ("kind", "sparsity"), [(coding.NNSE, 0.88), (coding.SPOWV, 0.88), (spine.SPINE, 0.925)]
)
def test_planted_atoms_are_recovered_whatever_the_scale(planted, kind, sparsity, scale):
    """SPINE's losses cannot make codes denser than the planted ones, whose sparsity is 0.925."""
    source, truth = planted
    source = TrainingSource("scaled", source.words, given=source.given * scale)
    chosen = kind(source, 30, sparsity, kind.usual_rounds)
    found = chosen.codes(method.run(chosen, 0)[0]).toarray()
    likeness = np.corrcoef(truth.T, found[:, found.any(axis=0)].T)[:20, 20:]
    assert (likeness.max(axis=1) > 0.75).sum() >= 18
    assert (found == 0).mean() == pytest.approx(sparsity, abs=0.2 * (1 - sparsity))


@pytest.mark.parametrize("sparsity", [0.85, 0.95])
@pytest.mark.parametrize("name", ["nnse", "spowv", "spine"])
def test_real_vectors_get_the_sparsity_asked_for(tmp_path, name, sparsity):
    options = {"vectors": "english", "words": 2_000, "dims": 100, "write": tmp_path / "s"}
    result = tellword.space.train(method=name, sparsity=sparsity, **options)
    assert result.space["active"] == pytest.approx(100 * (1 - sparsity), rel=0.2)


@pytest.mark.parametrize("kind", [coding.NNSE, coding.SPOWV])
def test_codes_meet_their_optimality_conditions(planted, kind):
    """The gradient is zero where a code is positive, and not negative where it is zero."""
    chosen = kind(planted[0], 30, 0.9, 20)
    state = method.run(chosen, 0)[0]
    a, d, x = chosen.codes(state).toarray(), state["dictionary"], planted[0].vectors
    gradient = 2 * (a @ d - x) @ d.T + state["penalties"][0]
    assert a.min() == 0 and gradient.min() > -1e-3 and np.abs(gradient[a > 0]).max() < 1e-3
    assert kind is coding.SPOWV or np.linalg.norm(d, axis=1).max() <= 1 + 1e-5


def test_spowvs_dictionary_converges_to_a_stationary_point(planted):
    chosen = coding.SPOWV(planted[0], 30, 0.9, 100)
    state = method.run(chosen, 0)[0]
    a, d, x = chosen.codes(state).toarray(), state["dictionary"], planted[0].vectors
    gradient = a.T @ (a @ d - x) + state["penalties"][1] * d
    assert np.abs(gradient).max() < 0.002 * np.abs(a.T @ x).max()


def test_nmf_matches_scikit_learns_updates():
    rng = np.random.default_rng(0)
    x = sparse.random_array((300, 700), density=0.05, rng=rng, format="csr", dtype=np.float32)
    w, h = (rng.uniform(0.1, 1, (size, 2_100)).astype(np.float32) for size in x.shape)
    options = {"init": "custom", "solver": "mu", "beta_loss": "kullback-leibler", "tol": 0}
    theirs = non_negative_factorization(x, w.copy(), h.T.copy(), 2_100, max_iter=5, **options)
    for _ in range(5):
        nmf.update(x, x.T.tocsr(), w, h)
    assert np.allclose(w, theirs[0], rtol=1e-3) and np.allclose(h.T, theirs[1], rtol=1e-3)


def test_spines_gradients_match_autograd():
    rng = np.random.default_rng(0)
    shapes = dict(zip(spine.PARAMETERS, [(9, 5), (9,), (9, 5), (5,)], strict=True))
    state, (x, noisy) = {k: rng.normal(size=s) for k, s in shapes.items()}, rng.random((2, 30, 5))
    e, b, d, c = tensors = [torch.tensor(v, requires_grad=True) for v in state.values()]
    h = (torch.tensor(noisy) @ e.T + b).clamp(0, 1)
    expected = 3 * ((h @ d + c - torch.tensor(x)) ** 2).sum(1).mean() + (h * (1 - h)).sum(1).mean()
    expected += ((h.mean(0) - 0.15).clamp(min=0) ** 2).sum()
    expected.backward()
    loss, gradients = spine.gradients(state, x, noisy, 0.15, 3)
    assert loss == pytest.approx(expected.item())
    for ours, tensor in zip(gradients.values(), tensors, strict=True):
        assert ours == pytest.approx(tensor.grad.numpy())


def test_word2senses_objective_is_scikit_learns_bound_for_lda(corpus):
    source = from_corpus("themes", lambda: iter([corpus["text"]]), Tokeniser(), 500, 5)
    chosen = word2sense.Word2Sense(source, 6, 0.5, 30)
    state, objective, _ = method.run(chosen, 0)
    priors = {"doc_topic_prior": word2sense.ALPHA, "topic_word_prior": word2sense.ETA}
    lda = LatentDirichletAllocation(8, max_iter=1, **priors).fit(chosen.x)
    lda.components_ = state["lambda"].T.astype(float)
    bound = lda._approx_bound(chosen.x, state["gamma"].astype(float), False)
    assert objective[-1] == pytest.approx(-bound / chosen.x.sum(), rel=1e-3)
    assert chosen.codes(state).sum(axis=1) == pytest.approx(1)


def test_topics_merge_as_scipy_would_merge_them():
    rng = np.random.default_rng(0)
    topics = np.repeat(rng.dirichlet(np.full(400, 0.05), 6), 3, axis=0) * rng.gamma(
        3, size=(18, 400)
    )
    topics /= topics.sum(axis=1, keepdims=True)
    tree = hierarchy.linkage(distance.pdist(topics, "jensenshannon"), "average")
    assert (
        adjusted_rand_score(word2sense.merged(topics.T, 6), hierarchy.cut_tree(tree, 6)[:, 0]) == 1
    )


def test_counts_match_a_plain_loop_and_do_not_depend_on_batches(corpus):
    texts = corpus["text"][:300]
    source = from_corpus("a", lambda: iter([texts[:77], texts[77:]]), Tokeniser(), 150, 3)
    place, expected = {w: i for i, w in enumerate(source.words)}, np.zeros((150, 150))
    for words in texts.str.split(" ").to_list():
        for i, word in enumerate(words):
            for other in words[max(0, i - 3) : i] + words[i + 1 : i + 4]:
                if word in place and other in place:
                    expected[place[word], place[other]] += 1
    assert (source.counts.toarray() == expected).all() and source.notices[0].code == "words-capped"


@pytest.mark.parametrize("name", ["nmf", "spowv", "spine"])
def test_an_interrupted_run_resumes_and_ends_the_same(corpus, tmp_path, monkeypatch, name):
    def train(path):
        return tellword.space.train(method=name, corpus=corpus, rounds=8, write=tmp_path / path)

    def interrupt(what, done, total):
        if what.startswith("Training") and done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(method, "_SAVE_EVERY", -1)
    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        train("a")
    assert not list(tmp_path.iterdir())
    resumed, unbroken = train("a"), train("b")
    assert "resumed" in codes(resumed) and "resumed" not in codes(unbroken)
    assert resumed.objective == unbroken.objective and resumed.dims == unbroken.dims


def test_collapse_and_dead_dimensions_are_reported():
    def problems(values, sparsity=None):
        space = tellword.Space("x", pl.Series(WORDS), sparse.csr_array(values.astype(np.float32)))
        return [notice.code for notice in health.problems(space, sparsity)]

    rng = np.random.default_rng(0)
    healthy = rng.random((200, 20)) * (rng.random((200, 20)) < 0.2)
    assert problems(healthy, 0.8) == [] and problems(healthy, 0.95) == ["sparsity-missed"]
    assert problems(healthy * (np.arange(20) > 1)) == ["dead-dimensions"]
    assert problems(healthy * (np.arange(200) < 100)[:, None]) == ["collapsed"]
    assert problems(healthy + (np.arange(20) < 4)) == ["collapsed"]
    assert problems(np.tile(healthy[:, :4], 5) + 0.01 * np.eye(20)[np.arange(200) % 20]) == [
        "collapsed"
    ]


def test_the_command_trains_from_vectors_and_an_audit_uses_the_space(
    cli, tmp_path, reviews, cities
):
    english = tellword.load_space()
    words = sorted({*english.words[2_000:3_500], *cities} & set(english.words))
    rows = zip(words, english.meanings(english.lookup(words)).round(3), strict=True)
    (tmp_path / "v.txt").write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in rows))
    flags = "--method spine --vectors v.txt --dims 60 --write mine --json"
    assert len(cli("space", "train", *flags.split()).json["dims"]) == 10
    found = tellword.audit(reviews, "review", "label", space=tmp_path / "mine").findings
    assert any(f.kind == "concept" and len(cities & set(f.words)) >= 5 for f in found)


def test_a_plain_text_file_is_a_corpus(corpus, tmp_path):
    (tmp_path / "C.TXT").write_text("\n".join(corpus["text"].str.replace(" ", ', "')))
    a, b = (
        tellword.space.train(method="spine", corpus=source, rounds=2, write=tmp_path / "s")
        for source in (tmp_path / "C.TXT", corpus)
    )
    assert a.dims == b.dims


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pca"}, "--method must be one of"),
        ({"vectors": "v.txt"}, "either --corpus or --vectors"),
        ({"corpus": None, "vectors": "english", "method": "nmf"}, "Give --corpus"),
        ({"corpus": None, "vectors": "missing.vec"}, "no file missing.vec"),
        ({"corpus": pl.DataFrame({"text": ["a b c a b c"]})}, "repeats only 3 words"),
        ({"dims": 201}, "more than the 200 words"),
        ({"dims": 10**6}, "from 2 to 5,000"),
        ({"sparsity": 90}, "share of zeros"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(corpus, tmp_path, options, message):
    with pytest.raises(TellwordError, match=message):
        tellword.space.train(
            **{"method": "spine", "corpus": corpus} | options, write=tmp_path / "s"
        )
    assert not list(tmp_path.iterdir())
