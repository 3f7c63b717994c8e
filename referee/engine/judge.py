"""The one judge: whether a move is legal, which moves are, and what a random draw may be."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from random import Random

from referee.engine import forms, sources
from referee.engine.flow import any_time_offers, movers, offers
from referee.engine.lots import NoDeal
from referee.engine.machine import BUGS, as_ruleset_error
from referee.engine.state import State
from referee.engine.table import Foul, Offer, RemarkKind, Values
from referee.engine.trace import Trace
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Ruleset
from referee.language.model.runtime import known, without
from referee.language.model.values import Unknown, Unseen, forgotten, identical, is_known, unknowns_in
from referee.limits import STEPS

# A player's seat, the offer that they answer, and the move's values.
Play = tuple[int, Offer, Values]

_DRAW_TRIES = 2_000
_STEPS_A_DRAWN_VALUE = 50
_STEPS_A_CANDIDATE = 5_000


# ---- One move


def find_offer(state: State, seat: int, kind: MoveKind, values: Values) -> Offer | None:
    """The open offer that a move answers, or None. For an owed move, the given values must match too."""
    for offer in offers(state, seat):
        if offer.kind is kind and (not offer.about or _names_subject(state, seat, offer, values)):
            return offer
    for offer in any_time_offers(state, seat) if kind.any_time else ():
        if offer.kind is kind:
            return offer
    return None


def _names_subject(state: State, seat: int, offer: Offer, values: Values) -> bool:
    given = offer.kind.given_slots
    return all(identical(values[at], state.run(slot.source, seat, offer.about)) for at, slot in given)


def matching_plays(state: State, seat: int | None, parses: list[tuple[MoveKind, Values]]) -> list[Play]:
    """The first parse that is open to `seat`, or if that is None, to each player who can move.

    A move that is made for the table, and not by a player, may be written under any player's name.
    """
    found, seats = [], movers(state) if seat is None or parses[0][0].for_the_table else [seat]
    for mover in state.seats if seat is None and parses[0][0].any_time else seats:
        for kind, values in parses:
            if offer := find_offer(state, mover, kind, values):
                found.append((mover, offer, values))
                break
    for mover in () if found or not state.owed else seats:
        for kind, values in parses:
            found += [(mover, offer, values) for offer in _offer_about_unknown(state, mover, kind, values)]
    return found


def _offer_about_unknown(state: State, seat: int, kind: MoveKind, values: Values) -> list[Offer]:
    """The one owed move that a line can be for, where it has a `?` for what the move is about.

    Raises Unseen if it could be for several, or for one that is owed about an unknown value.
    """
    fitting, unknowns = [], list[Unknown]()
    for offer in (offer for offer in offers(state, seat) if offer.kind is kind):
        pairs = [(state.run(slot.source, seat, offer.about), values[at]) for at, slot in kind.given_slots]
        if all(not is_known(pair) or identical(*pair) for pair in pairs):
            fitting.append(offer)
            unknowns += unknowns_in([held for held, _written in pairs])
    if unknowns or len(fitting) > 1:
        raise Unseen(unknowns[0] if unknowns else forgotten(Unknown()))
    return fitting


def judge(state: State, seat: int, offer: Offer, values: Values, from_sources: bool = False) -> Foul | None:
    """The move's foul, or None if it is legal. Changes nothing; raises Unseen where an unknown decides it.

    `from_sources` says that the values came from their slots' sources, so that check may be skipped.
    """
    if state.fuel != STEPS:
        state.refuel()
    try:
        return _judge(state, seat, offer, values, from_sources)
    except BUGS as error:
        raise as_ruleset_error(error) from None


def is_surely_legal(state: State, seat: int, offer: Offer, values: Values) -> bool:
    """Whether the move is legal whatever the unknown values are, or is a draw that has yet to be made."""
    if is_undrawn(offer.kind, values):
        return True
    try:
        foul = judge(state := state.copy(), seat, offer, values)
    except Unseen:
        return False
    return not foul and all(remark.what is not RemarkKind.UNJUDGED for remark in state.remarks)


def judge_anywhere(state: State, seat: int, kind: MoveKind, values: Values) -> Foul | None:
    """The foul that a move would be on any table, or None."""
    if kind.check_anywhere:
        (state := state.copy()).set_trace(trace := Trace(state.ruleset))
        with suppress(Unseen):
            if state.within_budget(state.code[kind.check_anywhere], state, seat, (), values):
                return next(Foul(one.rule, one.broke) for one in reversed(trace.firings) if one.broke)
    return None


def _judge(state: State, seat: int, offer: Offer, values: Values, from_sources: bool) -> Foul | None:
    kind = offer.kind
    try:
        broken = kind.check and state.code[kind.check](state, seat, offer.about, values)
    except NoDeal as error:
        return sources.no_deal_foul(state, kind, error)
    except Unseen:
        # A value that its source can't give is a foul, whatever the unknown values are.
        if kind.has_sources and (foul := sources.check_values(state, seat, offer, values)):
            return foul
        raise
    if broken:
        foul = _broken_rule(state, seat, offer, values)
        return _with_sources(state, seat, offer, values, foul) if kind.has_sources else foul
    is_sure = not kind.has_sources or (from_sources and not (kind.uses_a_deck or state.has_unknowns))
    return None if is_sure else sources.check_values(state, seat, offer, values)


def _broken_rule(state: State, seat: int, offer: Offer, values: Values) -> Foul:
    """The foul of a move that failed its check. Only traced code builds the message, so it may rerun."""
    trace = state.trace
    if trace is None:
        state = state.copy()
        state.set_trace(trace := Trace(state.ruleset))
        state.fuel = STEPS
        state.code[offer.kind.check or ""](state, seat, offer.about, values)
    return next(Foul(firing.rule, firing.broke) for firing in reversed(trace.firings) if firing.broke)


def _with_sources(state: State, seat: int, offer: Offer, values: Values, foul: Foul) -> Foul:
    """The foul to report for a move that breaks a rule, and may also name a value that its source lacks."""
    try:
        other = sources.check_values(state, seat, offer, values)
    except Unseen:
        other = None
    except BUGS:
        # A source needn't work for values that a rule refuses, and a foul is never blamed on the ruleset.
        return foul
    if other and _is_earlier_deck_rule(state.ruleset, other.rule, foul.rule):
        return other
    return foul._replace(wasnt_there=bool(other and other.wasnt_there))


def _is_earlier_deck_rule(ruleset: Ruleset, rule: str | None, other: str | None) -> bool:
    """Whether `rule` belongs to a deck and is declared before `other`."""
    if rule == other or all(deck.rule != rule for deck in ruleset.decks.values()):
        return False
    return next(name for name in ruleset.rules if name in (rule, other)) == rule


# ---- Legal moves


def legal_values(
    state: State, seat: int, offer: Offer, among: list[Values] | None = None, most: int | None = None
) -> list[Values]:
    """The legal forms of the move, up to `most`. Includes any whose legality depends on an unknown."""
    if among is None:
        if not most and (listed := _list_at_once(state, seat, offer)) is not None:
            return listed
        among = forms.candidates(state, seat, offer, sized=True)
    if offer.kind.uses_a_deck and sources.has_nothing_to_draw(state, offer.kind):
        return []
    if not offer.kind.check:
        return among[:most]
    # Trying many moves may take longer than making one.
    state.refuel(STEPS + _STEPS_A_CANDIDATE * (len(among) - 1))
    found, waiting = [], iter(among)
    while (values := _next_legal(state, seat, offer, waiting)) is not None:
        found.append(values)
        if len(found) == most:
            break
    if state.fuel > STEPS:
        state.refuel()
    return found


def first_legal(state: State, seat: int, offer: Offer, among: Iterator[Values]) -> Values | None:
    """The first form in `among` that `legal_moves` would list, or None."""
    if offer.kind.uses_a_deck and sources.has_nothing_to_draw(state, offer.kind):
        return None
    if state.fuel != STEPS:
        state.refuel()
    if offer.owed_move:
        among = filter(partial(_answers_this_offer, state, seat, offer), among)
    return _next_legal(state, seat, offer, among)


def _next_legal(state: State, seat: int, offer: Offer, among: Iterator[Values]) -> Values | None:
    if not (finders := state.machine.finders.get(offer.kind.name)):
        return next(among, None)
    remarks = len(state.remarks)
    while True:
        try:
            found: Values | None = state.machine.fast[finders.first](state, seat, offer.about, among)
            return found
        except NoDeal:
            continue
        except BUGS as error:
            raise as_ruleset_error(error) from None
        finally:
            del state.remarks[remarks:]


def _list_at_once(state: State, seat: int, offer: Offer) -> list[Values] | None:
    """The legal ways to make the move, where the compiler has a function that finds them all."""
    finders = state.machine.finders.get(offer.kind.name)
    if not (finders and finders.every):
        return None
    choices, remarks = forms.slot_choices(state, seat, offer, sized=True), len(state.remarks)
    every = state.machine.fast[finders.every]
    found: list[Values] | None = forms.try_shortcut(state, every, seat, offer.about, choices)
    del state.remarks[remarks:]
    return found


def legal_moves(state: State, seats: Iterable[int] | None = None, any_time: bool = False) -> list[Play]:
    """Every legal move of the players, or of all who are to move. A random draw is one move.

    Moves that can be made at any time are listed only if `any_time` is set, and come last.
    """
    return [(seat, offer, one) for seat, offer, ways in legal_ways(state, seats, any_time) for one in ways]


def legal_ways(
    state: State, seats: Iterable[int] | None = None, any_time: bool = False
) -> list[tuple[int, Offer, list[Values]]]:
    """The `legal_moves`, grouped by offer."""
    found, listed = [], None if seats is None else list(seats)
    for seat in movers(state) if listed is None else listed:
        for offer in offers(state, seat):
            ways = legal_values(state, seat, offer)
            if offer.owed_move:
                ways = [values for values in ways if _answers_this_offer(state, seat, offer, values)]
            found.append((seat, offer, ways))
    if any_time and state.machine.any_time:
        for seat in state.seats if listed is None else listed:
            found += [(seat, one, legal_values(state, seat, one)) for one in any_time_offers(state, seat)]
    return found


def try_legal(
    state: State, seat: int, offer: Offer, among: list[Values] | None = None, most: int | None = None
) -> list[Values] | None:
    """Like `legal_values`, but None where they are too many to list, or rest on an unknown."""
    try:
        return legal_values(state, seat, offer, among, most)
    except (Unseen, forms.TooManyForms):
        return None


def try_legal_moves(
    state: State, seats: Iterable[int] | None = None, any_time: bool = False
) -> list[Play] | None:
    """Like `legal_moves`, but None where they can't be listed: they are too many, or rest on an unknown."""
    try:
        return legal_moves(state, seats, any_time)
    except (Unseen, forms.TooManyForms):
        return None


def _answers_this_offer(state: State, seat: int, offer: Offer, values: Values) -> bool:
    """Whether these values would be matched to this offer. If two owed moves fit, the first is taken."""
    if sum(name == offer.kind.name for owed in state.owed for name, _about in owed.choices) < 2:
        return True
    first = find_offer(state, seat, offer.kind, values)
    return first is not None and first.owed_move is offer.owed_move and first.about is offer.about


# ---- Random draws


def is_undrawn(kind: MoveKind, values: Values) -> bool:
    """Whether the move is a random draw that has yet to be made."""
    return bool(kind.random_slots) and not is_known([values[at] for at in kind.random_slots])


def draw(state: State, seat: int, offer: Offer, values: Values, random: Random) -> Values:
    """Draws the move's random values, retrying until the move is legal or the tries run out."""
    slots, pools = offer.kind.slots, {}
    for at in offer.kind.random_slots:
        count = len(values[at]) if slots[at].count and type(values[at]) is list else 1
        pools[at] = sources.pool(state, seat, offer.about, slots[at], values, count)
    drawn, spent = list(values), 0
    for _try in range(_DRAW_TRIES):
        for at, pool in pools.items():
            many, repeats = slots[at].type.is_list, slots[at].repeats
            wanted = values[at] if many and type(values[at]) is list else [values[at]]
            given = known(wanted)
            count = len(wanted) - len(given)
            left = without(pool, given) if given and not repeats else pool
            if len(left) < (min(1, count) if repeats else count):
                message = _("the ruleset has a mistake: this move must draw more than there is left to draw")
                raise RulesetError([Mistake(message, offer.kind.place)])
            picked = given + (random.choices(left, k=count) if repeats else random.sample(left, count))
            drawn[at] = picked if many else picked[0]
            spent += _STEPS_A_DRAWN_VALUE * count
        state.refuel()
        is_legal = _next_legal(state, seat, offer, iter([tuple(drawn)])) is not None
        if is_legal or (spent := spent + STEPS - state.fuel) > STEPS:
            break
    return tuple(drawn)
