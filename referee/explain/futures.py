"""How play would go on from a table, with each answer to a choice that is owed on the way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.forms import TooManyForms
from referee.engine.owed import Owing, owing
from referee.engine.state import State, Values
from referee.explain.story import Passage
from referee.language.model.values import Unseen
from referee.replay.events import Event
from referee.replay.filling import filling
from referee.replay.stepper import Recording, Stepper

_FUTURES = 60


@dataclass
class Future:
    """The `events` up to where play was to stop, or up to a move that is `owed`.

    `choices` has what each legal answer leads to, unless there are too many to follow.
    """

    stepper: Stepper
    owed: Owing | None = None
    choices: list["Future"] = field(default_factory=list)

    @property
    def events(self) -> list[Event]:
        return self.stepper.history

    def ends(self) -> Iterator[list["Future"] | None]:
        """Each way from the first choice to the end, or None for one that wasn't followed."""
        if self.owed and not self.choices:
            yield None
        for choice in self.choices:
            rests = choice.ends() if choice.owed else iter([list[Future]()])
            yield from (None if rest is None else [choice, *rest] for rest in rests)


def future(stepper: Stepper, far_enough: Callable[[State], bool]) -> Future:
    """It plays on in the stepper, which must be tracing. Only a move that was asked for is ever chosen."""
    root, room = _run(stepper, far_enough), _FUTURES
    waiting = [root]
    for node in waiting:
        state = node.stepper.state
        if not (node.owed and state.owed):
            continue
        ask = state.owed[0]
        with suppress(TooManyForms, Unseen):
            moves = [play for play in judge.legal_moves(state, [ask.seat]) if play[1].ask is ask]
            if (room := room - len(moves)) >= 0 and not any(
                judge.is_undrawn(one.kind, values) for _seat, one, values in moves
            ):
                node.choices = [_run(_after(node.stepper, *move), far_enough) for move in moves]
                node.owed = node.owed._replace(
                    owed=[next(one for one in node.owed.owed if one.seat == ask.seat)]
                )
                waiting += node.choices
    return root


def _after(stepper: Stepper, seat: int, offer: Offer, values: Values) -> Stepper:
    twin = stepper.copy()
    # With one trace, a piece keeps its number in every future.
    twin.care, twin.trace = Recording.TRACE, stepper.trace
    twin.use(twin.state)
    assert twin.trace
    twin.trace.same_pieces(stepper.state.pieces(), twin.state.pieces())
    same = judge.find_offer(twin.state, seat, offer.kind, values)
    assert same
    twin.play(seat, same, values)
    return twin


def _run(stepper: Stepper, far_enough: Callable[[State], bool]) -> Future:
    while (state := stepper.state).ended is None and not far_enough(state):
        if work := flow.due(state):
            stepper.advance(work)
            continue
        fillings = ((seat, filling(state, seat, secrets=False)) for seat in flow.movers(state))
        seat, found = next((pair for pair in fillings if pair[1]), (0, None))
        if found is None or stepper.fill(seat, found):
            return Future(stepper, owing(stepper.state))
    return Future(stepper)


def in_every_case(found: Future, tell: Callable[[list[Event]], list[Passage]]) -> list[Passage]:
    """What happens by itself, whichever way the choices go."""
    told = []
    for way in found.ends():
        if way is None:
            return []
        told.append(tell([event for choice in way for event in choice.events if not event.move]))
    return (
        [one for one in told[0] if all(one.text in (p.text for p in other) for other in told)] if told else []
    )
