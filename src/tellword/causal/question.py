"""What `effect` was asked: its arguments, checked against each other."""

from dataclasses import dataclass
from typing import Any

from tellword.base.errors import TellwordError, check_choice
from tellword.options.declaring import as_list
from tellword.options.reading import ReadOptions
from tellword.options.training import Training


@dataclass
class Question:
    data: Any
    outcome: str
    treatment: Any
    text: list[str]
    treatment_words: list[str]
    covariate: list[str]
    categorical: list[str]
    concept: list[int]
    group: str | None
    treated: Any
    control: Any
    positive: Any
    within: str | None
    block_weights: str | None
    weight: str | None
    by: str | None
    role: str
    estimand: str
    model: Any
    encoder: str | None
    training: Training | None
    save_model: Any
    weighting: str | None
    folds: Any
    repeats: int
    trim: float
    placebo: bool
    embeddings: Any
    learners: Any
    predictions: Any
    space: Any
    lang: str | None
    scheduler: str | None
    read: ReadOptions | None
    seed: int

    def __post_init__(self) -> None:
        self.text, self.categorical = as_list(self.text), as_list(self.categorical)
        self.covariate = list(dict.fromkeys([*as_list(self.covariate), *self.categorical]))
        self.concept = [self.concept] if isinstance(self.concept, int) else list(self.concept or [])
        parts = (
            part.strip() for entry in as_list(self.treatment_words) for part in entry.split(",")
        )
        self.treatment_words = [part for part in parts if part]
        self.treatment_field: str | None = None
        if (self.treatment is None) == (not self.treatment_words):
            raise TellwordError("Give either --treatment or --treatment-words.")
        if self.treatment is not None and not isinstance(self.treatment, str):
            self._take_finding(
                self.treatment if isinstance(self.treatment, dict) else vars(self.treatment)
            )
        self._settle_role()
        if self.within:
            self.block_weights = self.block_weights or (
                "rows" if self.estimand == "ate" else "precision"
            )
            check_choice(
                "block-weights",
                self.block_weights,
                ("rows", "precision")[: 1 if self.estimand == "ate" else 2],
            )
        elif self.block_weights:
            raise TellwordError("--block-weights needs --within.")
        if not 0 <= self.trim < 0.5:
            raise TellwordError(f"--trim must be from 0 to under 0.5, not {self.trim}.")
        if self.predictions is not None and (self.placebo or self.repeats > 1):
            raise TellwordError("Your own predictions cannot be refitted for a placebo or repeats.")

    def _take_finding(self, finding: dict[str, Any]) -> None:
        if not finding.get("words"):
            raise TellwordError(
                f"A {finding.get('kind')} finding has no words to hide, so it cannot be the "
                "treatment. "
                "Make a column of it, and give that with --role treatment."
            )
        words = finding["words"]
        self.treatment_words = [" ".join(words)] if finding["kind"] == "phrase" else list(words)
        self.treatment, self.treatment_field = None, finding["field"]
        self.text = self.text or [finding["field"]]

    def _settle_role(self) -> None:
        implied = "mediator" if self.estimand == "nde" else "confounder"
        self.role = self.role or ("treatment" if self.treatment_words else implied)
        self.estimand = self.estimand or ("nde" if self.role == "mediator" else "att")
        if self.treatment_words and self.role != "treatment":
            raise TellwordError(
                f"--treatment-words makes the text the treatment, not a {self.role}."
            )
        if (self.estimand == "nde") != (self.role == "mediator"):
            raise TellwordError(
                "--role mediator and --estimand nde go together. Give one of them alone."
            )
        if self.role == "mediator" and self.model == "none":
            raise TellwordError(
                "A mediator needs a model that reads the text, so not --model none."
            )
