"""The screen for "the real table is different", where the position is changed by taps."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from referee.app.drawing import Hotspot
from referee.app.forms import Form, PartialForm, deck_cards, step_value, with_item
from referee.app.picker import Menu, Picker
from referee.app.request import Notice, TapRefused, find_choice, look_up, moves_button
from referee.app.screens import DraftScreen
from referee.app.screens.real_table import RealTableScreen, RealTableState
from referee.app.screens.table import Seat
from referee.engine.picture import Spot, sample_table
from referee.errors import RefereeError
from referee.explain.words.speaker import capitalise
from referee.i18n import _
from referee.language.model.ruleset import Field, MoveKind, Piece, Slot
from referee.language.model.runtime import RuleBug
from referee.language.model.types import CELL, DIRECTION, FLAG, TEXT
from referee.language.model.values import Value, is_known
from referee.live.typed_line import checked_text
from referee.render.page.drawing import PanelDrawing

# How many combinations are tried, to see whether a piece can be made from its required parts alone.
_TRIED = 300
# How many values of one part are offered.
_VALUES_OFFERED = 10


class Item(NamedTuple):
    """A field's value, or the item at index `at` of its list. It may stand on a `spot` of the board."""

    owner: int | None
    field: Field
    at: int | None
    value: Value
    spot: Spot | None = None

    @property
    def key(self) -> str:
        return self.field.name if self.at is None else f"{self.field.name}/{self.at}"


class Control(NamedTuple):
    """The control for a field that isn't on the board: a `value` to step, or `items` to add and remove."""

    name: str
    title: str
    value: str | None
    items: list[tuple[str, str]]
    is_list: bool = False


class EditTableScreen(RealTableScreen, DraftScreen[RealTableState]):
    """Lets the user edit the table on the screen to match the real one, a player at a time."""

    template = "edit_table.html"
    is_live = True

    @cached_property
    def fields(self) -> dict[str, tuple[int | None, Field]]:
        return {field.name: (owner, field) for owner, field in self.real.fields(self.seat)}

    @cached_property
    def items(self) -> list[Item]:
        """Every item that can be selected or removed."""
        found = []
        for owner, field in self.fields.values():
            value = self.real.value(owner, field)
            if field.type.is_list and type(value) is list:
                found += [Item(owner, field, at, one, self._spot(field, one)) for at, one in enumerate(value)]
            elif not field.type.item and value is not None:
                found.append(Item(owner, field, None, value, self._spot(field, value)))
        return found

    def _spot(self, field: Field, value: Value) -> Spot | None:
        if field.type.core.name == CELL.name and is_known(value):
            return Spot(value)
        if self.speaker.ruleset.grid and self._piece(field) and is_known(value):
            (mark,) = sample_table(self.machine).marks(field.type.core, [value])
            return mark.spot if mark and mark.at else None
        return None

    @property
    def selected(self) -> Item | None:
        return next((item for item in self.items if item.key == self.state.selected), None)

    def _piece(self, field: Field) -> Piece | None:
        return self.speaker.ruleset.pieces.get(field.type.core.name)

    @property
    def _cell_map(self) -> tuple[int | None, Field] | None:
        """The owner and field of the first map from cells to single values, such as a board of marks."""
        maps = (one for one in self.fields.values() if one[1].type.key == CELL and not one[1].type.inner.item)
        return next(maps, None)

    # ---- What is shown

    @property
    def seats(self) -> list[Seat]:
        return [*map(Seat, self.names)]

    @cached_property
    def board(self) -> PanelDrawing:
        shared, own = self.drawer.panels(self.real.table, [self.seat])
        return self.drawer.draw(shared if shared.board else own)._replace(facts=[])

    @property
    def targets(self) -> list[Hotspot]:
        if not (self.board.drawing and self.drawer.board):
            return []
        if self.picker.forms:
            return self.drawer.hotspots(self.picker, self.board)
        selected, taken = self.selected, [item.spot for item in self.items if item.spot]
        cells = [Spot(cell) for cell in self.drawer.board.grid.spots] if selected or self._cell_map else []
        styles = dict.fromkeys([*cells, *taken], "plain")
        if selected and selected.spot:
            styles[selected.spot] = "picked"
        return [self.drawer.hotspot(s, f"spot {_spot_key(s)}", styles[s], self.board) for s in styles]

    @property
    def controls(self) -> list[Control]:
        found = []
        for owner, field in self.fields.values():
            title, type_ = capitalise(self.speaker.name_as_words(field.name)), field.type
            off_board = (one for one in self.items if one.field is field and not one.spot)
            items = [(one.key, self.item_name(one)) for one in off_board]
            if type_.is_list or self._piece(field):
                found += [] if type_.is_map else [Control(field.name, title, None, items, type_.is_list)]
            elif not type_.is_map and type_.name not in (CELL.name, TEXT.name):
                value = self.speaker.value(type_, self.real.value(owner, field))
                found.append(Control(field.name, title, value, []))
        return found

    def item_name(self, item: Item) -> str:
        if item.field.type.name == CELL.name:
            return self.speaker.name_as_words(item.field.name)
        return self.speaker.spoken_value(item.field.type.core, item.value)

    @property
    def states(self) -> Iterator[tuple[str, str, bool, str | None]]:
        """The selected piece's states: each one's key, its words, whether it is on, and any direction."""
        for part, value, _piece in self._changes():
            key, name = f"{part.name} {value}", self.speaker.value(part.type, value)
            has = bool(self.selected and self.selected.value[part.index] == value)
            if part.type == FLAG:
                yield from [] if has else [(key, self.speaker.text(part.name, "word"), not value, None)]
            else:
                yield key, name, has, value if part.type.name == DIRECTION.name else None

    def _changes(self) -> Iterator[tuple[Field, Value, Value]]:
        """Yields each (part, value, resulting piece) to which the selected piece can be changed.

        Only parts with a default can change: they are the piece's state, and the others are its identity.
        """
        machine, selected = self.machine, self.selected
        if not (selected and (piece := self._piece(selected.field)) and is_known(selected.value)):
            return
        for part in (p for p in piece.fields if p.initial and not p.noted and p.type.name != CELL.name):
            with suppress(RuleBug):
                values = machine.domain(part.type)[:_VALUES_OFFERED]
                made = [(value, with_item(selected.value, part.index, value)) for value in values]
                possible = [(part, value, new) for value, new in made if not machine.check_piece(piece, new)]
                yield from possible if len(possible) > 1 else []

    @cached_property
    def picker(self) -> Picker:
        """A picker for the item being added, built from a made-up move with one slot."""
        if (name := self.state.adding) not in self.fields:
            return Picker(Menu([]))
        field, setting = self.fields[name][1], self.speaker.setting
        type_ = field.type.core.or_none(False)
        kind = MoveKind("", "{it}", [Slot("it", type_)], [], False, False, None, None)
        form = Form("add", capitalise(self.speaker.name_as_words(name)), setting, kind)
        form.samples[0], form.parts = deck_cards(self.real.table, type_.name), self._needed_parts(field)
        return Picker(Menu([form]), self.state.picks)

    def _needed_parts(self, field: Field) -> list[str] | None:
        """A piece's parts that have no default, if a piece can always be made from those alone."""
        machine, piece = self.machine, self._piece(field)
        if piece:
            with suppress(RuleBug):
                parts = {part.name: machine.domain(part.type) for part in piece.fields if not part.initial}
                rows = islice(product(*parts.values()), _TRIED)
                made = (machine.make_piece(piece, dict(zip(parts, row, strict=True))) for row in rows)
                if not any(machine.check_piece(piece, one) for one in made):
                    return list(parts)
        return None

    # ---- Taps

    def _set(self, owner: int | None, field: Field, value: Value) -> None:
        self.real.check_turn(owner)
        checked_text(text := self.real.text_with(owner, field, value))
        self.state.set_text(text)

    def _replace(self, item: Item, new: list[Value]) -> None:
        """Replaces an item with the one value in `new`, or removes it if `new` is empty."""
        type_, value = item.field.type.core, self.speaker.value
        if new and not self.state.table and value(type_, item.value, notes=True) != value(type_, item.value):
            # Nothing shows whether what the rules have noted of it, for later in the round, still holds.
            message = _(
                "The rules haven't finished with that piece in this round, so it can't be changed yet."
            )
            raise TapRefused(Notice(message, "doubt", button=moves_button()))
        if item.at is None:
            if not new and not item.field.type.optional:
                raise RefereeError(_("That can be moved, but not taken away."))
            self._set(item.owner, item.field, next(iter(new), None))
        else:
            values = self.real.value(item.owner, item.field)
            self._set(item.owner, item.field, [*values[: item.at], *new, *values[item.at + 1 :]])

    def on_seat(self, word: str) -> None:
        self.state.seat = find_choice(word, range(len(self.names)))
        self.state.deselect()

    def on_spot(self, key: str) -> None:
        """Moves the selected item to a spot, or selects an item on it, or else cycles the cell's value."""
        selected, grid = self.selected, self.speaker.ruleset.grid
        there = [item for item in self.items if item.spot and _spot_key(item.spot) == key]
        if selected and selected not in there and grid and key in grid.spots:
            parts = piece.fields if (piece := self._piece(selected.field)) else []
            part = next((part for part in parts if part.type.name == CELL.name and not part.noted), None)
            self._replace(selected, [with_item(selected.value, part.index, key) if part else key])
            self.state.selected = ""
        elif there:
            # Each further tap selects the next item on the spot, and finally deselects.
            later = there[there.index(selected) + 1 :] if selected in there else there
            self.state.selected = later[0].key if later else ""
        elif self._cell_map:
            owner, field = self._cell_map
            cells = self.real.value(owner, field)
            new = step_value(self.speaker.setting, field.type.inner, look_up(key, cells), 1)
            self._set(owner, field, cells | {key: new})

    def on_state(self, key: str) -> None:
        changes = {f"{part.name} {value}": new for part, value, new in self._changes()}
        new = look_up(key, changes)
        assert self.selected
        self._replace(self.selected, [new])

    def on_remove(self, key: str) -> None:
        self._replace(look_up(key, {item.key: item for item in self.items}), [])
        self.state.deselect()

    def on_more(self, name: str) -> None:
        self._step(name, 1)

    def on_less(self, name: str) -> None:
        self._step(name, -1)

    def _step(self, name: str, by: int) -> None:
        find_choice(name, [control.name for control in self.controls if control.value is not None])
        owner, field = self.fields[name]
        value = step_value(self.session.setting, field.type, self.real.value(owner, field), by)
        self._set(owner, field, value)

    def on_add(self, name: str) -> None:
        self.real.check_turn(look_up(name, self.fields)[0])
        self.state.deselect()
        self.state.adding = name

    def on_drop(self, _word: str) -> None:
        self.state.deselect()

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        (owner, field), (new,) = self.fields[self.state.adding], filled.values()
        old = self.real.value(owner, field)
        items = old if type(old) is list else []
        self._set(owner, field, [*items, new] if field.type.is_list else new)
        # If the new piece got a spot by default, select it so that the next tap can move it.
        landed = field.type.is_list and filled.form.parts and self._spot(field, new)
        self.state.deselect()
        self.state.selected = f"{field.name}/{len(items)}" if landed else ""

    def on_done(self, _word: str) -> None:
        if self.real.changes_from(self.real.logged):
            self.state.screen = "slips"
            self.state.deselect()
        else:
            self.back_to_play()


def _spot_key(spot: Spot) -> str:
    return " ".join(filter(None, spot))
