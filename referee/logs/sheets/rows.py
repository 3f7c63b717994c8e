"""What marks a file as a sheet: its suffix, and its header row."""

from referee.logs.spelling import ENTRY_KEYS, spelling_pattern
from referee.text import fold

Rows = list[list[str]]

TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIX = ".xlsx"
OTHER_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
HEADER = rf"""(?im)^[ \t,;，"]*(?:{spelling_pattern(ENTRY_KEYS, "round")})[ \u3000\xa0]*"? *([,;\t，])"""
PLAYER = ("player", "players", "name", "who", "玩家", "名字", "姓名", "玩家名稱")


def is_round_heading(heading: str) -> bool:
    """Whether this is the heading of the column of rounds."""
    return ENTRY_KEYS.get(fold(heading)) == "round"


def find_header(rows: Rows) -> int | None:
    """Finds the header: the first row of several cells that starts with `round`, or else contains it."""
    for cells in (slice(1), slice(1, None)):
        for index, row in enumerate(rows):
            if len(filled := list(filter(None, row))) > 1 and any(map(is_round_heading, filled[cells])):
                return index
    return None
