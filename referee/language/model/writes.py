"""Works out from the checked tree all that some lines may change, without running them."""

from collections.abc import Iterable

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import MoveKind, Ruleset, Writes
from referee.language.model.tree import Formula, Procedure, Tree


class WritesFinder:
    """Finds the Writes of a ruleset's lines, routines and moves."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.tree = ruleset, ruleset.tree
        self._shared = _shared_pieces(self.tree)

    def of_lines(self, tops: Iterable[ln.Line], fields: Iterable[tuple[str, bool]] = ()) -> Writes:
        """What the lines and the actions that they call may do, besides changing `fields`."""
        found, parts, asks, ending, drops_out = set(fields), set[str](), set[tuple[str, bool]](), None, False
        for line in self.tree.lines_run_by(tops):
            if isinstance(line, ln.ChangeLine) and isinstance(target := line.whole, ex.Reference):
                found.update(self._fields_behind(target))
                parts.update([str(target.name)] * (target.binding.meaning is Meaning.PART))
            elif isinstance(line, ln.DiscardLine) and (discards := self.ruleset.decks[line.deck].discards):
                found.add((discards.name, True))
            elif isinstance(line, ln.AskLine):
                asks.update((str(choice.name), line.player.text != "player") for choice in line.choices)
            elif isinstance(line, ln.EndLine):
                ending = ending or self._rule_of(line)
            drops_out |= isinstance(line, ln.DropOutLine)
        return Writes(frozenset(found), frozenset(parts), frozenset(asks), ending, drops_out)

    def of_routine(self, function: str) -> Writes:
        return self.of_lines(self._lines_of(function))

    def of_move(self, kind: MoveKind) -> Writes:
        """What a move may do, with the rules that follow every move."""
        after = () if kind.for_the_table else self.ruleset.after_move
        functions = filter(None, (kind.apply, *(reaction.function for reaction in after)))
        return self.of_lines([line for one in functions for line in self._lines_of(one)], self.of_draws(kind))

    def of_draws(self, kind: MoveKind) -> frozenset[tuple[str, bool]]:
        """The fields in which the engine keeps track of the decks that a move draws from."""
        decks = [self.ruleset.decks[slot.deck] for slot in kind.slots if slot.deck]
        kept = (field for deck in decks for field in (deck.taken, deck.reshuffle and deck.discards) if field)
        return frozenset((field.name, True) for field in kept)

    def field_read_by(self, function: str | None) -> str | None:
        """The name of the player's field that a formula gives, if it does no more than that."""
        formula = self.tree.routines.get(function or "")
        value = formula.value if isinstance(formula, Formula) else None
        is_field = isinstance(value, ex.Name) and value.binding.meaning is Meaning.PLAYER_STATE
        return value.text if value and is_field else None

    def _lines_of(self, function: str) -> list[ln.Line]:
        procedure = self.tree.routines[function]
        assert isinstance(procedure, Procedure)
        return [*procedure.lines, *(line for clause in procedure.clauses for line in clause.lines)]

    def _fields_behind(self, target: ex.Reference) -> list[tuple[str, bool]]:
        """The fields that change when something is set: itself, a place's list, or those with such pieces."""
        fields, owner = self.ruleset.fields.values(), target.owner if isinstance(target, ex.Dot) else None
        if owner and target.binding.meaning is Meaning.PART:
            piece = owner.type.core.name
            return [
                (one.name, piece in self._shared) for one in fields if self._holds(one.type.core.name, piece)
            ]
        if target.binding.meaning is Meaning.LOCAL:
            return []
        named = (one for one in fields if target.name in (one.name, *one.places))
        return [(one.name, bool(owner and owner.text != "player")) for one in named]

    def _holds(self, outer: str, piece: str) -> bool:
        parts = self.ruleset.pieces[outer].fields if outer in self.ruleset.pieces else []
        return outer == piece or any(self._holds(part.type.core.name, piece) for part in parts)

    def _rule_of(self, line: ln.Line) -> str:
        above = self.tree.above.get(line)
        return str(line.name) if isinstance(line, ln.RulePart) else self._rule_of(above) if above else ""


def _shared_pieces(tree: Tree) -> set[str]:
    """The types of which one player's rules may get hold of another's pieces, and so may change them."""
    found, only_read = set[str](), set[Node]()
    for line in tree.lines():
        changed = line.target.walk() if isinstance(line, ln.ChangeLine) else []
        for node in line.walk():
            match node:
                case ex.Dot(_, owner) if node.binding.meaning is Meaning.PART and node not in changed:
                    only_read.add(owner)
                    found.add(node.type.core.name)
                case ex.Call("count", [counted]):
                    only_read.add(counted)
                case ex.Dot(_, _, arguments):
                    found.update(one.type.core.name for one in (node, *arguments) if one not in only_read)
                case ln.AskLine(player, choices) if player.text != "player":
                    found.update(one.type.core.name for choice in choices for one in choice.arguments)
    return found
