"""Tells how much a text looks like a move, from the ruleset's notation alone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cache

from referee import limits
from referee.errors import RulesetError, Unreadable, closest
from referee.language.model.terms import PASS
from referee.language.model.types import PLAYER, Type
from referee.logs.notation.match import Failure, Matcher
from referee.logs.notation.read import Reader, split_moves
from referee.logs.notation.vocabulary import UNKNOWN, MovePattern, Parse
from referee.text import FIRST_CHINESE, plain

# Attachments, links and LINE's notice of an unsent message, whose words may look like a move's.
_NOTICE = re.compile(r"<[^<>]*>|\S+ \(file attached\)|https?://\S+|已?收回訊息|[#＃]\D.*")
# A letter and a number, as cells and most pieces are written, and talk seldom is.
_CODE = re.compile(r"(?<![a-z0-9])[a-z]\d\d?(?![a-z0-9])")
_MISTYPED_CODE = re.compile(r"[a-z]{1,2}[ -]?\d|\d[ -]?[a-z]")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[a-z]+|.")
# What may stand before a move that was surely meant: two short words, or a few Chinese characters.
_LEAD_IN = re.compile(r"(?:[!-~]{1,12} ?){1,2}+|\S{1,3} ?")
# Before a move with no verb, most words make a remark about it: "nice d3". These don't.
FILLERS = re.compile(
    r"(?:(?:(?:okay|ok|then|now|so|i'll|i|me|plays?|go|my move)\b|[好那我走換])\W{0,3}){1,3}+|\W{1,3}"
)


class Likeness(IntEnum):
    TALK = 0
    # Passed over, with a warning.
    DOUBTFUL = 1
    # Meant as a move, and can't be read.
    MEANT = 2
    MOVE = 3


class Classifier:
    """Gives the `likeness` of texts. An abbreviation counts only with values, as talk is full of them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._verbs = verbs = sorted(set(reader.verbs), key=lambda verb: (-len(verb), verb))
        # People leave the ending off a verb: "take" for "takes".
        self._stems = {verb.removesuffix(end) for verb in verbs for end in ("s", "es", "")} - {""}
        self._short_forms = {verb[:end] for verb in verbs for end in range(1, len(verb) + 1)}
        self._any_verb = re.compile("|".join(map(_as_word, [*verbs, *sorted(self._stems)])) or "(?!)")
        self._values_alone = reader.value_patterns(tuple(reader.ruleset.moves))
        # The ruleset's words for the things that moves are about, such as kinds of piece.
        things = _member_words(reader)
        self._any_thing = re.compile("|".join(map(_as_word, sorted(things))) or "(?!)")
        self._closest = cache(lambda word: closest(word, verbs))
        self.likeness = cache(self._likeness)
        self.is_real_move = cache(self._is_real_move)

    def _likeness(self, text: str) -> Likeness:
        parts = [*filter(None, map(plain, split_moves(text[: limits.LINE_LENGTH])))]
        if not parts or _NOTICE.fullmatch(text):
            return Likeness.TALK
        first, *others = map(self._of_part, parts)
        if Likeness.MOVE in (first, *others):
            return Likeness.MOVE if all(map(self._read, parts)) else Likeness.MEANT
        return max(first, min(max(others, default=first), Likeness.DOUBTFUL))

    def is_move(self, text: str) -> bool:
        """Whether a text is whole moves. For talk, this is quicker than its likeness."""
        first = plain(split_moves(text)[0])
        may_be = first[:1] in self._short_forms or self._reader.needs_no_verb
        return bool(may_be and self._read(first)) and self.likeness(text) is Likeness.MOVE

    def _is_real_move(self, text: str) -> bool:
        """Whether a text is whole moves, and not just a pass."""
        parses = (self._read(plain(part)) for part in split_moves(text))
        return self.likeness(text) is Likeness.MOVE and any(one and one[0][0].name != PASS for one in parses)

    def names_a_stranger(self, text: str) -> bool:
        """Whether reading a text fails where a player's name belongs."""
        wanted = (what for part in split_moves(text) for what, _kind in self._failure(part).expected)
        return any(isinstance(what, Type) and what.name == PLAYER.name for what in wanted)

    def _of_part(self, text: str) -> Likeness:
        word = _WORD.findall(text[:40])[0]
        found = self._any_verb.match(text)
        verb = found[0] if found and found[0] in self._verbs else ""
        is_short_form = word in self._short_forms
        if (is_short_form or self._reader.needs_no_verb) and (parses := self._read(text)):
            is_whole = found and not any(slot.type.is_list for slot in parses[0][0].slots)
            is_sure = verb or is_whole or _DIGIT.search(text) or (len(word) > 2 and " " in text)
            is_wordless = not is_short_form and text.strip("? ") not in ("", *UNKNOWN)
            return Likeness.MOVE if is_sure or is_wordless else Likeness.DOUBTFUL
        if self._begins_like_a_move(text, word, verb, is_short_form) or self._has_slip(text, word):
            return Likeness.MEANT
        return Likeness.DOUBTFUL if self._is_doubtful(text, word) else Likeness.TALK

    def _begins_like_a_move(self, text: str, word: str, verb: str, is_short_form: bool) -> bool:
        if verb >= FIRST_CHINESE and len(verb) == 1 and text[1:2] >= FIRST_CHINESE:
            # One character begins many ordinary words, so it needs a value after it.
            return bool(_CODE.search(text)) or self._failure(text).at > 1
        if verb or (self._reader.needs_no_verb and _CODE.match(text)):
            return True
        if not (is_short_form and _DIGIT.search(text)):
            return False
        after = text[len(word) :].lstrip()
        has_value = _CODE.search(after) if word in self._stems else _CODE.match(after)
        return bool(has_value) or self._failure(text).at > len(word) + 3

    def _has_slip(self, text: str, word: str) -> bool:
        """Whether it is a whole move with values, but for a misspelt or missing verb, or words before it."""
        if not _DIGIT.search(text):
            return False
        text = re.sub(r"[^\w?/\\]{1,9}$", "", text)
        if self._any_thing.match(text) and self._read(text, self._values_alone):
            return True
        if (verb := len(word) > 2 and self._closest(word)) and self._read(verb + text[len(word) :]):
            return True
        if (
            self._reader.needs_no_verb
            and (filler := FILLERS.match(text))
            and self._read(text[filler.end() :])
        ):
            return True
        tails = (text[at:] for at in self._verbs_in(text[:40]) if _LEAD_IN.fullmatch(text[:at]))
        return any(_DIGIT.search(tail) and self._read(tail) for tail in tails)

    def _is_doubtful(self, text: str, word: str) -> bool:
        if self._any_thing.search(text) or _CODE.search(text) or _MISTYPED_CODE.fullmatch(text):
            return True
        if _DIGIT.search(text) and self._read(text, self._values_alone):
            return True
        if len(word) > 3 and text.count(" ") < 2 and (verb := self._closest(word)):
            return word in self._stems or (len(word) > 4 and bool(self._read(verb + text[len(word) :])))
        return any(len(text) - at > 1 and self._read(text[at:]) for at in self._verbs_in(text)[-3:])

    def _verbs_in(self, text: str) -> list[int]:
        return [found.start() for found in self._any_verb.finditer(text)]

    def _read(self, text: str, patterns: Sequence[MovePattern] = ()) -> list[Parse]:
        """The first move's parses, if all the text is moves. Unlike the reader, it words no error."""
        try:
            ways, _attempts = Matcher(self._reader, text).split(patterns or self._reader.move_patterns)
        except RulesetError:
            raise
        except Unreadable:
            return []
        return ways[0][0].parses if ways else []

    def _failure(self, text: str) -> Failure:
        """The failure of the attempt to read a text that got furthest."""
        with suppress(Unreadable):
            matcher = Matcher(self._reader, text[: limits.LINE_LENGTH])
            ways, attempts = matcher.split(self._reader.move_patterns)
            if attempts and not ways:
                return max(attempts.values(), key=lambda failure: failure.at)
        return Failure(-1, [])


def _member_words(reader: Reader) -> set[str]:
    """The words for the kinds of piece that a move may name. Those of one letter or sign are left out."""
    ruleset = reader.ruleset
    types = {slot.type.core.name for kind in ruleset.moves.values() for slot in kind.slots}
    kinds = {ruleset.pieces[name].fields[0].type.name for name in types & {*ruleset.pieces}}
    words = (word for name in kinds & {*ruleset.kinds} for word in reader.words[name].meanings)
    return {word for word in words if len(word) > 1}


def _as_word(verb: str) -> str:
    """A pattern for a verb as a whole word. Chinese has no spaces to show where one ends."""
    return re.escape(verb) if verb >= FIRST_CHINESE else rf"(?<![a-z]){re.escape(verb)}(?![a-z'])"
