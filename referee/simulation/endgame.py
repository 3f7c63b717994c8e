"""Works out forced wins and losses, in a game with nothing hidden and no luck."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from random import Random

from referee.engine import flow, judge
from referee.engine.state import State
from referee.engine.table import table_key
from referee.language.model.ruleset import Supply
from referee.simulation.trials import (
    OUT,
    WON,
    Budget,
    Candidate,
    list_candidates,
    rate_result,
    side_of,
    try_imagined_play,
)

DEEPEST = 60
_PROBES = 2


class _OutOfBudget(Exception):
    """The budget has run out."""


class _Node:
    """A table in the search, shared by all the lines of play that reach it.

    `known` maps each goal to (depth searched, answer). `best` is the move that last caused a cut-off.
    """

    def __init__(self, state: State, result: float | None) -> None:
        self.state, self.result = state, result
        self.moves: dict[str, Candidate] | None = None
        self.after: dict[str, _Node] = {}
        self.known: dict[float, tuple[int, bool]] = {}
        self.best: str | None = None


def has_luck(state: State) -> bool:
    """Whether anything may yet be drawn at random."""
    ruleset = state.ruleset
    phases = ruleset.phases[min(state.phase, ruleset.first_phase) :]
    kinds = (ruleset.moves[name] for phase in phases for name in phase.offers if name in ruleset.moves)
    return any(slot.supply is Supply.RANDOM for kind in kinds for slot in kind.slots)


def moves_left_if_searchable(table: State, budget: Budget, random: Random) -> int | None:
    """Estimates the moves left, or gives None if random games show that the tree is too big to search.

    A search with cut-offs tries about the square root of the number of possible games.
    """
    most, stop, longest = budget.left**2 // 8, budget.left - min(budget.left // 10, DEEPEST), 0
    for _probe in range(_PROBES):
        state, games, before = table.copy(), 1, budget.left
        while choices := judge.legal_moves(state):
            if (games := games * len(choices)) > most or budget.left <= stop:
                return None
            budget.make(state, random.choice(choices), random)
        longest = max(longest, before - budget.left)
    return longest


class Endgame:
    """A search in which every other side plays against this one. `wins` is whether a win is forced."""

    def __init__(self, table: State, seat: int, budget: Budget) -> None:
        self._root, self._seat, self._budget = _Node(table, None), seat, budget
        self._nodes: dict[str, _Node] = {}
        # Moves that caused cut-offs are tried first elsewhere, above all in reply to the same move.
        self._refutations, self._answers = Counter[str](), dict[str, str]()
        # The moves that aren't known to lose, and one that is proved not to.
        self._alive: list[Candidate] = []
        self._safe: list[Candidate] = []
        self.wins = self._saw_end = False

    def reorder(self, ranked: list[Candidate], small: bool, near_end: bool) -> list[Candidate]:
        """The moves, with one that wins by force first, and those that lose by force last.

        A `small` game is searched to its end. Any other is searched ever deeper, while an end is in sight.
        """
        self._alive = ranked
        with suppress(_OutOfBudget):
            try_imagined_play(self._deepen, (0, DEEPEST) if small else range(DEEPEST), near_end)
        return list(dict.fromkeys(([] if self.wins else self._safe) + self._alive + ranked))

    def _deepen(self, depths: Iterable[int], near_end: bool) -> None:
        """Drops moves that lose from the front of `_alive`, until one wins or searching tells no more."""
        for depth in depths:
            left, before = self._budget.left, self._alive
            while self._alive and not self._move_reaches(self._alive[0], OUT, depth):
                threat = self._root.after[self._alive[0].name].best
                self._alive = sorted(self._alive[1:], key=lambda one: one.name != threat)
            if not self._alive:
                # Every move loses, so keep those that delay the loss longest.
                self._alive = before
                return
            if depth == DEEPEST:
                self._safe = self._alive[:1]
            if won := next((one for one in self._alive if self._move_reaches(one, WON, depth)), None):
                self._alive, self.wins = [won], True
                return
            if depth and (left == self._budget.left or not (near_end or self._saw_end)):
                return

    def _move_reaches(self, candidate: Candidate, goal: float, depth: int) -> bool:
        return self._reaches(self._after(self._root, candidate), goal, depth, candidate.name, None)

    def _reaches(self, node: _Node, goal: float, depth: int, last: str, threat: str | None) -> bool:
        """Whether the side can force `goal` or better. Anything past `depth` is neither a win nor a loss.

        `last` is the move that led here, and `threat` is the best reply to the move tried before `last`.
        """
        if node.result is not None:
            return node.result >= goal
        searched, answer = node.known.get(goal, (-1, False))
        # A forced win or loss holds at any depth.
        if searched >= depth or (searched >= 0 and answer == (goal == WON)):
            return answer
        state, movers = node.state, flow.movers(node.state)
        if depth == 0 or len(movers) != 1:
            return goal < WON
        if node.moves is None:
            node.moves = {candidate.name: candidate for candidate in list_candidates(state, movers[0])}
        ours, first = movers[0] in side_of(state, self._seat), (threat, self._answers.get(last))
        waiting = sorted(node.moves, key=lambda name: -self._refutations[name])
        answer, reply = not ours if waiting else goal < WON, None
        while waiting:
            # Try the opponent's best reply as this player's own move, since that often blocks it.
            waiting.remove(name := next((one for one in (reply, *first) if one in waiting), waiting[0]))
            after = self._after(node, node.moves[name])
            if self._reaches(after, goal, depth - 1, name, reply) == ours:
                self._refutations[name] += len(node.moves) ** 2
                self._answers[last] = node.best = name
                answer = ours
                break
            reply = after.best or reply
        node.known[goal] = depth, answer
        return answer

    def _after(self, node: _Node, candidate: Candidate) -> _Node:
        if (name := candidate.name) not in node.after:
            if self._budget.left <= 0:
                raise _OutOfBudget
            state = node.state.copy()
            self._budget.make(state, candidate.on_copy(state))
            if (key := table_key(state)) not in self._nodes:
                ended = state.ended is not None
                self._saw_end |= ended
                self._nodes[key] = _Node(state, rate_result(state, self._seat) if ended else None)
            node.after[name] = self._nodes[key]
        return node.after[name]
