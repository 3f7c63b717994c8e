"""Explores how play could continue from a table, trying each answer to any choice that comes up."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from referee.engine import flow, judge
from referee.engine.flow import Awaited, awaited_moves
from referee.engine.state import State
from referee.engine.table import Offer, Values
from referee.explain.story import Passage, StoryBuilder
from referee.language.model.terms import Weight
from referee.language.model.values import Unseen
from referee.replay.events import Event
from referee.replay.problems import ProblemFound
from referee.replay.stepper import Recording, Stepper, left_out_moves

_FUTURES = 60


@dataclass
class Future:
    """One way for play to continue: the `events` up to the stopping point, or up to an `owed` move.

    `choices` has what each legal answer leads to, unless there are too many to follow.
    """

    stepper: Stepper
    owed: Awaited | None = None
    choices: list["Future"] = field(default_factory=list)

    @property
    def events(self) -> list[Event]:
        return self.stepper.history


def explore_choices(stepper: Stepper, far_enough: Callable[[State], bool]) -> Future:
    """Plays on in a stepper that is tracing, and follows each answer to a move that a rule asks for."""
    root, room = _play_on(stepper, far_enough), _FUTURES
    queue = [root]
    for node in queue:
        state = node.stepper.state
        if not (node.owed and state.owed):
            continue
        first = state.owed[0]
        if (legal := judge.try_legal_moves(state, [first.seat])) is None:
            continue
        moves = [play for play in legal if play[1].owed_move is first]
        room -= len(moves)
        if room < 0 or any(judge.is_undrawn(offer.kind, values) for _seat, offer, values in moves):
            continue
        # A choice is left unfollowed if any of its answers needs an unknown value.
        with suppress(Unseen):
            node.choices = [_play_on(_after(node.stepper, *move), far_enough) for move in moves]
            node.owed = node.owed._replace(owed=[one for one in node.owed.owed if one.seat == first.seat][:1])
            queue += node.choices
    return root


def _after(stepper: Stepper, seat: int, offer: Offer, values: Values) -> Stepper:
    """A copy in which the move has been made."""
    twin = stepper.traced_copy()
    same = judge.find_offer(twin.state, seat, offer.kind, values)
    assert same
    twin.play(seat, same, values)
    return twin


def _play_on(stepper: Stepper, far_enough: Callable[[State], bool]) -> Future:
    tables = stepper.play_on(lambda at: next(left_out_moves(at, flow.movers(at), secrets=False), None))
    # A move that can't be filled in without a foul is still owed.
    with suppress(ProblemFound):
        if any(state.ended is not None or far_enough(state) for state in tables):
            return Future(stepper)
    return Future(stepper, awaited_moves(stepper.state))


def common_passages(found: Future, tell: Callable[[list[Event]], list[Passage]]) -> list[Passage]:
    """The passages about what happens by itself, whichever way the choices go, if all were explored."""
    stories, stack = [], [(found, list[Event]())]
    while stack:
        node, events = stack.pop()
        if node.owed and not node.choices:
            return []
        if not node.owed:
            stories.append(tell([event for event in events if not event.move]))
        stack += [(choice, events + choice.events) for choice in reversed(node.choices)]
    texts = [{passage.text for passage in story} for story in stories]
    return [one for one in stories[0] if all(one.text in other for other in texts)]


def rest_of_phase(table: State) -> list[Passage]:
    """The passages for the rest of the phase that hold however the pending choice is answered."""
    (stepper := Stepper(table.setting, Recording.TRACE)).use(table.copy())
    passages: list[Passage] = []

    def play() -> None:
        found = explore_choices(stepper, lambda at: (at.round, at.phase) != (table.round, table.phase))
        passages[:] = common_passages(found, lambda way: StoryBuilder(table.setting).tell(way, Weight.PLAIN))

    # This play is hypothetical, so if it fails, just report nothing as certain.
    stepper.attempt(play)
    return passages
