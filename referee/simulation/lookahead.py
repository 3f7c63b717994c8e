"""A player who tries each move on guessed tables, and drops the worse half again and again."""

from contextlib import suppress
from math import ceil, log2
from random import Random
from typing import NamedTuple

from referee.engine import flow, judge, random_moves
from referee.engine.judge import Play
from referee.engine.state import State
from referee.errors import RulesetError
from referee.language.model.ruleset import RANDOM
from referee.language.model.values import Unseen
from referee.simulation.endgame import Endgame, has_luck, length_if_small
from referee.simulation.trials import (
    LOST,
    Aimless,
    MoveBudget,
    MoveOption,
    Outlook,
    View,
    aimed_outlook,
    options_of,
    outlook_of,
    random_choices,
    side_of,
)

# How long a continuation is, for each player in the game. Longer ones mostly add noise.
MOVES_A_SEAT = 6
# How many continuations the budget should leave, on average, for each move that is tried at all.
TRIES_A_MOVE = 3


class Continuations:
    """It compares `width` moves at most. `saw_end` is whether it has reached the end of the game.

    Where the game has only about `length` moves to go, one try tells more, so more moves are compared.
    """

    def __init__(self, table: State, seat: int, budget: MoveBudget, steps: int, length: int | None) -> None:
        self._seat, self._budget = seat, budget
        longest = MOVES_A_SEAT * max(2, len(table.seats))
        self._horizon = max(1, min(longest, steps // 4, length + 1 if length else longest))
        self.width = max(2, steps // (self._horizon * (1 if length else TRIES_A_MOVE)))
        self.saw_end = False

    def try_each(self, table: State, options: list[MoveOption], luck: int, share: int, spare: int) -> bool:
        """Adds an outlook to each, unless that could take more than there is to `spare`."""
        if spare < len(options) * self._horizon:
            return False
        for option in options:
            before = self._budget.left
            try:
                outlook = self._continued(table.copy(), option, Random(luck), Random(luck + 1))
            except (RulesetError, Unseen):
                # A guessed table may be one that can't arise, so this needn't be the ruleset's mistake.
                outlook = Outlook()
            self._budget.left = min(self._budget.left, before - 1)
            option.outlooks.append(outlook)
        return True

    def _continued(self, state: State, option: MoveOption, random: Random, chance: Random) -> Outlook:
        budget = self._budget
        choice, stop = option.on(state), budget.left - self._horizon
        while choice:
            budget.make(state, choice, chance)
            choice = next(random_choices(state, random), None) if budget.left > stop else None
        self.saw_end |= state.ended is not None
        return outlook_of(state, self._seat)


# A round that goes on for more moves than this, for each player, is rated where it stands.
LONGEST_ROUND = 10
# Each move of a plan is a call within the last, and Python allows only so many.
LONGEST_PLAN = 200
# With more moves than this to compare, the draws that close a round take too long to play out.
FEW_MOVES = 16
# Where the moves compare alike on so many guesses running, more would tell nothing new.
ALIKE = 3


class _Plan(NamedTuple):
    """Where the best moves lead, and how good that is."""

    outlook: Outlook
    table: State


class Planning:
    """A tree search, of one guessed table at a time.

    Where all is `certain`, it goes a round further whenever it has tried every plan. It compares `width`
    moves at most. `saw_end` is whether it has reached the end of the game.
    """

    def __init__(self, table: State, seat: int, budget: MoveBudget, steps: int, certain: bool) -> None:
        self._seat, self._budget, self._certain = seat, budget, certain
        self._first_round = self._last_round = table.round
        # What the shortest plan costs: a move and an aim for each player.
        self._shortest = 2 * len(table.seats)
        self.width = max(2, steps * 2 // 3 // self._shortest)
        self.saw_end = False
        # The moves that were best at each moment of a round, latest first, to be tried first next time.
        self._favourites: dict[tuple[int, ...], list[str]] = {}
        self._luck, self._whole = 0, False

    def try_each(self, table: State, options: list[MoveOption], luck: int, share: int, spare: int) -> bool:
        """Adds an outlook to each for about a `share` of the budget, and says if that was worth doing."""
        if self._whole and self._certain:
            # Every plan has been tried, so only a further round can tell the moves apart any better.
            self._last_round += 1
        elif _compare_alike(options):
            return False
        self._luck, self._whole = luck, True
        budget, stop, outlooks = self._budget, self._budget.left - spare, list[Outlook]()
        while len(outlooks) < len(options) and budget.left > stop:
            # However many moves there are, one that asks for a choice needs a few answers tried.
            slack = (budget.left - stop) * 3 // 4 - (len(options) - len(outlooks)) * self._shortest
            steps = max(share // len(options), min(5 * self._shortest, slack))
            outlooks.append(self._rated(table.copy(), options[len(outlooks)], steps, len(options)))
        if not outlooks or (len(outlooks) < len(options) and options[0].outlooks):
            return False
        outlooks += [Outlook(LOST, min(one.lead for one in outlooks))] * (len(options) - len(outlooks))
        for option, outlook in zip(options, outlooks, strict=True):
            option.outlooks.append(outlook)
        return True

    def _rated(self, state: State, option: MoveOption, steps: int, rivals: int) -> Outlook:
        budget, before = self._budget, self._budget.left
        try:
            choice = option.on(state)
            foreseen = choice is not None and self._make(state, choice, 0)
            outlook, state = self._search(state, steps if foreseen else 0, 1)
            if rivals <= FEW_MOVES and self._is_closing(state):
                random = Random(self._luck)
                while budget.left > 0 and self._is_closing(state):
                    if not (choice := next(random_choices(state, random), None)):
                        break
                    budget.make(state, choice, random)
                outlook = self._outlook(state)
        except (RulesetError, Unseen):
            # A guessed table may be one that can't arise, so this needn't be the ruleset's mistake.
            budget.left, outlook = min(budget.left, before - 1), Outlook()
        self.saw_end |= state.ended is not None
        return outlook

    def _search(self, state: State, steps: int, depth: int) -> _Plan:
        """Plays on, choosing well for about so many steps, and otherwise at random."""
        stop, made = self._budget.left - steps, [0] * len(state.players)
        while not self._is_far_enough(state, depth):
            # Where all move at once, the others go first, so that each of this seat's moves meets the same.
            seat = next((other for other in flow.movers(state) if other != self._seat), self._seat)
            random = Random(hash((self._luck, seat, state.phase, made[seat], len(state.owed))))
            if self._budget.left > stop and (seat == self._seat or state.current.in_turn):
                options = options_of(state, seat, Random(self._luck + self._budget.left))
                if len(options) > 1:
                    return self._best_of(state, options, self._budget.left - stop, depth)
            else:
                self._whole = False
            choice = random_moves.random_choice(state, seat, random) or next(
                random_choices(state, random), None
            )
            if choice is None:
                break
            if not self._make(state, choice, depth):
                stop = self._budget.left
            depth, made[seat] = depth + 1, made[seat] + 1
        return _Plan(self._outlook(state), state)

    def _best_of(self, state: State, options: list[MoveOption], steps: int, depth: int) -> _Plan:
        budget, seat, stop = self._budget, options[0].seat, max(0, self._budget.left - steps)
        moment = seat, state.round, state.phase, state.steps[seat], bool(state.owed)
        favourites = self._favourites.setdefault(moment, [])
        places = {name: at for at, name in enumerate(favourites[: max(1, steps // self._shortest // 2)])}
        options.sort(key=lambda option: places.get(option.name, len(places)))
        plans: dict[str, _Plan] = {}
        for at, option in enumerate(options):
            if plans and budget.left <= stop:
                self._whole = False
                break
            twin, share = state.copy(), (budget.left - stop) // min(len(options) - at, 4)
            foreseen = self._make(twin, option.on_copy(twin), depth)
            plans[option.name] = self._search(twin, share if foreseen else 0, depth + 1)
        pick = max if seat in side_of(state, self._seat) else min
        best = pick(plans, key=lambda name: plans[name].outlook)
        favourites[:] = [best, *(name for name in favourites if name != best)]
        return plans[best]

    def _make(self, state: State, choice: Play, depth: int) -> bool:
        """False for a draw. To go on choosing after one would be to plan on how the next will fall."""
        undrawn = judge.is_undrawn(choice[1].kind, choice[2])
        self._budget.make(state, choice, Random(self._luck + depth) if undrawn else None)
        return not undrawn

    def _outlook(self, state: State) -> Outlook:
        self._budget.left -= len(state.seats)
        return aimed_outlook(state, self._seat)

    def _is_far_enough(self, state: State, depth: int) -> bool:
        rounds = 1 + self._last_round - self._first_round
        if state.ended is not None or self._budget.left <= 0 or depth >= LONGEST_PLAN:
            return True
        if depth >= LONGEST_ROUND * len(state.players) * rounds or state.round > self._last_round + 1:
            return True
        if state.round > self._last_round:
            # Whoever is last in a round must still hear the others' answers.
            return not state.current.in_turn or self._seat in flow.movers(state)
        return self._is_closing(state)

    def _is_closing(self, state: State) -> bool:
        """Whether the round is in its last phase, and that has nothing but draws."""
        ruleset, offers = state.setting.ruleset, state.current.offers
        if state.ended is not None or (state.round, state.phase + 1) != (
            self._last_round,
            len(ruleset.phases),
        ):
            return False
        kinds = [ruleset.moves[name] for name in offers]
        return len(kinds) == 1 and {slot.supply for slot in kinds[0].slots} == {RANDOM}


def _compare_alike(options: list[MoveOption]) -> bool:
    """Whether the last few guesses all put the moves the same distance apart."""
    tries = list(zip(*(option.outlooks[-ALIKE:] for option in options), strict=True))
    gaps = {tuple((one.result - each[0].result, one.lead - each[0].lead) for one in each) for each in tries}
    return len(tries) == ALIKE and len(gaps) == 1


class Lookahead:
    """One decision."""

    def __init__(self, state: State, seat: int, budget: int, random: Random) -> None:
        self._view = View(state, seat)
        self._seat = seat
        self._random = random
        self._budget = MoveBudget(budget)
        self._certain = not (self._view.has_secrets or has_luck(state))

    def ranking(self) -> list[MoveOption]:
        """The moves, best first."""
        table, budget = self._view.guess(self._random), self._budget
        try:
            options = options_of(table, self._seat, self._random)
        except (RulesetError, Unseen):
            return []
        if len(options) < 2:
            return options
        if not self._certain:
            return self._tried(table, options, 0)[0]
        length, endgame = length_if_small(table, budget, self._random), Endgame(table, self._seat, budget)
        if length:
            # Proof comes first. Some of what it leaves goes to picking among moves that don't lose.
            options = self._tried(table, options, budget.left * 9 // 10, length)[0]
            options = endgame.reordered(options, small=True, near_end=True)
            if endgame.wins:
                return options
        keep = max(0, budget.left) * (2 if length else 1) // 3
        options, near_end = self._tried(table, options, keep, length)
        return endgame.reordered(options, bool(length), near_end)

    def _tried(
        self, table: State, options: list[MoveOption], keep: int, length: int | None = None
    ) -> tuple[list[MoveOption], bool]:
        """The moves, best first, and whether the game's end came in sight. It leaves `keep` of the budget."""
        budget = self._budget
        if table.setting.ruleset.aim:
            planning = Planning(table, self._seat, budget, budget.left - keep, self._certain)
            with suppress(Aimless):
                return self._halved(options, planning, keep), planning.saw_end
        continuations = Continuations(table, self._seat, budget, budget.left - keep, length)
        return self._halved(options, continuations, keep), continuations.saw_end

    def _halved(
        self, options: list[MoveOption], trial: Planning | Continuations, keep: int
    ) -> list[MoveOption]:
        budget, random = self._budget, self._random
        for option in options:
            option.outlooks = []
        alive, dropped = options[: trial.width], options[trial.width :]
        for stages in range(ceil(log2(len(alive))), 0, -1):
            stop = budget.left - (budget.left - keep) // stages
            # All meet the same guess and the same luck, so that what differs is the move.
            while budget.left > stop and trial.try_each(
                self._view.guess(random),
                alive,
                random.getrandbits(60),
                budget.left - stop,
                budget.left - keep,
            ):
                pass
            leads = [outlook.lead for option in alive for outlook in option.outlooks]
            spread = max(leads, default=0) - min(leads, default=0) or 1
            alive.sort(key=lambda option: -sum(one.result + one.lead / spread for one in option.outlooks))
            half = ceil(len(alive) / 2)
            alive, dropped = alive[:half], alive[half:] + dropped
        return alive + dropped


def lookahead_choice(state: State, seat: int, budget: int, random: Random) -> Play | None:
    """The real table is asked only whether a move is allowed, as a player would learn by trying it."""
    for option in Lookahead(state, seat, budget, random).ranking():
        if choice := option.on(state):
            return choice
    return random_moves.random_choice(state, seat, random)
