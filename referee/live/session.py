"""A game in progress: requests in, and replies out."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from referee.errors import RefereeError, Unreadable
from referee.i18n import _
from referee.live import replies, typed_line
from referee.live.asking import Query, next_query, query_before, query_for_unknown
from referee.live.complete import completions, open_moves
from referee.live.draft import Draft, Refusal
from referee.live.journal import Journal
from referee.live.log_version import Load
from referee.live.moving_on import move_on, skip
from referee.live.reasons import account, error_account, why_lines, why_refused
from referee.live.requests import Account, EntryKind, Reply, Request
from referee.live.typed_line import Turn
from referee.logs.script import machine_for
from referee.replay.problems import Misfit
from referee.text import visible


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
        self.journal = Journal(text, name, folder, save, load)
        self._refusal: Refusal | None = None
        # The last question, and the moves that are held back until their player has answered one.
        self._query: Query | None = None
        self._held: list[Turn] = []

    @property
    def text(self) -> str:
        return self.journal.edition.layout.text

    def ask(self, request: Request) -> Reply:
        try:
            return self._answer(request)
        except RefereeError as error:
            return {"refusal": self._refused(error)}

    def _refused(self, error: RefereeError) -> Account:
        self._refusal = refusal = error if isinstance(error, Refusal) else None
        if refusal is None:
            return error_account(error)
        found, edition = account(self.journal.edition, refusal), self.journal.edition
        if isinstance(refusal.problem, Misfit) and not edition.problem and not self._held:
            self._query = next_query(edition.fed, any_move=True)
            if self._query:
                found["question"] = self._query.text()
        return found

    def _answer(self, request: Request) -> Reply:
        journal, do, text, line = (
            self.journal,
            request.get("do"),
            request.get("text", ""),
            request.get("line"),
        )
        edition, kind = journal.edition, request.get("kind", "play")
        # A page's requests come from outside, whatever their type says.
        if not isinstance(text, str) or not isinstance(line, int | None) or kind not in get_args(EntryKind):
            raise _not_a_request()
        if do == "complete":
            length, words = completions(edition, text)
            return {"replace": length, "words": words}
        typed_line.check_text(text := visible(text))
        match do:
            case "play":
                return self._play(text)
            case "round" | "expect" | "fix" | "note":
                (draft := journal.draft(past_a_problem=do == "note")).add(do, text)
                return self._append(draft)
            case "next":
                move_on(draft := journal.draft(), edition)
                return (
                    self._append(draft)
                    if draft.entries
                    else {"lines": replies.result_lines(edition.outcome())}
                )
            case "skip":
                skip(draft := journal.draft(), typed_line.find_seat(draft.setting, text))
                return self._append(draft)
            case "undo" | "redo":
                if do == "redo":
                    journal.redo()
                elif line is None:
                    journal.undo()
                else:
                    journal.remove(line)
                news = [passage.text for passage in journal.recent.news()] if do == "redo" else []
                return self._changed(replies.after_going_back(edition, journal.edition) | {"news": news})
            case "mend" if line is not None:
                return self._mend(line, kind, text)
            case "entry" if line is not None:
                return {"entry": edition.layout.source(journal.entry_at(line))}
            case "list":
                return {"entries": replies.entries(edition, range(len(edition.layout.entries)))}
            case "choices":
                return {"choices": open_moves(edition)}
            case "table":
                return self._with_question(replies.table(edition), self._query)
            case "why":
                refusal = self._refusal or (edition.problem and Refusal(edition.problem, edition.at_decision))
                self._refusal = None
                return {
                    "lines": list(
                        why_refused(edition, refusal) if refusal and not text else why_lines(edition, text)
                    )
                }
        raise _not_a_request()

    def _play(self, text: str) -> Reply:
        before, query = self.journal.edition, self._query
        if query and (move := query.move(text)):
            if query.line:
                return self._mend(query.line, "play", f"{query.state.setting.names[query.seat]}: {move}")
            text = f"{query.state.setting.names[query.seat]}: {move}"
        draft = self.journal.draft()
        turns = draft.turns(text)
        answered = [turn for turn in self._held if turn.seat == turns[-1].seat or turns[-1].seat is None]
        held, query = _until_asked(draft, turns)
        dropped = None
        if not held:
            try:
                held, query = _until_asked(draft, answered)
            except RefereeError as error:
                dropped = self._refused(error)
        else:
            held += answered if draft.entries else []
        reply = self._append(draft, [turn for turn in self._held if turn not in answered] + held)
        if written := reply.get("written"):
            query = query or query_for_unknown(before.fed, draft.live.moves, written[-1]["line"])
        if query:
            self._query, reply["question"] = query, query.text()
        if dropped:
            reply["dropped"] = dropped
        return reply

    def _append(self, draft: Draft, held: list[Turn] | None = None) -> Reply:
        before, reply = self.journal.edition, Reply()
        if draft.entries:
            lines = self.journal.append(draft)
            reply = replies.after_writing(before, self.journal.edition, draft, lines)
            reply["news"] = [passage.text for passage in self.journal.recent.news()]
        return self._changed(reply, self._held if held is None else held)

    def _mend(self, line: int, kind: EntryKind, text: str) -> Reply:
        before = self.journal.edition
        draft, lines = self.journal.mend(line, kind, text)
        return self._changed(replies.after_writing(before, self.journal.edition, draft, lines))

    def _changed(self, reply: Reply, held: list[Turn] | None = None) -> Reply:
        self._refusal, self._held = None, held or []
        return self._with_question(reply)

    def _with_question(self, reply: Reply, query: Query | None = None) -> Reply:
        edition, self._query = self.journal.edition, query
        if not (query or edition.problem):
            waiting = (query_before(edition.fed, turn.written(edition.script.setting)) for turn in self._held)
            self._query = next(filter(None, waiting), None) or next_query(edition.fed)
        if self._query:
            reply["question"] = self._query.text()
        if self._held:
            reply["held"] = [turn.text for turn in self._held]
        return reply


def _until_asked(draft: Draft, turns: list[Turn]) -> tuple[list[Turn], Query | None]:
    """Drafts the moves up to one that must wait for an answer. Gives the rest, and the question."""
    for at, turn in enumerate(turns):
        try:
            draft.move(*turn)
        except Refusal as refusal:
            move = refusal.problem.move if isinstance(refusal.problem, Misfit) else None
            if move and move.seat == turn.seat and (query := query_before(draft.live, move)):
                return turns[at:], query
            raise
    return [], None


def _not_a_request() -> Unreadable:
    return Unreadable(_("a game in progress can't be asked this"))
