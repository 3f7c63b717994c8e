"""The logs among some files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.read import LOG_SUFFIXES


def find_logs(
    paths: Iterable[str | os.PathLike[str]], suffixes: tuple[str, ...] = LOG_SUFFIXES
) -> list[Path]:
    """The files named, and the logs and sheets anywhere under the folders named, each once."""
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        files = list(_files_under(path, suffixes)) if path.is_dir() else [path]
        if not files:
            raise Unreadable(_("the folder {folder} has no log or sheet in it").format(folder=path))
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        # A folder passed over in silence would look as if its logs had been read.
        raise Unreadable(
            _("{file} can't be opened: {cause}").format(file=error.filename, cause=error.strerror)
        )

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            # Excel keeps a file that begins with ~$ beside each that is open.
            if name.lower().endswith(suffixes) and not name.startswith((".", "~$")):
                yield Path(parent, name)
