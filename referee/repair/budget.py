"""Replaying what a log might have said, within a time budget."""

from collections.abc import Iterable, Iterator
from time import thread_time

from referee.logs.script import Entry, Script
from referee.replay.driver import Ending, Replay
from referee.replay.outcome import Outcome, conclude


class OutOfTime(Exception):
    pass


class Budget:
    """Counts processor time, so that a busy machine gives the same answers as an idle one."""

    def __init__(self, seconds: float) -> None:
        self._end = thread_time() + seconds

    def check(self) -> None:
        if thread_time() >= self._end:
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
