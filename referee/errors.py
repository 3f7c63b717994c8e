"""The referee's exceptions, places in files, and "did you mean"."""

import difflib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from referee.i18n import _
from referee.limits import LINE_LENGTH


class Place(NamedTuple):
    """A span of one line. Lines count from 1 and columns from 0. `cell` describes a sheet's cell."""

    file: str
    line: int
    column: int = 0
    width: int = 0
    source: str = ""
    cell: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Mistake(NamedTuple):
    """One mistake in a ruleset. If two places conflict, `other` is the second."""

    message: str
    place: Place | None
    other: Place | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class PassedOver(NamedTuple):
    """A line of a chat that was taken for a remark. It is `like_a_move` if that is in doubt."""

    line: int
    sender: str | None
    text: str
    like_a_move: bool


class NeedsUpgrade(Mistake):
    """The last of the mistakes of a file that `upgrade` would mend. It says so, and has no place."""

    @classmethod
    def of(cls, file: object, release: str) -> "NeedsUpgrade":
        message = _(
            "{file} loads with the game as release {release} had it. "
            "If it was written for that release, run: referee upgrade {quoted}"
        )
        quoted = f'"{file}"' if " " in str(file) else file
        return cls(message.format(file=file, release=release, quoted=quoted), None)


class RefereeError(Exception):
    """The base of every error that the referee raises on purpose."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place


class Unreadable(RefereeError):
    """A file, line, position or ruleset can't be understood. Never a player's foul."""

    # The rule that says why a position can't exist.
    rule: str | None = None
    # The remarks of a chat that was read that far.
    passed_over: Sequence[PassedOver] = ()


class NotALog(Unreadable):
    """A file lacks something that every log has."""


class UnreadableLines(Unreadable):
    """Several `errors` in one file, sorted by line. Its message and place are those of the first found."""

    def __init__(self, first: Unreadable, errors: Sequence[Unreadable]) -> None:
        super().__init__(first.message, first.place)
        self.errors = list(errors)


class RulesetError(Unreadable):
    """A ruleset has mistakes, found on loading it or in play. The public name for them is `faults`."""

    def __init__(self, faults: Sequence[Mistake], place: Place | None = None) -> None:
        super().__init__("\n".join(map(str, faults)), place)
        self.faults = list(faults)

    def __reduce__(self) -> tuple[type, tuple[list[Mistake]]]:
        return RulesetError, (self.faults,)


class IllegalMove(RefereeError):
    """A move is refused. `rule` names the rule that it breaks, where there is one."""

    def __init__(self, message: str, rule: str | None = None) -> None:
        super().__init__(message)
        self.rule = rule


class UnreadableMove(IllegalMove, Unreadable):
    """A move is refused because its text can't be understood."""


class Undetermined(RefereeError):
    """The outcome depends on a value that nobody has given."""


class NotSaved(RefereeError):
    """A log couldn't be changed, and is as it was."""


class Terminated(BaseException):
    """The process has been told to stop. Like Ctrl-C, it unwinds the stack so that clean-up code runs."""


def line_too_long() -> str:
    return _("this line is longer than the limit of {limit:,} characters").format(limit=LINE_LENGTH)


def with_sheet_cell(message: str, place: Place | None) -> str:
    """Appends the sheet cell's description to a message, if the place has one and the message lacks it."""
    if not (place and place.cell) or place.cell in message:
        return message
    return message + _(" ({hint})").format(hint=place.cell)


def split_errors(error: Unreadable) -> list[Unreadable]:
    """The errors inside an `UnreadableLines`, or else a list of just this error."""
    return error.errors if isinstance(error, UnreadableLines) else [error]


def mistakes_in(error: Unreadable) -> list[Mistake]:
    """Converts an error to a list of `Mistake`s, one for each message and place in it."""
    if isinstance(error, RulesetError):
        return error.faults
    return [Mistake(with_sheet_cell(one.message, one.place), one.place) for one in split_errors(error)]


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a word is most likely a misspelling of, if any is close."""
    folded = {choice.casefold(): choice for choice in choices}
    found = difflib.get_close_matches(word.casefold()[:100], folded, n=1, cutoff=0.6)
    return folded[found[0]] if found else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A suffix for an unknown-word message: the closest choice, or else all choices if there are few."""
    known = list(dict.fromkeys(choices))
    if likely := closest(word, known):
        return _("; did you mean '{word}'?").format(word=likely)
    if 0 < len(known) <= 12:
        return _("; it can be: {words}").format(words=_(", ").join(known))
    return ""


def with_advice(message: str, advice: str) -> str:
    """Adds advice that begins with a stop of its own, which a question before it makes needless."""
    if advice and message.endswith(("?", "？")):
        return message + " " * message.endswith("?") + advice.lstrip(".;。； ")
    return message + advice
