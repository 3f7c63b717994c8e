"""A log replayed only so far: to a line, to the start of a round, or to a move that is tried there."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from referee import limits
from referee.engine import flow
from referee.engine.flow import Work
from referee.engine.state import State
from referee.errors import RulesetError, Unreadable
from referee.i18n import _
from referee.logs.script import Entry, Line, Script
from referee.model.values import identical
from referee.notation.read import reader
from referee.replay.driver import Replay
from referee.replay.outcome import Outcome, conclude, play
from referee.replay.stepper import Care
from referee.text import shorten
from referee.words import problems as stops
from referee.words.problems import Stop


def check_line(script: Script, line: int) -> None:
    lines = script.log.document.lines
    if line > (count := len(lines) - (not lines[-1])):
        message = _("there is no line {line}: {file} has {count} lines")
        raise Unreadable(message.format(line=line, file=script.log.file, count=count))


def up_to(script: Script, line: int | None) -> Script:
    """The log without what comes after a line."""
    if line is None:
        return script
    check_line(script, line)
    return replace(script, entries=[entry for entry in script.entries if entry.line <= line])


def no_such_round(outcome: Outcome, round_: int, first: int) -> Unreadable:
    message = _("the replay has no round {round}: it goes from round {first} to round {last}")
    return Unreadable(message.format(round=round_, first=first, last=outcome.state.round))


class _Arrived(Exception):
    pass


class _UntilRound(Replay):
    goal = 0

    def advance(self, work: Work) -> None:
        super().advance(work)
        # A copy is a look ahead, and the replay itself hasn't got there.
        if self.goal and self.state.round == self.goal:
            raise _Arrived

    def copy(self) -> "_UntilRound":
        twin = super().copy()
        twin.goal = 0
        return twin


def at_round(script: Script, round_: int) -> Outcome:
    """The table as a round begins, or at the log's problem if that comes first."""
    replay, begun, first = _UntilRound(script.setting, Care.WHOLE), False, 0
    replay.goal = round_
    try:
        with suppress(_Arrived):
            replay.begin(script.position)
            begun, first = True, replay.state.round
            for entry in takewhile(lambda _entry: replay.state.round != round_, script.entries):
                replay.feed(entry)
            if replay.state.round != round_:
                replay.catch_up()
    except Stop as stop:
        if not begun or first <= round_:
            return conclude(script, replay, stop, begun)
    outcome = conclude(script, replay, None)
    if replay.state.round != round_:
        raise no_such_round(outcome, round_, first)
    return outcome


def deciding(outcome: Outcome) -> State | None:
    """The table at the next decision, unless something on it changes by itself before then."""
    state, decision = outcome.state, outcome.decision
    if decision is None or not flow.movers(decision):
        return None
    same = all(
        field.noted or identical(holder[field.index], other[field.index])
        for (_seat, field, holder), (_same, _field, other) in zip(
            state.fields(), decision.fields(), strict=True
        )
    )
    return decision if same else None


class Attempt(NamedTuple):
    """`line` is the number that the moves were given, past the file's end. `stop` is their problem, if any.

    `replaces` is the log's own problem, where the moves were tried in its place.
    """

    outcome: Outcome
    line: int
    stop: Stop | None
    replaces: Stop | None

    @property
    def verdict(self) -> str:
        return self.stop.verdict if self.stop else "legal"


def attempt(script: Script, texts: Sequence[str], after: int | None = None) -> Attempt:
    """Judges moves as if they followed a line or the last, or stood in place of an earlier problem."""
    number = len(script.log.document.lines) + 1
    tried = [line for text in texts for line in _read(script, text, number)]
    before = play(up_to(script, after), run_on=False)
    if not before.begun:
        return Attempt(before, number, before.stop, None)
    kept = _before(before.script.entries, before.stop)
    following = takewhile(lambda entry: isinstance(entry, Line), script.entries[len(kept) :])
    later = [entry for entry in following if isinstance(entry, Line)][bool(before.stop) :]
    outcome = play(replace(script, entries=[*kept, *tried]), Care.TRACE, run_on=False)
    if not outcome.stop and _waits(outcome, number):
        # Only then is it fair to count on the other players' later lines, and on what they may leave out.
        others = [line for line in later if all(line.seat != one.seat for one in tried)]
        longer = play(replace(script, entries=[*kept, *tried, *others]), Care.TRACE)
        if not _waits(longer, number) or (longer.stop and longer.stop.line == number):
            outcome = longer
    played = sum(e.what == "move" and e.line == number and not e.filled for e in outcome.replay.history)
    stop = None if played == len(tried) else outcome.stop or _too_early(outcome, number)
    return Attempt(outcome, number, stop, before.stop)


def _read(script: Script, text: str, number: int) -> list[Line]:
    moves = reader(script.setting)
    try:
        if len(text) > limits.LINE_LENGTH:
            raise Unreadable(
                _("it is longer than the limit of {limit:,} characters").format(limit=limits.LINE_LENGTH)
            )
        name, colon, rest = text.replace("：", ":").replace("；", ";").rpartition(":")
        seat = moves.seat(name.strip().removeprefix("- ")) if colon else None
        parts = [part.strip() for part in rest.split(";") if part.strip()]
        if not parts:
            raise Unreadable(_("this entry has no move"))
        return [Line(number, 0, seat, part, moves.move(part)) for part in parts]
    except RulesetError:
        raise
    except Unreadable as error:
        message = _("'{move}' can't be tried: {cause}").format(move=shorten(text), cause=error.message)
        raise Unreadable(message) from None


def _before(entries: list[Entry], stop: Stop | None) -> list[Entry]:
    if stop is None:
        return entries
    where = (stop.line or 0, stop.move.column if stop.move else -1)
    return list(takewhile(lambda e: (e.line, e.column if isinstance(e, Line) else 0) < where, entries))


def _waits(outcome: Outcome, number: int) -> bool:
    return any(waiting.line.line == number for waiting in outcome.replay.waiting)


def _too_early(outcome: Outcome, number: int) -> Stop:
    message = _("I can't tell yet, because other moves come first")
    if state := outcome.decision:
        message += _(": {when}, {owed}").format(when=stops.when(state), owed=stops.owed_text(state))
    return Stop("undetermined", message, number)
