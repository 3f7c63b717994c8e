"""`upgrade`: rewrites an earlier release's rulesets and logs that no longer load. It keeps the originals."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from itertools import count
from pathlib import Path

from referee import limits
from referee.errors import NotSaved, RulesetError, Unreadable
from referee.files import decode_verbatim
from referee.i18n import _
from referee.language.cache import load_ruleset, read_header
from referee.language.earlier import Pinning, pin_ruleset
from referee.language.loader import FileLoader, is_path
from referee.live.storage import LogFile
from referee.logs.read import Log, RawLog, read_raw
from referee.logs.resolve import pin_log
from referee.logs.setting import load_machine
from referee.logs.sheets.rows import WORKBOOK_SUFFIX
from referee.resources import bundled

_ORIGINAL = ".original"


class Upgrader:
    """Upgrades files, each after the rulesets that it names. `done` has a sentence for each one rewritten."""

    def __init__(self, loader: FileLoader = FileLoader()) -> None:
        self.loader = loader
        self.done: list[str] = []
        self._seen: set[Path] = set()

    def upgrade(self, path: Path) -> None:
        """Upgrades a ruleset, a log or a sheet if it needs it. Raises NotSaved if that can't be written."""
        if (real := path.resolve()) in self._seen or real.is_relative_to(bundled("rulesets").resolve()):
            return
        self._seen.add(real)
        file = LogFile(str(path))
        # What no release could read is for `check` and `lint` to report.
        with suppress(Unreadable):
            if found := self._ruleset(path) if is_path(path.name) else self.log(read_raw(path)):
                self._replace(file, *found)

    def _ruleset(self, path: Path) -> tuple[bytes, str] | None:
        self._upgrade_named(read_header(path, self.loader).extends, path.parent)
        try:
            load_ruleset([path], self.loader)
        except RulesetError:
            if pinning := pin_ruleset(path, self.loader):
                encoding = decode_verbatim(self.loader.read(path), str(path))[1]
                return encoding.encode(pinning.files.pop(path)), _write_copies(pinning)
        return None

    def log(self, raw: RawLog) -> tuple[bytes, str] | None:
        """A log's new bytes and the release that it is from, if it needs them. Writes all that they name."""
        log, ruleset = raw.parse(), None
        self._upgrade_named(log.games, log.folder)
        with suppress(RulesetError):
            ruleset = load_machine(log.games, log.folder, loader=self.loader).ruleset
        if not (pinning := pin_log(log, ruleset, self.loader)):
            return None
        names = [pinning.name_of(path) for path in pinning.paths]
        data = _rename_games(raw, log, names)
        if raw._replace(data=data).parse().games != names:
            message = _("{file} needs an upgrade that can't be made for you: change its game to {games}")
            _write_copies(pinning)
            raise NotSaved(message.format(file=raw.file, games=", ".join(names)))
        return data, _write_copies(pinning)

    def _upgrade_named(self, names: Iterable[str], folder: Path) -> None:
        for name in names:
            self.upgrade(self.loader.locate(name.strip(), folder))

    def _replace(self, file: LogFile, data: bytes, release: str) -> None:
        """Saves the file as it was under a name that no command reads, and then rewrites it."""
        names = (file.name + _ORIGINAL + (f"-{number}" if number > 1 else "") for number in count(1))
        original = LogFile(next(name for name in names if not os.path.lexists(name)))
        original.write(file.data or b"")
        try:
            file.write(data)
        except NotSaved:
            original.path.unlink()
            raise
        message = _("{file} now plays on the game of release {release}. The original is kept as {original}.")
        self.done.append(message.format(file=file.name, release=release, original=original.path.name))


def _write_copies(pinning: Pinning) -> str:
    """Writes the rulesets of the earlier release, and gives that release's number."""
    for path, text in pinning.files.items():
        LogFile(str(path)).save(text)
    return pinning.release.name


def _rename_games(raw: RawLog, log: Log, names: list[str]) -> bytes:
    """A log's bytes with other names for its rulesets. All else stays, down to the numbers of its lines."""
    new = {old.strip(): name for old, name in zip(log.games, names, strict=True)}
    pattern = re.compile(rf"(?<![\w./\\-])({'|'.join(map(re.escape, new))})(?![\w./\\-])")
    rows = {game.line for game in log.games}

    def rename(text: str) -> str:
        return pattern.sub(lambda found: new[found[0]], text)

    if raw.file.lower().endswith(WORKBOOK_SUFFIX):
        return _rename_in_workbook(raw.data, rows, rename)
    text, encoding = decode_verbatim(raw.data, raw.file)
    lines = enumerate(re.split("(?<=\n)|(?<=\r)(?!\n)", text), 1)
    return encoding.encode("".join(rename(line) if number in rows else line for number, line in lines))


def _rename_in_workbook(data: bytes, rows: set[int], rename: Callable[[str], str]) -> bytes:
    from openpyxl import load_workbook

    book, out = load_workbook(BytesIO(data)), BytesIO()
    for sheet in book.worksheets:
        for row in sheet.iter_rows(min(rows), max(rows), max_col=limits.SHEET_COLUMNS):
            for cell in (cell for cell in row if cell.data_type == "s"):
                cell.value = rename(str(cell.value))
    book.save(out)
    return out.getvalue()
