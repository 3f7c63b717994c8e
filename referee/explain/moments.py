"""Partial replays of a log: stopping at a line or round, trying a move there, or tracing a section."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from referee import limits
from referee.engine import flow
from referee.engine.state import State
from referee.engine.table import same_values
from referee.errors import RulesetError, Unreadable
from referee.i18n import _
from referee.logs.entries import Entry, Fix, WrittenMove
from referee.logs.notation.read import get_reader, split_moves, split_name
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.events import Automatic, EntryReached, Event, Moved, Notice
from referee.replay.outcome import Outcome, conclude, play
from referee.replay.plain import StopAt
from referee.replay.problems import Problem, TooEarly
from referee.replay.stepper import Recording
from referee.text import shorten

# A line can wait, or have moves filled in before it, until as late as the end of the next round.
_ROUNDS_AHEAD = 2


def check_line(resolved: ResolvedLog, line: int) -> None:
    """Raises Unreadable if the log's file has no such line."""
    lines = resolved.log.document.lines
    if line > (count := len(lines) - (not lines[-1])):
        message = _("there is no line {line}: {file} has {count} lines")
        raise Unreadable(message.format(line=line, file=resolved.log.file, count=count))


def cut_after_line(resolved: ResolvedLog, line: int | None) -> ResolvedLog:
    """The log without what comes after a line."""
    if line is None:
        return resolved
    check_line(resolved, line)
    return replace(resolved, entries=[entry for entry in resolved.entries if entry.line <= line])


def no_such_round(outcome: Outcome, round_: int, first: int) -> Unreadable:
    message = _("the replay has no round {round}: it goes from round {first} to round {last}")
    return Unreadable(message.format(round=round_, first=first, last=outcome.state.round))


def replay_to_round(resolved: ResolvedLog, round_: int) -> Outcome:
    """The table as a round begins, or at the log's problem if that comes first."""
    start = Replay.of(resolved, Recording.ROLLBACK)
    if problem := start.run():
        return conclude(resolved, start, problem)
    first, replay = start.state.round, start.checkpoint()

    def arrived(notice: Notice) -> bool:
        return replay.state.round == round_ and isinstance(notice, EntryReached | Automatic)

    problem = replay.run(resolved.entries, StopAt.NEXT_DECISION, until=arrived)
    if replay.shows_an_example:
        # That table uses example values, so replay without them, and stop where an unknown value is needed.
        replay = start
        problem = replay.run_plain(resolved.entries, StopAt.NEXT_DECISION, arrived).problem
    if problem and first <= round_:
        return conclude(resolved, replay, problem)
    outcome = conclude(resolved, replay, None)
    if replay.state.round != round_:
        raise no_such_round(outcome, round_, first)
    return outcome


def table_at_decision(outcome: Outcome) -> State | None:
    """The table at the next decision, unless something on it changes by itself before then."""
    decision = outcome.decision
    unchanged = decision and flow.movers(decision) and same_values(outcome.state, decision, ignore_noted=True)
    return decision if unchanged else None


# ---- Trying a move


class TriedMoves(NamedTuple):
    """The result of trying moves. `line` is the number that they were given, just past the file's end.

    `replaces` is the log's own problem, where the moves were tried in its place.
    """

    outcome: Outcome
    line: int
    problem: Problem | None
    replaces: Problem | None


def try_moves(resolved: ResolvedLog, texts: Sequence[str], after: int | None = None) -> TriedMoves:
    """Judges moves as if written after line `after` (or the end), or in place of an earlier problem."""
    number = len(resolved.log.document.lines) + 1
    tried = [line for text in texts for line in _read_moves(resolved, text, number)]
    before = play(cut_after_line(resolved, after), Recording.FAST, StopAt.NEXT_DECISION)
    if not before.begun:
        return TriedMoves(before, number, before.problem, None)
    # A move that is tried opens no gap of its own.
    resolved = resolved if before.replay.stepper.unwritten else resolved.strict()
    kept = _entries_before(before.resolved.entries, before.problem)
    following = takewhile(lambda entry: isinstance(entry, WrittenMove), resolved.entries[len(kept) :])
    later = [entry for entry in following if isinstance(entry, WrittenMove)]
    if before.problem:
        later = later[1:]
    outcome = play(replace(resolved, entries=[*kept, *tried]), Recording.TRACE, StopAt.NEXT_DECISION)
    if not outcome.problem and _waits(outcome, number):
        # The tried move is waiting. Only then may the others' later lines and left-out moves be used.
        others = [line for line in later if all(line.seat != one.seat for one in tried)]
        longer = play(replace(resolved, entries=[*kept, *tried, *others]), Recording.TRACE)
        if not _waits(longer, number) or (longer.problem and longer.problem.line == number):
            outcome = longer
    played = sum(isinstance(e, Moved) and e.line == number and not e.filled for e in outcome.replay.history)
    problem = (
        None if played == len(tried) else outcome.problem or TooEarly(line=number, awaited=outcome.awaited)
    )
    return TriedMoves(outcome, number, problem, before.problem)


def _read_moves(resolved: ResolvedLog, text: str, number: int) -> list[WrittenMove]:
    moves = get_reader(resolved.setting)
    try:
        if len(text) > limits.LINE_LENGTH:
            message = _("it is longer than the limit of {limit:,} characters")
            raise Unreadable(message.format(limit=limits.LINE_LENGTH))
        name, rest = split_name(moves.names, text)
        seat = None if name is None else moves.seat(name)
        parts = [part.strip() for part in split_moves(rest) if part.strip()]
        if not parts:
            raise Unreadable(_("this entry has no move"))
        typed = (move for part in parts for move in moves.moves(part))
        return [WrittenMove(number, 0, seat, move.text, move.parses) for move in typed]
    except RulesetError:
        raise
    except Unreadable as error:
        message = _("'{move}' can't be tried: {cause}").format(move=shorten(text), cause=error.message)
        raise Unreadable(message) from None


def _entries_before(entries: list[Entry], problem: Problem | None) -> list[Entry]:
    if problem is None:
        return entries
    where = (problem.line or 0, problem.move.column if problem.move else -1)
    return list(takewhile(lambda e: (e.line, e.column if isinstance(e, WrittenMove) else 0) < where, entries))


def _waits(outcome: Outcome, number: int) -> bool:
    return any(waiting.move.line == number for waiting in outcome.replay.waiting)


# ---- Tracing part of a log. It is far slower than replaying, so the rest isn't traced.


def trace_from_line(resolved: ResolvedLog, first: int, last: int | None = None) -> list[Event]:
    """Every event from a line on, up to the log's problem or a little past the round of line `last`."""
    return _traced(resolved, lambda _r, line: line >= first, lambda _r, line: bool(last and line > last))


def trace_round(resolved: ResolvedLog, number: int) -> list[Event]:
    """Every event of a round, and some on either side."""
    return _traced(resolved, lambda at, _line: at >= number - 1, lambda at, _line: at >= number)


def trace_from_round(resolved: ResolvedLog, first: int) -> list[Event]:
    """Every event from the start of a round on."""
    history = _traced(resolved, lambda round_, _line: round_ >= first, lambda _round, _line: False)
    return [event for event in history if event.round >= first]


def _traced(
    resolved: ResolvedLog, wanted: Callable[[int, int], bool], past: Callable[[int, int], bool]
) -> list[Event]:
    """Traces the start, then from when `wanted(round, line)` holds until a little after `past` does."""
    replay = Replay.of(resolved, Recording.TRACE)
    replay.run()
    stepper, last_round = replay.stepper, None
    stepper.set_recording(Recording.FAST)
    # A `fix` can take the game back to an earlier round.
    may_stop = not any(isinstance(entry, Fix) for entry in resolved.entries)

    def begin_tracing(notice: Notice) -> None:
        line = notice.entry.line if isinstance(notice, EntryReached) and notice.entry else stepper.line or 0
        may_begin = not stepper.trace and isinstance(notice, EntryReached | Automatic)
        if may_begin and wanted(replay.state.round, line):
            stepper.set_recording(Recording.TRACE)

    def far_enough(notice: Notice) -> bool:
        nonlocal last_round
        if not (may_stop and isinstance(notice, EntryReached) and notice.entry):
            return False
        if last_round is None and past(replay.state.round, notice.entry.line):
            last_round = replay.state.round + _ROUNDS_AHEAD
        return last_round is not None and replay.state.round > last_round

    if replay.begun:
        replay.run(resolved.entries, StopAt.END_OF_ROUND, begin_tracing, far_enough)
    return replay.history
