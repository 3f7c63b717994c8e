"""What one log counts for in the standings, or why it doesn't count."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from referee.engine.scoring import team_of
from referee.engine.state import Setting, State
from referee.errors import RulesetError, Unreadable, with_sheet_cell
from referee.explain.checking import check_log
from referee.explain.report import Report
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.logs.entries import WrittenMove, WrittenNote
from referee.logs.metadata import read_result
from referee.logs.notation.write import game_title
from referee.logs.read import Log, RawLog
from referee.logs.resolve import Overrides, resolve_file
from referee.replay.outcome import Outcome
from referee.replay.problems import Verdict
from referee.standings.contents import Contents, rules_of
from referee.text import plain

# The names of a team, or of a player who has none.
Side = tuple[str, ...]


class Omission(StrEnum):
    """Why a log isn't counted, where that isn't its verdict."""

    UNFINISHED = "unfinished"
    NO_WINNERS = "no-winners"
    UNDATED = "undated"
    COPIED = "copied"
    TWIN = "twin"
    IMPOSSIBLE = "impossible"


@dataclass(frozen=True)
class NotCounted:
    """Why a log is left out of the totals."""

    reason: Omission | Verdict
    message: str
    line: int | None = None
    # Why a result is impossible, without the rest of the message.
    cause: str = ""


class Rules(NamedTuple):
    """What the standings need of a ruleset. Games with the same `digests` share a table."""

    name: str
    title: str
    digests: frozenset[bytes]
    files: list[str]
    best_score: Callable[[list[int]], int]


@dataclass(frozen=True)
class Counted:
    """A game's result. `checked` is false if it is only the log's word, with no moves or too few.

    `ending` is the same for logs with the same moves: the scores where they stop.
    """

    rules: Rules
    has_moves: bool
    ending: object
    winners: list[str]
    scores: dict[str, int | None]
    checked: bool
    remark: str = ""


@dataclass(frozen=True)
class GameResult:
    """What one log counts for. `date` is as typed, and `copy_of` is the sheet that it was copied from."""

    file: str
    result: Counted | NotCounted
    read: Callable[[], RawLog]
    loader: FileLoader
    date: str = ""
    copy_of: str = ""
    # What the reader knows the game by, if that isn't its file.
    label: str = ""

    @cached_property
    def contents(self) -> Contents | None:
        """This replays the log again, so it is asked only of logs that may be of one game."""
        with suppress(Unreadable):
            return Contents.of(resolve_file(self.read(), loader=self.loader))
        return None

    def left_out(self, reason: Omission, message: str) -> "GameResult":
        return replace(self, result=NotCounted(reason, message))

    def holds(self, other: "GameResult") -> bool:
        """Whether this log has all that the other has, and if the other counts, gives the same result."""
        if isinstance(told := other.result, Counted):
            if not (isinstance(found := self.result, Counted) and found.winners == told.winners):
                return False
            if any(score not in (None, found.scores.get(name)) for name, score in told.scores.items()):
                return False
        mine, theirs = self.contents, other.contents
        return bool(mine and theirs and other.file != self.file and mine.holds(theirs))

    def has_the_moves_of(self, other: "GameResult") -> bool:
        return bool(self.contents and other.contents and self.contents.has_the_moves_of(other.contents))


def read_game_result(file: str, read: Callable[[], RawLog], fence: Path | None = None) -> GameResult:
    """Checks a log, and returns its result for the standings. If given, `fence` must contain its rulesets."""
    report, outcome, error = check_log(file, read, Overrides(), loader := FileLoader(fence=fence))
    result: Counted | NotCounted
    if outcome and (not report.problem or outcome.findings):
        result = _count(outcome, report)
    elif isinstance(error, RulesetError):
        message = _("its ruleset has a mistake, which is no fault of the players")
        result = NotCounted(Verdict.UNREADABLE, message)
    else:
        assert report.problem
        result = NotCounted(Verdict(report.verdict), report.problem.message, report.problem.line)
    with suppress(Unreadable):
        log = outcome.resolved.log if outcome else read().parse()
        copy_of = log.get("copy-of") and str(Path(file).parent / log.get("copy-of"))
        return GameResult(file, result, read, loader, str(log.get("date", "")), copy_of or "")
    return GameResult(file, result, read, loader)


def _count(outcome: Outcome, report: Report) -> Counted | NotCounted:
    """Counts a log with no foul by its moves if they say who won, and otherwise by its `result`."""
    resolved, setting = outcome.resolved, outcome.resolved.setting
    has_moves = any(isinstance(entry, WrittenMove) for entry in resolved.entries)
    ending = frozenset((plain(name), score) for name, score in report.scores.items())
    ruleset, best = setting.ruleset, _best_score(setting.ruleset) or max
    rules = Rules(ruleset.name, game_title(ruleset), rules_of(setting.machine), [*ruleset.files], best)
    counted = partial(Counted, rules, has_moves, ending)
    sure = {name: score if isinstance(score, int) else None for name, score in report.scores.items()}
    if report.finished and report.problem and outcome.is_scored:
        remark = _("no foul was found, but its notes have gaps, so not every move was checked")
        return counted(report.winners, sure, False, remark)
    if report.finished and not report.problem:
        remark = _("its 'result' differs from what its moves lead to, and it is the moves that count")
        remark *= not _result_agrees(resolved.log, report)
        if any(one.like_a_move for one in resolved.passed_over):
            remark = remark or _("a message of its chat was passed over, and may be a move")
        return counted(report.winners, sure, True, remark)
    try:
        written = read_result(resolved.log)
    except Unreadable as error:
        line = error.place.line if error.place else None
        return NotCounted(Verdict.UNREADABLE, with_sheet_cell(error.message, error.place), line)
    is_begun = bool(resolved.position) or not all(isinstance(one, WrittenNote) for one in resolved.entries)
    if not _says_it_is_over(written, is_begun):
        if not report.problem:
            return NotCounted(Omission.UNFINISHED, _("the game isn't over"))
        hidden = _("no foul was found, but its gaps hide who won; give it a 'result' with the 'winners'")
        message = hidden if outcome.finished or outcome.may_be_over else report.problem.message
        return NotCounted(Verdict.UNDETERMINED, message, report.problem.line)
    given = written.get("scores", {})
    winners = written["winners"] if "winners" in written else _sole_leader(setting, given)
    if winners is None:
        message = _("its 'result' doesn't say who won; add 'winners: [NAME]' to it")
        return NotCounted(Omission.NO_WINNERS, message)
    # Whoever resigns may be ahead, so then the scores prove nothing.
    if impossible := _why_impossible(outcome.state, winners, {} if is_begun else given):
        return impossible
    remark = _("its moves are legal but stop before the end, so the result is the players' word")
    if report.problem:
        remark = _("no foul was found, but its notes have gaps, so the result is the players' word")
    scores = {name: given.get(name) for name in setting.names}
    return counted([name for name in scores if name in winners], scores, False, remark * is_begun)


def _says_it_is_over(written: dict[str, Any], is_begun: bool) -> bool:
    """Whether a `result` ends a game that its moves don't. After moves, it needs winners or a draw."""
    if written.get("verdict") != Verdict.LEGAL:
        return False
    if is_begun:
        return bool(written.get("winners") or ("winners" in written and written.get("finished")))
    return bool(written.get("finished", "winners" in written or "scores" in written))


def _result_agrees(log: Log, report: Report) -> bool:
    """Whether any `result` that the log gives matches what its moves lead to."""
    with suppress(Unreadable):
        written, winners = read_result(log), sorted(report.winners)
        scores_agree: bool = written.get("scores", {}).items() <= report.scores.items()
        return written.get("winners", winners) == winners and scores_agree
    return False


def _best_score(ruleset: Ruleset) -> Callable[[list[int]], int] | None:
    """`max` or `min`, whichever picks the best score. None unless winners are ranked by score first."""
    if not (ruleset.winning and ruleset.winning.ranks) or ruleset.winning.ranks[0].label != "score":
        return None
    return max if ruleset.winning.ranks[0].highest else min


def _sole_leader(setting: Setting, scores: dict[str, int | None]) -> list[str] | None:
    """The winner by the scores alone, or None if they don't decide it, as when a tie-break might apply."""
    known = [score for score in scores.values() if score is not None]
    best, players = _best_score(ruleset := setting.ruleset), len(setting.names)
    if len(scores) < players or players == 1 or ruleset.teams or not known or not best:
        return None
    leaders = [name for name, score in scores.items() if score == best(known)]
    return leaders if len(leaders) == 1 else None


def _impossible(cause: str, advice: str = "") -> NotCounted:
    message = _("its 'result' can't be: {cause}").format(cause=cause)
    return NotCounted(Omission.IMPOSSIBLE, message + advice, cause=cause)


def _why_impossible(state: State, winners: list[str], scores: dict[str, int | None]) -> NotCounted | None:
    """Why the game can't end with these winners and scores, if its way of winning shows that."""
    ruleset, names = state.ruleset, state.setting.names
    if ruleset.teams and ruleset.teams.by:
        # Who is on whose side depends on how play went.
        return None
    sides = dict.fromkeys(tuple(names[at] for at in team_of(state, seat)) for seat in range(len(names)))
    won = [side for side in sides if any(name in winners for name in side)]
    for side in won:
        if not {*side} <= {*winners}:
            return _impossible(_("{players} win or lose together").format(players=join_words(side)))
        if all(scores.get(name, 0) is None or names.index(name) not in state.seats for name in side):
            return _impossible(_("{player} is out, and so can't win").format(player=side[0]))
    if len(won) > 1 and ruleset.winning and not ruleset.winning.shared:
        return _impossible(_("a win isn't shared in this game"), _("; for a draw, write 'winners: []'"))
    totals = {side: sum(scores[name] or 0 for name in side) for side in sides if {*side} <= {*scores}}
    scored = {side: total for side, total in totals.items() if any(scores[name] is not None for name in side)}
    cause = _against_the_scores(ruleset, won, scored, len(totals) == len(sides) > 1)
    return _impossible(cause) if cause else None


def _against_the_scores(
    ruleset: Ruleset, won: list[Side], totals: dict[Side, int], has_all: bool
) -> str | None:
    """Why the sides that won aren't those that the scores make win."""
    winning, best = ruleset.winning, _best_score(ruleset) if ruleset.winning else max
    if not (best and totals) or (winning and ruleset.rules[winning.rule].has_when):
        return None
    top = [side for side, total in totals.items() if total == best([*totals.values()])]
    if behind := [side for side in won if side in totals and side not in top]:
        message = _("{winner} is named as a winner, but {player} has the better score")
        return message.format(winner=behind[0][0], player=top[0][0])
    if not has_all or (len(top) > 1 and winning and len(winning.ranks) > 1 and (won or not winning.shared)):
        return None
    if won == (right := top if len(top) == 1 or not winning or winning.shared else []):
        return None
    if not right:
        return _("the best scores are level, which is a draw")
    return _("the best score is that of {players}").format(players=join_words([*chain(*right)]))
