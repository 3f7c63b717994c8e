"""One's own rules as they go from phone to phone. They are known by their content, and named after it."""

import hashlib
import json
import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from referee import limits
from referee.app.game_folder import GameFolder, digest_in, is_plain, stem_of
from referee.errors import Unreadable
from referee.files import decode, decode_verbatim
from referee.language.cache import Header, read_header
from referee.language.loader import FAQ_SUFFIX, SUFFIX, BufferLoader, bundled_rulesets, is_path
from referee.live.storage import LogFile

_SIDE_ENDING = r"\.(?:telling|faq|[\w-]+\.po)"


def is_copy(name: str) -> bool:
    """Whether a file is named as an upgrade names its copy of a bundled ruleset, which any phone can make."""
    found = re.fullmatch(r"(.*)-\d+\.\d+\.\d+\.rules", name)
    return bool(found and found[1] in bundled_rulesets())


def file_named(name: str, beside: str = "") -> str:
    """The path within the folder of the rules that a log, or the file `beside`, calls by this name."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(beside), name.strip().replace("\\", "/")))


def comparable_text(data: bytes) -> str:
    """A file's text, whatever its encoding and line ends. A damaged file has a character for each byte."""
    with suppress(Unreadable):
        return decode(data, "").strip()
    return data.decode("latin-1")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


class RulesFiles:
    """Rulesets with their side files, as bytes by name: those of a folder, or those that have come to it."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        self.rulesets = sorted(filter(is_path, files))
        self._content_names: dict[str, str] = {}

    @classmethod
    def of(cls, folder: GameFolder, names: Iterable[str] | None = None) -> "RulesFiles":
        """These rulesets of a folder, or all of them, with those that they extend."""
        wanted, files = list(folder.names((SUFFIX,)) if names is None else names), dict[str, bytes]()
        for name in wanted:
            with suppress(Unreadable):
                if name not in files and is_path(name):
                    path = folder.loader.locate(name, folder.root)
                    for file in (*folder.loader.files_of(path), path.with_suffix(FAQ_SUFFIX)):
                        if folder.loader.has(file):
                            files[file_named(file.name, name)] = folder.read_file(file)
                    wanted += cls(files).bases(name).values()
        return cls(files)

    def header(self, name: str) -> Header:
        with suppress(Unreadable):
            # Headers are cached by path, and a name from elsewhere is no safe one.
            file = _digest(text := comparable_text(self.files[name])) + SUFFIX
            return read_header(Path(file), BufferLoader({file: text}))
        return Header("rules", [])

    def bases(self, name: str) -> dict[str, str]:
        """The files that a ruleset extends, by what it calls them."""
        return {base: file_named(base, name) for base in self.header(name).extends if is_path(base)}

    def parts(self, name: str) -> dict[str, bytes]:
        """A ruleset's file and its side files, by what follows the stem in their names."""
        stem = name[: -len(SUFFIX)]
        beside = [file for file in self.files if re.fullmatch(re.escape(stem) + _SIDE_ENDING, file)]
        return {SUFFIX: self.files[name]} | {file.removeprefix(stem): self.files[file] for file in beside}

    def repointed(self, name: str, names: Mapping[str, str]) -> dict[str, bytes]:
        """A ruleset's parts, with these names for the files that it extends."""
        parts = self.parts(name)
        for written, base in self.bases(name).items():
            if (new := names.get(base, written)) != written:
                text, encoding = decode_verbatim(parts[SUFFIX], name)
                quoted = rf'(?<=["“”]){re.escape(written)}(?=["“”])'
                parts[SUFFIX] = encoding.encode(re.sub(quoted, new, text))
        return parts

    def content_name(self, name: str, depth: int = 0) -> str:
        """The name that these rules have on any phone: their title, and a digest of all that they rest on."""
        if name not in self.files or depth > limits.EXTENDS_DEPTH:
            return name
        if name not in self._content_names:
            # This ends the search, where rules extend each other in a circle.
            self._content_names[name] = ""
            bases = {base: self.content_name(base, depth + 1) for base in self.bases(name).values()}
            texts = {ending: comparable_text(data) for ending, data in self.repointed(name, bases).items()}
            digest = _digest(json.dumps(texts, sort_keys=True))
            self._content_names[name] = f"{stem_of(self.header(name).title.lower()[:30])}-{digest}{SUFFIX}"
        return self._content_names[name]

    def find(self, content_name: str, likeliest: str = "") -> str | None:
        """A file that has the rules of this content name."""
        names = (name for name in (likeliest, content_name, *self.rulesets) if name in self.files)
        return next((name for name in names if self.content_name(name) == content_name), None)


class RulesImporter:
    """Gives rules that have come from elsewhere their place in a folder. No file there is ever changed.

    `added` has the names of the rulesets that have been written.
    """

    def __init__(self, folder: GameFolder, coming: RulesFiles) -> None:
        self.folder, self.coming, self.here = folder, coming, RulesFiles.of(folder)
        self.added: list[str] = []
        self._placed: dict[str, str] = {}

    def place(self, name: str, depth: int = 0) -> str:
        """What to call these rules in the folder. They are written, unless it has them under any name."""
        if name not in self.coming.files or depth > limits.EXTENDS_DEPTH:
            # The name mustn't fall to other rules that happen to have it here.
            is_taken = name in self.here.files and self.here.content_name(name) != name
            return self.here.find(name) or ("missing-" + name if is_taken else name)
        if name not in self._placed:
            self._placed[name] = name
            bases = {base: self.place(base, depth + 1) for base in self.coming.bases(name).values()}
            content_name = self.coming.content_name(name)
            self._placed[name] = self.here.find(content_name, name) or self._write(name, content_name, bases)
        return self._placed[name]

    def _write(self, name: str, content_name: str, bases: Mapping[str, str]) -> str:
        """Rules keep an older name if that is free, so that their logs stay as they are."""
        parts, root = self.coming.repointed(name, bases), self.folder.root
        is_fit = is_plain(name) and name.endswith(SUFFIX) and not digest_in(name)
        beside = (root / (name.removesuffix(SUFFIX) + end) for end in (*parts, ".telling", FAQ_SUFFIX))
        new = (
            name if is_fit and not any(map(os.path.lexists, beside)) else self.folder.free_name(content_name)
        )
        # The ruleset goes last, so that it is never there without its side files.
        for ending, data in reversed(parts.items()):
            LogFile(new.removesuffix(SUFFIX) + ending, root).write(data)
        self.added.append(new)
        return new
