"""One simulated game. It follows from the plan and its own number, wherever and whenever it is played."""

from dataclasses import dataclass, field
from enum import StrEnum
from random import Random

from referee.engine import scoring
from referee.engine.flow import Foul, Offer
from referee.engine.judge import Play
from referee.engine.owing import owing
from referee.engine.state import State
from referee.engine.tally import Tally
from referee.errors import RulesetError
from referee.i18n import _, speaking
from referee.model.values import Unseen
from referee.notation.write import Writer
from referee.simulation import moves
from referee.simulation.lookahead import lookahead_choice
from referee.simulation.plan import Plan, PlayerKind
from referee.simulation.random_game import RandomGame
from referee.simulation.readings import OtherReadings
from referee.words.owing import owed_text, when_text


class End(StrEnum):
    """How a simulated game stopped."""

    FINISHED = "finished"
    CAPPED = "capped"
    DEAD_END = "dead-end"
    ERROR = "error"


@dataclass
class Played:
    """`ending` is the rule that ended the game. Only a finished game has `scores` and `winners`, by seat."""

    number: int
    status: End = End.CAPPED
    ending: str | None = None
    problem: str | None = None
    rounds: int = 0
    moves: int = 0
    scores: list[int | None] = field(default_factory=list)
    winners: list[int] = field(default_factory=list)
    fired: dict[str, int] = field(default_factory=dict)
    depends_on: list[str] = field(default_factory=list)
    log: str | None = None


def play_games(plan: Plan, first: int, last: int) -> list[Played]:
    """The job that is handed to an executor."""
    with speaking(plan.language):
        return [_Game(plan, number).play() for number in range(first, last + 1)]


class _Game:
    def __init__(self, plan: Plan, number: int) -> None:
        self.plan = plan
        self.setting = plan.setting()
        self.readings, self.tally = OtherReadings(self.setting), Tally()
        self.played = Played(number)
        # Separate streams, so that how long one player thinks never changes what another does or draws.
        chance, self.order, *self.minds = (
            Random(f"{plan.seed} {number} {stream}") for stream in ("chance", "order", *self.setting.names)
        )
        self.game = RandomGame(self.setting, chance, self.tally)

    def play(self) -> Played:
        played, game, tally = self.played, self.game, self.tally
        try:
            self._play_out()
        except RulesetError as error:
            played.status, played.problem = End.ERROR, error.message
        except Unseen:
            played.status = End.ERROR
            played.problem = _("a rule needs a value that the ruleset leaves unknown")
        tally.count()
        played.rounds, played.moves, played.fired = game.state.round, len(game.made), dict(tally.fired)
        if played.status is not End.ERROR:
            played.depends_on = self.readings.depends_on(game.state)
        if self.plan.header is not None:
            played.log = self._log()
        return played

    def _play_out(self) -> None:
        played, game, last = self.played, self.game, None
        for state in game.decisions():
            self._note(last)
            if len(game.made) == self.plan.max_moves:
                return
            choices = (self._choose(state, seat) for seat in moves.in_random_order(state, self.order))
            if (choice := next(filter(None, choices), None)) is None:
                writer, owed = Writer(self.setting), owing(state)
                message = _("nobody has a legal move {when}: {owed}")
                played.problem = message.format(when=when_text(writer, owed), owed=owed_text(writer, owed))
            elif foul := self._make(choice):
                cause = Writer(self.setting).message(foul.message)
                played.problem = _("no legal draw was found: {cause}").format(cause=cause)
            else:
                last = choice[1]
                continue
            played.status = End.DEAD_END
            return
        self._note(last)
        state = game.state
        scores = scoring.scores(state)
        played.winners = scoring.result(state, scores).winners
        played.scores = [score.total if score else None for score in scores]
        played.status, played.ending = End.FINISHED, state.ended

    def _make(self, choice: Play) -> Foul | None:
        self.readings.before_move(self.game.state)
        return self.game.make(*choice)

    def _note(self, offer: Offer | None) -> None:
        """What came of the move that answered the offer, or with none, of setting the table."""
        game = self.game
        if offer and (step := offer.step) and step.rule and not step.guard:
            # A rule that only says who moves has no code, unless it has a `when`.
            self.tally.others.add((step.rule, None))
        self.tally.count(offer.kind.rule if offer and offer.ask else None)
        self.readings.after_move(game.state, *(game.made[-1] if offer else (0, None)))

    def _choose(self, state: State, seat: int) -> Play | None:
        if self.plan.kinds[seat] is PlayerKind.LOOKAHEAD:
            return lookahead_choice(state, seat, self.plan.budget, self.minds[seat])
        return moves.random_choice(state, seat, self.minds[seat])

    def _log(self) -> str:
        title = f"Simulated game {self.played.number}, seed {self.plan.seed}: {', '.join(self.plan.kinds)}"
        notes = [f"Stand-in: {text}" for text in self.setting.ruleset.stand_ins.values()]
        return self.game.log({"title": title, "notes": notes} | (self.plan.header or {}))
