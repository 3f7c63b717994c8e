"""Reads a chat as far as can be done without its ruleset: its messages, and the log's keys among them."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.errors import Place, Unreadable
from referee.i18n import N_, _
from referee.language.loader import is_path, locate
from referee.logs.converted import Converted
from referee.logs.notation.read import strip_quotes
from referee.logs.sheets.rows import HEADER
from referee.logs.spelling import DASHES, ENTRY_KEYS, TOP_KEYS, spelling_pattern, split_names
from referee.text import fold
from referee.yamlfile import Located, Text, YamlList, YamlMap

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
# Every stamp has this, which is much quicker to look for.
_HAS_TIME = re.compile(r"\d[:：.]\d\d").search
_EXPORTS = (_IPHONE, _ANDROID, _TABBED)
# LINE's title, its date of saving, and the date above each day's messages.
_HEADING = re.compile(
    rf"\[LINE\].*|(?:saved on|儲存日期|保存日期)\s?[:：].*|(?:{_DAY},?\s?)?(?=.*\d{{4}}){_DATE},?\s?{_DAY}?",
    re.I,
)
# WhatsApp's mark after an edited message, or a comment as in a log.
_TAIL = re.compile(r"<[^<>]{0,30}(?:edited|編輯|编辑)[^<>]{0,9}>\s*$|(?<=\S) #\s.*")
NUMERALS = "一二三四五六七八九"
ROUND = re.compile(
    rf"(?i)\W{{0,9}}(?:round|回合|第)[\s:：]{{0,3}}(\d{{1,8}}|[{NUMERALS}十]{{1,3}}(?=回合))\s?(?:回合)?"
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
    # A chat with more lines is refused in any case, so these are enough to tell by.
    lines = [*islice(filter(str.strip, text.split("\n")), limits.CHAT_LINES)]
    # A message may quote a log or a sheet, and a log's notes, which are indented, may quote a chat.
    stamped = (one for one in filter(_HAS_TIME, lines) if one[0] != " " and _match((*_EXPORTS, _SPACED), one))
    if next(stamped, None) and next(stamped, None):
        return True
    if re.search(HEADER, text) or re.search(_MOVE_LIST, text) or text.lstrip().startswith("{"):
        return False
    if any(map(re.compile(_OWN_KEY).match, lines)):
        margin = min(len(line) - len(line.lstrip()) for line in lines if line.lstrip()[0] not in "#-")
        lines = [line for line in lines if line[margin : margin + 1] not in f" \t\u3000{DASHES}"]
    found = filter(None, (_match((*_EXPORTS, _SPACED, NAMED), line) for line in lines))
    return any(one.re is not NAMED or fold(sender_of(one)) not in TOP_KEYS for one in found)


def _split_messages(lines: list[str]) -> Iterator[Message]:
    """The lines of all messages, without their dates, times and quotes."""
    is_export = any(_match(_EXPORTS, line) for line in filter(_HAS_TIME, lines))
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
        whole = Text(_TAIL.sub("", text.replace('""', '"'))).on_line(number, start)
        if found:
            yield Message(sender_of(found), rest(whole, 0), found.re is not NAMED, found.re is _SPACED)
        else:
            yield Message(None, rest(whole, 0))


def _match(patterns: tuple[re.Pattern[str], ...], line: str) -> re.Match[str] | None:
    for pattern in patterns:
        if found := pattern.match(line):
            return found
    return None


@lru_cache(maxsize=256)
def is_key(word: str) -> bool:
    return fold(word) in TOP_KEYS or fold(word) in ENTRY_KEYS


def sender_of(found: re.Match[str]) -> str:
    """A sender's name as people would type it. WhatsApp puts ~ before one that isn't among the contacts."""
    return _as_typed(found["sender"] or "")


@lru_cache(maxsize=256)
def _as_typed(sender: str) -> str:
    return " ".join(strip_quotes(sender).replace("\u2011", "-").split()).lstrip("~ ")


def rest(text: Text, start: int) -> Text:
    """The text from an offset on, without the spaces around it, and with its place."""
    kept = text[start:].lstrip()
    return Text(kept.rstrip()).at(text, len(text) - len(kept))


# ---- The log's keys

_KEYS = ("game", "players", "options", "rulings", "position", "result", "title", "date")
_KEY = rf"({spelling_pattern(TOP_KEYS, *_KEYS)})\s?[:：]"
NAME_WORDS = 4
_KEY_FIRST = re.compile(f"(){_KEY}", re.I)
_KEY_AFTER_A_NAME = re.compile(rf"((?:\S+\s+){{1,{NAME_WORDS}}}?){_KEY}", re.I)


class Chat(Converted):
    """A chat as a document. Its `root` has no moves, as only the ruleset tells them from remarks.

    `messages` are those that give none of the log's keys. `seating` is None unless the players are listed.
    """

    no_game = N_("this chat names no game that is known; give --game, or add a line like 'game: NAME'")

    def __init__(self, text: str, file: str, players: YamlList | None = None) -> None:
        super().__init__(text.split("\n"), file)
        if len(self.lines) > limits.CHAT_LINES:
            message = _("this chat has more than the limit of {limit:,} lines; keep only those of the game")
            raise Unreadable(message.format(limit=limits.CHAT_LINES), Place(file, 1))
        self.root = self.keys = YamlMap().on_line(1)
        self.messages = [self._without_key(message, players) for message in _split_messages(self.lines)]
        self.seating: YamlList | None = players or self.keys.get(Text("players"))
        self.seats_by_moves = not self.seating
        # The schema requires players, who may not be known yet.
        self.keys[Text("players")] = self.seating or YamlList([Text("?").at(self.keys)]).at(self.keys)

    def is_plausible(self) -> bool:
        """Whether this is likely to be a chat and not some other text with a few colons in it."""
        senders = Counter(message.sender for message in self.messages if message.sender)
        is_dialogue = 2 * senders.total() > len(self.messages) and senders.total() >= 2 * len(senders) > 0
        return "game" in self.keys or is_dialogue or sum(one.is_stamped for one in self.messages) > 1

    def braced(self, key: str, text: Text) -> Located | None:
        """The mapping that follows a key, or None if that is only talk."""
        if text.startswith(("{", "｛")):
            return self.value(text, text)
        if not text or re.search(r"[=＝]|\D[:：](?![()])", text):
            message = _("write all of '{key}' on this line, in braces, like: {key}: {{NAME: VALUE}}")
            raise self.error_at(message.format(key=key), text)
        return None

    def _without_key(self, message: Message, players: YamlList | None) -> Message:
        """Moves a message's text to the log's keys, if it gives one."""
        if not (found := (_KEY_AFTER_A_NAME if message.unsplit else _KEY_FIRST).match(message.text)):
            return message
        key, text = TOP_KEYS.get(fold(found[2]), ""), rest(message.text, found.end())
        if not key or (value := self._key_value(key, text)) is None:
            return message
        if (earlier := self.keys.setdefault(Text(key).at(text), value)) != value:
            if key in ("title", "date") or (key == "players" and players):
                return message
            words = _("'{key}' differs from line {line}; keep one, and one game in each file")
            raise self.error_at(words.format(key=found[2], line=earlier.line), text)
        sender = found[1].strip() if message.unsplit else message.sender
        return Message(sender, Text("").at(text), message.is_stamped)

    def _key_value(self, key: str, text: Text) -> Located | None:
        if key in ("title", "date"):
            return text or None
        if key not in ("game", "players"):
            return self.braced(key, text)
        if not text or text.endswith(("?", "？")):
            return None
        if text.startswith(("[", "［")):
            return self.value(text, text)
        if key == "game":
            with suppress(Unreadable):
                return text if is_path(text) or locate(text, Path()) else None
            return None
        return YamlList(Text(name).at(text, max(0, text.find(name))) for name in split_names(text)).at(text)
