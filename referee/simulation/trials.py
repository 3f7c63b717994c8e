"""Tools for a simulated player to try out moves: guessed tables, a budget, and ratings of outcomes."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple, TypeVar

from referee.engine import flow, judge, random_moves, scoring, sources
from referee.engine.judge import Play
from referee.engine.state import State
from referee.engine.table import Offer, OwedMove, Values
from referee.engine.trace import Tally
from referee.errors import RulesetError
from referee.language.model.ruleset import Rank, Supply, Teams
from referee.language.model.runtime import RuleBug, known
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Unseen, Value, is_known, mask, snapshot, with_none

T = TypeVar("T")
WON, LOST = 1.0, -1.0
# The result, between a draw and a loss, for a side that is out of the running when nobody has won.
OUT = -0.5


def try_imagined_play(play: Callable[..., T], *args: object) -> T | None:
    """Calls `play` for a hypothetical line. Returns None on an unknown value or a ruleset's mistake."""
    try:
        return play(*args)
    except Unseen:
        return None
    except RulesetError:
        # The table may be one that can't arise. If the real game does meet the mistake, it is reported then.
        return None


# ---- Rating a table for a player's side: alone, a team, or all who win or lose together


class Rating(NamedTuple):
    """How good a table is. `result` runs from LOST to WON; `lead` is the margin over the best rival."""

    result: float = 0.0
    lead: float = 0.0


class AimFailed(Exception):
    """The ruleset's aim can't be worked out on a table."""


def side_of(state: State, seat: int) -> list[int]:
    return state.within_budget(scoring.team_of, state, seat)


def rate_by_score(state: State, seat: int) -> Rating:
    """Rates a table by the score, or by whatever else the ruleset ranks players by first."""
    own, winning = state.within_budget(scoring.own_scores, state), state.ruleset.winning
    standings = {other: score.total for other, score in enumerate(own) if score}
    if winning and winning.ranks:
        rank = winning.ranks[0]
        standings = {other: _rank_value(state, rank, other, total) for other, total in standings.items()}
    return _rate(state, seat, standings)


def rate_by_aim(state: State, seat: int, aim: Rank) -> Rating:
    """Rates a table by what the ruleset says to aim for."""
    standings = try_imagined_play(lambda: {other: _rank_value(state, aim, other) for other in state.seats})
    if standings is None:
        raise AimFailed
    return _rate(state, seat, standings)


def rate_result(state: State, seat: int) -> float:
    """How a finished game went for a player's side, from LOST to WON. A shared win is worth less."""
    own, winning = state.within_budget(scoring.own_scores, state), state.ruleset.winning
    result = state.within_budget(scoring.leaders, state, own, state.code)
    if seat not in result.winners:
        return LOST if result.winners or len(side_of(state, seat)) == len(own) else OUT
    if not result.tied:
        return WON
    return 0.0 if winning and not winning.shared else len(side_of(state, seat)) / len(result.winners)


def _rank_value(state: State, rank: Rank, seat: int, *total: int) -> int:
    """A player's value for a rank, signed so that more is better."""
    value = state.run(rank.function, seat, *total)
    if type(value) is not int:
        raise Unseen(value)
    return value if rank.highest else -value


def _rate(state: State, seat: int, standings: Mapping[int, int]) -> Rating:
    """Rates a table from the `standings` of those who are still in the running."""
    ours = side_of(state, seat)
    others = {tuple(side_of(state, other)) for other in standings if other not in ours}
    best = max((sum(standings.get(one, 0) for one in side) for side in others), default=0)
    lead = sum(standings.get(one, 0) for one in ours) - best
    if state.ended is not None:
        return Rating(rate_result(state, seat), lead)
    gone = sum(one not in standings for one in ours)
    return Rating(OUT * (bool(gone) if state.ruleset.teams == Teams() else gone / len(ours)), lead)


# ---- Moves to try


class Candidate:
    """A move that can be tried on any guess of the table, with its `ratings` so far.

    If it has a `tally`, that counts the rules which fire when it is tried.
    """

    def __init__(self, seat: int, offer_index: int, values: Values) -> None:
        self.seat, self.offer_index, self.values = seat, offer_index, values
        self.ratings: list[Rating] = []
        self.tally: Tally | None = None

    @cached_property
    def name(self) -> str:
        """A key that is the same for the same move on another table."""
        return f"{self.offer_index} {self.values}"

    def table_to_try(self, table: State) -> State:
        twin = table.copy()
        twin.tally = self.tally
        return twin

    def is_awaited(self, state: State) -> bool:
        """Whether play waits for this move, and it isn't only allowed at any time."""
        return self.offer_index < len(flow.offers(state, self.seat))

    def _offers(self, state: State) -> list[Offer]:
        offers = flow.offers(state, self.seat)
        return offers if self.offer_index < len(offers) else offers + flow.any_time_offers(state, self.seat)

    def on(self, state: State) -> Play | None:
        """The move on this table, or None if it isn't legal there."""
        offers = self._offers(state)
        if self.offer_index >= len(offers):
            return None
        offer = offers[self.offer_index]
        values = tuple(
            value
            if slot.supply is Supply.CHOSEN
            else sources.open_value(state, self.seat, offer, slot, self.values)
            for slot, value in zip(offer.kind.slots, self.values, strict=True)
        )
        play = self.seat, offer, values
        # Use the full judge to check values against their sources, which may differ between guesses.
        has_source = offer.kind.has_sources and not judge.is_undrawn(offer.kind, values)
        if has_source and judge.judge(state.copy(), *play):
            return None
        return play if random_moves.is_legal(state, play) else None

    def on_copy(self, twin: State) -> Play:
        """The move on a copy of the table that it was listed for, where it is known to be legal."""
        return self.seat, self._offers(twin)[self.offer_index], self.values


def list_candidates(
    state: State, seat: int, random: Random | None = None, any_time: bool = False
) -> list[Candidate]:
    """The legal moves, interleaved by kind, so that a rare kind isn't missed if only a few are tried."""
    by_offer = [
        [Candidate(seat, index, values) for values in ways]
        for index, (_seat, _offer, ways) in enumerate(judge.legal_ways(state, [seat], any_time))
    ]
    if random:
        for candidates in by_offer:
            random.shuffle(candidates)
        random.shuffle(by_offer)
    return [candidate for candidate in chain(*zip_longest(*by_offer)) if candidate]


def any_random_move(state: State, random: Random) -> Play | None:
    """A random move by a random one of those who can move."""
    seats = random_moves.in_random_order(state, random)
    return next(filter(None, (random_moves.random_choice(state, seat, random) for seat in seats)), None)


class Budget:
    """The steps `left` for one decision. A step is one move tried, or one evaluation of the aim."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def make(self, state: State, play: Play, chance: Random | None = None) -> None:
        """Makes a move at a cost of one step, using `chance` for any random draws."""
        self.left -= 1
        seat, offer, values = play
        drawn = random_moves.with_draws(state, play, chance) if chance else values
        random_moves.apply_and_settle(state, seat, offer, drawn)


# ---- Guessing at secrets


class SeatView:
    """The table as one seat sees it. Secret values are masked, so no guess can depend on them."""

    def __init__(self, state: State, viewer: int) -> None:
        self.secrets = [
            (seat, field)
            for seat, field, _holder in state.fields()
            if field.visible_if and not state.run(field.visible_if, seat, viewer)
        ]
        self._state = table = state.copy()
        for seat, field in self.secrets:
            holder = table.field_values(seat)
            holder[field.index] = mask(holder[field.index], field.type)
        if self.secrets:
            table.owed = [self._mask_owed(owed) for owed in table.owed]

    def _mask_owed(self, owed: OwedMove) -> OwedMove:
        """Masks an owed move's arguments of secret types, unless the move's notation names them."""
        secret_types, choices = {field.type.core.name for _seat, field in self.secrets}, []
        for name, about in owed.choices:
            kind = self._state.ruleset.moves[name]
            if not any(slot.supply is Supply.GIVEN for slot in kind.slots):
                about = tuple(
                    mask(value, type_) if type_.core.name in secret_types else value
                    for type_, value in zip(kind.about, about, strict=True)
                )
            choices.append((name, about))
        return OwedMove(owed.seat, tuple(choices))

    def guess(self, random: Random) -> State:
        """A random table consistent with what the seat sees. Each field is drawn from what is left."""
        state = self._state.copy()

        def fill(seat: int | None, type_: Type, value: Value) -> Value:
            draws = None if is_known(value) else _draws(state, seat, type_.core, random)
            return _fill_from(draws, value) if draws else value

        for seat, field in self.secrets:
            holder = state.field_values(seat)
            value = fill(seat, field.type, hidden := holder[field.index])
            is_unguessed = value is hidden and not is_known(value)
            holder[field.index] = state.run(field.initial, seat) if is_unguessed else value
        if self.secrets:
            state.owed = [owed.map_values(state.ruleset, partial(fill, owed.seat)) for owed in state.owed]
        return state


def _fill_from(draws: Iterator[Value], hidden: Value) -> Value:
    if type(hidden) is dict:
        return {key: _fill_from(draws, item) for key, item in hidden.items()}
    if type(hidden) is list:
        return [_fill_from(draws, item) for item in hidden]
    return snapshot(next(draws))


def _draws(state: State, seat: int | None, type_: Type, random: Random) -> Iterator[Value] | None:
    """Yields random values of a type, from a pool that a move draws it from, or else from all its values."""
    for kind in state.ruleset.moves.values():
        for slot in () if kind.about else kind.slots:
            is_drawn = slot.supply is Supply.RANDOM and slot.type.core.or_none(False) == type_.or_none(False)
            if is_drawn and (
                pool := known(try_imagined_play(sources.pool, state, seat or 0, (), slot) or [])
            ):
                return _draw_endlessly(with_none(pool, type_), slot.repeats, random)
    try:
        pool = with_none(state.seats, type_) if type_.name == PLAYER.name else state.machine.domain(type_)
    except RuleBug:
        return None
    return _draw_endlessly(pool, True, random) if pool else None


def _draw_endlessly(pool: list[Value], repeats: bool, random: Random) -> Iterator[Value]:
    """Draws from the pool. Without `repeats`, nothing comes twice until it is used up."""
    left: list[Value] = []
    while True:
        left = left or list(pool)
        index = random.randrange(len(left))
        yield left[index] if repeats else left.pop(index)
