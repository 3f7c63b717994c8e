"""Works out what the engine needs to know of a ruleset's rules as a whole, once they have no mistake."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from referee.language.checker.cost import set_charges
from referee.language.checker.declare import STATE
from referee.language.checker.rules import RuleChecker
from referee.language.checker.warnings import find_pitfalls, find_unused
from referee.language.loader import is_bundled
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import EndTest, Moment, Ruleset
from referee.language.model.terms import Role, Standing, Topic
from referee.language.model.tree import (
    Clause,
    Procedure,
    Tree,
    declarations_in,
    routine_name,
    with_amending_rules,
)
from referee.language.model.types import RANKINGS
from referee.language.syntax.house_rules import contains
from referee.language.syntax.sources import Source
from referee.language.syntax.variants import MergedRuleset

_STORED = (*STATE, Meaning.PLACE, Meaning.PART)
_FIXED = (Meaning.MEMBER, Meaning.KIND, Meaning.COLUMN, Meaning.PART, Meaning.TABLE, Meaning.LANDMARK)
_OF_PLAY = (Topic.ACTION, Topic.MOVE, Topic.PHASE, Topic.AFTER_MOVE, Topic.AFTER_ROUND, Topic.CONTINUED)
_OF_THE_MOMENT = ("player", "players", "round", "next", "previous", "neighbour")


def analyse(checker: RuleChecker, merged: MergedRuleset) -> None:
    tree, ruleset, lines = checker.tree, checker.ruleset, checker.declared.phases
    played = [lines[line.phase or name] for name, line in lines.items()]
    _set_offers(tree, ruleset)
    for phase, line in zip(ruleset.phases, played, strict=True):
        if line.first:
            during = [*line.under(ln.AtStartLine), *_move_lines(tree, phase.offers)]
            phase.keeps_order = not _lines_changing(tree, during, _names_in(_nodes_read(tree, [line.first])))
    stages = _stages(tree, ruleset, played)
    for top in tree.top:
        for part in top.lines():
            if isinstance(part, ln.RulePart) and contains(part, ln.EndLine):
                ruleset.end_tests.append(_Ending(tree, ruleset, top, part).test(stages))
    _set_checks_anywhere(tree, ruleset)
    _set_inferred_positions(merged, tree, ruleset)
    set_charges(tree, ruleset)
    ruleset.stored_warnings = find_unused(checker.declared)
    ruleset.stored_pitfalls = list(find_pitfalls(checker, merged.emptied))


def note_uses(tree: Tree, ruleset: Ruleset) -> None:
    """Notes in each rule what a verdict or an answer needs of its logic, as the tree is slow to load."""
    for name, rule in ruleset.rules.items():
        rule.options = tuple(dict.fromkeys(str(one.name) for one in tree.find(name, ex.OptionValue)))
        lets = tree.find(name, ln.LetLine)
        for line in tree.find(name, ln.RequireLine):
            nodes = [line.condition]
            for let in reversed(lets):
                nodes += [let.value] if let.id in declarations_in(nodes) else []
            rule.requirements[line.id] = tree.uses(nodes)


def _move_lines(tree: Tree, names: frozenset[str]) -> list[ln.Line]:
    """The declarations of the named moves, and the `after every move` blocks. Empty if there are no names."""
    moves: list[ln.Line] = [move for move in tree.declarations(ln.MoveLine) if move.name in names]
    return [*moves, *tree.declarations(ln.AfterMoveLine)] if names else []


def _nodes_read(tree: Tree, nodes: Iterable[Node]) -> list[Node]:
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
            owner = tree.nodes[target.binding.node or 0] if target.binding.meaning in _STORED else target
            found += [line] if names & {target.name, getattr(owner, "name", "")} else []
        elif isinstance(line, ln.DropOutLine) and "players" in names:
            found.append(line)
    return found


def _set_offers(tree: Tree, ruleset: Ruleset) -> None:
    """Fills in each phase's `offers`. A move asked for at the end of a phase counts towards the next."""
    phases, any_time = ruleset.phases, {name for name, move in ruleset.moves.items() if move.any_time}
    declared: dict[str, ln.Line] = {move.name: move for move in tree.declarations(ln.MoveLine)}
    after_move = tree.declarations(ln.AfterMoveLine)

    def asked_in(tops: Iterable[Node]) -> set[str]:
        lines = tree.lines_run_by(top for top in tops if isinstance(top, ln.Line))
        return {str(choice.name) for line in lines if isinstance(line, ln.AskLine) for choice in line.choices}

    for index, phase in enumerate(phases):
        carried = phases[index - 1].end if index else []
        if index == ruleset.first_phase:
            carried = carried + phases[-1].end + ruleset.after_round
        if index and phases[index - 1].guard:
            carried = [*ruleset.after_round, *(rule for other in phases for rule in other.end)]
        new = any_time.union(*(step.moves for step in phase.steps))
        new |= asked_in(tree.routines[rule.function].node for rule in phase.start + carried)
        while new:
            phase.offers |= new
            new = (
                asked_in([*after_move, *(declared[name] for name in new if name in declared)]) - phase.offers
            )


def _set_checks_anywhere(tree: Tree, ruleset: Ruleset) -> None:
    """Gives each move a routine for the `require` lines whose answer is the same on every table."""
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
            move.check_anywhere = name = f"{check.name}_all"
            tree.routines[name] = replace(check, name=name, clauses=clauses)


def _reads_no_table(tree: Tree, line: ln.Line) -> bool:
    """Whether a line is a `require` that reads only the move's values, its player and what never changes."""

    def is_fixed(node: Node) -> bool:
        if not isinstance(node, ex.Reference):
            return not isinstance(node, ex.PhaseIs)
        meaning, declared = node.binding
        if meaning is Meaning.LOCAL:
            return not isinstance(tree.nodes[declared or 0], ln.LetLine)
        return meaning in _FIXED or node.name in (tree.defines if meaning is Meaning.DEFINE else ["player"])

    return isinstance(line, ln.RequireLine) and all(map(is_fixed, _nodes_read(tree, [line])))


# ---- Telling, from a position alone, that a rule would already have ended the game
#
# A round is modelled as a list of stages. After an ending rule is tested, and until a stage that can change
# its inputs, the rule can't hold in a running game. So if it holds in such a position, the game is over.


class _Stage(NamedTuple):
    """One stage of a round: an automatic rule, all of a phase's moves, or a `moment` between those."""

    phase: int
    lines: list[ln.Line]
    moment: Moment | None = None


def _stages(tree: Tree, ruleset: Ruleset, played: list[ln.PhaseLine]) -> list[_Stage]:
    """The stages of the set-up and of one round, in the order of play. `played` has each phase's lines."""
    stages: list[_Stage] = []

    def rules(index: int, blocks: Iterable[ln.Line]) -> list[_Stage]:
        return [_Stage(index, [part]) for block in blocks for part in block.under(ln.RulePart)]

    for index, line in enumerate(played):
        stages += [_Stage(index, [], Moment(index, begun=False)), *rules(index, line.under(ln.AtStartLine))]
        stages += [_Stage(index, _move_lines(tree, ruleset.phases[index].offers))]
        stages += [_Stage(index, [], Moment(index, begun=True)), *rules(index, line.under(ln.AtEndLine))]
    return stages + rules(len(ruleset.phases) - 1, tree.declarations(ln.AfterRoundLine))


class _Ending:
    """One rule that ends the game. `top` is the top-level declaration that contains it."""

    def __init__(self, tree: Tree, ruleset: Ruleset, top: ln.Line, part: ln.RulePart) -> None:
        self.tree, self.ruleset, self.top, self.part = tree, ruleset, top, part
        self.reads = _nodes_read(tree, part.conditions)
        self.names = _names_in(self.reads)

    def test(self, stages: list[_Stage]) -> EndTest:
        part, first_phase = self.part, self.ruleset.first_phase
        if not self.rests_on_table_alone():
            return EndTest(str(part.name), None)
        holds = f"{routine_name(part.id)}_ends"
        self.tree.routines[holds] = Procedure(holds, part, role=Role.STEP, clauses=[Clause(part, [])])
        phase = next((stage.phase for stage in stages if stage.lines == [part]), None)
        test = EndTest(str(part.name), holds, phase)
        if not self.always_ends_if_it_holds():
            return test
        in_rounds = [stage for stage in stages if stage.phase >= first_phase]
        if any(self.changes_in(stage.lines) for stage in stages if stage.phase < first_phase):
            test = test._replace(from_round=2)
        if phase is not None:
            return test._replace(settled=self.settled_after_its_stage(in_rounds))
        if self.follows_every_change(in_rounds):
            always = {stage.moment: 0 for stage in in_rounds if stage.moment}
            return test._replace(settled=always, for_all=not self.concerns_only_the_mover())
        return test

    def changes_in(self, lines: Iterable[ln.Line]) -> list[ln.Line]:
        return _lines_changing(self.tree, lines, self.names)

    def rests_on_table_alone(self) -> bool:
        """Whether the rule reads no move's values and no bookkeeping, and changes nothing that it reads."""
        nodes = [node for line in self.part.conditions for node in line.walk()]
        parts = (field for piece in self.ruleset.pieces.values() for field in piece.fields)
        noted = {field.name for field in (*self.ruleset.fields.values(), *parts) if field.noted}
        own_locals = {ex.local_id(node) for node in nodes} <= {None, *(node.id for node in nodes)}
        return own_locals and noted.isdisjoint(self.names) and not self.changes_in(self.part.body)

    def always_ends_if_it_holds(self) -> bool:
        """Whether a true `when` surely ends the game: no nested `end`, skippable phase or use of a deck."""
        name = self.top.name if isinstance(self.top, ln.PhaseLine) else None
        may_be_skipped = any(one.guard and (one.again or one.name) == name for one in self.ruleset.phases)
        is_plain = bool(self.part.whens and self.part.under(ln.EndLine))
        return is_plain and not may_be_skipped and self.names.isdisjoint(self.ruleset.decks)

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


def _is_movers_own(change: ln.Line) -> bool:
    """Whether the line changes the mover's own state, or stores `player` as a value."""
    if not isinstance(change, ln.ChangeLine):
        return False
    has = isinstance(change.whole, ex.Name) and change.whole.binding.meaning is Meaning.PLAYER_STATE
    return has or change.value.text == "player"


# ---- Rules about positions that are `inferred` from the others, and so lapse where a variant may undo them
#
# Bundled variants are trusted, as the tests hold their random games to these rules.


def drop_lapsed_rules(merged: MergedRuleset) -> None:
    """Drops those that a variant of play may undo. It is done first, as they may name what is gone."""

    @cache
    def may_be_undone(own: Source) -> bool:
        return any(_changes_play(merged, line) for one in _later_sources(merged, own) for line in one.lines)

    for block in [top for top in merged.top if isinstance(top, ln.PositionsLine)]:
        for rule in filter(_is_inferred, block.under(ln.RuleLine)):
            is_named = rule.changed_by or merged.search(Topic.CONTINUED, rule.name)
            if not is_named and may_be_undone(merged.source_of(rule)):
                merged.remove(rule)


def _set_inferred_positions(merged: MergedRuleset, tree: Tree, ruleset: Ruleset) -> None:
    """Moves them to a list of their own, but for any whose defines a variant has made hang on more."""
    for reaction in list(ruleset.positions):
        rule = tree.routines[reaction.function].node
        if isinstance(rule, ln.RuleLine) and _is_inferred(rule):
            ruleset.positions.remove(reaction)
            later = {str(one.path) for one in _later_sources(merged, merged.source_of(rule))}
            if not (later and _rests_on_more(tree, rule, later)):
                ruleset.inferred_positions.append(reaction)


def _is_inferred(rule: ln.RuleLine) -> bool:
    return str(rule.standing) == Standing.INFERRED


def _later_sources(merged: MergedRuleset, own: Source) -> list[Source]:
    """The files that the author of this one can't have reckoned with."""
    return [one for one in merged.sources if not (one is own or one in own.bases or is_bundled(one.path))]


def _changes_play(merged: MergedRuleset, line: ln.Line) -> bool:
    """Whether a variant's unindented line can change which moves are made, or what they do."""
    changed = line.new if isinstance(line, ln.ReplaceLine) else line
    if isinstance(changed, ln.RewordLine | ln.TellLine) or changed in merged.restated:
        return False
    topic = changed.what if isinstance(changed, ln.Amendment) else changed.topic
    if topic == Topic.RULE and isinstance(changed, ln.Amendment | ln.NamedLine):
        if not (found := merged.search(Topic.RULE, changed.name)):
            return True
        topic = (merged.top_of(found[0]) or changed).topic
    return topic in _OF_PLAY or bool(changed.under(ln.ExceptionLine))


def _rests_on_more(tree: Tree, rule: ln.Line, files: set[str]) -> bool:
    """Whether these files restate state that the rule reads, or make its defines read something else."""
    reads = _nodes_read(tree, rule.lines())
    ours = _changing(node for node in reads if node.place.file not in files) - {"player"}
    theirs = _changing(node for node in reads if node.place.file in files)
    fields = (line for line in tree.lines() if isinstance(line, ln.FieldLine) and line.place.file in files)
    return bool(theirs - ours) or any(field.name in ours for field in fields)


def _changing(nodes: Iterable[Node]) -> set[str]:
    """The names among the nodes whose values can change in play, not counting the parts of pieces."""
    found = set()
    for node in nodes:
        if isinstance(node, ex.PhaseIs):
            found.add("phase")
        elif isinstance(node, ex.Reference) and (meaning := node.binding.meaning) is not Meaning.PART:
            is_changing = meaning in (*_STORED, Meaning.RANKING) or node.name in _OF_THE_MOMENT
            found |= {str(node.name)} if is_changing else set()
    return found
