"""Replays of a log that has been changed, within a limit on time."""

import time
from collections.abc import Iterable, Iterator

from referee.engine import gaps
from referee.language.model.values import Unknown
from referee.logs.entries import Entry
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.outcome import Outcome, conclude
from referee.replay.plain import StopAt

# Under Pyodide there is only one thread, and no time.thread_time.
_clock = getattr(time, "thread_time", time.perf_counter)


class OutOfTime(Exception):
    """A budget has been used up."""


class Budget:
    """A limit on processor time, so that a busy machine gives the same answers as an idle one."""

    def __init__(self, seconds: float) -> None:
        self._start, self._seconds = _clock(), seconds

    def check(self, share_done: float = 1) -> None:
        """Raises OutOfTime if the time is up, or if at this pace it would be long before the work is done."""
        if _clock() - self._start >= self._seconds * min(1, max(0.1, 2 * share_done)):
            raise OutOfTime

    def within_time(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Yields the entries, checking the time before each and after the last."""
        for entry in entries:
            self.check()
            yield entry
        self.check()


def replay_to_edit(resolved: ResolvedLog) -> Replay:
    """A replay for `run_plain`. Unless the log is strict, it goes on past every gap without trying values."""
    if resolved.silence.is_strict:
        return Replay(resolved.setting, resolved.position)
    if (replay := Replay.of(resolved)).run_plain((), count=0).complete:
        gaps.begin(replay.state, Unknown())
    return replay


def try_out(
    resolved: ResolvedLog, entries: Iterable[Entry], budget: Budget, replay: Replay | None = None
) -> Outcome:
    """Plays to the end, from a checkpoint or the start. At a problem, the table may be half changed."""
    replay = replay or replay_to_edit(resolved)
    problem = replay.run_plain(budget.within_time(entries), StopAt.END_OF_ROUND).problem
    return conclude(resolved, replay, problem)
