"""Every line of a log that can't be read, so that all can be mended at once."""

from collections.abc import Iterable
from pathlib import Path

from referee import limits
from referee.errors import NotALog, RulesetError, Unreadable, UnreadableLines
from referee.logs.read import RawLog
from referee.logs.script import Overrides, Script, machine_for, read_script


def in_order(errors: Iterable[Unreadable]) -> list[Unreadable]:
    """By line, and each once: a misspelt name over a column is met in every row."""
    found = {(error.place, error.message): error for error in errors}.values()
    return sorted(found, key=lambda one: one.place[1:3] if one.place else (0, 0))[: limits.UNREADABLE_LINES]


def whole_script(raw: RawLog, overrides: Overrides = Overrides(), fence: Path | None = None) -> Script:  # noqa: B008
    """Where one line keeps the whole file from being read, it is left out, to find what else is wrong."""
    found, without = list[Unreadable](), set[int]()
    # Each attempt reads the whole file, so a large one gets few.
    for _attempt in range(1 + min(limits.UNREADABLE_LINES, limits.FILE_BYTES // (1 + 4 * len(raw.data)))):
        try:
            log = raw.log(without)
            script = read_script(log, overrides, machine_for(log, overrides.rules, fence))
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
