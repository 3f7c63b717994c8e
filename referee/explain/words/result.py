"""A game's result in the reader's language: who wins, how a tie was broken, and the scores."""

import re
from typing import NamedTuple

from referee.engine.scoring import Result, Score
from referee.engine.state import Setting
from referee.explain.words.rules import Citation, citation
from referee.explain.words.speaker import Speaker, join_words, with_detail
from referee.i18n import _
from referee.language.model.ruleset import Rank
from referee.logs.notation.write import Writer
from referee.replay.outcome import Outcome


class ScoreText(NamedTuple):
    """One player's score. `total` is None if they are `out`, or if it rests on an unknown value."""

    player: str
    total: int | None
    out: bool
    # Each part of the sum, as its label and its points.
    parts: list[tuple[str, int]]
    sentence: str

    @property
    def figure(self) -> str:
        """The number, "out" or "?"."""
        return str(self.total) if self.total is not None else _("out") if self.out else "?"


class ResultText(NamedTuple):
    """How a game ended, or how it stands, in the reader's language."""

    # Such as "Ann wins", "Ann and Bo win together" or "the game isn't over".
    headline: str
    # How a tie was broken, or that it wasn't, and the rule for that. Empty and None without a tie.
    tie_break: str
    tie_rule: Citation | None
    scores: list[ScoreText]

    @property
    def explained(self) -> str:
        """The headline with any tie-break."""
        return with_detail(self.headline, self.tie_break)

    @property
    def score_list(self) -> str:
        """Such as "Ann 3, Bo out"."""
        return _(", ").join(f"{score.player} {score.figure}" for score in self.scores)

    @property
    def summary(self) -> str:
        """Such as "Ann wins (Ann 3, Bo out)"."""
        return _("{result} ({scores})").format(result=self.headline, scores=self.score_list)


def describe_result(outcome: Outcome) -> ResultText:
    """Puts the winners and scores into words, for any front end to lay out.

    Raises RulesetError if the rules for scoring have a mistake.
    """
    writer, winning = Writer(outcome.resolved.setting), outcome.resolved.setting.ruleset.winning
    tie_break = tie_break_text(writer.setting, outcome.result)
    scores = [score_text(writer, seat, score, outcome.finished) for seat, score in enumerate(outcome.scores)]
    for seat in outcome.unscored:
        text = _("{player}'s score rests on a value that the log doesn't give.")
        scores[seat] = scores[seat]._replace(out=False, sentence=text.format(player=scores[seat].player))
    rule = citation(writer.ruleset, winning.rule) if tie_break and winning else None
    return ResultText(winner_text(outcome), tie_break, rule, scores)


def winner_text(outcome: Outcome) -> str:
    """Says who has won, or why that can't be said."""
    if not outcome.finished:
        return _("I can't tell whether the game is over") if outcome.may_be_over else _("the game isn't over")
    if not outcome.is_scored:
        return _("I can't tell who wins")
    if not outcome.state.seats:
        return _("nobody wins, as every player has left")
    return winners_text(outcome.resolved.setting, outcome.result)


def winners_text(setting: Setting, result: Result) -> str:
    """Names the winners: "win together" for one team, and "share the win" for a tie."""
    winners = [setting.names[seat] for seat in result.winners]
    if len(winners) < 2:
        return _("{player} wins").format(player=winners[0]) if winners else _("nobody wins")
    one_team = setting.ruleset.teams and not result.tied
    form = _("{players} win together") if one_team else _("{players} share the win")
    return form.format(players=join_words(winners))


def ending_text(outcome: Outcome) -> str:
    """Says that the game has ended, and in which round if the log tells that."""
    form = _("The game ended in round {round}") if outcome.has_rounds else _("The game has ended")
    return form.format(round=outcome.state.round)


def score_text(writer: Writer, seat: int, score: Score | None, is_final: bool = True) -> ScoreText:
    """Puts a player's score into words. With none, they are out."""
    player = writer.setting.names[seat]
    if score is None:
        text = _("{player} is out, and has no score.")
        return ScoreText(player, None, True, [], text.format(player=player))
    parts = [(writer.message(part.label), part.points) for part in score.parts]
    form = _("{player} scores {score}") if is_final else _("{player} scores {score} so far")
    text = form.format(player=player, score=score.total)
    if len(parts) > 1:
        text = with_detail(text, sum_text(writer, score))
    elif parts:
        text = _("{scoring}, for {label}").format(scoring=text, label=parts[0][0])
    return ScoreText(player, score.total, False, parts, _("{sentence}.").format(sentence=text))


def sum_text(writer: Writer, score: Score) -> str:
    """The parts of a score, such as "3 for houses and 4 for floors"."""
    form = _("{points} for {label}")
    return join_words([form.format(points=p.points, label=writer.message(p.label)) for p in score.parts])


def tie_break_text(setting: Setting, result: Result) -> str:
    """How a tie was broken, or that it wasn't. It is empty where there was none."""
    speaker, (_winners, contests, stays_tied) = Speaker(setting), result
    if not (tied := contests if stays_tied else contests[:-1]):
        return ""
    texts = []
    for rank, values in tied:
        best = (max if rank.highest else min)(values.values())
        form = _("{value} points") if rank.label == "score" else _("{value} for the {what}")
        texts.append(form.format(value=best, what=_rank_name(speaker, rank)))
    levels = join_words(texts)
    if stays_tied:
        return _("they are tied on {levels}").format(levels=levels)
    rank, values = contests[-1]
    if rank.highest:
        form = _("tied on {levels}, so the higher {what} wins ({values})")
    else:
        form = _("tied on {levels}, so the lower {what} wins ({values})")
    each = _(", ").join(f"{speaker.setting.names[seat]} {value}" for seat, value in values.items())
    return form.format(levels=levels, what=_rank_name(speaker, rank), values=each)


def _rank_name(speaker: Speaker, rank: Rank) -> str:
    """What a rule for winning ranks the players by, in words."""
    if re.fullmatch(r"[\w-]+", rank.label):
        return speaker.name_as_words(rank.label)
    # Imported late, to keep the ruleset's tree out of the start-up of most checks.
    from referee.explain.words.conditions import Conditions
    from referee.language.model.tree import Formula

    formula = speaker.ruleset.tree.routines[rank.function]
    assert isinstance(formula, Formula)
    return (Conditions(speaker).noun(formula.value) or _("tie-break")).removeprefix("the ")
