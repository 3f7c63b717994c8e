"""Two ways to make a loop cheaper. Neither changes a result or a trace.

A define that is the same in each turn of a loop, or that a formula uses twice, is worked out once. Otherwise
a loop over a large grid, with a define that counts the grid, would run out of steps.

A loop that looks in each direction from a cell walks a table of that cell's neighbours, which saves a game
of that sort more than a tenth of its time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from referee.language.codegen.code import Code
from referee.language.codegen.statements import LineEmitter
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import Formula, Tree, declarations_in, routine_name
from referee.language.model.types import CELL, DIRECTION, NONE, Type, list_of

_LOOPS = (ex.Search, ex.Each, ex.ForEach)
_FIXED = (Meaning.LOCAL, Meaning.MEMBER, Meaning.LANDMARK)
# Never cached: a ranking runs rules, a new piece has its own identity, and a place reads other fields.
_NEVER_SKIPPED = (Meaning.RANKING, Meaning.PIECE, Meaning.PLACE)
# Markers in a set of reads, for a mutable piece and for a map that is held in a local name.
_ANY_PIECE, _ANY_MAP = "a piece", "a map"


class LoopEmitter(LineEmitter):
    """Emits loops in the cheaper forms where it can, and otherwise as LineEmitter does."""

    def __init__(self, ruleset: Ruleset, tree: Tree, traced: bool) -> None:
        super().__init__(ruleset, tree, traced)
        # The variable of each define that the enclosing loops cache, and what it reads, by `_cache_key`.
        self._cached: dict[object, tuple[str, set[str]]] = {}
        # For each `cell + way` of a loop over neighbours, the variable that has its value.
        self._neighbours: dict[Node, Code] = {}
        self._define_reads: dict[str, set[str] | None] = {}
        for name, define in tree.defines.items():
            routine = tree.routines[routine_name(define.id)]
            if define.constant:
                self._define_reads[name] = set()
            elif isinstance(routine, Formula) and name not in ruleset.decks:
                self._define_reads[name] = self._reads(routine.value)

    def value(self, node: ex.Expression, wanted: Type | None = None) -> Code:
        if not isinstance(node, _LOOPS):
            return self._neighbours.get(node) or super().value(node, wanted)
        with self.caching([node]):
            return super().value(node, wanted)

    def _for_line(self, line: ln.ForLine) -> None:
        with self.caching(line.lines()):
            super()._for_line(line)

    def _reads(self, root: ex.Expression) -> set[str] | None:
        """The names that an expression reads, or None if it can't be cached, as when it may add a remark."""
        found = set()
        for node in root.walk():
            if self._is_never_skipped(node):
                return None
            if isinstance(node, ex.Reference):
                is_define = node.binding.meaning is Meaning.DEFINE
                if (inner := self._define_reads.get(node.name) if is_define else {str(node.name)}) is None:
                    return None
                found |= inner
                found |= {_ANY_PIECE} if self.ruleset.is_changeable(node.type) else set()
                found |= {_ANY_MAP} if ex.local_id(node) and node.type.is_map else set()
        return found

    def _is_never_skipped(self, node: Node) -> bool:
        match node:
            case ex.RulingIs() | ex.Possibly() | ex.In(lenient=True) | ex.Name("unknown"):
                return True
            case ex.Dot(name, owner) if kind := self.ruleset.kinds.get(owner.type.core.name):
                return kind.has_assumed(name)
        return isinstance(node, ex.Reference) and node.binding.meaning in _NEVER_SKIPPED

    # ---- Caching defines

    @contextmanager
    def caching(self, nodes: Iterable[Node], min_uses: int = 1) -> Iterator[None]:
        """Within the block, caches each define used in `nodes` whose arguments are declared outside them.

        The value is computed at its first use. Any earlier, it might fail or meet an unknown value.
        """
        inside = {node.id: node for top in nodes for node in top.walk()}
        uses: dict[object, list[ex.Expression]] = defaultdict(list)
        for node in inside.values():
            if isinstance(node, ex.Reference) and (key := self._cache_key(node)) and key not in self._cached:
                uses[key].append(node)
        new = {
            key: (f"r{same[0].id}", reads)
            for key, same in uses.items()
            if len(same) >= min_uses and declarations_in(same[:1]).isdisjoint(inside)
            if (reads := self._reads(same[0])) is not None
        }
        self._forget(variable for variable, _reads in new.values())
        outer, self._cached = self._cached, self._cached | new
        yield
        self._cached = outer

    def _cache_key(self, node: ex.Reference) -> object:
        """A key shared by uses of a define with the same names as arguments. None if it can't be cached."""
        if node.binding.meaning is not Meaning.DEFINE or isinstance(node, ex.Dot):
            return None
        names = [one for one in node.children() if isinstance(one, ex.Name) and one.binding.meaning in _FIXED]
        if self.tree.defines[node.name].constant or names != node.children():
            return None
        return node.name, *((one.binding, one.name) for one in names)

    def _call_routine(self, node: ex.Reference, arguments: list[ex.Expression], seat: str) -> str:
        call = super()._call_routine(node, arguments, seat)
        variable, _reads = self._cached.get(self._cache_key(node), (None, None))
        return f"({variable} if {variable} is not MISSING else ({variable} := {call}))" if variable else call

    def emit_lines(self, lines: Iterable[ln.Line]) -> None:
        for line in lines:
            super().emit_lines([line])
            self._forget(variable for variable, reads in self._cached.values() if _may_change(line, reads))

    def _forget(self, stale: Iterable[str]) -> None:
        if variables := " = ".join(stale):
            self.emit(f"{variables} = MISSING")

    # ---- Neighbours

    def loop_over_source(self, node: ex.Walk) -> AbstractContextManager[Code]:
        if not (steps := self.steps_to_neighbours(node)):
            return super().loop_over_source(node)
        pairs = Code(f"{self.grid_table('neighbours')}[{self.text(steps[0].left)}]", list_of(DIRECTION))
        self._neighbours |= dict.fromkeys(steps, Code(f"n{node.id}", CELL))
        return self.loop(pairs, node, f"n{node.id}")

    def steps_to_neighbours(self, walk: ex.Walk) -> list[ex.Plus]:
        """Each `cell + way` in a walk over directions. Empty unless off-grid directions can be skipped."""
        source = walk.source
        if not (isinstance(source, ex.Name) and source.binding.meaning is Meaning.KIND and walk.condition):
            return []
        first = ex.conjuncts(walk.condition)[0]
        step = _must_not_be_none(first)
        if source.name != DIRECTION.name or not isinstance(step, ex.Plus) or step.type.name != CELL.name:
            return []
        sides = ex.local_id(step.left), walk.id
        if sides[0] is None or ex.local_id(step.right) != walk.id or self._reads(first) is None:
            return []
        sums = walk.condition.find(ex.Plus)
        return [one for one in sums if (ex.local_id(one.left), ex.local_id(one.right)) == sides]


def _may_change(line: ln.Line, reads: set[str]) -> bool:
    if not isinstance(line, ln.ChangeLine):
        return isinstance(line, ln.DoLine | ln.DiscardLine | ln.DropOutLine)
    assert isinstance(target := line.whole, ex.Reference)
    if target.binding.meaning is Meaning.PART:
        return _ANY_PIECE in reads
    return target.binding.meaning is Meaning.PLACE or target.name in reads or _ANY_MAP in reads


def _must_not_be_none(test: ex.Expression) -> ex.Expression | None:
    """The operand that makes this test fail if it is none, or None if there is no such operand."""
    match test:
        case ex.In(subject, False, source) if not isinstance(source, ex.Range):
            return subject
        case ex.Is(left, negated, right) if right.type == NONE if negated else not right.type.optional:
            if isinstance(left, ex.Lookup) and left.holder.type.is_map and not left.type.item:
                return left.keys[0] if isinstance(left.holder, ex.Name) else None
            return left
    return None
