"""Reads moves and values. A text is matched whole, in any of the ruleset's languages, or refused."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting, Values
from referee.errors import Unreadable, closest, suggest
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import MoveKind, Phrase, Piece
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.types import CELL, FLAG, NUMBER, PLAYER, TEXT, Type
from referee.language.model.values import Value
from referee.logs.notation.match import Match, Segment, Splitter, as_typed, several_ways
from referee.logs.notation.vocabulary import Parse, Vocabulary
from referee.logs.notation.write import Writer
from referee.text import FIRST_CHINESE, plain, shorten

_REMEMBERED = 20_000


class TypedMove(NamedTuple):
    """A move in a text, where it takes `width` characters from `start`."""

    start: int
    width: int
    text: str
    parses: list[Parse]


class NotAMove(Unreadable):
    """A text can't be read from `start` on."""

    start = 0


class Reader(Vocabulary):
    def __init__(self, machine: Machine, names: tuple[str, ...]) -> None:
        super().__init__(machine, names)
        self._whole: dict[str, list[Parse]] = {}
        self._moves: dict[str | tuple[str, tuple[str, ...]], list[TypedMove]] = {}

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
        """Every move that the text is in full. Kinds that are never open at once may share a notation."""
        if (parses := self._whole.get(text)) is None:
            parses = self._one_way(text, self._matched(Match(self, text)))
            if len(self._whole) < _REMEMBERED:
                self._whole[text] = parses
        return parses

    def moves(self, text: str, implied: tuple[str, ...] = ()) -> list[TypedMove]:
        """The moves of a text with no semicolon, whose words may be cut short.

        If the first is of an `implied` kind, its values will do.
        """
        key = (text, implied) if implied else text
        if (found := self._moves.get(key)) is None:
            found = self._read(text, implied)
            if len(self._moves) < _REMEMBERED:
                self._moves[key] = found
        return found

    def loosely(self, text: str) -> list[Parse]:
        """Every move that the text could be, if any word or name in it stood for all that it begins."""
        return self._matched(Match(self, text, loose=True))

    def _matched(self, match: Match) -> list[Parse]:
        if parses := match.moves():
            return parses
        raise Unreadable(self._failure(match, self.verbs))

    def _read(self, text: str, implied: tuple[str, ...]) -> list[TypedMove]:
        match = Match(self, text)
        if not implied and (parses := match.moves()):
            return [TypedMove(0, len(text), text, self._one_way(text, parses))]
        splitters = [Splitter(match, forms) for forms in (self.value_forms(implied), self.forms) if forms]
        for splitter in splitters:
            if len(ways := splitter.ways()) > 1:
                split = ("; ".join(self._typed(match, segment).text for segment in way) for way in ways)
                message = _("'{text}' can be split into moves in more than one way, such as {one} or {other}")
                one, other = (f"'{shorten(way)}'" for way in split)
                message = message.format(text=shorten(text), one=one, other=other)
                raise Unreadable(message + _("; put a ';' between them"))
            if ways:
                first, *others = (self._typed(match, segment) for segment in ways[0])
                return [first if splitter.first is self.forms else self._in_full(first), *others]
        raise self._not_a_move(match, [one for splitter in splitters for one in splitter.attempts.items()])

    def _typed(self, match: Match, segment: Segment) -> TypedMove:
        start, text = as_typed(match.typed, match.text, segment.start, segment.end)
        return TypedMove(start, len(text), text, self._one_way(text, segment.parses))

    def _in_full(self, move: TypedMove) -> TypedMove:
        """For one of which only the values were typed."""
        writer = self._writer(ENGLISH)
        if len(texts := list(dict.fromkeys(writer.move(*parse) for parse in move.parses))) > 1:
            raise ambiguous(move.text, texts)
        return move._replace(text=texts[0])

    def _one_way(self, text: str, parses: list[Parse]) -> list[Parse]:
        if len({kind.name for kind, _values in parses}) == len(parses):
            return parses
        texts = list(dict.fromkeys(self._writer().move(*parse) for parse in parses))
        raise ambiguous(text, texts) if len(texts) > 1 else several_ways(text)

    def readings(self, phrases: Sequence[Phrase], text: str, at: int) -> Iterator[tuple[Phrase, Values, int]]:
        """Each way in which one of the phrases begins at a place in a plain text, and where it ends."""
        return Match(self, text).phrases(phrases, at)

    def value(self, type_: Type, text: str) -> Value:
        """One value as a position writes it, where a piece may have words after it."""
        if type_.name == TEXT.name:
            return text
        for value in (match := Match(self, text)).whole_values(type_):
            return value
        raise Unreadable(self._failure(match, verbs=[]))

    def _writer(self, tag: str | None = None) -> Writer:
        return Writer(Setting(self.machine, self.names), tag)

    def _not_a_move(self, whole: Match, attempts: list[tuple[int, Match]]) -> NotAMove:
        """It tells of the move that got furthest."""

        def rank(attempt: tuple[int, Match]) -> tuple[int, bool]:
            at, match = attempt
            # Where a move has ended and no other begins, what is left may be meant as either.
            if match.reached > at or at == 0:
                return max(match.reached, 0), any(wanted for wanted, _kind in match.wanted)
            is_apart = match.gap(at) == at or len(whole.text) - at > 1
            return at, is_apart and (len(self.verbs) < len(self.forms) or self._is_like_a_verb(match, at))

        at, match = max(attempts or [(0, whole)], key=rank)
        start, typed = as_typed(whole.typed, whole.text, at, len(whole.text))
        error = NotAMove(self._failure(match, self.verbs, typed, at))
        error.start = start
        return error

    def _is_like_a_verb(self, match: Match, at: int) -> bool:
        return bool(match.rivals or closest(match.text[at:].partition(" ")[0], self.verbs))

    def _failure(self, match: Match, verbs: list[str], typed: str = "", at: int = 0) -> str:
        """Of the text that was `typed` from some place on, or of all of it."""
        writer, typed = self._writer(), typed or match.typed
        if match.objection:
            cause = writer.message(match.objection)
            return _("'{text}' can't be: {cause}").format(text=shorten(typed), cause=cause)
        if match.rivals and not any(rival[-1].isdigit() for rival in match.rivals):
            return ambiguous(match.word(match.reached), match.rivals).message
        wanted = match.wanted if match.reached >= at else []
        spellings = {name: words.shown for name, words in self.words.items()}
        return misread(writer, typed, match.reached - at, wanted, verbs, spellings)


@lru_cache(maxsize=64)
def reader_for(machine: Machine, names: tuple[str, ...]) -> Reader:
    return Reader(machine, names)


def reader(setting: Setting) -> Reader:
    return reader_for(setting.machine, tuple(setting.names))


_COLON = re.compile("[:：]")


def unquoted(text: str) -> str:
    found = re.fullmatch(r"""\s*(?:"([^"\\]*)"|'([^']*)')\s*""", text)
    return (found[1] or found[2] or "") if found else text


def split_name(names: Sequence[str], text: str) -> tuple[str | None, str]:
    """The name as typed, if there is a colon, and the rest.

    A player's name may hold colons, so the longest that fits is taken. Any other ends at the first colon.
    A list's dash before it is left out.
    """
    if not (colons := [*_COLON.finditer(text)]):
        return None, text
    known = {plain(name) for name in names}
    for colon in reversed(colons):
        typed = text[: colon.start()]
        for name in (typed, unquoted(typed), typed.strip().removeprefix("- ")):
            if plain(name) in known:
                return name, text[colon.end() :]
    return text[: colons[0].start()], text[colons[0].end() :]


def split_moves(text: str) -> list[str]:
    """Each move as typed, with its spaces. Any may be blank."""
    return (text if text.isascii() else re.sub("[；。]", ";", text)).split(";")


_FEW = 6
_TRIES = 500
_SHOWN_CHOICES = 12


def ambiguous(text: str, choices: Sequence[str]) -> Unreadable:
    listed = " · ".join(choices[:_SHOWN_CHOICES]) + (" · …" if len(choices) > _SHOWN_CHOICES else "")
    message = _("'{text}' could be more than one thing: {choices}")
    return Unreadable(message.format(text=shorten(text), choices=listed))


def misread(
    writer: Writer,
    typed: str,
    reached: int,
    wanted: list[tuple[str | Type | None, MoveKind | None]],
    verbs: list[str],
    spellings: dict[str, list[str]],
) -> str:
    """`wanted` has the words and types that would have done at `reached`, and the moves that wanted them."""
    text, ruleset = plain(typed), writer.ruleset
    start = text.rfind(" ", 0, max(0, reached)) + 1
    if 0 < reached < len(text) and max(text[reached - 1 : reached + 1]) >= FIRST_CHINESE:
        start = reached
    token = text[start:].partition(" ")[0] if reached < len(text) else ""
    word = shorten(next((part for part in typed.split() if plain(part) == token), token))
    types = [what for what, _kind in wanted if isinstance(what, Type)]
    only_words = all(isinstance(what, str) for what, _kind in wanted)
    if verbs and token and start == 0 and token not in verbs and (closest(token, verbs) or only_words):
        if token in ("round", *map(plain, writer.setting.names)):
            return _("'{word}' needs a colon after it").format(word=word)
        return _("no move begins with '{word}'").format(word=word) + suggest(
            token, _own(writer, verbs, token)
        )
    forms = [writer.notation(kind) for _what, kind in wanted if kind]
    forms = forms or [
        example
        for type_ in types
        if type_.name in ruleset.pieces
        for example in _examples(writer, ruleset.pieces[type_.name])
    ]
    example = (
        _("; write it like: {example}").format(example=_(" or ").join(dict.fromkeys(forms))) if forms else ""
    )
    if not token:
        return _("'{text}' stops too early").format(text=shorten(typed)) + example
    if types:
        return _not_a_value(writer, word, types, spellings, example)
    words = [what for what, _kind in wanted if isinstance(what, str)]
    hint = suggest(token, words) if closest(token, words) else example
    return _("'{word}' doesn't belong here").format(word=word) + hint


def _examples(writer: Writer, piece: Piece) -> list[str]:
    """One to copy for each written form, of a piece that can exist."""
    machine, found = writer.setting.machine, []
    for form in piece.forms:
        parts = [part for part in piece.fields if part.name in PLACEHOLDER.findall(form)]
        for values in islice(product(*(_some(writer, part.type) for part in parts)), _TRIES):
            given = {part.name: value for part, value in zip(parts, values, strict=True)}
            if not machine.objection(piece, machine.make(piece, given)):
                words = {part.name: writer.value(part.type, given[part.name]) for part in parts}
                found.append(writer.filled(form, words))
                break
    return found


def _some(writer: Writer, type_: Type) -> Sequence[Value]:
    if type_.is_list:
        return [[item] for item in _some(writer, type_.inner)]
    if kind := writer.ruleset.kinds.get(type_.name):
        return kind.members[:_FEW]
    if type_.name == FLAG.name:
        return [False, True]
    low, high = type_.bounds or (0, 1)
    return range(low, high + 1)[:_FEW]


def _own(writer: Writer, verbs: list[str], token: str) -> list[str]:
    """The verbs of every language may be meant, but only the reader's are worth listing."""
    firsts = [plain(writer.notation(kind)).split()[0] for kind in writer.ruleset.moves.values()]
    return verbs if closest(token, verbs) else [verb for verb in verbs if verb in firsts]


def _not_a_value(
    writer: Writer, word: str, types: list[Type], spellings: dict[str, list[str]], example: str
) -> str:
    type_ = next((type_ for type_ in types if type_.name in spellings), types[0])
    if type_.name == NUMBER.name:
        low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
        message = _("'{word}' isn't within the limits here: a whole number from {low} to {high}")
        return message.format(word=word, low=low, high=high)
    if type_.name == PLAYER.name:
        return _("there is no player called '{name}'").format(name=word) + suggest(word, writer.setting.names)
    # A word that fails at its first letter is better named by the piece that it should be.
    whole = next((other for other in types if other.name in writer.ruleset.pieces), type_)
    kind = writer.ruleset.kinds.get(type_.name)
    named = (
        whole
        if kind and all(len(kind.written.get(member, member)) == 1 for member in kind.members)
        else type_
    )
    message = _("'{word}' isn't a {what}").format(word=word, what=writer.word_for(named.name))
    if named.name == CELL.name and (grid := writer.ruleset.grid):
        first, *_others, last = [*grid.spots] * 2
        return message + _("; the cells go from {first} to {last}").format(first=first, last=last)
    known = spellings.get(named.name, [])
    if not closest(word, known) and (kind := writer.ruleset.kinds.get(named.name)):
        known = [writer.value(Type(kind.name), member) for member in kind.members]
    return message + (suggest(word, known) or example)
