"""Emits literals, names, calls, attribute access (`.`) and lookups (`[ ]`)."""

from referee.language.codegen.code import Code
from referee.language.codegen.expressions import ExpressionEmitter
from referee.language.model import expressions as ex
from referee.language.model.nodes import Meaning
from referee.language.model.ruleset import Field
from referee.language.model.tree import routine_name
from referee.language.model.types import DIRECTION, NUMBER, PLAYER, SIGNATURES

_BUILT_IN_VALUES = {
    "yes": "True",
    "none": "None",
    "unknown": "Unknown()",
    "player": "me",
    "players": "S.seats",
    "round": "S.round",
    "finished": "(S.ended is not None)",
    "yet-to-move": "S.yet_to_move()",
    "owing": "S.owing()",
}


class NameEmitter(ExpressionEmitter):
    def _number(self, node: ex.Number) -> str:
        return str(int(node.digits))

    def _quoted(self, node: ex.Quoted) -> str:
        return repr(str(node.word))

    def _no(self, node: ex.No) -> str:
        return "False"

    def _name(self, node: ex.Name) -> str:
        name = str(node.name)
        match node.binding.meaning:
            case Meaning.LOCAL:
                return f"v{node.binding.node}"
            case Meaning.MEMBER:
                return repr(name)
            case Meaning.LANDMARK:
                return repr(self.ruleset.landmarks[name])
            case Meaning.EDGE if grid := self.ruleset.grid:
                return self.constant(grid.edge(name), ("edge", name))
            case Meaning.KIND:
                return self.members_of(name)
            case Meaning.GAME_STATE:
                return f"S.game[{self.ruleset.game_fields[name].index}]"
            case Meaning.BUILT_IN:
                return _BUILT_IN_VALUES[name]
            case Meaning.TABLE:
                table = self.ruleset.tables[name]
                keys = self.ruleset.kinds[table.keys[0].name].members
                return self.constant({key: table.rows.get(key) for key in keys}, ("map", name))
        return self._for_seat(node, [], "me")

    def _for_seat(self, node: ex.Reference, arguments: list[ex.Expression], seat: str) -> str:
        """The Python for a name whose value may differ from player to player."""
        match node.binding.meaning:
            case Meaning.RANKING:
                return f"S.ranking({str(node.name)!r}, {seat})"
            case Meaning.PLAYER_STATE:
                return f"S.players[{seat}][{self.ruleset.player_fields[node.name].index}]"
            case Meaning.PLACE:
                seat, field, place = self.place_of(node, seat)
                return f"S.in_places({seat}, {field.name!r})[{place}]"
        return self._call_routine(node, arguments, seat)

    def members_of(self, kind: str) -> str:
        if kind == PLAYER.name:
            return "number_range(0, len(S.players) - 1)"
        return self.constant(self.ruleset.kinds[kind].members, ("kind", kind))

    def place_of(self, node: ex.Reference, seat: str) -> tuple[str, Field, int]:
        """Locates a named place: the code for its seat ("None" for the game), its field, and its index."""
        field = next(field for field in self.ruleset.fields.values() if node.name in field.places)
        owner = seat if field.name in self.ruleset.player_fields else "None"
        return owner, field, field.places.index(node.name)

    def _option_value(self, node: ex.OptionValue) -> str:
        option = self.ruleset.options[node.name]
        return f"S.setting.options[{option.name!r}][{'me' if option.per_player else 0}]"

    def _ruling_is(self, node: ex.RulingIs) -> str:
        chosen = f"S.setting.rulings[{str(node.ruling)!r}]"
        if self.traced:
            chosen = f"S.trace.consulted({str(node.ruling)!r}, {chosen})"
        return f"({chosen} {'!=' if node.negated else '=='} {str(node.reading)!r})"

    def _phase_is(self, node: ex.PhaseIs) -> str:
        index = [phase.name for phase in self.ruleset.phases].index(node.phase)
        return f"(S.phase {'!=' if node.negated else '=='} {index})"

    def _is_stand_in(self, node: ex.IsStandIn) -> str:
        return str((node.subject.text in self.ruleset.stand_ins) != node.negated)

    # ---- Calls

    def _call_routine(self, node: ex.Reference, arguments: list[ex.Expression], seat: str) -> str:
        """The Python for a define's value, or for a new piece."""
        if node.binding.meaning is Meaning.DEFINE and self.tree.defines[node.name].constant:
            return f"k{node.binding.node}"
        if node.binding.meaning is Meaning.DEFINE and node.name in self.ruleset.decks:
            return f"S.deck({str(node.name)!r})"
        routine = self.tree.routines[routine_name(node.binding.node)]
        return f"{routine.name}({', '.join(['S', seat, *self.arguments(arguments, routine.types)])})"

    def _call(self, node: ex.Call) -> str:
        if node.binding.meaning is not Meaning.BUILT_IN:
            return self._call_routine(node, node.arguments, "me")
        name, given = node.name, node.arguments
        match name:
            case "count":
                return f"len({self.text(given[0])})"
            case "sum":
                return f"check_bounds(sum({self.pay_for_scan(self.value(given[0]))}))"
            case "min" | "max" if len(given) > 1:
                return f"{name}({', '.join(self.arguments(given, [NUMBER] * len(given)))})"
            case "min" | "max":
                items = self.pay_for_scan(self.in_variable(self.value(given[0])))
                return f"({name}({items}) if {items} else None)"
            case "first" | "last":
                items = self.in_variable(self.value(given[0])).text
                return f"({items}[{0 if name == 'first' else -1}] if {items} else None)"
            case "known":
                return f"known({self.pay_for_scan(self.value(given[0]))})"
            case "remainder":
                return "({} % {})".format(*self.arguments(given, [NUMBER, NUMBER]))
            case "next" | "previous":
                return f"neighbour(S.seats, {self.arguments(given, [PLAYER])[0]}, {name == 'next'})"
            case "neighbour":
                return f"on_side(S.seats, me, {self.arguments(given, [DIRECTION])[0]})"
        table = self.grid_table("rays" if name == "ray" else name)
        return table + "".join(f"[{key}]" for key in self.arguments(given, SIGNATURES[name][0]))

    # ---- Lookups and attribute access

    def _lookup(self, node: ex.Lookup) -> str:
        holder = node.holder
        if isinstance(holder, ex.Name) and holder.binding.meaning is Meaning.TABLE:
            table = self.ruleset.tables[holder.name]
            key = ", ".join(self.arguments(node.keys, [type_.or_none() for type_ in table.keys]))
            rows = self.constant(table.rows, ("table", table.name))
            if node in self.required:
                return f"table_row({rows}, ({key}), {table.name!r})"
            return f"{rows}.get(({key}))"
        if holder.type.is_list and node.type.is_list:
            return f"S.deck({holder.text!r}, {self.text(node.keys[0])})"
        if holder.type.is_list:
            return f"item_at({self.text(holder)}, {self.arguments(node.keys, [NUMBER])[0]})"
        values, at = self.text(holder), self.value(node.keys[0])
        if not at.type.optional:
            return f"{values}[{at.text}]"
        return f"{values}.get({at.text}, [])" if node.type.is_list else f"{values}.get({at.text})"

    def _dot(self, node: ex.Dot) -> str:
        with self.tracing_values(self.traces_values and isinstance(node.owner, ex.Call)):
            owner = self.value(node.owner)
        if not owner.type.is_list:
            return self.part_of(owner, node)
        result = self.new_variable("[]")
        # When joining a few long lists, charge fuel once for the result, and not for each list.
        few_lists = owner.is_short and node.each.type.is_list and not node.each.is_short
        with self.loop(owner, node) as item:
            if few_lists:
                self.emit(f"{result} += {self.part_of(item, node)}")
            else:
                self.collect(result, Code(self.part_of(item, node), *node.each))
        if few_lists:
            self.check_length(self.pay_for_scan(Code(result, node.type)))
        return result

    def part_of(self, owner: Code, node: ex.Dot) -> str:
        if node.binding.meaning is Meaning.COLUMN:
            return self._column(owner, str(node.name))
        if not owner.type.optional:
            return self._part(owner, node)
        owner = self.in_variable(owner)
        nothing = "[]" if node.type.is_list else "None"
        return f"({nothing} if {owner.text} is None else {self._part(owner, node)})"

    def _column(self, owner: Code, name: str) -> str:
        kind, member = self.ruleset.kinds[owner.type.name], owner.text
        if assumed := {member for column, member in kind.assumed if column == name}:
            members = self.constant(assumed, ("assumed", kind.name, name))
            member = f"S.remark_if_assumed({member}, {members}, {kind.name!r}, {name!r})"
        return f"{self.constant(kind.values[name], ('column', kind.name, name))}[{member}]"

    def _part(self, owner: Code, node: ex.Dot) -> str:
        if node.binding.meaning is not Meaning.PART:
            return self._for_seat(node, node.arguments, owner.text)
        return f"{owner.text}[{self.ruleset.pieces[owner.type.name].part(node.name).index}]"
