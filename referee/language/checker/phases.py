"""Checks the course of a game: phases, automatic rules, scoring and teams."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import dropwhile

from referee.i18n import _
from referee.language.checker.expressions import Scope
from referee.language.checker.rules import RuleChecker
from referee.language.checker.statements import CHANGES, EFFECTS, FLOW, check_line
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Reference, Shape
from referee.language.model.nodes import Node, Word
from referee.language.model.ruleset import Phase, Rank, Reaction, Step, Teams, Winning
from referee.language.model.terms import PASS, Function, Role, Turns
from referee.language.model.tree import Clause, Formula, Procedure, routine_name, with_amending_rules
from referee.language.syntax.mistakes import MistakeFound, needs_a_rule, require_one_of


def check_reactions(checker: RuleChecker, blocks: Iterable[ln.Line]) -> list[Reaction]:
    """Makes a routine for each rule in the blocks. Actions must be checked already."""
    found = []
    for block in blocks:
        role, allowed, where = Role.EFFECT, EFFECTS, _("among effects")
        if isinstance(block, ln.PositionsLine):
            role, allowed, where = Role.CHECK, (*FLOW, ln.RequireLine), _("in a rule about positions")
        for part in checker.rules_among(block.body, _("in this block")):
            with checker.new_scope():
                clauses = checker.check_clauses([part], allowed, where)
                name = checker.add_routine(Procedure(routine_name(part.id), part, role=role, clauses=clauses))
            found.append(Reaction(name, checker.needs_player(name)))
    return found


def check_phase(checker: RuleChecker, node: ln.PhaseLine) -> Phase:
    phase = Phase(str(node.name), node.place, node.turns is not Turns.AT_ONCE, node.turns is Turns.ONCE)
    if whens := node.under(ln.WhenLine):
        phase.guard = _check_guard(checker, whens, node)
    if node.phase:
        if node.phase not in (phases := checker.declared.phases) or phases[node.phase].phase:
            others = (name for name, other in phases.items() if not other.phase)
            raise checker.declared.unknown_name(_("there is no phase called '{name}'"), node.phase, others)
        for line in node.without_notes:
            check_line(line, (ln.WhenLine,), _("in a phase that plays another again"))
        return replace(phase, again=str(node.phase))
    if node.first:
        message = _("it is nobody's turn yet, so this can't speak of the player")
        phase.first = checker.add_table_formula(node.first, types.PLAYER, node, message)
    checker.rules_among(node.body, _("in a phase"), (ln.StepLine, ln.WhenLine, ln.AtStartLine, ln.AtEndLine))
    for line in node.body:
        with checker.mistakes:
            match line:
                case ln.AtStartLine():
                    phase.start += check_reactions(checker, [line])
                    phase.can_restart &= all(_only_resets_noted(checker, inner) for inner in line.lines())
                case ln.AtEndLine():
                    phase.end += check_reactions(checker, [line])
                case ln.StepLine():
                    phase.steps.append(_check_step(checker, line, None, None, len(phase.steps) + 1))
                case ln.RulePart():
                    phase.steps += _check_steps(checker, line, len(phase.steps))
    return phase


def fill_repeated_phases(phases: list[Phase]) -> None:
    """Makes each repeating phase a copy of the one it repeats, keeping its own name and `when`."""
    by_name = {phase.name: phase for phase in phases}
    for at, own in enumerate(phases):
        if again := own.again:
            phases[at] = replace(by_name[again], name=own.name, place=own.place, guard=own.guard, again=again)


def _check_guard(checker: RuleChecker, whens: list[ln.WhenLine], node: ln.PhaseLine) -> Function:
    when, *others = whens
    if isinstance(when, ln.ExceptionLine):
        raise needs_a_rule(when.text, when)
    if others:
        raise MistakeFound(_("a phase has one 'when'; join its conditions with 'and'"), others[0])
    message = _("a phase is played by all or by none; for some players, put this 'when' in a rule of it")
    return checker.add_table_formula(when.condition, types.FLAG, node, message)


def mark_table_moves(checker: RuleChecker) -> None:
    """Marks the moves of `once` phases as `for_the_table`, and refuses any use of the player in them."""
    tree, ruleset = checker.tree, checker.ruleset
    phases = [phase for phase in tree.declarations(ln.PhaseLine) if phase.turns is Turns.ONCE]
    steps = {line for phase in phases for line in phase.lines() if isinstance(line, ln.StepLine)}
    moves = {choice.name for step in steps for choice in step.choices} - {PASS}
    for line in tree.lines() if phases else ():
        if isinstance(line, ln.StepLine | ln.AskLine) and line not in steps:
            for choice in (choice for choice in line.choices if choice.name in moves):
                message = _("'{name}' is made once for the table, so it can't be a player's move too")
                raise MistakeFound(message.format(name=choice.name), choice)
    parts: list[ln.Line] = [part for phase in phases for part in phase.under(ln.RulePart)]
    for move in (move for move in tree.declarations(ln.MoveLine) if move.name in moves):
        ruleset.moves[move.name].for_the_table = True
        parts += [*move.under(ln.RulePart), *move.under(ln.SourceLine)]
    for line in (line for part in parts for line in with_amending_rules(part)):
        if checker.speaks_of_player([line]):
            message = _(
                "this is done once for the table, so it can't speak of the player; "
                "for everybody, put it under: for each other in players"
            )
            raise MistakeFound(message, line)


def _only_resets_noted(checker: RuleChecker, line: ln.Line) -> bool:
    """Whether the line is safe to run twice: it changes nothing, or only resets a noted field."""
    if (
        isinstance(line, ln.SetLine)
        and (field := checker.ruleset.fields.get(line.target.text))
        and field.noted
    ):
        return all(name.name != field.name for name in line.value.find(Reference))
    return not isinstance(line, CHANGES)


def _check_steps(checker: RuleChecker, part: ln.RulePart, before: int) -> list[Step]:
    """Checks a rule's steps, all guarded by its `when`. `before` counts the phase's earlier steps."""
    test = Procedure(routine_name(part.id), part, role=Role.STEP, clauses=[Clause(part, [])])
    with checker.new_scope(), checker.enter_rule(part) as lines:
        guard = checker.add_routine(test) if part.whens or part.changed_by else None
    if not any(isinstance(line, ln.StepLine | ln.BrokenLine) for line in lines):
        message = _(
            "a rule in a phase needs 'must' or 'may'; put others under 'at the start' or 'at the end'"
        )
        raise MistakeFound(message, part)
    steps, skip_to = [], before + len(lines)
    for index, line in enumerate(lines):
        check_line(line, (ln.StepLine,), _("among a phase's moves"))
        assert isinstance(line, ln.StepLine)
        steps.append(_check_step(checker, line, str(part.name), None if index else guard, skip_to))
    return steps


def _check_step(
    checker: RuleChecker, line: ln.StepLine, rule: str | None, guard: Function | None, skip_to: int
) -> Step:
    for choice in line.choices:
        if checker.bind_move(choice) or choice.arguments:
            raise MistakeFound(_("a move that is about something comes up only through 'ask'"), choice)
    moves = [str(choice.name) for choice in line.choices]
    if isinstance(line, ln.MayLine):
        checker.mark_offered(PASS)
        moves.append(PASS)
    optional = None
    if isinstance(line, ln.MustLine) and line.optional_when:
        with checker.new_scope():
            optional = checker.add_formula(line.optional_when, types.FLAG, line)
    hint = checker.declared.translatable(line.hint.word) if line.hint and line.hint.word else None
    repeats = isinstance(line, ln.MayLine) and line.repeats
    return Step(tuple(dict.fromkeys(moves)), rule, guard, skip_to, optional, hint, repeats)


# ---- Scoring


def check_scoring(checker: RuleChecker, block: ln.ScoringLine) -> None:
    ruleset = checker.ruleset
    for part in checker.rules_among(block.body, _("in this block")):
        wins = part.under(ln.WinLine)
        with checker.new_scope() as scope:
            procedure = Procedure(routine_name(part.id), part, role=Role.SCORE)
            with checker.mistakes, checker.enter_rule(part) as lines:
                lines = [line for line in lines if line not in wins]
                checker.check_lines(lines, () if wins else (*FLOW, ln.ScoreLine), _("in this scoring rule"))
                procedure.clauses.append(Clause(part, lines))
                _refuse_circle(scope, "leaders" if wins else "score", part)
            checker.add_routine(procedure)
        if not wins:
            ruleset.scoring.append(procedure.name)
        for line in wins:
            with checker.mistakes:
                if ruleset.winning:
                    other = ruleset.rules[ruleset.winning.rule]
                    message = _(
                        "the rule '{name}' already says who wins; to change that, begin with: {example}"
                    ).format(name=other.name, example=f'replace rule {other.name} "…"')
                    raise MistakeFound(message, line, other.place)
                ranks = [_check_rank(checker, rank) for rank in line.ranks]
                shared = is_first_of(line.ties, ("shared", "drawn"))
                ruleset.winning = Winning(str(part.name), procedure.name, ranks, shared)


def _check_rank(checker: RuleChecker, node: ln.RankBy) -> Rank:
    highest = is_first_of(node.extreme, ("highest", "lowest"))
    with checker.new_scope() as scope:
        scope.bind("score", Shape(types.NUMBER), node)
        function = checker.add_formula(node.value, types.NUMBER, node)
    _refuse_circle(scope, "leaders", node)
    return Rank(node.value.text, highest, function)


def is_first_of(word: Word, pair: tuple[str, str]) -> bool:
    """Whether the word is the first of the pair. It must be one of the two."""
    require_one_of(word, pair, _("'{word}' doesn't belong here"))
    return word == pair[0]


def _refuse_circle(scope: Scope, gives: str, node: Node) -> None:
    """Refuses a scope that computes the ranking `gives` but reads it, or a ranking that depends on it."""
    resting = dropwhile(lambda name: name != gives, types.RANKINGS)
    if name := next((name for name in resting if name in scope.rankings), None):
        message = _("'{name}' is worked out from this, so this can't speak of it, even through a define")
        raise MistakeFound(message.format(name=name), node)


def check_teams(checker: RuleChecker, line: ln.TeamsLine) -> None:
    ruleset, (fewest, most) = checker.ruleset, checker.ruleset.players
    if ruleset.teams:
        raise MistakeFound(_("a game has one line about teams"), line)
    ruleset.teams = Teams()
    if isinstance(line, ln.TeamsOfLine):
        if not any(int(line.size) and count % int(line.size) == 0 for count in range(fewest, most + 1)):
            message = _("no number of players that this game is for makes teams of {size}")
            raise MistakeFound(message.format(size=line.size), line.size)
        ruleset.teams = Teams(size=int(line.size))
    elif isinstance(line, ln.TeamsByLine):
        with checker.new_scope() as scope:
            if checker.value(line.value).item:
                raise MistakeFound(_("teams go by one value that partners share, like: teams by side"), line)
            function = checker.add_routine(Formula(routine_name(line.id), line, value=line.value))
        ruleset.teams = Teams(by=function)
        _refuse_circle(scope, "team", line)
