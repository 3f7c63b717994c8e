"""Reads moves and values in any of the ruleset's languages, or says why a text can't be read."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import Unreadable, closest, suggest
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Piece
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.types import CELL, FLAG, NUMBER, PLAYER, TEXT, Type
from referee.language.model.values import Value
from referee.logs.notation.match import Failure, Matcher, Segment, several_ways_error
from referee.logs.notation.vocabulary import Parse, Vocabulary
from referee.logs.notation.write import Writer
from referee.text import FIRST_CHINESE, plain, shorten

_CHOICES_SHOWN = 12
# Limits on the search for an example piece: values tried for each part, and combinations tried.
_SAMPLE_VALUES = 6
_SAMPLE_PIECES = 500


def strip_quotes(text: str) -> str:
    """The text without the quotes round it, if it has them."""
    found = re.fullmatch(r"""\s*(?:"([^"\\]*)"|'([^']*)')\s*""", text)
    return (found[1] or found[2] or "") if found else text


def split_name(names: Sequence[str], text: str) -> tuple[str | None, str]:
    """Splits "Name: moves" into the name as typed, or None if there is no colon, and the rest.

    Names may contain colons, so the longest player's name wins. An unknown name ends at the first colon.
    A list dash before a player's name is dropped.
    """
    if not (first := re.search("[:：]", text)):
        return None, text
    known = {plain(name) for name in names}
    # Spaces and quotes aside, no name is longer than the limit.
    for colon in reversed([*re.finditer("[:：]", text[: first.end() + 2 * limits.NAME_LENGTH])]):
        typed = text[: colon.start()]
        for name in (typed, strip_quotes(typed), typed.strip().removeprefix("- ")):
            if plain(name) in known:
                return name, text[colon.end() :]
    return text[: first.start()], text[first.end() :]


def split_moves(text: str) -> list[str]:
    """Splits a text at its semicolons. The parts keep their spaces, and any may be blank."""
    return text.replace("；", ";").replace("。", ";").split(";")


def line_weight(text: str) -> int:
    """How many unreadable lines a text counts as. Finding what is wrong with a long one is slow."""
    return 1 + len(text) // 200


class TypedMove(NamedTuple):
    """A move found in a text, spanning `width` characters from `start`."""

    start: int
    width: int
    text: str
    parses: list[Parse]


class NotAMove(Unreadable):
    """A text can't be read from `start` on."""

    start = 0


class Reader(Vocabulary):
    """Reads players' names, values, a `move` or several `moves`. A text has one meaning, or is refused."""

    def __init__(self, machine: Machine, names: tuple[str, ...]) -> None:
        super().__init__(machine, names)
        # Cached, because a game repeats the same few moves.
        self.move = lru_cache(maxsize=20_000)(self._move)
        self.moves = lru_cache(maxsize=20_000)(self._moves)

    def seat(self, name: str, also: Iterable[str] = ()) -> int:
        """The seat of the player with this name. `also` has more words to suggest if it is misspelt."""
        seat: int | None = self.words[PLAYER.name].meanings.get(plain(name))
        if seat is None:
            message = _("there is no player called '{name}'").format(name=shorten(name))
            raise Unreadable(message + suggest(name, (*self.names, *also)))
        return seat

    def value(self, type_: Type, text: str) -> Value:
        """Reads one value as written in a position, where a piece may be followed by its extra parts."""
        if type_.name == TEXT.name:
            return text
        for value in (matcher := Matcher(self, text)).values(type_):
            return value
        raise Unreadable(_describe_failure(matcher, matcher.failure, verbs=[]))

    def moves_by_prefix(self, text: str) -> list[Parse]:
        """Every move that the text could be, treating each word or name in it as a prefix."""
        return self._match(Matcher(self, text, prefixes=True))

    def _match(self, matcher: Matcher) -> list[Parse]:
        if parses := matcher.moves():
            return parses
        raise Unreadable(_describe_failure(matcher, matcher.failure, self.verbs))

    def _move(self, text: str) -> list[Parse]:
        """Reads one move written in full. It has a parse for each kind of move with that notation."""
        return self._unambiguous(text, self._match(Matcher(self, text)))

    def _moves(self, text: str, implied: tuple[str, ...] = ()) -> list[TypedMove]:
        """Reads the moves of a text with no semicolon, whose words may be abbreviated.

        If the first move's kind is in `implied`, it may be written as just its values.
        """
        matcher, attempts = Matcher(self, text), list[tuple[int, Failure]]()
        if not implied and (parses := matcher.moves()):
            return [TypedMove(0, len(text), text, self._unambiguous(text, parses))]
        for patterns in filter(None, (self.value_patterns(implied), self.move_patterns)):
            ways, tried = matcher.split(patterns)
            attempts += tried.items()
            if len(ways) > 1:
                texts = ("; ".join(move.text for move in self._typed(matcher, way)) for way in ways)
                message = _("'{text}' can be split into moves in more than one way, such as {one} or {other}")
                one, other = (f"'{shorten(way)}'" for way in texts)
                message = message.format(text=shorten(text), one=one, other=other)
                raise Unreadable(message + _("; put a ';' between them"))
            if ways:
                first, *others = self._typed(matcher, ways[0])
                return [first if patterns is self.move_patterns else self._in_full(first), *others]
        raise self._not_a_move(matcher, attempts or [(0, matcher.failure)])

    def _typed(self, matcher: Matcher, segments: Sequence[Segment]) -> list[TypedMove]:
        places = matcher.as_typed([(one.start, one.end) for one in segments])
        return [
            TypedMove(start, len(text), text, self._unambiguous(text, segment.parses))
            for segment, (start, text) in zip(segments, places, strict=True)
        ]

    def _in_full(self, move: TypedMove) -> TypedMove:
        """Replaces the text of a move that was typed as values alone with its full notation."""
        if len(texts := self._texts(move.parses, ENGLISH)) > 1:
            raise ambiguity_error(move.text, texts)
        return move._replace(text=texts[0])

    def _unambiguous(self, text: str, parses: list[Parse]) -> list[Parse]:
        """Refuses two parses of the same kind. Different kinds may share a notation if never open at once."""
        if len({kind.name for kind, _values in parses}) == len(parses):
            return parses
        texts = self._texts(parses)
        raise ambiguity_error(text, texts) if len(texts) > 1 else several_ways_error(text)

    def _texts(self, parses: list[Parse], tag: str | None = None) -> list[str]:
        writer = Writer(Setting(self.machine, self.names), tag)
        return list(dict.fromkeys(writer.move(*parse) for parse in parses))

    def _not_a_move(self, matcher: Matcher, attempts: list[tuple[int, Failure]]) -> NotAMove:
        """Builds the error for the attempt that got furthest. Each attempt has the offset where it began."""

        def progress(attempt: tuple[int, Failure]) -> tuple[int, bool]:
            at, failure = attempt
            if failure.at > at or at == 0:
                return max(failure.at, 0), any(wanted for wanted, _kind in failure.expected)
            # Text after a whole move is junk or a bad second move. Prefer the latter if it looks like one.
            rest = matcher.text[at:]
            is_like_a_move = (
                self.needs_no_verb or failure.candidates or closest(rest.partition(" ")[0], self.verbs)
            )
            return at, bool(is_like_a_move) and (matcher.skip_space(at) == at or len(rest) > 1)

        at, failure = max(attempts, key=progress)
        ((start, typed),) = matcher.as_typed([(at, len(matcher.text))])
        advice = self._with_a_verb(typed) if self.verbs and at == 0 else ""
        error = NotAMove(advice or _describe_failure(matcher, failure, self.verbs, typed, at))
        error.start = start
        return error

    def _with_a_verb(self, text: str) -> str:
        """Says how to write a text that is only the values of a move, or else nothing."""
        try:
            ways, _tried = Matcher(self, text).split(self.value_patterns(tuple(self.ruleset.moves)))
        except Unreadable:
            return ""
        if not ways or len(ways[0]) != 1:
            return ""
        example = _(" or ").join(self._texts(ways[0][0].parses)[:_CHOICES_SHOWN])
        message = _("'{text}' doesn't say which move it is; write it like: {example}")
        return message.format(text=shorten(text), example=example)


@lru_cache(maxsize=64)
def cached_reader(machine: Machine, names: tuple[str, ...]) -> Reader:
    """The reader for a game and its players, cached because it is slow to build."""
    return Reader(machine, names)


def get_reader(setting: Setting) -> Reader:
    return cached_reader(setting.machine, tuple(setting.names))


# ---- Error messages


def ambiguity_error(text: str, choices: Sequence[str]) -> Unreadable:
    listed = " · ".join(choices[:_CHOICES_SHOWN]) + (" · …" if len(choices) > _CHOICES_SHOWN else "")
    message = _("'{text}' could be more than one thing: {choices}")
    return Unreadable(message.format(text=shorten(text), choices=listed))


def _describe_failure(
    matcher: Matcher, failure: Failure, verbs: list[str], typed: str = "", at: int = 0
) -> str:
    """Says why matching failed: for the whole text, or for the part `typed`, which starts at offset `at`."""
    vocabulary, typed = matcher.vocabulary, typed or matcher.typed
    writer = Writer(Setting(vocabulary.machine, vocabulary.names))
    if failure.piece_error:
        cause = writer.message(failure.piece_error)
        return _("'{text}' can't be: {cause}").format(text=shorten(typed), cause=cause)
    if failure.candidates and not any(word[-1].isdigit() for word in failure.candidates):
        return ambiguity_error(matcher.word(failure.at), failure.candidates).message
    expected = failure.expected if failure.at >= at else []
    types = [what for what, _kind in expected if isinstance(what, Type)]
    words = [what for what, _kind in expected if isinstance(what, str)]
    start, token = _token_at(plain(typed), failure.at - at)
    word = shorten(next((part for part in typed.split() if plain(part) == token), token))
    is_verb = verbs and token and start == 0 and (closest(token, verbs) or len(words) == len(expected))
    if is_verb and token not in verbs:
        return _describe_verb(writer, word, token, verbs)
    forms = [writer.notation(kind) for _what, kind in expected if kind]
    pieces = [writer.ruleset.pieces[type_.name] for type_ in types if type_.name in writer.ruleset.pieces]
    forms = forms or [example for piece in pieces for example in piece_examples(writer, piece)]
    example = _(" or ").join(dict.fromkeys(forms))
    hint = _("; write it like: {example}").format(example=example) if forms else ""
    if not token:
        return _("'{text}' stops too early").format(text=shorten(typed)) + hint
    if types:
        return _describe_value(writer, vocabulary, word, types, hint)
    hint = suggest(token, words) if closest(token, words) else hint
    return _("'{word}' doesn't belong here").format(word=word) + hint


def _token_at(text: str, at: int) -> tuple[int, str]:
    """The start offset and text of the word that contains offset `at` of a plain text."""
    start = text.rfind(" ", 0, max(0, at)) + 1
    if 0 < at < len(text) and max(text[at - 1 : at + 1]) >= FIRST_CHINESE:
        start = at
    return start, text[start:].partition(" ")[0] if at < len(text) else ""


def _describe_verb(writer: Writer, word: str, token: str, verbs: list[str]) -> str:
    if token in ("round", *map(plain, writer.setting.names)):
        return _("'{word}' needs a colon after it").format(word=word)
    if not closest(token, verbs):
        # Verbs in any language are accepted, but list only those of the current language.
        own = [plain(writer.notation(kind)).split()[0] for kind in writer.ruleset.moves.values()]
        verbs = [verb for verb in verbs if verb in own]
    return _("no move begins with '{word}'").format(word=word) + suggest(token, verbs)


def _describe_value(writer: Writer, vocabulary: Vocabulary, word: str, types: list[Type], hint: str) -> str:
    ruleset = writer.ruleset
    type_ = next((type_ for type_ in types if type_.name in vocabulary.words), types[0])
    if type_.name == NUMBER.name:
        low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
        message = _("'{word}' isn't within the limits here: a whole number from {low} to {high}")
        return message.format(word=word, low=low, high=high)
    if type_.name == PLAYER.name:
        return _("there is no player called '{name}'").format(name=word) + suggest(word, vocabulary.names)
    kind = ruleset.kinds.get(type_.name)
    if kind and all(len(kind.written.get(member, member)) == 1 for member in kind.members):
        # This kind is only one letter of a piece's notation, so name the piece in the message instead.
        type_ = next((other for other in types if other.name in ruleset.pieces), type_)
    what = writer.name_as_words(type_.name)
    message = _("'{word}' isn't an {what}") if what[0] in "aeio" else _("'{word}' isn't a {what}")
    message = message.format(word=word, what=what)
    if type_.name == CELL.name and ruleset.grid:
        cells = list(ruleset.grid.spots)
        return message + _("; the cells go from {first} to {last}").format(first=cells[0], last=cells[-1])
    known = vocabulary.words[type_.name].shown if type_.name in vocabulary.words else []
    if not closest(word, known) and (kind := ruleset.kinds.get(type_.name)):
        known = [writer.value(Type(kind.name), member) for member in kind.members]
    return message + (suggest(word, known) or hint)


def piece_examples(writer: Writer, piece: Piece) -> list[str]:
    """A valid example of each of a piece's written forms."""
    machine, found = writer.setting.machine, []
    for form in piece.forms:
        parts = [part for part in piece.fields if part.name in PLACEHOLDER.findall(form)]
        for values in islice(product(*(_sample_values(writer, part.type) for part in parts)), _SAMPLE_PIECES):
            given = {part.name: value for part, value in zip(parts, values, strict=True)}
            if not machine.check_piece(piece, machine.make_piece(piece, given)):
                words = {part.name: writer.value(part.type, given[part.name]) for part in parts}
                found.append(writer.fill(form, words))
                break
    return found


def _sample_values(writer: Writer, type_: Type) -> Sequence[Value]:
    if type_.is_list:
        return [[item] for item in _sample_values(writer, type_.inner)]
    if kind := writer.ruleset.kinds.get(type_.name):
        return kind.members[:_SAMPLE_VALUES]
    if type_.name == FLAG.name:
        return [False, True]
    low, high = type_.bounds or (0, 1)
    return range(low, high + 1)[:_SAMPLE_VALUES]
