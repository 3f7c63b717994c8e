"""The totals for each game and player, in which each game counts once."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from statistics import fmean, mode
from typing import NamedTuple

from referee.errors import Unreadable
from referee.i18n import _
from referee.language.loader import is_bundled
from referee.logs.metadata import parse_days, parse_period, unclear_date_message
from referee.standings.contents import when
from referee.standings.results import Counted, GameResult, Omission
from referee.text import fold, plain


class DateRange(NamedTuple):
    """A range of days, with both ends included. Either may be open."""

    first: date | None = None
    last: date | None = None

    def places(self, text: str) -> set[bool]:
        """For the days that a date can mean, whether they are in the range."""
        first, last = self.first or date.min, self.last or date.max
        return {first <= day <= last for day in parse_days(text)} if any(self) else {True}


def read_dates(first: str | None, last: str | None) -> DateRange:
    """Reads the ends of a range, each a day, a month or a year."""
    dates = DateRange(parse_period(first)[0] if first else None, parse_period(last)[1] if last else None)
    if dates.first and dates.last and dates.first > dates.last:
        raise Unreadable(_("the last day, {last}, comes before the first, {first}").format(**dates._asdict()))
    return dates


class PlayerTotals(NamedTuple):
    """One player's row of the standings. The scores are of the games in which they had one."""

    player: str
    games: int
    wins: int
    win_share: float
    mean_score: float | None
    best_score: int | None
    unchecked: int


class GameStandings(NamedTuple):
    """The standings of one game, or one stack of variants, with the players in the order of their wins."""

    game: str
    title: str
    games: int
    unchecked: int
    players: list[PlayerTotals]


@dataclass
class Standings:
    """All standings. `results` are of the logs within the dates, and `outside` counts the others."""

    dates: DateRange
    games: list[GameStandings] = field(default_factory=list)
    results: list[GameResult] = field(default_factory=list)
    outside: int = 0
    # The name of the table for each set of rules.
    names: dict[frozenset[bytes], str] = field(default_factory=dict)


def tally(results: Iterable[GameResult], dates: DateRange) -> Standings:
    """Adds up the results that lie within the dates."""
    standings, tables = Standings(dates), defaultdict[frozenset[bytes], list[Counted]](list)
    for one in _without_twins(_without_copied(list(results))):
        if (within := dates.places(one.date)) == {False}:
            standings.outside += 1
            continue
        if within != {True} and isinstance(one.result, Counted):
            no_date = _("it has no date; add a line like 'date: 2026-05-01'")
            one = one.left_out(Omission.UNDATED, unclear_date_message(one.date) if one.date else no_date)
        standings.results.append(one)
        if isinstance(one.result, Counted):
            tables[one.result.rules.digests].append(one.result)
    for (rules, games), (name, title) in zip(tables.items(), _names([*tables.values()]), strict=True):
        standings.names[rules] = name
        standings.games.append(_game_standings(name, title, games))
    standings.games.sort(key=lambda one: (-one.games, one.game))
    return standings


def _without_copied(results: list[GameResult]) -> list[GameResult]:
    """Leaves out each sheet of which a copy holds everything, and each copy that its sheet has outgrown."""
    by_path, left_out = {os.path.abspath(one.file): one for one in results}, {}
    for copy in results:
        if not (sheet := copy.copy_of and by_path.get(os.path.abspath(copy.copy_of))):
            continue
        # With no moves to go by, only the date shows that the sheet is still of the same game.
        is_same = isinstance(copy.result, Counted) and (copy.result.has_moves or copy.date == sheet.date)
        for kept, other in [(copy, sheet), (sheet, copy)][: 1 + is_same]:
            if kept.holds(other):
                message = _("the game goes on in {file}, which takes its place")
                message = message.format(file=kept.label or os.path.basename(kept.file))
                left_out[other.file] = other.left_out(Omission.COPIED, message)
                break
    return [left_out.get(one.file, one) for one in results]


def _without_twins(results: list[GameResult]) -> list[GameResult]:
    """Of the files that hold one game, leaves out all but the best checked, or the shortest named."""
    alike, twins = defaultdict[object, list[GameResult]](list), {}
    for one in sorted(results, key=_least_wanted):
        if not (isinstance(counted := one.result, Counted) and counted.has_moves):
            continue
        # Only logs with the same outcome are replayed again, to compare their moves.
        same_day = alike[counted.rules.digests, counted.ending, when(one.date)]
        if first := next((other for other in same_day if other.has_the_moves_of(one)), None):
            message = _("it is the same game as {file}: the same players, date and moves")
            if _winners(first) != _winners(one):
                message += _(". But the two name different winners, so correct one of them")
            twins[one.file] = one.left_out(Omission.TWIN, message.format(file=first.label or first.file))
        else:
            same_day.append(one)
    return [twins.get(one.file, one) for one in results]


def _winners(one: GameResult) -> set[str]:
    return {*map(plain, one.result.winners)} if isinstance(one.result, Counted) else set()


def _least_wanted(one: GameResult) -> tuple[bool, int]:
    return not (isinstance(one.result, Counted) and one.result.checked), len(os.path.basename(one.file))


def _names(tables: list[list[Counted]]) -> Iterator[tuple[str, str]]:
    """Each table's name and title. Where two would be the same, the files of one's own rules are added."""
    rulesets = [min((game.rules for game in games), key=lambda one: one.name) for games in tables]
    own = [[os.path.abspath(file) for file in one.files if not is_bundled(Path(file))] for one in rulesets]
    names, titles = [one.name for one in rulesets], [one.title for one in rulesets]
    folder = os.path.dirname(os.path.commonprefix([file for files in own for file in files]))
    for name, title, files in zip(names, titles, own, strict=True):
        label = f" ({', '.join(os.path.relpath(file, folder) for file in files)})" if files else ""
        shares_title = [*map(_unordered, titles)].count(_unordered(title)) > 1
        yield name + label * (names.count(name) > 1), title + label * shares_title


def _unordered(title: str) -> list[str]:
    return sorted(fold(title).split(" + "))


def _game_standings(game: str, title: str, games: list[Counted]) -> GameStandings:
    played = dict[str, list[tuple[str, Counted]]]()
    for one in games:
        for name in one.scores:
            played.setdefault(plain(name), []).append((name, one))
    players = [_player_totals(own) for own in played.values()]
    players.sort(key=lambda one: (-one.wins, -one.win_share, plain(one.player)))
    return GameStandings(game, title, len(games), sum(not one.checked for one in games), players)


def _player_totals(games: list[tuple[str, Counted]]) -> PlayerTotals:
    """Adds up one player's games, under the spelling of their name that is used most."""
    wins = sum(name in game.winners for name, game in games)
    scores = [score for name, game in games if (score := game.scores[name]) is not None]
    return PlayerTotals(
        mode(name for name, _game in games),
        len(games),
        wins,
        wins / len(games),
        fmean(scores) if scores else None,
        games[0][1].rules.best_score(scores) if scores else None,
        sum(not game.checked for _name, game in games),
    )
