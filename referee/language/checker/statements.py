"""Checks the lines of a rule: conditions, effects, scores and drawings."""

from collections.abc import Sequence
from typing import NamedTuple

from referee.i18n import _
from referee.language.checker.declare import STATE, Declarations
from referee.language.checker.expressions import require_type, type_as_list
from referee.language.checker.names import NameChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import terms
from referee.language.model.expressions import Shape
from referee.language.model.lines import Line
from referee.language.model.nodes import Binding, Meaning, Word
from referee.language.model.ruleset import Rule
from referee.language.model.terms import PASS
from referee.language.model.tree import Local, routine_name
from referee.language.model.types import CELL, DIRECTION, FLAG, NUMBER, PLAYER, Type
from referee.language.syntax.mistakes import (
    AlreadyReported,
    MistakeFound,
    needs_a_rule,
    over_indented,
    require_one_of,
)

Forms = tuple[type[Line], ...]

_NEED_LINES = (ln.IfLine, ln.OtherwiseLine, ln.ForLine)
_TAKE_LINES = (*_NEED_LINES, ln.RulePart, ln.AtStartLine, ln.AtEndLine, ln.GivenLine)
FLOW: Forms = (ln.LetLine, *_NEED_LINES)
# The lines that change the table, including those that add a warning or an owed move.
CHANGES = (ln.ChangeLine, ln.DiscardLine, ln.DoLine, ln.AskLine, ln.WarnLine, ln.DropOutLine, ln.EndLine)
EFFECTS = (*FLOW, *CHANGES, ln.SayLine)


class Signature(NamedTuple):
    """The parameter types of an action or a move, and its declaration (None for the built-in pass)."""

    line: Line | None
    types: list[Type]


class LineChecker(NameChecker):
    """Checks lines. The method `_FORM` checks a line of that form."""

    def __init__(self, declared: Declarations) -> None:
        super().__init__(declared)
        self.actions: dict[str, Signature] = {}
        self.moves = {PASS: Signature(None, [])}
        self.offers_a_pass = False
        # Each saying, with its rule and the locals in scope there. Sayings are checked after everything else.
        self.sayings: dict[ln.SayLine, tuple[Rule, dict[str, Local]]] = {}
        # The define that is adjusted by the rule being checked, if any.
        self.adjusting: ln.DefineLine | None = None
        self._surroundings: tuple[Forms, str] = (), ""

    def check_lines(self, lines: Sequence[Line], allowed: Forms, where: str) -> None:
        """Checks lines, and refuses any that isn't `allowed`. `where` names the context for that error."""
        outer, self._surroundings = self._surroundings, (allowed, where)
        for index, line in enumerate(lines):
            with self.declared.declaring(line.name) if isinstance(line, ln.LetLine) else self.mistakes:
                check_line(line, allowed, where)
                after_if = index and isinstance(lines[index - 1], ln.IfLine | ln.BrokenLine)
                if isinstance(line, ln.OtherwiseLine) and not after_if:
                    raise MistakeFound(_("'otherwise' comes right after an 'if' and its lines"), line)
                getattr(self, f"_{line.form}")(line)
        self._surroundings = outer

    def mark_offered(self, name: str) -> Signature:
        self.offers_a_pass |= name == PASS
        if line := self.moves[name].line:
            self.declared.used.add(line)
        return self.moves[name]

    def bind_move(self, choice: ln.Choice) -> list[Type]:
        """Binds the name of a move, and gives the types of the move's parameters."""
        self.declared.require_known(choice.name, self.moves, _("there is no move called '{name}'"))
        line, about = self.mark_offered(choice.name)
        choice.binding = Binding(Meaning.MOVE, line.id if line else None)
        return about

    def check_stored_value(self, node: ex.Expression, wanted: Type) -> None:
        """Checks a value that is to be stored. A single value given for a map is used for every key."""
        found = self.value(node)
        if wanted.is_map and found.is_map and found.inner.optional and not wanted.inner.optional:
            message = _("{text} has no value for some keys, so the type needs 'or none'")
            raise MistakeFound(message.format(text=node.text), node)
        require_type(found, wanted.inner if wanted.is_map and not found.is_map else wanted, node)

    def _when_line(self, line: ln.WhenLine) -> None:
        self.expect(line.condition, FLAG)

    _exception_line = _when_line

    def _let_line(self, line: ln.LetLine) -> None:
        self.value(line.value)
        self.declare_local(line.name, line.value.shape, line)

    def _if_line(self, line: ln.IfLine) -> None:
        self.expect(line.condition, FLAG)
        self._otherwise_line(line)

    def _otherwise_line(self, line: Line) -> None:
        with self.scope.block():
            self.check_lines(line.body, *self._surroundings)

    def _for_line(self, line: ln.ForLine) -> None:
        with self.walk(line.over):
            self.check_lines(line.body, *self._surroundings)

    def _require_line(self, line: ln.RequireLine) -> None:
        self.expect(line.condition, FLAG)
        reads = set(self.scope.reads)
        self.check_message(line.message)
        if rule := self.scope.rule:
            # State that only the message reads didn't cause the foul, so leave it out of `reads`.
            rule.can_break, self.scope.reads = True, reads

    _owed_line = _require_line

    def _gives_line(self, line: ln.GivesLine) -> None:
        self.value(line.value)

    def _target(self, target: ex.Expression) -> Type:
        """Checks what a line changes, and gives its type."""
        node, keys = (target.holder, target.keys) if isinstance(target, ex.Lookup) else (target, [])
        if isinstance(node, ex.Dot) and not (owner := self.value(node.owner)).is_list:
            node.shape = self.part_of(owner.or_none(False), node)
        else:
            self.value(node)
        meaning = node.binding.meaning if isinstance(node, ex.Name | ex.Dot) else None
        of_many = isinstance(node, ex.Dot) and node.owner.type.is_list
        bad_keys = keys and (node.type.key is None or len(keys) != 1)
        changeable = meaning in (*STATE, Meaning.PLACE, Meaning.PART)
        if self.adjusting:
            changeable = isinstance(node, ex.Name) and node.binding.node == self.adjusting.id
        if not changeable or of_many or bad_keys:
            message = _(
                "{text} can't be changed: only what the game or a player has, or a part of a piece, can"
            )
            if meaning is Meaning.DEFINE:
                message = _("{text} is worked out by a define; to change it, put this in an unindented rule")
            elif self.adjusting:
                message = _("{text} can't be changed by a rule that works out a value")
            raise MistakeFound(message.format(text=node.text), node)
        if keys and node.type.key:
            self.expect(keys[0], node.type.key)
            target.shape = Shape(node.type.inner)
        return target.type

    def _set_line(self, line: ln.SetLine) -> None:
        self.check_stored_value(line.value, self._target(line.target))

    def _add_line(self, line: ln.ChangeLine) -> None:
        held = self._target(line.target)
        in_a_place = isinstance(line.target, ex.Reference) and line.target.binding.meaning is Meaning.PLACE
        if held.name == NUMBER.name and not in_a_place:
            self.expect(line.value, NUMBER)
        elif held.is_list:
            given = self.value(line.value)
            require_type(given, held if given.is_list else held.inner.or_none(), line.value)
            type_as_list(line.value)
        else:
            message = _(
                "only a list or a number can be added to or taken from, and {text} is {found}; use 'set'"
            )
            raise MistakeFound(message.format(text=line.target.text, found=held), line.target)

    _take_line = _add_line

    def _discard_line(self, line: ln.DiscardLine) -> None:
        self.value(line.value)
        item = type_as_list(line.value).inner.name
        decks = [one for one in self.tree.declarations(ln.DeckLine) if one.item == item]
        decks = [one for one in decks if one.under(ln.DiscardedLine)]
        if len(decks) != 1:
            message = _("to be discarded, {text} must belong to just one deck with a 'discarded to' line")
            raise MistakeFound(message.format(text=line.value.text), line.value)
        line.deck = str(decks[0].name)
        self.scope.use_state()

    def _do_line(self, line: ln.DoLine) -> None:
        action = line.action
        self.declared.require_known(action.name, self.actions, _("there is no action called '{name}'"))
        declaration, wanted = self.actions[action.name]
        assert declaration
        action.binding = Binding(Meaning.ACTION, declaration.id)
        self.declared.used.add(declaration)
        self.scope.actions.add(routine_name(declaration.id))
        self.check_arguments(action.arguments, wanted, action.name)

    def _ask_line(self, line: ln.AskLine) -> None:
        self.expect(line.player, PLAYER)
        for choice in line.choices:
            self.check_arguments(choice.arguments, self.bind_move(choice), choice.name)

    def _warn_line(self, line: ln.WarnLine) -> None:
        self.check_message(line.message)

    def _say_line(self, line: ln.SayLine) -> None:
        if (rule := self.scope.rule) is None:
            raise outside_a_rule(line)
        if line.if_not and line not in self.sayings:
            raise MistakeFound(_("'if not' stands directly under a rule that has a 'when'"), line)
        self.sayings.setdefault(line, (rule, dict(self.scope.names)))

    def _drop_out_line(self, line: ln.DropOutLine) -> None:
        self.scope.use_state(of_player=True)
        self.ruleset.exits.append(self.scope.rule.name if self.scope.rule else "")

    def _end_line(self, line: ln.EndLine) -> None:
        if (rule := self.scope.rule) is None:
            raise MistakeFound(_("only a named rule can end the game, so that a verdict can cite it"), line)
        if rule.name not in self.ruleset.endings:
            self.ruleset.endings.append(rule.name)

    def _score_line(self, line: ln.ScoreLine) -> None:
        self.expect(line.points, NUMBER)
        self.check_message(line.label)

    def _draw_line(self, line: ln.DrawLine) -> None:
        self._check_label(line.subject)
        is_meter = line.is_meter
        message = _(
            "a meter has 'meter' and 'of', and may have 'colour', 'emblem' and 'follows', like: {example}"
        )
        message = message.format(example='draw "lives", meter lives, of 3')
        for look in line.looks:
            require_one_of(look.name, terms.DRAW_TYPES, _("a drawing has no '{name}'"))
            if look.name not in terms.ON_A_METER if is_meter else look.name in terms.METER_LOOKS:
                raise MistakeFound(message, look.name)
            if look.name in terms.DRAW_LABELS:
                self._check_label(look.value)
            elif look.name != "follows":
                self._check_look(look.name, look.value)
        if is_meter and all(look.name != "of" for look in line.looks):
            raise MistakeFound(message, line)

    def _check_look(self, name: Word, node: ex.Expression) -> None:
        if (wanted := terms.DRAW_TYPES[name]) in (CELL, DIRECTION):
            self.declared.grid_for(name)
        if isinstance(node, ex.Quoted) and name in terms.DRAW_ICONS:
            require_one_of(node.word, self.ruleset.icons, _("there is no icon called '{word}'"))
        elif isinstance(node, ex.Quoted) and name in terms.DRAW_CHOICES:
            message = _("'{word}' isn't a {what} that can be drawn")
            require_one_of(node.word, terms.DRAW_CHOICES[name], message, what=name)
        if self.value(node).name not in self.ruleset.kinds or name not in terms.DRAW_ICONS:
            require_type(node.type, wanted.or_none(), node)

    def _check_label(self, node: ex.Expression) -> None:
        self.value(node)
        if isinstance(node, ex.Quoted):
            self.check_message(node)


def outside_a_rule(line: Line) -> MistakeFound:
    return MistakeFound(_('this line belongs under a rule, like: rule my-rule "What it says."'), line)


def check_line(line: Line, allowed: Forms, where: str) -> None:
    """Refuses a line that isn't of an `allowed` form, or that wrongly has or lacks lines under it."""
    if isinstance(line, ln.BrokenLine):
        raise AlreadyReported
    if not isinstance(line, allowed):
        if isinstance(line, ln.ExceptionLine):
            raise needs_a_rule(line.text, line)
        if isinstance(line, ln.WhenLine) and ln.LetLine in allowed:
            message = _("'when' comes at the top of a rule, before its other lines; here, use 'if'")
            raise MistakeFound(message, line)
        word = line.text.split()[0].rstrip(",:")
        raise MistakeFound(_("a line with '{word}' can't stand {where}").format(word=word, where=where), line)
    if isinstance(line, _NEED_LINES) and not line.body:
        raise MistakeFound(_("this line needs lines indented under it"), line)
    if line.body and not isinstance(line, _TAKE_LINES):
        raise over_indented(line.body[0].place)
