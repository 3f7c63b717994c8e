"""A ruleset's translations: gettext catalogues that lie beside its files.

A message with no context is a sentence. The others are "title", "move" (how a move or a piece is written),
"word" (a member of a kind, or a part that is written as a word), "rule", "ruling" and "reading" (the title
of one), and "name" (a key, phase, option or other name). All but a sentence and the game's title may have
several translations between `|`; all are read, and the first is written. A piece's are only read.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from referee import limits
from referee.errors import Mistake, Place, RulesetError, Unreadable
from referee.files import decode
from referee.i18n import _
from referee.language.checker.declare import is_spelling
from referee.language.checker.notation import is_notation
from referee.language.model import lines as ln
from referee.language.model.ruleset import PLACEHOLDER, Ruleset
from referee.language.model.tree import Tree
from referee.language.model.types import FLAG
from referee.language.syntax.loader import Loader
from referee.text import fold

_READABLE = {"move": is_notation, "word": is_spelling}
_WITH_A_SENTENCE = (ln.RuleLine, ln.NoteLine, ln.OptionLine, ln.RulingLine, ln.ReadingLine)
_TITLED = {ln.RuleLine: "rule", ln.RulingLine: "ruling", ln.ReadingLine: "reading"}


def add_translations(ruleset: Ruleset, tree: Tree, loader: Loader) -> dict[Path, bytes]:
    for context, text, place in _texts(ruleset, tree):
        if text:
            ruleset.texts.setdefault((context, text), place)
    inputs, sizes = {}, Counter[str]()
    for source in ruleset.sources:
        for tag, file in loader.translations(Path(source)).items():
            try:
                inputs[file] = loader.read(file)
                sizes[tag] += len(inputs[file])
                if sizes[tag] > limits.RULESET_BYTES:
                    message = _("a ruleset's translations have a limit of {size:,} bytes in all")
                    raise Unreadable(message.format(size=limits.RULESET_BYTES), Place(str(file), 1))
                catalogue = ruleset.translations.setdefault(tag, {})
                catalogue.update(_catalogue(inputs[file], str(file)))
                _check_words(ruleset, catalogue, str(file))
            except Unreadable as error:
                raise RulesetError([Mistake(error.message, error.place)]) from None
    return inputs


def _check_words(ruleset: Ruleset, catalogue: dict[tuple[str, str], str], file: str) -> None:
    """One word for two members, or one title for two names, would be read as either."""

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


def _catalogue(data: bytes, file: str) -> dict[tuple[str, str], str]:
    import polib

    try:
        # The newline keeps polib from taking the text for a file's name.
        entries = polib.pofile("#\n" + decode(data, file)).translated_entries()
    except (OSError, ValueError, IndexError) as error:
        raise Unreadable(
            _("this translation can't be read: {cause}").format(cause=error), Place(file, 1)
        ) from None
    for entry in entries:
        wanted = sorted(PLACEHOLDER.findall(entry.msgid))
        forms = [entry.msgstr] if entry.msgctxt in (None, "", "title") else entry.msgstr.split("|")
        place = Place(file, max(1, (entry.linenum or 1) - 1))
        if any(sorted(PLACEHOLDER.findall(form)) != wanted or not form.strip() for form in forms):
            message = _("a translation must keep the values in braces of: {text}").format(text=entry.msgid)
            raise Unreadable(message, place)
        if (readable := _READABLE.get(entry.msgctxt or "")) and not all(map(readable, forms)):
            raise Unreadable(
                _("a log couldn't hold this translation of: {text}").format(text=entry.msgid), place
            )
    return {(entry.msgctxt or "", entry.msgid): entry.msgstr for entry in entries}


def _texts(ruleset: Ruleset, tree: Tree) -> Iterator[tuple[str, str, Place | None]]:
    """Each text with the place that brings it in, which tells the file whose catalogue should have it."""
    for header in tree.headers:
        yield "title", str(header.title), header.place
    for top in (*tree.headers, *tree.top):
        for line in top.lines():
            if isinstance(line, _WITH_A_SENTENCE) and line.sentence:
                yield "", str(line.sentence), line.sentence.place
            if isinstance(line, ln.NamedLine) and type(line) in _TITLED:
                yield _TITLED[type(line)], str(line.name), line.place
            if isinstance(line, ln.FieldLine) and isinstance(top, ln.PieceLine):
                field = next(f for f in ruleset.pieces[top.name].fields if f.name == line.name)
                yield "word" if field.type == FLAG else "name", field.name, line.place
            elif isinstance(line, ln.PhaseLine | ln.FieldLine):
                yield "name", str(line.name), line.place
            elif isinstance(line, ln.RowLine) and isinstance(top, ln.KindLine):
                yield "word", line.values[0].text, line.place
        if isinstance(top, ln.KindLine):
            yield from (("word", str(name), name.place) for name in top.members)
        if isinstance(top, ln.KindLine | ln.PieceLine | ln.DefineLine | ln.TableLine | ln.OptionLine):
            yield "name", str(top.name), top.name.place
        if isinstance(top, ln.PieceLine):
            worded = (
                form for form in ruleset.pieces[top.name].forms if re.search(r"\w", PLACEHOLDER.sub("", form))
            )
            yield from (("move", form, top.name.place) for form in worded)
        if isinstance(top, ln.GridLine) and ruleset.grid:
            yield from (("word", way, top.place) for way in ruleset.grid.directions)
    for move in ruleset.moves.values():
        yield "move", move.notation, move.place or tree.headers[0].place
        for slot in move.slots:
            yield "word" if slot.type == FLAG else "name", slot.name, move.place
