"""A game in progress: the one way to change its log, and to ask where it stands."""

from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from referee import limits
from referee.engine.state import Setting
from referee.errors import NotSaved, RefereeError
from referee.i18n import _
from referee.language.model.terms import PASS
from referee.live import reasons
from referee.live.complete import Completions, complete
from referee.live.draft import Draft, EntryKind, Refusal
from referee.live.log_version import Change, Line, LoadRules, LogVersion
from referee.live.prompts import Query, next_query, query_before, query_for_unknown
from referee.live.splice import as_written, entry_index, is_round, reapply, splice
from referee.live.storage import LogFile
from referee.live.typed_line import TypedMove, checked_text, find_seat
from referee.logs.edit import LogText
from referee.logs.entries import Entry, Round, WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.resolve import load_log_rules
from referee.replay.problems import OutOfPlace, Problem, WrongRound


class Explanation(NamedTuple):
    """Why a change was refused. `asks` is true if the session now asks for the move that is owed."""

    lines: list[str]
    asks: bool = False


class OwnHistory(NamedTuple):
    """One player's corrections, and the changes that their Undo has made, the latest last."""

    corrections: deque[Change]
    # With each, whether it undid one of the `corrections`.
    undone: list[tuple[Change, bool]]


class Session:
    """Holds the text of the log `name`, and perhaps its file. Raises Unreadable if play can't begin.

    A change is judged on the text that `check` would read, and is saved before it counts. One that is
    refused, or can't be saved, raises a RefereeError and leaves all as it was. `version` is the present text
    with its replay.
    """

    def __init__(
        self,
        text: str,
        name: str,
        folder: Path = Path(),
        load: LoadRules = load_log_rules,
        file: LogFile | None = None,
    ) -> None:
        self.name, self._folder, self._load, self._file = name, folder, load, file
        self._start(text)

    def _start(self, text: str) -> None:
        self.version = LogVersion.read(LogText(text, self.name, self._folder), self._load)
        self._past: deque[LogVersion] = deque(maxlen=limits.UNDO)
        self._undone: list[LogVersion] = []
        self.own_histories = defaultdict[int, OwnHistory](lambda: OwnHistory(deque(maxlen=limits.UNDO), []))
        self._refusal: Refusal | None = None
        # The question raised by the last line, and typed moves held back until their player answers one.
        self._query: Query | None = None
        self._held: list[TypedMove] = []

    def _read(self, log_text: LogText) -> LogVersion:
        """Reads a changed text. A change that loses a move is pointed out, unless the log has such gaps."""
        return LogVersion.read(log_text, self._load, self.version)

    @classmethod
    def open(cls, file: LogFile, load: LoadRules = load_log_rules) -> "Session":
        """Starts a session that reads its text from a file and saves every change to it."""
        return cls(_text_of(file, file.data), file.name, file.path.parent, load, file)

    def refresh(self) -> bool:
        """Reloads the file if something else has changed it, and returns whether it did so."""
        if not self._file or (data := self._file.read()) == self._file.data:
            return False
        self._start(_text_of(self._file, data))
        self._file.data = data
        return True

    @property
    def has_stale_rules(self) -> bool:
        """Whether a file of the game's rules has changed since the log was replayed."""
        return self._load(self.version.log_text.log) is not self.setting.machine

    # ---- Asking

    @property
    def text(self) -> str:
        return self.version.log_text.text

    @property
    def setting(self) -> Setting:
        return self.version.setting

    @property
    def entries(self) -> list[Entry]:
        return self.version.entries

    @property
    def problem(self) -> Problem | None:
        return self.version.problem

    @property
    def held_moves(self) -> list[str]:
        """The typed moves that aren't written yet, as their player must answer a question first."""
        return [move.text for move in self._held]

    def status(self) -> reasons.Status:
        return reasons.read_status(self.version)

    def public_problem(self) -> Problem | None:
        """The log's problem, in a form that gives no secret away."""
        return reasons.public_problem(self.problem, self.version.at_decision) if self.problem else None

    def result(self) -> list[str]:
        """What `check` would say of the log. It must have no problem."""
        return reasons.result_lines(self.version)

    def question(self) -> str:
        """The question that the next line may answer with only a value, if there is one."""
        return query.text() if (query := self._open_query()) else ""

    def _open_query(self) -> Query | None:
        version = self.version
        if self._query or version.problem:
            return self._query
        held = (query_before(version.after_entries, move.parse(version.setting)) for move in self._held)
        return next(filter(None, held), None) or next_query(version.after_entries)

    def lines(self) -> list[Line]:
        return self.version.lines(range(len(self.version.log_text.entries)))

    def entry_text(self, line: int) -> str:
        """The entry on a line, as it would be typed."""
        return self.version.log_text.source(entry_index(self.version.log_text, line))

    def complete(self, text: str, line: int | None = None, whole_moves: bool = False) -> Completions:
        """What can come next in a half-typed entry, at the end of the log or on a `line` of it."""
        return complete(self.version if line is None else self.version.before_line(line), text, whole_moves)

    def explain(self, error: RefereeError) -> Explanation:
        """Words a refusal and keeps it for `why`. After an out-of-place move, asks for the owed one."""
        self._refusal = refusal = error if isinstance(error, Refusal) else None
        lines = reasons.explain_error(self.version, error)
        if not (refusal and isinstance(refusal.problem, OutOfPlace)) or self.problem or self._held:
            return Explanation(lines)
        self._query = next_query(self.version.after_entries, any_move=True)
        return Explanation(lines, asks=self._query is not None)

    def why(self, word: str = "") -> list[str]:
        """Explains the last refusal or the log's problem; failing that, or given `word`, a recent round."""
        version, refusal, self._refusal = self.version, self._refusal, None
        if version.problem and not refusal:
            refusal = Refusal(version.problem, version.at_decision)
        if refusal and not word:
            return reasons.why_refused(version, refusal)
        return list(reasons.why_lines(version, word))

    # ---- Adding entries

    def require_no_problem(self) -> None:
        """Raises RefereeError if the log has a problem."""
        if problem := self.problem:
            message = _("nothing can be judged past line {line}; mend it or undo it first")
            raise RefereeError(message.format(line=problem.line))

    def _draft(self) -> Draft:
        self.require_no_problem()
        return Draft(self.version)

    def play(self, text: str) -> Change:
        """Writes a typed line of moves, or the answer to the open question.

        If a move's player must first answer a question, the move is held back with the rest of its line.
        """
        text, query = checked_text(text), self._open_query()
        if query and (answered := query.full_line(text)):
            if query.line:
                return self.mend(query.line, "play", answered)
            text = answered
        draft, dropped = self._draft(), []
        moves = draft.split(text)
        released = [move for move in self._held if moves[-1].seat in (move.seat, None)]
        still_held = [move for move in self._held if move not in released]
        held, query = draft.add_until_asked(moves)
        if held:
            held += released if draft.entries else []
        else:
            try:
                held, query = draft.add_until_asked(released)
            except RefereeError as error:
                dropped = reasons.explain_error(self.version, error)
        unknown = None if query else query_for_unknown(self.version.after_entries, draft.replay.moves)
        change = self._append(draft)
        if unknown and change.written:
            query = unknown._replace(line=change.written[-1].number)
        self._query, self._held, change.dropped = query, still_held + held, dropped
        return change

    def play_move(self, seat: int, text: str) -> Change:
        """Writes one whole move of a player."""
        (draft := self._draft()).add_move(seat, text)
        return self._append(draft)

    def add(self, kind: EntryKind, text: str) -> Change:
        """Writes an entry of any kind from its typed text. Only a note may follow a problem."""
        if kind == "play":
            return self.play(text)
        (draft := Draft(self.version) if kind == "note" else self._draft()).add(kind, checked_text(text))
        return self._append(draft)

    def before_waiting(self) -> tuple[LogVersion, list[Entry]]:
        """The log without the moves that wait for other players, and those moves. A `fix` goes between."""
        entries = self.entries
        if not (waiting := self.version.waiting_entries):
            return self.version, []
        if not all(isinstance(entry, WrittenMove) for entry in entries[waiting[0] :]):
            raise too_soon()
        played = [entries[at] for at in range(waiting[0], len(entries)) if at not in waiting]
        return self.try_splice(waiting[0], len(entries), played), [entries[at] for at in waiting]

    def fix(self, position: dict[str, Any], base: LogVersion, then: Sequence[Entry] = ()) -> Change:
        """Replaces the log with a version of it, a `fix` entry after that one's, and `then` some moves."""
        (draft := Draft(base)).add_position("fix", position)
        return self._insert(draft, then)

    def _insert(self, draft: Draft, then: Sequence[Entry] = ()) -> Change:
        """Commits the draft's version, with its entries and `then` some moves."""
        base = draft.version
        text = base.log_text.append([*draft.entries, *as_written(Writer(self.setting), then)])
        return self._commit_draft(draft, base.extended(text, self._load), len(base.log_text.entries))

    def move_on(self) -> Change | None:
        """Writes the passes of all who may still act, or else the next round. None at the game's end."""
        (draft := self._draft()).move_on()
        return self._append(draft) if draft.entries else None

    def skip(self, player: str) -> Change:
        """Goes on without a player's move, which was forgotten at the table."""
        self.require_no_problem()
        base, waiting = self.before_waiting()
        (draft := Draft(base)).skip(find_seat(draft.setting, player))
        return self._insert(draft, waiting) if waiting else self._append(draft)

    def _append(self, draft: Draft) -> Change:
        """Appends the draft's entries to the log, keeping any held moves."""
        if not draft.entries:
            self._refusal = self._query = None
            return Change(self.version, self.version)
        held, change = self._held, self._insert(draft)
        self._held, change.is_forward = held, True
        return change

    # ---- Changing earlier entries

    def mend(self, line: int, kind: EntryKind, text: str) -> Change:
        """Puts a typed entry in place of the one on a line. The later entries are judged again."""
        log_text, index = self.version.log_text, entry_index(self.version.log_text, line)
        earlier = self.version.before_line(log_text.lines_of(index)[0])
        if earlier.problem and earlier.at_decision is earlier.after_entries and kind != "note":
            raise RefereeError(_("mend line {line} first").format(line=earlier.problem.line))
        (draft := Draft(earlier)).add(kind, checked_text(text))
        return self._commit_draft(draft, self._read(log_text.replace(index, draft.entries)), index)

    def remove(self, line: int) -> Change:
        """Takes out the entry on a line."""
        log_text = self.version.log_text
        return self.commit(self._read(log_text.replace(entry_index(log_text, line), [])))

    def try_splice(self, start: int, stop: int, new: Sequence[Entry]) -> LogVersion:
        """The log with `new` in place of `entries[start:stop]`, less any entry that then says nothing."""
        version = self._read(splice(self.version, start, stop, new))
        while (at := _idle_entry(version)) is not None:
            version = self._read(splice(version, at, at + 1, []))
        return version

    def splice(self, start: int, stop: int, new: Sequence[Entry]) -> Change:
        return self.commit(self.try_splice(start, stop, new))

    def try_revert(self, change: Change) -> LogVersion | None:
        """The log without one earlier change, and with all since. None if those have changed it again."""
        log_text = reapply(change.after.log_text, change.before.log_text, self.version.log_text)
        if log_text is None:
            return None
        return change.before if log_text is change.before.log_text else self._read(log_text)

    def rewrite(self, text: str) -> Change:
        """Replaces the log's whole text."""
        return self.commit(LogVersion.read(LogText(text, self.name, self._folder), self._load))

    @property
    def has_changed(self) -> bool:
        return bool(self._past)

    @property
    def can_undo(self) -> bool:
        return bool(self._past or self.version.log_text.entries)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self, with_round: bool = False) -> Change:
        """Undoes the last change. If there is no undo history, removes the log's last entry.

        With `with_round`, removing that entry also removes a `round:` line left at the end.
        """
        if not self.can_undo:
            raise RefereeError(_("there is nothing to undo"))
        if self._past:
            self._apply(change := Change.between(self.version, self._past[-1]))
            self._past.pop()
        else:
            log_text = _without_last(self.version.log_text)
            if with_round and log_text.entries and is_round(log_text, -1):
                log_text = _without_last(log_text)
            self._apply(change := Change.between(self.version, self._read(log_text)))
        self._undone.append(change.before)
        return change

    def redo(self) -> Change:
        """Redoes the change that was last undone."""
        if not self._undone:
            raise RefereeError(_("there is nothing to redo"))
        self._apply(change := Change.between(self.version, self._undone[-1]))
        self._undone.pop()
        self._past.append(change.before)
        change.is_forward = True
        return change

    # ---- Saving

    def _commit_draft(self, draft: Draft, after: LogVersion, index: int) -> Change:
        """Commits `after`, which has the draft's entries at `index`. Refuses if one has a problem."""
        log_text = after.log_text
        lines = range(log_text.lines_of(index)[0], log_text.lines_of(index + len(draft.entries) - 1).stop)
        # The draft only settled the wording. The final verdict is on the text that `check` will read.
        if after.problem and after.problem.line in lines:
            raise Refusal(after.problem, after.at_decision)
        written = [Line(line, str(entry)) for line, entry in zip(lines, draft.entries, strict=False)]
        passed = [after.setting.names[seat] for seat in dict.fromkeys(draft.passed)]
        change = Change(self.version, after, written=written, lines=lines, passed=passed)
        change.only_notes = all(entry.key == "note" for entry in draft.entries)
        return self._commit(change)

    def _commit(self, change: Change) -> Change:
        """Applies a change and adds it to the undo history."""
        self._apply(change)
        self._past.append(change.before)
        self._undone.clear()
        return change

    def commit(self, version: LogVersion) -> Change:
        """Saves another version of the log, as one change. One with the same text is no change."""
        if version.log_text.text == self.text:
            return Change(self.version, self.version)
        return self._commit(Change.between(self.version, version))

    def _apply(self, change: Change) -> None:
        if self._file:
            self._file.save(change.after.log_text.text)
        self.version, self._refusal, self._query, self._held = change.after, None, None, []


def too_soon() -> RefereeError:
    message = _("Some players are ahead of the others. This can be put right once all have caught up.")
    return RefereeError(message)


def _text_of(file: LogFile, data: bytes | None) -> str:
    if data is None:
        raise NotSaved(_("there is no file {file}").format(file=file.name))
    return file.decode(data)


def _without_last(log_text: LogText) -> LogText:
    return log_text.replace(len(log_text.entries) - 1, [])


def _idle_entry(version: LogVersion) -> int | None:
    """The index of the entry at fault, if it begins a round again, or passes with nothing to pass on."""
    problem = version.problem
    if isinstance(problem, WrongRound) and (at := version.entry_at_fault) is not None:
        earlier = (one.number for one in version.entries[:at] if isinstance(one, Round))
        return at if problem.number in earlier else None
    if not (isinstance(problem, OutOfPlace) and problem.move and problem.move.parses[0][0].name == PASS):
        return None
    # A pass that is only early stays, for when the move before it has been added.
    owes = problem.awaited and any(owed.seat == problem.move.seat for owed in problem.awaited.owed)
    is_early = problem.missing_round or (owes and not (problem.gone or problem.passed_phases))
    return None if is_early else version.entry_at_fault
