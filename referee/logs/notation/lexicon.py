"""Cuts what a player typed into words, and finds what each one means in a game."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple
from unicodedata import normalize

from referee.i18n import LANGUAGES, N_, _, use_language
from referee.language.model.types import CELL, NUMBER
from referee.language.model.values import Value
from referee.logs.notation.vocabulary import Vocabulary, spellings
from referee.text import FIRST_CHINESE, fold, strip_invisible


class Role(Enum):
    """What a word does in a question, if it is not one of the game's."""

    WORD = auto()
    FILLER = auto()
    # These three part one thing from the next, from the weakest to the strongest.
    BREAK = auto()
    COMMA = auto()
    STOP = auto()
    # These two come before a move.
    THEN = auto()
    MAY = auto()
    ME = auto()
    # A pronoun for another player, and a name or what serves as one.
    PERSON = auto()
    NAME = auto()
    VERSUS = auto()
    # What follows is no longer the last player's.
    OTHERS = auto()
    HEARSAY = auto()
    # Stands for the cell that was named last.
    THERE = auto()
    # Makes the number before it a count of the players.
    HEADS = auto()
    # These two are filler, but can change what a phrase means: "stops on c2", "two red cards".
    ARRIVAL = auto()
    CARDS = auto()


IDLE = (Role.FILLER, Role.ARRIVAL, Role.CARDS)
# The same for every game. Each language's catalogue has its own lists, which needn't match word for word.
_LISTS = {
    Role.FILLER: N_(
        "about, actually, add this up, add up, after, already, also, am, anywhere, are, as, at, be, been, "
        "bro, by, came up, can't agree, come, did, do, does, end, end up, face, final, finally, finish, "
        "for, from, game over, get, go, goes, going, got, had, has, has only, have, have only, heading, "
        "hey, how, how many, how much, if, im, in, is, it, ive, just, lean, left, like, lmao, lol, make, "
        "mine up, move, now, of, ok, on, only has, only have, play, please, pls, put down, really, round, s, "
        "should, show, sit, slant, so, stand, still, that, them, there, theres, these, they, this, to the, "
        "too, turn, up on, us, walk, was, we, were, what, whats, when, which, will, would"
    ),
    # These are made of filler, but may matter.
    Role.WORD: N_("from the left, from the right, left of, on the left, on the right, right of"),
    Role.BREAK: N_("a, an, and, into a, into my, into the, onto her, onto him, plus, the, with"),
    Role.COMMA: N_("but"),
    Role.OTHERS: N_("the other two, the others"),
    Role.THEN: N_("then"),
    Role.MAY: N_("allowed to, can, could, may"),
    Role.ME: N_("i, me, mine, my, myself"),
    Role.PERSON: N_("he, her, hers, him, his, she"),
    Role.NAME: N_("dad, friend, mom, mum, opponent"),
    Role.VERSUS: N_("against, v, versus, vs"),
    Role.HEARSAY: N_("claim, insist, reckon, said, say, swear, think"),
    Role.THERE: N_("on it, on top of it, same cell, same square"),
    Role.ARRIVAL: N_("land, step, stop"),
    Role.CARDS: N_("cards, tiles"),
    Role.HEADS: N_("of us, people each, people play, player"),
}
_NUMBERS = N_(
    "zero, one, two|both|both played a|both put down a|both had a, "
    "three, four, five, six, seven, eight, nine, ten, eleven, twelve"
)
_QUESTION_WORDS = N_("where, who, whose, why")
# With a number after it, each of these is a label, and no count.
_LABELS = N_("player, round, turn")
# What a name may begin with, in a language that has no capitals.
_NAME_PREFIXES = N_("mr, mrs, ms")
_MARKS = dict.fromkeys(",、:;()", Role.COMMA) | dict.fromkeys(".?!。", Role.STOP)
_ATOM = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+|[0-9]{1,9})?|[0-9]{1,9}|\S")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|e?s|e)$")
_SHORTEST_TYPO = 4

# A text as the lexicon holds it: its stems, digits and single characters.
Key = tuple[str, ...]


class Word(NamedTuple):
    """A word as typed. Its `term` is the same for all its synonyms, and `values` is keyed by type name.

    One that `may_be_idle` needn't mean anything, like the "one" in "which one". A pronoun that stands
    for the last of several names `may_be_mistaken`.
    """

    text: str
    term: str
    role: Role = Role.WORD
    values: dict[str, Value] = {}
    may_be_idle: bool = False
    may_be_mistaken: bool = False


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """A word without its English ending, so that "places", "placed" and "placing" are one."""
    word = re.sub("'(s|ve|re|ll|d|m)$", "", fold(word)).replace("'", "")
    if word.endswith("ss") or not word.isalpha():
        return word
    bare = re.sub(r"(?<=..)([bdgmnpt])\1$", r"\1", _ENDING.sub("", word))
    return re.sub("(?<=...)y$", "i", bare)


def _atoms(text: str) -> list[re.Match[str]]:
    return list(_ATOM.finditer(normalize("NFKC", strip_invisible(text)).replace("’", "'")))


def key_of(text: str) -> Key:
    return tuple(stem(atom[0]) for atom in _atoms(text))


def _listed(message: str) -> list[tuple[int, str]]:
    """The words of a list in all languages, each with its index in its own language's list."""
    words: list[tuple[int, str]] = []
    for tag in LANGUAGES:
        with use_language(tag):
            words += enumerate(re.split("[,、] *", _(message)))
    return words


class Lexicon:
    """A game's words in all its languages. `filler` has its idle terms, and `prose` all its sentences."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        synonyms: Mapping[str, list[str]],
        filler: Iterable[str],
        prose: Iterable[str],
    ) -> None:
        ruleset, self._texts = vocabulary.ruleset, list(prose)
        self._texts += [word for term, others in synonyms.items() for word in (term, *others)]
        self._texts += [*_LISTS.values(), _NUMBERS, *vocabulary.whole_words, *ruleset.fields]
        phrases = (phrase for one in ruleset.questions.values() for phrase in (one.opening, *one.givens))
        self._texts += [form for phrase in phrases for form in phrase.forms]
        self._texts += [kind.notation for kind in ruleset.moves.values()]
        self._terms = {key_of(word): term for term, others in synonyms.items() for word in (*others, term)}
        self._roles = {key_of(word): role for role, text in _LISTS.items() for _at, word in _listed(text)}
        self._values: dict[str, dict[str, Value]] = {}
        self._synonyms = synonyms
        self._idle_terms = set(filler)
        self._labels = {key_of(word) for _at, word in _listed(_LABELS)}
        self._prefixes = {stem(word) for _at, word in _listed(_NAME_PREFIXES)}
        for name in ruleset.kinds:
            for spelling, value in vocabulary.words[name].meanings.items():
                self._add(spelling, value, name, value)
        for cell, spoken in ruleset.spoken_cells.items():
            for spelling in spellings(ruleset, spoken, ""):
                bare = " ".join(word for word in spelling.split() if key_of(word) not in self._roles)
                self._add(bare, bare, CELL.name, cell)
        for number, forms in _listed(_NUMBERS):
            for form in forms.split("|"):
                self._add(form, str(number), NUMBER.name, number)
        self._longest = max(map(len, (*self._terms, *self._roles)))

    def _add(self, spelling: str, term: str, type_name: str, value: Value) -> None:
        term = self._terms.setdefault(key_of(spelling), term)
        self._values.setdefault(term, {}).setdefault(type_name, value)

    @cached_property
    def _spelt(self) -> set[str]:
        """Every English word that the game's texts have."""
        return set(re.findall("[a-z]+", " ".join(self._texts).lower().replace("'", "")))

    @cached_property
    def _known(self) -> set[str]:
        return set(map(stem, self._spelt))

    def terms(self, text: str, mends: bool) -> Iterator[str]:
        """The terms of a text, without the filler that isn't one of the game's words."""
        words = self.words(text, mends)
        return (word.term for word in words if word.role is Role.WORD or word.term in self._synonyms)

    def only_asks(self, term: str) -> bool:
        """Whether a term is a question word, which names nothing in the game."""
        keys = (key_of(word) for _at, word in _listed(_QUESTION_WORDS))
        return any(self._terms.get(key, " ".join(key)) == term for key in keys)

    def _is_name(self, typed: str) -> bool:
        """Whether a word has a capital, and is no word of the game's nor a form of one."""
        word = typed.partition("'")[0]
        is_form = stem(word) != word.lower() and stem(word) in self._known
        is_spelt = bool({word.lower(), fold(typed).replace("'", "")} & self._spelt)
        return word.istitle() and word.isalpha() and not (is_form or is_spelt)

    def _mended(self, typed: str, is_first: bool) -> str:
        """A word's stem, or the known one that it is a slip for. A name keeps its capital."""
        word, is_name = stem(typed), self._is_name(typed)
        mended = word if is_name and not is_first else self._nearest(word)
        return typed.partition("'")[0] if is_name and mended == word else mended

    def _nearest(self, word: str) -> str:
        if len(word) < _SHORTEST_TYPO or not (word.isascii() and word.isalpha()) or word in self._known:
            return word
        numbers = {key[0] for key, term in self._terms.items() if term.isdigit()}
        alike = sorted(known for known in self._known - numbers if known[:1] == word[0])
        return next(iter(get_close_matches(word, alike, n=1, cutoff=0.82)), word)

    def words(self, text: str, mends: bool = True) -> list[Word]:
        """The words of a text, each as long as it can be."""
        atoms, texts, starts = _atoms(text), list[str](), list[int]()
        for atom in atoms:
            glued = (stem(atom[0]),) not in self._terms and re.fullmatch("([A-Za-z]+)([0-9]+)", atom[0])
            texts += glued.groups() if glued else [atom[0]]
            starts += [atom.start(), atom.start() + len(glued[1])] if glued else [atom.start()]
        stems = [self._mended(one, is_first=not at) if mends else stem(one) for at, one in enumerate(texts)]
        found, at = list[Word](), 0
        while at < len(stems):
            keys = (tuple(stems[at:end]) for end in range(min(len(stems), at + self._longest), at, -1))
            key = next((key for key in keys if key in self._terms or key in self._roles), (stems[at],))
            following = "".join(texts[at + len(key) :][:1])
            is_name = key[0] in self._prefixes and len(key) == 1 and following.isalpha()
            is_counted = at and NUMBER.name in found[-1].values and not (found[-2:-1] and found[-2].values)
            is_label = key in self._labels and not is_counted and following.isdigit()
            end = at + len(key) + (is_name or is_label)
            typed = atoms[0].string[starts[at] : starts[end - 1] + len(texts[end - 1])]
            after_space = at and starts[at] > starts[at - 1] + len(texts[at - 1])
            is_suffix = at > 0 and found[-1].role is Role.WORD and not after_space and len(typed) == 1
            if after_space and min(texts[at - 1], typed) >= FIRST_CHINESE:
                found.append(Word("", "", Role.BREAK))
            if is_name or (is_label and self._roles.get(key) is Role.HEADS):
                found.append(Word(typed, fold(typed), Role.NAME))
            else:
                found.append(Word(typed, "", Role.FILLER) if is_label else self._word(typed, key, found))
            if is_suffix and found[-1].role is Role.FILLER:
                # Run on to a thing's name, the word for "up" means "on".
                found[-1] = found[-1]._replace(term="", values={}, may_be_idle=True)
            at = end
        return found

    def _word(self, typed: str, key: Key, before: list[Word]) -> Word:
        if typed.isascii() and typed.isdigit():
            return Word(typed, typed, values={NUMBER.name: int(typed)})
        term = self._terms.get(key, " ".join(key))
        role = self._roles.get(key) or _MARKS.get(typed, Role.WORD)
        values = self._values.get(term, {})
        if values and key[-1].isdigit() and not key[0].isalnum():
            values = values | {NUMBER.name: int(key[-1])}
        if role is Role.THERE:
            cells = [word.values[CELL.name] for word in before if CELL.name in word.values]
            return Word(typed, term, Role.FILLER, {CELL.name: cells[-1]} if cells else {}, True)
        if role is Role.PERSON:
            named = [word for word in before if word.role is Role.NAME]
            clause = takewhile(lambda word: word.role is not Role.STOP, reversed(before))
            names = {word.term for word in clause if word.role is Role.NAME} or {word.term for word in named}
            return named[-1]._replace(may_be_mistaken=len(names) > 1) if named else Word(typed, "they", role)
        if role is Role.WORD and not values:
            if term in self._idle_terms or typed in "\"'“”「」『』~-–—…":
                role = Role.FILLER
            elif term.istitle():
                return Word(term, term, Role.NAME)
        may_be_idle = values.get(NUMBER.name) == 1 if values else role in IDLE
        return Word(typed, term, role, values, may_be_idle)
