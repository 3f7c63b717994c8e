"""Emits the lines of a rule: conditions, effects, scores and drawings."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from referee import limits
from referee.language.codegen.code import Code
from referee.language.codegen.names import NameEmitter
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import terms
from referee.language.model.nodes import Meaning
from referee.language.model.ruleset import Field
from referee.language.model.terms import Weight
from referee.language.model.tree import routine_name
from referee.language.model.types import NUMBER, PLAYER, Type

_NOT_FROM_THE_TABLE = (Meaning.MEMBER, Meaning.PIECE, Meaning.LANDMARK)
# A thing is drawn without these looks if they are unknown. Other unknowns raise, so nothing is misplaced.
_DRAWN_WITHOUT = (*terms.DRAW_CHOICES, *terms.DRAW_ICONS, *terms.METER_LOOKS)
_WEIGHTS = {"mention": Weight.DETAIL, "say": Weight.PLAIN, "announce": Weight.NEWS}


class Target(NamedTuple):
    """What an effect changes.

    It is a part of a `piece`, or state (which `where` identifies for the trace), or else a define's value.
    """

    code: Code
    where: str = ""
    piece: Code | None = None
    field: Field | None = None
    seat: str = "None"


class LineEmitter(NameEmitter):
    """Emits lines. The method `_FORM` emits a line of that form."""

    # While emitting a move: the rule to cite for the source of each slot's value, by the id of the slot.
    slot_rules: Mapping[int | None, str | None] = {}
    in_action = False

    def emit_lines(self, lines: Iterable[ln.Line]) -> None:
        for line in lines:
            self.place = line.place
            getattr(self, f"_{line.form}")(line)

    def traced_text(self, node: ex.Expression) -> str:
        """The Python for an expression, with the values that it reads traced if it is inside a rule."""
        with self.tracing_values(self.rule is not None):
            return self.text(node)

    def value_to_store(self, node: ex.Expression, wanted: Type, old: str = "None") -> str:
        """The Python for a value to be stored. A single value given for a map is used for every key."""
        code = self.value(node, wanted.inner if wanted.key else wanted)
        if wanted.key and not code.type.is_map:
            keys, item = self.members_of(wanted.key.name), self._storable(code, wanted.inner, "None")
            return f"snapshot(pay_for_deep_size(S, dict.fromkeys({keys}, {item})))"
        return self._storable(code, wanted, old)

    def _storable(self, code: Code, wanted: Type, old: str) -> str:
        """Wraps the code so that its value is safe to store: within bounds, and copied if mutable."""
        text = self.check_fits(code, wanted)
        if wanted.item or wanted.name in self.ruleset.pieces:
            text = self.pay_for_deep_size(Code(text, wanted, code.size))
        if wanted.is_map or self.ruleset.is_changeable(wanted):
            return f"copy_newcomers({text}, {old})" if wanted.is_list else f"snapshot({text})"
        return text

    def _let_line(self, line: ln.LetLine) -> None:
        code, variable = self.value(line.value), f"v{line.id}"
        # Maps are changed in place, so copy one: the name must keep the value that it has now.
        text = f"snapshot({self.pay_for_deep_size(code)})" if code.type.is_map else code.text
        self.emit(f"{variable} = {text}")
        if self.traced and self.rule and not code.type.is_map:
            self.emit(self.trace_value(line.name, code.type, variable, line))

    def _if_line(self, line: ln.IfLine) -> None:
        with self.block(f"if {self.traced_text(line.condition)}:"):
            self.emit_lines(line.body)

    def _otherwise_line(self, line: ln.OtherwiseLine) -> None:
        with self.block("else:"):
            self.emit_lines(line.body)

    def _for_line(self, line: ln.ForLine) -> None:
        source, item = line.over.source, line.over.source.type.core.name
        if any(_may_remove(inner, item) for top in line.body for inner in top.lines()):
            with self.tracing_values(False):
                self.on_table[line.over] = self._stretches(source, "None")
        with self.walk(line.over):
            self.emit_lines(line.body)

    def _stretches(self, node: ex.Expression, size: str | None = None) -> str:
        """The arguments that tell `runtime.still_there` which list each stretch of a loop's items is from."""
        match node:
            case ex.Plus(left, right) if left.type.is_list and right.type.is_list:
                return f"{self._stretches(left)}, {self._stretches(right, size)}"
            case ex.Dot(_, owner) if node.binding.meaning is Meaning.PLAYER_STATE and node.each.type.is_list:
                own = self.part_of(Code("seat", owner.type.inner), node)
                # A cached define is read with `:=`, which Python doesn't allow in what a generator walks.
                seats = self.in_variable(self.value(owner)).text
                return f"*((len({own}), lambda seat=seat: {own}) for seat in {seats})"
        size, item = size or f"len({self.text(node)})", node.type.core.name
        if source := _list_on_table(node):
            return f"({size}, lambda: {self._target(source).code.text})"
        return f"({size}, lambda: S.all_of({item!r}))" if item in self.ruleset.pieces else f"({size}, None)"

    def _require_line(self, line: ln.RequireLine) -> None:
        with self.block(f"if not {self.traced_text(line.condition)}:"):
            if self.rule and self.traced:
                self.emit(f"S.fuel = {limits.STEPS}")
                self.emit(f"S.trace.broke({self.message(line.message)}, {line.id})")
            self.emit(f"return {repr(self.rule) if self.rule else self.message(line.message)}")

    _owed_line = _require_line

    def _gives_line(self, line: ln.GivesLine) -> None:
        text = self.traced_text(line.value)
        if self.traced:
            text = f"S.trace.gave({self.constant(line.value.type)}, {text})"
        self.emit(f"return {text}")

    def _target(self, target: ex.Expression) -> Target:
        node, keys = (target.holder, target.keys) if isinstance(target, ex.Lookup) else (target, [])
        assert isinstance(node, ex.Reference)
        if isinstance(node, ex.Dot):
            type_ = node.owner.type.or_none(False)
            owner = self.in_variable(Code(self.check_fits(self.value(node.owner), type_), type_))
            seat, code = owner.text, Code(self.part_of(owner, node), node.type)
            if node.binding.meaning is Meaning.PART:
                return Target(code, piece=owner)
        else:
            seat, code = "None" if node.binding.meaning is Meaning.GAME_STATE else "me", self.value(node)
        at = "None"
        if keys and (key := code.type.key):
            at = self.in_variable(Code(self.check_fits(self.value(keys[0]), key), key)).text
            code = Code(f"{code.text}[{at}]", code.type.inner)
        if node.binding.meaning is Meaning.LOCAL:
            return Target(code)
        field = self.ruleset.fields.get(node.name)
        return Target(code, f"{seat}, {str(node.name)!r}, {at}", None, field, seat)

    def _take_arguments(self, target: Target, gone: ex.Expression) -> str:
        """The extra arguments by which `runtime.without` tracks what is taken from the state, or ""."""
        if target.field is None:
            return ""
        if all(one.binding.meaning in _NOT_FROM_THE_TABLE for one in gone.find(ex.Reference)):
            # Nothing says that the list has a value which the rule names outright.
            return ", None"
        rule = self.slot_rules.get(gone.binding.node) if isinstance(gone, ex.Name) else None
        return f", S, {rule or self.rule!r}, {target.field.ordered}"

    def _assign(self, target: Target, new: str) -> None:
        code, where, piece, field, seat = target
        if self.traced and (piece or where):
            self.emit(f"old = S.trace.copy({piece.text})" if piece else f"old = {code.text}")
        self.emit(f"{code.text} = {new}")
        if field and field.gaps:
            holder = "S.game" if seat == "None" else f"S.players[{seat}]"
            any_gap = " or ".join(f"{holder}[{gap}]" for gap in field.gaps)
            self.emit(f"if {any_gap}: S.close_up({seat}, {field.name!r})")
        if self.traced and piece:
            self.emit(f"S.trace.altered(S, {self.constant(piece.type)}, {piece.text}, old)")
        elif self.traced and where:
            self.emit(f"S.trace.changed({where}, old, {code.text})")

    def _set_line(self, line: ln.SetLine) -> None:
        target, node = self._target(line.target), line.value
        type_ = target.code.type
        if isinstance(line.target, ex.Reference) and line.target.binding.meaning is Meaning.PLACE:
            seat, field, place = self.place_of(line.target, target.seat)
            self.emit(f"S.put({seat}, {field.name!r}, {place}, {self.value_to_store(node, type_)})")
            return
        if not (target.where or target.piece or type_.is_map):
            # A define's value isn't stored, so don't copy it: a piece must stay the one on the table.
            self._assign(target, self.check_fits(self.value(node, type_), type_))
            return
        # `set hand to hand without card` is a `take`.
        taken = []
        while isinstance(node, ex.Without | ex.Plus):
            taken += [node] if isinstance(node, ex.Without) else []
            node = node.left
        if node.signature() == line.target.signature():
            self.take_arguments |= {one: self._take_arguments(target, one.right) for one in taken}
        self._assign(target, self.value_to_store(line.value, type_, target.code.text))

    def _add_line(self, line: ln.ChangeLine) -> None:
        target, taking = self._target(line.target), isinstance(line, ln.TakeLine)
        held, is_number = target.code, line.target.type.name == NUMBER.name
        given = self.value(line.value, NUMBER if is_number else None)
        if is_number:
            bounds = "".join(f", {bound}" for bound in held.type.bounds or ())
            new = f"check_bounds({held.text} {'-' if taking else '+'} {given.text}{bounds})"
        elif taking:
            new = self.remove_items(held, self.as_list(given), self._take_arguments(target, line.value))
        else:
            added = self.check_fits(given := self.as_list(given), held.type)
            if self.ruleset.is_changeable(held.type) and (target.where or target.piece):
                added = self.pay_for_deep_size(given)
                added = added if self._is_unshared(line.value) else f"snapshot({added})"
            elif self.is_bulky(held.type):
                added = self.pay_for_deep_size(given)
            new = self.join_lists(held.text, added)
        self._assign(target, new)

    _take_line = _add_line

    def _is_unshared(self, node: ex.Expression) -> bool:
        """Whether the value is a new piece whose parts are plain, so that it needn't be copied."""
        is_new = isinstance(node, ex.Call) and node.binding.meaning is Meaning.PIECE
        return is_new and self.ruleset.is_flat(node.type) and not self.is_bulky(node.type)

    def _discard_line(self, line: ln.DiscardLine) -> None:
        """Emits a discard, unless the deck isn't listed and so keeps no discards."""
        deck = self.ruleset.decks[line.deck]
        if deck.listed and (field := deck.discards):
            held = Code(f"S.game[{field.index}]", field.type)
            cards = f"snapshot({self.pay_for_deep_size(self.as_list(self.value(line.value)))})"
            self._assign(Target(held, f"None, {field.name!r}, None"), self.join_lists(held.text, cards))

    def _do_line(self, line: ln.DoLine) -> None:
        action = self.tree.routines[routine_name(line.action.binding.node)]
        depth = "depth + 1" if self.in_action else "1"
        given = self.arguments(line.action.arguments, action.types)
        self.emit(f"{action.name}({', '.join(['S', 'me', depth, *given])})")

    def _ask_line(self, line: ln.AskLine) -> None:
        seat, choices = self.check_fits(self.value(line.player), PLAYER), ""
        for choice in line.choices:
            move = self.ruleset.moves[choice.name]
            given = zip(self.arguments(choice.arguments, move.about), move.about, strict=True)
            about = "".join(f"{self.pay_for_deep_size(Code(text, type_))}, " for text, type_ in given)
            choices += f"({move.name!r}, ({about})), "
        self.emit(f"S.ask({seat}, ({choices}))")

    def _warn_line(self, line: ln.WarnLine) -> None:
        self.emit(f"S.warn({self.rule!r}, {self.message(line.message)})")

    def _say_line(self, line: ln.SayLine) -> None:
        if not line.if_not:
            self.emit_saying(line)

    def emit_saying(self, line: ln.SayLine) -> None:
        if self.traced and (speech := self.tree.routines.get(routine_name(line.id))):
            given = "".join(
                f"({name!r}, {self.constant(shape.type)}, v{node}), "
                for name, shape, node in speech.parameters
            )
            weight = self.constant(_WEIGHTS[line.verb])
            self.emit(f"S.trace.say(S, me, {speech.name!r}, ({given}), {weight}, {not line.if_not})")

    def _drop_out_line(self, line: ln.DropOutLine) -> None:
        self.emit(f"S.drop_out(me, {self.rule or ''!r})")

    def _end_line(self, line: ln.EndLine) -> None:
        self.emit(f"raise GameOver({self.rule!r})")

    def _score_line(self, line: ln.ScoreLine) -> None:
        points = self.in_variable(Code(self.check_fits(self.value(line.points, NUMBER), NUMBER), NUMBER))
        self.emit(f"out.append(({self.rule!r}, {self.message(line.label)}, {points.text}))")

    def _draw_line(self, line: ln.DrawLine) -> None:
        if isinstance(line.subject, ex.Quoted):
            parts = [f"'subject': (None, {self.message(line.subject)})"]
        else:
            subject = self.value(line.subject)
            parts = [f"'subject': ({self.constant(subject.type)}, {self.pay_for_deep_size(subject)})"]
        for look in (look for look in line.looks if look.name != "follows"):
            variable, node = self.new_variable(), look.value
            with self.if_unseen(f"{variable} = None" if look.name in _DRAWN_WITHOUT else "raise"):
                text = self._label(node) if look.name in terms.DRAW_LABELS else self.text(node)
                self.emit(f"{variable} = {text}")
            parts.append(f"{str(look.name)!r}: {variable}")
        self.emit(f"out.append({{{', '.join(parts)}}})")

    def _label(self, node: ex.Expression) -> str:
        if isinstance(node, ex.Quoted):
            return self.message(node)
        type_, text = self.constant(node.type), self.pay_for_deep_size(self.value(node))
        return f"message('{{it}}', ('it', {type_}, {text}))"


def _may_remove(line: ln.Line, item: str) -> bool:
    """Whether a line can take something of the type with this name off the table."""
    is_same_type = isinstance(line, ln.SetLine | ln.TakeLine) and line.target.type.core.name == item
    return is_same_type or isinstance(line, ln.DoLine)


def _list_on_table(node: ex.Expression) -> ex.Expression | None:
    """The one list of the game's or of a player's, or in a map of theirs, that an expression picks from."""
    match node:
        case ex.Call("known", [inner]) | ex.Each(ex.Walk(_, inner)):
            return _list_on_table(inner)
    holder, keys = (node.holder, node.keys) if isinstance(node, ex.Lookup) else (node, [])
    picking = [*keys, *([holder.owner] if isinstance(holder, ex.Dot) else [])]
    if not isinstance(holder, ex.Reference) or any(one.type.optional or one.type.item for one in picking):
        return None
    is_state = holder.binding.meaning in (Meaning.GAME_STATE, Meaning.PLAYER_STATE)
    return node if is_state and node.type.is_list else None
