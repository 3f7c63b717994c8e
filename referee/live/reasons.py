"""Why a line was refused, and why the table is as it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from referee.engine import flow
from referee.engine.ranking import Result
from referee.errors import RefereeError, RulesetError, Unreadable
from referee.explain.fouls import foul_help
from referee.explain.story import Passage, StoryBuilder, story_lines
from referee.explain.words.owed import decision_text
from referee.explain.words.problems import error_lines, problem_lines, problem_text
from referee.explain.words.rules import cite, rule_lines, rule_notes
from referee.i18n import _
from referee.language.model.terms import Weight
from referee.language.model.values import Unseen
from referee.live.ahead import foul_ahead, next_decision
from referee.live.draft import Refusal
from referee.live.log_version import LogVersion
from referee.live.prompts import without_secrets
from referee.live.requests import Account
from referee.logs.entries import Round, WrittenMove
from referee.logs.notation.vocabulary import match_name
from referee.logs.notation.write import Writer
from referee.replay.driver import Ending, Replay
from referee.replay.events import Fouled
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Misfit, Problem, Verdict, WrongRound
from referee.replay.stepper import Recording
from referee.text import fold, shorten


def account(edition: LogVersion, refusal: Refusal, file: str | None = None) -> Account:
    problem, writer = without_secrets(refusal.problem, refusal.asked_at), Writer(edition.script.setting)
    found = None
    # As in `check`, help that fails never takes the place of the verdict.
    with suppress(Unreadable, Unseen):
        found = _help(edition, refusal) if problem.verdict is Verdict.ILLEGAL else None
    lines = list(problem_lines(writer, problem, file, found))
    if refusal.foreseen:
        lines.append(
            "  " + _("this is judged ahead of the other players; if their moves change it, give those first")
        )
    message = problem_text(writer, problem)
    return {
        "verdict": problem.verdict.value,
        "line": problem.line,
        "rule": problem.rule,
        "message": message,
        "lines": lines,
    }


def standing_account(edition: LogVersion, problem: Problem) -> Account:
    """For the log's own problem. Where a round can't begin, the line to mend is the one that lacks a move."""
    writer, file = Writer(edition.script.setting), edition.layout.log.file
    found = account(edition, Refusal(problem, edition.at_decision), file)
    if problem.owing and (move := short_line(edition, problem)):
        message = _("a move is missing from this line: {owed}").format(
            owed=decision_text(writer, problem.owing)
        )
        found["line"], found["message"] = move.line, message
        found["lines"][0] = f"{file}:{move.line}: {_(problem.verdict)}{_(': ')}{message}"
    return found


def short_line(edition: LogVersion, problem: Problem) -> WrittenMove | None:
    """The round's last move by the player who keeps the next round from beginning."""
    if not (isinstance(problem, WrongRound) and problem.owing and problem.owing.owed):
        return None
    earlier = [entry for entry in edition.script.entries if entry.line < (problem.line or 0)]
    moves = takewhile(lambda entry: not isinstance(entry, Round), reversed(earlier))
    seat = problem.owing.owed[0].seat
    return next((move for move in moves if isinstance(move, WrittenMove) and move.seat == seat), None)


def error_account(error: RefereeError) -> Account:
    """For what is refused before any move is judged."""
    verdict, lines = None, [error.message]
    if isinstance(error, Unreadable):
        # A place with no file is in what was just typed.
        placed = isinstance(error, RulesetError) or (error.place and error.place.file)
        verdict = Verdict.UNREADABLE.value
        lines = list(error_lines(error if placed else Unreadable(error.message), _("unreadable")))
    return {"verdict": verdict, "line": None, "rule": None, "message": error.message, "lines": lines}


def why_refused(edition: LogVersion, refusal: Refusal) -> Iterator[str]:
    """The refusal again, with what the ruleset adds about its rule."""
    yield from account(edition, refusal)["lines"]
    if rule := refusal.problem.rule:
        yield from (f"  {note}" for note in rule_notes(Writer(edition.script.setting), rule))


def _help(edition: LogVersion, refusal: Refusal) -> dict[str, Any]:
    problem, replay = refusal.problem, refusal.live.replay
    script = replace(edition.script, entries=refusal.live.entries())
    if refusal.foreseen and problem.move and problem.move.seat is not None:
        # No plain replay gets as far as this foul, so the look ahead is made again, with a trace.
        replay = Replay(script.setting, script.position, Recording.TRACE)
        if replay.run(script.entries) is None:
            foul_ahead(replay, problem.move.seat, range(problem.move.line, problem.move.line + 1))
    outcome = Outcome(script, replay, problem, [], Result([], []))
    # What is legal instead is never a secret move, nor a list of the values for one.
    if not problem.move or any(kind.secret for kind, _values in problem.move.parses):
        outcome.decision = None
    elif isinstance(problem, Misfit):
        state = next_decision(refusal.asked_at)
        outcome.decision = None if flow.due(state) or state.ended is not None else state
    found = foul_help(outcome)
    if "legal_instead" in found and isinstance(problem, Misfit):
        # A draw is listed with its values open, which is no line to type.
        found["legal_instead"] = [move for move in found["legal_instead"] if "?" not in move]
    # An earlier move of the refused line has no line in the file to be pointed at.
    return found | {"because": [one for one in found["because"] if (one["line"] or 0) < edition.next_line]}


def why_lines(edition: LogVersion, word: str) -> Iterator[str]:
    """The last round in which anything happened, or the last that has a word: a piece, player or rule."""
    teller = StoryBuilder(edition.script.setting)
    ruleset, history = (
        teller.ruleset,
        play(edition.script, Recording.TRACE, Ending.NEXT_DECISION).replay.history,
    )
    rule = match_name(ruleset, word, ruleset.rules, "rule")
    pattern = re.compile(rf"(?<![a-z0-9-]){re.escape(fold(word))}(?![a-z0-9-])")
    told = teller.tell(
        [event for event in history if not isinstance(event, Fouled)], Weight.DETAIL if word else Weight.PLAIN
    )
    if word:
        told = [
            one for one in told if rule in one.rules or (not rule and pattern.search(_searched(teller, one)))
        ]
    told = [passage for passage in told if passage.round == told[-1].round]
    yield from story_lines(told)
    if rule:
        yield from rule_lines(teller, rule, all_notes=True)
    elif told:
        yield from (cite(ruleset, name) for name in dict.fromkeys(name for one in told for name in one.rules))
    else:
        about = _("nothing has happened yet that has to do with '{word}'").format(word=shorten(word))
        yield about if word else _("nothing has happened yet")


def _searched(writer: Writer, passage: Passage) -> str:
    """A piece may be asked about as a log writes it, and not only as it is spoken."""
    return fold(" ".join([passage.text, *map(writer.fact, passage.things)]))
