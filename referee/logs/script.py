"""A log read against its ruleset: a setting, a starting position and a list of entries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import NotALog, Place, RulesetError, Unreadable, UnreadableLines
from referee.language.loader import FileLoader
from referee.logs.entries import Entry, Unread, _sheet_entries, _too_many_moves, read_entries, swallowed_move
from referee.logs.position import Position, PositionReader, keys_of
from referee.logs.read import Log, RawLog
from referee.logs.setting import load_machine, make_setting
from referee.logs.sheets.cells import Sheet
from referee.logs.spelling import folded_keys
from referee.yamlfile import Keys, Located


class Overrides(NamedTuple):
    """What the command line says in place of the log. `rules` are variants to stack on the log's game."""

    rules: Sequence[str] = ()
    options: Sequence[tuple[str, Any]] = ()
    rulings: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Script:
    log: Log
    setting: Setting
    position: Position | None
    entries: list[Entry]

    def under(self, rulings: Mapping[str, str]) -> "Script":
        return replace(self, setting=self.setting.under(rulings))

    @property
    def unread(self) -> list[Unreadable]:
        return [entry.error for entry in self.entries if type(entry) is Unread]


def machine_for(
    log: Log,
    variants: Sequence[str] = (),
    loader: FileLoader | None = None,
    load: Callable[..., Machine] = load_machine,
    fence: Path | None = None,
) -> Machine:
    """The log's game, loaded from its files. It has its retired names if a position uses one."""
    place = log.document.place(log.get("game"))
    try:
        machine = load(
            log.games, log.folder, variants, **({"loader": loader} if loader else {"fence": fence})
        )
        if machine.ruleset.layers and (strange := log.position_keys - keys_of(machine.ruleset)):
            with suppress(RulesetError):
                how = {"loader": loader.with_retired_names()} if loader else {"retired": True, "fence": fence}
                older = load(log.games, log.folder, variants, **how)
                return older if strange & keys_of(older.ruleset) else machine
        return machine
    except RulesetError as error:
        error.place = place
        raise
    except Unreadable as error:
        raise Unreadable(error.message, error.place or place) from None


def read_script(log: Log, overrides: Overrides = Overrides(), machine: Machine | None = None) -> Script:
    document, machine = log.document, machine or machine_for(log, overrides.rules)

    def place(value: Any) -> Place | None:
        return document.place(value) if isinstance(value, Located) else None

    options, rulings = (folded_keys(log.get(key, Keys()), document) for key in ("options", "rulings"))
    setting = make_setting(
        machine,
        log.get("players"),
        [*options.items(), *overrides.options],
        [*rulings.items(), *overrides.rulings],
        place,
    )
    positions = PositionReader(setting, document)
    position = None if log.get("position") is None else positions.read(log.get("position"))
    if log.most_moves > limits.MOVES:
        raise _too_many_moves(place(log.get("moves")))
    for key, text in log.keys.items():
        if key in ("title", "notes", "date"):
            swallowed_move(positions.reader, key, text, document)
    if isinstance(document, Sheet):
        return Script(log, setting, position, _sheet_entries(log, document, positions))
    return Script(log, setting, position, read_entries(log.get("moves", ()), positions))


def in_order(errors: Iterable[Unreadable]) -> list[Unreadable]:
    """By line, and each once: a misspelt name over a column is met in every row."""
    found = {(error.place, error.message): error for error in errors}.values()
    return sorted(found, key=lambda one: one.place[1:3] if one.place else (0, 0))[: limits.UNREADABLE_LINES]


def whole_script(
    raw: RawLog,
    overrides: Overrides = Overrides(),
    fence: Path | None = None,
    loader: FileLoader = FileLoader(),
) -> Script:
    """Where one line keeps the whole file from being read, it is left out, to find what else is wrong."""
    found, without = list[Unreadable](), set[int]()
    # Each attempt reads the whole file, so a large one gets few.
    for _attempt in range(1 + min(limits.UNREADABLE_LINES, limits.FILE_BYTES // (1 + 4 * len(raw.data)))):
        try:
            log = raw.log(without)
            script = read_script(
                log,
                overrides,
                machine_for(log, overrides.rules, FileLoader(fence=fence) if fence else loader),
            )
        except Unreadable as error:
            lines = _lines_of(error, raw) - without
            # What can't be left out is worth telling only if leaving out hasn't caused it.
            found += [error] if lines or not found else []
            if not lines:
                break
            without |= lines
        else:
            if not found:
                return script
            found += script.unread
            break
    first, *others = found
    others = [error for error in others if not _has_lost_a_part(error, without)]
    raise UnreadableLines(first, in_order([first, *others])) if others else first


def _has_lost_a_part(error: Unreadable, without: set[int]) -> bool:
    place = error.place
    return bool(place and place.source.rstrip().endswith(":") and place.line + 1 in without)


def _lines_of(error: Unreadable, raw: RawLog) -> set[int]:
    """The line of the error, with those that can't stand without it."""
    place = error.place
    if isinstance(error, RulesetError | NotALog) or not (place and place.source and place.file == raw.file):
        return set()
    if raw.rows() is not None:
        return {place.line}
    lines = raw.text().split("\n")
    above, line, below = lines[: place.line - 1], lines[place.line - 1], lines[place.line :]
    if any(text.count("{") + text.count("[") > text.count("}") + text.count("]") for text in above):
        return set()
    is_listed = bool(_margin(line)) or any(map(_has_dash, [*filter(str.strip, above), line][-2:]))
    for count, text in enumerate([*below, "end"]):
        is_inside = not is_listed if _has_dash(text) else _margin(text) > _margin(line)
        if text.strip()[:1] not in ("", "#") and not is_inside:
            return set(range(place.line, place.line + count + 1))
    return set()


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


def _has_dash(line: str) -> bool:
    return line.lstrip().startswith("-")
