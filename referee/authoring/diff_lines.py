"""Changes in what has no sentence of its own: state, pieces, defines and the like."""

from collections.abc import Iterator

from referee.authoring.diff_words import (
    Point,
    changed,
    changed_numbers,
    gist,
    how_played,
    how_written,
    new_notes,
    was_now,
)
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.ruleset import Home, Topic
from referee.language.model.tree import notes
from referee.render.book import Book, Declaration, own_lines
from referee.text import shorten

# These are compared by what they come to, and not by their lines.
_BY_MEANING = (
    Topic.PLAYERS,
    Topic.TEAMS,
    Topic.LANDMARK,
    Topic.OPTION,
    Topic.RULING,
    Topic.PICK,
    Topic.GRID,
    Topic.KIND,
    Topic.TABLE,
)
_LONGEST_QUOTE = 100

# Each with its depth.
Lines = list[tuple[int, ln.Line]]
Outline = tuple[Declaration, Lines]


def unworded_changes(old: Book, new: Book, alone: bool) -> list[Point]:
    """A formula is no good to read aloud, so it is only named, unless there is nothing else to tell."""
    before, after = _outlines(old), _outlines(new)
    changes: list[Point] = []
    formulas: list[tuple[Declaration, Lines, Lines]] = []
    for key, (entry, lines) in after.items():
        if key not in before:
            changes += _added(new, entry)
        elif told := list(_in_words(old, new, before[key], after[key])):
            changes += told
        elif gist(before[key][1]) != gist(lines) and not _is_told(old, new, entry):
            formulas.append((entry, before[key][1], lines))
    for key, (entry, _lines) in before.items():
        if key not in after and (entry.topic is Topic.PIECE or _is_state(entry)):
            changes.append([_("There is no “{name}” any more.").format(name=old.writer.name(entry.name))])
    if formulas and (changes or not alone):
        names = _(", ").join(_subject(new, entry) for entry, _was, _now in formulas)
        return [*changes, [_("Also worked out differently: {names}.").format(names=names)]]
    for entry, was, now in formulas:
        sentence = _("Worked out differently: {name}.").format(name=_subject(new, entry))
        changes.append([sentence, *was_now(_quote(was, now), _quote(now, was))])
    return changes


def _outlines(book: Book) -> dict[Home, Outline]:
    """Each declaration with its own lines. Its rules are compared by themselves."""
    found: dict[Home, Outline] = {}
    for entry in book.declarations:
        if entry.topic not in _BY_MEANING:
            lines = [
                (depth, line) for depth, line in own_lines(entry.line) if not isinstance(line, ln.RulePart)
            ]
            # A block without a name may be written in several places.
            found.setdefault(Home(entry.topic, entry.name), (entry, []))[1].extend(
                lines if entry.name else lines[1:]
            )
    return found


def _is_state(entry: Declaration) -> bool:
    return isinstance(entry.line, ln.FieldLine)


def _value(line: ln.Line) -> ex.Expression | None:
    """What follows the `=` of a define, or of something that the game or a player has."""
    return (
        line.initial
        if isinstance(line, ln.FieldLine)
        else line.value
        if isinstance(line, ln.DefineLine)
        else None
    )


def _one_word(line: ln.Line) -> ex.Expression | None:
    match value := _value(line):
        case ex.Name() | ex.No() | ex.Number() | ex.Negative(ex.Number() | ex.Name()):
            return value
    return None


def _word(book: Book, value: ex.Expression) -> str:
    return book.ruleset.landmarks.get(value.text) or book.writer.text(value.text, "word")


def _subject(book: Book, entry: Declaration) -> str:
    name = book.writer.name(entry.name or str(entry.topic))
    if entry.topic is Topic.PHASE:
        return _("the {name} phase").format(name=name)
    if entry.topic is Topic.MOVE:
        return _("the move “{move}”").format(move=book.writer.notation(book.ruleset.moves[entry.name]))
    return _("“{text}”").format(text=name)


def _added(book: Book, entry: Declaration) -> Iterator[Point]:
    """A new define or action matters only through the rule that uses it."""
    ruleset, name, remarks = (
        book.ruleset,
        book.writer.name(entry.name),
        new_notes(book, [], notes(entry.line)),
    )
    if entry.topic is Topic.PIECE:
        yield [_("There is a new piece: {name}.").format(name=name), *remarks]
    elif _is_state(entry) and not ruleset.fields[entry.name].noted:
        if value := _one_word(entry.line):
            name = _("{name}, starting at {value}").format(name=name, value=_word(book, value))
        of_game = entry.name in ruleset.game_fields
        form = _("The game now keeps track of: {name}.") if of_game else _("Each player now has: {name}.")
        yield [form.format(name=name)]
    elif remarks:
        yield remarks


def _in_words(old: Book, new: Book, before: Outline, after: Outline) -> Iterator[Point]:
    (old_entry, was), (entry, now) = before, after
    name, remarks = new.writer.name(entry.name), new_notes(new, notes(old_entry.line), notes(entry.line))
    one, other = _one_word(old_entry.line), _one_word(entry.line)
    if entry.name in old.ruleset.stand_ins and entry.name not in new.ruleset.stand_ins:
        yield [_("What is in “{name}” is now listed, so it is counted.").format(name=name), *remarks]
    elif gist(was) == gist(now):
        yield from [remarks] if remarks else ()
    elif entry.topic is Topic.PICTURE:
        yield [_("The table is drawn differently.")]
    elif (
        entry.topic is Topic.PIECE and (parts := _new_parts(old, new, entry.name)) and not _only_in(was, now)
    ):
        yield [_("For each {piece}, also keep track of: {parts}.").format(piece=name, parts=parts), *remarks]
    elif one and other and old_entry.line.outline([one]) == entry.line.outline([other]):
        what = _("“{name}” at the start") if _is_state(entry) else "“{name}”"
        values = _word(old, one), _word(new, other)
        yield from (change + remarks for change in changed(what.format(name=name), *values))
    elif numbers := changed_numbers(gist(was), gist(now)):
        yield [_("A number in {what} {change}.").format(what=_subject(new, entry), change=numbers), *remarks]
    elif remarks:
        yield remarks


def _new_parts(old: Book, new: Book, piece: str) -> str:
    had, has = ([field.name for field in book.ruleset.pieces[piece].fields] for book in (old, new))
    return _(", ").join(new.writer.text(new.writer.name(name), "word") for name in has if name not in had)


def _is_told(old: Book, new: Book, entry: Declaration) -> bool:
    """Whether a sentence that is read out anyway covers it."""
    if entry.topic is Topic.PHASE:
        was, now = (
            how_played(book, next(p for p in book.ruleset.phases if p.name == entry.name))
            for book in (old, new)
        )
    elif entry.topic is Topic.MOVE:
        was, now = (how_written(book, book.ruleset.moves[entry.name]) for book in (old, new))
    else:
        where = Home(entry.topic, entry.name)
        return bool(entry.name and new.rules_in(where)) and not old.rules_in(where)
    return was != now


def _only_in(lines: Lines, others: Lines) -> Lines:
    theirs = [gist([other]) for other in others]
    return [line for line in lines if gist([line]) not in theirs]


def _quote(lines: Lines, others: Lines) -> str:
    """The lines that differ, as the ruleset has them, without the name that has just been said."""
    own = [line for _depth, line in _only_in(lines, others) or lines]
    if len(lines) == 1 and (value := _value(own[0])):
        return shorten(" ".join(value.span.to(own[0].span).written.split()), _LONGEST_QUOTE)
    return shorten("; ".join(line.text for line in own), _LONGEST_QUOTE)
