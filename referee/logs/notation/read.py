"""Reads moves and values. A text is matched whole, in any of the ruleset's languages, or refused."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.engine.state import Setting, Values
from referee.errors import Unreadable, closest, suggest
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Phrase
from referee.language.model.types import PLAYER, TEXT, Type
from referee.language.model.values import Value
from referee.logs.notation.apart import Segment, Splitter, as_typed
from referee.logs.notation.match import Match, several_ways
from referee.logs.notation.misread import ambiguous, misread
from referee.logs.notation.vocabulary import Parse, Vocabulary
from referee.logs.notation.write import Writer
from referee.text import plain, shorten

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
