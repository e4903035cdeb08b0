"""What every result can do.

A result knows its view only by name: the module of `tellword.views` that is called as its command
is. That module is imported when the result is first shown.
"""

import html
import json
from copy import copy
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from tellword.base import purposes
from tellword.base.errors import Notice, TellwordError
from tellword.base.files import PathLike, write_text
from tellword.base.plain import Json, known_fields, plain, public_fields
from tellword.base.privacy import without_home
from tellword.base.version import JSON_FORMAT, __version__

T = TypeVar("T")
_WITH_PATHS = ("settings", "warnings", "failures", "space", "scores")  # Keys that can hold a path.


@dataclass(eq=False, repr=False)
class Result:
    """A result's fields are the keys of its JSON.

    A field whose name starts with an underscore holds rows of the data. It is pickled, but it is
    not in the JSON, so it is None in a result that was loaded from that.
    """

    _command: ClassVar[str]  # The JSON's key `command`, by which `load` knows the kind of result.

    settings: Json
    warnings: list[Notice]
    _: KW_ONLY
    version: str = __version__

    def __post_init__(self) -> None:
        self.warnings = list(dict.fromkeys(self.warnings))

    def to_dict(self) -> Json:
        """What the command prints with --json."""
        content = {"format": JSON_FORMAT, "command": self._command} | public_fields(self)
        return content | {key: without_home(content[key]) for key in _WITH_PATHS if key in content}

    @classmethod
    def _from_dict(cls, saved: Json) -> Self:
        warnings = [Notice(**known_fields(Notice, warning)) for warning in saved["warnings"]]
        return cls(**known_fields(cls, saved | {"warnings": warnings}))

    def _with_rows(self, rows: T | None) -> T:
        if rows is None:
            raise TellwordError(
                "This result was loaded from its JSON, which holds no rows of the data. "
                f"Run {self._command} on the data again to get them."
            )
        return rows

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def _viewed(self, function: str = "page") -> Any:
        """What a function of this result's view makes of it, with no path from the home folder."""
        shown = copy(self)
        for key in _WITH_PATHS:
            if key in vars(self):
                setattr(shown, key, without_home(plain(getattr(self, key))))
        shown.warnings = [Notice(**warning) for warning in vars(shown)["warnings"]]
        view = import_module(f"tellword.views.{self._command.split()[0]}")
        return getattr(view, function)(shown)

    def _drawn(self, renderer: str, **options: Any) -> str:
        module = import_module(f"tellword.views.drawing.{renderer}")
        return str(module.draw(self._viewed(), **options))

    def __str__(self) -> str:
        return self._drawn("terminal")

    __repr__ = __str__


class Report(Result):
    """A result that also has a page."""

    def to_html(self) -> str:
        return self._drawn("html")

    def to_markdown(self) -> str:
        return f"{self._drawn('markdown')}\n\n{purposes.MARKDOWN_SIGN} {self.version}.\n"

    def save(self, path: PathLike) -> None:
        """Write JSON to a .json file, Markdown to a .md file, and HTML to any other."""
        forms = {".json": self.to_json, ".md": self.to_markdown}
        write_text(path, forms.get(Path(path).suffix.lower(), self.to_html)(), purposes.REPORT)

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.to_html())}" title="Tellword report" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width:100%;height:720px;border:0"></iframe>'
        )
