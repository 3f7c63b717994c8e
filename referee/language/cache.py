"""Compiled rulesets, kept in the user's own cache folder. Losing or damaging an entry only costs time."""

import hashlib
import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from referee import limits
from referee.errors import Unreadable
from referee.files import read_bytes, writing
from referee.language.loader import FileLoader, translation_files
from referee.language.model.ruleset import Ruleset
from referee.resources import bundled

_DIGEST = hashlib.sha256().digest_size


def load_ruleset(paths: Sequence[Path], retired: bool = False, fence: Path | None = None) -> Ruleset:
    entry = _entry(paths, retired, fence)
    if entry and (ruleset := _read(entry)):
        return ruleset
    # Imported late: a warm start needs neither the compiler nor lark.
    from referee.language.compiler import compile_ruleset

    ruleset, inputs = compile_ruleset(paths, FileLoader(fence), retired)
    if entry:
        _write(entry, pickle.dumps((ruleset, inputs)))
    return ruleset


@cache
def _compiler_version() -> bytes:
    compiler = Path(__file__).parent
    files = [*compiler.rglob("*.py"), *compiler.parent.glob("*.py"), bundled("grammar") / "rules.lark"]
    return hashlib.sha256(
        b"".join([sys.version.encode(), *(file.read_bytes() for file in sorted(files))])
    ).digest()


def _entry(paths: Sequence[Path], retired: bool, fence: Path | None) -> Path | None:
    """None for a user with no home folder."""
    from platformdirs import user_cache_path

    try:
        folder = user_cache_path("referee")
    except (RuntimeError, OSError, ValueError, KeyError):
        return None

    # Messages show paths as they were given, so both forms are part of the key.
    key = repr(
        [str(bundled("rulesets")), retired, fence, *((str(path), os.path.abspath(path)) for path in paths)]
    )
    return folder / hashlib.sha256(key.encode(errors="replace")).hexdigest() if folder.is_absolute() else None


def _seal(payload: bytes) -> bytes:
    return hashlib.sha256(_compiler_version() + payload).digest()


def _read(entry: Path) -> Ruleset | None:
    with suppress(OSError, Unreadable):
        data = entry.read_bytes()
        if data[:_DIGEST] == _seal(data[_DIGEST:]):
            entry_data: tuple[Ruleset, dict[Path, bytes]] = pickle.loads(data[_DIGEST:])
            ruleset, inputs = entry_data
            sources = [Path(file) for file in ruleset.sources]
            files = {
                *sources,
                *map(Path, ruleset.layers),
                *(file for source in sources for file in translation_files(source).values()),
            }
            if inputs == {file: read_bytes(file, limits.RULESET_BYTES) for file in files}:
                return ruleset
    return None


def _write(entry: Path, payload: bytes) -> None:
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with writing(entry) as out:
            out.write(_seal(payload) + payload)
