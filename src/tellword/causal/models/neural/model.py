"""`cbert`, `catm`, `atm` and `nn`: their defaults, and folds that resume. No torch is imported."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tellword.base.cache import Kept, cache_path, digest, keep, recall
from tellword.base.errors import TellwordError, require
from tellword.base.files import PathLike
from tellword.base.plain import Json
from tellword.base.progress import followed_by
from tellword.causal.inputs import Inputs
from tellword.causal.models.calibration import calibrate
from tellword.causal.models.protocol import Fit, Fold, Predictions
from tellword.encoders.devices import repeatable, within_memory

if TYPE_CHECKING:
    from tellword.causal.models.neural.fitting import Trained
    from tellword.causal.models.neural.saving import SavedModel
    from tellword.encoders.texts import Encoder

DEFAULT_ENCODER = "distilbert/distilbert-base-uncased"
QUICK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FOLDS = 3
_CACHE_VERSION = 1  # Raise it with any change to training, so that no older fold is reused.
_TOPICS = {"epochs": 12, "batch_size": 128, "learning_rate": 1e-3, "topics": 100, "device": "auto"}
_SUPERVISED = {"propensity_weight": 1.0, "outcome_weight": 1.0}
FROZEN: Json = {"max_tokens": None, "device": "auto"}  # None is the length that the model declares.
DEFAULTS: dict[str, Json] = {
    "nn": _TOPICS | _SUPERVISED,
    "atm": _TOPICS,
    "catm": _TOPICS | _SUPERVISED | {"lm_weight": 1.0},
    "cbert": {"max_tokens": 250, "device": "auto"}
    | {"epochs": 2, "batch_size": 16, "learning_rate": 5e-5, "lm_weight": 1.0}
    | _SUPERVISED,
}
FIXED = {
    "nn": {"lm_weight": 0.0},
    "atm": {"lm_weight": 1.0, "propensity_weight": 0.0, "outcome_weight": 0.0},
}


def encoder_of(inputs: Inputs, settings: Json) -> "Encoder":
    from tellword.encoders.texts import Encoder

    is_frozen = "epochs" not in settings
    key = settings["encoder"], settings["max_tokens"], settings["device"], is_frozen
    if key not in inputs.cache:
        inputs.cache[key] = Encoder(key[0], inputs.joined, *key[1:])
    return inputs.cache[key]


def load_model(path: PathLike, *, device: str = "auto") -> "SavedModel":
    """What `effect(save_model=path)` wrote. Its `embed(texts)` gives their causal embeddings."""
    require("torch", "neural", "A saved model")
    from tellword.causal.models.neural.saving import SavedModel

    return SavedModel(path, device)


@dataclass
class Neural:
    name: str
    settings: Json

    def fit_predict(self, fold: Fold) -> Predictions:
        return self.fit(fold).predictions

    def fit(self, fold: Fold, later: int = 0) -> Fit:
        """`later` is the number of folds still to come, for the estimate of the time left."""
        parts = (fold.train, fold.test, fold.t, fold.y, fold.w, fold.units, fold.inputs.covariates)
        key = digest(
            _CACHE_VERSION, self.settings, self._hash_of_texts(fold.inputs), fold.seed, *parts
        )
        if (kept := recall(cache_path("folds", key))) is None:
            kept = self._scores(fold, later)
            keep(cache_path("folds", key), *kept)
        arrays, notes = kept
        predictions = calibrate(arrays["test"], arrays["held"], arrays["is_held"], fold)
        return Fit(predictions, notes, arrays.get("topics"))

    def _scores(self, fold: Fold, later: int) -> Kept:
        trained = self.train(fold, later)
        network, arrays = trained.network, {"is_held": trained.is_held}
        notes = {"epochs": trained.epochs}
        for name, rows in (("held", fold.train[trained.is_held]), ("test", fold.test)):
            embedding = network.reader.embed(rows)
            arrays[name] = network.scores(embedding, rows).cpu().numpy()
        if self.name in ("atm", "catm") and self.settings["lm_weight"]:
            arrays["topics"], notes["words"] = embedding, network.reader.top_words()
        return arrays, notes

    def train(self, fold: Fold, later: int = 0) -> "Trained":
        from tellword.causal.models.neural import fitting

        device = self.settings["device"]
        with (
            fitting.seeded(fold.seed) as rng,
            followed_by(fitting.TRAINING, later),
            repeatable(device),
            within_memory(device, f"Lower --batch-size, which is {self.settings['batch_size']}."),
        ):
            return fitting.train(self.reader(fold, rng), fold, self.settings)

    def save(self, everything: Fold, path: PathLike) -> None:
        from tellword.causal.models.neural.saving import save_reader

        if self.name == "cbert" and encoder_of(everything.inputs, self.settings).cutter is None:
            raise TellwordError(
                f"The tokeniser of {self.settings['encoder']!r} is Python code, which a saved "
                "model cannot hold. Leave out --save-model: the finished folds are kept."
            )
        reader = self.train(everything).network.reader
        save_reader(reader, self.name, everything.inputs.tokeniser, path)

    def reader(self, fold: Fold, rng: Any) -> Any:
        if self.name == "cbert":
            from tellword.causal.models.neural.bert import BertReader

            encoder = encoder_of(fold.inputs, self.settings)
            return BertReader(encoder, fold.train, self.settings, rng)
        from tellword.causal.models.neural.topics import Bags, TopicReader

        if "bags" not in fold.inputs.cache:
            fold.inputs.cache["bags"] = Bags.of(fold.inputs.joined, fold.inputs.tokeniser)
        return TopicReader(fold.inputs.cache["bags"], fold.train, self.settings, rng)

    def _hash_of_texts(self, inputs: Inputs) -> str:
        """A hash of the texts, and of what reads them."""
        if self.name != "cbert":
            return digest(inputs.joined, inputs.tokeniser.name)
        encoder = encoder_of(inputs, self.settings)
        return digest(encoder.keys, encoder.fingerprint)
