"""Makes simulated players try a variant's new pieces and moves, which their aim may not know the worth of."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from referee.engine.judge import Play
from referee.engine.state import State
from referee.engine.trace import Tally
from referee.language.model.ruleset import Ruleset
from referee.language.model.values import Value
from referee.simulation.trials import Candidate, list_candidates

# How often a random player takes up a chance to try something new.
_RANDOM_TRIES = 0.25
# A player's patience is drawn from 0 to this. At 1 or more, they try even the move that looks worst.
_MOST_PATIENCE = 1.25


class NewNames(NamedTuple):
    """What is new in a ruleset. `things` are moves, and members of kinds, such as a sort of piece."""

    things: frozenset[str]
    rules: frozenset[str]

    @classmethod
    def of(cls, ruleset: Ruleset, bases: Sequence[Ruleset]) -> "NewNames":
        """What any of `bases` lacks. A move that nobody waits for is worth a try too, unless it gives up."""
        any_time = [move for move in ruleset.moves.values() if move.any_time]
        things, rules = {move.name for move in any_time}, set[str]()
        for base in bases:
            things |= _things(ruleset) - _things(base)
            rules |= ruleset.rules.keys() - base.rules.keys()
        return cls(frozenset(things - {move.name for move in any_time if move.drops_out}), frozenset(rules))


def _things(ruleset: Ruleset) -> set[str]:
    return {*ruleset.moves, *(member for kind in ruleset.kinds.values() for member in kind.members)}


class Novelty:
    """What one player has yet to try in one game. Once tried, a thing is used only on its merits."""

    def __init__(self, new: NewNames, draw: float) -> None:
        """`draw` is a random number from 0 to 1. All players of a game have the same, so that none gains."""
        self.untried, self._rules = set(new.things), new.rules
        self._patience = _MOST_PATIENCE * draw

    def note(self, play: Play) -> None:
        """Counts the move, and the pieces that it names, as tried."""
        self.untried -= {play[1].kind.name, *_names_in(play[2])}

    def candidates(self, state: State, seat: int, random: Random) -> list[Candidate]:
        """The moves to choose from. Those that try something new get a tally of the rules that they fire."""
        found = []
        for candidate in list_candidates(state, seat, random, any_time=True):
            kind = candidate.on_copy(state)[1].kind
            if not self.untried.isdisjoint({kind.name, *_names_in(candidate.values)}):
                candidate.tally = Tally()
            if kind.name in self.untried or not kind.any_time or candidate.is_awaited(state):
                found.append(candidate)
        return found

    def random_choice(self, state: State, seat: int, random: Random) -> Play | None:
        """Now and then, a random one of the moves that try something new."""
        if not self.untried or random.random() >= _RANDOM_TRIES:
            return None
        return next((one.on_copy(state) for one in self.candidates(state, seat, random) if one.tally), None)

    def promote(self, ranked: list[Candidate]) -> list[Candidate]:
        """Puts first the new move that fires the most new rules, unless it loses or costs too much.

        It may cost the player's patience, as a share of the gap between the best move and the worst.
        """
        rated = {candidate: candidate.ratings[0] for candidate in ranked if candidate.ratings}
        if not (best := rated.get(ranked[0])):
            return ranked
        least = best.lead - self._patience * (best.lead - min(rating.lead for rating in rated.values()))
        new_rules = {
            candidate: len(self._rules.intersection(candidate.tally.effects))
            for candidate, rating in rated.items()
            if candidate.tally and rating.result >= best.result and rating.lead >= least
        }
        first = max(new_rules, key=new_rules.__getitem__, default=ranked[0])
        return [first, *(candidate for candidate in ranked if candidate is not first)]


def _names_in(values: Sequence[Value]) -> Iterator[str]:
    for value in values:
        if type(value) is str:
            yield value
        elif type(value) is list:
            yield from _names_in(value)
