"""The result of a `space` command."""

from collections.abc import Iterable
from typing import Any

from tellword.base.errors import Notice
from tellword.base.plain import plain
from tellword.report import space as views
from tellword.report.result import Result


class SpaceResult(Result):
    """Its attributes are its JSON's keys, which docs/spaces.md and docs/training.md list."""

    _command = "space"

    def __init__(
        self, view: str, settings: dict[str, Any], warnings: Iterable[Notice], **values: Any
    ) -> None:
        super().__init__(settings, warnings)
        self._kind, self._values = view, plain(values)
        vars(self).update(self._values)

    def _summary(self) -> dict[str, Any]:
        return dict(self._values)

    def _show(self, form: str) -> Any:
        return getattr(views, self._kind)(self.to_dict())
