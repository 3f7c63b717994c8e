"""The referee's own files: those that come with it, and its cache in the user's home."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import platformdirs

T = TypeVar("T")
_PACKAGE = Path(__file__).parent
_DIGEST_SIZE = hashlib.sha256().digest_size


def bundled(folder: str) -> Path:
    """Finds `grammar`, `rulesets` or `scenarios`: beside the package in a checkout, else inside it."""
    installed = _PACKAGE / "bundled" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder


def read_cache(key: str, version: bytes) -> bytes | None:
    """Gives what was cached under this key and version, or None if that is missing, stale or damaged."""
    with suppress(OSError):
        if path := cache_path(key):
            data = path.read_bytes()
            digest, payload = data[:_DIGEST_SIZE], data[_DIGEST_SIZE:]
            return payload if digest == _digest(version, payload) else None
    return None


def write_cache(key: str, version: bytes, payload: bytes) -> None:
    """Caches a payload, ignoring OS errors. A partial write fails its digest, so is only a cache miss."""
    with suppress(OSError):
        if path := cache_path(key):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.write_bytes(_digest(version, payload) + payload)


def cached(key: str, version: bytes, build: Callable[[], T]) -> T:
    """What `build` gives, which is pickled in the cache for as long as the version is the same."""
    stored = read_cache(key, version)
    found: T = build() if stored is None else pickle.loads(stored)
    if stored is None:
        write_cache(key, version, pickle.dumps(found))
    return found


def _digest(version: bytes, payload: bytes) -> bytes:
    return hashlib.sha256(version + payload).digest()


def cache_path(key: str) -> Path | None:
    """The file for a key, or None for a user with no home folder."""
    try:
        folder = platformdirs.user_cache_path("referee")
    except (RuntimeError, OSError, ValueError, KeyError):
        return None
    return folder / hashlib.sha256(key.encode(errors="replace")).hexdigest() if folder.is_absolute() else None
