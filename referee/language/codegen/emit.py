"""The emitter from start to end: a Python function for each routine of the checked tree."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from referee import limits
from referee.language.codegen.code import Code
from referee.language.codegen.listing import FinderEmitter, variables
from referee.language.codegen.loops import LoopEmitter
from referee.language.model import lines as ln
from referee.language.model import tree as tr
from referee.language.model.expressions import Quoted
from referee.language.model.ruleset import Program, Ruleset, Supply
from referee.language.model.terms import Role, Standing
from referee.language.syntax.mistakes import MistakeFound

_IF_TALLIED = "if S.tally is not None: S.tally"


def emit(ruleset: Ruleset, tree: tr.Tree, traced: bool) -> Program:
    """Emits the ruleset's program. If `traced`, it tells the state's trace what each rule sees and does."""
    try:
        return Emitter(ruleset, tree, traced).program()
    except MistakeFound:
        # Early tests nest loops, and Python limits how deeply, so try again without them.
        return Emitter(ruleset, tree, traced).program(test_early=False)


class Emitter(LoopEmitter):
    """The whole emitter: it adds routines and rules to the emitting of lines."""

    # The move whose routine is being emitted.
    move: ln.MoveLine | None = None

    def program(self, test_early: bool = True) -> Program:
        """Emits every function. Without `test_early`, move finders run the full check on each form."""
        for routine in self.tree.routines.values():
            if not (self.traced and routine.outside_play):
                with self.function(routine.name, _parameters(routine), routine.node.place):
                    self._routine(routine)
        finders = {}
        for kind in () if self.traced else self.ruleset.moves.values():
            if isinstance(check := self.tree.routines.get(kind.check or ""), tr.Procedure):
                finders[kind.name] = FinderEmitter(self, check, test_early).emit(kind)
        with self.function("constants", [], None):
            for define in self.tree.defines.values():
                if define.constant:
                    self.place = define.place
                    self.emit(f"global k{define.id}; k{define.id} = {tr.routine_name(define.id)}(S, me)")
        return self.compile(finders)

    def _routine(self, routine: tr.Routine) -> None:
        self.move, self.in_action = routine.move, isinstance(routine.node, ln.ActionLine)
        self.charge(routine.charge)
        if self.in_action:
            self.emit(f"if depth > {limits.ACTION_DEPTH}: too_deep()")
        if routine.move and routine.move.parameters:
            self.emit(f"{variables(routine.move.parameters)} = about")
        if routine.move and isinstance(routine.node, ln.SourceLine):
            used = tr.declarations_in([routine.node])
            for at, gap in enumerate(routine.move.slots):
                if gap.id in used:
                    self.emit(f"v{gap.id} = values[{at}]")
        match routine:
            case tr.Formula():
                with self.caching([routine.value], min_uses=2):
                    self.emit(f"return {self._formula(routine)}")
            case tr.Maker():
                self._maker(routine)
            case tr.Speech():
                self._speech(routine.saying)
            case tr.Procedure():
                self._procedure(routine)

    def _formula(self, formula: tr.Formula) -> str:
        if not (wanted := formula.wanted):
            return self.text(formula.value)
        if formula.stored:
            return self.value_to_store(formula.value, wanted)
        code = self.value(formula.value, wanted)
        code = code._replace(text=self.check_fits(code, wanted))
        return self.pay_for_comparing(code) if self.is_bulky(wanted) else code.text

    def _speech(self, line: ln.Saying) -> None:
        subject = "None"
        if isinstance(line, ln.SayLine) and line.subject:
            variable = self.in_variable(self.value(line.subject)).text
            subject = f"({self.constant(line.subject.type)}, {variable})"
        assert isinstance(line.message, Quoted)
        with self.block(f"if {self.text(line.condition) if line.condition else True}:"):
            self.emit(f"return {subject}, {self.message(line.message)}")
        if line.otherwise:
            self.emit(f"return {subject}, {self.message(line.otherwise)}")

    def _maker(self, maker: tr.Maker) -> None:
        """Emits a piece's defaults. One that reads an unknown is unknown, unless it is a list or optional."""
        for name, (type_, _size), node in maker.parameters:
            if default := maker.defaults.get(name):
                self.place = self.tree.nodes[node].place
                with self.block(f"if v{node} is MISSING:"):
                    with self.block("try:"):
                        self.emit(f"v{node} = {self.value_to_store(default, type_)}")
                    unknown = f"v{node} = unknown_from(unseen, {self.constant(type_)})"
                    self.emit(
                        f"except Unseen as unseen: {'raise' if type_.optional or type_.item else unknown}"
                    )
        self.emit(f"return [{', '.join(f'v{part.node}' for part in maker.parameters)}]")

    def _procedure(self, procedure: tr.Procedure) -> None:
        role, self.slot_rules = procedure.role, {}
        if procedure.move and procedure.move.slots:
            self._unpack_values(procedure.move, role)
        if isinstance(procedure, tr.Adjusted):
            value = Code(f"v{procedure.value.node}", *procedure.value.shape)
            self.emit(f"{value.text} = {procedure.own}({', '.join(['S', 'me', *_parameters(procedure)])})")
            if value.type.is_map:
                self.emit(f"{value.text} = snapshot({self.pay_for_deep_size(value)})")
        self.emit_block(procedure, procedure.lines)
        probed = self._emit_probes(procedure) if self.traced and procedure.first_fit else []
        if self.traced and procedure.clauses:
            facts = (
                f"({name!r}, {self.constant(shape.type)}, v{node}, {node})"
                for name, shape, node in procedure.about
            )
            self.emit(f"facts = [{', '.join(facts)}]")
        passed = 0
        for index, (part, lines) in enumerate(procedure.clauses):
            passed += part in probed
            with self.around_rule(procedure, index), self._if_rule_fits(part, role):
                if passed < len(probed):
                    self.emit(f"S.trace.outranks(S, probes[{passed}:])")
                self.emit_block(procedure, lines)
                if role in (Role.STEP, Role.SCORE):
                    self.emit("return True")
                elif procedure.first_fit and role is Role.EFFECT:
                    self.emit("return")
                elif isinstance(procedure, tr.Adjusted) and self.traced:
                    self.emit(f"S.trace.gave({self.constant(value.type)}, {value.text})")
        if isinstance(procedure, tr.Adjusted):
            self.emit(f"return {value.text}")

    def around_rule(self, procedure: tr.Procedure, index: int) -> AbstractContextManager[None]:
        """Emits what goes around one of a procedure's rules. Only the tolerant program has anything."""
        return nullcontext()

    def emit_block(self, procedure: tr.Procedure, lines: list[ln.Line]) -> None:
        """Emits a procedure's own lines, or those of one of its rules."""
        self.emit_lines(lines)

    def _unpack_values(self, move: ln.MoveLine, role: Role) -> None:
        """Unpacks a move's values. For effects, a mutable piece is looked up on the table, or copied."""
        slots = self.ruleset.moves[move.name].slots
        self.emit(f"{variables(move.slots)} = values")
        self.slot_rules = {gap.id: slot.rule for gap, slot in zip(move.slots, slots, strict=True)}
        for gap, slot in zip(move.slots, slots, strict=True) if role is Role.EFFECT else ():
            if slot.supply is not Supply.GIVEN and self.ruleset.is_changeable(slot.type):
                piece = f"v{gap.id}"
                self.emit(f"{piece} = snapshot({piece})")
                if slot.supply is Supply.CHOSEN and slot.source:
                    find = "find_pieces" if slot.type.is_list else "find_piece"
                    self.emit(f"try: {piece} = {find}({slot.source}(S, me, about, values), {piece})")
                    self.emit("except Unseen: pass")

    def _emit_probes(self, procedure: tr.Procedure) -> list[ln.RulePart]:
        """Emits a probe function for each conditional rule, so the trace can ask which others would fit."""
        probed = [part for part, _lines in procedure.clauses if part.whens or part.changed_by]
        for part in probed:
            with self.block(f"def probe{part.id}():"), self._if_rule_fits(part, None):
                self.emit("return True")
        self.emit(f"probes = [{', '.join(f'({str(part.name)!r}, probe{part.id})' for part in probed)}]")
        return probed

    @contextmanager
    def _if_rule_fits(self, part: ln.RulePart, role: Role | None) -> Iterator[None]:
        """Emits the block under tests that the rule's `when`s hold, and that no exception to it does.

        The rule and its exceptions are traced only if `role` is given.
        """
        outer, self.rule, self.place = self.rule, str(part.name), part.place
        exceptions = () if part.keeps_effects and role is Role.EFFECT else part.changed_by
        excepted = self.new_variable("False") if exceptions else ""
        with ExitStack() as firing:
            if self.traced and role:
                opened = f"with S.trace.rule({self.rule!r}, {self.constant(role)}, me, facts):"
                firing.enter_context(self.block(opened))
            with ExitStack() as whens:
                for line in part.opening:
                    if isinstance(line, ln.WhenLine):
                        self.place = line.place
                        whens.enter_context(self.block(f"if {self.traced_text(line.condition)}:"))
                    else:
                        self.emit_lines([line])
                for exception in exceptions:
                    self._exception(exception, excepted, role)
                if exceptions:
                    whens.enter_context(self.block(f"if not {excepted}:"))
                if role:
                    self._note_fit(part, role)
                yield
            sayings = part.under(ln.SayLine) if role in (Role.EFFECT, Role.VALUE) else []
            for saying in (saying for saying in sayings if saying.if_not):
                with self.block(f"if not {excepted}:") if exceptions else nullcontext():
                    self.emit_saying(saying)
        self.rule = outer

    def _note_fit(self, part: ln.RulePart, role: Role) -> None:
        """Emits code to record that the rule fits: in the trace or Tally, and in the state if assumed."""
        rule, move = self.ruleset.rules[part.name], self.move
        if self.traced:
            self.emit("S.trace.fits()")
        elif role is Role.EFFECT:
            goes_on = move and self.ruleset.moves[move.name].rule == rule.name and rule.home != tr.home(move)
            self.emit(f"{_IF_TALLIED}.{'continued' if goes_on else 'effects'}.append({rule.name!r})")
        else:
            seat = "me" if role in (Role.STEP, Role.SCORE) else None
            self.emit(f"{_IF_TALLIED}.others.add(({rule.name!r}, {seat}))")
        if rule.standing is Standing.ASSUMED and role not in (Role.CHECK, Role.STEP):
            self.emit(f"S.remark('ASSUMED_RULE', {rule.name!r})")

    def _exception(self, exception: ln.RulePart, excepted: str, role: Role | None) -> None:
        """Emits an exception to a rule that is run for `role`. It sets the variable `excepted` if it fits."""
        role = Role.EFFECT if role and not isinstance(exception, ln.ExceptionCopy) else None
        with self.block(f"if not {excepted}:"), self._if_rule_fits(exception, role):
            self.emit_lines(exception.rest if role else [])
            self.emit(f"{excepted} = True")


def _parameters(routine: tr.Routine) -> list[str]:
    """What a routine's function takes after the state and the seat."""
    names = [f"v{local.node}" for local in routine.parameters]
    if routine.move:
        return ["about", "values" if isinstance(routine, tr.Procedure) else "values=None"]
    if isinstance(routine, tr.Maker):
        return [f"{name}=MISSING" for name in names]
    if isinstance(routine, tr.Procedure) and routine.role in (Role.SCORE, Role.PICTURE):
        return ["out"]
    return ["depth", *names] if isinstance(routine.node, ln.ActionLine) else names
