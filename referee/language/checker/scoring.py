"""Checks scoring, who wins, and who plays together."""

from itertools import dropwhile

from referee.errors import suggest
from referee.i18n import _
from referee.language.checker.rules import RuleChecker
from referee.language.checker.scope import Scope
from referee.language.checker.statements import FLOW
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Shape
from referee.language.model.nodes import Node
from referee.language.model.ruleset import Rank, Role, Teams, Winning
from referee.language.model.spans import Word
from referee.language.model.tree import Clause, Formula, routine_name
from referee.language.syntax.mistakes import MistakeFound


def scoring(checker: RuleChecker, block: ln.ScoringLine) -> None:
    ruleset = checker.ruleset
    for part in checker.rules_in(block.body, _("in this block")):
        wins = part.under(ln.WinLine)
        with checker.new_scope() as scope:
            procedure = checker.procedure(part, Role.SCORE, [])
            with checker.mistakes, checker.rule(part) as lines:
                lines = [line for line in lines if line not in wins]
                checker.lines(lines, () if wins else (*FLOW, ln.ScoreLine), _("in this scoring rule"))
                procedure.clauses.append(Clause(part, lines))
                _refuse_circle(scope, "leaders" if wins else "score", part)
            checker.add(procedure)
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
                ranks = [_rank(checker, rank) for rank in line.ranks]
                shared = one_of(line.ties, ("shared", "drawn"))
                ruleset.winning = Winning(str(part.name), procedure.name, ranks, shared)


def _rank(checker: RuleChecker, node: ln.RankBy) -> Rank:
    highest = one_of(node.extreme, ("highest", "lowest"))
    with checker.new_scope() as scope:
        scope.bind("score", Shape(types.NUMBER), node)
        function = checker.formula(node.value, types.NUMBER, node)
    _refuse_circle(scope, "leaders", node)
    return Rank(node.value.text, highest, function)


def one_of(word: Word, pair: tuple[str, str]) -> bool:
    if word not in pair:
        raise MistakeFound(_("'{word}' doesn't belong here").format(word=word) + suggest(word, pair), word)
    return word == pair[0]


def _refuse_circle(scope: Scope, gives: str, node: Node) -> None:
    resting = dropwhile(lambda name: name != gives, types.RANKINGS)
    if name := next((name for name in resting if name in scope.rankings), None):
        message = _("'{name}' is worked out from this, so this can't speak of it, even through a define")
        raise MistakeFound(message.format(name=name), node)


def teams(checker: RuleChecker, line: ln.TeamsLine) -> None:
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
            ruleset.teams = Teams(by=checker.add(Formula(routine_name(line.id), line, value=line.value)))
        _refuse_circle(scope, "team", line)
