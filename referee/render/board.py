"""A board as lines of text.

Only ASCII is used for lines and arrows: terminals set up for Chinese draw other symbols twice as wide.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from referee.explain.words.table import MarkData
from referee.language.model.grid import OFFSETS, Grid
from referee.render.console import Hanging, plain

_ARROWS = {"up": "^", "down": "v", "left": "<", "right": ">"}
_SLANTS = {"slash": "/", "backslash": "\\"}
# Black and white keep the terminal's own colour, since either may be its background.
_STYLES = {
    "black": "bold",
    "white": "",
    "grey": "dim",
    "brown": "orange4",
    "orange": "dark_orange",
    "purple": "magenta",
    "pink": "hot_pink",
    "blue": "bright_blue",
}
_WORN = "*"
_SMALL = 2
_USUAL = 4

XY = tuple[int, int]


def style(mark: MarkData) -> str:
    return _STYLES.get(mark["colour"] or "white", mark["colour"] or "")


def with_wear(label: str, mark: MarkData) -> str:
    return label + _WORN if mark["worn"] else label


def signs(mark: MarkData) -> list[str]:
    """What follows a mark's label: its slant, and the way it faces."""
    arrow = "".join(_ARROWS[word] for word in mark["facing"].split("-")) if mark["facing"] else ""
    return [sign for sign in (_SLANTS.get(mark["shape"], ""), arrow) if sign]


def spot_of(mark: MarkData, grid: Grid) -> XY:
    (x, y), (dx, dy) = grid.spots[mark["at"] or ""], OFFSETS.get(mark["outside"] or "", (0, 0))
    return x + dx, y + dy


class TextBoard:
    def __init__(self, grid: Grid, marks: list[MarkData]) -> None:
        self.grid = grid
        self.key: dict[str, None] = {}
        self._initials: dict[str, str] = {}
        stacks: dict[XY, Counter[tuple[str, str]]] = defaultdict(Counter)
        for mark in marks:
            stacks[spot_of(mark, grid)][self._token(mark), style(mark)] += 1
        self.cells = {
            spot: [plain(f"{n}x {token}" if n > 1 else token, look) for (token, look), n in stack.items()]
            for spot, stack in stacks.items()
        }

    def _token(self, mark: MarkData) -> str:
        subject = mark["subject"]
        label = subject if mark["label"] is None else mark["label"]
        if not label and not signs(mark):
            label = self._initial(subject)
            self.key[f"{label} {subject}"] = None
        elif label not in subject:
            self.key[f"{label} {subject}"] = None
        if mark["worn"]:
            self.key[f"{_WORN} {subject}"] = None
        return " ".join(filter(None, [with_wear(label, mark), *signs(mark)]))

    def _initial(self, subject: str) -> str:
        """A thing with no label must be told from others without colour."""
        if subject not in self._initials:
            starts = (subject[:length].capitalize() for length in range(1, len(subject) + 1))
            self._initials[subject] = next((s for s in starts if s not in self._initials.values()), subject)
        return self._initials[subject] or "o"

    def __rich_console__(self, terminal: Console, options: ConsoleOptions) -> RenderResult:
        spots = set(self.grid.spots.values())
        small = all(
            spot in spots and len(texts) == 1 and texts[0].cell_len <= _SMALL
            for spot, texts in self.cells.items()
        )
        for line in self._small() if small else self._ruled(terminal, options.max_width):
            line.rstrip()
            yield line
        if self.key:
            yield Hanging(plain(", ".join(self.key), "dim"), 2)

    def _small(self) -> Iterator[Text]:
        width = max((texts[0].cell_len for texts in self.cells.values()), default=1)
        margin = 2 + max(len(str(row)) for row in self.grid.rows)
        yield Text(" " * margin + "".join(f" {name:<{width}}" for name in self.grid.columns), "dim")
        for y, row in enumerate(self.grid.rows):
            cells = [self.cells.get((x, y), [Text(".", "dim")])[0] for x in range(len(self.grid.columns))]
            yield Text(" ").join([Text(f"{row:>{margin}}", "dim"), *(padded(c, width) for c in cells)])

    def _widths(self, room: int) -> dict[int, int]:
        """Each column's width, with -1 and the last for what is outside. The widest give way first."""
        count = len(self.grid.columns)
        widths = {x: _USUAL if 0 <= x < count else 0 for x in range(-1, count + 1)}
        for (x, _y), texts in self.cells.items():
            widths[x] = max(widths[x], *(text.cell_len for text in texts))
        while sum(widths.values()) > room and widths[widest := max(widths, key=widths.__getitem__)] > _SMALL:
            widths[widest] -= 1
        return widths

    def _ruled(self, terminal: Console, room: int) -> Iterator[Text]:
        count, rows = len(self.grid.columns), self.grid.rows
        margin = 2 + max(len(str(row)) for row in rows)
        pad = " " if margin + (3 + _USUAL) * (count + 1) <= room else ""
        widths = self._widths(room - margin - 2 - (count + 1) * (1 + 2 * len(pad)))
        left = " " * (margin + 1 + widths[-1] + (len(pad) if widths[-1] else 0))
        rule = Text(left + "+" + "".join("-" * (widths[x] + 2 * len(pad)) + "+" for x in range(count)), "dim")

        def row(y: int, name: str, bar: str) -> Iterator[Text]:
            stacks = {
                x: [line for text in self.cells.get((x, y), ()) for line in text.wrap(terminal, width)]
                for x, width in widths.items()
            }
            for index in range(max(1 if name else 0, *map(len, stacks.values()))):
                line = Text.assemble((f"{'' if index else name:>{margin}} ", "dim"))
                for x, width in widths.items():
                    if x >= 0:
                        line.append((pad if x or widths[-1] else "") + bar + pad, "dim")
                    line.append(padded(stacks[x][index] if index < len(stacks[x]) else Text(), width))
                yield line

        names = (f" {pad}{name:<{widths[x]}}{pad}" for x, name in enumerate(self.grid.columns))
        yield Text(left + "".join(names), "dim")
        yield from row(-1, "", " ")
        for y, name in enumerate(rows):
            yield rule.copy()
            yield from row(y, str(name), "|")
        yield rule.copy()
        yield from row(len(rows), "", " ")


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))
