"""Loads a ruleset, or only its header, through a cache in the user's own folder.

Losing or damaging an entry only costs time. The compiler and lark are imported only when one is missing.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from referee.errors import Unreadable
from referee.files import writing
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.resources import bundled

_DIGEST_SIZE = hashlib.sha256().digest_size


class Header(NamedTuple):
    """What a ruleset's first line says: `game "Title" extends one, other`."""

    title: str
    extends: list[str]


def load_ruleset(paths: Sequence[Path], loader: FileLoader) -> Ruleset:
    """The game that the files make together. Raises RulesetError if they have mistakes."""
    entry = _entry_path(loader, paths)
    cached: tuple[Ruleset, dict[Path, bytes]] | None = _read(entry)
    if cached and _is_current(*cached, loader):
        return cached[0]
    from referee.language.compiler import compile_ruleset

    ruleset, inputs = compile_ruleset(paths, loader)
    _write(entry, (ruleset, inputs))
    return ruleset


def read_header(path: Path, loader: FileLoader) -> Header:
    """A ruleset's title and bases, without compiling it. Raises Unreadable if it begins with no such line."""
    data, entry = loader.read(path), _entry_path("header", [path])
    if (cached := _read(entry)) and cached[1] == data:
        return Header(*cached[0])
    from referee.language.syntax.sources import parse_header

    line = parse_header(data, str(path))
    header = Header(str(line.title), list(map(str, line.extends)))
    _write(entry, (header, data))
    return header


def _is_current(ruleset: Ruleset, inputs: dict[Path, bytes], loader: FileLoader) -> bool:
    """Whether the ruleset would be compiled from the same files again, with no translation new or gone."""
    sources = list(map(Path, ruleset.sources))
    catalogues = [file for source in sources for file in loader.translations(source).values()]
    try:
        return inputs == {
            one: loader.read(one) for one in (*sources, *map(Path, ruleset.layers), *catalogues)
        }
    except Unreadable:
        return False


def _entry_path(kind: object, paths: Sequence[Path]) -> Path | None:
    """Where the cache keeps this kind of result for the files. None for a user with no home folder."""
    try:
        folder = platformdirs.user_cache_path("referee")
    except (RuntimeError, OSError, ValueError, KeyError):
        return None
    # Messages show paths as they were given, so both forms are part of the key.
    key = repr([str(bundled("rulesets")), kind, *((str(path), os.path.abspath(path)) for path in paths)])
    return folder / hashlib.sha256(key.encode(errors="replace")).hexdigest() if folder.is_absolute() else None


@cache
def _compiler_version() -> bytes:
    compiler = Path(__file__).parent
    files = [*compiler.rglob("*.py"), *compiler.parent.glob("*.py"), bundled("grammar") / "rules.lark"]
    return hashlib.sha256(b"".join([sys.version.encode(), *map(Path.read_bytes, sorted(files))])).digest()


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(_compiler_version() + payload).digest()


def _read(entry: Path | None) -> Any:
    """What an entry holds, or None unless it is whole and this very compiler wrote it."""
    with suppress(OSError):
        data = entry.read_bytes() if entry else b""
        if data and data[:_DIGEST_SIZE] == _checksum(payload := data[_DIGEST_SIZE:]):
            return pickle.loads(payload)
    return None


def _write(entry: Path | None, value: object) -> None:
    if entry:
        payload = pickle.dumps(value)
        with suppress(OSError):
            entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with writing(entry) as out:
                out.write(_checksum(payload) + payload)
