"""What a sheet says of the order of its moves, and the order in which they are tried first."""

import re
from heapq import merge
from itertools import groupby
from sys import maxsize

from referee.language.model.ruleset import Ruleset
from referee.logs.entries import Entry, WrittenMove
from referee.text import plain


def must_precede(first: WrittenMove, second: WrittenMove, ruleset: Ruleset) -> bool:
    """Whether a move of a row must stay before a later one: by sharing its cell, or by their phases."""
    return (
        _column(first) == _column(second)
        or _phases(first, ruleset)[1] < _phases(second, ruleset)[0] < maxsize
    )


def likely_order(entries: list[Entry], ruleset: Ruleset) -> list[Entry]:
    """Puts the moves of each player's row in the order of the rules, whatever the order of the columns."""

    def rank(move: WrittenMove) -> tuple[int, ...]:
        first, last = _phases(move, ruleset)
        names = {kind.name for kind, _values in move.parses}
        steps = (step for phase in ruleset.phases[first : first + 1] for step in phase.steps)
        return first, last, next((at for at, step in enumerate(steps) if names & {*step.moves}), maxsize)

    found: list[Entry] = []
    for _line, group in groupby(entries, lambda entry: entry.line):
        row, columns = list(group), dict[str, list[WrittenMove]]()
        for move in (entry for entry in row if type(entry) is WrittenMove):
            columns.setdefault(_column(move), []).append(move)
        if len(columns) > 1:
            first = next(at for at, entry in enumerate(row) if type(entry) is WrittenMove)
            others = (entry for entry in row[first:] if type(entry) is not WrittenMove)
            row[first:] = [*merge(*columns.values(), key=rank), *others]
        found += row
    return found


def _column(move: WrittenMove) -> str:
    """Columns such as 'move 1' and 'move 2' are one, which is read from left to right."""
    return move.heading and re.sub(r"[\d ]", "", plain(move.heading))


def _phases(move: WrittenMove, ruleset: Ruleset) -> tuple[int, int]:
    """The first and the last phase in which a move can come up. An any-time move sorts last."""
    phases = range(len(ruleset.phases))
    played = phases[: ruleset.first_phase] if move.round == 0 else phases[ruleset.first_phase :]
    found = [at for at in played for kind, _values in move.parses if kind.name in ruleset.phases[at].offers]
    return (found[0], found[-1]) if found and not move.any_time else (maxsize, maxsize)
