"""Puts values and a ruleset's sayings into players' spoken words, and builds sentences from them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from referee.engine.state import Setting, State
from referee.i18n import _, ngettext
from referee.language.model.runtime import known
from referee.language.model.types import CELL, NUMBER, PLAYER, Type
from referee.language.model.values import Message, Unknown, Value
from referee.logs.notation.write import Writer

_STOPS = ".!?。！？"


def join_words(items: Sequence[str], choice: bool = False) -> str:
    """Joins items as "a, b and c", or for a `choice` as "a, b or c"."""
    if len(items) < 2:
        return "".join(items)
    form = _("{others} or {last}") if choice else _("{others} and {last}")
    return form.format(others=_(", ").join(items[:-1]), last=items[-1])


def join_sentences(sentences: Iterable[str]) -> str:
    """Joins sentences, with no space after a Chinese full stop."""
    text = ""
    for sentence in filter(None, sentences):
        text += f" {sentence}" if text and text[-1] not in "。」？" else sentence
    return text


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def with_detail(what: object, detail: str) -> str:
    """Such as "Ann wins: she has the higher tower", or only the first part if the detail is empty."""
    return _("{what}: {value}").format(what=what, value=detail) if detail else str(what)


def without_stop(text: str) -> str:
    return text.rstrip(_STOPS)


def capitalise(text: str) -> str:
    """Capitalises the first letter, unless the text begins with a cell or a file name."""
    return text if re.match(r"[a-z][0-9]|[\w-]+\.[a-z]", text) else text[:1].upper() + text[1:]


def with_stop(text: str) -> str:
    """Gives a text a full stop, unless it has one."""
    return text if text.rstrip("”」").endswith(tuple(_STOPS)) else _("{sentence}.").format(sentence=text)


def flag_text(owner: str | None, word: str, holds: bool) -> str:
    """Says that a flag is or isn't set, for its owner or for the game."""
    if owner is None:
        return (_("“{word}” is true") if holds else _("“{word}” isn't true")).format(word=word)
    form = _("{one} counts as “{word}”") if holds else _("{one} doesn't count as “{word}”")
    return form.format(one=owner, word=word)


class Speaker(Writer):
    """A writer that can also word things as players say them: "red knight" where a log has N3.

    If `named` is false, the players' names are only stand-ins, such as "the winner".
    """

    def __init__(self, setting: Setting, named: bool = True) -> None:
        super().__init__(setting)
        self.named = named
        self._table = State(setting)

    def possessive(self, seat: int | None, thing: str) -> str:
        """Words a thing as "Ann's tower", or with no owner as "the tower"."""
        if seat is None or not (self.named or seat):
            return _("the {thing}").format(thing=thing)
        return _("{player}'s {name}").format(player=self.setting.names[seat], name=thing)

    def spoken_name(self, seat: int | None, name: str) -> str:
        """Like `possessive`, for a name declared in the ruleset."""
        return self.possessive(seat, self.name_as_words(name))

    def spoken_value(self, type_: Type, value: Value) -> str:
        """Words a value as players say it."""
        if type(value) is Unknown:
            if type_.name == NUMBER.name:
                return _("an unknown number")
            return _("unseen") if type_.item else self._unseen(type_, 1)
        if value is None:
            return _("nobody") if type_.name == PLAYER.name else _("nothing")
        if type_.is_list:
            seen = [self.spoken_value(type_.inner, item) for item in known(value)]
            unseen = [self._unseen(type_.inner, len(value) - len(seen))] if len(seen) < len(value) else []
            return join_words([*seen, *unseen]) or self.spoken_value(type_.inner, None)
        if type_.name == CELL.name and (name := self.ruleset.spoken_cells.get(value)):
            return _("{member} ({facts})").format(member=self.text(name), facts=value)
        if (piece := self.ruleset.pieces.get(type_.name)) and piece.spoken:
            message = self._table.first_saying(piece.spoken, None, value)
            # Use the written form of its parts, so that a cell's spoken name isn't nested in the piece's.
            return self.message(message) if message else self.value(type_, value)
        return self.value(type_, value)

    def _unseen(self, type_: Type, count: int) -> str:
        form = ngettext("an unseen {thing}", "{count} unseen {thing}s", count)
        return form.format(count=count, thing=self.name_as_words(type_.name))

    def say(self, message: Message, names: Mapping[str, str] | None = None) -> str:
        """Fills in a saying. `names` has words for some of its values, by their labels."""
        values = {fact.label: self.shortened_fact(fact, self.spoken_value) for fact in message.facts}
        return self.fill(self.text(message.template), {**values, **names} if names else values)

    def as_sentence(self, text: str) -> str:
        """Makes a sentence of a clause. A player's name or a cell that begins it stays as it is."""
        is_name = self.named and text.startswith(tuple(self.setting.names))
        return with_stop(text if is_name else capitalise(text))

    def with_reasons(self, answer: str, reasons: Sequence[str]) -> str:
        """Joins an answer and its reasons as sentences. A colon joins the first, unless either has one."""
        if reasons and not re.search("[:：]", answer + reasons[0]):
            answer = _("{what}: {value}").format(what=without_stop(answer), value=reasons[0])
            reasons = reasons[1:]
        return join_sentences(map(self.as_sentence, (answer, *reasons)))
