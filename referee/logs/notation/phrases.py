"""Finds a question's phrases, and a game's moves, among words that may stand in any order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import compress, groupby, pairwise
from typing import NamedTuple

from referee.engine.table import Values
from referee.language.model.ruleset import MoveKind, Phrase, Piece, Slot
from referee.language.model.types import FLAG, NUMBER, Type
from referee.language.model.values import Unseen, Value
from referee.logs.notation.lexicon import Lexicon, Role, Word
from referee.logs.notation.match import slot_values
from referee.logs.notation.vocabulary import Part, Vocabulary, spellings, split_words


class Term(NamedTuple):
    """A word that must be there. It may stand for a `flag` that is set."""

    term: str
    flag: str | None = None


class Blank(NamedTuple):
    name: str
    type: Type


class Group(NamedTuple):
    """Units that stand together, in any order."""

    units: tuple["Unit", ...]
    is_optional: bool = False


Unit = Term | Blank | Group
# The values found by name, the index after the last word used, and how many units were out of order.
Found = tuple[dict[str, Value], int, int]


class Forms:
    """The forms of a game's phrases and pieces, as groups of units."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self.vocabulary, self._lexicon = vocabulary, lexicon
        self.pieces = {name: self._piece_forms(piece) for name, piece in vocabulary.ruleset.pieces.items()}
        units = (unit for forms in self.pieces.values() for form in forms for unit in form.units)
        terms = (term for unit in units if isinstance(unit, Group) for term in unit.units)
        self.flags = {term.term for term in terms if isinstance(term, Term) and term.flag}

    def of(self, phrase: Phrase) -> list[Group]:
        types = {slot.name: slot.type for slot in phrase.kind.slots}
        groups = []
        for parts in self.vocabulary.phrase_patterns(phrase):
            group = self._group(parts, types)
            # A form whose only word is filler, like "plays", would make this phrase of any value.
            if not isinstance(parts[0], str) or self._has_term(group):
                groups.append(group)
            elif not groups:
                verbs = (Term(word.term) for word in self._lexicon.words(parts[0], mends=False))
                groups.append(Group((*verbs, *group.units)))
        return list(dict.fromkeys(groups))

    def _has_term(self, unit: Unit) -> bool:
        """Whether a unit can't be matched without some word."""
        if isinstance(unit, Group):
            return not unit.is_optional and any(map(self._has_term, unit.units))
        return isinstance(unit, Term)

    def _piece_forms(self, piece: Piece) -> list[Group]:
        types = {part.name: part.type for part in piece.fields}
        flags = [self._flag(part.name) for part in piece.fields if part.type == FLAG and not part.noted]
        groups = (self._group(parts, types) for parts in self.vocabulary.piece_patterns[piece.name])
        return list(dict.fromkeys(Group((*group.units, *flags)) for group in groups))

    def _flag(self, name: str) -> Group:
        return Group(tuple(Term(word.term, name) for word in self._words(name)), is_optional=True)

    def _words(self, text: str) -> list[Word]:
        words = self._lexicon.words(text, mends=False)
        return [word for word in words if word.role is Role.WORD or word.values]

    def _group(self, parts: list[Part], types: dict[str, Type], is_optional: bool = False) -> Group:
        """A pattern as a group. What is written with no space, like `Z{z}`, is a group within it."""
        found: list[Unit] = []
        for is_literal, run in groupby(split_words(parts), lambda word: [*map(type, word)] == [str]):
            # Words that follow each other are looked up together, as a synonym may have several.
            for word in [[" ".join(str(word[0]) for word in run)]] if is_literal else run:
                units = [unit for part in word for unit in self._units(part, types)]
                if [type(unit) for unit in units] == [Term, Blank] and not str(word[0]).isalnum():
                    # A sign before a number may have been read as part of it, as in "+2".
                    units[0] = Group((units[0],), is_optional=True)
                found += [Group(tuple(units))] if len(units) > 1 and not is_literal else units
        return Group(tuple(_with_labels(found)), is_optional)

    def _units(self, part: Part, types: dict[str, Type]) -> list[Unit]:
        if isinstance(part, str):
            return [Term(word.term) for word in self._words(part)]
        if isinstance(part, list):
            return [group] if (group := self._group(part, types, is_optional=True)).units else []
        return [self._flag(part[0]) if types[part[0]] == FLAG else Blank(part[0], types[part[0]])]

    def wanted(self, groups: Sequence[Unit]) -> set[str]:
        """The terms, and the names of the types, that these forms can use."""
        found, waiting = set[str](), list(groups)
        for unit in waiting:
            if isinstance(unit, Group):
                waiting += unit.units
            elif isinstance(unit, Term):
                found.add(unit.term)
            elif (name := unit.type.core.name) not in found:
                found.add(name)
                waiting += self.pieces.get(name, ())
        return found


def _with_labels(units: list[Unit]) -> list[Unit]:
    """Ties each blank to the word before it, where only those words tell blanks of one type apart."""
    types, found = [unit.type.name for unit in units if isinstance(unit, Blank)], list[Unit]()
    for before, unit in pairwise([None, *units]):
        is_label = isinstance(before, Term) or (isinstance(before, Group) and not before.is_optional)
        if isinstance(unit, Blank) and is_label and types.count(unit.type.name) > 1:
            found[-1] = Group((found[-1], unit))
        elif unit:
            found.append(unit)
    return found


class PhraseFinder:
    """Matches forms against the words of one text that they can use."""

    def __init__(self, forms: Forms, words: list[Word]) -> None:
        self._forms, self._words = forms, words
        self._values, self._match_later = cache(self._find_values), cache(self._distinct_matches)

    def find(
        self, slots: list[Slot], form: Group, at: int, is_move: bool = False, is_counted: bool = False
    ) -> Iterator[tuple[Values, int, int]]:
        """Yields the values of each match that begins at `at`, its end, and its units out of order."""
        # In "two walls, one broken" the "one" isn't idle.
        skips = not is_counted and all(slot.type.name != NUMBER.name for slot in slots)
        # A move brings a piece as it comes, with none of its flags set.
        flags = self._forms.flags if is_move and not any(slot.source for slot in slots) else set()
        for found, end, swaps in self._match(form.units, at, skips, False):
            if end > at and not any(word.term in flags for word in self._words[at:end]):
                yield slot_values(slots, found), end, swaps

    def _match(self, units: tuple[Unit, ...], at: int, skips: bool, begun: bool) -> Iterator[Found]:
        needed = [not (isinstance(unit, Group) and unit.is_optional) for unit in units]
        if not any(needed):
            yield {}, at, 0
        if at == len(self._words):
            return
        for index, unit in enumerate(units):
            for found, end, swaps in self._unit(unit, at, skips):
                rest = units[:index] + units[index + 1 :]
                for more, last, later in self._match(rest, end, skips, True) if end > at else ():
                    yield found | more, last, swaps + later + any(needed[:index])
        has_group = any(isinstance(unit, Group) for unit in compress(units, needed))
        if begun and (has_group or (skips and any(needed))) and self._words[at].may_be_idle:
            yield from self._match_later(units, at + 1, skips)

    def _distinct_matches(self, units: tuple[Unit, ...], at: int, skips: bool) -> list[Found]:
        """The matches after an idle word. A run of those would give the same ones in very many ways."""
        return [*{repr(found): found for found in self._match(units, at, skips, True)}.values()]

    def _unit(self, unit: Unit, at: int, skips: bool) -> Iterator[Found]:
        if isinstance(unit, Group):
            yield from self._match(unit.units, at, skips, False)
        elif isinstance(unit, Blank):
            yield from (({unit.name: value}, end, swaps) for value, end, swaps in self._values(unit.type, at))
        elif self._words[at].term == unit.term:
            yield {unit.flag: True} if unit.flag else {}, at + 1, 0

    def _find_values(self, type_: Type, at: int) -> list[tuple[Value, int, int]]:
        if at == len(self._words):
            return []
        if type_.is_list:
            found = [([value], end, swaps) for value, end, swaps in self._values(type_.inner, at)]
            for items, end, swaps in found[:1]:
                found += [(items + rest, last, swaps + more) for rest, last, more in self._values(type_, end)]
            return found
        if piece := self._forms.vocabulary.ruleset.pieces.get(type_.name):
            return list(self._pieces(piece, at))
        value = self._words[at].values.get(type_.name)
        if value is None or (type_.bounds and not type_.bounds[0] <= value <= type_.bounds[1]):
            return []
        return [(value, at + 1, 0)]

    def _pieces(self, piece: Piece, at: int) -> Iterator[tuple[Value, int, int]]:
        machine, skips = self._forms.vocabulary.machine, all(p.type.name != NUMBER.name for p in piece.fields)
        for form in self._forms.pieces[piece.name]:
            for given, end, swaps in self._match(form.units, at, skips, False):
                with suppress(Unseen):
                    if not machine.check_piece(piece, value := machine.make_piece(piece, given)):
                        yield value, end, swaps


def field_phrases(vocabulary: Vocabulary) -> Iterator[Phrase]:
    """A phrase that sets each of a game's fields, by the field's name. Its kind has that name too."""
    ruleset = vocabulary.ruleset
    fields = [field for field in ruleset.fields.values() if not field.noted]
    has_givens = any(question.givens and not question.move for question in ruleset.questions.values())
    for field in fields:
        type_ = field.type
        slots = [Slot("key", type_.key), Slot("value", type_.inner)] if type_.key else [Slot("value", type_)]
        blanks = " ".join(f"{{{slot.name}}}" for slot in slots)
        forms = [f"{name} {blanks}" for name in spellings(ruleset, field.name, "name")]
        is_only_home = sum(other.type.core.name == type_.core.name for other in fields) == 1
        if type_.key or (is_only_home and type_.core.name in ruleset.pieces and not has_givens):
            forms.append(blanks)
        yield Phrase(MoveKind(field.name, forms[0], slots), forms)
