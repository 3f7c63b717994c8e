"""Reads a log's file and saves it atomically. Also converts a sheet or a chat to a log, to be added to."""

import os
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from referee import limits
from referee.errors import NotSaved, Unreadable, UnreadableLines
from referee.explain.words.problems import problem_text
from referee.files import decode_verbatim, open_atomic, read_bytes
from referee.i18n import _
from referee.logs.edit import NewEntry, to_plain_data
from referee.logs.entries import Entry, Round, WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.read import parse_log
from referee.logs.resolve import ResolvedLog, resolve_log, sort_errors
from referee.logs.write import header_lines
from referee.replay.driver import Replay
from referee.replay.events import Moved, Notice
from referee.replay.outcome import Outcome, play
from referee.replay.plain import StopAt
from referee.resources import cache_path
from referee.yamlfile import YamlMap


class LogFile:
    """Reads and saves a log in the encoding that it came in, and never over another program's change.

    `data` is what the file held when it was last read or written, and None where there was no file.
    """

    def __init__(self, name: str, folder: Path = Path()) -> None:
        self.name = name
        self.path = folder / name
        self.data = self.read()
        self.has_failed = False

    def read(self) -> bytes | None:
        """Reads the file's current bytes, or returns None if there is no file."""
        if not os.path.exists(self.path):
            return None
        if not (self.path.is_file() or self.path.is_dir()):
            raise NotSaved(_("{file} isn't an ordinary file").format(file=self.name))
        return read_bytes(self.path, limits.FILE_BYTES)

    def decode(self, data: bytes | None) -> str:
        """Decodes the file's bytes, keeping their line endings."""
        return decode_verbatim(data or b"", self.name)[0]

    def save(self, text: str) -> None:
        """Writes the text safely to disk, or raises NotSaved and leaves the file as it was."""
        try:
            self.write(decode_verbatim(self.data or b"", self.name)[1].encode(text))
        except NotSaved:
            self.has_failed = True
            raise

    def write(self, data: bytes) -> None:
        """Like `save`, for bytes."""
        if len(data) > limits.FILE_BYTES:
            message = _("{file} would be larger than the limit of {limit:,} bytes")
            raise NotSaved(message.format(file=self.name, limit=limits.FILE_BYTES))
        try:
            with open_atomic(self.path, self._if_unchanged()) as out:
                out.write(data)
        except OSError as error:
            message = _("{file} can't be written: {cause}").format(file=self.name, cause=error.strerror)
            raise NotSaved(message) from None
        self.data = data

    @contextmanager
    def _if_unchanged(self) -> Iterator[None]:
        """Wraps the rename: locks the folder, refuses if the file has changed, and syncs afterwards."""
        folder = os.path.dirname(os.path.realpath(self.path))
        with _locked(folder):
            if self.read() != self.data:
                raise NotSaved(_("{file} has just been changed by another program").format(file=self.name))
            yield
        # Not every system can sync a folder.
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    """Keeps this user's other sessions from saving in a folder. The lock's file is in the user's cache.

    Where no lock can be had, as in a browser or with no home folder, the save goes on without one.
    """
    with ExitStack() as stack:
        if sys.platform != "emscripten" and (path := cache_path(f"lock {folder}")):
            from filelock import FileLock

            with suppress(OSError, NotImplementedError):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                stack.enter_context(FileLock(path))
        yield


# ---- Sheets


def sheet_as_log(resolved: ResolvedLog, copy_of: str = "") -> str:
    """Converts a sheet or a chat to a log's text, with the same verdict. Raises Unreadable if it can't."""
    if unread := sort_errors(resolved.entry_errors):
        raise UnreadableLines(unread[0], unread)
    log, outcome = resolved.log, play(resolved)
    resolved = outcome.resolved
    header = {str(key): to_plain_data(value) for key, value in log.keys.items() if key != "moves"}
    header = dict.fromkeys(("title", "date", "game", "players")) | header | {"copy-of": copy_of}
    for entries in (resolved.entries, _in_order_of_play(resolved)):
        lines = (f"  - {entry}\n" for entry in _as_written(replace(resolved, entries=entries)))
        text = "\n".join(header_lines(header)) + "".join(lines)
        copy = resolve_log(parse_log(text.encode(), log.file, log.folder), machine=resolved.setting.machine)
        if _verdict(play(copy)) == _verdict(outcome):
            return text
    if problem := outcome.problem:
        raise Unreadable(problem_text(Writer(resolved.setting), problem), problem.place)
    message = _(
        "the order of play in {file} can't be told yet; fill in the rest of its last round, or clear it"
    )
    raise Unreadable(message.format(file=log.file))


def _verdict(outcome: Outcome) -> object:
    """The verdict, broken rule and final position, on which a sheet and its copy must agree."""
    position = write_position(outcome.state) if outcome.begun else None
    return outcome.verdict, outcome.problem and outcome.problem.rule, position


def _in_order_of_play(resolved: ResolvedLog) -> list[Entry]:
    """Sorts each round's moves as they were played. Those that were never played come last."""
    cells = defaultdict[tuple[int | None, int | None], deque[WrittenMove]](deque)
    for entry in resolved.entries:
        if isinstance(entry, WrittenMove):
            cells[entry.line, entry.seat].append(entry)
    ranks: dict[tuple[int, int], int] = {}

    def observe(notice: Notice) -> None:
        if not isinstance(notice, Moved) or notice.filled:
            return
        if notice.move and (left := cells[notice.line, notice.move.seat]):
            ranks[left.popleft()[:2]] = len(ranks)

    problem = Replay.of(resolved).run(resolved.entries, StopAt.END_OF_ROUND, observe)
    if problem and problem.move:
        ranks.setdefault(problem.move[:2], len(ranks))
    found: list[Entry] = []
    for _is_round, group in groupby(resolved.entries, lambda entry: isinstance(entry, Round)):
        entries = list(group)
        moves = [entry for entry in entries if isinstance(entry, WrittenMove)]
        ordered = iter(sorted(moves, key=lambda move: ranks.get(move[:2], len(ranks))))
        found += [next(ordered) if isinstance(entry, WrittenMove) else entry for entry in entries]
    return found


def _as_written(resolved: ResolvedLog) -> Iterator[NewEntry]:
    keyed = (entry for entry in resolved.log.get("moves") if type(entry) is YamlMap)
    runs = groupby(resolved.entries, lambda one: one.seat if isinstance(one, WrittenMove) else None)
    for seat, run in runs:
        if seat is None:
            yield from (NewEntry(*to_plain_data(next(keyed)).popitem()) for _entry in run)
        else:
            moves = (one.text for one in run if isinstance(one, WrittenMove))
            yield NewEntry(resolved.setting.names[seat], "; ".join(moves))
