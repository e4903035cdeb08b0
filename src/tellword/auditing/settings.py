"""What an audit was asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tellword.base.files import PathLike
from tellword.concepts.space import Space
from tellword.options.declaring import as_list
from tellword.options.reading import ReadOptions


@dataclass
class Settings:
    """The arguments of `audit`, with every list of names as a list."""

    data: Any
    text: list[str]
    label: list[str]
    test: Any = None
    group: str | None = None
    space: Space | PathLike | None = None
    lang: str | None = None
    encoder: str | None = None
    meta: list[str] = field(default_factory=list)
    id: str | None = None
    predictions: str | None = None
    label_kind: str = "auto"
    probe: str = "default"
    describe: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    about: list[str] = field(default_factory=list)
    expect: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    accepted: PathLike | None = None
    fail_on: str | None = None
    scheduler: str | None = None
    read: ReadOptions | None = None
    seed: int = 0

    @classmethod
    def of(cls, options: Any) -> "Settings":
        arguments = {name: getattr(options, name) for name in cls.__dataclass_fields__}
        for name in ("text", "label", "meta", "about"):
            arguments[name] = as_list(arguments.get(name))
        for name in ("expect", "never"):
            parts = (
                part.strip() for entry in as_list(arguments.get(name)) for part in entry.split(",")
            )
            arguments[name] = [part for part in parts if part]
        arguments["describe"] = arguments.get("describe") or {}
        return cls(**arguments)
