"""What a simulated player tries moves out with: guessed tables, a budget, and a way to rate the outcome."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from referee.engine import flow, judge, random_moves, scoring, sources
from referee.engine.judge import Play
from referee.engine.state import State
from referee.engine.table import Ask, Values
from referee.errors import RulesetError
from referee.language.model.ruleset import CHOSEN, GIVEN, RANDOM, Field, Rank, Teams
from referee.language.model.runtime import RuleBug, known
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Unseen, Value, is_known, masked, snapshot, with_none

WON, LOST = 1.0, -1.0
# Between an even game and a lost one: out of the running, though nobody else has won.
OUT = -0.5


class Outlook(NamedTuple):
    """`result` runs from LOST to WON, and a shared win is less. `lead` is over the best other side."""

    result: float = 0.0
    lead: float = 0.0


class Aimless(Exception):
    """The ruleset's aim can't be worked out on this table."""


def side_of(state: State, seat: int) -> list[int]:
    return state.within_budget(lambda: scoring.team_of(state, seat))


def outlook_of(state: State, seat: int) -> Outlook:
    """By the score, or whatever else the ruleset ranks players by first."""
    own, winning = _own_scores(state), state.setting.ruleset.winning
    standings = {other: score.total for other, score in enumerate(own) if score}
    if winning and winning.ranks:
        rank = winning.ranks[0]
        standings = {other: _signed(state, rank, other, total) for other, total in standings.items()}
    return _outlook(state, seat, standings, own)


def aimed_outlook(state: State, seat: int) -> Outlook:
    """By what the ruleset says to aim for."""
    aim = state.setting.ruleset.aim
    assert aim
    try:
        standings = {other: _signed(state, aim, other) for other in state.seats}
    except (RulesetError, Unseen):
        raise Aimless from None
    return _outlook(state, seat, standings, None)


def result_of(state: State, seat: int, own: list[scoring.Score | None] | None = None) -> float:
    """For a game that is over."""
    scores, winning = own or _own_scores(state), state.setting.ruleset.winning
    leading = state.within_budget(lambda: scoring.leaders(state, scores, state.code))
    if seat not in leading.winners:
        return LOST if leading.winners or len(side_of(state, seat)) == len(scores) else OUT
    if not leading.tied:
        return WON
    return 0.0 if winning and not winning.shared else len(side_of(state, seat)) / len(leading.winners)


def _own_scores(state: State) -> list[scoring.Score | None]:
    return state.within_budget(lambda: scoring.own_scores(state))


def _signed(state: State, rank: Rank, seat: int, *total: int) -> int:
    """So that more is better."""
    value = state.run(rank.function, seat, *total)
    if type(value) is not int:
        raise Unseen(value)
    return value if rank.highest else -value


def _outlook(
    state: State, seat: int, standings: Mapping[int, int], own: list[scoring.Score | None] | None
) -> Outlook:
    """`standings` has those who are still in the running."""
    teams, ours = state.setting.ruleset.teams, side_of(state, seat)
    others = {tuple(side_of(state, other)) if teams else (other,) for other in standings if other not in ours}
    best = max((sum(standings.get(one, 0) for one in side) for side in others), default=0)
    lead = sum(standings.get(one, 0) for one in ours) - best
    if state.ended is not None:
        return Outlook(result_of(state, seat, own), lead)
    gone = sum(one not in standings for one in ours)
    return Outlook(OUT * (bool(gone) if teams == Teams() else gone / len(ours)), lead)


class MoveOption:
    """A move that can be tried on any guess of the table, and how it has done."""

    def __init__(self, seat: int, offer_index: int, values: Values) -> None:
        self.seat, self.offer_index, self.values = seat, offer_index, values
        self.outlooks: list[Outlook] = []

    @cached_property
    def name(self) -> str:
        """The same for the same move on another table."""
        return f"{self.offer_index} {self.values}"

    def on(self, state: State) -> Play | None:
        """The move on this table, where it is legal there."""
        offers = flow.offers(state, self.seat)
        if self.offer_index >= len(offers):
            return None
        offer = offers[self.offer_index]
        values = tuple(
            value if slot.supply is CHOSEN else sources.open_value(state, self.seat, offer, slot, self.values)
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
        return choice if random_moves.is_legal(state, choice) else None

    def on_copy(self, twin: State) -> Play:
        """The move on a copy of the table that it was listed on, which needs no judging."""
        offer = flow.offers(twin, self.seat)[self.offer_index]
        return self.seat, offer, self.values


def options_of(state: State, seat: int, random: Random | None = None) -> list[MoveOption]:
    """The legal moves, from each kind in turn so that a rare kind isn't missed where few are tried."""
    by_offer = [
        [MoveOption(seat, index, values) for values in ways]
        for index, (_seat, _offer, ways) in enumerate(judge.legal_ways(state, [seat]))
    ]
    if random:
        for options in by_offer:
            random.shuffle(options)
        random.shuffle(by_offer)
    return [option for option in chain(*zip_longest(*by_offer)) if option]


def random_choices(state: State, random: Random) -> Iterator[Play]:
    for seat in random_moves.in_random_order(state, random):
        if choice := random_moves.random_choice(state, seat, random):
            yield choice


class MoveBudget:
    """What is `left` for one decision. A step of it is one move made in thought, or one aim worked out."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def make(self, state: State, choice: Play, chance: Random | None = None) -> None:
        self.left -= 1
        random_moves.make(
            state, *choice[:2], random_moves.with_draws(state, choice, chance) if chance else choice[2]
        )


class View:
    """What a seat can see. It keeps no secret value, so nothing that is made from it can rest on one."""

    def __init__(self, state: State, viewer: int) -> None:
        self._hidden = [
            (seat, field)
            for seat, field, _holder in state.fields()
            if field.seen and not state.run(field.seen, seat, viewer)
        ]
        self._types = {field.type.core.name for _seat, field in self._hidden}
        self._state = table = state.copy()
        for seat, field in self._hidden:
            holder = table.holder(seat)
            holder[field.index] = masked(holder[field.index], field.type)
        if self._hidden:
            table.owed = [self._masked_ask(ask) for ask in table.owed]

    @property
    def has_secrets(self) -> bool:
        return bool(self._hidden)

    def _masked_ask(self, ask: Ask) -> Ask:
        """A move may be owed about a secret thing. That is known only if the move's own words name it."""
        choices = []
        for name, about in ask.choices:
            kind = self._state.setting.ruleset.moves[name]
            if not any(slot.supply is GIVEN for slot in kind.slots):
                about = tuple(
                    masked(value, type_) if type_.core.name in self._types else value
                    for type_, value in zip(kind.about, about, strict=True)
                )
            choices.append((name, about))
        return Ask(ask.seat, tuple(choices))

    def guess(self, random: Random) -> State:
        """One table that the seat can't tell from the real one. Each field leaves less for the next."""
        state = self._state.copy()
        for seat, field in self._hidden:
            holder = state.holder(seat)
            holder[field.index] = _guessed(state, seat, field, holder[field.index], random)
        if self._hidden:
            state.owed = [
                Ask(
                    seat,
                    tuple(
                        (name, _guessed_about(state, seat, name, about, random)) for name, about in choices
                    ),
                )
                for seat, choices in state.owed
            ]
        return state


def _guessed(state: State, seat: int | None, field: Field, hidden: Value, random: Random) -> Value:
    if is_known(hidden):
        return hidden
    draws = _draws(state, seat, field.type.core, random)
    return _filled(hidden, draws) if draws else state.run(field.initial, seat)


def _guessed_about(state: State, seat: int, name: str, about: Values, random: Random) -> Values:
    guessed = list(about)
    for index, type_ in enumerate(state.setting.ruleset.moves[name].about):
        if not is_known(about[index]) and (draws := _draws(state, seat, type_.core, random)):
            guessed[index] = _filled(about[index], draws)
    return tuple(guessed)


def _filled(hidden: Value, draws: Iterator[Value]) -> Value:
    if type(hidden) is dict:
        return {key: _filled(item, draws) for key, item in hidden.items()}
    if type(hidden) is list:
        return [_filled(item, draws) for item in hidden]
    return snapshot(next(draws))


def _draws(state: State, seat: int | None, type_: Type, random: Random) -> Iterator[Value] | None:
    """From where the ruleset draws this type, as far as the seat can tell; or else any of its values."""
    for kind in state.setting.ruleset.moves.values():
        for slot in () if kind.about else kind.slots:
            if slot.supply is RANDOM and slot.type.core.or_none(False) == type_.or_none(False):
                with suppress(Unseen, RulesetError):
                    if pool := known(sources.pool(state, seat or 0, (), slot)):
                        return _drawing(with_none(pool, type_), slot.repeats, random)
    try:
        pool = (
            with_none(state.seats, type_)
            if type_.name == PLAYER.name
            else state.setting.machine.domain(type_)
        )
    except RuleBug:
        return None
    return _drawing(pool, True, random) if pool else None


def _drawing(pool: list[Value], repeats: bool, random: Random) -> Iterator[Value]:
    """Without `repeats`, nothing comes twice until the pool is used up."""
    left: list[Value] = []
    while True:
        left = left or list(pool)
        index = random.randrange(len(left))
        yield left[index] if repeats else left.pop(index)
