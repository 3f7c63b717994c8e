"""Takes a replay's steps one at a time: the engine's own work, a written move, or one left out."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from typing import TypeVar

from referee.engine import flow, gaps, judge, sources
from referee.engine.flow import Transition
from referee.engine.forms import TooManyForms
from referee.engine.state import Setting, State
from referee.engine.table import Foul, MoveData, Offer, PossibleMove, Remark, RemarkKind, Values
from referee.engine.trace import Trace
from referee.errors import Mistake, RulesetError, Unreadable
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Supply
from referee.language.model.terms import PASS
from referee.language.model.types import Type
from referee.language.model.values import (
    Origin,
    Unknown,
    Unseen,
    Value,
    forgotten,
    is_known,
    replace_unknowns,
)
from referee.limits import IDLE_PHASES, LOG_STEPS, LOG_STEPS_A_MOVE, STEPS
from referee.logs.entries import WrittenMove
from referee.logs.notation.write import Writer
from referee.replay import events, problems
from referee.replay.events import Event, LeftOutAs, LeftOutMove, Notice
from referee.replay.problems import LogWarning, Problem, ProblemFound, Unjudged, Unwritten, WarningSubject

T = TypeVar("T")
E = TypeVar("E", bound=Event)
Observer = Callable[[Notice], object]

# The cost of one transition or move in the engine itself, in steps of the rules.
_STEPS_A_STEP = 200
_WITH_UNKNOWNS = (LeftOutAs.SECRET, LeftOutAs.UNWRITTEN)
_EVENT_FOR = {
    Transition.BEGIN: events.PhaseBegun,
    Transition.END: events.PhaseEnded,
    Transition.FIND_MOVERS: events.MoversFound,
}


class Recording(IntEnum):
    """How much a replay keeps. Each level has all that the ones before it have."""

    FAST = 0
    # A step that fails halfway is undone.
    ROLLBACK = 1
    # `history` has every step, with the rules that ran.
    TRACE = 2
    # Each step has a copy of the state after it.
    STATES = 3


class Stepper:
    """A table in play, with its warnings, history and budget. `line` is the current line of the log."""

    def __init__(self, setting: Setting, recording: Recording = Recording.FAST) -> None:
        self.setting = setting
        self.state = State(setting)
        self.trace: Trace | None = None
        self.observer: Observer | None = None
        self.history: list[Event] = []
        self.set_recording(recording)
        # `restore` copies the attributes below.
        self.line: int | None = None
        self.warnings: list[LogWarning] = []
        # Everything but warnings that the rules remarked on, with how often.
        self.remarks: dict[Remark, int] = {}
        # The round and phase of the last move.
        self.moved_in: tuple[int, int] | None = None
        self.secrets_filled = self.unknowns_made = self.steps_spent = 0
        # The moves that the log has gone past, the rules that its gaps keep from being checked, and
        # the lines with a `?` in a move.
        self.unwritten: tuple[Unwritten, ...] = ()
        self.unjudged: tuple[Unjudged, ...] = ()
        self.blanks: tuple[int | None, ...] = ()
        # Values that are supposed for future unknowns, by their serial numbers.
        self.assumed: dict[int, Value] = {}
        # Whether to play on through fouls, except one that names a value which wasn't there.
        self.forgives_fouls = False
        # The steps taken and the budget left since a line was last played.
        self._idle, self._fuel = 0, STEPS
        # The steps that the whole log may take, which grows with each move that it has.
        self._allowed = LOG_STEPS

    def restore(self, other: "Stepper") -> None:
        """Copies another stepper's state, but keeps this one's recording level, history and observer."""
        self._roll_back(other.state.copy())
        self.line, self.moved_in = other.line, other.moved_in
        self.warnings, self.remarks = list(other.warnings), dict(other.remarks)
        self.secrets_filled, self.unknowns_made = other.secrets_filled, other.unknowns_made
        self.assumed, self.forgives_fouls = dict(other.assumed), other.forgives_fouls
        self._idle, self._fuel, self._allowed = other._idle, other._fuel, other._allowed
        self.steps_spent, self.blanks = other.steps_spent, other.blanks
        self.unwritten, self.unjudged = other.unwritten, other.unjudged

    def copy(self) -> "Stepper":
        """An independent copy, with no history, trace or observer."""
        twin = Stepper(self.setting, min(self.recording, Recording.ROLLBACK))
        twin.restore(self)
        return twin

    def traced_copy(self) -> "Stepper":
        """A copy that shares the trace, so that a piece has the same number in both."""
        twin = self.copy()
        twin.recording, twin.trace = Recording.TRACE, self.trace
        twin.use(self.traced_table())
        return twin

    def set_recording(self, recording: Recording) -> None:
        """Sets how much is recorded, which can change between any two steps."""
        if (recording >= Recording.TRACE) != bool(self.trace):
            self.trace = Trace(self.setting.ruleset) if recording >= Recording.TRACE else None
            self.state.set_trace(self.trace)
        self.recording = recording

    def use(self, state: State) -> None:
        """Plays on this table from now on."""
        self.state = state
        if self.trace:
            state.set_trace(self.trace)

    def new_unknown(self, type_: Type, seat: int | None, name: str) -> Value:
        """Makes the next unknown value, unless one has been assumed in its place."""
        self.unknowns_made = serial = self.unknowns_made + 1
        if serial in self.assumed:
            return self.assumed[serial]
        return Unknown(type_, Origin(serial, seat, name, self.line, self.state.round))

    # ---- Taking steps

    def attempt(self, work: Callable[[], object]) -> Problem | None:
        """Calls `work`, and returns the problem that stopped it, or None.

        This is the one place where a foul, an unknown value and a ruleset's mistake each become a problem.
        """
        try:
            work()
        except ProblemFound as stopped:
            return stopped.problem
        except Unseen as unseen:
            return problems.values_missing(self.state, self.line, [unseen.unknown], looked=True)
        except Unreadable as error:
            return problems.unreadable_input(error, self.line)
        return None

    def gather(self, items: Iterable[T]) -> list[T]:
        """What some hypothetical play yields. A problem there only ends it."""
        found = list[T]()
        self.attempt(lambda: found.extend(items))
        return found

    def play_on(self, choose: Callable[[State], LeftOutMove | None] | None = None) -> Iterator[State]:
        """Plays on without a line, and yields the table before each step and after the last.

        A step is the engine's own work, or at a decision, the move that `choose` gives. The caller may
        make moves of its own at any table, or leave the loop there.
        """
        while True:
            yield self.state
            if transition := flow.next_transition(self.state):
                self.advance(transition)
            elif choose and (move := choose(self.state)):
                self.fill(move)
            else:
                return

    def advance(self, transition: Transition) -> None:
        """Makes the transition that `flow.next_transition` has given."""
        self._idle += 1
        if self._idle > IDLE_PHASES:
            raise flow.idle_error(self.state)
        state = self.state
        round_, phase, before = state.round, state.phase, state.copy() if self.recording else state
        doubts = state.doubts
        try:
            flow.advance(state, transition, self._fuel)
        except Exception:
            self._roll_back(before)
            raise
        self.steps_spent += _STEPS_A_STEP + self._fuel - state.fuel
        self._fuel = state.fuel
        if state.remarks:
            self.take_remarks()
        if self.trace or self.observer:
            event = _EVENT_FOR[transition](self.line, round_, state.ruleset.phases[phase].name)
            event.in_doubt = bool(doubts and state.doubts and state.doubts.given_up > doubts.given_up)
            event.skipped = transition is Transition.BEGIN and (state.round, state.phase) != (round_, phase)
            self.emit(event)

    def count_line(self) -> None:
        """Renews the budgets for a written move."""
        self._idle, self._fuel, self._allowed = 0, STEPS, self._allowed + LOG_STEPS_A_MOVE

    def play(self, seat: int, offer: Offer, values: Values) -> Foul | None:
        """Judges a written move, and carries it out unless it is a foul."""
        self.count_line()
        if self.observer:
            self.observer(events.AboutToJudge())
        return self._make_move(seat, offer, values, None)

    def fill(self, move: LeftOutMove) -> None:
        """Fills in a move that the log leaves out. Raises ProblemFound if that is a foul."""
        seat, why, offer, values = move
        if self.observer:
            self.observer(move)
        self._idle += 1
        if self._idle > IDLE_PHASES or self._fuel < 0:
            raise flow.idle_error(self.state)
        self.check_budget()
        self.secrets_filled += why is LeftOutAs.SECRET
        if why in (LeftOutAs.OPTIONAL, LeftOutAs.UNKNOWN):
            _pass_over(self.state, move)
            self.moved_in = self.state.round, self.state.phase
        elif foul := self._make_move(seat, offer, values, why):
            text = Writer(self.setting).move(offer.kind, values)
            written = WrittenMove(self.line or 0, 0, seat, text, [(offer.kind, values)])
            raise ProblemFound(problems.broken_rule(written, foul))

    def _make_move(self, seat: int, offer: Offer, values: Values, filled: LeftOutAs | None) -> Foul | None:
        state, secret = self.state, filled in _WITH_UNKNOWNS
        if not is_known(values):
            self.blanks += () if filled or offer.kind.secret or self.line in self.blanks else (self.line,)
            values = self._with_new_unknowns(seat, offer, values)
        before, self.moved_in = state.copy() if self.recording else state, (state.round, state.phase)
        try:
            # An implied move or a pass was found among the legal ones, and is judged only for the trace.
            foul = judge.judge(state, seat, offer, values) if not filled or secret or self.trace else None
            if foul is None or (self.forgives_fouls and not foul.wasnt_there):
                foul = None
                flow.apply(state, seat, offer, values)
        except Exception:
            self._roll_back(before)
            raise
        self.steps_spent += _STEPS_A_STEP + STEPS - state.fuel
        if filled:
            self._fuel -= STEPS - state.fuel
        if foul or secret:
            # A foul leaves no remarks. Nor is a secret move that was filled in reported as unchecked.
            state.remarks = [] if foul else [r for r in state.remarks if r.what is not RemarkKind.UNCHECKED]
        if state.remarks:
            self.take_remarks(None if filled else offer.kind)
        if self.trace or self.observer:
            event, move = events.Fouled if foul else events.Moved, MoveData(seat, offer.kind, values)
            told = event(self.line, state.round, state.current_phase.name, move, offer.rule, filled)
            told.in_doubt = bool(state.doubts and not filled)
            self.emit(told)
        return foul

    def _with_new_unknowns(self, seat: int, offer: Offer, values: Values) -> Values:
        """The move's values, with a numbered unknown for each `?`."""
        self.state.has_unknowns, whose = True, None if offer.kind.for_the_table else seat
        filled = []
        for slot, value in zip(offer.kind.slots, values, strict=True):
            is_one_blank = type(value) is list and [*map(type, value)] == [Unknown]
            if is_one_blank and slot.supply is Supply.RANDOM and slot.count:
                # One `?` stands for all that is drawn.
                value = sources.open_value(self.state, seat, offer, slot, values)
            numbered = partial(self.new_unknown, seat=whose, name=slot.name)
            filled.append(
                value if slot.supply is Supply.GIVEN else replace_unknowns(value, slot.type, numbered)
            )
        return sources.fill_reveal(self.state, seat, offer, tuple(filled))

    def _roll_back(self, before: State) -> None:
        """Goes back to an earlier table, and drops the rules that were traced since the last event."""
        self.use(before)
        if self.trace:
            self.trace.take()

    def check_budget(self) -> None:
        """Raises RulesetError if the rules have done too much work for a log of this length."""
        if self.state.steps_given - self.state.fuel > self._allowed:
            message = _(
                "the rules have taken more than the limit of {limit:,} steps for a log of this length"
            ).format(limit=self._allowed)
            raise RulesetError([Mistake(message, self.state.current_phase.place)])

    # ---- Recording

    def event(self, kind: type[E]) -> E:
        """Makes an event at this line and table, for `emit`."""
        return kind(self.line, self.state.round, self.state.phase_name)

    def emit(self, event: Event) -> None:
        """Sends an event to the observer. If tracing, adds it to the history with its firings."""
        if self.trace:
            event.firings = self.trace.take()
            if self.recording >= Recording.STATES:
                event.state = self.traced_table()
            self.history.append(event)
        if self.observer:
            self.observer(event)

    def traced_table(self) -> State:
        """A copy of the table, whose pieces have their numbers in the trace."""
        table = self.state.copy()
        if self.trace:
            table.trace = self.trace
            self.trace.share_piece_numbers(self.state.pieces(), table.pieces())
        return table

    def warn(self, about: WarningSubject, rule: str | None = None, line: int | None = None) -> None:
        self.warnings.append(LogWarning(line or self.line, rule, about))

    def take_remarks(self, written: MoveKind | None = None) -> None:
        """Moves what the rules have remarked on from the table to `warnings`, `unjudged` and `remarks`."""
        for remark in self.state.remarks:
            if remark.what is RemarkKind.UNJUDGED:
                self.unjudged += (Unjudged(self.line, written, remark.rule),) if written else ()
            elif remark.message:
                self.warn(remark.message, remark.rule)
            else:
                self.remarks[remark] = self.remarks.get(remark, 0) + 1
        self.state.remarks = []


def _pass_over(state: State, move: LeftOutMove) -> None:
    """Takes a player past a move that they needn't make, or of which nothing is known."""
    seat, step = move.seat, move.offer.step
    if move.why is LeftOutAs.UNKNOWN and step:
        gaps.may_make(past_a_gap(state), PossibleMove(seat, step.moves, state.round, state.phase, step))
    if step:
        flow.skip(state, seat)
    else:
        gaps.doubt_owed(past_a_gap(state), [seat])


def past_a_gap(state: State) -> State:
    """The table, to forget things on. If it is whole, raises Unseen to have the line replayed."""
    if not state.doubts:
        raise Unseen(forgotten(Unknown()))
    return state


# ---- What a log may leave out


def find_left_out_move(state: State, seat: int, secrets: bool, reveals: bool = False) -> LeftOutMove | None:
    """A move to fill in for a player: a skipped optional step, a pass, or a secret or implied move.

    With `reveals`, every move that shows a value counts as implied.
    """
    offers, run = flow.offers(state, seat), partial(state.run_or, False) if state.doubts else state.run
    for offer in offers:
        if offer.step and offer.step.optional and run(offer.step.optional, seat):
            return LeftOutMove(seat, LeftOutAs.OPTIONAL, offer)
        if offer.kind.name == PASS and judge.legal_values(state, seat, offer):
            return LeftOutMove(seat, LeftOutAs.PASS, offer)
    for offer in offers:
        # Choosing between kinds of move is a real move, whatever else is secret or implied about it.
        if len(offer.owed_move.choices if offer.owed_move else offers) > 1:
            continue
        if offer.kind.secret and secrets:
            values = tuple(sources.open_value(state, seat, offer, slot) for slot in offer.kind.slots)
            return LeftOutMove(seat, LeftOutAs.SECRET, offer, values)
        if offer.kind.implied or (reveals and problems.is_reveal(offer)):
            answers = _some_ways(state, seat, offer, most=2)
            if len(answers) == 1 and is_known(answers[0]):
                return LeftOutMove(seat, LeftOutAs.IMPLIED, offer, answers[0])
    return None


def left_out_moves(state: State, seats: Iterable[int], secrets: bool) -> Iterator[LeftOutMove]:
    """Lazily yields the move that may be filled in for each of these players who has one."""
    return filter(None, (find_left_out_move(state, seat, secrets) for seat in seats))


def forced_pass(state: State, seat: int) -> LeftOutMove | None:
    """The pass, where it is the player's only legal move."""
    offers = flow.offers(state, seat)
    if all(offer.kind.name != PASS for offer in offers):
        return None
    possible = [offer for offer in offers if _some_ways(state, seat, offer, most=1)]
    only_pass = [offer.kind.name for offer in possible] == [PASS]
    return LeftOutMove(seat, LeftOutAs.PASS, possible[0]) if only_pass else None


def _some_ways(state: State, seat: int, offer: Offer, most: int) -> list[Values]:
    """Up to `most` legal forms of a move. If there are too many to list, returns `most` placeholders."""
    try:
        return judge.legal_values(state, seat, offer, most=most)
    except TooManyForms:
        return [()] * most
    except Unseen:
        if not state.doubts:
            raise
        return [()] * most
