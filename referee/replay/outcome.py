"""A whole log replayed: its verdict, and the scores and winners where it stopped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product, takewhile
from typing import TypeVar

from referee.engine import flow, scoring
from referee.engine.flow import Awaited, awaited_moves
from referee.engine.scoring import Result, Score
from referee.engine.state import State
from referee.errors import Place, RulesetError
from referee.language.model.values import Unknown, Unseen
from referee.logs.entries import Round, WrittenMove, bare_cell_error
from referee.logs.position import FieldValue
from referee.logs.resolve import ResolvedLog
from referee.logs.sheets.cells import Sheet
from referee.replay import problems
from referee.replay.blame import is_among
from referee.replay.driver import Replay
from referee.replay.events import Scored
from referee.replay.gaps import GapPlacer
from referee.replay.plain import StopAt, progress
from referee.replay.problems import Findings, OutOfPlace, Problem, UnreadableInput, ValuesMissing, Verdict
from referee.replay.reordering import reordered
from referee.replay.stepper import Recording

T = TypeVar("T")
# Limits on trying a hint: more entries than a few rounds have, and a list that one move could need.
_ENTRIES_TRIED = 200
_LONGEST_LIST_TRIED = 3


@dataclass
class Outcome:
    """A replay where it stopped, with its problem, its scores, and the result if the game is over."""

    resolved: ResolvedLog
    replay: Replay
    problem: Problem | None
    scores: list[Score | None]
    result: Result
    # False if the game is over, but who wins hangs on an unknown value.
    is_scored: bool = True
    # The players whose scores hang on one. They have None in `scores`, as those who are out do.
    unscored: frozenset[int] = frozenset()

    @property
    def verdict(self) -> Verdict:
        return self.problem.verdict if self.problem else Verdict.LEGAL

    @property
    def begun(self) -> bool:
        """Whether there is a table. There is none if the starting position couldn't be set."""
        return self.replay.begun

    @property
    def state(self) -> State:
        return self.replay.state

    @property
    def finished(self) -> bool:
        return self.begun and self.state.ended is not None

    @property
    def has_gaps(self) -> bool:
        """Whether the replay has gone past a gap."""
        position = self.resolved.position
        is_after_one = position and position.after_a_gap
        return bool(self.replay.missing or self.replay.stepper.unwritten or is_after_one)

    @property
    def findings(self) -> Findings | None:
        """How far a log was checked, if it has gaps and no other problem."""
        return self.problem.findings if isinstance(self.problem, ValuesMissing) else None

    @property
    def may_be_over(self) -> bool:
        """Whether a gap leaves it open if the game has ended."""
        doubts = self.begun and not self.finished and self.state.doubts
        return bool(doubts and (doubts.ending or self.unscored) and not self.replay.final_tables)

    @property
    def has_rounds(self) -> bool:
        """Whether the log says which round it is. A position need not."""
        return self.resolved.position is None or self.resolved.position.round is not None

    @cached_property
    def decision(self) -> State | None:
        """The table at the next decision, if the game goes on and play can get there."""
        return decision_after(self.state) if self.begun and not self.finished else None

    @cached_property
    def awaited(self) -> Awaited | None:
        return awaited_moves(self.decision) if self.decision else None


def play(
    resolved: ResolvedLog, recording: Recording = Recording.FAST, stop_at: StopAt = StopAt.END_OF_ROUND
) -> Outcome:
    """Replays a whole log, and scores it."""
    found = _run(resolved, recording, stop_at)
    other = reordered(resolved, stop_at) if found[2] or resolved.setting.machine.any_time else resolved
    if other is not resolved:
        found = _run(other, max(recording, Recording.ROLLBACK), stop_at)
    return conclude(*found)


def _run(
    resolved: ResolvedLog, recording: Recording, stop_at: StopAt
) -> tuple[ResolvedLog, Replay, Problem | None]:
    """Replays a log. It is given back with the gaps that it turned out to have."""
    replay = Replay.of(resolved, recording)
    problem, placer, silence = replay.run(resolved.entries, stop_at), replay.placer, resolved.silence
    may_be_half_changed = isinstance(problem, ValuesMissing | UnreadableInput)
    if may_be_half_changed and recording is Recording.FAST and replay.begun:
        # A step may have failed halfway, which only a replay that rolls back can undo.
        return _run(resolved, Recording.ROLLBACK, stop_at)
    if silence.is_strict or not (isinstance(placer, GapPlacer) and (unwritten := replay.stepper.unwritten)):
        return resolved, replay, problem
    if resolved.position and placer.absent != silence.absent:
        # A player who turns out to be absent may not have passed where that was filled in.
        return _run(replace(resolved, silence=silence._replace(absent=placer.absent)), recording, stop_at)
    # A gap is supposed only where it gets the replay further.
    strict = Replay(resolved.setting, resolved.position)
    its_problem = strict.run_plain(resolved.entries, stop_at).problem
    lacks_round = isinstance(problem, OutOfPlace) and problem.missing_round is not None
    is_as_far = progress(its_problem) >= progress(problem) and not lacks_round
    is_no_gap = is_as_far or (problem and _is_written_late(resolved, unwritten[0]))
    if is_no_gap and not isinstance(its_problem, ValuesMissing):
        return _run(resolved.strict(), recording, stop_at)
    return resolved, replay, problem


def _is_written_late(resolved: ResolvedLog, gap: problems.Unwritten) -> bool:
    """Whether a move that the log has gone past is among the very next lines."""
    later = (one for one in resolved.entries if one.line >= (gap.line or 0) and isinstance(one, WrittenMove))
    same = takewhile(lambda move: any(kind is gap.kind for kind, _values in move.parses), later)
    return any(move.seat == gap.seat for move in same)


def decision_after(state: State) -> State | None:
    """A copy of the table at its next decision, if play can get there."""
    try:
        return flow.next_decision(state)
    except RulesetError:
        # The log ends before this mistake, so its verdict stands. A later line that reaches it reports it.
        return None


def place_of(resolved: ResolvedLog, problem: Problem) -> Place | None:
    """The part of the log that a caret under the problem should point at."""
    document = resolved.log.document
    if isinstance(problem, problems.Mismatch):
        return problem.differences[0].place
    if problem.place or not problem.line or problem.line > len(document.lines):
        return problem.place
    if isinstance(problem, problems.WrongRound) and isinstance(document, Sheet):
        return document.place(document.cells(problem.line - 1)[document.rounds_at])
    return document.at(problem.line, *(problem.move.span if problem.move else ()))


def conclude(resolved: ResolvedLog, replay: Replay, problem: Problem | None) -> Outcome:
    """Scores the current table, and adds details to the problem that need the whole log."""
    outcome, stepper = Outcome(resolved, replay, problem, [], Result([], [])), replay.stepper
    if problem and (place := place_of(resolved, problem)) and place.cell:
        problem.place, move = place, problem.move
        is_foul = isinstance(problem, problems.BrokenRule)
        if move and is_foul and (error := bare_cell_error(resolved.setting, move, place)):
            outcome.problem = problems.unreadable_input(error, move.line)
    if not replay.begun:
        return outcome
    if problem:
        _add_hints(resolved, replay, problem)
    unknowns = _score(outcome, replay.final_tables or [replay.state])
    if missing := _what_is_missing(outcome, unknowns):
        outcome.problem = missing
    elif unknowns and not (outcome.finished or replay.state.doubts):
        stepper.warn(problems.NeededValue(unknowns[0], score=True))
    stepper.take_remarks()
    stepper.emit(stepper.event(Scored))
    return outcome


def _what_is_missing(outcome: Outcome, for_scores: list[Unknown]) -> Problem | None:
    """Why a log with no foul is undetermined, if it is."""
    replay, problem, position = outcome.replay, outcome.problem, outcome.resolved.position
    stepper, stopped_at = replay.stepper, None
    if problem and replay.state.doubts and isinstance(problem, UnreadableInput | ValuesMissing):
        # Past a gap, rules may fail on a table that play can't reach, which is no mistake of theirs.
        is_failure = isinstance(problem, ValuesMissing) or isinstance(problem.error, RulesetError)
        problem, stopped_at = (None, stepper.line) if is_failure else (problem, None)
    if problem:
        return None
    if not outcome.has_gaps:
        is_needed = for_scores and outcome.finished
        return problems.ScoreMissing(for_scores, line=stepper.line) if is_needed else None
    rounds = max(0, replay.placer.played_round - max(0, ((position and position.round) or 0) - 1))
    findings = Findings(rounds, stepper.unwritten, stepper.unjudged, bool(outcome.unscored), stopped_at)
    missing = replay.missing or ValuesMissing([], line=None)
    lines = [missing.line, *(one.line for one in stepper.unwritten[:1])]
    line = min(filter(None, lines), default=None)
    return replace(missing, line=line, move=missing.move if line == missing.line else None, findings=findings)


def _score(outcome: Outcome, tables: Sequence[State]) -> list[Unknown]:
    """Fills in the scores and the result that are certain, and the same on all the tables.

    Returns the unknowns that block the others.
    """
    seats, unknowns = range(len(tables[0].players)), list[Unknown]()
    outcome.scores = [None] * len(seats)

    def common(work: Callable[[State], T], key: Callable[[T], object]) -> list[T]:
        """What `work` gives on the first table, unless that is unknown or differs on another."""
        try:
            first, *others = map(work, tables)
        except Unseen as unseen:
            unknowns.append(unseen.unknown)
            return []
        return [first] if all(key(one) == key(first) for one in others) else []

    try:
        for seat in seats:
            found = common(partial(scoring.sure_score, seat=seat), lambda one: one and one.total)
            outcome.scores[seat] = found[0] if found else None
            outcome.unscored |= set() if found else {seat}
        if outcome.finished:
            is_known = len(tables) == 1 and not outcome.unscored
            results = common(partial(_winners, outcome.scores if is_known else None), lambda one: one.winners)
            outcome.is_scored = bool(results)
            for result in results:
                outcome.result = result if is_known else result._replace(contests=[])
    except RulesetError as error:
        outcome.problem = outcome.problem or problems.unreadable_input(error, outcome.replay.stepper.line)
    return unknowns


def _winners(scores: list[Score | None] | None, state: State) -> Result:
    try:
        scores = scores or [scoring.sure_score(state, seat) for seat in range(len(state.players))]
    except Unseen:
        return scoring.winners_if_unopposed(state)
    return scoring.sure_winners(state, scores)


# ---- Hints, each of which is tried first


def _add_hints(resolved: ResolvedLog, replay: Replay, problem: Problem) -> None:
    """Notes what may be behind a line that has no place. Failing all else, an owed move wasn't noted."""
    if isinstance(problem, OutOfPlace):
        problem.omitted_list = _needed_list(resolved, problem)
        if problem.omitted_list or not _lacks_round_line(resolved, replay, problem):
            problem.missing_round = None
        is_late = problem.gone or problem.passed_phases
        has_cause = bool(is_late or problem.missing_round or problem.omitted_list or problem.skipped_phase)
    elif isinstance(problem, problems.WrongRound):
        has_cause = bool(problem.place) and problem.number == 1 and _counts_rounds_from_one(resolved)
        problem.is_set_up = has_cause
    else:
        return
    if problem.awaited and not has_cause:
        problem.may_be_unnoted, problem.written_later = True, _line_of_awaited(resolved, problem)


def _line_of_awaited(resolved: ResolvedLog, problem: Problem) -> int | None:
    """The line of the next move of the first player who is awaited, if it is of the kind that they owe."""
    for owed in problem.awaited.owed[:1] if problem.awaited else ():
        moves = (one for one in resolved.entries if isinstance(one, WrittenMove) and one.seat == owed.seat)
        move = next((one for one in moves if one.line > (problem.line or 0)), None)
        if move and is_among(move, [one.offer.kind.name for one in owed.choices[0]]):
            return move.line
    return None


def _needed_list(resolved: ResolvedLog, problem: OutOfPlace) -> str | None:
    """The name of a list that the position omits, and with which the replay would get past the line."""
    position, ruleset, move = resolved.position, resolved.setting.ruleset, problem.move
    if not (position and move and move.seat is not None and problem.rule) or problem.gone:
        return None
    given = {value.field.name for value in position.values if value.seat == move.seat}
    entries = [entry for entry in resolved.entries if entry.line <= move.line][:_ENTRIES_TRIED]
    lists = (field for field in ruleset.player_fields.values() if field.type.is_list and not field.left_out)
    for field, size in product(lists, range(1, _LONGEST_LIST_TRIED + 1)):
        if field.name in ruleset.rules[problem.rule].reads - given and entries[-1].line == move.line:
            value = FieldValue(move.seat, field, [Unknown()] * size, position.place)
            trial = Replay(resolved.setting, replace(position, values=[*position.values, value]))
            if trial.run_plain(entries).problem is None and not trial.waiting:
                return field.name
    return None


def _lacks_round_line(resolved: ResolvedLog, replay: Replay, refused: OutOfPlace) -> bool:
    """Whether a `round:` line before the refused one would mend the log, up to the next that is missing."""
    if (number := refused.missing_round) is None:
        return False
    line = refused.line or 0
    before = [entry for entry in resolved.entries if entry.line < line]
    rest = resolved.entries[len(before) :][:_ENTRIES_TRIED]
    if any(isinstance(entry, Round) and entry.number <= number for entry in rest):
        return False
    problem = replay.new_replay().run([*before, Round(line, number), *rest])
    lacks_another = isinstance(problem, OutOfPlace) and (problem.missing_round or 0) > number
    return lacks_another or not problem or problem.verdict is not Verdict.ILLEGAL


def _counts_rounds_from_one(resolved: ResolvedLog) -> bool:
    """Whether a sheet's first round would hold if it were the set-up."""
    first, *rest = resolved.entries
    moves = list(takewhile(lambda entry: not isinstance(entry, Round), rest))
    entries = [one._replace(round=0) if isinstance(one, WrittenMove) else one for one in moves]
    if not (isinstance(first, Round) and entries):
        return False
    return not Replay(resolved.setting, resolved.position).run_plain(entries, StopAt.END_OF_ROUND).problem
