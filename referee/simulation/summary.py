"""Many games summed up as plain data: what `simulate --json` prints, and `referee.simulate` returns."""

from collections import Counter
from dataclasses import dataclass, field, fields
from math import sqrt
from typing import Any

from referee.explain.report import Record
from referee.language.model.terms import Topic
from referee.logs.notation.vocabulary import translate
from referee.simulation import statistics
from referee.simulation.compare import DIGITS, leads
from referee.simulation.plan import Plan, PlayerKind, changed_options
from referee.simulation.playing import End, Played
from referee.simulation.statistics import Sample

_PROBLEMS_LISTED = 20


@dataclass
class Simulation:
    """docs/code/api.md describes each attribute."""

    game: str
    games: int
    seed: int
    max_moves: int
    budget: int | None
    options: dict[str, Any]
    stand_ins: dict[str, str]
    finished: int
    capped: int
    failed: int
    problems: list[Record]
    seats: list[Record]
    no_winner: Record
    shared_wins: int
    rounds: Record | None
    moves: Record | None
    endings: dict[str, int]
    rules: dict[str, Record]
    rulings: dict[str, Record]
    vs: "Simulation | None" = None
    differences: list[Record] = field(default_factory=list)
    by_seat: list[Record] = field(default_factory=list)
    leads: list[Record] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        data = {item.name: getattr(self, item.name) for item in fields(self)}
        return data | {"vs": self.vs.as_dict() if self.vs else None}


class Totals:
    """Takes games one by one and keeps only counts, so that a million games need no more room than ten."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.setting = plan.setting()
        self.statuses: Counter[str] = Counter()
        # The games that each set of players won, and each set of seats.
        self.winners: Counter[tuple[int, ...]] = Counter()
        self.winning_seats: Counter[tuple[int, ...]] = Counter()
        self.no_winner = self.shared_wins = 0
        self.scores: list[Counter[int]] = [Counter() for _kind in plan.kinds]
        self.rounds: Counter[int] = Counter()
        self.moves: Counter[int] = Counter()
        self.endings: Counter[str] = Counter()
        self.times_fired: Counter[str] = Counter()
        self.games_fired: Counter[str] = Counter()
        self.mattered: Counter[str] = Counter()
        self.problems: dict[str, Record] = {}

    def add(self, game: Played) -> None:
        self.statuses[game.status] += 1
        self.winners[tuple(game.winners)] += 1
        self.winning_seats[self.plan.seating(game.number).seats_of(game.winners)] += 1
        self.times_fired.update(game.fired)
        self.games_fired.update(game.fired.keys())
        self.mattered.update(game.depends_on)
        if game.problem and (game.problem in self.problems or len(self.problems) < _PROBLEMS_LISTED):
            first = Record(status=game.status.value, message=game.problem, games=0, first_game=game.number)
            self.problems.setdefault(game.problem, first)["games"] += 1
        if game.status != End.FINISHED:
            return
        self.endings[game.ending or ""] += 1
        self.rounds[game.rounds] += 1
        self.moves[game.moves] += 1
        self.no_winner += not game.winners
        self.shared_wins += len(game.winners) > 1
        for player, score in enumerate(game.scores):
            if score is not None:
                self.scores[player][score] += 1

    @property
    def failed(self) -> int:
        return self.plan.games - self.statuses[End.FINISHED] - self.statuses[End.CAPPED]

    def summary(self) -> Simulation:
        plan, setting, ruleset = self.plan, self.setting, self.setting.ruleset
        finished = self.statuses[End.FINISHED]
        return Simulation(
            game=ruleset.name,
            games=plan.games,
            seed=plan.seed,
            max_moves=plan.max_moves,
            budget=plan.budget if PlayerKind.LOOKAHEAD in plan.kinds else None,
            options=changed_options(setting),
            stand_ins={name: translate(ruleset, text) for name, text in ruleset.stand_ins.items()},
            finished=finished,
            capped=self.statuses[End.CAPPED],
            failed=self.failed,
            problems=list(self.problems.values()),
            seats=[
                Record(
                    player=name,
                    kind=kind.value,
                    wins=self._wins(self.winners, player),
                    out=finished - scores.total(),
                    scores=_spread(scores),
                )
                for player, (name, kind, scores) in enumerate(
                    zip(plan.names, plan.kinds, self.scores, strict=True)
                )
            ],
            no_winner=self._share(self.no_winner),
            shared_wins=self.shared_wins,
            rounds=_spread(self.rounds),
            moves=_spread(self.moves),
            endings=dict.fromkeys(ruleset.endings, 0) | self.endings,
            rules={
                name: Record(games=self.games_fired[name], times=self.times_fired[name])
                for name, rule in ruleset.rules.items()
                # Those are tested only on a position that somebody has typed.
                if rule.home.topic is not Topic.POSITIONS or self.games_fired[name]
            },
            rulings={
                name: Record(reading=reading, mattered=self._share(self.mattered[name]))
                for name, reading in setting.rulings.items()
            },
            by_seat=[
                Record(seat=seat + 1, wins=self._wins(self.winning_seats, seat))
                for seat in range(len(plan.kinds))
                if plan.rotates
            ],
            leads=leads(plan, self.winners, self.winning_seats),
        )

    def _wins(self, winners: Counter[tuple[int, ...]], one: int) -> Record:
        return self._share(sum(games for those, games in winners.items() if one in those))

    def _share(self, count: int) -> Record:
        value, low, high = (
            round(x, DIGITS) for x in statistics.share(count, self.plan.games, statistics.z_score())
        )
        return Record(games=count, share=value, low=low, high=high)


def _spread(counts: Counter[int]) -> Record | None:
    if not counts:
        return None
    sample = Sample.of(counts)
    return Record(
        mean=round(sample.mean, DIGITS),
        sd=round(sqrt(sample.variance), DIGITS),
        min=min(counts),
        median=statistics.median(counts),
        max=max(counts),
        counts=[[value, counts[value]] for value in sorted(counts)],
    )
