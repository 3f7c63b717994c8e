"""Reading a user's file within its limit."""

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
