"""Sorts a chat's messages into a log's entries and remarks, and seats those who move."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from referee import limits
from referee.engine.machine import Machine
from referee.errors import PassedOver, Unreadable, closest, suggest, with_advice
from referee.i18n import _
from referee.logs.chats.likeness import FILLERS, Classifier, Likeness
from referee.logs.chats.read import NAME_WORDS, NAMED, NUMERALS, ROUND, Chat, Message, is_key, rest, sender_of
from referee.logs.converted import keyed_entry
from referee.logs.notation.read import cached_reader, line_weight
from referee.logs.notation.vocabulary import UNKNOWN
from referee.logs.sheets.cells import Cell
from referee.logs.spelling import ENTRY_KEYS
from referee.text import fold, plain, shorten
from referee.yamlfile import Document, Located, Text, YamlList

# What people put after a move: a full stop, an emoji or a laugh.
_TRIMMING = re.compile(
    r"(?i)(?<=[\w?/\\])(?:\s(?:lol|(?:ha){2,9}|xd)\b|哈{2,9}|"
    r"[\s.!~。！～…\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]){1,20}+$"
)
# A round that wasn't read as one may matter as much as a move.
_LIKE_A_ROUND = re.compile(
    r"(?i)^round (?:\d|\w{1,9}\W*$)|^第.{1,5}回合|(?:\bround \d{1,8}|第.{1,5}回合)\W*$"
)


class ChatEntries:
    """A chat's `players` and `moves`, the `errors` of moves that are left out, and what is `passed_over`."""

    def __init__(self, chat: Document, machine: Machine) -> None:
        assert isinstance(chat, Chat)
        self._chat, self._machine = chat, machine
        self._listed = [str(name) for name in chat.seating or ()]
        senders = dict.fromkeys(one.sender for one in chat.messages if one.sender)
        names = (self._listed or [*senders])[: limits.PLAYERS]
        self._classifier = Classifier(cached_reader(machine, tuple(names)))
        self._likeness = self._classifier.likeness
        self._known = {plain(name) for name in (*self._listed, *senders)}
        self.passed_over: list[PassedOver] = []
        self.errors: list[Unreadable] = []
        self._round, self._owner = "", ""
        self._messages = [*self._split_names()]
        found = [*self._read_messages()]
        cells = [entry for entry in found if type(entry) is Cell]
        self.players = chat.seating or self._seat(cells)
        if (seated := [*map(str, self.players[: limits.PLAYERS])]) != names:
            self._classifier = Classifier(cached_reader(machine, tuple(seated)))
        self._seated = {plain(name) for name in self.players}
        accepted = (one for one in found if type(one) is not Cell or self._accept(one))
        self.moves = YamlList(accepted).at(chat.keys)

    def check_count(self) -> None:
        """Refuses a seating that was worked out, and doesn't fit the game."""
        low, high = self._machine.ruleset.players
        if not self._listed and not low <= len(self.players) <= high:
            message = _("this game is for {wanted} players, and the chat has moves by {found}")
            found = shorten(_(", ").join(self.players), 200) or _("nobody")
            message = message.format(wanted=low if low == high else f"{low}–{high}", found=found)
            place = self.players[high] if len(self.players) > high else self.players
            raise self._chat.error(message + _seating_advice(), place)

    # ---- Messages

    def _split_names(self) -> Iterator[Message]:
        """Splits off each sender that only a space parts from the text: a name that stands before a move."""
        listed, found = {plain(name) for name in self._listed}, set[str]()
        for text in dict.fromkeys(message.text for message in self._chat.messages if message.unsplit):
            for end in _word_ends(text):
                if (name := plain(text[:end])) in found or self._is_entry(rest(text, end)):
                    found.add(name)
                    break
        for message in self._chat.messages:
            text = message.text
            if message.unsplit and not text.partition(" ")[0].endswith((":", "：")):
                names = {plain(text[:end].rstrip(":：")): end for end in _word_ends(text)}
                # The longest listed name, or else the shortest found: "Ann ok" isn't a second Ann.
                likely = [name for name in reversed(names) if name in listed]
                likely += [name for name in names if name in found]
                end = names[likely[0]] if likely else min(names.values(), default=len(text))
                message = Message(text[:end].rstrip(":："), rest(text, end), True)
            yield message

    def _read_messages(self) -> Iterator[Located]:
        """The entries of all messages. Past the limit of moves that no seating can read, it stops."""
        unread = 0
        for entry in (entry for message in self._messages for entry in self._entries(message)):
            if type(entry) is Cell and self._likeness(entry) is Likeness.MEANT:
                if unread >= limits.UNREADABLE_LINES:
                    self.errors.append(self._chat.error_at(_not_a_move(entry), entry))
                    return
                if self._listed or not self._classifier.names_a_stranger(entry):
                    unread += line_weight(entry)
            yield entry

    def _is_entry(self, text: Text) -> bool:
        if (named := NAMED.match(text)) and " " not in sender_of(named):
            text = rest(text, named.end())
            if is_key(sender_of(named)):
                return True
        return bool(ROUND.match(text)) or self._classifier.is_move(_trimmed(text))

    def _entries(self, message: Message) -> Iterator[Located]:
        text, is_named = message.text, not message.is_stamped and message.sender is not None
        self._owner = self._owner if message.sender is None else message.sender
        is_quoted = text[:1] + text[-1:] in ("''", "‘’", "「」")
        if is_quoted and self._is_entry(inner := Text(text[1:-1]).at(text, 1)):
            # It was copied from the referee's advice, with its quotes.
            text = inner
        if (named := NAMED.match(text)) and self._is_for_another(sender_of(named), rest(text, named.end())):
            self._owner, text, is_named = sender_of(named), rest(text, named.end()), True
        if found := ROUND.match(text):
            # Several players may each say that the round begins.
            if self._round != (number := str(_round_number(found[1]))):
                yield keyed_entry("round", Text(number).at(text, found.start(1)))
            self._round, text = number, rest(text, found.end())
            if ROUND.match(text):
                self._pass_over(text, True)
            else:
                yield from self._entries(Message(None, text))
        elif (named := NAMED.match(text)) and is_key(key := sender_of(named)):
            yield from self._keyed(ENTRY_KEYS.get(fold(key)), rest(text, named.end()), text)
        elif text:
            if (short := _trimmed(text)) != text and self._likeness(short) is Likeness.MOVE:
                text = short
            # A lone question mark is talk, unless somebody wrote a name before it.
            if (likeness := self._likeness(text)) and is_named and fold(text) in UNKNOWN:
                likeness = Likeness.MOVE
            is_notice = message.is_stamped and not self._owner
            if likeness is Likeness.MOVE or (likeness is Likeness.MEANT and not is_notice):
                cell = Cell(text).at(text)
                cell.player = Text(self._owner).at(text)
                yield cell
            else:
                # In "a1 :)", what was taken for a name is a move.
                is_cut = is_named and self._likeness(self._owner) is Likeness.MOVE
                self._pass_over(text, bool(likeness or is_cut or _LIKE_A_ROUND.search(text)))

    def _is_for_another(self, name: str, text: Text) -> bool:
        """Whether what stands before a colon names the player whose moves follow."""
        if plain(name) in self._known:
            # "Bo: your turn" is said to Bo, and the message's later lines are still the sender's.
            return not text or bool(self._likeness(text)) or self._is_entry(text)
        is_word = is_key(name) or ROUND.match(name) or FILLERS.fullmatch(f"{fold(name)} ")
        if is_word or self._likeness(name) >= Likeness.MEANT:
            return False
        if not text:
            return " " not in name
        return self._likeness(text) >= Likeness.MEANT or self._is_entry(text)

    def _keyed(self, key: str | None, body: Text, whole: Text) -> Iterator[Located]:
        try:
            value = self._chat.braced(key, body) if key in ("expect", "fix") else body
        except Unreadable as error:
            error.message += _talk_advice()
            self.errors.append(error)
            return
        if key and value is not None:
            yield keyed_entry(key, value)
        if not key or value is None:
            self._pass_over(whole, bool(key or self._likeness(body)))

    def _pass_over(self, text: Text, like_a_move: bool) -> None:
        self.passed_over.append(PassedOver(text.line, self._owner or None, str(text), like_a_move))

    # ---- Players

    def _seat(self, cells: list[Cell]) -> YamlList:
        """Those who move, in the order of their first moves."""
        moves = [(plain(cell.player), cell) for cell in cells if cell.player]
        counts = Counter(key for key, _cell in moves)
        # Anybody may say "pass".
        sure = {key for key, cell in moves if self._classifier.is_real_move(cell)}
        senders = {*map(plain, {one.sender for one in self._messages if one.sender and one.is_stamped})}
        seats: dict[str, Text] = {}
        for turn, (key, run) in enumerate(groupby(moves, itemgetter(0))):
            if len(seats) > limits.PLAYERS + limits.UNREADABLE_LINES:
                break
            # A name that is written once, after play has gone round, is likelier a slip than a player.
            is_late = turn > len(seats) and counts[key] == 1 and key not in senders
            if is_late and (senders or closest(key, [*seats][: limits.PLAYERS])):
                continue
            seats.setdefault(key, next(run)[1].player)
        # Whoever has no readable move may only have been talking, unless the game needs them.
        if len(movers := [seats[key] for key in seats if key in sure]) < self._machine.ruleset.players[0]:
            movers = [*seats.values()]
        return YamlList(movers).at(self._chat.keys)

    def _accept(self, cell: Cell) -> bool:
        """Whether a move is a seated player's. If it is, it gets its advice, and otherwise an error."""
        is_read = self._classifier.likeness(cell) is Likeness.MOVE
        if plain(cell.player) in self._seated:
            lacks_player = not (is_read or self._listed) and self._classifier.names_a_stranger(cell)
            cell.advice = _seating_advice() if lacks_player else _talk_advice()
            return True
        if len(self.errors) >= limits.UNREADABLE_LINES:
            return False
        if not cell.player:
            message = _("this line doesn't say whose move it is; begin it with the player's name and a colon")
        elif is_read or self._listed:
            message = _("'{name}' has a move here, and isn't one of the players")
            hint = suggest(cell.player, self.players[: limits.PLAYERS]) if self._listed else _seating_advice()
            message = message.format(name=shorten(cell.player)) + hint
        else:
            message = _not_a_move(cell)
        self.errors.append(self._chat.error_at(with_advice(message, _talk_advice()), cell))
        return False


def _round_number(written: str) -> int:
    """The number in a match of ROUND."""
    if written.isdigit():
        return int(written)
    tens, ten, units = written.rpartition("十")
    return 10 * (NUMERALS.find(tens) + 1) * bool(ten) + (NUMERALS.find(units) + 1) * bool(units)


def _trimmed(text: Text) -> Text:
    """A message without what people put around a move: an @ before a name, and a full stop or emoji after."""
    return Text(_TRIMMING.sub("", re.sub("[@＠]", " ", text[: limits.LINE_LENGTH + 1]))).at(text)


def _word_ends(text: str) -> list[int]:
    return [found.end() for found in re.finditer(r"\S+", text[: limits.NAME_LENGTH + 1])][:NAME_WORDS]


def _not_a_move(cell: Cell) -> str:
    message = _("this message from '{name}' looks like a move, and can't be read as one")
    return message.format(name=shorten(cell.player))


def _seating_advice() -> str:
    return _("; list everybody clockwise with --players, or in a line like 'players: Ann, Bo'")


def _talk_advice() -> str:
    return _(". If this is only talk, put # before its first word, or take it out")
