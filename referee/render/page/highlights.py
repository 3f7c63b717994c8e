"""What to point out on a panel: where things went, what changed, and what the news or a foul names."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from referee.engine.picture import Mark, Panel, Spot
from referee.engine.table import MoveData
from referee.engine.trace import ChangeKind, Firing
from referee.explain.steps import values_of
from referee.explain.story import Passage
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import Role
from referee.language.model.types import CELL, DIRECTION
from referee.language.model.values import Fact, identical, is_known
from referee.render.view import PanelView


class Trail(NamedTuple):
    """The spots that a thing passed on one panel. If it is `gone`, it left the table at the last."""

    seat: int | None
    spots: tuple[Spot, ...]
    gone: bool = False
    mark: Mark | None = None


class Highlights(NamedTuple):
    """What to highlight. `new` and `in_news` index a panel's marks; `starred` are the spots in the news."""

    trails: Sequence[Trail] = ()
    new: Collection[int] = ()
    changed_facts: Collection[str] = ()
    in_news: Collection[int] = ()
    starred: Sequence[Spot] = ()
    fouled: Sequence[Spot] = ()


# ---- Where things went


def find_trails(
    ruleset: Ruleset, before: Sequence[Panel], firings: Sequence[Firing], after: Sequence[Panel]
) -> list[Trail]:
    """Finds the paths that things took between two pictures, from the rules that ran."""
    effects = [firing for firing in firings if firing.fits and firing.role is Role.EFFECT]
    # Where no rule ran, as in a `fix`, nothing went anywhere.
    if not effects:
        return []
    starts, ends = _pieces_on_boards(before), _pieces_on_boards(after)
    passed = {number: list(start.spots) for number, start in starts.items()}
    moved, found = _follow(ruleset, effects, passed), []
    for number, spots in passed.items():
        start = starts[number]
        gone = number not in ends or ends[number].seat != start.seat
        if not gone:
            # A rule may be passed a cell that the piece never enters, so keep visits only if it moved.
            spots = [*(spots if number in moved else start.spots), *ends[number].spots]
        path = tuple(spot for spot, _same in groupby(spots))
        if gone or len(path) > 1:
            found.append(start._replace(spots=path, gone=gone))
    # A thing may also be stored as a field that holds a cell, and not as a piece.
    for change in (change for firing in effects for change in firing.changes):
        is_cell = change.what is ChangeKind.SET and change.type and change.type.name == CELL.name
        if is_cell and type(change.before) is str and type(change.after) is str:
            found.append(Trail(change.seat, (Spot(change.before), Spot(change.after))))
    return found


def _pieces_on_boards(panels: Sequence[Panel]) -> dict[int, Trail]:
    """Where each changeable piece stands, by its number, as a trail of one spot."""
    return {
        number: Trail(panel.seat, (spot,), mark=mark)
        for panel in panels
        for mark in panel.marks
        for number in mark.pieces
        if (spot := mark.spot)
    }


def _follow(ruleset: Ruleset, effects: list[Firing], passed: dict[int, list[Spot]]) -> set[int]:
    """Extends each piece's path in `passed`. Returns the numbers of the pieces whose cell was changed."""
    moved = set()
    for firing in effects:
        if firing.pieces and firing.pieces[0] in passed:
            _add_visit(ruleset, firing, passed[firing.pieces[0]])
        for change in firing.changes:
            if change.what is ChangeKind.PIECE and change.pieces and change.pieces[0] in passed:
                old, new = (
                    values_of(ruleset, change.type, one, CELL) for one in (change.before, change.after)
                )
                if new and new != old:
                    passed[change.pieces[0]].append(Spot(new[0]))
                    moved.add(change.pieces[0])
    return moved


def _add_visit(ruleset: Ruleset, firing: Firing, spots: list[Spot]) -> None:
    """Appends the firing's cell argument to a piece's path. A cell of None means off the board's edge."""
    cell = next((fact for fact in firing.about if fact.type.name == CELL.name), None)
    if cell is None or ruleset.grid is None:
        return
    if type(cell.value) is str:
        spots.append(Spot(cell.value))
    elif cell.value is None and spots[-1].outside is None:
        ways = [way for fact in firing.about for way in values_of(ruleset, fact.type, fact.value, DIRECTION)]
        if ways and not ruleset.grid.ray(spots[-1].cell, ways[0]):
            spots.append(Spot(spots[-1].cell, ways[0]))


# ---- What changed, and what is named


def find_highlights(
    panel: Panel, before: PanelView, after: PanelView, trails: Sequence[Trail], news: Sequence[Passage]
) -> Highlights:
    """What is new on a panel since a step ago, and what the news names. `after` is the panel's own view."""
    new, changed = [], []
    if before is not after:
        unmatched, old = Counter(before.items), {fact.field: fact.value for fact in before.facts}
        for index, item in enumerate(after.items):
            unmatched[item] -= 1
            if unmatched[item] < 0:
                new.append(index)
        changed = [fact.field for fact in after.facts if old.get(fact.field) != fact.value]
    in_news = sorted(marks_in_news(news, panel))
    things = (thing for passage in news for thing in _things_named(passage, panel))
    cells = [Spot(thing.value) for thing in things if thing.type.name == CELL.name]
    pieces = filter(None, (panel.marks[index].spot for index in in_news))
    return Highlights(trails, new, changed, in_news, list(dict.fromkeys([*cells, *pieces])))


def marks_in_news(news: Sequence[Passage], panel: Panel) -> set[int]:
    """The indexes of the marks that the news names. Among identical things, the first drawn is chosen."""
    found: set[int] = set()
    for passage in news:
        taken: set[int] = set()
        for thing in _things_named(passage, panel):
            like = (at for at, mark in enumerate(panel.marks) if at not in taken and _draws(mark, thing))
            if (first := next(like, None)) is not None:
                taken.add(first)
        found |= taken
    return found


def spots_in_move(ruleset: Ruleset, move: MoveData) -> list[Spot]:
    slots = zip(move.kind.slots, move.values, strict=True)
    return [Spot(cell) for slot, value in slots for cell in values_of(ruleset, slot.type, value, CELL)]


def _things_named(passage: Passage, panel: Panel) -> Iterator[Fact]:
    """Each known value that a passage names, unless it is about another player's panel."""
    for fact in passage.facts if panel.seat in (None, passage.seat) else ():
        if fact.type.is_list and type(fact.value) is list:
            yield from (fact._replace(type=fact.type.inner, value=one) for one in fact.value if is_known(one))
        elif fact.value is not None and is_known(fact.value):
            yield fact


def _draws(mark: Mark, thing: Fact) -> bool:
    """Whether a mark draws this piece. Players and words never match, as they may be drawn many times."""
    drawn = mark.thing if type(thing.value) is list else None
    return bool(drawn and drawn.type.name == thing.type.name and identical(drawn.value, thing.value))
