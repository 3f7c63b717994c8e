"""A game in progress: requests in, and replies out. A change is judged from the text that it would make."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from referee.engine import flow
from referee.errors import RefereeError, Unreadable
from referee.i18n import _
from referee.live import owed, replies, typed
from referee.live.ahead import next_decision
from referee.live.complete import completions, open_moves
from referee.live.draft import Draft, Refusal
from referee.live.reasons import account, error_account, why_lines, why_refused
from referee.live.requests import EntryKind, Reply, Request
from referee.live.sheet import Load, Sheet, continued, replayed
from referee.logs.layout import Layout
from referee.logs.script import machine_for
from referee.notation.write import Writer


class LiveGame:
    """It keeps the text of a log, which it calls `name`. Raises Unreadable if that can't be begun.

    Each new text goes to `save` before it counts, and a RefereeError from there refuses the change.
    """

    def __init__(
        self,
        text: str,
        name: str,
        folder: Path = Path(),
        save: Callable[[str], None] = lambda _text: None,
        load: Load = machine_for,
    ) -> None:
        self._save, self._load = save, load
        self._sheet = replayed(Layout(text, name, folder), load)
        # How many entries each request has added, for taking it back whole.
        self._added: list[int] = []
        self._refusal: Refusal | None = None

    @property
    def text(self) -> str:
        return self._sheet.layout.text

    def ask(self, request: Request) -> Reply:
        try:
            return self._answer(request)
        except RefereeError as error:
            self._refusal = error if isinstance(error, Refusal) else None
            return {"refusal": account(self._sheet, self._refusal) if self._refusal else error_account(error)}

    def _answer(self, request: Request) -> Reply:
        sheet, do, text, line = self._sheet, request.get("do"), request.get("text", ""), request.get("line")
        kind = request.get("kind", "play")
        # A page's requests come from outside, whatever their type says.
        if not isinstance(text, str) or not isinstance(line, int | None) or kind not in get_args(EntryKind):
            raise _not_a_request()
        if do == "complete":
            length, words = completions(sheet, text)
            return {"replace": length, "words": words}
        typed.check_text(text)
        match do:
            case "play" | "round" | "expect" | "fix" | "next" if sheet.problem:
                message = _("nothing can be judged past line {line}; mend it or undo it first")
                raise RefereeError(message.format(line=sheet.problem.line))
            case "play" | "round" | "expect" | "fix" | "note":
                (draft := Draft(sheet.fed, sheet.next_line)).add(do, text)
                return self._append(draft)
            case "next":
                return self._next()
            case "undo":
                return self._undo(line)
            case "mend" if line is not None:
                return self._mend(line, kind, text)
            case "entry" if line is not None:
                return {"entry": sheet.layout.source(self._entry_at(line))}
            case "choices":
                return {"choices": open_moves(sheet)}
            case "table":
                return replies.table(sheet)
            case "why":
                refusal = self._refusal or (sheet.problem and Refusal(sheet.problem, sheet.at_decision))
                self._refusal = None
                return {
                    "lines": list(
                        why_refused(sheet, refusal) if refusal and not text else why_lines(sheet, text)
                    )
                }
        raise _not_a_request()

    def _next(self) -> Reply:
        sheet = self._sheet
        draft, state = Draft(sheet.fed, sheet.next_line), next_decision(sheet.fed)
        movers = [] if flow.due(state) else flow.movers(state)
        for seat in movers:
            if offer := owed.may_pass(state, seat):
                draft.move(seat, Writer(state.setting).move(offer.kind, ()))
        if not draft.entries:
            if (outcome := sheet.outcome()).finished:
                return {"lines": replies.result_lines(outcome)}
            if not movers or not all(owed.may_skip(state, seat) for seat in movers):
                raise RefereeError(
                    _("nobody can pass here: {owed}").format(owed=owed.owed_lines(sheet.fed)[0])
                )
            draft.add("round", str(state.round + 1))
        return self._append(draft)

    def _append(self, draft: Draft) -> Reply:
        before = self._sheet
        sheet = continued(before, before.layout.append(draft.entries), self._load)
        reply = self._write(sheet, len(before.layout.entries), draft)
        self._added.append(len(draft.entries))
        return reply

    def _mend(self, line: int, kind: EntryKind, text: str) -> Reply:
        layout, index = self._sheet.layout, self._entry_at(line)
        earlier = replayed(layout, self._load, before_line=layout.lines_of(index)[0])
        if earlier.problem and earlier.at_decision is earlier.fed and kind != "note":
            raise RefereeError(_("mend line {line} first").format(line=earlier.problem.line))
        (draft := Draft(earlier.fed, self._sheet.next_line)).add(kind, text)
        reply = self._write(replayed(layout.replace(index, draft.entries), self._load), index, draft)
        self._added = []
        return reply

    def _undo(self, line: int | None) -> Reply:
        before, layout = self._sheet, self._sheet.layout
        if not layout.entries:
            raise RefereeError(_("there is nothing to undo"))
        last = len(layout.entries) - 1 if line is None else self._entry_at(line)
        count = self._added[-1] if self._added and line is None else 1
        removed = [layout.source(index) for index in range(last + 1 - count, last + 1)]
        for index in range(last, last - count, -1):
            layout = layout.replace(index, [])
        self._keep(replayed(layout, self._load))
        self._added = self._added[:-1] if line is None else []
        return {"removed": removed, **replies.after_change(before, self._sheet)}

    def _entry_at(self, line: int) -> int:
        layout = self._sheet.layout
        found = [index for index in range(len(layout.entries)) if line in layout.lines_of(index)]
        if not found:
            raise RefereeError(_("line {line} has no entry of 'moves'").format(line=line))
        if len(found) > 1:
            raise RefereeError(_("line {line} has several entries; use an editor for it").format(line=line))
        return found[0]

    def _write(self, sheet: Sheet, index: int, draft: Draft) -> Reply:
        """The sheet has the draft's entries, from that index on."""
        before, layout = self._sheet, sheet.layout
        lines = range(layout.lines_of(index)[0], layout.lines_of(index + len(draft.entries) - 1).stop)
        # The draft only chose the words. The verdict that counts is on the text that `check` will read.
        if sheet.problem and sheet.problem.line in lines:
            raise Refusal(sheet.problem, sheet.at_decision)
        self._keep(sheet)
        return replies.after_writing(before, sheet, draft, lines)

    def _keep(self, sheet: Sheet) -> None:
        self._save(sheet.layout.text)
        self._sheet, self._refusal = sheet, None


def _not_a_request() -> Unreadable:
    return Unreadable(_("a game in progress can't be asked this"))
