"""Replaying what a log might have said, within a time budget."""

from collections.abc import Iterable
from time import thread_time

from referee.logs.script import Entry, Script
from referee.replay.driver import Replay
from referee.replay.outcome import Outcome, conclude
from referee.words.problems import Stop


class OutOfTime(Exception):
    pass


class Budget:
    """Counts processor time, so that a busy machine gives the same answers as an idle one."""

    def __init__(self, seconds: float) -> None:
        self._end = thread_time() + seconds

    def check(self) -> None:
        if thread_time() >= self._end:
            raise OutOfTime


def try_out(script: Script, entries: Iterable[Entry], budget: Budget, replay: Replay, begun: bool) -> Outcome:
    """Plays the entries on to the end. Where it stops, the verdict is right but the table may not be."""
    stop = None
    try:
        if not begun:
            replay.begin(script.position)
            begun = True
        for entry in entries:
            budget.check()
            replay.feed(entry)
        budget.check()
        replay.finish()
    except Stop as error:
        stop = error
    return conclude(script, replay, stop, begun)


def try_whole(script: Script, budget: Budget, entries: Iterable[Entry] | None = None) -> Outcome:
    return try_out(
        script, script.entries if entries is None else entries, budget, Replay(script.setting), False
    )


def unchecked_lines(replay: Replay) -> list[int]:
    """A line that still waits breaks no rule, but it hasn't been shown to hold."""
    return [waiting.line.line for waiting in replay.waiting] + [entry.line for entry in replay.deferred]
