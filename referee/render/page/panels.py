"""The table at each step, as the templates need it: a mat for the game and one for each player."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from referee.engine.picture import Mark, Panel, Spot
from referee.explain.story import Passage
from referee.logs.notation.write import Writer
from referee.render.page.board import Board, Path, Placed, Point, Token, token
from referee.render.page.highlights import Trail, marks_in_news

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
    return mat._replace(rows=_rows(things, (), (), marks_in_news(news, panel)))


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


def _thing(mark: Mark, writer: Writer) -> _Thing:
    where = Spot(mark.at, mark.outside) if mark.at else writer.message(mark.row) if mark.row else ""
    return where, token(mark, writer)
