"""What several tables have in common, where each has another value in an unknown's place."""

from referee.engine.hidden.lots import Lots
from referee.engine.state import State
from referee.language.model.types import NUMBER, Type
from referee.language.model.values import Origin, Unknown, Value, identical, is_known


class TablesDiffer(Exception):
    """They differ in more than the values that were tried."""


class Blur:
    def __init__(self) -> None:
        # The values tried and where they came in, by the name of their type.
        self._tried: dict[str, tuple[set[str], Origin | None]] = {}
        self._before: State | None = None
        self._finished = False

    def note(self, before: State, unknown: Unknown, values: list[Value]) -> None:
        self._before = self._before or before
        self._tried.setdefault(unknown.type.name, (set(), unknown.origin))[0].update(map(repr, values))

    def is_tried(self, type_: Type, value: Value) -> bool:
        """Whether it is or holds a value that was tried. A lone number may as well be a sum."""
        if type_.is_list:
            return any(self._is_one(type_.inner, item) for item in value)
        return type_.name != NUMBER.name and self._is_one(type_, value)

    def _is_one(self, type_: Type, value: Value) -> bool:
        if type(value) is Unknown or repr(value) in self._tried.get(type_.name, ((),))[0]:
            return True
        piece = self._before.setting.ruleset.pieces.get(type_.name) if self._before and value else None
        return any(
            part.type.name != NUMBER.name and self._is_one(part.type, value[part.index])
            for part in (piece.fields if piece else ())
        )

    def shared(self, one: State, other: State) -> State:
        """The first table, unknown wherever the other differs. Finished games may differ in anything."""
        assert self._before
        self._finished = one.ended is not None and other.ended is not None
        if not self._finished and _progress(one) != _progress(other):
            raise TablesDiffer
        table = one.copy()
        table.lots = Lots()
        holders = zip(table.fields(), other.fields(), self._before.fields(), strict=True)
        for (_seat, field, holder), (*_same, theirs), (*_again, before) in holders:
            mine, was = holder[field.index], before[field.index]
            # A number that was known before has been worked out from the value, and isn't the value.
            if type(was) is int and not self._finished and not identical(mine, theirs[field.index]):
                raise TablesDiffer
            holder[field.index] = self._blurred(field.type, mine, theirs[field.index], field.ordered)
        return table

    def _blurred(self, type_: Type, one: Value, other: Value, ordered: bool = True) -> Value:
        if identical(one, other):
            return one
        if type(one) is dict:
            return {key: self._blurred(type_.inner, item, other[key], ordered) for key, item in one.items()}
        if type_.is_list and type(one) is type(other) is list and len(one) == len(other):
            pairs = zip(one, other if ordered else _lined_up(one, other), strict=True)
            return [self._blurred(type_.inner, mine, theirs) for mine, theirs in pairs]
        if not self._finished and (
            type_.is_list or not (self._is_one(type_, one) and self._is_one(type_, other))
        ):
            raise TablesDiffer
        blurred = Unknown(type_, self._tried.get(type_.name, next(iter(self._tried.values())))[1])
        mine, theirs = (value.among if type(value) is Unknown else [value] for value in (one, other))
        if mine and theirs and is_known([mine, theirs]) and not type_.is_list:
            blurred.among = mine + [value for value in theirs if value not in mine]
        return blurred


def _progress(state: State) -> object:
    steps = [state.steps[seat] for seat in state.to_move]
    return (
        state.round,
        state.phase,
        state.begun,
        state.ended,
        state.seats,
        state.to_move,
        state.unsure,
        steps,
        repr(state.owed),
    )


def _lined_up(one: list[Value], other: list[Value]) -> list[Value]:
    """The other list, with each item that both have in the same place."""
    left = list(other)
    matches = []
    for item in one:
        index = next(
            (i for i, theirs in enumerate(left) if type(item) is not Unknown and identical(item, theirs)),
            None,
        )
        matches.append(None if index is None else [left.pop(index)])
    return [match[0] if match else left.pop(0) for match in matches]
