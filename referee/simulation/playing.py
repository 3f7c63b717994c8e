"""One simulated game. It follows from the plan and its own number, wherever and whenever it is played."""

from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from referee.engine import flow, judge, scoring
from referee.engine.state import Setting, State, Values
from referee.errors import RulesetError
from referee.i18n import ENGLISH, _, speaking
from referee.logs.transcript import transcript
from referee.model.ruleset import MoveKind
from referee.model.values import Unseen
from referee.notation.write import Writer
from referee.replay.compare import write_position
from referee.simulation import moves
from referee.simulation.firings import Tally
from referee.simulation.lookahead import lookahead_choice
from referee.simulation.moves import Choice
from referee.simulation.plan import Plan, PlayerKind
from referee.words import problems as stops

FINISHED, CAPPED, DEAD_END, ERROR = "finished", "capped", "dead-end", "error"


@dataclass
class Played:
    """`ending` is the rule that ended the game. Only a finished game has `scores` and `winners`, by seat."""

    number: int
    status: str = CAPPED
    ending: str | None = None
    problem: str | None = None
    rounds: int = 0
    moves: int = 0
    scores: list[int | None] = field(default_factory=list)
    winners: list[int] = field(default_factory=list)
    fired: dict[str, int] = field(default_factory=dict)
    depends_on: list[str] = field(default_factory=list)
    log: str | None = None


class _Made(NamedTuple):
    round: int
    seat: int
    kind: MoveKind
    values: Values


class _Rulings(dict[str, str]):
    """Notes the rulings that any rule looks up. No other can have mattered, so no other is tried."""

    def __init__(self, readings: dict[str, str]) -> None:
        super().__init__(readings)
        self.consulted: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.consulted.add(name)
        return super().__getitem__(name)


def play_games(plan: Plan, first: int, last: int) -> list[Played]:
    """The job that is handed to an executor."""
    with speaking(plan.language):
        return [_Game(plan, number).play() for number in range(first, last + 1)]


class _Game:
    def __init__(self, plan: Plan, number: int) -> None:
        self.plan = plan
        self.setting = plan.setting()
        self.setting.rulings = self.rulings = _Rulings(self.setting.rulings)
        self.played = Played(number)
        self.made: list[_Made] = []
        # Separate streams, so that how long one player thinks never changes what another does or draws.
        self.chance, self.order, *self.minds = (
            Random(f"{plan.seed} {number} {stream}") for stream in ("chance", "order", *self.setting.names)
        )

    def play(self) -> Played:
        played, state, tally = self.played, State(self.setting), Tally(self.setting.ruleset)
        try:
            state = State.new(self.setting)
            state.watch(tally)
            self._play_out(state, tally)
        except RulesetError as error:
            played.status, played.problem = ERROR, error.message
        except Unseen:
            played.status = ERROR
            played.problem = _("a rule needs a value that the ruleset leaves unknown")
        tally.count()
        played.rounds, played.moves, played.fired = state.round, len(self.made), dict(tally.fired)
        if played.status != ERROR:
            played.depends_on = self._depends_on(state)
        if self.plan.header is not None:
            played.log = self._log()
        return played

    def _play_out(self, state: State, tally: Tally) -> None:
        played = self.played
        flow.settle(state)
        tally.count()
        while state.ended is None:
            if len(self.made) == self.plan.max_moves:
                return
            if problem := self._move(state, tally):
                played.status, played.problem = DEAD_END, problem
                return
        scores = [scoring.score(state, seat) for seat in range(len(state.players))]
        played.winners = scoring.result(state, scores).winners
        played.scores = [score.total if score else None for score in scores]
        played.status, played.ending = FINISHED, state.ended

    def _move(self, state: State, tally: Tally) -> str | None:
        """Makes one move, or says why none can be made."""
        for seat in moves.in_random_order(state, self.order):
            if choice := self._choose(state, seat):
                values = moves.detached(moves.drawn(state, choice, self.chance))
                if foul := judge.judge(state, seat, choice.offer, values):
                    cause = Writer(self.setting).message(foul.message)
                    return _("no legal draw was found: {cause}").format(cause=cause)
                self.made.append(_Made(state.round, seat, choice.offer.kind, values))
                moves.make(state, seat, choice.offer, values)
                tally.count(choice.offer)
                state.remarks.clear()
                return None
        return _("nobody has a legal move {when}: {owed}").format(
            when=stops.when(state), owed=stops.owed_text(state)
        )

    def _choose(self, state: State, seat: int) -> Choice | None:
        if self.plan.kinds[seat] is PlayerKind.LOOKAHEAD:
            return lookahead_choice(state, seat, self.plan.budget, self.minds[seat])
        return moves.random_choice(state, seat, self.minds[seat])

    def _depends_on(self, state: State) -> list[str]:
        """The rulings with a reading under which these same moves aren't legal, or end differently."""
        if not self.rulings.consulted:
            return []
        consulted, outcome = set(self.rulings.consulted), _outcome(state.copy())
        return [
            name
            for name, ruling in self.setting.ruleset.rulings.items()
            if name in consulted
            and any(
                _replayed(self.setting.under({name: reading}), self.made) != outcome
                for reading in ruling.readings
                if reading != self.rulings[name]
            )
        ]

    def _log(self) -> str:
        writer, names = Writer(self.setting, ENGLISH), self.setting.names
        title = f"Simulated game {self.played.number}, seed {self.plan.seed}: {', '.join(self.plan.kinds)}"
        notes = [f"Stand-in: {text}" for text in self.setting.ruleset.stand_ins.values()]
        return transcript(
            {"title": title, "notes": notes} | (self.plan.header or {}),
            ((round_, names[seat], writer.move(kind, values)) for round_, seat, kind, values in self.made),
        )


def _replayed(setting: Setting, made: list[_Made]) -> object:
    try:
        flow.settle(state := State.new(setting))
        for round_, seat, kind, values in made:
            offer = judge.find_offer(state, seat, kind, values)
            if not offer or round_ != state.round or judge.judge(state, seat, offer, values):
                return None
            moves.make(state, seat, offer, values)
    except (RulesetError, Unseen):
        return None
    return _outcome(state)


def _outcome(state: State) -> object:
    """What `dispute` compares: the result, and the position with its unordered lists sorted."""
    position = write_position(state)
    for seat, field_, _holder in state.fields():
        keys = position if seat is None else position["players"].get(state.setting.names[seat], {})
        if not field_.ordered and type(keys.get(field_.name)) is list:
            keys[field_.name] = sorted(keys[field_.name], key=str)
    try:
        scores = [scoring.score(state, seat) for seat in range(len(state.players))]
        winners = scoring.result(state, scores).winners if state.ended is not None else []
    except (RulesetError, Unseen):
        return position
    return position, [score and score.total for score in scores], winners
