"""What every result can do. One summary, its JSON, feeds all of its outputs."""

import html
import json
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from tellword.base import purposes
from tellword.base.errors import Notice, TellwordError
from tellword.base.files import PathLike, write_text
from tellword.base.plain import Json, known_fields, public_fields
from tellword.base.privacy import without_home
from tellword.base.version import JSON_FORMAT, __version__

T = TypeVar("T")
_WITH_PATHS = ("settings", "warnings", "failures", "space", "scores")


@dataclass(eq=False, repr=False)
class Result:
    """A result's fields are the keys of its JSON.

    A field whose name starts with an underscore holds rows of the data. It is pickled, but it is
    not in the JSON, so it is None in a result that was loaded from that.
    """

    _command: ClassVar[str]  # The JSON's key `command`, by which `load` knows the kind of result.
    _view: ClassVar[str]  # The module of tellword.report that shows this kind of result.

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

    def _show(self, form: str) -> Any:
        return getattr(import_module(f"tellword.report.{self._view}"), form)(self.to_dict())

    def __str__(self) -> str:
        from tellword.report.terminal import as_text

        return as_text(self._show("terminal"))

    __repr__ = __str__


class Report(Result):
    """A result that also has a page."""

    def to_html(self) -> str:
        return str(self._show("html"))

    def to_markdown(self) -> str:
        return f"{self._show('markdown').rstrip()}\n\n{purposes.MARKDOWN_SIGN} {self.version}.\n"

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
