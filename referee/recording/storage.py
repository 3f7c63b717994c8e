"""A log's file: its text in the encoding that it came in, replaced whole or not at all."""

import codecs
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee import limits
from referee.errors import NotSaved
from referee.files import read_bytes
from referee.i18n import _
from referee.yamlfile import decode

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class LogFile:
    """`data` is what the file held when it was last read or written, and None where there was no file."""

    def __init__(self, name: str, folder: Path = Path()) -> None:
        self.name = name
        self.path = folder / name
        self.data = self.on_disk()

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
        mark = _mark(self.data or b"")
        data = mark + text.encode(_MARKS.get(mark, "utf-8"))
        if len(data) > limits.FILE_BYTES:
            message = _("{file} would be larger than the limit of {limit:,} bytes")
            raise NotSaved(message.format(file=self.name, limit=limits.FILE_BYTES))
        try:
            self._replace(Path(os.path.realpath(self.path)), data)
        except OSError as error:
            message = _("{file} can't be written: {cause}").format(file=self.name, cause=error.strerror)
            raise NotSaved(message) from None
        self.data = data

    def _replace(self, target: Path, data: bytes) -> None:
        old = target.stat() if target.exists() else None
        # Renaming over a file asks only its folder for leave.
        if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
            raise NotSaved(_("{file} is read-only").format(file=self.name))
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
        try:
            with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, 0o600 if old else 0o666)) as out:
                out.write(data)
                out.flush()
                if old:
                    _copy_permissions(old, draft)
                os.fsync(out.fileno())
            with _changing(target.parent):
                if self.on_disk() != self.data:
                    raise NotSaved(
                        _("{file} has just been changed by another program").format(file=self.name)
                    )
                os.replace(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()


def _mark(data: bytes) -> bytes:
    return next((mark for mark in _MARKS if data.startswith(mark)), b"")


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    # Some file systems, such as a memory stick's, have no permissions to set.
    with suppress(PermissionError):
        path.chmod(stat.S_IMODE(old.st_mode))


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
