"""What a log holds, by which two files are known to be one game."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from referee.engine.machine import Machine
from referee.engine.table import Values
from referee.files import decode
from referee.i18n import ENGLISH
from referee.language.loader import FileLoader
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import PASS
from referee.language.model.values import is_known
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


@lru_cache(maxsize=64)
def rules_of(machine: Machine) -> frozenset[bytes]:
    """Digests of a game's rulesets, which are the same wherever they lie and however they are stacked."""
    texts = (decode(FileLoader().read(Path(file)), file).strip() for file in machine.ruleset.files)
    return frozenset(hashlib.sha256(text.encode()).digest() for text in texts)


def when(date: str) -> tuple[object, ...]:
    """What a date says, however it is written: its days, and its time if it has one. Empty with no date."""
    clock = re.search(r"(?<!\d)(\d\d?)(?::(\d\d)| ?[點時] ?(\d\d?)?| ?(?=[ap]m))", text := fold(date))
    hours = clock and int(clock[1]) + 12 * (int(clock[1]) < 12 and bool(re.search(r"p\.?m\b|下午|晚", text)))
    minutes = clock and int(clock[2] or clock[3] or 0)
    return (tuple(parse_days(date)) or text, hours, minutes) if text else ()


class _Move(NamedTuple):
    """A move by its player, its round and its words. The round is None if the replay didn't get to it."""

    player: str
    round: int | None
    text: str
    # Whether a log may leave it out, or leave its values unknown.
    is_optional: bool


@dataclass(frozen=True)
class Contents:
    """A log's game, whatever its layout. The order within a round is left out, as a sheet may do."""

    # The rules, the players and the starting position.
    start: object
    date: tuple[object, ...]
    # No pass is among the moves, nor one with an unknown value. Those that are `implied` weren't written.
    written: Counter[_Move]
    implied: Counter[_Move]
    # What a copy must have too, but what doesn't make another game of the same moves.
    settings: object
    fixes: int

    @classmethod
    def of(cls, resolved: ResolvedLog) -> "Contents":
        """Replays a log to find what it holds. Raises Unreadable if any of it can't be read."""
        for error in resolved.entry_errors:
            raise error
        setting, entries, position = resolved.setting, reordered(resolved).entries, dict[str, Any]()
        replay, writer = Replay.of(resolved), Writer(setting, ENGLISH)
        written, implied = Counter[_Move](), Counter[_Move]()

        def add(moves: Counter[_Move], round_: int | None, seat: int, kind: MoveKind, values: Values) -> None:
            if kind.name != PASS and is_known(values):
                words = plain(writer.move(kind, values)).split()
                text = " ".join(sorted(words) if any(slot.type.is_list for slot in kind.slots) else words)
                is_optional = kind.secret or kind.implied or bool(kind.random_slots)
                moves[_Move(plain(setting.names[seat]), round_, text, is_optional)] += 1

        def observe(notice: Notice) -> None:
            if isinstance(notice, Started) and resolved.position:
                position.update(write_position(replay.state))
            elif isinstance(notice, Moved) and notice.move:
                add(implied if notice.filled else written, notice.round, *notice.move)

        if problem := replay.run(entries, StopAt.END_OF_ROUND, observe):
            written.clear()
        for entry in entries if problem else replay.unchecked:
            if type(entry) is WrittenMove:
                add(written, None, entry.seat or 0, *entry.parses[0])
        start = rules_of(setting.machine), {*map(plain, setting.names)}, position
        settings, fixes = (setting.options, setting.rulings), sum(type(one) is Fix for one in entries)
        return cls(start, when(str(resolved.log.get("date", ""))), written, implied, settings, fixes)

    @cached_property
    def _required(self) -> frozenset[tuple[_Move, int]]:
        return frozenset(one for one in (self.written + self.implied).items() if not one[0].is_optional)

    def has_the_moves_of(self, other: "Contents") -> bool:
        """Whether both have the same players and moves. One may lack those that can be left out."""
        if self._required != other._required or self.start != other.start:
            return False
        mine, theirs = self.written + self.implied, other.written + other.implied
        return mine <= theirs or theirs <= mine

    def holds(self, other: "Contents") -> bool:
        """Whether this log has the date, the settings and all the moves that are written in the other."""
        mine, theirs = self.written + self.implied, other.written
        if any(move.round is None for move in mine + theirs):
            mine, theirs = (
                Counter(one._replace(round=None) for one in each.elements()) for each in (mine, theirs)
            )
        same = (self.start, self.settings) == (other.start, other.settings) and other.date in ((), self.date)
        return same and self.fixes >= other.fixes and theirs <= mine
