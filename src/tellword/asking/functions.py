"""From what `--predict` names to a function of a list of texts."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from tellword.asking import networks
from tellword.asking.users_code import users_code
from tellword.base.errors import TellwordError

Predict = Callable[[list[Any]], Any]


def imported(name: str, flag: str = "--predict") -> Any:
    """What MODULE:FUNCTION or FILE.py:FUNCTION names.

    Its folder stays on the search path, as a script's does, since it may import more when called.
    """
    module, _, function = name.rpartition(":")
    if not module or not function:
        raise TellwordError(f"Write {flag} as MODULE:FUNCTION, as in model:predict, not {name!r}.")
    folders = [Path.cwd()]
    if module.endswith(".py") or "/" in module:
        path = Path(module).expanduser().resolve()
        folders, module = [*folders, path.parent], path.stem
    for folder in folders:
        sys.path[:] = [str(folder), *(own for own in sys.path if own != str(folder))]
    with users_code(f"Could not import {module!r}, which", f"Check {flag}."):
        found = import_module(module)
    try:
        return reduce(getattr, function.split("."), found)
    except AttributeError as error:
        raise TellwordError(f"{module!r} has no {function!r}. Check {flag}.") from error


def of_classifier(model: Any, fields: list[str]) -> Predict:
    if networks.is_pipeline(model):
        return networks.of_pipeline(model)
    if type(model).__module__.partition(".")[0] == "fasttext":  # It reads a line at a time.
        return lambda texts: model.predict([" ".join(text.split()) for text in texts], k=-1)
    if hasattr(model, "predict_proba") or hasattr(model, "classes_"):
        return lambda texts: _ask_estimator(model, texts, fields)
    if callable(function := model if callable(model) else getattr(model, "predict", None)):
        return function
    raise TellwordError(
        f"--predict needs a function or a fitted pipeline, not this {type(model).__name__}."
    )


def _ask_estimator(model: Any, texts: Any, fields: list[str]) -> Any:
    if hasattr(model, "feature_names_in_"):  # It was fitted to a frame.
        import pandas

        texts = pandas.DataFrame(texts, columns=fields)
    if not hasattr(model, "predict_proba"):
        return model.predict(texts)
    chances = model.predict_proba(texts)
    if not hasattr(model, "classes_"):
        return chances
    return [dict(zip(model.classes_, row, strict=True)) for row in chances]


def of_reward_model(model: Any) -> Predict:
    """A function of two arguments gets one prompt and one answer. Any other gets a list."""
    if networks.is_pipeline(model):
        return networks.of_reward_network(model.tokenizer, model.model)
    if not callable(model):
        raise TellwordError(f"--predict needs a function, not this {type(model).__name__}.")
    with suppress(TypeError, ValueError):  # It takes one list, or does not say what it takes.
        signature = inspect.signature(model)
        needed = [own for own in signature.parameters.values() if own.default is own.empty]
        if sum(own.kind <= own.POSITIONAL_OR_KEYWORD for own in needed) == 2:
            return lambda pairs: [model(*pair) for pair in pairs]
    return lambda pairs: model(pairs)
