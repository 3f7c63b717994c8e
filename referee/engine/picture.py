"""Runs a ruleset's `picture` block, which says what to draw for a table. The render package decides how."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.engine.state import Setting, State, player_names
from referee.engine.table import pieces_in
from referee.errors import RulesetError
from referee.language.model import terms
from referee.language.model.ruleset import Field
from referee.language.model.types import CELL, Type
from referee.language.model.values import (
    Fact,
    Message,
    Unknown,
    Unseen,
    Value,
    identical,
    is_forgotten,
    is_known,
    snapshot,
)

_ITSELF = "{it}"


class Spot(NamedTuple):
    """A cell, or the space next to it in the direction `outside`."""

    cell: str
    outside: str | None = None


class Mark(NamedTuple):
    """One thing to draw: on the cell `at`, one space `outside` it, or else in the named `row`.

    `subject` says in full what it is. `label` is a shorter text to put on it; None means the subject.
    `pieces` has the trace's number for each changeable piece that it shows. `icon` and `emblem` are names,
    which the ruleset may have no icon for. A meter has reached `meter`, out `of` so many.
    """

    subject: Message
    label: Message | None = None
    at: str | None = None
    outside: str | None = None
    row: Message | None = None
    shape: str = "circle"
    colour: str | None = None
    facing: str | None = None
    worn: bool = False
    pieces: tuple[int, ...] = ()
    icon: str = ""
    emblem: str = ""
    mirrored: bool = False
    meter: int | None = None
    of: int | None = None

    @property
    def spot(self) -> Spot | None:
        return Spot(self.at, self.outside) if self.at else None

    @property
    def thing(self) -> Fact | None:
        """The value that is drawn, unless it is a text."""
        return self.subject.facts[0] if self.subject.template == _ITSELF else None


class Panel(NamedTuple):
    """The game's part of the table (`seat` is None) or a player's. `facts` has the fields not drawn."""

    seat: int | None
    board: bool
    marks: list[Mark]
    facts: list[Fact]
    meters: Sequence[Mark] = ()


def picture(state: State, seats: Collection[int] | None = None) -> list[Panel]:
    """The panels of a table: the game's, then each player's, or only those of `seats`.

    Where players have boards, the game's marks go on each.
    """
    everybody, has_grid = range(len(state.players)), bool(state.ruleset.grid)
    shared = _marks(state, None)
    own = {seat: _marks(state, seat) for seat in everybody if seats is None or seat in seats}
    others = (_marks(state, seat) for seat in everybody if seat not in own)
    own_boards = has_grid and any(mark.at for marks in chain(own.values(), others) for mark in marks)
    on_every_board = [mark for mark in shared if mark.at and own_boards]
    shared = [mark for mark in shared if not (mark.at and own_boards)]
    panels = [_panel(state, seat, own_boards, on_every_board + own[seat]) for seat in own]
    return [_panel(state, None, has_grid and not own_boards, shared), *panels]


def _panel(state: State, seat: int | None, board: bool, drawn: list[Mark]) -> Panel:
    facts, holder = [], state.field_values(seat)
    for field in state.ruleset.fields_of(seat).values():
        value = holder[field.index]
        # An unknown value can't be drawn, so it is listed. So is a list with a piece of which a part is.
        is_unknown = type(value) is Unknown or (field.type.is_list and not is_known(pieces_in(value, field)))
        if not field.noted and (field.name not in state.ruleset.fields_in_picture or is_unknown):
            facts.append(Fact(field.name, field.type, snapshot(value)))
    marks, meters = [one for one in drawn if one.of is None], [one for one in drawn if one.of is not None]
    return Panel(seat, board, marks, facts, meters)


def _unknown_cells(state: State, seat: int | None) -> list[Mark]:
    """A question mark for each cell of which it has been forgotten what is on it."""
    fields, holder = state.ruleset.fields_of(seat).values(), state.field_values(seat)
    maps = [holder[field.index] for field in fields if field.type.key == CELL and not field.noted]
    cells = dict.fromkeys(cell for one in maps for cell, held in one.items() if is_forgotten(held))
    return [Mark(Message("?"), at=cell, shape="ring", colour="grey") for cell in cells]


def _marks(state: State, seat: int | None) -> list[Mark]:
    drawn: list[dict[str, Value]] = []
    remarks = len(state.remarks)
    for function, per_player in state.ruleset.picture:
        if per_player == (seat is not None):
            # Anything that depends on an unknown value isn't drawn.
            with suppress(Unseen):
                state.run(function, seat, drawn)
    del state.remarks[remarks:]
    # Nor is a meter that lacks one of its numbers.
    known = (one for one in drawn if "of" not in one or type(one["of"]) is type(one["meter"]) is int)
    marks = [_mark(state, settings) for settings in known]
    return marks + _unknown_cells(state, seat) if state.doubts else marks


def _mark(state: State, settings: dict[str, Value]) -> Mark:
    """Builds the mark for one `draw` line. A setting that is none or unknown takes its default."""
    known = {key: item for key, item in settings.items() if item is not None and type(item) is not Unknown}
    usable = {key: item for key, item in known.items() if item in terms.DRAW_CHOICES.get(key, [item])}
    type_, value = usable.pop("subject")
    if type_ is None:
        return Mark(value, **usable)
    subject = Message(_ITSELF, (Fact("it", type_, snapshot(value)),))
    return Mark(subject, pieces=state.trace.numbers(type_, value) if state.trace else (), **usable)


def sample_picture(setting: Setting, field: Field | None = None, piece: Value = None) -> list[Panel]:
    """The game's and first player's panels on a new table, optionally with `piece` put in `field`."""
    try:
        state = State.new(setting)
        if field:
            seat = None if field.name in setting.ruleset.game_fields else 0
            state.field_values(seat)[field.index] = [piece] if field.type.is_list else piece
        return picture(state, [0])
    except RulesetError:
        # This made-up table may never occur in play, so an error here only means "can't be drawn".
        return []


class SampleTable:
    """Finds how a piece is drawn and where it stands, by putting it on an empty table."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.ruleset = machine, machine.ruleset
        self.setting = Setting(machine, player_names(self.ruleset.players[0]))
        self.places = cache(self._find_places)
        # The app asks for the same pieces at every tap.
        self._marks: dict[tuple[str, str], Mark | None] = {}

    def marks(self, type_: Type, pieces: Sequence[Value]) -> list[Mark | None]:
        """A mark for each piece, as drawn in whichever field tells them apart best."""
        shown = (one for name, one in self.ruleset.fields.items() if name in self.ruleset.fields_in_picture)
        fields = [field for field in shown if field.type.core.name == type_.name and not field.type.key]
        return max(
            ([self._mark(field, piece) for piece in pieces] for field in fields),
            key=lambda marks: len({(one.shape, one.colour, one.icon, one.emblem) for one in marks if one}),
            default=[None] * len(pieces),
        )

    def _mark(self, field: Field, piece: Value) -> Mark | None:
        if (key := (field.name, repr(piece))) not in self._marks:
            marks = (mark for panel in sample_picture(self.setting, field, piece) for mark in panel.marks)
            own = (mark for mark in marks if mark.thing and identical(mark.thing.value, piece))
            self._marks[key] = next(own, None)
        return self._marks[key]

    def _find_places(self, type_: Type) -> dict[str, Mark]:
        """Maps each member of a kind to a mark, if each makes a piece that is drawn on a distinct spot."""
        if not (kind := self.ruleset.kinds.get(type_.name)):
            return {}
        for piece in self.ruleset.pieces.values():
            needed = [part for part in piece.fields if not part.initial]
            if [part.type.name for part in needed] == [kind.name]:
                made = [self.machine.make_piece(piece, {needed[0].name: word}) for word in kind.members]
                marks = [mark for mark in self.marks(Type(piece.name), made) if mark and mark.at]
                if len({mark.spot for mark in marks}) == len(made):
                    return dict(zip(kind.members, marks, strict=True))
        return {}

    @cached_property
    def has_own_boards(self) -> bool:
        return any(panel.board for panel in sample_picture(self.setting)[1:])

    @cached_property
    def has_rim(self) -> bool:
        """Whether any piece is drawn just outside the board's edge."""
        return any(mark.outside for kind in self.ruleset.kinds for mark in self.places(Type(kind)).values())


@lru_cache(maxsize=8)
def sample_table(machine: Machine) -> SampleTable:
    return SampleTable(machine)
