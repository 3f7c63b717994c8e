"""The table, drawn for a terminal.

Only ASCII is used for lines and arrows: terminals set up for Chinese draw other symbols twice as wide.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from referee.engine.picture import picture
from referee.engine.state import State
from referee.i18n import _
from referee.language.model.grid import Grid
from referee.logs.notation.write import Writer
from referee.render.console import beside, hanging, narrowed, paint, paragraph, width_of, wrap
from referee.render.view import PanelView, Token, coordinates, plain_token, view_panel
from referee.text import one_line

_ARROWS = {"up": "^", "down": "v", "left": "<", "right": ">"}
_SLANTS = {"slash": "/", "backslash": "\\"}
_WORN = "*"
# Cell widths: the widest drawn without grid lines, that of side-by-side boards, and the usual ruled one.
_TINY_CELL, _SMALL_CELL, _RULED_CELL = 2, 3, 4
# The least width of a player's part of the table, where several are side by side.
_NARROWEST = 26


def draw_table(
    state: State, width: int, seats: Collection[int] | None = None, side_by_side: bool = False
) -> list[str]:
    """The game's part of the table, then each player's, or only those of `seats`.

    With `side_by_side`, the players' own boards are drawn small, and next to each other.
    """
    writer, ruleset = Writer(state.setting), state.setting.ruleset
    # A ruleset with no picture has its state listed, and an empty board beside that would mislead.
    grid = ruleset.grid if ruleset.picture else None
    shared, *own = panels = [view_panel(panel, writer, plain_token) for panel in picture(state, seats)]
    if side_by_side and grid and len(own) > 1 and all(panel.has_board for panel in own):
        return [*_panel_lines(state, shared, [], width), *_side_by_side(state, own, grid, width)]
    lines: list[str] = []
    for panel in panels:
        board = _Board(grid, panel, _Legend()).full_lines(width) if grid and panel.has_board else []
        if body := _panel_lines(state, panel, board, width, indent=0 if panel.seat is None else 2):
            lines += ["", *body] if lines else body
    return lines


def _side_by_side(state: State, panels: list[PanelView], grid: Grid, room: int) -> Iterator[str]:
    """The players' panels in as many columns as fit, over one key for all their boards."""
    legend = _Legend()
    boards = [_Board(grid, panel, legend, small=True) for panel in panels]
    least = max(_NARROWEST, *(board.small_width + 1 for board in boards))
    count = max(1, room // least)
    width = min(room // min(count, len(panels)), least + 12) - 1
    pairs = zip(panels, boards, strict=True)
    parts = [_panel_lines(state, panel, board.small_lines(width), width) for panel, board in pairs]
    for start in range(0, len(parts), count):
        yield from beside(parts[start : start + count], [width] * count, " ")
    yield from paragraph(legend.key, room, style="grey")


def _panel_lines(state: State, panel: PanelView, board: list[str], width: int, indent: int = 0) -> list[str]:
    """The player's name, the board, each row of things, the meters and the facts."""
    lines, rows, colon = list(board), defaultdict(list), _(": ")
    for token, spot, row in panel.items:
        if not spot:
            text = " ".join([(token.label or token.title) + _WORN * token.worn, *_signs(token)])
            rows[row].append(paint(f"[{text}]", token.colour))
    for name, texts in rows.items():
        lines += hanging(one_line(name and name + colon) + " ".join(texts), width, indent)
    if meters := [name + colon + meter.text for name, meter in panel.meters.items()]:
        lines += paragraph(_("; ").join(meters), width, indent)
    for fact in panel.facts:
        value = _("unknown") if fact.is_unknown else fact.value or _("nothing")
        lines += paragraph(fact.name + colon + value, width, indent)
    is_out = panel.seat not in state.seats
    if panel.name is None or not (lines or is_out):
        return lines
    heading = _("{player} (out)").format(player=panel.name) if is_out else panel.name
    return paragraph(heading, width, style="bold") + lines


def _signs(token: Token) -> list[str]:
    """What follows a token's label: its slant, and the way it faces."""
    arrow = "".join(_ARROWS[word] for word in token.facing.split("-")) if token.facing else ""
    return [sign for sign in (_SLANTS.get(token.shape, ""), arrow) if sign]


class _Legend:
    """Turns a board's tokens into text, and collects a key that explains the abbreviations."""

    def __init__(self) -> None:
        self._entries: list[str] = []
        self._abbreviations: dict[str, str] = {}

    @property
    def key(self) -> str:
        return ", ".join(dict.fromkeys(self._entries))

    def full_text(self, token: Token) -> str:
        label, signs = token.label, _signs(token)
        if not label and not signs:
            # Give it a label, so that it can be distinguished without colour.
            label = self._abbreviate(token.title, capital=True) or "o"
            self._entries.append(f"{label} {token.title}")
        elif label not in token.title:
            self._entries.append(f"{label} {token.title}")
        return " ".join(filter(None, [self._with_wear(label, token), *signs]))

    def short_text(self, token: Token) -> str:
        """Cuts a long label to its first letters, and any number at its end."""
        signs = _signs(token)
        label = token.label or ("" if signs else token.title)
        if width_of(label) >= _SMALL_CELL:
            words, _space, number = label.rpartition(" ")
            words, number = (words, number) if number.isdigit() else (label, "")
            short = self._abbreviate(words, capital=not number)
            self._entries.append(f"{short} {words}")
            label = short + number
        return self._with_wear(label, token) + "".join(signs)

    def _abbreviate(self, words: str, capital: bool) -> str:
        """The shortest prefix of `words` that isn't already the abbreviation of something else."""
        text, taken = words.capitalize() if capital else words, self._abbreviations.values()
        starts = (text[:length] for length in range(1, len(text) + 1))
        return self._abbreviations.setdefault(words, next((one for one in starts if one not in taken), words))

    def _with_wear(self, label: str, token: Token) -> str:
        if token.worn:
            self._entries.append(f"{_WORN} {token.title}")
        return label + _WORN * token.worn


class _Board:
    """A board as lines of text, with the things on one cell under one another.

    Its cells are as wide as their labels need. A `small` one has its labels cut to fit its cells instead,
    and leaves the legend's key to its caller. Columns and rows count from -1, for what stands outside.
    """

    def __init__(self, grid: Grid, panel: PanelView, legend: _Legend, small: bool = False) -> None:
        self.legend, self.columns, self.rows = (
            legend,
            dict(enumerate(grid.columns)),
            dict(enumerate(grid.rows)),
        )
        self.digits = max(len(str(row)) for row in grid.rows)
        stacks = defaultdict(list)
        for token, spot, _row in panel.items:
            if spot:
                text = legend.short_text(token) if small else legend.full_text(token)
                stacks[coordinates(grid, spot)].append((token, one_line(text)))
        # Each text on a cell, with its colour.
        self.cells = {at: _uncovered(stack) if small else _counted(stack) for at, stack in stacks.items()}
        self.small_width = self.digits + 1 + sum(self._widths(_SMALL_CELL, _SMALL_CELL).values())

    def _widths(self, inside: int, outside: int) -> dict[int, int]:
        """Each column's width: at least as given, and enough for all that is in it."""
        widths = {x: inside if x in self.columns else outside for x in range(-1, len(self.columns) + 1)}
        for (x, _y), stack in self.cells.items():
            widths[x] = max(widths[x], *(width_of(text) for text, _colour in stack))
        return widths

    def small_lines(self, room: int) -> list[str]:
        widths = self._widths(_SMALL_CELL, _SMALL_CELL)
        gap = " " if self.small_width + len(widths) <= room else ""
        return list(self._dotted(widths, gap, f"<{self.digits}"))

    def full_lines(self, room: int) -> list[str]:
        """The board and its key. It has lines between its cells unless each has at most one tiny text."""
        width, lines = max(self._widths(1, 0).values()), self._ruled(room)
        if width <= _TINY_CELL and all(
            x in self.columns and y in self.rows and len(stack) == 1 for (x, y), stack in self.cells.items()
        ):
            lines = self._dotted(dict.fromkeys(self.columns, width), " ", f">{self.digits + 2}")
        return [*lines, *(paragraph(self.legend.key, room, 2, "grey") if self.legend.key else ())]

    def _dotted(self, widths: dict[int, int], gap: str, row_format: str) -> Iterator[str]:
        """The board with no lines, and a dot on each empty cell."""
        names = (f"{self.columns.get(x, ''):<{width}}" for x, width in widths.items())
        yield paint(f"{'':{row_format}} {gap.join(names)}", "grey")
        for y in range(-1, len(self.rows) + 1):
            yield from self._row(y, f"{self.rows.get(y, ''):{row_format}} ", widths, gap, ".")

    def _ruled(self, room: int) -> Iterator[str]:
        """The board with lines between its cells. Where room is short, the widest columns wrap."""
        count, margin = len(self.columns), self.digits + 2
        pad = " " if margin + (3 + _RULED_CELL) * (count + 1) <= room else ""
        room -= margin + 2 + (count + 1) * (1 + 2 * len(pad))
        widths = dict(enumerate(narrowed(self._widths(_RULED_CELL, 0).values(), room), -1))
        # With nothing to the left of the board, the first bar's padding is the space after the row's name.
        space = "" if pad and not widths[-1] else " "
        left = " " * (margin + len(space) + widths[-1]) + pad
        names = (f" {pad}{name:<{widths[x]}}{pad}" for x, name in self.columns.items())
        rule = left + "+" + "".join("-" * (widths[x] + 2 * len(pad)) + "+" for x in self.columns)
        yield paint(left + "".join(names), "grey")
        for y in range(-1, len(self.rows) + 1):
            if y >= 0:
                yield paint(rule, "grey")
            bar = paint("|", "grey") if y in self.rows else " "
            yield from self._row(y, f"{self.rows.get(y, ''):>{margin}}{space}", widths, pad + bar + pad, "")

    def _row(self, y: int, name: str, widths: dict[int, int], gap: str, empty: str) -> list[str]:
        """The lines of one row after its `name`. A cell of the board with nothing on it shows `empty`."""
        columns = []
        for x, width in widths.items():
            stack = self.cells.get((x, y), [(empty, "grey")] if x in self.columns and y in self.rows else [])
            columns.append([paint(line, colour) for text, colour in stack for line in wrap(text, width)])
        lines = beside(columns, list(widths.values()), gap)
        return [(" " * len(name) if at else paint(name, "grey")) + line for at, line in enumerate(lines)]


def _counted(stack: list[tuple[Token, str]]) -> list[tuple[str, str]]:
    """A cell's texts, with duplicates merged into one with a count, such as "2x A"."""
    counts = Counter((text, token.colour) for token, text in stack)
    return [(f"{count}x {text}" if count > 1 else text, colour) for (text, colour), count in counts.items()]


def _uncovered(stack: list[tuple[Token, str]]) -> list[tuple[str, str]]:
    """A cell's texts, less any bare arrow or slant that has something standing on it."""
    ranked = enumerate(sorted(stack, key=lambda pair: not pair[0].label))
    return [
        (text, token.colour) for at, (token, text) in ranked if not at or token.label or not _signs(token)
    ]
