"""Finds log files, and does the part of reading a log that doesn't need its ruleset."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from referee import limits
from referee.errors import NotALog, Place, Unreadable, suggest
from referee.files import decode, read_bytes
from referee.i18n import _
from referee.logs.converted import Converted
from referee.logs.setting import game_key_value
from referee.logs.sheets.rows import OTHER_SUFFIXES, TEXT_SUFFIXES, WORKBOOK_SUFFIX, Rows
from referee.logs.spelling import (
    ENTRY_KEYS,
    POSITION_KEYS,
    RESULT_KEYS,
    TOP_KEYS,
    VERDICTS,
    fold_keys,
    mend_punctuation,
    spellings_in_language_of,
    translate_word,
)
from referee.resources import bundled
from referee.text import fold, shorten, strip_invisible
from referee.yamlfile import LACKS_DASH, Document, Located, Text, YamlList, YamlMap, dump

# These, and the readers of sheets and chats, are imported late: a valid YAML log needs none of them.
if TYPE_CHECKING:
    from jsonschema import ValidationError

    from referee.logs.chats.read import Chat

NOTHING = ("", "null", "~")
YAML_SUFFIXES = (".yaml", ".yml")
SHEET_SUFFIXES = (*TEXT_SUFFIXES, WORKBOOK_SUFFIX)
LOG_SUFFIXES = (*YAML_SUFFIXES, *SHEET_SUFFIXES)
CHAT_SUFFIX = ".txt"


class NoGame(NotALog):
    """A sheet or a chat doesn't say what was played."""


@dataclass
class Log:
    """A log whose top level fits the schema. Paths in it are relative to `folder`.

    `keys` has the top-level keys that aren't blank, in lower case and in English.
    """

    document: Document
    keys: YamlMap
    folder: Path

    @property
    def file(self) -> str:
        return self.document.file

    @property
    def games(self) -> list[Text]:
        game = self.get("game")
        return list(game) if isinstance(game, YamlList) else [game]

    @property
    def move_estimate(self) -> int:
        """A quick estimate of the number of moves. It is too low only if a line's moves lack semicolons."""
        text = "".join(self.document.lines)
        return text.count(";") + text.count("；") + len(self.get("moves", ()))

    def position_keys(self) -> set[str]:
        """The English keys of all the log's positions, and of the players in them."""
        bodies = [body for entry in _maps(self.get("moves", ())) for body in entry.values()]
        found: set[str] = set()
        for position in _maps([self.get("position"), *bodies]):
            for key, players in position.items():
                found.add(fold(key))
                if POSITION_KEYS.get(fold(key)) == "players" and type(players) is YamlMap:
                    found.update(fold(key) for keys in _maps(players.values()) for key in keys)
        return {key for key in found if key.isascii()}

    def get(self, key: str, default: Any = None) -> Any:
        return self.keys.get(Text(key), default)

    def extended(self, lines: list[str], added: list[Located], added_size: int) -> "Log":
        """A copy with new `lines`, and `added` appended to `moves`. `added_size` counts the new values."""
        document, keys, moves = copy(self.document), copy(self.keys), copy(self.get("moves"))
        document.lines, document.size = lines, document.size + added_size
        moves += added
        keys[Text("moves")] = moves
        return Log(document, keys, self.folder)


def _maps(values: Iterable[Any]) -> list[YamlMap]:
    return [value for value in values if type(value) is YamlMap]


class _File(NamedTuple):
    data: bytes
    file: str
    folder: Path = Path()
    game: str | None = None
    players: Sequence[str] = ()


class RawLog(_File):
    """The bytes of a log's file, in YAML or as a sheet or a chat. It remembers what it has read of them.

    `game` and `players` are used if it names none, and `players` for a chat in any case.
    """

    def parse(self) -> Log:
        if isinstance(self._parsed, Unreadable):
            raise self._parsed
        return self._parsed

    @cached_property
    def _parsed(self) -> Log | Unreadable:
        try:
            return self.parse_without(())
        except Unreadable as error:
            return error

    def parse_without(self, skipped: Collection[int]) -> Log:
        """Parses the file as if the lines with these numbers were blank."""
        top = Text("").on_line(1)
        players = YamlList(Text(name).at(top) for name in self.players).at(top) or None
        if chat := self.chat():
            from referee.logs.chats.read import Chat

            return check_log(Chat(chat, self.file, players), self.folder, self.game)
        if (rows := self.rows()) is not None:
            from referee.logs.sheets.read import read_sheet

            rows = [[] if number in skipped else row for number, row in enumerate(rows, 1)]
            return check_log(read_sheet(rows, self.file, players), self.folder, self.game)
        _refuse_pgn(text := self.text(), self.file)
        if skipped:
            text = "\n".join("" if n in skipped else line for n, line in enumerate(text.split("\n"), 1))
        return check_log(Document(text, self.file), self.folder, self.game, players)

    def text(self) -> str:
        """The file as text, with its punctuation mended."""
        return mend_punctuation(decode(self.data, self.file))

    def rows(self) -> Rows | None:
        """The file as rows of cells, or None unless it is a sheet."""
        return None if self.file.lower().endswith(YAML_SUFFIXES) or self.chat() else self._rows

    @cached_property
    def _rows(self) -> Rows | None:
        from referee.logs.sheets.formats import read_rows

        return read_rows(self.data, self.file)

    def chat(self) -> str | None:
        """The file's text, or None unless it is a chat."""
        return None if self.file.lower().endswith((*LOG_SUFFIXES, *OTHER_SUFFIXES, ".pgn")) else self._chat

    @cached_property
    def _chat(self) -> str | None:
        from referee.logs.chats.read import is_chat

        return text if is_chat(text := strip_invisible(decode(self.data, self.file))) else None

    def is_converted(self) -> bool:
        """Whether it is a sheet or a chat, which can be added to only in a copy."""
        return bool(self.chat()) or self.rows() is not None


def read_raw(path: str | os.PathLike[str], game: str | None = None, players: Sequence[str] = ()) -> RawLog:
    """Reads a log's bytes. If `game` is a path, it is relative to the working directory."""
    data = read_bytes(Path(path), limits.FILE_BYTES)
    return RawLog(data, os.fspath(path), Path(path).parent, game and str(game_key_value([game])), players)


def read_log(path: str | os.PathLike[str], game: str | None = None, players: Sequence[str] = ()) -> Log:
    return read_raw(path, game, players).parse()


def holds_chat(path: Path, is_wanted: Callable[["Chat"], bool] | None = None) -> bool:
    """Whether a file that nobody has named is a .txt file with a wanted chat, or by default a likely one."""
    from referee.logs.chats.read import Chat

    with suppress(Unreadable):
        if path.suffix.lower() == CHAT_SUFFIX and path.is_file() and (text := read_raw(path).chat()):
            return (is_wanted or Chat.is_plausible)(Chat(text, str(path)))
    return False


def parse_log(data: bytes, file: str, folder: Path = Path()) -> Log:
    """Parses a log as YAML, whatever its file is called."""
    return check_log(Document(RawLog(data, file).text(), file), folder)


def _refuse_pgn(text: str, file: str) -> None:
    has_tags = re.match(r'\s*\[[A-Z]\w* +"[^\n]*"\] *\n', text)
    if has_tags or (file.lower().endswith(".pgn") and re.match(r"\s*1\.", text)):
        moves = re.findall(r"\b[A-Za-z]\w+", re.sub(r"\[[^][]*\]|\{[^{}]*\}", " ", text[:5_000]))[:4]
        message = _(
            "this is a PGN file, which isn't a log. For each game, write a file of three lines: "
            "'game: NAME', 'players: [FIRST, SECOND]' and 'moves: [{moves} …]', with no move numbers"
        )
        raise Unreadable(message.format(moves=" ".join(moves)), Place(file, 1))


def check_log(
    document: Document, folder: Path, game: str | None = None, players: YamlList | None = None
) -> Log:
    """Checks a document's top level as a log's. `game` and `players` are used if it names none."""
    root, file = document.root, document.file
    if root is None:
        raise NotALog(_("the file is empty; a log begins with 'game:' and 'players:'"), Place(file, 1))
    if isinstance(root, YamlMap):
        root = fold_keys(root, document, TOP_KEYS)
        for key in [key for key, value in root.items() if isinstance(value, Text) and value in NOTHING]:
            del root[key]
        _check_format(root, document)
        if game and "game" not in root:
            root[Text("game")] = Text(game).at(root, -root.column)
        if players:
            root.setdefault(Text("players"), players)
        if "game" not in root and isinstance(document, Converted):
            raise NoGame(_(document.no_game), Place(file, root.line))
        _split_names(root, "players")
        _normalise_result(root, document)
    validate(root, "log", document)
    assert isinstance(root, YamlMap)
    return Log(document, root, folder)


def _check_format(root: YamlMap, document: Document) -> None:
    """Checks the format number, then lengths. It precedes the schema, as later formats may add keys."""
    version = root.get(Text("format"), Text("1"))
    if not isinstance(version, Text) or fold(version) != "1":
        message = _(
            "this log is in format {found}, and this referee reads format {known}; "
            "a later format needs a newer referee"
        )
        raise document.error(message.format(found=shorten(str(version)), known=limits.FORMAT), version)
    for key, value in root.items():
        if key != "moves" and not isinstance(value, Text):
            document.check_length(len(value), key)


def _split_names(keys: YamlMap, key: str) -> None:
    """Makes a list of names that have commas between them, but no brackets around them."""
    if isinstance(text := keys.get(Text(key)), Text) and len(names := re.split("[,，、]", text)) > 1:
        found = (Text(name.strip()).at(text, text.find(name.strip())) for name in names if name.strip())
        keys[Text(key)] = YamlList(found).at(text)


def _normalise_result(root: YamlMap, document: Document) -> None:
    """Puts `result` in the form that the schema has: in English, and with its winners in a list."""
    if isinstance(result := root.get(Text("result")), YamlMap):
        root[Text("result")] = result = fold_keys(result, document, RESULT_KEYS)
        if isinstance(verdict := result.get(Text("verdict")), Text) and fold(verdict) in VERDICTS:
            result[Text("verdict")] = Text(VERDICTS[fold(verdict)]).at(verdict)
        if result.get(Text("winners")) not in root.get(Text("players"), ()):
            _split_names(result, "winners")
        if isinstance(winner := result.get(Text("winners")), Text):
            result[Text("winners")] = YamlList([] if winner in NOTHING else [winner])


# ---- The schema

_SIMPLE_KEYWORDS = {
    *("$schema", "$defs", "title", "description", "examples", "type", "enum", "items", "minItems"),
    *("properties", "additionalProperties", "required", "minProperties", "maxProperties"),
}


def log_schema() -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((bundled("grammar") / "log.schema.json").read_bytes())
    return schema


@cache
def _schema(part: str) -> Any:
    """The schema for one entry, or for a log without its entries. Their `$ref`s are inlined."""
    schema = log_schema()
    entry, position = schema["$defs"]["entry"], schema["$defs"]["position"]
    for holder in (schema["properties"]["position"], *map(entry["properties"].get, ("expect", "fix"))):
        del holder["$ref"]
        holder.update(position)
    del schema["properties"]["moves"]["items"]
    return entry if part == "entry" else schema


def validate(value: Located, part: str, document: Document) -> None:
    """Validates a value against grammar/log.schema.json. `part` is "log" or "entry"."""
    if _surely_fits(value, _schema(part)):
        return
    from jsonschema import Draft202012Validator

    found = list(islice(Draft202012Validator(_schema(part)).iter_errors(value), limits.UNREADABLE_LINES))
    # A misspelt key also causes a missing-key error, so prefer the error about the misspelling.
    causes = [error for error in found if error.validator != "required"] or found
    if errors := [_explain(error, value, part, document) for error in causes]:
        raise min(errors, key=lambda error: error.place.line if error.place else 0)


def _surely_fits(value: Located, schema: Any) -> bool:
    """Whether a value meets a schema, going by the simplest keywords. If not, jsonschema has to say."""
    if isinstance(schema, bool) or not schema.keys() <= _SIMPLE_KEYWORDS:
        return schema is True
    kind = {YamlMap: "object", YamlList: "array"}.get(type(value), "string")
    if kind not in schema.get("type", kind) or value not in schema.get("enum", [value]):
        return False
    if isinstance(value, YamlMap):
        known, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        return (
            schema.get("minProperties", 0) <= len(value) <= schema.get("maxProperties", len(value))
            and all(key in value for key in schema.get("required", ()))
            and all(_surely_fits(item, known.get(key, others)) for key, item in value.items())
        )
    if isinstance(value, Text):
        return True
    items_fit = "items" not in schema or all(_surely_fits(item, schema["items"]) for item in value)
    return items_fit and len(value) >= schema.get("minItems", 0)


def _explain(error: "ValidationError", root: Located, part: str, document: Document) -> Unreadable:
    """Puts one of jsonschema's errors in words for a player."""
    value: Any = error.instance
    schema: Any = error.schema
    place = document.place(value)
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        players = root.get(Text("players"), ()) if isinstance(root, YamlMap) and not error.path else ()
        if players and key in {*ENTRY_KEYS} - {"note"} | {fold(str(name)) for name in players}:
            return document.error(_(LACKS_DASH), key)
        known = spellings_in_language_of(key, RESULT_KEYS if error.path else TOP_KEYS)
        message = _("'{key}' isn't a key that belongs here").format(key=shorten(key))
        return document.error(message + suggest(key, known), key)
    if error.validator == "required":
        key = next(key for key in schema["required"] if key not in value)
        message = _("the log has no '{key}' line").format(key=_translate_key(key, part))
        return NotALog(message + _example(key, part), place)
    if error.validator == "maxProperties":
        second = list(value)[1]
        message = _("this entry has a second key, '{key}'; if it is an entry of its own, begin it with '- '")
        return document.error(message.format(key=shorten(second)), second)
    if error.validator == "enum":
        message = _("'{word}' doesn't belong here").format(word=value)
        return Unreadable(message + suggest(str(value), schema["enum"]), place)
    if not error.path and part == "log":
        message = _(
            "this isn't a log: a log has the keys 'game', 'players' and 'moves', each followed by a colon"
        )
        return NotALog(message, place)
    key = str(error.path[0]) if error.path else ""
    if (part, key) == ("log", "moves") and place.source[: value.column].isspace():
        return Unreadable(_(LACKS_DASH), place)
    message = _("'{key}' isn't written in a form that can be read") if key else _("this entry can't be read")
    return Unreadable(message.format(key=_translate_key(key, part)) + _example(key, part), place)


def _translate_key(key: str, part: str) -> str:
    spellings = ENTRY_KEYS if part == "entry" else TOP_KEYS
    return translate_word(spellings, key) if key in spellings.values() else key


def _example(key: str, part: str) -> str:
    """A suffix for an error message, with the schema's example for a key, or else for the whole part."""
    schema = _schema(part)
    holder = schema["properties"].get(key)
    shown = _translate_key(key, part) if holder else key
    example = dump({shown: holder["examples"][0]} if holder else schema["examples"][0], inline=True)[1:-1]
    return _("; write it like: {example}").format(example=example)


# ---- Finding logs


def find_logs(
    paths: Iterable[str | os.PathLike[str]],
    suffixes: tuple[str, ...] = LOG_SUFFIXES,
    may_be_empty: bool = False,
    is_wanted: Callable[["Chat"], bool] | None = None,
) -> list[Path]:
    """The files named, and the logs, sheets and wanted chats anywhere under the folders named, each once."""
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        files = [path]
        if path.is_dir():
            under = _files_under(path, (*suffixes, CHAT_SUFFIX))
            files = [one for one in under if one.suffix.lower() != CHAT_SUFFIX or holds_chat(one, is_wanted)]
        if not (files or may_be_empty):
            raise Unreadable(_("the folder {folder} has no log or sheet in it").format(folder=path))
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        # Skipping an unreadable folder silently would suggest that its logs had been read.
        message = _("{file} can't be opened: {cause}")
        raise Unreadable(message.format(file=error.filename, cause=error.strerror))

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            # Excel keeps a lock file, whose name begins with ~$, beside each open workbook.
            if name.lower().endswith(suffixes) and not name.startswith((".", "~$")):
                yield Path(parent, name)
