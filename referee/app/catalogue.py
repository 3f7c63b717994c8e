"""The games and house rules that can be picked, found without compiling any."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.app.shelf import Shelf
from referee.errors import Unreadable
from referee.files import read_bytes
from referee.i18n import language
from referee.loading.files import bundled_rulesets, locate
from referee.loading.titles import known_as
from referee.yamlfile import decode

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


def boxes(shelf: Shelf) -> list[Box]:
    own = [_box(path.name, path, shelf.folder) for path in shelf.own_rules()]
    return [*_bundled(language()), *own]


@cache
def _bundled(_language: str) -> list[Box]:
    found = [_box(name, path, None) for name, path in bundled_rulesets().items()]
    named = [
        box if known_as(box.name) == box.name else box._replace(title=known_as(box.name)) for box in found
    ]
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
