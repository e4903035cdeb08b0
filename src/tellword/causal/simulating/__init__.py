"""Known effects, simulated on real texts. A scenario is a function that makes one draw."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from tellword.causal.simulating import confounders, designs, published
from tellword.causal.simulating.world import Draw, World

SCENARIOS: dict[str, Callable[[World, np.random.Generator], Draw]] = {
    "peerread": published.peerread,
    "peerread-slides": partial(published.peerread, slides=True),
    "reddit": published.linear,
    "null": partial(published.linear, effect=0),
    "varying": partial(published.linear, varying=True),
    "few-words": confounders.few_words,
    "few-words-varying": partial(confounders.few_words, varying=True),
    "many-words": confounders.many_words,
    "many-words-varying": partial(confounders.many_words, varying=True),
    "rejection": published.rejection,
    "randomised": confounders.randomised,
    "keyword": confounders.keyword,
    "keyword-null": partial(confounders.keyword, effect=0),
    "word-groups": confounders.word_groups,
    "uneven-groups": confounders.uneven_groups,
    "word-pair": confounders.word_pair,
    "word-ending": confounders.word_ending,
    "punctuation": confounders.punctuation,
    "casing": confounders.casing,
    "length": confounders.length,
    "hinted": confounders.hinted,
    "hinted-weak": partial(confounders.hinted, size=1),
    "product": confounders.product,
    "word-slope": confounders.word_slope,
    "leak": designs.leak,
    "leak-binary": partial(designs.leak, binary=True),
    "leak-weak": partial(designs.leak, binary=True, shares=(0.6, 0.1)),
    "missing": designs.missing,
    "poor-overlap": designs.poor_overlap,
    "clusters": designs.clusters,
    "blocks": designs.blocks,
    "small-blocks": partial(designs.blocks, size=4),
    "blocks-nested": partial(designs.blocks, grouped="nested"),
    "blocks-crossed": partial(designs.blocks, size=6, grouped="crossed"),
}
_OF_VEITCH = ("peerread", "peerread-slides", "reddit", "null", "varying")
HINTED = ("hinted", "hinted-weak")
USUAL = (*_OF_VEITCH, "few-words", "many-words", "rejection")


def options_of(scenario: str) -> set[str]:
    """The options of `validate` that shape a scenario's draws."""
    if scenario == "rejection":
        return {"treatment", "treated", "confounder", "outcome"}
    if scenario in _OF_VEITCH:
        return {"treatment", "treated", "confounder", "strength"}
    return {"confounder"} if scenario in ("randomised", *HINTED) else set()


def draws_of(world: World, scenario: str, count: int, seed: int) -> Iterator[Draw]:
    for number in range(count):
        rng = np.random.default_rng([seed, zlib.crc32(scenario.encode()), number])
        yield SCENARIOS[scenario](world, rng)
