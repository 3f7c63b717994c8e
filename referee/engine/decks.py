"""Decks: whatever of a box is not in play. Only one that is listed is counted."""

from collections.abc import Iterable
from itertools import compress
from typing import TYPE_CHECKING

from referee.engine.hidden.lots import Lots, NoDeal, NotInPile
from referee.engine.hidden.routes import ANYWHERE
from referee.engine.hidden.tracking import to_change
from referee.engine.machine import Machine
from referee.language.model.ruleset import Deck
from referee.language.model.runtime import counted, join, known, without
from referee.language.model.terms import Role, Standing
from referee.language.model.values import Unknown, Unseen, Value, is_known, left_over, snapshot

if TYPE_CHECKING:
    from referee.engine.state import State


def _listed(state: "State", function: str) -> list[Value]:
    found: list[Value] = counted(state, state.setting.machine.fast[function](state, None))
    return found


def _discards(state: "State", deck: Deck) -> list[Value]:
    found: list[Value] = state.game[deck.discards.index] if deck.discards else []
    return found


def in_play(state: "State", deck: Deck) -> list[Value]:
    """Every card of the box that isn't in the deck."""
    return join(_discards(state, deck), _listed(state, deck.in_play))


def _unseen(state: "State", deck: Deck, out: list[Value]) -> list[Value]:
    """The box without the cards that are known to be elsewhere."""
    box = _listed(state, deck.box)
    try:
        left, seen = _without_pieces(state.setting.machine, deck, box, out), len(out)
    except (Unseen, TypeError):
        known_cards = [card for card in out if is_known(card)]
        left, seen = without(box, known_cards), len(known_cards)
    state.fuel -= len(box) * seen // 2
    return left


def _without_pieces(machine: Machine, deck: Deck, box: list[Value], out: list[Value]) -> list[Value]:
    """By looking each card up, which needs parts that are known and hold no list."""
    listed, places = machine.boxes.get(deck.name, (None, {}))
    if listed is not box:
        places = {}
        for at, card in enumerate(box):
            places.setdefault(tuple(card), []).append(at)
        machine.boxes[deck.name] = box, places
    stays = [True] * len(box)
    for card in out:
        for at in places.get(tuple(card), ()):
            if stays[at]:
                stays[at] = False
                break
    return list(compress(box, stays))


def count(state: "State", deck: Deck) -> int:
    """How many cards can be drawn from a listed deck, with a reshuffle if need be."""
    left = max(0, len(_listed(state, deck.box)) - len(in_play(state, deck)))
    return left + len(_discards(state, deck)) if deck.reshuffle else left


def cards(state: "State", deck: Deck) -> list[Value]:
    """What a rule sees. An empty deck is as good as its discards, if those are to be reshuffled."""
    if not deck.listed:
        return pool(state, deck, None)
    left = _left(state, deck, state.lots.copy(), link=False)
    return left if left or not deck.reshuffle else _discards(state, deck)


def pool(state: "State", deck: Deck, pile: Value, wanted: int = 1) -> list[Value]:
    """The cards to draw from at random. A stand-in deck never runs out."""
    out = in_play(state, deck)
    left, box = _unseen(state, deck, out), _listed(state, deck.box)
    if type(pile) is str:
        left = _may_lie_in(state, deck, pile, left)
    if len(box) - len(out) >= wanted or (deck.listed and not deck.reshuffle):
        return left
    return left[: max(0, len(box) - len(out))] + known(_discards(state, deck)) if deck.listed else box


def _left(state: "State", deck: Deck, lots: Lots, link: bool = True) -> list[Value]:
    """The cards in a listed deck. They are worked out afresh if a rule has dropped a card or made one."""
    out, kept = in_play(state, deck), lots.decks.get(deck.name)
    if kept is not None and not is_known(out) and len(kept) + len(out) == len(_listed(state, deck.box)):
        return kept
    left, unknown = _unseen(state, deck, out), [card for card in out if not is_known(card)]
    if not unknown:
        return left
    if len(unknown) > len(left):
        return []
    lot = lots.mix(left, deck.rule)
    for card in unknown:
        if link and type(card) is Unknown and lots.lot_of(card) == ANYWHERE:
            lots.came_from(lot, card)
    return lots.unknowns_from(lot, len(left) - len(unknown), Unknown(deck.type), unknown)


def _drawn(lots: Lots, deck: Deck, left: list[Value], drawn: Iterable[Value]) -> list[Value]:
    for card in drawn:
        if not left:
            raise NoDeal(card, deck.rule)
        if type(card) is not Unknown:
            left = lots.take(left, card, deck.rule, ordered=False)
        elif (lot := lots.lot_of(left[0])) != ANYWHERE and all(lots.lot_of(other) == lot for other in left):
            # No rule holds the deck's own unknowns, so any of them can make way.
            lots.mix(left[-1:], deck.rule)
            lots.came_from(lot, card)
            left = left[:-1]
        else:
            lots.came_from(lot := lots.mix(left, deck.rule), card)
            left = lots.unknowns_from(lot, len(left) - 1, Unknown(deck.type), (card,))
    return left


def draw(state: "State", seat: int, deck: Deck, pile: Value, drawn: list[Value]) -> None:
    """Takes cards out of the deck, or of one of its piles. Raises NoDeal where they can't have been in it."""
    if type(pile) is str and deck.taken and (deck.listed or deck.piles[pile]):
        for card in drawn:
            if deck.listed:
                _hold_to_pile(state, deck, pile, card)
            taken = state.game[deck.taken.index]
            taken[pile] = join(taken[pile], [snapshot(card)])
    if deck.listed:
        _draw_listed(state, seat, deck, drawn)


def _draw_listed(state: "State", seat: int, deck: Deck, drawn: list[Value]) -> None:
    lots = to_change(state)
    left, under = _left(state, deck, lots), list[Value]()
    if len(drawn) > len(left) and deck.reshuffle and (discards := _discards(state, deck)):
        # What was left is drawn first, and only the rest comes from the new deck.
        more: list[Value] = [Unknown(deck.type) for _card in range(len(drawn) - len(left))]
        left, under = (left + more, _drawn(lots, deck, discards, more)) if left else (discards, [])
        _reshuffle(state, seat, deck)
    lots.decks[deck.name] = _drawn(lots, deck, left, drawn) + under


def _reshuffle(state: "State", seat: int, deck: Deck) -> None:
    assert deck.discards and deck.reshuffle
    before, state.game[deck.discards.index] = state.game[deck.discards.index], []
    if state.setting.ruleset.rules[deck.reshuffle].standing is Standing.ASSUMED:
        state.assume(deck.reshuffle)
    if state.tally:
        state.tally.effects.append(deck.reshuffle)
    if state.trace:
        with state.trace.rule(deck.reshuffle, Role.EFFECT, seat, []):
            state.trace.fits()
            state.trace.changed(None, deck.discards.name, None, before, [])


# ---- A deck that lies in several piles


def _sorted_piles(state: "State", deck: Deck) -> dict[str, tuple[int, list[Value]]]:
    """Each pile but the one with the rest: how many cards it has at first, and those that they are among."""
    piles = {name: (pile.size, _listed(state, pile.among)) for name, pile in deck.piles.items() if pile}
    return {
        name: (min(size, len(among)) if deck.listed else size, among) for name, (size, among) in piles.items()
    }


def _taken(state: "State", deck: Deck, pile: str) -> list[Value]:
    assert deck.taken
    found: list[Value] = state.game[deck.taken.index][pile]
    return found


def _spare(state: "State", deck: Deck, pile: str, size: int, among: list[Value]) -> int:
    """How many of a sorted pile's sort the pile with the rest still has, at most."""
    return len(among) - size - sum(card in among for card in known(_taken(state, deck, pile)))


def _may_lie_in(state: "State", deck: Deck, pile: str, cards: list[Value]) -> list[Value]:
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


def _hold_to_pile(state: "State", deck: Deck, pile: str, card: Value) -> None:
    if not pile_cards(state, deck, pile) or (is_known(card) and not _may_lie_in(state, deck, pile, [card])):
        raise NotInPile(card, deck.rule)
    if type(card) is Unknown:
        card.among = pool(state, deck, pile)


def pile_cards(state: "State", deck: Deck, pile: Value) -> list[Value]:
    """A pile, face down. A card that the log draws from no pile in particular counts against none."""
    piles, left = _sorted_piles(state, deck), _unseen(state, deck, in_play(state, deck))
    if pile in piles:
        size, among = piles[pile]
        most = size - len(_taken(state, deck, pile))
        most = min(most, sum(card in among for card in left)) if deck.listed else most
    elif deck.listed:
        most = len(left)
        for size, among in piles.values():
            most -= max(0, sum(card in among for card in left) - _spare(state, deck, pile, size, among))
    else:
        most = len(_listed(state, deck.box))
    return [Unknown(deck.type) for _card in range(most)]


# ---- Positions


def surplus(state: "State", deck: Deck) -> list[Value]:
    """The cards in play that a listed box doesn't have."""
    out, box = in_play(state, deck), _listed(state, deck.box)
    return without([card for card in out if is_known(card)], box) or [Unknown(deck.type)] * (
        len(out) - len(box)
    )


def lay_out(state: "State") -> None:
    """On a new table, the unknown cards in play are from the box."""
    for deck in state.setting.ruleset.decks.values():
        if deck.listed:
            lots = to_change(state)
            lots.decks[deck.name] = _left(state, deck, lots)


def exchange(before: "State", state: "State") -> None:
    """After a `fix`, the cards that it took away are back in the deck, and those that it brought are out."""
    try:
        for deck in state.setting.ruleset.decks.values():
            if deck.listed:
                old, new, lots = in_play(before, deck), in_play(state, deck), to_change(state)
                back, out = left_over(old, new, _identity), left_over(new, old, _identity)
                lots.decks[deck.name] = _drawn(lots, deck, _left(before, deck, lots) + back, out)
    except NoDeal:
        # The table went on from these values, right or not, so what was known gives way.
        state.lots = Lots()
        lay_out(state)


def _identity(card: Value) -> object:
    return id(card) if type(card) is Unknown else repr(card)
