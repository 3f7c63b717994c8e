"""The checker from start to end: merged lines in, a checked tree and its Ruleset out."""

from referee.i18n import _
from referee.language.checker import phases, state, telling
from referee.language.checker.analysis import drop_lapsed_rules
from referee.language.checker.declare import Declarations, check_notes
from referee.language.checker.moves import MoveChecker
from referee.language.checker.rules import RuleChecker
from referee.language.checker.statements import Signature, check_line
from referee.language.model import lines as ln
from referee.language.model.blame import move_to_own_files
from referee.language.model.expressions import Name
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import OVER, PASS, SETUP, Home, Standing, Topic
from referee.language.model.tree import Tree, home, notes
from referee.language.syntax.amendments import target_of
from referee.language.syntax.house_rules import contains, link_house_rules
from referee.language.syntax.mistakes import AlreadyReported, MistakeFound, already_declared, needs_a_rule
from referee.language.syntax.sources import own_lines_of
from referee.language.syntax.variants import MergedRuleset

_ONE_LINE = (ln.PlayersLine, ln.TeamsLine, ln.OptionLine, ln.PickLine, ln.GridLine, ln.LandmarkLine)
# Each of these has its own namespace, separate from the names that an expression can use.
_NAMED_APART = (ln.OptionLine, ln.ActionLine, ln.MoveLine, ln.PhaseLine, ln.QuestionLine)


def check(merged: MergedRuleset) -> RuleChecker:
    """Checks a merged game. Mistakes go to `merged.mistakes`; if there are any, the results are partial."""
    copies = link_house_rules(merged)
    drop_lapsed_rules(merged)
    state.add_implied_state(merged.top, merged.mistakes)
    first_phase = _put_set_up_first(merged)
    tree = Tree([source.header for source in merged.sources], merged.top)
    tops = (*tree.headers, *tree.top, *copies)
    tree.number(node for top in tops for line in top.lines() for node in line.walk())
    checker = RuleChecker(Declarations(tree, merged.mistakes, set(merged.broken)))
    ruleset = checker.ruleset
    ruleset.first_phase = first_phase
    variants = {str(source.path) for source in merged.sources if source.bases}
    _check_top_level(checker, variants)
    checker.register_rules(variants)
    _check_things(checker)
    _check_play(checker)
    if not merged.mistakes:
        with merged.mistakes:
            phases.mark_table_moves(checker)
        phases.fill_repeated_phases(ruleset.phases)
        ruleset.makes_unknowns = _makes_unknowns(tree)
        telling.check_sayings(checker, merged)
    ruleset.own_lines = own_lines_of(merged.sources)
    merged.mistakes[:] = move_to_own_files(merged.mistakes, ruleset.own_lines)
    return checker


def _put_set_up_first(merged: MergedRuleset) -> int:
    """Moves the phases that are played before the first round to the front, and gives their number."""
    phases = {at: line for at, line in enumerate(merged.top) if isinstance(line, ln.PhaseLine)}
    in_rounds: set[str] = set()
    for phase in phases.values():
        with merged.mistakes:
            if phase.name == OVER or (phase.name == SETUP and phase.place.file in in_rounds):
                message = _("a phase called 'setup' comes first, and none is called 'over'")
                raise MistakeFound(message, phase.name)
        in_rounds |= set() if phase.is_set_up else {phase.place.file}
    for at, phase in zip(phases, sorted(phases.values(), key=lambda one: not one.is_set_up), strict=True):
        merged.top[at] = phase
    return sum(phase.is_set_up for phase in phases.values())


def _check_top_level(checker: RuleChecker, variants: set[str]) -> None:
    """Checks that each unindented line is allowed at the top level, and that no required one is missing."""
    declared, tree, mistakes = checker.declared, checker.tree, checker.mistakes
    for line in (line for header in tree.headers for line in header.body):
        with mistakes:
            check_line(line, (ln.NoteLine,), _("under the title"))
    first: dict[Home, ln.Line] = {}
    for line in (line for line in tree.top if line not in checker.changes):
        with mistakes:
            _refuse_misplaced(line, declared, variants)
            if isinstance(line, _NAMED_APART) and (other := first.setdefault(home(line), line)) is not line:
                raise already_declared(line.name, other.place)
            check_notes(line)
            stand_ins = (note.text for note in notes(line) if note.standing is Standing.STAND_IN)
            checker.ruleset.stand_ins |= {home(line).name: text for text in stand_ins}
    with mistakes:
        if declared.broken & {"players", "phase"}:
            raise AlreadyReported
        if not tree.declarations(ln.PlayersLine):
            raise MistakeFound(_("say how many can play, like: players 2 to 4"), tree.headers[0])
        if all(phase.is_set_up for phase in tree.declarations(ln.PhaseLine)):
            raise MistakeFound(_("a game needs a phase, like: phase play: in turn"), tree.headers[0])


def _refuse_misplaced(line: ln.Line, declared: Declarations, variants: set[str]) -> None:
    """Refuses an unindented line that is no declaration."""
    if isinstance(line, ln.RulePart) and declared.mistakes and _has_been_reported(line, declared):
        raise AlreadyReported
    if isinstance(line, ln.RuleLine):
        raise _misplaced_rule(line, declared, variants)
    if isinstance(line, ln.ChangeLine) and declared.meaning_of(line.target.text) is Meaning.DEFINE:
        raise needs_a_rule(line.text, line)
    if line.topic is None or isinstance(line, (*_ONE_LINE, ln.ContinuedLine)):
        check_line(line, _ONE_LINE, _("by itself; indent it under a move, phase or other block"))


def _has_been_reported(rule: ln.RulePart, declared: Declarations) -> bool:
    """Whether this rule wasn't linked to its target because of a mistake that is already reported."""
    topic, name = target_of(rule) or (None, "")
    is_known = name in declared.broken or declared.meaning_of(name) is Meaning.DEFINE
    return topic is Topic.RULE or is_known or contains(rule, ln.BrokenLine)


def _misplaced_rule(rule: ln.RuleLine, declared: Declarations, variants: set[str]) -> Exception:
    if (key := target_of(rule)) and key[1] not in declared.names:
        if any(option.name == key[1] for option in declared.tree.declarations(ln.OptionLine)):
            message = _(
                "'{name}' is an option, which is set before the game and stays; write: option {name} = VALUE"
            )
            return MistakeFound(message.format(name=key[1]), key[1])
        defines = declared.names_of(Meaning.DEFINE)
        return declared.unknown_name(_("there is no define called '{name}' to change"), key[1], defines)
    for other in declared.tree.lines():
        if other is not rule and isinstance(other, ln.RuleLine) and other.name == rule.name:
            return already_declared(rule.name, other.place)
    message = _(
        "a rule stands by itself only to change a define, or to say that another doesn't apply; "
        "indent it under a move, phase or other block"
    )
    if rule.place.file in variants:
        message += _(", or under a line like: after rule NAME")
    return MistakeFound(message, rule)


def _check_things(checker: RuleChecker) -> None:
    """Checks the parameters of actions and moves, and then pieces, options, state and defines."""
    ruleset, tree, mistakes = checker.ruleset, checker.tree, checker.mistakes
    for line in tree.declarations(ln.ActionLine) + tree.declarations(ln.MoveLine):
        with checker.declared.declaring(line.name):
            signatures = checker.actions if isinstance(line, ln.ActionLine) else checker.moves
            signatures[str(line.name)] = Signature(line, checker.parameter_types(line.parameters))
    for piece in ruleset.pieces.values():
        with mistakes:
            state.check_piece(checker, piece)
    for option in tree.declarations(ln.OptionLine):
        with mistakes:
            if option.name in checker.declared.options:
                state.check_option(checker, option)
    fields = list(ruleset.fields.values())
    for index, field in enumerate(fields):
        with mistakes:
            state.check_field(checker, field, {later.name for later in fields[index:]})
    for known in checker.declared.names.values():
        if known.meaning is Meaning.DEFINE and isinstance(known.node, ln.DefineLine):
            with mistakes:
                checker.define(known.node.name)


def _check_play(checker: RuleChecker) -> None:
    ruleset, tree, mistakes = checker.ruleset, checker.tree, checker.mistakes
    for action in tree.declarations(ln.ActionLine):
        with mistakes:
            if action.name in checker.actions:
                checker.check_action(action)
    asked = [choice for line in tree.lines() if isinstance(line, ln.AskLine) for choice in line.choices]
    for move in tree.declarations(ln.MoveLine):
        with mistakes:
            ruleset.moves[str(move.name)] = MoveChecker(checker, move, asked).check()
    for phase in tree.declarations(ln.PhaseLine):
        with mistakes:
            ruleset.phases.append(phases.check_phase(checker, phase))
    ruleset.after_move = phases.check_reactions(checker, tree.declarations(ln.AfterMoveLine))
    ruleset.after_round = phases.check_reactions(checker, tree.declarations(ln.AfterRoundLine))
    ruleset.positions = phases.check_reactions(checker, tree.declarations(ln.PositionsLine))
    for block in tree.declarations(ln.ScoringLine):
        phases.check_scoring(checker, block)
    for teams in tree.declarations(ln.TeamsLine):
        with mistakes:
            phases.check_teams(checker, teams)
    telling.check_picture(checker)
    if checker.offers_a_pass:
        ruleset.moves.setdefault(PASS, MoveKind(PASS, "passes", []))


def _makes_unknowns(tree: Tree) -> bool:
    """Whether `unknown` is used other than in a question or for what is left out of a position."""
    apart: list[Node] = [node for node in tree.nodes if isinstance(node, ln.LeftOut)]
    apart += [line for question in tree.declarations(ln.QuestionLine) for line in question.lines()]
    unknowns = {node for node in tree.nodes if isinstance(node, Name) and node.name == "unknown"}
    return bool(unknowns.difference(inner for node in apart for inner in node.walk()))
