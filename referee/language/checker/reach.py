"""Rules that can never be reached, found from the tree alone."""

from collections.abc import Iterator

from referee.errors import Mistake
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.ruleset import PASS
from referee.language.model.tree import Tree

# What runs only when something else names it.
_CALLED = (ln.MoveLine, ln.ActionLine, ln.DefineLine)
_IN_ORDER = (ln.ActionLine, ln.AfterMoveLine, ln.AfterRoundLine, ln.AtStartLine, ln.AtEndLine)


def unreachable(tree: Tree) -> list[Mistake]:
    hidden: dict[ln.Line, Mistake] = {
        rule: mistake for block in tree.lines() for rule, mistake in _hidden(block)
    }
    idle: dict[int | None, ln.NamedLine] = {line.id: line for line in tree.top if isinstance(line, _CALLED)}
    passes = [line.id for line in tree.declarations(ln.MoveLine) if line.name == PASS]
    waiting = [line for line in tree.top if line.id not in idle and not isinstance(line, ln.RulePart)]
    waiting += [idle.pop(move.id) for move in tree.declarations(ln.MoveLine) if "at any time" in move.traits]
    while waiting:
        waiting += [idle.pop(node) for node in set(_calls(waiting.pop(), hidden, passes)) if node in idle]
    mistakes = list(hidden.values())
    for line in idle.values():
        if rules := dict.fromkeys(str(part.name) for part in (*line.under(ln.RulePart), *line.changed_by)):
            message = (
                _("no phase or rule in play offers the move '{name}', so these can never be reached: {rules}")
                if isinstance(line, ln.MoveLine)
                else _("nothing in play uses '{name}', so these can never be reached: {rules}")
            )
            mistakes.append(Mistake(message.format(name=line.name, rules=", ".join(rules)), line.name.place))
    return mistakes


def _hidden(block: ln.Line) -> Iterator[tuple[ln.RulePart, Mistake]]:
    """The rules of one list that an earlier rule always keeps from running."""
    first_fit = isinstance(block, ln.ActionLine | ln.DefineLine) and block.first_fit
    rules = block.under(ln.RulePart)
    for index, rule in enumerate(rules):
        if any(isinstance(condition, ex.No) for condition in _conditions(rule)):
            message = _("the rule '{name}' can never be reached: its 'when' never holds")
            yield rule, Mistake(message.format(name=rule.name), rule.name.place)
            continue
        for earlier in (earlier for earlier in rules[:index] if not earlier.changed_by):
            if first_fit and not _conditions(earlier):
                message = _(
                    "the rule '{name}' can never be reached: '{other}' comes first and has no 'when', "
                    "so it always fits"
                )
            elif first_fit and _implies(rule, earlier):
                message = _(
                    "the rule '{name}' can never be reached: '{other}' comes first and fits whenever it does"
                )
            elif isinstance(block, _IN_ORDER) and _always_ends(earlier):
                message = _("the rule '{name}' can never be reached: '{other}' always ends the game first")
            else:
                continue
            words = message.format(name=rule.name, other=earlier.name)
            yield rule, Mistake(words, rule.name.place, earlier.name.place)
            break


def _conditions(rule: ln.RulePart) -> list[ex.Expression]:
    """All that must hold for the rule to fit."""
    parts = (part for when in rule.whens for part in ex.conjuncts(when.condition))
    return [part for part in parts if not (isinstance(part, ex.Name) and part.name == "yes")]


def _implies(rule: ln.RulePart, earlier: ln.RulePart) -> bool:
    """With a `let` of its own, a rule may mean something else by the same words."""
    lets = {line.id for part in (rule, earlier) for line in part.under(ln.LetLine)}

    def uses_a_let(condition: ex.Expression) -> bool:
        return any(name.binding.node in lets for name in condition.find(ex.Name))

    own = [condition.outline() for condition in _conditions(rule) if not uses_a_let(condition)]
    return all(condition.outline() in own and not uses_a_let(condition) for condition in _conditions(earlier))


def _always_ends(rule: ln.RulePart) -> bool:
    return not _conditions(rule) and bool(rule.under(ln.EndLine))


def _calls(line: ln.Line, hidden: dict[ln.Line, Mistake], passes: list[int]) -> Iterator[int | None]:
    """The ids of all that a line and those under it name."""
    if line not in hidden:
        yield from (node.binding.node for node in line.walk() if isinstance(node, ex.Reference | ln.Choice))
        if isinstance(line, ln.MayLine):
            yield from passes
        for inner in (*line.body, *line.changed_by):
            yield from _calls(inner, hidden, passes)


def open_together(tree: Tree) -> Iterator[list[str]]:
    """Groups of moves that one player can have to choose among, or that a log can't keep apart by order."""
    for top in tree.top:
        skippable: list[str] = []
        for line in top.lines():
            names = [str(choice.name) for choice in line.find(ln.Choice)]
            match line:
                case ln.AskLine():
                    yield names
                case ln.MustLine():
                    yield skippable + names
                    skippable = []
                case ln.MayLine():
                    yield [*skippable, *names, PASS]
                    # A pass may be left out, so the next step's moves are open too.
                    skippable = skippable + names
                case ln.WhenLine():
                    # Under different conditions, two steps may never both be one player's.
                    skippable = []
