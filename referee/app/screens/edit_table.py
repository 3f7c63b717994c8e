"""The screen for "the real table is different", where the position is changed by taps."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from referee.app.drawing import Hotspot
from referee.app.forms import Form, Making, turned, with_item
from referee.app.moves import samples
from referee.app.picker import Palettes, Picker
from referee.app.real_table import AtRealTable
from referee.app.request import among
from referee.app.screen import Drafting
from referee.engine.picture import Spot, specimens, spot_of
from referee.errors import RefereeError
from referee.explain.words.speaker import capitalised
from referee.i18n import _
from referee.language.model.ruleset import Field, MoveKind, Piece, Slot
from referee.language.model.runtime import RuleBug
from referee.language.model.types import CELL, DIRECTION, FLAG, TEXT
from referee.language.model.values import Value, is_known
from referee.live.typed_line import check_text
from referee.render.page.panels import Mat

# How many ways to make a piece are tried, to see whether its usual parts are enough.
_TRIED = 300
# How many values of one part are offered.
_VALUES_OFFERED = 10


class Thing(NamedTuple):
    """What a field holds, or one `item` of its list. It may stand on a `spot`."""

    owner: int | None
    field: Field
    item: int | None
    value: Value
    spot: Spot | None = None

    @property
    def key(self) -> str:
        return self.field.name if self.item is None else f"{self.field.name}/{self.item}"


class Control(NamedTuple):
    """A field off the board: a `dial` with its value, or else `things` to take out and a way to add one."""

    name: str
    title: str
    dial: str | None
    things: list[tuple[str, str]]
    is_list: bool = False


class Editing(AtRealTable, Drafting):
    """The bookmark holds a thing's key, or a field's name and a + while something is being added to it."""

    template = "edit_table.html"

    @property
    def seat(self) -> int:
        seat = self.mark.seat
        return seat if seat is not None and seat < len(self.names) else next(iter(self.real.game.movers), 0)

    @cached_property
    def fields(self) -> dict[str, tuple[int | None, Field]]:
        return {field.name: (owner, field) for owner, field in self.real.fields(self.seat)}

    @cached_property
    def things(self) -> list[Thing]:
        found = []
        for owner, field in self.fields.values():
            value = self.real.value(owner, field)
            if field.type.is_list and type(value) is list:
                found += [
                    Thing(owner, field, at, item, self._spot(field, item)) for at, item in enumerate(value)
                ]
            elif not field.type.item and value is not None:
                found.append(Thing(owner, field, None, value, self._spot(field, value)))
        return found

    def _spot(self, field: Field, value: Value) -> Spot | None:
        type_, ruleset = field.type.core, self.speaker.ruleset
        if type_.name == CELL.name:
            return Spot(value) if is_known(value) else None
        if ruleset.grid and type_.name in ruleset.pieces and is_known(value):
            (mark,) = specimens(self.speaker.setting.machine).marks(type_, [value])
            return spot_of(mark) if mark and mark.at else None
        return None

    @property
    def held(self) -> Thing | None:
        return next((thing for thing in self.things if thing.key == self.mark.held), None)

    def _piece(self, field: Field) -> Piece | None:
        return self.speaker.ruleset.pieces.get(field.type.core.name)

    def _cell_part(self, field: Field) -> Field | None:
        piece = self._piece(field)
        return (
            next((part for part in piece.fields if part.type.name == CELL.name and not part.noted), None)
            if piece
            else None
        )

    @property
    def _cell_map(self) -> tuple[int | None, Field] | None:
        maps = (one for one in self.fields.values() if one[1].type.key == CELL and not one[1].type.inner.item)
        return next(maps, None)

    # ---- What is shown

    @cached_property
    def mat(self) -> Mat:
        shared, own = self.easel.panels(self.real.state, [self.seat])
        return self.easel.mat(shared if shared.board else own)._replace(facts=[])

    @property
    def targets(self) -> list[Hotspot]:
        if not (self.mat.drawing and self.easel.board):
            return []
        if self.picker.forms:
            return self.easel.targets(self.picker, self.mat)
        held, taken = self.held, [thing.spot for thing in self.things if thing.spot]
        cells = [Spot(cell) for cell in self.easel.board.grid.spots] if held or self._cell_map else []
        return [
            self.easel.target(
                spot, f"spot {_spot_key(spot)}", "picked" if held and spot == held.spot else "plain", self.mat
            )
            for spot in dict.fromkeys([*cells, *taken])
        ]

    @property
    def controls(self) -> list[Control]:
        found = []
        for owner, field in self.fields.values():
            title, type_ = capitalised(self.speaker.word_for(field.name)), field.type
            things = [
                (one.key, self.thing_name(one)) for one in self.things if one.field is field and not one.spot
            ]
            if type_.is_list or self._piece(field):
                found += [] if type_.is_map else [Control(field.name, title, None, things, type_.is_list)]
            elif not type_.is_map and type_.name not in (CELL.name, TEXT.name):
                found.append(
                    Control(field.name, title, self.speaker.value(type_, self.real.value(owner, field)), [])
                )
        return found

    def thing_name(self, thing: Thing) -> str:
        if thing.field.type.name == CELL.name:
            return self.speaker.word_for(thing.field.name)
        return self.speaker.spoken(thing.field.type.core, thing.value)

    @property
    def states(self) -> Iterator[tuple[str, str, bool, str | None]]:
        """Each state that the held piece can be in: its key, its words, whether it is, and any direction."""
        for part, value, _piece in self._changes():
            key, name = f"{part.name} {value}", self.speaker.value(part.type, value)
            has = bool(self.held and self.held.value[part.index] == value)
            if part.type == FLAG:
                yield from [] if has else [(key, self.speaker.text(part.name, "word"), not value, None)]
            else:
                yield key, name, has, value if part.type.name == DIRECTION.name else None

    def _changes(self) -> Iterator[tuple[Field, Value, Value]]:
        """A part with no default says what a piece is, and the others what state it is in."""
        machine, held = self.speaker.setting.machine, self.held
        if not (held and (piece := self._piece(held.field)) and is_known(held.value)):
            return
        for part in (p for p in piece.fields if p.initial and not p.noted and p.type.name != CELL.name):
            with suppress(RuleBug):
                made = [
                    (v, with_item(held.value, part.index, v))
                    for v in machine.domain(part.type)[:_VALUES_OFFERED]
                ]
                possible = [(part, value, new) for value, new in made if not machine.objection(piece, new)]
                yield from possible if len(possible) > 1 else []

    @cached_property
    def picker(self) -> Picker:
        name, plus, _rest = self.mark.held.partition("+")
        if not plus or name not in self.fields:
            return Picker(Palettes([]))
        field, setting = self.fields[name][1], self.speaker.setting
        type_ = field.type.core.or_none(False)
        kind = MoveKind("", "{it}", [Slot("it", type_)], [], False, False, None, None)
        form = Form("add", capitalised(self.speaker.word_for(name)), setting, kind)
        form.samples[0], form.parts = samples(self.real.state, type_.name), self._needed(field)
        return Picker(Palettes([form]), self.mark.picks)

    def _needed(self, field: Field) -> list[str] | None:
        """A piece's parts that have no default, if a piece can always be made from those alone."""
        machine, piece = self.speaker.setting.machine, self._piece(field)
        if piece:
            with suppress(RuleBug):
                parts = {part.name: machine.domain(part.type) for part in piece.fields if not part.initial}
                rows = islice(product(*parts.values()), _TRIED)
                if not any(
                    machine.objection(piece, machine.make(piece, dict(zip(parts, row, strict=True))))
                    for row in rows
                ):
                    return list(parts)
        return None

    # ---- Taps

    def _set(self, owner: int | None, field: Field, value: Value) -> None:
        self.real.check_turn(owner)
        check_text(text := self.real.changed(owner, field, value))
        self.redraft(text)

    def _replace(self, thing: Thing, new: list[Value]) -> None:
        """With one thing, or none."""
        if thing.item is None:
            if not new and not thing.field.type.optional:
                raise RefereeError(_("That can be moved, but not taken away."))
            self._set(thing.owner, thing.field, next(iter(new), None))
        else:
            items = self.real.value(thing.owner, thing.field)
            self._set(thing.owner, thing.field, [*items[: thing.item], *new, *items[thing.item + 1 :]])

    def on_seat(self, word: str) -> None:
        self.mark.seat, self.mark.held, self.mark.picks = among(word, range(len(self.names))), "", []

    def on_spot(self, key: str) -> None:
        held, grid = self.held, self.speaker.ruleset.grid
        there = [thing for thing in self.things if thing.spot and _spot_key(thing.spot) == key]
        if held and held not in there and grid and key in grid.spots:
            part = self._cell_part(held.field)
            self._replace(held, [with_item(held.value, part.index, key) if part else key])
            self.mark.held = ""
        elif there:
            # Another tap takes the next thing on the spot, and at last none.
            later = there[there.index(held) + 1 :] if held in there else there
            self.mark.held = later[0].key if later else ""
        elif self._cell_map:
            owner, field = self._cell_map
            cells = self.real.value(owner, field)
            new = turned(self.speaker.setting, field.type.inner, cells[among(key, cells)], 1)
            self._set(owner, field, cells | {key: new})

    def on_state(self, key: str) -> None:
        changes = {f"{part.name} {value}": new for part, value, new in self._changes()}
        new = changes[among(key, changes)]
        assert self.held
        self._replace(self.held, [new])

    def on_remove(self, key: str) -> None:
        things = {thing.key: thing for thing in self.things}
        self._replace(things[among(key, things)], [])
        self.mark.held = ""

    def on_more(self, name: str) -> None:
        self._turn(name, 1)

    def on_less(self, name: str) -> None:
        self._turn(name, -1)

    def _turn(self, name: str, by: int) -> None:
        owner, field = self.fields[among(name, [one.name for one in self.controls if one.dial is not None])]
        self._set(owner, field, turned(self.speaker.setting, field.type, self.real.value(owner, field), by))

    def on_add(self, name: str) -> None:
        self.real.check_turn(self.fields[among(name, self.fields)][0])
        self.mark.held, self.mark.picks = f"{name}+", []

    def on_drop(self, _word: str) -> None:
        self.mark.held, self.mark.picks = "", []

    def finish(self, making: Making, keys: list[str]) -> None:
        (owner, field), (new,) = self.fields[self.mark.held.partition("+")[0]], making.values()
        old = self.real.value(owner, field)
        items = old if type(old) is list else []
        self._set(owner, field, [*items, new] if field.type.is_list else new)
        # A piece that has landed by itself is held, so that the next tap can move it.
        landed = field.type.is_list and making.form.parts and self._spot(field, new)
        self.mark.held, self.mark.picks = f"{field.name}/{len(items)}" if landed else "", []

    def on_done(self, _word: str) -> None:
        if self.real.keys:
            self.mark.screen, self.mark.held, self.mark.picks = "slips", "", []
        else:
            self.back_to_play()


def _spot_key(spot: Spot) -> str:
    return " ".join(filter(None, spot))
