"""The values that may have been meant, each with how easily it is mistaken for the one written."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement, islice, product
from math import prod

from referee.engine import forms, sources
from referee.engine.state import State
from referee.engine.table import Offer, Values
from referee.language.model.ruleset import MoveKind, Piece, Slot, Supply
from referee.language.model.runtime import RuleBug
from referee.language.model.types import NUMBER, PLAYER, Type
from referee.language.model.values import Unknown, Unseen, Value, distinct, identical, is_known, with_none
from referee.logs.entries import Entry, Expect, Fix, WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.resolve import ResolvedLog

Weighted = tuple[float, Value]

# For a piece type with more values than this, try only changes of one part and values from the log.
_FEW = 150
_MOST_MOVES = 4_000
_LONGEST_LIST = 12
# Weights, where 1 is a value with one character off by one, such as b2 for b3.
_FAR = 0.3
_NEVER_MENTIONED = 0.2
_WRONG_LENGTH = 0.2


class Alternatives:
    """Gives the values that are near to a written one, from their types and from what the entries mention."""

    def __init__(self, resolved: ResolvedLog, entries: list[Entry]) -> None:
        self.setting = resolved.setting
        self.pieces = resolved.setting.ruleset.pieces
        self.writer = Writer(resolved.setting)
        # The values that the entries mention, by the name of their type, and numbers by what they count.
        self._mentioned: dict[str, dict[str, Value]] = defaultdict(dict)
        for entry in entries:
            if isinstance(entry, WrittenMove):
                kind, values = entry.parses[0]
                for slot, value in zip(kind.slots, values, strict=True):
                    self._mention(slot.type, value, slot.name)
            elif isinstance(entry, Expect | Fix):
                for given in entry.position.values:
                    self._mention(given.field.type, given.value, given.field.name)

    def _mention(self, type_: Type, value: Value, name: str) -> None:
        if value is None or type(value) is Unknown:
            return
        if type_.item:
            for item in value.values() if type_.is_map else value:
                self._mention(type_.inner, item, name)
        elif is_known(value):
            self._mentioned[name if type_.name == NUMBER.name else type_.name][repr(value)] = value
            for field in self.pieces[type_.name].fields if type_.name in self.pieces else ():
                self._mention(field.type, value[field.index], field.name)

    def instead_of(self, kind: MoveKind, values: Values) -> Iterator[tuple[float, Values]]:
        """Yields (weight, values) for each way to change one of the move's values."""
        for index, slot in enumerate(kind.slots):
            for weight, other in self._near(slot.type, values[index], slot.name):
                yield weight, (*values[:index], other, *values[index + 1 :])

    def _near(self, type_: Type, value: Value, name: str) -> Iterator[Weighted]:
        if type(value) is Unknown:
            return
        if type_.is_list:
            yield from self._near_list(type_.inner, value or [], name)
        elif type_.name == NUMBER.name:
            yield from self._near_number(type_, value, name)
        elif (piece := self.pieces.get(type_.name)) and value is not None:
            yield from self._near_piece(piece, type_, value)
        else:
            word = self.writer.value(type_, value)
            for other in self._every(type_, name):
                if not identical(other, value):
                    yield _likeness(word, self.writer.value(type_, other)), other

    def _near_list(self, item: Type, items: list[Value], name: str) -> Iterator[Weighted]:
        if len(items) > _LONGEST_LIST:
            return
        for index, value in enumerate(items):
            before, after = items[:index], items[index + 1 :]
            for weight, other in self._near(item, value, name):
                yield weight, [*before, other, *after]
            if len(items) > 1:
                yield _WRONG_LENGTH, before + after
            if after and not identical(value, after[0]):
                yield _FAR, [*before, after[0], value, *after[1:]]
        for other in self._every(item, name):
            yield _WRONG_LENGTH * _FAR, [*items, other]

    def _near_number(self, type_: Type, value: int | None, name: str) -> Iterator[Weighted]:
        mentioned, centre = set(self._mentioned[name].values()), value or 0
        low, high = type_.bounds or (min(0, centre - 9), centre + 9)
        near = {*range(centre - 9, centre + 10), centre // 10, centre % 10}
        for other in sorted((near | mentioned) - {value}):
            if low <= other <= high:
                usual = other <= max(mentioned, default=0) or abs(other - centre) == 1
                yield max(_FAR, 1 / max(1, abs(other - centre))) * (1 if usual else _NEVER_MENTIONED), other

    def _near_piece(self, piece: Piece, type_: Type, value: list[Value]) -> Iterator[Weighted]:
        machine = self.setting.machine
        written = [f for f in piece.fields if any(f"{{{f.name}}}" in form for form in piece.forms)]
        parts = {field.name: value[field.index] for field in written}
        found: dict[str, Weighted] = {}
        for field in written:
            for weight, part in self._near(field.type, value[field.index], field.name):
                other = machine.make_piece(piece, parts | {field.name: part})
                if not machine.check_piece(piece, other):
                    found[repr(other)] = weight, other
        for other in self._every(type_, piece.name):
            if other is not None and repr(other) not in found and not identical(other, value):
                # Skip a part that is None on either side: it comes or goes with another part's change.
                pairs = [(value[field.index], other[field.index]) for field in written]
                changed = sum(a is not None and b is not None and not identical(a, b) for a, b in pairs)
                found[repr(other)] = _FAR ** (2 * max(1, changed) - 1), other
        yield from found.values()

    def _every(self, type_: Type, name: str) -> list[Value]:
        """Every value of a type, or where there are too many, those that the entries mention."""
        if type_.name == PLAYER.name:
            return with_none([*range(len(self.setting.names))], type_)
        with suppress(RuleBug):
            domain = self.setting.machine.domain(type_)
            if domain and (len(domain) <= _FEW or type_.name not in self.pieces):
                return domain
        return list(self._mentioned[name if type_.name == NUMBER.name else type_.name].values())

    def forms(self, state: State, seat: int, offer: Offer) -> Iterator[Values]:
        """Yields a move's forms, legal or not. Random or hidden values are tried both unknown and known."""
        moves = []
        with suppress(Unseen):
            for values in forms.candidates(state, seat, offer):
                moves.append(values)
                if not is_known(values) and len(moves) < _MOST_MOVES:
                    slots = zip(offer.kind.slots, values, strict=True)
                    filled = (self._filled(state, seat, offer, slot, value) for slot, value in slots)
                    moves += islice(product(*filled), _MOST_MOVES)
            yield from moves

    def _filled(self, state: State, seat: int, offer: Offer, slot: Slot, value: Value) -> list[Value]:
        """The known values that could stand in a slot that is left open."""
        if is_known(value):
            return [value]
        pool = self._every(slot.type.core.or_none(False), slot.name)
        if slot.supply is Supply.RANDOM:
            pool = [*pool, *sources.known_pool(state, seat, offer.about, slot)]
        pool = distinct(pool)
        if type(value) is not list or not slot.type.is_list:
            return [] if slot.type.is_list else pool
        ways = (
            combinations_with_replacement(pool, len(value))
            if slot.supply is Supply.RANDOM
            else product(*([item] if is_known(item) else pool for item in value))
        )
        return [list(way) for way in islice(ways, _MOST_MOVES)]


def _likeness(one: str, other: str) -> float:
    """How easily two words are confused. It is highest for one character off by one, as in b2 and b3."""
    if len(one) != len(other):
        return _FAR
    steps = [abs(ord(a) - ord(b)) for a, b in zip(one, other, strict=True) if a != b]
    return max(_FAR, prod(0.6 if step == 1 else 0.35 for step in steps) / 0.6)
