"""Partial replays of a log: stopping at a line or round, or tracing a section."""

from collections.abc import Callable
from dataclasses import replace

from referee.engine import flow
from referee.engine.state import State
from referee.engine.table import same_values
from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.entries import Fix
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.events import Automatic, EntryReached, Event, Notice
from referee.replay.outcome import Outcome, conclude
from referee.replay.plain import StopAt
from referee.replay.stepper import Recording

# A line can wait, or have moves filled in before it, until as late as the end of the next round.
_ROUNDS_AHEAD = 2


def check_line(resolved: ResolvedLog, line: int | None) -> None:
    """Raises Unreadable if the log's file has no such line."""
    lines = resolved.log.document.lines
    if line and line > (count := len(lines) - (not lines[-1])):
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
