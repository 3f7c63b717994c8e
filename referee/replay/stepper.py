"""The table that a replay plays on: each step of the engine, and what it leaves on record."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Self

from referee.engine import flow, judge
from referee.engine.flow import Offer, Work
from referee.engine.judge import Foul
from referee.engine.state import Move, Remark, RemarkKind, Setting, State, Values
from referee.engine.trace import Firing, Trace
from referee.errors import RulesetError
from referee.limits import IDLE_PHASES, STEPS
from referee.model.ruleset import GIVEN
from referee.model.types import Type
from referee.model.values import Origin, Unknown, Unseen, Value, is_known, replace_unknowns
from referee.notation.write import Writer
from referee.replay.filling import Filling


class Care(IntEnum):
    """How much a replay keeps. Each level has all that the ones before it have."""

    FAST = 0
    # A step that fails halfway is undone.
    WHOLE = 1
    # `history` has every step, with the rules that ran.
    TRACE = 2
    # Each step has a copy of the state after it.
    STATES = 3


@dataclass
class Event:
    """One step of a replay, in the round and phase where it began.

    `what` is "move", "begin" or "end" (of a phase), "sort out" (who moves), "foul", "start", "fix", "expect",
    "round", "note" or "score" (the last). `filled` says why the referee filled a move in.
    `line` is the line that led to it.
    `state` is for looking at: its pieces have the numbers that they have in the firings.
    """

    what: str
    line: int | None
    round: int
    phase: str
    move: Move | None = None
    rule: str | None = None
    filled: str | None = None
    text: str = ""
    firings: list[Firing] = field(default_factory=list)
    state: State | None = None


class Caution(NamedTuple):
    line: int | None
    rule: str | None
    message: str


class Table:
    """`assume` gives values for unknowns by their serial numbers, to try what a log leaves open."""

    def __init__(self, setting: Setting, care: Care, assume: Mapping[int, Value] | None) -> None:
        self.setting = setting
        self.care = care
        self.assume = assume or {}
        self.state = State(setting)
        self.trace = Trace(setting.ruleset) if care >= Care.TRACE else None
        self.history: list[Event] = []
        self.warnings: list[Caution] = []
        # Everything but warnings that the rules remarked on, with how often.
        self.remarks: dict[Remark, int] = {}
        self.secrets_filled = 0
        self.line: int | None = None
        self._unknowns = 0
        # The steps taken and the budget left since a line was last played.
        self._idle, self._fuel = 0, STEPS

    def copy(self) -> Self:
        """A twin to play on by itself. It keeps no history."""
        twin = copy.copy(self)
        twin.state, twin.care, twin.trace, twin.history = (
            self.state.copy(),
            min(self.care, Care.WHOLE),
            None,
            [],
        )
        twin.warnings, twin.remarks = list(self.warnings), dict(self.remarks)
        return twin

    def use(self, state: State) -> None:
        self.state = state
        if self.trace:
            state.watch(self.trace)

    def unknown(self, type_: Type, seat: int | None, name: str) -> Value:
        self._unknowns += 1
        if self._unknowns in self.assume:
            return self.assume[self._unknowns]
        return Unknown(type_, Origin(self._unknowns, seat, name, self.line, self.state.round))

    def advance(self, work: Work) -> None:
        self._idle += 1
        if self._idle > IDLE_PHASES:
            raise flow.idling(self.state)
        if not self.care:
            flow.advance(self.state, work, self._fuel)
        else:
            before = self.state.copy()
            try:
                flow.advance(self.state, work, self._fuel)
            except (Unseen, RulesetError):
                self._undo(before)
                raise
            self.record(Event(work.value, self.line, before.round, before.phase_name))
        self._fuel = self.state.fuel
        if self.state.remarks:
            self.take_remarks()

    def play(self, seat: int, offer: Offer, values: Values, filled: str | None = None) -> Foul | None:
        state, kind = self.state, offer.kind
        if not filled:
            self._idle, self._fuel = 0, STEPS
        if not is_known(values):
            values = tuple(
                replace_unknowns(value, slot.type, lambda type_: self.unknown(type_, seat, slot.name))  # noqa: B023
                if slot.filled is not GIVEN
                else value
                for slot, value in zip(kind.slots, values, strict=True)
            )
            values = judge.informed(state, seat, offer, values)
        before = state.copy() if self.care else state
        try:
            # An implied move or a pass was found among the legal ones.
            foul = (
                judge.judge(state, seat, offer, values) if filled in (None, "secret") or self.trace else None
            )
            if foul is None:
                flow.apply(state, seat, offer, values)
        except (Unseen, RulesetError):
            self._undo(before)
            raise
        if filled:
            self._fuel -= STEPS - state.fuel
        if self.trace:
            move = Move(seat, kind, values)
            self.record(
                Event(
                    "foul" if foul else "move",
                    self.line,
                    before.round,
                    before.phase_name,
                    move,
                    offer.rule,
                    filled,
                )
            )
        if filled == "secret" or foul:
            # That nothing can be checked of a move that nobody wrote down goes without saying.
            state.remarks = [
                remark for remark in state.remarks if remark.what is not RemarkKind.UNCHECKED and not foul
            ]
        if state.remarks:
            self.take_remarks()
        return foul

    def fill(self, seat: int, filling: Filling) -> Foul | None:
        self._idle += 1
        if self._idle > IDLE_PHASES or self._fuel < 0:
            raise flow.idling(self.state)
        if filling.why != "optional":
            self.secrets_filled += filling.why == "secret"
            return self.play(seat, filling.offer, filling.values, filling.why)
        flow.skip(self.state, seat)
        return None

    def _undo(self, before: State) -> None:
        self.use(before)
        if self.trace:
            self.trace.take()

    def record(self, event: Event) -> None:
        if self.trace:
            event.firings = self.trace.take()
            if self.care >= Care.STATES:
                event.state = self.state.copy()
                event.state.trace = self.trace
                self.trace.same_pieces(self.state.pieces(), event.state.pieces())
            self.history.append(event)

    def mark(self, what: str, line: int | None, text: str = "") -> None:
        if self.trace:
            self.record(Event(what, line, self.state.round, self.state.phase_name, text=text))

    def take_remarks(self) -> None:
        for remark in self.state.remarks:
            if remark.message:
                self.warnings.append(
                    Caution(self.line, remark.rule, Writer(self.setting).message(remark.message))
                )
            else:
                self.remarks[remark] = self.remarks.get(remark, 0) + 1
        self.state.remarks = []
