"""The words and patterns that a game is written in, in all of its languages, and looking up its names."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby

from referee.engine.machine import Machine
from referee.engine.table import Values
from referee.errors import Place, Unreadable, closest, suggest
from referee.i18n import language
from referee.language.model.ruleset import MoveKind, Phrase, Ruleset
from referee.language.model.types import FLAG, PLAYER
from referee.language.model.values import Value
from referee.text import fold, plain, shorten

# A pattern's part is a literal, a space, a (slot's name,) or an [optional pattern].
Part = str | tuple[str] | list["Part"]
# One interpretation of a text as a move.
Parse = tuple[MoveKind, Values]
# One way to write a kind of move.
MovePattern = tuple[MoveKind, list[Part]]

UNKNOWN = ("?", "unknown", "未知")
NONE = ("none", "null", "~", "無")
FLAGS = {"yes": True, "true": True, "no": False, "false": False, "是": True, "否": False}


def translate(ruleset: Ruleset, text: str, context: str = "", tag: str | None = None) -> str:
    """One of the ruleset's texts in the current language, or as written where it has no translation."""
    found = ruleset.translations.get(tag or language(), {}).get((context, text))
    if found is None:
        return text
    return found if context in ("", "title") else found.partition("|")[0]


def spellings(ruleset: Ruleset, name: str, context: str) -> list[str]:
    """A name and all its translations. `context` is the gettext context, such as "rule" or "name"."""
    translated = (catalogue.get((context, name)) for catalogue in ruleset.translations.values())
    return [name, *(form for forms in translated if forms for form in forms.split("|"))]


def match_name(ruleset: Ruleset, word: str, names: Collection[str], context: str) -> str | None:
    """Finds which of `names` a word spells, in any language. A direct match beats a translation."""
    key = fold(word)
    return next((name for name in names if fold(name) == key), None) or next(
        (name for name in names if key in map(fold, spellings(ruleset, name, context))), None
    )


def find_name(
    ruleset: Ruleset,
    word: str,
    names: Collection[str],
    context: str,
    missing: str,
    place: Place | None = None,
) -> str:
    """Like `match_name`, but with no match raises `Unreadable`, filling {name} in the message `missing`."""
    if found := match_name(ruleset, word, names, context):
        return found
    hint = suggest_name(ruleset, word, [(name, context) for name in names])
    raise Unreadable(missing.format(name=shorten(word)) + hint, place)


def suggest_name(ruleset: Ruleset, word: str, names: Iterable[tuple[str, str]]) -> str:
    """A "did you mean" in the current language, for a word in any. `names` has (name, context) pairs."""
    shown = {
        form: translate(ruleset, name, context)
        for name, context in names
        for form in spellings(ruleset, name, context)
    }
    likely = closest(word, shown)
    return suggest(shown[likely] if likely else word, shown.values())


def quote_name(name: str) -> str:
    """A player's name in quotes, which show where it ends in a move."""
    return f'"{name}"'


def parse_pattern(notation: str) -> list[Part]:
    """The parts of a notation such as `takes {card} [from {pile}]`."""
    found = re.findall(r"\[([^][]*)\]|\{([^{}]*)\}|(\s+|[^\s[{]+)", notation.strip())
    return [
        parse_pattern(optional) if optional else (name,) if name else plain(literal) or " "
        for optional, name, literal in found
    ]


def split_words(parts: list[Part]) -> list[list[Part]]:
    """Splits a pattern at its spaces."""
    return [list(word) for is_space, word in groupby(parts, lambda part: part == " ") if not is_space]


class Words:
    """The spellings of a type's values: as `shown`, and in plain form with their `meanings`."""

    def __init__(self, spellings: dict[str, Value]) -> None:
        self.shown = list(spellings)
        self.meanings = {plain(spelling): value for spelling, value in spellings.items()}
        self.lengths = sorted({len(spelling) for spelling in self.meanings}, reverse=True)

    def match(self, text: str, at: int) -> list[tuple[Value, int]]:
        """The values that are spelt at an offset, each with its end, the longest first."""
        return [
            (self.meanings[word], at + length)
            for length in self.lengths
            if (word := text[at : at + length]) in self.meanings and len(word) == length
        ]


class Vocabulary:
    """The words and patterns to match for one game and its players. `words` is keyed by type name."""

    def __init__(self, machine: Machine, names: tuple[str, ...]) -> None:
        self.machine = machine
        self.ruleset = ruleset = machine.ruleset
        self.names = names
        players = {form(name): seat for form in (quote_name, str) for seat, name in enumerate(names)}
        self.words = {PLAYER.name: Words(players), FLAG.name: Words(FLAGS)}
        self.words[PLAYER.name].shown = list(names)
        for kind in ruleset.kinds.values():
            words = {kind.written.get(member, member): member for member in kind.members}
            aliases = {
                word: member
                for member in kind.members
                for word in (*kind.also.get(member, ()), *spellings(ruleset, member, "word")[1:])
                if word not in words
            }
            self.words[kind.name] = Words(words | aliases)
        moves = ruleset.moves.values()
        self.move_patterns = [(kind, parts) for kind in moves for parts in self.patterns(kind.notation)]
        self.piece_patterns = {
            name: [parts for form in piece.forms for parts in self.patterns(form)]
            for name, piece in ruleset.pieces.items()
        }
        self.verbs = [parts[0] for _kind, parts in self.move_patterns if isinstance(parts[0], str)]
        self.needs_no_verb = len(self.verbs) < len(self.move_patterns)
        self.value_patterns = cache(self._value_patterns)

    def patterns(self, notation: str) -> list[list[Part]]:
        """A notation's pattern in each language."""
        return [parse_pattern(form) for form in spellings(self.ruleset, notation, "move")]

    def phrase_patterns(self, phrase: Phrase) -> list[list[Part]]:
        """The patterns of all of a phrase's forms. Only the first is translated."""
        return [*self.patterns(phrase.forms[0]), *map(parse_pattern, phrase.forms[1:])]

    @cached_property
    def whole_words(self) -> set[str]:
        """The words that are complete in themselves, and so are never taken for abbreviations."""
        slots = (slot for kind in self.ruleset.moves.values() for slot in kind.slots if slot.type == FLAG)
        literals = (one for _kind, parts in self.move_patterns for one in _leaves(parts) if type(one) is str)
        members = (word for name in self.ruleset.kinds for word in self.words[name].meanings)
        flags = (plain(word) for slot in slots for word in spellings(self.ruleset, slot.name, "word"))
        return {*literals, *members, *flags, *UNKNOWN, *NONE}

    def _value_patterns(self, moves: tuple[str, ...]) -> list[MovePattern]:
        """Shortened patterns for these moves: one without the opening words, and one with only values."""
        found = []
        for kind, parts in self.move_patterns:
            if kind.name not in moves or not kind.slots:
                continue
            words = split_words(parts)
            values = [word for word in words if any(isinstance(part, tuple) for part in _leaves(word))]
            for kept in (words[words.index(values[0]) :], values):
                if (pattern := (kind, [part for word in kept for part in (" ", *word)][1:])) not in found:
                    found.append(pattern)
        return found


def _leaves(parts: list[Part]) -> Iterator[Part]:
    for part in parts:
        yield from _leaves(part) if isinstance(part, list) else [part]
