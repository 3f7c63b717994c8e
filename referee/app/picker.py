"""What can be tapped next to fill in one of several forms, after the taps so far."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from rich.cells import cell_len

from referee.app.forms import Form, Gap, Making
from referee.app.request import out_of_date
from referee.engine.picture import Mark, Spot, specimens, spot_of
from referee.i18n import _
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.types import CELL, DIRECTION, FLAG, Type
from referee.language.model.values import Value
from referee.logs.notation.write import Writer
from referee.render.page.board import Token, token

# A form after the first is only named until it is picked, if it has more buttons than this.
_FOLDED = 12
_TERSE = 3


class Pick(NamedTuple):
    """One thing to tap: a button, a `spot` on the board, or both. It leads to `making`."""

    key: str
    label: str
    making: Making
    allowed: bool = True
    token: Token | None = None
    spot: Spot | None = None
    button: bool = True
    way: str | None = None
    # A cell that is tapped before the thing that goes there isn't lit, or all of them would be.
    lit: bool = True
    # It is no value, but leads to others or ends a list.
    is_aside: bool = False


class Palette(NamedTuple):
    title: str
    picks: list[Pick]

    @property
    def buttons(self) -> list[Pick]:
        return [pick for pick in self.picks if pick.button]

    @property
    def is_terse(self) -> bool:
        return all(cell_len(pick.label) <= _TERSE for pick in self.buttons if not pick.is_aside)

    @property
    def is_allowed(self) -> bool:
        return any(pick.allowed for pick in self.picks)


class Palettes:
    """All that some forms offer. It is worked out once, as one table is shown for several taps."""

    def __init__(self, forms: Sequence[Form]) -> None:
        self.forms = forms
        self._after: dict[tuple[str, ...], Palette] = {}

    @cached_property
    def first(self) -> list[Palette]:
        found: list[Palette] = []
        for form in self.forms:
            making = Making(form)
            picks = list(_picks(making)) if making.open else []
            if form.brush and not any(pick.button for pick in picks):
                mark = form.brush(making.values())
                pick = Pick(
                    form.name, _brush_label(making), making, token=mark and token(mark, Writer(form.setting))
                )
                found.append(Palette(form.title, [pick]))
            elif not picks or (found and sum(pick.button for pick in picks) > _FOLDED):
                found.append(Palette("", [Pick(form.name, form.title, making, making.is_allowed)]))
            else:
                found.append(Palette(form.title, picks + _cells_first(making)))
        return found

    def after(self, taken: Sequence[Pick]) -> list[Palette]:
        if not taken:
            return self.first
        if (keys := tuple(pick.key for pick in taken)) not in self._after:
            making = taken[-1].making
            self._after[keys] = Palette(making.form.title, list(_picks(making)))
        return [self._after[keys]]


class Picker:
    """`taken` has the picks so far. Keys that no longer fit are dropped."""

    def __init__(self, palettes: Palettes, keys: Sequence[str] = ()) -> None:
        self._palettes, self.forms = palettes, palettes.forms
        self.taken: list[Pick] = []
        for key in keys:
            if (pick := self._next(key)) and pick.making.open:
                self.taken.append(pick)

    @property
    def first(self) -> list[Palette]:
        return self._palettes.first

    @property
    def current(self) -> list[Palette]:
        return self._palettes.after(self.taken)

    @property
    def keys(self) -> list[str]:
        return [pick.key for pick in self.taken]

    @property
    def has_brush(self) -> bool:
        """Whether only the cell is left for a button that was picked, so that another may be instead."""
        return len(self.taken) == 1 and self.taken[0].button and not self.current[0].buttons

    @property
    def shown(self) -> list[Palette]:
        return self.first if self.has_brush else self.current

    @property
    def targets(self) -> list[Pick]:
        """One for each spot. What is allowed and lit goes first."""
        picks = [pick for palette in self.current for pick in palette.picks if pick.spot]
        ranked = sorted(picks, key=lambda pick: (not pick.allowed, pick.allowed and not pick.lit))
        # A brush leaves the other forms the spots that it has no use for.
        ranked += [pick for palette in self.first for pick in palette.picks if pick.spot and self.has_brush]
        return list({pick.spot: pick for pick in reversed(ranked)}.values())[::-1]

    def _next(self, key: str) -> Pick | None:
        return _find(self.current, key)

    def take(self, key: str) -> tuple[list[str], Pick | None]:
        """The keys before the pick, and the pick. The brush that is held is put down by a second tap."""
        if pick := self._next(key):
            return self.keys, pick
        if self.keys == [key]:
            return [], None
        if pick := _find(self.first, key):
            return [], pick
        raise out_of_date()


def _find(palettes: list[Palette], key: str) -> Pick | None:
    return next((pick for palette in palettes for pick in palette.picks if pick.key == key), None)


def _picks(making: Making) -> Iterator[Pick]:
    form, step = making.form, making.step
    picks = _step_picks(making, step)
    # A refused value is offered once, to say why, and not again with its flag.
    yield from (
        pick for pick in picks if pick.allowed or not (len(step) > 1 and pick.making.given[step[-1]] is True)
    )
    if any(form.choices(gap, making.more)[1] for gap in step):
        yield Pick(
            f"{form.name}+{making.more}", _("Other…"), replace(making, more=making.more + 1), is_aside=True
        )
    if making.can_close:
        yield Pick(
            f"{form.name}.",
            _("That's all"),
            replace(making, closed=making.closed | {step[0].slot}),
            is_aside=True,
        )


def _cells_first(making: Making) -> list[Pick]:
    cells = [
        gap for gap in making.open[0] if making.form.type(gap).name == CELL.name and gap not in making.step
    ]
    if making.form.brush or not cells:
        return []
    return [pick._replace(lit=False) for pick in _step_picks(making, cells[:1]) if pick.spot]


def _step_picks(making: Making, step: list[Gap]) -> list[Pick]:
    form, writer, first = making.form, Writer(making.form.setting), step[0]
    filled, type_, places = making.filled(step), form.type(first), form.places(first)
    picks = []
    for one, mark in zip(filled, _marks(form, step, filled), strict=True):
        value = one.given[first]
        key = f"{form.name}:{'/'.join(str(one.given[gap]) for gap in step)}"
        whole = form.brush and not first.part and not form.is_on_board(first)
        pick = Pick(key, _brush_label(one) if whole else _label(writer, one, step), one, one.is_allowed)
        if value is None:
            picks.append(pick)
        elif places:
            picks.append(
                pick._replace(spot=spot_of(places[value]), token=token(places[value], writer), button=False)
            )
        elif type_.name == CELL.name:
            picks.append(pick._replace(spot=Spot(value), button=False))
        elif type_.name == DIRECTION.name and not mark:
            picks.append(pick._replace(spot=_beside(form, value), way=value))
        else:
            picks.append(pick._replace(token=mark and token(mark, writer)))
    return picks


def _beside(form: Form, way: str) -> Spot | None:
    grid = form.setting.ruleset.grid
    if not (form.origin and grid):
        return None
    return Spot(cells[0]) if (cells := grid.ray(form.origin, way)) else Spot(form.origin, way)


def _marks(form: Form, step: list[Gap], filled: list[Making]) -> Sequence[Mark | None]:
    slot, item, _part = step[0]
    type_ = form.kind.slots[slot].type.core
    if form.is_on_board(step[0]):
        return [None] * len(filled)
    if form.brush:
        return [form.brush(one.values()) for one in filled]
    if type_.name not in form.setting.ruleset.pieces:
        return [None] * len(filled)
    return specimens(form.setting.machine).marks(type_, [one.example(slot, item) for one in filled])


def _brush_label(making: Making) -> str:
    """The whole notation, less what is still to be tapped."""
    writer, slots = Writer(making.form.setting), making.form.kind.slots
    given = {slots[gap.slot].name: writer.value(making.form.type(gap), v) for gap, v in making.given.items()}
    return writer.notation(making.form.kind, {slot.name: "" for slot in slots} | given)


def _label(writer: Writer, making: Making, step: list[Gap]) -> str:
    """In the words of the notation that have only these gaps, such as "+3", or else the values alone."""
    form = making.form
    names = {gap.part or form.kind.slots[gap.slot].name: gap for gap in step if making.given[gap] is not None}
    words = {name: _word(writer, name, form.type(gap), making.given[gap]) for name, gap in names.items()}
    piece = form.piece(step[0].slot)
    written = max(piece.forms, key=len) if piece else writer.text(form.kind.notation, "move")
    fitting = [
        part
        for part in written.replace("[", " ").replace("]", " ").split()
        if (used := set(PLACEHOLDER.findall(part)))
        and used <= set(words)
        and PLACEHOLDER.sub("", part).isascii()
    ]
    if set(PLACEHOLDER.findall(" ".join(fitting))) == set(words) and words:
        return PLACEHOLDER.sub(lambda found: words[found[1]], " ".join(fitting)).strip()
    return " ".join(filter(None, words.values())) or writer.value(form.type(step[0]), making.given[step[0]])


def _word(writer: Writer, name: str, type_: Type, value: Value) -> str:
    if type_ == FLAG:
        return writer.text(name, "word") if value else ""
    return writer.value(type_, value)
