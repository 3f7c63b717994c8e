"""Running on: playing all of a round that needs no line."""

from contextlib import suppress
from enum import Enum, auto

from referee.engine import flow
from referee.engine.flow import Work
from referee.engine.state import State
from referee.language.model.values import Unseen
from referee.logs.position import Position
from referee.replay.filling import LeftOutAs
from referee.replay.placing import Placer


class Reach(Enum):
    """How far to run on."""

    # Only what happens by itself, short of the game's end.
    UNAIDED = auto()
    # With moves filled in too, but for an optional one.
    SHORT = auto()
    WHOLE = auto()


def run_on(
    placer: Placer, reach: Reach = Reach.WHOLE, until: Position | None = None, most: int | None = None
) -> int:
    """Goes no further than a position, or than `most` steps. Gives the number of steps taken."""
    stepper, steps, aided = placer.stepper, 0, reach is not Reach.UNAIDED
    round_ = max(placer.played, placer.waiting[0].round if placer.waiting and aided else 0)
    while (state := stepper.state).ended is None and state.round == round_ and not _has_reached(state, until):
        if aided and placer.waiting and placer.play_waiting():
            continue
        if steps == most:
            return steps
        if work := flow.due(state):
            if reach is not Reach.WHOLE and _would_end(state, work):
                return steps
            stepper.advance(work)
        elif not aided or not placer.fill(
            flow.movers(state), lambda found: reach is Reach.WHOLE or found.why is not LeftOutAs.OPTIONAL
        ):
            return steps
        steps += 1
    if aided and placer.waiting and not _has_reached(stepper.state, until):
        placer.play_waiting()
    return steps


def _has_reached(state: State, position: Position | None) -> bool:
    """A position is at the start of the phase that it names, unless it says how far that has got."""
    if position is None or state.current.name != position.phase or state.round < (position.round or 0):
        return False
    if position.to_move is None or (work := flow.due(state)) is Work.END:
        return True
    owed = sum(map(len, position.owes.values()))
    return (
        work is None
        and {*state.to_move} == {*position.to_move}
        and all(state.steps[seat] >= step for seat, step in position.steps.items())
        and (not position.owes or len(state.owed) <= owed)
    )


def _would_end(state: State, work: Work) -> bool:
    if work is Work.FIND_MOVERS:
        return False
    flow.advance(trial := state.copy(), work)
    return trial.ended is not None


def at_round_start(state: State) -> bool:
    ruleset = state.setting.ruleset
    earlier = ruleset.phases[ruleset.first_phase if state.round else 0 : state.phase]
    with suppress(Unseen):
        unplayed = all(phase.guard and not state.run(phase.guard, None) for phase in earlier)
        return unplayed and not state.begun and state.ended is None
    return False
