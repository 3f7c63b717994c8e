"""What somebody typed, taken apart: whose line it is, what its moves can be, and a position's short form."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from referee import limits
from referee.engine.state import Setting
from referee.errors import RulesetError, Unreadable, line_too_long
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Field
from referee.logs.edit import as_written
from referee.logs.entries import WrittenMove
from referee.logs.notation.read import Reader, ambiguous, reader, split_moves, split_name, unquoted
from referee.logs.notation.vocabulary import Parse, match_name
from referee.logs.notation.write import Writer
from referee.logs.spelling import tidy
from referee.text import fold, plain, printable
from referee.yamlfile import Document, Keys


def check_text(text: str) -> None:
    if len(text) > limits.LINE_LENGTH:
        raise Unreadable(line_too_long())
    if printable(text) != text.replace("\t", " ") or "\n" in text:
        raise Unreadable(_("this line holds a control character; type it again"))


def find_seat(setting: Setting, name: str) -> int:
    """By a name, or the beginning of only one."""
    typed, names = plain(name), [plain(known) for known in setting.names]
    begun = [seat for seat, known in enumerate(names) if typed and known.startswith(typed)]
    if typed in names or not begun:
        return reader(setting).seat(name)
    if len(begun) > 1:
        raise ambiguous(name, [setting.names[seat] for seat in begun])
    return begun[0]


def split_line(setting: Setting, text: str) -> tuple[int | None, list[str]]:
    """Whose line it is, if it says, and the text of each move. The last may be blank."""
    name, rest = split_name(setting.names, text)
    return None if name is None else find_seat(setting, name), split_moves(unquoted(rest))


class Turn(NamedTuple):
    """One move as typed, and whose it is, if the line says."""

    seat: int | None
    text: str

    def written(self, setting: Setting) -> WrittenMove:
        """With all that it could mean."""
        parses = [parse for meaning in meanings(setting, self.text) for parse in meaning]
        return WrittenMove(0, 0, self.seat, self.text, parses)


def split_turns(setting: Setting, text: str) -> list[Turn]:
    """A name counts for the moves after it, up to the next name."""
    turns, (seat, moves) = [], split_line(setting, text)
    for move in filter(None, map(str.strip, moves)):
        name, rest = split_name(setting.names, move)
        if name is not None:
            seat, move = find_seat(setting, name), rest.strip()
        turns += [Turn(seat, one) for one in _apart(setting, move)] if move else []
    if not turns:
        raise Unreadable(_("this entry has no move"))
    return turns


def _apart(setting: Setting, text: str) -> list[str]:
    with suppress(Unreadable):
        return [move.text for move in reader(setting).moves(text)]
    return [text]


def meanings(setting: Setting, text: str) -> list[list[Parse]]:
    """Each move that a text can stand for, with its parses. What a log would read is no other.

    A typed move is written out for all to see, so it may be shorter than a log allows.
    """
    with suppress(Unreadable):
        first, *others = reader(setting).moves(text)
        if not others:
            return [first.parses]
    short, writer = reader(setting), Writer(setting, ENGLISH)
    try:
        parses = short.loosely(text)
    except RulesetError:
        raise
    except Unreadable as error:
        raise _ambiguous_item(short, text) or error from None
    moves: dict[str, list[Parse]] = {}
    for parse in parses:
        moves.setdefault(writer.move(*parse), []).append(parse)
    return list(moves.values())


def _ambiguous_item(short: Reader, text: str) -> Unreadable | None:
    """The reader takes no item of a list that could be several, so this finds the word and its choices."""
    words = plain(text).split()
    for index, word in enumerate(words):
        spellings = [shown for known in short.words.values() for shown in known.shown]
        choices = []
        for spelling in dict.fromkeys(shown for shown in spellings if plain(shown).startswith(word)):
            try:
                short.loosely(" ".join([*words[:index], spelling]))
                choices.append(spelling)
            except Unreadable:
                continue
        if len(choices) > 1 and word not in map(plain, choices) and not _reads(short, words[: index + 1]):
            return ambiguous(word, choices)
    return None


def _reads(short: Reader, words: list[str]) -> bool:
    try:
        return bool(short.loosely(" ".join(words)))
    except Unreadable:
        return False


def read_value(text: str) -> Any:
    """Brackets, braces or quotes as a log would have them, as plain data."""
    root = Document(tidy(f"- value: {text}"), "").root
    assert isinstance(root, list) and isinstance(root[0], Keys)
    return as_written(next(iter(root[0].values())))


def read_position(setting: Setting, text: str) -> dict[str, Any]:
    """A position in braces, or one value of it as `[PLAYER] KEY VALUE`."""
    if text[:1] in ("{", "｛") and isinstance(position := read_value(text), dict):
        return position
    words = text.split()
    ruleset, names = setting.ruleset, [plain(name) for name in setting.names]
    if len(words) < 2:
        raise Unreadable(_("give a player, a key and its value; or a key of the game's and its value"))
    whole = next((n for n in range(len(words) - 2, 0, -1) if plain(" ".join(words[:n])) in names), 0)
    field = _field(setting, ruleset.game_fields, words[0])
    if not whole and (field or len(words) == 2 or fold(words[0]) in ("round", "phase")):
        return _key_and_value(field, words)
    seat, words = find_seat(setting, " ".join(words[: whole or 1])), words[whole or 1 :]
    field = _field(setting, ruleset.player_fields, words[0])
    return {"players": {setting.names[seat]: _key_and_value(field, words)}}


def _field(setting: Setting, fields: dict[str, Field], word: str) -> Field | None:
    return fields.get(match_name(setting.ruleset, word, fields, "name") or "")


def _key_and_value(field: Field | None, words: list[str]) -> dict[str, Any]:
    key, text = field.name if field else words[0], " ".join(words[1:])
    if text[:1] in "[{［｛":
        return {key: read_value(text)}
    if field and field.type.is_map and len(words) > 2:
        return {key: {words[1]: _value(" ".join(words[2:]), field.type.inner.is_list)}}
    return {key: _value(text, bool(field and field.type.is_list))}


def _value(text: str, is_list: bool) -> Any:
    if is_list and not text.isdigit() and fold(text) not in ("?", "unknown"):
        return [item.strip() for item in re.split("[,，、]", text) if item.strip()]
    return as_written(text)
