"""Reads a chat as far as can be done without its ruleset: its messages, and the log's keys among them."""

import re
from collections import Counter
from pathlib import Path

from referee import limits
from referee.errors import Place, Unreadable
from referee.i18n import N_, _
from referee.language.loader import is_path, locate
from referee.logs.chats.formats import Message, rest, split_messages
from referee.logs.converted import Converted
from referee.logs.spelling import TOP_KEYS, spelling_pattern, split_names
from referee.text import fold
from referee.yamlfile import Located, Text, YamlList, YamlMap

_KEYS = ("game", "players", "options", "rulings", "position", "result", "title", "date")
_KEY = rf"({spelling_pattern(TOP_KEYS, *_KEYS)})\s?[:：]"
NAME_WORDS = 4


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
        self.root = self.keys = YamlMap()
        self.keys.line = 1
        self.messages = [self._without_key(message, players) for message in split_messages(self.lines)]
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
        name = rf"((?:\S+\s+){{1,{NAME_WORDS}}}?)" if message.unsplit else "()"
        if not (found := re.match(name + _KEY, message.text, re.I)):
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
            return text if _is_ruleset(text) else None
        return YamlList(Text(name).at(text, max(0, text.find(name))) for name in split_names(text)).at(text)


def _is_ruleset(name: str) -> bool:
    try:
        return is_path(name) or bool(locate(name, Path()))
    except Unreadable:
        return False
