"""A player who tries moves with short random continuations, and drops the worse half again and again."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from math import ceil, log2
from random import Random
from typing import NamedTuple

from referee.engine import flow, judge, scoring, supply
from referee.engine.judge import Play
from referee.engine.state import State, Values
from referee.errors import RulesetError
from referee.model.ruleset import CHOSEN
from referee.model.values import Unseen
from referee.simulation import moves
from referee.simulation.secrets import View

# How long a continuation is, for each player in the game. Longer ones mostly add noise.
MOVES_A_SEAT = 6
# How many continuations the budget should leave, on average, for each move that is tried at all.
TRIES_A_MOVE = 3


class Outlook(NamedTuple):
    """`result` runs from -1, lost, to 1, won alone. `lead` is over the best opponent, in points."""

    result: float = 0.0
    lead: float = 0.0


class _Option:
    """A move that can be tried on any guess of the table, and how it has done."""

    def __init__(self, seat: int, offer_index: int, values: Values) -> None:
        self.seat, self.offer_index, self.values = seat, offer_index, values
        self.outlooks: list[Outlook] = []

    def on(self, state: State) -> Play | None:
        """The move on this table, where it is legal there."""
        offer = flow.offers(state, self.seat)[self.offer_index]
        values = tuple(
            value if slot.supply is CHOSEN else supply.open_value(state, self.seat, offer, slot, self.values)
            for slot, value in zip(offer.kind.slots, self.values, strict=True)
        )
        choice = self.seat, offer, values
        # The judge also holds a value to its source, which may differ from one guess to the next.
        if (
            offer.kind.sourced
            and not judge.is_undrawn(offer.kind, values)
            and judge.judge(state.copy(), *choice)
        ):
            return None
        return choice if moves.is_legal(state, choice) else None


class Lookahead:
    """One decision. A step of the budget is one move made in thought."""

    def __init__(self, state: State, seat: int, budget: int, random: Random) -> None:
        self._view = View(state, seat)
        self._seat = seat
        self._random = random
        self._horizon = max(1, min(MOVES_A_SEAT * max(2, len(state.seats)), budget // 4))
        self.left = budget

    def ranking(self) -> list[_Option]:
        """The moves that were tried, best first."""
        alive, dropped = self._options(), list[_Option]()
        for stages in range(ceil(log2(len(alive) or 1)), 0, -1):
            keep = self.left - self.left // stages
            while self.left > keep and self.left >= len(alive) * self._horizon:
                self._try_each(alive)
            spread = max((abs(p.lead) for option in alive for p in option.outlooks), default=0) or 1
            alive.sort(key=lambda option: -sum(p.result + p.lead / spread / 2 for p in option.outlooks))
            half = ceil(len(alive) / 2)
            alive, dropped = alive[:half], alive[half:] + dropped
        return alive + dropped

    def _options(self) -> list[_Option]:
        """As many moves as the budget can try, from each kind in turn so that a rare kind isn't missed."""
        table, seat, by_offer = self._view.guess(self._random), self._seat, []
        try:
            for index, offer in enumerate(flow.offers(table, seat)):
                by_offer.append([_Option(seat, index, values) for values in judge.legal(table, seat, offer)])
                self._random.shuffle(by_offer[-1])
        except (RulesetError, Unseen):
            return []
        self._random.shuffle(by_offer)
        options = [option for option in chain(*zip_longest(*by_offer)) if option]
        return options[: max(2, self.left // (self._horizon * TRIES_A_MOVE))]

    def _try_each(self, options: list[_Option]) -> None:
        """All meet the same guess and the same luck, so that what differs is the move."""
        table, luck = self._view.guess(self._random), self._random.getrandbits(60)
        for option in options:
            self.left -= 1
            try:
                outlook = self._continued(table.copy(), option, Random(luck), Random(luck + 1))
            except (RulesetError, Unseen):
                # A guessed table may be one that can't arise, so this needn't be the ruleset's mistake.
                outlook = Outlook()
            option.outlooks.append(outlook)

    def _continued(self, state: State, option: _Option, random: Random, chance: Random) -> Outlook:
        choice, stop = option.on(state), self.left - (self._horizon - 1)
        while choice:
            moves.make(state, *choice[:2], moves.drawn(state, choice, chance))
            choice = next(_random_choices(state, random), None) if self.left > stop else None
            self.left -= 1 if choice else 0
        return outlook_of(state, self._seat)


def _random_choices(state: State, random: Random) -> Iterator[Play]:
    for seat in moves.in_random_order(state, random):
        if choice := moves.random_choice(state, seat, random):
            yield choice


def outlook_of(state: State, seat: int) -> Outlook:
    scores = scoring.scores(state)
    standings = {other: _standing(state, other, score.total) for other, score in enumerate(scores) if score}
    winners = scoring.result(state, scores).winners if state.ended is not None else []
    if seat not in standings:
        return Outlook(-1.0)
    lead = standings.pop(seat) - max(standings.values(), default=0)
    return Outlook(1 / len(winners) if seat in winners else -1.0 if winners else 0.0, lead)


def _standing(state: State, seat: int, total: int) -> int:
    """What the ruleset ranks players by first, signed so that more is better."""
    winning = state.setting.ruleset.winning
    if not (winning and winning.ranks):
        return total
    rank = winning.ranks[0]
    value: int = state.run(rank.function, seat, total)
    return value if rank.highest else -value


def lookahead_choice(state: State, seat: int, budget: int, random: Random) -> Play | None:
    """The real table is asked only whether a move is allowed, as a player would learn by trying it."""
    for option in Lookahead(state, seat, budget, random).ranking():
        if choice := option.on(state):
            return choice
    return moves.random_choice(state, seat, random)
