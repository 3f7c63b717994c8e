"""The lookahead player, who tries moves on guessed tables and picks one by successive halving."""

from contextlib import suppress
from math import ceil, log2
from random import Random
from typing import NamedTuple

from referee.engine import flow, judge, random_moves
from referee.engine.judge import Play
from referee.engine.state import State
from referee.language.model.ruleset import Rank, Supply
from referee.simulation.endgame import Endgame, has_luck, moves_left_if_searchable
from referee.simulation.novelty import Novelty
from referee.simulation.trials import (
    LOST,
    AimFailed,
    Budget,
    Candidate,
    Rating,
    SeatView,
    any_random_move,
    list_candidates,
    rate_by_aim,
    rate_by_score,
    side_of,
    try_imagined_play,
)

# How long a playout is, for each player in the game. Longer ones mostly add noise.
MOVES_A_SEAT = 6
# How many playouts the budget should leave, on average, for each move that is tried at all.
TRIES_A_MOVE = 3
# A round that goes on for more moves than this, for each player, is rated where it stands.
LONGEST_ROUND = 10
# The search recurses for each move of a line, so this keeps it within Python's recursion limit.
LONGEST_LINE = 200
# With more moves than this to compare, the draws that close a round take too long to play out.
FEW_MOVES = 16
# Stop guessing once this many guesses in a row give the same gaps between the moves.
ALIKE = 3


def lookahead_choice(
    state: State, seat: int, budget: int, random: Random, novelty: Novelty | None = None
) -> Play | None:
    """The best-ranked move that is legal. The real table is used only to test that, as a player could."""
    for candidate in Lookahead(state, seat, budget, random, novelty).rank_moves():
        if choice := candidate.on(state):
            return choice
    return random_moves.random_choice(state, seat, random)


class Lookahead:
    """One decision of a simulated player."""

    def __init__(
        self, state: State, seat: int, budget: int, random: Random, novelty: Novelty | None = None
    ) -> None:
        self._novelty = novelty if novelty and novelty.untried else None
        self._view = SeatView(state, seat)
        self._seat = seat
        self._random = random
        self._budget = Budget(budget)
        self._certain = not (self._view.secrets or has_luck(state))

    def rank_moves(self) -> list[Candidate]:
        """The moves, best first."""
        table, budget = self._view.guess(self._random), self._budget
        listing = self._novelty.candidates if self._novelty else list_candidates
        candidates = try_imagined_play(listing, table, self._seat, self._random) or []
        if len(candidates) < 2:
            return candidates
        if not self._certain:
            return self._rank_by_trial(table, candidates, 0)[0]
        length = try_imagined_play(moves_left_if_searchable, table, budget, self._random)
        endgame = Endgame(table, self._seat, budget)
        if length:
            # Most of the budget goes on an exact search. Some of the rest picks among moves that don't lose.
            candidates = self._rank_by_trial(table, candidates, budget.left * 9 // 10, length)[0]
            candidates = endgame.reorder(candidates, small=True, near_end=True)
            if endgame.wins:
                return candidates
        keep = max(0, budget.left) * (2 if length else 1) // 3
        candidates, near_end = self._rank_by_trial(table, candidates, keep, length)
        return endgame.reorder(candidates, bool(length), near_end)

    def _rank_by_trial(
        self, table: State, candidates: list[Candidate], keep: int, length: int | None = None
    ) -> tuple[list[Candidate], bool]:
        """Ranks the moves, leaving `keep` of the budget. Also returns whether a try reached the end."""
        budget = self._budget
        if aim := table.ruleset.aim:
            search = RoundSearch(table, self._seat, budget, budget.left - keep, aim, self._certain)
            with suppress(AimFailed):
                return self._halve(candidates, search, keep), search.saw_end
        playouts = RandomPlayouts(table, self._seat, budget, budget.left - keep, length)
        return self._halve(candidates, playouts, keep), playouts.saw_end

    def _halve(
        self, candidates: list[Candidate], trial: "RoundSearch | RandomPlayouts", keep: int
    ) -> list[Candidate]:
        """Ranks the moves, best first, by repeatedly trying them and dropping the worse half."""
        budget, random = self._budget, self._random
        for candidate in candidates:
            candidate.ratings = []
        alive, dropped = candidates[: trial.width], candidates[trial.width :]
        for stages in range(ceil(log2(len(alive))), 0, -1):
            stop = budget.left - (budget.left - keep) // stages
            # Every move gets the same guessed table and seed, so that only the move differs.
            while budget.left > stop:
                table, seed = self._view.guess(random), random.getrandbits(60)
                if not trial.try_each(table, alive, seed, budget.left - stop, budget.left - keep):
                    break
            leads = [rating.lead for candidate in alive for rating in candidate.ratings]
            spread = max(leads, default=0) - min(leads, default=0) or 1
            alive.sort(key=lambda move: -sum(one.result + one.lead / spread for one in move.ratings))
            half = ceil(len(alive) / 2)
            alive, dropped = alive[:half], alive[half:] + dropped
        return self._novelty.promote(alive + dropped) if self._novelty else alive + dropped


class RandomPlayouts:
    """Rates moves by playing on at random, for a ruleset that doesn't say what to aim for.

    It compares at most `width` moves. That is higher if `length`, the moves left, is known, as each try
    then tells more. `saw_end` is whether it has reached the end of the game.
    """

    def __init__(self, table: State, seat: int, budget: Budget, steps: int, length: int | None) -> None:
        self._seat, self._budget = seat, budget
        longest = MOVES_A_SEAT * max(2, len(table.seats))
        self._horizon = max(1, min(longest, steps // 4, length + 1 if length else longest))
        self.width = max(2, steps // (self._horizon * (1 if length else TRIES_A_MOVE)))
        self.saw_end = False

    def try_each(self, table: State, candidates: list[Candidate], seed: int, share: int, spare: int) -> bool:
        """Rates each candidate once more. Returns False instead if that could cost more than `spare`."""
        if spare < len(candidates) * self._horizon:
            return False
        for candidate in candidates:
            before, twin = self._budget.left, candidate.table_to_try(table)
            rating = try_imagined_play(self._play_on, twin, candidate, Random(seed), Random(seed + 1))
            self._budget.left = min(self._budget.left, before - 1)
            candidate.ratings.append(rating or Rating())
        return True

    def _play_on(self, state: State, candidate: Candidate, random: Random, chance: Random) -> Rating:
        budget = self._budget
        choice, stop = candidate.on(state), budget.left - self._horizon
        while choice:
            budget.make(state, choice, chance)
            choice = any_random_move(state, random) if budget.left > stop else None
        self.saw_end |= state.ended is not None
        return rate_by_score(state, self._seat)


class _Line(NamedTuple):
    """Where the best moves lead, and how good that is."""

    rating: Rating
    table: State


class RoundSearch:
    """Rates moves by the ruleset's aim, after the best way to finish the round on one guessed table.

    If `certain` (no secrets or luck), it adds a round once it has tried every line. It compares `width`
    moves at most. `saw_end` is whether it has reached the end of the game.
    """

    def __init__(self, table: State, seat: int, budget: Budget, steps: int, aim: Rank, certain: bool) -> None:
        self._seat, self._budget, self._aim, self._certain = seat, budget, aim, certain
        self._first_round = self._last_round = table.round
        # What the shortest line costs: a move and an aim for each player.
        self._shortest = 2 * len(table.seats)
        self.width = max(2, steps * 2 // 3 // self._shortest)
        self.saw_end = False
        # The moves that were best at each moment of a round, latest first, to be tried first next time.
        self._favourites: dict[tuple[int, ...], list[str]] = {}
        self._seed, self._exhaustive = 0, False

    def try_each(self, table: State, candidates: list[Candidate], seed: int, share: int, spare: int) -> bool:
        """Rates each candidate once more, for about `share` steps in all. Returns False if it didn't."""
        if self._exhaustive and self._certain:
            # Every line has been tried, so only a further round can tell the moves apart any better.
            self._last_round += 1
        elif _compare_alike(candidates):
            return False
        self._seed, self._exhaustive = seed, True
        budget, stop, ratings = self._budget, self._budget.left - spare, list[Rating]()
        while len(ratings) < len(candidates) and budget.left > stop:
            # Even with many candidates, allow enough steps to try a few answers to a follow-up choice.
            slack = (budget.left - stop) * 3 // 4 - (len(candidates) - len(ratings)) * self._shortest
            steps = max(share // len(candidates), min(5 * self._shortest, slack))
            before, candidate = budget.left, candidates[len(ratings)]
            twin = candidate.table_to_try(table)
            rating = try_imagined_play(self._rate_move, twin, candidate, steps, len(candidates))
            budget.left = min(budget.left, before - 1)
            ratings.append(rating or Rating())
        if not ratings or (len(ratings) < len(candidates) and candidates[0].ratings):
            return False
        ratings += [Rating(LOST, min(one.lead for one in ratings))] * (len(candidates) - len(ratings))
        for candidate, rating in zip(candidates, ratings, strict=True):
            candidate.ratings.append(rating)
        return True

    def _rate_move(self, state: State, candidate: Candidate, steps: int, rivals: int) -> Rating:
        budget, play = self._budget, candidate.on(state)
        goes_on = play is not None and self._make(state, play, 0)
        rating, state = self._search(state, steps if goes_on else 0, 1)
        if rivals <= FEW_MOVES and self._is_closing(state):
            random = Random(self._seed)
            while budget.left > 0 and self._is_closing(state) and (play := any_random_move(state, random)):
                budget.make(state, play, random)
            rating = self._rate(state)
        self.saw_end |= state.ended is not None
        return rating

    def _search(self, state: State, steps: int, depth: int) -> _Line:
        """Plays on, searching for the best moves for about `steps` steps, and then moving at random."""
        stop, made = self._budget.left - steps, [0] * len(state.players)
        while not self._is_far_enough(state, depth):
            # If all move at once, the others go first, so that this seat's moves all face the same play.
            seat = next((other for other in flow.movers(state) if other != self._seat), self._seat)
            random = Random(hash((self._seed, seat, state.phase, made[seat], len(state.owed))))
            if self._budget.left > stop and (seat == self._seat or state.current_phase.in_turn):
                candidates = list_candidates(state, seat, Random(self._seed + self._budget.left))
                if len(candidates) > 1:
                    return self._best_line(state, candidates, self._budget.left - stop, depth)
            else:
                self._exhaustive = False
            choice = random_moves.random_choice(state, seat, random) or any_random_move(state, random)
            if choice is None:
                break
            if not self._make(state, choice, depth):
                stop = self._budget.left
            depth, made[seat] = depth + 1, made[seat] + 1
        return _Line(self._rate(state), state)

    def _best_line(self, state: State, candidates: list[Candidate], steps: int, depth: int) -> _Line:
        budget, seat, stop = self._budget, candidates[0].seat, max(0, self._budget.left - steps)
        moment = seat, state.round, state.phase, state.steps[seat], bool(state.owed)
        favourites = self._favourites.setdefault(moment, [])
        places = {name: at for at, name in enumerate(favourites[: max(1, steps // self._shortest // 2)])}
        candidates.sort(key=lambda candidate: places.get(candidate.name, len(places)))
        lines: dict[str, _Line] = {}
        for at, candidate in enumerate(candidates):
            if lines and budget.left <= stop:
                self._exhaustive = False
                break
            twin, share = state.copy(), (budget.left - stop) // min(len(candidates) - at, 4)
            foreseen = self._make(twin, candidate.on_copy(twin), depth)
            lines[candidate.name] = self._search(twin, share if foreseen else 0, depth + 1)
        pick = max if seat in side_of(state, self._seat) else min
        best = pick(lines, key=lambda name: lines[name].rating)
        favourites[:] = [best, *(name for name in favourites if name != best)]
        return lines[best]

    def _make(self, state: State, choice: Play, depth: int) -> bool:
        """Makes a move. Gives False if it was a random draw, after which the search must stop choosing."""
        undrawn = judge.is_undrawn(choice[1].kind, choice[2])
        self._budget.make(state, choice, Random(self._seed + depth) if undrawn else None)
        return not undrawn

    def _rate(self, state: State) -> Rating:
        self._budget.left -= len(state.seats)
        return rate_by_aim(state, self._seat, self._aim)

    def _is_far_enough(self, state: State, depth: int) -> bool:
        rounds = 1 + self._last_round - self._first_round
        if state.ended is not None or self._budget.left <= 0 or depth >= LONGEST_LINE:
            return True
        if depth >= LONGEST_ROUND * len(state.players) * rounds or state.round > self._last_round + 1:
            return True
        if state.round > self._last_round:
            # Play on to this seat's next turn, so that the last player in a round still sees the replies.
            return not state.current_phase.in_turn or self._seat in flow.movers(state)
        return self._is_closing(state)

    def _is_closing(self, state: State) -> bool:
        """Whether the round is in its last phase, and that has nothing but draws."""
        is_last = state.round == self._last_round and state.phase + 1 == len(state.ruleset.phases)
        if state.ended is not None or not is_last:
            return False
        kinds = [state.ruleset.moves[name] for name in state.current_phase.offers]
        return len(kinds) == 1 and {slot.supply for slot in kinds[0].slots} == {Supply.RANDOM}


def _compare_alike(candidates: list[Candidate]) -> bool:
    """Whether the last few guesses all put the moves the same distance apart."""
    tries = list(zip(*(candidate.ratings[-ALIKE:] for candidate in candidates), strict=True))
    gaps = {tuple((one.result - each[0].result, one.lead - each[0].lead) for one in each) for each in tries}
    return len(tries) == ALIKE and len(gaps) == 1
