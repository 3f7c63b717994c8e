"""What each log counts for, and the totals for each game and player."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from pathlib import Path
from statistics import fmean, mode
from typing import NamedTuple

from referee.errors import RulesetError, Unreadable, with_sheet_cell
from referee.explain.checking import check_log
from referee.explain.report import Report
from referee.i18n import _
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.logs.entries import WrittenNote
from referee.logs.metadata import parse_date, parse_period, read_result, unclear_date_message
from referee.logs.notation.write import game_title
from referee.logs.read import Log, RawLog
from referee.logs.resolve import Overrides, ResolvedLog
from referee.replay.problems import Verdict
from referee.text import plain


class Omission(StrEnum):
    """Why a log isn't counted, where that isn't its verdict."""

    UNFINISHED = "unfinished"
    NO_WINNERS = "no-winners"
    UNDATED = "undated"
    COPIED = "copied"


@dataclass(frozen=True)
class NotCounted:
    """Why a log is left out of the totals."""

    reason: Omission | Verdict
    message: str
    line: int | None = None


@dataclass(frozen=True)
class Counted:
    """A game's result. `checked` is false if the log only states a result, with no moves to replay."""

    ruleset: Ruleset = field(repr=False)
    winners: list[str]
    scores: dict[str, int | None]
    checked: bool
    remark: str = ""


@dataclass(frozen=True)
class GameResult:
    """What one log counts for. `date` is as typed, and `copy_of` is the sheet that the log replaces."""

    file: str
    result: Counted | NotCounted
    date: str = ""
    copy_of: str = ""


def read_game_result(file: str, read: Callable[[], RawLog], fence: Path | None = None) -> GameResult:
    """Checks a log, and returns its result for the standings. If given, `fence` must contain its rulesets."""
    report, outcome, error = check_log(file, read, Overrides(), FileLoader(fence=fence))
    result: Counted | NotCounted
    if outcome and not report.problem:
        resolved = outcome.resolved
        result = _count_replayed(resolved, report) if report.finished else _count_result_only(resolved)
    elif isinstance(error, RulesetError):
        message = _("its ruleset has a mistake, which is no fault of the players")
        result = NotCounted(Verdict.UNREADABLE, message)
    else:
        assert report.problem
        result = NotCounted(Verdict(report.verdict), report.problem.message, report.problem.line)
    with suppress(Unreadable):
        log = outcome.resolved.log if outcome else read().parse()
        copy_of = log.get("copy-of") and str(Path(file).parent / log.get("copy-of"))
        return GameResult(file, result, str(log.get("date", "")), copy_of or "")
    return GameResult(file, result)


def _count_replayed(resolved: ResolvedLog, report: Report) -> Counted:
    remark = _("its 'result' differs from what its moves lead to, and it is the moves that count")
    agrees = _result_agrees(resolved.log, report)
    return Counted(resolved.setting.ruleset, report.winners, report.scores, True, "" if agrees else remark)


def _result_agrees(log: Log, report: Report) -> bool:
    """Whether any `result` that the log gives matches what its moves lead to."""
    with suppress(Unreadable):
        written, winners = read_result(log), sorted(report.winners)
        scores_agree: bool = written.get("scores", {}).items() <= report.scores.items()
        return written.get("winners", winners) == winners and scores_agree
    return False


def _count_result_only(resolved: ResolvedLog) -> Counted | NotCounted:
    """Counts a log that has a `result` and no moves. Any other that isn't over is unfinished."""
    unfinished = NotCounted(Omission.UNFINISHED, _("the game isn't over"))
    if resolved.position or not all(isinstance(entry, WrittenNote) for entry in resolved.entries):
        return unfinished
    try:
        written, ruleset = read_result(resolved.log), resolved.setting.ruleset
    except Unreadable as error:
        line = error.place.line if error.place else None
        return NotCounted(Verdict.UNREADABLE, with_sheet_cell(error.message, error.place), line)
    finished = written.get("finished", "winners" in written or "scores" in written)
    if written.get("verdict") != Verdict.LEGAL or not finished:
        return unfinished
    given = written.get("scores", {})
    scores = {name: given.get(name) for name in resolved.setting.names}
    winners = written["winners"] if "winners" in written else _sole_leader(ruleset, given, len(scores))
    if winners is None:
        message = _("its 'result' doesn't say who won; add 'winners: [NAME]' to it")
        return NotCounted(Omission.NO_WINNERS, message)
    return Counted(ruleset, [name for name in scores if name in winners], scores, checked=False)


def _best_score(ruleset: Ruleset) -> Callable[[list[int]], int] | None:
    """`max` or `min`, whichever picks the best score. None unless winners are ranked by score first."""
    if not (ruleset.winning and ruleset.winning.ranks) or ruleset.winning.ranks[0].label != "score":
        return None
    return max if ruleset.winning.ranks[0].highest else min


def _sole_leader(ruleset: Ruleset, scores: dict[str, int | None], players: int) -> list[str] | None:
    """The winner by the scores alone, or None if they don't decide it, as when a tie-break might apply."""
    known = [score for score in scores.values() if score is not None]
    best = _best_score(ruleset)
    if len(scores) < players or players == 1 or ruleset.teams or not known or not best:
        return None
    leaders = [name for name, score in scores.items() if score == best(known)]
    return leaders if len(leaders) == 1 else None


# ---- The totals


class DateRange(NamedTuple):
    """A range of days, with both ends included. Either may be open."""

    first: date | None = None
    last: date | None = None

    def has(self, day: date) -> bool:
        return (self.first or date.min) <= day <= (self.last or date.max)


def read_dates(first: str | None, last: str | None) -> DateRange:
    """Reads the ends of a range, each a day, a month or a year."""
    dates = DateRange(parse_period(first)[0] if first else None, parse_period(last)[1] if last else None)
    if dates.first and not dates.has(dates.first):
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


def tally(results: Iterable[GameResult], dates: DateRange) -> Standings:
    """Adds up the results that lie within the dates."""
    standings, results = Standings(dates), list(results)
    copies = {os.path.abspath(one.copy_of): one.file for one in results if one.copy_of}
    by_game: dict[tuple[str, str], list[Counted]] = {}
    for one in results:
        within = {*map(dates.has, parse_date(one.date))} if any(dates) else {True}
        if within == {False}:
            standings.outside += 1
            continue
        if (copy := copies.get(os.path.abspath(one.file), one.file)) != one.file:
            message = _("the game goes on in {file}, which takes its place")
            one = replace(
                one, result=NotCounted(Omission.COPIED, message.format(file=os.path.basename(copy)))
            )
        elif within != {True} and isinstance(one.result, Counted):
            no_date = _("it has no date; add a line like 'date: 2026-05-01'")
            message = unclear_date_message(one.date) if one.date else no_date
            one = replace(one, result=NotCounted(Omission.UNDATED, message))
        standings.results.append(one)
        if isinstance(counted := one.result, Counted):
            by_game.setdefault((counted.ruleset.name, counted.ruleset.title), []).append(counted)
    standings.games = sorted(map(_game_standings, by_game.values()), key=lambda one: (-one.games, one.game))
    return standings


def _game_standings(games: list[Counted]) -> GameStandings:
    ruleset, played = games[0].ruleset, dict[str, list[tuple[str, Counted]]]()
    for game in games:
        for name in game.scores:
            played.setdefault(plain(name), []).append((name, game))
    players = [_player_totals(own) for own in played.values()]
    players.sort(key=lambda one: (-one.wins, -one.win_share, plain(one.player)))
    unchecked = sum(not one.checked for one in games)
    return GameStandings(ruleset.name, game_title(ruleset), len(games), unchecked, players)


def _player_totals(games: list[tuple[str, Counted]]) -> PlayerTotals:
    """Adds up one player's games, under the spelling of their name that is used most."""
    wins = sum(name in game.winners for name, game in games)
    scores = [score for name, game in games if (score := game.scores[name]) is not None]
    best = _best_score(games[0][1].ruleset) or max
    return PlayerTotals(
        mode(name for name, _game in games),
        len(games),
        wins,
        wins / len(games),
        fmean(scores) if scores else None,
        best(scores) if scores else None,
        sum(not game.checked for _name, game in games),
    )
