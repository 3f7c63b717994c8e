"""A compiled ruleset: plain data, the names of its compiled functions, and its checked tree."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from referee.errors import Mistake, Place, suggest
from referee.i18n import _
from referee.language.model.blame import OwnLines
from referee.language.model.grid import Grid
from referee.language.model.terms import Function, Home, Icon, Lifetime, Note, Standing, Uses
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Value

if TYPE_CHECKING:
    from referee.language.model.tree import Tree


class Supply(Enum):
    """Where a move's value comes from. A GIVEN value follows from the arguments of the `ask`."""

    CHOSEN = auto()
    RANDOM = auto()
    REVEALED = auto()
    GIVEN = auto()


@dataclass(repr=False)
class Rule:
    """A named rule. It `reads` some state, and names some `options`. Its logic is in the ruleset's tree.

    `speaks` is true if its own sayings cover all its effects. `changed_by` names the exceptions to it,
    and the rules that adjust a value which it uses. `emptied` is true if it has no logic, but replaced a
    rule that had some.
    """

    name: str
    sentence: str
    standing: Standing
    place: Place
    home: Home
    notes: list[Note] = field(default_factory=list)
    reads: frozenset[str] = frozenset()
    options: tuple[str, ...] = ()
    # What each of its `require` lines uses, by the line's id. A foul is then explained without the tree.
    requirements: dict[int, Uses] = field(default_factory=dict)
    can_break: bool = False
    has_when: bool = False
    speaks: bool = False
    is_exception: bool = False
    changed_by: tuple[str, ...] = ()
    # The variants that have added lines to it.
    added_to_by: tuple[str, ...] = ()
    emptied: bool = False


@dataclass(repr=False)
class Kind:
    """An enumeration declared by `kind`. `values[column][member]` holds its table."""

    name: str
    members: list[str] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    also: dict[str, list[str]] = field(default_factory=dict)
    columns: dict[str, Type] = field(default_factory=dict)
    values: dict[str, dict[str | None, Value]] = field(default_factory=dict)
    assumed: set[tuple[str, str]] = field(default_factory=set)

    def has_assumed(self, column: str) -> bool:
        """Whether any value in the column is marked as assumed."""
        return any(name == column for name, _member in self.assumed)


class LookupTable(NamedTuple):
    name: str
    keys: list[Type]
    type: Type
    rows: dict[Value, Value]


@dataclass(repr=False)
class Field:
    """A field of a piece, a player or the game. `noted` marks bookkeeping, and says how long it is kept.

    For a list with named `places`, `gaps` has the indexes of the fields that record which are emptied.
    `is_remainder` is true of a list whose initial value has the form `A without B`.
    """

    name: str
    type: Type
    index: int
    initial: Function | None = None
    left_out: Function | None = None
    visible_if: Function | None = None
    noted: Lifetime | None = None
    ordered: bool = False
    places: tuple[str, ...] = ()
    gaps: tuple[int, ...] = ()
    is_remainder: bool = False


class Pile(NamedTuple):
    """One pile of a deck. It starts with `size` cards, out of those that the function `among` gives."""

    size: int
    among: Function


@dataclass(repr=False)
class Deck:
    """A deck: the cards of the `box` not `in_play` or discarded. It is enforced only if `listed`.

    `reshuffle` is the rule that brings the discards back. In `piles`, None marks the pile with the rest.
    `taken` is the field that records the cards drawn from each pile.
    """

    name: str
    type: Type
    box: Function
    in_play: Function
    listed: bool
    rule: str
    discards: Field | None = None
    reshuffle: str | None = None
    piles: dict[str, Pile | None] = field(default_factory=dict)
    taken: Field | None = None


@dataclass(repr=False)
class Piece:
    """A type of piece.

    `make` takes every field, MISSING for a default. `check` gives a Message if a piece can't exist.
    """

    name: str
    make: Function
    fields: list[Field] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    check: Function | None = None
    changeable: bool = False
    # The routines of its `spoken` lines, each of which may give the piece's name for use in a sentence.
    spoken: list[Function] = field(default_factory=list)

    def part(self, name: str) -> Field:
        return next(part for part in self.fields if part.name == name)

    def is_written(self, part: Field) -> bool:
        """Whether one of the piece's written forms has a gap for the part."""
        return any(f"{{{part.name}}}" in form for form in self.forms)


class Option(NamedTuple):
    name: str
    type: Type
    default: Function
    per_player: bool
    sentence: str


class Ruling(NamedTuple):
    name: str
    sentence: str
    readings: dict[str, str]
    default: str
    place: Place


@dataclass(repr=False)
class Slot:
    """A {gap} in a move's notation. Its value must come from its `source`, unless that is only `guessed`.

    `rule` is cited for a value from elsewhere. A random value may come from a `deck`, or one `pile` of it.
    `source` and `count` are passed all the move's values; `needs` has the indexes of those that they read.
    """

    name: str
    type: Type
    optional: bool = False
    supply: Supply = Supply.CHOSEN
    source: Function | None = None
    count: Function | None = None
    guessed: bool = False
    repeats: bool = False
    ordered: bool = True
    rule: str | None = None
    deck: str | None = None
    pile: Function | None = None
    needs: tuple[int, ...] = ()


@dataclass(repr=False)
class MoveKind:
    """A kind of move. `check` gives the first rule that a move breaks, and `apply` carries a move out.

    `owed` gives a Message if the move can't be owed, with the given arguments, in the current position.
    """

    name: str
    notation: str
    slots: list[Slot]
    about: list[Type] = field(default_factory=list)
    secret: bool = False
    implied: bool = False
    rule: str | None = None
    place: Place | None = None
    check: Function | None = None
    apply: Function | None = None
    owed: Function | None = None
    # Checks only the `require` lines that read nothing of the table.
    check_anywhere: Function | None = None
    any_time: bool = False
    drops_out: bool = False
    # Whether the move is made once for the whole table, by any player.
    for_the_table: bool = False
    # Whether any value has a source or is a player, and so depends on the state.
    has_sources: bool = False
    # Whether any value has a source that is enforced on logs, or is drawn from one of a deck's piles.
    tracked: bool = False
    # The indexes of the random slots.
    random_slots: tuple[int, ...] = ()
    # Whether any value depends on another.
    dependent: bool = False
    # Whether any value is drawn from a deck that keeps track of its cards.
    uses_a_deck: bool = False
    # The routines of its `spoken` lines (what a player who owes it must do) and `asked` lines (prompts).
    spoken: list[Function] = field(default_factory=list)
    asked: list[Function] = field(default_factory=list)

    @cached_property
    def given_slots(self) -> list[tuple[int, Slot]]:
        """The slots that say what an owed move is about, with their indexes."""
        return [(at, slot) for at, slot in enumerate(self.slots) if slot.supply is Supply.GIVEN]

    @cached_property
    def sourced_slots(self) -> list[tuple[int, Slot]]:
        """The other slots that have a source or name a player. Those that depend on others come last."""
        slots = sorted(enumerate(self.slots), key=lambda pair: len(pair[1].needs))
        own = [(at, slot) for at, slot in slots if slot.supply is not Supply.GIVEN]
        return [(at, slot) for at, slot in own if slot.source or slot.type.name == PLAYER.name]


class Step(NamedTuple):
    """One `must` or `may` step of a phase. If `guard` is false, the player jumps to step `skip_to`."""

    moves: tuple[str, ...]
    rule: str | None
    guard: Function | None
    skip_to: int
    optional: Function | None
    hint: str | None
    repeats: bool


class Reaction(NamedTuple):
    """A rule that runs automatically: for each player if it refers to the player, and otherwise once."""

    function: Function
    per_player: bool


@dataclass(repr=False)
class Phase:
    """A part of a round. `offers` is every move that can come up in it, asked for or not.

    `keeps_order` is true if nothing in the phase can change who goes `first`. It is skipped if `guard` fails.
    `can_restart` is true if its `at the start` rules only reset bookkeeping, and so can safely run twice.
    A phase with `once` set is played in turn, with the first player acting for the whole table.
    """

    name: str
    place: Place
    in_turn: bool
    once: bool = False
    guard: Function | None = None
    # The phase whose rules and steps it shares.
    again: str | None = None
    first: Function | None = None
    start: list[Reaction] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    end: list[Reaction] = field(default_factory=list)
    offers: frozenset[str] = frozenset()
    keeps_order: bool = True
    can_restart: bool = True


class Moment(NamedTuple):
    """A point in a round: the index of a phase, and whether that phase has begun."""

    phase: int
    begun: bool


class EndTest(NamedTuple):
    """How to test a position against a game-ending rule. `holds` is None if the table can't decide it.

    `phase` is the rule's phase, if any. `settled` maps each moment at which it can't hold in a running game
    to the rounds since it was tested. It must hold for every player if `for_all`, and otherwise for one.
    """

    rule: str
    holds: Function | None
    phase: int | None = None
    settled: Mapping[Moment, int] = {}
    from_round: int = 1
    for_all: bool = False


class Rank(NamedTuple):
    """A number that players are ranked by."""

    label: str
    highest: bool
    function: Function


class Winning(NamedTuple):
    """Who wins: of the `eligible` players, the first by `ranks`. A tie is `shared`, or else drawn."""

    rule: str
    eligible: Function
    ranks: list[Rank]
    shared: bool


class Teams(NamedTuple):
    """How teams form: by `size`, or `by` a shared value. With neither, all win or lose together."""

    size: int | None = None
    by: Function | None = None


class Phrase(NamedTuple):
    """The opening of a question, or a `given` that may follow it. `kind.apply` sets up the table.

    If `per_player` is set, each use of the phrase applies to the next player.
    """

    kind: MoveKind
    forms: list[str]
    per_player: bool = False


class Stop(StrEnum):
    """How far a question is played: until a phase has begun or ended, or to the final score."""

    START = "start"
    END = "end"
    SCORE = "score"


@dataclass(repr=False)
class Question:
    """A question for `ask`. Play starts in the phase `start`, with the first player's `move` if any.

    The functions in `values` (the move's values) and in `answers` take the opening's values as arguments.
    """

    name: str
    opening: Phrase
    start: int
    givens: list[Phrase] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    players: list[str] = field(default_factory=list)
    move: str | None = None
    values: list[Function] = field(default_factory=list)
    stop: Stop | None = None
    stop_in: int = 0
    answers: list[Function] = field(default_factory=list)


class Writes(NamedTuple):
    """What some lines may do. Each field and each move asked for comes with whether it may be anybody's.

    `parts` are the parts of pieces that may be set. `ending` is a rule that may end the game.
    """

    fields: frozenset[tuple[str, bool]] = frozenset()
    parts: frozenset[str] = frozenset()
    asks: frozenset[tuple[str, bool]] = frozenset()
    ending: str | None = None
    drops_out: bool = False


class LegalFormFinders(NamedTuple):
    """The compiled functions that find a move's legal forms. Each takes the move's `about` values first.

    `first` takes forms, and gives the first that is legal or depends on an unknown. `every` takes each slot's
    choices, and gives all legal forms. `sizes` maps a list slot's index to a test of the list's length.
    """

    first: Function
    every: Function | None
    sizes: dict[int, Function]


class Program(NamedTuple):
    """Marshalled Python code, with the ruleset's place and rule for each line, and `finders` by move."""

    code: bytes
    constants: dict[str, Value]
    lines: list[tuple[Place | None, str | None]]
    finders: Mapping[str, LegalFormFinders] = {}


class RulesetWarning(NamedTuple):
    """A warning for an author. It is cached with the ruleset, so it is put into words only when it is shown.

    `choices` has the valid alternatives to `values["word"]`, for a suggestion.
    """

    message: str
    values: dict[str, str]
    place: Place
    choices: tuple[str, ...] = ()

    def translated(self) -> Mistake:
        text = _(self.message).format(**self.values)
        if self.choices:
            listed = _("; it can be: {words}").format(words=_(", ").join(self.choices))
            text += suggest(self.values["word"], self.choices) or listed
        return Mistake(text, self.place)


@dataclass(repr=False)
class Ruleset:
    """A compiled game with its variants. It is cached, so it holds no text in the reader's language."""

    name: str = ""
    title: str = ""
    notes: list[Note] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    own_lines: OwnLines = OwnLines()
    players: tuple[int, int] = (2, 2)
    teams: Teams | None = None
    options: dict[str, Option] = field(default_factory=dict)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    grid: Grid | None = None
    landmarks: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    tables: dict[str, LookupTable] = field(default_factory=dict)
    pieces: dict[str, Piece] = field(default_factory=dict)
    game_fields: dict[str, Field] = field(default_factory=dict)
    player_fields: dict[str, Field] = field(default_factory=dict)
    decks: dict[str, Deck] = field(default_factory=dict)
    moves: dict[str, MoveKind] = field(default_factory=dict)
    phases: list[Phase] = field(default_factory=list)
    # The index of the phase that opens a round. Those before it are the set-up.
    first_phase: int = 0
    after_move: list[Reaction] = field(default_factory=list)
    after_round: list[Reaction] = field(default_factory=list)
    # The rules about positions: those that always hold, and those that only say what play can't reach.
    positions: list[Reaction] = field(default_factory=list)
    inferred_positions: list[Reaction] = field(default_factory=list)
    scoring: list[Function] = field(default_factory=list)
    winning: Winning | None = None
    # The ruleset's measure of how well a player is doing, if it has one. Only simulated players use it.
    aim: Rank | None = None
    picture: list[Reaction] = field(default_factory=list)
    icons: dict[str, Icon] = field(default_factory=dict)
    fields_in_picture: frozenset[str] = frozenset()
    rules: dict[str, Rule] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    spoken_cells: dict[str, str] = field(default_factory=dict)
    # The rules that end the game, and those that drop a player out, which ends it if nobody is left.
    endings: list[str] = field(default_factory=list)
    exits: list[str] = field(default_factory=list)
    end_tests: list[EndTest] = field(default_factory=list)
    # Whether a rule or an initial value uses `unknown`, so that the rules themselves can create unknowns.
    makes_unknowns: bool = False
    stand_ins: dict[str, str] = field(default_factory=dict)
    # Warnings about unused declarations, and (pitfalls) about lines that are probably not what was meant.
    stored_warnings: list[RulesetWarning] = field(default_factory=list)
    stored_pitfalls: list[RulesetWarning] = field(default_factory=list)
    # Every text that a translation should cover, as (context, text); and the translations, by language.
    texts: dict[tuple[str, str], Place | None] = field(default_factory=dict)
    translations: dict[str, dict[tuple[str, str], str]] = field(default_factory=dict)
    fast: Program = Program(b"", {}, [])
    traced: Program = Program(b"", {}, [])
    packed_tree: bytes = b""

    @cached_property
    def tree(self) -> "Tree":
        """The checked tree. It is unpacked on first use, since checking a legal log needs none of it."""
        tree: Tree = pickle.loads(self.packed_tree)
        return tree

    @property
    def warnings(self) -> list[Mistake]:
        return [warning.translated() for warning in self.stored_warnings]

    @property
    def pitfalls(self) -> list[Mistake]:
        return [warning.translated() for warning in self.stored_pitfalls]

    @property
    def player_counts(self) -> list[int]:
        size = (self.teams and self.teams.size) or 1
        return [count for count in range(self.players[0], self.players[1] + 1) if count % size == 0]

    @property
    def fields(self) -> dict[str, Field]:
        """The game's fields and then the players' fields, by name. The names never clash."""
        return self.game_fields | self.player_fields

    def fields_of(self, seat: int | None) -> dict[str, Field]:
        return self.game_fields if seat is None else self.player_fields

    def is_set_up(self, phase: str | None) -> bool:
        return any(one.name == phase for one in self.phases[: self.first_phase])

    def phases_of(self, round_: int) -> list[Phase]:
        """Only the set-up phases for round 0, and otherwise all. Indexes match those of `phases`."""
        return self.phases if round_ else self.phases[: self.first_phase]

    def reactions(self) -> list[Reaction]:
        """The rules that run automatically, after a round or as a phase starts or ends."""
        return [*self.after_round, *(rule for phase in self.phases for rule in phase.start + phase.end)]

    def map_keys(self, map_type: Type, players: int) -> Sequence[Value]:
        assert map_type.key
        kind = self.kinds.get(map_type.key.name)
        return kind.members if kind else range(players)

    def is_changeable(self, type_: Type) -> bool:
        """Whether values of the type hold pieces that rules change in place."""
        piece = self.pieces.get(type_.core.name)
        return piece is not None and piece.changeable

    def is_flat(self, type_: Type) -> bool:
        """Whether the pieces of a type have no part that is itself changed in place."""
        parts = self.pieces[type_.core.name].fields
        return not any(part.type.is_map or self.is_changeable(part.type) for part in parts)
