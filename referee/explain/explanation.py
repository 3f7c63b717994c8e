"""Works out the answer to any `explain` query, and formats it as text and as JSON."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from referee import limits
from referee.errors import RulesetError, Unreadable
from referee.explain.focus import SHORT_STORY, Focus, select, tell_all
from referee.explain.fouls import foul_help
from referee.explain.futures import rest_of_phase
from referee.explain.moments import (
    check_line,
    cut_after_line,
    no_such_round,
    replay_to_round,
    trace_from_line,
    trace_round,
)
from referee.explain.steps import StepTree, build_tree, written_line
from referee.explain.story import (
    Passage,
    StoryBuilder,
    inevitable_story_lines,
    news_first,
    passage_data,
    story_lines,
)
from referee.explain.trace import (
    TracePrinter,
    event_data,
    headline,
    scored_fields,
    scores_data,
    traced_score_lines,
)
from referee.explain.words.owed import next_text
from referee.explain.words.problems import (
    describe_problem,
    foul_lines,
    problem_text,
    require_table,
    warning_text,
)
from referee.explain.words.result import describe_result
from referee.explain.words.rules import rule_lines
from referee.explain.words.speaker import Speaker
from referee.i18n import _
from referee.language.model.terms import Topic, Weight
from referee.logs.entries import WrittenMove
from referee.logs.notation.read import get_reader, split_moves, split_name
from referee.logs.notation.write import Writer
from referee.logs.resolve import ResolvedLog
from referee.replay.events import Event, Moved
from referee.replay.outcome import Outcome, play
from referee.replay.plain import StopAt
from referee.replay.problems import IrrelevantValues, Problem, TooEarly, Verdict
from referee.replay.stepper import Recording
from referee.text import shorten


@dataclass
class Explanation:
    """The answer to one `focus`: a `story` for players, and a `trace` of the same for authors.

    `problem` is that of the log or of the tried moves. `tried` is the line number given to those moves.
    `certain` tells what has yet to happen but will, whichever way the pending choice is made.
    """

    outcome: Outcome
    focus: Focus
    problem: Problem | None
    trace: StepTree = field(default_factory=dict)
    story: list[Passage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    certain: list[Passage] = field(default_factory=list)
    help: dict[str, Any] = field(default_factory=dict)
    shows_scores: bool = False
    tried: int | None = None

    @property
    def verdict(self) -> Verdict:
        return self.problem.verdict if self.problem else Verdict.LEGAL

    @property
    def is_about_problem(self) -> bool:
        """Whether there is a problem, and it is what was asked about."""
        focus, problem = self.focus, self.problem
        return bool(problem and (focus.is_whole_log or focus.line == problem.line or self.tried))


# ---- Finding the answer


def explain(resolved: ResolvedLog, focus: Focus, with_trace: bool = True) -> Explanation:
    """Explains the part of a log that a focus picks. Without `with_trace`, the trace may be left empty."""
    asked, rule = focus, resolved.setting.ruleset.rules.get(focus.rule or "")
    if rule and rule.home.topic is Topic.SCORING:
        focus = focus._replace(score=True, rule=None, cell=None)
    if focus.score and focus.round is None:
        return _explain_score(resolved, asked)
    outcome, history = _replay(resolved, focus)
    problem = outcome.problem
    found = Explanation(outcome, asked, problem, *select(outcome, history, focus, with_trace))

    if found.verdict is Verdict.ILLEGAL and found.is_about_problem:
        found.help = foul_help(outcome)
        if (line := focus.line) and found.help["because"]:
            # The foul's reasons already cover what led up to the line, so keep only the line's own events.
            found.trace = {e: steps for e, steps in found.trace.items() if written_line(e) == line}
            found.story = [passage for passage in found.story if passage.line == line]
    elif focus.score and focus.round is not None:
        found.notes += _scores_after(outcome, focus.round)
    elif not (found.trace or found.story or found.notes):
        found.notes.append(_why_empty(outcome, focus.line))
    found.notes += _example_notes(outcome)

    reaches_the_end = focus.round in (None, outcome.state.round) and not (problem or focus.line)
    tells_all = not (focus.score or focus.rule or focus.phase)
    if reaches_the_end and tells_all and outcome.decision and outcome.decision.owed:
        found.certain = rest_of_phase(outcome.decision)
    found.shows_scores = focus.is_whole_log and outcome.finished and not problem
    return found


def _explain_score(resolved: ResolvedLog, focus: Focus) -> Explanation:
    """Explains the scores at the end, or those of the table that `show` draws at a line."""
    ending = StopAt.END_OF_ROUND if focus.line is None else StopAt.NEXT_DECISION
    outcome = play(cut_after_line(resolved, focus.line), Recording.TRACE, ending)
    require_table(outcome.replay, outcome.problem)
    found = Explanation(outcome, focus, outcome.problem, notes=_example_notes(outcome), shows_scores=True)
    if focus.seat is not None:
        scored = scored_fields(resolved.setting.ruleset)
        found.story = [
            news
            for news in StoryBuilder(resolved.setting).tell(outcome.replay.history[:-1], Weight.NEWS)
            if any(c.seat == focus.seat and c.name in scored for one in news.firings for c in one.changes)
        ][-SHORT_STORY:]
    return found


def _replay(resolved: ResolvedLog, focus: Focus) -> tuple[Outcome, list[Event]]:
    """The whole log's outcome, and a traced history of as much as the focus needs."""
    check_line(resolved, focus.line)
    outcome = play(resolved, Recording.FAST if focus.is_timed else Recording.TRACE)
    require_table(outcome.replay, outcome.problem)
    if focus.line:
        history = trace_from_line(resolved, focus.line, focus.line)
    else:
        history = outcome.replay.history if focus.round is None else trace_round(resolved, focus.round)
    if focus.round is not None:
        first = history[0].round
        if focus.round < first or (focus.round > outcome.state.round and not outcome.problem):
            raise no_such_round(outcome, focus.round, first)
    return outcome, history


def _example_notes(outcome: Outcome) -> list[str]:
    """Notes that say which values in the story are only examples, used in place of unknown ones."""
    writer, warnings = Writer(outcome.resolved.setting), outcome.replay.stepper.warnings
    texts = (warning_text(writer, one) for one in warnings if isinstance(one.about, IrrelevantValues))
    return [_("Note: {text}").format(text=text) for text in texts]


def _scores_after(outcome: Outcome, round_: int) -> list[str]:
    """Gives the scores at the end of a round, or so far in it."""
    if round_ > outcome.state.round:
        return []
    over = round_ < outcome.state.round or outcome.finished
    if round_ < outcome.state.round:
        # If the log itself never reaches the next round, this fails, and the final table is used.
        with suppress(Unreadable):
            outcome = replay_to_round(outcome.resolved, round_ + 1)
    after, so_far = _("Scores after round {round}: {scores}"), _("Scores so far in round {round}: {scores}")
    return [(after if over else so_far).format(round=round_, scores=describe_result(outcome).score_list)]


def _why_empty(outcome: Outcome, line: int | None) -> str:
    """Says why there is nothing to tell."""
    if line and not any(entry.line == line for entry in outcome.resolved.entries):
        return _("No entry of the log begins on line {line}.").format(line=line)
    if not outcome.problem and any(entry.line == line for entry in outcome.replay.unchecked):
        return _("Line {line} hasn't been played yet: it waits for other players.").format(line=line)
    return _("Nothing was played in this part of the log.")


# ---- Trying a move


def explain_attempt(resolved: ResolvedLog, texts: Sequence[str], line: int | None) -> Explanation:
    """Explains moves that are tried after a line, or after the last, or in place of an earlier problem."""
    # The moves get a line number just past the file's end.
    number = len(resolved.log.document.lines) + 1
    tried = [move for text in texts for move in _read_moves(resolved, text, number)]
    before = play(cut_after_line(resolved, line), Recording.FAST, StopAt.NEXT_DECISION)
    require_table(before.replay, before.problem)
    outcome = _play_after(resolved, before, tried)
    require_table(outcome.replay, outcome.problem)
    found = Explanation(outcome, Focus(line=line), None, tried=number)
    if before.problem:
        text = _("The log stops at line {line} ({verdict}), so this was tried in its place.")
        found.notes.append(text.format(line=before.problem.line, verdict=_(before.problem.verdict)))
    history = outcome.replay.history
    if sum(isinstance(e, Moved) and e.line == number and not e.filled for e in history) != len(tried):
        found.problem = outcome.problem or TooEarly(line=number, awaited=outcome.awaited)
        found.help = foul_help(outcome) if found.verdict is Verdict.ILLEGAL else {}
        return found
    found.trace, found.story = _effects_of(outcome, number)
    if outcome.problem and (line is None or (outcome.problem.line or 0) <= line):
        text = _("After it the log is {verdict}: {message}")
        message = problem_text(Writer(resolved.setting), outcome.problem)
        found.notes.append(text.format(verdict=_(outcome.problem.verdict), message=message))
    return found


def _read_moves(resolved: ResolvedLog, text: str, number: int) -> list[WrittenMove]:
    moves = get_reader(resolved.setting)
    try:
        if len(text) > limits.LINE_LENGTH:
            message = _("it is longer than the limit of {limit:,} characters")
            raise Unreadable(message.format(limit=limits.LINE_LENGTH))
        name, rest = split_name(moves.names, text)
        seat = None if name is None else moves.seat(name)
        parts = [part.strip() for part in split_moves(rest) if part.strip()]
        if not parts:
            raise Unreadable(_("this entry has no move"))
        typed = (move for part in parts for move in moves.moves(part))
        return [WrittenMove(number, 0, seat, move.text, move.parses) for move in typed]
    except RulesetError:
        raise
    except Unreadable as error:
        message = _("'{move}' can't be tried: {cause}").format(move=shorten(text), cause=error.message)
        raise Unreadable(message) from None


def _play_after(resolved: ResolvedLog, before: Outcome, tried: list[WrittenMove]) -> Outcome:
    """Plays the tried moves after the part of a log that holds, which was played `before`."""
    # A move that is tried opens no gap of its own.
    resolved = resolved if before.replay.stepper.unwritten else resolved.strict()
    kept, number = before.resolved.entries, tried[0].line
    if problem := before.problem:
        end = (problem.line or 0, problem.move.column if problem.move else -1)
        kept = [*takewhile(lambda e: (e.line, e.column if isinstance(e, WrittenMove) else 0) < end, kept)]

    def waits(outcome: Outcome) -> bool:
        return any(waiting.move.line == number for waiting in outcome.replay.waiting)

    outcome = play(replace(resolved, entries=[*kept, *tried]), Recording.TRACE, StopAt.NEXT_DECISION)
    if outcome.problem or not waits(outcome):
        return outcome
    # The tried move is waiting. Only then may the others' later lines and left-out moves be used.
    following = takewhile(lambda entry: isinstance(entry, WrittenMove), resolved.entries[len(kept) :])
    later = [entry for entry in following if isinstance(entry, WrittenMove)][1 if problem else 0 :]
    others = [move for move in later if all(move.seat != one.seat for one in tried)]
    longer = play(replace(resolved, entries=[*kept, *tried, *others]), Recording.TRACE)
    return longer if not waits(longer) or (longer.problem and longer.problem.line == number) else outcome


def _effects_of(outcome: Outcome, line: int) -> tuple[StepTree, list[Passage]]:
    """The trace and the story of the tried moves, which were given the line number `line`."""
    setting, history = outcome.resolved.setting, outcome.replay.history
    written = [at for at, event in enumerate(history) if event.move and not event.filled]
    own = [at for at in written if history[at].line == line]
    # Stop at the next written move: the effects of log lines that were waiting aren't this move's.
    end = next((at for at in written if at > own[-1]), len(history))
    story = tell_all(setting, build_tree(setting.ruleset, history[own[0] : end]), None, narrow=True)
    trace = select(outcome, history[:end], Focus(line=line)).trace
    earlier = {event for event in history[: own[0]] if not event.filled}
    return {event: steps for event, steps in trace.items() if event not in earlier}, story


# ---- Printing it


def explanation_lines(found: Explanation) -> Iterator[str]:
    """For players: the answer, the story with its news first, and the rules behind it."""
    outcome, focus, problem = found.outcome, found.focus, found.problem
    speaker, story = Speaker(outcome.resolved.setting), list(story_lines(found.story))
    yield from _answer_lines(found, speaker)
    yield from story
    if not (problem or found.tried or focus.is_narrow) and focus.round in (None, outcome.state.round):
        if outcome.awaited and outcome.awaited.owed:
            yield next_text(speaker, outcome.awaited)
        yield from inevitable_story_lines(news_first(found.certain))
    yield from map(speaker.as_sentence, found.notes)
    if not (problem and problem.rule and found.is_about_problem):
        rules = [line for one in _rules_told(found) for line in rule_lines(speaker, one, one == focus.rule)]
        if focus.is_narrow or found.tried or len(story) + len(rules) <= SHORT_STORY:
            yield from rules
    if not found.is_about_problem:
        yield from _problem_lines(found)


def trace_lines(found: Explanation) -> Iterator[str]:
    """For authors: each rule at work, with what it saw and changed."""
    writer = Writer(found.outcome.resolved.setting)
    printer = TracePrinter(writer)
    if found.tried and not found.problem:
        yield _legal_line(found, writer)
    yield from printer.tree_lines(found.trace, found.tried)
    if found.shows_scores:
        yield from traced_score_lines(printer, found.outcome, found.focus.seat)
    if found.focus.rule:
        yield from printer.rule_lines(found.focus.rule, found.trace)
    yield from _problem_lines(found)
    yield from found.notes


def explanation_data(found: Explanation) -> dict[str, Any]:
    """The story and the trace as JSON."""
    resolved, writer = found.outcome.resolved, Writer(found.outcome.resolved.setting)

    def without_tried_line(data: dict[str, Any]) -> dict[str, Any]:
        return data | {"line": None} if data["line"] == found.tried else data

    return {
        "file": resolved.log.file,
        "game": writer.ruleset.name,
        "verdict": found.verdict,
        "problem": found.problem and without_tried_line(describe_problem(resolved, found.problem).as_dict()),
        "help": found.help,
        "events": [without_tried_line(event_data(writer, *pair)) for pair in found.trace.items()],
        "score": scores_data(found.outcome, found.focus.seat) if found.shows_scores else None,
        "notes": found.notes,
        "story": [without_tried_line(passage_data(one, resolved.setting.names)) for one in found.story],
    }


def _answer_lines(found: Explanation, speaker: Speaker) -> Iterator[str]:
    """What comes before the story: a verdict, the scores or the winner."""
    outcome, focus = found.outcome, found.focus
    if found.is_about_problem:
        yield from _problem_lines(found)
        if outcome.findings and outcome.finished:
            yield speaker.as_sentence(describe_result(outcome).explained)
    elif found.tried:
        yield _legal_line(found, speaker)
    elif found.shows_scores:
        result = describe_result(outcome)
        if outcome.finished:
            yield speaker.as_sentence(result.explained)
        yield from (score.sentence for seat, score in enumerate(result.scores) if focus.seat in (None, seat))
        if not (outcome.finished or outcome.may_be_over):
            yield _("The game isn't over, so nobody has won yet.")
    elif outcome.finished and not found.problem and focus.round == outcome.state.round:
        yield speaker.as_sentence(describe_result(outcome).explained)


def _legal_line(found: Explanation, writer: Writer) -> str:
    moves = " · ".join(headline(writer, event) for event in found.trace if written_line(event) == found.tried)
    return _("{what}: {value}").format(what=_("legal"), value=moves)


def _problem_lines(found: Explanation) -> Iterator[str]:
    if found.problem:
        resolved = found.outcome.resolved
        # A move that was only tried isn't in the file, so don't name the file.
        file = None if found.problem.line == found.tried else resolved.log.file
        yield from describe_problem(resolved, found.problem).lines(file, foul_lines(found.help))


def _rules_told(found: Explanation) -> list[str]:
    """The rules to quote: the one asked about, the scoring rules if asked for, and those in the story."""
    outcome, rules = found.outcome, [found.focus.rule]
    if found.shows_scores and found.focus.score:
        rules += [part.rule for score in outcome.scores if score for part in score.parts]
        if outcome.finished and (winning := outcome.resolved.setting.ruleset.winning):
            rules.append(winning.rule)
    rules += [rule for passage in (*news_first(found.story), *found.certain) for rule in passage.rules]
    return list(dict.fromkeys(filter(None, rules)))
