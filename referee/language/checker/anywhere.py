"""Finds the requirements of moves that can be checked when nothing is known of the table."""

from dataclasses import replace

from referee.language.checker.endings import nodes_read
from referee.language.checker.rules import RuleChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.tree import Clause, Procedure, Tree

_FIXED = (Meaning.MEMBER, Meaning.KIND, Meaning.COLUMN, Meaning.PART, Meaning.TABLE, Meaning.LANDMARK)


def set_checks_anywhere(checker: RuleChecker) -> None:
    """Gives each move a routine for the `require` lines whose answer is the same on every table."""
    tree, ruleset = checker.tree, checker.ruleset
    changeable = {name for name, piece in ruleset.pieces.items() if piece.changeable}
    for move in ruleset.moves.values():
        # What a move is about, and a piece that can change, are those on the table.
        if not move.check or move.about or any(slot.type.core.name in changeable for slot in move.slots):
            continue
        assert isinstance(check := tree.routines[move.check], Procedure)
        clauses = []
        for rule, lines in check.clauses:
            fixed: list[ln.Line] = [line for line in lines if _reads_no_table(tree, line)]
            if fixed and not (rule.opening or rule.changed_by):
                clauses.append(Clause(rule, fixed))
        if clauses:
            move.check_anywhere = checker.add_routine(
                replace(check, name=f"{check.name}_all", clauses=clauses)
            )


def _reads_no_table(tree: Tree, line: ln.Line) -> bool:
    """Whether a line is a `require` that reads only the move's values, its player and what never changes."""

    def is_fixed(node: Node) -> bool:
        if not isinstance(node, ex.Reference):
            return not isinstance(node, ex.PhaseIs)
        meaning, declared = node.binding
        if meaning is Meaning.LOCAL:
            return not isinstance(tree.nodes[declared or 0], ln.LetLine)
        return meaning in _FIXED or node.name in (tree.defines if meaning is Meaning.DEFINE else ["player"])

    return isinstance(line, ln.RequireLine) and all(map(is_fixed, nodes_read(tree, [line])))
