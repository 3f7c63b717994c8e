"""The page's own fixed words, in the reader's language. Templates and the script have none."""

from collections.abc import Iterator

from referee.i18n import _
from referee.replay.problems import Verdict


def tone(verdict: str) -> str:
    """The style of a verdict. What can't be read or told is nobody's foul, and mustn't look like one."""
    return (
        "good"
        if verdict == Verdict.LEGAL
        else "bad"
        if verdict in (Verdict.ILLEGAL, Verdict.MISMATCH)
        else "doubt"
    )


def page_words() -> dict[str, str]:
    return {
        "table": _("The table"),
        "foul": _("foul"),
        "colon": _(": "),
        "unseen": _("the log doesn't say which card this is"),
        "moments": _("Key moments"),
        "named": _("named in the news"),
        "pins": _("Pin a player"),
        "score": _("Score"),
        "warning": _("warning"),
        "rules": _("The rules of this step"),
        "chart": _("Scores after each round"),
        "round": _("Round"),
        "step": _("Step"),
        "figures": _("The same as a table"),
        "winner": _("winner"),
        "rulings": _("Rulings that mattered"),
        "in_force": _("as played"),
        "parting": _("See where play first differs"),
        "caveats": _("Warnings and assumptions"),
        "link": _("A link to this step"),
        "index": _("All the steps"),
        "legend": _("How to read the table"),
        "keys_help": _("Keys: ← → step · Shift + ← → phase · [ ] round · Home, End"),
        "still": _("This is the last position. To step through the game, open this file in a web browser."),
    }


def buttons() -> dict[str, tuple[str, str]]:
    """What each button says, briefly and in full."""
    return {
        "game back": (_("Start"), _("Go to the start")),
        "round back": (_("Round"), _("Back a round")),
        "phase back": (_("Phase"), _("Back a phase")),
        "step back": (_("Back"), _("Back a step")),
        "step next": (_("Next"), _("Next step")),
        "phase next": (_("Phase"), _("Next phase")),
        "round next": (_("Round"), _("Next round")),
        "game next": (_("End"), _("Go to the end")),
    }


def pin(player: str) -> tuple[str, str, str]:
    """A player's button: the name, what it does, and what it says once pressed."""
    return (
        player,
        _("Pin {player}").format(player=player),
        _("{player} is pinned, and stays in view. Press again to let go.").format(player=player),
    )


def legend(board: bool, cards: bool, pins: bool) -> Iterator[str]:
    """Only what this page has."""
    if board:
        yield _("A point on a piece shows the way it faces, and a number in its corner counts a stack.")
        yield _("A cracked piece with a dashed outline is worn.")
        yield _("A tab on a piece names a state that it is in.")
        yield _("A line is the path that a piece just took. It ends in a cross if the piece left the table.")
        yield _("A dotted square marks what this step changed, and a square with a ! marks a foul.")
        yield _("Tap or point at a piece to read what it is.")
    if cards:
        yield _("Cards lie under the name of the place that holds them. A dashed box is an empty place.")
        yield _("A striped card with a ? is one that the log doesn't name.")
        yield _("An outlined card has just come, or has just been shown.")
        yield _("Tap or point at a card to read what it is.")
    if board or cards:
        yield _("A star marks what the step's news is about.")
    yield _("The number beside a name is the score. A value in bold has just changed.")
    if pins:
        yield _("Press a name above the table to pin that player, who then stays in view.")
