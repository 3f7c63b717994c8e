"""The replay that every command uses: a PlainReplay that also tries each value of an unknown."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Self

from referee.engine import gaps
from referee.engine.judge import judge_anywhere
from referee.engine.state import State
from referee.engine.table import same_progress
from referee.language.model.values import is_known
from referee.logs.entries import Entry
from referee.replay.events import Notice
from referee.replay.gap_expects import GapReplay
from referee.replay.gaps import GapPlacer
from referee.replay.plain import Run, StopAt, progress
from referee.replay.problems import IrrelevantValues, Problem, ValuesMissing, broken_rule, values_missing
from referee.replay.stepper import Observer
from referee.replay.supposing import Agreement, Disagreement, Search, suppose

# With more moves than this left unwritten, their values are too many to be worth starting on.
_MOST_UNWRITTEN_TRIED = 3


class _Listener:
    """Passes notices on to an observer, but not a second time when the replay goes back."""

    def __init__(self, observer: Observer | None, until: Callable[[Notice], bool] | None) -> None:
        self._observer, self._until = observer, until
        self.heard = self._repeats = 0

    def skip_since(self, heard: int) -> None:
        self._repeats = self.heard - heard

    def __call__(self, notice: Notice) -> bool:
        if self._repeats:
            self._repeats -= 1
            return False
        self.heard += 1
        if self._observer:
            self._observer(notice)
        return bool(self._until and self._until(notice))


class Replay(GapReplay):
    """A log in play. To learn what happens, give `run` an observer. To try something, run a `checkpoint`."""

    # Whether `until` stopped the replay while an example value was standing in for an unknown.
    shows_an_example = False
    # Where the values of the unknowns were all tried, the tables that they end with, for scoring.
    final_tables: Sequence[State] = ()
    # The first need of a value that trying didn't settle, and that the replay has gone on without.
    missing: ValuesMissing | None = None
    # Whether any unknown has been needed, and whether one was blurred. That is tried by way of the values
    # that it came from, so it matters where the run began. `restore` leaves these as they are.
    has_needed_values = has_needed_blurred = False

    def restore(self, checkpoint: Self) -> None:
        super().restore(checkpoint)
        self.shows_an_example, self.final_tables = checkpoint.shows_an_example, checkpoint.final_tables
        self.missing = checkpoint.missing

    def run(
        self,
        entries: Iterable[Entry] = (),
        stop_at: StopAt = StopAt.LAST_ENTRY,
        observer: Observer | None = None,
        until: Callable[[Notice], bool] | None = None,
    ) -> Problem | None:
        """Plays the entries until the first problem, or until `until` returns True for a notice.

        If a rule needs an unknown value and all values agree, it goes back and plays one as an example.
        If they don't, or are too many, a replay that allows gaps goes back and plays on without the value.
        """
        entries, listener = list(entries), _Listener(observer, until) if observer or until else None
        if not self.begun and not (run := self.run_plain((), observer=listener, count=0)).complete:
            return run.problem
        if entries:
            self.final_tables = ()
        search = Search(stop_at)
        while True:
            start, recorded, heard = self.checkpoint(), len(self.history), listener.heard if listener else 0
            run = self.run_plain(entries, stop_at, listener)
            if run.needs is None or self.state.doubts:
                return run.problem
            self.has_needed_values = True
            self.has_needed_blurred |= self.state.lots.is_blurred(run.needs)
            missing, found = self._value_to_do_without(run), None
            if len(self.stepper.unwritten) <= _MOST_UNWRITTEN_TRIED:
                found = search.try_values(start, entries, must_agree=not missing)
            if missing and _is_foul_anyway(start, entries, stop_at, run, found):
                found = None
            if not (missing or isinstance(found, Agreement)):
                return self._foul_anywhere(run.problem) or run.problem
            self.restore(start)
            del self.history[recorded:]
            if listener:
                listener.skip_since(heard)
            if isinstance(found, Agreement):
                return self._play_example(found, entries, stop_at, listener)
            self.missing, before = self.missing or missing, run.entries_played
            run = self._run_without(run, entries, stop_at, listener, to_whole=not found)
            if found and run.complete and stop_at is not StopAt.LAST_ENTRY:
                self._keep_what_cases_share(found)
            if self.state.doubts or not run.complete:
                return run.problem
            entries = entries[before + run.entries_played :]

    def _run_without(
        self, stopped: Run, entries: list[Entry], stop_at: StopAt, observer: Observer | None, to_whole: bool
    ) -> Run:
        """Plays a run that has stopped at an unknown value again, and goes on without the value."""
        assert stopped.needs is not None
        if not (run := self.run_plain(entries, observer=observer, count=stopped.entries_played)).complete:
            return run
        gaps.begin(self.state, stopped.needs)
        return self.run_plain(entries[run.entries_played :], stop_at, observer, until_whole=to_whole)

    def _value_to_do_without(self, run: Run) -> ValuesMissing | None:
        """The problem that a run has met, if the replay may go on past it."""
        stepper, placer, problem = self.stepper, self.placer, run.problem
        if not isinstance(placer, GapPlacer) or run.needs is None:
            return None
        is_blank = bool(run.needs.origin and run.needs.origin.line in stepper.blanks)
        if isinstance(problem, ValuesMissing):
            return problem if not placer.is_strict or (is_blank and problem.looked) else None
        # What only the position or a secret move leaves unknown is no gap, while no line needs it.
        is_gap = is_blank or stepper.unwritten
        return values_missing(self.state, stepper.line, [run.needs], looked=True) if is_gap else None

    def _keep_what_cases_share(self, cases: Disagreement) -> None:
        """Ends with what is the same for every value that the log allows, which is more than was kept."""
        stepper, (first, *others) = self.stepper, cases.legal
        assert self.state.doubts
        stepper.unjudged = tuple(one for one in stepper.unjudged if one.rule in cases.broken)
        if all(same_progress(first.state, one.state) and first.unchecked == one.unchecked for one in others):
            self.final_tables = [one.state for one in cases.legal]
            self.placer.waiting, self.deferred = first.placer.waiting, first.deferred
            stepper.use(gaps.in_common(self.final_tables, self.state.doubts.cause))

    def _foul_anywhere(self, problem: Problem | None) -> Problem | None:
        """The foul of a move that can't be placed for lack of values, but that no table would allow."""
        if isinstance(problem, ValuesMissing) and (move := problem.move) and move.seat is not None:
            fouls = [judge_anywhere(self.state, move.seat, *parse) for parse in move.parses]
            return broken_rule(move, fouls[0]) if fouls[0] and all(fouls) else None
        return None

    def _play_example(
        self, agreement: Agreement, entries: list[Entry], stop_at: StopAt, observer: Observer | None
    ) -> Problem | None:
        """Plays one case for the observer and history, then keeps only what all the cases share."""
        stepper, played, before = self.stepper, 0, None
        for index, suppositions in groupby(agreement.example, lambda one: one.entry):
            if not self.run_plain(entries[played:], observer=observer, count=index - played).complete:
                return None
            before, played, self.shows_an_example = before or self.state.copy(), index, not agreement.only
            for _entry, place, supposed in suppositions:
                suppose(self, place, supposed)
        line = entries[played].line if played < len(entries) else stepper.line
        run = self.run_plain(entries[played:], stop_at, observer)
        example = [one.supposed for one in agreement.example if is_known(one.supposed.value)]
        if agreement.only:
            return run.problem
        if run.problem and before:
            run.problem.example, self.shows_an_example = example, False
            stepper.use(before)
        elif run.complete and agreement.table:
            stepper.warnings = [one for one in stepper.warnings if one[:2] in agreement.warnings]
            stepper.warn(IrrelevantValues(example), line=line)
            self.final_tables = [self.state] if self.state.ended is not None else []
            self.shows_an_example = False
            stepper.use(agreement.table)
        return run.problem


def _is_foul_anyway(start: Replay, entries: list[Entry], stop_at: StopAt, run: Run, found: object) -> bool:
    """Whether the foul that all cases share is found without the unknown value, and so needs no example."""
    if not isinstance(found, Agreement) or found.only or not found.problem:
        return False
    problem = start.checkpoint()._run_without(run, entries, stop_at, None, to_whole=False).problem
    return type(problem) is type(found.problem) and progress(problem) == progress(found.problem)
