"""Works out what can be tapped next to fill in one of several forms, given the taps so far."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from rich.cells import cell_len

from referee.app.forms import Form, Gap, PartialForm
from referee.app.request import out_of_date
from referee.engine.picture import Mark, Spot, sample_table
from referee.engine.table import Values
from referee.i18n import _
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.types import CELL, DIRECTION, FLAG, Type
from referee.language.model.values import Value
from referee.logs.notation.write import Writer
from referee.render.view import Token, view_mark

# A form other than the first is folded into a single button if it has more buttons than this.
_FOLDED = 12
# The widest label of a small button.
_TERSE = 3


class Pick(NamedTuple):
    """One thing to tap: a button, a `spot` on the board, or both. `result` is the form after the tap."""

    key: str
    label: str
    result: PartialForm
    allowed: bool = True
    token: Token | None = None
    spot: Spot | None = None
    button: bool = True
    way: str | None = None
    # Whether to highlight it. False for a cell tapped before its piece, or every cell would be lit.
    lit: bool = True
    # True for a button that isn't a value, but shows more values or ends a list.
    is_aside: bool = False

    @property
    def repeats(self) -> bool:
        """Whether it adds an item to a list that takes another, so that two quick taps may mean two."""
        last, left = next(reversed([*self.result.given]), None), self.result.open
        return not self.is_aside and bool(last and left and (last.slot, last.item + 1) == left[0][0][:2])


class PickGroup(NamedTuple):
    """The picks of one form, under its title."""

    title: str
    picks: list[Pick]

    @property
    def buttons(self) -> list[Pick]:
        return [pick for pick in self.picks if pick.button]

    @property
    def is_terse(self) -> bool:
        """Whether the labels are short enough for a grid of small buttons."""
        return all(cell_len(pick.label) <= _TERSE for pick in self.buttons if not pick.is_aside)

    @property
    def is_allowed(self) -> bool:
        return any(pick.allowed for pick in self.picks)


class Menu:
    """The picks that some forms offer: `first` before any tap, and `after` once some have been taken."""

    def __init__(self, forms: Sequence[Form]) -> None:
        self.forms = forms
        self._after: dict[tuple[str, ...], PickGroup] = {}

    @cached_property
    def first(self) -> list[PickGroup]:
        found: list[PickGroup] = []
        for form in self.forms:
            partial = PartialForm(form)
            picks = list(_picks(partial)) if partial.open else []
            if form.brush and not any(pick.button for pick in picks):
                mark = form.brush(partial.values())
                token = mark and view_mark(mark, Writer(form.setting))
                pick = Pick(form.name, _brush_label(partial), partial, token=token)
                found.append(PickGroup(form.title, [pick]))
            elif not picks or (found and sum(pick.button for pick in picks) > _FOLDED):
                found.append(PickGroup("", [Pick(form.name, form.title, partial, partial.is_allowed)]))
            else:
                found.append(PickGroup(form.title, picks + _cells_first(partial)))
        return found

    def after(self, taken: Sequence[Pick]) -> list[PickGroup]:
        if not taken:
            return self.first
        if (keys := tuple(pick.key for pick in taken)) not in self._after:
            partial = taken[-1].result
            self._after[keys] = PickGroup(partial.form.title, list(_picks(partial)))
        return [self._after[keys]]


class Picker:
    """Follows the tapped keys through a menu. `taken` has their picks, skipping keys that don't fit."""

    def __init__(self, menu: Menu, keys: Sequence[str] = ()) -> None:
        self.menu, self.forms = menu, menu.forms
        self.taken: list[Pick] = []
        for key in keys:
            if (pick := _find(self.current, key)) and pick.result.open:
                self.taken.append(pick)

    @property
    def current(self) -> list[PickGroup]:
        return self.menu.after(self.taken)

    @property
    def keys(self) -> list[str]:
        return [pick.key for pick in self.taken]

    @property
    def needs_only_cell(self) -> bool:
        """Whether one button is picked and only a cell remains, so another button can replace it."""
        return len(self.taken) == 1 and self.taken[0].button and not self.current[0].buttons

    @property
    def shown(self) -> list[PickGroup]:
        return self.menu.first if self.needs_only_cell else self.current

    @property
    def targets(self) -> list[Pick]:
        """One pick for each spot of the board, preferring allowed picks, and among those, lit ones."""
        picks = [pick for group in self.current for pick in group.picks if pick.spot]
        ranked = sorted(picks, key=lambda pick: (not pick.allowed, pick.allowed and not pick.lit))
        # While only a cell remains to be picked, spots that it can't use still start the other forms.
        if self.needs_only_cell:
            ranked += [pick for group in self.menu.first for pick in group.picks if pick.spot]
        return list({pick.spot: pick for pick in reversed(ranked)}.values())[::-1]

    def spell(self, form: str, values: Values) -> list[Pick]:
        """The picks that would fill a form with these values, or none if they aren't all on offer."""
        taken: list[Pick] = []
        while not taken or taken[-1].result.open:
            picks = (pick for group in self.menu.after(taken) for pick in group.picks if not pick.is_aside)
            own = (pick for pick in picks if pick.result.form.name == form)
            if not (pick := next((one for one in own if any(one.result.matching([values]))), None)):
                return []
            taken.append(pick)
        return taken

    def take(self, key: str) -> tuple[list[str], Pick | None]:
        """Gives the earlier keys and the tapped pick. Tapping the only picked key again deselects it."""
        if pick := _find(self.current, key):
            return self.keys, pick
        if self.keys == [key]:
            return [], None
        if pick := _find(self.menu.first, key):
            return [], pick
        raise out_of_date()


def _find(groups: list[PickGroup], key: str) -> Pick | None:
    return next((pick for group in groups for pick in group.picks if pick.key == key), None)


def _picks(partial: PartialForm) -> Iterator[Pick]:
    """Yields the picks that can be tapped next on one form."""
    form, step = partial.form, partial.next_gaps
    for pick in _step_picks(partial, step):
        # Offer a forbidden value once, so that a tap can say why, but not again with its flag set.
        if pick.allowed or not (len(step) > 1 and pick.result.given[step[-1]] is True):
            yield pick
    if any(form.choices(gap, partial.more)[1] for gap in step):
        more = replace(partial, more=partial.more + 1)
        yield Pick(f"{form.name}+{partial.more}", _("Other…"), more, is_aside=True)
    if partial.can_close:
        closed = replace(partial, closed=partial.closed | {step[0].slot})
        yield Pick(f"{form.name}.", _("That's all"), closed, is_aside=True)


def _cells_first(partial: PartialForm) -> list[Pick]:
    """Picks for cells, so that a player can tap where a piece goes before choosing the piece."""
    form = partial.form
    later = [gap for gap in partial.open[0] if gap not in partial.next_gaps]
    cells = [gap for gap in later if form.type(gap).name == CELL.name]
    if form.brush or not cells:
        return []
    return [pick._replace(lit=False) for pick in _step_picks(partial, cells[:1]) if pick.spot]


def _step_picks(partial: PartialForm, step: list[Gap]) -> list[Pick]:
    """A pick for each way to fill these gaps."""
    form, writer, first = partial.form, Writer(partial.form.setting), step[0]
    filled, type_, places = partial.filled(step), form.type(first), form.places(first)
    picks = []
    for one, mark in zip(filled, _marks(form, step, filled), strict=True):
        value = one.given[first]
        key = f"{form.name}:{'/'.join(str(one.given[gap]) for gap in step)}"
        whole = form.brush and not first.part and not form.is_on_board(first)
        pick = Pick(key, _brush_label(one) if whole else _label(writer, one, step), one, one.is_allowed)
        if value is None:
            picks.append(pick)
        elif places:
            place = places[value]
            picks.append(pick._replace(spot=place.spot, token=view_mark(place, writer), button=False))
        elif type_.name == CELL.name:
            picks.append(pick._replace(spot=Spot(value), button=False))
        elif type_.name == DIRECTION.name and not mark:
            picks.append(pick._replace(spot=_spot_beside(form, value), way=value))
        else:
            picks.append(pick._replace(token=mark and view_mark(mark, writer)))
    return picks


def _spot_beside(form: Form, way: str) -> Spot | None:
    grid = form.setting.ruleset.grid
    if not (form.origin and grid):
        return None
    return Spot(cells[0]) if (cells := grid.ray(form.origin, way)) else Spot(form.origin, way)


def _marks(form: Form, step: list[Gap], filled: list[PartialForm]) -> Sequence[Mark | None]:
    """The picture on each pick's button, if it has one."""
    slot, item, _part = step[0]
    type_ = form.kind.slots[slot].type.core
    if form.is_on_board(step[0]) or not (form.brush or type_.name in form.setting.ruleset.pieces):
        return [None] * len(filled)
    if form.brush:
        return [form.brush(one.values()) for one in filled]
    return sample_table(form.setting.machine).marks(type_, [one.example(slot, item) for one in filled])


def _brush_label(partial: PartialForm) -> str:
    """A button's label: the move's notation with the values given so far, and the rest blank."""
    form, writer, slots = partial.form, Writer(partial.form.setting), partial.form.kind.slots
    given = {slots[gap.slot].name: writer.value(form.type(gap), v) for gap, v in partial.given.items()}
    return writer.notation(form.kind, {slot.name: "" for slot in slots} | given)


def _label(writer: Writer, partial: PartialForm, step: list[Gap]) -> str:
    """A pick's label: the words of the notation that use only these gaps, like "+3", or else the values."""
    form, given = partial.form, partial.given
    names = {gap.part or form.kind.slots[gap.slot].name: gap for gap in step if given[gap] is not None}
    words = {name: _word(writer, name, form.type(gap), given[gap]) for name, gap in names.items()}
    piece = form.pieces[step[0].slot]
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
    return " ".join(filter(None, words.values())) or writer.value(form.type(step[0]), given[step[0]])


def _word(writer: Writer, name: str, type_: Type, value: Value) -> str:
    if type_ == FLAG:
        return writer.text(name, "word") if value else ""
    return writer.value(type_, value)
