"""The phase interpreter: who is to move, and all that happens between moves."""

from bisect import bisect_left
from enum import Enum, auto
from typing import NamedTuple

from referee.engine.hidden import sources, tracking
from referee.engine.machine import BUGS, Bookkeeping, Machine, blame
from referee.engine.state import Ask, State, Values, pieces_in
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Phase, Reaction, Step
from referee.language.model.runtime import GameOver
from referee.language.model.terms import PASS
from referee.language.model.values import Message, Unseen, is_known
from referee.limits import IDLE_PHASES, STEPS

# What the engine spends on each move that is still owed, whenever one is made.
STEPS_AN_ASK = 40


class Work(Enum):
    """What the engine does by itself between two moves."""

    BEGIN = auto()
    END = auto()
    FIND_MOVERS = auto()


# Looking a member up is slow, and these are needed at every step.
_BEGIN, _END, _FIND_MOVERS = Work


class Offer(NamedTuple):
    """A kind of move that is open to a player: by an `ask`, by their step, or else at any time."""

    kind: MoveKind
    about: Values
    ask: Ask | None
    step: Step | None

    @property
    def rule(self) -> str | None:
        """The rule that governs the move."""
        return (self.step and self.step.rule) or self.kind.rule


class Foul(NamedTuple):
    """A move that a rule refuses, and the rule's words for why. It may name a value that `wasnt_there`."""

    rule: str | None
    message: Message
    wasnt_there: bool = False


def movers(state: State) -> list[int]:
    """Who can move now. The state must be settled, here and in `offers`."""
    in_turn = state.setting.ruleset.phases[state.phase].in_turn
    if state.owed:
        asked = [ask.seat for ask in state.owed]
        return list(dict.fromkeys(asked if in_turn else sorted(asked + state.to_move)))
    return state.to_move[:1] if in_turn else state.to_move


def offers(state: State, seat: int) -> list[Offer]:
    machine = state.setting.machine
    in_turn = machine.ruleset.phases[state.phase].in_turn
    if state.owed and ((asked := _asked(state, seat)) or in_turn):
        return asked
    if seat not in (state.to_move[:1] if in_turn else state.to_move):
        return []
    return machine.offers.get(key := (state.phase, state.steps[seat])) or _of_step(machine, *key)


def _asked(state: State, seat: int) -> list[Offer]:
    moves, asks = state.setting.ruleset.moves, [ask for ask in state.owed if ask.seat == seat]
    return [Offer(moves[name], about, ask, None) for ask in asks for name, about in ask.choices]


def _of_step(machine: Machine, phase: int, index: int) -> list[Offer]:
    step = machine.ruleset.phases[phase].steps[index]
    machine.offers[phase, index] = found = [
        Offer(machine.ruleset.moves[name], (), None, step) for name in step.moves
    ]
    return found


def any_time_offers(state: State, seat: int) -> list[Offer]:
    """Nobody waits for these, so they are no part of `offers`."""
    playing = state.ended is None and seat in state.seats
    return [Offer(kind, (), None, None) for kind in state.setting.machine.any_time if playing]


def apply(state: State, seat: int, offer: Offer, values: Values) -> None:
    """Carries out a move that has been judged legal."""
    kind, about, ask, step = offer
    if ask:
        _answer(state, ask)
    elif step and (not step.repeats or kind.name == PASS):
        skip(state, seat)
    if state.fuel != STEPS:
        state.refuel()
    tracked = kind.tracked and (state.has_unknowns or kind.counted)
    try:
        if tracked:
            values = sources.bring_in(state, seat, kind, about, values)
        if kind.apply:
            state.code[kind.apply](state, seat, about, values)
        if tracked and not is_known(values):
            sources.keep_apart(state, kind, values)
        if state.unsettled:
            tracking.close(state)
        for function, _per_player in () if kind.nobodys else state.setting.ruleset.after_move:
            state.code[function](state, seat)
    except GameOver as over:
        _end_game(state, over.rule)
    except BUGS as error:
        raise blame(error) from None
    if state.unsettled:
        tracking.close(state)


def _answer(state: State, ask: Ask) -> None:
    state.owed = [other for other in state.owed if other is not ask]
    state.given += STEPS_AN_ASK * len(state.owed)


def skip(state: State, seat: int) -> None:
    """Takes a player past their step."""
    steps = state.setting.ruleset.phases[state.phase].steps
    state.steps[seat] = index = state.steps[seat] + 1
    if index == len(steps):
        state.to_move = to_move = state.to_move[:]
        to_move.remove(seat)
    elif steps[index].guard:
        state.unsure = [*state.unsure, seat]


def due(state: State) -> Work | None:
    """The work for `advance`, unless a player is to move or the game is over."""
    if state.unsure and _undecided(state) is not None:
        return _FIND_MOVERS
    if state.to_move or state.owed or state.ended is not None:
        return None
    return _END if state.begun else _BEGIN


def advance(state: State, work: Work, fuel: int = STEPS) -> None:
    """Does the work that is `due`. All the work between two moves shares one budget of `fuel`."""
    if state.fuel != fuel:
        state.refuel(fuel)
    phase = state.setting.ruleset.phases[state.phase]
    try:
        if work is _BEGIN:
            _begin(state, phase)
        elif work is _END:
            _end(state, phase)
        else:
            _find_movers(state, phase)
    except GameOver as over:
        _end_game(state, over.rule)
    except BUGS as error:
        raise blame(error) from None
    if state.unsettled:
        tracking.close(state)


def settle(state: State) -> None:
    """Advances to the next decision, or to the end of the game."""
    count = 0
    while (state.unsure or not state.to_move) and (work := due(state)):
        advance(state, work, state.fuel if count else STEPS)
        if (count := count + 1) > IDLE_PHASES:
            raise idling(state)


def next_decision(state: State) -> State | None:
    """A copy that has advanced to the next decision or the end, or None if that needs an unknown value."""
    try:
        settle(state := state.copy())
    except Unseen:
        return None
    return state


def idling(state: State) -> RulesetError:
    message = _("the ruleset has a mistake: rounds go by with nobody to move, and no rule ends the game")
    return RulesetError([Mistake(message, state.current.place)])


def _undecided(state: State) -> int | None:
    """A player whose next step has a `when` to test. It is tested only once all before it is done."""
    if state.setting.ruleset.phases[state.phase].in_turn:
        return None if state.owed or (seat := state.to_move[0]) not in state.unsure else seat
    for seat in state.unsure:
        if not (state.owed and _asked(state, seat)):
            return seat
    return None


def _find_movers(state: State, phase: Phase) -> None:
    steps, code = phase.steps, state.code
    # These lists may be shared with a copy of the state.
    state.unsure, state.to_move = unsure, to_move = state.unsure[:], state.to_move[:]
    state.shared = {}
    try:
        while unsure and (seat := _undecided(state)) is not None:
            index = state.steps[seat]
            while index < len(steps) and (guard := steps[index].guard) and not code[guard](state, seat):
                index = steps[index].skip_to
            state.steps[seat] = index
            unsure.remove(seat)
            if index == len(steps):
                to_move.remove(seat)
    finally:
        state.shared = None


def _react(state: State, reactions: list[Reaction]) -> None:
    for function, per_player in reactions:
        for seat in state.seats if per_player else (None,):
            state.code[function](state, seat)


def _begin(state: State, phase: Phase) -> None:
    if phase.guard and not _is_played(state):
        _go_on(state)
        return
    state.begun = True
    if phase.start:
        _react(state, phase.start)
    _line_up(state, phase)


def _line_up(state: State, phase: Phase) -> None:
    """Puts every player at the phase's first step."""
    if phase.steps:
        seats = _from(state.code[phase.first](state, None), state.seats) if phase.first else state.seats
        state.to_move = seats = seats[:1] if phase.once else seats
        state.steps = [0] * len(state.steps)
        if phase.steps[0].guard:
            state.unsure = seats


def restart(state: State) -> None:
    """For a table that has changed before the phase's first move: works out afresh who is to move."""
    if state.current.can_restart:
        state.begun, state.to_move, state.unsure = False, [], []
    else:
        state.within_budget(lambda: _line_up(state, state.current))


def _from(first: int, seats: list[int]) -> list[int]:
    at = bisect_left(seats, first)
    return seats[at:] + seats[:at]


def turn_order(state: State, first: int | None = None) -> list[int]:
    """Clockwise from a player, or from whoever would begin the phase on this table."""
    if first is None:
        first = state.run(state.current.first, None) if state.current.first else 0
    return _from(first, state.seats)


def has_a_step(state: State, seat: int) -> bool | None:
    """Whether the phase would ask anything of the player on this table, if that can be told."""
    steps, index = state.current.steps, 0
    try:
        while index < len(steps) and (guard := steps[index].guard) and not state.run(guard, seat):
            index = steps[index].skip_to
    except Unseen:
        return None
    return index < len(steps)


def _end(state: State, phase: Phase) -> None:
    machine = state.setting.machine
    if phase.end:
        _react(state, phase.end)
    if machine.noted_for_phase:
        _forget(state, machine.noted_for_phase)
    last_round, phases = state.round + 1, machine.ruleset.phases
    _go_on(state)
    # The table never rests at a phase that isn't played, unless something is owed before it.
    while (
        phases[state.phase].guard and not state.owed and state.round <= last_round and not _is_played(state)
    ):
        _go_on(state)


def _is_played(state: State) -> bool:
    return state.current.guard is None or bool(state.code[state.current.guard](state, None))


def _go_on(state: State) -> None:
    """To the next phase, which may be that of the next round."""
    machine = state.setting.machine
    last = state.phase + 1 == len(machine.ruleset.phases)
    if last and machine.ruleset.after_round:
        _react(state, machine.ruleset.after_round)
    state.begun = False
    if last or state.phase + 1 == machine.first_phase:
        if machine.noted_for_round:
            _forget(state, machine.noted_for_round)
        state.round += 1
        state.phase = machine.first_phase
    else:
        state.phase += 1


def _end_game(state: State, rule: str) -> None:
    state.ended, state.begun = rule, False
    state.to_move, state.unsure, state.owed = [], [], []
    machine = state.setting.machine
    _forget(state, machine.noted_for_phase + machine.noted_for_round)


def _forget(state: State, noted: list[Bookkeeping]) -> None:
    machine = state.setting.machine
    for of_player, field, parts in noted:
        holders = state.players if of_player else (state.game,)
        if not parts:
            initial = machine.fast[field.initial or ""]
            for seat, holder in enumerate(holders):
                holder[field.index] = initial(state, seat)
            continue
        defaults = None
        for holder in holders:
            for piece in pieces_in(holder[field.index], field):
                for index, value in defaults or (defaults := machine.noted_defaults(field, piece, parts)):
                    piece[index] = value
