"""A few seeded random games, to find what goes wrong only in play."""

from enum import Enum, StrEnum, auto
from itertools import islice
from random import Random
from typing import NamedTuple

from referee.authoring.metered import MeteredGame
from referee.engine import flow, forms, judge, scoring
from referee.engine.forms import sample_moves
from referee.engine.machine import Machine
from referee.engine.picture import picture
from referee.engine.scoring import Score
from referee.engine.state import Setting, State, player_names
from referee.engine.table import MoveData, Offer, Values
from referee.errors import Mistake, Place, RulesetError
from referee.explain.words.owed import when_text
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model.ruleset import Ruleset
from referee.language.model.values import Unseen
from referee.logs import impossible
from referee.logs.notation.write import Writer
from referee.logs.write import transcript

# For each number of players: at least two games, and more while they are short.
FEWEST_GAMES = 2
MOST_GAMES = 40
ENOUGH_MOVES = 400
LONGEST_GAME = 3_000
# In the engine's steps and not in seconds, so that every machine finds the same.
_WORK = 7_000_000
_ALL_WORK = 35_000_000
# How often a move that can be made at any time is, since most end the game.
_ANY_TIME = 0.02
_LOOP_POSITIONS = 300


class Level(StrEnum):
    ERROR = auto()
    WARNING = auto()


class Symptom(Enum):
    """What went wrong in a game. Each is told once for a place."""

    MISTAKE = auto()
    UNKNOWN = auto()
    IMPOSSIBLE = auto()
    DEAD_END = auto()
    LOOP = auto()
    LONG = auto()


class Finding(NamedTuple):
    """`log` is the text of a log that leads to it, where it was found in play."""

    level: Level
    mistake: Mistake
    log: str | None = None


class Playtest(NamedTuple):
    findings: list[Finding]
    games: int
    finished: int


def playtest(machine: Machine, game: str) -> Playtest:
    """`game` is what a log calls the ruleset. Each problem is told once, with its shortest log."""
    ruleset, found = machine.ruleset, dict[tuple[Place | None, Symptom], Finding]()
    games = finished = 0
    budget = min(_WORK, _ALL_WORK // len(ruleset.player_counts))
    for count in ruleset.player_counts:
        moves = work = ended = 0
        for number in range(MOST_GAMES):
            if work > budget or (moves > ENOUGH_MOVES and (number >= FEWEST_GAMES or moves > LONGEST_GAME)):
                break
            random = Random(f"{count} {number}")
            trial = _Trial(machine, game, count, _rulings(ruleset, number, random), random)
            trial.run(budget)
            for what, finding in trial.findings.items():
                old = found.setdefault((finding.mistake.place, what), finding)
                if len(finding.log or "") < len(old.log or ""):
                    found[finding.mistake.place, what] = finding
            games, ended = games + 1, ended + trial.finished
            moves, work = moves + len(trial.made), work + trial.work
        finished += ended
    # Random players may dawdle in a game that is known to end.
    findings = [
        finding for (_place, what), finding in found.items() if what is not Symptom.LONG or not finished
    ]
    return Playtest(findings, games, finished)


def example_moves(machine: Machine) -> dict[str, str]:
    """Each kind of move as it was first made in a random game, or else made up. In the reader's language."""
    ruleset = machine.ruleset
    count = min(ruleset.player_counts, key=lambda count: abs(count - 3))
    trial = _Trial(machine, ruleset.name, count, {}, Random(0))
    trial.run(_WORK, ENOUGH_MOVES)
    writer = Writer(Setting(machine, trial.names))
    found = {kind.name: [values] for _round, (_seat, kind, values) in reversed(trial.made)}
    return {
        name: writer.move(kind, values)
        for name, kind in ruleset.moves.items()
        for values in (found.get(name) or sample_moves(writer.setting, kind))[:1]
    }


def _rulings(ruleset: Ruleset, number: int, random: Random) -> dict[str, str]:
    """The first game is played as usual, the second by other readings, and the rest by any."""
    picked = {}
    for name, ruling in ruleset.rulings.items() if number else ():
        reading = random.choice([r for r in ruling.readings if number > 1 or r != ruling.default])
        if reading != ruling.default:
            picked[name] = reading
    return picked


class _Trial:
    """One game, in which each kind of move is as likely as any other, so that rare ones are tried too."""

    def __init__(self, machine: Machine, name: str, count: int, rulings: dict[str, str], random: Random):
        self.machine, self.ruleset, self.random = machine, machine.ruleset, random
        self.names, self.rulings = player_names(count), rulings
        self.header = {"game": name, "players": self.names, "rulings": rulings}
        self.findings: dict[Symptom, Finding] = {}
        self.finished = False
        self.game: MeteredGame | None = None

    @property
    def made(self) -> list[tuple[int, MoveData]]:
        return self.game.made if self.game else []

    @property
    def work(self) -> int:
        return self.game.work if self.game else 0

    def run(self, budget: int, longest: int = LONGEST_GAME) -> None:
        try:
            self.game = MeteredGame(Setting(self.machine, self.names, None, self.rulings), self.random)
            self._play(self.game, budget, longest)
        except RulesetError as error:
            if self.game:
                _add_failing_move(self.game)
            self._note(Symptom.MISTAKE, Level.ERROR, error.faults[0])
        except Unseen:
            # Setting the table blames the ruleset for an unknown value, so play has begun.
            assert self.game
            if self.game.trying:
                _add_failing_move(self.game)
            message = _("a random game can't go on: {when}, a rule needs a value that is unknown")
            when = when_text(Writer(self.game.setting), self.game.state)
            self._note(Symptom.UNKNOWN, Level.WARNING, Mistake(message.format(when=when), None))

    def _play(self, game: MeteredGame, budget: int, longest: int) -> None:
        looked_at, first_seen = -1, dict[str, int]()
        for state in game.decisions():
            if state.round != looked_at:
                looked_at = state.round
                self._look(state)
            # A dawdling game can build up a great deal of state, so only its first part is remembered.
            if len(game.made) < ENOUGH_MOVES:
                first_seen.setdefault(_key(state), len(game.made))
            if len(game.made) >= longest or game.work > budget:
                return self._endless(state, first_seen)
            if not self._move(game):
                return self._dead_end(state)
        scoring.result(game.state, self._look(game.state))
        self.finished = True
        return None

    def _look(self, state: State) -> list[Score | None]:
        """Does what `show` and `check` would do with the table."""
        picture(state)
        if objection := impossible.broken_rule(state):
            message = _("play reaches a position that the rule '{name}' says can't exist: {cause}").format(
                name=objection.rule, cause=Writer(state.setting).message(objection.message)
            )
            self._note(
                Symptom.IMPOSSIBLE,
                Level.WARNING,
                Mistake(message, self.ruleset.rules[objection.rule or ""].place),
            )
        return scoring.scores(state)

    def _move(self, game: MeteredGame) -> bool:
        """Makes a random move, if anybody can."""
        state, random = game.state, self.random
        offers = [(seat, offer) for seat in flow.movers(state) for offer in flow.offers(state, seat)]
        tried = random.sample(offers, len(offers))
        if self.machine.any_time and random.random() < _ANY_TIME:
            seat = random.choice(state.seats)
            tried.insert(0, (seat, random.choice(flow.any_time_offers(state, seat))))
        for seat, offer in tried:
            legal = _legal(game, seat, offer)
            game.count_work()
            if any(game.make(seat, offer, values) is None for values in random.sample(legal, len(legal))):
                return True
        for seat, offer in offers:
            if offer.step and offer.step.optional and state.run(offer.step.optional, seat):
                flow.skip(state, seat)
                game.work += _WORK // 1_000
                return True
        return False

    def _dead_end(self, state: State) -> None:
        seat = flow.movers(state)[0]
        offers = flow.offers(state, seat)
        message = _(
            "a dead end: {when}, {player} must move but has no legal move ({moves}); "
            "end the game before this, or let the player pass with 'may'"
        ).format(
            when=when_text(Writer(state.setting), state),
            player=self.names[seat],
            moves=" | ".join(Writer(state.setting).notation(offer.kind) for offer in offers),
        )
        self._note(
            Symptom.DEAD_END,
            Level.ERROR,
            Mistake(message, offers[0].kind.place if offers[0].ask else state.current.place),
        )

    def _endless(self, state: State, first_seen: dict[str, int]) -> None:
        if loop := _closed_loop(state):
            entry = min((first_seen[key] for key in loop if key in first_seen), default=len(self.made))
            del self.made[entry:]
            message = _(
                "a loop: after this log the same positions come round again whatever is played, "
                "and the game never ends"
            )
            self._note(
                Symptom.LOOP,
                Level.ERROR,
                Mistake(message, self.ruleset.phases[self.ruleset.first_phase].place),
            )
        else:
            message = _(
                "no random game came to an end, even after {count:,} moves; check that {rules} can apply"
            )
            words = message.format(count=len(self.made), rules=", ".join(self.ruleset.endings))
            if self.ruleset.endings:
                self.findings[Symptom.LONG] = Finding(
                    Level.WARNING, Mistake(words, self.ruleset.rules[self.ruleset.endings[0]].place)
                )

    def _note(self, what: Symptom, level: Level, mistake: Mistake) -> None:
        log = self.game.log(self.header) if self.game else transcript(self.header, ())
        self.findings.setdefault(what, Finding(level, mistake, log))


def _legal(game: MeteredGame, seat: int, offer: Offer) -> list[Values]:
    candidates = forms.candidates(game.state, seat, offer)
    try:
        return judge.legal(game.state, seat, offer, candidates)
    except RulesetError:
        # The log is to end with the very move that can't be judged.
        for values in candidates:
            game.trying = MoveData(seat, offer.kind, values)
            judge.legal(game.state, seat, offer, [values])
        game.trying = None
        raise


def _add_failing_move(game: MeteredGame) -> None:
    """Ends the game's log with a move that leads `check` to the mistake."""
    state, last = game.state, game.made[-1][0] if game.made else 0
    if game.trying:
        game.made.append((state.round, game.trying))
    elif game.settling and (state.round > last or not game.made):
        # `check` begins a round only for a move in it, so the log gets one, which is never reached.
        kinds = game.setting.ruleset.moves.values()
        made_up = (MoveData(0, kind, values) for kind in kinds for values in sample_moves(game.setting, kind))
        game.made += [(min(state.round, last + 1), move) for move in islice(made_up, 1)]


def _key(state: State) -> str:
    """All of a position but the number of its round."""
    steps = [state.steps[seat] for seat in state.to_move]
    return repr((state.phase, state.seats, state.to_move, steps, state.owed, state.game, state.players))


def _closed_loop(state: State) -> set[str] | None:
    """The few positions that play can never leave again, where that is certain."""
    if (
        _reads_round(state.setting.ruleset)
        or state.setting.machine.any_time
        or len(state.owed) > _LOOP_POSITIONS
    ):
        return None
    seen, waiting = {_key(state)}, [state]
    while waiting:
        state = waiting.pop()
        for seat, offer, values in judge.legal_moves(state):
            if judge.is_undrawn(offer.kind, values) or (offer.step and offer.step.optional):
                return None
            try:
                flow.apply(after := state.copy(), seat, _same_offer(state, after, seat, offer), values)
                flow.settle(after)
            except RulesetError:
                return None
            if after.ended is not None or len(seen) > _LOOP_POSITIONS:
                return None
            if (key := _key(after)) not in seen:
                seen.add(key)
                waiting.append(after)
    return seen


def _same_offer(state: State, copy: State, seat: int, offer: Offer) -> Offer:
    return flow.offers(copy, seat)[flow.offers(state, seat).index(offer)]


def _reads_round(ruleset: Ruleset) -> bool:
    """Whether play can go differently in a later round. A message may name the round and change nothing."""
    nodes = ruleset.tree.nodes
    told = {node for text in nodes if isinstance(text, ex.Quoted) for node in text.walk()}
    return any(isinstance(node, ex.Name) and node.name == "round" and node not in told for node in nodes)
