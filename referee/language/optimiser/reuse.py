"""Finds the defines that a routine works out again and again, and how long each value holds."""

from collections import defaultdict
from typing import NamedTuple

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.tree import Tree
from referee.language.optimiser.uses import PIECES, Loops, Use, Uses, local_of

_FIXED = (Meaning.MEMBER, Meaning.LANDMARK)


class Reuse(NamedTuple):
    """A value is `kept` from its first use, under a number. After some lines, and as each turn of some loops
    begins, it is `stale`. Nothing is worked out ahead of its place, where it might fail or be unknown.
    """

    kept: dict[Node, int]
    stale: dict[Node, list[int]]


NO_REUSE = Reuse({}, {})


def reuse(nodes: list[tuple[Node, Loops]], uses: Uses) -> Reuse:
    calls, repeated = defaultdict[object, list[Node]](list), set[object]()
    for node, loops in nodes:
        if key := _key(node, uses):
            calls[key].append(node)
            if loops and loops[-1].id not in uses.of(node).locals:
                repeated.add(key)
    found = Reuse({}, {})
    changing = [node for node, _loops in nodes if not isinstance(node, ex.Expression)]
    for key, same in calls.items():
        if len(same) > 1 or key in repeated:
            found.kept.update(dict.fromkeys(same, same[0].id))
            for node in changing:
                if _outdates(node, uses.of(same[0])):
                    found.stale.setdefault(node, []).append(same[0].id)
    return found


def _key(node: Node, uses: Uses) -> object:
    """The same for two uses of a define that are given the same names."""
    if not (isinstance(node, ex.Name | ex.Call) and uses.formula(node) and uses.of(node).silent):
        return None
    given = node.arguments if isinstance(node, ex.Call) else []
    names = [one for one in given if isinstance(one, ex.Name)]
    if len(names) < len(given) or not all(local_of(one) or one.binding.meaning in _FIXED for one in names):
        return None
    return node.binding, *((one.binding, str(one.name)) for one in names)


def _outdates(node: Node, use: Use) -> bool:
    if not isinstance(node, ln.ChangeLine):
        unforeseen = isinstance(node, ln.DoLine | ln.DiscardLine | ln.DropOutLine)
        return node.id in use.locals or (unforeseen and bool(use.reads))
    assert isinstance(target := node.whole, ex.Reference)
    if target.type.is_map and use.locals:
        # A map that was handed over as a local may be the very one that changes.
        return True
    match target.binding.meaning:
        case Meaning.LOCAL:
            return target.binding.node in use.locals
        case Meaning.PART:
            return PIECES in use.reads
        case Meaning.GAME_STATE | Meaning.PLAYER_STATE:
            return target.name in use.reads
    return bool(use.reads)


def steady_maps(tree: Tree) -> set[str]:
    """The fields that hold a map which no rule replaces whole, so that a routine need fetch it only once."""
    maps, replaced = set[str](), set[str]()
    for node in tree.nodes:
        if isinstance(node, ex.Reference) and node.type.is_map:
            maps.add(str(node.name))
        elif isinstance(node, ln.ChangeLine) and isinstance(node.target, ex.Reference):
            replaced.add(str(node.target.name))
    return maps - replaced
