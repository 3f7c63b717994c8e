"""Checks phases, the rules that run by themselves, scoring and the picture."""

from collections.abc import Collection, Iterator

from referee.checker.rules import RuleChecker
from referee.checker.scope import Scope
from referee.checker.statements import CHANGES, EFFECTS, FLOW, check_line
from referee.errors import suggest
from referee.i18n import _
from referee.model import lines as ln
from referee.model import types
from referee.model.expressions import Reference, Shape
from referee.model.ruleset import PASS, Function, Phase, Rank, Reaction, Role, Step, Winning
from referee.model.spans import Word
from referee.model.tree import Clause
from referee.syntax.mistakes import MistakeFound


def _with_actions(
    checker: RuleChecker, functions: Collection[Function], seen: set[Function]
) -> Iterator[Scope]:
    """The functions, and every action that they can set off, but for those already `seen`."""
    waiting = list(functions)
    while waiting:
        if (name := waiting.pop()) not in seen and (scope := checker.scopes.get(name)):
            seen.add(name)
            waiting += scope.actions
            yield scope


def reactions(checker: RuleChecker, block: ln.Line) -> list[Reaction]:
    """A routine for each rule in the block. Actions must be checked already."""
    role, allowed, where = Role.EFFECT, EFFECTS, _("among effects")
    if isinstance(block, ln.PositionsLine):
        role, allowed, where = Role.CHECK, (*FLOW, ln.RequireLine), _("in a rule about positions")
    found = []
    for part in checker.rules_in(block.body, _("in this block")):
        with checker.new_scope():
            name = checker.add(checker.procedure(part, role, checker.clauses([part], allowed, where)))
        found.append(
            Reaction(name, any(scope.uses_player for scope in _with_actions(checker, [name], set())))
        )
    return found


def phase(checker: RuleChecker, node: ln.PhaseLine) -> Phase:
    result = Phase(str(node.name), node.place, node.in_turn)
    if node.first:
        with checker.new_scope() as scope:
            result.first = checker.formula(node.first, types.PLAYER, node)
        if scope.uses_player:
            raise MistakeFound(_("it is nobody's turn yet, so this can't speak of the player"), node.first)
    checker.rules_in(node.body, _("in a phase"), (ln.StepLine, ln.AtStartLine, ln.AtEndLine))
    for line in node.body:
        with checker.mistakes:
            match line:
                case ln.AtStartLine():
                    result.start += reactions(checker, line)
                    result.can_restart &= all(_only_notes(checker, inner) for inner in line.lines())
                case ln.AtEndLine():
                    result.end += reactions(checker, line)
                case ln.StepLine():
                    result.steps.append(_step(checker, line, None, None, len(result.steps) + 1))
                case ln.RulePart():
                    result.steps += _steps(checker, line, len(result.steps))
    return result


def _only_notes(checker: RuleChecker, line: ln.Line) -> bool:
    fields = checker.ruleset.fields
    if isinstance(line, ln.SetLine) and (field := fields.get(line.target.text)) and field.noted:
        return all(name.name != field.name for name in line.value.find(Reference))
    return not isinstance(line, CHANGES)


def _steps(checker: RuleChecker, part: ln.RulePart, before: int) -> list[Step]:
    """A rule's `when` decides for all its steps at once."""
    with checker.new_scope():
        procedure = checker.procedure(part, Role.STEP, [Clause(part, [])])
        with checker.rule(part) as lines:
            guard = checker.add(procedure) if part.whens else None
    if not any(isinstance(line, ln.StepLine | ln.BrokenLine) for line in lines):
        message = _(
            "a rule in a phase needs 'must' or 'may'; put others under 'at the start' or 'at the end'"
        )
        raise MistakeFound(message, part)
    steps = []
    for index, line in enumerate(lines):
        check_line(line, (ln.StepLine,), _("among a phase's moves"))
        assert isinstance(line, ln.StepLine)
        steps.append(_step(checker, line, str(part.name), None if index else guard, before + len(lines)))
    return steps


def _step(
    checker: RuleChecker, line: ln.StepLine, rule: str | None, guard: Function | None, skip_to: int
) -> Step:
    moves = []
    for choice in line.choices:
        if checker.bind_move(choice) or choice.arguments:
            raise MistakeFound(_("a move that is about something comes up only through 'ask'"), choice)
        moves.append(str(choice.name))
    if isinstance(line, ln.MayLine):
        checker.offer(PASS)
        moves.append(PASS)
    optional = None
    if isinstance(line, ln.MustLine) and line.optional_when:
        with checker.new_scope():
            optional = checker.formula(line.optional_when, types.FLAG, line)
    hint = str(line.hint.word) if line.hint else None
    if line.hint and hint:
        checker.ruleset.texts.setdefault(("", hint), line.hint.place)
    return Step(tuple(dict.fromkeys(moves)), rule, guard, skip_to, optional, hint)


def note_offers(checker: RuleChecker) -> None:
    """Works out the moves that can come up in each phase. What is asked at its end is owed in the next."""
    ruleset = checker.ruleset
    after = [reaction.function for reaction in ruleset.after_move]

    def closure(own: set[str], reactions: list[Reaction]) -> set[str]:
        functions, moves, new = [reaction.function for reaction in reactions], set[str](), own
        seen: set[str] = set()
        while new or functions:
            functions += [ruleset.moves[name].apply or "" for name in new] + (
                after if new and not moves else []
            )
            moves |= new
            new = {name for scope in _with_actions(checker, functions, seen) for name in scope.asks} - moves
            functions = []
        return moves

    for index, current in enumerate(ruleset.phases):
        carried = ruleset.phases[index - 1].end if index else []
        if index == ruleset.first_phase:
            carried = carried + ruleset.phases[-1].end + ruleset.after_round
        own = {name for step in current.steps for name in step.moves}
        current.offers = frozenset(closure(own, current.start + carried))


def scoring(checker: RuleChecker, block: ln.ScoringLine) -> None:
    ruleset = checker.ruleset
    for part in checker.rules_in(block.body, _("in this block")):
        wins = part.under(ln.WinLine)
        with checker.new_scope():
            procedure = checker.procedure(part, Role.SCORE, [])
            with checker.mistakes, checker.rule(part) as lines:
                lines = [line for line in lines if line not in wins]
                checker.lines(lines, () if wins else (*FLOW, ln.ScoreLine), _("in this scoring rule"))
                procedure.clauses.append(Clause(part, lines))
            checker.add(procedure)
        if not wins:
            ruleset.scoring.append(procedure.name)
        for line in wins:
            with checker.mistakes:
                if ruleset.winning:
                    other = ruleset.rules[ruleset.winning.rule].place
                    raise MistakeFound(
                        _("the rule at {place} already says who wins").format(place=other), line, other
                    )
                ranks = [_rank(checker, rank) for rank in line.ranks]
                shared = _one_of(line.ties, ("shared", "drawn"))
                ruleset.winning = Winning(str(part.name), procedure.name, ranks, shared)


def _rank(checker: RuleChecker, node: ln.RankBy) -> Rank:
    highest = _one_of(node.extreme, ("highest", "lowest"))
    with checker.new_scope() as scope:
        scope.bind("score", Shape(types.NUMBER), node)
        return Rank(node.value.text, highest, checker.formula(node.value, types.NUMBER, node))


def _one_of(word: Word, pair: tuple[str, str]) -> bool:
    if word not in pair:
        raise MistakeFound(_("'{word}' doesn't belong here").format(word=word) + suggest(word, pair), word)
    return word == pair[0]


def picture(checker: RuleChecker, block: ln.PictureLine) -> None:
    """Each line is drawn by itself, so that the game's things and each player's can share a block."""
    groups: list[list[ln.Line]] = []
    for line in (line for line in block.body if not isinstance(line, ln.CallLine)):
        if groups and isinstance(line, ln.OtherwiseLine):
            groups[-1].append(line)
        else:
            groups.append([line])
    for lines in groups:
        with checker.new_scope() as scope:
            with checker.mistakes:
                check_line(
                    lines[0],
                    (ln.IfLine, ln.OtherwiseLine, ln.ForLine, ln.DrawLine),
                    _("at the top of a picture"),
                )
                checker.lines(lines, (*FLOW, ln.DrawLine), _("in a picture"))
            procedure = checker.procedure(lines[0], Role.PICTURE, [])
            procedure.lines = lines
            checker.ruleset.picture.append(Reaction(checker.add(procedure), scope.uses_player))
        checker.ruleset.pictured |= scope.reads
