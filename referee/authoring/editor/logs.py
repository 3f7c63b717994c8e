"""An open log: its verdict, and the moves that can be typed next."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

from referee import limits
from referee.authoring.editor.buffers import Buffer, Buffers, Underline, underline_mistake
from referee.authoring.editor.symbols import Symbol, available_rulesets
from referee.authoring.playtest import Level
from referee.engine.machine import Machine
from referee.errors import Place, RefereeError, RulesetError, Unreadable
from referee.explain.words.problems import describe_problem, warning_text
from referee.files import read_stream
from referee.i18n import _
from referee.language.loader import FileLoader, is_path, locate
from referee.live.session import Session
from referee.logs.notation.write import Writer
from referee.logs.read import Log, parse_log
from referee.logs.resolve import load_log_rules, resolve_log
from referee.logs.spelling import DASHES, TOP_KEYS, spelling_pattern
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Problem, UnreadableInput, Verdict
from referee.text import fold

_KEY = rf"""["']?({spelling_pattern(TOP_KEYS, "game", "players", "moves")})["']? *[:：] *["']?([^\n#"',]*)"""
_GAME_SO_FAR = rf"\ufeff?(?:{spelling_pattern(TOP_KEYS, 'game')}) *[:：] *(?:\[(?:.*,)? *)?([^\s,]*)"


def is_log(buffer: Buffer) -> bool:
    """Whether a YAML file has two of a log's three main keys, or names a game that we know."""
    text = "\n".join(buffer.lines).removeprefix("\ufeff")
    first = re.search(r"^( *)(?!---)([^\s#])", text, re.M)
    if not first:
        return False
    opening = r"[{,]\s*" if first[2] == "{" else f"^ {{{len(first[1])}}}"
    found = re.findall(opening + _KEY, text, re.M | re.I)
    keys = {TOP_KEYS.get(fold(key)): value.strip() for key, value in found}
    game = keys.get("game")
    with suppress(Unreadable):
        return len(keys) > 1 or (game is not None and bool(is_path(game) or locate(game, Path())))
    return False


def _machine(buffers: Buffers, buffer: Buffer, log: Log) -> Machine:
    """Loads a log's game from the rulesets as they are in the editor, saved or not."""

    def load(names: Sequence[str], folder: Path, _variants: object, loader: FileLoader) -> Machine:
        paths = [loader.locate(name.strip(), folder) for name in names]
        return buffers.build(buffer, paths).machine

    return load_log_rules(log, loader=buffers.loader, load=load)


def log_underlines(buffers: Buffers, buffer: Buffer) -> Iterator[Underline]:
    """Checks a log, and underlines its problem, its unreadable lines and its warnings."""
    file = str(buffer.path)
    try:
        data = read_stream(BytesIO(buffer.text.encode(errors="replace")), file, limits.FILE_BYTES)
        log = parse_log(data, file, buffer.path.parent)
        outcome = play(resolve_log(log, machine=_machine(buffers, buffer, log)))
    except Unreadable as error:
        yield from _unreadable(error, error.place or Place(file, 1))
        return
    if outcome.problem:
        yield from _problem(outcome, outcome.problem)
    reported = outcome.problem.error if isinstance(outcome.problem, UnreadableInput) else None
    for unread in outcome.resolved.entry_errors:
        yield from _unreadable(unread, unread.place) if unread.place and unread is not reported else ()
    for warning in outcome.replay.stepper.warnings[: limits.MISTAKES] if outcome.begun else ():
        text = warning_text(Writer(outcome.resolved.setting), warning)
        yield Underline(text, log.document.at(warning.line or 1), Level.WARNING, rule=warning.rule)


def _unreadable(error: Unreadable, place: Place) -> Iterator[Underline]:
    if isinstance(error, RulesetError):
        found = [underline_mistake(place.file, mistake, place) for mistake in error.faults]
    else:
        found = [Underline(error.message, place)]
    return (one._replace(message=_("unreadable") + _(": ") + one.message) for one in found)


def _problem(outcome: Outcome, problem: Problem) -> Iterator[Underline]:
    setting, document = outcome.resolved.setting, outcome.resolved.log.document
    text = describe_problem(outcome.resolved, problem)
    place = text.place
    if not place or place.file != document.file:
        place = document.at(problem.line or 1)
    if isinstance(problem, UnreadableInput):
        yield from _unreadable(problem.error, place)
        return
    related = ((setting.ruleset.rules[text.rule].place, str(text.citation)),) if text.rule else ()
    level = Level.WARNING if problem.verdict is Verdict.UNDETERMINED else Level.ERROR
    yield Underline("\n".join(map(str.strip, text.lines())), place, level, related, problem.rule)


def complete_log(buffers: Buffers, buffer: Buffer, number: int, before: str) -> tuple[int, list[Symbol]]:
    """Completes a line of a log: how many characters before the cursor to replace, and the candidates."""
    if len(before) > limits.LINE_LENGTH or len(buffer.text) > limits.FILE_BYTES:
        return 0, []
    if game := re.fullmatch(_GAME_SO_FAR, before, re.I):
        return len(game[1]), available_rulesets(buffer.path, "{}")
    entry = re.fullmatch(rf"\s*[{DASHES}]\s+([^#＃]*)", before)
    if not entry or not (session := _session_without(buffers, buffer, number)):
        return 0, []
    length, words = session.complete(entry[1], line=number, whole_moves=True)
    return length, [Symbol(text, "move") for text in words]


def _session_without(buffers: Buffers, buffer: Buffer, number: int) -> Session | None:
    """Opens the log with one line blanked. Later lines may hold header keys, so are cut only on error."""
    above, below = buffer.lines[: number - 1], buffer.lines[number:]
    load = partial(_machine, buffers, buffer)
    for lines in ([*above, "", *below], above):
        with suppress(RefereeError):
            return Session("\n".join(lines) + "\n", str(buffer.path), buffer.path.parent, load)
    return None
