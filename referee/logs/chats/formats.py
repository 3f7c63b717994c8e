"""The patterns of the lines that chat apps export or copy, and telling a chat from a log or a sheet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from referee import limits
from referee.logs.notation.read import strip_quotes
from referee.logs.sheets.rows import HEADER
from referee.logs.spelling import DASHES, ENTRY_KEYS, TOP_KEYS, spelling_pattern
from referee.text import fold
from referee.yamlfile import Text

_PERIOD = r"(?:[ap]\.?\s?m\.?|[上中下]午|[早晚]上|凌晨|清晨|傍晚|午夜|半夜|深夜)"
_TIME = rf"(?:{_PERIOD}\s?)?\d\d?[:：.]\d\d(?:[:：.]\d\d)?(?:\s?{_PERIOD})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = rf"(?:\d{{1,4}}|{_MONTH})(?:[-/.,年月 ]{{1,2}}(?:\d{{1,4}}|{_MONTH})){{1,2}}[日.]?"
_DAY = r"(?:[(（]?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?|(?:星期|週|周)?[一二三四五六日天])[)）]?)"
# The colon tells a time from a number in a sheet's first column.
_CLOCK = rf"(?:{_DATE},?\s)?(?=[^:：]{{1,8}}[:：]){_TIME}"
_SENDER = r"(?P<sender>[^:：;；\t]{1,80})[:：](?!//)"

# The start of a message, for each format. One with no sender is a notice.
_PATTERNS = {
    # [01/05/2026, 20:10:05] Ann: text, and as copied, [1/5, 20:10] Ann: text or [20:10, 1/5/2026] Ann: text
    "WhatsApp, iPhone": rf"\[[^]]{{0,30}}?\d[:：.]\d\d[^]]{{0,30}}\]\s?(?:- )?(?:{_SENDER})?",
    # 01/05/2026, 20:10 - Ann: text
    "WhatsApp, Android": rf"(?:{_DATE}[,，]?\s?(?:{_DAY}\s)?)?{_TIME}\s[-–]\s(?:{_SENDER})?",
    # 下午08:10<tab>Ann<tab>text
    "LINE, phone": rf"{_CLOCK}\t(?:(?P<sender>[^\t]{{0,80}})\t)?",
    # 20:10 Ann text, where only the game's moves show where the name ends
    "LINE, computer": rf"{_CLOCK}\s(?P<sender>)",
    # Ann: text, perhaps as an item of a list
    "plain": rf"(?![#＃])(?:[{DASHES}*]\s?|\d{{1,4}}[.)]\s)?{_SENDER}",
}
_IPHONE, _ANDROID, _TABBED, _SPACED, NAMED = (re.compile(rf"\s*+{one}", re.I) for one in _PATTERNS.values())
_EXPORTS = (_IPHONE, _ANDROID, _TABBED)
# LINE's title, its date of saving, and the date above each day's messages.
_HEADING = re.compile(
    rf"\[LINE\].*|(?:saved on|儲存日期|保存日期)\s?[:：].*|(?:{_DAY},?\s?)?(?=.*\d{{4}}){_DATE},?\s?{_DAY}?",
    re.I,
)
# WhatsApp's mark after an edited message, or a comment as in a log.
_TAIL = re.compile(r"<[^<>]{0,30}(?:edited|編輯|编辑)[^<>]{0,9}>\s*$|(?<=\S) #\s.*")
# What people put after a move: a full stop, an emoji or a laugh.
_TRIMMING = re.compile(
    r"(?i)(?<=[\w?/\\])(?:\s(?:lol|(?:ha){2,9}|xd)\b|哈{2,9}|"
    r"[\s.!~。！～…\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]){1,20}+$"
)
_NUMERALS = "一二三四五六七八九"
# Attachments, links and LINE's notice of an unsent message, whose words may look like a move's.
NOTICE = re.compile(r"<[^<>]*>|\S+ \(file attached\)|https?://\S+|已?收回訊息|[#＃]\D.*")
ROUND = re.compile(
    rf"(?i)\W{{0,9}}(?:round|回合|第)[\s:：]{{0,3}}(\d{{1,8}}|[{_NUMERALS}十]{{1,3}}(?=回合))\s?(?:回合)?"
    r"(?:\s?(?:開始了?|starts?|begins))?(?:[^\w?？]*$|\s?[:：;；,，])"
)

_OWN_KEY = rf"""(?im)^(\s*?)["']?(?:{spelling_pattern(TOP_KEYS, "game", "players", "moves")})["']?\s?[:：]"""
_MOVE_LIST = (
    rf"""(?im)(?:^|[{{, ])["']?(?:{spelling_pattern(TOP_KEYS, "moves")})["']?\s?[:：]\s*+[\[［#{DASHES}]"""
)


class Message(NamedTuple):
    """One line of a message. `sender` is None on its later lines, and blank for a notice.

    If it is `unsplit`, the text still begins with the sender's name.
    """

    sender: str | None
    text: Text
    is_stamped: bool = False
    unsplit: bool = False


def is_chat(text: str) -> bool:
    """Whether a text is a chat. A sheet isn't, and nor is a YAML log, even one with mistakes."""
    lines = [line for line in text.split("\n") if line.strip()]
    # A message may quote a log or a sheet, and a log's notes, which are indented, may quote a chat.
    stamped = (line for line in lines if line[0] != " " and _match((*_EXPORTS, _SPACED), line))
    if next(stamped, None) and next(stamped, None):
        return True
    if re.search(HEADER, text) or re.search(_MOVE_LIST, text) or text.lstrip().startswith("{"):
        return False
    if any(re.match(_OWN_KEY, line) for line in lines):
        margin = min(len(line) - len(line.lstrip()) for line in lines if line.lstrip()[0] not in "#-")
        lines = [line for line in lines if line[margin : margin + 1] not in f" \t\u3000{DASHES}"]
    found = filter(None, (_match((*_EXPORTS, _SPACED, NAMED), line) for line in lines))
    return any(one.re is not NAMED or fold(sender_of(one)) not in TOP_KEYS for one in found)


def split_messages(lines: list[str]) -> Iterator[Message]:
    """The lines of all messages, without their dates, times and quotes."""
    is_export = any(_match(_EXPORTS, line) for line in lines)
    patterns: tuple[re.Pattern[str], ...] = _EXPORTS if is_export else (_SPACED, NAMED)
    is_quoted = False
    for number, line in enumerate(lines, 1):
        if not line.strip() or _HEADING.fullmatch(line.strip()[:200]):
            continue
        found = _match(patterns, line)
        if found and found.re is NAMED and (is_key(sender_of(found)) or ROUND.match(line)):
            found = None
        if found and found.re is _SPACED and NAMED in patterns and not is_quoted:
            patterns = (_SPACED,)
        text = line[(start := found.end() if found else 0) :].rstrip()
        # LINE puts a message of several lines in quotes, and doubles the quotes within it.
        is_odd = text.count('"') % 2 == 1
        if found:
            is_quoted = is_odd and found.re in (_TABBED, _SPACED)
            text = text.replace('"', " ", 1) if is_quoted else text
        elif is_quoted and is_odd:
            text, is_quoted = text.removesuffix('"'), False
        whole = Text(_TAIL.sub("", text.replace('""', '"')))
        whole.line, whole.column = number, start
        if found:
            yield Message(sender_of(found), rest(whole, 0), found.re is not NAMED, found.re is _SPACED)
        else:
            yield Message(None, rest(whole, 0))


def _match(patterns: tuple[re.Pattern[str], ...], line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line) for pattern in patterns)), None)


def is_key(word: str) -> bool:
    return fold(word) in TOP_KEYS or fold(word) in ENTRY_KEYS


def sender_of(found: re.Match[str]) -> str:
    """A sender's name as people would type it. WhatsApp puts ~ before one that isn't among the contacts."""
    return " ".join(strip_quotes(found["sender"] or "").replace("\u2011", "-").split()).lstrip("~ ")


def round_number(written: str) -> int:
    """The number in a match of ROUND."""
    if written.isdigit():
        return int(written)
    tens, ten, units = written.rpartition("十")
    return 10 * (_NUMERALS.find(tens) + 1) * bool(ten) + (_NUMERALS.find(units) + 1) * bool(units)


def trimmed(text: Text) -> Text:
    """A message without what people put around a move: an @ before a name, and a full stop or emoji after."""
    return Text(_TRIMMING.sub("", re.sub("[@＠]", " ", text[: limits.LINE_LENGTH + 1]))).at(text)


def rest(text: Text, start: int) -> Text:
    """The text from an offset on, without the spaces around it, and with its place."""
    kept = text[start:].lstrip()
    return Text(kept.rstrip()).at(text, len(text) - len(kept))
