"""Says why a text is no move or value, from what was wanted where matching got furthest."""

from collections.abc import Sequence
from itertools import islice, product

from referee import limits
from referee.errors import Unreadable, closest, suggest
from referee.i18n import _
from referee.language.model.ruleset import PLACEHOLDER, MoveKind, Piece
from referee.language.model.types import CELL, FLAG, NUMBER, PLAYER, Type
from referee.language.model.values import Value
from referee.logs.notation.write import Writer
from referee.text import FIRST_CHINESE, plain, shorten

_FEW = 6
_TRIES = 500
_SHOWN_CHOICES = 12


def ambiguous(text: str, choices: Sequence[str]) -> Unreadable:
    listed = " · ".join(choices[:_SHOWN_CHOICES]) + (" · …" if len(choices) > _SHOWN_CHOICES else "")
    message = _("'{text}' could be more than one thing: {choices}")
    return Unreadable(message.format(text=shorten(text), choices=listed))


def misread(
    writer: Writer,
    typed: str,
    reached: int,
    wanted: list[tuple[str | Type | None, MoveKind | None]],
    verbs: list[str],
    spellings: dict[str, list[str]],
) -> str:
    """`wanted` has the words and types that would have done at `reached`, and the moves that wanted them."""
    text, ruleset = plain(typed), writer.ruleset
    start = text.rfind(" ", 0, max(0, reached)) + 1
    if 0 < reached < len(text) and max(text[reached - 1 : reached + 1]) >= FIRST_CHINESE:
        start = reached
    token = text[start:].partition(" ")[0] if reached < len(text) else ""
    word = shorten(next((part for part in typed.split() if plain(part) == token), token))
    types = [what for what, _kind in wanted if isinstance(what, Type)]
    only_words = all(isinstance(what, str) for what, _kind in wanted)
    if verbs and token and start == 0 and token not in verbs and (closest(token, verbs) or only_words):
        if token in ("round", *map(plain, writer.setting.names)):
            return _("'{word}' needs a colon after it").format(word=word)
        return _("no move begins with '{word}'").format(word=word) + suggest(
            token, _own(writer, verbs, token)
        )
    forms = [writer.notation(kind) for _what, kind in wanted if kind]
    forms = forms or [
        example
        for type_ in types
        if type_.name in ruleset.pieces
        for example in _examples(writer, ruleset.pieces[type_.name])
    ]
    example = (
        _("; write it like: {example}").format(example=_(" or ").join(dict.fromkeys(forms))) if forms else ""
    )
    if not token:
        return _("'{text}' stops too early").format(text=shorten(typed)) + example
    if types:
        return _not_a_value(writer, word, types, spellings, example)
    words = [what for what, _kind in wanted if isinstance(what, str)]
    hint = suggest(token, words) if closest(token, words) else example
    return _("'{word}' doesn't belong here").format(word=word) + hint


def _examples(writer: Writer, piece: Piece) -> list[str]:
    """One to copy for each written form, of a piece that can exist."""
    machine, found = writer.setting.machine, []
    for form in piece.forms:
        parts = [part for part in piece.fields if part.name in PLACEHOLDER.findall(form)]
        for values in islice(product(*(_some(writer, part.type) for part in parts)), _TRIES):
            given = {part.name: value for part, value in zip(parts, values, strict=True)}
            if not machine.objection(piece, machine.make(piece, given)):
                words = {part.name: writer.value(part.type, given[part.name]) for part in parts}
                found.append(writer.filled(form, words))
                break
    return found


def _some(writer: Writer, type_: Type) -> Sequence[Value]:
    if type_.is_list:
        return [[item] for item in _some(writer, type_.inner)]
    if kind := writer.ruleset.kinds.get(type_.name):
        return kind.members[:_FEW]
    if type_.name == FLAG.name:
        return [False, True]
    low, high = type_.bounds or (0, 1)
    return range(low, high + 1)[:_FEW]


def _own(writer: Writer, verbs: list[str], token: str) -> list[str]:
    """The verbs of every language may be meant, but only the reader's are worth listing."""
    firsts = [plain(writer.notation(kind)).split()[0] for kind in writer.ruleset.moves.values()]
    return verbs if closest(token, verbs) else [verb for verb in verbs if verb in firsts]


def _not_a_value(
    writer: Writer, word: str, types: list[Type], spellings: dict[str, list[str]], example: str
) -> str:
    type_ = next((type_ for type_ in types if type_.name in spellings), types[0])
    if type_.name == NUMBER.name:
        low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
        message = _("'{word}' isn't within the limits here: a whole number from {low} to {high}")
        return message.format(word=word, low=low, high=high)
    if type_.name == PLAYER.name:
        return _("there is no player called '{name}'").format(name=word) + suggest(word, writer.setting.names)
    # A word that fails at its first letter is better named by the piece that it should be.
    whole = next((other for other in types if other.name in writer.ruleset.pieces), type_)
    kind = writer.ruleset.kinds.get(type_.name)
    named = (
        whole
        if kind and all(len(kind.written.get(member, member)) == 1 for member in kind.members)
        else type_
    )
    message = _("'{word}' isn't a {what}").format(word=word, what=writer.word_for(named.name))
    if named.name == CELL.name and (grid := writer.ruleset.grid):
        first, *_others, last = [*grid.spots] * 2
        return message + _("; the cells go from {first} to {last}").format(first=first, last=last)
    known = spellings.get(named.name, [])
    if not closest(word, known) and (kind := writer.ruleset.kinds.get(named.name)):
        known = [writer.value(Type(kind.name), member) for member in kind.members]
    return message + (suggest(word, known) or example)
