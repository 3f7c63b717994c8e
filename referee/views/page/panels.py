"""The table at each step, as the templates need it: a mat for the game and one for each player."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.engine.picture import Mark, Panel
from referee.engine.state import Setting
from referee.notation.write import Writer
from referee.telling.story import Passage
from referee.views.page.board import Board, Path, Placed, Point, Token, token
from referee.views.page.named import named_cells, named_marks
from referee.views.page.steps import Frame
from referee.views.page.trails import Spot, Trail, cells_named, trails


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


class Mats:
    def __init__(self, setting: Setting, steps: Sequence[Frame]) -> None:
        self.writer, self.steps = Writer(setting), steps
        self._trails = [
            trails(setting.ruleset, before.panels, step.firings, step.panels)
            for before, step in self._pairs()
        ]
        # Every row and the rim are there from the start, so that the table keeps its shape.
        self._rows: dict[bool, dict[str, None]] = {True: {}, False: {}}
        rim = any(spot.outside for found in self._trails for trail in found for spot in trail.spots)
        for panel in (panel for step in steps for panel in step.panels):
            rim = rim or any(mark.outside for mark in panel.marks)
            self._rows[panel.seat is None] |= {
                _row(mark, self.writer): None for mark in panel.marks if not mark.at
            }
        self.board = Board(setting.ruleset.grid, rim) if setting.ruleset.grid else None
        self.own_boards = any(panel.board for step in steps for panel in step.panels[1:])
        self.cards = any(
            mark.shape == "card" for step in steps for panel in step.panels for mark in panel.marks
        )

    def __iter__(self) -> Iterator[list[Mat]]:
        for (before, step), found in zip(self._pairs(), self._trails, strict=True):
            mats = (self._mat(step, *pair, found) for pair in zip(before.panels, step.panels, strict=True))
            yield [mat for mat in mats if mat.name or mat.drawing or mat.rows or mat.facts]

    def _pairs(self) -> Iterator[tuple[Frame, Frame]]:
        return zip([self.steps[0], *self.steps], self.steps, strict=False)

    def _mat(self, step: Frame, before: Panel, panel: Panel, found: list[Trail]) -> Mat:
        writer, seat = self.writer, panel.seat
        old, now = _things(before, writer), _things(panel, writer)
        rows: dict[str, list[Laid]] = {name: [] for name in self._rows[seat is None]}
        unmatched, fresh = list(old), []
        in_news = named_marks(step.news, panel)
        starred = [Spot(cell) for cell in named_cells(step.news, panel)]
        for at, thing in enumerate(now):
            where, item = thing
            if not (new := thing not in unmatched):
                unmatched.remove(thing)
            if isinstance(where, str):
                rows[where].append(Laid(item, new, at in in_news))
            else:
                fresh += [where] if new else []
                starred += [where] if at in in_news else []
        was = {fact.label: writer.fact(fact) for fact in before.facts}
        facts = [
            Shown(writer.name(fact.label), value := writer.fact(fact), was.get(fact.label) != value)
            for fact in panel.facts
        ]
        fouled = step.foul is not None and seat == step.foul.seat
        drawing = None
        if panel.board and (board := self.board):
            named = cells_named(writer.ruleset, step.foul) if step.foul and (fouled or seat is None) else []
            own = [trail for trail in found if seat is None or trail.seat in (seat, None)]
            # A trail says well enough that something has come.
            arrived = {trail.spots[-1] for trail in own if not trail.gone}
            drawing = Drawing(
                board.place((where, item) for where, item in now if isinstance(where, Spot)),
                list(dict.fromkeys(board.path(trail, writer) for trail in own)),
                [board.centre(spot) for spot in dict.fromkeys(fresh) if spot not in arrived],
                [board.centre(spot) for spot in dict.fromkeys(starred)],
                [board.centre(Spot(cell)) for cell in named],
            )
        if seat is None:
            return Mat(None, None, "", False, False, drawing, rows, facts)
        facts = [fact for fact in facts if fact[:2] != (writer.name("score"), step.score(seat))]
        active = seat in step.movers if step.movers else old != now or any(fact.new for fact in facts)
        return Mat(seat, writer.setting.names[seat], step.score(seat), active, fouled, drawing, rows, facts)


def still_mat(
    writer: Writer,
    board: Board | None,
    panel: Panel,
    found: Sequence[Trail] = (),
    news: Sequence[Passage] = (),
) -> Mat:
    """A panel by itself, with nothing marked as new, and with no score."""
    things, in_news, drawing = _things(panel, writer), named_marks(news, panel), None
    rows: dict[str, list[Laid]] = {}
    for at, (where, item) in enumerate(things):
        if isinstance(where, str):
            rows.setdefault(where, []).append(Laid(item, False, at in in_news))
    if panel.board and board:
        own = [trail for trail in found if panel.seat is None or trail.seat in (panel.seat, None)]
        marks = board.place((where, item) for where, item in things if isinstance(where, Spot))
        drawing = Drawing(marks, list(dict.fromkeys(board.path(trail, writer) for trail in own)), [], [], [])
    facts = [Shown(writer.name(fact.label), writer.fact(fact), False) for fact in panel.facts]
    name = None if panel.seat is None else writer.setting.names[panel.seat]
    return Mat(panel.seat, name, "", False, False, drawing, rows, facts)


def _row(mark: Mark, writer: Writer) -> str:
    return writer.message(mark.row) if mark.row else ""


def _things(panel: Panel, writer: Writer) -> list[tuple[Spot | str, Token]]:
    """Each mark with its spot, or the name of its row."""
    return [
        (Spot(mark.at, mark.outside) if mark.at else _row(mark, writer), token(mark, writer))
        for mark in panel.marks
    ]
