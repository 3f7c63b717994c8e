"""The phase interpreter: who is to move, and all that happens between moves."""

from bisect import bisect_left
from enum import Enum, auto
from typing import NamedTuple

from referee.engine import gaps, hidden, sources
from referee.engine.machine import BUGS, NotedField, as_ruleset_error
from referee.engine.state import State
from referee.engine.table import Doubts, Offer, OwedMove, Values, pieces_in
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import Phase, Reaction
from referee.language.model.runtime import GameOver
from referee.language.model.terms import PASS
from referee.language.model.values import Message, Unknown, Unseen, Value, snapshot
from referee.limits import IDLE_PHASES, STEPS

# The steps charged for each move that is still owed, whenever an owed move is made.
STEPS_PER_OWED_MOVE = 40


class Transition(Enum):
    """What the engine does by itself between two moves: begin a phase, end it, or test its steps' `when`s."""

    BEGIN = auto()
    END = auto()
    FIND_MOVERS = auto()


# Before Python 3.12, looking a member up costs as much as a call, and every move needs several.
_BEGIN, _END, _FIND_MOVERS = Transition


class OpenMove(NamedTuple):
    """An offer, with its `spoken` name and the values that are `given` already, by slot."""

    offer: Offer
    given: dict[str, Value]
    spoken: Message | None = None


class Owed(NamedTuple):
    """The moves that one player owes: one from each list in `choices`, unless they are `optional`."""

    seat: int
    choices: list[list[OpenMove]]
    optional: bool = False

    @property
    def rule(self) -> str | None:
        return self.choices[0][0].offer.rule


class Awaited(NamedTuple):
    """What all the players are to do at one decision."""

    round: int
    phase: str
    owed: list[Owed]


# ---- Who is to do what, on a table that is at a decision


def movers(state: State) -> list[int]:
    """Who can move now."""
    in_turn = state.ruleset.phases[state.phase].in_turn
    if state.owed:
        asked = [owed.seat for owed in state.owed]
        return list(dict.fromkeys(asked if in_turn else sorted(asked + state.to_move)))
    return state.to_move[:1] if in_turn else state.to_move


def offers(state: State, seat: int) -> list[Offer]:
    """The kinds of move awaited from a player: those that rules asked for, or else their step's."""
    phase, moves = state.ruleset.phases[state.phase], state.ruleset.moves
    if state.owed:
        own = [owed for owed in state.owed if owed.seat == seat]
        if own or phase.in_turn:
            return [Offer(moves[name], about, owed, None) for owed in own for name, about in owed.choices]
    if seat not in (state.to_move[:1] if phase.in_turn else state.to_move):
        return []
    cache, step = state.machine.step_offers, phase.steps[state.steps[seat]]
    if (found := cache.get(id(step))) is None:
        found = cache[id(step)] = [Offer(moves[name], (), None, step) for name in step.moves]
    return found


def any_time_offers(state: State, seat: int) -> list[Offer]:
    """The kinds of move that a player may make at any time. Nobody waits for them."""
    playing = state.ended is None and seat in state.seats
    return [Offer(kind, (), None, None) for kind in state.machine.any_time if playing]


def describe_offer(state: State, seat: int, offer: Offer) -> OpenMove:
    kind, about = offer.kind, offer.about
    given = {s.name: snapshot(state.run_or(Unknown(), s.source, seat, about)) for _at, s in kind.given_slots}
    return OpenMove(offer, given, state.first_saying(kind.spoken, seat, about))


def awaited_moves(state: State) -> Awaited:
    """What is to be done, with an entry for each player's step and for each move that was asked for."""
    owed = []
    for seat in movers(state):
        choices: dict[int, list[OpenMove]] = {}
        for offer in offers(state, seat):
            choices.setdefault(id(offer.owed_move), []).append(describe_offer(state, seat, offer))
        owed += [Owed(seat, [moves]) for moves in choices.values()]
    return Awaited(state.round, state.current_phase.name, owed)


def turn_order(state: State, first: int | None = None) -> list[int]:
    """The seats clockwise from `first`, which defaults to whoever would begin the current phase."""
    if first is None:
        first = state.run(state.current_phase.first, None) if state.current_phase.first else 0
    return _clockwise_from(first, state.seats)


def _clockwise_from(first: int, seats: list[int]) -> list[int]:
    at = bisect_left(seats, first)
    return seats[at:] + seats[:at]


def has_a_step(state: State, seat: int) -> bool | None:
    """Whether any step of the phase applies to the player, or None if that depends on an unknown."""
    steps, index = state.current_phase.steps, 0
    try:
        while index < len(steps) and (guard := steps[index].guard) and not state.run(guard, seat):
            index = steps[index].skip_to
    except Unseen:
        return None
    return index < len(steps)


# ---- Making a move


def apply(state: State, seat: int, offer: Offer, values: Values) -> None:
    """Carries out a move that has been judged legal."""
    (kind, about, answered, step), doubts = offer, state.doubts
    if answered:
        state.owed = [owed for owed in state.owed if owed is not answered]
        state.steps_given += STEPS_PER_OWED_MOVE * len(state.owed)
    elif step and (not step.repeats or kind.name == PASS):
        skip(state, seat)
    if state.fuel != STEPS:
        state.refuel()
    try:
        if kind.tracked and sources.is_tracked(state, kind):
            sources.apply_and_learn(state, seat, offer, values)
        elif kind.apply:
            state.code[kind.apply](state, seat, about, values)
        if state.unsettled:
            hidden.apply_and_prune(state)
        for function, _per_player in () if kind.for_the_table else state.ruleset.after_move:
            state.code[function](state, seat)
        if state.owed or not state.seats:
            _tidy_up(state)
    except GameOver as over:
        _end_game(state, over.rule)
    except BUGS as error:
        raise as_ruleset_error(error) from None
    if state.unsettled or doubts:
        _after_step(state, doubts)


def _after_step(state: State, doubts: Doubts | None) -> None:
    if state.unsettled:
        hidden.apply_and_prune(state)
    if doubts:
        gaps.after_step(state, doubts)


def _tidy_up(state: State) -> None:
    """After rules have run, ends a game that everybody has left, and drops owed moves whose cause is gone."""
    if not state.seats:
        raise GameOver(state.ended or "")
    state.owed = [owed for owed in state.owed if _is_still_owed(state, owed)]


def _is_still_owed(state: State, owed: OwedMove) -> bool:
    """Whether any of the choices meets its `owed only if`, or may, as far as is known."""
    for name, about in owed.choices:
        test = state.ruleset.moves[name].owed
        try:
            if not (test and state.machine.fast[test](state, owed.seat, *about)):
                return True
        except Unseen:
            return True
    return False


def skip(state: State, seat: int) -> None:
    """Takes a player past their step."""
    steps = state.ruleset.phases[state.phase].steps
    state.steps[seat] = index = state.steps[seat] + 1
    if index == len(steps):
        state.to_move = state.to_move[:]
        state.to_move.remove(seat)
    elif steps[index].guard:
        state.unsure = [*state.unsure, seat]


# ---- Between moves


def next_transition(state: State) -> Transition | None:
    """What `advance` is to do next, or None if a player is to move or the game is over."""
    if state.unsure and _next_unsure(state) is not None:
        return _FIND_MOVERS
    if state.to_move or state.owed or state.ended is not None:
        return None
    return _END if state.begun else _BEGIN


def advance(state: State, transition: Transition, fuel: int = STEPS) -> None:
    """Carries out a transition. All the transitions between two moves share one budget of `fuel`."""
    if state.fuel != fuel:
        state.refuel(fuel)
    phase, doubts = state.ruleset.phases[state.phase], state.doubts
    try:
        if not state.seats:
            _end_game(state, state.ended or "")
        elif transition is _BEGIN:
            _begin_phase(state, phase)
        elif transition is _END:
            _end_phase(state, phase)
        else:
            _find_movers(state, phase)
    except GameOver as over:
        _end_game(state, over.rule)
    except BUGS as error:
        raise as_ruleset_error(error) from None
    if state.unsettled or doubts:
        _after_step(state, doubts)


def settle(state: State) -> None:
    """Advances to the next decision, or to the end of the game."""
    count = 0
    while (state.unsure or not state.to_move) and (transition := next_transition(state)):
        if state.doubts:
            gaps.require_known_turn(state)
        advance(state, transition, state.fuel if count else STEPS)
        if (count := count + 1) > IDLE_PHASES:
            raise idle_error(state)


def next_decision(state: State) -> State | None:
    """A copy that has advanced to the next decision or the end, or None if that needs an unknown value."""
    try:
        settle(state := state.copy())
    except Unseen:
        return None
    return state


def idle_error(state: State) -> RulesetError:
    """The error for a game that goes on and on with nobody to move."""
    message = _("the ruleset has a mistake: rounds go by with nobody to move, and no rule ends the game")
    return RulesetError([Mistake(message, state.current_phase.place)])


def restart(state: State) -> None:
    """Works out afresh who is to move, on a table that has changed before the phase's first move."""
    if state.current_phase.can_restart:
        state.begun, state.to_move, state.unsure = False, [], []
    else:
        state.within_budget(_line_up, state, state.current_phase)


def _next_unsure(state: State) -> int | None:
    """The next seat whose step's `when` can be tested, which is only once earlier moves are done."""
    if state.ruleset.phases[state.phase].in_turn:
        return None if state.owed or (seat := state.to_move[0]) not in state.unsure else seat
    for seat in state.unsure:
        if not state.owed or all(owed.seat != seat for owed in state.owed):
            return seat
    return None


def _find_movers(state: State, phase: Phase) -> None:
    """Moves each player in `unsure` past the steps whose `when` doesn't hold for them."""
    steps, code = phase.steps, state.code
    # These lists may be shared with a copy of the table.
    state.unsure, state.to_move = state.unsure[:], state.to_move[:]
    while state.unsure and (seat := _next_unsure(state)) is not None:
        index = state.steps[seat]
        while index < len(steps) and (guard := steps[index].guard):
            try:
                if code[guard](state, seat):
                    break
            except Unseen as unseen:
                gaps.may_take(state, unseen, [seat], steps[index : steps[index].skip_to])
            index = steps[index].skip_to
        state.steps[seat] = index
        state.unsure.remove(seat)
        if index == len(steps):
            state.to_move.remove(seat)


def _begin_phase(state: State, phase: Phase) -> None:
    try:
        is_skipped = phase.guard and not state.code[phase.guard](state, None)
    except Unseen as unseen:
        gaps.may_take(state, unseen, state.seats, phase.steps, phase.start + phase.end)
        is_skipped = True
    if is_skipped:
        _go_to_next_phase(state)
        return
    state.begun = True
    if phase.start:
        _run_reactions(state, phase.start)
    _line_up(state, phase)


def _line_up(state: State, phase: Phase) -> None:
    """Puts every player at the phase's first step."""
    if phase.steps:
        seats = state.seats
        try:
            seats = _clockwise_from(state.code[phase.first](state, None), seats) if phase.first else seats
        except Unseen as unseen:
            gaps.may_take(state, unseen, seats, phase.steps)
            seats = []
        state.to_move = seats[:1] if phase.once else seats
        state.steps = [0] * len(state.steps)
        if phase.steps[0].guard:
            state.unsure = state.to_move


def _end_phase(state: State, phase: Phase) -> None:
    if phase.end:
        _run_reactions(state, phase.end)
    if state.machine.noted_for_phase:
        _reset_noted(state, state.machine.noted_for_phase)
    last_round = state.round + 1
    _go_to_next_phase(state)
    # Skip the phases whose `when` fails, unless a move is still owed from before them.
    while (guard := state.ruleset.phases[state.phase].guard) and not state.owed:
        if state.round > last_round or state.doubts or state.code[guard](state, None):
            break
        _go_to_next_phase(state)


def _end_game(state: State, rule: str) -> None:
    state.ended, state.begun = rule, False
    state.to_move, state.unsure, state.owed = [], [], []
    _reset_noted(state, state.machine.noted_for_phase + state.machine.noted_for_round)


def _go_to_next_phase(state: State) -> None:
    machine = state.machine
    last = state.phase + 1 == len(state.ruleset.phases)
    if last and state.ruleset.after_round:
        _run_reactions(state, state.ruleset.after_round)
    state.begun = False
    if last or state.phase + 1 == machine.first_phase:
        if machine.noted_for_round:
            _reset_noted(state, machine.noted_for_round)
        state.round += 1
        state.phase = machine.first_phase
    else:
        state.phase += 1


def _run_reactions(state: State, reactions: list[Reaction]) -> None:
    for function, per_player in reactions:
        for seat in state.seats if per_player else (None,):
            if state.doubts and seat in state.doubts.may_have_left:
                gaps.may_run(state, function, seat)
            else:
                state.code[function](state, seat)
    if state.owed or not state.seats:
        _tidy_up(state)


def _reset_noted(state: State, fields: list[NotedField]) -> None:
    """Resets the fields and piece parts that are noted for one phase or round to their defaults."""
    for of_player, field, defaults in fields:
        for seat, holder in enumerate(state.players if of_player else (state.game,)):
            if not defaults:
                holder[field.index] = state.machine.fast[field.initial or ""](state, seat)
                continue
            for piece in pieces_in(holder[field.index], field):
                for index, value in defaults:
                    piece[index] = value
