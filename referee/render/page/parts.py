"""A drawn piece's parts, in words."""

from functools import lru_cache

from referee.engine.machine import Machine
from referee.engine.picture import Mark
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.ruleset import Field, Piece
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.values import Unseen, Value, identical, is_known
from referee.logs.notation.write import Writer


def described(mark: Mark, writer: Writer) -> str:
    """What the thing is, with each of its parts by name."""
    title, (parts, value) = writer.message(mark.subject), _parts(mark, writer)
    held = [_words(part, value[part.index], writer) for part in parts if _has(value[part.index])]
    return _("{thing} ({parts})").format(thing=title, parts=_(", ").join(held)) if held else title


def undrawn(mark: Mark, writer: Writer) -> tuple[str, ...]:
    """The parts that the picture doesn't know of, such as a house rule's, unless they are as they start."""
    machine, (parts, value) = writer.setting.machine, _parts(mark, writer)
    if not (mark.thing and parts):
        return ()
    piece = writer.ruleset.pieces[mark.thing.type.name]
    # With no label of its own, a piece has its written form on it.
    written = PLACEHOLDER.findall(" ".join(piece.forms)) if mark.label is None else []
    return tuple(
        _words(part, value[part.index], writer)
        for part in parts
        if part.name not in written
        and (piece.name, part.name) not in _pictured(machine)
        and _is_unusual(machine, piece, value, part)
    )


def _parts(mark: Mark, writer: Writer) -> tuple[list[Field], list[Value]]:
    """Those that are known and aren't bookkeeping, and the piece that has them."""
    thing = mark.thing
    if not (thing and type(thing.value) is list and (piece := writer.ruleset.pieces.get(thing.type.name))):
        return [], []
    return [f for f in piece.fields if not f.noted and is_known(thing.value[f.index])], thing.value


def _has(value: Value) -> bool:
    return value is not None and value is not False and value != []


@lru_cache(maxsize=4)
def _pictured(machine: Machine) -> set[tuple[str, str]]:
    lines = [line for block in machine.ruleset.tree.declarations(ln.PictureLine) for line in block.lines()]
    return {(dot.owner.type.core.name, str(dot.name)) for line in lines for dot in line.find(ex.Dot)}


def _is_unusual(machine: Machine, piece: Piece, value: list[Value], part: Field) -> bool:
    held = value[part.index]
    if not part.initial:
        return _has(held)
    try:
        return not identical(machine.default(piece, value, part), held)
    except Unseen:
        return True


def _words(part: Field, value: Value, writer: Writer) -> str:
    if value is True:
        return writer.text(part.name, "word")
    # A word may be written as a mere letter.
    word = writer.text(value, "word") if type(value) is str else writer.value(part.type, value)
    return f"{writer.name(part.name)} {word}"
