"""A line of a file with a caret under the part that is meant."""

from collections.abc import Iterator

from referee.errors import Mistake, Place, Unreadable, mistakes_in
from referee.i18n import _
from referee.text import printable

_WINDOW = 100


def excerpt(place: Place) -> Iterator[str]:
    # Imported late: a legal log needs none of it.
    from rich.cells import cell_len

    source = printable(place.source).rstrip()
    if not source.strip():
        return
    start = min(place.column, len(source)) if place.width else len(source) - len(source.lstrip())
    end = min(start + place.width, len(source)) if place.width else len(source)
    if len(source) > _WINDOW + 20:
        left = max(0, start - 30)
        source = (
            ("…" if left else "")
            + source[left : left + _WINDOW]
            + ("…" if left + _WINDOW < len(source) else "")
        )
        start, end = (at - left + (1 if left else 0) for at in (start, end))
    yield f"{place.line:>5} | {source}"
    yield f"{'':>5} | {' ' * cell_len(source[:start])}{'^' * max(1, cell_len(source[start:end]))}"


def mistake_lines(mistake: Mistake, label: str) -> Iterator[str]:
    yield (
        f"{mistake.place}: {label}{_(': ')}{mistake.message}"
        if mistake.place
        else f"{label}{_(': ')}{mistake.message}"
    )
    if mistake.place:
        yield from excerpt(mistake.place)
    if mistake.other:
        yield f"  {mistake.other}:"
        yield from excerpt(mistake.other)


def error_lines(error: Unreadable, label: str) -> Iterator[str]:
    for mistake in mistakes_in(error):
        yield from mistake_lines(mistake, label)
