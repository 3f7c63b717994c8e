"""One text of a log, replayed: where the game stands, what has lately happened, and what has changed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import State
from referee.explain.story import Passage
from referee.explain.words.problems import require_table, warning_text
from referee.i18n import language
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import Weight
from referee.live.ahead import LiveReplay, NextTurn, go_to_decision, go_to_next_turn, next_decision
from referee.live.prompts import is_optional
from referee.live.secrets import PublicStoryBuilder
from referee.logs.edit import LogText
from referee.logs.entries import Entry, EntryReader, Round, WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.read import Log
from referee.logs.resolve import ResolvedLog, resolve_log
from referee.replay.driver import Replay
from referee.replay.events import Event, Fouled
from referee.replay.gaps import is_draw
from referee.replay.outcome import Outcome, conclude, play
from referee.replay.plain import StopAt
from referee.replay.problems import LogWarning, movers_now
from referee.replay.stepper import Recording

# A function that loads the rules that a log names.
LoadRules = Callable[[Log], Machine]
_PlayOn = Callable[[Replay], NextTurn | None]
# When a log is opened, at most this many earlier entries of its current round are traced.
_RECENT_ENTRIES = 40


class Line(NamedTuple):
    """An entry of the log as it would be typed, with its line's number."""

    number: int
    text: str


class EventBatch:
    """The traced events of some entries, and of the play that `play_on` adds after them.

    An automatic event may appear in two batches: at the end of one and at the start of the next.
    """

    def __init__(self, start: Replay, entries: Sequence[Entry], play_on: _PlayOn = go_to_decision) -> None:
        replay = start.checkpoint()
        replay.stepper.set_recording(Recording.TRACE)
        self.setting = replay.setting
        self.lines = {entry.line for entry in entries}
        self.table_before = replay.stepper.traced_table()
        self.next_turn = None if replay.run(entries) else play_on(replay)
        self.table_after = replay.state
        self.events: list[Event] = [event for event in replay.history if not isinstance(event, Fouled)]
        self._passages: dict[tuple[str, int | None], list[Passage]] = {}

    def passages(self, seat: int | None = None) -> list[Passage]:
        """The story of the events, for one player or for all."""
        if (key := (language(), seat)) not in self._passages:
            self._passages[key] = PublicStoryBuilder(self.setting, seat).tell(self.events, Weight.PLAIN)
        return self._passages[key]


class LogVersion:
    """A log's text with its replay. It never changes, so a session keeps old ones for undo.

    `after_entries` has played the entries, and `at_decision` has gone on from there to the next decision.
    If one of the entries causes the `problem`, both are the same replay.
    """

    def __init__(self, log_text: LogText, resolved: ResolvedLog, played: LiveReplay | None = None) -> None:
        """Plays the entries, unless it is given a replay that has `played` them."""
        self.log_text, self.resolved, self.setting = log_text, resolved, resolved.setting
        self.entries: list[Entry] = resolved.entries
        played = played or LiveReplay.of(resolved, Recording.ROLLBACK).play(self.entries)
        require_table(played, played.problem)
        self.after_entries: LiveReplay = played
        self.at_decision: LiveReplay = played if played.problem else played.then((), StopAt.NEXT_DECISION)
        self.problem = self.at_decision.problem
        # Set by `extended`: the previous version's number of entries, the replay from which to trace
        # the new ones, and the previous version's batches if they had been computed.
        self._origin: tuple[int, Replay, list[EventBatch] | None] | None = None

    @classmethod
    def read(cls, log_text: LogText, load: LoadRules, earlier: "LogVersion | None" = None) -> "LogVersion":
        """Reads and plays a whole text. Raises Unreadable if the game can't be begun.

        If it is an edit of an `earlier` version that has no gaps, a move that is missing is a problem.
        """
        resolved = resolve_log(log_text.log, machine=load(log_text.log))
        if earlier and earlier.resolved.silence.is_strict:
            return earlier._edited(log_text, resolved.strict())
        # New lines may go past a move only in a log that has such gaps already.
        if (version := cls(log_text, resolved.strict())).problem:
            outcome = play(resolved, stop_at=StopAt.NEXT_DECISION)
            goes_on = any(entry.line > (version.problem.line or 0) for entry in resolved.entries)
            if outcome.replay.stepper.unwritten or (outcome.has_gaps and goes_on):
                return cls(log_text, outcome.resolved)
        return version

    def _edited(self, log_text: LogText, resolved: ResolvedLog) -> "LogVersion":
        """The version for an edited text. It doesn't replay the rounds above the first line that differs."""
        old, new = self.log_text.log.document, log_text.log.document
        is_same_game = resolved.setting.machine is self.setting.machine and self.log_text.ends_with_moves
        # An entry that is an alias has the line of its anchor.
        if not (is_same_game and log_text.ends_with_moves) or old.anchors or new.anchors:
            return LogVersion(log_text, resolved)
        lines = _count_alike(old.lines, new.lines)
        # The last entry to begin on those lines may go on below them.
        if (same := sum(entry.line <= lines for entry in resolved.entries) - 1) <= 0:
            return LogVersion(log_text, resolved)
        played = self.after_entries.with_entries(resolved.entries, same)
        return LogVersion(log_text, replace(resolved, setting=self.setting), played)

    def extended(self, log_text: LogText, load: LoadRules) -> "LogVersion":
        """Like `read`, for a text that only appends entries to this one. Plays just those if it can."""
        log, resolved = log_text.log, self.resolved
        reader = EntryReader(self.setting, log.document)
        added = reader.read_all(log_text.entries[len(self.log_text.entries) :])
        # Limits apply to the whole log, and a position written after the moves now has new line numbers.
        needs_whole_log = (
            reader.positions.unknown_items
            or resolved.silence.silent
            or log.move_estimate > limits.MOVES
            or (resolved.position and not log_text.ends_with_moves)
        )
        if self.problem or needs_whole_log or load(log) is not self.setting.machine:
            version = LogVersion.read(log_text, load, self)
        else:
            longer = replace(resolved, log=log, entries=resolved.entries + added)
            version = LogVersion(log_text, longer, self.after_entries.then(added))
        if not self.problem:
            version._origin = len(resolved.entries), self._trace_start(added), vars(self).get("batches")
        return version

    def before_entry(self, index: int) -> "LogVersion":
        """The game as it stood before one of the `entries`. Its `log_text` is still the whole text."""
        played = self.after_entries.with_entries(entries := self.entries[:index], index)
        return LogVersion(self.log_text, replace(self.resolved, entries=entries), played)

    def before_line(self, line: int) -> "LogVersion":
        return self.before_entry(sum(entry.line < line for entry in self.entries))

    def lines(self, indexes: range) -> list[Line]:
        """Some of the text's entries, as they would be typed."""
        return [Line(self.log_text.entries[index].line, self.log_text.source(index)) for index in indexes]

    # ---- Where the game stands

    @property
    def next_line(self) -> int:
        return len(self.log_text.log.document.lines) + 1

    @property
    def entry_at_fault(self) -> int | None:
        """The index of the entry that has the problem, if one has."""
        if not (problem := self.problem):
            return None
        place = problem.move[:2] if problem.move else (problem.line,)
        return next((at for at, entry in enumerate(self.entries) if entry[: len(place)] == place), None)

    @cached_property
    def table(self) -> State:
        """The table at the next move that must be written, or where the problem stopped the replay."""
        return self.at_decision.state if self.problem else next_decision(self.at_decision)

    @property
    def movers(self) -> list[int]:
        """The players who are to move on `table`."""
        return [] if self.problem else movers_now(self.table)

    @property
    def waiting_entries(self) -> list[int]:
        """The indexes of the moves that are written ahead of the other players', and wait for them."""
        places = {one.move[:2] for one in self.at_decision.waiting}
        return [at for at, one in enumerate(self.entries) if type(one) is WrittenMove and one[:2] in places]

    def has_waiting_move(self, seat: int) -> bool:
        return self.at_decision.placer.last_waiting(seat) is not None

    @property
    def all_moves_optional(self) -> bool:
        """Whether a log may leave out every move that is awaited."""
        return all(is_optional(self.table, seat) for seat in self.movers)

    @property
    def may_go_on(self) -> bool:
        """Whether the next round may begin without the moves that are awaited, if need be as more gaps."""
        silence = self.resolved.silence
        gaps = (
            not silence.is_strict and (s in silence.silent or is_draw(self.table, s)) for s in self.movers
        )
        return bool(self.movers) and (self.all_moves_optional or all(gaps))

    def outcome(self) -> Outcome:
        """What `check` would make of the text. There must be no problem."""
        if self.after_entries.missing:
            # Only the whole log shows what all the values of an unknown have in common.
            return play(self.resolved)
        replay = self.after_entries.checkpoint()
        return conclude(self.resolved, replay, replay.run((), StopAt.END_OF_ROUND))

    @cached_property
    def final_outcome(self) -> Outcome | None:
        """The outcome if the game is over or only optional moves remain, and otherwise None."""
        if self.problem or not self.all_moves_optional:
            return None
        outcome = self.outcome()
        return outcome if outcome.finished and (outcome.findings or not outcome.problem) else None

    # ---- What has lately happened. Tracing is slow, so each change traces only what it added.

    @cached_property
    def batches(self) -> list[EventBatch]:
        """The event batches of the last round with any entry. The last two batches are always kept."""
        entries = self.entries
        if self.problem or not (entries or self.resolved.position):
            return []
        if not entries:
            return [EventBatch(self.after_entries, [])]
        last_line = next(at for at, entry in enumerate(entries) if entry.line == entries[-1].line)
        known, start, earlier = self._origin or (last_line, None, None)
        if earlier is None:
            rounds = (at for at, entry in enumerate(entries[:known]) if isinstance(entry, Round))
            first = max(0, known - _RECENT_ENTRIES, *rounds)
            replay = self.after_entries.with_entries(entries[:first], first)
            earlier = [EventBatch(replay, entries[first:known])]
            start = start or replay.play(entries[first:known])
        assert start
        batches = [*earlier, last := EventBatch(start, entries[known:])]
        self._origin = None
        latest = max((event.round for event in last.events if event.line in last.lines), default=0)
        return [batch for batch in batches[:-2] if batch.table_after.round >= latest] + batches[-2:]

    def _trace_start(self, added: list[Entry]) -> Replay:
        """The replay to trace added entries from. In mid-round it skips play that was already traced."""
        only_moves = all(isinstance(entry, WrittenMove) for entry in added)
        in_mid_round = self.at_decision.state.round == self.at_decision.begun_round
        if only_moves and in_mid_round and not self.after_entries.unchecked:
            return self.at_decision
        return self.after_entries

    def recent_story(self, seat: int | None = None) -> list[list[Passage]]:
        """What each batch adds to the story, oldest first."""
        story, told = [], set[object]()
        for batch in self.batches:
            passages = [(one, (one.round, one.phase, one.text)) for one in batch.passages(seat)]
            story.append([one for one, key in passages if one.line in batch.lines or key not in told])
            told = {key for _one, key in passages}
        return story

    def play_ahead(self, seat: int, wanted: MoveKind | None = None) -> EventBatch:
        """Plays one player's written moves ahead, as if the other players did nothing."""
        return EventBatch(self.after_entries, [], lambda replay: go_to_next_turn(replay, seat, wanted))


@dataclass
class Change:
    """What one call to a session did to its log.

    `removed` and `written` are entries, and `lines` has the line numbers of the newly judged ones.
    `passed` names the players who could have acted, but were taken to pass. `dropped` says why moves
    that were held for an answer have been refused after all.
    """

    before: LogVersion
    after: LogVersion
    removed: list[Line] = field(default_factory=list)
    written: list[Line] = field(default_factory=list)
    lines: range = range(0)
    passed: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    # Whether play moved forward, so that there may be news; and whether only notes were written.
    is_forward: bool = False
    only_notes: bool = False

    @classmethod
    def between(cls, before: LogVersion, after: LogVersion) -> "Change":
        """Builds a Change by comparing two versions to find the entries removed and written."""
        old, new = before.log_text.entries, after.log_text.entries
        start = _count_alike(old, new)
        end = _count_alike(reversed(old[start:]), reversed(new[start:]))
        removed, written = range(start, len(old) - end), range(start, len(new) - end)
        return cls(before, after, before.lines(removed), after.lines(written))

    @property
    def affects_status(self) -> bool:
        """False if nothing was written, or only notes in a log with no problem."""
        is_idle = self.only_notes and not (self.before.problem or self.after.problem)
        return self.after is not self.before and not is_idle

    @property
    def changes_round(self) -> bool:
        return self.after.at_decision.state.round != self.before.at_decision.state.round

    @property
    def news(self) -> list[str]:
        story = self.after.recent_story()[-1:] if self.is_forward else []
        return [one.text for added in story for one in added if one.weight is Weight.NEWS]

    @property
    def plain_moves(self) -> list[WrittenMove]:
        """The moves written or removed, if the change only adds or only removes one or two lines."""
        version, lines = (self.after, self.written) if self.is_forward else (self.before, self.removed)
        numbers = [] if (self.written and self.removed) or len(lines) > 2 else [line.number for line in lines]
        return [one for one in version.entries if isinstance(one, WrittenMove) and one.line in numbers]

    @property
    def waiting(self) -> list[str]:
        """The new entries that wait for the other players."""
        return [
            entry.text if isinstance(entry, WrittenMove) else type(entry).__name__.lower()
            for entry in ([] if self.after.problem else self.after.at_decision.unchecked)
            if entry.line in self.lines
        ]

    @property
    def overdue_line(self) -> int | None:
        """The number of an earlier line that was waiting, if it has now become the log's problem."""
        problem = None if self.before.problem else self.after.problem
        waited = {entry.line for entry in self.before.at_decision.unchecked}
        return problem.line if problem and problem.line in waited else None

    @property
    def warnings(self) -> list[LogWarning]:
        """The warnings on the new entries, and any others that these have brought about."""
        old, new = (version.at_decision.stepper.warnings for version in (self.before, self.after))
        # An extended version reuses the old warning objects, so identity finds them without wording them.
        shared = set(map(id, old))
        found = [warning for warning in new if self.lines and id(warning) not in shared]
        if all(warning.line in self.lines for warning in found):
            return found
        writer = Writer(self.after.setting)
        known = {(one.rule, warning_text(writer, one)) for one in old}
        return [w for w in found if w.line in self.lines or (w.rule, warning_text(writer, w)) not in known]


def _count_alike(one: Iterable[object], other: Iterable[object]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
