"""The rulings that a simulated game hung on."""

from referee.engine import flow, judge, scoring
from referee.engine.state import MoveData, Setting, State
from referee.errors import RulesetError
from referee.logs.write_position import sorted_position
from referee.model.values import Unseen
from referee.simulation import moves


class Consulted(dict[str, str]):
    """Notes the rulings that any rule looks up. No other can have mattered, so no other is tried."""

    def __init__(self, readings: dict[str, str]) -> None:
        super().__init__(readings)
        self.consulted: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.consulted.add(name)
        return super().__getitem__(name)


def depends_on(state: State, made: list[tuple[int, MoveData]], rulings: Consulted) -> list[str]:
    """The rulings with a reading under which these same moves aren't legal, or end differently."""
    if not rulings.consulted:
        return []
    consulted, outcome = set(rulings.consulted), _outcome(state.copy())
    return [
        name
        for name, ruling in state.setting.ruleset.rulings.items()
        if name in consulted
        and any(
            _replayed(state.setting.under({name: reading}), made) != outcome
            for reading in ruling.readings
            if reading != rulings[name]
        )
    ]


def _replayed(setting: Setting, made: list[tuple[int, MoveData]]) -> object:
    try:
        flow.settle(state := State.new(setting))
        for round_, (seat, kind, values) in made:
            offer = judge.find_offer(state, seat, kind, values)
            if not offer or round_ != state.round or judge.judge(state, seat, offer, values):
                return None
            moves.make(state, seat, offer, values)
    except (RulesetError, Unseen):
        return None
    return _outcome(state)


def _outcome(state: State) -> object:
    """What `dispute` compares: the result, and the position with its unordered lists sorted."""
    position = sorted_position(state)
    try:
        scores = scoring.scores(state)
        winners = scoring.result(state, scores).winners if state.ended is not None else []
    except (RulesetError, Unseen):
        return position
    return position, [score and score.total for score in scores], winners
