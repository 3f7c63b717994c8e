"""Changes in what has no sentence of its own: state, pieces, defines and the like."""

import re
from collections.abc import Iterator

from referee.i18n import _
from referee.model.ruleset import Declaration
from referee.text import shorten
from referee.views.book import Book
from referee.views.diff_words import (
    Change,
    changed,
    changed_numbers,
    how_played,
    how_written,
    new_notes,
    plain,
    was_now,
)

# These are compared by what they come to, and not by their lines.
_BY_MEANING = ("players", "option", "ruling", "pick", "grid", "kind", "table")
_BLOCKS = ("move", "phase", "action")
_ONE_WORD = re.compile(r"([^=]*)= *([\w-]+)(,.*)?")
_LONGEST_QUOTE = 100

Outline = tuple[Declaration, list[str]]


def unworded_changes(old: Book, new: Book, alone: bool) -> list[Change]:
    """A formula is no good to read aloud, so it is only named, unless there is nothing else to tell."""
    before, after = _outlines(old), _outlines(new)
    changes: list[Change] = []
    formulas: list[tuple[Declaration, list[str], list[str]]] = []
    for key, (entry, lines) in after.items():
        if key not in before:
            changes += _added(new, entry)
        elif told := list(_in_words(old, new, before[key], after[key])):
            changes += told
        elif before[key][1] != lines and not _is_told(old, new, entry):
            formulas.append((entry, before[key][1], lines))
    for key, (entry, _lines) in before.items():
        if key not in after and (entry.what == "piece" or _is_state(entry)):
            changes.append([_("There is no “{name}” any more.").format(name=old.writer.name(entry.name))])
    if formulas and (changes or not alone):
        names = _(", ").join(_subject(new, entry) for entry, _was, _now in formulas)
        return [*changes, [_("Also worked out differently: {names}.").format(names=names)]]
    for entry, was, now in formulas:
        sentence = _("Worked out differently: {name}.").format(name=_subject(new, entry))
        changes.append([sentence, *was_now(_quote(entry, was, now), _quote(entry, now, was))])
    return changes


def _outlines(book: Book) -> dict[tuple[str, str], Outline]:
    """Each declaration with its own lines. Its rules are compared by themselves."""
    found: dict[tuple[str, str], Outline] = {}
    for entry in book.ruleset.declarations:
        if entry.what not in _BY_MEANING:
            lines = [line for line in plain(entry.lines) if not line.lstrip().startswith("rule ")]
            # A block without a name may be written in several places.
            found.setdefault((entry.what, entry.name), (entry, []))[1].extend(
                lines if entry.name else lines[1:]
            )
    return found


def _is_state(entry: Declaration) -> bool:
    return entry.what.endswith(" has")


def _subject(book: Book, entry: Declaration) -> str:
    name = book.writer.name(entry.name or entry.what)
    if entry.what == "phase":
        return _("the {name} phase").format(name=name)
    if entry.what == "move":
        return _("the move “{move}”").format(move=book.writer.notation(book.ruleset.moves[entry.name]))
    return _("“{text}”").format(text=name)


def _added(book: Book, entry: Declaration) -> Iterator[Change]:
    """A new define or action matters only through the rule that uses it."""
    ruleset, name, notes = book.ruleset, book.writer.name(entry.name), new_notes(book, [], entry.notes)
    if entry.what == "piece":
        yield [_("There is a new piece: {name}.").format(name=name), *notes]
    elif _is_state(entry) and not (ruleset.game_fields | ruleset.player_fields)[entry.name].noted:
        if value := _ONE_WORD.fullmatch(entry.lines[0]):
            name = _("{name}, starting at {value}").format(
                name=name, value=book.writer.text(value[2], "word")
            )
        of_game = entry.name in ruleset.game_fields
        form = _("The game now keeps track of: {name}.") if of_game else _("Each player now has: {name}.")
        yield [form.format(name=name)]
    elif notes:
        yield notes


def _in_words(old: Book, new: Book, before: Outline, after: Outline) -> Iterator[Change]:
    (old_entry, was), (entry, now) = before, after
    name, notes = new.writer.name(entry.name), new_notes(new, old_entry.notes, entry.notes)
    words = [_ONE_WORD.fullmatch(lines[0]) if len(lines) == 1 else None for lines in (was, now)]
    if entry.name in old.ruleset.stand_ins and entry.name not in new.ruleset.stand_ins:
        yield [_("What is in “{name}” is now listed, so it is counted.").format(name=name), *notes]
    elif was == now:
        yield from [notes] if notes else ()
    elif entry.what == "picture":
        yield [_("The table is drawn differently.")]
    elif entry.what == "piece" and (parts := _new_parts(old, new, entry.name)) and set(was) <= set(now):
        yield [_("For each {piece}, also keep track of: {parts}.").format(piece=name, parts=parts), *notes]
    elif words[0] and words[1] and words[0].group(1, 3) == words[1].group(1, 3):
        what = _("“{name}” at the start") if _is_state(entry) else "“{name}”"
        values = old.writer.text(words[0][2], "word"), new.writer.text(words[1][2], "word")
        yield from (change + notes for change in changed(what.format(name=name), *values))
    elif numbers := changed_numbers(was, now):
        yield [_("A number in {what} {change}.").format(what=_subject(new, entry), change=numbers), *notes]
    elif notes:
        yield notes


def _new_parts(old: Book, new: Book, piece: str) -> str:
    had, has = ([field.name for field in book.ruleset.pieces[piece].fields] for book in (old, new))
    return _(", ").join(new.writer.text(new.writer.name(name), "word") for name in has if name not in had)


def _is_told(old: Book, new: Book, entry: Declaration) -> bool:
    """Whether a sentence that is read out anyway covers it."""
    if entry.what == "phase":
        was, now = (
            how_played(book, next(p for p in book.ruleset.phases if p.name == entry.name))
            for book in (old, new)
        )
    elif entry.what == "move":
        was, now = (how_written(book, book.ruleset.moves[entry.name]) for book in (old, new))
    else:
        home = f"{entry.what} {entry.name}"
        return bool(new.rules_in(home)) and not old.rules_in(home)
    return was != now


def _quote(entry: Declaration, lines: list[str], others: list[str]) -> str:
    """The lines that differ, as the ruleset has them, without the name that has just been said."""
    own = [line.strip() for line in lines if line not in others] or [line.strip() for line in lines]
    if len(lines) == 1 and entry.what not in _BLOCKS:
        own = [own[0].partition("=")[2].strip() or own[0]]
    return shorten("; ".join(own), _LONGEST_QUOTE)
