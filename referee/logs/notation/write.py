"""Writes values, moves and a ruleset's own texts."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import permutations

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.engine.table import Values
from referee.errors import Unreadable
from referee.i18n import ENGLISH, N_, _, join_parts, language
from referee.language.model.ruleset import MoveKind, Piece, Ruleset, Supply
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.types import FLAG, PLAYER, TEXT, Type
from referee.language.model.values import Fact, Message, Unknown, Value, is_known
from referee.logs.notation.match import Matcher
from referee.logs.notation.vocabulary import Vocabulary, quote_name, translate
from referee.text import plain

_PLURAL = re.compile(r"(?<=\w)\((e?s)\)")
_OPTIONAL = re.compile(r"\[([^][]*)\]")


def game_title(ruleset: Ruleset) -> str:
    """The game's title in the current language."""
    return " + ".join(translate(ruleset, part, "title") for part in ruleset.title.split(" + "))


@lru_cache(maxsize=32)
def _shared_texts(_machine: Machine, *_tag_and_names: str) -> dict[str, str]:
    """One cache for all writers of a game, since its logs end with much the same pieces."""
    return {}


class Writer:
    """Formats one game's values, moves and texts, in the current language unless given another."""

    # False for a reader who doesn't have the log's text in view.
    cites_lines = True

    def __init__(self, setting: Setting, tag: str | None = None) -> None:
        self.setting = setting
        self.ruleset = setting.ruleset
        self.tag = tag or language()

    def text(self, text: str, context: str = "") -> str:
        """Translates one of the ruleset's texts."""
        return translate(self.ruleset, text, context, self.tag)

    def name(self, name: str) -> str:
        """Translates a key, phase or other name of the ruleset's."""
        return self.text(name, "name")

    def name_as_words(self, name: str) -> str:
        """A name of the ruleset's, such as `draws-due` or `TrapKind`, as words."""
        word = self.name(name)
        return word if word != name else re.sub("[-_]|(?<=[a-z])(?=[A-Z])", " ", name).lower()

    def field_name(self, seat: int | None, name: str, key: str = "") -> str:
        """A field's name with its owner's, such as "Ann's score"."""
        what = f"{self.name(name)} {key}".strip()
        if seat is None:
            return what
        return _("{player}'s {name}").format(player=self.setting.names[seat], name=what)

    def map_key(self, seat: int | None, name: str, key: Value) -> str:
        """Writes one key of a field that is a map, or nothing if the key is None."""
        type_ = None if key is None else self.ruleset.fields_of(seat)[name].type.key
        return self.value(type_, key) if type_ else ""

    def sentence(self, rule: str) -> str:
        """A rule's sentence for players."""
        return self.text(self.ruleset.rules[rule].sentence)

    def message(self, message: Message) -> str:
        """Translates a message of the ruleset's or the referee's, and fills in its values."""
        template = self.text(message.template)
        if template == message.template:
            template = self._own_text(template)
        return self.fill(template, {fact.label: self.fact(fact) for fact in message.facts})

    def fill(self, template: str, values: dict[str, str]) -> str:
        """Fills a template's placeholders. A word that ends in "(s)" agrees with the value before it."""
        parts = PLACEHOLDER.split(template)
        for at in range(1, len(parts), 2):
            parts[at] = values[parts[at]]
            parts[at + 1] = _PLURAL.sub("" if parts[at] == "1" else r"\1", parts[at + 1])
        return join_parts(parts, self.tag)

    def fact(self, fact: Fact) -> str:
        return self.shortened_fact(fact, self.value)

    def shortened_fact(self, fact: Fact, word: Callable[[Type, Value], str]) -> str:
        """Formats a fact's value with the function `word`, but truncates a very long list."""
        if type(fact.value) is list and len(fact.value) > limits.LIST_TOLD and fact.type.is_list:
            return _("{items}, and more").format(items=self.value(fact.type, fact.value[: limits.LIST_TOLD]))
        return word(fact.type, fact.value)

    def value(self, type_: Type, value: Value, *, notes: bool = False) -> str:
        """Formats a value for use in a sentence. With `notes`, a piece's `noted` parts are included."""
        if type(value) is Unknown:
            return "?"
        if value is None:
            return self._own_text(N_("none"))
        if type_.key:
            pairs = ((self.value(type_.key, key), item) for key, item in value.items() if item is not None)
            return ", ".join(f"{key} {self.value(type_.inner, item)}" for key, item in pairs)
        if type_.is_list:
            items = [self.value(type_.inner, item, notes=notes) for item in value]
            return self._own_text(N_(", ")).join(items) or self._own_text(N_("nothing"))
        if type_.name == FLAG.name:
            return self._own_text(N_("yes") if value else N_("no"))
        if type_.name == PLAYER.name:
            return self.setting.names[value]
        if kind := self.ruleset.kinds.get(type_.name):
            word = self.text(value, "word")
            return word if word != value and not kind.written.get(value) else kind.written.get(value, word)
        if piece := self.ruleset.pieces.get(type_.name):
            written, key = self._written_pieces, repr((piece.name, value, notes))
            if key not in written or not is_known(value):
                written[key] = self._piece(piece, value, notes)
            return written[key]
        return self.text(value) if type_.name == TEXT.name else str(value)

    @cached_property
    def _written_pieces(self) -> dict[str, str]:
        return _shared_texts(self.setting.machine, self.tag, *self.setting.names)

    def _own_text(self, text: str) -> str:
        """Translates one of the referee's own messages, unless this writer's language is English."""
        return text if self.tag == ENGLISH else _(text)

    def _piece(self, piece: Piece, value: list[Value], notes: bool) -> str:
        """Writes a piece in its most complete form, or the shortest on a tie. Other parts follow as words."""
        parts = {field.name: self._token(field.type, value[field.index]) for field in piece.fields}
        shown = (field for field in piece.fields if notes or not field.noted)
        unusual = [field for field in shown if not self.setting.machine.is_default(piece, value, field)]
        written = []
        for form in piece.forms:
            named = PLACEHOLDER.findall(form)
            words = [
                self.text(f.name, "word") if value[f.index] is True else f"{f.name}={parts[f.name]}"
                for f in unusual
                if f.name not in named
            ]
            text = " ".join([PLACEHOLDER.sub(lambda found: parts[found[1]], form), *words])
            gaps = sum(value[f.index] is None for f in piece.fields if f.name in named)
            written.append((gaps, len(words), len(text), text))
        return min(written)[-1]

    def _token(self, type_: Type, value: Value) -> str:
        """Writes a value within a move or a piece, where a list has only spaces between its items."""
        if type_.is_list and type(value) is list:
            return " ".join(self.value(type_.inner, item) for item in value)
        return self.value(type_, value)

    def move(self, kind: MoveKind, values: Values) -> str:
        """Writes a move, quoting players' names only if it would otherwise be ambiguous."""
        text = self._move(kind, values)
        has_names = any(slot.type.core.name == PLAYER.name for slot in kind.slots)
        if has_names and (vocabulary := self._vocabulary_if_names_overlap):
            with suppress(Unreadable):
                if sum(one is kind for one, _values in Matcher(vocabulary, text).moves()) > 1:
                    return self._move(kind, values, quote=True)
        return text

    @cached_property
    def _vocabulary_if_names_overlap(self) -> Vocabulary | None:
        names = tuple(self.setting.names)
        overlap = any(one.startswith(other) for one, other in permutations(map(plain, names), 2))
        return Vocabulary(self.setting.machine, names) if overlap else None

    def _move(self, kind: MoveKind, values: Values, quote: bool = False) -> str:
        words = {}
        for slot, value in zip(kind.slots, values, strict=True):
            is_undrawn = type(value) is Unknown and slot.supply is Supply.RANDOM
            if slot.optional and (value is None or value is False or is_undrawn):
                words[slot.name] = ""
            elif slot.optional and value is True:
                words[slot.name] = self.text(slot.name, "word")
            elif quote and slot.type.core.name == PLAYER.name and value is not None and is_known(value):
                seats = value if slot.type.is_list else [value]
                words[slot.name] = " ".join(quote_name(self.setting.names[seat]) for seat in seats)
            else:
                words[slot.name] = self._token(slot.type, value)
        return self.notation(kind, words)

    def notation(self, kind: MoveKind, words: dict[str, str] | None = None) -> str:
        """A move's pattern, such as `takes <card> from <pile>`, with the slots in `words` filled in."""
        words = words or {}

        def optional(found: re.Match[str]) -> str:
            names = PLACEHOLDER.findall(found[1])
            if any(name not in words for name in names):
                return found[0]
            return found[1] if any(map(words.get, names)) else ""

        def slot_text(found: re.Match[str]) -> str:
            if found[1] in words:
                return words[found[1]]
            slot = next(slot for slot in kind.slots if slot.name == found[1])
            if slot.optional and slot.type == FLAG:
                return self.text(slot.name, "word")
            return f"<{self.name(slot.name).rpartition('.')[2]}>"

        pattern = _OPTIONAL.sub(optional, self.text(kind.notation, "move"))
        return " ".join(PLACEHOLDER.sub(slot_text, pattern).split())
