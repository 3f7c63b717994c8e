"""A log file, read as far as it can be without its ruleset."""

import os
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from referee import limits
from referee.errors import Place, Unreadable
from referee.files import read_bytes
from referee.i18n import _
from referee.logs.shape import validate
from referee.logs.tidy import tidy
from referee.text import fold, shorten
from referee.yamlfile import Document, Items, Keys, Located, Text, decode

NOTHING = ("", "null", "~")


@dataclass
class Log:
    """`keys` has the top-level keys that aren't blank, in lower case. Its paths start at `folder`."""

    document: Document
    keys: Keys
    folder: Path

    @property
    def file(self) -> str:
        return self.document.file

    @property
    def games(self) -> list[Text]:
        game = self.get("game")
        return list(game) if isinstance(game, Items) else [game]

    @property
    def most_moves(self) -> int:
        """A quick count that is never too low."""
        return self.document.semicolons + len(self.get("moves", ()))

    @cached_property
    def position_keys(self) -> set[str]:
        """Those in English, in any of its positions."""
        looks = [body for entry in self.get("moves", ()) if type(entry) is Keys for body in entry.values()]
        found: set[str] = set()
        for position in (look for look in (self.get("position"), *looks) if type(look) is Keys):
            for key, players in position.items():
                found.add(fold(key))
                if fold(key) == "players" and type(players) is Keys:
                    found.update(fold(key) for keys in players.values() if type(keys) is Keys for key in keys)
        return {key for key in found if key.isascii()}

    def get(self, key: str, default: Any = None) -> Any:
        return self.keys.get(Text(key), default)

    def longer(self, lines: list[str], added: list[Located], before: "Log", after: "Log") -> "Log":
        """This log with more moves. `before` and `after` are a shortened copy, without and with them."""
        document, keys, moves = copy(self.document), copy(self.keys), Items(self.get("moves") + added)
        document.lines = lines
        document.size += after.document.size - before.document.size
        document.semicolons += after.document.semicolons - before.document.semicolons
        moves.line, moves.column = self.get("moves").line, self.get("moves").column
        keys[Text("moves")] = moves
        log = Log(document, keys, self.folder)
        log.position_keys = self.position_keys | after.position_keys
        return log


def read_log(path: str | os.PathLike[str]) -> Log:
    return parse_log(read_bytes(Path(path), limits.FILE_BYTES), os.fspath(path), Path(path).parent)


def parse_log(data: bytes, file: str, folder: Path = Path()) -> Log:
    document = Document(tidy(decode(data, file)), file)
    root = document.root
    if root is None:
        raise Unreadable(_("the file is empty; a log begins with 'game:' and 'players:'"), Place(file, 1))
    if isinstance(root, Keys):
        root = folded_keys(root, document)
        for key in [key for key, value in root.items() if isinstance(value, Text) and value in NOTHING]:
            del root[key]
        # A later format may have keys that this one doesn't, so its number is read first.
        if (version := root.get(Text("format"))) is not None and (
            not isinstance(version, Text) or fold(version) != "1"
        ):
            message = _(
                "this log is in format {found}, and this referee reads format {known}; "
                "a later format needs a newer referee"
            )
            raise Unreadable(
                message.format(found=shorten(str(version)), known=limits.FORMAT), document.place(version)
            )
        for key, value in root.items():
            if key != "moves" and not isinstance(value, Text) and len(value) > limits.LIST_LENGTH:
                message = _("this list is longer than the limit of {limit:,} items")
                raise Unreadable(message.format(limit=limits.LIST_LENGTH), document.place(key))
    validate(root, "log", document)
    assert isinstance(root, Keys)
    return Log(document, root, folder)


def folded_keys(keys: Keys, document: Document) -> Keys:
    """The same mapping with its keys in lower case, where no two may then be the same."""
    folded = Keys()
    folded.line, folded.column = keys.line, keys.column
    for key, value in keys.items():
        if (plain := fold(key)) != key:
            old, key = key, Text(plain)
            key.line, key.column = old.line, old.column
        if key in folded:
            raise Unreadable(
                _("the key '{key}' is repeated, in another spelling; keep one").format(key=key),
                document.place(key),
            )
        folded[key] = value
    return folded
