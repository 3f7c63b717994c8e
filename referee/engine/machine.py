"""Loads a compiled ruleset, and traces errors in its code back to the ruleset's own lines."""

import marshal
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from traceback import walk_tb
from typing import Any
from weakref import WeakValueDictionary

from referee import limits
from referee.errors import Mistake, RulesetError, Unreadable
from referee.i18n import _
from referee.language.model import runtime
from referee.language.model.blame import OwnLines, move_to_own_file
from referee.language.model.ruleset import Field, Piece, Program, Ruleset
from referee.language.model.runtime import MISSING, RuleBug, Runaway
from referee.language.model.terms import Lifetime
from referee.language.model.types import FLAG, Type
from referee.language.model.values import Message, Unknown, Unseen, Value, identical, snapshot, with_none

# What compiled rules can raise by their author's mistake, such as adding to none or dividing by zero.
BUGS = (RuleBug, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)

Namespace = dict[str, Any]


def as_ruleset_error(error: Exception) -> Exception:
    """Turns an error in compiled rules into a RulesetError at its line. The engine's own are unchanged."""
    frames = [(f.f_globals, line) for f, line in walk_tb(error.__traceback__) if "__lines__" in f.f_globals]
    trail = [names["__lines__"][line - 1] for names, line in frames]
    if not trail:
        return RulesetError([Mistake(str(error), None)]) if isinstance(error, RuleBug) else error
    rules = list(dict.fromkeys(rule for _place, rule in trail if rule))
    if isinstance(error, RuleBug):
        cause = str(error)
    elif isinstance(error, ZeroDivisionError):
        cause = _("a number is divided by 0")
    elif isinstance(error, Unseen):
        cause = _("a value to start with rests on one that is unknown")
    elif isinstance(error, RecursionError):
        cause = _("the rules are nested too deeply")
    else:
        cause = _("a value is none here, and none isn't allowed")
    if rules:
        named = ", ".join(rules if isinstance(error, Runaway | RecursionError) else rules[-1:])
        cause = _("{cause} (in {rules})").format(cause=cause, rules=named)
    own: OwnLines = frames[0][0]["__own__"]
    mistake = Mistake(cause, trail[-1][0])
    if mistake.place and mistake.place.file in own.bundled and own.lines:
        callers = [place for place, _rule in trail if place and place.file == own.lines[0][0].file]
        mistake = Mistake(cause, callers[-1], mistake.place) if callers else move_to_own_file(mistake, own)
    message = _("the ruleset has a mistake: {cause}").format(cause=mistake.message)
    return RulesetError([mistake._replace(message=message)])


# A field to reset, with whether it is a player's. If only parts of its pieces are, their indexes and values.
NotedField = tuple[bool, Field, list[tuple[int, Value]]]


class _NoState:
    """Stands in for the state where a function needs none."""

    fuel = limits.STEPS

    def remark_if_assumed(self, member: str, *_source: object) -> str:
        return member


class Machine:
    """A ruleset's loaded code (`fast` and `traced`), with caches that depend only on the ruleset."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.fast = self._load(ruleset.fast)
        self.finders = ruleset.fast.finders
        self.first_phase = ruleset.first_phase
        self.any_time = [kind for kind in ruleset.moves.values() if kind.any_time]
        self._fields = [(name in ruleset.player_fields, field) for name, field in ruleset.fields.items()]
        # The fields that hold changeable pieces, with whether each is a player's.
        self.piece_fields = [pair for pair in self._fields if ruleset.is_changeable(pair[1].type)]
        # Likewise the index of each field that is changed in place, and how to copy it.
        self.copiers = [(own, f.index, copy) for own, f in self._fields if (copy := self._copier(f.type))]
        subjects = (type_ for kind in ruleset.moves.values() for type_ in kind.about)
        self.asks_about_pieces = any(map(ruleset.is_changeable, subjects))
        self._domains: dict[Type, list[Value]] = {}
        # What each step offers, by the step's id.
        self.step_offers: dict[int, list[Any]] = {}
        # For each kind of move whose values don't depend on the table: what each can be, and all its forms.
        self.fixed_choices: dict[str, list[list[Value]]] = {}
        self.fixed_forms: dict[str, list[tuple[Value, ...]]] = {}
        # For each deck: the last box list seen, and the indexes at which each card occurs in it.
        self.box_indexes: dict[str, tuple[list[Value], dict[tuple[Value, ...], list[int]]]] = {}

    @cached_property
    def packed(self) -> bytes:
        """The ruleset, pickled: all that another process needs to run it, with no file."""
        _MACHINES[packed := pickle.dumps((sys.version_info[:2], self.ruleset))] = self
        return packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.packed,)

    @cached_property
    def traced(self) -> Namespace:
        return self._load(self.ruleset.traced)

    def _load(self, program: Program) -> Namespace:
        names = runtime.NAMES | program.constants
        names |= {"__lines__": program.lines, "__own__": self.ruleset.own_lines}
        exec(marshal.loads(program.code), names)
        self._call(names["constants"])
        return names

    def _call(self, function: Any, *values: Value) -> Value:
        try:
            return function(_NoState(), 0, *values)
        except BUGS as error:
            raise as_ruleset_error(error) from None

    def _copier(self, type_: Type) -> Callable[[Value], Value] | None:
        if not self.ruleset.is_changeable(type_):
            return dict.copy if type_.is_map else None
        return _copy_pieces if type_.is_list and self.ruleset.is_flat(type_) else snapshot

    def make_piece(self, piece: Piece, given: dict[str, Value]) -> list[Value]:
        """A piece with the given parts, and the rest at their defaults."""
        parts = [given.get(field.name, MISSING) for field in piece.fields]
        made: list[Value] = self._call(self.fast[piece.make], *parts)
        return made

    def default(self, piece: Piece, value: list[Value], field: Field) -> Value:
        """The default value of one part of this piece, given its other parts."""
        parts = list(value)
        parts[field.index] = MISSING
        return self._call(self.fast[piece.make], *parts)[field.index]

    def is_default(self, piece: Piece, value: list[Value], field: Field) -> bool:
        """Whether one part of this piece is known to have its default value."""
        try:
            return bool(field.initial) and identical(self.default(piece, value, field), value[field.index])
        except Unseen:
            return False

    def check_piece(self, piece: Piece, value: list[Value]) -> Message | None:
        """The reason that this piece is invalid, or None if it is valid."""
        found: Message | None = self._call(self.fast[piece.check], *value) if piece.check else None
        return found

    @cached_property
    def noted_for_phase(self) -> list[NotedField]:
        return list(self._noted_fields(Lifetime.PHASE))

    @cached_property
    def noted_for_round(self) -> list[NotedField]:
        return list(self._noted_fields(Lifetime.ROUND))

    def _noted_fields(self, lifetime: Lifetime) -> Iterator[NotedField]:
        for of_player, field in self._fields:
            piece = self.ruleset.pieces.get(field.type.core.name)
            if field.noted is lifetime:
                yield of_player, field, []
            elif piece and (noted := [part for part in piece.fields if part.noted is lifetime]):
                # A noted part's default reads none of the other parts.
                blank = [Unknown()] * len(piece.fields)
                yield of_player, field, [(part.index, self.default(piece, blank, part)) for part in noted]

    def domain(self, type_: Type) -> list[Value]:
        """Every value of a type, which mustn't be Player. Raises RuleBug if there are too many to list."""
        if type_ not in self._domains:
            self._domains[type_] = with_none(self._list_domain(type_.or_none(False)), type_)
        return self._domains[type_]

    def _list_domain(self, type_: Type) -> list[Value]:
        if type_ == FLAG:
            return [False, True]
        if type_.bounds and type_.bounds[1] - type_.bounds[0] < limits.LIST_LENGTH:
            return list(range(type_.bounds[0], type_.bounds[1] + 1))
        if kind := self.ruleset.kinds.get(type_.name):
            return list(kind.members)
        if piece := self.ruleset.pieces.get(type_.name):
            parts = {part.name: self.domain(part.type) for part in piece.fields if piece.is_written(part)}
            if prod(map(len, parts.values())) <= limits.LIST_LENGTH:
                given = (dict(zip(parts, values, strict=True)) for values in product(*parts.values()))
                made = (self.make_piece(piece, one) for one in given)
                return [value for value in made if not self.check_piece(piece, value)]
        message = _("there are too many values of {type} to list; say where they come from with 'choose'")
        raise RuleBug(message.format(type=type_))


def _copy_pieces(pieces: Value) -> Value:
    """Copies a list of pieces, one level deep as their parts never mutate."""
    try:
        return [*map(list.copy, pieces)] if type(pieces) is list else pieces
    except TypeError:
        # Some piece is unknown.
        return [one[:] if type(one) is list else one for one in pieces]


# Unpickling reuses these, so that a move sent to another process and back still belongs to its game.
_MACHINES = WeakValueDictionary[bytes, Machine]()


def _unpack(packed: bytes) -> Machine:
    """The machine for these `packed` bytes: the existing object if this process has it, or a new one."""
    return _MACHINES.get(packed) or _unpickle(packed)


@lru_cache(maxsize=4)
def _unpickle(packed: bytes) -> Machine:
    version, ruleset = pickle.loads(packed)
    if version != sys.version_info[:2]:
        raise Unreadable(_("these rules were pickled by another version of Python; keep a game as its log"))
    _MACHINES[packed] = machine = Machine(ruleset)
    machine.packed = packed
    return machine
