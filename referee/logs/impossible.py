"""Why there can be no such table as a position describes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.flow import Work
from referee.engine.forms import TooManyForms
from referee.engine.hidden import decks
from referee.engine.machine import BUGS, blame
from referee.engine.state import State
from referee.engine.trace import Trace
from referee.errors import RulesetError
from referee.i18n import ENGLISH, N_
from referee.language.model.ruleset import EndTest, Moment
from referee.language.model.types import NUMBER, PLAYER, TEXT, list_of
from referee.language.model.values import Fact, Message, Unseen, is_known
from referee.logs.notation.write import Writer
from referee.logs.position import Position, owes_text

_OUTCOMES = 50


class Objection(NamedTuple):
    """It is about the keys that it `reads`: those of one player, or with no `seat`, anybody's."""

    rule: str | None
    message: Message
    seat: int | None = None
    reads: Collection[str] = ()


def broken_rule(state: State) -> Objection | None:
    """The first rule about positions that the table breaks."""
    code, ruleset = state.setting.machine.fast, state.setting.ruleset
    for function, per_player in ruleset.positions:
        for seat in range(len(state.players)) if per_player else (None,):
            state.refuel()
            try:
                if code[function](state, seat) is not None:
                    (traced := state.copy()).watch(trace := Trace(ruleset))
                    traced.code[function](traced, seat)
                    rule, message = next((one.rule, one.broke) for one in trace.firings if one.broke)
                    return Objection(rule, message, seat, ruleset.rules[rule].reads)
            except Unseen:
                pass
            except BUGS as error:
                raise blame(error) from None
    return None


def beyond_the_box(state: State, unknown_too: bool = True) -> Objection | None:
    for deck in state.setting.ruleset.decks.values():
        state.refuel()
        with suppress(Unseen):
            if deck.listed and (surplus := decks.surplus(state, deck)):
                reads = state.setting.ruleset.rules[deck.rule].reads
                if is_known(surplus):
                    message = N_("it has more than the box does: {cards} too many")
                    return Objection(
                        deck.rule,
                        Message(message, (Fact("cards", list_of(deck.type), surplus),)),
                        None,
                        reads,
                    )
                if unknown_too:
                    message = N_("with those that it leaves unknown, it has {count} more than the whole box")
                    return Objection(
                        deck.rule, Message(message, (Fact("count", NUMBER, len(surplus)),)), None, reads
                    )
    return None


def wrongly_owed(state: State, position: Position) -> Objection | None:
    """A move in `owes` must come up in this phase, be about what is on the table, and have an answer."""
    # Each is answered in turn on a copy, so that nothing is owed twice.
    trial, index = state.copy(), 0
    for seat, choices in state.owed if position.owes else ():
        facts = (
            Fact("player", PLAYER, seat),
            Fact("move", TEXT, owes_text(Writer(state.setting, ENGLISH), choices)),
        )
        if index >= len(trial.owed) or trial.owed[index].seat != seat:
            break
        if seat not in position.owes:
            index += 1
            continue
        offers = [offer for offer in flow.offers(trial, seat) if offer.ask is trial.owed[index]]
        if any(offer.kind.name not in state.current.offers for offer in offers):
            return Objection(None, Message(N_("{player} can't owe '{move}' in this phase"), facts))
        try:
            for offer in offers:
                if offer.kind.owed and (message := trial.run(offer.kind.owed, seat, *offer.about)):
                    return Objection(None, message)
            answers = [
                (offer, values) for offer in offers for values in judge.legal(trial, seat, offer, most=1)
            ]
            if answers:
                flow.apply(trial, seat, *answers[0])
            else:
                index += 1
        except (Unseen, TooManyForms):
            break
        except RulesetError:
            # A rule that fails here has met a table that play never makes.
            return Objection(
                None, Message(N_("{player} owes '{move}', and nothing on this table calls for that"), facts)
            )
    return None


def wrongly_to_move(state: State, position: Position) -> Objection | None:
    """A player whose `step` is given is taken to be there."""
    if position.to_move is None or state.owed or position.steps or state.current.once:
        return None
    phase, listed = state.current, position.to_move
    rule = phase.steps[0].rule if phase.steps else None
    idle = [seat for seat in listed if flow.has_a_step(state, seat) is False]
    # In turn, a player's `when` isn't tested until those before them are through.
    if idle and (idle == listed or not phase.in_turn):
        message = N_("'to-move' has {player}, who has nothing to do in this phase")
        return Objection(rule, Message(message, (Fact("player", PLAYER, idle[0]),)))
    for seat in () if listed else state.seats:
        with suppress(Unseen, RulesetError):
            if flow.has_a_step(state, seat) and _moving_shows(state, seat):
                message = N_("'to-move' lacks {player}, who has yet to move in this phase")
                return Objection(rule, Message(message, (Fact("player", PLAYER, seat),)))
    if not phase.in_turn:
        return None
    with suppress(Unseen):
        order = flow.turn_order(state, None if phase.keeps_order or not listed else listed[0])
        order = order[order.index(listed[0]) :] if listed else []
        must = [
            seat for seat in order if seat in listed or (phase.keeps_order and flow.has_a_step(state, seat))
        ]
        if must != listed:
            message = N_(
                "'to-move' lists all who have yet to take their turn in this phase, in order: {players}"
            )
            return Objection(rule, Message(message, (Fact("players", list_of(PLAYER), order),)))
    return None


def _moving_shows(state: State, seat: int) -> bool:
    """Whether each kind of move that the phase asks for would leave the player with no call to move."""

    def outcomes(table: State) -> Iterator[State]:
        if flow.due(table) is Work.FIND_MOVERS:
            flow.advance(table, Work.FIND_MOVERS)
        if table.owed or seat not in table.to_move:
            yield table
            return
        for offer in flow.offers(table, seat):
            for values in judge.legal(table, seat, offer, most=1):
                with suppress(Unseen):
                    flow.apply(trial := table.copy(), seat, offer, values)
                    yield from outcomes(trial)

    alone = state.copy()
    alone.to_move, alone.unsure = [seat], [seat]
    tables = list(islice(outcomes(alone), _OUTCOMES))
    return 0 < len(tables) < _OUTCOMES and all(flow.has_a_step(table, seat) is False for table in tables)


def already_over(state: State) -> Objection | None:
    """Where a rule would have ended the game before play got here."""
    moment = Moment(state.phase, state.begun or bool(state.owed))
    for test in state.setting.ruleset.end_tests if state.ended is None else ():
        if moment in test.settled and state.round >= test.from_round:
            round_ = max(1, state.round - test.settled[moment])
            fresh = State.new(state.setting)
            if _holds(state, test, round_, test.for_all) and _holds(fresh, test, 1) is False:
                # In round 1 the rule has yet to be tested, but nothing can have made it hold either.
                message = Message(
                    N_("the game is over, so play can't be going on; to score it, say 'phase: over'")
                )
                return Objection(test.rule, message, None, state.setting.ruleset.rules[test.rule].reads)
    return None


def ending_rule(state: State, named: str | None) -> str:
    """For a table that is said to be over: the rule that may have ended the game, or "" if none can have."""
    tests = sorted(
        state.setting.ruleset.end_tests, key=lambda test: state.setting.ruleset.endings.index(test.rule)
    )
    held = {id(test): _holds(state, test, state.round) for test in tests}
    possible = [test.rule for sure in (True, None) for test in tests if held[id(test)] is sure]
    return named if named and named in possible else next(iter(possible), "")


def _holds(state: State, test: EndTest, round_: int, for_all: bool = False) -> bool | None:
    """None if it can't be told."""
    then = state.copy()
    then.round, then.ended, then.phase = round_, None, state.phase if test.phase is None else test.phase
    seats = state.seats if state.ended is None else range(len(state.players))
    with suppress(Unseen, RulesetError):
        if test.holds:
            return (all if for_all else any)(then.run(test.holds, seat) for seat in seats)
    return None
