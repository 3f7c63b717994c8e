"""The games and house rules that can be picked, found without compiling any."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.app.game_folder import GameFolder
from referee.app.request import among
from referee.errors import RulesetError, Unreadable
from referee.files import decode, read_bytes
from referee.i18n import _, language
from referee.language.loader import bundled_rulesets, known_as, locate
from referee.logs.read import Log

_HEADER = re.compile(r'(?m)^game\s+"([^"\n]*)"(?:\s+extends\s+"?([^",#\n]+))?')


class Box(NamedTuple):
    """`name` is what a log calls it. A variant has the file of its `game`, and a game its own."""

    name: str
    title: str
    path: Path
    game: Path

    @property
    def is_game(self) -> bool:
        return self.path == self.game


def boxes(shelf: GameFolder) -> list[Box]:
    own = [_box(path.name, path, shelf.folder) for path in shelf.own_rules()]
    return [*_bundled(language()), *own]


def games_of(shelf: GameFolder, log: Log) -> list[str]:
    """By their boxes' names, however the log spells them."""
    names = {box.path: box.name for box in boxes(shelf)}
    return [names.get(locate(game.strip(), shelf.folder, shelf.folder), str(game)) for game in log.games]


def game_of(found: list[Box], games: list[str]) -> Box:
    """The game that these rulesets are, or are variants of."""
    picked = next((box for box in found if box.name in games), found[0])
    return next((box for box in found if box.path == picked.game), picked)


def variants_of(found: list[Box], games: list[str]) -> list[Box]:
    game = game_of(found, games)
    return [box for box in found if box.game == game.path and not box.is_game]


def toggled(shelf: GameFolder, games: list[str], variant: str) -> list[str]:
    """With a variant put on or taken off. Raises Unreadable if they can't then be played."""
    found = boxes(shelf)
    known = [box.name for box in variants_of(found, games)]
    among(variant, known)
    games = [name for name in known if (name in games) != (name == variant)] or [game_of(found, games).name]
    try:
        shelf.machine(games)
    except RulesetError as error:
        if error.faults[0].other and len(games) > 1:
            raise Unreadable(
                _("These house rules change the same thing, so they can't be played together.")
            ) from None
        raise Unreadable(
            _("These rules have a mistake: {cause}").format(cause=error.faults[0].message)
        ) from None
    return games


@cache
def _bundled(_language: str) -> list[Box]:
    found = [_box(name, path, None) for name, path in bundled_rulesets().items()]
    named = [box if (title := known_as(box.name)) == box.name else box._replace(title=title) for box in found]
    # The games that have house rules are the ones that people come for.
    return sorted(named, key=lambda box: sum(other.game == box.game for other in found) == 1)


def _box(name: str, path: Path, fence: Path | None) -> Box:
    title, game = "", path
    with suppress(Unreadable):
        for _depth in range(limits.EXTENDS_DEPTH):
            if not (header := _HEADER.search(decode(read_bytes(game, limits.RULESET_BYTES), name))):
                break
            title = title or header[1]
            if not header[2]:
                break
            game = locate(header[2].strip(), game.parent, fence)
    return Box(name, title or name, path, game)
