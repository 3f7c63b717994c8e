"""Where things went in one step, read from the rules that ran."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from referee.engine.picture import Mark, Panel
from referee.engine.state import MoveData
from referee.engine.trace import ChangeKind, Firing
from referee.language.model.ruleset import Role, Ruleset
from referee.language.model.types import CELL, DIRECTION, Type
from referee.language.model.values import Value


class Spot(NamedTuple):
    """A cell, or the space `outside` it."""

    cell: str
    outside: str | None = None


class Trail(NamedTuple):
    """The spots that a thing passed on one panel. If it is `gone`, it left the table at the last."""

    seat: int | None
    spots: tuple[Spot, ...]
    gone: bool = False
    mark: Mark | None = None


def trails(
    ruleset: Ruleset, before: Sequence[Panel], firings: Sequence[Firing], after: Sequence[Panel]
) -> list[Trail]:
    # Where no rule ran, as in a `fix`, nothing went anywhere.
    if not (acted := [firing for firing in firings if firing.fits and firing.role is Role.EFFECT]):
        return []
    stirred = _stirred(before, acted, after)
    was, now = _placed(before, stirred), _placed(after, stirred)
    passed: dict[int, list[Spot]] = {
        number: [Spot(mark.at or "", mark.outside)] for number, (_seat, mark) in was.items()
    }
    moved = set()
    for firing in acted:
        if firing.pieces and firing.pieces[0] in passed:
            _follow(ruleset, firing, passed[firing.pieces[0]])
        for change in firing.changes:
            if (
                change.what is ChangeKind.PIECE
                and change.type
                and change.pieces
                and change.pieces[0] in passed
            ):
                old, new = (values_of(ruleset, change.type, v, CELL) for v in (change.before, change.after))
                if new and new != old:
                    passed[change.pieces[0]].append(Spot(new[0]))
                    moved.add(change.pieces[0])
    found = []
    for number, spots in passed.items():
        seat, mark = was[number]
        gone = number not in now or now[number][0] != seat
        if not gone:
            # A rule may be told of a cell that its piece never goes to.
            last = now[number][1]
            spots = [*(spots if number in moved else spots[:1]), Spot(last.at or "", last.outside)]
        path = tuple(spot for spot, _same in groupby(spots))
        if gone or len(path) > 1:
            found.append(Trail(seat, path, gone, mark))
    return found + list(_cells_set(acted))


def cells_named(ruleset: Ruleset, move: MoveData) -> list[str]:
    return [
        cell
        for slot, value in zip(move.kind.slots, move.values, strict=True)
        for cell in values_of(ruleset, slot.type, value, CELL)
    ]


def _stirred(before: Sequence[Panel], acted: Sequence[Firing], after: Sequence[Panel]) -> set[int]:
    """The pieces that a rule changed, or whose marks aren't the very ones that they had."""
    changes = (change for firing in acted for change in firing.changes if change.what is ChangeKind.PIECE)
    found = {number for change in changes for number in change.pieces}
    for one, other in zip(before, after, strict=True):
        if one is not other:
            kept = set(map(id, one.marks)).intersection(map(id, other.marks))
            found.update(*[mark.pieces for mark in one.marks + other.marks if id(mark) not in kept])
    return found


def _placed(panels: Sequence[Panel], numbers: set[int]) -> dict[int, tuple[int | None, Mark]]:
    return {
        number: (panel.seat, mark)
        for panel in (panels if numbers else ())
        for mark in panel.marks
        for number in mark.pieces
        if mark.at and number in numbers
    }


def _follow(ruleset: Ruleset, firing: Firing, spots: list[Spot]) -> None:
    """A rule about a piece and a cell is about the piece coming there. No cell means over the edge."""
    cell = next((fact for fact in firing.about if fact.type.name == CELL.name), None)
    if cell is None or ruleset.grid is None:
        return
    if type(cell.value) is str:
        spots.append(Spot(cell.value))
    elif cell.value is None and spots[-1].outside is None:
        ways = [way for fact in firing.about for way in values_of(ruleset, fact.type, fact.value, DIRECTION)]
        if ways and not ruleset.grid.ray(spots[-1].cell, ways[0]):
            spots.append(Spot(spots[-1].cell, ways[0]))


def _cells_set(firings: Sequence[Firing]) -> Iterator[Trail]:
    """A thing that is no piece, but a cell that the game or a player has."""
    for firing in firings:
        for change in firing.changes:
            is_cell = change.what is ChangeKind.SET and change.type and change.type.name == CELL.name
            if is_cell and type(change.before) is str and type(change.after) is str:
                yield Trail(change.seat, (Spot(change.before), Spot(change.after)))


def values_of(ruleset: Ruleset, type_: Type, value: Value, wanted: Type) -> list[str]:
    """The known values of one type in a value: itself, or the items of a list or the parts of a piece."""
    if type(value) is str:
        return [value] if type_.name == wanted.name else []
    if type(value) is not list:
        return []
    if type_.is_list:
        return [found for item in value for found in values_of(ruleset, type_.inner, item, wanted)]
    fields = ruleset.pieces[type_.name].fields if type_.name in ruleset.pieces else []
    return [found for f in fields for found in values_of(ruleset, f.type, value[f.index], wanted)]
