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
from referee.bundle import bundled
from referee.errors import Unreadable
from referee.files import read_bytes
from referee.loading.files import FileLoader, translation_files
from referee.model.ruleset import Ruleset

_DIGEST = hashlib.sha256().digest_size
_COMPILER = ("syntax", "checker", "codegen", "loading", "model")


def load_ruleset(paths: Sequence[Path], retired: bool = False, fence: Path | None = None) -> Ruleset:
    entry = _entry(paths, retired, fence)
    if ruleset := _read(entry):
        return ruleset
    # Imported late: a warm start needs neither the compiler nor lark.
    from referee.loading.compile import compile_ruleset

    ruleset, inputs = compile_ruleset(paths, FileLoader(fence), retired)
    _write(entry, pickle.dumps((ruleset, inputs)))
    return ruleset


@cache
def _compiler_version() -> bytes:
    package = Path(__file__).parent.parent
    files = [
        *(file for folder in _COMPILER for file in package.glob(f"{folder}/*.py")),
        *package.glob("*.py"),
        bundled("grammar") / "rules.lark",
    ]
    return hashlib.sha256(
        b"".join([sys.version.encode(), *(file.read_bytes() for file in sorted(files))])
    ).digest()


def _entry(paths: Sequence[Path], retired: bool, fence: Path | None) -> Path:
    from platformdirs import user_cache_path

    # Messages show paths as they were given, so both forms are part of the key.
    key = repr(
        [str(bundled("rulesets")), retired, fence, *((str(path), os.path.abspath(path)) for path in paths)]
    )
    return user_cache_path("referee") / hashlib.sha256(key.encode(errors="replace")).hexdigest()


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
    draft = entry.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            draft.write_bytes(_seal(payload) + payload)
            draft.replace(entry)
        finally:
            draft.unlink(missing_ok=True)
