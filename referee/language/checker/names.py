"""Checks literals, names, built-in functions, attribute access (`.`), lookups (`[ ]`) and calls."""

import re
from collections.abc import Iterable
from itertools import chain

from referee.i18n import _
from referee.language.checker.declare import BUILT_IN_VALUES, PROGRESS_VALUES, Declaration, edge_cells
from referee.language.checker.expressions import ExpressionChecker, not_a_list_item, require_type
from referee.language.model import expressions as ex
from referee.language.model import types
from referee.language.model.expressions import Shape
from referee.language.model.grid import EDGES
from referee.language.model.lines import OptionLine
from referee.language.model.nodes import Binding, Meaning, Word
from referee.language.model.ruleset import Deck, LookupTable
from referee.language.model.terms import Topic
from referee.language.model.types import CELL, DIRECTION, FLAG, NUMBER, PLAYER, TEXT, Type, list_of
from referee.language.syntax.hints import INSTEAD
from referee.language.syntax.mistakes import AlreadyReported, MistakeFound

BUILT_IN = ("count", "sum", "min", "max", "first", "last", "known", *types.SIGNATURES)


class NameChecker(ExpressionChecker):
    def _number(self, node: ex.Number) -> Shape:
        return Shape(NUMBER)

    def _quoted(self, node: ex.Quoted) -> Shape:
        return Shape(TEXT)

    def _no(self, node: ex.No) -> Shape:
        return Shape(FLAG)

    def _bind(self, node: ex.Reference, known: Declaration) -> None:
        node.binding = known.binding
        self.declared.used.add(known.node)

    def _name(self, node: ex.Name) -> Shape:
        name = node.name
        if local := self.scope.names.get(name):
            node.binding = Binding(Meaning.LOCAL, local.node)
            return local.shape
        if name in BUILT_IN_VALUES:
            if name not in ("yes", "none"):
                self.scope.use_state(of_player=name == "player")
            return Shape(BUILT_IN_VALUES[name], self.ruleset.players[1] if name == "players" else None)
        if (known := self.declared.names.get(name)) is None:
            return self._ranking_or_edge(node)
        self._bind(node, known)
        match known.meaning:
            case Meaning.MEMBER | Meaning.LANDMARK:
                return Shape(known.type)
            case Meaning.KIND:
                return Shape(list_of(known.type), len(self.ruleset.kinds[name].members))
            case Meaning.GAME_STATE | Meaning.PLAYER_STATE | Meaning.PLACE:
                self.scope.use_state(*self.declared.field_of(name))
                return Shape(known.type)
            case Meaning.DEFINE:
                return self._use_define(name, [], same_player=True)
            case Meaning.TABLE if type_ := self._table_as_map(self.ruleset.tables[name]):
                return Shape(type_)
        example = f"{name}[…]" if known.meaning is Meaning.TABLE else f"{name}(…)"
        message = _("'{name}' isn't a value by itself; write {example}")
        raise MistakeFound(message.format(name=name, example=example), name)

    def _ranking_or_edge(self, node: ex.Name) -> Shape:
        """Checks an undeclared name as one that is built in unless a ruleset takes it, or else refuses it."""
        name = node.name
        if name in self.declared.broken:
            raise AlreadyReported
        if name in types.RANKINGS:
            self.scope.use_state(of_player=types.RANKINGS[name][1])
            return self._ranking(node)
        if name in EDGES:
            node.binding = Binding(Meaning.EDGE)
            return Shape(list_of(CELL), len(edge_cells(self.declared.grid_for(name), name)))
        if name in PROGRESS_VALUES and self.scope.rule and self.scope.rule.home.topic is Topic.POSITIONS:
            self.scope.use_state()
            return Shape(list_of(PLAYER), self.ruleset.players[1])
        raise self._no_such_name(name)

    def _ranking(self, node: ex.Reference) -> Shape:
        node.binding, type_ = Binding(Meaning.RANKING), types.RANKINGS[node.name][0]
        self.scope.use_state()
        self.scope.rankings.add(str(node.name))
        return Shape(type_, self.ruleset.players[1] if type_.is_list else None)

    def _table_as_map(self, table: LookupTable) -> Type | None:
        """The type of a table when it is used as a map, or None unless its only key is a kind."""
        if len(table.keys) > 1 or (kind := self.ruleset.kinds.get(table.keys[0].name)) is None:
            return None
        item = table.type.or_none(table.type.optional or len(table.rows) < len(kind.members))
        return Type("map", item, table.keys[0])

    def _no_such_name(self, name: Word) -> Exception:
        choices = [*self.declared.names, *BUILT_IN_VALUES, "no", *self.scope.names]
        choices += [*types.RANKINGS, *(EDGES if self.ruleset.grid else ())]
        if instead := INSTEAD.get(name.lower()):
            message = _("there is nothing called '{name}': the language says '{instead}'")
            return MistakeFound(message.format(name=name, instead=instead), name)
        if self.ruleset.grid and re.fullmatch("[a-z][0-9]+", name):
            cells, message = list(self.ruleset.grid.spots), _("there is nothing called '{name}'")
            bounds = _("; the cells go from {first} to {last}").format(first=cells[0], last=cells[-1])
            return MistakeFound(message.format(name=name) + bounds, name)
        if name in self.declared.options:
            return MistakeFound(_("'{name}' is an option; write: option {name}").format(name=name), name)
        if "-" in name and all(part in choices or part.isdigit() for part in name.rsplit("-", 1)):
            message = _("to subtract, put spaces around the minus: {text}")
            return MistakeFound(message.format(text=" - ".join(name.rsplit("-", 1))), name)
        return self.declared.unknown_name(_("there is nothing called '{name}'"), name, choices)

    def _option_value(self, node: ex.OptionValue) -> Shape:
        self.declared.require_known(node.name, self.declared.options, _("there is no option called '{name}'"))
        self._bind(node, option := self.declared.options[node.name])
        self.scope.use_state(of_player=isinstance(option.node, OptionLine) and option.node.per_player)
        self.scope.options.add(node.name)
        return Shape(option.type)

    def _ruling_is(self, node: ex.RulingIs) -> Shape:
        self.declared.ruling(node.ruling, node.reading)
        self.declared.readings_used.add((node.ruling, node.reading))
        self.scope.use_state()
        return Shape(FLAG)

    def _phase_is(self, node: ex.PhaseIs) -> Shape:
        self.declared.phase_index(node.phase)
        self.scope.use_state()
        return Shape(FLAG)

    def _is_stand_in(self, node: ex.IsStandIn) -> Shape:
        subject, known = node.subject, self.declared.names.get(node.subject.text)
        if not (isinstance(subject, ex.Name) and known and known.meaning is Meaning.DEFINE):
            raise MistakeFound(_("only something given by 'define' can be a stand-in"), subject)
        subject.binding = known.binding
        return Shape(FLAG)

    # ---- Calls, lookups and attribute access

    def _use_define(self, name: Word, arguments: list[ex.Expression], same_player: bool) -> Shape:
        define = self.define(name)
        self.check_arguments(arguments, define.parameters, name)
        self.scope.absorb(define.scope, same_player)
        return define.result

    def _call(self, node: ex.Call) -> Shape:
        name, callable_ = node.name, (Meaning.DEFINE, Meaning.PIECE)
        if (known := self.declared.names.get(name)) is None or known.meaning not in callable_:
            if name not in BUILT_IN:
                choices = chain(BUILT_IN, self.declared.names_of(*callable_))
                raise self.declared.unknown_name(_("there is no function called '{name}'"), name, choices)
            check = self._plain_function if name in types.SIGNATURES else self._list_function
            return check(name, node.arguments)
        self._bind(node, known)
        if known.meaning is Meaning.DEFINE:
            return self._use_define(name, node.arguments, same_player=True)
        fields = self.ruleset.pieces[name].fields
        needed = max((field.index + 1 for field in fields if not field.initial), default=0)
        given = fields[: max(needed, len(node.arguments))]
        self.check_arguments(node.arguments, [field.type for field in given], name)
        self.scope.makes_pieces = True
        return Shape(known.type)

    def _lookup(self, node: ex.Lookup) -> Shape:
        holder = node.holder
        table = None if holder.text in self.scope.names else self.ruleset.tables.get(holder.text)
        if table and isinstance(holder, ex.Name):
            self._bind(holder, self.declared.names[table.name])
            self.check_arguments(node.keys, [type_.or_none() for type_ in table.keys], holder.name)
            return Shape(table.type.or_none())
        type_ = self.value(holder)
        if (deck := self.deck_named(holder)) and deck.taken and deck.taken.type.key and len(node.keys) == 1:
            self.expect(node.keys[0], deck.taken.type.key.or_none())
            return Shape(type_)
        if type_.is_list and not deck and len(node.keys) == 1:
            self.expect(place := node.keys[0], NUMBER)
            if isinstance(place, ex.Number) and not int(place.digits):
                raise MistakeFound(_("a list's places are counted from 1"), place)
            return Shape(type_.inner.or_none())
        if not type_.key or len(node.keys) != 1:
            message = _("[ ] looks up a table, one key of a map, or a place in a list; {text} is {found}")
            raise MistakeFound(message.format(text=holder.text, found=type_), node)
        key = self.expect(node.keys[0], type_.key.or_none())
        return Shape(type_.inner.or_none() if key.optional and not type_.inner.is_list else type_.inner)

    def deck_named(self, node: ex.Expression) -> Deck | None:
        is_define = isinstance(node, ex.Name) and node.binding.meaning is Meaning.DEFINE
        return self.ruleset.decks.get(node.text) if is_define else None

    def _dot(self, node: ex.Dot) -> Shape:
        if not (owner := self.value(node.owner)).is_list:
            return self.part_of(owner, node)
        node.each = self.part_of(owner.inner, node)
        if node.each.type.is_map:
            raise not_a_list_item(node)
        return node.each.collected(node.owner.shape)

    def part_of(self, owner: Type, node: ex.Dot) -> Shape:
        """Checks `owner.name`. If the owner is none, the result is none, or an empty list."""
        shape = self._part(owner, node)
        if not owner.optional:
            return shape
        none_fits = not shape.type.is_list or node.binding.meaning is Meaning.COLUMN
        return Shape(shape.type.or_none() if none_fits else shape.type)

    def _part(self, owner: Type, node: ex.Dot) -> Shape:
        name, names, parts = node.name, self.declared.names, dict[str, Type]()
        if kind := self.ruleset.kinds.get(owner.name):
            parts = kind.columns
            self.scope.varies |= kind.has_assumed(name)
        elif piece := self.ruleset.pieces.get(owner.name):
            parts = {field.name: field.type for field in piece.fields}
        if name in parts and not node.arguments:
            # A cell's built-in `column` and `row` have no declaring line.
            line = self.declared.parts.get((owner.name, name))
            node.binding = Binding(Meaning.COLUMN if kind else Meaning.PART, line.id if line else None)
            return Shape(parts[name])
        choices: Iterable[str] = parts
        if owner.name == PLAYER.name:
            if (known := names.get(name)) and known.meaning is Meaning.DEFINE:
                self._bind(node, known)
                return self._use_define(name, node.arguments, same_player=False)
            if known and known.meaning in (Meaning.PLAYER_STATE, Meaning.PLACE) and not node.arguments:
                field, of_player = self.declared.field_of(name)
                if of_player:
                    self._bind(node, known)
                    self.scope.use_state(field)
                    return Shape(known.type)
            own = [other for other, (_type, of_player) in types.RANKINGS.items() if of_player]
            if not known and name in own and name not in self.declared.broken and not node.arguments:
                return self._ranking(node)
            choices = chain(self.declared.names_of(Meaning.PLAYER_STATE, Meaning.DEFINE), own)
        message = _("{found} has no part called '{{name}}'").format(found=owner.or_none(False))
        raise self.declared.unknown_name(message, name, choices)

    # ---- Built-in functions

    def _list_function(self, name: Word, given: list[ex.Expression]) -> Shape:
        if name in ("min", "max"):
            self.check_arguments(given, [NUMBER] * len(given) if given[1:] else [list_of(NUMBER)], name)
            return Shape(NUMBER if given[1:] else NUMBER.or_none())
        if len(given) != 1:
            raise MistakeFound(_("'{name}' takes one list").format(name=name), name)
        type_ = self.expect_list(given[0])
        if name == "sum":
            require_type(type_, list_of(NUMBER), given[0])
        if name in ("first", "last"):
            return Shape(type_.inner.or_none())
        return given[0].shape if name == "known" else Shape(NUMBER)

    def _plain_function(self, name: Word, given: list[ex.Expression]) -> Shape:
        takes, gives = types.SIGNATURES[name]
        grid = self.declared.grid_for(name) if CELL in takes or DIRECTION in takes else None
        self.check_arguments(given, takes, name)
        # Who is next depends on who is still in the game.
        if gives == PLAYER:
            self.scope.use_state(of_player=PLAYER not in takes)
        return Shape(gives, max(len(grid.rows), len(grid.columns)) if grid and gives.is_list else None)
