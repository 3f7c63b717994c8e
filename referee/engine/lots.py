"""What is known of the unknown values: which lot each came out of, and what went into each lot."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import compress, permutations

from referee.engine.deals import ANYWHERE, Key, Lot, Router, Routes, TooComplex, send, with_count
from referee.language.model.runtime import known, refill
from referee.language.model.types import ANY
from referee.language.model.values import Unknown, Unseen, Value, is_known, snapshot, unknowns_in

# The value of each unknown that has become known, by its id.
Learnt = dict[int, tuple[Unknown, Value]]
# How many new lots and unknowns there may be before those that no longer matter are dropped.
_PRUNE_AFTER = 200
_CERTAINTY_TRIES = 300


class NoDeal(Exception):
    """No deal allows the value here. `rule` is the one to cite, if known; `lots` is the state beforehand.

    A caller that knows the value's type sets `type`.
    """

    type = ANY

    def __init__(
        self, value: Value, rule: str | None, lots: "Lots | None" = None, lot: int = ANYWHERE
    ) -> None:
        self.value = value
        self.rule = rule
        self._lots, self._lot = lots, lot

    def alternatives(self) -> list[Value]:
        """The values that would have fitted, where they can be listed."""
        return (self._lots and self._lots.values_from(self._lot)) or []


class NotInPile(NoDeal):
    """The card can't be in the pile that was named, though the box may have another."""


class Lots:
    """All the lots of a table. Tables share it, so change only a `copy`, and discard that after NoDeal.

    `routes` is one deal that fits all that has been shown. `decks` has the cards left in each listed deck.
    `learnt` and `solved` are the values and lots that have just become known.
    """

    def __init__(self) -> None:
        self.lots: dict[int, Lot] = {}
        self.routes: Routes = {}
        self.decks: dict[str, list[Value]] = {}
        self.learnt: Learnt = {}
        self.solved: set[int] = set()
        # Each unknown and its lot, by id. Keeping a reference stops Python from reusing the id.
        self._origins: dict[int, tuple[Unknown, int]] = {}
        # The unknowns that are no longer followed. Any that is still on the table is a copy left behind.
        self._lost: dict[int, Unknown] = {}
        self._values: dict[Key, Value] = {}
        self._made = 0
        self._prune_at = _PRUNE_AFTER

    def copy(self) -> "Lots":
        twin = Lots.__new__(Lots)
        twin.lots, twin.routes, twin.decks = self.lots.copy(), self.routes.copy(), self.decks.copy()
        twin.learnt, twin.solved, twin._origins = self.learnt.copy(), self.solved.copy(), self._origins.copy()
        twin._values, twin._made, twin._prune_at = self._values.copy(), self._made, self._prune_at
        twin._lost = self._lost.copy()
        return twin

    def lot_of(self, item: Value) -> int:
        """The number of the lot that an unknown came out of."""
        return self._origins[id(item)][1] if id(item) in self._origins else ANYWHERE

    def is_blurred(self, item: Value) -> bool:
        """Whether the item is an unknown about which the log may say more than the lots do."""
        return type(item) is Unknown and (item.blurred or id(item) in self._lost)

    def lose_track(self, items: Iterable[Unknown]) -> None:
        self._lost |= {id(item): item for item in items}

    def _require_exact(self, items: list[Value]) -> None:
        """Raises Unseen if a value that is shown can't be held to all that is known of these items."""
        if any(map(self.is_blurred, items)):
            sources = tuple(unknowns_in(items))
            raise Unseen(Unknown(sources[0].type, sources[0].origin, sources, blurred=True))

    # ---- Taking

    def mix(self, items: list[Value], rule: str | None) -> int:
        """Puts the items into one lot and returns its number. The unknowns among them are used up."""
        stock: list[Key] = []
        feeds: dict[int, int] = {}
        for item in items:
            if is_known(item):
                stock.append(self._key(item))
            else:
                source = self._use_up(item, rule) if type(item) is Unknown else ANYWHERE
                feeds[source] = feeds.get(source, 0) + 1
        if not stock and len(feeds) <= 1:
            return next(iter(feeds), ANYWHERE)
        for hand, deck in permutations(feeds) if not stock and len(feeds) == 2 else ():
            # A hand that is refilled from one deck can stay one lot: every card that has left it could
            # already have come from the deck, so another card from the deck allows no new deal.
            if (lot := self.lots.get(hand)) and lot.feeds.get(deck, 0) >= lot.size - feeds[hand] > 0:
                self.lots[hand] = lot._replace(feeds=lot.feeds | {deck: lot.feeds[deck] + feeds[deck]})
                return hand
        rule = rule or next((self.lots[source].rule for source in feeds if source != ANYWHERE), None)
        number = self._add(Lot(rule, tuple(stock), feeds, {}))
        self._simplify([number, *feeds])
        return number

    def came_from(self, lot: int, item: Unknown) -> None:
        if lot != ANYWHERE:
            self._origins[id(item)] = item, lot
            if not self.lots[lot].feeds:
                self.solved.add(lot)

    def unknowns_from(
        self, lot: int, count: int, like: Unknown, made_from: Iterable[Value] = (), blurred: bool = False
    ) -> list[Value]:
        sources = tuple(unknowns_in(tuple(made_from)))
        items = [Unknown(like.type, like.origin, sources, blurred) for _item in range(count)]
        for item in items:
            self.came_from(lot, item)
        return items

    def _use_up(self, item: Unknown, rule: str | None) -> int:
        """Forgets an unknown that is being mixed, and gives the lot that it came from."""
        self._lost[id(item)] = item
        if id(item) in self._origins:
            return self._origins.pop(id(item))[1]
        if item.among and is_known(item.among):
            return self._add(Lot(rule, tuple(dict.fromkeys(map(self._key, item.among))), {}, {}))
        return ANYWHERE

    def _add(self, lot: Lot) -> int:
        self._made = number = self._made + 1
        self.lots[number] = lot
        for source in lot.feeds.keys() - {ANYWHERE}:
            self.lots[source] = self.lots[source]._replace(takers=(*self.lots[source].takers, number))
        return number

    def _key(self, value: Value) -> Key:
        if (key := repr(value)) not in self._values:
            self._values[key] = snapshot(value)
        return key

    # ---- Showing

    def learn(self, unknown: Unknown, value: Value, supposed: bool = False) -> None:
        """Records that the unknown is this value, or is `supposed` to be. Raises NoDeal if it can't be."""
        self._require_exact([] if supposed else [unknown])
        if id(unknown) in self.learnt:
            if repr(self.learnt[id(unknown)][1]) != repr(value):
                raise NoDeal(value, None)
            return
        self.show(self._origins.pop(id(unknown), (unknown, ANYWHERE))[1], value)
        if unknown.among and is_known(unknown.among) and value not in unknown.among:
            alone = Lots()
            raise NoDeal(value, None, alone, alone.mix(unknown.among, None))
        self.learnt[id(unknown)] = unknown, value

    def show(self, number: int, value: Value) -> None:
        """Records that one more item out of the lot is this value. Raises NoDeal if it can't."""
        if number == ANYWHERE:
            return
        key, lot = self._key(value), self.lots[number]
        if (routes := self._routes_with(number, key)) is None:
            raise NoDeal(value, self._refusing_rule(number, key), self, number)
        self.routes, self.lots[number] = routes, lot._replace(shown=with_count(lot.shown, key, 1))
        self._simplify([number])

    def _routes_with(self, number: int, key: Key, lifted: Iterable[str | None] = ()) -> Routes | None:
        """A deal in which the lot shows one more of the value, if there is one."""
        lot = self.lots[number]
        self.lots[number] = lot._replace(shown=with_count(lot.shown, key, 1))
        try:
            return Router(self.lots, set(lifted)).route(self.routes, number, key)
        finally:
            self.lots[number] = lot

    def _upstream(self, number: int) -> list[int]:
        """The lot and all that feed it, nearest first."""
        found = [number]
        for one in found:
            if one != ANYWHERE:
                found += [source for source in self.lots[one].feeds if source not in found]
        return found

    def _refusing_rule(self, number: int, key: Key) -> str | None:
        """The nearest rule that excludes the value even if the lots further upstream could give anything."""
        rules = list(dict.fromkeys(self.lots[one].rule for one in self._upstream(number) if one != ANYWHERE))
        for index, rule in enumerate(rules[:-1], 1):
            if self._routes_with(number, key, rules[index:]) is None:
                return rule
        return rules[-1]

    def values_from(self, number: int) -> list[Value] | None:
        """Every value that the lot's next item could have, or None if ANYWHERE feeds the lot."""
        if ANYWHERE in (upstream := self._upstream(number)):
            return None
        keys = sorted({key for one in upstream for key in self.lots[one].stock})
        return [snapshot(self._values[key]) for key in keys if self._routes_with(number, key) is not None]

    def certain_values(self, items: list[Unknown]) -> list[Value]:
        """The values that are among these unknowns in every deal, as far as a short search can tell."""
        numbers = sorted(number for number in map(self.lot_of, items) if number != ANYWHERE)
        upstream = {one for number in numbers for one in self._upstream(number)}
        keys = sorted({key for one in upstream - {ANYWHERE} for key in self.lots[one].stock})
        # A value that no lot has stands for all that could come from ANYWHERE.
        values = [*[None] * (ANYWHERE in upstream), *map(self._values.get, keys)]
        tries = iter(range(_CERTAINTY_TRIES))

        def deal(lots: Lots, left: list[int], rare: Key, most: int) -> Counter[Key] | None:
            """The values of a deal in which the lots that are `left` give `rare` at `most` so many times."""
            for value in values if left else ():
                if next(tries, None) is None:
                    raise TooComplex(Unknown())
                with suppress(NoDeal):
                    if (spare := most - (repr(value) == rare)) >= 0:
                        (trial := lots.copy()).show(left[0], value)
                        if (rest := deal(trial, left[1:], rare, spare)) is not None:
                            return rest + Counter([repr(value)])
            return None if left else Counter()

        try:
            sure = deal(self, numbers, "", 0) or Counter()
            del sure[repr(None)]
            # The more the next deal differs, the more it rules out.
            values.sort(key=lambda value: repr(value) in sure)
            for key in list(sure):
                while sure[key] and (other := deal(self, numbers, key, sure[key] - 1)):
                    sure &= other
        except TooComplex:
            return []
        return [snapshot(self._values[key]) for key in sorted(sure.elements())]

    # ---- Keeping the lots few and small

    def _simplify(self, numbers: list[int]) -> None:
        """Simplifies these lots by deductions that need no search, keeping `routes` valid."""
        while numbers:
            if (number := numbers.pop()) == ANYWHERE:
                continue
            self._cancel(number)
            lot = self.lots[number]
            if lot.shown and len(lot.feeds) == 1:
                numbers += [number, *lot.feeds]
                self._pass_up(number, *lot.feeds)
            elif not lot.feeds:
                self.solved.add(number)
                for taker in lot.takers:
                    count = self.lots[taker].feeds[number]
                    if count == len(lot.stock) or len(set(lot.stock)) == 1:
                        self._pass_down(number, taker, count)
                        numbers.append(taker)

    def _cancel(self, number: int) -> None:
        """Cancels the lot's `shown` values against equal values in its `stock`."""
        lot = self.lots[number]
        if both := [key for key in lot.shown if key in lot.stock]:
            stock, shown = list(lot.stock), lot.shown
            for key in both:
                while key in shown and key in stock:
                    stock.remove(key)
                    shown = with_count(shown, key, -1)
            self.lots[number] = lot._replace(stock=tuple(stock), shown=shown)

    def _pass_up(self, number: int, source: int) -> None:
        """Moves a lot's `shown` values to its only source, since they must have come from there."""
        lot = self.lots[number]
        for key, count in lot.shown.items():
            send(self.routes, (number, source), key, -count)
            if source != ANYWHERE:
                shown = with_count(self.lots[source].shown, key, count)
                self.lots[source] = self.lots[source]._replace(shown=shown)
        left = lot.feeds[source] - sum(lot.shown.values())
        self.lots[number] = lot._replace(feeds={source: left}, shown={})
        if not left:
            self._cut(number, source)

    def _pass_down(self, number: int, taker: int, count: int) -> None:
        """Moves the items that a feed is now known to have carried into the taker's stock."""
        stock = self.lots[number].stock
        self.lots[number] = self.lots[number]._replace(stock=stock[count:])
        self.lots[taker] = self.lots[taker]._replace(stock=stock[:count] + self.lots[taker].stock)
        self._cut(taker, number)

    def _cut(self, taker: int, source: int) -> None:
        self.routes.pop((taker, source), None)
        feeds = {other: count for other, count in self.lots[taker].feeds.items() if other != source}
        self.lots[taker] = self.lots[taker]._replace(feeds=feeds)
        if source != ANYWHERE:
            takers = tuple(other for other in self.lots[source].takers if other != taker)
            self.lots[source] = self.lots[source]._replace(takers=takers)

    def settle(self, lists: Iterable[list[Value]], lies_once: Callable[[Value], bool]) -> None:
        """Fills in a solved lot's unknowns, if its values are all equal or all lie in one of `lists`.

        Which unknown of a list gets which value makes no difference, so long as each `lies_once`.
        """
        for items in lists if self.solved else ():
            for number in self.solved.intersection(map(self.lot_of, items)):
                inside = {id(item): item for item in items if self.lot_of(item) == number}
                if len(inside) == len(self.lots[number].stock) and all(map(lies_once, inside.values())):
                    self._hand_out(number, inside.values())
        for number in self.solved:
            if len(set(self.lots[number].stock)) == 1:
                self._hand_out(number, [item for item, lot in self._origins.values() if lot == number])
        self.solved = set()

    def _hand_out(self, number: int, items: Iterable[Unknown]) -> None:
        pairs = list(zip(items, stock := self.lots[number].stock, strict=False))
        for item, key in pairs:
            del self._origins[id(item)]
            self.learnt[id(item)] = item, snapshot(self._values[key])
        self.lots[number] = self.lots[number]._replace(stock=stock[len(pairs) :])

    @property
    def needs_pruning(self) -> bool:
        return len(self.lots) + len(self._origins) + len(self._lost) > self._prune_at

    def prune(self, in_play: list[Unknown]) -> None:
        """Drops the lots that no longer affect an unknown in play, so that long games don't slow down."""
        self._origins = {id(item): self._origins[id(item)] for item in in_play if id(item) in self._origins}
        self._lost = {id(item): item for item in in_play if id(item) in self._lost}
        kept = self._linked(in_play)
        self.lots = {number: lot for number, lot in self.lots.items() if number in kept}
        self.routes = {feed: sent for feed, sent in self.routes.items() if feed[0] in kept}
        self._prune_at = _PRUNE_AFTER + 2 * (len(self.lots) + len(self._origins) + len(self._lost))

    def _linked(self, items: Iterable[Value]) -> set[int]:
        """The lots that the items came from, and all that share a feed with those, at any remove."""
        found, waiting = {ANYWHERE}, [*map(self.lot_of, items)]
        while waiting:
            if (number := waiting.pop()) not in found:
                found.add(number)
                waiting += [*self.lots[number].feeds, *self.lots[number].takers]
        return found - {ANYWHERE}

    def dropped(self, box: list[Value], in_use: list[Value], like: Unknown) -> list[Value] | None:
        """The items of a box that aren't `in_use`, or None if the lots don't account for just that box."""
        spare, found = Counter(map(self._key, box)), list[Value]()
        spare.subtract(self._key(item) for item in in_use if is_known(item))
        held = Counter(self.lot_of(item) for item in in_use if not is_known(item))
        for number in sorted(self._linked(in_use)):
            lot = self.lots[number]
            spare.subtract(lot.stock)
            spare.update(lot.shown)
            given = sum(lot.shown.values()) + sum(self.lots[taker].feeds[number] for taker in lot.takers)
            found += self.unknowns_from(number, lot.size - given - held[number], like)
        found += [snapshot(self._values[key]) for key in spare.elements()]
        return found if min(spare.values()) >= 0 and len(found) + len(in_use) == len(box) else None

    # ---- Lists

    def take(self, items: list[Value], item: Value, rule: str | None, ordered: bool) -> list[Value]:
        """The list without an item that was in it, where the item or some of the list is unknown."""
        seen = is_known(item)
        for index, other in enumerate(items):
            if other is item or (seen and is_known(other) and other == item):
                return items[:index] + items[index + 1 :]
        if not items or (seen and is_known(items)):
            raise NoDeal(item, rule)
        # In an ordered list, it can't be told which items have moved up.
        may_be = [True] * len(items) if ordered else _candidates(items, item)
        mixed = list(compress(items, may_be))
        self._require_exact(mixed if seen else [])
        blurred = any(map(self.is_blurred, mixed))
        alike = ordered and not known(mixed) and len({*map(self.lot_of, mixed)}) == 1
        lot = self.mix(mixed, rule)
        if seen:
            self.show(lot, item)
        elif _is_from(item, items) and id(item) not in self._origins:
            self.came_from(lot, item)
            self.lose_track([item] if blurred else [])
        blurred = blurred or (ordered and not alike and len(mixed) > 2)
        like = next(unknowns_in([*mixed, item]))
        return refill(items, may_be, self.unknowns_from(lot, len(mixed) - 1, like, (item, mixed), blurred))


def _candidates(items: list[Value], item: Value) -> list[bool]:
    """A flag for each of `items`: whether it could be the `item` that was taken."""
    if is_known(item):
        return [not is_known(one) for one in items]
    among = item.among if type(item) is Unknown else None
    if among and is_known(among) and is_known(items) and any(found := [one in among for one in items]):
        return found
    return [True] * len(items)


def _is_from(item: Value, items: list[Value]) -> bool:
    """Whether an unknown is sure to be in the list. `take` ignores one that isn't, and so learns nothing."""
    if type(item) is not Unknown or item.among is None:
        return False
    return not (is_known(items) and is_known(item.among)) or all(one in items for one in item.among)
