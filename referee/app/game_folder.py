"""The folder of logs and house rules, and the games to pick from. Nothing outside it is read or written."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from referee import limits
from referee.engine.machine import Machine
from referee.errors import NeedsUpgrade, NotSaved, RefereeError, RulesetError, Unreadable
from referee.files import decode, read_bytes
from referee.i18n import _, language
from referee.language.cache import base_game, read_header
from referee.language.loader import (
    FAQ_SUFFIX,
    SUFFIX,
    BufferLoader,
    FileLoader,
    bundled_rulesets,
    display_name,
    is_bundled,
    is_path,
)
from referee.language.model.ruleset import Ruleset
from referee.live.log_version import LogVersion
from referee.live.session import Session
from referee.live.storage import LogFile
from referee.logs.read import CHAT_SUFFIX, LOG_SUFFIXES, YAML_SUFFIXES, Log, RawLog, holds_chat, parse_log
from referee.logs.resolve import load_log_rules
from referee.logs.setting import load_machine
from referee.logs.spelling import ENTRY_KEYS, TOP_KEYS, spelling_pattern
from referee.text import printable, shorten

if TYPE_CHECKING:
    from referee.upgrade import Upgrader

T = TypeVar("T")
_KEPT_OPEN = 8
GAME_SUFFIXES = (*LOG_SUFFIXES, CHAT_SUFFIX)
# The comment that tells a game of the app's from another with the same players, date and first moves.
ID_COMMENT = re.compile(r"# id [0-9a-f]{8}")
_MOVES = rf"(?m)^(?:{spelling_pattern(TOP_KEYS, 'moves')}):.*(?:\n(?:[ #-].*|$))*"
_ROUND_LINE = rf"(?m)^ *- +(?:{spelling_pattern(ENTRY_KEYS, 'round')}): *([0-9]{{1,9}})"


class LogSummary(NamedTuple):
    """A log's header and last round, read without replaying it. `header` is None if it is damaged."""

    name: str
    header: Log | None
    round: int = 0

    @property
    def players(self) -> str:
        """The players' names, or for a file that can't be read, its own."""
        return _(", ").join(self.header.get("players")) if self.header else self.name

    @property
    def label(self) -> str:
        """What players know a game by: who played it, and when."""
        day = self.header and self.header.get("date")
        return self.players + _(" ({hint})").format(hint=day) if day else self.players


class RulesetInfo(NamedTuple):
    """A game or variant to pick. `name` is what a log calls it, and `game` is the file of its base game."""

    name: str
    title: str
    path: Path
    game: Path

    @property
    def is_game(self) -> bool:
        return self.path == self.game


class Stamp(NamedTuple):
    """What changes when a file does. `changed` is in nanoseconds."""

    inode: int = 0
    changed: int = 0
    size: int = 0


def _until_changed(read: Callable[["GameFolder", str], T]) -> Callable[["GameFolder", str], T]:
    """Caches what a method reads from a file, for as long as the file's stamp is the same."""
    cached = lru_cache(maxsize=limits.BACKUP_FILES)(lambda folder, name, _stamp: read(folder, name))
    return lambda folder, name: cached(folder, name, folder.stamp(name))


class GameFolder:
    """Reads and writes the files of one folder by their names, and keeps the last few games open."""

    def __init__(self, root: Path, brought: Mapping[str, str] | None = None) -> None:
        """The files of rules that a link has `brought` are read as if they were here, and never saved."""
        self.root, self.brought = root, brought or {}
        self.loader = FileLoader(fence=root)
        if brought:
            buffers = {str(self.loader.confine(root / name)): text for name, text in brought.items()}
            self.loader = BufferLoader(buffers, fence=root)
        # A file in which to keep the games' results. It must be lost when the referee itself changes.
        self.results_file: Path | None = None
        self._scratch: Session | None = None
        self._load = partial(load_log_rules, loader=self.loader)
        self._sessions: dict[str, Session] = {}

    # ---- Files

    def path(self, name: str, suffixes: tuple[str, ...] = YAML_SUFFIXES) -> Path:
        """The path of a file in the folder. Raises Unreadable for a wrong suffix or a path outside it."""
        if not is_plain(name) or not name.lower().endswith(suffixes):
            raise Unreadable(_("there is no file {file}").format(file=shorten(name)))
        return self.loader.confine(self.root / name)

    def names(self, suffixes: tuple[str, ...]) -> list[str]:
        """The names of the files with these suffixes, newest first."""
        found = {}
        with suppress(OSError), os.scandir(self.root) as entries:
            for entry in entries:
                with suppress(OSError, Unreadable):
                    is_wanted = entry.name.lower().endswith(suffixes) and is_plain(entry.name)
                    # Only a link can lead outside, and it is slow to find where a path leads.
                    if is_wanted and entry.is_symlink():
                        self.path(entry.name, suffixes)
                    if is_wanted and entry.is_file():
                        found[entry.name] = entry.stat().st_mtime_ns
        return sorted(found, key=lambda name: (found[name], name), reverse=True)

    def chats(self) -> list[str]:
        """The names of the .txt files that hold chats, newest first."""
        return [*filter(self._holds_chat, self.names((CHAT_SUFFIX,)))]

    @_until_changed
    def _holds_chat(self, name: str) -> bool:
        return holds_chat(self.root / name)

    def games(self) -> list[str]:
        """The names of all the logs, sheets and chats."""
        return self.names(LOG_SUFFIXES) + self.chats()

    def stamp(self, name: str) -> Stamp:
        with suppress(OSError, ValueError):
            status = os.stat(os.path.join(self.root, name))
            return Stamp(status.st_ino, status.st_mtime_ns, status.st_size)
        return Stamp()

    def free_name(self, wanted: str) -> str:
        """The name that is wanted if no file has it, or else one like it."""
        stem, suffix = stem_of(Path(wanted).stem), Path(wanted).suffix
        names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
        return next(n for n in chain([wanted], names) if is_plain(n) and not os.path.lexists(self.root / n))

    def add(self, wanted: str, data: bytes) -> str:
        """Saves a new file under a name like the one wanted, never over another, and gives its name."""
        LogFile(name := self.free_name(wanted), self.root).write(data)
        return name

    def read_file(self, path: Path) -> bytes:
        return read_bytes(self.loader.confine(path), limits.FILE_BYTES)

    def remove(self, name: str, suffixes: tuple[str, ...] = YAML_SUFFIXES) -> None:
        try:
            self.path(name, suffixes).unlink()
        except OSError as error:
            message = _("{file} can't be written: {cause}")
            raise NotSaved(message.format(file=name, cause=error.strerror)) from None

    def upgrade(self) -> "Upgrader":
        """Upgrades all the folder's files that need it."""
        # Imported late: it brings in the compiler.
        from referee.upgrade import Upgrader

        upgrader = Upgrader(self.loader)
        for name in self.names((SUFFIX,)) + self.games():
            upgrader.upgrade(self.root / name)
        return upgrader

    # ---- Logs

    def read(self, name: str) -> bytes:
        return read_bytes(self.path(name), limits.FILE_BYTES)

    def read_raw(self, name: str) -> RawLog:
        """Reads a log, a sheet or a chat."""
        return RawLog(read_bytes(self.path(name, GAME_SUFFIXES), limits.FILE_BYTES), name, self.root)

    def digest(self, name: str) -> str:
        return hashlib.sha256(self.read_raw(name).data).hexdigest()[:16]

    @_until_changed
    def fingerprint(self, name: str) -> str:
        """A quicker `digest`, which trusts the file's stamp. It is empty if the file can't be read."""
        with suppress(Unreadable):
            return self.digest(name)
        return ""

    @_until_changed
    def summary(self, name: str) -> LogSummary:
        with suppress(Unreadable):
            return read_summary(RawLog(self.read(name), name, self.root))
        return LogSummary(name, None)

    def own_rules_of(self, name: str) -> list[str]:
        """The files of rules that a game names. For a damaged one, those of the folder that it mentions."""
        if not may_name_rules(raw := self.read_raw(name)):
            return []
        with suppress(Unreadable):
            games = (self.summary(name).header or raw.parse()).games
            return [one.strip() for one in games if is_path(one.strip())]
        return [path.name for path in self.own_rules() if path.name.encode() in raw.data]

    def open(self, name: str) -> Session:
        """The log's session, reloaded if the file or its rules have changed."""
        self.path(name)
        if session := self._sessions.pop(name, None):
            session.refresh()
        if not session or session.has_stale_rules:
            session = Session.open(LogFile(name, self.root), self._load)
        self._sessions[name] = session
        if len(self._sessions) > _KEPT_OPEN:
            del self._sessions[next(iter(self._sessions))]
        return session

    def under_way(self) -> LogVersion | None:
        """The newest log, unless its game is over."""
        with suppress(RefereeError):
            for name in self.names(YAML_SUFFIXES)[:1]:
                return None if (version := self.open(name).version).final_outcome else version
        return None

    def scratch(self, text: str) -> Session:
        """A dispute's session. The last one is used again if it has this text, with its history."""
        if not self._scratch or self._scratch.text != text or self._scratch.has_stale_rules:
            self._scratch = self.begin(text)
        return self._scratch

    def begin(self, text: str, name: str = "") -> Session:
        """Starts a session that no file keeps. Its errors call it by the name, or else a dispute."""
        return Session(text, name or _("the dispute"), self.root, self._load)

    def add_log(self, wanted: str, text: str) -> str:
        """Saves a new log as `add` does. Raises Unreadable for one that can't be begun."""
        self.begin(text, wanted)
        return self.add(log_name(wanted), text.encode())

    # ---- Rulesets

    def machine(self, games: Sequence[str]) -> Machine:
        return load_machine(games, self.root, loader=self.loader)

    def own_rules(self) -> list[Path]:
        names = {*self.names((SUFFIX,)), *(name for name in self.brought if name.endswith(SUFFIX))}
        return [self.root / name for name in sorted(names)]

    def own_files(self, ruleset: Ruleset) -> dict[str, str]:
        """The texts of a ruleset's files that are in this folder, which another phone won't have."""
        root, found = self.root.resolve(), {}
        for path in (Path(file) for file in ruleset.files):
            is_own = path.resolve().is_relative_to(root) and not is_bundled(path)
            for file in (*self.loader.files_of(path), path.with_suffix(FAQ_SUFFIX)) if is_own else ():
                if self.loader.has(file):
                    name = os.path.relpath(file.resolve(), root).replace(os.sep, "/")
                    found[name] = decode(self.loader.read(file), name)
        return found

    def rulesets(self) -> list[RulesetInfo]:
        """The bundled games and variants, and then the folder's own. None is compiled for this."""
        own = [_describe(path.name, path, self.loader) for path in self.own_rules()]
        # An upgrade leaves copies of bundled rulesets, and an edit may leave the rules that it began from.
        titles = Counter(one.title for one in own)
        titles.update(read_header(one.path, self.loader).title for one in _bundled(language()) if own)
        for at, one in enumerate(own):
            if titles[one.title] > 1:
                own[at] = one._replace(title=f"{one.title} ({digest_in(one.name) or one.name})")
        return [*_bundled(language()), *own]

    def listed_names(self, log: Log) -> list[str]:
        """The names of a log's rulesets as `rulesets` has them, however the log spells them."""
        names = {info.path: info.name for info in self.rulesets()}
        return [names.get(self.loader.locate(game.strip(), self.root), str(game)) for game in log.games]

    def base_game(self, games: list[str]) -> RulesetInfo:
        """The game that these rulesets are, or are variants of."""
        known = self.rulesets()
        picked = next((info for info in known if info.name in games), known[0])
        return next((info for info in known if info.path == picked.game), picked)

    def variants(self, games: list[str]) -> list[RulesetInfo]:
        """All the variants of the base game of these rulesets."""
        game = self.base_game(games)
        return [info for info in self.rulesets() if info.game == game.path and not info.is_game]

    def toggle_variant(self, games: list[str], variant: str) -> list[str]:
        """The rulesets with a variant added or removed. Raises Unreadable if the result won't load."""
        names = [info.name for info in self.variants(games)]
        if variant not in names:
            raise Unreadable(_("there is no game called '{name}'").format(name=shorten(variant)))
        picked = [name for name in names if (name in games) != (name == variant)]
        try:
            self.machine(games := picked or [self.base_game(games).name])
        except RulesetError as error:
            if isinstance(error.faults[-1], NeedsUpgrade):
                raise
            if error.faults[0].other and len(games) > 1:
                message = _("These house rules change the same thing, so they can't be played together.")
            else:
                message = _("These rules have a mistake: {cause}").format(cause=error.faults[0].message)
            raise Unreadable(message) from None
        return games


def is_plain(name: str) -> bool:
    """Whether `name` is a bare file name, with no folder or drive, and isn't that of a hidden file."""
    return printable(name) == name and not re.search(r"^\.|^~\$|[/\\:\n]", name) and len(name.encode()) < 250


def stem_of(words: str) -> str:
    return re.sub(r"[^\w-]+", "-", words).strip("-")[:60] or "game"


def log_name(wanted: str) -> str:
    """A name for a log's file, after another file or some words."""
    return stem_of(Path(wanted).stem) + YAML_SUFFIXES[0]


def may_name_rules(raw: RawLog) -> bool:
    """False if a game surely has no rules of one's own. A workbook and UTF-16 can't be searched as bytes."""
    return b"\0" in raw.data or SUFFIX.encode() in raw.data.lower()


def read_summary(raw: RawLog) -> LogSummary:
    """Reads a log's header and last round number, without parsing the moves if possible."""
    try:
        text = raw.text()
        try:
            header = parse_log(re.sub(_MOVES, "", text).encode(), raw.file, raw.folder)
        except Unreadable:
            header = parse_log(raw.data, raw.file, raw.folder)
    except RefereeError:
        return LogSummary(raw.file, None)
    rounds = re.findall(_ROUND_LINE, text)
    return LogSummary(raw.file, header, int(rounds[-1]) if rounds else 0)


def digest_in(name: str) -> str:
    """The digest that ends the name of a file of rules, or nothing."""
    return found[1] if (found := re.search(r"-([0-9a-f]{8})\.rules$", name)) else ""


@cache
def _bundled(_language: str) -> list[RulesetInfo]:
    found = [_describe(name, path, FileLoader()) for name, path in bundled_rulesets().items()]
    for at, one in enumerate(found):
        if (title := display_name(one.name)) != one.name:
            found[at] = one._replace(title=title)
    # List games that have variants first, as those are the ones that people most want.
    return sorted(found, key=lambda one: sum(other.game == one.game for other in found) == 1)


def _describe(name: str, path: Path, loader: FileLoader) -> RulesetInfo:
    title = name
    with suppress(Unreadable):
        title = read_header(path, loader).title or name
    return RulesetInfo(name, title, path, base_game(path, loader))
