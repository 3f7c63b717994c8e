"""Finds the lists that are made only to be counted."""

from enum import Enum, auto

from referee.language.model import expressions as ex
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.optimiser.uses import counted_in, local_of


class Count(Enum):
    # count(each card in hand where card.number is 3)
    PASSING = auto()
    # count(each card in hand where card is wanted)
    EQUAL = auto()
    # count(players.hand)
    LENGTHS = auto()


def way_to_count(node: Node, ruleset: Ruleset) -> Count | None:
    match counted_in(node):
        case ex.Each(ex.Walk(condition=ex.Is(item, False, other)) as over) if (
            local_of(item) == over.id
            and local_of(other) not in (None, over.id)
            and not (item.type.item or item.type.name in ruleset.pieces)
        ):
            return Count.EQUAL
        case ex.Each():
            return Count.PASSING
        case ex.Dot(owner=owner) as dot if (
            owner.type.is_list and dot.each.type.is_list and dot.binding.meaning is Meaning.PLAYER_STATE
        ):
            return Count.LENGTHS
    return None
