"""Backups, and adding games from elsewhere to a folder, so that none is there twice and nothing is lost.

A backup is JSON, for a whole folder or for one game that is shared with its rules. `games` and `rules` map
each file's name to its bytes, deflated and in base 64.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from referee import limits
from referee.app.game_folder import (
    GAME_SUFFIXES,
    ID_COMMENT,
    GameFolder,
    is_plain,
    log_name,
    may_name_rules,
    read_summary,
)
from referee.app.links import deflate, inflate
from referee.app.rules_files import RulesFiles, RulesImporter, comparable_text, file_named
from referee.errors import RefereeError, Unreadable
from referee.i18n import _
from referee.language.loader import is_path
from referee.live.storage import LogFile
from referee.logs.edit import to_plain_data
from referee.logs.read import YAML_SUFFIXES, RawLog

_KEY = "referee-backup"
_FORMAT = 1
# The digests of the games that are in a backup. A browser doesn't keep a hidden file.
_NOTE = "backed-up.json"


class Backup(NamedTuple):
    """Games by their files' names, oldest first, and the rules that go with them."""

    games: Mapping[str, bytes]
    rules: RulesFiles

    @classmethod
    def of(cls, folder: GameFolder, game: str = "") -> "Backup":
        """All that a folder has, or one game with its own rules."""
        names = [game] if game else folder.games()[::-1]
        games = {name: folder.read_raw(name).data for name in names}
        rules = [file_named(one) for name in names for one in folder.own_rules_of(name)]
        return cls(games, RulesFiles.of(folder, rules + [p.name for p in folder.own_rules() if not game]))

    def write(self) -> bytes:
        """The file's bytes. Raises Unreadable if it would be too large to restore."""
        parts = {"games": self.games, "rules": self.rules.files}
        packed = {key: {name: deflate(data) for name, data in files.items()} for key, files in parts.items()}
        data = json.dumps({_KEY: _FORMAT} | packed, indent=1).encode() + b"\n"
        sizes = [len(one) for files in parts.values() for one in files.values()]
        is_too_much = sum(sizes) > limits.BACKUP_BYTES or len(sizes) > limits.BACKUP_FILES
        if is_too_much or len(data) > limits.UPLOAD_BYTES:
            raise Unreadable(_("this is too much for one backup. Download some old games, and delete them"))
        return data

    @classmethod
    def read(cls, data: bytes) -> "Backup | None":
        """Reads a file that is a backup, whatever it is called. Raises Unreadable if it is a damaged one."""
        if not re.match(rf'\s*\{{\s*"{_KEY}"', text := comparable_text(data)):
            return None
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            found = json.loads(text)
            if found[_KEY] != _FORMAT:
                raise Unreadable(_("this backup needs a newer referee"))
            # Encoding rejects a lone surrogate. The name of rules is used only if it is a plain one.
            "".join(found["rules"]).encode()
            games, rules = _unpack(found["games"], found["rules"])
            if all(is_plain(name) and name.lower().endswith(GAME_SUFFIXES) for name in games):
                return cls(games, RulesFiles(rules))
        raise Unreadable(_("this backup is cut short or damaged, so nothing was added"))


def _unpack(*parts: dict[str, str]) -> list[dict[str, bytes]]:
    found, room = list[dict[str, bytes]](), limits.BACKUP_BYTES
    if sum(map(len, parts)) > limits.BACKUP_FILES:
        raise ValueError
    for packed in parts:
        found.append(files := {})
        for name, text in packed.items():
            files[name] = inflate(text, min(room, limits.FILE_BYTES))
            room -= len(files[name])
    return found


def _noted(folder: GameFolder) -> set[str]:
    with suppress(Unreadable, ValueError, TypeError):
        return set(json.loads(folder.read_file(folder.root / _NOTE)))
    return set()


def not_backed_up(folder: GameFolder) -> list[str]:
    """The games that are in no backup as they now are."""
    noted = _noted(folder)
    return [name for name in folder.games() if folder.fingerprint(name) not in noted]


def note_backed_up(folder: GameFolder, names: list[str]) -> None:
    """Remembers that these games, as they now are, are in a backup."""
    present = {*map(folder.fingerprint, folder.games())}
    earlier = _noted(folder)
    noted = earlier & present | {*map(folder.fingerprint, names)}
    if noted != earlier:
        LogFile(folder.path(_NOTE, (".json",)).name, folder.root).write(json.dumps(sorted(noted)).encode())


# What a log is called that came with no name.
PASTED = "pasted"


class MergeOutcome(Enum):
    """What became of a game."""

    ADDED = auto()
    HERE = auto()
    FURTHER = auto()
    # It was added beside a copy of itself, as each has something that the other lacks.
    FORKED = auto()


class Merged(NamedTuple):
    """Each game's file in the folder with its outcome, and how many rulesets were added."""

    games: list[tuple[str, MergeOutcome]]
    rules: int


class _Copy:
    """A game's file, to be compared with others. One that is in a `folder` has its summary cached there."""

    def __init__(self, raw: RawLog, folder: GameFolder | None = None) -> None:
        self._folder = folder
        self.raw, self.name, self.text = raw, raw.file, comparable_text(raw.data)
        self.is_log = raw.file.lower().endswith(YAML_SUFFIXES)
        self.id = found[0] if (found := ID_COMMENT.search(self.text)) else None

    @cached_property
    def occasion(self) -> object:
        """What all copies of a game share, and is quick to find."""
        log = None
        if self.is_log:
            log = (self._folder.summary(self.name) if self._folder else read_summary(self.raw)).header
        return (str(log.get("date")), *log.get("players")) if log else self.name

    @cached_property
    def _parts(self) -> tuple[dict[str, Any] | None, list[Any]]:
        """A log's header and entries. Any other file has no header, and its lines."""
        with suppress(Unreadable):
            if self.is_log:
                keys = to_plain_data((log := self.raw.parse()).keys) | {"game": log.games, "copy-of": None}
                return keys, keys.pop("moves", [])
        return None, self.text.split("\n")

    @cached_property
    def _comments(self) -> set[str]:
        return {one.strip() for one in re.findall(r"(?<!\S)#.*", self.text)}

    def holds(self, other: "_Copy") -> bool:
        """Whether this is the other game, as far as that goes or further, with all its comments."""
        (header, entries), (other_header, begun) = self._parts, other._parts
        # Any game begins like one with no moves, so only an id or a name shows that one to be this.
        has_name = other.name == self.name != log_name(PASTED)
        is_known = bool(begun and header) or other.id or has_name or entries == begun
        goes_on = header == other_header and entries[: len(begun)] == begun
        return bool(is_known) and goes_on and self._comments >= other._comments


def merge(folder: GameFolder, backup: Backup, among: Container[str] | None = None) -> Merged:
    """Adds a backup's rules, and its games as `merge_games` does."""
    importer = RulesImporter(folder, backup.rules)
    for name in backup.rules.rulesets:
        importer.place(name)
    raws = (RawLog(data, name, folder.root) for name, data in backup.games.items())
    games = [with_rules(raw, importer.place) for raw in raws]
    return Merged(merge_games(folder, games, among), len(importer.added))


def merge_games(
    folder: GameFolder, games: list[RawLog], among: Container[str] | None = None
) -> list[tuple[str, MergeOutcome]]:
    """Adds the games that aren't in the folder, or `among` these of its files. Each stands for only one.

    Where one copy of a game is the other played further, that is what the folder's file then holds.
    """
    coming, here = [*map(_Copy, games)], list[_Copy]()
    for name in folder.names(GAME_SUFFIXES):
        with suppress(Unreadable):
            here += [_Copy(folder.read_raw(name), folder)] if among is None or name in among else []
    ids, outcomes = {one.id for one in here if one.id}, dict[_Copy, tuple[str, MergeOutcome]]()

    def pair(
        key: Callable[[_Copy], object], fits: Callable[[_Copy, _Copy], bool], outcome: MergeOutcome
    ) -> None:
        alike, left = defaultdict[object, list[_Copy]](list), [one for one in coming if one not in outcomes]
        for mine in here if left else ():
            alike[key(mine)].append(mine)
        for new in left if here else ():
            others = sorted(alike[key(new)], key=lambda one: one.name != new.name)
            if found := next((one for one in others if one in here and fits(one, new)), None):
                if outcome is MergeOutcome.FURTHER:
                    # A move that another program has added since it was read is never written over.
                    (file := LogFile(found.name, folder.root)).data = found.raw.data
                    file.write(new.raw.data)
                here.remove(found)
                outcomes[new] = found.name, outcome

    pair(lambda one: one.text, lambda _mine, _new: True, MergeOutcome.HERE)
    pair(lambda one: one.occasion, lambda mine, new: mine.holds(new) and new.holds(mine), MergeOutcome.HERE)
    pair(lambda one: one.occasion, _Copy.holds, MergeOutcome.HERE)
    pair(lambda one: one.occasion, lambda mine, new: new.holds(mine), MergeOutcome.FURTHER)
    for new in (one for one in coming if one not in outcomes):
        name = folder.add(new.name, new.raw.data)
        outcomes[new] = name, MergeOutcome.FORKED if new.id in ids else MergeOutcome.ADDED
    return [outcomes[one] for one in coming]


def with_rules(raw: RawLog, place: Callable[[str], str]) -> RawLog:
    """A game with the names that `place` gives its own rules. If none differs, it keeps its bytes."""
    if not may_name_rules(raw):
        return raw
    try:
        log = raw.parse()
    except RefereeError:
        # A damaged log may be mended later, and must then find its own rules.
        def rename(found: re.Match[bytes]) -> bytes:
            return place(found[0].decode(errors="replace")).encode()

        return raw._replace(data=re.sub(rb"[\w\x80-\xff./-]+\.rules\b", rename, raw.data))
    old = [file_named(one) if is_path(one.strip()) else str(one) for one in log.games]
    new = [place(one) if is_path(one) else one for one in old]
    if new == old:
        return raw
    # Imported late: it brings in the compiler.
    from referee.upgrade import rename_games

    if (raw := raw._replace(data=rename_games(raw, log, new))).parse().games != new:
        message = _("{file} needs its game changed to {games}, and that can't be done for you")
        raise Unreadable(message.format(file=raw.file, games=", ".join(new)))
    return raw
