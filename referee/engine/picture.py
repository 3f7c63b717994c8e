"""What the ruleset's picture says to draw. Each view decides how."""

from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from referee.engine.state import State
from referee.model import looks
from referee.model.ruleset import Field
from referee.model.values import Fact, Message, Unknown, Unseen, Value, snapshot

_ITSELF = "{it}"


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
    ruleset, everybody = state.setting.ruleset, range(len(state.players))
    shared, own = (
        _marks(state, None),
        {seat: _marks(state, seat) for seat in everybody if seats is None or seat in seats},
    )
    others = (_marks(state, seat) for seat in everybody if seat not in own)
    boards = bool(ruleset.grid) and any(mark.at for marks in chain(own.values(), others) for mark in marks)
    printed = [mark for mark in shared if mark.at and boards]
    shared = [mark for mark in shared if not (mark.at and boards)]
    panels = [
        Panel(None, bool(ruleset.grid) and not boards, shared, _facts(state, state.game, ruleset.game_fields))
    ]
    for seat, marks in own.items():
        panels.append(
            Panel(seat, boards, printed + marks, _facts(state, state.players[seat], ruleset.player_fields))
        )
    return panels


def _facts(state: State, holder: list[Value], fields: dict[str, Field]) -> list[Fact]:
    shown = [f for f in fields.values() if not f.noted]
    pictured = state.setting.ruleset.pictured
    # An unknown value can't be drawn, so it is listed.
    listed = [f for f in shown if f.name not in pictured or type(holder[f.index]) is Unknown]
    return [Fact(f.name, f.type, snapshot(holder[f.index])) for f in listed]


def _marks(state: State, seat: int | None) -> list[Mark]:
    drawn: list[dict[str, Value]] = []
    remarks = len(state.remarks)
    for function, per_player in state.setting.ruleset.picture:
        if per_player == (seat is not None):
            with suppress(Unseen):
                state.run(function, seat, drawn)
    del state.remarks[remarks:]
    return [_mark(state, look) for look in drawn]


def _mark(state: State, look: dict[str, Value]) -> Mark:
    type_, value = look.pop("subject")
    look = {key: item for key, item in look.items() if item is not None and type(item) is not Unknown}
    look = {key: item for key, item in look.items() if key not in looks.CHOICES or item in looks.CHOICES[key]}
    if type_ is None:
        return Mark(value, **look)
    pieces = state.trace.numbers(type_, value) if state.trace else ()
    return Mark(Message(_ITSELF, (Fact("it", type_, snapshot(value)),)), pieces=pieces, **look)
