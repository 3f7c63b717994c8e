"""A simulation's answers and charts, laid out for a terminal or as a web page."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import FileSystemLoader
from rich import bar
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from referee.files import refuse_to_overwrite
from referee.i18n import language
from referee.render.page import templating
from referee.simulation.answers import SimulatedSide, answers
from referee.simulation.charts import Aside, Bar, BarChart, Cell, Whisker, caveats, headline, sections
from referee.text import printable

_BAR_WIDTH = 30


def simulation_lines(sides: Sequence[SimulatedSide], blocks: bool = True) -> Iterator[str]:
    """Without `blocks`, bars are ASCII."""
    yield from (*answers(sides), "", headline(sides))
    for caveat in caveats(sides):
        yield from (f"  {caveat.text}", *(f"    {detail}" for detail in caveat.details))
    for section in sections(sides):
        yield from ("", section.heading)
        for index, part in enumerate(section.parts):
            if isinstance(part, str):
                yield f"  {part}"
                continue
            if part.caption:
                yield from ("", f"  {part.caption}")[not index :]
            yield from _table(part, blocks)


def _table(chart: BarChart, blocks: bool) -> Iterator[str]:
    """Texts are never read as markup, and never cut short."""
    table, columns = Table(box=None, show_header=any(chart.headings)), []
    for index, heading in enumerate(chart.headings):
        cells = [row[index] for row in chart.rows]
        if not heading and all(isinstance(cell, Whisker) or cell == "" for cell in cells):
            continue
        left = any(isinstance(cell, Bar | Aside) for cell in cells) if index else chart.form != "histogram"
        table.add_column(Text(printable(heading)), justify="left" if left else "right", no_wrap=True)
        columns.append(index)
    for row in chart.rows:
        width = _BAR_WIDTH // max(1, sum(isinstance(cell, Bar) for cell in row))
        table.add_row(*(_drawn(row[index], width, blocks) for index in columns))
    page = io.StringIO()
    Console(
        file=page, width=1000, height=25, color_system=None, force_jupyter=False, legacy_windows=False
    ).print(table)
    return (f" {line}".rstrip() for line in page.getvalue().splitlines())


def _drawn(cell: Cell, width: int, blocks: bool) -> RenderableType:
    if isinstance(cell, Bar):
        return bar.Bar(1, 0, cell.length, width=width) if blocks else "#" * round(width * cell.length)
    return Text(printable(cell) if isinstance(cell, str) else "")


_GENERATOR = "referee simulate"


def simulation_page(sides: Sequence[SimulatedSide]) -> bytes:
    page = templating.environment(FileSystemLoader(templating.FOLDER)).get_template("simulation.html")
    return page.render(
        language=language(),
        generator=_GENERATOR,
        style=templating.asset("table.css") + templating.asset("simulation.css"),
        headline=headline(sides),
        answers=answers(sides),
        caveats=list(caveats(sides)),
        sections=sections(sides),
        drawing_of=lambda cell: {Bar: "bar", Whisker: "whisker", Aside: "aside"}.get(type(cell), ""),
    ).encode(errors="replace")


def refuse_all_but_a_simulation(path: Path) -> None:
    """A designer runs the same command again and again, so its own page may be replaced."""
    if path.is_file():
        with path.open("rb") as file:
            if f'<meta name="generator" content="{_GENERATOR}">'.encode() in file.read(200):
                return
    refuse_to_overwrite(path)
