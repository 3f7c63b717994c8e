"""What a value looks like, found by laying it on an empty table and asking the ruleset's picture."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from referee.engine.machine import Machine
from referee.engine.picture import Mark, picture
from referee.engine.samples import player_names
from referee.engine.state import Setting, State
from referee.errors import Unreadable
from referee.language.model.ruleset import Field
from referee.language.model.types import Type
from referee.language.model.values import Unseen, Value, identical
from referee.render.page.trails import Spot


class Specimens:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.ruleset = machine, machine.ruleset
        self.setting = Setting(machine, player_names(self.ruleset.players[0]))
        self._marks: dict[str, list[Mark | None]] = {}
        self._places: dict[str, dict[str, Mark]] = {}

    def marks(self, type_: Type, pieces: Sequence[Value]) -> list[Mark | None]:
        """As they are drawn in the place that tells them apart best."""
        if (key := repr((type_.name, pieces))) not in self._marks:
            homes = [
                f for f in self.ruleset.fields.values() if f.type.core.name == type_.name and not f.type.key
            ]
            drawn = [
                [self._mark(home, piece) for piece in pieces]
                for home in homes
                if home.name in self.ruleset.pictured
            ]
            self._marks[key] = max(
                drawn,
                key=lambda marks: len({(mark.shape, mark.colour) for mark in marks if mark}),
                default=[None] * len(pieces),
            )
        return self._marks[key]

    def places(self, type_: Type) -> dict[str, Mark]:
        """Where each word of a kind makes a piece by itself, and that has a spot of its own on the board."""
        if type_.name not in self._places:
            self._places[type_.name] = self._find_places(type_)
        return self._places[type_.name]

    def _find_places(self, type_: Type) -> dict[str, Mark]:
        kind = self.ruleset.kinds.get(type_.name)
        for piece in self.ruleset.pieces.values() if kind else ():
            needed = [part for part in piece.fields if not part.initial]
            if kind and [part.type.name for part in needed] == [kind.name]:
                made = [self.machine.make(piece, {needed[0].name: word}) for word in kind.members]
                marks = [mark for mark in self.marks(Type(piece.name), made) if mark and mark.at]
                if len(set(map(spot_of, marks))) == len(made):
                    return dict(zip(kind.members, marks, strict=True))
        return {}

    @cached_property
    def has_own_boards(self) -> bool:
        with suppress(Unreadable):
            return picture(State.new(self.setting))[1].board
        return False

    @cached_property
    def has_rim(self) -> bool:
        """Whether things stand outside the board."""
        return any(mark.outside for kind in self.ruleset.kinds for mark in self.places(Type(kind)).values())

    def _mark(self, home: Field, piece: Value) -> Mark | None:
        with suppress(Unreadable, Unseen):
            state = State.new(self.setting)
            state.holder(None if home.name in self.ruleset.game_fields else 0)[home.index] = (
                [piece] if home.type.is_list else piece
            )
            marks = (mark for panel in picture(state, [0]) for mark in panel.marks)
            return next((mark for mark in marks if mark.thing and identical(mark.thing.value, piece)), None)
        return None


@lru_cache(maxsize=8)
def specimens(machine: Machine) -> Specimens:
    return Specimens(machine)


def spot_of(mark: Mark) -> Spot:
    return Spot(mark.at or "", mark.outside)
