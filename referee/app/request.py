"""One request from the page: the page's state, the data sent with the tap, and the parts of the reply."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from referee.app.game_folder import GameFolder
from referee.errors import (
    Mistake,
    NeedsUpgrade,
    NotSaved,
    PassedOver,
    RefereeError,
    RulesetError,
    Unreadable,
    mistakes_in,
)
from referee.explain.words.rules import Citation, citation
from referee.explain.words.speaker import Speaker, capitalise, join_words, with_stop
from referee.i18n import _
from referee.live.draft import WouldSkipPlayer
from referee.live.splice import SharedLine
from referee.text import shorten

T = TypeVar("T")


@dataclass
class ClientState:
    """All that is needed to draw the page again. The page keeps it, and sends it with each tap as `mark`.

    These fields are kept from screen to screen within a game. A screen that needs more has a subclass.
    """

    screen: str = "home"
    # A log, and the digest of its text as the page shows it.
    file: str = ""
    seen: str = ""
    # The player in view, and whether the phone stays with one player for a whole turn.
    seat: int | None = None
    whole_turns: bool = False
    # The text of a dispute's log, which no file keeps; and the files of rules that a link has brought.
    table: str = field(default="", kw_only=True)
    own: dict[str, str] = field(default_factory=dict, kw_only=True)
    # A digest of the part of the game that the screen's taps rest on.
    basis: str = field(default="", kw_only=True)
    # Whether slow work is left to do, for which the page looks again at once.
    is_checking: bool = field(default=False, kw_only=True)


@dataclass
class Phone:
    """Whose phone it is, from game to game; and a game in which it is passed round all the same."""

    player: str = ""
    passed_round: str = ""


class Notice(NamedTuple):
    """A message that the page shows after a tap. Its `tone` is good, bad or doubt."""

    text: str
    tone: str = "bad"
    rule: Citation | None = None
    remark: str = ""
    # The tap and the label of a button that it has, such as one to undo what it tells of.
    button: tuple[str, str] | None = None


class TapRefused(RefereeError):
    """Refuses a tap with a notice of its own, such as one that cites a rule."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice.text)
        self.notice = notice


def rule_notice(speaker: Speaker, text: str, rule: str | None, tone: str = "bad") -> Notice:
    """A notice that cites its rule, if it has one."""
    return Notice(speaker.as_sentence(text), tone, citation(speaker.ruleset, rule) if rule else None)


def error_notice(error: RefereeError) -> Notice:
    """Words an error for the page. A ruleset's mistake comes with its line."""
    if isinstance(error, TapRefused):
        return error.notice
    if isinstance(error, WouldSkipPlayer):
        return Notice(_("{players} may still act first.").format(players=join_words(error.players)), "doubt")
    if isinstance(error, SharedLine):
        message = _("This log has several moves run together, so they can be changed only in its text.")
        return Notice(message, "doubt", button=("go keep", _("More")))
    if isinstance(error, NotSaved):
        return Notice(with_stop(_("That tap wasn't saved: {cause}").format(cause=error.message)))
    if isinstance(error, RulesetError) and isinstance(error.faults[-1], NeedsUpgrade):
        return upgrade_notice()
    text = mistakes_in(error)[0].message if isinstance(error, Unreadable) else error.message
    place = error.faults[0].place if isinstance(error, RulesetError) else None
    where = _("In the rules: {text}").format(text=shorten(place.source.strip(), 200)) if place else ""
    return Notice(with_stop(capitalise(text)), "doubt", remark=where)


def moves_button() -> tuple[str, str]:
    """The tap and the label of a button that leads to the list of moves."""
    return "go moves", _("Look through the moves")


def upgrade_notice() -> Notice:
    message = _(
        "This loads with the game as an earlier release had it. If it was written then, upgrade it: "
        "it will play as it did, and the original is kept."
    )
    return Notice(message, "doubt", button=("upgrade", _("Upgrade it")))


class Attachment(NamedTuple):
    """A file that is uploaded or downloaded."""

    name: str
    data: bytes


@dataclass
class Request:
    """One tap. `fields` has what is typed in the page, and a `wide` page has room for every board.

    The screen that handles the tap changes `state`, and sets `notice`, `download` and `mistakes`.
    """

    folder: GameFolder
    state: ClientState
    fields: dict[str, str] = field(default_factory=dict)
    upload: Attachment | None = None
    wide: bool = False
    # Whether the player picked the language, and it isn't just the phone's.
    language_chosen: bool = False
    phone: Phone = field(default_factory=Phone)
    # Whether other phones can reach these games.
    is_shared: bool = False
    # Whether the page is only looking again, so that no player waits for the reply.
    is_look: bool = False
    notice: Notice | None = None
    download: Attachment | None = None
    # What is wrong with a log or a ruleset, at its lines.
    mistakes: list[Mistake] = field(default_factory=list)
    passed_over: Sequence[PassedOver] = ()

    def go(self, screen: str) -> None:
        """Goes to another screen of the same game."""
        old = self.state
        self.state = ClientState(screen, old.file, old.seen, old.seat, old.whole_turns)
        self.state.table, self.state.own = old.table, old.own


def out_of_date() -> RefereeError:
    """The error for a tap that the screen doesn't offer."""
    return RefereeError(_("That can't be tapped here any more. This is how things stand now."))


def corrected_elsewhere() -> RefereeError:
    return RefereeError(_("Another phone has put that part of the game right. This is how it stands now."))


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:10]


def find_choice(word: str, choices: Iterable[T]) -> T:
    """Finds the choice that a tap names, or refuses the tap, since the page may be out of date."""
    for choice in choices:
        if str(choice) == word:
            return choice
    raise out_of_date()


def look_up(word: str, choices: Mapping[str, T]) -> T:
    """Finds the value of the key that a tap names."""
    return choices[find_choice(word, choices)]
