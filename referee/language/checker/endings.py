"""Works out how to tell, from a position alone, that a rule would already have ended the game.

A round is modelled as a list of stages. After an ending rule is tested, and until a stage that can change
its inputs, the rule can't hold in a running game. So if it holds in such a position, the game is over.
"""

from collections.abc import Iterable
from typing import NamedTuple

from referee.language.checker.rules import RuleChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import EndTest, Moment, Ruleset
from referee.language.model.terms import Role
from referee.language.model.tree import Clause, Procedure, Tree, routine_name, with_amending_rules
from referee.language.model.types import RANKINGS

STATE = (Meaning.GAME_STATE, Meaning.PLAYER_STATE, Meaning.PLACE, Meaning.PART)


class _Stage(NamedTuple):
    """One stage of a round: an automatic rule, all of a phase's moves, or a `moment` between those."""

    phase: int
    lines: list[ln.Line]
    moment: Moment | None = None


class _Ending:
    """One rule that ends the game. `top` is the top-level declaration that contains it."""

    def __init__(self, tree: Tree, top: ln.Line, part: ln.RulePart) -> None:
        self.tree, self.top, self.part = tree, top, part
        self.reads = nodes_read(tree, part.conditions)
        self.names = _names_in(self.reads)

    def changes_in(self, lines: Iterable[ln.Line]) -> list[ln.Line]:
        return _lines_changing(self.tree, lines, self.names)

    def rests_on_table_alone(self, ruleset: Ruleset) -> bool:
        """Whether the rule reads no move's values and no bookkeeping, and changes nothing that it reads."""
        nodes = [node for line in self.part.conditions for node in line.walk()]
        parts = (field for piece in ruleset.pieces.values() for field in piece.fields)
        noted = {field.name for field in (*ruleset.fields.values(), *parts) if field.noted}
        own_locals = {ex.local_id(node) for node in nodes} <= {None, *(node.id for node in nodes)}
        return own_locals and noted.isdisjoint(self.names) and not self.changes_in(self.part.body)

    def always_ends_if_it_holds(self, ruleset: Ruleset) -> bool:
        """Whether a true `when` surely ends the game: no nested `end`, skippable phase or use of a deck."""
        phases = (one for one in self.tree.declarations(ln.PhaseLine) if self.tree.played_in(one) is self.top)
        may_be_skipped = any(phase.under(ln.WhenLine) for phase in phases)
        is_plain = bool(self.part.whens and self.part.under(ln.EndLine))
        return is_plain and not may_be_skipped and self.names.isdisjoint(ruleset.decks)

    def settled_after_its_stage(self, stages: list[_Stage]) -> dict[Moment, int]:
        """Maps each later moment at which the rule's inputs must be unchanged to the rounds passed."""
        settled = {}
        for at in (index for index, stage in enumerate(stages) if stage.lines == [self.part]):
            for index in range(at + 1, at + len(stages)):
                rounds, stage = index // len(stages), stages[index % len(stages)]
                if self.changes_in(stage.lines):
                    break
                if stage.moment:
                    settled[stage.moment] = rounds
        return settled

    def follows_every_change(self, stages: list[_Stage]) -> bool:
        """Whether the rule runs in or after a move, and only the lines before it can change its inputs."""
        top = self.top
        if not isinstance(top, ln.MoveLine | ln.AfterMoveLine) or self.names & {"round", "phase"}:
            return False
        earlier = [top, *self._lines_before()]
        elsewhere = [line for stage in stages for line in stage.lines if line not in earlier]
        return not self.changes_in([*elsewhere, *top.body[top.body.index(self.part) :]])

    def concerns_only_the_mover(self) -> bool:
        """Whether only a player's own moves can make the rule hold for them. Play tests only the mover."""
        reads_others = any(
            (isinstance(node, ex.Dot) and node.binding.meaning in (Meaning.PLAYER_STATE, Meaning.DEFINE))
            or (isinstance(node, ex.Reference) and node.binding.meaning is Meaning.RANKING)
            for node in self.reads
        )
        return not reads_others and all(map(_is_movers_own, self.changes_in(self._lines_before())))

    def _lines_before(self) -> list[ln.Line]:
        before = self.top.body[: self.top.body.index(self.part)]
        moves = self.tree.declarations(ln.MoveLine) if isinstance(self.top, ln.AfterMoveLine) else []
        return [*before, *moves]


def set_end_tests(checker: RuleChecker) -> None:
    """Fills in the ruleset's `end_tests`."""
    tree, stages = checker.tree, _stages(checker.tree, checker.ruleset)
    for top in tree.top:
        for part in (line for line in top.lines() if isinstance(line, ln.RulePart)):
            if any(isinstance(line, ln.EndLine) for line in part.lines()):
                checker.ruleset.end_tests.append(_end_test(checker, _Ending(tree, top, part), stages))


def set_turn_order(tree: Tree, ruleset: Ruleset) -> None:
    """Fills in whether each phase `keeps_order`."""
    for phase, line in zip(ruleset.phases, map(tree.played_in, tree.declarations(ln.PhaseLine)), strict=True):
        during = [*line.under(ln.AtStartLine), *_move_lines(tree, phase.offers)]
        names = _names_in(nodes_read(tree, [line.first] if line.first else []))
        phase.keeps_order = not _lines_changing(tree, during, names)


def _end_test(checker: RuleChecker, ending: _Ending, stages: list[_Stage]) -> EndTest:
    ruleset, part = checker.ruleset, ending.part
    if not ending.rests_on_table_alone(ruleset):
        return EndTest(str(part.name), None)
    with checker.new_scope():
        name = f"{routine_name(part.id)}_ends"
        holds = checker.add_routine(Procedure(name, part, role=Role.STEP, clauses=[Clause(part, [])]))
    phase = next((stage.phase for stage in stages if stage.lines == [part]), None)
    test = EndTest(str(part.name), holds, phase)
    if not ending.always_ends_if_it_holds(ruleset):
        return test
    in_rounds = [stage for stage in stages if stage.phase >= ruleset.first_phase]
    if any(ending.changes_in(stage.lines) for stage in stages if stage.phase < ruleset.first_phase):
        test = test._replace(from_round=2)
    if phase is not None:
        return test._replace(settled=ending.settled_after_its_stage(in_rounds))
    if ending.follows_every_change(in_rounds):
        always = {stage.moment: 0 for stage in in_rounds if stage.moment}
        return test._replace(settled=always, for_all=not ending.concerns_only_the_mover())
    return test


def _is_movers_own(change: ln.Line) -> bool:
    """Whether the line changes the mover's own state, or stores `player` as a value."""
    if not isinstance(change, ln.ChangeLine):
        return False
    target = change.whole
    has = isinstance(target, ex.Name) and target.binding.meaning is Meaning.PLAYER_STATE
    return has or change.value.text == "player"


def _stages(tree: Tree, ruleset: Ruleset) -> list[_Stage]:
    """The stages of the set-up and of one round, in the order of play."""
    stages: list[_Stage] = []

    def rules(index: int, blocks: Iterable[ln.Line]) -> list[_Stage]:
        return [_Stage(index, [part]) for block in blocks for part in block.under(ln.RulePart)]

    for index, line in enumerate(map(tree.played_in, tree.declarations(ln.PhaseLine))):
        stages += [_Stage(index, [], Moment(index, begun=False)), *rules(index, line.under(ln.AtStartLine))]
        stages += [_Stage(index, _move_lines(tree, ruleset.phases[index].offers))]
        stages += [_Stage(index, [], Moment(index, begun=True)), *rules(index, line.under(ln.AtEndLine))]
    return stages + rules(len(ruleset.phases) - 1, tree.declarations(ln.AfterRoundLine))


def _move_lines(tree: Tree, names: frozenset[str]) -> list[ln.Line]:
    """The declarations of the named moves, and the `after every move` blocks. Empty if there are no names."""
    moves: list[ln.Line] = [move for move in tree.declarations(ln.MoveLine) if move.name in names]
    return [*moves, *tree.declarations(ln.AfterMoveLine)] if names else []


def nodes_read(tree: Tree, nodes: Iterable[Node]) -> list[Node]:
    """All nodes within `nodes`, and within the defines, rankings and places that they depend on."""
    found, defines = [inner for node in nodes for inner in node.walk()], dict(tree.defines)
    ranking = [*tree.declarations(ln.ScoringLine), *tree.declarations(ln.TeamsLine)]
    for node in (node for node in found if isinstance(node, ex.Reference)):
        if node.binding.meaning is Meaning.DEFINE and node.name in defines:
            found += [inner for line in with_amending_rules(defines.pop(node.name)) for inner in line.walk()]
        elif node.binding.meaning is Meaning.RANKING:
            found += [inner for top in ranking for line in with_amending_rules(top) for inner in line.walk()]
            ranking = []
        elif node.binding.meaning is Meaning.PLACE:
            found.append(tree.nodes[node.binding.node or 0])
    return found


def _names_in(reads: list[Node]) -> set[str]:
    """The names that the nodes use, with a list's place names, and "players" or "phase" if implied."""
    names = {str(node.name) for node in reads if isinstance(node, ex.Reference | ln.FieldLine)}
    names |= {str(place) for node in reads for trait in node.find(ln.Places) for place in trait.names}
    names |= {"players"} if names & {"next", "previous", "neighbour", *RANKINGS} else set()
    return names | ({"phase"} if any(isinstance(node, ex.PhaseIs) for node in reads) else set())


def _lines_changing(tree: Tree, tops: Iterable[ln.Line], names: set[str]) -> list[ln.Line]:
    """The lines within `tops`, or in actions that they call, that can change anything in `names`."""
    found = list[ln.Line]()
    for line in tree.lines_run_by(tops):
        if isinstance(line, ln.ChangeLine) and isinstance(target := line.whole, ex.Reference):
            owner = tree.nodes[target.binding.node or 0] if target.binding.meaning in STATE else target
            found += [line] if names & {target.name, getattr(owner, "name", "")} else []
        elif isinstance(line, ln.DropOutLine) and "players" in names:
            found.append(line)
    return found
