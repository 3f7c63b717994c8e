"""Reads moves and values. A text is matched whole, in any of the ruleset's languages, or refused."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting, Values
from referee.errors import Unreadable, line_too_long, suggest
from referee.i18n import _
from referee.model.ruleset import CHOSEN, GIVEN, RANDOM, REVEALED, MoveKind, Phrase, Piece, Slot
from referee.model.types import FLAG, NUMBER, PLAYER, TEXT, Type
from referee.model.values import Unknown, Unseen, Value, identical
from referee.notation.misread import misread
from referee.notation.names import spellings
from referee.notation.write import Writer
from referee.text import FIRST_CHINESE, plain, shorten

# A pattern's part is a literal, a space, a (slot's name,) or an [optional pattern].
Part = str | tuple[str] | list["Part"]
Parse = tuple[MoveKind, Values]
Matches = Iterator[tuple[Value, int]]

_NUMBER = re.compile(r"-?[0-9]{1,12}")
_FLAGS = {"yes": True, "true": True, "no": False, "false": False, "是": True, "否": False}
_UNKNOWN = ("?", "unknown", "未知")
_NONE = ("none", "null", "~", "無")
_REMEMBERED = 20_000


@cache
def pattern(form: str) -> list[Part]:
    parts: list[Part] = []
    for optional, name, literal in re.findall(r"\[([^][]*)\]|\{([^{}]*)\}|(\s+|[^\s[{]+)", form.strip()):
        parts.append(pattern(optional) if optional else (name,) if name else plain(literal) or " ")
    return parts


class Words:
    """Spellings and what they stand for."""

    def __init__(self, spellings: dict[str, Value]) -> None:
        self.shown = list(spellings)
        self.meanings = {plain(spelling): value for spelling, value in spellings.items()}
        self.lengths = sorted({len(spelling) for spelling in self.meanings}, reverse=True)


class Reader:
    """With `abbreviations`, a word also stands for every word that it begins."""

    def __init__(self, machine: Machine, names: tuple[str, ...], abbreviations: bool = False) -> None:
        self.machine = machine
        self.ruleset = ruleset = machine.ruleset
        self.names = names
        self.abbreviations = abbreviations
        self.words = {
            PLAYER.name: Words({name: seat for seat, name in enumerate(names)}),
            FLAG.name: Words(_FLAGS),
        }
        for kind in ruleset.kinds.values():
            own = {kind.written.get(member, member): member for member in kind.members}
            others = {
                word: m
                for m in kind.members
                for word in (*kind.also.get(m, ()), *spellings(ruleset, m, "word")[1:])
            }
            self.words[kind.name] = Words(own | {word: m for word, m in others.items() if word not in own})
        self.patterns = [
            (kind, pattern(form))
            for kind in ruleset.moves.values()
            for form in spellings(ruleset, kind.notation, "move")
        ]
        self._moves: dict[str, list[Parse]] = {}

    def seat(self, name: str, also: tuple[str, ...] = ()) -> int:
        """`also` is what else a misspelt name might have been."""
        seat: int | None = self.words[PLAYER.name].meanings.get(plain(name))
        if seat is None:
            raise Unreadable(
                _("there is no player called '{name}'").format(name=shorten(name))
                + suggest(name, (*self.names, *also))
            )
        return seat

    def move(self, text: str) -> list[Parse]:
        """Every move that the text can be. Two kinds may share a notation if they are never open at once."""
        if (parses := self._moves.get(text)) is None:
            parses = _Match(self, text).moves()
            if len(self._moves) < _REMEMBERED:
                self._moves[text] = parses
        return parses

    def readings(self, phrases: Sequence[Phrase], text: str, at: int) -> Iterator[tuple[Phrase, Values, int]]:
        """Each way in which one of the phrases begins at a place in a plain text, and where it ends."""
        return _Match(self, text).phrases(phrases, at)

    def value(self, type_: Type, text: str) -> Value:
        """One value as a position writes it, where a piece may have words after it."""
        return text if type_.name == TEXT.name else _Match(self, text).whole_value(type_)


@lru_cache(maxsize=64)
def reader_for(machine: Machine, names: tuple[str, ...]) -> Reader:
    return Reader(machine, names)


def reader(setting: Setting) -> Reader:
    return reader_for(setting.machine, tuple(setting.names))


class _Match:
    """One text, matched by backtracking. The failure that got furthest is the one worth telling."""

    def __init__(self, reader: Reader, text: str) -> None:
        if len(text) > limits.LINE_LENGTH:
            raise Unreadable(line_too_long())
        self.reader = reader
        self.typed = text.strip()
        self.text = plain(text)
        self.whole_pieces = False
        self.reached = -1
        self.wanted: list[tuple[str | Type | None, MoveKind | None]] = []
        self.objection: str | None = None
        self.is_move = False
        self.kind: MoveKind | None = None
        self.tries = 0

    def moves(self) -> list[Parse]:
        parses: list[Parse] = []
        self.is_move = True
        for kind, parts in self.reader.patterns:
            if isinstance(parts[0], str) and self.text[:1] != parts[0][0]:
                continue
            # Each failure notes the move that it belongs to.
            self.kind, self.whole_pieces = kind, False
            for found, end in self._parts(parts, 0, {slot.name: slot for slot in kind.slots}):
                if self._at_end(end):
                    values = tuple(
                        found[slot.name] if slot.name in found else _left_out(slot) for slot in kind.slots
                    )
                    twins = [other for other_kind, other in parses if other_kind is kind]
                    if not any(identical(values, other) for other in twins):
                        if twins and not self.reader.abbreviations:
                            raise Unreadable(
                                _("'{text}' can be read in more than one way").format(
                                    text=shorten(self.typed)
                                )
                            )
                        parses.append((kind, values))
        if not parses:
            raise Unreadable(self._failure())
        return parses

    def phrases(self, phrases: Sequence[Phrase], at: int) -> Iterator[tuple[Phrase, Values, int]]:
        self.whole_pieces = True
        for phrase in phrases:
            slots = {slot.name: slot for slot in phrase.kind.slots}
            for form in (*spellings(self.reader.ruleset, phrase.forms[0], "move"), *phrase.forms[1:]):
                for found, end in self._parts(pattern(form), at, slots):
                    if end > at and (after := self._gap(end)) is not None:
                        yield (
                            phrase,
                            tuple(found.get(name, _left_out(slot)) for name, slot in slots.items()),
                            after,
                        )

    def whole_value(self, type_: Type) -> Value:
        self.whole_pieces = True
        for value, end in self._value(type_, 0):
            if self._at_end(end):
                return value
        raise Unreadable(self._failure())

    def _at_end(self, at: int) -> bool:
        if at < len(self.text):
            self._miss(at + 1 if self.text[at] == " " else at, None)
        return at == len(self.text)

    def _miss(self, at: int, wanted: str | Type | None) -> None:
        if at > self.reached:
            self.reached, self.wanted = at, []
        if at == self.reached:
            self.wanted.append((wanted, self.kind))

    def _gap(self, at: int) -> int | None:
        """Past the space between two words. Chinese needs none."""
        text = self.text
        if at in (0, len(text)) or text[at - 1] == " ":
            return at
        if text[at] == " ":
            return at + 1
        return at if max(text[at - 1], text[at]) >= FIRST_CHINESE else None

    def _parts(
        self, parts: list[Part], at: int, slots: dict[str, Slot]
    ) -> Iterator[tuple[dict[str, Value], int]]:
        for index, part in enumerate(parts):
            if isinstance(part, str):
                end = self._gap(at) if part == " " else self._literal(part, at)
                if end is None:
                    return
                at = end
                continue
            options: Iterator[tuple[dict[str, Value], int]]
            if isinstance(part, list):
                options = iter([*self._parts(part, at, slots), ({}, at)])
            else:
                options = (({part[0]: value}, end) for value, end in self._slot(slots[part[0]], at))
            for found, end in options:
                if (tries := self.tries + 1) > limits.LIST_LENGTH:
                    raise Unreadable(
                        _("'{text}' can be read in more than one way").format(text=shorten(self.typed))
                    )
                self.tries = tries
                for rest, last in self._parts(parts[index + 1 :], end, slots):
                    yield found | rest, last
            return
        yield {}, at

    def _token(self, at: int) -> str:
        return self.text[at:].partition(" ")[0]

    def _literal(self, word: str, at: int) -> int | None:
        if self.text.startswith(word, at):
            return at + len(word)
        if self.reader.abbreviations and (token := self._token(at)) and word.startswith(token):
            return at + len(token)
        self._miss(at, word)
        return None

    def _slot(self, slot: Slot, at: int) -> Matches:
        if slot.optional and slot.type == FLAG:
            return self._flag_word(slot.name, at)
        if slot.source and slot.supply in (CHOSEN, REVEALED):
            # A piece that is already on the table is named with all its words.
            self.whole_pieces = True
        return (
            self._list(slot.type.inner, at)
            if slot.type.is_list
            else self._value(slot.type, at, slot.supply is not GIVEN)
        )

    def _flag_word(self, name: str, at: int) -> Matches:
        for word in spellings(self.reader.ruleset, name, "word"):
            if (end := self._literal(plain(word), at)) is not None:
                yield True, end

    def _list(self, item: Type, at: int) -> Matches:
        """Longest first, so that a failure is reported at the item that caused it."""
        found: list[tuple[Value, int]] = []
        while (start := self._gap(found[-1][1]) if found else at) is not None and start < len(self.text):
            matches = [match for match in self._value(item, start) if self._gap(match[1]) is not None]
            # An abbreviation that could be several items is no item.
            if not matches or any(
                end == matches[0][1] and not identical(v, matches[0][0]) for v, end in matches[1:]
            ):
                self._miss(start, item)
                break
            found.append(matches[0])
        for count in range(len(found), -1, -1):
            yield [value for value, _end in found[:count]], found[count - 1][1] if count else at

    def _value(self, type_: Type, at: int, may_be_unknown: bool = True) -> Matches:
        text, matched = self.text, False
        if words := self.reader.words.get(type_.name):
            for length in words.lengths:
                if at + length <= len(text) and (spelling := text[at : at + length]) in words.meanings:
                    matched = matched or self._gap(at + length) is not None
                    yield words.meanings[spelling], at + length
            if self.reader.abbreviations and not matched and (token := self._token(at)):
                yield from (
                    (value, at + len(token))
                    for word, value in words.meanings.items()
                    if word.startswith(token)
                )
        elif piece := self.reader.ruleset.pieces.get(type_.name):
            yield from self._piece(piece, at)
        elif type_.name == NUMBER.name and (number := _NUMBER.match(text, at)):
            low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
            if low <= int(number[0]) <= high:
                yield int(number[0]), number.end()
        if matched:
            return
        self._miss(at, type_)
        for words_for, allowed in ((_UNKNOWN, may_be_unknown), (_NONE, type_.optional)):
            for spelling in words_for if allowed else ():
                if text.startswith(spelling, at):
                    yield Unknown(type_.or_none(False)) if words_for is _UNKNOWN else None, at + len(spelling)

    def _piece(self, piece: Piece, at: int) -> Matches:
        machine = self.reader.machine
        slots = {field.name: Slot(field.name, field.type, supply=GIVEN) for field in piece.fields}
        found = [match for form in piece.forms for match in self._parts(pattern(form), at, slots)]
        for written, end in sorted(found, key=lambda match: -match[1]):
            for given, last in (
                self._added_words(piece, written, end) if self.whole_pieces else [(written, end)]
            ):
                try:
                    objection = machine.objection(piece, value := machine.make(piece, given))
                except Unseen:
                    continue
                if objection is None:
                    yield value, last
                elif last == len(self.text):
                    self.objection = Writer(Setting(machine, self.reader.names)).message(objection)

    def _added_words(
        self, piece: Piece, given: dict[str, Value], at: int
    ) -> Iterator[tuple[dict[str, Value], int]]:
        """The parts that follow a piece's written form: `damaged`, or `name=value`."""
        if at < len(self.text) and (start := self._gap(at)) is not None:
            for field in (field for field in piece.fields if field.name not in given):
                matches = list(self._flag_word(field.name, start)) if field.type == FLAG else []
                if self.text.startswith(label := f"{plain(field.name)}=", start):
                    matches += self._slot(Slot(field.name, field.type), start + len(label))
                for value, end in matches:
                    yield from self._added_words(piece, given | {field.name: value}, end)
        yield given, at

    def _failure(self) -> str:
        if self.objection:
            return _("'{text}' can't be: {cause}").format(text=shorten(self.typed), cause=self.objection)
        reader = self.reader
        return misread(
            Writer(Setting(reader.machine, reader.names)),
            self.typed,
            self.reached,
            self.wanted,
            verbs=[
                parts[0] for _kind, parts in reader.patterns if self.is_move and isinstance(parts[0], str)
            ],
            spellings={name: words.shown for name, words in reader.words.items()},
        )


def _left_out(slot: Slot) -> Value:
    if slot.type.is_list:
        return []
    return False if slot.type == FLAG else Unknown(slot.type) if slot.supply in (RANDOM, REVEALED) else None
