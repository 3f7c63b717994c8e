"""A replay of a game that is still being played, and looks ahead from it. Every look is on a copy."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import NamedTuple, Self

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.judge import Foul
from referee.engine.state import Setting, State, Values
from referee.errors import Unreadable
from referee.logs.script import Entry, Fix
from referee.model.ruleset import REVEALED, MoveKind
from referee.model.values import Unseen
from referee.replay.driver import Replay
from referee.replay.filling import Filling, filling, must_pass
from referee.replay.stepper import Care
from referee.words.problems import Stop

_STEPS_AHEAD = 500
_FUTURES = 40


class Played(NamedTuple):
    line: int | None
    seat: int
    kind: MoveKind


class Passed(NamedTuple):
    """A player who could have acted, and was taken not to for the sake of `line`."""

    line: int | None
    seat: int
    in_turn: bool


class Live(Replay):
    """`entries` has all that it was fed; `played` and `passed` only what has happened since it was copied."""

    def __init__(self, setting: Setting, care: Care = Care.WHOLE) -> None:
        super().__init__(setting, care)
        self.entries: list[Entry] = []
        self.played: list[Played] = []
        self.passed: list[Passed] = []

    def copy(self) -> Self:
        twin = super().copy()
        twin.entries, twin.played, twin.passed = list(self.entries), [], []
        return twin

    @property
    def begun_round(self) -> int:
        """The last round that has begun, with a `round:` line or without."""
        return max([self._opened, *(waiting.round for waiting in self.waiting)])

    def feed(self, entry: Entry) -> None:
        self.entries.append(entry)
        super().feed(entry)

    def play(self, seat: int, offer: Offer, values: Values, filled: str | None = None) -> Foul | None:
        foul = super().play(seat, offer, values, filled)
        if not (filled or foul):
            self.played.append(Played(self.line, seat, offer.kind))
        return foul

    def fill(self, seat: int, filling: Filling) -> Foul | None:
        if _is_choice(self.state, seat, filling):
            self.passed.append(Passed(self.line, seat, self.state.current.in_turn))
        return super().fill(seat, filling)

    def waits(self, seat: int) -> bool:
        return any(waiting.line.seat == seat for waiting in self.waiting)

    def at_decision(self) -> bool:
        """Goes on to the next decision. There is none at the end, or where an unknown value is needed."""
        self.catch_up()
        return self.state.ended is None and flow.due(self.state) is None

    def stand_still(self, but: int) -> None:
        """Takes everybody else through this phase as if they did nothing."""
        state = self.state
        state.to_move, state.unsure = (
            [s for s in seats if s == but] for seats in (state.to_move, state.unsure)
        )
        state.owed = [ask for ask in state.owed if ask.seat == but]


def _is_choice(state: State, seat: int, found: Filling) -> bool:
    return found.why == "optional" or (found.why == "pass" and must_pass(state, seat) is None)


def next_decision(live: Live) -> Live:
    """Looks past what nobody need write down: secret moves, implied ones, and passes that are forced."""
    ahead = live.copy()
    ahead.deferred, last_round = [], live.state.round + 1
    with suppress(Stop, Unseen, Unreadable):
        while ahead.at_decision() and ahead.state.round <= last_round:
            state = ahead.state
            fillings = ((seat, filling(state, seat, secrets=True)) for seat in flow.movers(state))
            step = next(
                ((s, found) for s, found in fillings if found and not _is_choice(state, s, found)), None
            )
            if step is None or ahead.fill(*step):
                break
    return ahead


class Prospect(NamedTuple):
    """What a player's next line could be, and the table that it would be judged on."""

    state: State
    offers: list[Offer]
    needed: bool


def prospects(live: Live, seat: int) -> list[Prospect]:
    """A line can belong here, or past anything that would be filled in for it, or in a phase to wait for."""
    found: list[Prospect] = []
    with suppress(Stop, Unseen, Unreadable):
        for prospect in _prospects(live.copy(), seat):
            found.append(prospect)
    return found


def _prospects(ahead: Live, seat: int) -> Iterator[Prospect]:
    ahead.deferred, first_round, supposed = [], None, False
    for _step in range(_STEPS_AHEAD):
        if not ahead.at_decision():
            return
        state = ahead.state
        first_round = state.round if first_round is None else first_round
        if state.round > first_round + (not supposed):
            return
        movers = flow.movers(state)
        mover = seat if seat in movers else movers[0]
        found = filling(state, mover, secrets=True)
        choice = bool(found and _is_choice(state, mover, found))
        if mover == seat and not ahead.waits(seat) and not (found and found.why == "secret"):
            twin = state.copy()
            yield Prospect(twin, flow.offers(twin, seat), not found or choice)
        # What lies past a reveal would give its values away, so it waits until nobody can act before it.
        if found and supposed and any(slot.filled is REVEALED for slot in found.offer.kind.slots):
            return
        if found:
            if ahead.fill(mover, found):
                return
            supposed |= choice and (mover != seat or state.current.in_turn)
        elif mover == seat or state.current.in_turn:
            return
        else:
            ahead.stand_still(but=seat)
            supposed = True


def foresee(live: Live, seat: int, lines: range) -> tuple[Stop, Live] | None:
    """The foul among a player's waiting `lines`, if it is one whatever the others are seen to do meanwhile.

    It is found with the others standing still, and then tried against a spread of their legal moves.
    """
    first = live.copy()
    stop = foul_ahead(first, seat, lines)
    if stop and all(foul_ahead(live.copy(), seat, lines, future) for future in range(_FUTURES)):
        return stop, first
    return None


def foul_ahead(ahead: Live, seat: int, lines: range, future: int | None = None) -> Stop | None:
    """Plays on until the player waits no longer, with the others standing still or else in one `future`."""
    # An `expect` is about the real table, which this one isn't.
    ahead.deferred = [entry for entry in ahead.deferred if isinstance(entry, Fix)]
    try:
        for step in range(_STEPS_AHEAD):
            if not (ahead.at_decision() and ahead.waits(seat)):
                break
            others = [mover for mover in flow.movers(ahead.state) if mover != seat]
            if not others:
                break
            if future is None:
                ahead.stand_still(but=seat)
            elif not _suppose_move(ahead, others[0], future, step):
                break
    except Stop as stop:
        return stop if stop.verdict == "illegal" and stop.line in lines else None
    except (Unseen, Unreadable):
        pass
    return None


def _suppose_move(ahead: Live, seat: int, future: int, step: int) -> bool:
    """Each future takes another of the moves, so that where they are few, all are tried."""
    state = ahead.state
    moves = [
        (offer, values) for offer in flow.offers(state, seat) for values in judge.legal(state, seat, offer)
    ]
    if not moves:
        return False
    Random(step).shuffle(moves)
    offer, values = moves[future % len(moves)]
    if judge.is_open(offer.kind, values) and not offer.kind.secret:
        values = judge.draw(state, seat, offer, values, Random(f"{future} {step}"))
    ahead.line = None
    return ahead.play(seat, offer, values) is None
