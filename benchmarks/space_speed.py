"""Training against scikit-learn's NMF, SPAMS (`pip install spams-bin`), and the paper's probe.

Each side is given every core. Compiling the kernels, a few seconds once a run, is timed apart.
"""

import time
import warnings

import numpy as np
from common import arguments, header, load, row
from scipy import sparse
from sklearn.decomposition import non_negative_factorization
from threadpoolctl import threadpool_limits

from tellword.auditing.probes import fitting as probes
from tellword.auditing.reading import read_data
from tellword.concepts.training import coding, nmf
from tellword.concepts.training.source import from_corpus, from_vectors
from tellword.options.auditing import ProbedOptions
from tellword.text.tokens import Tokeniser


def clock(function, *given, **options):
    start = time.perf_counter()
    value = function(*given, **options)
    return time.perf_counter() - start, value


def nmf_against_sklearn(data):
    texts = load(data, "words/wikipedia")["text"][:1_300]
    x = from_corpus("wikipedia", lambda: iter([texts]), Tokeniser(), 15_000, 5).ppmi
    w, h = np.random.default_rng(0).random((2, x.shape[0], 300), np.float32)
    options = {"init": "custom", "solver": "mu", "beta_loss": "kullback-leibler", "tol": 0}
    rounds = 10

    def ours(w, h, rounds):
        turned = x.T.tocsr()
        for _ in range(rounds):
            nmf.update(x, turned, w, h)
        return w

    compiling = clock(ours, w.copy(), h.copy(), 1)[0]
    own, mine = clock(ours, w.copy(), h.copy(), rounds)
    with warnings.catch_warnings(action="ignore"):
        peer, (theirs, _, _) = clock(
            non_negative_factorization, x, w, h.T.copy(), 300, max_iter=rounds, **options
        )
    header("NMF", "Tellword", "scikit-learn", "Times as fast", "Largest gap", "First call")
    gap = np.abs(mine - theirs).max() / theirs.max()
    title = f"{x.shape[0]:,} words, {x.nnz:,} entries, {rounds} rounds"
    row(title, own, peer, f"{peer / own:.0f}", f"{gap:.0e}", compiling)


def nnse_against_spams(data):
    import spams

    source, penalty = from_vectors("google-bert/bert-base-uncased", 20_000), 0.08
    x = source.vectors

    def objective(dictionary):
        """With the best codes for the dictionary, so that both sides are judged alike."""
        codes = coding.solve(x, dictionary, np.zeros((len(x), 300), np.float32), penalty, True)
        return float(
            ((x - sparse.csr_array(codes) @ dictionary) ** 2).sum() + penalty * codes.sum()
        )

    method = coding.NNSE(source, 300, 0.9, 40)
    method.steers, state = False, method.start(np.random.default_rng(0))
    state["penalties"][0], path, spent = penalty, [], 0.0
    compiling = clock(objective, state["dictionary"])[0]
    header("Steps of SPAMS", "Objective", "SPAMS", "Tellword", "Ratio of times", "First call")
    for steps in (100, 400):  # Of 512 words each. SPAMS's objective is half of ours.
        options = {"K": 300, "lambda1": penalty / 2, "posAlpha": True, "iter": steps, "mode": 2}
        peer, theirs = clock(spams.trainDL, np.asfortranarray(x.T), verbose=False, **options)
        goal = objective(np.ascontiguousarray(theirs.T))
        while len(path) < method.rounds and not (path and path[-1] <= goal):
            with threadpool_limits(1, "blas"):
                spent += clock(method.advance, state, len(path), np.random.default_rng(len(path)))[
                    0
                ]
            path.append(objective(state["dictionary"]))
        ratio = spent / peer if path[-1] <= goal else f"not reached: {path[-1] / len(x):.4f}"
        row(steps, f"{goal / len(x):.4f}", peer, spent, ratio, compiling)


def probe_against_paper(data):
    header("Probe", "Default", "Accuracy", "Paper's recipe", "Accuracy", "Times as fast")
    for name, fields in (("sst3", ["text"]), ("emergent", ["claim", "headline"])):
        train, test = (data / "audit" / name / f"{split}.jsonl.gz" for split in ("train", "test"))
        part = read_data(ProbedOptions(data=train, test=test, text=fields, label="label"))
        (task,), cells = part.tasks, []
        fitted, held = (
            probes.featurise(c, task.targets(c.data), len(task.names), part.context, 0)
            for c in (part.context.corpus, part.test)
        )
        for recipe in probes.RECIPES.values():
            with threadpool_limits(1, "blas"):
                seconds, (model, _) = clock(recipe, fitted, part.tasks[0], 0)
            right = model.log_probabilities(held.blocks).argmax(axis=1) == held.y
            cells += [
                seconds,
                f"{100 * right.mean():.1f} ± {100 * right.std() / len(right) ** 0.5:.1f}",
            ]
        row(name, *cells, f"{cells[2] / cells[0]:.0f}")


PARTS = {"nmf": nmf_against_sklearn, "nnse": nnse_against_spams, "probe": probe_against_paper}

if __name__ == "__main__":
    given = arguments(__doc__, only=",".join(PARTS))
    for part in given.only.split(","):
        PARTS[part](given.data)
