"""Values that stay in memory while they are few, and go to a scratch file after that."""

import pickle
import tempfile
import threading
import weakref
from typing import IO, Any, Generic, TypeVar, cast

from tellword.base.errors import TellwordError

T = TypeVar("T")
MEMORY_BYTES = 160 * 2**20


class Shelf:
    """A store for values. Its file has no name, so it goes with the process, however that ends."""

    def __init__(self) -> None:
        self._room, self._lock = MEMORY_BYTES, threading.Lock()
        self._file: IO[bytes] | None = None

    def put(self, value: T, size: float) -> "Stored[T]":
        """`size` is about the bytes that the value takes."""
        if size <= self._room:
            self._room -= int(size)
            return Stored(value)
        return Stored(None, self, self._write(value))

    def _write(self, value: Any) -> tuple[int, int]:
        content = pickle.dumps(value, protocol=5)
        try:
            with self._lock:
                if self._file is None:
                    self._file = tempfile.TemporaryFile()  # noqa: SIM115
                    weakref.finalize(self, self._file.raw.close)
                start = self._file.seek(0, 2)
                self._file.write(content)
                self._file.flush()
        except OSError as error:
            raise TellwordError(
                f"Large data needs scratch space, but {tempfile.gettempdir()} gave none "
                f"({error.strerror}). Free some, or set TMPDIR to a folder on a larger disk."
            ) from error
        return start, len(content)

    def _read(self, start: int, size: int) -> Any:
        assert self._file is not None
        with self._lock:
            self._file.seek(start)
            content = self._file.read(size)
        return pickle.loads(content)


class Stored(Generic[T]):
    """A value that was put on a shelf, whether it is in memory or in the file."""

    def __init__(
        self, value: T | None, shelf: Shelf | None = None, place: tuple[int, int] = (0, 0)
    ) -> None:
        self._value, self._shelf, self._place = value, shelf, place

    def get(self) -> T:
        return cast(T, self._value if self._shelf is None else self._shelf._read(*self._place))

    def set(self, value: T) -> None:
        """Replace the value by one of like size."""
        if self._shelf is None:
            self._value = value
        else:
            self._place = self._shelf._write(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored, (self.get(),)
