"""Every word and pattern that a game's moves can be written in, in all of its languages."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.engine.state import Values
from referee.errors import Place, Unreadable, closest, suggest
from referee.i18n import language
from referee.language.model.ruleset import MoveKind, Ruleset
from referee.language.model.types import FLAG, PLAYER
from referee.language.model.values import Value
from referee.text import fold, plain, shorten

# A pattern's part is a literal, a space, a (slot's name,) or an [optional pattern].
Part = str | tuple[str] | list["Part"]
Parse = tuple[MoveKind, Values]

UNKNOWN = ("?", "unknown", "未知")
NONE = ("none", "null", "~", "無")
FLAGS = {"yes": True, "true": True, "no": False, "false": False, "是": True, "否": False}


class MoveForm(NamedTuple):
    """One way to write a kind of move."""

    kind: MoveKind
    parts: list[Part]


def spellings(ruleset: Ruleset, name: str, context: str) -> list[str]:
    """`context` is the name's in a catalogue: "rule", "ruling", "reading", or "name" for any other."""
    translated = (catalogue.get((context, name)) for catalogue in ruleset.translations.values())
    return [name, *(form for forms in translated if forms for form in forms.split("|"))]


def quoted(name: str) -> str:
    """In a move, quotes show where a player's name ends."""
    return f'"{name}"'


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


class Vocabulary:
    def __init__(self, machine: Machine, names: tuple[str, ...]) -> None:
        self.machine = machine
        self.ruleset = ruleset = machine.ruleset
        self.names = names
        players = {form(name): seat for form in (quoted, str) for seat, name in enumerate(names)}
        self.words = {PLAYER.name: Words(players), FLAG.name: Words(FLAGS)}
        self.words[PLAYER.name].shown = list(names)
        for kind in ruleset.kinds.values():
            own = {kind.written.get(member, member): member for member in kind.members}
            others = {
                word: m
                for m in kind.members
                for word in (*kind.also.get(m, ()), *spellings(ruleset, m, "word")[1:])
            }
            self.words[kind.name] = Words(own | {word: m for word, m in others.items() if word not in own})
        self.forms = [
            MoveForm(kind, pattern(form))
            for kind in ruleset.moves.values()
            for form in spellings(ruleset, kind.notation, "move")
        ]
        self.piece_patterns = {
            name: [pattern(form) for written in piece.forms for form in spellings(ruleset, written, "move")]
            for name, piece in ruleset.pieces.items()
        }

    @cached_property
    def verbs(self) -> list[str]:
        return [parts[0] for _kind, parts in self.forms if isinstance(parts[0], str)]

    @cached_property
    def whole_words(self) -> set[str]:
        flags = (
            slot.name for kind in self.ruleset.moves.values() for slot in kind.slots if slot.type == FLAG
        )
        return {
            *(word for _kind, parts in self.forms for word in _literals(parts)),
            *(word for name in self.ruleset.kinds for word in self.words[name].meanings),
            *(plain(word) for name in flags for word in spellings(self.ruleset, name, "word")),
            *UNKNOWN,
            *NONE,
        }

    def value_forms(self, moves: tuple[str, ...]) -> list[MoveForm]:
        """These moves without their opening words, and with nothing but their values."""
        found = []
        for kind, parts in (form for form in self.forms if form.kind.name in moves and form.kind.slots):
            words = [list(word) for is_gap, word in groupby(parts, lambda part: part == " ") if not is_gap]
            values = [word for word in words if _has_slot(word)]
            for kept in (words[words.index(values[0]) :], values):
                form = MoveForm(kind, [part for word in kept for part in (" ", *word)][1:])
                found += [] if form in found else [form]
        return found


def _literals(parts: list[Part]) -> Iterator[str]:
    for part in parts:
        yield from _literals(part) if isinstance(part, list) else [part] if isinstance(part, str) else ()


def _has_slot(parts: list[Part]) -> bool:
    return any(_has_slot(part) if isinstance(part, list) else isinstance(part, tuple) for part in parts)


def match_name(ruleset: Ruleset, word: str, names: Collection[str], context: str) -> str | None:
    """The one of `names` that the word stands for. A name itself outranks another's translation."""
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
    """As `match_name`, but refuses any other word with the message `missing`, which has a {name}."""
    if found := match_name(ruleset, word, names, context):
        return found
    hint = suggest_name(ruleset, word, [(name, context) for name in names])
    raise Unreadable(missing.format(name=shorten(word)) + hint, place)


def suggest_name(ruleset: Ruleset, word: str, names: Iterable[tuple[str, str]]) -> str:
    """A "did you mean" in the reader's language, whichever was typed. Each name comes with its context."""
    shown = {
        form: translate(ruleset, name, context)
        for name, context in names
        for form in spellings(ruleset, name, context)
    }
    likely = closest(word, shown)
    return suggest(shown[likely] if likely else word, shown.values())


def translate(ruleset: Ruleset, text: str, context: str = "", tag: str | None = None) -> str:
    """One of the ruleset's texts in the reader's language, or as written where it has no translation."""
    found = ruleset.translations.get(tag or language(), {}).get((context, text))
    if found is None:
        return text
    return found if context in ("", "title") else found.partition("|")[0]
