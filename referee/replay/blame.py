"""Why a move fits nowhere: the rule that governs it, and what became of the turn that it was for."""

from collections.abc import Container, Sequence

from referee.engine import flow
from referee.engine.flow import Awaited, awaited_moves
from referee.engine.state import State
from referee.errors import RulesetError
from referee.language.model.ruleset import Step
from referee.logs.entries import WrittenMove
from referee.replay.problems import AfterTheEnd, OutOfPlace, Turn, movers_now


def is_among(move: WrittenMove, kinds: Container[str]) -> bool:
    """Whether a move can be read as one of these kinds."""
    for kind, _values in move.parses:  # noqa: SIM110 - `any` takes three times as long
        if kind.name in kinds:
            return True
    return False


def after_the_end(state: State, move: WrittenMove) -> AfterTheEnd:
    return AfterTheEnd(state.round, line=move.line, rule=state.ended or None, move=move)


def out_of_place(
    state: State,
    move: WrittenMove,
    phase: int,
    round_: int,
    turns: Sequence[Turn] = (),
    is_sure: bool = False,
) -> OutOfPlace:
    """Builds the problem for a move with no place, which was first tried in that phase.

    The `turns` of `round_` may show that it comes too late. Unless that round `is_sure`, it may be early.
    """
    ruleset, (step, rule) = state.ruleset, _governing(state, move, phase)
    awaited = _awaited(state, move.seat)
    problem = OutOfPlace(round_, line=move.line, rule=rule, move=move, awaited=awaited)
    problem.skipped_phase = _unplayed(state, step, round_)
    own = [turn for turn in turns if turn.seat == move.seat and not (turn.filled and turn.move is move)]
    may_open = not is_sure and is_among(move, ruleset.phases[ruleset.first_phase].offers)
    if not may_open or all(one.filled or _is_for_move(one, move) for one in own[-1:]):
        _find_lost_turn(problem, state, move, own, turns)
    else:
        problem.opens_a_round = bool(awaited and awaited.owed[0].seat != move.seat)
    is_out_of_turn = problem.went_early or not (problem.gone or problem.passed_phases)
    problem.hint = step.hint if step and is_out_of_turn else None
    return problem


def _find_lost_turn(
    problem: OutOfPlace, state: State, move: WrittenMove, own: list[Turn], turns: Sequence[Turn]
) -> None:
    """Notes in the problem whether the player's turn for the move was used up, gone past, or never came."""
    ruleset, round_ = state.ruleset, problem.round
    phases = list(enumerate(ruleset.phases_of(round_)))[ruleset.first_phase if round_ else 0 :]
    places = {at: phase.name for at, phase in phases if is_among(move, phase.offers)}
    used = [one for one in own if one.step and (one.filled or not one.step.repeats)]
    used = [one for one in used if _is_for_move(one, move)]
    is_to_move = move.seat in state.to_move and state.round == round_
    ahead = state.current_phase.steps[state.steps[move.seat or 0] :] if is_to_move else []
    if used and not any(is_among(move, step.moves) for step in ahead):
        problem.gone = used[-1]
        problem.instead = next((one for one in turns if one.move is used[-1].move and not one.filled), None)
    elif places:
        problem.instead = next((one for one in own if one.phase > max(places) and not one.filled), None)
        if problem.instead or (state.round, state.phase) > (round_, max(places)):
            problem.passed_phases = list(places.values())
        elif state.phase in places and move.seat not in (None, *flow.movers(state)):
            # What the others are to do is beside the point, unless this very move is one other player's.
            is_anothers = any(is_among(move, step.moves) for step in state.current_phase.steps)
            if not (is_anothers and (state.current_phase.in_turn or len(flow.movers(state)) == 1)):
                problem.passed_phases = [places[state.phase]]


def _is_for_move(turn: Turn, move: WrittenMove) -> bool:
    """Whether the move could have been made in that turn."""
    return is_among(move, turn.step.moves) if turn.step else turn.move.parses[0][0] is move.parses[0][0]


def _awaited(state: State, seat: int | None) -> Awaited | None:
    """What is owed instead: by the player, if they owe anything, and otherwise by the others."""
    if not movers_now(state):
        return None
    awaited = awaited_moves(state)
    return awaited._replace(owed=[one for one in awaited.owed if one.seat == seat] or awaited.owed)


def _unplayed(state: State, step: Step | None, round_: int) -> str | None:
    """The name of the step's phase, if no phase with that step is played in that round."""
    phases = [phase for phase in state.ruleset.phases if any(step is one for one in phase.steps)]
    if not phases or not all(phase.guard for phase in phases):
        return None
    (then := state.copy()).round = round_
    return None if any(_holds(then, phase.guard, None, in_doubt=True) for phase in phases) else phases[0].name


def _governing(state: State, move: WrittenMove, phase: int) -> tuple[Step | None, str | None]:
    """The step and rule to cite for a misplaced move, preferring its player's and the nearest phase."""
    phases, kinds = state.ruleset.phases, [kind for kind, _values in move.parses]
    first = state.ruleset.first_phase
    ranked: list[tuple[tuple[bool, bool, int], Step | None, str | None]] = []
    for index, other in enumerate(phases):
        apart = (index < first) != (phase < first)
        for kind in (kind for kind in kinds if kind.name in other.offers):
            steps: list[Step | None] = [step for step in other.steps if kind.name in step.moves]
            for step in steps or [None]:
                meant = step is None or _is_for(state, other.steps, step, move.seat)
                # A move out of turn breaks the order of play, and none of the move's own rules.
                rule = step.rule if step and (step.rule or other.in_turn) else kind.rule
                ranked.append(((apart, not meant, abs(index - phase)), step, rule))
    return min(ranked, key=lambda entry: entry[0])[1:] if ranked else (None, kinds[0].rule)


def _is_for(state: State, steps: Sequence[Step], step: Step, seat: int | None) -> bool:
    """Whether the `when` over a step holds for the player."""
    guard = next(other.guard for other in steps if other.skip_to == step.skip_to)
    return guard is None or seat is None or _holds(state, guard, seat, in_doubt=False)


def _holds(state: State, guard: str | None, seat: int | None, in_doubt: bool) -> bool:
    """Tests a `when` outside normal play, to word a problem. Returns `in_doubt` if it can't be tested."""
    try:
        return bool(state.run_or(in_doubt, guard, seat))
    except RulesetError:
        # Real play never tests it on this table, so an error here mustn't replace the foul.
        return in_doubt
