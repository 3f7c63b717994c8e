"""A log that is being written, with the texts that it has had. A change is judged by its text."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from referee import limits
from referee.errors import RefereeError
from referee.i18n import _
from referee.live.draft import Draft, Refusal
from referee.live.log_version import Load, LogVersion, continued, replayed
from referee.live.recent import Recent
from referee.live.requests import EntryKind
from referee.logs.edit import Layout, NewEntry
from referee.logs.entries import Entry, Round, WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.spelling import ENTRY_KEYS


class Journal:
    """Each new text goes to `save` before it counts, and a RefereeError from there refuses the change."""

    def __init__(self, text: str, name: str, folder: Path, save: Callable[[str], None], load: Load) -> None:
        self._save, self._load = save, load
        self.recent = Recent(replayed(Layout(text, name, folder), load))
        self._past: deque[Recent] = deque(maxlen=limits.UNDO)
        self._undone: list[Recent] = []

    @property
    def edition(self) -> LogVersion:
        return self.recent.edition

    @property
    def can_undo(self) -> bool:
        return bool(self._past or self.edition.layout.entries)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def draft(self, past_a_problem: bool = False) -> Draft:
        edition = self.edition
        if edition.problem and not past_a_problem:
            message = _("nothing can be judged past line {line}; mend it or undo it first")
            raise RefereeError(message.format(line=edition.problem.line))
        return Draft(edition.fed, edition.next_line)

    def append(self, draft: Draft) -> range:
        """Gives the lines that it wrote."""
        before = self.edition
        edition = continued(before, before.layout.append(draft.entries), self._load)
        lines = _judged(edition, len(before.layout.entries), draft)
        self._change(Recent(edition, None if before.problem else self.recent))
        return lines

    def mend(self, line: int, kind: EntryKind, text: str) -> tuple[Draft, range]:
        layout, index = self.edition.layout, self.entry_at(line)
        earlier = replayed(layout, self._load, before_line=layout.lines_of(index)[0])
        if earlier.problem and earlier.at_decision is earlier.fed and kind != "note":
            raise RefereeError(_("mend line {line} first").format(line=earlier.problem.line))
        (draft := Draft(earlier.fed, self.edition.next_line)).add(kind, text)
        edition = replayed(layout.replace(index, draft.entries), self._load)
        lines = _judged(edition, index, draft)
        self._change(Recent(edition))
        return draft, lines

    def remove(self, line: int) -> None:
        self._change(Recent(replayed(self.edition.layout.replace(self.entry_at(line), []), self._load)))

    def splice(self, start: int, stop: int, new: Sequence[Entry]) -> None:
        """Puts moves in place of the script's from `start` up to `stop`. The rest of their lines stays."""
        edition = self.edition
        entries, layout = edition.script.entries, edition.layout
        if start == len(entries):
            layout = layout.append(self._written(new))
        else:
            first, last = (self.entry_at(entries[at].line) for at in (start, max(start, stop - 1)))
            lines = range(layout.lines_of(first)[0], layout.lines_of(last).stop)
            kept = [(at, entry) for at, entry in enumerate(entries) if entry.line in lines]
            before, after = [e for at, e in kept if at < start], [e for at, e in kept if at >= stop]
            for index in range(last, first, -1):
                layout = layout.replace(index, [])
            if all(isinstance(entry, WrittenMove | Round) for entry in after):
                layout = layout.replace(first, self._written([*before, *new, *after]))
            else:
                layout = layout.replace(first, [*self._written(new), layout.as_new(first)])
        self._change(Recent(replayed(layout, self._load)))

    def _written(self, entries: Sequence[Entry]) -> list[NewEntry]:
        writer, written = Writer(self.edition.script.setting), []
        for seat, run in groupby(entries, lambda one: one.seat if isinstance(one, WrittenMove) else -1):
            if seat == -1:
                written += [NewEntry("round", one.number) for one in run if isinstance(one, Round)]
            else:
                moves = (one for one in run if isinstance(one, WrittenMove))
                text = "; ".join(move.text or writer.move(*move.parses[0]) for move in moves)
                written.append(NewEntry(None if seat is None else writer.setting.names[seat], text))
        return written

    def rewrite(self, text: str) -> None:
        log = self.edition.layout.log
        self._change(Recent(replayed(Layout(text, log.file, log.folder), self._load)))

    def undo(self, with_round: bool = False) -> None:
        """Takes back the last change. Where none is remembered, the last entry goes."""
        if self._past:
            earlier = self._past[-1]
        elif (layout := self.edition.layout).entries:
            layout = layout.replace(len(layout.entries) - 1, [])
            if with_round and layout.entries and ENTRY_KEYS.get(layout.as_new(-1).key or "") == "round":
                layout = layout.replace(len(layout.entries) - 1, [])
            earlier = Recent(replayed(layout, self._load))
        else:
            raise RefereeError(_("there is nothing to undo"))
        self._undone.append(self._go_to(earlier))
        if self._past:
            self._past.pop()

    def redo(self) -> None:
        if not self._undone:
            raise RefereeError(_("there is nothing to redo"))
        self._past.append(self._go_to(self._undone[-1]))
        self._undone.pop()

    def entry_at(self, line: int) -> int:
        layout = self.edition.layout
        found = [index for index in range(len(layout.entries)) if line in layout.lines_of(index)]
        if not found:
            raise RefereeError(_("line {line} has no entry of 'moves'").format(line=line))
        if len(found) > 1:
            raise RefereeError(_("line {line} has several entries; use an editor for it").format(line=line))
        return found[0]

    def _change(self, recent: Recent) -> None:
        self._past.append(self._go_to(recent))
        self._undone.clear()

    def _go_to(self, recent: Recent) -> Recent:
        """Gives what it has left."""
        self._save(recent.edition.layout.text)
        left, self.recent = self.recent, recent
        return left


def _judged(edition: LogVersion, index: int, draft: Draft) -> range:
    """The lines of the draft's entries, which the edition has from that index on."""
    layout = edition.layout
    lines = range(layout.lines_of(index)[0], layout.lines_of(index + len(draft.entries) - 1).stop)
    # The draft only chose the words. The verdict that counts is on the text that `check` will read.
    if edition.problem and edition.problem.line in lines:
        raise Refusal(edition.problem, edition.at_decision)
    return lines
