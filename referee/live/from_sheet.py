"""A sheet as the text of a log, which can be written to."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from referee.errors import Unreadable, UnreadableLines
from referee.explain.words.problems import problem_text
from referee.i18n import _
from referee.logs.edit import NewEntry, as_written
from referee.logs.entries import Entry, Round, WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.read import parse_log
from referee.logs.script import Script, in_order, read_script
from referee.logs.write import header_lines
from referee.replay.driver import Ending, Replay
from referee.replay.events import Moved, News
from referee.replay.outcome import Outcome, play
from referee.yamlfile import Keys


def as_log(script: Script, copy_of: str = "") -> str:
    """It is judged as the sheet is, or Unreadable says why there is none."""
    if unread := in_order(script.unread):
        raise UnreadableLines(unread[0], unread)
    log, outcome = script.log, play(script)
    header = {str(key): as_written(value) for key, value in log.keys.items() if key != "moves"}
    header = dict.fromkeys(("title", "date", "game", "players")) | header | {"copy-of": copy_of}
    for entries in _orders(script):
        lines = (f"  - {entry}\n" for entry in _written(replace(script, entries=entries)))
        text = "\n".join(header_lines(header)) + "".join(lines)
        copy = read_script(parse_log(text.encode(), log.file, log.folder), machine=script.setting.machine)
        if _verdict(play(copy)) == _verdict(outcome):
            return text
    if problem := outcome.problem:
        raise Unreadable(problem_text(Writer(script.setting), problem), problem.place)
    message = _(
        "the order of play in {file} can't be told yet; fill in the rest of its last round, or clear it"
    )
    raise Unreadable(message.format(file=log.file))


def _orders(script: Script) -> Iterator[list[Entry]]:
    """The second takes a replay, and is seldom needed."""
    yield script.entries
    yield _in_order_of_play(script)


def _verdict(outcome: Outcome) -> object:
    position = write_position(outcome.state) if outcome.begun else None
    return outcome.verdict, outcome.problem and outcome.problem.rule, position


def _in_order_of_play(script: Script) -> list[Entry]:
    """Each round's moves change places among themselves. Those that were never played come last."""
    cells = defaultdict[tuple[int | None, int | None], deque[WrittenMove]](deque)
    for entry in script.entries:
        if isinstance(entry, WrittenMove):
            cells[entry.line, entry.seat].append(entry)
    ranks: dict[tuple[int, int], int] = {}

    def observe(news: News) -> None:
        if (
            isinstance(news, Moved)
            and news.move
            and not news.filled
            and (left := cells[news.line, news.move.seat])
        ):
            ranks[left.popleft()[:2]] = len(ranks)

    problem = Replay(script.setting, script.position).run(script.entries, Ending.RUN_ON, observe)
    if problem and problem.move:
        ranks.setdefault(problem.move[:2], len(ranks))
    found: list[Entry] = []
    for _is_round, group in groupby(script.entries, lambda entry: isinstance(entry, Round)):
        entries = list(group)
        moves = [entry for entry in entries if isinstance(entry, WrittenMove)]
        ordered = iter(sorted(moves, key=lambda move: ranks.get(move[:2], len(ranks))))
        found += [next(ordered) if isinstance(entry, WrittenMove) else entry for entry in entries]
    return found


def _written(script: Script) -> Iterator[NewEntry]:
    keyed = (entry for entry in script.log.get("moves") if type(entry) is Keys)
    for seat, run in groupby(script.entries, lambda one: one.seat if isinstance(one, WrittenMove) else None):
        if seat is None:
            yield from (NewEntry(*as_written(next(keyed)).popitem()) for _entry in run)
        else:
            moves = (one.text for one in run if isinstance(one, WrittenMove))
            yield NewEntry(script.setting.names[seat], "; ".join(moves))
