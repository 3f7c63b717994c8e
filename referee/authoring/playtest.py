"""A few seeded random games, to find what goes wrong only in play."""

from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from referee import limits
from referee.authoring.samples import player_names, sample_moves
from referee.engine import flow, judge, scoring
from referee.engine.flow import Offer
from referee.engine.machine import Machine
from referee.engine.picture import picture
from referee.engine.state import Move, Setting, State, Values
from referee.errors import Mistake, Place, RulesetError
from referee.i18n import ENGLISH, _
from referee.logs.position import impossible
from referee.logs.transcript import transcript
from referee.model import expressions as ex
from referee.model.ruleset import Ruleset
from referee.model.values import Unseen
from referee.notation.write import Writer
from referee.words import problems as stops

# For each number of players: at least two games, and more while they are short.
FEWEST_GAMES = 2
MOST_GAMES = 40
ENOUGH_MOVES = 400
LONGEST_GAME = 3_000
# In the engine's steps and not in seconds, so that every machine finds the same.
_WORK = 2 * limits.STEPS
_LOOP_POSITIONS = 300

Level = Literal["error", "warning"]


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
    ruleset, found = machine.ruleset, dict[tuple[Place | None, str], Finding]()
    games = finished = 0
    for count in range(ruleset.players[0], ruleset.players[1] + 1):
        moves = work = ended = 0
        for number in range(MOST_GAMES):
            if work > _WORK or (moves > ENOUGH_MOVES and (number >= FEWEST_GAMES or moves > LONGEST_GAME)):
                break
            random = Random(f"{count} {number}")
            trial = _Trial(machine, game, count, _rulings(ruleset, number, random), random)
            trial.run()
            for what, finding in trial.findings.items():
                old = found.setdefault((finding.mistake.place, what), finding)
                if len(finding.log or "") < len(old.log or ""):
                    found[finding.mistake.place, what] = finding
            games, ended = games + 1, ended + trial.finished
            moves, work = moves + len(trial.played), work + trial.work
        finished += ended
    # Random players may dawdle in a game that is known to end.
    findings = [finding for (_place, what), finding in found.items() if what != "long" or not finished]
    return Playtest(findings, games, finished)


def example_moves(machine: Machine) -> dict[str, str]:
    """Each kind of move as it was first made in a random game, or else made up. In the reader's language."""
    ruleset = machine.ruleset
    count = min(max(ruleset.players[0], 3), ruleset.players[1])
    trial = _Trial(machine, ruleset.name, count, {}, Random(0))
    trial.run(ENOUGH_MOVES)
    writer = Writer(Setting(machine, trial.names))
    found = {kind.name: [values] for _round, (_seat, kind, values) in reversed(trial.played)}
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
    """One game. It plays on the engine itself, since the log must also hold the move or draw that failed."""

    def __init__(self, machine: Machine, game: str, count: int, rulings: dict[str, str], random: Random):
        self.machine, self.ruleset, self.random = machine, machine.ruleset, random
        self.game, self.names, self.rulings = game, player_names(count), rulings
        self.played: list[tuple[int, Move]] = []
        self.findings: dict[str, Finding] = {}
        self.finished = False
        self.work = 0
        self.state: State

    def run(self, longest: int = LONGEST_GAME) -> None:
        try:
            self.state = State.new(Setting(self.machine, self.names, None, self.rulings))
            self._play(longest)
        except RulesetError as error:
            self._note("mistake", "error", error.faults[0])
        except Unseen:
            message = _("a random game can't go on: {when}, a rule needs a value that is unknown")
            when = stops.when(self.state) if hasattr(self, "state") else _("at the start")
            self._note("unknown", "warning", Mistake(message.format(when=when), None))

    def _play(self, longest: int) -> None:
        state, looked_at = self.state, -1
        first_seen: dict[str, int] = {}
        self._settle()
        while state.ended is None:
            if state.round != looked_at:
                looked_at = state.round
                self._look()
            # A dawdling game can build up a great deal of state, so only its first part is remembered.
            if len(self.played) < ENOUGH_MOVES:
                first_seen.setdefault(_key(state), len(self.played))
            if len(self.played) >= longest or self.work > _WORK:
                return self._endless(first_seen)
            if not self._step():
                return self._dead_end()
            state.remarks = []
            self._settle()
        scoring.result(state, self._look())
        self.finished = True
        return None

    def _settle(self) -> None:
        state, last = self.state, self.played[-1][0] if self.played else 0
        try:
            flow.settle(state)
        except RulesetError:
            # `check` begins a round only for a move in it, so the log gets one, which is never reached.
            if state.round > last or not self.played:
                made_up = (
                    Move(0, kind, values)
                    for kind in self.ruleset.moves.values()
                    for values in sample_moves(state.setting, kind)
                )
                self.played += [(min(state.round, last + 1), move) for move in islice(made_up, 1)]
            raise
        self._charge()

    def _charge(self) -> None:
        self.work += limits.STEPS - self.state.fuel + 100
        self.state.fuel = limits.STEPS

    def _look(self) -> list[scoring.Score | None]:
        """Does what `show` and `check` would do with the table."""
        state = self.state
        picture(state)
        if (firing := impossible(state)) and firing.broke:
            message = _("play reaches a position that the rule '{name}' says can't exist: {cause}").format(
                name=firing.rule, cause=Writer(state.setting).message(firing.broke)
            )
            self._note("position", "warning", Mistake(message, self.ruleset.rules[firing.rule].place))
        return [scoring.score(state, seat) for seat in range(len(state.players))]

    def _step(self) -> bool:
        """Makes a random move, if anybody can."""
        state, random = self.state, self.random
        offers = [(seat, offer) for seat in flow.movers(state) for offer in flow.offers(state, seat)]
        for seat, offer in random.sample(offers, len(offers)):
            legal = self._legal(seat, offer)
            self._charge()
            for values in random.sample(legal, len(legal)):
                if judge.is_open(offer.kind, values):
                    values = judge.draw(state, seat, offer, values, random)
                self.played.append((state.round, Move(seat, offer.kind, values)))
                if judge.judge(state, seat, offer, values) is None:
                    flow.apply(state, seat, offer, values)
                    self._charge()
                    return True
                self.played.pop()
        for seat, offer in offers:
            if offer.step and offer.step.optional and state.run(offer.step.optional, seat):
                flow.skip(state, seat)
                self.work += 10_000
                return True
        return False

    def _legal(self, seat: int, offer: Offer) -> list[Values]:
        candidates = judge.candidates(self.state, seat, offer)
        try:
            return judge.legal(self.state, seat, offer, candidates)
        except RulesetError:
            # The log ends with the very move that can't be judged.
            for values in candidates:
                self.played.append((self.state.round, Move(seat, offer.kind, values)))
                judge.legal(self.state, seat, offer, [values])
                self.played.pop()
            raise

    def _dead_end(self) -> None:
        state = self.state
        seat = flow.movers(state)[0]
        offers = flow.offers(state, seat)
        message = _(
            "a dead end: {when}, {player} must move but has no legal move ({moves}); "
            "end the game before this, or let the player pass with 'may'"
        ).format(
            when=stops.when(state),
            player=self.names[seat],
            moves=" | ".join(Writer(state.setting).notation(offer.kind) for offer in offers),
        )
        self._note(
            "dead end", "error", Mistake(message, offers[0].kind.place if offers[0].ask else self._phase())
        )

    def _endless(self, first_seen: dict[str, int]) -> None:
        if loop := _closed_loop(self.state):
            entry = min((first_seen[key] for key in loop if key in first_seen), default=len(self.played))
            del self.played[entry:]
            message = _(
                "a loop: after this log the same positions come round again whatever is played, "
                "and the game never ends"
            )
            self._note("loop", "error", Mistake(message, self._phase(self.ruleset.first_phase)))
        else:
            message = _(
                "no random game came to an end, even after {count:,} moves; check that {rules} can apply"
            )
            words = message.format(count=len(self.played), rules=", ".join(self.ruleset.endings))
            if self.ruleset.endings:
                self.findings["long"] = Finding(
                    "warning", Mistake(words, self.ruleset.rules[self.ruleset.endings[0]].place)
                )

    def _phase(self, index: int | None = None) -> Place:
        return self.ruleset.phases[self.state.phase if index is None else index].place

    def _note(self, what: str, level: Level, mistake: Mistake) -> None:
        moves = (
            (round_, self.names[seat], Writer(self.state.setting, ENGLISH).move(kind, values))
            for round_, (seat, kind, values) in self.played
        )
        log = transcript({"game": self.game, "players": self.names, "rulings": self.rulings}, moves)
        self.findings.setdefault(what, Finding(level, mistake, log))


def _key(state: State) -> str:
    """All of a position but the number of its round."""
    steps = [state.steps[seat] for seat in state.to_move]
    return repr((state.phase, state.seats, state.to_move, steps, state.owed, state.game, state.players))


def _closed_loop(state: State) -> set[str] | None:
    """The few positions that play can never leave again, where that is certain."""
    if _reads_round(state.setting.ruleset):
        return None
    seen, waiting = {_key(state)}, [state]
    while waiting:
        state = waiting.pop()
        for seat in flow.movers(state):
            for offer in flow.offers(state, seat):
                for values in judge.legal(state, seat, offer):
                    if judge.is_open(offer.kind, values) or (offer.step and offer.step.optional):
                        return None
                    try:
                        flow.apply(
                            after := state.copy(), seat, _same_offer(state, after, seat, offer), values
                        )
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
