"""Compiles named rules, and the defines and actions that hold them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager

from referee import limits
from referee.checker.declare import Declared, check_local, check_parameters, repeated, standing
from referee.checker.expressions import Define
from referee.checker.statements import EFFECTS, Statements, check_line
from referee.codegen.code import RECORD_COST, Body, Code
from referee.i18n import _
from referee.model import types
from referee.model.ruleset import Note, Rule
from referee.model.types import Type
from referee.syntax.mistakes import MistakeFound, Node, PastLimit, Reported, Word, items

RULES = ("rule", "continued")


class Rules(Statements):
    def __init__(self, declared: Declared, traced: bool) -> None:
        super().__init__(declared, traced)
        self.constant_defines: list[Define] = []
        self._defines: dict[str, Define | None] = {}
        self._defining: list[str] = []

    def name_rules(self) -> None:
        """Enters every rule in the rulebook, so that a part may come before the rule that it continues."""
        variants = {str(source.path) for source in self.declared.merged.sources if source.bases}
        rules = self.ruleset.rules = {}
        found = [
            (top, line) for top in self.declared.merged.nodes for line in top.lines() if line.kind in RULES
        ]
        for top, node in sorted(found, key=lambda pair: pair[1].kind == "continued"):
            with self.mistakes:
                if node.kind == "rule":
                    if node.name in rules:
                        raise repeated(node.name, rules[node.name].place)
                    usual = "house rule" if node.place.file in variants else "printed"
                    rules[str(node.name)] = rule = Rule(
                        str(node.name), str(node.parts[2]), usual, node.place, home(top)
                    )
                    rule.standing = standing(node.parts[1]) if node.parts[1] else usual
                elif node.name not in rules:
                    raise self.declared.unknown(
                        _("there is no rule called '{name}' to continue"), node.name, list(rules)
                    )
                else:
                    rules[node.name].logic.append(f"# {home(top)}")
                rules[node.name].notes += notes(node)
                rules[node.name].logic += [
                    text for line in node.body if line.kind != "note" for text in line.written()
                ]

    def parameters(self, node: Node | None) -> list[Type]:
        check_parameters(items(node))
        for parameter in items(node):
            check_local(parameter.name)
        return [self.declared.type(parameter.parts[1]) for parameter in items(node)]

    def bind(self, node: Node | None) -> None:
        for parameter, type_ in zip(items(node), self.parameters(node), strict=True):
            self.body.parameters.append(self.body.parameter(parameter.name, type_))

    @contextmanager
    def rule(self, node: Node, role: str, outranks: str = "") -> Iterator[list[Node]]:
        """Opens a rule and its `when`s. Gives the rest of its lines, to be compiled where they all hold."""
        if (rule := self.ruleset.rules.get(node.name)) is None:
            raise Reported
        body = self.body
        lines = [line for line in node.body if line.kind != "note"]
        opening = max((index + 1 for index, line in enumerate(lines) if line.kind == "when"), default=0)
        opening = next(
            (i for i, line in enumerate(lines[:opening]) if line.kind not in ("when", "let", "broken")),
            opening,
        )
        scope, reads, outer = dict(body.scope), body.reads, body.rule
        body.rule, body.place, body.reads = rule.name, node.place, set()
        try:
            with ExitStack() as blocks:
                if self.traced and role != "probe":
                    opened = f"with S.trace.rule({rule.name!r}, {role!r}, me, {self._about()}):"
                    blocks.enter_context(body.block(opened))
                for line in lines[:opening]:
                    if line.kind != "when":
                        self.statements([line], ("let",), "")
                        continue
                    body.place = line.place
                    with self.mistakes:
                        check_line(line, ("when",), "")
                        blocks.enter_context(body.block(f"if {self.watched_condition(line.parts[0])}:"))
                if self.traced and role != "probe":
                    body.emit("S.trace.fits()")
                if rule.standing == "assumed" and role not in ("probe", "check", "step"):
                    body.cost += RECORD_COST
                    body.emit(f"S.assume({rule.name!r})")
                if outranks:
                    body.emit(f"S.trace.outranks({outranks})")
                yield lines[opening:]
        finally:
            rule.reads |= body.reads
            body.scope, body.reads, body.rule = scope, reads | body.reads, outer

    def _about(self) -> str:
        """The named values that a rule begins with, for the trace. A function's rules share one list."""
        body = self.body
        about = ", ".join(
            f"({str(n)!r}, {self.module.constant(c.type)}, {c.text})" for n, c in body.scope.items()
        )
        if about not in body.facts:
            body.facts[about] = body.keep(Code(f"[{about}]", types.ANY)).text
        body.cost += RECORD_COST + 5 * len(body.scope)
        large = any(code.type.item or self.is_bulky(code.type) for code in body.scope.values())
        return f"paid(S, {body.facts[about]})" if large else body.facts[about]

    def first_that_fits(
        self, rules: list[Node], role: str, compile_lines: Callable[[Node, list[Node]], None]
    ) -> None:
        """Only the first rule whose `when` holds applies. The trace learns which later ones it outranked."""
        body, probes = self.body, {}
        for node in rules:
            if self.traced and any(line.kind == "when" for line in node.body):
                with self.mistakes, body.block(f"def {(probe := body.fresh())}():"), self.rule(node, "probe"):
                    body.emit("return True")
                    probes[node] = f"({str(node.name)!r}, {probe})"
        if probes:
            body.emit(f"probes = [{', '.join(probes.values())}]")
        passed = 0
        for node in rules:
            passed += node in probes
            later = f"probes[{passed}:]" if passed < len(probes) else ""
            with self.mistakes, self.rule(node, role, later) as lines:
                compile_lines(node, lines)

    def rules_in(self, lines: list[Node], where: str, others: Collection[str] = ()) -> list[Node]:
        """The rules among the lines. Any other line but a note or one of `others` is a mistake."""
        for line in lines:
            with self.mistakes:
                if line.kind in (EFFECTS | {"when", "require", "gives", "score", "win"}) - set(others):
                    raise MistakeFound(
                        _('this line belongs under a rule, like: rule my-rule "What it says."'), line
                    )
                check_line(line, (*RULES, "note", *others), where)
        return [line for line in lines if line.kind in RULES]

    def effects(self, lines: list[Node]) -> None:
        self.statements(lines, EFFECTS, _("among effects"))

    def action(self, node: Node) -> None:
        with self.function(node.place, "depth", name=self.action_function(node.name)) as body:
            body.depth = "depth"
            self.bind(node.parts[1])
            body.emit(f"if depth > {limits.ACTION_DEPTH}: too_deep()")
            first_rule = next((i for i, line in enumerate(node.body) if line.kind in RULES), len(node.body))
            self.effects([line for line in node.body[:first_rule] if line.kind != "note"])
            rules = self.rules_in(node.body[first_rule:], _("among an action's rules"))
            if node.parts[2]:
                self.first_that_fits(rules, "effect", self._apply_and_return)
            else:
                self.effect_rules(rules)
            body.settle_cost(always=True)

    def _apply_and_return(self, node: Node, lines: list[Node]) -> None:
        self.effects(lines)
        self.body.emit("return")

    def effect_rules(self, rules: list[Node]) -> None:
        for node in rules:
            with self.mistakes, self.rule(node, "effect") as lines:
                self.effects(lines)

    def define(self, name: Word) -> Define:
        """Compiles a define when it is first used, since its type is whatever it gives."""
        if name in self._defining:
            circle = " → ".join([*self._defining[self._defining.index(name) :], name])
            raise MistakeFound(_("a define can't rest on itself: {circle}").format(circle=circle), name)
        if name not in self._defines:
            self._defines[name] = None
            self._defining.append(name)
            try:
                with self.mistakes:
                    self._defines[name] = self._compile_define(self.declared.names[name].node)
            except RecursionError:
                raise _too_deep(name) from None
            self._defining.pop()
        if (define := self._defines[name]) is None:
            raise Reported
        return define

    def _compile_define(self, node: Node) -> Define:
        _name, parameters, value = node.parts
        with self.function(node.place) as body:
            self.bind(parameters)
            body.guessed = any(note.standing in ("assumed", "stand-in") for note in notes(node))
            if value.kind == "first_fit":
                result = Code("", self._define_by_rules(node, body))
            else:
                for line in node.body:
                    check_line(line, ("note",), _("under a define that has '='"))
                result = self.value(value)
                body.emit(f"return {result.text}")
        if body.nesting >= limits.DEFINE_DEPTH:
            raise _too_deep(node.name)
        fixed = not (parameters or body.uses_state or body.varies or self.ruleset.is_changeable(result.type))
        define = Define(body, self.parameters(parameters), result, f"k{body.name}" if fixed else None)
        if fixed:
            self.constant_defines.append(define)
        return define

    def _define_by_rules(self, node: Node, body: Body) -> Type:
        def give(rule: Node, lines: list[Node]) -> None:
            self.statements(lines, ("let", "gives"), _("in a rule of a define"))
            if not lines or lines[-1].kind not in ("gives", "broken"):
                raise MistakeFound(_("a rule in a define ends with what it gives, like: gives 3"), rule)

        outer, self.gives, before = self.gives, [], len(self.mistakes)
        body.uses_state = True
        first_rule = next((i for i, line in enumerate(node.body) if line.kind in RULES), len(node.body))
        self.statements(
            [line for line in node.body[:first_rule] if line.kind != "note"],
            ("let",),
            _("before a define's rules"),
        )
        rules = self.rules_in(node.body[first_rule:], _("among a define's rules"))
        self.first_that_fits(rules, "value", give)
        gives, self.gives = self.gives, outer
        if not rules:
            raise MistakeFound(_("this line needs rules indented under it"), node)
        if len(gives) < len(rules) or len(self.mistakes) > before:
            raise Reported
        if any(line.kind == "when" for line in rules[-1].body):
            gives.append((rules[-1], types.NONE))
        result = gives[0][1]
        for line, type_ in gives[1:]:
            if (both := types.common(result, type_)) is None:
                raise MistakeFound(
                    _("this gives {found}, and the rules before it give {wanted}").format(
                        found=type_, wanted=result
                    ),
                    line,
                )
            result = both
        return result


def _too_deep(name: Word) -> PastLimit:
    message = _("defines rest on each other past the limit of {limit} deep, or less if their lines are long")
    return PastLimit(message.format(limit=limits.DEFINE_DEPTH), name)


def notes(node: Node) -> list[Note]:
    lines = [line for line in node.body if line.kind == "note"]
    return [Note(standing(line.parts[0]) if line.parts[0] else None, str(line.parts[1])) for line in lines]


def home(node: Node) -> str:
    """A top-level line's name, such as "move place", or the line itself where it has none."""
    return f"{node.kind} {node.name}" if node.parts and isinstance(node.parts[0], Word) else node.text
