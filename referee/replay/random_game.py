"""The one loop that plays a game out by itself, and examples of moves taken from such a game."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from random import Random
from typing import Any

from referee.engine import flow, forms, judge
from referee.engine.flow import STEPS_PER_OWED_MOVE
from referee.engine.machine import Machine
from referee.engine.random_moves import copy_values, with_draws
from referee.engine.state import Setting, State, player_names
from referee.engine.table import Foul, MoveData, Offer, Values
from referee.engine.trace import Tally
from referee.errors import RulesetError
from referee.i18n import ENGLISH
from referee.language.model.values import Unseen
from referee.limits import STEPS
from referee.logs.notation.write import Writer
from referee.logs.write import format_log

# Work is counted in the rules' steps and not in seconds, so that every machine plays the same games.
WORK_LIMIT = 7_000_000
_WORK_PER_CALL = 70
_WORK_PER_SKIP = 7_000
# Moves that can be made at any time are made seldom, since most end the game.
_ANY_TIME_CHANCE = 0.02
_EXAMPLE_GAME_MOVES = 400


class RandomGame:
    """A game whose draws are random. The caller picks each move, or leaves that to `make_any_move`.

    `made` has each move with its round, and `trying` is the move being judged. With a `tally`, it counts
    the rules that fire; without one, it counts the steps taken, in `work`.
    """

    def __init__(self, setting: Setting, chance: Random, tally: Tally | None = None) -> None:
        self.setting, self.chance, self.tally = setting, chance, tally
        self.state = State(setting)
        self.made: list[tuple[int, MoveData]] = []
        self.trying: MoveData | None = None
        self.work = 0
        self._last_offer: Offer | None = None

    def decisions(self) -> Iterator[State]:
        """Sets up the table, and yields it at each decision until the game ends."""
        self.state = state = State.new(self.setting)
        state.tally = self.tally
        while True:
            flow.settle(state)
            if self.tally and (offer := self._last_offer):
                self.tally.count(offer.kind.rule if offer.owed_move else None, offer.step)
            elif self.tally:
                self.tally.count()
            else:
                self._count_work()
            if state.ended is not None:
                return
            state.remarks.clear()
            # Don't count rules that run while the caller is only considering moves.
            state.tally = None
            yield state

    def make(self, seat: int, offer: Offer, values: Values) -> Foul | None:
        """Draws a move's random values and plays it. Returns the foul instead if it is illegal."""
        state, values = self.state, copy_values(with_draws(self.state, (seat, offer, values), self.chance))
        self.trying = move = MoveData(seat, offer.kind, values)
        state.tally = self.tally
        foul = judge.judge(state, seat, offer, values, from_sources=True)
        self.trying = None
        if foul is None:
            self.made.append((state.round, move))
            self._last_offer = offer
            flow.apply(state, seat, offer, values)
            if not self.tally:
                self._count_work()
        return foul

    def make_any_move(self) -> bool:
        """Makes a move if anybody can. Each kind is as likely as any other, so that rare ones are tried."""
        state, random = self.state, self.chance
        offers = [(seat, offer) for seat in flow.movers(state) for offer in flow.offers(state, seat)]
        shuffled = random.sample(offers, len(offers))
        if self.setting.machine.any_time and random.random() < _ANY_TIME_CHANCE:
            seat = random.choice(state.seats)
            shuffled.insert(0, (seat, random.choice(flow.any_time_offers(state, seat))))
        for seat, offer in shuffled:
            legal = self._legal(seat, offer)
            self._count_work()
            if any(self.make(seat, offer, values) is None for values in random.sample(legal, len(legal))):
                return True
        for seat, offer in offers:
            if offer.step and offer.step.optional and state.run(offer.step.optional, seat):
                flow.skip(state, seat)
                self.work += _WORK_PER_SKIP
                return True
        return False

    def _legal(self, seat: int, offer: Offer) -> list[Values]:
        """The legal ways to make a move. On a ruleset's mistake, `trying` is the way that leads to it."""
        candidates = forms.candidates(self.state, seat, offer)
        try:
            return judge.legal_values(self.state, seat, offer, candidates)
        except RulesetError:
            for values in candidates:
                self.trying = MoveData(seat, offer.kind, values)
                judge.legal_values(self.state, seat, offer, [values])
            self.trying = None
            raise

    def _count_work(self) -> None:
        self.work += STEPS - self.state.fuel + _WORK_PER_CALL + STEPS_PER_OWED_MOVE * len(self.state.owed)
        self.state.refuel()

    def log(self, header: Mapping[str, Any]) -> str:
        """The game so far as the text of a log."""
        writer, names = Writer(self.setting, ENGLISH), self.setting.names
        rows = ((round_, names[move.seat], writer.move(move.kind, move.values)) for round_, move in self.made)
        return format_log(header, rows)


def example_moves(machine: Machine) -> dict[str, str]:
    """An example of each kind of move, in the reader's language: from a random game, or else made up."""
    count = min(machine.ruleset.player_counts, key=lambda count: abs(count - 3))
    setting = Setting(machine, player_names(count))
    game, writer = RandomGame(setting, Random(0)), Writer(setting)
    # An example needn't be legal, and it is for `lint` to report a mistake that only play finds.
    with suppress(RulesetError):
        _play_for_examples(game)
    moves = [move for _round, move in game.made] + ([game.trying] if game.trying else [])
    first = {move.kind.name: [move.values] for move in reversed(moves)}
    return {
        name: writer.move(kind, values)
        for name, kind in machine.ruleset.moves.items()
        for values in (first.get(name) or forms.sample_moves(setting, kind))[:1]
    }


def _play_for_examples(game: RandomGame) -> None:
    """Plays the start of a game, as far as it goes without an unknown value."""
    with suppress(Unseen):
        for _state in game.decisions():
            if len(game.made) >= _EXAMPLE_GAME_MOVES or game.work > WORK_LIMIT or not game.make_any_move():
                break
