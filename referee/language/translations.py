"""A ruleset's translations: gettext catalogues that lie beside its files.

A message with no context is a sentence. The others are "title", "move" (a notation), "word" (a member
of a kind, or a part that is written as a word) and "name" (a key, phase or other name that is only shown).
A move or a word may have several translations between `|`; all are read, and the first is written.
"""

from collections.abc import Iterator
from pathlib import Path

from referee import limits
from referee.errors import Fault, Place, RulesetError, Unreadable
from referee.files import read_bytes
from referee.i18n import _
from referee.language.expressions import PLACEHOLDER
from referee.language.extend import Merged
from referee.language.sources import translation_files
from referee.model.ruleset import Ruleset
from referee.model.types import FLAG
from referee.yamlfile import decode


def add_translations(ruleset: Ruleset, merged: Merged) -> dict[Path, bytes]:
    for context, text, place in _texts(ruleset, merged):
        if text:
            ruleset.texts.setdefault((context, text), place)
    inputs = {}
    for source in merged.sources:
        for tag, file in translation_files(source.path).items():
            try:
                inputs[file] = read_bytes(file, limits.RULESET_BYTES)
                ruleset.translations.setdefault(tag, {}).update(_catalogue(inputs[file], str(file)))
            except Unreadable as error:
                raise RulesetError([Fault(error.message, error.place)]) from None
    return inputs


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
        if any(sorted(PLACEHOLDER.findall(form)) != wanted or not form.strip() for form in forms):
            message = _("a translation must keep the values in braces of: {text}").format(text=entry.msgid)
            raise Unreadable(message, Place(file, max(1, (entry.linenum or 1) - 1)))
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
