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
from referee.language.model.terms import Function, Home, Lifetime, Note, Standing
from referee.language.model.types import Type
from referee.language.model.values import Value

if TYPE_CHECKING:
    from referee.language.model.tree import Tree


class Supply(Enum):
    """Where a move's value comes from. A GIVEN one is what the player was asked about."""

    CHOSEN = auto()
    RANDOM = auto()
    REVEALED = auto()
    GIVEN = auto()


@dataclass
class Rule:
    """A named rule. `reads` names the state that it looks at. Its logic is in the ruleset's tree.

    It `speaks` if it has sentences of its own for all that it does. It is `changed_by` the exceptions to
    it, and by the rules that adjust a value which it uses. It is `emptied` if it took the place of one that
    had logic, and has none.
    """

    name: str
    sentence: str
    standing: Standing
    place: Place
    home: Home
    notes: list[Note] = field(default_factory=list)
    reads: frozenset[str] = frozenset()
    can_break: bool = False
    has_when: bool = False
    speaks: bool = False
    is_exception: bool = False
    changed_by: tuple[str, ...] = ()
    # The variants that have added lines to it.
    added_to_by: tuple[str, ...] = ()
    emptied: bool = False


@dataclass
class Kind:
    """A fixed set of words. `values[column][member]` holds its table."""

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


@dataclass
class Field:
    """Part of a piece, a player or the game. A `noted` one is bookkeeping, for a phase, round or game.

    A list with named `places` has the indexes of the fields that note its `gaps`. One that starts as
    something `without` something else `is_remainder`.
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
    """Part of a deck, which has so many of the cards `among` these at the start."""

    size: int
    among: Function


@dataclass
class Deck:
    """A deck: whatever of the `box` isn't `in_play` or discarded. Logs are held to it only if `listed`.

    `reshuffle` is the rule that brings the discards back. Of its `piles`, one that is None has the rest,
    and `taken` has what each has given.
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


@dataclass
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
    # Each may give its name in a sentence.
    spoken: list[Function] = field(default_factory=list)

    def part(self, name: str) -> Field:
        return next(part for part in self.fields if part.name == name)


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


@dataclass
class Slot:
    """A {gap} in a move's notation. Its value must come from its `source`, unless that is only `guessed`.

    `rule` is cited if it doesn't. A random one may be from a `deck`, or from one `pile` of it.
    Its source and its `count` are given the move's values, of which they look at those that it `needs`.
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


@dataclass
class MoveKind:
    """A kind of move. `check` names the first rule that one breaks, and `apply` carries it out.

    `owed` gives a Message if a position can't owe the move about those things.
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
    any_time: bool = False
    drops_out: bool = False
    # Whether it is made once for the whole table, by whoever likes.
    for_the_table: bool = False
    # Whether any value has a source or is a player, and so depends on the state.
    has_sources: bool = False
    # Whether any value has a source that a log is held to, or is from a deck in piles.
    tracked: bool = False
    # Which values are random.
    random_slots: tuple[int, ...] = ()
    # Whether any value depends on another.
    dependent: bool = False
    # Whether a deck keeps count of one.
    uses_a_deck: bool = False
    # Each may give what a player who owes it is to do, or the question that asks for it.
    spoken: list[Function] = field(default_factory=list)
    asked: list[Function] = field(default_factory=list)


class Step(NamedTuple):
    """One move that a player makes in a phase. Where `guard` fails, the player goes on at `skip_to`."""

    moves: tuple[str, ...]
    rule: str | None
    guard: Function | None
    skip_to: int
    optional: Function | None
    hint: str | None
    repeats: bool


class Reaction(NamedTuple):
    """A rule that runs by itself: for each player if it speaks of the player, and otherwise once."""

    function: Function
    per_player: bool


@dataclass
class Phase:
    """A part of a round. `offers` is every move that can come up in it, asked for or not.

    It `keeps_order` if nothing in it can change who goes `first`.
    It `can_restart` if beginning it only notes things. Where its `guard` fails, it isn't played.
    One that is played `once` goes in turn, with the first player standing in for the table.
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
    """Where in a round a position stands."""

    phase: int
    begun: bool


class EndTest(NamedTuple):
    """Whether a rule that ends the game `holds`, where a table alone can tell. It may belong to a `phase`.

    At a `settled` moment it can't hold while play goes on, as it was tested so many rounds before. Unless it
    must hold `for_all`, one player is enough.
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
    """Teams of a `size`, or `by` a value that partners share. With neither, all win or lose together."""

    size: int | None = None
    by: Function | None = None


class Phrase(NamedTuple):
    """The opening of a question, or a part that may follow. Its kind's `apply` sets the table.

    If it is `per_player`, each time that it is given is for the next player.
    """

    kind: MoveKind
    forms: list[str]
    per_player: bool = False


class Stop(StrEnum):
    """How far a question is played: until a phase has begun or ended, or to the final score."""

    START = "start"
    END = "end"
    SCORE = "score"


@dataclass
class Question:
    """A question for `ask`. Play starts in the phase `start`, with the first player's `move` if any.

    The functions for that move's `values`, and the `answers`, take the opening's values.
    """

    name: str
    opening: Phrase
    start: int
    givens: list[Phrase] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    players: list[str] = field(default_factory=list)
    move: str | None = None
    values: list[Function] = field(default_factory=list)
    stop: Stop | None = None
    stop_in: int = 0
    answers: list[Function] = field(default_factory=list)


class LegalFormFinders(NamedTuple):
    """How to find a move's legal forms. Each function is first given what the move is about.

    Of some forms, `first` gives the first that is legal or rests on an unknown value. From the choices for
    each value, `every` gives the legal forms. For a list, one of the `sizes` says whether a length can do.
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

    `choices` is what the value "word" could have been.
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


@dataclass
class Ruleset:
    """A compiled game with its variants. It is cached, so it holds no text in the reader's language."""

    name: str = ""
    title: str = ""
    notes: list[Note] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    # The layers of retired names that its files have, and if they are stacked, what needs them.
    layers: list[str] = field(default_factory=list)
    retired: Place | None = None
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
    positions: list[Reaction] = field(default_factory=list)
    scoring: list[Function] = field(default_factory=list)
    winning: Winning | None = None
    # How good a table is for a player, where the ruleset says. Only simulated players ask.
    aim: Rank | None = None
    picture: list[Reaction] = field(default_factory=list)
    fields_in_picture: frozenset[str] = frozenset()
    rules: dict[str, Rule] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    spoken_cells: dict[str, str] = field(default_factory=dict)
    endings: list[str] = field(default_factory=list)
    end_tests: list[EndTest] = field(default_factory=list)
    # Whether a rule or a start, and not only a position, can give `unknown`.
    makes_unknowns: bool = False
    stand_ins: dict[str, str] = field(default_factory=dict)
    # What the ruleset declares and never uses, and what is unlikely to be meant.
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
    def sources(self) -> list[str]:
        """Its files, with each layer that is stacked."""
        return self.layers + self.files if self.retired else self.files

    @property
    def player_counts(self) -> list[int]:
        size = (self.teams and self.teams.size) or 1
        return [count for count in range(self.players[0], self.players[1] + 1) if count % size == 0]

    @property
    def fields(self) -> dict[str, Field]:
        """The game's and then a player's, which never share a name."""
        return self.game_fields | self.player_fields

    def fields_of(self, seat: int | None) -> dict[str, Field]:
        return self.game_fields if seat is None else self.player_fields

    def is_set_up(self, phase: str | None) -> bool:
        return any(one.name == phase for one in self.phases[: self.first_phase])

    def phases_of(self, round_: int) -> list[Phase]:
        """The phases up to the end of this round, by their places in `phases`. Round 0 is the set-up."""
        return self.phases if round_ else self.phases[: self.first_phase]

    def reactions(self) -> list[Reaction]:
        """The rules that run by themselves, after a round or as a phase starts or ends."""
        return [*self.after_round, *(rule for phase in self.phases for rule in phase.start + phase.end)]

    def map_keys(self, map_type: Type, players: int) -> Sequence[Value]:
        assert map_type.key
        kind = self.kinds.get(map_type.key.name)
        return kind.members if kind else range(players)

    def is_changeable(self, type_: Type) -> bool:
        """Whether values of the type hold pieces that rules change in place."""
        piece = self.pieces.get(type_.core.name)
        return piece is not None and piece.changeable
