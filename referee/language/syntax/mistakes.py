"""Exceptions for an author's mistakes, and a collector that lets checking go on after each."""

from collections.abc import Iterable
from heapq import nsmallest

from referee import limits
from referee.errors import Mistake, Place, suggest
from referee.i18n import _
from referee.language.model.nodes import Node, Span, Word

_LIKELY = 30


class MistakeFound(Exception):
    """Raised to report a mistake in a ruleset and abandon its line. Reading goes on with the next."""

    def __init__(
        self, message: str, where: Node | Word | Span | Place | None, other: Place | None = None
    ) -> None:
        place = where.place if isinstance(where, Node | Word | Span) else where
        self.mistake = Mistake(message, place, other)


class PastLimit(MistakeFound):
    """A mistake after which reading stops."""


class AlreadyReported(Exception):
    """Raised to abandon a line silently, because it depends on a mistake that is already reported."""


class Mistakes(list[Mistake]):
    """Collects mistakes: `with mistakes:` notes one and goes on after the block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool | None:
        if isinstance(error, PastLimit):
            return False
        if isinstance(error, MistakeFound) and error.mistake not in self:
            if len(self) >= limits.MISTAKES:
                message = _("there are more than {limit} mistakes; mend these, and try again")
                raise PastLimit(message.format(limit=limits.MISTAKES), None)
            self.append(error.mistake)
        # Suppress AlreadyReported only if a mistake is recorded, or a line would be dropped silently.
        return isinstance(error, MistakeFound | AlreadyReported) and bool(self)


def over_indented(place: Place) -> MistakeFound:
    message = _("this line is indented under one that takes no lines; line it up with that one")
    return MistakeFound(message, place)


def nested_too_deeply(place: Place) -> MistakeFound:
    return MistakeFound(_("this line is nested too deeply; give part of it a name with 'define'"), place)


def quick_suggest(word: str, choices: Iterable[str]) -> str:
    """A faster `suggest` for thousands of names: it tries only those with the most similar letters."""
    letters, known = set(word), list(choices)
    if len(known) > _LIKELY:
        known = nsmallest(_LIKELY, known, key=lambda one: len(letters ^ set(one)) + abs(len(one) - len(word)))
        # Of two that differ only in case, `suggest` gives the later.
        known.reverse()
    return suggest(word, known)
