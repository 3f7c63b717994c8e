"""Replaying what a log might have said, within a time budget."""

import time
from collections.abc import Iterable, Iterator

from referee.logs.entries import Entry
from referee.logs.resolve import Script
from referee.replay.driver import Ending, Replay
from referee.replay.outcome import Outcome, conclude

# A browser has one thread, and no clock for it.
_clock = getattr(time, "thread_time", time.perf_counter)


class OutOfTime(Exception):
    pass


class Budget:
    """Counts processor time, so that a busy machine gives the same answers as an idle one."""

    def __init__(self, seconds: float) -> None:
        self._end = _clock() + seconds

    def check(self) -> None:
        if _clock() >= self._end:
            raise OutOfTime

    def pace(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self.check()
            yield entry
        self.check()


def try_out(
    script: Script, entries: Iterable[Entry], budget: Budget, replay: Replay | None = None
) -> Outcome:
    """Plays to the end, from a checkpoint or the start. At a problem, the table may be half changed."""
    replay = replay or Replay(script.setting, script.position)
    replay.tries_values = False
    return conclude(script, replay, replay.run(budget.pace(entries), Ending.RUN_ON))
