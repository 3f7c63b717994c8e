"""The one judge: whether a move is legal, which moves are, and what a random draw may be."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from random import Random

from referee.engine import forms, supply
from referee.engine.flow import Foul, Offer, any_time_offers, movers, offers
from referee.engine.hidden.lots import NoDeal
from referee.engine.machine import BUGS, blame
from referee.engine.state import State, Values
from referee.engine.trace import Trace
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import GIVEN, MoveKind, Ruleset
from referee.language.model.runtime import known, without
from referee.language.model.values import Unseen, identical, is_known
from referee.limits import STEPS

# A player's seat, the offer that they answer, and the move's values.
Play = tuple[int, Offer, Values]

_DRAW_TRIES = 2_000
_STEPS_A_CANDIDATE = 5_000


def find_offer(state: State, seat: int, kind: MoveKind, values: Values) -> Offer | None:
    """The offer that a move answers, if its kind is open to the player and it names what was asked about."""
    for offer in offers(state, seat):
        if offer.kind is kind and (not offer.about or _names(state, seat, offer, values)):
            return offer
    for offer in any_time_offers(state, seat) if kind.any_time else ():
        if offer.kind is kind:
            return offer
    return None


def _names(state: State, seat: int, offer: Offer, values: Values) -> bool:
    return all(
        identical(value, state.run(slot.source, seat, offer.about))
        for slot, value in zip(offer.kind.slots, values, strict=True)
        if slot.supply is GIVEN
    )


def openings(state: State, seat: int | None, parses: list[tuple[MoveKind, Values]]) -> list[Play]:
    """For the player, or for each who is to move, the first parse of a text that is open to them.

    A move that is nobody's may have any name before it.
    """
    found, seats = [], movers(state) if seat is None or parses[0][0].nobodys else [seat]
    for mover in state.seats if seat is None and parses[0][0].any_time else seats:
        for kind, values in parses:
            if offer := find_offer(state, mover, kind, values):
                found.append((mover, offer, values))
                break
    return found


def judge(state: State, seat: int, offer: Offer, values: Values, from_sources: bool = False) -> Foul | None:
    """Changes nothing. Raises Unseen where the answer rests on an unknown value.

    Values that were taken `from_sources` needn't be held to them again.
    """
    kind = offer.kind
    if state.fuel != STEPS:
        state.refuel()
    try:
        try:
            broken = kind.check and state.code[kind.check](state, seat, offer.about, values)
        except NoDeal as error:
            return supply.no_deal(state, kind, error)
        except Unseen:
            # A value that can't have been there is a foul, whatever the rest were.
            if kind.sourced and (stray := supply.stray(state, seat, offer, values)):
                return stray
            raise
        if not broken:
            is_sure = not kind.sourced or (from_sources and not (kind.counted or state.has_unknowns))
            return None if is_sure else supply.stray(state, seat, offer, values)
        foul = _foul(state, seat, offer, values)
    except BUGS as error:
        raise blame(error) from None
    stray = None
    with suppress(Unseen, *BUGS):
        stray = supply.stray(state, seat, offer, values) if kind.sourced else None
    if stray and _is_a_decks_and_earlier(state.setting.ruleset, stray.rule, foul.rule):
        return stray
    return foul._replace(wasnt_there=bool(stray and stray.wasnt_there))


def _is_a_decks_and_earlier(ruleset: Ruleset, rule: str | None, other: str | None) -> bool:
    """A deck's rule has no `require`, but takes its turn among those that have."""
    if rule == other or all(deck.rule != rule for deck in ruleset.decks.values()):
        return False
    return next(name for name in ruleset.rules if name in (rule, other)) == rule


def _foul(state: State, seat: int, offer: Offer, values: Values) -> Foul:
    """Only the traced program words a foul, so a state that isn't being traced is judged again."""
    trace = state.trace
    if trace is None:
        state = state.copy()
        state.watch(trace := Trace(state.setting.ruleset))
        state.fuel = STEPS
        state.code[offer.kind.check or ""](state, seat, offer.about, values)
    firing = next(firing for firing in reversed(trace.firings) if firing.broke)
    assert firing.broke
    return Foul(firing.rule, firing.broke)


def legal(
    state: State, seat: int, offer: Offer, among: list[Values] | None = None, most: int | None = None
) -> list[Values]:
    """The legal ways to make the move, up to `most`. One that rests on an unknown value is included."""
    kind, machine = offer.kind, state.setting.machine
    if among is None:
        if not most and (listed := _listed(state, seat, offer)) is not None:
            return listed
        among = machine.listings.get(kind.name) or forms.candidates(state, seat, offer, sized=True)
    if kind.counted and supply.has_nothing_to_draw(state, kind):
        return []
    if not kind.check:
        return among[:most]
    # Trying many moves may take longer than making one.
    if state.fuel != (fuel := STEPS + _STEPS_A_CANDIDATE * (len(among) - 1)):
        state.refuel(fuel)
    found: list[Values] = []
    waiting = iter(among)
    while (not most or len(found) < most) and (
        values := _next_legal(state, seat, offer, waiting)
    ) is not None:
        found.append(values)
    if state.fuel > STEPS:
        state.refuel()
    return found


def first_legal(state: State, seat: int, offer: Offer, among: Iterator[Values]) -> Values | None:
    """The first of a few forms that `legal_moves` would have."""
    if offer.kind.counted and supply.has_nothing_to_draw(state, offer.kind):
        return None
    if state.fuel != STEPS:
        state.refuel()
    if offer.ask:
        among = filter(partial(_is_as_read, state, seat, offer), among)
    return _next_legal(state, seat, offer, among)


def _next_legal(state: State, seat: int, offer: Offer, among: Iterator[Values]) -> Values | None:
    machine, remarks = state.setting.machine, len(state.remarks)
    if not (finders := machine.finders.get(offer.kind.name)):
        return next(among, None)
    while True:
        try:
            found: Values | None = machine.fast[finders.first](state, seat, offer.about, among)
            return found
        except NoDeal:
            continue
        except BUGS as error:
            raise blame(error) from None
        finally:
            if state.remarks:
                del state.remarks[remarks:]


def _listed(state: State, seat: int, offer: Offer) -> list[Values] | None:
    """In one go, where the rules allow. Whatever that trips on is left to the judging of each form."""
    machine = state.setting.machine
    if not ((finders := machine.finders.get(offer.kind.name)) and finders.every):
        return None
    choices, remarks = forms.choices(state, seat, offer, sized=True), len(state.remarks)
    state.refuel()
    try:
        found: list[Values] | None = machine.fast[finders.every](state, seat, offer.about, choices)
    except (Unseen, NoDeal, *BUGS):
        found = None
    if state.remarks:
        del state.remarks[remarks:]
    return found


def legal_moves(state: State, seats: Iterable[int] | None = None, any_time: bool = False) -> list[Play]:
    """Every legal move of the players, or of all who are to move. A random draw is one move.

    Those that can be made at `any_time` are listed only if asked for, and come last.
    """
    return [(seat, offer, one) for seat, offer, ways in legal_ways(state, seats, any_time) for one in ways]


def legal_ways(
    state: State, seats: Iterable[int] | None = None, any_time: bool = False
) -> list[tuple[int, Offer, list[Values]]]:
    """The same moves, together for each offer."""
    found, listed = [], None if seats is None else list(seats)
    for seat in movers(state) if listed is None else listed:
        for offer in offers(state, seat):
            ways = legal(state, seat, offer)
            if offer.ask:
                ways = list(filter(partial(_is_as_read, state, seat, offer), ways))
            found.append((seat, offer, ways))
    if any_time and state.setting.machine.any_time:
        for seat in state.seats if listed is None else listed:
            for offer in any_time_offers(state, seat):
                found.append((seat, offer, legal(state, seat, offer)))
    return found


def try_legal(
    state: State, seat: int, offer: Offer, among: list[Values] | None = None, most: int | None = None
) -> list[Values] | None:
    """Like `legal`, but None where the ways can't be listed: they are too many, or rest on an unknown."""
    try:
        return legal(state, seat, offer, among, most)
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


def _is_as_read(state: State, seat: int, offer: Offer, values: Values) -> bool:
    """Where one text answers two things owed, a log means the first, so only that one is a move."""
    if (
        not offer.ask
        or sum(name == offer.kind.name for ask in state.owed for name, _about in ask.choices) < 2
    ):
        return True
    first = find_offer(state, seat, offer.kind, values)
    return first is not None and first.ask is offer.ask and first.about is offer.about


def is_undrawn(kind: MoveKind, values: Values) -> bool:
    """Whether the move is a random draw that has yet to be made."""
    return bool(kind.drawn) and not all(map(is_known, map(values.__getitem__, kind.drawn)))


def draw(state: State, seat: int, offer: Offer, values: Values, random: Random) -> Values:
    """Draws the open values, again and again if need be, until the move is legal or the tries run out."""
    slots, pools = offer.kind.slots, {}
    for at in offer.kind.drawn:
        count = len(values[at]) if slots[at].count and type(values[at]) is list else 1
        pools[at] = supply.pool(state, seat, offer.about, slots[at], values, count)
    drawn, spent = list(values), 0
    for _try in range(_DRAW_TRIES):
        for index, source in pools.items():
            value, many = values[index], slots[index].type.is_list
            wanted = value if many and type(value) is list else [value]
            given, repeats = known(wanted), slots[index].repeats
            left, count = (
                without(source, given) if given and not repeats else source,
                len(wanted) - len(given),
            )
            if len(left) < (min(1, count) if repeats else count):
                message = _("the ruleset has a mistake: this move must draw more than there is left to draw")
                raise RulesetError([Mistake(message, offer.kind.place)])
            picked = given + (random.choices(left, k=count) if repeats else random.sample(left, count))
            drawn[index] = picked if many else picked[0]
            spent += 50 * count
        state.refuel()
        if (
            _next_legal(state, seat, offer, iter([tuple(drawn)])) is not None
            or (spent := spent + STEPS - state.fuel) > STEPS
        ):
            break
    return tuple(drawn)
