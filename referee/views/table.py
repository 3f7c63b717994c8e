"""The table, drawn for a terminal from the ruleset's picture."""

from collections.abc import Collection, Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from referee.engine.picture import Mark, Panel, picture
from referee.engine.state import State
from referee.i18n import _
from referee.model.values import Fact, Unknown
from referee.notation.write import Writer
from referee.views.board import Board, signs, style
from referee.views.console import Hanging, plain


def table_renderable(state: State, seats: Collection[int] | None = None) -> RenderableType:
    """The game's part of the table, then each player's, or only those of `seats`."""
    writer, parts = Writer(state.setting), list[RenderableType]()
    for panel in picture(state):
        if panel.seat is not None and seats is not None and panel.seat not in seats:
            continue
        body = list(_panel(panel, writer))
        out = panel.seat is not None and panel.seat not in state.seats
        if panel.seat is not None and (body or out):
            name = state.setting.names[panel.seat]
            body.insert(0, Hanging(plain(_("{player} (out)").format(player=name) if out else name, "bold")))
        if body:
            parts += [Text(), *body] if parts else body
    return Group(*parts)


def _panel(panel: Panel, writer: Writer) -> Iterator[RenderableType]:
    grid, indent = writer.ruleset.grid, 0 if panel.seat is None else 2
    placed = [mark for mark in panel.marks if mark.at]
    # A ruleset with no picture has its state listed, and an empty board beside that would mislead.
    if grid and (placed or (panel.board and writer.ruleset.picture)):
        yield Board(grid, placed, writer)
    rows: dict[str, list[Mark]] = {}
    for mark in panel.marks:
        if not mark.at:
            rows.setdefault(writer.message(mark.row) if mark.row else "", []).append(mark)
    for name, marks in rows.items():
        things = Text(" ").join(_thing(mark, writer) for mark in marks)
        yield Hanging(Text.assemble(plain(name + _(": ") if name else ""), things), indent)
    for fact in panel.facts:
        yield Hanging(f"{writer.name(fact.label)}{_(': ')}{_value(fact, writer)}", indent)


def _thing(mark: Mark, writer: Writer) -> Text:
    label = (mark.label and writer.message(mark.label)) or writer.message(mark.subject)
    return plain(f"[{' '.join([label + '*' * mark.worn, *signs(mark)])}]", style(mark))


def _value(fact: Fact, writer: Writer) -> str:
    return (
        _("unknown") if type(fact.value) is Unknown else writer.value(fact.type, fact.value) or _("nothing")
    )
