"""A log being kept: each change is judged from the text that it would make, and then saved or refused."""

from typing import NamedTuple

from referee.errors import RefereeError, Unreadable
from referee.i18n import _
from referee.live.ahead import Live
from referee.live.draft import Draft, Refused
from referee.logs.layout import Layout, NewEntry
from referee.logs.script import Script, read_script
from referee.recording.storage import LogFile, NotSaved
from referee.words.problems import Stop


class Sheet(NamedTuple):
    """One text of the log, replayed. `fed` has had its entries; `table` has gone on to the next decision."""

    layout: Layout
    script: Script
    fed: Live
    table: Live
    stop: Stop | None

    @property
    def next_line(self) -> int:
        return len(self.layout.log.document.lines) + 1


class Change(NamedTuple):
    """What was written, on which lines, and whom it went past."""

    entries: list[NewEntry]
    lines: range
    passed: list[int]


def replayed(layout: Layout, before_line: int | None = None) -> Sheet:
    script = read_script(layout.log)
    fed = table = Live(script.setting)
    try:
        fed.begin(script.position)
    except Stop as stop:
        raise stop.error or Unreadable(stop.message, stop.place) from None
    try:
        for entry in script.entries:
            if before_line is None or entry.line < before_line:
                fed.feed(entry)
        table = fed.copy()
        table.catch_up()
    except Stop as stop:
        return Sheet(layout, script, fed, table, stop)
    return Sheet(layout, script, fed, table, None)


class Recorder:
    """The sheet is always what the file holds. A method that raises has changed neither."""

    def __init__(self, file: LogFile) -> None:
        self.file = file
        self.sheet = self._read(file.data)
        # How many entries each line typed since then has added, for taking it back whole.
        self._added: list[int] = []

    def _read(self, data: bytes | None) -> Sheet:
        if data is None:
            raise NotSaved(_("there is no file {file}").format(file=self.file.name))
        return replayed(Layout(self.file.text(data), self.file.name, self.file.path.parent))

    def refresh(self) -> bool:
        """Reads the file again if something else has changed it, and says whether it had."""
        if (data := self.file.on_disk()) == self.file.data:
            return False
        self.sheet, self.file.data, self._added = self._read(data), data, []
        return True

    def draft(self) -> Draft:
        return Draft(self.sheet.fed, self.sheet.next_line)

    def append(self, draft: Draft) -> Change:
        layout = self.sheet.layout
        change = self._write(layout.append(draft.entries), len(layout.entries), draft)
        self._added.append(len(draft.entries))
        return change

    def mend(self, line: int, key: str | None, text: str) -> Change:
        """Puts another entry in place of the one on a line."""
        layout, index = self.sheet.layout, self.entry_at(line)
        earlier = replayed(layout, before_line=layout.lines_of(index)[0])
        if earlier.stop and earlier.table is earlier.fed and key != "note":
            raise RefereeError(_("mend line {line} first").format(line=earlier.stop.line))
        draft = Draft(earlier.fed, self.sheet.next_line)
        draft.add(key, text)
        change = self._write(layout.replace(index, draft.entries), index, draft)
        self._added = []
        return change

    def undo(self, line: int | None = None) -> list[str]:
        """Removes what the last typed line added, or else one entry, and gives what it removed."""
        layout = self.sheet.layout
        if not layout.entries:
            raise RefereeError(_("there is nothing to undo"))
        last = len(layout.entries) - 1 if line is None else self.entry_at(line)
        count = self._added[-1] if self._added and line is None else 1
        removed = [layout.source(index) for index in range(last + 1 - count, last + 1)]
        for index in range(last, last - count, -1):
            layout = layout.replace(index, [])
        self._save(replayed(layout))
        self._added = self._added[:-1] if line is None else []
        return removed

    def entry_at(self, line: int) -> int:
        layout = self.sheet.layout
        found = [index for index in range(len(layout.entries)) if line in layout.lines_of(index)]
        if not found:
            raise RefereeError(_("line {line} has no entry of 'moves'").format(line=line))
        if len(found) > 1:
            raise RefereeError(_("line {line} has several entries; use an editor for it").format(line=line))
        return found[0]

    def _write(self, layout: Layout, index: int, draft: Draft) -> Change:
        lines = range(layout.lines_of(index)[0], layout.lines_of(index + len(draft.entries) - 1).stop)
        sheet = replayed(layout)
        # The draft only chose the words. The verdict that counts is on the text that `check` will read.
        if sheet.stop and sheet.stop.line in lines:
            raise Refused(sheet.stop, sheet.table)
        self._save(sheet)
        return Change(draft.entries, lines, draft.passed)

    def _save(self, sheet: Sheet) -> None:
        self.file.save(sheet.layout.text)
        self.sheet = sheet
