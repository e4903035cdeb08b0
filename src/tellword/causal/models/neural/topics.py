"""C-ATM's reader: a topic model whose posterior is computed by a network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import torch
from scipy import sparse
from torch import nn

from tellword.base.errors import TellwordError
from tellword.base.plain import Json
from tellword.causal.models.neural.fitting import Descent
from tellword.causal.models.neural.reader import NeuralReader, ParameterGroup
from tellword.concepts.space import unit_rows
from tellword.encoders import devices
from tellword.stats.matrices import ones_like
from tellword.text.tokens import Tokeniser, count_words

_WIDTH = 800
_DROPPED = 0.3  # The share of a text's words that the posterior does not see in training.
_SLOWED = 0.02  # Under supervision, single words' weights would soon memorise the outcomes.
_MOST_WORDS = 5_000
_FEWEST_ROWS = 3


@dataclass
class Bags:
    """Texts as counts of their commoner words."""

    words: pl.Series
    counts: sparse.csr_array

    @classmethod
    def of(cls, texts: list[str], tokeniser: Tokeniser) -> "Bags":
        words, counts = count_words(pl.Series(texts, dtype=pl.String), tokeniser)
        rows_with = np.bincount(counts.indices, minlength=len(words))
        first = np.argsort(-rows_with, kind="stable")[:_MOST_WORDS]
        common = np.sort(first[rows_with[first] >= _FEWEST_ROWS])
        if len(common) < 2:
            raise TellwordError("The texts share too few words for a topic model. Try --model bow.")
        return cls(words.gather(common), counts[:, common].astype(np.float32))


class Posterior(nn.Module):
    """From normalised counts to the mean and the log variance of the topics' logits."""

    def __init__(self, words: int, topics: int) -> None:
        super().__init__()
        self.first = nn.EmbeddingBag(words, _WIDTH, mode="sum", include_last_offset=True)
        nn.init.normal_(self.first.weight, std=0.02)
        layers = [nn.ReLU(), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 2 * topics)]
        self.rest = nn.Sequential(*layers)

    def forward(self, counts: sparse.csr_array) -> tuple[Any, Any]:
        lengths = np.repeat(np.sqrt(counts.sum(axis=1).clip(1)), np.diff(counts.indptr))
        parts = (counts.indices.astype(np.int64), counts.indptr.astype(np.int64))
        values = np.sqrt(counts.data) / lengths
        weight = self.first.weight
        if devices.is_apple(weight.device):  # It has no EmbeddingBag, so the same sum is a product.
            bags = sparse.csr_array((values, *parts), counts.shape).toarray()
            hidden = weight.new_tensor(bags) @ weight
        else:
            hidden = self.first(*(torch.from_numpy(x).to(weight.device) for x in (*parts, values)))
        mean, log_variance = self.rest(hidden).chunk(2, dim=1)
        return mean, log_variance.clamp(-10, 3)

    @torch.no_grad()
    def embed(self, counts: sparse.csr_array) -> np.ndarray:
        starts = range(0, counts.shape[0], 2_048)
        parts = [shares(*self(counts[start : start + 2_048])) for start in starts]
        return np.asarray(torch.cat(parts).cpu().numpy())


def shares(mean: Any, log_variance: Any) -> Any:
    """The topics' expected shares, to first order."""
    return (mean + log_variance.exp() / 2).softmax(dim=1)


class TopicReader(NeuralReader):
    deep, head_rate, held_one_in, patience = False, 1e-3, 5, 2

    def __init__(
        self, bags: Bags, rows: np.ndarray, settings: Json, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.bags, self.settings, self.rng = bags, settings, rng
        self.size, self.word_rate = settings["topics"], 1.0
        self.posterior = Posterior(len(bags.words), self.size)
        counts = bags.counts[rows]
        self.length = max(float(counts.sum()) / len(rows), 1.0)
        self.frequency = (counts.sum(axis=0) + 0.5) / (counts.sum() + 0.5 * counts.shape[1])
        self.logits = nn.Parameter(torch.tensor(np.log(self._first_topics(counts))).float())

    def _first_topics(self, counts: sparse.csr_array) -> np.ndarray:
        """The words of k-means clusters of the texts. From a random start, topics stay alike."""
        rarity = np.log((counts.shape[0] + 1) / (ones_like(counts).sum(axis=0) + 1))
        x = counts.sqrt() * rarity
        x = (x / np.sqrt((x * x).sum(axis=1) + 1e-9)[:, None]).tocsr()
        nearest = self.rng.integers(self.size, size=x.shape[0])
        for _ in range(8):
            members = sparse.eye_array(self.size, format="csr")[nearest].T
            centres = unit_rows((members @ x).toarray())
            # A text's own pull on its centre is left out, or it would never move.
            likeness = x @ centres.T
            likeness[np.arange(len(nearest)), nearest] -= 1 / np.sqrt(members.sum(axis=1))[nearest]
            nearest = likeness.argmax(axis=1)
        topics = (members @ counts).toarray() + 2 * self.length * self.frequency
        return np.asarray(topics / topics.sum(axis=1, keepdims=True))

    def forward(self, rows: np.ndarray, with_language: bool) -> tuple[Any, Any]:
        counts = self.bags.counts[rows]
        seen = counts.copy()
        seen.data *= self.rng.random(seen.nnz) >= _DROPPED
        mean, log_variance = self.posterior(seen)
        if not with_language:
            return shares(mean, log_variance), None
        noise = mean.new_tensor(self.rng.standard_normal(mean.shape, np.float32))
        theta = (mean + noise * (log_variance / 2).exp()).softmax(dim=1)
        texts, words = (torch.from_numpy(x.astype(np.int64)) for x in counts.tocoo().coords)
        chances = (theta @ self.logits.softmax(dim=1))[texts, words]
        fit = mean.new_tensor(counts.data) @ (chances + 1e-12).log()
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
        return shares(mean, log_variance), (divergence - fit) / (len(rows) * self.length)

    def warm_up(self, rows: np.ndarray) -> np.ndarray:
        """The topic model alone comes first: supervision overfits long before topics form."""
        if self.settings["lm_weight"]:
            plan = [at for _ in range(self.settings["epochs"]) for at in self.batches(rows)]
            descent = Descent(self.groups(), len(plan), "Learning topics")
            for at in plan:
                descent.take(self(rows[at], True)[1])
            self.word_rate = _SLOWED
        return self.embed(rows)

    def embed(self, rows: np.ndarray) -> np.ndarray:
        return self.posterior.embed(self.bags.counts[rows])

    def batches(self, rows: np.ndarray) -> list[np.ndarray]:
        count = -(-len(rows) // self.settings["batch_size"])
        return np.array_split(self.rng.permutation(len(rows)), count)

    def groups(self) -> list[ParameterGroup]:
        rate = self.settings["learning_rate"]
        return [
            {"params": list(self.posterior.first.parameters()), "lr": rate * self.word_rate},
            {"params": list(self.posterior.rest.parameters()), "lr": rate},
            {"params": [self.logits], "lr": 5 * rate},
        ]

    def top_words(self, count: int = 8) -> list[list[str]]:
        """Of each topic, those that set it apart from the texts as a whole."""
        chances = self.logits.detach().softmax(dim=1).cpu().numpy()
        merit = np.sqrt(chances) * np.log(chances / self.frequency + 1e-12)
        return [self.bags.words.gather(row).to_list() for row in np.argsort(-merit)[:, :count]]
