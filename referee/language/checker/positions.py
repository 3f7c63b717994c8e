"""Rules about positions that are `inferred` from the others, and so lapse where a variant may undo them.

Bundled variants are trusted, as the tests hold their random games to these rules.
"""

from collections.abc import Iterable

from referee.language.checker.endings import STATE, nodes_read
from referee.language.loader import is_bundled
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import Standing, Topic
from referee.language.model.tree import Tree
from referee.language.syntax.sources import Source
from referee.language.syntax.variants import MergedRuleset

_OF_PLAY = (Topic.ACTION, Topic.MOVE, Topic.PHASE, Topic.AFTER_MOVE, Topic.AFTER_ROUND, Topic.CONTINUED)
_CHANGING = (*STATE, Meaning.RANKING)
_OF_THE_MOMENT = ("player", "players", "round", "next", "previous", "neighbour")


def drop_lapsed_rules(merged: MergedRuleset) -> None:
    """Drops those that a variant of play may undo. It is done first, as they may name what is gone."""
    for block in (top for top in merged.top if isinstance(top, ln.PositionsLine)):
        for rule in filter(_is_inferred, block.under(ln.RuleLine)):
            is_named = rule.changed_by or merged.has(Topic.CONTINUED, rule.name)
            lines = (line for source in _later_sources(merged, rule) for line in source.lines)
            if not is_named and any(_changes_play(merged, line) for line in lines):
                block.body.remove(rule)


def set_inferred_positions(merged: MergedRuleset, tree: Tree, ruleset: Ruleset) -> None:
    """Moves them to a list of their own, but for any whose defines a variant has made hang on more."""
    for reaction in list(ruleset.positions):
        rule = tree.routines[reaction.function].node
        if isinstance(rule, ln.RuleLine) and _is_inferred(rule):
            ruleset.positions.remove(reaction)
            if not _rests_on_more(tree, rule, {str(one.path) for one in _later_sources(merged, rule)}):
                ruleset.inferred_positions.append(reaction)


def _is_inferred(rule: ln.RuleLine) -> bool:
    return str(rule.standing) == Standing.INFERRED


def _later_sources(merged: MergedRuleset, rule: ln.Line) -> list[Source]:
    """The files that the rule's author can't have reckoned with."""
    own = merged.source_of(rule)
    return [one for one in merged.sources if not (one is own or one in own.bases or is_bundled(one.path))]


def _changes_play(merged: MergedRuleset, line: ln.Line) -> bool:
    """Whether a variant's unindented line can change which moves are made, or what they do."""
    changed = line.new if isinstance(line, ln.ReplaceLine) else line
    if isinstance(changed, ln.RewordLine | ln.TellLine) or changed in merged.restated:
        return False
    topic = changed.what if isinstance(changed, ln.Amendment) else changed.topic
    if topic == Topic.RULE and isinstance(changed, ln.Amendment | ln.NamedLine):
        if not merged.has(Topic.RULE, changed.name):
            return True
        topic = (merged.find(Topic.RULE, changed.name).top or changed).topic
    return topic in _OF_PLAY or bool(changed.under(ln.ExceptionLine))


def _rests_on_more(tree: Tree, rule: ln.Line, files: set[str]) -> bool:
    """Whether these files restate state that the rule reads, or make its defines read something else."""
    reads = nodes_read(tree, rule.lines())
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
        elif isinstance(node, ex.Reference) and node.binding.meaning is not Meaning.PART:
            is_changing = node.binding.meaning in _CHANGING or node.name in _OF_THE_MOMENT
            found |= {str(node.name)} if is_changing else set()
    return found
