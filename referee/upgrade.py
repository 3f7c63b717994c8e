"""`upgrade`: rewrites an earlier release's rulesets and logs that no longer load. It keeps the originals."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO, StringIO
from itertools import count
from pathlib import Path

from referee import limits
from referee.errors import NotSaved, RulesetError, Unreadable
from referee.files import decode_verbatim
from referee.i18n import _
from referee.language.cache import base_game, load_ruleset, read_header
from referee.language.earlier import Pinning, pin_ruleset, pin_stack, restore_copy
from referee.language.loader import FileLoader, is_bundled, is_path, path_in
from referee.live.storage import LogFile
from referee.logs.read import Log, RawLog, read_raw
from referee.logs.resolve import pin_log
from referee.logs.setting import load_machine
from referee.logs.sheets.rows import WORKBOOK_SUFFIX
from referee.resources import bundled

_ORIGINAL = ".original"


class Upgrader:
    """Upgrades files, each after the rulesets that it names. `done` has a sentence for each thing done.

    With a `release`, it pins to that one even what loads on today's game. `broken` has the rulesets that no
    upgrade would make load.
    """

    def __init__(self, loader: FileLoader = FileLoader(), release: str | None = None) -> None:
        self.loader, self.release = loader, release
        self.done: list[str] = []
        self.rewritten: list[Path] = []
        self.broken: list[Path] = []
        self._seen: set[Path] = set()

    def upgrade(self, path: Path) -> None:
        """Upgrades a ruleset, a log or a sheet if it needs it. Raises NotSaved if that can't be written."""
        where = path.parent.resolve() / path.name
        if where in self._seen or path.resolve().is_relative_to(bundled("rulesets").resolve()):
            return
        self._seen.add(where)
        if path.is_symlink():
            # The names in a file are looked for beside it, and beside each link to it.
            self.upgrade(self.loader.confine(path.resolve()))
        file = LogFile(str(path))
        # What no release could read is for `check` and `lint` to report.
        with suppress(Unreadable):
            if found := self._ruleset(path) if is_path(path.name) else self._log(read_raw(path)):
                self._replace(file, *found)

    def upgrade_text(self, raw: RawLog) -> bytes | None:
        """New bytes for a log that has no file, if it needs them. It writes all that they name."""
        if found := self._log(raw):
            self._write_copies(found[1])
        return found[0] if found else None

    def _ruleset(self, path: Path) -> tuple[bytes, Pinning] | None:
        self._upgrade_named(read_header(path, self.loader).extends, path.parent)
        loads = False
        with suppress(RulesetError):
            loads = bool(load_ruleset([path], self.loader))
        is_forced = self.release and is_bundled(base_game(path, self.loader))
        if (is_forced or not loads) and (pinning := pin_ruleset(path, self.loader, self.release)):
            encoding = decode_verbatim(self.loader.read(path), str(path))[1]
            return encoding.encode(pinning.files.pop(path)), pinning
        self.broken += [] if loads else [path]
        return None

    def _log(self, raw: RawLog) -> tuple[bytes, Pinning] | None:
        log, ruleset = raw.parse(), None
        self._upgrade_named(log.games, log.folder)
        paths = [self.loader.locate(name.strip(), log.folder) for name in log.games]
        if self.release and any(is_bundled(base_game(path, self.loader)) for path in paths):
            pinnings = pin_stack(paths, log.folder, self.loader, (), self.release)
            pinning = next((one for one, _rules in pinnings), None)
        else:
            with suppress(RulesetError):
                ruleset = load_machine(log.games, log.folder, loader=self.loader).ruleset
            pinning = pin_log(log, ruleset, self.loader)
        if not pinning:
            return None
        names = [pinning.name_of(path) for path in pinning.paths]
        data = rename_games(raw, log, names)
        if raw._replace(data=data).parse().games != names:
            self._write_copies(pinning)
            message = _("{file} needs an upgrade that can't be made for you: change its game to {games}")
            raise NotSaved(message.format(file=raw.file, games=", ".join(names)))
        return data, pinning

    def _upgrade_named(self, names: Iterable[str], folder: Path) -> None:
        for name in filter(is_path, map(str.strip, names)):
            path = self.loader.confine(path_in(folder, name))
            if path.is_file():
                self.upgrade(path)
            elif pinning := restore_copy(path, self.loader):
                self._write_copies(pinning)

    def _replace(self, file: LogFile, data: bytes, pinning: Pinning) -> None:
        """Saves the file as it was under a name that no command reads, and then rewrites it."""
        at = len(self.done)
        self._write_copies(pinning)
        names = (file.name + _ORIGINAL + (f"-{number}" if number > 1 else "") for number in count(1))
        kept = Path(next(name for name in names if not os.path.lexists(name)))
        with suppress(OSError):
            # As private as the file. If this fails, so does the writing, with a message.
            kept.touch(file.path.stat().st_mode & 0o777 | 0o200, exist_ok=False)
        try:
            LogFile(str(kept)).write(file.data or b"")
            file.write(data)
        except NotSaved:
            kept.unlink(missing_ok=True)
            raise
        message = _("{file} now plays on the game of release {release}. The original is kept as {original}.")
        words = {"file": file.name, "release": pinning.release.name, "original": kept.name}
        self.rewritten.append(file.path)
        self.done.insert(at, message.format(**words))

    def _write_copies(self, pinning: Pinning) -> None:
        for path, text in pinning.files.items():
            LogFile(str(path)).save(text)
        if pinning.files:
            self.done.append(_("Copies written: {files}").format(files=", ".join(map(str, pinning.files))))


def rename_games(raw: RawLog, log: Log, names: list[str]) -> bytes:
    """A log's bytes with other names for its rulesets. All else stays, down to the numbers of its lines."""
    new = {old.strip(): name for old, name in zip(log.games, names, strict=True)}
    pattern = re.compile(rf"(?<![\w./\\-])({'|'.join(map(re.escape, new))})(?![\w./\\-])")
    rows = {game.line for game in log.games}

    def rename(text: str) -> str:
        return pattern.sub(lambda found: new[found[0]], text)

    if raw.file.lower().endswith(WORKBOOK_SUFFIX):
        return _rename_in_workbook(raw.data, rows, rename)
    text, encoding = decode_verbatim(raw.data, raw.file)
    lines = enumerate(StringIO(text, newline=""), 1)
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
