"""Made-up texts for tests."""

import numpy as np
import polars as pl

import tellword
from tellword import examples


def noise_texts(rows, rng, shortest=6, longest=14):
    """Real words in random order, with Zipf's frequencies."""
    words = np.array([w for w in tellword.load_space().words[1_000:4_000] if w.isalpha()][::5])
    chance = 1 / np.arange(3, len(words) + 3)
    lengths = rng.integers(shortest, longest + 1, rows)
    drawn = rng.choice(words, lengths.sum(), p=chance / chance.sum())
    return [" ".join(part) for part in np.split(drawn, np.cumsum(lengths)[:-1])]


def coin_frame(rows, seed):
    rng = np.random.default_rng(seed)
    return pl.DataFrame({"text": noise_texts(rows, rng), "label": rng.choice(["a", "b"], rows)})


def with_suffix(frame, rows, suffix, column="text"):
    extra = pl.Series(np.where(rows, np.char.add(" ", suffix), ""))
    return frame.with_columns(frame[column] + extra)


def mostly(frame, label, share, seed=0):
    """Rows for a cue: `share` of a class, and a twentieth as many of the others."""
    chance = np.where(frame["label"] == label, share, share / 20)
    return np.random.default_rng([seed, 99]).random(len(frame)) < chance


def codes(result):
    return [warning.code for warning in result.warnings]


def authors_frame(authors=80, each=10):
    """Each author has favourite words and one label, which is a coin flip."""
    rng = np.random.default_rng(0)
    author = np.repeat(np.arange(authors), each)
    favourites = np.array(noise_texts(authors, rng, 12, 12))[author]
    frame = pl.DataFrame({"text": noise_texts(len(author), rng, 3, 3), "author": author})
    frame = with_suffix(frame, author >= 0, favourites)
    return frame.with_columns(label=rng.choice(["a", "b"], authors)[author])


def with_cities(rows, seed, share):
    """Coin flips, but a city stands in `share` of the rows of class a."""
    frame, cities = coin_frame(rows, seed), np.char.lower(examples.CITIES)
    chosen = np.random.default_rng(seed).choice(cities, rows)
    return with_suffix(frame, mostly(frame, "a", share, seed), chosen)


def check_headline(repair):
    """A repair's first sentence recommends only what its table supports, with the largest fall."""
    headline, use = repair._viewed().headline, repair.recommended["use"]
    assert headline.startswith(("Train", "Keep the rows")) == bool(use)
    if use:
        before, after = (
            {
                key: e[key]["accuracy"]
                for key in ("all", "agree", "against", "worst_group")
                if e[key]
            }
            for e in repair.comparison
            if e["training"] in ("original", use)
        )
        falls = {key: a - after[key] for key, a in before.items() if a is not None}
        worst = max(falls, key=falls.get)
        told = f"falls from {100 * before[worst]:.1f}% to" if falls[worst] > 0 else "no cost"
        assert told in headline
        if repair.comparison[0]["against"]["rows"] >= 20:
            assert falls["agree"] > falls["against"]
