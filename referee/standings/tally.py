"""Adds evenings up, for each game and player."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from statistics import fmean, mode
from typing import NamedTuple

from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.metadata import days_meant, no_day, period
from referee.logs.notation.write import title
from referee.standings.results import Counted, GameResult, NotCounted, Omitted, by_score
from referee.text import plain


class Dates(NamedTuple):
    """Both days are included."""

    first: date | None = None
    last: date | None = None

    def has(self, day: date) -> bool:
        return (self.first or date.min) <= day <= (self.last or date.max)


def read_dates(first: str | None, last: str | None) -> Dates:
    dates = Dates(period(first)[0] if first else None, period(last)[1] if last else None)
    if dates.first and not dates.has(dates.first):
        raise Unreadable(_("the last day, {last}, comes before the first, {first}").format(**dates._asdict()))
    return dates


class Placing(NamedTuple):
    """The scores are of the games in which the player had one."""

    player: str
    games: int
    wins: int
    win_share: float
    mean_score: float | None
    best_score: int | None
    unchecked: int


class League(NamedTuple):
    """One game, or one stack of variants. Its players are in the order of their wins."""

    game: str
    title: str
    games: int
    unchecked: int
    players: list[Placing]


@dataclass
class Standings:
    """`evenings` are those within the dates, counted or not, and `outside` is the number of others."""

    dates: Dates
    leagues: list[League] = field(default_factory=list)
    evenings: list[GameResult] = field(default_factory=list)
    outside: int = 0


def tally(evenings: Iterable[GameResult], dates: Dates) -> Standings:
    standings, evenings = Standings(dates), list(evenings)
    copies = {os.path.abspath(one.copy_of): one.file for one in evenings if one.copy_of}
    games: dict[tuple[str, str], list[Counted]] = {}
    for one in evenings:
        within = {*map(dates.has, days_meant(one.date))} if any(dates) else {True}
        if within == {False}:
            standings.outside += 1
            continue
        if (copy := copies.get(os.path.abspath(one.file), one.file)) != one.file:
            message = _("the game goes on in {file}, which takes its place").format(
                file=os.path.basename(copy)
            )
            one = replace(one, result=NotCounted(Omitted.COPIED, message))
        elif within != {True} and isinstance(one.result, Counted):
            message = (
                no_day(one.date) if one.date else _("it has no date; add a line like 'date: 2026-05-01'")
            )
            one = replace(one, result=NotCounted(Omitted.UNDATED, message))
        standings.evenings.append(one)
        if isinstance(counted := one.result, Counted):
            games.setdefault((counted.ruleset.name, counted.ruleset.title), []).append(counted)
    standings.leagues = sorted(map(_league, games.values()), key=lambda league: (-league.games, league.game))
    return standings


def _league(games: list[Counted]) -> League:
    ruleset, played = games[0].ruleset, dict[str, list[tuple[str, Counted]]]()
    for game in games:
        for name in game.scores:
            played.setdefault(plain(name), []).append((name, game))
    players = sorted(
        map(_placing, played.values()), key=lambda one: (-one.wins, -one.win_share, plain(one.player))
    )
    return League(ruleset.name, title(ruleset), len(games), sum(not one.checked for one in games), players)


def _placing(games: list[tuple[str, Counted]]) -> Placing:
    """A player goes by the spelling that is used most."""
    wins = sum(name in game.winners for name, game in games)
    scores = [score for name, game in games if (score := game.scores[name]) is not None]
    best = by_score(games[0][1].ruleset) or max
    return Placing(
        mode(name for name, _game in games),
        len(games),
        wins,
        wins / len(games),
        fmean(scores) if scores else None,
        best(scores) if scores else None,
        sum(not game.checked for _name, game in games),
    )
