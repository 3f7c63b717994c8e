"""What the ruleset's picture says to draw. Each view decides how."""

from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from referee.engine.state import State
from referee.language.model import looks
from referee.language.model.values import Fact, Message, Unknown, Unseen, Value, snapshot

_ITSELF = "{it}"
# What one `draw` line gave.
_Look = dict[str, Value]


class Mark(NamedTuple):
    """One thing to draw: on the cell `at`, one space `outside` it, or else in the named `row`.

    `subject` says in full what it is. `label` is a shorter text to put on it; None means the subject.
    `pieces` is its number in the state's trace, for a changeable piece.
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

    @property
    def thing(self) -> Fact | None:
        """The value that is drawn, unless it is a text."""
        return self.subject.facts[0] if self.subject.template == _ITSELF else None


class Panel(NamedTuple):
    """The game's part of the table (`seat` is None) or a player's. `facts` is what no mark shows."""

    seat: int | None
    board: bool
    marks: list[Mark]
    facts: list[Fact]


def picture(state: State, seats: Collection[int] | None = None) -> list[Panel]:
    """The game's panel, then each player's, or only those of `seats`.

    Where players have boards, the game's marks go on each.
    """
    return Painter().picture(state, seats)


class _Drawn(NamedTuple):
    looks: list[_Look]
    pieces: list[tuple[int, ...]]
    marks: list[Mark]


class Painter:
    """Draws one table after another, none of which may change afterwards.

    A mark or a panel that is as it was on the table before is the very same object.
    """

    def __init__(self) -> None:
        self._drawn: dict[int | None, _Drawn] = {}
        self._panels: dict[int | None, Panel] = {}

    def picture(self, state: State, seats: Collection[int] | None = None) -> list[Panel]:
        ruleset, everybody = state.setting.ruleset, range(len(state.players))
        shared, own = (
            self._marks(state, None),
            {seat: self._marks(state, seat) for seat in everybody if seats is None or seat in seats},
        )
        others = (self._marks(state, seat) for seat in everybody if seat not in own)
        boards = bool(ruleset.grid) and any(
            mark.at for marks in chain(own.values(), others) for mark in marks
        )
        printed = [mark for mark in shared if mark.at and boards]
        shared = [mark for mark in shared if not (mark.at and boards)]
        return [
            self._panel(state, None, bool(ruleset.grid) and not boards, shared),
            *(self._panel(state, seat, boards, printed + marks) for seat, marks in own.items()),
        ]

    def _panel(self, state: State, seat: int | None, board: bool, marks: list[Mark]) -> Panel:
        facts, last = _facts(state, seat), self._panels.get(seat)
        if not (last and last.board == board and _alike(last.marks, marks) and _alike(last.facts, facts)):
            self._panels[seat] = Panel(
                seat, board, marks, [Fact(f.label, f.type, snapshot(f.value)) for f in facts]
            )
        return self._panels[seat]

    def _marks(self, state: State, seat: int | None) -> list[Mark]:
        found, last, trace = _looks(state, seat), self._drawn.get(seat), state.trace
        subjects = [look["subject"] for look in found]
        pieces = [
            trace.numbers(*subject) if trace and type(subject[1]) is list else () for subject in subjects
        ]
        if last and last.pieces == pieces and _alike(last.looks, found):
            return last.marks
        # A piece is looked for by its number, and anything else in the place where it was.
        places = {numbers: at for at, numbers in enumerate(last.pieces) if numbers} if last else {}
        marks = []
        for at, (look, numbers) in enumerate(zip(found, pieces, strict=True)):
            was = places.get(numbers, at)
            if (
                last
                and was < len(last.marks)
                and last.pieces[was] == numbers
                and _alike(last.looks[was], look)
            ):
                marks.append(last.marks[was])
            else:
                marks.append(_mark(look, numbers))
        self._drawn[seat] = _Drawn(found, pieces, marks)
        return marks


def _alike(one: object, other: object) -> bool:
    """Two unknown values may differ."""
    try:
        return one == other
    except Unseen:
        return False


def _facts(state: State, seat: int | None) -> list[Fact]:
    ruleset, holder = state.setting.ruleset, state.holder(seat)
    # An unknown value can't be drawn, so it is listed.
    return [
        Fact(f.name, f.type, holder[f.index])
        for f in (ruleset.game_fields if seat is None else ruleset.player_fields).values()
        if not f.noted and (f.name not in ruleset.pictured or type(holder[f.index]) is Unknown)
    ]


def _looks(state: State, seat: int | None) -> list[_Look]:
    drawn: list[_Look] = []
    remarks = len(state.remarks)
    for function, per_player in state.setting.ruleset.picture:
        if per_player == (seat is not None):
            with suppress(Unseen):
                state.run(function, seat, drawn)
    del state.remarks[remarks:]
    return drawn


def _mark(look: _Look, pieces: tuple[int, ...]) -> Mark:
    look = {
        key: item
        for key, item in look.items()
        if item is not None
        and type(item) is not Unknown
        and (key not in looks.CHOICES or item in looks.CHOICES[key])
    }
    type_, value = look.pop("subject")
    subject = value if type_ is None else Message(_ITSELF, (Fact("it", type_, snapshot(value)),))
    return Mark(subject, pieces=pieces, **look)
