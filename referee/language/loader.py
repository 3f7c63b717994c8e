"""Finds and reads the files of rulesets and their translations, on disk or in an editor's buffers."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.errors import Place, Unreadable, suggest
from referee.files import decode, read_bytes, read_stream
from referee.i18n import ALIASES, ENGLISH, LANGUAGES, _, language
from referee.resources import bundled, cached
from referee.text import fold, shorten

SUFFIX = ".rules"
TELLING_SUFFIX = ".telling"
FAQ_SUFFIX = ".faq"


@dataclass(frozen=True, kw_only=True)
class FileLoader:
    """Says which files make a ruleset, and reads them. It raises Unreadable for what isn't there.

    With a `fence`, it reads only that folder and the bundled rulesets.
    """

    fence: Path | None = None

    def confine(self, path: Path) -> Path:
        """Gives the path back, or raises Unreadable if it is outside the fence, even if it doesn't exist."""
        with suppress(OSError, ValueError, RuntimeError):
            if self.fence is None or any(
                path.resolve().is_relative_to(folder.resolve())
                for folder in (self.fence, bundled("rulesets"))
            ):
                return path
        message = _("{file} is outside the folder of games, so it isn't opened")
        raise Unreadable(message.format(file=shorten(path.name)))

    def locate(self, name: str, folder: Path) -> Path:
        """Finds the ruleset file that `name` refers to, when a log or an `extends` in `folder` uses it."""
        if is_path(name):
            self.confine(path_in(folder, name))
        return locate(name, folder)

    def read(self, path: Path) -> bytes:
        return read_bytes(self.confine(path), limits.RULESET_BYTES)

    def has(self, file: Path) -> bool:
        """Whether a file is there. A link counts only if it leads to a file of the same sort."""
        return file.is_file() and file.resolve().suffix == file.suffix

    def telling(self, path: Path) -> Path | None:
        """The file beside a ruleset that has its sayings, questions, picture and aim, if there is one."""
        return file if self.has(file := path.with_suffix(TELLING_SUFFIX)) else None

    def translations(self, path: Path) -> dict[str, Path]:
        """A ruleset's catalogues by language: `chess.zh-TW.po`, or else `chess.zh_TW.po` and the like."""
        found = {}
        for tag in (tag for tag in LANGUAGES if tag != ENGLISH):
            files = (
                path.with_name(f"{path.stem}.{spelling}.po")
                for name in (tag, *ALIASES[tag])
                for spelling in (name, name.replace("-", "_"), name.lower(), name.lower().replace("-", "_"))
                if " " not in name
            )
            if file := next(filter(self.has, files), None):
                found[tag] = file
        return found

    def files_of(self, path: Path) -> list[Path]:
        """A ruleset's file, and those beside it that are read with it."""
        return [path, *filter(None, [self.telling(path)]), *self.translations(path).values()]

    def contents(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        """The bytes of all these rulesets' files, to tell if any has changed. Empty if one is unreadable."""
        with suppress(Unreadable):
            return {file: self.read(file) for path in paths for file in self.files_of(path)}
        return {}


@dataclass(frozen=True)
class BufferLoader(FileLoader):
    """A loader that prefers `buffers`, such as an editor's unsaved texts, to the files at those paths."""

    buffers: Mapping[str, str] = field(hash=False)

    @cached_property
    def _texts(self) -> dict[Path, str]:
        return {Path(path).resolve(): text for path, text in self.buffers.items()}

    def locate(self, name: str, folder: Path) -> Path:
        path = path_in(folder, name)
        return path if is_path(name) and path.resolve() in self._texts else super().locate(name, folder)

    def read(self, path: Path) -> bytes:
        if (text := self._texts.get(path.resolve())) is None:
            return super().read(path)
        return read_stream(BytesIO(text.encode(errors="replace")), str(path), limits.RULESET_BYTES)

    def has(self, file: Path) -> bool:
        return file.resolve() in self._texts or super().has(file)


# ---- Rulesets


@cache
def bundled_rulesets() -> dict[str, Path]:
    """The rulesets that come with the referee, by name: the games, and then their variants."""
    folder = bundled("rulesets")
    files = [*sorted(folder.glob(f"*{SUFFIX}")), *sorted(folder.glob(f"variants/*{SUFFIX}"))]
    return {file.stem: file for file in files}


def is_bundled(path: Path) -> bool:
    return path.stem in bundled_rulesets() and path.resolve() == bundled_rulesets()[path.stem].resolve()


def ruleset_of(file: str) -> str:
    """The ruleset that a file belongs to: for a telling file the one beside it, and otherwise itself."""
    return file.removesuffix(TELLING_SUFFIX) + SUFFIX if file.endswith(TELLING_SUFFIX) else file


def is_path(name: str) -> bool:
    """Whether the name is the path of a `.rules` file, rather than the name of a bundled ruleset."""
    return name.lower().endswith(SUFFIX)


def locate(name: str, folder: Path) -> Path:
    """Finds a ruleset's file from a bundled ruleset's name or title, or a path relative to `folder`."""
    if is_path(name):
        path = path_in(folder, name)
        with suppress(OSError, ValueError):
            # Check the resolved name too: a symlink in an untrusted ruleset could point to any file.
            if path.is_file() and is_path(path.resolve().name):
                return path
        raise Unreadable(_("there is no ruleset file {file}").format(file=shorten(str(path), 200)))
    known = bundled_rulesets()
    key = fold(name).replace(" ", "-").replace("_", "-")
    if found := known.get(key) or bundled_names().get(key):
        return found
    message = _("there is no game called '{name}'").format(name=shorten(name))
    hint = suggest(key, known) or _("; 'referee rules' lists the games, and a file's name ends in .rules")
    raise Unreadable(message + hint)


def path_in(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


# ---- Translations


class Translation(NamedTuple):
    """One entry of a catalogue."""

    context: str
    original: str
    text: str
    place: Place


@lru_cache(maxsize=32)
def parse_catalogue(data: bytes, file: str) -> Sequence[Translation]:
    """The translated entries of a .po file."""
    # Imported late: a cached ruleset has its translations already.
    import polib

    try:
        # The newline keeps polib from taking the text for a file's name.
        entries = polib.pofile("#\n" + decode(data, file), encoding="utf-8").translated_entries()
    except (OSError, ValueError, IndexError) as error:
        message = _("this translation can't be read: {cause}")
        raise Unreadable(message.format(cause=error), Place(file, 1)) from None
    return [
        Translation(one.msgctxt or "", one.msgid, one.msgstr, Place(file, max(1, (one.linenum or 1) - 1)))
        for one in entries
    ]


def unread_translations(path: Path) -> list[Path]:
    """The `.po` files that are named after the ruleset, but that aren't read with it."""
    read = FileLoader().translations(path).values()
    named = path.parent.glob(f"{glob.escape(path.stem)}.*po")
    return sorted(
        file
        for file in named
        if file.suffix == ".po"
        and file.stem.count(".") <= path.stem.count(".") + 1
        and not (file.exists() and any(map(file.samefile, read)))
    )


def display_name(name: str) -> str:
    """A bundled ruleset's title in the reader's language, or else its name. A log's `game` takes either."""
    file = FileLoader().translations(bundled_rulesets()[name]).get(language())
    return next(iter(_titles(file)), name) if file else name


@cache
def bundled_names() -> dict[str, Path]:
    """The bundled rulesets by their names and by their translated titles."""
    return bundled_rulesets() | {
        fold(title).replace(" ", "-"): path
        for path in bundled_rulesets().values()
        for file in FileLoader().translations(path).values()
        for title in _titles(file)
    }


def _titles(file: Path) -> list[str]:
    data = file.read_bytes()
    return cached(
        f"titles {file}",
        data,
        lambda: [one.text for one in parse_catalogue(data, str(file)) if one.context == "title"],
    )
