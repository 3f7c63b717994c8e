"""Reading a user's file within its limit, and writing one whole or not at all."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from referee.errors import Unreadable
from referee.i18n import _


def read_stream(stream: BinaryIO, name: str, limit: int) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise Unreadable(
            _("{file} is larger than the limit of {limit:,} bytes").format(file=name, limit=limit)
        )
    return data


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise Unreadable(_("standard input is closed, so there is nothing to read"))
    return sys.stdin.buffer


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.is_dir():
            raise Unreadable(_("{file} is a folder, not a file").format(file=path))
        with path.open("rb") as stream:
            return read_stream(stream, str(path), limit)
    except FileNotFoundError:
        raise Unreadable(_("there is no file {file}").format(file=path)) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Unreadable(_("{file} can't be opened: {cause}").format(file=path, cause=cause)) from None


def refuse_to_overwrite(path: Path) -> None:
    if os.path.lexists(path):
        raise Unreadable(_("{file} already exists; move it, or choose another name").format(file=path))


@contextmanager
def writing_new(path: Path) -> Iterator[BinaryIO]:
    refuse_to_overwrite(path)
    with writing(path) as out:
        yield out
        refuse_to_overwrite(path)


@contextmanager
def writing(path: Path, guard: AbstractContextManager[None] | None = None) -> Iterator[BinaryIO]:
    """What is written takes the file's place only once all has gone well, and then within the `guard`."""
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        with path.open("wb") as device:
            yield device
        return
    # Renaming over a file asks only its folder for leave.
    if old and not (old.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, _("it is read-only"), str(path))
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, 0o600 if old else 0o666)) as out:
            yield out
            out.flush()
            if old:
                _copy_permissions(old, draft)
            # Waiting for the disk is slow, and worth it where something could be lost.
            if old or guard:
                os.fsync(out.fileno())
        with guard or nullcontext():
            os.replace(draft, target)
    except OSError as error:
        error.filename = str(path) if error.filename in (None, draft, str(draft)) else error.filename
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    # Some file systems, such as a memory stick's, have no permissions to set.
    with suppress(PermissionError):
        path.chmod(stat.S_IMODE(old.st_mode))
