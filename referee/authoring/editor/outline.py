"""An open ruleset's declarations and rules, as they are nested."""

from typing import NamedTuple

from referee.errors import Place
from referee.language.model import lines as ln
from referee.language.syntax.sources import Nesting


class OutlineItem(NamedTuple):
    """It reaches from its `first` place to its `last`, and its name stands at `place`."""

    name: str
    sort: str
    detail: str
    place: Place
    first: Place
    last: Place
    inner: list["OutlineItem"]


def outline(written: Nesting) -> list[OutlineItem]:
    under: dict[ln.Line | None, list[ln.Line]] = {}
    for line, above in written.items():
        under.setdefault(above, []).append(line)

    def last(line: ln.Line) -> Place:
        return last(under[line][-1]) if line in under else line.span.line_text.starts[-1]

    def items(above: ln.Line | None) -> list[OutlineItem]:
        found = []
        for line in under.get(above, ()):
            inner, first = items(line), line.span.line_text.starts[0]
            if isinstance(line, ln.NamedLine) and (
                line.topic or isinstance(line, ln.FieldLine | ln.ReadingLine)
            ):
                sort, detail = line.topic or "part", getattr(line, "sentence", None) or line.topic or ""
                found.append(OutlineItem(line.name, sort, detail, line.name.place, first, last(line), inner))
            elif inner or not (above or isinstance(line, ln.BrokenLine)):
                found.append(OutlineItem(line.text, "block", "", line.place, first, last(line), inner))
        return found

    return items(None)
