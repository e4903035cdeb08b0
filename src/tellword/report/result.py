"""What every result can do. One summary feeds all the outputs."""

import html
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from tellword.base.errors import Notice
from tellword.base.files import PathLike, write_text
from tellword.base.version import JSON_FORMAT, __version__


def plain(value: Any) -> Any:
    """JSON's own types, with None for a number that is not finite."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


class Result(ABC):
    _view: ClassVar[str]  # The module of tellword.report that shows this kind of result.
    _settled: dict[str, Any] | None = None

    def __init__(self, settings: dict[str, Any], warnings: Iterable[Notice]) -> None:
        self.settings = settings
        self.warnings = list(dict.fromkeys(warnings))

    @abstractmethod
    def _summary(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        common = {
            "format": JSON_FORMAT,
            "version": __version__,
            "settings": self.settings,
            "warnings": [asdict(warning) for warning in self.warnings],
        }
        return self._settled or dict(plain(common | self._summary()))

    def _settle(self) -> None:
        """Work the summary out once, for a result that is about to be shown in several forms."""
        self._settled = self.to_dict()

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def _show(self, form: str, *arguments: Any) -> Any:
        view = import_module(f"tellword.report.{self._view}")
        return getattr(view, form)(self.to_dict(), *arguments)

    def __str__(self) -> str:
        from tellword.report.terminal import as_text

        return as_text(self._show("terminal"))

    __repr__ = __str__


class Report(Result):
    """A result that also has a page."""

    def to_html(self) -> str:
        return str(self._show("html"))

    def to_markdown(self) -> str:
        return str(self._show("markdown"))

    def save(self, path: PathLike) -> None:
        """Write JSON to a .json file, Markdown to a .md file, and HTML to any other."""
        forms = {".json": self.to_json, ".md": self.to_markdown}
        write_text(path, forms.get(Path(path).suffix.lower(), self.to_html)())

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.to_html())}" sandbox="allow-scripts" '
            'title="Tellword report" style="width:100%;height:720px;border:0"></iframe>'
        )
