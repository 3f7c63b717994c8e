"""The rulings that a simulated game hung on."""

from contextlib import suppress
from operator import attrgetter

from referee.engine import flow, judge, random_moves, scoring
from referee.engine.state import Setting, State
from referee.engine.table import MoveData
from referee.errors import RulesetError
from referee.language.model.values import Unseen
from referee.logs.position import sorted_position

_TABLE = attrgetter("players", "game", "round", "phase", "begun", "ended", "seats", "to_move", "steps")


class _Consulted(dict[str, str]):
    """Notes the rulings that any rule looks up."""

    def __init__(self, readings: dict[str, str]) -> None:
        super().__init__(readings)
        self.consulted: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.consulted.add(name)
        return super().__getitem__(name)


class OtherReadings:
    """Makes a game's moves under the other readings as well, to find those that change it.

    A table is kept for a reading only from a move that looks its ruling up, and until it is the same again.
    The readings that are still `open` have changed nothing so far.
    """

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        setting.rulings = self._rulings = _Consulted(setting.rulings)
        self.open = {
            name: [reading for reading in ruling.readings if reading != setting.rulings.get(name)]
            for name, ruling in setting.ruleset.rulings.items()
        }
        self._settings: dict[tuple[str, str], Setting] = {}
        self._apart: dict[tuple[str, str], State] = {}
        self._before: State | None = None

    def keep(self, state: State) -> None:
        """Just before a move. What a player looked up in thought is no part of the game."""
        self._rulings.consulted.clear()
        self._before = state.copy()

    def follow(self, state: State, made: list[tuple[int, MoveData]]) -> None:
        """At each decision, and at the end."""
        if self._rulings.consulted:
            self._branch(self._before)
        for key, table in list(self._apart.items()) if self._apart else ():
            if key[0] in self.open and not _follows(table, made):
                del self.open[key[0]]
            if key[0] not in self.open or _is_same(table, state):
                del self._apart[key]

    def depends_on(self, state: State) -> list[str]:
        """The rulings with a reading under which these same moves aren't legal, or end differently."""
        if self.open:
            self._rulings.consulted.clear()
            scores = _scores(state)
            self._branch(state)
            for (name, _reading), table in self._apart.items():
                differs = not _is_same(table, state) and sorted_position(table) != sorted_position(state)
                if differs or _scores(table) != scores:
                    self.open.pop(name, None)
        return [name for name in self._setting.ruleset.rulings if name not in self.open]

    def _branch(self, state: State | None) -> None:
        """A table for each other reading of what was looked up: a copy of this one, or else a new one."""
        for name in self._rulings.consulted & self.open.keys():
            for key in ((name, reading) for reading in self.open[name]):
                if key not in self._settings:
                    self._settings[key] = self._setting.under(dict([key]))
                if key not in self._apart:
                    self._apart[key] = table = state.copy() if state else State(self._settings[key])
                    table.setting = self._settings[key]
        self._rulings.consulted.clear()


def _follows(table: State, made: list[tuple[int, MoveData]]) -> bool:
    """Makes the last move, if it is legal on this table too. With none yet, it sets the table."""
    try:
        if not made:
            table.set_out()
            flow.settle(table)
            return True
        round_, (seat, kind, values) = made[-1]
        offer = judge.find_offer(table, seat, kind, values)
        if not offer or round_ != table.round or judge.judge(table, seat, offer, values):
            return False
        random_moves.make(table, seat, offer, values)
    except (RulesetError, Unseen):
        return False
    return True


def _is_same(one: State, other: State) -> bool:
    """Whether play must go on alike. What is owed may be about either of two like pieces."""
    with suppress(Unseen):
        return not (one.owed or other.owed or one.has_unknowns) and _TABLE(one) == _TABLE(other)
    return False


def _scores(state: State) -> object:
    state = state.copy()
    try:
        scores = scoring.scores(state)
        winners = scoring.result(state, scores).winners if state.ended is not None else []
    except (RulesetError, Unseen):
        return None
    return [score and score.total for score in scores], winners
