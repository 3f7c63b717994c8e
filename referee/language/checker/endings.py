"""Works out when each rule that ends the game would have done so already, for judging a position."""

from collections.abc import Iterable
from typing import NamedTuple

from referee.language.checker.rules import RuleChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import EndTest, Moment, Ruleset
from referee.language.model.terms import Role
from referee.language.model.tree import Clause, Procedure, Tree, routine_name, with_changes
from referee.language.model.types import RANKINGS

_STATE = (Meaning.GAME_STATE, Meaning.PLAYER_STATE, Meaning.PLACE, Meaning.PART)


class _Stage(NamedTuple):
    """A rule that runs by itself in a phase, or all the phase's moves; or else a moment between them."""

    phase: int
    lines: list[ln.Line]
    moment: Moment | None = None


def note_endings(checker: RuleChecker) -> None:
    tree, ruleset = checker.tree, checker.ruleset
    stages = _round(tree, ruleset)
    for phase, line in zip(ruleset.phases, map(tree.played_in, tree.declarations(ln.PhaseLine)), strict=True):
        during = [*line.under(ln.AtStartLine), *_moves(tree, phase.offers)]
        reads = _reads(tree, [line.first] if line.first else [])
        phase.keeps_order = not _changes(tree, during, _names(reads))
    for top in tree.top:
        for part in (line for line in top.lines() if isinstance(line, ln.RulePart)):
            if any(isinstance(line, ln.EndLine) for line in part.lines()):
                ruleset.end_tests.append(_test(checker, top, part, stages))


def _test(checker: RuleChecker, top: ln.Line, part: ln.RulePart, stages: list[_Stage]) -> EndTest:
    tree, ruleset, rule = checker.tree, checker.ruleset, str(part.name)
    reads = _reads(tree, part.deciding)
    names, own = _names(reads), {node.id for line in part.deciding for node in line.walk()}
    locals_ = [
        one for line in part.deciding for one in line.find(ex.Name) if one.binding.meaning is Meaning.LOCAL
    ]
    fields = list(ruleset.fields.values())
    fields += [field for piece in ruleset.pieces.values() for field in piece.fields]
    if (
        any(one.binding.node not in own for one in locals_)
        or any(field.noted and field.name in names for field in fields)
        or _changes(tree, part.body, names)
    ):
        return EndTest(rule, None)
    with checker.new_scope():
        name = f"{routine_name(part.id)}_ends"
        holds = checker.add_routine(Procedure(name, part, role=Role.STEP, clauses=[Clause(part, [])]))
    at = next((index for index, stage in enumerate(stages) if stage.lines == [part]), None)
    test = EndTest(rule, holds, None if at is None else stages[at].phase)
    is_skipped = any(
        phase.under(ln.WhenLine) for phase in tree.declarations(ln.PhaseLine) if tree.played_in(phase) is top
    )
    if not part.under(ln.EndLine) or not part.whens or is_skipped or names & ruleset.decks.keys():
        return test
    if _changes(
        tree, [line for stage in stages if stage.phase < ruleset.first_phase for line in stage.lines], names
    ):
        test = test._replace(from_round=2)
    stages = [stage for stage in stages if stage.phase >= ruleset.first_phase]
    if at is not None:
        return test._replace(settled=_after(tree, stages, part, names))
    return _in_a_move(tree, top, part, stages, reads, test)


def _after(tree: Tree, stages: list[_Stage], part: ln.RulePart, names: set[str]) -> dict[Moment, int]:
    """The moments up to which nothing that the rule looked at can have changed."""
    settled = {}
    for at in (index for index, stage in enumerate(stages) if stage.lines == [part]):
        for index in range(at + 1, at + len(stages)):
            if _changes(tree, (stage := stages[index % len(stages)]).lines, names):
                break
            if stage.moment:
                settled[stage.moment] = index // len(stages)
    return settled


def _in_a_move(
    tree: Tree, top: ln.Line, part: ln.RulePart, stages: list[_Stage], reads: list[Node], test: EndTest
) -> EndTest:
    """Such a rule always settles it, if it is tested after every change to what it looks at."""
    names = _names(reads)
    if not isinstance(top, ln.MoveLine | ln.AfterMoveLine) or names & {"round", "phase"}:
        return test
    before = top.body[: top.body.index(part)]
    if isinstance(top, ln.AfterMoveLine):
        before += tree.declarations(ln.MoveLine)
    others = [line for stage in stages for line in stage.lines if line is not top and line not in before]
    if _changes(tree, [*others, *top.body[top.body.index(part) :]], names):
        return test
    # It is tested only for the mover. It may hold for another, unless only their own moves can make it so.
    own = all(_is_own(change) for change in _changes(tree, before, names)) and not any(
        (isinstance(node, ex.Dot) and node.binding.meaning in (Meaning.PLAYER_STATE, Meaning.DEFINE))
        or (isinstance(node, ex.Reference) and node.binding.meaning is Meaning.RANKING)
        for node in reads
    )
    return test._replace(settled={stage.moment: 0 for stage in stages if stage.moment}, for_all=not own)


def _is_own(change: ln.Line) -> bool:
    """Whether it changes what the mover has, or marks something as the mover's."""
    if not isinstance(change, ln.ChangeLine):
        return False
    target = change.whole
    has = isinstance(target, ex.Name) and target.binding.meaning is Meaning.PLAYER_STATE
    return has or change.value.text == "player"


def _round(tree: Tree, ruleset: Ruleset) -> list[_Stage]:
    stages: list[_Stage] = []

    def rules(index: int, blocks: Iterable[ln.Line]) -> list[_Stage]:
        return [_Stage(index, [part]) for block in blocks for part in block.under(ln.RulePart)]

    for index, line in enumerate(map(tree.played_in, tree.declarations(ln.PhaseLine))):
        stages += [_Stage(index, [], Moment(index, begun=False)), *rules(index, line.under(ln.AtStartLine))]
        stages += [
            _Stage(index, _moves(tree, ruleset.phases[index].offers)),
            _Stage(index, [], Moment(index, begun=True)),
        ]
        stages += rules(index, line.under(ln.AtEndLine))
    return stages + rules(len(ruleset.phases) - 1, tree.declarations(ln.AfterRoundLine))


def _moves(tree: Tree, names: frozenset[str]) -> list[ln.Line]:
    moves: list[ln.Line] = [move for move in tree.declarations(ln.MoveLine) if move.name in names]
    return [*moves, *tree.declarations(ln.AfterMoveLine)] if names else []


def _reads(tree: Tree, nodes: Iterable[Node]) -> list[Node]:
    """Every node of these, and of the defines that they rest on."""
    found, defines = [inner for node in nodes for inner in node.walk()], dict(tree.defines)
    ranking = [*tree.declarations(ln.ScoringLine), *tree.declarations(ln.TeamsLine)]
    for node in found:
        if isinstance(node, ex.Reference) and node.binding.meaning is Meaning.DEFINE and node.name in defines:
            found += [inner for line in with_changes(defines.pop(node.name)) for inner in line.walk()]
        elif isinstance(node, ex.Reference) and node.binding.meaning is Meaning.RANKING:
            found += [inner for top in ranking for line in with_changes(top) for inner in line.walk()]
            ranking = []
        elif isinstance(node, ex.Reference) and node.binding.meaning is Meaning.PLACE:
            found.append(tree.nodes[node.binding.node or 0])
    return found


def _names(reads: list[Node]) -> set[str]:
    names = {str(node.name) for node in reads if isinstance(node, ex.Reference | ln.FieldLine)}
    names |= {str(place) for node in reads for trait in node.find(ln.Places) for place in trait.names}
    names |= {"players"} if names & {"next", "previous", "neighbour", *RANKINGS} else set()
    return names | ({"phase"} if any(isinstance(node, ex.PhaseIs) for node in reads) else set())


def _changes(tree: Tree, tops: Iterable[ln.Line], names: set[str]) -> list[ln.Line]:
    """The lines among these, and in the actions that they set off, that can change something so named."""
    lines, seen, found = [line for top in tops for line in top.lines()], set(), list[ln.Line]()
    for line in lines:
        if isinstance(line, ln.DoLine) and (action := tree.nodes[line.action.binding.node or 0]) not in seen:
            assert isinstance(action, ln.Line)
            seen.add(action)
            lines += action.lines()
        elif isinstance(line, ln.ChangeLine) and isinstance(target := line.whole, ex.Reference):
            owner = tree.nodes[target.binding.node or 0] if target.binding.meaning in _STATE else target
            found += [line] if names & {target.name, getattr(owner, "name", "")} else []
        elif isinstance(line, ln.DropOutLine) and "players" in names:
            found.append(line)
    return found
