"""An open log: its verdict, and the moves that can be typed next."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

from referee import limits
from referee.authoring.editor.buffers import Buffer, Buffers, Underline, shown_in
from referee.authoring.editor.symbols import Symbol, rulesets_in
from referee.authoring.playtest import Level
from referee.engine.machine import Machine
from referee.errors import Place, RefereeError, RulesetError, Unreadable
from referee.explain.words.problems import problem_lines, warning_text
from referee.files import read_stream
from referee.i18n import _
from referee.language.loader import is_path, locate
from referee.language.model.values import Unseen
from referee.live import typed_line
from referee.live.complete import completions, open_moves
from referee.live.draft import Draft
from referee.live.log_version import LogVersion, replayed
from referee.logs.edit import Layout
from referee.logs.notation.write import Writer
from referee.logs.read import Log, parse_log
from referee.logs.script import machine_for, read_script
from referee.logs.spelling import DASHES, TOP_KEYS, any_of
from referee.replay.outcome import Outcome, place_of, play
from referee.replay.problems import NotRead, Problem, Verdict
from referee.text import fold, plain

_KEY = rf"""["']?({any_of(TOP_KEYS, "game", "players", "moves")})["']? *[:：] *["']?([^\n#"',]*)"""


def is_log(buffer: Buffer) -> bool:
    """Editors send every YAML file. A log has two of its three main keys, or names a game that we know."""
    text = "\n".join(buffer.lines).removeprefix("\ufeff")
    first = re.search(r"^( *)(?!---)([^\s#])", text, re.M)
    if not first:
        return False
    opening = r"[{,]\s*" if first[2] == "{" else f"^ {{{len(first[1])}}}"
    keys = {
        TOP_KEYS.get(fold(key)): value.strip() for key, value in re.findall(opening + _KEY, text, re.M | re.I)
    }
    with suppress(Unreadable):
        return len(keys) > 1 or (
            "game" in keys and (is_path(keys["game"]) or bool(locate(keys["game"], Path())))
        )
    return False


def _machine(buffers: Buffers, buffer: Buffer, log: Log) -> Machine:
    def load(
        names: Sequence[str], folder: Path, _variants: object, retired: bool = False, **_: object
    ) -> Machine:
        paths = [buffers.loader.locate(name.strip(), folder) for name in names]
        return buffers.build(buffer, paths, retired).machine

    return machine_for(log, load=load)


def log_underlines(buffers: Buffers, buffer: Buffer) -> Iterator[Underline]:
    file = str(buffer.path)
    try:
        data = read_stream(BytesIO(buffer.text.encode(errors="replace")), file, limits.FILE_BYTES)
        log = parse_log(data, file, buffer.path.parent)
        outcome = play(read_script(log, machine=_machine(buffers, buffer, log)))
    except Unreadable as error:
        yield from _unreadable(error, error.place or Place(file, 1))
        return
    if outcome.problem:
        yield from _problem(outcome, outcome.problem)
    told = outcome.problem.error if isinstance(outcome.problem, NotRead) else None
    for unread in outcome.script.unread:
        yield from _unreadable(unread, unread.place) if unread.place and unread is not told else ()
    for warning in outcome.replay.stepper.warnings[: limits.MISTAKES] if outcome.begun else ():
        text = warning_text(Writer(outcome.script.setting), warning)
        yield Underline(text, log.document.at(warning.line or 1), Level.WARNING, rule=warning.rule)


def _unreadable(error: Unreadable, place: Place) -> Iterator[Underline]:
    if isinstance(error, RulesetError):
        found = [shown_in(place.file, mistake, place) for mistake in error.faults]
    else:
        found = [Underline(error.message, place)]
    return (one._replace(message=_("unreadable") + _(": ") + one.message) for one in found)


def _problem(outcome: Outcome, problem: Problem) -> Iterator[Underline]:
    setting, document = outcome.script.setting, outcome.script.log.document
    place = place_of(outcome.script, problem)
    if not place or place.file != document.file:
        place = document.at(problem.line or 1)
    if isinstance(problem, NotRead):
        yield from _unreadable(problem.error, place)
        return
    message, *cited = map(str.strip, problem_lines(Writer(setting), problem, None, None))
    related = ((setting.ruleset.rules[problem.rule].place, cited[0]),) if problem.rule else ()
    level = Level.WARNING if problem.verdict is Verdict.UNDETERMINED else Level.ERROR
    yield Underline("\n".join([message, *cited]), place, level, related, problem.rule)


def complete_log(buffers: Buffers, buffer: Buffer, number: int, before: str) -> tuple[int, list[Symbol]]:
    """How many characters at the end of the text `before` the cursor to replace, and with what."""
    if len(before) > limits.LINE_LENGTH or len(buffer.text) > limits.FILE_BYTES:
        return 0, []
    if game := re.fullmatch(
        rf"\ufeff?(?:{any_of(TOP_KEYS, 'game')}) *[:：] *(?:\[(?:.*,)? *)?([^\s,]*)", before, re.I
    ):
        return len(game[1]), rulesets_in(buffer.path, "{}")
    entry = re.fullmatch(rf"\s*[{DASHES}]\s+([^#＃]*)", before)
    if not entry or not (edition := _edition_above(buffers, buffer, number)):
        return 0, []
    length, words = completions(edition, entry[1])
    moves = []
    with suppress(RefereeError, Unseen):
        moves = _whole_moves(edition, entry[1], length) if words else []
    return length, [Symbol(text, "move") for text in dict.fromkeys([*words, *moves])]


def _edition_above(buffers: Buffers, buffer: Buffer, number: int) -> LogVersion | None:
    """The lines below may have the header's keys, or may not be YAML yet."""
    above, below = buffer.lines[: number - 1], buffer.lines[number:]
    for lines in ([*above, "", *below], above):
        with suppress(RefereeError):
            layout = Layout("\n".join(lines) + "\n", str(buffer.path), buffer.path.parent)
            return replayed(layout, partial(_machine, buffers, buffer), before_line=number)
    return None


def _whole_moves(edition: LogVersion, text: str, length: int) -> list[str]:
    """At a move's first word, all that it could go on to be. What is drawn or secret goes word by word."""
    draft = Draft(edition.fed, edition.next_line)
    seat, (*earlier, last) = typed_line.split_line(draft.setting, text)
    if seat is None or len(last.lstrip()) != length:
        return []
    for move in filter(None, map(str.strip, earlier)):
        draft.move(seat, move)
    moves = open_moves(edition._replace(fed=draft.live)).get(draft.setting.names[seat], [])
    space = " " if text[-1:] in (":", ";") else ""
    return [space + move for move in moves if "?" not in move and plain(move).startswith(plain(last))]
