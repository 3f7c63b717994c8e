"""Scores and winners in sentences."""

import re

from referee.engine import scoring
from referee.engine.ranking import Score
from referee.explain.words.phrases import who_wins
from referee.explain.words.speaker import Speaker, listed
from referee.i18n import _
from referee.language.model.ruleset import Rank
from referee.language.model.values import Unseen
from referee.logs.notation.write import Writer
from referee.replay.outcome import Outcome


def sum_text(writer: Writer, score: Score) -> str:
    form = _("{points} for {label}")
    return listed([form.format(points=part.points, label=writer.message(part.label)) for part in score.parts])


def is_out(outcome: Outcome, seat: int) -> bool:
    """A score is missing for a player who is out, and also where it rests on an unknown value."""
    try:
        return outcome.scores[seat] is None and scoring.score(outcome.state.copy(), seat) is None
    except Unseen:
        return False


def score_text(outcome: Outcome, seat: int) -> str:
    writer, score = Writer(outcome.script.setting), outcome.scores[seat]
    player = writer.setting.names[seat]
    if score is None:
        form = (
            _("{player} is out, and has no score.")
            if is_out(outcome, seat)
            else _("{player}'s score rests on a value that the log doesn't give.")
        )
        return form.format(player=player)
    form = _("{player} scores {score}") if outcome.finished else _("{player} scores {score} so far")
    text = form.format(player=player, score=score.total)
    if len(score.parts) > 1:
        text = _("{what}: {value}").format(what=text, value=sum_text(writer, score))
    elif score.parts:
        text = _("{scoring}, for {label}").format(scoring=text, label=writer.message(score.parts[0].label))
    return _("{sentence}.").format(sentence=text)


def tie_break_text(outcome: Outcome) -> str:
    """How a tie was broken, or that it wasn't. It is empty where there was none."""
    speaker, (_winners, contests, stays_tied) = Speaker(outcome.script.setting), outcome.result
    if not (tied := contests if stays_tied else contests[:-1]):
        return ""
    levels = listed([_level(speaker, rank, values) for rank, values in tied])
    if stays_tied:
        return _("they are tied on {levels}").format(levels=levels)
    rank, values = contests[-1]
    form = (
        _("tied on {levels}, so the higher {what} wins ({values})")
        if rank.highest
        else _("tied on {levels}, so the lower {what} wins ({values})")
    )
    each = _(", ").join(f"{speaker.setting.names[seat]} {value}" for seat, value in values.items())
    return form.format(levels=levels, what=_rank_words(speaker, rank), values=each)


def _level(speaker: Speaker, rank: Rank, values: dict[int, int]) -> str:
    best = (max if rank.highest else min)(values.values())
    form = _("{value} points") if rank.label == "score" else _("{value} for the {what}")
    return form.format(value=best, what=_rank_words(speaker, rank))


def _rank_words(speaker: Speaker, rank: Rank) -> str:
    if re.fullmatch(r"[\w-]+", rank.label):
        return speaker.word_for(rank.label)
    # Imported late, as most checks need nothing of the tree.
    from referee.explain.words.conditions import Conditions
    from referee.language.model.tree import Formula

    formula = speaker.ruleset.tree.routines[rank.function]
    assert isinstance(formula, Formula)
    return (Conditions(speaker).noun(formula.value) or _("tie-break")).removeprefix("the ")


def result_text(outcome: Outcome) -> str:
    """Who wins a finished game, with any tie-break."""
    names, result = outcome.script.setting.names, outcome.result
    winner = who_wins([names[seat] for seat in result.winners])
    if outcome.script.setting.ruleset.teams and result.winners[1:] and not result.tied:
        winner = _("{players} win together").format(players=listed([names[seat] for seat in result.winners]))
    tie = tie_break_text(outcome)
    return _("{what}: {value}").format(what=winner, value=tie) if tie else winner
