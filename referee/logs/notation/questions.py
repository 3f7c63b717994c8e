"""Reads a question: its opening, and the parts that follow in any order."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, islice
from typing import NamedTuple

from referee import limits
from referee.engine.table import Values
from referee.errors import Unreadable, line_too_long
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Phrase, Question, Ruleset
from referee.logs.notation.match import Matcher
from referee.logs.notation.read import Reader
from referee.logs.notation.vocabulary import spellings, translate
from referee.text import fold, plain, shorten

_MOST_PARSES = 2_000
# What ends a part of a question. A `?` does so only right after a word: alone, it is an unknown value.
_COMMA = re.compile(r"[,、;:]|(?<=\w)\?")
_CLOSING_MARKS = re.compile(r"[?!.。]+\s*$")


Parts = list[tuple[Phrase, Values]]


class ParsedQuestion(NamedTuple):
    """A question as typed: its phrases with their values, of which the first is its opening.

    Where the words say so, `seats` has whose each part is, and `names` what the seats are called.
    `move` is a move to try, with the seat that makes it.
    """

    question: Question
    parts: Parts
    seats: tuple[int | None, ...] = ()
    names: tuple[str, ...] = ()
    move: tuple[int | None, MoveKind, Values] | None = None


class NotNotation(Unreadable):
    """A text isn't a question in the ruleset's notation. One that `is_begun` has a part of one."""

    is_begun = False


def read_question(reader: Reader, typed: str) -> ParsedQuestion:
    """Reads a question. A comma ends a part, and the marks that close the question mean nothing."""
    if len(typed) > limits.LINE_LENGTH:
        raise Unreadable(line_too_long())
    pieces = [plain(piece) for piece in _COMMA.split(_CLOSING_MARKS.sub("", fold(typed)))]
    text = " ".join(filter(None, pieces))
    commas = set(accumulate(len(piece) + 1 for piece in pieces if piece))
    whole: dict[str, tuple[tuple[int, int], ParsedQuestion]] = {}
    reached, nearest, is_begun = 0, None, False
    for question in reader.ruleset.questions.values():
        for parts, ends in islice(_parses(reader, question, text, commas), _MOST_PARSES):
            is_begun |= any(values for _phrase, values in parts)
            if ends[-1] > reached:
                reached, nearest = ends[-1], question
            if ends[-1] == len(text):
                key = repr([(id(phrase), values) for phrase, values in parts])
                # A comma is best at a part's end, and a list best goes on as far as it can.
                whole[key] = (len(commas.intersection(ends)), -len(parts)), ParsedQuestion(question, parts)
    most = max((kept for kept, _parsed in whole.values()), default=None)
    best = [parsed for kept, parsed in whole.values() if kept == most]
    if len(best) == 1 and (len(best[0].parts) > 1 or best[0].parts[0][1] or not best[0].question.givens):
        return best[0]
    if len(best) == 1:
        cause = _("'{text}' stops too early").format(text=shorten(typed))
    elif best:
        cause = _("this question can be read in more than one way; put a comma after each part")
    elif nearest:
        word = text[reached : min(end for end in commas if end > reached)].strip()
        word = as_typed[0] if (as_typed := re.search(re.escape(word), typed, re.IGNORECASE)) else word
        cause = _("I can't read '{words}' in this question").format(words=shorten(word))
    else:
        cause = _("I can't read the question '{words}'").format(words=shorten(typed))
    error = NotNotation(with_example(reader.ruleset, cause, typed, nearest))
    error.is_begun = is_begun or bool(best)
    raise error


def _parses(
    reader: Reader, question: Question, text: str, commas: set[int]
) -> Iterator[tuple[Parts, list[int]]]:
    """Yields every parse of any prefix of the text, with the end offset of each part."""
    waiting: list[tuple[Parts, list[int]]] = [([], [0])]
    while waiting:
        parts, ends = waiting.pop()
        if len(parts) > limits.QUESTION_PARTS:
            raise Unreadable(_("a question has a limit of {limit} parts").format(limit=limits.QUESTION_PARTS))
        phrases = question.givens if parts else [question.opening]
        found = list(Matcher(reader, text).phrases(phrases, ends[-1]))
        for phrase, values, end in {repr((id(one[0]), one[1:])): one for one in found}.values():
            crossed = {comma for comma in commas if ends[-1] < comma < end}
            # Only the opening, and a list whose items have commas between them, go on past a comma.
            is_list = any(slot.type.is_list for slot in phrase.kind.slots)
            item_ends = {stop for other, _values, stop in found if is_list and other is phrase}
            if not parts or crossed <= item_ends:
                waiting.append(([*parts, (phrase, values)], [*ends, end]))
                yield waiting[-1]


def with_example(ruleset: Ruleset, cause: str, typed: str, question: Question | None) -> str:
    """Adds to an error's cause the example that is most like what was typed, in any language."""
    questions = [question] if question else ruleset.questions.values()
    examples = [example for one in questions for example in one.examples]

    def likeness(example: str) -> float:
        forms = [plain(form) for form in spellings(ruleset, example, "")]
        words = plain(typed)[:200]
        return max(SequenceMatcher(None, words, form).ratio() + (words[:2] == form[:2]) for form in forms)

    if not examples:
        return cause
    example = translate(ruleset, max(examples, key=likeness))
    return _("{cause}. Ask it like: {example}").format(cause=cause, example=example)
