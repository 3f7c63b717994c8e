"""One text of a log, replayed."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.explain.words.problems import must_have_begun
from referee.live.ahead import LiveReplay
from referee.logs.edit import Layout
from referee.logs.entries import Entry, read_entries
from referee.logs.position import PositionReader
from referee.logs.read import Log
from referee.logs.script import Script, read_script
from referee.replay.driver import Ending, Replay
from referee.replay.outcome import Outcome, conclude
from referee.replay.problems import Problem
from referee.replay.stepper import Recording

# Gives the game that a log names.
Load = Callable[[Log], Machine]


class LogVersion(NamedTuple):
    """`fed` has had the entries, and `at_decision` has gone on from there to the next decision.

    Where an entry has the `problem`, the two are one.
    """

    layout: Layout
    script: Script
    fed: LiveReplay
    at_decision: LiveReplay
    problem: Problem | None

    @property
    def next_line(self) -> int:
        return len(self.layout.log.document.lines) + 1

    def outcome(self) -> Outcome:
        """What `check` would make of it. There must be no problem."""
        replay = self.fed.replay.checkpoint()
        return conclude(self.script, replay, replay.run((), Ending.RUN_ON))


def up_to(edition: LogVersion, index: int) -> LogVersion:
    """The game as it stood before one of the script's entries. Its layout is still the whole text."""
    script = replace(edition.script, entries=edition.script.entries[:index])
    fed = LiveReplay(Replay(script.setting, script.position, Recording.ROLLBACK))
    return _fed(edition.layout, script, fed, script.entries)


def replayed(layout: Layout, load: Load, before_line: int | None = None) -> LogVersion:
    script = read_script(layout.log, machine=load(layout.log))
    fed = LiveReplay(Replay(script.setting, script.position, Recording.ROLLBACK))
    return _fed(
        layout, script, fed, [e for e in script.entries if before_line is None or e.line < before_line]
    )


def continued(edition: LogVersion, layout: Layout, load: Load) -> LogVersion:
    """The same as `replayed`, for a text that only adds entries to the edition's. Only those are played."""
    log, script, known = layout.log, edition.script, len(edition.layout.entries)
    positions = PositionReader(script.setting, log.document)
    added = read_entries(layout.entries[known:], positions)
    # The limits are on the whole log, and a position after the moves has changed its lines.
    whole = (
        positions.counted or log.most_moves > limits.MOVES or (script.position and not layout.ends_with_moves)
    )
    if edition.problem or whole or load(log) is not script.setting.machine:
        return replayed(layout, load)
    return _fed(
        layout, replace(script, log=log, entries=script.entries + added), edition.fed.checkpoint(), added
    )


def _fed(layout: Layout, script: Script, fed: LiveReplay, entries: list[Entry]) -> LogVersion:
    if problem := fed.run(entries):
        must_have_begun(fed.replay, problem)
        return LogVersion(layout, script, fed, fed, problem)
    ahead = fed.checkpoint()
    return LogVersion(layout, script, fed, ahead, ahead.run((), Ending.NEXT_DECISION))
