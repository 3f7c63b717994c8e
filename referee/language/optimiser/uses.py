"""What an expression rests on, which every pass needs to know."""

from collections.abc import Iterator
from typing import NamedTuple

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import Formula, Procedure, Routine, Tree, routine_name

# What is read besides fields: any part of a changeable piece, and what no rule sets, such as the round.
PIECES = "a piece"
_ENGINE = "the engine"
# What names the item of each loop round a node, from the outermost in.
Loops = tuple[Node, ...]


class Use(NamedTuple):
    """The ids of the locals that come from outside it, and the state that it `reads`.

    Unless it is `silent`, it must be worked out each time that it is written: it runs rules, leaves a remark
    or a note in the trace, or makes something that is told from its twin, such as a piece or an unknown.
    """

    locals: frozenset[int] = frozenset()
    reads: frozenset[str] = frozenset()
    silent: bool = True

    def plus(self, other: "Use") -> "Use":
        return Use(self.locals | other.locals, self.reads | other.reads, self.silent and other.silent)


_NOTHING, _LOUD, _OF_ENGINE = Use(), Use(silent=False), Use(reads=frozenset([_ENGINE]))


class Uses:
    def __init__(self, tree: Tree, ruleset: Ruleset) -> None:
        self.tree = tree
        self.ruleset = ruleset
        self._known: dict[Node, Use] = {}
        # Each define comes after those that it uses, so this never nests deeper than one expression does.
        for routine in tree.routines.values():
            if isinstance(routine, Formula):
                self.of(routine.value)

    def of(self, node: Node) -> Use:
        if node not in self._known:
            use = self._own(node)
            for child in node.children():
                use = use.plus(self.of(child))
            if isinstance(node, ex.Search | ex.Each | ex.ForEach):
                use = use._replace(locals=use.locals - {node.over.id})
            if isinstance(node, ex.Expression) and self.ruleset.is_changeable(node.type):
                use = use.plus(Use(reads=frozenset([PIECES])))
            self._known[node] = use
        return self._known[node]

    def formula(self, node: Node) -> Formula | None:
        """The define that the node names, where that is one expression and isn't worked out beforehand."""
        if not (isinstance(node, ex.Reference) and node.binding.meaning is Meaning.DEFINE):
            return None
        routine = self.tree.routines.get(routine_name(node.binding.node))
        is_run = node.name not in self.ruleset.decks and not self.tree.defines[node.name].constant
        return routine if is_run and isinstance(routine, Formula) else None

    def _own(self, node: Node) -> Use:
        match node:
            case ex.RulingIs() | ex.Possibly() | ex.In(lenient=True):
                return _LOUD
            case ex.OptionValue() | ex.PhaseIs():
                return _OF_ENGINE
            case ex.Reference():
                return self._named(node)
        return _NOTHING

    def _named(self, node: ex.Reference) -> Use:
        name = str(node.name)
        match node.binding.meaning:
            case Meaning.LOCAL if node.binding.node is not None:
                return Use(locals=frozenset([node.binding.node]))
            case Meaning.GAME_STATE | Meaning.PLAYER_STATE:
                return Use(reads=frozenset([name]))
            case Meaning.DEFINE if formula := self.formula(node):
                return self.of(formula.value)._replace(locals=frozenset())
            case Meaning.DEFINE:
                return _NOTHING if self.tree.defines[name].constant else _LOUD
            case Meaning.COLUMN if isinstance(node, ex.Dot):
                assumed = self.ruleset.kinds[node.owner.type.core.name].assumed
                return _LOUD if any(column == name for column, _member in assumed) else _NOTHING
            case Meaning.BUILT_IN if isinstance(node, ex.Call):
                return _OF_ENGINE if name in ("next", "previous", "neighbour") else _NOTHING
            case Meaning.BUILT_IN:
                return _LOUD if name == "unknown" else _NOTHING if name in ("yes", "none") else _OF_ENGINE
            case Meaning.KIND:
                return _NOTHING if name in self.ruleset.kinds else _OF_ENGINE
            case Meaning.MEMBER | Meaning.LANDMARK | Meaning.EDGE | Meaning.TABLE | Meaning.PART:
                return _NOTHING
        return _LOUD


def nodes_of(routine: Routine, loops: Loops = ()) -> Iterator[tuple[Node, Loops]]:
    """Each line and expression that a routine runs in play, with the loops that repeat it."""
    if isinstance(routine, Formula):
        yield from _inside(routine.value, loops)
    elif isinstance(routine, Procedure):
        for line in routine.lines:
            yield from _inside(line, loops)
        for part, lines in routine.clauses:
            for line in (*part.deciding, *(line for one in part.changed_by for line in one.rest), *lines):
                yield from _inside(line, loops)


def _inside(node: Node, loops: Loops) -> Iterator[tuple[Node, Loops]]:
    if isinstance(node, ln.Saying | ex.Quoted):
        return
    yield node, loops
    walk = node if isinstance(node, ex.Walk) else getattr(node, "over", None)
    for child in (*node.children(), *(node.body if isinstance(node, ln.Line) else ())):
        repeated = walk is not None and child is not walk and child is not walk.source
        yield from _inside(child, (*loops, walk) if walk and repeated else loops)


def local_of(node: Node) -> int | None:
    """The id of the local that the node is, if it is just that."""
    return node.binding.node if isinstance(node, ex.Name) and node.binding.meaning is Meaning.LOCAL else None


def counted_in(node: Node) -> ex.Expression | None:
    """The list, where the node is `count(list)`."""
    is_count = isinstance(node, ex.Call) and node.name == "count" and node.binding.meaning is Meaning.BUILT_IN
    return node.arguments[0] if is_count and isinstance(node, ex.Call) else None
