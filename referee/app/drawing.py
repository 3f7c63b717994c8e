"""Draws a table for the app: the replay page's panels, with spots to tap."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from referee.app.picker import Pick, Picker
from referee.engine.picture import Panel, Spot, picture, sample_table
from referee.engine.state import Setting, State
from referee.explain.story import Passage
from referee.i18n import _
from referee.live.secrets import public_table
from referee.logs.notation.write import Writer
from referee.render.page.drawing import Board, PanelDrawing, draw_panel
from referee.render.page.highlights import Trail
from referee.render.view import Token, spot_name


class Hotspot(NamedTuple):
    """A spot that answers a tap. Its `style` is lit, plain, forbidden or picked."""

    tap: str
    label: str
    x: float
    y: float
    style: str
    token: Token | None = None
    repeats: bool = False


class TableDrawer:
    """Draws the tables of one screen, all on a `board` of one size."""

    def __init__(self, setting: Setting, shows_secrets: bool = False) -> None:
        self._shows_secrets = shows_secrets
        self.writer, grid = Writer(setting), setting.ruleset.grid
        self.board = Board(grid, sample_table(setting.machine).has_rim) if grid else None

    def panels(self, state: State, seats: Collection[int] | None = None) -> list[Panel]:
        """The shared panel and those of `seats`, with secrets hidden in both their marks and their facts."""
        fields = self.writer.ruleset.fields
        panels = picture(state if self._shows_secrets else public_table(state), seats)
        self.make_room(Spot("", mark.outside) for panel in panels for mark in panel.marks)
        return [p._replace(facts=[f for f in p.facts if not fields[f.label].visible_if]) for p in panels]

    def make_room(self, spots: Iterable[Spot]) -> None:
        """Gives the board a rim, if any of these spots is outside it."""
        if self.board and not self.board.rim and any(spot.outside for spot in spots):
            self.board = Board(self.board.grid, rim=True)

    def draw(
        self, panel: Panel, trails: Sequence[Trail] = (), news: Sequence[Passage] = (), score: str = ""
    ) -> PanelDrawing:
        return draw_panel(panel, self.writer, self.board, trails, news, score)

    def hotspots(self, picker: Picker, drawn: PanelDrawing) -> list[Hotspot]:
        """The spots that can be picked, and those already picked, where a tap undoes the pick."""
        picked = {pick.spot: pick for pick in picker.taken if pick.spot}
        found = []
        for pick in picker.targets:
            assert pick.spot
            style = "forbidden" if not pick.allowed else "lit" if pick.lit else "plain"
            style = "picked" if picked.pop(pick.spot, None) else style
            found.append(self.hotspot(pick.spot, f"pick {pick.key}", style, drawn, pick))
        for spot, pick in picked.items():
            found.append(self.hotspot(spot, f"unpick {picker.taken.index(pick)}", "picked", drawn))
        return found

    def hotspot(
        self, spot: Spot, tap: str, style: str, on: PanelDrawing, pick: Pick | None = None
    ) -> Hotspot:
        """A spot to tap. It shows the `pick`'s piece, if that is picked or nothing else is there."""
        assert self.board and on.drawing
        x, y = self.board.centre(spot)
        stacks = (one for one in on.drawing.stacks if one.where == spot_name(spot))
        there = [one.token.title for one in stacks if abs(one.x - x) + abs(one.y - y) < 50]
        remark = [_("not allowed")] if style == "forbidden" else []
        name = pick.label if pick and pick.label not in ("", spot.cell) else spot_name(spot)
        token = pick.token if pick and (style == "picked" or not there) else None
        label = _(", ").join([name, *there, *remark])
        return Hotspot(tap, label, x, y, style, token, bool(pick and pick.repeats))
