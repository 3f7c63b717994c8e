"""A few seeded random games, to find what goes wrong only in play."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, StrEnum, auto
from itertools import islice, zip_longest
from random import Random
from typing import NamedTuple

from referee.authoring.order import find_order_dependence
from referee.engine import flow, judge, scoring
from referee.engine.forms import sample_moves
from referee.engine.machine import Machine
from referee.engine.picture import picture
from referee.engine.scoring import Score
from referee.engine.state import Setting, State, player_names
from referee.engine.table import MoveData, table_key
from referee.errors import Mistake, Place, RulesetError, Unreadable
from referee.explain.words.owed import phase_and_round_text
from referee.i18n import ENGLISH, _
from referee.language.model import expressions as ex
from referee.language.model.ruleset import Ruleset
from referee.language.model.values import Unknown, Unseen
from referee.logs import impossible
from referee.logs.edit import NewEntry
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.read import parse_log
from referee.logs.resolve import resolve_log
from referee.logs.write import format_log
from referee.replay.outcome import play
from referee.replay.problems import ImpossiblePosition, UnreadableInput, Verdict
from referee.replay.random_game import WORK_LIMIT, RandomGame

# For each number of players: at least two games, and more while they are short.
_FEWEST_GAMES = 2
_MOST_GAMES = 40
_ENOUGH_MOVES = 400
_LONGEST_GAME = 3_000
# The work budget, in steps of rule execution, which all the numbers of players share.
_ALL_WORK = 35_000_000
_LOOP_POSITIONS = 300
_LAST_MOVES_TRIED = 60


class Level(StrEnum):
    ERROR = auto()
    WARNING = auto()


class _Symptom(Enum):
    """What went wrong in a game. Each is reported once for a place."""

    MISTAKE = auto()
    UNKNOWN = auto()
    IMPOSSIBLE = auto()
    DEAD_END = auto()
    LOOP = auto()
    LONG = auto()
    ORDER = auto()


_WARNINGS = (_Symptom.UNKNOWN, _Symptom.IMPOSSIBLE, _Symptom.ORDER)


class Finding(NamedTuple):
    """An error or a warning. If it was found in play, `log` is the text of a log that leads to it.

    `command` is what runs into it on that log: `check`, or where no verdict would, `show`.
    """

    level: Level
    mistake: Mistake
    log: str | None = None
    command: str = "check"


class LintReport(NamedTuple):
    """What was found, how many random `games` were played, and how many of those were `finished`."""

    findings: list[Finding]
    games: int = 0
    finished: int = 0

    def count_of(self, level: Level) -> int:
        return sum(finding.level == level for finding in self.findings)


def playtest(machine: Machine, game: str) -> LintReport:
    """Plays random games, and gives each finding once, with its shortest log.

    `game` is what those logs call the ruleset.
    """
    ruleset, found = machine.ruleset, dict[tuple[Place | None, _Symptom], Finding]()
    games = finished = 0
    budget = min(WORK_LIMIT, _ALL_WORK // len(ruleset.player_counts))
    for count in ruleset.player_counts:
        moves = work = 0
        for number in range(_MOST_GAMES):
            enough = moves > (_ENOUGH_MOVES if number >= _FEWEST_GAMES else _LONGEST_GAME)
            if enough or work > budget:
                break
            random, names = Random(f"{count} {number}"), player_names(count)
            rulings = _pick_readings(ruleset, number, random)
            header = {"game": game, "players": names, "rulings": rulings}
            try:
                trial = _Trial(Setting(machine, names, None, rulings), random, header)
            except RulesetError as error:
                # An option's default can't be worked out, so no game begins.
                findings = {_Symptom.MISTAKE: Finding(Level.ERROR, error.faults[0], format_log(header, ()))}
            else:
                findings = trial.run(budget)
                finished, moves, work = finished + trial.finished, moves + len(trial.made), work + trial.work
            games += 1
            for symptom, finding in findings.items():
                old = found.setdefault((finding.mistake.place, symptom), finding)
                if len(finding.log or "") < len(old.log or ""):
                    found[finding.mistake.place, symptom] = finding
    # If any game finished, the game can end, and the long ones only show that random players are slow.
    kept = [one for (_place, symptom), one in found.items() if symptom is not _Symptom.LONG or not finished]
    return LintReport(kept, games, finished)


def _pick_readings(ruleset: Ruleset, number: int, random: Random) -> dict[str, str]:
    """Picks readings: the defaults in the first game, non-defaults in the second, then any at random."""
    picked = {}
    for name, ruling in ruleset.rulings.items() if number else ():
        reading = random.choice([r for r in ruling.readings if number > 1 or r != ruling.default])
        if reading != ruling.default:
            picked[name] = reading
    return picked


class _Trial(RandomGame):
    """One random game, and what went wrong in it."""

    def __init__(self, setting: Setting, random: Random, header: Mapping[str, object]) -> None:
        super().__init__(setting, random)
        self.ruleset, self.header, self.writer = setting.ruleset, header, Writer(setting)
        self.findings: dict[_Symptom, Finding] = {}
        self.finished = False

    def run(self, budget: int) -> dict[_Symptom, Finding]:
        try:
            self._play(budget)
        except RulesetError as error:
            self._report(_Symptom.MISTAKE, error.faults[0], self._logs_with_last_move())
        except Unseen:
            message = _("a random game can't go on: {when}, a rule needs a value that is unknown")
            message = message.format(when=phase_and_round_text(self.writer, self.state))
            self._report(_Symptom.UNKNOWN, Mistake(message, None), self._logs_with_last_move())
        return self.findings

    def _play(self, budget: int) -> None:
        inspected_round, first_seen = -1, dict[str, int]()
        before: State | None = None
        for state in self.decisions():
            self._try_other_order(before)
            if state.round != inspected_round:
                inspected_round = state.round
                self._inspect(state)
            # A long game can build up a great deal of state, so look closely only at its early positions.
            if is_early := (made := len(self.made)) < _ENOUGH_MOVES:
                first_seen.setdefault(table_key(state, any_round=True), made)
            is_wanted = is_early and _Symptom.ORDER not in self.findings and not state.has_unknowns
            before = state.copy() if is_wanted else None
            if made >= _LONGEST_GAME or self.work > budget:
                return self._report_endless(state, first_seen)
            if not self.make_any_move():
                return self._report_dead_end(state)
            # A player may have gone past an optional step with no move.
            before = before if len(self.made) > made else None
        self._try_other_order(before)
        scoring.result(self.state, self._inspect(self.state))
        self.finished = True
        return None

    def _inspect(self, state: State) -> list[Score | None]:
        """Does what `show` and `check` would do with the table."""
        picture(state)
        if broken := impossible.find_broken_rule(state) or impossible.find_unreachable(state):
            message = _("play reaches a position that the rule '{name}' says can't exist: {cause}")
            message = message.format(name=broken.rule, cause=self.writer.message(broken.message))
            place, position = self.ruleset.rules[broken.rule or ""].place, write_position(state)
            logs = self._log_with(NewEntry("fix", position)), self._log_from(position)
            self._report(_Symptom.IMPOSSIBLE, Mistake(message, place), logs)
        return scoring.scores(state)

    def _try_other_order(self, before: State | None) -> None:
        """Reports it if the last move, made on the table `before`, hung on the order of a list."""
        if before and (found := find_order_dependence(before, move := self.made[-1][1], self.state)):
            message = _(
                "the result of a move depends on the order of '{name}', which a log may write in any order. "
                "Make the rules give one result either way, or declare that list 'ordered'"
            ).format(name=found.field.name)
            log = self._log_from(write_position(found.start))
            log += f"  - {self._entry(move)}\n  - {NewEntry('expect', found.expected)}\n"
            self._report(_Symptom.ORDER, Mistake(message, (found.rule or move.kind).place), [log])

    def _report_dead_end(self, state: State) -> None:
        seat = flow.movers(state)[0]
        offers = flow.offers(state, seat)
        moves = " | ".join(self.writer.notation(offer.kind) for offer in offers)
        message = _(
            "a dead end: {when}, {player} must move but has no legal move ({moves}); "
            "end the game before this, or let the player pass with 'may'"
        ).format(when=phase_and_round_text(self.writer, state), player=self.setting.names[seat], moves=moves)
        place = offers[0].kind.place if offers[0].owed_move else state.current_phase.place
        self._report(_Symptom.DEAD_END, Mistake(message, place))

    def _report_endless(self, state: State, first_seen: dict[str, int]) -> None:
        """Reports a game that was cut short: as a loop if that is certain, and otherwise as long."""
        if loop := _closed_loop(state):
            entry = min((first_seen[key] for key in loop if key in first_seen), default=len(self.made))
            del self.made[entry:]
            message = _(
                "a loop: after this log the same positions come round again whatever is played, "
                "and the game never ends"
            )
            place = self.ruleset.phases[self.ruleset.first_phase].place
            self._report(_Symptom.LOOP, Mistake(message, place))
        elif endings := self.ruleset.endings:
            message = _(
                "no random game came to an end, even after {count:,} moves; check that {rules} can apply"
            ).format(count=len(self.made), rules=", ".join(endings))
            place = self.ruleset.rules[endings[0]].place
            self.findings[_Symptom.LONG] = Finding(Level.WARNING, Mistake(message, place))

    def _report(self, symptom: _Symptom, mistake: Mistake, logs: Iterable[str] = ()) -> None:
        """Notes a finding with the first of the `logs` that `check` stops at, or else the game so far."""
        if symptom not in self.findings:
            log = next((log for log in logs if self._is_stopped(log, symptom)), None)
            so_far = None if symptom is _Symptom.ORDER else self.log(self.header)
            level = Level.WARNING if symptom in _WARNINGS else Level.ERROR
            self.findings[symptom] = Finding(level, mistake, log or so_far, "check" if log else "show")

    def _is_stopped(self, log: str, symptom: _Symptom) -> bool:
        """Whether `check` stops at a log for the reason that it is meant to show."""
        try:
            problem = play(resolve_log(parse_log(log.encode(), "lint"), machine=self.setting.machine)).problem
        except Unreadable as error:
            return symptom is _Symptom.MISTAKE and isinstance(error, RulesetError)
        if isinstance(problem, UnreadableInput):
            return isinstance(problem.error, RulesetError) and symptom in (_Symptom.MISTAKE, _Symptom.ORDER)
        if isinstance(problem, ImpossiblePosition):
            return symptom is _Symptom.IMPOSSIBLE
        if symptom is _Symptom.ORDER:
            return problem is not None and problem.verdict in (Verdict.MISMATCH, Verdict.ILLEGAL)
        return symptom is _Symptom.UNKNOWN and problem is not None and problem.verdict == Verdict.UNDETERMINED

    def _entry(self, move: MoveData) -> NewEntry:
        text = Writer(self.setting, ENGLISH).move(move.kind, move.values)
        return NewEntry(self.setting.names[move.seat], text)

    def _log_from(self, position: Mapping[str, object]) -> str:
        return format_log({**self.header, "position": position}, ())

    def _log_with(self, entry: NewEntry) -> str:
        """The game so far, and one more entry in the round that play has reached."""
        last = self.made[-1][0] if self.made else 0
        entries = [NewEntry("round", last + 1)] if self.state.round > last else []
        return self.log(self.header) + "".join(f"  - {one}\n" for one in (*entries, entry))

    def _logs_with_last_move(self) -> Iterator[str]:
        """Logs that may run into what stopped the game: with the move being tried, none, or any other.

        `check` begins a round, or works out a move's choices, only if the log has a move there.
        """
        if self.trying:
            yield self._log_with(self._entry(self.trying))
        yield self.log(self.header)
        kinds = self.ruleset.moves.values()
        forms = [
            [tuple(Unknown(slot.type) for slot in kind.slots), *sample_moves(self.setting, kind)]
            for kind in kinds
        ]
        seats = (flow.movers(self.state) or self.state.seats or [0])[:2]
        moves = (
            MoveData(seat, kind, values)
            for column in zip_longest(*forms)
            for kind, values in zip(kinds, column, strict=True)
            for seat in seats
            if values is not None
        )
        yield from (self._log_with(self._entry(move)) for move in islice(moves, _LAST_MOVES_TRIED))


def _closed_loop(state: State) -> set[str] | None:
    """The keys of a small set of positions that play can never leave, or None if that can't be proved."""
    setting = state.setting
    if _reads_round(setting.ruleset) or setting.machine.any_time or len(state.owed) > _LOOP_POSITIONS:
        return None
    seen, waiting = {table_key(state, any_round=True)}, [state]
    while waiting:
        state = waiting.pop()
        for seat, offer, values in judge.legal_moves(state):
            if judge.is_undrawn(offer.kind, values) or (offer.step and offer.step.optional):
                return None
            try:
                after, index = state.copy(), flow.offers(state, seat).index(offer)
                flow.apply(after, seat, flow.offers(after, seat)[index], values)
                flow.settle(after)
            except RulesetError:
                # A branch that can't be played is a way out of the loop.
                return None
            if after.ended is not None or len(seen) > _LOOP_POSITIONS:
                return None
            if (key := table_key(after, any_round=True)) not in seen:
                seen.add(key)
                waiting.append(after)
    return seen


def _reads_round(ruleset: Ruleset) -> bool:
    """Whether any rule reads `round`. Uses inside messages don't count, as they can't affect play."""
    nodes = ruleset.tree.nodes
    quoted = {node for text in nodes if isinstance(text, ex.Quoted) for node in text.walk()}
    return any(isinstance(node, ex.Name) and node.name == "round" and node not in quoted for node in nodes)
