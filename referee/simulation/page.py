"""A simulation's answers and charts as one page, which needs no script."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import FileSystemLoader

from referee.files import refuse_to_overwrite
from referee.i18n import language
from referee.render.page import templating
from referee.simulation.answers import answers
from referee.simulation.charts import Aside, Bar, Whisker, caveats, headline, sections
from referee.simulation.words import SimulatedSide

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
