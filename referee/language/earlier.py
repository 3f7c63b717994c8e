"""Finds whether rules that don't load were written for an earlier release, and what would make them load.

Only this module reads `rulesets/earlier/`. Each release's folder there has the bundled rulesets that the
next release changed. Nothing here is ever played: the result is advice, or files for `upgrade` to write.
"""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import count
from pathlib import Path

from referee import limits
from referee.errors import Unreadable
from referee.files import decode, decode_verbatim
from referee.language.compiler import make_program, try_compile
from referee.language.loader import SUFFIX, BufferLoader, FileLoader, bundled_rulesets, is_bundled
from referee.language.model.ruleset import Ruleset
from referee.language.syntax.mistakes import PastLimit
from referee.language.syntax.sources import SourceReader, parse_header
from referee.resources import bundled

# The end of a copy's name.
_COPY = re.compile(r"-(\d+\.\d+\.\d+)(-\d+)?$")


def releases() -> list[Path]:
    """The folder of each earlier release, oldest first."""
    folders = bundled("rulesets").glob("earlier/[0-9]*")
    return sorted(folders, key=lambda folder: [*map(int, folder.name.split("."))])


def files_then(name: str, release: Path) -> list[Path]:
    """A bundled ruleset's file as it was in a release, and then its telling and translations."""
    today, later, loader = bundled_rulesets()[name], releases()[releases().index(release) :], FileLoader()
    versions = [*(folder / today.name for folder in later), today]
    path = next(filter(Path.is_file, versions))
    catalogues = next(filter(None, map(loader.translations, versions)), {})
    return [path, *filter(None, [loader.telling(path)]), *catalogues.values()]


class Pinning:
    """Rulesets made to rest on one release's game, by way of copies in one folder. It writes nothing.

    `files` has the text of each file that would be new or changed, and `paths` are the rulesets to name.
    """

    def __init__(self, release: Path, folder: Path, loader: FileLoader) -> None:
        self.release, self.folder, self.loader = release, folder, loader
        self.files: dict[Path, str] = {}
        self.paths: list[Path] = []
        self._pinned: dict[Path, Path] = {}

    def name_of(self, path: Path) -> str:
        """What a file in the folder calls a ruleset."""
        return path.stem if is_bundled(path) else Path(os.path.relpath(path, self.folder)).as_posix()

    def pin(self, path: Path, depth: int = 0) -> Path:
        """The ruleset to use in place of this one: a copy, or itself if it rests on that game already."""
        if depth > limits.EXTENDS_DEPTH or len(self._pinned) > limits.RULESET_FILES:
            return path
        if path not in self._pinned:
            name = _bundled_name(path, self.loader)
            first, *beside = files_then(name, self.release) if name else self.loader.files_of(path)
            text = self.repoint(first, depth)
            if text is None and (not name or is_bundled(first)):
                self._pinned[path] = first
            else:
                texts = {first: text or self._text(first)} | {file: self._text(file) for file in beside}
                self._pinned[path] = self._copy(name or path.stem, texts)
        return self._pinned[path]

    def repoint(self, path: Path, depth: int = 0) -> str | None:
        """A ruleset's text with each of its bases pinned, or None if they all stay as they are."""
        names = parse_header(self.loader.read(path), str(path)).extends
        bases = [self.loader.locate(name, path.parent) for name in names]
        pinned = [self.pin(base, depth + 1) for base in bases]
        if pinned == bases:
            return None
        lines = list(StringIO(self._text(path), newline=""))
        for name, base in reversed(list(zip(names, pinned, strict=True))):
            _file, number, column, width, *_rest = name.place
            line, new = unicodedata.normalize("NFC", lines[number - 1]), self.name_of(base)
            lines[number - 1] = (
                line[:column] + (new if is_bundled(base) else f'"{new}"') + line[column + width :]
            )
        return "".join(lines)

    def _text(self, path: Path) -> str:
        return decode_verbatim(self.loader.read(path), str(path))[0]

    def _copy(self, stem: str, texts: dict[Path, str]) -> Path:
        """Plans a copy of a ruleset's files, under the first name that no other file has taken."""
        endings = {file.name.removeprefix(next(iter(texts)).stem): text for file, text in texts.items()}
        for number in count(1):
            name = f"{stem}-{self.release.name}" + (f"-{number}" if number > 1 else "")
            wanted = {self.folder / (name + ending): text for ending, text in endings.items()}
            new = {file: text for file, text in wanted.items() if not os.path.lexists(file)}
            if all(self.files.get(file, text) == text for file, text in new.items()) and all(
                _holds(file, text, self.loader) for file, text in wanted.items() if file not in new
            ):
                break
        self.files |= new
        return next(iter(wanted))

    def load(self) -> Ruleset | None:
        """The ruleset that `paths` would make once the files were written, or None if it has mistakes."""
        loader = BufferLoader({str(file): text for file, text in self.files.items()}, fence=self.loader.fence)
        merged, ruleset, tree = try_compile(list(dict.fromkeys(self.paths)), loader, suggests=False)
        if tree and not merged.mistakes:
            with suppress(Unreadable):
                ruleset.fast = make_program(ruleset, tree)
                return ruleset
        return None


def _holds(file: Path, text: str, loader: FileLoader) -> bool:
    """Whether a file has this text, whatever its encoding and line ends."""
    with suppress(Unreadable):
        return loader.has(file) and decode(loader.read(file), str(file)) == decode(text.encode(), str(file))
    return False


def _bundled_name(path: Path, loader: FileLoader) -> str | None:
    """The name of a bundled ruleset, or of the game of which this file is an unchanged earlier copy."""
    if is_bundled(path):
        return path.stem
    name = _COPY.sub("", path.stem)
    originals = (folder / (name + SUFFIX) for folder in releases() if name != path.stem)
    is_copy = any(one.is_file() and _holds(path, one.read_text("utf-8"), loader) for one in originals)
    return name if is_copy else None


def restore_copy(path: Path, loader: FileLoader) -> Pinning | None:
    """How to write a missing file again, if its name is that of a copy of a bundled ruleset."""
    found, name = _COPY.search(path.stem), _COPY.sub("", path.stem)
    for release in _latest_first(found[1]) if found and name in bundled_rulesets() else ():
        pinning = Pinning(release, path.parent, loader)
        if pinning.pin(bundled_rulesets()[name]) == path:
            return pinning
    return None


def _latest_first(only: str | None) -> list[Path]:
    return [release for release in reversed(releases()) if only in (None, release.name)]


def pin_ruleset(path: Path, loader: FileLoader, only: str | None = None) -> Pinning | None:
    """How a ruleset that doesn't load would, with its bases as the latest release that suits it had them.

    If `only` names a release, no other is tried.
    """
    with suppress(Unreadable, PastLimit):
        # No earlier release could read a line that today's can't, or a file that is past a limit.
        (reader := SourceReader(loader)).read_source(path)
        for release in () if reader.mistakes or is_bundled(path) else _latest_first(only):
            pinning = Pinning(release, path.parent, loader)
            if text := pinning.repoint(path):
                pinning.files[path], pinning.paths = text, [path]
                if pinning.load():
                    return pinning
    return None


def pin_stack(
    paths: Sequence[Path],
    folder: Path,
    loader: FileLoader,
    words: Collection[str] = (),
    only: str | None = None,
) -> Iterator[tuple[Pinning, Ruleset]]:
    """Yields, latest release first, the ways in which a log's rulesets would load, with what they'd make.

    If `words` are given, it tries only the releases whose rulesets mention one of them.
    """
    for release in _latest_first(only):
        text = "".join(file.read_text("utf-8") for file in release.glob(f"*{SUFFIX}"))
        if not words or set(re.findall(r"[\w-]+", text)).intersection(words):
            pinning = Pinning(release, folder, loader)
            with suppress(Unreadable):
                pinning.paths = [pinning.pin(path) for path in paths]
                if pinning.paths != list(paths) and (ruleset := pinning.load()):
                    yield pinning, ruleset
