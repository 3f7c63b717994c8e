"""A ruleset's translations: gettext catalogues that lie beside its files.

A message with no context is a sentence. The others are "title", "move" (a notation), "word" (a member
of a kind, or a part that is written as a word) and "name" (a key, phase or other name that is only shown).
A move or a word may have several translations between `|`; all are read, and the first is written.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from referee import limits
from referee.checker.declare import is_spelling
from referee.checker.moves import is_notation
from referee.errors import Mistake, Place, RulesetError, Unreadable
from referee.files import read_bytes
from referee.i18n import _
from referee.loading.files import translation_files
from referee.model.ruleset import PLACEHOLDER, Ruleset
from referee.model.types import FLAG
from referee.syntax.variants import Merged
from referee.text import fold
from referee.yamlfile import decode

_READABLE = {"move": is_notation, "word": is_spelling}


def add_translations(ruleset: Ruleset, merged: Merged) -> dict[Path, bytes]:
    for context, text, place in _texts(ruleset, merged):
        if text:
            ruleset.texts.setdefault((context, text), place)
    inputs, sizes = {}, Counter[str]()
    for source in merged.sources:
        for tag, file in translation_files(source.path).items():
            try:
                inputs[file] = read_bytes(file, limits.RULESET_BYTES)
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
    """One word for two members would be read as either."""
    for kind in ruleset.kinds.values():
        meanings = {
            fold(word): member
            for member in kind.members
            for word in (kind.written.get(member, member), *kind.also.get(member, ()))
        }
        for member in kind.members:
            for word in filter(None, catalogue.get(("word", member), "").split("|")):
                if (other := meanings.setdefault(fold(word), member)) != member:
                    message = _("'{word}' would stand for both {one} and {other}")
                    raise Unreadable(message.format(word=word, one=other, other=member), Place(file, 1))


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
        forms = entry.msgstr.split("|") if entry.msgctxt in ("move", "word") else [entry.msgstr]
        place = Place(file, max(1, (entry.linenum or 1) - 1))
        if any(sorted(PLACEHOLDER.findall(form)) != wanted or not form.strip() for form in forms):
            message = _("a translation must keep the values in braces of: {text}").format(text=entry.msgid)
            raise Unreadable(message, place)
        if (readable := _READABLE.get(entry.msgctxt or "")) and not all(map(readable, forms)):
            raise Unreadable(
                _("a log couldn't hold this translation of: {text}").format(text=entry.msgid), place
            )
    return {(entry.msgctxt or "", entry.msgid): entry.msgstr for entry in entries}


def _texts(ruleset: Ruleset, merged: Merged) -> Iterator[tuple[str, str, Place | None]]:
    """Each text with the place that brings it in, which tells the file whose catalogue should have it."""
    for source in merged.sources:
        yield "title", str(source.header.name), source.header.place
    for top in (*(source.header for source in merged.sources), *merged.nodes):
        for line in top.lines():
            if line.kind in ("rule", "note", "option", "ruling", "reading") and line.parts[-1]:
                yield "", str(line.parts[-1]), line.parts[-1].place
            if line.kind == "phase" or (line.kind == "field" and top.kind != "piece"):
                yield "name", str(line.name), line.place
            if line.kind == "field" and top.kind == "piece":
                field = next(f for f in ruleset.pieces[top.name].fields if f.name == line.name)
                yield "word" if field.type == FLAG else "name", field.name, line.place
            if line.kind == "rows" and top.kind == "kind":
                yield from (("word", row.parts[0].parts[0].text, row.place) for row in line.parts)
        if top.kind == "kind" and top.parts[1]:
            yield from (("word", str(name), name.place) for name in top.parts[1].parts)
        if top.kind in ("kind", "piece", "define", "table", "option"):
            yield "name", str(top.name), top.name.place
        if top.kind == "grid" and ruleset.grid:
            yield from (("word", way, top.place) for way in ruleset.grid.directions)
    for move in ruleset.moves.values():
        yield "move", move.notation, move.place or merged.sources[0].header.place
        for slot in move.slots:
            yield "word" if slot.type == FLAG else "name", slot.name, move.place
