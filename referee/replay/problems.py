"""Why a replay stops, and what it warns of, as data. `explain` puts each into a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple

from referee.engine import flow
from referee.engine.flow import Awaited, awaited_moves
from referee.engine.state import State
from referee.engine.table import Foul, Offer
from referee.errors import Place, Unreadable
from referee.language.model.ruleset import MoveKind, Step, Supply
from referee.language.model.terms import PASS
from referee.language.model.types import Type
from referee.language.model.values import Message, Unknown, Value, unknowns_in
from referee.logs.entries import WrittenMove


class Verdict(StrEnum):
    LEGAL = "legal"
    ILLEGAL = "illegal"
    MISMATCH = "mismatch"
    UNREADABLE = "unreadable"
    UNDETERMINED = "undetermined"


class SupposedValue(NamedTuple):
    """One of the values that an unknown could have. It is `unshown` if the log went past its reveal."""

    unknown: Unknown
    value: Value
    unshown: bool = False


class Difference(NamedTuple):
    """A key whose value as `seen` in a position isn't the `replayed` one.

    `sure` is False if an unknown value might still match. `cause` says why no deal allows `seen`.
    """

    seat: int | None
    name: str
    key: str | None
    type: Type
    seen: Value
    replayed: Value
    sure: bool
    place: Place
    cause: Message | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Problem:
    """The one thing that keeps a log from being legal. `awaited` is who was to move, where that helps.

    Where every value of some unknowns leads to a problem, `example` has the values that lead to this one.
    """

    verdict: ClassVar[Verdict] = Verdict.ILLEGAL

    line: int | None
    rule: str | None = None
    move: WrittenMove | None = None
    place: Place | None = None
    awaited: Awaited | None = None
    example: Sequence[SupposedValue] = ()
    # Whether the move that is `awaited` may simply not have been noted, and a later line that may be it.
    may_be_unnoted: bool = False
    written_later: int | None = None

    @property
    def order(self) -> tuple[int, int]:
        """The line and column, for sorting problems into the order of the log."""
        return self.line or 0, self.move.column if self.move else 0


@dataclass(eq=False, repr=False)
class BrokenRule(Problem):
    """A foul: a rule refused an offered move. `wasnt_there` means that it names an unavailable value."""

    cause: Message
    wasnt_there: bool = False


class Turn(NamedTuple):
    """A player's move in a phase, at a `step` or not. If it was `filled` in, `move` called for that."""

    move: WrittenMove
    round: int
    phase: int
    seat: int | None
    step: Step | None = None
    filled: bool = False


@dataclass(eq=False, repr=False)
class OutOfPlace(Problem):
    """A move that fits nowhere in `round`. The other fields say why, as far as that can be told."""

    round: int
    # The turn that the move was for, if that is used up, and the written move that used it or went past it.
    gone: Turn | None = None
    instead: Turn | None = None
    # The phases where the move comes up, if play is past them all.
    passed_phases: Sequence[str] = ()
    # Whether the move may be meant to open the next round, for which other players aren't ready.
    opens_a_round: bool = False
    # The round whose `round:` line would have given it a place.
    missing_round: int | None = None
    hint: str | None = None
    # A list of the player's that the move needs, and that the starting position leaves out.
    omitted_list: str | None = None
    # The move's phase, if that isn't played in this round.
    skipped_phase: str | None = None

    @property
    def went_early(self) -> Turn | None:
        """Another player's move that didn't wait for this one, which was owed or was first in its phase."""
        gone, other = self.gone, self.instead
        is_needed = (
            gone and gone.step and (PASS not in gone.step.moves or (other and other.step is gone.step))
        )
        return other if is_needed and gone and other and other.seat != gone.seat else None


class AfterTheEnd(OutOfPlace):
    """A move that comes after the game ended in `round`."""


@dataclass(eq=False, repr=False)
class WrongRound(Problem):
    """A `round:` line that can't stand here: round `expected` comes next, or the game `ended` before it."""

    number: int
    expected: int | None = None
    ended: int | None = None
    # Whether a sheet has given this number to its set-up.
    is_set_up: bool = False
    # The move that began the round before its `round:` line.
    opened_by: Turn | None = None


@dataclass(eq=False, repr=False)
class Mismatch(Problem):
    """An `expect` that doesn't hold."""

    verdict = Verdict.MISMATCH
    differences: list[Difference]


class Unwritten(NamedTuple):
    """A player's move that the log goes past at `line`. `kind` is None if they have no line at all."""

    line: int | None
    round: int
    seat: int
    kind: MoveKind | None


class Unjudged(NamedTuple):
    """A rule that a written move couldn't be held to. With no rule, it can't be told if the move was due."""

    line: int | None
    kind: MoveKind
    rule: str | None


class Findings(NamedTuple):
    """How far a log with gaps was checked: through `rounds`, unless it was `stopped_at` a line."""

    rounds: int
    unwritten: Sequence[Unwritten]
    unjudged: Sequence[Unjudged]
    lacks_scores: bool
    stopped_at: int | None


@dataclass(eq=False, repr=False)
class ValuesMissing(Problem):
    """The verdict needs what the log lacks: moves, or values that a rule `looked` at or nobody showed."""

    verdict = Verdict.UNDETERMINED
    unknowns: list[Unknown]
    looked: bool = False
    findings: Findings | None = None


class ScoreMissing(ValuesMissing):
    """The game is over, and a score or the winner hangs on values that the log lacks."""


class TooEarly(Problem):
    """A move that was only being tried out, and that can't be judged until other players have moved."""

    verdict = Verdict.UNDETERMINED


@dataclass(eq=False, repr=False)
class SeveralPlayers(Problem):
    """A move without a name, which any of `seats` could have made."""

    verdict = Verdict.UNREADABLE
    seats: list[int]


@dataclass(eq=False, repr=False)
class ImpossiblePosition(Problem):
    """A position that the ruleset says can't exist."""

    verdict = Verdict.UNREADABLE
    cause: Message


@dataclass(eq=False, repr=False)
class UnreadableInput(Problem):
    """An entry can't be read, or the ruleset has a mistake."""

    verdict = Verdict.UNREADABLE
    error: Unreadable


class ProblemFound(Exception):
    """Carries a problem from where it is found up to `Stepper.attempt`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class NeededValue(NamedTuple):
    """An unknown value that is needed to play on, or to count a `score`."""

    unknown: Unknown
    score: bool = False


class IrrelevantValues(NamedTuple):
    """Values that make no difference to the result, with the `example` that was played in their place."""

    example: Sequence[SupposedValue]


WarningSubject = Message | Difference | list[Difference] | ImpossiblePosition | NeededValue | IrrelevantValues


class LogWarning(NamedTuple):
    """What a replay remarks on without stopping. It never changes the verdict.

    `about` is a Difference for a key that an `expect` couldn't compare, a list of them for the keys that
    a `fix` changed, or an ImpossiblePosition if a `fix` left the table impossible.
    """

    line: int | None
    rule: str | None
    about: WarningSubject


def broken_rule(move: WrittenMove, foul: Foul) -> BrokenRule:
    return BrokenRule(foul.message, foul.wasnt_there, line=move.line, rule=foul.rule, move=move)


def unreadable_input(error: Unreadable, line: int | None) -> UnreadableInput:
    return UnreadableInput(error, line=error.place.line if error.place else line, place=error.place)


def values_missing(
    state: State,
    line: int | None,
    unknowns: list[Unknown],
    move: WrittenMove | None = None,
    looked: bool = False,
) -> ValuesMissing:
    """Builds a ValuesMissing. `awaited` is set only if a reveal is due, as that would give the values."""
    reveals = any(is_reveal(offer) for seat in movers_now(state) for offer in flow.offers(state, seat))
    if looked and len(unknowns) == 1:
        unknowns = _with_its_list(state, unknowns[0])
    awaited = awaited_moves(state) if reveals else None
    return ValuesMissing(unknowns, looked, line=line, move=move, awaited=awaited)


def movers_now(state: State) -> list[int]:
    """Who can move, on a table that needn't be at a decision."""
    return [] if flow.next_transition(state) else flow.movers(state)


def is_reveal(offer: Offer) -> bool:
    return any(slot.supply is Supply.REVEALED for slot in offer.kind.slots)


def unknowns_to_reveal(state: State, seats: list[int]) -> list[Unknown]:
    """The unknown values that the players' next moves would reveal."""
    return [
        unknown
        for seat in seats
        for offer in flow.offers(state, seat)
        for slot in offer.kind.slots
        if slot.supply is Supply.REVEALED and not slot.needs
        for unknown in unknowns_in(state.run_or(None, slot.source, seat, offer.about))
    ]


def _with_its_list(state: State, unknown: Unknown) -> list[Unknown]:
    """The unknown and the others that a position left in its list, as knowing one alone wouldn't help."""
    for seat, field, holder in state.fields():
        if unknown.origin and unknown.origin[1:3] == (seat, field.name) and field.type.is_list:
            others = [one for one in unknowns_in(holder[field.index]) if one is not unknown]
            return [unknown, *(one for one in others if one.origin and one.origin[1:] == unknown.origin[1:])]
    return [unknown]
