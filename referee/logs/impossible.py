"""Checks whether the table that a position describes could exist, and if not, says why.

A check that meets an unknown value finds nothing wrong.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from referee.engine import decks, flow, hidden, judge
from referee.engine.flow import Transition
from referee.engine.forms import TooManyForms
from referee.engine.state import State
from referee.engine.table import OwedMove
from referee.engine.trace import Trace
from referee.errors import RulesetError
from referee.i18n import ENGLISH, N_
from referee.language.model.ruleset import EndTest, Moment, Reaction
from referee.language.model.types import NUMBER, PLAYER, TEXT, list_of
from referee.language.model.values import Fact, Message, Unseen, is_forgotten, is_known, unknowns_in
from referee.logs.notation.write import Writer
from referee.logs.position import AFTER_A_GAP, AS_IS, Position, format_owed, write_position

_MOST_OUTCOMES = 50
_NO_CAUSE = N_("{player} owes '{move}', and nothing on this table calls for that")


class Impossibility(NamedTuple):
    """Why a table can't exist. `reads` names the fields involved, and `seat` their owner, if just one."""

    rule: str | None
    message: Message
    seat: int | None = None
    reads: Collection[str] = ()


def _suppose(question: Callable[..., bool], *arguments: Any) -> bool | None:
    """Answers a question about a moment or a table that play didn't reach, or gives None if it can't."""
    # A correct rule may fail on such a table, which mustn't change the verdict.
    with suppress(RulesetError), suppress(Unseen):
        return question(*arguments)
    return None


def find_impossibility(state: State, position: Position | None = None) -> Impossibility | None:
    """Finds why play can't have led to a table, or to the `to-move` and `owes` that a position gave it."""
    if position and (position.as_is or position.after_a_gap):
        return find_wrongly_owed(state, position)
    found = find_broken_rule(state) or find_surplus_cards(state)
    if position and not found:
        found = find_wrongly_owed(state, position) or _find_wrongly_to_move(state, position)
    return found or find_missed_ending(state) or find_unreachable(state)


def printed_position(state: State) -> dict[str, Any]:
    """Writes a table as a position that a log can start from, even if it would be refused when typed."""
    position = write_position(state := hidden.with_certain_values(state))
    optional = [holder[field.index] for _seat, field, holder in state.fields() if field.type.core.optional]
    if any(map(is_forgotten, unknowns_in(optional))):
        return {AFTER_A_GAP: True} | position
    try:
        is_refused = bool(find_impossibility(state.copy()))
    except Unseen:
        is_refused = False
    except RulesetError:
        is_refused = True
    return {AS_IS: True} | position if is_refused else position


def find_broken_rule(state: State) -> Impossibility | None:
    """Finds a rule about what a table can hold that this one breaks."""
    return _first_broken(state, state.ruleset.positions)


def find_unreachable(state: State) -> Impossibility | None:
    """Finds a rule about what play can reach that the table breaks. A game may end anywhere, though."""
    return _first_broken(state, state.ruleset.inferred_positions) if state.ended is None else None


def _first_broken(state: State, rules: list[Reaction]) -> Impossibility | None:
    ruleset = state.ruleset
    for function, per_player in rules:
        for seat in state.seats if per_player else (None,):
            if state.run_or(None, function, seat) is not None:
                (traced := state.copy()).set_trace(trace := Trace(ruleset))
                traced.within_budget(traced.code[function], traced, seat)
                rule, message = next((one.rule, one.broke) for one in trace.firings if one.broke)
                return Impossibility(rule, message, seat, ruleset.rules[rule].reads)
    return None


def find_surplus_cards(state: State, unknown_too: bool = True) -> Impossibility | None:
    """Finds a deck with more cards on the table than it contains. `unknown_too` counts unknown cards."""
    for deck in state.ruleset.decks.values():
        with suppress(Unseen):
            surplus = state.within_budget(decks.surplus, state, deck) if deck.listed else []
            if not surplus or not (unknown_too or is_known(surplus)):
                continue
            if is_known(surplus):
                text = N_("it has more than the box does: {cards} too many")
                fact = Fact("cards", list_of(deck.type), surplus)
            else:
                text = N_("with those that it leaves unknown, it has {count} more than the whole box")
                fact = Fact("count", NUMBER, len(surplus))
            return Impossibility(
                deck.rule, Message(text, (fact,)), None, state.ruleset.rules[deck.rule].reads
            )
    return None


def find_wrongly_owed(state: State, position: Position) -> Impossibility | None:
    """Finds a move in `owes` that doesn't come up in this phase, or isn't about what is on the table."""
    with suppress(Unseen):
        return _wrongly_owed(state, position.owes) if position.owes else None
    return None


def _wrongly_owed(state: State, seats: Collection[int]) -> Impossibility | None:
    for seat, choices in (owed for owed in state.owed if owed.seat in seats):
        for name, about in choices:
            if (test := state.ruleset.moves[name].owed) and (message := state.run(test, seat, *about)):
                return Impossibility(None, message)
    # Play each owed move in turn on a copy, to catch the same thing being owed twice.
    trial, index = state.copy(), 0
    for seat, choices in state.owed:
        if index >= len(trial.owed) or trial.owed[index].seat != seat:
            break
        if seat not in seats:
            index += 1
            continue
        move = format_owed(Writer(state.setting, ENGLISH), choices)
        facts = Fact("player", PLAYER, seat), Fact("move", TEXT, move)
        offers = [offer for offer in flow.offers(trial, seat) if offer.owed_move is trial.owed[index]]
        if any(offer.kind.name not in state.current_phase.offers for offer in offers):
            return Impossibility(None, Message(N_("{player} can't owe '{move}' in this phase"), facts))
        try:
            answers = [(one, form) for one in offers for form in judge.legal_values(trial, seat, one, most=1)]
            if not answers:
                index += 1
                continue
            twins = [one for one in trial.owed[index + 1 :] if _is_twin(one, trial.owed[index])]
            flow.apply(trial, seat, *answers[0])
            if any(all(twin is not one for one in trial.owed) for twin in twins):
                return Impossibility(None, Message(_NO_CAUSE, facts))
        except TooManyForms:
            break
        except RulesetError:
            # If a rule fails here, the position is one that real play never produces.
            return Impossibility(None, Message(_NO_CAUSE, facts))
    return None


def _is_twin(one: OwedMove, other: OwedMove) -> bool:
    """Whether two owed moves are about the very same things, so that the second lapses with the first."""
    mine, theirs = ([(name, *map(id, about)) for name, about in owed.choices] for owed in (one, other))
    return one.seat == other.seat and mine == theirs


def _find_wrongly_to_move(state: State, position: Position) -> Impossibility | None:
    """Finds a player who is extra, missing or out of order in `to-move`. Skipped if a `step` is given."""
    if position.to_move is None or state.owed or position.steps or state.current_phase.once:
        return None
    phase, listed = state.current_phase, position.to_move
    rule = phase.steps[0].rule if phase.steps else None
    idle = [seat for seat in listed if flow.has_a_step(state, seat) is False]
    # In a turn-based phase, a player's `when` isn't tested until the earlier players have finished.
    if idle and (idle == listed or not phase.in_turn):
        text = N_("'to-move' has {player}, who has nothing to do in this phase")
        return Impossibility(rule, Message(text, (Fact("player", PLAYER, idle[0]),)))
    for seat in () if listed else state.seats:
        if _suppose(_has_yet_to_move, state, seat):
            text = N_("'to-move' lacks {player}, who has yet to move in this phase")
            return Impossibility(rule, Message(text, (Fact("player", PLAYER, seat),)))
    if not (phase.in_turn and listed):
        return None
    with suppress(Unseen):
        order = flow.turn_order(state, None if phase.keeps_order else listed[0])
        order = order[order.index(listed[0]) :]
        due = [one for one in order if one in listed or (phase.keeps_order and flow.has_a_step(state, one))]
        if due != listed:
            text = N_(
                "'to-move' lists all who have yet to take their turn in this phase, in order: {players}"
            )
            return Impossibility(rule, Message(text, (Fact("players", list_of(PLAYER), order),)))
    return None


def _has_yet_to_move(state: State, seat: int) -> bool:
    """Whether the phase asks the player for a move, and would no longer do so after any kind of move."""

    def outcomes(table: State) -> Iterator[State]:
        if flow.next_transition(table) is Transition.FIND_MOVERS:
            flow.advance(table, Transition.FIND_MOVERS)
        if table.owed or seat not in table.to_move:
            yield table
            return
        for offer in flow.offers(table, seat):
            for values in judge.legal_values(table, seat, offer, most=1):
                # Skip a move that needs an unknown value, and decide from the other moves.
                with suppress(Unseen):
                    flow.apply(trial := table.copy(), seat, offer, values)
                    yield from outcomes(trial)

    if not flow.has_a_step(state, seat):
        return False
    alone = state.copy()
    alone.to_move, alone.unsure = [seat], [seat]
    tables = list(islice(outcomes(alone), _MOST_OUTCOMES))
    return 0 < len(tables) < _MOST_OUTCOMES and all(flow.has_a_step(one, seat) is False for one in tables)


def find_missed_ending(state: State) -> Impossibility | None:
    """Finds a rule that would have ended the game before play got here."""
    ruleset, moment = state.ruleset, Moment(state.phase, state.begun or bool(state.owed))
    for test in ruleset.end_tests if state.ended is None else ():
        if moment in test.settled and state.round >= test.from_round:
            # In round 1 the rule hasn't been tested yet, but play can't have made it true yet either.
            round_, fresh = max(1, state.round - test.settled[moment]), State.new(state.setting)
            if _ends(state, test, round_, test.for_all) and _ends(fresh, test, 1) is False:
                text = N_("the game is over, so play can't be going on; to score it, say 'phase: over'")
                return Impossibility(test.rule, Message(text), None, ruleset.rules[test.rule].reads)
    return None


def ending_rule(state: State, named: str | None, round_: int | None = None) -> str:
    """The rule that may have ended a game that is said to be over, or "" if no rule can have."""
    ruleset = state.ruleset
    tests = sorted(ruleset.end_tests, key=lambda test: ruleset.endings.index(test.rule))
    answers = [(test.rule, _ends(state, test, state.round if round_ is None else round_)) for test in tests]
    sure = [rule for rule, answer in answers if answer]
    possible = [rule for rule, answer in answers if answer is not False]
    return named if named and named in possible else next(iter(sure or possible), "")


def _ends(state: State, test: EndTest, round_: int, for_all: bool = False) -> bool | None:
    """Whether a rule would end the game, were it tested on this table in that round. None if unknown."""
    if not test.holds:
        return None
    then = state.copy()
    then.round, then.ended, then.phase = round_, None, state.phase if test.phase is None else test.phase
    seats = state.seats if state.ended is None else range(len(state.players))
    return _suppose(all if for_all else any, (then.run(test.holds, seat) for seat in seats))
