"""Resolves a log against its ruleset, and collects every line of it that can't be read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import (
    Mistake,
    NeedsUpgrade,
    NotALog,
    PassedOver,
    Place,
    RulesetError,
    Unreadable,
    UnreadableLines,
)
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.logs.converted import Converted
from referee.logs.entries import (
    Entry,
    EntryReader,
    UnreadableEntry,
    WrittenMove,
    too_many_moves_error,
    unreadable_entry,
)
from referee.logs.notation.read import get_reader
from referee.logs.position import Position, possible_keys
from referee.logs.read import Log, RawLog
from referee.logs.setting import load_machine, make_setting
from referee.logs.sheets.cells import Sheet, advise_on_columns
from referee.logs.spelling import fold_keys
from referee.text import indent_of
from referee.yamlfile import Located, Text, YamlList, YamlMap

if TYPE_CHECKING:
    from referee.language.earlier import Pinning


class Overrides(NamedTuple):
    """Command-line settings that override the log's. `rules` are variants to stack on the log's game."""

    rules: Sequence[str] = ()
    options: Sequence[tuple[str, Any]] = ()
    rulings: Sequence[tuple[str, str]] = ()


class Silence(NamedTuple):
    """The `silent` players have no line at all, and are `absent` once the log has gone past a move of theirs.

    If it `is_strict`, as while a game is being recorded, a missing move is no gap, and only a `?` is.
    """

    silent: frozenset[int] = frozenset()
    absent: frozenset[int] = frozenset()
    is_strict: bool = False

    @classmethod
    def of(cls, entries: Sequence[Entry], players: int) -> "Silence":
        # A move with no name may be anybody's.
        moves = (one for one in entries if type(one) is WrittenMove)
        seats = {one.seat for one in moves if one.seat is not None or not one.for_the_table}
        return cls(frozenset() if None in seats else frozenset(range(players)) - seats)


@dataclass(frozen=True)
class ResolvedLog:
    """A log read against its ruleset, ready to replay: its setting, its starting position and its entries."""

    log: Log
    setting: Setting
    position: Position | None
    entries: list[Entry]
    passed_over: Sequence[PassedOver] = ()
    silence: Silence = Silence(is_strict=True)

    def strict(self) -> "ResolvedLog":
        """The same log, in which a move that is missing is a foul and not a gap."""
        return replace(self, silence=Silence(is_strict=True))

    def with_rulings(self, rulings: Mapping[str, str]) -> "ResolvedLog":
        """The same log with other readings of these rulings."""
        return replace(self, setting=self.setting.with_rulings(rulings))

    @property
    def entry_errors(self) -> list[Unreadable]:
        """The errors of the entries that can't be read."""
        return [entry.error for entry in self.entries if type(entry) is UnreadableEntry]


def load_log_rules(
    log: Log,
    variants: Sequence[str] = (),
    loader: FileLoader = FileLoader(),
    load: Callable[..., Machine] = load_machine,
) -> Machine:
    """Loads the game that a log names. If `upgrade` would mend the log, the error says so."""
    faults, ruleset = list[Mistake](), None
    try:
        machine = load(log.games, log.folder, variants, loader=loader)
        ruleset = machine.ruleset
    except RulesetError as error:
        faults = error.faults
    except Unreadable as error:
        error.place = error.place or log.document.place(log.get("game"))
        raise
    is_advised = any(isinstance(fault, NeedsUpgrade) for fault in faults)
    if not (is_advised or (faults and variants)) and (pinning := pin_log(log, ruleset, loader)):
        faults = [*faults, NeedsUpgrade.of(log.file, pinning.release.name)]
    if faults:
        raise RulesetError(faults, log.document.place(log.get("game")))
    return machine


def pin_log(log: Log, ruleset: Ruleset | None, loader: FileLoader) -> "Pinning | None":
    """How an earlier release's game would mend a log. `ruleset` is None if its rulesets don't load today.

    A log needs that if its rulesets load only apart, or if a position has a key that the game has lost.
    """
    lost = log.position_keys() - possible_keys(ruleset) if ruleset else set()
    if not (lost or (ruleset is None and len(log.games) > 1)):
        return None
    # Imported late, as it brings in the compiler.
    from referee.language.earlier import pin_stack

    paths = [loader.locate(name.strip(), log.folder) for name in log.games]
    found = pin_stack(paths, log.folder, loader, lost)
    return next((pinning for pinning, then in found if not lost or lost & possible_keys(then)), None)


def resolve_log(log: Log, overrides: Overrides = Overrides(), machine: Machine | None = None) -> ResolvedLog:
    """Resolves a log. An error in its header is raised, and one in an entry becomes an `UnreadableEntry`."""
    machine = machine or load_log_rules(log, overrides.rules)
    if isinstance(log.document, Converted) and not isinstance(log.document, Sheet):
        return _resolve_chat(log, overrides, machine)
    return _resolve(log, overrides, machine)


def _resolve_chat(log: Log, overrides: Overrides, machine: Machine) -> ResolvedLog:
    from referee.logs.chats.entries import ChatEntries

    chat = ChatEntries(log.document, machine)
    keys = YamlMap(log.keys | {Text("players"): chat.players, Text("moves"): chat.moves}).at(log.keys)
    try:
        chat.check_count()
        resolved = _resolve(replace(log, keys=keys), overrides, machine)
    except Unreadable as error:
        error.passed_over = chat.passed_over
        raise
    entries = sorted([*resolved.entries, *map(unreadable_entry, chat.errors)], key=lambda entry: entry.line)
    return replace(resolved, entries=entries, passed_over=chat.passed_over)


def _resolve(log: Log, overrides: Overrides, machine: Machine) -> ResolvedLog:
    document = log.document

    def place(value: Any) -> Place | None:
        return document.place(value) if isinstance(value, Located) else None

    options = [*fold_keys(log.get("options", YamlMap()), document).items(), *overrides.options]
    rulings = [*fold_keys(log.get("rulings", YamlMap()), document).items(), *overrides.rulings]
    setting = make_setting(machine, log.get("players"), options, rulings, place)
    reader, moves = EntryReader(setting, document), log.get("moves", ())
    position = None if log.get("position") is None else reader.positions.read(log.get("position"))
    if log.move_estimate > limits.MOVES:
        raise too_many_moves_error(place(moves))
    for key, text in log.keys.items():
        if key in ("title", "notes", "date"):
            reader.find_misindented_move(key, text)
    if isinstance(document, Sheet):
        entries = _sheet_entries(document, moves, reader, setting)
    else:
        entries = reader.read_all(moves)
    return ResolvedLog(log, setting, position, entries, silence=Silence.of(entries, len(setting.names)))


def _sheet_entries(sheet: Sheet, cells: YamlList, reader: EntryReader, setting: Setting) -> list[Entry]:
    from referee.logs.order import likely_order
    from referee.logs.sheets.above import misplaced_settings

    advise_on_columns(cells, get_reader(setting))
    entries = reader.read_all(cells)
    if errors := [*sheet.errors, *misplaced_settings(sheet, setting)]:
        # Keep only the errors: with the unreadable cells missing, the other moves might look like fouls.
        unread = [*map(unreadable_entry, errors), *(one for one in entries if type(one) is UnreadableEntry)]
        return [*sorted(unread, key=lambda entry: entry.line)]
    return likely_order(entries, setting.ruleset)


def resolve_file(
    raw: RawLog, overrides: Overrides = Overrides(), loader: FileLoader = FileLoader()
) -> ResolvedLog:
    """Resolves a log's file, or raises all of its errors at once.

    If one line stops the file from being read, it is blanked and the file reread, to find more errors.
    """
    errors, skipped = list[Unreadable](), set[int]()
    # Each attempt reads the whole file, so a large one gets few.
    retries = min(limits.UNREADABLE_LINES, limits.FILE_BYTES // (1 + 4 * len(raw.data)))
    for _attempt in range(1 + retries):
        try:
            log = raw.parse_without(skipped) if skipped else raw.parse()
            resolved = resolve_log(log, overrides, load_log_rules(log, overrides.rules, loader))
        except Unreadable as error:
            lines = _lines_to_skip(error, raw) - skipped if retries else set()
            # Report an error that can't be skipped only if it is the first, as skipping may have caused it.
            errors += [error] if lines or not errors else []
            if not lines:
                break
            skipped |= lines
        else:
            if not errors:
                return resolved
            errors += resolved.entry_errors
            break
    first, *others = errors
    others = [error for error in others if not _lost_its_value(error.place, skipped)]
    raise UnreadableLines(first, sort_errors([first, *others])) if others else first


def sort_errors(errors: Iterable[Unreadable]) -> list[Unreadable]:
    """Sorts errors by line and drops duplicates, as a misspelt column heading fails in every row."""
    found = {(error.place, error.message): error for error in errors}.values()
    return sorted(found, key=lambda one: one.place[1:3] if one.place else (0, 0))[: limits.UNREADABLE_LINES]


def _lost_its_value(place: Place | None, skipped: set[int]) -> bool:
    return bool(place and place.source.rstrip().endswith(":") and place.line + 1 in skipped)


def _lines_to_skip(error: Unreadable, raw: RawLog) -> set[int]:
    """The numbers of the error's line and those nested under it. Empty if the line can't be skipped."""
    place = error.place
    if isinstance(error, RulesetError | NotALog) or not (place and place.source and place.file == raw.file):
        return set()
    if raw.is_converted():
        return set() if raw.chat() else {place.line}
    lines = raw.text().split("\n")
    above, line, below = lines[: place.line - 1], lines[place.line - 1], lines[place.line :]
    if any(text.count("{") + text.count("[") > text.count("}") + text.count("]") for text in {*above}):
        return set()
    is_listed = bool(indent_of(line)) or any(map(_has_dash, [*filter(str.strip, above), line][-2:]))
    for count, text in enumerate([*below, "end"]):
        is_inside = not is_listed if _has_dash(text) else indent_of(text) > indent_of(line)
        if text.strip()[:1] not in ("", "#") and not is_inside:
            return set(range(place.line, place.line + count + 1))
    return set()


def _has_dash(line: str) -> bool:
    return line.lstrip().startswith("-")
