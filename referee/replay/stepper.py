"""Takes one step of the engine at a time for a replay, and tells of each."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import TypeVar

from referee.engine import flow, judge, supply
from referee.engine.flow import Foul, Offer, Work
from referee.engine.state import MoveData, Remark, RemarkKind, Setting, State, Values
from referee.engine.trace import Trace
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import GIVEN
from referee.language.model.types import Type
from referee.language.model.values import Origin, Unknown, Unseen, Value, is_known, replace_unknowns
from referee.limits import IDLE_PHASES, LOG_STEPS, LOG_STEPS_A_MOVE, STEPS
from referee.replay.events import FOR_WORK, Deciding, Event, Fouled, Moved, News
from referee.replay.filling import Filling, LeftOutAs
from referee.replay.problems import LogWarning, Warned


class Recording(IntEnum):
    """How much a replay keeps. Each level has all that the ones before it have."""

    FAST = 0
    # A step that fails halfway is undone.
    ROLLBACK = 1
    # `history` has every step, with the rules that ran.
    TRACE = 2
    # Each step has a copy of the state after it.
    STATES = 3


E = TypeVar("E", bound=Event)
Observer = Callable[[News], None]
# What the engine's own work is worth, in steps of the rules.
_STEPS_A_STEP = 200
_SECRET, _OPTIONAL = LeftOutAs.SECRET, LeftOutAs.OPTIONAL


class Stepper:
    """`line` is the log's line in play. `assume` gives values for unknowns by their serial numbers.

    If `forgiving`, it plays on through a foul, unless that names a value which wasn't there.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.state = State(setting)
        self.care = Recording.FAST
        self.trace: Trace | None = None
        self.observer: Observer | None = None
        self.assume: Mapping[int, Value] = {}
        self.history: list[Event] = []
        self.warnings: list[LogWarning] = []
        # Everything but warnings that the rules remarked on, with how often.
        self.remarks: dict[Remark, int] = {}
        self.forgiving = False
        # The round and phase of the last move.
        self.moved_in: tuple[int, int] | None = None
        self.secrets_filled = 0
        self.line: int | None = None
        # How many unknowns have come in, and how many of the rules' steps have been taken.
        self.unknowns = self.spent = 0
        # The steps taken and the budget left since a line was last played.
        self._idle, self._fuel = 0, STEPS
        # The steps that the whole log may take, which grows with each move that it has.
        self._allowed = LOG_STEPS

    def copy(self) -> "Stepper":
        """A twin with no history, trace or observer."""
        twin = Stepper.__new__(Stepper)
        vars(twin).update(vars(self))
        twin.state, twin.care = self.state.copy(), min(self.care, Recording.ROLLBACK)
        twin.trace, twin.observer, twin.history = None, None, []
        twin.warnings, twin.remarks = list(self.warnings), dict(self.remarks)
        return twin

    def go_back(self, earlier: "Stepper", told: int) -> None:
        """To where a twin stands, which is when so many events had been told."""
        kept = {"care": self.care, "trace": self.trace, "history": self.history[:told]}
        vars(self).update(
            vars(earlier), warnings=list(earlier.warnings), remarks=dict(earlier.remarks), **kept
        )
        self._undo(earlier.state)

    def take_care(self, care: Recording) -> None:
        """It can be changed between any two steps."""
        if (care >= Recording.TRACE) != bool(self.trace):
            self.trace = Trace(self.setting.ruleset) if care >= Recording.TRACE else None
            self.state.watch(self.trace)
        self.care = care

    def use(self, state: State) -> None:
        self.state = state
        if self.trace:
            state.watch(self.trace)

    def unknown(self, type_: Type, seat: int | None, name: str) -> Value:
        self.unknowns += 1
        if self.unknowns in self.assume:
            return self.assume[self.unknowns]
        return Unknown(type_, Origin(self.unknowns, seat, name, self.line, self.state.round))

    def keep_to_budget(self) -> None:
        if self.state.given - self.state.fuel > self._allowed:
            message = _(
                "the rules have taken more than the limit of {limit:,} steps for a log of this length"
            ).format(limit=self._allowed)
            raise RulesetError([Mistake(message, self.state.current.place)])

    def advance(self, work: Work) -> None:
        self._idle += 1
        if self._idle > IDLE_PHASES:
            raise flow.idling(self.state)
        state = self.state
        round_, phase, before = state.round, state.phase, state.copy() if self.care else state
        try:
            flow.advance(state, work, self._fuel)
        except (Unseen, RulesetError):
            self._undo(before)
            raise
        self.spent += _STEPS_A_STEP + self._fuel - state.fuel
        self._fuel = state.fuel
        if state.remarks:
            self.take_remarks()
        if self.trace or self.observer:
            self.tell(FOR_WORK[work](self.line, round_, self.setting.ruleset.phases[phase].name))

    def play(self, seat: int, offer: Offer, values: Values, filled: LeftOutAs | None = None) -> Foul | None:
        """Judges a move, and carries it out unless it is a foul."""
        state, kind = self.state, offer.kind
        if not filled:
            self._idle, self._fuel, self._allowed = 0, STEPS, self._allowed + LOG_STEPS_A_MOVE
            if self.observer:
                self.observer(Deciding(seat, None))
        if not is_known(values):
            state.has_unknowns, whose = True, None if kind.nobodys else seat
            values = tuple(
                replace_unknowns(value, slot.type, lambda type_: self.unknown(type_, whose, slot.name))  # noqa: B023
                if slot.supply is not GIVEN
                else value
                for slot, value in zip(kind.slots, values, strict=True)
            )
            values = supply.informed(state, seat, offer, values)
        before, self.moved_in = state.copy() if self.care else state, (state.round, state.phase)
        try:
            # An implied move or a pass was found among the legal ones.
            foul = (
                judge.judge(state, seat, offer, values)
                if not filled or filled is _SECRET or self.trace
                else None
            )
            if foul and self.forgiving and not foul.wasnt_there:
                foul = None
            if foul is None:
                flow.apply(state, seat, offer, values)
        except (Unseen, RulesetError):
            self._undo(before)
            raise
        self.spent += _STEPS_A_STEP + STEPS - state.fuel
        if filled:
            self._fuel -= STEPS - state.fuel
        if foul or filled is _SECRET:
            # A foul leaves no remarks. Nor is a secret move that was filled in reported as unchecked.
            state.remarks = [] if foul else [r for r in state.remarks if r.what is not RemarkKind.UNCHECKED]
        if state.remarks:
            self.take_remarks()
        if self.trace or self.observer:
            event, move = Fouled if foul else Moved, MoveData(seat, kind, values)
            self.tell(event(self.line, state.round, state.current.name, move, offer.rule, filled))
        return foul

    def fill(self, seat: int, filling: Filling) -> Foul | None:
        if self.observer:
            self.observer(Deciding(seat, filling))
        self._idle += 1
        if self._idle > IDLE_PHASES or self._fuel < 0:
            raise flow.idling(self.state)
        self.keep_to_budget()
        if filling.why is _OPTIONAL:
            flow.skip(self.state, seat)
            self.moved_in = self.state.round, self.state.phase
            return None
        self.secrets_filled += filling.why is _SECRET
        return self.play(seat, filling.offer, filling.values, filling.why)

    def _undo(self, before: State) -> None:
        self.use(before)
        if self.trace:
            self.trace.take()

    def event(self, form: type[E]) -> E:
        """An event at this line and table, yet to be told."""
        return form(self.line, self.state.round, self.state.phase_name)

    def kept_table(self) -> State:
        """A copy of the table, whose pieces have their numbers in the trace."""
        table = self.state.copy()
        if self.trace:
            table.trace = self.trace
            self.trace.same_pieces(self.state.pieces(), table.pieces())
        return table

    def tell(self, event: Event) -> None:
        if self.trace:
            event.firings = self.trace.take()
            if self.care >= Recording.STATES:
                event.state = self.kept_table()
            self.history.append(event)
        if self.observer:
            self.observer(event)

    def warn(
        self,
        about: Warned,
        rule: str | None = None,
        line: int | None = None,
    ) -> None:
        self.warnings.append(LogWarning(line or self.line, rule, about))

    def take_remarks(self) -> None:
        for remark in self.state.remarks:
            if remark.message:
                self.warn(remark.message, remark.rule)
            else:
                self.remarks[remark] = self.remarks.get(remark, 0) + 1
        self.state.remarks = []
