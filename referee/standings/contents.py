"""What a log holds, by which two files are known to be one game."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from referee.engine.machine import Machine
from referee.engine.table import Values
from referee.files import decode
from referee.i18n import ENGLISH
from referee.language.loader import FileLoader
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import PASS
from referee.logs.edit import to_plain_data
from referee.logs.entries import Fix, WrittenMove
from referee.logs.metadata import parse_days
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.events import Moved, Notice, Started
from referee.replay.plain import StopAt
from referee.replay.reordering import reordered
from referee.text import fold, plain
from referee.yamlfile import YamlMap


@lru_cache(maxsize=64)
def rules_of(machine: Machine) -> frozenset[str]:
    """The texts of a game's rulesets, which are the same wherever they lie and however they are stacked."""
    return frozenset(decode(FileLoader().read(Path(file)), file).strip() for file in machine.ruleset.files)


def when(date: str) -> tuple[object, ...]:
    """What a date says, however it is written: its days, and its time if it has one."""
    clock = re.search(r"(\d\d?):(\d\d)", fold(date))
    return tuple(parse_days(date)) or fold(date), clock and (int(clock[1]), int(clock[2]))


class _Move(NamedTuple):
    text: str
    is_secret: bool
    is_written: bool


@dataclass(frozen=True)
class Contents:
    """A log's game, whatever its layout. `moves` has each player's, with the implied ones and no passes."""

    rules: frozenset[str]
    date: tuple[object, ...]
    start: dict[str, Any]
    moves: dict[str, list[_Move]]
    # What a copy must have too, but what doesn't make another game of the same moves.
    settings: object
    result: dict[str, Any]
    fixes: int

    @classmethod
    def of(cls, resolved: ResolvedLog) -> "Contents":
        """Replays a log to find what it holds. Raises Unreadable if any of it can't be read."""
        for error in resolved.entry_errors:
            raise error
        setting, log, entries = resolved.setting, resolved.log, reordered(resolved).entries
        replay, writer, start = Replay(setting, resolved.position), Writer(setting, ENGLISH), dict[str, Any]()
        moves: dict[str, list[_Move]] = {plain(name): [] for name in setting.names}

        def add(seat: int, kind: MoveKind, values: Values, is_written: bool = True) -> None:
            if kind.name != PASS and (is_written or not kind.secret):
                text = plain(writer.move(kind, values))
                moves[plain(setting.names[seat])].append(_Move(text, kind.secret, is_written))

        def observe(notice: Notice) -> None:
            if isinstance(notice, Started) and resolved.position:
                start.update(write_position(replay.state))
            elif isinstance(notice, Moved) and notice.move:
                add(*notice.move, not notice.filled)

        if problem := replay.run(entries, StopAt.END_OF_ROUND, observe):
            # The replay didn't get through the log, so go by what is written.
            moves = {name: [] for name in moves}
        for entry in entries if problem else replay.unchecked:
            if type(entry) is WrittenMove:
                add(entry.seat or 0, *entry.parses[0])
        date, result = when(str(log.get("date", ""))), to_plain_data(log.get("result", YamlMap()))
        settings, fixes = (setting.options, setting.rulings), sum(type(one) is Fix for one in entries)
        return cls(rules_of(setting.machine), date, start, moves, settings, result, fixes)

    def is_twin_of(self, other: "Contents") -> bool:
        """Whether both have the same players, date and moves. Either may leave out secret moves."""

        def agree(mine: list[_Move], theirs: list[_Move]) -> bool:
            shown = [[move.text for move in moves if not move.is_secret] for moves in (mine, theirs)]
            return shown[0] == shown[1] and _is_within(*sorted((mine, theirs), key=len))

        return self._begins_as(other) and all(
            agree(own, other.moves[name]) for name, own in self.moves.items()
        )

    def holds(self, other: "Contents") -> bool:
        """Whether this log has all that is written in the other, and perhaps more."""
        written = {name: [move for move in own if move.is_written] for name, own in other.moves.items()}
        return (
            self._begins_as(other)
            and self.settings == other.settings
            and other.result in ({}, self.result)
            and self.fixes >= other.fixes
            and all(_is_within(written[name], own) for name, own in self.moves.items())
        )

    def _begins_as(self, other: "Contents") -> bool:
        same_players = self.moves.keys() == other.moves.keys()
        return same_players and (self.rules, self.date, self.start) == (other.rules, other.date, other.start)


def _is_within(part: list[_Move], whole: list[_Move]) -> bool:
    """Whether the moves are among those of the whole, in the same order."""
    rest = (move.text for move in whole)
    return all(move.text in rest for move in part)
