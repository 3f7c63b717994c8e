"""When a variant causes a mistake in its base, finds the variant's line to report it on."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from referee.errors import Mistake, Place
from referee.i18n import _


class OwnLines(NamedTuple):
    """The author's own `lines`, from the last file that isn't bundled, title first, with their names.

    `bundled` has the paths of the bundled files, which are known to have no mistakes of their own.
    `files` are the author's file and its telling.
    """

    lines: tuple[tuple[Place, frozenset[str]], ...] = ()
    bundled: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()


def move_to_own_files(mistakes: Iterable[Mistake], own: OwnLines) -> list[Mistake]:
    """Moves each mistake to the author's own file where it can, and drops the duplicates."""
    found: dict[object, Mistake] = {}
    for mistake in mistakes:
        found.setdefault((mistake.message, (moved := move_to_own_file(mistake, own)).place), moved)
    return list(found.values())


def move_to_own_file(mistake: Mistake, own: OwnLines) -> Mistake:
    """Moves a base's mistake to the variant's line that shares a name with it, if there is one."""
    message, place, other = mistake
    if not own.lines or place is None or place.file in own.files:
        return mistake
    if other and other.file in own.files:
        return Mistake(message.replace(str(other), str(place)), other, place)
    flagged = place.source[place.column : place.column + place.width]
    # A base that isn't bundled may have its own mistakes, so blame a variant only for the flagged name.
    clues = [flagged, message, place.source] if place.file in own.bundled else [flagged]
    suspects = (
        line
        for names in (set(re.findall(r"[^\W\d][\w-]*", clue)) for clue in clues)
        for line, its_names in own.lines[1:]
        if names & its_names
    )
    if cause := next(suspects, own.lines[0][0] if place.file in own.bundled else None):
        form = _("with this change, {game} goes wrong: {cause}")
        return Mistake(form.format(game=Path(place.file).stem, cause=message), cause, place)
    return mistake
