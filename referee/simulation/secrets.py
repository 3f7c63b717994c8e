"""The table as one seat might believe it to be: whatever is secret from that seat is guessed afresh."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from referee.engine import sources
from referee.engine.state import State
from referee.engine.table import Ask, Values
from referee.errors import RulesetError
from referee.language.model.ruleset import GIVEN, RANDOM, Field
from referee.language.model.runtime import RuleBug, known
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Unseen, Value, is_known, masked, snapshot, with_none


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
