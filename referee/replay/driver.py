"""The replay that every command uses: a PlainReplay that also tries each value of an unknown."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Self

from referee.engine.judge import judge_anywhere
from referee.engine.state import State
from referee.language.model.values import is_known
from referee.logs.entries import Entry
from referee.replay.events import Notice
from referee.replay.plain import PlainReplay, StopAt
from referee.replay.problems import IrrelevantValues, Problem, ValuesMissing, broken_rule
from referee.replay.stepper import Observer
from referee.replay.supposing import Agreement, find_agreement, suppose


class Replay(PlainReplay):
    """A log in play. To learn what happens, give `run` an observer. To try something, run a `checkpoint`."""

    # Whether `until` stopped the replay while an example value was standing in for an unknown.
    shows_an_example = False
    # If the game ends for every value of the unknowns, one of the final tables, for scoring.
    final_example: State | None = None

    def restore(self, checkpoint: Self) -> None:
        super().restore(checkpoint)
        self.shows_an_example, self.final_example = checkpoint.shows_an_example, checkpoint.final_example

    def run(
        self,
        entries: Iterable[Entry] = (),
        stop_at: StopAt = StopAt.LAST_ENTRY,
        observer: Observer | None = None,
        until: Callable[[Notice], bool] | None = None,
    ) -> Problem | None:
        """Plays the entries until the first problem, or until `until` returns True for a notice.

        If a rule needs an unknown value and all values agree, it goes back and plays one as an example.
        """
        entries, heard, repeats = list(entries), 0, 0

        def listen(notice: Notice) -> bool:
            nonlocal heard, repeats
            if repeats:
                repeats -= 1
                return False
            heard += 1
            if observer:
                observer(notice)
            return bool(until and until(notice))

        listener = listen if observer or until else None
        if not self.begun and not (run := self.run_plain((), observer=listener, count=0)).complete:
            return run.problem
        if entries:
            self.final_example = None
        start, recorded, heard = self.checkpoint(), len(self.history), 0
        run = self.run_plain(entries, stop_at, listener)
        if run.needs is None or (agreement := find_agreement(start, entries, stop_at)) is None:
            return self._foul_anywhere(run.problem) or run.problem
        self.restore(start)
        del self.history[recorded:]
        # Skip the notices that the observer already got, up to the point where the value was needed.
        repeats = heard
        return self._play_example(agreement, entries, stop_at, listener)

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
            self.final_example = self.state if self.state.ended is not None else None
            self.shows_an_example = False
            stepper.use(agreement.table)
        return run.problem
