"""A table as the app draws it: the replay page's mats, with spots to tap."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from referee.app.picker import Picker
from referee.engine import scoring
from referee.engine.picture import Panel, Spot, picture, specimens
from referee.engine.state import Setting, State
from referee.errors import Unreadable
from referee.explain.story import Passage
from referee.i18n import _
from referee.language.model.values import Unseen
from referee.live.secrets import public_table
from referee.logs.notation.write import Writer
from referee.render.page.board import Board, Token, spot_name
from referee.render.page.highlights import Trail
from referee.render.page.panels import Mat, still_mat


class Hotspot(NamedTuple):
    """A spot that answers a tap. Its `look` is lit, plain, forbidden or picked."""

    tap: str
    label: str
    x: float
    y: float
    look: str
    token: Token | None = None


class Easel:
    def __init__(self, setting: Setting) -> None:
        self.writer, grid = Writer(setting), setting.ruleset.grid
        self.board = Board(grid, specimens(setting.machine).has_rim) if grid else None

    def panels(self, state: State, seats: Collection[int] | None = None) -> list[Panel]:
        """With no secret on them, nor in the list under them."""
        fields, panels = self.writer.ruleset.fields, picture(public_table(state), seats)
        self.make_room(Spot("", mark.outside) for panel in panels for mark in panel.marks)
        return [
            panel._replace(facts=[f for f in panel.facts if not fields[f.label].seen]) for panel in panels
        ]

    def make_room(self, spots: Iterable[Spot]) -> None:
        if self.board and not self.board.rim and any(spot.outside for spot in spots):
            self.board = Board(self.board.grid, rim=True)

    def mat(
        self, panel: Panel, trails: Sequence[Trail] = (), news: Sequence[Passage] = (), score: str = ""
    ) -> Mat:
        mat = still_mat(self.writer, self.board, panel, trails, news)
        facts = [fact for fact in mat.facts if fact[:2] != (self.writer.name("score"), score)]
        return mat._replace(score=score, facts=facts)

    def targets(self, picker: Picker, mat: Mat) -> list[Hotspot]:
        picked = {pick.spot: pick for pick in picker.taken if pick.spot}
        found = []
        for pick in picker.targets:
            assert pick.spot
            look = (
                "picked"
                if picked.pop(pick.spot, None)
                else "forbidden"
                if not pick.allowed
                else "lit"
                if pick.lit
                else "plain"
            )
            found.append(
                self.target(
                    pick.spot,
                    f"pick {pick.key}",
                    look,
                    mat,
                    "" if pick.label == pick.spot.cell else pick.label,
                    pick.token,
                )
            )
        return found + [
            self.target(spot, f"unpick {picker.taken.index(pick)}", "picked", mat)
            for spot, pick in picked.items()
            if spot
        ]

    def target(
        self, spot: Spot, tap: str, look: str, mat: Mat, name: str = "", ghost: Token | None = None
    ) -> Hotspot:
        assert self.board and mat.drawing
        x, y = self.board.centre(spot)
        there = [
            one.token.title
            for one in mat.drawing.marks
            if one.where == spot_name(spot) and abs(one.x - x) + abs(one.y - y) < 50
        ]
        label = _(", ").join(
            [name or spot_name(spot), *there, *([_("not allowed")] if look == "forbidden" else [])]
        )
        return Hotspot(tap, label, x, y, look, ghost if look == "picked" or not there else None)


def scores(state: State) -> list[str]:
    table = state.copy()
    return [_score(table, seat) for seat in range(len(table.players))]


def _score(state: State, seat: int) -> str:
    with suppress(Unseen, Unreadable):
        score = scoring.score(state, seat)
        return str(score.total) if score else _("out")
    return "?"
