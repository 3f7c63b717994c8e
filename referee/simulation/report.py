"""A simulation's answers and charts, laid out for a terminal or as a web page."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import bar
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from referee.files import refuse_to_overwrite
from referee.i18n import language
from referee.simulation.answers import RulesetResult, answers
from referee.simulation.charts import Bar, BarChart, Cell, ErrorBar, TextCell, caveats, headline, sections
from referee.text import printable

_BAR_WIDTH = 30
_GENERATOR = "referee simulate"


def simulation_lines(sides: Sequence[RulesetResult], blocks: bool = True) -> Iterator[str]:
    """The report for a terminal: the answers, then the figures. Without `blocks`, bars are ASCII."""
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
            yield from _chart_lines(part, blocks)


def _chart_lines(chart: BarChart, blocks: bool) -> Iterator[str]:
    """Renders a chart as lines of text. Cells are never parsed as markup, or truncated."""
    table, columns = Table(box=None, show_header=any(chart.headings)), []
    for index, heading in enumerate(chart.headings):
        cells = [row[index] for row in chart.rows]
        if not heading and all(isinstance(cell, ErrorBar) or cell == "" for cell in cells):
            continue
        left = any(isinstance(cell, Bar | TextCell) for cell in cells) if index else chart.form != "histogram"
        table.add_column(Text(printable(heading)), justify="left" if left else "right", no_wrap=True)
        columns.append(index)
    for row in chart.rows:
        width = _BAR_WIDTH // max(1, sum(isinstance(cell, Bar) for cell in row))
        table.add_row(*(_render_cell(row[index], width, blocks) for index in columns))
    page = io.StringIO()
    Console(
        file=page, width=1000, height=25, color_system=None, force_jupyter=False, legacy_windows=False
    ).print(table)
    return (f" {line}".rstrip() for line in page.getvalue().splitlines())


def _render_cell(cell: Cell, width: int, blocks: bool) -> RenderableType:
    if isinstance(cell, Bar):
        return bar.Bar(1, 0, cell.length, width=width) if blocks else "#" * round(width * cell.length)
    return Text(printable(cell) if isinstance(cell, str) else "")


def simulation_page(sides: Sequence[RulesetResult]) -> bytes:
    """The report as one web page, which needs no script."""
    from jinja2 import FileSystemLoader

    from referee.render.page import templating

    page = templating.environment(FileSystemLoader(templating.FOLDER)).get_template("simulation.html")
    return page.render(
        language=language(),
        generator=_GENERATOR,
        style=templating.asset("table.css") + templating.asset("simulation.css"),
        headline=headline(sides),
        answers=answers(sides),
        caveats=list(caveats(sides)),
        sections=sections(sides),
        drawing_of=lambda cell: {Bar: "bar", ErrorBar: "whisker", TextCell: "aside"}.get(type(cell), ""),
    ).encode(errors="replace")


def refuse_to_overwrite_others(path: Path) -> None:
    """Refuses to overwrite a file unless it is a simulation's page, which designers often regenerate."""
    if path.is_file():
        with path.open("rb") as file:
            if f'<meta name="generator" content="{_GENERATOR}">'.encode() in file.read(200):
                return
    refuse_to_overwrite(path)
