"""The folder of logs and house rules. Nothing outside it is read or written."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from referee import limits
from referee.engine.machine import Machine
from referee.errors import NotSaved
from referee.errors import RefereeError
from referee.errors import Unreadable
from referee.files import decode
from referee.files import read_bytes
from referee.i18n import _
from referee.language.loader import SUFFIX
from referee.language.loader import fenced
from referee.live.recorder import Recorder
from referee.live.session import LiveGame
from referee.live.storage import LogFile
from referee.logs.read import LOG_SUFFIXES
from referee.logs.read import Log
from referee.logs.read import RawLog
from referee.logs.read import YAML_SUFFIXES
from referee.logs.read import parse_log
from referee.logs.script import machine_for
from referee.logs.setting import load_machine
from referee.logs.spelling import ENTRY_KEYS
from referee.logs.spelling import TOP_KEYS
from referee.logs.spelling import any_of
from referee.logs.spelling import tidy
from referee.text import printable
from referee.text import shorten
from typing import NamedTuple
import hashlib
import os
import re

_KEPT_OPEN = 8


class Label(NamedTuple):
    """What a log says of itself without being replayed. A damaged one has no `header`."""

    name: str
    header: Log | None
    round: int


class GameFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._load = partial(machine_for, fence=folder)
        self._open: dict[str, tuple[Recorder, Machine]] = {}
        self._labels: dict[str, tuple[object, Label]] = {}

    def machine(self, games: Sequence[str]) -> Machine:
        return load_machine(games, self.folder, fence=self.folder)

    def path(self, name: str, suffixes: tuple[str, ...] = YAML_SUFFIXES) -> Path:
        if not _is_plain(name) or not name.lower().endswith(suffixes):
            raise Unreadable(_("there is no file {file}").format(file=shorten(name)))
        return fenced(self.folder / name, self.folder)

    def names(self, suffixes: tuple[str, ...]) -> list[str]:
        """The newest first."""
        found = {}
        for path in self.folder.glob("*"):
            with suppress(OSError, Unreadable):
                if self.path(path.name, suffixes).is_file():
                    found[path.name] = path.stat().st_mtime_ns
        return sorted(found, key=lambda name: (found[name], name), reverse=True)

    def own_rules(self) -> list[Path]:
        return [self.folder / name for name in sorted(self.names((SUFFIX,)))]

    def stamp(self, name: str) -> object:
        """It changes when the file does."""
        with suppress(OSError, ValueError):
            status = (self.folder / name).stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def label(self, name: str) -> Label:
        try:
            stamp = self.stamp(name)
            if name not in self._labels or self._labels[name][0] != stamp:
                self._labels[name] = stamp, self._label(name)
            return self._labels[name][1]
        except RefereeError:
            return Label(name, None, 0)

    def _label(self, name: str) -> Label:
        text = tidy(decode(self.read(name), name))
        rounds = re.findall(rf"(?m)^ *- +(?:{any_of(ENTRY_KEYS, 'round')}): *([0-9]{{1,9}})", text)
        try:
            header = parse_log(
                re.split(rf"(?m)^(?:{any_of(TOP_KEYS, 'moves')}):", text)[0].encode(), name, self.folder
            )
        except Unreadable:
            header = parse_log(text.encode(), name, self.folder)
        return Label(name, header, int(rounds[-1]) if rounds else 0)

    def read(self, name: str) -> bytes:
        return read_bytes(self.path(name), limits.FILE_BYTES)

    def raw(self, name: str) -> RawLog:
        """A log or a sheet."""
        return RawLog(read_bytes(self.path(name, LOG_SUFFIXES), limits.FILE_BYTES), name, self.folder)

    def open(self, name: str) -> LiveGame:
        """As the file and its rules are now."""
        self.path(name)
        recorder, machine = self._open.pop(name, (None, None))
        if recorder:
            recorder.refresh()
        if not recorder or self._load(recorder.game.journal.edition.layout.log) is not machine:
            recorder = Recorder(LogFile(name, self.folder), self._load)
        self._open[name] = recorder, recorder.game.journal.edition.script.setting.machine
        if len(self._open) > _KEPT_OPEN:
            del self._open[next(iter(self._open))]
        return recorder.game

    def digest(self, name: str) -> str:
        return hashlib.sha256(self.read(name)).hexdigest()[:16]

    def add_log(self, wanted: str, text: str) -> str:
        """Raises Unreadable for a log that can't be begun."""
        LiveGame(text, wanted, self.folder, load=self._load)
        return self.add(wanted, YAML_SUFFIXES[0], text)

    def add(self, wanted: str, suffix: str, text: str) -> str:
        """Gives the new file's name, which is never that of another."""
        stem = re.sub(r"[^\w-]+", "-", Path(wanted).stem).strip("-")[:60] or "game"
        names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
        name = next(name for name in names if not os.path.lexists(self.folder / name))
        LogFile(name, self.folder).save(text)
        return name

    def remove(self, name: str, suffixes: tuple[str, ...] = YAML_SUFFIXES) -> None:
        try:
            self.path(name, suffixes).unlink()
        except OSError as error:
            raise NotSaved(
                _("{file} can't be written: {cause}").format(file=name, cause=error.strerror)
            ) from None


def _is_plain(name: str) -> bool:
    """A file's own name, with no folder or drive in it, and not a hidden one."""
    return printable(name) == name and not re.search(r"^\.|^~\$|[/\\:\n]", name) and len(name.encode()) < 250
