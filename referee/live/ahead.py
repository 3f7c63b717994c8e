"""A replay of a game that is still being played, and looks ahead from it. Every look is on a copy."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from random import Random
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.state import State
from referee.errors import Unreadable
from referee.language.model.ruleset import REVEALED, MoveKind
from referee.language.model.values import Unseen
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove
from referee.replay import expect_and_fix
from referee.replay.driver import Ending, Replay
from referee.replay.events import Deciding, Event, Moved, News, Reached
from referee.replay.filling import Filling, LeftOutAs, filling, must_pass
from referee.replay.problems import Problem, Stopped, Verdict

_STEPS_AHEAD = 500
_FUTURES = 40


class Passed(NamedTuple):
    """A player who could have acted, and was taken not to for the sake of `line`."""

    line: int | None
    seat: int
    in_turn: bool


# The entries played, newest first. Checkpoints share them, so that taking one costs the same in a long game.
_Entries = tuple[Entry, "_Entries"] | None


class LiveReplay:
    """A replay, with the written `moves` played and the players `passed` since its checkpoint."""

    def __init__(self, replay: Replay, entries: _Entries = None) -> None:
        self.replay = replay
        self.moves: list[Event] = []
        self.passed: list[Passed] = []
        self._entries = entries

    def checkpoint(self) -> "LiveReplay":
        return LiveReplay(self.replay.checkpoint(), self._entries)

    def run(self, entries: Iterable[Entry] = (), ending: Ending = Ending.OPEN) -> Problem | None:
        entries, earlier = list(entries), self._entries
        problem = self.replay.run(entries, ending, self._observe)
        if problem and entries and _ends_with_a_look(earlier):
            # The look was run on before these lines were there to hold it back.
            again, first = LiveReplay(self.replay.afresh()), entries[0].line
            if again.replay.run([*_listed(earlier), *entries], ending, again._observe) is None:
                self.replay, self._entries = again.replay, again._entries
                self.moves = [event for event in again.moves if (event.line or 0) >= first]
                self.passed = [passed for passed in again.passed if (passed.line or 0) >= first]
                return None
        return problem

    def _observe(self, news: News) -> None:
        if isinstance(news, Reached) and news.entry:
            self._entries = news.entry, self._entries
        elif isinstance(news, Moved) and not news.filled:
            self.moves.append(news)
        elif isinstance(news, Deciding) and news.filling and _is_choice(self.state, news.seat, news.filling):
            self.passed.append(Passed(self.replay.stepper.line, news.seat, self.state.current.in_turn))

    @property
    def state(self) -> State:
        return self.replay.state

    @property
    def begun_round(self) -> int:
        """The last round that has begun, with a `round:` line or without."""
        return max([self.replay.placer.opened, *(waiting.round for waiting in self.replay.waiting)])

    def entries(self) -> list[Entry]:
        return _listed(self._entries)


def _listed(entries: _Entries) -> list[Entry]:
    found = []
    while entries:
        found.append(entries[0])
        entries = entries[1]
    return found[::-1]


def _ends_with_a_look(entries: _Entries) -> bool:
    """Whether there has been an `expect` or a `fix` since the last `round:` line."""
    while entries and not isinstance(entries[0], Round | Expect | Fix):
        entries = entries[1]
    return entries is not None and not isinstance(entries[0], Round)


def waits(replay: Replay, seat: int) -> bool:
    return any(waiting.move.seat == seat for waiting in replay.waiting)


def _at_decision(replay: Replay) -> bool:
    """Goes on to the next decision. There is none at the end, or where an unknown value is needed."""
    if problem := replay.run((), Ending.NEXT_DECISION):
        raise Stopped(problem)
    return replay.state.ended is None and flow.due(replay.state) is None


def _stand_still(state: State, but: int) -> None:
    """Takes everybody else through this phase as if they did nothing."""
    state.to_move, state.unsure = ([s for s in seats if s == but] for seats in (state.to_move, state.unsure))
    state.owed = [ask for ask in state.owed if ask.seat == but]


def _is_choice(state: State, seat: int, found: Filling) -> bool:
    return found.why is LeftOutAs.OPTIONAL or (found.why is LeftOutAs.PASS and must_pass(state, seat) is None)


def next_decision(live: LiveReplay, wanted: MoveKind | None = None) -> State:
    """Looks past what nobody need write down: secret moves, implied ones, and passes that are forced.

    For a `wanted` kind of move it looks past chances that aren't taken too, to where that kind is open.
    """
    go_to_decision(ahead := live.replay.checkpoint(), wanted)
    return ahead.state


def go_to_decision(ahead: Replay, wanted: MoveKind | None = None) -> None:
    last_round = ahead.state.round + 1
    with suppress(Stopped, Unseen, Unreadable):
        _take_fixes(ahead)
        while _at_decision(ahead) and ahead.state.round <= last_round:
            state, passing = ahead.state, wanted and wanted.name not in ahead.state.current.offers
            fillings = ((seat, filling(state, seat, secrets=True)) for seat in flow.movers(state))
            step = next(
                (
                    (s, found)
                    for s, found in fillings
                    if found and (passing or not _is_choice(state, s, found))
                ),
                None,
            )
            if step is None or ahead.stepper.fill(*step):
                break


def _take_fixes(ahead: Replay) -> None:
    """A `fix` that waits is carried out for a player who is to move, as their next line would have it."""
    if ahead.deferred and not flow.due(ahead.state):
        after = ahead.deferred[-1].line + 1
        for seat in [seat for seat in flow.movers(ahead.state) if not waits(ahead, seat)]:
            expect_and_fix.fix_before(ahead, WrittenMove(after, 0, seat, "", []))
    ahead.deferred = []


class Prospect(NamedTuple):
    """What a player's next line could be, and the table that it would be judged on."""

    state: State
    offers: list[Offer]
    needed: bool


def prospects(live: LiveReplay, seat: int) -> list[Prospect]:
    """A line can belong here, or past anything that would be filled in for it, or in a phase to wait for."""
    found: list[Prospect] = []
    with suppress(Stopped, Unseen, Unreadable):
        for prospect in _prospects(live.replay.checkpoint(), seat):
            found.append(prospect)
    return found


def go_to_prospect(ahead: Replay, seat: int, wanted: MoveKind | None = None) -> Prospect | None:
    """To the first move that the player has to write, or one of a kind; or else as far as the round goes."""
    with suppress(Stopped, Unseen, Unreadable):
        for prospect in _prospects(ahead, seat):
            if any(offer.kind is wanted for offer in prospect.offers) if wanted else prospect.needed:
                return prospect
    return None


def _prospects(ahead: Replay, seat: int) -> Iterator[Prospect]:
    first_round, supposed = None, False
    _take_fixes(ahead)
    for _step in range(_STEPS_AHEAD):
        if not _at_decision(ahead):
            return
        state = ahead.state
        first_round = state.round if first_round is None else first_round
        if state.round > (first_round if supposed else first_round + 1):
            return
        movers = flow.movers(state)
        mover = seat if seat in movers else movers[0]
        found = filling(state, mover, secrets=True)
        choice = bool(found and _is_choice(state, mover, found))
        if mover == seat and not waits(ahead, seat) and not (found and found.why is LeftOutAs.SECRET):
            twin = state.copy()
            yield Prospect(twin, flow.offers(twin, seat), not found or choice)
        # What lies past a reveal would give its values away, so it waits until nobody can act before it.
        if found and supposed and any(slot.supply is REVEALED for slot in found.offer.kind.slots):
            return
        if found:
            if ahead.stepper.fill(mover, found):
                return
            supposed |= choice and (mover != seat or state.current.in_turn)
        elif mover == seat or state.current.in_turn:
            return
        else:
            _stand_still(ahead.state, but=seat)
            supposed = True


def foresee(live: LiveReplay, seat: int, lines: range) -> tuple[Problem, LiveReplay] | None:
    """The foul among a player's waiting `lines`, if it is one whatever the others are seen to do meanwhile.

    It is found with the others standing still, and then tried against a spread of their legal moves.
    """
    first = live.checkpoint()
    problem = foul_ahead(first.replay, seat, lines)
    if problem and all(
        foul_ahead(live.replay.checkpoint(), seat, lines, future) for future in range(_FUTURES)
    ):
        return problem, first
    return None


def foul_ahead(ahead: Replay, seat: int, lines: range, future: int | None = None) -> Problem | None:
    """Plays on until the player waits no longer, with the others standing still or else in one `future`."""
    # An `expect` is about the real table, which this one isn't.
    ahead.deferred = [entry for entry in ahead.deferred if isinstance(entry, Fix)]
    try:
        for step in range(_STEPS_AHEAD):
            if not (_at_decision(ahead) and waits(ahead, seat)):
                break
            others = [mover for mover in flow.movers(ahead.state) if mover != seat]
            if not others:
                break
            if future is None:
                _stand_still(ahead.state, but=seat)
            elif not _suppose_move(ahead, others[0], future, step):
                break
    except Stopped as stopped:
        problem = stopped.problem
        return problem if problem.verdict == Verdict.ILLEGAL and problem.line in lines else None
    except (Unseen, Unreadable):
        pass
    return None


def _suppose_move(ahead: Replay, seat: int, future: int, step: int) -> bool:
    """Each future takes another of the moves, so that where they are few, all are tried."""
    state = ahead.state
    moves = judge.legal_moves(state, [seat])
    if not moves:
        return False
    Random(step).shuffle(moves)
    _seat, offer, values = moves[future % len(moves)]
    if judge.is_undrawn(offer.kind, values) and not offer.kind.secret:
        values = judge.draw(state, seat, offer, values, Random(f"{future} {step}"))
    ahead.stepper.line = None
    return ahead.stepper.play(seat, offer, values) is None
