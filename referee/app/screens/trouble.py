"""A log's problem, at its line, with the ways to mend it."""

from typing import NamedTuple

from referee.app.request import Citation, citation
from referee.explain.words.problems import problem_text
from referee.explain.words.speaker import Speaker
from referee.i18n import _
from referee.live.log_version import LogVersion
from referee.live.prompts import without_secrets
from referee.live.secrets import public_values
from referee.logs.entries import WrittenMove
from referee.render.page.steps import Excerpt, excerpt_of
from referee.render.page.templating import tone
from referee.replay.outcome import place_of
from referee.replay.problems import Misfit, WrongRound


class Trouble(NamedTuple):
    """`entry` is the index of the script's entry at fault. A move may be missing before it, from a `seat`."""

    heading: str
    text: str
    tone: str
    source: Excerpt | None
    rule: Citation | None
    entry: int | None
    is_move: bool
    seat: int | None
    # It answers a question that no rule has asked.
    is_surplus: bool


def trouble(edition: LogVersion, speaker: Speaker) -> Trouble | None:
    if not edition.problem:
        return None
    problem, entries = without_secrets(edition.problem, edition.at_decision), edition.script.entries
    move, verdict, place = problem.move, _(problem.verdict), place_of(edition.script, problem)
    found = (
        at for at, one in enumerate(entries) if (one[:2] == move[:2] if move else one.line == problem.line)
    )
    at = next(found, None)
    owing = (
        [owed.seat for owed in problem.owing.owed]
        if problem.owing and isinstance(problem, Misfit | WrongRound)
        else []
    )
    text, kind = speaker.whole(problem_text(speaker, problem)), move.parses[0][0] if move else None
    surplus = bool(isinstance(problem, Misfit) and kind and kind.about)
    if move and surplus:
        text = _("Nothing calls for “{move}” here, so it has no place.").format(move=move_text(speaker, move))
    ruleset = speaker.ruleset
    if move and kind and (move.seat in owing or kind.name not in ruleset.phases[ruleset.first_phase].offers):
        # What the others owe holds up only a move that would begin the next round.
        owing = [seat for seat in owing if seat == move.seat and not surplus]
    return Trouble(
        _("{verdict} at line {line}").format(verdict=verdict, line=problem.line) if problem.line else verdict,
        text,
        tone(problem.verdict),
        excerpt_of(place),
        citation(speaker, problem.rule) if problem.rule and not surplus else None,
        at,
        at is not None and isinstance(entries[at], WrittenMove),
        next(iter(owing), None),
        surplus,
    )


def move_text(speaker: Speaker, move: WrittenMove) -> str:
    """As a log has it, but for its secrets."""
    kind, values = move.parses[0]
    text = speaker.move(kind, public_values(kind, values))
    if move.seat is None:
        return text
    return _("{player}: {move}").format(player=speaker.setting.names[move.seat], move=text)
