"""Exceptions for an author's mistakes, and a collector that lets checking go on after each."""

from collections.abc import Collection, Iterable
from heapq import nsmallest

from referee import limits
from referee.errors import Mistake, Place, suggest
from referee.i18n import _
from referee.language.model.nodes import Node, Span, Word

# How many choices, of those with the most similar letters, are compared closely with an unknown word.
_LIKELY = 30
# The pairs of letters that may be compared for one ruleset: about 150 suggestions in a large game.
_EFFORT = 1_000_000


class MistakeFound(Exception):
    """Raised to report a mistake in a ruleset and abandon its line. Reading goes on with the next."""

    def __init__(
        self, message: str, where: Node | Word | Span | Place | None, other: Place | None = None
    ) -> None:
        place = where.place if isinstance(where, Node | Word | Span) else where
        self.mistake = Mistake(message, place, other)


class UnknownWord(MistakeFound):
    """A word is none of the `choices`. It fills the message's {name} or {word}, and a suggestion follows."""

    def __init__(self, message: str, word: Word, choices: Iterable[str], **values: str) -> None:
        super().__init__(message.format(name=word, word=word, **values), word)
        self.word, self.choices = word, choices


class PastLimit(MistakeFound):
    """A mistake after which reading stops."""


class AlreadyReported(Exception):
    """Raised to abandon a line silently, because it depends on a mistake that is already reported."""


class Mistakes(list[Mistake]):
    """Collects mistakes: `with mistakes:` notes one and goes on after the block.

    Suggestions stop once its `effort` is spent, since thousands of long, similar names would take minutes.
    """

    effort = _EFFORT

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool | None:
        if error is None or isinstance(error, PastLimit):
            return False
        if isinstance(error, UnknownWord) and self.effort > 0:
            error.mistake = error.mistake._replace(message=error.mistake.message + self._suggest(error))
        if isinstance(error, MistakeFound) and error.mistake not in self:
            if len(self) >= limits.MISTAKES:
                message = _("there are more than {limit} mistakes; mend these, and try again")
                raise PastLimit(message.format(limit=limits.MISTAKES), None)
            self.append(error.mistake)
        # Suppress AlreadyReported only if a mistake is recorded, or a line would be dropped silently.
        return isinstance(error, MistakeFound | AlreadyReported) and bool(self)

    def _suggest(self, error: UnknownWord) -> str:
        letters, size, known = set(error.word), len(error.word), list(error.choices)
        self.effort -= sum(map(len, known)) + min(len(known), _LIKELY) * size**2
        if len(known) > _LIKELY:
            known = nsmallest(_LIKELY, known, key=lambda one: len(letters ^ set(one)) + abs(len(one) - size))
            # Of two that differ only in case, `suggest` gives the later.
            known.reverse()
        return suggest(error.word, known)


def require_one_of(word: Word, choices: Collection[str], message: str, **values: str) -> None:
    if word not in choices:
        raise UnknownWord(message, word, choices, **values)


def already_declared(name: Word, other: Place) -> MistakeFound:
    message = _("'{name}' is already declared at {place}; pick another name, or in a variant use 'replace'")
    return MistakeFound(message.format(name=name, place=other), name, other)


def needs_a_rule(text: str, line: Node) -> MistakeFound:
    """Makes the mistake for a change written outside any rule, showing what to write instead."""
    message = _(
        "a change to the rules is itself a rule, with a name and a sentence; write, unindented: "
        'rule my-rule "What it says." and indented under it: {line}'
    )
    return MistakeFound(message.format(line=text), line)


def over_indented(place: Place) -> MistakeFound:
    message = _("this line is indented under one that takes no lines; line it up with that one")
    return MistakeFound(message, place)


def nested_too_deeply(place: Place) -> MistakeFound:
    return MistakeFound(_("this line is nested too deeply; give part of it a name with 'define'"), place)
