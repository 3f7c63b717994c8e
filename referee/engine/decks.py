"""Decks. A deck is the cards of its box that aren't in play; they are counted only if the box is listed."""

from collections.abc import Iterable
from itertools import compress

from referee.engine.deals import ANYWHERE
from referee.engine.hidden import writable_lots
from referee.engine.lots import Lots, NoDeal, NotInPile
from referee.engine.machine import Machine
from referee.engine.table import Remark, RemarkKind, Table
from referee.language.model.ruleset import Deck
from referee.language.model.runtime import join, known, pay_per_item, without
from referee.language.model.terms import Role, Standing
from referee.language.model.values import Unknown, Unseen, Value, is_known, snapshot, unmatched


def _call(state: Table, function: str) -> list[Value]:
    """Calls a compiled function that returns cards, and charges fuel for each card."""
    found: list[Value] = pay_per_item(state, state.machine.fast[function](state, None))
    return found


def _discards(state: Table, deck: Deck) -> list[Value]:
    found: list[Value] = state.game[deck.discards.index] if deck.discards else []
    return found


def in_play(state: Table, deck: Deck) -> list[Value]:
    """Every card of the box that isn't in the deck."""
    return join(_discards(state, deck), _call(state, deck.in_play))


def _unaccounted(state: Table, deck: Deck, out: list[Value]) -> list[Value]:
    """The box without the cards that are known to be elsewhere."""
    box = _call(state, deck.box)
    try:
        left, seen = _without_indexed(state.machine, deck, box, out), len(out)
    except (Unseen, TypeError):
        # Some card is unknown, or isn't hashable.
        known_cards = [card for card in out if is_known(card)]
        left, seen = without(box, known_cards), len(known_cards)
    state.fuel -= len(box) * seen // 2
    return left


def _without_indexed(machine: Machine, deck: Deck, box: list[Value], out: list[Value]) -> list[Value]:
    """Like `without`, but faster for a big box. The cards must be pieces with plain, known parts."""
    listed, places = machine.box_indexes.get(deck.name, (None, {}))
    if listed is not box:
        places = {}
        for at, card in enumerate(box):
            places.setdefault(tuple(card), []).append(at)
        machine.box_indexes[deck.name] = box, places
    stays = [True] * len(box)
    for card in out:
        for at in places.get(tuple(card), ()):
            if stays[at]:
                stays[at] = False
                break
    return list(compress(box, stays))


def count(state: Table, deck: Deck) -> int:
    """How many cards can be drawn from a listed deck, with a reshuffle if need be."""
    left = max(0, len(_call(state, deck.box)) - len(in_play(state, deck)))
    return left + len(_discards(state, deck)) if deck.reshuffle else left


def cards(state: Table, deck: Deck) -> list[Value]:
    """The deck as a rule sees it. An empty deck that reshuffles gives its discards instead."""
    if not deck.listed:
        return pool(state, deck, None)
    left = _deck_cards(state, deck, state.lots.copy(), link=False)
    return left if left or not deck.reshuffle else _discards(state, deck)


def pool(state: Table, deck: Deck, pile: Value, wanted: int = 1) -> list[Value]:
    """The cards to draw from at random. A stand-in deck never runs out."""
    out = in_play(state, deck)
    left, box = _unaccounted(state, deck, out), _call(state, deck.box)
    if type(pile) is str:
        left = _may_lie_in(state, deck, pile, left)
    if len(box) - len(out) >= wanted or (deck.listed and not deck.reshuffle):
        return left
    return left[: max(0, len(box) - len(out))] + known(_discards(state, deck)) if deck.listed else box


def _deck_cards(state: Table, deck: Deck, lots: Lots, link: bool = True) -> list[Value]:
    """The cards in a listed deck. Those that a rule has dropped are back in it."""
    out, kept = in_play(state, deck), lots.decks.get(deck.name)
    if kept is not None and not is_known(out):
        box = _call(state, deck.box)
        back = [] if len(kept) + len(out) == len(box) else lots.dropped(box, kept + out, Unknown(deck.type))
        if back is not None:
            return kept + back
    left, unknown = _unaccounted(state, deck, out), [card for card in out if not is_known(card)]
    if not unknown:
        return left
    if len(unknown) > len(left):
        return []
    # If a rule has made a card, the deck is worked out afresh, and forgets what the unknown cards rule out.
    lot = lots.mix(left, deck.rule)
    for card in unknown:
        if link and type(card) is Unknown and lots.lot_of(card) == ANYWHERE:
            lots.came_from(lot, card)
    return lots.unknowns_from(lot, len(left) - len(unknown), Unknown(deck.type), unknown, kept is not None)


def _remove_cards(lots: Lots, deck: Deck, left: list[Value], drawn: Iterable[Value]) -> list[Value]:
    """What is left of a deck after cards are drawn from it. Raises NoDeal where they can't be."""
    for card in drawn:
        if not left:
            raise NoDeal(card, deck.rule)
        if type(card) is not Unknown:
            left = lots.take(left, card, deck.rule, ordered=False)
        elif blurred := [one for one in left if lots.is_blurred(one)]:
            card.made_from, card.blurred = blurred[0].made_from, True
            left = [one for one in left if one is not blurred[0]]
        elif (lot := lots.lot_of(left[0])) != ANYWHERE and all(lots.lot_of(other) == lot for other in left):
            # No rule refers to the deck's own unknowns, so any of them can be swapped for the drawn card.
            lots.mix(left[-1:], deck.rule)
            lots.came_from(lot, card)
            left = left[:-1]
        else:
            lots.came_from(lot := lots.mix(left, deck.rule), card)
            left = lots.unknowns_from(lot, len(left) - 1, Unknown(deck.type), (card,))
    return left


def draw(state: Table, seat: int, deck: Deck, pile: Value, drawn: list[Value]) -> None:
    """Takes cards out of the deck, or of one of its piles. Raises NoDeal where they can't have been in it."""
    if type(pile) is str and deck.taken and (deck.listed or deck.piles[pile]):
        for card in drawn:
            if deck.listed:
                _check_pile(state, deck, pile, card)
            taken = state.game[deck.taken.index]
            taken[pile] = join(taken[pile], [snapshot(card)])
    if not deck.listed:
        return
    lots = writable_lots(state)
    left, under = _deck_cards(state, deck, lots), list[Value]()
    if len(drawn) > len(left) and deck.reshuffle and (discards := _discards(state, deck)):
        # What was left is drawn first, and only the rest comes from the new deck.
        more: list[Value] = [Unknown(deck.type) for _card in range(len(drawn) - len(left))]
        left, under = (left + more, _remove_cards(lots, deck, discards, more)) if left else (discards, [])
        _reshuffle(state, seat, deck)
    lots.decks[deck.name] = _remove_cards(lots, deck, left, drawn) + under


def _reshuffle(state: Table, seat: int, deck: Deck) -> None:
    assert deck.discards and deck.reshuffle
    before, state.game[deck.discards.index] = state.game[deck.discards.index], []
    if state.ruleset.rules[deck.reshuffle].standing is Standing.ASSUMED:
        state.remarks.append(Remark(RemarkKind.ASSUMED_RULE, deck.reshuffle))
    if state.tally:
        state.tally.effects.append(deck.reshuffle)
    if state.trace:
        with state.trace.rule(deck.reshuffle, Role.EFFECT, seat, []):
            state.trace.fits()
            state.trace.changed(None, deck.discards.name, None, before, [])


# ---- A deck that lies in several piles


def _sorted_piles(state: Table, deck: Deck) -> dict[str, tuple[int, list[Value]]]:
    """For each pile except the remainder: its starting size, and the cards that it is made up from."""
    piles = [(name, pile.size, _call(state, pile.among)) for name, pile in deck.piles.items() if pile]
    return {name: (min(size, len(among)) if deck.listed else size, among) for name, size, among in piles}


def _taken_from(state: Table, deck: Deck, pile: str) -> list[Value]:
    assert deck.taken
    found: list[Value] = state.game[deck.taken.index][pile]
    return found


def _spare(state: Table, deck: Deck, pile: str, size: int, among: list[Value]) -> int:
    """The most cards of `among` that can still be in `pile`, which holds the rest of the deck."""
    return len(among) - size - sum(card in among for card in known(_taken_from(state, deck, pile)))


def _may_lie_in(state: Table, deck: Deck, pile: str, cards: list[Value]) -> list[Value]:
    """Those of the cards that can be in the pile."""
    piles = _sorted_piles(state, deck) if cards else {}
    if pile in piles:
        return [card for card in cards if card in piles[pile][1]]
    if not deck.listed:
        return cards
    return [
        card
        for card in cards
        if all(_spare(state, deck, pile, size, among) > 0 for size, among in piles.values() if card in among)
    ]


def _check_pile(state: Table, deck: Deck, pile: str, card: Value) -> None:
    if not pile_cards(state, deck, pile) or (is_known(card) and not _may_lie_in(state, deck, pile, [card])):
        raise NotInPile(card, deck.rule)
    if type(card) is Unknown:
        card.among = pool(state, deck, pile)


def pile_cards(state: Table, deck: Deck, pile: Value) -> list[Value]:
    """One unknown card for each card left in a pile. A draw that names no pile isn't charged to any."""
    piles, left = _sorted_piles(state, deck), _unaccounted(state, deck, in_play(state, deck))
    if pile in piles:
        size, among = piles[pile]
        most = size - len(_taken_from(state, deck, pile))
        most = min(most, sum(card in among for card in left)) if deck.listed else most
    elif deck.listed:
        most = len(left)
        for size, among in piles.values():
            most -= max(0, sum(card in among for card in left) - _spare(state, deck, pile, size, among))
    else:
        most = len(_call(state, deck.box))
    return [Unknown(deck.type) for _card in range(most)]


# ---- Positions


def surplus(state: Table, deck: Deck) -> list[Value]:
    """The cards in play that a listed box doesn't have."""
    out, box = in_play(state, deck), _call(state, deck.box)
    strangers = without([card for card in out if is_known(card)], box)
    return strangers or [Unknown(deck.type)] * (len(out) - len(box))


def set_up(state: Table) -> None:
    """Works out each listed deck on a new table, whose unknown cards are taken to be from the box."""
    for deck in state.ruleset.decks.values():
        if deck.listed:
            lots = writable_lots(state)
            lots.decks[deck.name] = _deck_cards(state, deck, lots)


def update_after_fix(before: Table, state: Table) -> None:
    """Returns the cards that a `fix` took out of play to the deck, and removes those that it added."""
    try:
        for deck in state.ruleset.decks.values():
            if deck.listed:
                old, new, lots = in_play(before, deck), in_play(state, deck), writable_lots(state)
                back, out = unmatched(old, new, _identity), unmatched(new, old, _identity)
                lots.decks[deck.name] = _remove_cards(lots, deck, _deck_cards(before, deck, lots) + back, out)
    except NoDeal:
        # The players carried on from these values, right or wrong, so discard what had been deduced.
        state.lots = Lots()
        set_up(state)


def _identity(card: Value) -> object:
    return id(card) if type(card) is Unknown else repr(card)
