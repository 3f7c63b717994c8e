"""An `expect` or a `fix` is a look at the real table: where in play it belongs, and what follows from it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

from referee.engine import flow
from referee.engine.state import State
from referee.errors import Unreadable
from referee.i18n import N_
from referee.language.model.terms import OVER
from referee.language.model.values import Message, Unknown
from referee.logs import apply_position, impossible
from referee.logs.entries import Entry, Expect, Fix, WrittenMove
from referee.logs.impossible import Objection
from referee.logs.position import Position
from referee.replay.compare import Difference, differences, learn
from referee.replay.events import Expected, Fixed, News, Reached
from referee.replay.problems import BrokenRule, Impossible, Misfit, Mismatch, Problem, Stopped, WrongRound
from referee.replay.running import Reach, at_round_start, run_on
from referee.replay.stepper import Stepper

if TYPE_CHECKING:
    from referee.replay.driver import Replay

Look = Expect | Fix


def look(replay: "Replay", entry: Look) -> None:
    """It waits for the moves that are waiting."""
    most = None
    if isinstance(entry, Fix) or not replay.waiting:
        # An optional move may still be written after it, and a fix may keep the game from ending.
        reach = Reach.WHOLE if entry.position.phase == OVER and isinstance(entry, Fix) else Reach.SHORT
        run_on(
            replay.placer, reach, entry.position, most := _steps(replay, entry, reach, replay.next_lines())
        )
    if replay.waiting:
        replay.deferred.append(entry)
    elif most is None:
        _carry_out(replay, entry)
    else:
        replay.stepper.line = entry.line
        _compare(replay, entry, [0]) if isinstance(entry, Expect) else _fix(replay, entry.position)


def look_if_due(replay: "Replay") -> None:
    while replay.deferred and all(waiting.move.line > replay.deferred[0].line for waiting in replay.waiting):
        _carry_out(replay, replay.deferred.pop(0))


def fix_before(replay: "Replay", move: WrittenMove) -> None:
    """No line overtakes a `fix` that names its player, so that player's keys can't wait for the others."""
    seats = flow.movers(replay.state) if move.seat is None else [move.seat]
    for entry in [one for one in replay.deferred if isinstance(one, Fix) and one.line < move.line]:
        own, rest = entry.position.split(seats)
        if not own.is_empty:
            index = [one.line for one in replay.deferred].index(entry.line)
            replay.deferred[index : index + 1] = [] if rest.is_empty else [Fix(entry.line, rest)]
            replay.stepper.line = entry.line
            _fix(replay, own)


def _carry_out(replay: "Replay", entry: Look) -> None:
    replay.stepper.line = entry.line

    def held_back(reach: Reach) -> int | None:
        lines: list[Entry] = [*(waiting.move for waiting in replay.waiting), *replay.next_lines()]
        return _steps(_alone(replay), entry, reach, lines) if lines else None

    def moments() -> Iterator[int | None]:
        yield None
        if (most := held_back(Reach.WHOLE)) is not None:
            yield most

    if isinstance(entry, Expect):
        _compare(replay, entry, moments())
    else:
        # Later lines may have come already, so nothing is filled in that they could still say.
        run_on(replay.placer, Reach.UNAIDED, entry.position, held_back(Reach.UNAIDED))
        _fix(replay, entry.position)


def _alone(replay: "Replay") -> "Replay":
    twin = replay.checkpoint()
    twin.placer.waiting, twin.deferred = [], []
    return twin


# ---- How far to run on


def _steps(replay: "Replay", entry: Look, reach: Reach, lines: list[Entry]) -> int | None:
    """The most steps to run on, where going all the way would pass a move that the next lines write."""
    state = replay.state
    if (
        not lines
        or state.ended is not None
        or state.round > max([replay.placer.played, *(w.round for w in replay.waiting)])
    ):
        return None
    phases = state.setting.ruleset.phases_of(state.round)[state.phase :]
    moves = {line.seat: line for line in reversed(lines) if isinstance(line, WrittenMove)}.values()
    at_stake = [
        move
        for move in moves
        if any(kind.name in phase.offers for kind, _values in move.parses for phase in phases)
    ]
    if not at_stake:
        return None
    steps, problem = _tried(replay, entry, reach, lines, None)
    if not isinstance(problem, Misfit | WrongRound) and not (
        problem and any(problem.move is move for move in at_stake)
    ):
        return None
    best, most = _progress(problem), None
    for fewer in reversed(range(steps)):
        if best[0] < inf and (progress := _progress(_tried(replay, entry, reach, lines, fewer)[1])) > best:
            best, most = progress, fewer
    return most


def _tried(
    replay: "Replay", entry: Look, reach: Reach, lines: list[Entry], most: int | None
) -> tuple[int, Problem | None]:
    """The steps run on, and what becomes of the next lines."""
    trial, last_round = replay.checkpoint(), replay.state.round + 1
    trial.deferred, trial.tries_values, steps = [], False, 0

    def begin() -> None:
        nonlocal steps
        steps = run_on(trial.placer, reach, entry.position, most)
        if isinstance(entry, Fix):
            trial.deferred.append(entry) if trial.waiting else _fix(trial, entry.position)

    def far_enough(news: News) -> bool:
        return isinstance(news, Reached) and trial.placer.played > last_round

    problem = trial.attempt(begin)
    return (0, None) if problem and most is None else (steps, problem or trial.run(lines, until=far_enough))


def _progress(problem: Problem | None) -> tuple[float, int, bool]:
    """A move that is refused in its place has got further than one that has none."""
    if problem is None:
        return inf, 0, True
    return problem.line or 0, problem.move.column if problem.move else 0, isinstance(problem, BrokenRule)


# ---- Comparing and fixing


def _compare(replay: "Replay", entry: Expect, moments: Iterable[int | None]) -> None:
    """It must hold after one of these numbers of steps. They are taken on a copy, as later lines may yet
    say otherwise.
    """
    position, found, wrong, most = entry.position, list[Difference](), list[Difference](), None
    for most in moments:
        run_on((seen := _alone(replay)).placer, Reach.WHOLE, position, most)
        _past_idle_phases(seen.state, position)
        if position.to_move is not None and not seen.state.begun:
            flow.settle(seen.state)
        found = differences(seen.state, position)
        wrong = [one for one in found if one.sure] or (
            learn(seen.state, replay.state, position) if found else []
        )
        if not wrong:
            break
    else:
        replay.placer.waiting, replay.deferred = [], []
        run_on(replay.placer, Reach.WHOLE, position, most)
        raise Stopped(Mismatch(wrong, line=entry.line))
    for difference in found:
        replay.stepper.warn(difference)
    replay.stepper.tell(replay.stepper.event(Expected))


def _past_idle_phases(state: State, position: Position) -> None:
    """A round may open with phases in which nobody moves, and the table is then seen in a later one."""
    round_, names = state.round, [phase.name for phase in state.setting.ruleset.phases_of(state.round)]
    while position.phase in names[state.phase + 1 :] and position.round in (None, round_):
        if state.ended is not None or state.round != round_ or not (work := flow.due(state)):
            return
        flow.advance(state, work)


def _fix(replay: "Replay", position: Position) -> None:
    stepper, placer, state = replay.stepper, replay.placer, replay.state
    # Keys that are impossible by themselves are refused. A clash with the rest is the table's own slip.
    phase = position.phase or state.phase_name
    alone = Position(
        position.place, 0 if replay.setting.ruleset.is_set_up(phase) else 1, phase, position.values
    )
    with suppress(Unreadable):
        table = apply_position.start(replay.setting, alone, lambda type_, *_whose: Unknown(type_))
        _refuse(
            impossible.broken_rule(table) or impossible.beyond_the_box(table, unknown_too=False), position
        )
    fixed = state.copy()
    followed = apply_position.fix(fixed, position, stepper.unknown)
    _refuse(impossible.wrongly_owed(fixed, position), position)
    changed = differences(state, replace(position, values=position.values + followed))
    changed = [difference for difference in changed if difference.sure]
    stepper.use(fixed)
    if not at_round_start(fixed):
        placer.opened = placer.played = fixed.round
    elif fixed.round != state.round:
        placer.opened = placer.played = fixed.round - 1
    if position.to_move is not None:
        stepper.moved_in = fixed.round, fixed.phase
    elif fixed.begun and not fixed.owed and stepper.moved_in != (fixed.round, fixed.phase):
        flow.restart(fixed)
    stepper.warn(changed)
    clash = impossible.broken_rule(fixed) or impossible.beyond_the_box(fixed)
    if clash := clash or impossible.wrongly_to_move(fixed, position) or impossible.already_over(fixed):
        stepper.warn(_impossible(clash, position), clash.rule)
    _name_the_ending(stepper, fixed, position)
    (event := stepper.event(Fixed)).differences = changed
    stepper.tell(event)


def starting_table(stepper: Stepper, position: Position) -> State:
    state = apply_position.start(stepper.setting, position, stepper.unknown)
    _refuse(
        impossible.broken_rule(state)
        or impossible.beyond_the_box(state)
        or impossible.wrongly_owed(state, position)
        or impossible.wrongly_to_move(state, position)
        or impossible.already_over(state),
        position,
    )
    _name_the_ending(stepper, state, position)
    stepper.moved_in = (state.round, state.phase) if state.begun else None
    return state


def _name_the_ending(stepper: Stepper, state: State, position: Position) -> None:
    if position.phase == OVER:
        state.ended = impossible.ending_rule(state, position.ended_by)
        if not state.ended:
            stepper.warn(Message(N_("no rule ends the game on this table, so it is scored as it stands")))


def _refuse(objection: Objection | None, position: Position) -> None:
    if objection:
        raise Stopped(_impossible(objection, position))


def _impossible(objection: Objection, position: Position) -> Impossible:
    rule, message, seat, reads = objection
    given = (
        one
        for one in position.values
        if one.field.name in reads and (seat is None or one.seat in (None, seat))
    )
    place = next((one.place for one in given), position.place)
    return Impossible(message, line=place.line, rule=rule, place=place)
