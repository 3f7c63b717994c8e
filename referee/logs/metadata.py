"""What a log says about its game: the result, and the date."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from referee.errors import Unreadable, suggest
from referee.i18n import _
from referee.logs.notation.vocabulary import FLAGS, NONE
from referee.logs.read import NOTHING, Log
from referee.text import fold, shorten, strip_invisible
from referee.yamlfile import Text


def read_result(log: Log) -> dict[str, Any]:
    """Reads a log's `result` as the plain values that a report has under the same keys."""
    result = {str(key): _result_value(log, key, value) for key, value in log.get("result", {}).items()}
    # Without this, a log that stopped early at a foul would pass on `finished: false` alone.
    if result and not (result.get("line") or result.get("rule")):
        result = {"verdict": "legal"} | result
    return result


def _result_value(log: Log, key: str, value: Any) -> Any:
    match key:
        case "finished" if fold(value) not in FLAGS:
            raise log.document.error(_("'finished' is true or false"), value)
        case "finished":
            return FLAGS[fold(value)]
        case "winners":
            return sorted(_player(log, name) for name in value)
        case "scores":
            return {_player(log, name): _number(log, score) for name, score in value.items()}
        case "line":
            return _number(log, value)
        case "rule":
            return None if fold(value) in (*NOTHING, *NONE) else fold(value)
    return str(value)


def _number(log: Log, text: Text) -> int | None:
    try:
        return None if fold(text) in (*NOTHING, *NONE, "out", "淘汰") else int(fold(text))
    except ValueError:
        message = _("'{word}' should be a number, or null").format(word=shorten(text))
        raise log.document.error(message, text) from None


def _player(log: Log, text: Text) -> str:
    names = [strip_invisible(str(name)) for name in log.get("players")]
    for name in names:
        if fold(name) == fold(text):
            return name
    message = _("the result names '{name}', who isn't playing").format(name=shorten(text))
    raise log.document.error(message + suggest(text, names), text)


# ---- Dates

_MONTHS = "january february march april may june july august september october november december"
_TAIWAN_YEAR_ZERO = 1911
_YEAR_FIRST = r"(?<!\d)(\d{4})(?: ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)|(\d\d)(\d\d))(?!\d)"
_YEAR_LAST = r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"\b(?P<month>[a-z]{3,9})\.?"
_YEAR = r",?[ -](?P<year>\d{4})(?!\d)"


def parse_date(text: str) -> list[date]:
    """The dates that a text can mean: two if its day and month could be swapped, and none if invalid."""
    text, ways = _with_western_year(text), list[tuple[str | int, ...]]()
    if found := re.search(_YEAR_FIRST, text):
        ways = [tuple(filter(None, found.groups()))]
    elif found := re.search(_YEAR_LAST, text):
        ways = [(found[3], found[2], found[1]), (found[3], found[1], found[2])]
    elif found := re.search(f"{_DAY}[ -]{_MONTH}{_YEAR}", text) or re.search(f"{_MONTH} {_DAY}{_YEAR}", text):
        ways = [(found["year"], month, found["day"]) for month in _months(found["month"])]
    days = set()
    for way in ways:
        with suppress(ValueError):
            days.add(date(*map(int, way)))
    return sorted(days)


def _months(word: str) -> list[int]:
    return [number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(word)]


def _with_western_year(text: str) -> str:
    """Folds a date, and converts a year of three digits from Taiwan's calendar."""
    year = r"^(?:民國 ?)?(1\d\d)(?= ?[-/.年])"
    return re.sub(year, lambda found: str(int(found[1]) + _TAIWAN_YEAR_ZERO), fold(text[:100]))


def parse_days(text: str) -> list[date]:
    """The days that a log's date can mean, which are many if it gives only a month or a year."""
    with suppress(Unreadable):
        first, last = parse_period(text)
        return [first + timedelta(days) for days in range((last - first).days + 1)]
    return parse_date(text)


def parse_period(text: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    typed = re.sub(r"^(\d\d?)[-/.](\d{4})$", r"\2-\1", _with_western_year(text))
    if (found := re.fullmatch(_MONTH + _YEAR, typed)) and (months := _months(found["month"])):
        typed = f"{found['year']}-{months[0]}"
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d{4})(?: ?[-/.年] ?(\d\d?) ?月?| ?年)?", typed):
            year, first, last = int(found[1]), int(found[2] or 1), int(found[2] or 12)
            return date(year, first, 1), date(year, last, monthrange(year, last)[1])
    if len(days := parse_date(text)) == 1:
        return days[0], days[0]
    raise Unreadable(unclear_date_message(text))


def unclear_date_message(text: str) -> str:
    """The message for a date that doesn't mean just one day."""
    return _("I can't tell which day '{text}' is; write it like 2026-05-01").format(text=shorten(text))
