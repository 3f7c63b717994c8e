"""A log replayed only so far: to a line, to the start of a round, or to a move that is tried there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from referee import limits
from referee.engine import flow
from referee.engine.state import State
from referee.errors import RulesetError, Unreadable
from referee.i18n import _
from referee.language.model.values import identical
from referee.logs.entries import Entry, WrittenMove
from referee.logs.notation.read import reader, split_moves, split_name
from referee.logs.resolve import Script
from referee.replay.driver import Ending, Replay
from referee.replay.events import Automatic, Moved, News, Reached
from referee.replay.outcome import Outcome, conclude, play
from referee.replay.problems import Problem, TooEarly
from referee.replay.stepper import Recording
from referee.text import shorten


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


def at_round(script: Script, round_: int, tries_values: bool = True) -> Outcome:
    """The table as a round begins, or at the log's problem if that comes first."""
    replay = Replay(script.setting, script.position, Recording.ROLLBACK)
    replay.tries_values = tries_values
    if problem := replay.run():
        return conclude(script, replay, problem)
    first = replay.state.round

    def arrived(news: News) -> bool:
        return replay.state.round == round_ and isinstance(news, Reached | Automatic)

    if (problem := replay.run(script.entries, Ending.NEXT_DECISION, until=arrived)) and first <= round_:
        return conclude(script, replay, problem)
    if replay.supposing:
        # The table there rests on a value that is only an example.
        return at_round(script, round_, tries_values=False)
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
    """`line` is the number that the moves were given, past the file's end. `problem` is theirs.

    `replaces` is the log's own problem, where the moves were tried in its place.
    """

    outcome: Outcome
    line: int
    problem: Problem | None
    replaces: Problem | None


def attempt(script: Script, texts: Sequence[str], after: int | None = None) -> Attempt:
    """Judges moves as if they followed a line or the last, or stood in place of an earlier problem."""
    number = len(script.log.document.lines) + 1
    tried = [line for text in texts for line in _read(script, text, number)]
    before = play(up_to(script, after), ending=Ending.NEXT_DECISION)
    if not before.begun:
        return Attempt(before, number, before.problem, None)
    kept = _before(before.script.entries, before.problem)
    following = takewhile(lambda entry: isinstance(entry, WrittenMove), script.entries[len(kept) :])
    later = [entry for entry in following if isinstance(entry, WrittenMove)]
    if before.problem:
        later = later[1:]
    outcome = play(replace(script, entries=[*kept, *tried]), Recording.TRACE, ending=Ending.NEXT_DECISION)
    if not outcome.problem and _waits(outcome, number):
        # Only then is it fair to count on the other players' later lines, and on what they may leave out.
        others = [line for line in later if all(line.seat != one.seat for one in tried)]
        longer = play(replace(script, entries=[*kept, *tried, *others]), Recording.TRACE)
        if not _waits(longer, number) or (longer.problem and longer.problem.line == number):
            outcome = longer
    played = sum(isinstance(e, Moved) and e.line == number and not e.filled for e in outcome.replay.history)
    problem = None if played == len(tried) else outcome.problem or TooEarly(line=number, owing=outcome.owing)
    return Attempt(outcome, number, problem, before.problem)


def _read(script: Script, text: str, number: int) -> list[WrittenMove]:
    moves = reader(script.setting)
    try:
        if len(text) > limits.LINE_LENGTH:
            raise Unreadable(
                _("it is longer than the limit of {limit:,} characters").format(limit=limits.LINE_LENGTH)
            )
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


def _before(entries: list[Entry], problem: Problem | None) -> list[Entry]:
    if problem is None:
        return entries
    where = (problem.line or 0, problem.move.column if problem.move else -1)
    return list(takewhile(lambda e: (e.line, e.column if isinstance(e, WrittenMove) else 0) < where, entries))


def _waits(outcome: Outcome, number: int) -> bool:
    return any(waiting.move.line == number for waiting in outcome.replay.waiting)
