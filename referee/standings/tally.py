"""What one log counts for."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from pathlib import Path
from statistics import fmean, mode
from typing import NamedTuple

from referee.errors import RulesetError, Unreadable, with_cell
from referee.explain.checking import check_log
from referee.explain.report import Report
from referee.i18n import _
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.logs.entries import WrittenNote
from referee.logs.metadata import days_meant, no_day, period, read_result
from referee.logs.notation.write import title
from referee.logs.read import Log, RawLog
from referee.logs.resolve import Overrides, Script
from referee.replay.problems import Verdict
from referee.text import plain


class Omitted(StrEnum):
    """Why a log isn't counted, where that isn't its verdict."""

    UNFINISHED = "unfinished"
    NO_WINNERS = "no-winners"
    UNDATED = "undated"
    COPIED = "copied"


@dataclass(frozen=True)
class NotCounted:
    reason: Omitted | Verdict
    message: str
    line: int | None = None


@dataclass(frozen=True)
class Counted:
    """A game's result. It isn't `checked` if there is only the log's word for it."""

    ruleset: Ruleset = field(repr=False)
    winners: list[str]
    scores: dict[str, int | None]
    checked: bool
    remark: str = ""


@dataclass(frozen=True)
class GameResult:
    """`date` is as it was typed. `copy_of` is the sheet that the log takes the place of."""

    file: str
    result: Counted | NotCounted
    date: str = ""
    copy_of: str = ""


def evening(file: str, read: Callable[[], RawLog], fence: Path | None = None) -> GameResult:
    report, outcome, error = check_log(file, read, Overrides(), FileLoader(fence=fence))
    result: Counted | NotCounted
    if outcome and not report.problem:
        result = _as_played(outcome.script, report) if report.finished else _as_told(outcome.script)
    elif isinstance(error, RulesetError):
        result = NotCounted(
            Verdict.UNREADABLE, _("its ruleset has a mistake, which is no fault of the players")
        )
    else:
        assert report.problem
        result = NotCounted(Verdict(report.verdict), report.problem.message, report.problem.line)
    with suppress(Unreadable):
        log = outcome.script.log if outcome else read().log()
        copy_of = log.get("copy-of") and str(Path(file).parent / log.get("copy-of"))
        return GameResult(file, result, str(log.get("date", "")), copy_of or "")
    return GameResult(file, result)


def _as_played(script: Script, report: Report) -> Counted:
    remark = _("its 'result' differs from what its moves lead to, and it is the moves that count")
    agrees = _agrees(script.log, report)
    return Counted(script.setting.ruleset, report.winners, report.scores, True, "" if agrees else remark)


def _agrees(log: Log, report: Report) -> bool:
    with suppress(Unreadable):
        told, winners = read_result(log), sorted(report.winners)
        return bool(
            told.get("winners", winners) == winners
            and told.get("scores", {}).items() <= report.scores.items()
        )
    return False


def _as_told(script: Script) -> Counted | NotCounted:
    unfinished = NotCounted(Omitted.UNFINISHED, _("the game isn't over"))
    if script.position or not all(isinstance(entry, WrittenNote) for entry in script.entries):
        return unfinished
    try:
        told, ruleset = read_result(script.log), script.setting.ruleset
    except Unreadable as error:
        line = error.place.line if error.place else None
        return NotCounted(Verdict.UNREADABLE, with_cell(error.message, error.place), line)
    if told.get("verdict") != Verdict.LEGAL or not told.get(
        "finished", "winners" in told or "scores" in told
    ):
        return unfinished
    scores = {name: told.get("scores", {}).get(name) for name in script.setting.names}
    winners = (
        told["winners"] if "winners" in told else _sole_leader(ruleset, told.get("scores", {}), len(scores))
    )
    if winners is None:
        return NotCounted(
            Omitted.NO_WINNERS, _("its 'result' doesn't say who won; add 'winners: [NAME]' to it")
        )
    return Counted(ruleset, [name for name in scores if name in winners], scores, checked=False)


def by_score(ruleset: Ruleset) -> Callable[[list[int]], int] | None:
    """`max` or `min`, where it is the score that comes first in deciding who wins."""
    if not (ruleset.winning and ruleset.winning.ranks) or ruleset.winning.ranks[0].label != "score":
        return None
    return max if ruleset.winning.ranks[0].highest else min


def _sole_leader(ruleset: Ruleset, scores: dict[str, int | None], players: int) -> list[str] | None:
    """A tie may have been broken by something that the scores don't show."""
    known = [score for score in scores.values() if score is not None]
    if len(scores) < players or players == 1 or ruleset.teams or not known or not (best := by_score(ruleset)):
        return None
    leaders = [name for name, score in scores.items() if score == best(known)]
    return leaders if len(leaders) == 1 else None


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
