"""Plays one simulated game, which is fully determined by the plan and the game's number."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from hashlib import blake2b
from random import Random

from referee.engine import flow, random_moves, scoring
from referee.engine.judge import Play
from referee.engine.state import State
from referee.engine.trace import Tally
from referee.errors import RulesetError
from referee.explain.words.owed import owed_text, phase_and_round_text
from referee.i18n import _, use_language
from referee.language.model.values import Unseen
from referee.logs.notation.write import Writer
from referee.replay.random_game import RandomGame
from referee.simulation.lookahead import lookahead_choice
from referee.simulation.novelty import Novelty
from referee.simulation.plan import Plan, PlayerKind
from referee.simulation.readings import OtherReadings, treats_seats_alike

# A 128-bit Lehmer generator. Unlike the standard one, it is very cheap to reseed.
_MULTIPLIER, _MASK = 0xDA942042E4DD58B5, 2**128 - 1
_Occasion = tuple[str, int, int | None, str]
# How many games of a comparison are replayed with the players moved up a seat.
_GAMES_RESEATED = 200


class GameRandom(Random):
    """One game's random numbers, which keep in step between the same game of two rulesets.

    Each occasion (a purpose, round, seat and name) has numbers of its own, so an extra draw shifts no others.
    """

    def __init__(self, seed: int, game: int) -> None:
        self._game = f"{seed} {game}".encode()
        self._blocks: dict[_Occasion, bytes] = {}
        self._occasion: _Occasion = ("", 0, None, "")
        self._state = 0
        self.gauss_next = None

    def at(self, purpose: str, round_: int, seat: int | None, name: str) -> "GameRandom":
        """Switches to the random stream for this purpose, round, seat and name, and returns self."""
        self._occasion, self._state = (purpose, round_, seat, name), 0
        return self

    def random(self) -> float:
        self._state = state = (self._state or int.from_bytes(self.randbytes(16)) | 1) * _MULTIPLIER & _MASK
        return (state >> 75) * 2.0**-53

    def getrandbits(self, count: int, /) -> int:
        if count > 53:
            return self.getrandbits(53) << (count - 53) | self.getrandbits(count - 53)
        return int(self.random() * (1 << count))

    def randbytes(self, n: int) -> bytes:
        """The next `n` bytes of the current stream, in which each block is the hash of the one before."""
        occasion = self._occasion
        last = self._blocks.get(occasion) or self._game + repr(occasion).encode()
        self._blocks[occasion] = block = blake2b(last).digest()
        return block[:n] if n <= len(block) else block + self.randbytes(n - len(block))


class Status(StrEnum):
    """How a simulated game stopped."""

    FINISHED = "finished"
    CAPPED = "capped"
    DEAD_END = "dead-end"
    ERROR = "error"


@dataclass
class GameRecord:
    """What came of one game. `ending` is the rule that ended it.

    Only a finished game has `scores` and `winners`. Both are by player (P1 is 0), and not by seat.
    `seats_differ` is whether it was seen to go otherwise with the players in other seats.
    """

    number: int
    status: Status = Status.CAPPED
    ending: str | None = None
    problem: str | None = None
    rounds: int = 0
    moves: int = 0
    scores: list[int | None] = field(default_factory=list)
    winners: list[int] = field(default_factory=list)
    fired: dict[str, int] = field(default_factory=dict)
    depends_on: list[str] = field(default_factory=list)
    seats_differ: bool = False
    log: str | None = None


class _TimeUp(Exception):
    """The deadline passed in the middle of a game."""


def play_games(plan: Plan, numbers: range, deadline: float | None) -> list[GameRecord]:
    """Plays the games with these numbers, or those that end by the deadline. It is an executor's job."""
    records = []
    with use_language(plan.language), suppress(_TimeUp):
        for number in numbers:
            # The first game is always finished, so that there is something to report.
            records.append(_Game(plan, number, deadline if number > 1 else None).play())
    return records


class _Game:
    """Plays one game, and records what comes of it."""

    def __init__(self, plan: Plan, number: int, deadline: float | None) -> None:
        self.plan, self.deadline = plan, deadline
        self.seating = plan.seating(number)
        self.setting = plan.setting(number)
        self.readings = OtherReadings(self.setting)
        self.record, self.tally, self.random = GameRecord(number), Tally(), GameRandom(plan.seed, number)
        self.game = RandomGame(self.setting, self.random, self.tally)
        self.looks_ahead = [plan.kinds[player] is PlayerKind.LOOKAHEAD for player in self.seating.players]
        draw = self.random.at("patience", 0, None, "").random()
        self.novelties = [Novelty(plan.new, draw) for _seat in plan.kinds]

    def play(self) -> GameRecord:
        record, game = self.record, self.game
        try:
            self._play_out()
        except RulesetError as error:
            record.status, record.problem = Status.ERROR, error.message
        except Unseen:
            record.status = Status.ERROR
            record.problem = _("a rule needs a value that the ruleset leaves unknown")
        self.tally.count()
        record.rounds, record.moves = game.state.round, len(game.made)
        record.fired = dict(Counter(self.tally.fired))
        if record.status is not Status.ERROR:
            record.depends_on = self.readings.depends_on(game.state)
        if self.plan.compared and record.number <= _GAMES_RESEATED:
            record.seats_differ = not treats_seats_alike(game)
        if self.seating.header is not None:
            record.log = self._log()
        return record

    def _play_out(self) -> None:
        game, readings = self.game, self.readings
        for state in game.decisions():
            if self.deadline and time.time() > self.deadline:
                raise _TimeUp
            if readings.undecided:
                readings.after_move(state, game.made)
            if len(game.made) == self.plan.max_moves:
                return
            if (choice := self._choose(state)) is None:
                writer, owed = Writer(self.setting), flow.awaited_moves(state)
                message = _("nobody has a legal move {when}: {owed}")
                self._dead_end(
                    message.format(when=phase_and_round_text(writer, owed), owed=owed_text(writer, owed))
                )
                return
            seat, offer, values = choice
            if offer.kind.random_slots:
                self.random.at("chance", state.round, seat, offer.kind.name)
            if readings.undecided:
                readings.before_move(state)
            if foul := game.make(seat, offer, values):
                cause = Writer(self.setting).message(foul.message)
                self._dead_end(_("no legal draw was found: {cause}").format(cause=cause))
                return
        readings.after_move(game.state, game.made)
        self._finish(game.state)

    def _choose(self, state: State) -> Play | None:
        seats, phase = flow.movers(state), state.current_phase.name
        if len(seats) > 1:
            seats = random_moves.in_random_order(state, self.random.at("order", state.round, None, phase))
        for seat in seats:
            if choice := self._choose_for(state, seat, phase):
                if self.plan.new.things:
                    self.novelties[seat].note(choice)
                return choice
        return None

    def _choose_for(self, state: State, seat: int, phase: str) -> Play | None:
        novelty, at = self.novelties[seat], self.random.at
        if self.looks_ahead[seat]:
            # Lookahead needs many random numbers, and the standard generator produces them faster.
            random = Random(at("choice", state.round, seat, phase).random())
            return lookahead_choice(state, seat, self.plan.budget, random, novelty)
        new = novelty.untried and novelty.random_choice(state, seat, at("novelty", state.round, seat, phase))
        return new or random_moves.random_choice(state, seat, at("choice", state.round, seat, phase))

    def _dead_end(self, problem: str) -> None:
        self.record.status, self.record.problem = Status.DEAD_END, problem

    def _finish(self, state: State) -> None:
        record, scores, players = self.record, scoring.scores(state), self.seating.players
        record.winners = sorted(players[seat] for seat in scoring.result(state, scores).winners)
        totals = {player: score and score.total for player, score in zip(players, scores, strict=True)}
        record.scores = [totals[player] for player in sorted(totals)]
        record.status, record.ending = Status.FINISHED, state.ended

    def _log(self) -> str:
        kinds = ", ".join(self.plan.kinds[player] for player in self.seating.players)
        title = f"Simulated game {self.record.number}, seed {self.plan.seed}: {kinds}"
        notes = [f"Stand-in: {text}" for text in self.setting.ruleset.stand_ins.values()]
        return self.game.log({"title": title, "notes": notes} | (self.seating.header or {}))
