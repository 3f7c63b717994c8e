"""The parts of a piece that the ruleset's picture doesn't know of, such as one that a house rule adds."""

from functools import lru_cache

from referee.engine.machine import Machine
from referee.engine.picture import Mark
from referee.model import expressions as ex
from referee.model import lines as ln
from referee.model.ruleset import PLACEHOLDER, Field, Piece
from referee.model.values import Unseen, Value, identical, is_known
from referee.notation.write import Writer


def undrawn(mark: Mark, writer: Writer) -> tuple[str, ...]:
    """Each such part in a word or two, unless it is as the piece starts."""
    fact, machine = mark.thing, writer.setting.machine
    piece = writer.ruleset.pieces.get(fact.type.name) if fact else None
    if fact is None or piece is None or type(fact.value) is not list:
        return ()
    # With no label of its own, a piece has its written form on it.
    written = PLACEHOLDER.findall(" ".join(piece.forms)) if mark.label is None else []
    return tuple(
        _words(part, fact.value[part.index], writer)
        for part in piece.fields
        if not (part.noted or part.name in written or (piece.name, part.name) in _pictured(machine))
        and _is_unusual(machine, piece, fact.value, part)
    )


@lru_cache(maxsize=4)
def _pictured(machine: Machine) -> set[tuple[str, str]]:
    lines = [line for block in machine.ruleset.tree.declarations(ln.PictureLine) for line in block.lines()]
    return {(dot.owner.type.core.name, str(dot.name)) for line in lines for dot in line.find(ex.Dot)}


def _is_unusual(machine: Machine, piece: Piece, value: list[Value], part: Field) -> bool:
    held = value[part.index]
    if not is_known(held):
        return False
    if not part.initial:
        return held is not None and held is not False and held != []
    try:
        return not identical(machine.default(piece, value, part), held)
    except Unseen:
        return True


def _words(part: Field, value: Value, writer: Writer) -> str:
    if value is True:
        return writer.text(part.name, "word")
    return f"{writer.name(part.name)} {writer.value(part.type, value)}"
