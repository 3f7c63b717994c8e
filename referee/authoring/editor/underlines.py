"""What is underlined in an open file, and for a ruleset, finding it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from referee.authoring.editor.buffers import Build
from referee.authoring.lint import static_findings
from referee.authoring.playtest import Level
from referee.errors import Mistake, Place, Unreadable, mistakes_in
from referee.i18n import _
from referee.language.model.lines import GameLine
from referee.language.model.spans import Word
from referee.language.syntax.sources import Source


class Underline(NamedTuple):
    """A place with no width stands for its whole line. `related` has other places, each with its text."""

    message: str
    place: Place
    level: Level = Level.ERROR
    related: tuple[tuple[Place, str], ...] = ()
    rule: str | None = None


def ruleset_underlines(build: Build, file: str) -> Iterator[Underline]:
    try:
        found = [(finding.level, finding.mistake) for finding in static_findings(build.machine)]
    except Unreadable as error:
        found = [(Level.ERROR, mistake) for mistake in mistakes_in(error)]
    for level, mistake in found:
        yield shown_in(file, mistake, _way_to(mistake.place, build, file))._replace(level=level)


def shown_in(file: str, mistake: Mistake, way: Place) -> Underline:
    """A mistake of another file is shown at its second place, or else at the `way` to that file."""
    message, place, other = mistake
    second = ((other, _("the other place")),) if other else ()
    if place is None or place.file == file:
        return Underline(message, place or way, related=second)
    cited = f"{Path(place.file).name}:{place.line}: {message}"
    if other and other.file == file:
        return Underline(cited, other, related=((place, message),))
    return Underline(cited, way, related=((place, message), *second))


def base_named(name: Word, build: Build) -> Source | None:
    """What a word after `extends` stands for, if that could be read."""
    try:
        path = build.merged.loader.locate(name, Path(name.place.file).parent).resolve()
    except Unreadable:
        return None
    return next((source for source in build.merged.sources if source.path.resolve() == path), None)


def _way_to(place: Place | None, build: Build, file: str) -> Place:
    header = next(iter(build.merged.written.get(file, ())), None)
    if not (place and isinstance(header, GameLine) and header.extends):
        return header.place if header else Place(file, 1)
    for name in header.extends:
        base = base_named(name, build)
        if not base or any(Path(place.file) in source.paths for source in (base, *base.bases)):
            return name.place
    return header.place
