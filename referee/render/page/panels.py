"""The table at each step, as the templates need it: a mat for the game and one for each player."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from referee.engine.picture import Mark, Panel
from referee.engine.state import Setting
from referee.explain.story.builder import Passage
from referee.logs.notation.write import Writer
from referee.render.page.board import Board, Path, Placed, Point, Token, token
from referee.render.page.named import named_cells, named_marks
from referee.render.page.steps import Frame
from referee.render.page.trails import Spot, Trail, cells_named, trails

# A mark with its spot, or the name of its row.
_Thing = tuple[Spot | str, Token]


class Shown(NamedTuple):
    """A value that no mark shows. It is `new` if this step changed it."""

    name: str
    value: str
    new: bool


class Laid(NamedTuple):
    """A thing in a row: `new` if this step brought or changed it, and `named` if its news is about it."""

    token: Token
    new: bool
    named: bool


class Drawing(NamedTuple):
    """`fresh` has the spots that changed. News names the `starred` ones, and a foul the `fouled`."""

    marks: list[Placed]
    paths: list[Path]
    fresh: list[Point]
    starred: list[Point]
    fouled: list[Point]

    @property
    def flat(self) -> list[Placed]:
        return [mark for mark in self.marks if mark.token.flat]

    @property
    def standing(self) -> list[Placed]:
        return [mark for mark in self.marks if not mark.token.flat]


class Mat(NamedTuple):
    """The step is about the `active` mats."""

    seat: int | None
    name: str | None
    score: str
    active: bool
    fouled: bool
    drawing: Drawing | None
    rows: dict[str, list[Laid]]
    facts: list[Shown]


class _Worded(NamedTuple):
    """A panel in words, and its mat for a step that has nothing to do with it."""

    panel: Panel
    things: list[_Thing]
    at_rest: Mat


class Mats:
    """A mark or a panel that several steps share is worded and laid out once."""

    def __init__(self, setting: Setting, steps: Sequence[Frame]) -> None:
        self.writer, self.steps = Writer(setting), steps
        self._trails = [
            trails(setting.ruleset, before.panels, step.firings, step.panels)
            for before, step in pairwise([steps[0], *steps])
        ]
        panels = {id(panel): panel for step in steps for panel in step.panels}.values()
        marks = {id(mark): mark for panel in panels for mark in panel.marks}
        self._things = {number: _thing(mark, self.writer) for number, mark in marks.items()}
        self._paths: dict[object, Path] = {}
        # Every row and the rim are there from the start, so that the table keeps its shape.
        self._rows: dict[bool, dict[str, None]] = {True: {}, False: {}}
        for panel in panels:
            places = (self._things[id(mark)][0] for mark in panel.marks if not mark.at)
            self._rows[panel.seat is None] |= dict.fromkeys(map(str, places))
        rim = any(mark.outside for mark in marks.values()) or any(
            spot.outside for found in self._trails for trail in found for spot in trail.spots
        )
        self.board = Board(setting.ruleset.grid, rim) if setting.ruleset.grid else None
        self.own_boards = any(panel.board for panel in panels if panel.seat is not None)
        self.cards = any(mark.shape == "card" for mark in marks.values())

    def __iter__(self) -> Iterator[list[Mat]]:
        before = [self._worded(panel) for panel in self.steps[0].panels]
        for step, found in zip(self.steps, self._trails, strict=True):
            now = [
                old if old.panel is panel else self._worded(panel)
                for old, panel in zip(before, step.panels, strict=True)
            ]
            mats = (self._mat(step, *pair, found) for pair in zip(before, now, strict=True))
            yield [mat for mat in mats if mat.name or mat.drawing or mat.rows or mat.facts]
            before = now

    def _worded(self, panel: Panel) -> _Worded:
        things = [self._things[id(mark)] for mark in panel.marks]
        mat = _at_rest(self.writer, self.board, panel, things, self._rows[panel.seat is None])
        return _Worded(panel, things, mat)

    def _mat(self, step: Frame, before: _Worded, now: _Worded, found: list[Trail]) -> Mat:
        mat, seat = now.at_rest, now.panel.seat
        own = [trail for trail in found if seat is None or trail.seat in (seat, None)]
        if before is not now or own or step.news or step.foul:
            mat = self._marked(step, before, now, own)
        if seat is None:
            return mat
        score, fouled = step.score(seat), step.foul is not None and seat == step.foul.seat
        repeated = self.writer.name("score"), score
        facts = [fact for fact in mat.facts if fact[:2] != repeated]
        changed = before.things != now.things or any(fact.new for fact in facts)
        active = seat in step.movers if step.movers else changed
        return Mat(seat, mat.name, score, active, fouled, mat.drawing, mat.rows, facts)

    def _marked(self, step: Frame, before: _Worded, now: _Worded, own: list[Trail]) -> Mat:
        """With what the step changed, and what its news or its foul names."""
        mat, panel, news = now.at_rest, now.panel, step.news
        new, in_news = _new(before.things, now.things), named_marks(news, panel)
        was = {
            old.label: shown.value
            for old, shown in zip(before.panel.facts, before.at_rest.facts, strict=True)
        }
        facts = [
            shown if was.get(fact.label) == shown.value else Shown(shown.name, shown.value, True)
            for fact, shown in zip(panel.facts, mat.facts, strict=True)
        ]
        rows, drawing = _rows(now.things, mat.rows, new, in_news) if mat.rows else {}, mat.drawing
        if drawing and (board := self.board):
            fresh, starred = (
                [where for at in sorted(indexes) if isinstance(where := now.things[at][0], Spot)]
                for indexes in (new, in_news)
            )
            starred = [*map(Spot, named_cells(news, panel)), *starred]
            foul = step.foul
            named = cells_named(self.writer.ruleset, foul) if foul and panel.seat in (foul.seat, None) else []
            # A trail says well enough that something has come.
            arrived = {trail.spots[-1] for trail in own if not trail.gone}
            drawing = Drawing(
                drawing.marks,
                list(dict.fromkeys(self._path(board, trail) for trail in own)),
                [board.centre(spot) for spot in dict.fromkeys(fresh) if spot not in arrived],
                [board.centre(spot) for spot in dict.fromkeys(starred)],
                [board.centre(Spot(cell)) for cell in named],
            )
        return Mat(mat.seat, mat.name, "", False, False, drawing, rows, facts)

    def _path(self, board: Board, trail: Trail) -> Path:
        key = trail.spots, trail.gone, trail.mark and self._things[id(trail.mark)][1].label
        if key not in self._paths:
            self._paths[key] = board.path(trail, self.writer)
        return self._paths[key]


def still_mat(
    writer: Writer,
    board: Board | None,
    panel: Panel,
    found: Sequence[Trail] = (),
    news: Sequence[Passage] = (),
) -> Mat:
    """A panel by itself, with nothing marked as new, and with no score."""
    things = [_thing(mark, writer) for mark in panel.marks]
    mat = _at_rest(writer, board, panel, things, ())
    if mat.drawing and board:
        own = [trail for trail in found if panel.seat is None or trail.seat in (panel.seat, None)]
        paths = list(dict.fromkeys(board.path(trail, writer) for trail in own))
        mat = mat._replace(drawing=mat.drawing._replace(paths=paths))
    return mat._replace(rows=_rows(things, (), (), named_marks(news, panel)))


def _at_rest(
    writer: Writer, board: Board | None, panel: Panel, things: list[_Thing], rows: Iterable[str]
) -> Mat:
    drawing = None
    if panel.board and board:
        marks = board.place([(where, item) for where, item in things if isinstance(where, Spot)])
        drawing = Drawing(marks, [], [], [], [])
    facts = [Shown(writer.name(fact.label), writer.fact(fact), False) for fact in panel.facts]
    name = None if panel.seat is None else writer.setting.names[panel.seat]
    return Mat(panel.seat, name, "", False, False, drawing, _rows(things, rows, (), ()), facts)


def _rows(
    things: list[_Thing], names: Iterable[str], new: Container[int], named: Container[int]
) -> dict[str, list[Laid]]:
    """The rows with these `names` come first, even if they are empty."""
    rows: dict[str, list[Laid]] = {name: [] for name in names}
    for at, (where, item) in enumerate(things):
        if isinstance(where, str):
            rows.setdefault(where, []).append(Laid(item, at in new, at in named))
    return rows


def _new(old: list[_Thing], now: list[_Thing]) -> set[int]:
    """The indexes of those that weren't there."""
    unmatched, found = list(old), set()
    for at, thing in enumerate(now):
        if thing in unmatched:
            unmatched.remove(thing)
        else:
            found.add(at)
    return found


def _thing(mark: Mark, writer: Writer) -> _Thing:
    where = Spot(mark.at, mark.outside) if mark.at else writer.message(mark.row) if mark.row else ""
    return where, token(mark, writer)
