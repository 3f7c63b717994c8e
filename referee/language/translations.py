"""A ruleset's translations: gettext catalogues that lie beside its files.

A message with no context is a sentence. The others are "title", "move" (how a move or a piece is written),
"word" (a member of a kind, or a part that is written as a word), "rule", "ruling" and "reading" (the title
of one), and "name" (a key, phase, option or other name). All but a sentence and the game's title may have
several translations between `|`; all are read, and the first is written. A piece's are only read.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from referee import limits
from referee.errors import Place, Unreadable
from referee.i18n import _
from referee.language.checker.declare import is_spelling
from referee.language.checker.moves import is_notation
from referee.language.loader import Translation, parse_catalogue
from referee.language.model import lines as ln
from referee.language.model.ruleset import Field, Ruleset, Slot
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.tree import Tree
from referee.language.model.types import FLAG
from referee.language.syntax.variants import MergedRuleset
from referee.text import fold

# A context, a text, and the place where the text is written, which decides whose catalogue should have it.
_Text = tuple[str, str, Place | None]

_FITS_A_LOG: dict[str, Callable[[str], bool]] = {"move": is_notation, "word": is_spelling}
_WITH_A_SENTENCE = (ln.RuleLine, ln.NoteLine, ln.OptionLine, ln.RulingLine, ln.ReadingLine)
_NAME_CONTEXTS = {
    ln.RuleLine: "rule",
    ln.RulingLine: "ruling",
    ln.ReadingLine: "reading",
    ln.PhaseLine: "name",
}


def add_translations(ruleset: Ruleset, tree: Tree, merged: MergedRuleset) -> None:
    """Fills in the ruleset's `texts` and `translations`. Raises Unreadable for a catalogue with a mistake."""
    for context, text, place in _translatable_texts(ruleset, tree):
        if text:
            ruleset.texts.setdefault((context, text), place)
    sizes = Counter[str]()
    for source in merged.sources:
        for tag, file in merged.loader.translations(source.path).items():
            merged.inputs[file] = data = merged.loader.read(file)
            sizes[tag] += len(data)
            if sizes[tag] > limits.RULESET_BYTES:
                message = _("a ruleset's translations have a limit of {size:,} bytes in all")
                raise Unreadable(message.format(size=limits.RULESET_BYTES), Place(str(file), 1))
            catalogue = ruleset.translations.setdefault(tag, {})
            for entry in parse_catalogue(data, str(file)):
                _check_entry(entry)
                catalogue[entry.context, entry.original] = entry.text
            _check_ambiguity(ruleset, catalogue, str(file))


def _check_entry(entry: Translation) -> None:
    wanted = sorted(PLACEHOLDER.findall(entry.original))
    forms = [entry.text] if entry.context in ("", "title") else entry.text.split("|")
    if any(sorted(PLACEHOLDER.findall(form)) != wanted or not form.strip() for form in forms):
        message = _("a translation must keep the values in braces of: {text}")
        raise Unreadable(message.format(text=entry.original), entry.place)
    is_too_long = entry.context != "" and max(map(len, forms)) > limits.LINE_LENGTH
    if is_too_long or not all(map(_FITS_A_LOG.get(entry.context, bool), forms)):
        message = _("a log couldn't hold this translation of: {text}")
        raise Unreadable(message.format(text=entry.original), entry.place)


def _check_ambiguity(ruleset: Ruleset, catalogue: dict[tuple[str, str], str], file: str) -> None:
    """Refuses a translation that gives two members the same word, or two names the same title."""

    def check(context: str, names: Collection[str], meanings: dict[str, str]) -> None:
        for name in names:
            for word in filter(None, catalogue.get((context, name), "").split("|")):
                if (other := meanings.setdefault(fold(word), name)) != name:
                    message = _("'{word}' would stand for both {one} and {other}")
                    raise Unreadable(message.format(word=word, one=other, other=name), Place(file, 1))

    for kind in ruleset.kinds.values():
        meanings = {
            fold(word): member
            for member in kind.members
            for word in (kind.written.get(member, member), *kind.also.get(member, ()))
        }
        check("word", kind.members, meanings)
    check("rule", ruleset.rules, {})
    check("ruling", ruleset.rulings, {})
    for ruling in ruleset.rulings.values():
        check("reading", ruling.readings, {})


def _translatable_texts(ruleset: Ruleset, tree: Tree) -> Iterator[_Text]:
    """Yields the titles, sentences and names to translate. The checker collects messages and sayings."""
    for header in tree.headers:
        yield "title", str(header.title), header.place
    for top in (*tree.headers, *tree.top):
        for line in top.lines():
            yield from _texts_of_line(line, top, ruleset)
        yield from _names_declared(top, ruleset)
    for move in ruleset.moves.values():
        yield "move", move.notation, move.place or tree.headers[0].place
        yield from (_name_of_value(slot, move.place) for slot in move.slots)


def _texts_of_line(line: ln.Line, top: ln.Line, ruleset: Ruleset) -> Iterator[_Text]:
    if isinstance(line, _WITH_A_SENTENCE) and line.sentence:
        yield "", str(line.sentence), line.sentence.place
    match line, top:
        case ln.NamedLine(name), _ if type(line) in _NAME_CONTEXTS:
            yield _NAME_CONTEXTS[type(line)], str(name), line.place
        case ln.FieldLine(name), ln.PieceLine(piece):
            yield _name_of_value(ruleset.pieces[piece].part(name), line.place)
        case ln.FieldLine(name), _:
            yield "name", str(name), line.place
        case ln.RowLine(values), ln.KindLine():
            yield "word", values[0].text, line.place


def _names_declared(top: ln.Line, ruleset: Ruleset) -> Iterator[_Text]:
    if isinstance(top, ln.KindLine):
        yield from (("word", str(name), name.place) for name in top.members)
    if isinstance(top, ln.KindLine | ln.PieceLine | ln.DefineLine | ln.TableLine | ln.OptionLine):
        yield "name", str(top.name), top.name.place
    if isinstance(top, ln.PieceLine):
        for form in ruleset.pieces[top.name].forms:
            if re.search(r"\w", PLACEHOLDER.sub("", form)):
                yield "move", form, top.name.place
    if isinstance(top, ln.GridLine) and ruleset.grid:
        yield from (("word", way, top.place) for way in ruleset.grid.directions)


def _name_of_value(value: Field | Slot, place: Place | None) -> _Text:
    """The entry for the name of a piece's part or a slot. A flag's is a "word", as a log writes it so."""
    return "word" if value.type == FLAG else "name", value.name, place
