"""The first step at which two replays of one log go different ways."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from referee.engine.state import State
from referee.logs.script import Script
from referee.model.values import Value
from referee.notation.write import Writer
from referee.replay.driver import Replay
from referee.replay.outcome import conclude
from referee.replay.stepper import Care, Event
from referee.words.problems import Stop


class Contrast(NamedTuple):
    """One key of the table, in each replay. Of a list, only the items that the other lacks."""

    player: str | None
    key: str
    one: list[str]
    other: list[str]


class Parting(NamedTuple):
    """`rule` is the one that asked for the ruling there. `phase` is None in the scoring."""

    line: int | None
    round: int
    phase: str | None
    rule: str | None
    contrasts: list[Contrast]


class _Step(NamedTuple):
    event: Event
    # What the step came to, beyond the state after it.
    result: Value = None


class _Stepper(Replay):
    """Keeps the state after each step, without the numbering of pieces that would hold on to them all."""

    def record(self, event: Event) -> None:
        event.state = self.state.copy()
        super().record(event)


def parting(one: Script, other: Script, ruling: str) -> Parting | None:
    """The two scripts differ in their reading of that ruling."""
    for first, second in zip(_steps(one), _steps(other), strict=False):
        if _summary(first) != _summary(second):
            a, b = first.event, second.event
            rule = next((firing.rule for firing in a.firings + b.firings if ruling in firing.rulings), None)
            contrasts = list(_contrasts(a.state, b.state)) if a.what == b.what and a.state and b.state else []
            return Parting(a.line, a.round, None if a.what == "score" else a.phase, rule, contrasts)
    return None


def _steps(script: Script) -> Iterator[_Step]:
    """Each step is let go once it has been compared, so that a long log takes little memory."""
    replay, stop = _Stepper(script.setting, Care.TRACE), None

    def taken() -> list[_Step]:
        events, replay.history = replay.history, []
        return [_Step(event) for event in events]

    try:
        replay.begin(script.position)
    except Stop as error:
        yield _Step(Event("stop", error.line, replay.state.round, replay.state.phase_name), error.verdict)
        return
    try:
        for entry in script.entries:
            replay.feed(entry)
            yield from taken()
        replay.finish()
    except Stop as error:
        stop = error
    yield from taken()
    if stop:
        yield _Step(Event("stop", stop.line, replay.state.round, replay.state.phase_name), stop.verdict)
    outcome = conclude(script, replay, stop)
    totals = [score.total if score else None for score in outcome.scores]
    yield _Step(replay.history[-1], (totals, outcome.result.winners))


def _summary(step: _Step) -> str:
    """As text, in which one unknown value is like another."""
    state = step.event.state
    table = state and (state.ended, state.seats, state.to_move, state.owed, state.game, state.players)
    return repr((step.event.what, step.result, table))


def _contrasts(one: State, other: State) -> Iterator[Contrast]:
    writer = Writer(one.setting)
    for (seat, field, mine), (_seat, _field, theirs) in zip(one.fields(), other.fields(), strict=True):
        if field.noted:
            continue
        sides = []
        for value in (mine[field.index], theirs[field.index]):
            if type(value) is dict:
                sides.append([writer.value(field.type, {key: item}) for key, item in value.items()])
            elif field.type.is_list and type(value) is list and not field.ordered:
                sides.append([writer.value(field.type.inner, item) for item in value])
            else:
                sides.append([writer.value(field.type, value)])
        first, second = (Counter(filter(None, side)) for side in sides)
        if first != second:
            player = None if seat is None else one.setting.names[seat]
            yield Contrast(player, field.name, [*(first - second).elements()], [*(second - first).elements()])
