"""Groups legal moves for display, and finds those most similar to a foul."""

import re
from typing import NamedTuple

from referee.engine.judge import Play
from referee.engine.table import MoveData
from referee.explain.steps import leaf_values
from referee.i18n import _
from referee.language.model.ruleset import Ruleset
from referee.language.model.types import CELL
from referee.language.model.values import identical
from referee.logs.notation.write import Writer

# Up to this many moves of one kind are listed individually.
_FEW = 4
_NEAREST = 3
_CELL = re.compile(r"(?<![a-zA-Z0-9])[a-z][0-9]+(?![a-zA-Z0-9])")


class MoveGroup(NamedTuple):
    """Moves as patterns with one gap, which any of `values` fills. With no values, they are whole moves."""

    patterns: list[str]
    values: list[str]


def plays_to_moves(plays: list[Play]) -> list[MoveData]:
    return [MoveData(seat, offer.kind, values) for seat, offer, values in plays]


def group_moves(moves: list[MoveData], writer: Writer) -> list[MoveGroup]:
    """Sums up one player's moves as patterns. Those that take the same values share a group."""
    kinds: dict[str, list[MoveData]] = {}
    for move in moves:
        kinds.setdefault(move.kind.name, []).append(move)
    groups: list[MoveGroup] = []
    for same in kinds.values():
        texts = list(dict.fromkeys(writer.move(move.kind, move.values) for move in same))
        gaps = _cell_gaps(texts, writer.ruleset) or _slot_gaps(same, writer) if len(texts) > _FEW else None
        if not gaps:
            groups.append(MoveGroup(texts, []))
            continue
        values: dict[str, dict[str, None]] = {}
        for pattern, value in gaps:
            values.setdefault(pattern, {})[value] = None
        patterns: dict[tuple[str, ...], list[str]] = {}
        for pattern, fits in values.items():
            patterns.setdefault(tuple(fits), []).append(pattern)
        groups += [MoveGroup(alike, list(fits)) for fits, alike in patterns.items()]
    return groups


def _cell_gaps(texts: list[str], ruleset: Ruleset) -> list[tuple[str, str]] | None:
    """(pattern, cell) for each move's last cell. None if a move has no cell, or all have the same."""
    spots, gaps = ruleset.grid.spots if ruleset.grid else {}, []
    for text in texts:
        if not (cells := [found for found in _CELL.finditer(text) if found[0] in spots]):
            return None
        gaps.append((f"{text[: cells[-1].start()]}<{_('cell')}>{text[cells[-1].end() :]}", cells[-1][0]))
    return gaps if len({cell for _pattern, cell in gaps}) > 1 else None


def _slot_gaps(moves: list[MoveData], writer: Writer) -> list[tuple[str, str]] | None:
    """(pattern, value) for each move, with the gap at the slot that varies most. None if unsuitable."""
    kind = moves[0].kind
    if any(slot.optional or slot.type.is_list for slot in kind.slots):
        return None
    rows = [
        {s.name: writer.value(s.type, move.values[at]) for at, s in enumerate(kind.slots)} for move in moves
    ]
    gap = max(rows[0], key=lambda name: len({row[name] for row in rows}))
    return [(writer.notation(kind, {k: v for k, v in row.items() if k != gap}), row[gap]) for row in rows]


def nearest_moves(moves: list[MoveData], wrong: MoveData, ruleset: Ruleset) -> list[MoveData]:
    """The few moves that differ least from a foul, preferring those that mend it in different ways."""

    def parts(move: MoveData) -> list[tuple[bool, object]]:
        pairs = zip(move.kind.slots, move.values, strict=True)
        leaves = (leaf for slot, value in pairs for leaf in leaf_values(ruleset, slot.type, value))
        return [(type_.name == CELL.name, value) for type_, value in leaves]

    spots, written = ruleset.grid.spots if ruleset.grid else {}, parts(wrong)

    def difference(move: MoveData) -> tuple[float, tuple[object, ...]]:
        """How far a move is from the foul, and which of its parts differ. Nearer cells break a tie."""
        if move.kind is not wrong.kind:
            return 1_000, (move.kind.name,)
        cost, changed = 0.0, []
        for index, ((is_cell, new), (_same, old)) in enumerate(zip(parts(move), written, strict=False)):
            if new is not None and not identical(new, old):
                changed.append(index)
                cost += 1
                if is_cell and type(new) is str and type(old) is str:
                    cost += sum(abs(a - b) for a, b in zip(spots[new], spots[old], strict=True)) / 100
        return cost, tuple(changed)

    ranked = sorted(((*difference(move), move) for move in moves), key=lambda entry: entry[0])
    # Among the moves that change the fewest parts, take the best for each set of parts. Then top up.
    ways: dict[tuple[object, ...], MoveData] = {}
    for cost, way, move in ranked:
        if int(cost) == int(ranked[0][0]):
            ways.setdefault(way, move)
    chosen = list(ways.values())
    others = [move for _cost, _way, move in ranked[: 2 * _NEAREST] if all(move is not one for one in chosen)]
    return (chosen + others)[:_NEAREST]
