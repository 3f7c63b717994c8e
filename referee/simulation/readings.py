"""Replays a simulated game under other rulings, or in other seats, to find what it depended on."""

from referee.engine import flow, judge, random_moves, scoring
from referee.engine.state import Setting, State
from referee.engine.table import MoveData, same_table
from referee.language.model.types import PLAYER
from referee.language.model.values import Value
from referee.logs.position import sorted_position
from referee.replay.random_game import RandomGame
from referee.simulation.trials import try_imagined_play


class OtherReadings:
    """Makes a game's moves under the other readings as well, to find those that change it.

    A reading gets its own table when a move looks its ruling up, until that matches the real one again.
    The readings that are still `undecided` have changed nothing so far.
    """

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._looked_up = setting.watch_rulings()
        self.undecided = {
            name: [reading for reading in ruling.readings if reading != setting.rulings.get(name)]
            for name, ruling in setting.ruleset.rulings.items()
        }
        self._settings: dict[tuple[str, str], Setting] = {}
        self._branches: dict[tuple[str, str], State] = {}
        self._before: State | None = None

    def before_move(self, state: State) -> None:
        """Saves the table to branch from, and forgets rulings looked up only in choosing the move."""
        self._looked_up.clear()
        self._before = state.copy()

    def after_move(self, state: State, made: list[tuple[int, MoveData]]) -> None:
        """Follows the last move under the other readings. It is called at each decision, and at the end."""
        if self._looked_up:
            self._branch(self._before)
        for key, table in list(self._branches.items()):
            if key[0] in self.undecided and not try_imagined_play(_make_last_move, table, made):
                del self.undecided[key[0]]
            if key[0] not in self.undecided or _has_rejoined(table, state):
                del self._branches[key]

    def depends_on(self, state: State) -> list[str]:
        """The rulings with a reading under which these same moves aren't legal, or end differently."""
        if self.undecided:
            self._looked_up.clear()
            scores = try_imagined_play(_scores, state.copy())
            self._branch(state)
            for (name, _reading), table in self._branches.items():
                differs = not _has_rejoined(table, state) and sorted_position(table) != sorted_position(state)
                if differs or try_imagined_play(_scores, table.copy()) != scores:
                    self.undecided.pop(name, None)
        return [name for name in self._setting.ruleset.rulings if name not in self.undecided]

    def _branch(self, state: State | None) -> None:
        """Branches for each other reading of the rulings looked up: from `state`, or a new table if None."""
        for name in self._looked_up & self.undecided.keys():
            for key in ((name, reading) for reading in self.undecided[name]):
                if key not in self._settings:
                    self._settings[key] = self._setting.with_rulings(dict([key]))
                if key not in self._branches:
                    self._branches[key] = table = state.copy() if state else State(self._settings[key])
                    table.setting = self._settings[key]
        self._looked_up.clear()


def treats_seats_alike(game: RandomGame) -> bool:
    """Whether the same moves are legal, and end the same for each player, with everybody one seat on."""
    count, table = len(game.setting.names), State(game.setting)

    def reseated(value: Value) -> Value:
        if type(value) is list:
            return [*map(reseated, value)]
        return (value + 1) % count if type(value) is int else value

    def replay() -> bool:
        _make_last_move(table, [])
        for round_, (seat, kind, values) in game.made:
            moved = (
                reseated(value) if slot.type.core.name == PLAYER.name else value
                for slot, value in zip(kind.slots, values, strict=True)
            )
            if not _make_last_move(table, [(round_, MoveData(reseated(seat), kind, tuple(moved)))]):
                return False
        totals, winners = _scores(game.state.copy())
        expected = [totals[-1], *totals[:-1]], sorted(reseated(winners))
        return table.ended == game.state.ended and _scores(table) == expected

    return bool(try_imagined_play(replay))


def _make_last_move(table: State, made: list[tuple[int, MoveData]]) -> bool:
    """Makes the last move on this table and returns whether it was legal. With no moves, sets it up."""
    if not made:
        table.set_initial_values()
        flow.settle(table)
        return True
    round_, (seat, kind, values) = made[-1]
    offer = judge.find_offer(table, seat, kind, values)
    if not offer or round_ != table.round or judge.judge(table, seat, offer, values):
        return False
    random_moves.apply_and_settle(table, seat, offer, values)
    return True


def _has_rejoined(branch: State, state: State) -> bool:
    """Whether the branch matches the real table again. Unknowns or owed moves could hide a difference."""
    return not (branch.owed or branch.has_unknowns) and same_table(branch, state)


def _scores(state: State) -> tuple[list[int | None], list[int]]:
    scores = scoring.scores(state)
    winners = scoring.result(state, scores).winners if state.ended is not None else []
    return [score and score.total for score in scores], sorted(winners)
