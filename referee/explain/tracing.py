"""The history of one stretch of a log. Tracing is far slower than replaying, so the rest isn't traced."""

from collections.abc import Callable
from contextlib import suppress

from referee.engine.flow import Work
from referee.engine.trace import Trace
from referee.logs.script import Fix, Script
from referee.replay.driver import Replay
from referee.replay.stepper import Care, Event
from referee.words.problems import Stop

# A line can wait, or be filled in for, as far as the end of the next round.
_ROUNDS_AHEAD = 2


def from_line(script: Script, first: int, last: int | None = None) -> list[Event]:
    """Every event from a line on, up to the log's problem or a little past the round of line `last`."""
    return _traced(
        script, lambda _round, line: line >= first, lambda _round, line: bool(last and line > last)
    )


def of_round(script: Script, number: int) -> list[Event]:
    """Every event of a round, and some on either side."""
    return _traced(script, lambda round_, _line: round_ >= number - 1, lambda round_, _line: round_ >= number)


class _Watched(Replay):
    """Begins to trace as soon as `wanted` holds of the round and the line."""

    wanted: Callable[[int, int], bool]

    def watch(self) -> None:
        if not self.trace and self.wanted(self.state.round, self.line or 0):
            self.care, self.trace = Care.TRACE, Trace(self.setting.ruleset)
            self.use(self.state)

    def advance(self, work: Work) -> None:
        self.watch()
        super().advance(work)

    def copy(self) -> "_Watched":
        twin = super().copy()
        twin.wanted = lambda _round, _line: False
        return twin


def _traced(
    script: Script, wanted: Callable[[int, int], bool], past: Callable[[int, int], bool]
) -> list[Event]:
    replay, last_round = _Watched(script.setting, Care.TRACE), None
    replay.wanted = wanted
    # A `fix` can take the game back to an earlier round.
    may_stop = not any(isinstance(entry, Fix) for entry in script.entries)
    with suppress(Stop):
        replay.begin(script.position)
        replay.care, replay.trace = Care.FAST, None
        replay.use(replay.state.copy())
        for entry in script.entries:
            if may_stop and last_round is None and past(replay.state.round, entry.line):
                last_round = replay.state.round + _ROUNDS_AHEAD
            if last_round is not None and replay.state.round > last_round:
                return replay.history
            replay.line = entry.line
            replay.watch()
            replay.feed(entry)
        replay.watch()
        replay.finish()
    return replay.history
