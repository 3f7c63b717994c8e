"""Many games summed up and compared, as plain data: what `simulate --json` prints."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum
from math import comb, sqrt
from statistics import median
from typing import Any, NamedTuple

from referee.explain.report import JsonObject
from referee.language.model.ruleset import Teams
from referee.language.model.terms import Topic
from referee.logs.notation.vocabulary import translate
from referee.simulation import statistics
from referee.simulation.plan import Plan, PlayerKind, changed_options
from referee.simulation.playing import GameRecord, Status
from referee.simulation.statistics import PairedDifference, Pairs, Sample

_PROBLEMS_LISTED = 20
DIGITS = 4
# The smallest difference that matters, as a fraction of all games, of game length, or of the score range.
MATTERS = 0.05
# The smallest lead that matters: one player is MATTERS above an even share, and another as far below.
LEAD_MATTERS = 2 * MATTERS
# After how many pairs of games a comparison with no set number asks whether its answer is clear.
LOOKS = (25, 50, 100, 200, 400, 800, 1600, 3200)


class Stop(StrEnum):
    """Why play stopped: all the games asked for were played, the answer was clear, or the time was up."""

    COUNT = "count"
    CLEAR = "clear"
    TIME = "time"


# Each chance to stop is a chance of a false alarm. The looks share half of the risk, and the end has half.
_RISK_DIVIDED_BY = {Stop.COUNT: 1, Stop.CLEAR: 2 * len(LOOKS), Stop.TIME: 2}


@dataclass
class Simulation:
    """The result of `referee.simulate`. docs/code/api.md describes each attribute."""

    game: str
    games: int
    stopped: str
    seed: int
    max_moves: int
    budget: int | None
    options: dict[str, Any]
    stand_ins: dict[str, str]
    finished: int
    capped: int
    failed: int
    problems: list[JsonObject]
    seats: list[JsonObject]
    no_winner: JsonObject
    shared_wins: int
    rounds: JsonObject | None
    moves: JsonObject | None
    endings: dict[str, int]
    rules: dict[str, JsonObject]
    rulings: dict[str, JsonObject]
    vs: "Simulation | None" = None
    seats_alike: bool = False
    differences: list[JsonObject] = field(default_factory=list)
    by_seat: list[JsonObject] = field(default_factory=list)
    leads: list[JsonObject] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        data = {item.name: getattr(self, item.name) for item in fields(self)}
        return data | {"vs": self.vs.as_dict() if self.vs else None}


class Totals:
    """Adds up the games of one plan. It keeps only counts, so a million need no more room than ten."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.setting = plan.setting()
        self.statuses: Counter[str] = Counter()
        # The games that each set of players won, and each set of seats.
        self.winners: Counter[tuple[int, ...]] = Counter()
        self.winning_seats: Counter[tuple[int, ...]] = Counter()
        self.scores: list[Counter[int]] = [Counter() for _kind in plan.kinds]
        self.rounds: Counter[int] = Counter()
        self.moves: Counter[int] = Counter()
        self.endings: Counter[str] = Counter()
        self.times_fired: Counter[str] = Counter()
        self.games_fired: Counter[str] = Counter()
        self.mattered: Counter[str] = Counter()
        self.problems: dict[str, JsonObject] = {}

    def add(self, game: GameRecord) -> None:
        self.statuses[game.status] += 1
        self.winners[tuple(game.winners)] += 1
        self.winning_seats[self.plan.seating(game.number).seats_of(game.winners)] += 1
        self.times_fired.update(game.fired)
        self.games_fired.update(game.fired.keys())
        self.mattered.update(game.depends_on)
        if game.problem and (game.problem in self.problems or len(self.problems) < _PROBLEMS_LISTED):
            first = JsonObject(
                status=game.status.value, message=game.problem, games=0, first_game=game.number
            )
            self.problems.setdefault(game.problem, first)["games"] += 1
        if game.status != Status.FINISHED:
            return
        self.endings[game.ending or ""] += 1
        self.rounds[game.rounds] += 1
        self.moves[game.moves] += 1
        for player, score in enumerate(game.scores):
            if score is not None:
                self.scores[player][score] += 1

    def summary(self, stop: Stop) -> Simulation:
        plan, setting, ruleset = self.plan, self.setting, self.setting.ruleset
        games, finished = self.statuses.total(), self.statuses[Status.FINISHED]
        return Simulation(
            game=ruleset.name,
            games=games,
            stopped=stop.value,
            seed=plan.seed,
            max_moves=plan.max_moves,
            budget=plan.budget if PlayerKind.LOOKAHEAD in plan.kinds else None,
            options=changed_options(setting),
            stand_ins={name: translate(ruleset, text) for name, text in ruleset.stand_ins.items()},
            finished=finished,
            capped=self.statuses[Status.CAPPED],
            failed=self.statuses[Status.DEAD_END] + self.statuses[Status.ERROR],
            problems=list(self.problems.values()),
            seats=[
                JsonObject(
                    player=name,
                    kind=kind.value,
                    wins=self._share(_games_won(self.winners, player)),
                    out=finished - scores.total(),
                    scores=_spread(scores),
                )
                for player, (name, kind, scores) in enumerate(
                    zip(plan.names, plan.kinds, self.scores, strict=True)
                )
            ],
            no_winner=self._share(self.winners[()] - (games - finished)),
            shared_wins=sum(won for those, won in self.winners.items() if len(those) > 1),
            rounds=_spread(self.rounds),
            moves=_spread(self.moves),
            endings=dict.fromkeys(ruleset.endings, 0) | self.endings,
            rules={
                name: JsonObject(games=self.games_fired[name], times=self.times_fired[name])
                for name, rule in ruleset.rules.items()
                # Rules about positions run only on a typed-in position, so omit them unless they fired.
                if rule.home.topic is not Topic.POSITIONS or self.games_fired[name]
            },
            rulings={
                name: JsonObject(reading=reading, mattered=self._share(self.mattered[name]))
                for name, reading in setting.rulings.items()
            },
            by_seat=[
                JsonObject(seat=seat + 1, wins=self._share(_games_won(self.winning_seats, seat)))
                for seat in range(len(plan.kinds))
                if plan.rotates
            ],
            leads=_leads(plan, self.winners, self.winning_seats),
        )

    def _share(self, count: int) -> JsonObject:
        estimate = statistics.share(count, self.statuses.total(), statistics.z_score())
        value, low, high = (round(x, DIGITS) for x in estimate)
        return JsonObject(games=count, share=value, low=low, high=high)


def _games_won(winners: Counter[tuple[int, ...]], one: int) -> int:
    return sum(games for those, games in winners.items() if one in those)


def _spread(counts: Counter[int]) -> JsonObject | None:
    """The mean, range and counts of some numbers."""
    if not counts:
        return None
    sample = Sample.of(counts)
    return JsonObject(
        mean=round(sample.mean, DIGITS),
        sd=round(sqrt(sample.variance), DIGITS),
        min=min(counts),
        median=float(median(counts.elements())),
        max=max(counts),
        counts=[[value, counts[value]] for value in sorted(counts)],
    )


class Measure(StrEnum):
    """What two rulesets, or two players, are compared by."""

    WINS = "wins"
    SEAT_WINS = "seat_wins"
    NO_WINNER = "no_winner"
    CAPPED = "capped"
    FAILED = "failed"
    ENDING = "ending"
    ROUNDS = "rounds"
    MOVES = "moves"
    SCORE = "score"


# The measures that are means. All the others are shares of the games.
MEANS = (Measure.ROUNDS, Measure.MOVES, Measure.SCORE)
# A measure, and the player, seat or rule that it applies to.
_Row = tuple[Measure, str | None]


class _Result(NamedTuple):
    """The parts of a game's record that are compared."""

    status: Status
    ending: str | None
    rounds: int
    moves: int
    scores: tuple[int | None, ...]
    winners: tuple[int, ...]
    winning_seats: tuple[int, ...]


class Comparison:
    """Finds the differences beyond noise between two plans, by pairing games with the same number.

    Add each game of the first plan before that of the second. With many measures, one could differ by luck,
    so each interval is widened to allow for the number of measures. `seats_alike` is whether rival players
    have the same chances under both plans, so that none can gain on another.
    """

    def __init__(self, one: Plan, other: Plan) -> None:
        self._plans = one, other
        # If the line-ups differ, players and seats can't be paired, so they aren't compared.
        self._names = one.names if one.kinds == other.kinds else []
        self.seats_alike = one.kinds == other.kinds and _are_equal_rivals(one) and _are_equal_rivals(other)
        self._waiting: deque[_Result] = deque()
        # Many results are identical, so share one object between them to save memory.
        self._distinct: dict[_Result, _Result] = {}
        self._pairs: defaultdict[_Row, Pairs] = defaultdict(Counter)
        self._endings: Counter[tuple[str | None, str | None]] = Counter()

    def add(self, index: int, game: GameRecord) -> None:
        self.seats_alike &= not game.seats_differ
        seats = self._plans[index].seating(game.number).seats_of(game.winners)
        result = _Result(
            game.status, game.ending, game.rounds, game.moves, (*game.scores,), (*game.winners,), seats
        )
        if not index:
            self._waiting.append(self._distinct.setdefault(result, result))
            return
        first = self._waiting.popleft()
        self._endings[first.ending, result.ending] += 1
        for (row, mine), (_row, theirs) in zip(self._values(first), self._values(result), strict=True):
            self._pairs[row][mine, theirs] += 1

    def _values(self, game: _Result) -> Iterator[tuple[_Row, int | None]]:
        finished = game.status is Status.FINISHED
        for index, name in enumerate(self._names):
            yield (Measure.WINS, name), index in game.winners
            yield (Measure.SCORE, name), game.scores[index] if finished else None
            if self._plans[0].rotates:
                yield (Measure.SEAT_WINS, str(index + 1)), index in game.winning_seats
        yield (Measure.NO_WINNER, None), finished and not game.winners
        yield (Measure.CAPPED, None), game.status is Status.CAPPED
        yield (Measure.FAILED, None), game.status in (Status.DEAD_END, Status.ERROR)
        yield (Measure.ROUNDS, None), game.rounds if finished else None
        yield (Measure.MOVES, None), game.moves if finished else None

    def _rows(self) -> dict[_Row, Pairs]:
        """The pairs for each measure. Events that never occurred are omitted, as each widens intervals."""
        rows = {
            row: pairs
            for row, pairs in self._pairs.items()
            if row[1] or row[0] in MEANS or pairs.keys() != {(0, 0)}
        }
        if len(endings := sorted({rule for pair in self._endings for rule in pair if rule})) > 1:
            for rule in endings:
                rows[Measure.ENDING, rule] = pairs = Pairs()
                for (mine, theirs), games in self._endings.items():
                    pairs[mine == rule, theirs == rule] += games
        return dict(sorted(rows.items(), key=lambda item: list(Measure).index(item[0][0])))

    def differences(self, stop: Stop) -> list[JsonObject]:
        rows, found = self._rows(), []
        z = statistics.z_score(len(rows) * _RISK_DIVIDED_BY[stop])
        for (measure, of), pairs in rows.items():
            difference = _difference(measure, pairs, z)
            if self.seats_alike and measure is Measure.WINS:
                difference = difference._replace(games_needed=None)
            found.append(_record(measure, of, pairs, difference, z))
        return found

    def is_clear(self) -> bool:
        """Whether the length, and who gains, are each known to change, or to change too little to matter."""
        rows = self.differences(Stop.CLEAR)
        # A change in the number of moves alone is no answer, unless the game has no rounds to count.
        [rounds] = (row for row in rows if row.measure == Measure.ROUNDS)
        length = Measure.ROUNDS if has_rounds(rounds) else Measure.MOVES, Measure.CAPPED, Measure.FAILED
        for question in (length, (Measure.WINS, Measure.SEAT_WINS)):
            its = [row for row in rows if row.measure in question]
            if any(row.games_needed for row in its) and not any(row.beyond_noise for row in its):
                return False
        return True


def has_rounds(rounds: JsonObject) -> bool:
    """Whether the comparison of rounds means anything. Some games are one long round."""
    return bool(max(rounds.value or 0, rounds.vs or 0) > 1)


def _are_equal_rivals(plan: Plan) -> bool:
    """Whether the players are of one kind, have the same options, and play against each other."""
    options = plan.setting().options.values()
    together = len(plan.kinds) == 1 or plan.machine.ruleset.teams == Teams()
    return not together and all(len(set(each)) == 1 for each in (plan.kinds, *options))


def _difference(measure: Measure, pairs: Pairs, z: float) -> PairedDifference:
    if measure not in MEANS:
        return statistics.share_difference(pairs, z, MATTERS)
    mine, theirs = statistics.sides(pairs)
    scale = statistics.span(mine + theirs) if measure is Measure.SCORE else max(1.0, Sample.of(theirs).mean)
    return statistics.mean_difference(pairs, z, MATTERS * scale)


def _leads(
    plan: Plan, winners: Counter[tuple[int, ...]], seats: Counter[tuple[int, ...]]
) -> list[JsonObject]:
    """Compares the players with the most and fewest wins, and likewise the seats if players rotate."""
    count = len(plan.kinds)
    if count < 2:
        return []
    contests = [(Measure.WINS, plan.names, winners)]
    if plan.rotates:
        contests.append((Measure.SEAT_WINS, [str(seat + 1) for seat in range(count)], seats))
    # Any pair could have come top and bottom, so correct for the number of pairs.
    z, found = statistics.z_score(len(contests) * comb(count, 2)), []
    for measure, names, won in contests:
        best, *_others, worst = sorted(range(count), key=lambda one: -_games_won(won, one))
        pairs = Pairs()
        for those, games in won.items():
            pairs[best in those, worst in those] += games
        difference = statistics.share_difference(pairs, z, LEAD_MATTERS)
        found.append(JsonObject(_record(measure, names[best], pairs, difference, z), over=names[worst]))
    return found


def _record(
    measure: Measure, of: str | None, pairs: Pairs, difference: PairedDifference, z: float
) -> JsonObject:
    means = [Sample.of(counts).mean if counts else None for counts in statistics.sides(pairs)]
    keys = "value", "vs", "difference", "low", "high", "detectable"
    numbers = zip(keys, [*means, *(difference.estimate or [None] * 3), difference.detectable(z)], strict=True)
    return JsonObject(
        measure=measure.value,
        of=of,
        **{key: None if number is None else round(number, DIGITS) for key, number in numbers},
        beyond_noise=difference.beyond_noise,
        games_needed=difference.games_needed,
    )
