"""The emitter from start to end: a Python function for each routine of the checked tree."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from referee import limits
from referee.language.codegen.code import Code
from referee.language.codegen.listing import ListingEmitter, MoveTests, split_into_tests
from referee.language.model import lines as ln
from referee.language.model.expressions import Expression, Parameter, Quoted
from referee.language.model.ruleset import Program, Ruleset, Supply
from referee.language.model.terms import Role, Standing
from referee.language.model.tree import (
    Adjusted,
    Formula,
    Maker,
    Procedure,
    Routine,
    Speech,
    Tree,
    declarations_in,
    home,
    routine_name,
)
from referee.language.model.types import Type
from referee.language.syntax.mistakes import MistakeFound

_IF_TALLIED = "if S.tally is not None: S.tally"


def emit(ruleset: Ruleset, tree: Tree, traced: bool) -> Program:
    """Emits the ruleset's program. If `traced`, it tells the state's trace what each rule sees and does."""
    try:
        return Emitter(ruleset, tree, traced).program()
    except MistakeFound:
        # Early tests nest loops, and Python limits how deeply, so try again without them.
        return Emitter(ruleset, tree, traced).program(test_early=False)


class Emitter(ListingEmitter):
    """The whole emitter: it adds routines and rules to the emitting of lines."""

    def program(self, test_early: bool = True) -> Program:
        """Emits every function. Without `test_early`, move finders run the full check on each form."""
        for routine in self.tree.routines.values():
            if not (self.traced and routine.outside_play):
                self.begin_function(routine.name, _parameters(routine), routine.node.place)
                self._routine(routine)
        for kind in () if self.traced else self.ruleset.moves.values():
            check = self.tree.routines.get(kind.check or "")
            if isinstance(check, Procedure) and (move := check.move):
                tests = split_into_tests(move, check) if test_early else MoveTests(move, check, [], False)
                self.module.finders[kind.name] = self.emit_finders(kind, tests)
        body = self.begin_function("constants", [], None)
        for define in self.tree.defines.values():
            if define.constant:
                body.place = define.place
                body.emit(f"global k{define.id}; k{define.id} = {routine_name(define.id)}(S, me)")
        return self.module.program()

    def _routine(self, routine: Routine) -> None:
        body = self.body
        if routine.charge:
            body.charge(routine.charge)
        if routine.move:
            self.unpack_about(routine.move)
        if routine.move and isinstance(routine.node, ln.SourceLine):
            used = declarations_in([routine.node])
            for at, gap in enumerate(routine.move.slots):
                if gap.id in used:
                    body.emit(f"v{gap.id} = values[{at}]")
        match routine:
            case Formula():
                with self.caching([routine.value], min_uses=2):
                    body.emit(f"return {self._formula(routine)}")
            case Maker():
                self._maker(routine)
            case Speech():
                self._speech(routine.saying)
            case Procedure():
                self._procedure(routine)

    def _formula(self, formula: Formula) -> str:
        if formula.wanted and formula.stored:
            return self.value_to_store(formula.value, formula.wanted)
        code = self.value(formula.value, formula.wanted)
        if formula.wanted:
            code = code._replace(text=self.check_fits(code, formula.wanted))
        return self.pay_for_comparing(code) if formula.wanted and self.is_bulky(formula.wanted) else code.text

    def _speech(self, line: ln.Saying) -> None:
        body, subject = self.body, "None"
        if isinstance(line, ln.SayLine) and line.subject:
            variable = body.in_variable(self.value(line.subject)).text
            subject = f"({self.module.constant(line.subject.type)}, {variable})"
        assert isinstance(line.message, Quoted)
        with body.block(f"if {self.value(line.condition).text if line.condition else True}:"):
            body.emit(f"return {subject}, {self.message(line.message)}")
        if line.otherwise:
            body.emit(f"return {subject}, {self.message(line.otherwise)}")

    def _maker(self, maker: Maker) -> None:
        for name, shape, node in maker.parameters:
            if default := maker.defaults.get(name):
                self.body.place = self.tree.nodes[node].place
                with self.body.block(f"if v{node} is MISSING:"):
                    self._default(f"v{node}", default, shape.type)
        self.body.emit(f"return [{', '.join(f'v{part.node}' for part in maker.parameters)}]")

    def _default(self, variable: str, default: Expression, type_: Type) -> None:
        """Emits a part's default. If it reads an unknown, the part is unknown, unless a list or optional."""
        if type_.optional or type_.item:
            self.body.emit(f"{variable} = {self.value_to_store(default, type_)}")
            return
        with self.body.block("try:"):
            self.body.emit(f"{variable} = {self.value_to_store(default, type_)}")
        unknown = f"unknown_from(unseen, {self.module.constant(type_)})"
        self.body.emit(f"except Unseen as unseen: {variable} = {unknown}")

    def _procedure(self, procedure: Procedure) -> None:
        body, role = self.body, procedure.role
        self.slot_rules = {}
        if procedure.move and procedure.move.slots:
            self._unpack_values(procedure.move, role)
        if isinstance(procedure.node, ln.ActionLine):
            body.emit(f"if depth > {limits.ACTION_DEPTH}: too_deep()")
        if isinstance(procedure, Adjusted):
            value = Code(f"v{procedure.value.node}", *procedure.value.shape)
            body.emit(f"{value.text} = {procedure.own}({', '.join(body.parameters)})")
            if value.type.is_map:
                body.emit(f"{value.text} = snapshot({self.pay_for_deep_size(value)})")
        self.emit_block(procedure, procedure.lines)
        probed = self._emit_probes(procedure) if self.traced and procedure.first_fit else []
        if self.traced and procedure.clauses:
            facts = (
                f"({name!r}, {self.module.constant(shape.type)}, v{node}, {node})"
                for name, shape, node in procedure.about
            )
            body.emit(f"facts = [{', '.join(facts)}]")
        passed = 0
        for index, (part, lines) in enumerate(procedure.clauses):
            passed += part in probed
            with self.around_rule(procedure, index), self._if_rule_fits(part, role):
                if passed < len(probed):
                    body.emit(f"S.trace.outranks(S, probes[{passed}:])")
                self.emit_block(procedure, lines)
                if role in (Role.STEP, Role.SCORE):
                    body.emit("return True")
                elif procedure.first_fit and role is Role.EFFECT:
                    body.emit("return")
                elif isinstance(procedure, Adjusted) and self.traced:
                    body.emit(f"S.trace.gave({self.module.constant(value.type)}, {value.text})")
        if isinstance(procedure, Adjusted):
            body.emit(f"return {value.text}")

    def around_rule(self, procedure: Procedure, index: int) -> AbstractContextManager[None]:
        """Emits what goes around one of a procedure's rules. Only the tolerant program has anything."""
        return nullcontext()

    def emit_block(self, procedure: Procedure, lines: list[ln.Line]) -> None:
        """Emits a procedure's own lines, or those of one of its rules."""
        self.emit_lines(lines)

    def _unpack_values(self, move: ln.MoveLine, role: Role) -> None:
        """Unpacks a move's values. For effects, a mutable piece is looked up on the table, or copied."""
        body, slots = self.body, self.ruleset.moves[move.name].slots
        variables = [f"v{gap.id}" if isinstance(gap, Parameter) else "_" for gap in move.slots]
        body.emit(f"{', '.join(variables)}, = values")
        self.slot_rules = {gap.id: slot.rule for gap, slot in zip(move.slots, slots, strict=True)}
        for slot, piece in zip(slots, variables, strict=True) if role is Role.EFFECT else ():
            if slot.supply is not Supply.GIVEN and self.ruleset.is_changeable(slot.type):
                body.emit(f"{piece} = snapshot({piece})")
                if slot.supply is Supply.CHOSEN and slot.source:
                    find = "find_pieces" if slot.type.is_list else "find_piece"
                    body.emit(f"try: {piece} = {find}({slot.source}(S, me, about, values), {piece})")
                    body.emit("except Unseen: pass")

    def _emit_probes(self, procedure: Procedure) -> list[ln.RulePart]:
        """Emits a probe function for each conditional rule, so the trace can ask which others would fit."""
        probed = [part for part, _lines in procedure.clauses if part.whens or part.changed_by]
        for part in probed:
            with self.body.block(f"def probe{part.id}():"), self._if_rule_fits(part, None):
                self.body.emit("return True")
        self.body.emit(f"probes = [{', '.join(f'({str(part.name)!r}, probe{part.id})' for part in probed)}]")
        return probed

    @contextmanager
    def _if_rule_fits(self, part: ln.RulePart, role: Role | None) -> Iterator[None]:
        """Emits the block under tests that the rule's `when`s hold, and that no exception to it does.

        The rule and its exceptions are traced only if `role` is given.
        """
        body, outer = self.body, self.body.rule
        body.rule, body.place = str(part.name), part.place
        exceptions = () if part.keeps_effects and role is Role.EFFECT else part.changed_by
        if exceptions:
            body.emit(f"excepted{part.id} = False")
        with ExitStack() as firing:
            if self.traced and role:
                opened = f"with S.trace.rule({body.rule!r}, {self.module.constant(role)}, me, facts):"
                firing.enter_context(body.block(opened))
            with ExitStack() as whens:
                for line in part.opening:
                    if isinstance(line, ln.WhenLine):
                        body.place = line.place
                        whens.enter_context(body.block(f"if {self.traced_value(line.condition).text}:"))
                    else:
                        self.emit_lines([line])
                for exception in exceptions:
                    self._exception(
                        exception, part, bool(role) and not isinstance(exception, ln.ExceptionCopy)
                    )
                if exceptions:
                    whens.enter_context(body.block(f"if not excepted{part.id}:"))
                if role:
                    self._note_fit(part, role)
                yield
            sayings = part.under(ln.SayLine) if role in (Role.EFFECT, Role.VALUE) else []
            for saying in (saying for saying in sayings if saying.if_not):
                with body.block(f"if not excepted{part.id}:") if exceptions else nullcontext():
                    self.emit_saying(saying)
        body.rule = outer

    def _note_fit(self, part: ln.RulePart, role: Role) -> None:
        """Emits code to record that the rule fits: in the trace or Tally, and in the state if assumed."""
        rule = self.ruleset.rules[part.name]
        if self.traced:
            self.body.emit("S.trace.fits()")
        elif role is Role.EFFECT:
            move = self.tree.routines[self.body.name].move
            continues = move and self.ruleset.moves[move.name].rule == rule.name and rule.home != home(move)
            self.body.emit(f"{_IF_TALLIED}.{'continued' if continues else 'effects'}.append({rule.name!r})")
        else:
            seat = "me" if role in (Role.STEP, Role.SCORE) else None
            self.body.emit(f"{_IF_TALLIED}.others.add(({rule.name!r}, {seat}))")
        if rule.standing is Standing.ASSUMED and role not in (Role.CHECK, Role.STEP):
            self.body.emit(f"S.assume({rule.name!r})")

    def _exception(self, exception: ln.RulePart, to: ln.RulePart, is_traced: bool) -> None:
        role = Role.EFFECT if is_traced else None
        with self.body.block(f"if not excepted{to.id}:"), self._if_rule_fits(exception, role):
            self.emit_lines(exception.rest if is_traced else [])
            self.body.emit(f"excepted{to.id} = True")


def _parameters(routine: Routine) -> list[str]:
    """What a routine's function takes after the state and the seat."""
    names = [f"v{local.node}" for local in routine.parameters]
    if routine.move:
        return ["about", "values" if isinstance(routine, Procedure) else "values=None"]
    if isinstance(routine, Maker):
        return [f"{name}=MISSING" for name in names]
    if isinstance(routine, Procedure) and routine.role in (Role.SCORE, Role.PICTURE):
        return ["out"]
    return ["depth", *names] if isinstance(routine.node, ln.ActionLine) else names
