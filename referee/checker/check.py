"""The checker from start to end: merged lines in, a Ruleset and its checked tree out."""

from referee.checker import phases, things
from referee.checker.cost import set_charges
from referee.checker.declare import Declared, check_notes, repeated
from referee.checker.endings import note_endings
from referee.checker.moves import MoveChecker
from referee.checker.questions import check_questions
from referee.checker.rules import RuleChecker
from referee.checker.statements import Signature, check_line
from referee.checker.unused import unused
from referee.checker.words import WordsChecker
from referee.i18n import _
from referee.model import lines as ln
from referee.model.expressions import Name
from referee.model.nodes import Meaning
from referee.model.ruleset import OVER, PASS, SETUP, MoveKind, Ruleset, Standing
from referee.model.tree import Tree, home, notes
from referee.syntax.implied import add_implied_state
from referee.syntax.mistakes import MistakeFound, Reported
from referee.syntax.variants import Merged

_ONE_LINE = (ln.PlayersLine, ln.OptionLine, ln.PickLine, ln.GridLine)
# These have names of their own, apart from those that an expression can use.
_NAMED_APART = (ln.OptionLine, ln.ActionLine, ln.MoveLine, ln.PhaseLine, ln.QuestionLine)


def check(merged: Merged) -> tuple[Ruleset, Tree]:
    """Mistakes go to `merged.mistakes`. With any, neither result is whole."""
    add_implied_state(merged.top, merged.mistakes)
    tree = Tree([source.header for source in merged.sources], merged.top)
    tree.number(node for top in (*tree.headers, *tree.top) for line in top.lines() for node in line.walk())
    declared = Declared(tree, merged.mistakes, set(merged.broken))
    variants = {str(path) for source in merged.sources if source.bases for path in source.paths}
    _outline(declared, variants)
    checker = RuleChecker(declared)
    checker.name_rules(variants)
    _signatures(checker)
    _things(checker)
    _play(checker)
    if not merged.mistakes:
        phases.note_offers(checker)
        note_endings(checker)
        declared.ruleset.makes_unknowns = _makes_unknowns(tree)
        last = merged.sources[-1].path
        words = WordsChecker(checker, None if merged.loader.is_bundled(last) else str(last))
        words.check()
        check_questions(words)
    if not merged.mistakes:
        set_charges(tree, declared.ruleset)
        declared.ruleset.warnings = unused(declared)
    return declared.ruleset, tree


def _makes_unknowns(tree: Tree) -> bool:
    left_out = {inner for node in tree.nodes if isinstance(node, ln.LeftOut) for inner in node.walk()}
    lines = (line for top in tree.top if not isinstance(top, ln.QuestionLine) for line in top.lines())
    return any(name.name == "unknown" and name not in left_out for line in lines for name in line.find(Name))


def _outline(declared: Declared, variants: set[str]) -> None:
    """What may stand unindented, and what must."""
    tree, mistakes, seen = declared.tree, declared.mistakes, dict[object, ln.Line]()
    for header in tree.headers:
        for line in header.body:
            with mistakes:
                check_line(line, (ln.NoteLine,), _("under the title"))
    for line in tree.top:
        with mistakes:
            if isinstance(line, ln.RuleLine):
                raise _homeless(line, tree, variants)
            if line.topic is None or isinstance(line, (*_ONE_LINE, ln.ContinuedLine)):
                check_line(line, _ONE_LINE, _("by itself; indent it under a move, phase or other block"))
            if isinstance(line, _NAMED_APART) and (other := seen.setdefault(home(line), line)) is not line:
                raise repeated(line.name, other.place)
            check_notes(line)
            for note in notes(line):
                if note.standing is Standing.STAND_IN:
                    declared.ruleset.stand_ins[home(line).name] = note.text
    with mistakes:
        if declared.broken & {"players", "phase"}:
            raise Reported
        if not tree.declarations(ln.PlayersLine):
            raise MistakeFound(_("say how many can play, like: players 2 to 4"), tree.headers[0])
        if all(phase.name == SETUP for phase in tree.declarations(ln.PhaseLine)):
            raise MistakeFound(_("a game needs a phase, like: phase play: in turn"), tree.headers[0])
    for index, phase in enumerate(tree.declarations(ln.PhaseLine)):
        with mistakes:
            if phase.name == OVER or (phase.name == SETUP and index):
                raise MistakeFound(
                    _("a phase called 'setup' comes first, and none is called 'over'"), phase.name
                )


def _homeless(rule: ln.RuleLine, tree: Tree, variants: set[str]) -> MistakeFound:
    for other in tree.lines():
        if other is not rule and isinstance(other, ln.RuleLine) and other.name == rule.name:
            return repeated(rule.name, other.place)
    message = _("a rule can't stand by itself; indent it under a move, phase or other block")
    if rule.place.file in variants:
        message += _(", or under a line like: after rule NAME")
    return MistakeFound(message, rule)


def _signatures(checker: RuleChecker) -> None:
    declared, tree = checker.declared, checker.tree
    lines: list[ln.ActionLine | ln.MoveLine] = [
        *tree.declarations(ln.ActionLine),
        *tree.declarations(ln.MoveLine),
    ]
    for line in lines:
        with checker.mistakes, declared.declaring(line.name):
            known = checker.actions if isinstance(line, ln.ActionLine) else checker.moves
            known[str(line.name)] = Signature(line, checker.parameter_types(line.parameters))
    for option in tree.declarations(ln.OptionLine):
        with checker.mistakes, declared.declaring(option.name):
            checker.options[str(option.name)] = (
                option,
                declared.type_of(option.name, option.type, option.default),
            )


def _things(checker: RuleChecker) -> None:
    ruleset, mistakes = checker.ruleset, checker.mistakes
    for piece in ruleset.pieces.values():
        with mistakes:
            things.piece(checker, piece)
    for option in checker.tree.declarations(ln.OptionLine):
        with mistakes:
            if option.name in checker.options:
                things.option(checker, option)
    fields = list(ruleset.fields.values())
    for index, field in enumerate(fields):
        with mistakes:
            things.state_field(checker, field, {later.name for later in fields[index:]})
    for known in checker.declared.names.values():
        if known.meaning is Meaning.DEFINE and isinstance(known.node, ln.DefineLine):
            with mistakes:
                checker.define(known.node.name)


def _play(checker: RuleChecker) -> None:
    ruleset, tree, mistakes = checker.ruleset, checker.tree, checker.mistakes
    for action in tree.declarations(ln.ActionLine):
        with mistakes:
            if action.name in checker.actions:
                checker.action(action)
    for move in tree.declarations(ln.MoveLine):
        with mistakes:
            ruleset.moves[str(move.name)] = MoveChecker(checker, move).check()
    for phase in tree.declarations(ln.PhaseLine):
        with mistakes:
            ruleset.phases.append(phases.phase(checker, phase))
    ruleset.after_move, ruleset.after_round, ruleset.positions = (
        [
            reaction
            for block in tree.top
            if isinstance(block, form)
            for reaction in phases.reactions(checker, block)
        ]
        for form in (ln.AfterMoveLine, ln.AfterRoundLine, ln.PositionsLine)
    )
    for scoring in tree.declarations(ln.ScoringLine):
        phases.scoring(checker, scoring)
    for picture in tree.declarations(ln.PictureLine):
        phases.picture(checker, picture)
    if checker.offers_a_pass:
        ruleset.moves.setdefault(PASS, MoveKind(PASS, "passes", [], [], False, False, None, None))
