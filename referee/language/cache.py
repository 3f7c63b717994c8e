"""Loads a ruleset, or only its header, through a cache in the user's own folder.

A lost or damaged entry only costs time. The compiler and lark are imported only on a cache miss.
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

from referee import limits
from referee.errors import Unreadable
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.resources import bundled, read_cache, write_cache


class Header(NamedTuple):
    """What a ruleset's first line says: `game "Title" extends one, other`."""

    title: str
    extends: list[str]


def load_ruleset(paths: Sequence[Path], loader: FileLoader) -> Ruleset:
    """Loads the ruleset that the files combine into. Raises RulesetError if they have mistakes."""
    key = _key(loader, paths)
    cached: tuple[Ruleset, dict[Path, bytes]] | None = _read(key)
    if cached and cached[1] == loader.contents(map(Path, cached[0].files)):
        return cached[0]
    from referee.language.compiler import compile_ruleset

    ruleset, inputs = compile_ruleset(paths, loader)
    _write(key, (ruleset, inputs))
    return ruleset


def read_header(path: Path, loader: FileLoader) -> Header:
    """Reads a ruleset's title and bases without compiling it. Raises Unreadable if it has no title line."""
    data, key = loader.read(path), _key("header", [path])
    if (cached := _read(key)) and cached[1] == data:
        return Header(*cached[0])
    from referee.language.syntax.sources import parse_header

    line = parse_header(data, str(path))
    header = Header(str(line.title), list(map(str, line.extends)))
    _write(key, (header, data))
    return header


def base_game(path: Path, loader: FileLoader) -> Path:
    """The game that a ruleset is, or is a variant of. It follows `extends` as far as it can."""
    with suppress(Unreadable):
        for _depth in range(limits.EXTENDS_DEPTH):
            if not (extends := read_header(path, loader).extends):
                break
            path = loader.locate(extends[0], path.parent)
    return path


def _key(kind: object, paths: Sequence[Path]) -> str:
    # Messages show paths as they were given, so both forms are part of the key.
    return repr([str(bundled("rulesets")), kind, *((str(path), os.path.abspath(path)) for path in paths)])


@cache
def _compiler_version() -> bytes:
    compiler = Path(__file__).parent
    files = [*compiler.rglob("*.py"), *compiler.parent.glob("*.py"), bundled("grammar") / "rules.lark"]
    return hashlib.sha256(b"".join([sys.version.encode(), *map(Path.read_bytes, sorted(files))])).digest()


def _read(key: str) -> Any:
    payload = read_cache(key, _compiler_version())
    return None if payload is None else pickle.loads(payload)


def _write(key: str, value: object) -> None:
    write_cache(key, _compiler_version(), pickle.dumps(value))
