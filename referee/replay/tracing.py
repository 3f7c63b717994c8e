"""The history of one stretch of a log. Tracing is far slower than replaying, so the rest isn't traced."""

from collections.abc import Callable

from referee.logs.entries import Fix
from referee.logs.resolve import Script
from referee.replay.driver import Ending, Replay
from referee.replay.events import Automatic, Event, News, Reached
from referee.replay.stepper import Recording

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


def from_round(script: Script, first: int) -> list[Event]:
    """Every event from the start of a round on."""
    history = _traced(script, lambda round_, _line: round_ >= first, lambda _round, _line: False)
    return [event for event in history if event.round >= first]


def _traced(
    script: Script, wanted: Callable[[int, int], bool], past: Callable[[int, int], bool]
) -> list[Event]:
    """The start, and then all from where `wanted` first holds of the round and the line."""
    replay = Replay(script.setting, script.position, Recording.TRACE)
    replay.run()
    stepper, last_round = replay.stepper, None
    stepper.take_care(Recording.FAST)
    # A `fix` can take the game back to an earlier round.
    may_stop = not any(isinstance(entry, Fix) for entry in script.entries)

    def begin_tracing(news: News) -> None:
        line = news.entry.line if isinstance(news, Reached) and news.entry else stepper.line or 0
        if not stepper.trace and isinstance(news, Reached | Automatic) and wanted(replay.state.round, line):
            stepper.take_care(Recording.TRACE)

    def far_enough(news: News) -> bool:
        nonlocal last_round
        if not (may_stop and isinstance(news, Reached) and news.entry):
            return False
        if last_round is None and past(replay.state.round, news.entry.line):
            last_round = replay.state.round + _ROUNDS_AHEAD
        return last_round is not None and replay.state.round > last_round

    if replay.begun:
        replay.run(script.entries, Ending.RUN_ON, begin_tracing, far_enough)
    return replay.history
