"""Which of the training set's cues and words no longer point to their class in the new rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from tellword.auditing.discovery import ALPHA
from tellword.auditing.findings import Finding
from tellword.auditing.study import Evidence, Study
from tellword.cues.negation import negations_in
from tellword.diagnosing.pool import TRAIN, Pool
from tellword.stats.change import Rows, Strengths, changes, clustered_variances, z_to_pass
from tellword.stats.folds import codes
from tellword.text.function_words import function_words
from tellword.text.tokens import positions

# A word is masked on less evidence than a cause needs, since the trial then tests the mask.
_LEANS, _FALLS, _FEWEST_ROWS = 3.0, 2.0, 3
_FOR_LEANS, _FOR_LOSSES = ALPHA / 2, ALPHA / 8  # Causes share one error rate.


@dataclass
class Breaks:
    """Arrays of findings follow the order of `findings`."""

    pool: Pool
    studies: list[Study]

    def __post_init__(self) -> None:
        each = [(at, f, s.evidence[f.id]) for at, s in enumerate(self.studies) for f in s.findings]
        self.findings: list[Finding] = [finding for _, finding, _ in each]
        self.evidence: list[Evidence] = [own for _, _, own in each]
        size = len(self.pool.tasks[0].names)
        self.labels = np.array([size * at + own.association.label for at, _, own in each], int)
        self.present = self.pool.presence([own.cue for own in self.evidence])
        self._tests = max(study.tests for study in self.studies)

    def measured(self, rows: np.ndarray) -> Strengths:
        return Strengths.of(self.present[rows], self.pool.in_class[rows], self.labels)

    @cached_property
    def in_training(self) -> Strengths:
        return self.measured(self.pool.rows(TRAIN))

    def have_fallen(self, rows: np.ndarray) -> np.ndarray:
        """The findings whose lean in these new rows is clearly under half of what it was.

        A finding was picked for its lean in training, out of all the cues that were tested. So
        that side's error is allowed for as often, and the new side's once for each finding.
        """
        now = self.measured(rows)
        (before, old_variance), (after, new_variance) = self.in_training.lean, now.lean
        old_z, new_z = (z_to_pass(_FOR_LEANS, n) for n in (self._tests, len(self.findings)))
        noise = old_z**2 * old_variance * self._old_design
        noise += new_z**2 * new_variance * self._design(rows, now)
        return np.asarray((before - after > np.sqrt(noise)) & (after < before / 2))

    def are_gone(self, rows: np.ndarray) -> np.ndarray:
        """The findings that `compare` would call gone, because their class no longer has them."""
        old, now = self.in_training, self.measured(rows)
        design = np.maximum(self._old_design, self._design(rows, now))
        told = changes(old, now, design, z_to_pass(_FOR_LOSSES, self._tests))
        return np.asarray((told == "gone") & (now.shares[1] < old.shares[1] / 4))

    @cached_property
    def _old_design(self) -> np.ndarray:
        return self._design(self.pool.rows(TRAIN), self.in_training)

    def _design(self, rows: np.ndarray, own: Strengths) -> np.ndarray:
        """How far rows that belong together widen the variance of each finding's strength."""
        present, units = self.present[rows], codes(self.pool.units[rows])
        clustered = np.zeros(len(self.labels))
        for label in np.unique(self.labels):
            at = np.flatnonzero(self.labels == label)
            side = Rows(present[:, at], self.pool.in_class[rows, label], units)
            clustered[at] = clustered_variances([side])[0]
        return np.maximum(clustered / np.maximum(own.variances(own.shares)[0], 1e-12), 1)

    def words_to_mask(self, rows: np.ndarray) -> np.ndarray:
        """Columns of `Pool.words`: words whose lean has fallen, alone or as a finding's."""
        columns, labels, before, variance = self._leaning_words
        now = Strengths.of(self.pool.words[rows][:, columns], self.pool.in_class[rows], labels)
        after, new_variance = now.lean
        has_fallen = before - after > _FALLS * np.sqrt(variance + new_variance)
        has_fallen &= (after < before / 2) & (now.share * len(rows) >= _FEWEST_ROWS)
        context = self.studies[0].context
        size, found = len(context.corpus.vocabulary), [columns[has_fallen]]
        for own in (self.evidence[at] for at in np.flatnonzero(self.have_fallen(rows))):
            if own.association.is_words:
                found.append(size * self.pool.fields.index(own.association.field) + own.word_ids)
        masked = np.unique(np.concatenate(found))
        # Without these, a text is broken or says the opposite.
        kept = [*negations_in(context.lang), *function_words(context.lang)]
        return masked[~np.isin(masked % size, positions(context.corpus.vocabulary, kept))]

    @cached_property
    def _leaning_words(self) -> tuple[np.ndarray, ...]:
        """Those that lean in training: their columns, labels, leans and the leans' variances."""
        rows = self.pool.rows(TRAIN)
        words, in_class = self.pool.words[rows], self.pool.in_class[rows]
        columns = np.flatnonzero(words.sum(axis=0) >= _FEWEST_ROWS)
        words, base = words[:, columns], in_class.mean(axis=0)[:, None].clip(1e-9, 1 - 1e-9)
        hits = (sparse.csr_array(in_class.T, dtype=np.float32) @ words).toarray()
        labels = ((hits - base * words.sum(axis=0)) / np.sqrt(base * (1 - base))).argmax(axis=0)
        lean, variance = Strengths.of(words, in_class, labels).lean
        leans = lean > _LEANS * np.sqrt(variance)
        return columns[leans], labels[leans], lean[leans], variance[leans]
