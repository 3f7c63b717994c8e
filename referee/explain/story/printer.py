"""A story as lines of text, or as data."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from referee.explain.story.builder import Passage
from referee.explain.words.speaker import in_a_row
from referee.i18n import _
from referee.language.model.ruleset import Weight

_LINE_LENGTH = 110


def in_lines(passages: Iterable[Passage]) -> list[str]:
    """Short sentences of one rule, such as each player's in turn, share a line."""
    lines: list[str] = []
    last = None
    for passage in passages:
        kind = (passage.round, passage.phase, passage.rules) if passage.weight is not Weight.NEWS else None
        if kind and kind == last and len(lines[-1]) + len(passage.text) < _LINE_LENGTH:
            lines[-1] = in_a_row([lines[-1], passage.text])
        else:
            lines.append(passage.text)
        last = kind
    return lines


def certain_lines(passages: Sequence[Passage]) -> Iterator[str]:
    if passages:
        yield _("Whatever is chosen:")
        yield from (f"  {line}" for line in in_lines(passages))


def passage_data(passage: Passage, names: Sequence[str]) -> dict[str, Any]:
    return {
        "text": passage.text,
        "news": passage.weight is Weight.NEWS,
        "round": passage.round,
        "phase": passage.phase,
        "line": passage.line,
        "player": None if passage.seat is None else names[passage.seat],
        "rules": passage.rules,
    }


def story_lines(passages: Iterable[Passage]) -> Iterator[str]:
    """Round by round, each with its news first."""
    for round_, told in groupby(passages, lambda passage: passage.round):
        yield _("Round {round}").format(round=round_) if round_ else _("Set-up")
        passages = list(told)
        news = [passage for passage in passages if passage.weight is Weight.NEWS]
        rest = in_lines(passage for passage in passages if passage.weight is not Weight.NEWS)
        yield from (f"  {passage.text}" for passage in news)
        if news and rest:
            yield "  " + _("The rest of the round, in order of play:")
        yield from (f"{'    ' if news else '  '}{line}" for line in rest)
