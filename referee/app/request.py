"""One tap's visit to the desk: where the page stood, what came with the tap, and what goes back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from referee.app.game_folder import GameFolder
from referee.errors import Mistake, RefereeError
from referee.explain.words.rules import cited_sentence
from referee.i18n import _
from referee.logs.notation.write import Writer

T = TypeVar("T")


@dataclass
class ClientState:
    """All that a page needs to be drawn again. The page keeps it, and sends it with each tap."""

    screen: str = "home"
    # A log, and the digest of the text that the page shows.
    file: str = ""
    seen: str = ""
    # The player in view, and whether the phone stays with one player for a whole turn.
    seat: int | None = None
    whole: bool = False
    # The index of the entry that is being changed.
    entry: int = 0
    # The keys of the options tapped so far, and the piece or list that they are for.
    picks: list[str] = field(default_factory=list)
    held: str = ""
    # A question, a position or a search, with what it was before and what has been undone.
    text: str = ""
    past: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)
    question: str = ""
    # A table that is being seated. Each option has a value for each seat, or "" for the usual one.
    games: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)
    rulings: dict[str, str] = field(default_factory=dict)


class Citation(NamedTuple):
    sentence: str
    standing: str
    name: str


def citation(writer: Writer, rule: str) -> Citation:
    return Citation(
        cited_sentence(writer.ruleset, rule),
        _(writer.ruleset.rules[rule].standing),
        writer.text(rule, "rule"),
    )


class Notice(NamedTuple):
    """What the page says of the tap. Its `tone` is good, bad or doubt."""

    text: str
    tone: str = "bad"
    rule: Citation | None = None
    remark: str = ""


class Forbidden(RefereeError):
    """A tap is refused, with the rule."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.text)
        self.notice = notice


class Parcel(NamedTuple):
    """A file on its way in or out."""

    name: str
    data: bytes


@dataclass
class Request:
    """`fields` has what is typed in the page. A `wide` one has room for every player's board."""

    shelf: GameFolder
    mark: ClientState
    fields: dict[str, str] = field(default_factory=dict)
    upload: Parcel | None = None
    wide: bool = False
    notice: Notice | None = None
    download: Parcel | None = None
    # What is wrong with a log or a ruleset, at its lines.
    mistakes: list[Mistake] = field(default_factory=list)

    def go(self, screen: str) -> None:
        """To another screen of the same game."""
        mark = self.mark
        self.mark = ClientState(screen, mark.file, mark.seen, mark.seat, mark.whole, games=mark.games)


def out_of_date() -> RefereeError:
    return RefereeError(_("That can't be tapped here any more. This is how things stand now."))


def among(word: str, choices: Iterable[T]) -> T:
    """What a tap names. A page may be old, so it is never taken at its word."""
    for choice in choices:
        if str(choice) == word:
            return choice
    raise out_of_date()
