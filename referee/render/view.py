"""A table's picture in the reader's words. The terminal and the HTML pages only lay this out."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.engine.picture import Mark, Panel, Spot
from referee.engine.state import Setting
from referee.i18n import _
from referee.language.model.grid import OFFSETS, Grid
from referee.language.model.ruleset import Field
from referee.language.model.terms import PLACEHOLDER, Icon
from referee.language.model.values import Message, Unknown, Value, is_known
from referee.logs.notation.write import Writer


class Token(NamedTuple):
    """How one thing looks, wherever it lies.

    `title` says what it is, and `label` is written on it. `description` adds each part of a card by name.
    `badges` are the parts of a piece that nothing else about it shows. An `icon` takes the place of the
    shape, and an `emblem` is put on it.
    """

    title: str
    label: str
    description: str
    badges: tuple[str, ...]
    shape: str
    colour: str
    facing: str | None
    worn: bool
    icon: Icon
    emblem: Icon
    mirrored: bool


class Meter(NamedTuple):
    """So many of so many."""

    value: int
    of: int
    colour: str
    emblem: Icon

    @property
    def text(self) -> str:
        return _("{value} of {goal}").format(value=self.value, goal=self.of)


class Item(NamedTuple):
    """A token with its place: a `spot` of the board, or else a named `row` beside it."""

    token: Token
    spot: Spot | None
    row: str


class FactView(NamedTuple):
    """A value that is listed as text because no mark draws it. `field` is its untranslated name."""

    name: str
    value: str
    field: str
    is_unknown: bool


class PanelView(NamedTuple):
    """One part of the table, with an item for each mark. The game's own part has no `seat` and no `name`."""

    seat: int | None
    name: str | None
    has_board: bool
    items: tuple[Item, ...]
    facts: list[FactView]
    meters: dict[str, Meter]


def spot_name(spot: Spot) -> str:
    return _("outside {cell}").format(cell=spot.cell) if spot.outside else spot.cell


def coordinates(grid: Grid, spot: Spot) -> tuple[int, int]:
    """A spot's column and row, counted from 0 at the top left cell."""
    (x, y), (dx, dy) = grid.spots[spot.cell], OFFSETS.get(spot.outside or "", (0, 0))
    return x + dx, y + dy


def plain_token(mark: Mark, writer: Writer) -> Token:
    """A token with nothing said of its parts. That is all a terminal shows, and it needs no checked tree."""
    title, icons = writer.message(mark.subject), writer.ruleset.icons
    label = title if mark.label is None else writer.message(mark.label)
    looks = mark.shape, mark.colour or "plain", mark.facing, mark.worn
    art = icons.get(mark.icon, ()), icons.get(mark.emblem, ()), mark.mirrored
    return Token(title, label, title, (), *looks, *art)


def view_mark(mark: Mark, writer: Writer) -> Token:
    """A mark's token, with its description and badges."""
    tokens = _tokens_of(writer.setting, writer.tag)
    looks = mark.shape, mark.colour, mark.facing, mark.worn, mark.icon, mark.emblem, mark.mirrored
    if not (token := tokens.get(key := (_key_of(mark.subject), _key_of(mark.label), looks))):
        token = tokens[key] = _with_parts(plain_token(mark, writer), mark, writer)
    return token


@lru_cache(maxsize=4)
def _tokens_of(_setting: Setting, _tag: str) -> dict[Hashable, Token]:
    """The tokens made so far for a game in one language. Most marks are as they were a move ago."""
    return {}


def _key_of(message: Message | None) -> Hashable:
    return message and (message.template, *[(one.label, one.type, repr(one.value)) for one in message.facts])


def view_panel(
    panel: Panel, writer: Writer, token_of: Callable[[Mark, Writer], Token] = view_mark
) -> PanelView:
    """Puts a panel into words."""
    name = None if panel.seat is None else writer.setting.names[panel.seat]
    items = [
        Item(token_of(mark, writer), mark.spot, writer.message(mark.row) if mark.row and not mark.at else "")
        for mark in panel.marks
    ]
    meters, facts = {}, []
    for mark in panel.meters:
        emblem = writer.ruleset.icons.get(mark.emblem, ())
        meters[writer.message(mark.subject)] = Meter(
            mark.meter or 0, mark.of or 0, mark.colour or "plain", emblem
        )
    for fact in panel.facts:
        label, value = writer.name(fact.label), writer.fact(fact)
        if label not in meters or str(meters[label].value) != value:
            facts.append(FactView(label, value, fact.label, type(fact.value) is Unknown))
    return PanelView(panel.seat, name, panel.board, tuple(items), facts, meters)


def _with_parts(token: Token, mark: Mark, writer: Writer) -> Token:
    """Gives a piece a badge for each unusual part that isn't drawn, and describes a card by its parts."""
    # Imported late, as the checked tree's modules come with it, and `show` needs none.
    from referee.explain.words.conditions import is_blank

    thing, machine = mark.thing, writer.setting.machine
    piece = thing and writer.ruleset.pieces.get(thing.type.name)
    if not (thing and piece and type(value := thing.value) is list):
        return token
    parts = [part for part in piece.fields if not part.noted and is_known(value[part.index])]
    held = [part for part in parts if not is_blank(value[part.index])]
    # A mark with no label is labelled with the piece's written form, which may include a part.
    written = PLACEHOLDER.findall(" ".join(piece.forms)) if mark.label is None else []
    badges = tuple(
        _describe_part(part, value, writer)
        for part in parts
        if part.name not in written and (piece.name, part.name) not in _pictured_parts(machine)
        if (not machine.is_default(piece, value, part) if part.initial else part in held)
    )
    if mark.shape == "card" and held:
        words = _(", ").join(_describe_part(part, value, writer) for part in held)
        token = token._replace(description=_("{thing} ({parts})").format(thing=token.title, parts=words))
    return token._replace(badges=badges)


@lru_cache(maxsize=4)
def _pictured_parts(machine: Machine) -> set[tuple[str, str]]:
    """Each part that the picture reads, with its piece. It may ignore a part that a house rule adds."""
    from referee.language.model.expressions import Dot
    from referee.language.model.lines import PictureLine

    lines = [line for block in machine.ruleset.tree.declarations(PictureLine) for line in block.lines()]
    return {(dot.owner.type.core.name, str(dot.name)) for line in lines for dot in line.find(Dot)}


def _describe_part(part: Field, piece: list[Value], writer: Writer) -> str:
    value = piece[part.index]
    if value is True:
        return writer.text(part.name, "word")
    # Use the full word, since its written form may be just one letter.
    word = writer.text(value, "word") if type(value) is str else writer.value(part.type, value)
    return f"{writer.name(part.name)} {word}"
