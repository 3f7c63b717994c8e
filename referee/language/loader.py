"""Finding and reading the text of rulesets, in files or in buffers."""

import glob
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path

from referee import limits
from referee.errors import Unreadable, suggest
from referee.files import read_bytes, read_stream
from referee.i18n import ALIASES, ENGLISH, LANGUAGES, _
from referee.resources import bundled
from referee.text import fold, shorten

SUFFIX = ".rules"


@cache
def bundled_rulesets() -> dict[str, Path]:
    """By name: the games, and then their variants."""
    folder = bundled("rulesets")
    files = [*sorted(folder.glob(f"*{SUFFIX}")), *sorted(folder.glob(f"variants/*{SUFFIX}"))]
    return {file.stem: file for file in files}


def is_path(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def locate(name: str, folder: Path, fence: Path | None = None) -> Path:
    """The file that a bundled ruleset's name or title, or a path from `folder`, stands for."""
    if is_path(name):
        return _ruleset_file(fenced(folder / name.replace("\\", "/"), fence))
    known = bundled_rulesets()
    key = fold(name).replace(" ", "-").replace("_", "-")
    if found := known.get(key) or _by_title().get(key):
        return found
    message = _("there is no game called '{name}'").format(name=shorten(name))
    hint = suggest(key, known) or _("; 'referee rules' lists the games, and a file's name ends in .rules")
    raise Unreadable(message + hint)


def fenced(path: Path, fence: Path | None) -> Path:
    """Refuses a path that leads out of the `fence` folder, whether or not there is a file there."""
    with suppress(OSError, ValueError, RuntimeError):
        if fence is None or any(
            path.resolve().is_relative_to(f.resolve()) for f in (fence, bundled("rulesets"))
        ):
            return path
    raise Unreadable(
        _("{file} is outside the folder of games, so it isn't opened").format(file=shorten(path.name))
    )


def _ruleset_file(path: Path) -> Path:
    try:
        # A link could lead a stranger's ruleset to a file that isn't one.
        found = path.is_file() and is_path(path.resolve().name)
    except (OSError, ValueError):
        found = False
    if not found:
        raise Unreadable(_("there is no ruleset file {file}").format(file=shorten(str(path), 200)))
    return path


def translation_files(path: Path) -> dict[str, Path]:
    """By language: `chess.zh-TW.po` translates `chess.rules`, or else `chess.zh_TW.po` and the like."""
    return _catalogues(path, lambda file: file.is_file() and file.resolve().suffix == ".po")


def unread_translations(path: Path) -> list[Path]:
    """Catalogues that are named after the ruleset, and are passed over."""
    read = translation_files(path).values()
    named = path.parent.glob(f"{glob.escape(path.stem)}.*po")
    return sorted(
        file
        for file in named
        if file.suffix == ".po"
        and file.stem.count(".") <= path.stem.count(".") + 1
        and not (file.exists() and any(map(file.samefile, read)))
    )


def _catalogues(path: Path, is_there: Callable[[Path], bool]) -> dict[str, Path]:
    found = {}
    for tag, names in _catalogue_tags().items():
        if file := next(filter(is_there, (path.with_name(f"{path.stem}.{name}.po") for name in names)), None):
            found[tag] = file
    return found


@cache
def _catalogue_tags() -> dict[str, list[str]]:
    return {
        tag: [
            spelt
            for name in (tag, *ALIASES[tag])
            for spelt in (name, name.replace("-", "_"), name.lower(), name.lower().replace("-", "_"))
            if " " not in name
        ]
        for tag in LANGUAGES
        if tag != ENGLISH
    }


class FileLoader:
    """With a `fence`, it reads only that folder and the bundled rulesets."""

    def __init__(self, fence: Path | None = None) -> None:
        self.fence = fence

    def locate(self, name: str, folder: Path) -> Path:
        return locate(name, folder, self.fence)

    def read(self, path: Path) -> bytes:
        return read_bytes(fenced(path, self.fence), limits.RULESET_BYTES)

    def is_bundled(self, path: Path) -> bool:
        return path.stem in bundled_rulesets() and path.resolve() == bundled_rulesets()[path.stem].resolve()

    def layer(self, path: Path) -> Path | None:
        layer = bundled("rulesets") / "retired" / path.name
        return layer if self.is_bundled(path) and layer.is_file() else None

    def translations(self, path: Path) -> dict[str, Path]:
        return translation_files(path)


class BufferLoader(FileLoader):
    """Texts by their paths, such as an editor's unsaved ones. Each stands in for any file of that path."""

    def __init__(self, buffers: Mapping[str, str]) -> None:
        super().__init__()
        self._buffers = {Path(path).resolve(): text for path, text in buffers.items()}

    def locate(self, name: str, folder: Path) -> Path:
        path = folder / name.replace("\\", "/")
        return path if is_path(name) and path.resolve() in self._buffers else super().locate(name, folder)

    def read(self, path: Path) -> bytes:
        if (text := self._buffers.get(path.resolve())) is None:
            return super().read(path)
        return read_stream(BytesIO(text.encode(errors="replace")), str(path), limits.RULESET_BYTES)

    def translations(self, path: Path) -> dict[str, Path]:
        held = _catalogues(path, lambda file: file.resolve() in self._buffers)
        return super().translations(path) | held


@cache
def _by_title() -> dict[str, Path]:
    import polib

    return {
        fold(entry.msgstr).replace(" ", "-"): path
        for path in bundled_rulesets().values()
        for file in translation_files(path).values()
        for entry in polib.pofile(file).translated_entries()
        if entry.msgctxt == "title"
    }
