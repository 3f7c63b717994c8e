"""Parses a typed line: its player, the moves that it could mean, or a position in short form."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from referee import limits
from referee.engine.state import Setting
from referee.errors import RulesetError, Unreadable, line_too_long
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Field
from referee.logs.edit import to_plain_data
from referee.logs.entries import WrittenMove
from referee.logs.notation.read import (
    Reader,
    ambiguity_error,
    get_reader,
    split_moves,
    split_name,
    strip_quotes,
)
from referee.logs.notation.vocabulary import Parse, match_name
from referee.logs.notation.write import Writer
from referee.logs.spelling import mend_punctuation
from referee.text import fold, plain, printable, strip_invisible
from referee.yamlfile import Document, YamlMap


def checked_text(text: str) -> str:
    """The text without its invisible characters. Refuses one that no line of a log could hold."""
    if len(text := strip_invisible(text)) > limits.LINE_LENGTH:
        raise Unreadable(line_too_long())
    if printable(text) != text.replace("\t", " ") or "\n" in text:
        raise Unreadable(_("this line holds a control character; type it again"))
    return text


def find_seat(setting: Setting, name: str) -> int:
    """Finds a player's seat by their name, or by a prefix that fits only one name."""
    typed, names = plain(name), [plain(known) for known in setting.names]
    begun = [seat for seat, known in enumerate(names) if typed and known.startswith(typed)]
    if typed in names or not begun:
        return get_reader(setting).seat(name)
    if len(begun) > 1:
        raise ambiguity_error(name, [setting.names[seat] for seat in begun])
    return begun[0]


def split_line(setting: Setting, text: str) -> tuple[int | None, list[str]]:
    """Splits a line into its player, if it names one, and the text of each move. The last may be blank."""
    name, rest = split_name(setting.names, text)
    return None if name is None else find_seat(setting, name), split_moves(strip_quotes(rest))


class TypedMove(NamedTuple):
    """One move as typed, with its player's seat if the line names one."""

    seat: int | None
    text: str

    def parse(self, setting: Setting) -> WrittenMove:
        """Parses the text into a WrittenMove that has every possible parse."""
        parses = [parse for meaning in meanings(setting, self.text) for parse in meaning]
        return WrittenMove(0, 0, self.seat, self.text, parses)


def typed_moves(setting: Setting, text: str) -> list[TypedMove]:
    """Splits a line into moves. A player's name applies to the moves after it, up to the next name."""
    found, (seat, moves) = [], split_line(setting, text)
    for move in filter(None, map(str.strip, moves)):
        name, rest = split_name(setting.names, move)
        if name is not None:
            seat, move = find_seat(setting, name), rest.strip()
        found += [TypedMove(seat, one) for one in _split_without_semicolons(setting, move)] if move else []
    if not found:
        raise Unreadable(_("this entry has no move"))
    return found


def _split_without_semicolons(setting: Setting, text: str) -> list[str]:
    with suppress(Unreadable):
        return [move.text for move in get_reader(setting).moves(text)]
    return [text]


def meanings(setting: Setting, text: str) -> list[list[Parse]]:
    """The moves that a text could mean, each as its parses. A text that is valid in a log means one.

    A typed move may be abbreviated more than a log allows, as it is then written out in full for all to see.
    """
    with suppress(Unreadable):
        first, *others = get_reader(setting).moves(text)
        if not others:
            return [first.parses]
    reader, writer = get_reader(setting), Writer(setting, ENGLISH)
    try:
        parses = reader.moves_by_prefix(text)
    except RulesetError:
        raise
    except Unreadable as error:
        raise _ambiguous_item(reader, text) or error from None
    moves: dict[str, list[Parse]] = {}
    for parse in parses:
        moves.setdefault(writer.move(*parse), []).append(parse)
    return list(moves.values())


def _ambiguous_item(reader: Reader, text: str) -> Unreadable | None:
    """An error naming the choices for an ambiguous list item, if any. The reader only fails on one."""
    words = plain(text).split()
    spellings = [shown for known in reader.words.values() for shown in known.shown]
    for index, word in enumerate(words):
        begun = dict.fromkeys(shown for shown in spellings if plain(shown).startswith(word))
        choices = [spelling for spelling in begun if _can_read(reader, [*words[:index], spelling])]
        if len(choices) > 1 and word not in map(plain, choices) and not _can_read(reader, words[: index + 1]):
            return ambiguity_error(word, choices)
    return None


def _can_read(reader: Reader, words: list[str]) -> bool:
    try:
        return bool(reader.moves_by_prefix(" ".join(words)))
    except Unreadable:
        return False


def read_value(text: str) -> Any:
    """Parses a YAML value, such as a list, map or quoted text, into plain data as a log would."""
    root = Document(mend_punctuation(f"- value: {text}"), "").root
    assert isinstance(root, list) and isinstance(root[0], YamlMap)
    return to_plain_data(next(iter(root[0].values())))


def read_position(setting: Setting, text: str) -> dict[str, Any]:
    """Reads a position in braces, or one value of it as `[PLAYER] KEY VALUE`."""
    if text[:1] in ("{", "｛") and isinstance(position := read_value(text), dict):
        return position
    words = text.split()
    ruleset, names = setting.ruleset, [plain(name) for name in setting.names]
    if len(words) < 2:
        raise Unreadable(_("give a player, a key and its value; or a key of the game's and its value"))
    name_words = next((n for n in range(len(words) - 2, 0, -1) if plain(" ".join(words[:n])) in names), 0)
    field = _find_field(setting, ruleset.game_fields, words[0])
    if not name_words and (field or len(words) == 2 or fold(words[0]) in ("round", "phase")):
        return _key_and_value(field, words)
    seat, words = find_seat(setting, " ".join(words[: name_words or 1])), words[name_words or 1 :]
    field = _find_field(setting, ruleset.player_fields, words[0])
    return {"players": {setting.names[seat]: _key_and_value(field, words)}}


def _find_field(setting: Setting, fields: dict[str, Field], word: str) -> Field | None:
    return fields.get(match_name(setting.ruleset, word, fields, "name") or "")


def _key_and_value(field: Field | None, words: list[str]) -> dict[str, Any]:
    key, text = field.name if field else words[0], " ".join(words[1:])
    if text[:1] in "[{［｛":
        return {key: read_value(text)}
    if field and field.type.is_map and len(words) > 2:
        return {key: {words[1]: _short_value(" ".join(words[2:]), field.type.inner.is_list)}}
    return {key: _short_value(text, bool(field and field.type.is_list))}


def _short_value(text: str, is_list: bool) -> Any:
    if is_list and not text.isdigit() and fold(text) not in ("?", "unknown"):
        return [item.strip() for item in re.split("[,，、]", text) if item.strip()]
    return to_plain_data(text)
