"""Finds a deal: a way for every value that has been shown to have come from a lot that had it.

Each value is routed separately, along the cheapest path. If that overfills a feed, every way of
rerouting one of the feed's items is tried, so no deal is missed.
"""

from collections.abc import Collection, Iterator, Mapping
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from referee.language.model.values import Unknown, Unseen
from referee.limits import DEALS

# A value as text, so that it can be counted.
Key = str
# A pair of lot numbers: the lot that took items, and the lot that it took them from.
Feed = tuple[int, int]
# How many of each value went along each feed. The inner dicts are replaced, never changed.
Routes = dict[Feed, dict[Key, int]]

# The lot of all values about which nothing is known. It never runs out.
ANYWHERE = 0


class Lot(NamedTuple):
    """A group of mixed items: an item that comes out may be any of those that went in.

    The known `stock` went in, plus `feeds[n]` unknown items from each lot n. `shown` counts the
    values that came out and aren't in the stock, and `takers` are the lots that it feeds.
    """

    rule: str | None
    stock: tuple[Key, ...]
    feeds: dict[int, int]
    shown: dict[Key, int]
    takers: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return len(self.stock) + sum(self.feeds.values())


class TooComplex(Unseen):
    """There are too many deals to try, so the value counts as unknown."""


class _Attempt(NamedTuple):
    """One branch of the search. By feed and value, `at_most` caps the flow and `kept` reserves room."""

    routes: Routes
    at_most: dict[tuple[Feed, Key], int]
    kept: dict[Feed, dict[Key, int]]
    used: frozenset[Feed]


class Router:
    """Searches for a deal. A lot whose rule is in `lifted` is treated as able to give any value."""

    def __init__(self, lots: Mapping[int, Lot], lifted: Collection[str | None] = ()) -> None:
        self.lots = lots
        self.lifted = lifted
        # How often each feed has been overfull, so that later paths keep off it.
        self._conflicts: dict[Feed, int] = {}

    def route(self, routes: Routes, lot: int, key: Key) -> Routes | None:
        """Updates the routes after the lot shows one more of the value. Gives None if no deal fits."""
        first = self._supply(_Attempt(dict(routes), {}, {}, frozenset()), lot, key)
        order, waiting = count(), [(0, 0, first)] if first else []
        for _attempt in range(DEALS):
            if not waiting:
                return None
            attempt = heappop(waiting)[2]
            if not (overfull := self._overfull(attempt)):
                return attempt.routes
            feed = max(overfull, key=lambda feed: (self._conflicts.get(feed, 0), feed))
            self._conflicts[feed] = self._conflicts.get(feed, 0) + 1
            for other in self._reroutings(attempt, feed):
                heappush(waiting, (len(self._overfull(other)), -next(order) - 1, other))
        raise TooComplex(Unknown())

    def _room(self, routes: Routes, feed: Feed) -> int:
        return self.lots[feed[0]].feeds[feed[1]] - sum(routes.get(feed, {}).values())

    def _overfull(self, attempt: _Attempt) -> list[Feed]:
        return [feed for feed in attempt.used if self._room(attempt.routes, feed) < 0]

    def _reroutings(self, attempt: _Attempt, feed: Feed) -> Iterator[_Attempt]:
        """Yields attempts to relieve an overfull feed, each sending one fewer of some value along it."""
        kept = attempt.kept.get(feed, {})
        for key, number in attempt.routes[feed].items():
            if number > kept.get(key, 0):
                routes, at_most = dict(attempt.routes), attempt.at_most | {(feed, key): number - 1}
                send(routes, feed, key, -1)
                other = _Attempt(routes, at_most, attempt.kept | {feed: kept}, attempt.used)
                if found := self._supply(other, feed[0], key):
                    yield found
                kept = kept | {key: number}
                if sum(kept.values()) > self.lots[feed[0]].feeds[feed[1]]:
                    return

    def _spare(self, routes: Routes, number: int, key: Key) -> int:
        """How many more of the value the lot has than it has given out."""
        if number == ANYWHERE or (lot := self.lots[number]).rule in self.lifted:
            return 1
        spare = lot.stock.count(key) - lot.shown.get(key, 0)
        for source in lot.feeds:
            spare += _sent(routes, (number, source), key)
        for taker in lot.takers:
            spare -= _sent(routes, (taker, number), key)
        return spare

    def _supply(self, attempt: _Attempt, lot: int, key: Key) -> _Attempt | None:
        """Routes one more of the value to the lot if it is short, in place. None if there is no path."""
        routes = attempt.routes
        if self._spare(routes, lot, key) >= 0:
            return attempt
        waiting: list[tuple[int, int, tuple[tuple[Feed, int], ...]]] = [(0, -lot, ())]
        reached = set()
        while waiting:
            cost, at, path = heappop(waiting)
            if (at := -at) in reached:
                continue
            reached.add(at)
            if self._spare(routes, at, key) > 0:
                for feed, change in path:
                    send(routes, feed, key, change)
                return attempt._replace(used=attempt.used | {feed for feed, _change in path})
            for source in self.lots[at].feeds:
                if source not in reached and self._may_send(attempt, feed := (at, source), key):
                    toll = 0 if self._room(routes, feed) > 0 else 1 + self._conflicts.get(feed, 0)
                    heappush(waiting, (cost + toll, -source, (*path, (feed, 1))))
            for taker in self.lots[at].takers:
                if taker not in reached and _sent(routes, feed := (taker, at), key):
                    heappush(waiting, (cost, -taker, (*path, (feed, -1))))
        return None

    def _may_send(self, attempt: _Attempt, feed: Feed, key: Key) -> bool:
        kept = attempt.kept.get(feed, {})
        most = self.lots[feed[0]].feeds[feed[1]] - sum(kept.values()) + kept.get(key, 0)
        return _sent(attempt.routes, feed, key) < min(most, attempt.at_most.get((feed, key), most))


def _sent(routes: Routes, feed: Feed, key: Key) -> int:
    return routes[feed].get(key, 0) if feed in routes else 0


def send(routes: Routes, feed: Feed, key: Key, change: int) -> None:
    """Changes how many of the value go along the feed."""
    routes[feed] = with_count(routes.get(feed, {}), key, change)


def with_count(counts: dict[Key, int], key: Key, change: int) -> dict[Key, int]:
    """A copy of `counts` with `change` added to one key, which is removed if its count becomes 0."""
    counts = counts | {key: counts.get(key, 0) + change}
    if not counts[key]:
        del counts[key]
    return counts
