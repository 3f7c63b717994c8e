"""The phrases that a comparison of two rulesets is made of."""

import re
from collections.abc import Iterable, Iterator, Sequence

from referee.explain.words.speaker import capitalised, in_a_row
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Word
from referee.language.model.ruleset import Kind, MoveKind, Phase, Rule
from referee.language.model.terms import PASS, Home, Note, Topic
from referee.language.model.tree import home, notes
from referee.language.model.types import Type
from referee.logs.notation.write import title
from referee.render.document import Block, Paragraph, Points
from referee.render.rulebook import Book, Declaration, own_lines
from referee.text import shorten

NUMERAL = re.compile(r"(?<![\w-])\d+\b")

# A sentence, and the lines that go under it.
Point = list[str]


def was_now(was: str, now: str) -> list[str]:
    return [_("Was: {text}").format(text=was), _("Now: {text}").format(text=now)]


def changed(what: str, was: str, now: str) -> Iterator[Point]:
    if was != now:
        yield [_("{what}: was {was}, now {now}.").format(what=what, was=was, now=now)]


def new_notes(book: Book, old: Sequence[Note], new: Sequence[Note]) -> list[str]:
    return [book.writer.text(note.text) for note in new if note not in old]


def gist(lines: Iterable[tuple[int, ln.Line]]) -> list[str]:
    """What lines at these depths say, however they are spaced."""
    return [word for depth, line in lines for word in (f"at {depth}", *line.outline())]


def changed_numbers(old: Sequence[str], new: Sequence[str]) -> str | None:
    """The changed numbers in two gists, where nothing else has changed but quoted texts."""
    was, now = (
        [word for word in words if not (isinstance(word, Word) and word.quoted)] for words in (old, new)
    )
    pairs = [(a, b) for a, b in zip(was, now, strict=False) if a != b]
    if len(was) != len(now) or not all(a.isdigit() and b.isdigit() for a, b in pairs):
        return None
    pairs.sort(key=lambda pair: pair[1].place[1:3] if isinstance(pair[1], Word) else ())
    return (
        _("; ").join(_("was {was}, now {now}").format(was=a, now=b) for a, b in dict.fromkeys(pairs)) or None
    )


def how_played(book: Book, phase: Phase) -> str:
    occasion = book.occasion(phase)
    return in_a_row([_steps(book, phase), occasion and _("It is played {when}.").format(when=occasion)])


def _steps(book: Book, phase: Phase) -> str:
    if phase.again:
        return _("It is the {name} phase again.").format(name=book.writer.name(phase.again))
    if not phase.steps:
        return _("Nobody has a move to make.")
    forms = []
    for step in phase.steps:
        moves = [name for name in step.moves if name != PASS] or [PASS]
        listed = _(" or ").join(
            _("“{text}”").format(text=book.writer.notation(book.ruleset.moves[name])) for name in moves
        )
        form = _("may play {moves}") if PASS in step.moves else _("must play {moves}")
        forms.append(form.format(moves=listed) + (_(", any number of times") if step.repeats else ""))
    form = _("In turn, a player {steps}.") if phase.in_turn else _("All at once, a player {steps}.")
    form = _("Once for the table, somebody {steps}.") if phase.once else form
    return form.format(steps=_(", and then ").join(forms))


def how_written(book: Book, move: MoveKind) -> str:
    text, traits = _("“{text}”").format(text=book.writer.notation(move)), book.traits(move)
    return _("{member} ({facts})").format(member=text, facts=_("; ").join(traits)) if traits else text


def diff_blocks(old: Book, new: Book) -> Iterator[Block]:
    changes = list(_Comparison(old, new).changes())
    changes += unworded_changes(old, new, alone=not changes)
    names = {"old": title(old.ruleset), "new": title(new.ruleset)}
    if names["old"] == names["new"]:
        names = {"old": old.ruleset.files[-1], "new": new.ruleset.files[-1]}
    if not changes:
        yield Paragraph(_("“{new}” plays the same as “{old}”.").format(**names))
        return
    yield Paragraph(_("How “{new}” differs from “{old}”:").format(**names))
    yield from (Paragraph(new.note(note)) for note in new.ruleset.notes if note not in old.ruleset.notes)
    yield Points(changes)


def _logic(book: Book, rule: Rule) -> list[str]:
    """What a rule does and when, without the words that it refuses a move with."""
    parts = book.tree.rules[rule.name]
    found = [repr(home(book.tree.top_of(part))) for part in parts]
    found += [book.tree.above[part].form for part in parts]
    return found + [word for part in parts for word in (part.form, *_without_messages(part.logic))]


def _without_messages(lines: list[ln.Line]) -> Iterator[str]:
    for line in lines:
        message = (
            line.message
            if isinstance(line, ln.RequireLine)
            else line.hint
            if isinstance(line, ln.StepLine)
            else None
        )
        # The moves that a step offers are told with its phase.
        told = line.choices if isinstance(line, ln.StepLine) else []
        outline = line.outline([*told, *([message] if message else [])])
        yield from (*(word for word in outline if word != "None"), *_without_messages(line.body), "end")


class _Comparison:
    def __init__(self, old: Book, new: Book) -> None:
        self.old, self.new = old, new

    def changes(self) -> Iterator[Point]:
        old, new = self.old, self.new
        if old.teams() != new.teams():
            yield [new.teams()]
        if old.ruleset.player_counts != new.ruleset.player_counts:
            yield [
                _("The game was for {was}, and is now for {now}.").format(
                    was=old.players(), now=new.players()
                )
            ]
        if old.ruleset.grid != new.ruleset.grid:
            yield [_("The board is different."), *was_now(old.board(), new.board())]
        for name, cell in new.ruleset.landmarks.items():
            what = capitalised(new.landmark(name))
            if name in old.ruleset.landmarks:
                yield from changed(what, old.ruleset.landmarks[name], cell)
            else:
                yield [_("{what} is on {cell}.").format(what=what, cell=cell)]
        for part in (self._options, self._rulings, self._kinds, self._tables, self._phases, self._moves):
            yield from part()
        yield from self._rules()
        yield from self._order()

    def _options(self) -> Iterator[Point]:
        old, new = self.old.ruleset.options, self.new.ruleset.options
        for name, option in new.items():
            now, sentence = self.new.usual(option), self.new.writer.text(option.sentence)
            label = self.new.writer.name(name)
            if (before := old.get(name)) is None:
                yield [
                    _("A new option, {name}, is {value} unless you agree otherwise. {sentence}")
                    .format(name=label, value=now, sentence=sentence)
                    .strip()
                ]
                continue
            # A sentence that has stayed says what the option is, unless it tells the old number.
            same = sentence and option.sentence == before.sentence and not NUMERAL.search(sentence)
            what = sentence.rstrip(".。") if same else _("The option {name}").format(name=label)
            was = self.old.usual(before)
            if option.sentence != before.sentence:
                yield (
                    [_("The option {name} changes.").format(name=label), *was_now(was, now), sentence]
                    if was != now
                    else [f"{what}: {sentence}"]
                )
            else:
                yield from changed(what, was, now)
            allowed = _("What the option {name} can be").format(name=label)
            yield from changed(allowed, self.old.allowed(before), self.new.allowed(option))
        for name in (name for name in old if name not in new):
            yield [_("The option {name} is gone.").format(name=self.old.writer.name(name))]

    def _rulings(self) -> Iterator[Point]:
        old, new = self.old.ruleset.rulings, self.new.ruleset.rulings
        for name, ruling in new.items():
            sentence, before = self.new.writer.text(ruling.sentence), old.get(name)
            texts = {reading: self.new.writer.text(text) for reading, text in ruling.readings.items()}
            now = texts[ruling.default]
            known = before.readings if before else {}
            more = [
                _("Or, if you agree on it: {text}").format(text=text)
                for reading, text in texts.items()
                if reading != ruling.default and known.get(reading) != ruling.readings[reading]
            ]
            more += [
                _("No longer a choice: {text}").format(text=self.old.writer.text(text))
                for reading, text in known.items()
                if reading not in texts
            ]
            if before is None:
                yield [_("A new ruling: {sentence}").format(sentence=sentence), now, *more]
            elif (before.default, known[before.default]) != (ruling.default, ruling.readings[ruling.default]):
                was = self.old.writer.text(known[before.default])
                yield [
                    _("A ruling changes: {sentence}").format(sentence=sentence),
                    *was_now(was, now),
                    *more,
                ]
            elif more or before.sentence != ruling.sentence:
                yield [_("A ruling changes: {sentence}").format(sentence=sentence), now, *more]
        for ruling in (ruling for name, ruling in old.items() if name not in new):
            sentence = self.old.writer.text(ruling.sentence)
            yield [_("This no longer needs a ruling: {sentence}").format(sentence=sentence)]

    def _kinds(self) -> Iterator[Point]:
        old, new = (
            {
                entry.name: book.ruleset.kinds[entry.name]
                for entry in book.declarations
                if entry.topic is Topic.KIND
            }
            for book in (self.old, self.new)
        )
        for name in old | new:
            before, kind = old.get(name, Kind(name)), new.get(name, Kind(name))
            label = self.new.writer.name(name)
            if added := [
                self._member(kind, member) for member in kind.members if member not in before.members
            ]:
                yield [_("New under {kind}: {members}.").format(kind=label, members=_(", ").join(added))]
            if gone := [
                self.old.writer.value(Type(name), m) for m in before.members if m not in kind.members
            ]:
                yield [_("No longer under {kind}: {members}.").format(kind=label, members=_(", ").join(gone))]
            kept = [member for member in kind.members if member in before.members]
            order = _("The order under {kind}").format(kind=label)
            yield from changed(order, " ".join(m for m in before.members if m in kept), " ".join(kept))
            for member in kept:
                yield from self._row(before, kind, member)

    def _member(self, kind: Kind, member: str) -> str:
        """A new member, with what matters in play: texts are for the picture."""
        writer = self.new.writer
        facts = [
            f"{writer.name(column)} {self.new.cell(kind, column, member)}"
            for column, type_ in kind.columns.items()
            if type_.name != "Text"
        ]
        word = writer.value(Type(kind.name), member)
        return _("{member} ({facts})").format(member=word, facts=_(", ").join(facts)) if facts else word

    def _row(self, before: Kind, kind: Kind, member: str) -> Iterator[Point]:
        word, sides = self.new.writer.value(Type(kind.name), member), ((self.old, before), (self.new, kind))
        for column in before.columns | kind.columns:
            what = _("For {member}, {column}").format(member=word, column=self.new.writer.name(column))
            was, now = (
                book.cell(k, column, member) if column in k.columns else _("none") for book, k in sides
            )
            yield from changed(what, was, now)
        was, now = (
            _(" or ").join([k.written.get(member, member), *k.also.get(member, [])]) for _book, k in sides
        )
        yield from changed(_("How {member} is written").format(member=member), was, now)

    def _tables(self) -> Iterator[Point]:
        """A table that comes or goes matters only through whatever reads it, but a new one is read out."""
        for name, table in self.new.ruleset.tables.items():
            label, rows = self.new.writer.name(name), self.new.rows(table)
            if (before := self.old.ruleset.tables.get(name)) is None:
                listed = _("; ").join(f"{' '.join(key)}: {value}" for key, value in rows.items())
                yield [_("A new table, {name}: {rows}.").format(name=label, rows=listed)]
                continue
            old_rows = self.old.rows(before)
            for key in old_rows | rows:
                what = _("In the table {name}, for {key}").format(name=label, key=" ".join(key))
                yield from changed(what, old_rows.get(key, _("none")), rows.get(key, _("none")))

    def _phases(self) -> Iterator[Point]:
        old, new = ({phase.name: phase for phase in book.ruleset.phases} for book in (self.old, self.new))
        name = self.new.writer.name
        for earlier, phase in zip([None, *new], new.values(), strict=False):
            if phase.name not in old:
                form = (
                    _("A new phase, {name}, comes after {other}.")
                    if earlier
                    else _("A new phase, {name}, comes first.")
                )
                yield [
                    form.format(name=name(phase.name), other=name(earlier or "")),
                    how_played(self.new, phase),
                ]
            elif (was := how_played(self.old, old[phase.name])) != (now := how_played(self.new, phase)):
                yield [_("The {name} phase changes.").format(name=name(phase.name)), *was_now(was, now)]
        yield from (
            [_("The {name} phase is gone.").format(name=name(gone))] for gone in old if gone not in new
        )
        was, now = (
            _(", ").join(name(n) for n in one if n in other) for one, other in ((old, new), (new, old))
        )
        if was != now:
            yield [_("The phases come in another order."), *was_now(was, now)]

    def _moves(self) -> Iterator[Point]:
        old, new = self.old.ruleset.moves, self.new.ruleset.moves
        for name, move in new.items():
            now = how_written(self.new, move)
            if name not in old and name != PASS:
                yield [_("A new move is written {move}.").format(move=now)]
            elif name in old and (was := how_written(self.old, old[name])) != now:
                yield [_("A move is written differently."), *was_now(was, now)]
        for move in (move for name, move in old.items() if name not in new and name != PASS):
            yield [_("The move “{move}” is gone.").format(move=self.old.writer.notation(move))]

    def _rules(self) -> Iterator[Point]:
        old, new = self.old.ruleset.rules, self.new.ruleset.rules
        for name, rule in new.items():
            if name in old:
                yield from self._rule(old[name], rule)
            else:
                sentence = self.new.writer.sentence(name)
                yield [
                    _("A new rule: {sentence}").format(sentence=sentence),
                    *new_notes(self.new, [], rule.notes),
                ]
        for name in (name for name in old if name not in new):
            yield [_("This no longer holds: {sentence}").format(sentence=self.old.writer.sentence(name))]

    def _rule(self, before: Rule, rule: Rule) -> Iterator[Point]:
        now, notes = self.new.writer.sentence(rule.name), new_notes(self.new, before.notes, rule.notes)
        old_logic, logic = _logic(self.old, before), _logic(self.new, rule)
        if rule.emptied and not before.emptied:
            yield [
                _("A rule is switched off: it still has a sentence, but the referee no longer acts on it."),
                *was_now(self.old.writer.sentence(rule.name), now),
            ]
        elif before.sentence != rule.sentence:
            yield [_("A rule changes."), *was_now(self.old.writer.sentence(rule.name), now), *notes]
        elif old_logic != logic:
            numbers = changed_numbers(old_logic, logic)
            detail = [_("A number in it {change}.").format(change=numbers)] if numbers else []
            yield [
                _("This rule reads the same, but works differently: {sentence}").format(sentence=now),
                *detail,
                *notes,
            ]
        elif notes:
            yield [_("This rule has a new note: {sentence}").format(sentence=now), *notes]

    def _order(self) -> Iterator[Point]:
        for where in dict.fromkeys(rule.home for rule in self.new.ruleset.rules.values()):
            old, new = (list(dict.fromkeys(book.rules_in(where))) for book in (self.old, self.new))
            pairs = zip((n for n in old if n in new), (n for n in new if n in old), strict=True)
            if moved := next(((was, now) for was, now in pairs if was != now), None):
                second, first = map(self.new.writer.sentence, moved)
                yield [
                    _("Two rules change places."),
                    _("Now first: {sentence}").format(sentence=first),
                    _("After it: {sentence}").format(sentence=second),
                ]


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
