"""A log's file: its text in the encoding that it came in, replaced whole or not at all."""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee import limits
from referee.errors import NotSaved
from referee.files import decode, read_bytes, writing
from referee.i18n import _

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class LogFile:
    """`data` is what the file held when it was last read or written, and None where there was no file."""

    def __init__(self, name: str, folder: Path = Path()) -> None:
        self.name = name
        self.path = folder / name
        self.data = self.on_disk()
        self.has_failed = False

    def on_disk(self) -> bytes | None:
        if not os.path.exists(self.path):
            return None
        if not (self.path.is_file() or self.path.is_dir()):
            raise NotSaved(_("{file} isn't an ordinary file").format(file=self.name))
        return read_bytes(self.path, limits.FILE_BYTES)

    def text(self, data: bytes | None) -> str:
        """With its own line ends, and without the byte order mark."""
        # Refuses what `check` refuses, in the same words.
        decode(data := data or b"", self.name)
        mark = _mark(data)
        return data[len(mark) :].decode(_MARKS.get(mark, "utf-8"))

    def save(self, text: str) -> None:
        try:
            self._save(text)
        except NotSaved:
            self.has_failed = True
            raise

    def _save(self, text: str) -> None:
        mark = _mark(self.data or b"")
        data = mark + text.encode(_MARKS.get(mark, "utf-8"))
        if len(data) > limits.FILE_BYTES:
            message = _("{file} would be larger than the limit of {limit:,} bytes")
            raise NotSaved(message.format(file=self.name, limit=limits.FILE_BYTES))
        try:
            with writing(self.path, self._unchanged(Path(os.path.realpath(self.path)).parent)) as out:
                out.write(data)
        except OSError as error:
            message = _("{file} can't be written: {cause}").format(file=self.name, cause=error.strerror)
            raise NotSaved(message) from None
        self.data = data

    @contextmanager
    def _unchanged(self, folder: Path) -> Iterator[None]:
        with _changing(folder):
            if self.on_disk() != self.data:
                raise NotSaved(_("{file} has just been changed by another program").format(file=self.name))
            yield


def _mark(data: bytes) -> bytes:
    return next((mark for mark in _MARKS if data.startswith(mark)), b"")


@contextmanager
def _changing(folder: Path) -> Iterator[None]:
    """Keeps a second recorder out, and then puts the folder's new entry on disk. Not every system can."""
    if sys.platform == "win32" or not os.access(folder, os.R_OK):
        yield
    else:
        import fcntl

        handle = os.open(folder, os.O_RDONLY)
        try:
            with suppress(OSError):
                fcntl.flock(handle, fcntl.LOCK_EX)
            yield
            with suppress(OSError):
                os.fsync(handle)
        finally:
            os.close(handle)
