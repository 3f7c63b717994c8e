"""Made-up players, values and moves, for a ruleset that has no log to take them from."""

from itertools import islice, product

from referee.engine.machine import Machine
from referee.engine.state import Setting, Values
from referee.errors import RulesetError
from referee.language.model.ruleset import MoveKind, Piece
from referee.language.model.types import FLAG, NUMBER, PLAYER, Type
from referee.language.model.values import Value, with_none

_NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
_VALUES = 12
_TRIES = 200


def player_names(count: int) -> list[str]:
    return [_NAMES[seat] if seat < len(_NAMES) else f"P{seat + 1}" for seat in range(count)]


def settings(machine: Machine) -> dict[int, Setting]:
    """The usual options and rulings, for each number of players."""
    return {count: Setting(machine, player_names(count)) for count in machine.ruleset.player_counts}


def sample_values(setting: Setting, type_: Type) -> list[Value]:
    """A few values, the first and the last among them. There are none of a text or a map."""
    ruleset = setting.ruleset
    if type_.is_list:
        items = sample_values(setting, type_.inner)
        return [items[:2], *([item] for item in items)] if items else []
    if piece := ruleset.pieces.get(type_.name):
        return _sample_pieces(setting, piece)
    if kind := ruleset.kinds.get(type_.name):
        return kind.members[:-1][: _VALUES - 1] + kind.members[-1:]
    if type_.name == NUMBER.name:
        low, high = type_.bounds or (1, _VALUES)
        return [*range(low, min(high, low + _VALUES - 1)), high]
    if type_.name == PLAYER.name:
        return [*range(1, len(setting.names)), 0]
    return [True, False] if type_.name == FLAG.name else []


def _sample_pieces(setting: Setting, piece: Piece) -> list[Value]:
    machine, found = setting.machine, []
    parts = {
        field.name: with_none(sample_values(setting, field.type), field.type)
        for field in piece.fields
        if not field.initial or any(f"{{{field.name}}}" in form for form in piece.forms)
    }
    for values in islice(product(*parts.values()), _TRIES):
        try:
            made = machine.make(piece, dict(zip(parts, values, strict=True)))
            if not machine.objection(piece, made):
                found.append(made)
        except RulesetError:
            # Parts that no game puts together may well make no sense together.
            continue
    return found[:_VALUES]


def sample_moves(setting: Setting, kind: MoveKind) -> list[Values]:
    """Ways to fill in the move's notation. They can be read, but needn't ever be legal."""
    choices = [
        with_none(sample_values(setting, slot.type), slot.type.or_none(slot.optional and slot.type.optional))
        for slot in kind.slots
    ]
    if not all(choices):
        return []
    # The first has different values where it can, as it serves for an example.
    first = tuple(
        values[sum(other.type == slot.type for other in kind.slots[:index]) % len(values)]
        for index, (slot, values) in enumerate(zip(kind.slots, choices, strict=True))
    )
    return [first, *islice(product(*choices), _TRIES), tuple(values[-1] for values in choices)]
