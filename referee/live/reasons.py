"""Words where a live game stands, why a line was refused, and why the table is as it is."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from referee.engine.scoring import Result
from referee.engine.state import State
from referee.errors import RefereeError, RulesetError, Unreadable
from referee.explain.checking import CheckedLog, verdict_lines
from referee.explain.fouls import foul_help
from referee.explain.report import build_report
from referee.explain.story import StoryBuilder, latest_news, passages_about, story_lines
from referee.explain.words.owed import decision_text
from referee.explain.words.problems import describe_problem, error_lines, foul_lines
from referee.explain.words.rules import cite, rule_lines, rule_notes
from referee.i18n import _
from referee.language.model.terms import Weight
from referee.language.model.values import Unseen
from referee.live.ahead import LiveReplay, find_foul_ahead, next_decision
from referee.live.draft import Refusal
from referee.live.log_version import LogVersion
from referee.live.prompts import prompt_lines, public_awaited
from referee.logs.entries import Round, WrittenMove
from referee.logs.notation.vocabulary import match_name
from referee.logs.notation.write import Writer
from referee.replay.events import Fouled
from referee.replay.outcome import Outcome, play
from referee.replay.plain import StopAt
from referee.replay.problems import OutOfPlace, Problem, Verdict, WrongRound, movers_now
from referee.replay.stepper import Recording
from referee.text import shorten


class Status(NamedTuple):
    """Where the game stands. Its `lines` give the log's problem, the result, or who is to do what."""

    # None while the log has a problem.
    table: State | None
    is_over: bool
    # Whether players take turns on one shared board, so that the table is worth showing after every move.
    has_one_board: bool
    lines: list[str]
    line_to_mend: int | None


def read_status(version: LogVersion) -> Status:
    state, line = version.at_decision.state, None
    try:
        if version.problem:
            line, lines = _explain_problem(version, version.problem)
        else:
            lines = prompt_lines(version.after_entries) if state.ended is None else result_lines(version)
    except RulesetError as error:
        # Looking ahead hit a mistake in the ruleset. Report it, but not as a problem with the log.
        lines = list(error_lines(error, _("error")))
    one_board = state.current_phase.in_turn and version.setting.ruleset.grid is not None
    return Status(None if version.problem else state, state.ended is not None, one_board, lines, line)


def result_lines(version: LogVersion) -> list[str]:
    outcome = version.outcome()
    return list(verdict_lines(CheckedLog(build_report(outcome), outcome), latest_news(outcome)))


def _explain_problem(version: LogVersion, problem: Problem) -> tuple[int | None, list[str]]:
    """The line to mend, and why. If an owed move holds up a round, that is its player's last line."""
    file = version.resolved.log.file
    lines = _explain_refusal(version, Refusal(problem, version.at_decision), file)
    if not (isinstance(problem, WrongRound) and problem.awaited and problem.awaited.owed):
        return problem.line, lines
    earlier = [entry for entry in version.entries if entry.line < (problem.line or 0)]
    moves = takewhile(lambda entry: not isinstance(entry, Round), reversed(earlier))
    seat = problem.awaited.owed[0].seat
    if not (move := next((one for one in moves if isinstance(one, WrittenMove) and one.seat == seat), None)):
        return problem.line, lines
    owed = decision_text(Writer(version.setting), problem.awaited)
    message = _("a move is missing from this line: {owed}").format(owed=owed)
    text = describe_problem(version.resolved, problem)._replace(line=move.line, message=message)
    return move.line, [text.headline(file), *lines[1:]]


def explain_error(version: LogVersion, error: RefereeError) -> list[str]:
    """Says why a change to this version was refused."""
    if isinstance(error, Refusal):
        return _explain_refusal(version, error)
    if not isinstance(error, Unreadable):
        return [error.message]
    # A place with no file refers to the text just typed, so it isn't shown.
    placed = isinstance(error, RulesetError) or (error.place and error.place.file)
    return list(error_lines(error if placed else Unreadable(error.message), _("unreadable")))


def why_refused(version: LogVersion, refusal: Refusal) -> list[str]:
    """Explains the refusal again, followed by the ruleset's notes on its rule."""
    notes = rule_notes(Writer(version.setting), refusal.problem.rule) if refusal.problem.rule else []
    return [*_explain_refusal(version, refusal), *(f"  {note}" for note in notes)]


def _explain_refusal(version: LogVersion, refusal: Refusal, file: str | None = None) -> list[str]:
    problem, found = public_problem(refusal.problem, refusal.asked_at), None
    # As in `check`, help tries moves that nobody made, so a ruleset mistake there mustn't alter the verdict.
    with suppress(RulesetError):
        found = _foul_help(version, refusal) if problem.verdict is Verdict.ILLEGAL else None
    lines = list(describe_problem(version.resolved, problem).lines(file, foul_lines(found or {})))
    if refusal.foreseen:
        remark = _("this is judged ahead of the other players; if their moves change it, give those first")
        lines.append(f"  {remark}")
    return lines


def public_problem(problem: Problem, replay: LiveReplay) -> Problem:
    """The problem, with its `awaited` replaced by what the players are publicly asked for next."""
    if problem.awaited and problem.verdict is Verdict.ILLEGAL:
        problem = copy(problem)
        # The log never reaches that decision, so a ruleset mistake there mustn't change the problem.
        with suppress(RulesetError):
            state = next_decision(replay)
            with suppress(Unseen):
                problem.awaited = public_awaited(state) if movers_now(state) else problem.awaited
    return problem


def _foul_help(version: LogVersion, refusal: Refusal) -> dict[str, Any]:
    """Finds the cause of a foul, and the moves that are legal instead."""
    problem, replay = refusal.problem, refusal.replay
    resolved = replace(version.resolved, entries=[*refusal.replay.entries])
    if refusal.foreseen and problem.move and problem.move.seat is not None:
        # An ordinary replay never reaches this foul, so repeat the look-ahead with tracing on.
        replay = LiveReplay.of(resolved, Recording.TRACE)
        if replay.run(resolved.entries) is None:
            find_foul_ahead(replay, problem.move.seat, range(problem.move.line, problem.move.line + 1))
    outcome = Outcome(resolved, replay, problem, [], Result([], []))
    # Never suggest alternatives to a secret move, as listing its legal values would give secrets away.
    if not problem.move or any(kind.secret for kind, _values in problem.move.parses):
        outcome.decision = None
    elif isinstance(problem, OutOfPlace):
        state = next_decision(refusal.asked_at)
        outcome.decision = state if movers_now(state) else None
    found = foul_help(outcome)
    if isinstance(problem, OutOfPlace):
        # A draw is listed with "?" for its values, which isn't a line that a player should type.
        found["legal_instead"] = [move for move in found["legal_instead"] if "?" not in move]
    # Drop causes from earlier moves on the refused line, as they have no line in the file to point at.
    return found | {"because": [one for one in found["because"] if (one["line"] or 0) < version.next_line]}


def why_lines(version: LogVersion, word: str) -> Iterator[str]:
    """Tells the story of the last round with any events, or the last about a piece, player or rule."""
    builder, ruleset = StoryBuilder(version.setting), version.setting.ruleset
    history = play(version.resolved, Recording.TRACE, StopAt.NEXT_DECISION).replay.history
    events = [event for event in history if not isinstance(event, Fouled)]
    story = builder.tell(events, Weight.DETAIL if word else Weight.PLAIN)
    story = passages_about(builder.speaker, story, word) if word else story
    story = [passage for passage in story if passage.round == story[-1].round]
    yield from story_lines(story)
    if rule := match_name(ruleset, word, ruleset.rules, "rule"):
        yield from rule_lines(builder.speaker, rule, all_notes=True)
    elif story:
        rules = dict.fromkeys(name for passage in story for name in passage.rules)
        yield from (cite(ruleset, name) for name in rules)
    else:
        about = _("nothing has happened yet that has to do with '{word}'").format(word=shorten(word))
        yield about if word else _("nothing has happened yet")
