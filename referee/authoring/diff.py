"""`diff`: how one ruleset differs from another, in words to read aloud before a game."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from referee.explain.words.speaker import capitalise, join_sentences
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Node, Word
from referee.language.model.ruleset import Kind, LookupTable, MoveKind, Option, Phase, Rule, Ruling
from referee.language.model.terms import PASS, Home, Note, Standing, Topic
from referee.language.model.tree import home, notes
from referee.language.model.types import Type
from referee.logs.notation.write import game_title
from referee.render.document import Block, BulletList, Paragraph
from referee.render.rulebook import Declaration, Rulebook, own_lines, with_facts
from referee.text import shorten

K = TypeVar("K")
V = TypeVar("V")
# A sentence, and the lines that go under it.
Point = list[str]
# Lines of a ruleset, each with its depth.
Lines = list[tuple[int, ln.Line]]
Outline = tuple[Declaration, Lines]

_NUMERAL = re.compile(r"(?<![\w-])\d+\b")
_LONGEST_QUOTE = 100
# These topics are compared by their resulting values, and not by their source lines.
_SET_UP = (Topic.PLAYERS, Topic.TEAMS, Topic.GRID, Topic.LANDMARK)
_BY_MEANING = (*_SET_UP, Topic.OPTION, Topic.RULING, Topic.PICK, Topic.KIND, Topic.TABLE)


def diff_blocks(old: Rulebook, new: Rulebook) -> Iterator[Block]:
    """What `diff` prints."""
    changes = list(_Comparison(old, new).changes())
    changes += _line_changes(old, new, alone=not changes)
    names = {"old": game_title(old.ruleset), "new": game_title(new.ruleset)}
    if names["old"] == names["new"]:
        names = {"old": old.ruleset.files[-1], "new": new.ruleset.files[-1]}
    if not changes:
        yield Paragraph(_("“{new}” plays the same as “{old}”.").format(**names))
        return
    yield Paragraph(_("How “{new}” differs from “{old}”:").format(**names))
    added = (note for note in new.ruleset.notes if note not in old.ruleset.notes)
    yield from (Paragraph(new.describe_note(note)) for note in added)
    yield BulletList(changes)
    if answers := list(_changed_answers(old, new)):
        yield Paragraph(_("These questions get another answer:"))
        yield BulletList(answers)


def _changed_answers(old: Rulebook, new: Rulebook) -> Iterator[list[str]]:
    """The FAQ's questions whose tables play differently, with what happens under only one of the rulesets."""
    for entry in new.faq.entries.values() if old.ruleset.files[0] == new.ruleset.files[0] else ():
        before, after = old.answer(entry), new.answer(entry)
        if before and after and before.played and after.played and before.point != after.point:
            was = join_sentences(one for one in before.point if one not in after.played)
            now = join_sentences(one for one in after.point if one not in before.played)
            lines = [was and _("was: {text}").format(text=was), now and _("now: {text}").format(text=now)]
            if was or now:
                yield [after.question, *filter(None, lines)]


def _pair_up(old: Mapping[K, V], new: Mapping[K, V]) -> Iterator[tuple[K, V | None, V | None]]:
    """Yields (key, old value, new value), with None for the missing side of an added or removed key."""
    return ((key, old.get(key), new.get(key)) for key in dict.fromkeys([*new, *old]))


def _each(
    describe: Callable[[str, V | None, V | None], Iterator[Point]], old: Mapping[str, V], new: Mapping[str, V]
) -> Iterator[Point]:
    return (point for name, was, now in _pair_up(old, new) for point in describe(name, was, now))


# ---- Topics that are described in sentences


class _Comparison:
    """Compares two rulesets by topic. Each topic's method describes what was added, removed or changed."""

    def __init__(self, old: Rulebook, new: Rulebook) -> None:
        self.old, self.new = old, new

    def changes(self) -> Iterator[Point]:
        old, new = self.old.ruleset, self.new.ruleset
        if self.old.describe_teams() != (teams := self.new.describe_teams()):
            yield [teams]
        if old.player_counts != new.player_counts:
            text = _("The game was for {was}, and is now for {now}.")
            yield [text.format(was=self.old.describe_players(), now=self.new.describe_players())]
        if old.grid != new.grid:
            was, now = self.old.describe_board(), self.new.describe_board()
            yield [_("The board is different."), *_was_now(was, now)]
        yield from _each(self._landmark, old.landmarks, new.landmarks)
        yield from _each(self._option, old.options, new.options)
        yield from _each(self._ruling, old.rulings, new.rulings)
        yield from self._kinds()
        yield from _each(self._table, old.tables, new.tables)
        yield from _each(self._phase, _phases(self.old), _phases(self.new))
        yield from self._phase_order()
        yield from _each(self._move, old.moves, new.moves)
        yield from _each(self._rule, old.rules, new.rules)
        yield from self._rule_order()

    def _landmark(self, name: str, old: str | None, new: str | None) -> Iterator[Point]:
        if old and new:
            yield from _if_changed(capitalise(self.new.landmark_name(name)), old, new)
        elif new:
            yield [_("{what} is on {cell}.").format(what=capitalise(self.new.landmark_name(name)), cell=new)]

    def _option(self, name: str, old: Option | None, new: Option | None) -> Iterator[Point]:
        if not new:
            yield [_("The option {name} is gone.").format(name=self.old.name(name))]
            return
        label, sentence = self.new.name(name), self.new.text(new.sentence)
        if not old:
            text = _("A new option, {name}, is {value} unless you agree otherwise. {sentence}")
            yield [text.format(name=label, value=self.new.describe_default(new), sentence=sentence).strip()]
            return
        was, now = self.old.describe_default(old), self.new.describe_default(new)
        what = _("The option {name}").format(name=label)
        if new.sentence == old.sentence:
            # Use the unchanged sentence as the option's label, unless it has a number, perhaps the old one.
            names_it = sentence and not _NUMERAL.search(sentence)
            yield from _if_changed(sentence.rstrip(".。") if names_it else what, was, now)
        elif was != now:
            yield [_("The option {name} changes.").format(name=label), *_was_now(was, now), sentence]
        else:
            yield [f"{what}: {sentence}"]
        allowed = _("What the option {name} can be").format(name=label)
        yield from _if_changed(allowed, self.old.describe_allowed(old), self.new.describe_allowed(new))

    def _ruling(self, name: str, old: Ruling | None, new: Ruling | None) -> Iterator[Point]:
        old_text, text = self.old.text, self.new.text
        if not new:
            sentence = old_text(self.old.ruleset.rulings[name].sentence)
            yield [_("This no longer needs a ruling: {sentence}").format(sentence=sentence)]
            return
        choices = []
        for reading, was, now in _pair_up(old.readings if old else {}, new.readings):
            if now is None:
                choices.append(_("No longer a choice: {text}").format(text=old_text(was or "")))
            elif now != was and reading != new.default:
                choices.append(_("Or, if you agree on it: {text}").format(text=text(now)))
        heading = _("A ruling changes: {sentence}") if old else _("A new ruling: {sentence}")
        heading, usual = heading.format(sentence=text(new.sentence)), new.readings[new.default]
        if old and (old.default, old.readings[old.default]) != (new.default, usual):
            yield [heading, *_was_now(old_text(old.readings[old.default]), text(usual)), *choices]
        elif not old or choices or old.sentence != new.sentence:
            yield [heading, text(usual), *choices]

    def _kinds(self) -> Iterator[Point]:
        """Reports each kind's added, removed, reordered and changed members."""
        old, new = _kinds(self.old), _kinds(self.new)
        for name in old | new:
            before, kind = old.get(name, Kind(name)), new.get(name, Kind(name))
            label, kept = self.new.name(name), [one for one in kind.members if one in before.members]
            if added := [self._member(kind, one) for one in kind.members if one not in kept]:
                yield [_("New under {kind}: {members}.").format(kind=label, members=_(", ").join(added))]
            if gone := [self.old.value(Type(name), one) for one in before.members if one not in kept]:
                yield [_("No longer under {kind}: {members}.").format(kind=label, members=_(", ").join(gone))]
            was = " ".join(one for one in before.members if one in kept)
            yield from _if_changed(_("The order under {kind}").format(kind=label), was, " ".join(kept))
            for member in kept:
                yield from self._row(before, kind, member)

    def _member(self, kind: Kind, member: str) -> str:
        """Describes a new member with its values, omitting text columns, which are only for the picture."""
        facts = [
            f"{self.new.name(column)} {self.new.kind_value(kind, column, member)}"
            for column, type_ in kind.columns.items()
            if type_.name != "Text"
        ]
        return with_facts(self.new.value(Type(kind.name), member), _(", ").join(facts))

    def _row(self, old: Kind, new: Kind, member: str) -> Iterator[Point]:
        """The changes in one member's values and spellings."""
        word = self.new.value(Type(new.name), member)
        for column in old.columns | new.columns:
            what = _("For {member}, {column}").format(member=word, column=self.new.name(column))
            was = self.old.kind_value(old, column, member) if column in old.columns else _("none")
            now = self.new.kind_value(new, column, member) if column in new.columns else _("none")
            yield from _if_changed(what, was, now)
        forms = ([kind.written.get(member, member), *kind.also.get(member, [])] for kind in (old, new))
        was, now = map(_(" or ").join, forms)
        yield from _if_changed(_("How {member} is written").format(member=member), was, now)

    def _table(self, name: str, old: LookupTable | None, new: LookupTable | None) -> Iterator[Point]:
        """Reports a new lookup table, or the changed rows of one. A removed table isn't reported."""
        label, rows = self.new.name(name), self.new.table_rows(new) if new else {}
        if old and new:
            old_rows = self.old.table_rows(old)
            for key in old_rows | rows:
                what = _("In the table {name}, for {key}").format(name=label, key=" ".join(key))
                yield from _if_changed(what, old_rows.get(key, _("none")), rows.get(key, _("none")))
        elif new:
            listed = _("; ").join(f"{' '.join(key)}: {value}" for key, value in rows.items())
            yield [_("A new table, {name}: {rows}.").format(name=label, rows=listed)]

    def _phase(self, name: str, old: Phase | None, new: Phase | None) -> Iterator[Point]:
        label = self.new.name(name)
        if not new:
            yield [_("The {name} phase is gone.").format(name=label)]
        elif not old:
            names = list(_phases(self.new))
            if at := names.index(name):
                text = _("A new phase, {name}, comes after {other}.")
            else:
                text = _("A new phase, {name}, comes first.")
            text = text.format(name=label, other=self.new.name(names[at - 1]))
            yield [text, _how_played(self.new, new)]
        elif (was := _how_played(self.old, old)) != (now := _how_played(self.new, new)):
            yield [_("The {name} phase changes.").format(name=label), *_was_now(was, now)]

    def _phase_order(self) -> Iterator[Point]:
        old, new, label = _phases(self.old), _phases(self.new), self.new.name
        was = _(", ").join(label(name) for name in old if name in new)
        now = _(", ").join(label(name) for name in new if name in old)
        if was != now:
            yield [_("The phases come in another order."), *_was_now(was, now)]

    def _move(self, name: str, old: MoveKind | None, new: MoveKind | None) -> Iterator[Point]:
        if old and new:
            if (was := _how_written(self.old, old)) != (now := _how_written(self.new, new)):
                yield [_("A move is written differently."), *_was_now(was, now)]
        elif new and name != PASS:
            yield [_("A new move is written {move}.").format(move=_how_written(self.new, new))]
        elif old and name != PASS:
            yield [_("The move “{move}” is gone.").format(move=self.old.notation(old))]

    def _rule(self, name: str, old: Rule | None, new: Rule | None) -> Iterator[Point]:
        if not new:
            # A rule that only follows from the others lapses with them, which is no change of its own.
            if not (old and old.home.topic is Topic.POSITIONS and old.standing is Standing.INFERRED):
                yield [_("This no longer holds: {sentence}").format(sentence=self.old.sentence(name))]
            return
        now = self.new.sentence(name)
        remarks = _new_notes(self.new, old.notes if old else [], new.notes)
        if not old:
            yield [_("A new rule: {sentence}").format(sentence=now), *remarks]
        elif new.emptied and not old.emptied:
            text = _("A rule is switched off: it still has a sentence, but the referee no longer acts on it.")
            yield [text, *_was_now(self.old.sentence(name), now)]
        elif old.sentence != new.sentence:
            yield [_("A rule changes."), *_was_now(self.old.sentence(name), now), *remarks]
        elif (old_logic := _logic(self.old, old)) != (logic := _logic(self.new, new)):
            numbers = _changed_numbers(old_logic, logic)
            detail = [_("A number in it {change}.").format(change=numbers)] if numbers else []
            text = _("This rule reads the same, but works differently: {sentence}")
            yield [text.format(sentence=now), *detail, *remarks]
        elif remarks:
            yield [_("This rule has a new note: {sentence}").format(sentence=now), *remarks]

    def _rule_order(self) -> Iterator[Point]:
        for where in dict.fromkeys(rule.home for rule in self.new.ruleset.rules.values()):
            old, new = (list(dict.fromkeys(book.rules_in(where))) for book in (self.old, self.new))
            pairs = zip((n for n in old if n in new), (n for n in new if n in old), strict=True)
            if moved := next(((was, now) for was, now in pairs if was != now), None):
                second, first = map(self.new.sentence, moved)
                yield [
                    _("Two rules change places."),
                    _("Now first: {sentence}").format(sentence=first),
                    _("After it: {sentence}").format(sentence=second),
                ]


def _kinds(book: Rulebook) -> dict[str, Kind]:
    names = (entry.name for entry in book.declarations if entry.topic is Topic.KIND)
    return {name: book.ruleset.kinds[name] for name in names}


def _phases(book: Rulebook) -> dict[str, Phase]:
    return {phase.name: phase for phase in book.ruleset.phases}


def _logic(book: Rulebook, rule: Rule) -> list[str]:
    """A rule's triggers and logic as tokens to compare, without its messages for refusing a move."""
    parts = book.tree.rules[rule.name]
    found = [repr(home(book.tree.top_of(part))) for part in parts]
    found += [book.tree.above[part].form for part in parts]
    return found + [word for part in parts for word in (part.form, *_without_messages(part.logic))]


def _without_messages(lines: list[ln.Line]) -> Iterator[str]:
    for line in lines:
        ignored: list[Node | None] = [line.message] if isinstance(line, ln.RequireLine) else []
        if isinstance(line, ln.StepLine):
            # The moves that a step offers are reported with its phase.
            ignored = [*line.choices, line.hint]
        outline = line.signature(list(filter(None, ignored)))
        yield from (*(word for word in outline if word != "None"), *_without_messages(line.logic), "end")


# ---- Declarations that are compared by their lines: state, pieces, defines and the like


def _line_changes(old: Rulebook, new: Rulebook, alone: bool) -> list[Point]:
    """Compares declarations by their lines.

    Formulas are hard to read aloud, so they are only named, unless nothing else changed (see `alone`).
    """
    changes: list[Point] = []
    formulas: list[tuple[Declaration, Lines, Lines]] = []
    for key, before, after in _pair_up(_outlines(old), _outlines(new)):
        if before and after:
            (entry, now), was = after, before[1]
            if point := _describe_changed(old, new, before, after):
                changes.append(point)
            elif _words_of(was) != _words_of(now) and not _is_covered(old, new, entry):
                formulas.append((entry, was, now))
        elif after and (point := _describe_added(new, after[0])):
            changes.append(point)
        elif before and (key.topic is Topic.PIECE or _is_state(before[0])):
            changes.append([_("There is no “{name}” any more.").format(name=old.name(key.name))])
    if formulas and (changes or not alone):
        names = _(", ").join(_subject(new, entry) for entry, _was, _now in formulas)
        return [*changes, [_("Also worked out differently: {names}.").format(names=names)]]
    for entry, was, now in formulas:
        sentence = _("Worked out differently: {name}.").format(name=_subject(new, entry))
        changes.append([sentence, *_was_now(_quote(was, now), _quote(now, was))])
    return changes


def _outlines(book: Rulebook) -> dict[Home, Outline]:
    """Each declaration with its lines, except those of its rules, which are compared separately."""
    found: dict[Home, Outline] = {}
    for entry in book.declarations:
        if entry.topic not in _BY_MEANING:
            lines = [(depth, one) for depth, one in own_lines(entry.line) if not isinstance(one, ln.RulePart)]
            # A block without a name may be written in several places.
            _first, earlier = found.setdefault(Home(entry.topic, entry.name), (entry, []))
            earlier += lines if entry.name else lines[1:]
    return found


def _is_state(entry: Declaration) -> bool:
    return isinstance(entry.line, ln.FieldLine)


def _value(line: ln.Line) -> ex.Expression | None:
    """The expression after the `=` of a define or a field, or None."""
    if isinstance(line, ln.FieldLine):
        return line.initial
    return line.value if isinstance(line, ln.DefineLine) else None


def _simple_value(line: ln.Line) -> ex.Expression | None:
    """A line's value, if that is a single name or number."""
    match value := _value(line):
        case ex.Name() | ex.No() | ex.Number() | ex.Negative(ex.Number() | ex.Name()):
            return value
    return None


def _value_text(book: Rulebook, value: ex.Expression) -> str:
    return book.ruleset.landmarks.get(value.text) or book.text(value.text, "word")


def _subject(book: Rulebook, entry: Declaration) -> str:
    """The phrase that names a declaration in a sentence."""
    name = book.name(entry.name or str(entry.topic))
    if entry.topic is Topic.PHASE:
        return _("the {name} phase").format(name=name)
    if entry.topic is Topic.MOVE:
        move = book.ruleset.moves[entry.name]
        return _("the move “{move}”").format(move=book.notation(move))
    return _("“{text}”").format(text=name)


def _describe_added(book: Rulebook, entry: Declaration) -> Point:
    """Words a new declaration. A define or action is left out: it matters through the rule that uses it."""
    ruleset, name = book.ruleset, book.name(entry.name)
    remarks = _new_notes(book, [], notes(entry.line))
    if entry.topic is Topic.PIECE:
        return [_("There is a new piece: {name}.").format(name=name), *remarks]
    if not _is_state(entry) or ruleset.fields[entry.name].noted:
        return remarks
    if value := _simple_value(entry.line):
        name = _("{name}, starting at {value}").format(name=name, value=_value_text(book, value))
    of_game = entry.name in ruleset.game_fields
    form = _("The game now keeps track of: {name}.") if of_game else _("Each player now has: {name}.")
    return [form.format(name=name)]


def _describe_changed(old: Rulebook, new: Rulebook, before: Outline, after: Outline) -> Point:
    """Words a changed declaration. It is empty if that can't be done without quoting a formula."""
    (old_entry, was), (entry, now) = before, after
    name, remarks = new.name(entry.name), _new_notes(new, notes(old_entry.line), notes(entry.line))
    one, other = _simple_value(old_entry.line), _simple_value(entry.line)
    if entry.name in old.ruleset.stand_ins and entry.name not in new.ruleset.stand_ins:
        return [_("What is in “{name}” is now listed, so it is counted.").format(name=name), *remarks]
    if _words_of(was) == _words_of(now):
        return remarks
    if entry.topic is Topic.PICTURE:
        return [_("The table is drawn differently.")]
    if entry.topic is Topic.PIECE and not _only_in(was, now):
        had, has = ([field.name for field in book.ruleset.pieces[entry.name].fields] for book in (old, new))
        if parts := _(", ").join(new.text(new.name(one), "word") for one in has if one not in had):
            return [
                _("For each {piece}, also keep track of: {parts}.").format(piece=name, parts=parts),
                *remarks,
            ]
    if one and other and old_entry.line.signature([one]) == entry.line.signature([other]):
        what = _("“{name}” at the start") if _is_state(entry) else "“{name}”"
        change = next(_if_changed(what.format(name=name), _value_text(old, one), _value_text(new, other)), [])
        return change and change + remarks
    if numbers := _changed_numbers(_words_of(was), _words_of(now)):
        return [_("A number in {what} {change}.").format(what=_subject(new, entry), change=numbers), *remarks]
    return remarks


def _is_covered(old: Rulebook, new: Rulebook, entry: Declaration) -> bool:
    """Whether the diff already reports this declaration's change, as a phase, a move or new rules."""
    if entry.topic is Topic.PHASE:
        was, now = (_how_played(book, _phases(book)[entry.name]) for book in (old, new))
    elif entry.topic is Topic.MOVE:
        was, now = (_how_written(book, book.ruleset.moves[entry.name]) for book in (old, new))
    else:
        where = Home(entry.topic, entry.name)
        return bool(entry.name and new.rules_in(where)) and not old.rules_in(where)
    return was != now


def _only_in(lines: Lines, others: Lines) -> Lines:
    theirs = [_words_of([other]) for other in others]
    return [line for line in lines if _words_of([line]) not in theirs]


def _quote(lines: Lines, others: Lines) -> str:
    """The source of the lines that aren't in `others`. For a one-line formula, only what follows `=`."""
    own = [line for _depth, line in _only_in(lines, others) or lines]
    if len(lines) == 1 and (value := _value(own[0])):
        return shorten(" ".join(value.span.to(own[0].span).written.split()), _LONGEST_QUOTE)
    return shorten("; ".join(line.text for line in own), _LONGEST_QUOTE)


# ---- Phrases


def _was_now(was: str, now: str) -> list[str]:
    return [_("Was: {text}").format(text=was), _("Now: {text}").format(text=now)]


def _if_changed(what: str, was: str, now: str) -> Iterator[Point]:
    if was != now:
        yield [_("{what}: was {was}, now {now}.").format(what=what, was=was, now=now)]


def _new_notes(book: Rulebook, old: Sequence[Note], new: Sequence[Note]) -> list[str]:
    return [book.text(note.text) for note in new if note not in old]


def _words_of(lines: Iterable[tuple[int, ln.Line]]) -> list[str]:
    """The tokens of some lines, with their depths, for comparing them regardless of spacing."""
    return [word for depth, line in lines for word in (f"at {depth}", *line.signature())]


def _changed_numbers(old: Sequence[str], new: Sequence[str]) -> str:
    """Describes the numbers that changed, or gives "" if anything else did. Quoted texts are ignored."""
    was, now = ([one for one in words if not (isinstance(one, Word) and one.quoted)] for words in (old, new))
    pairs = [(a, b) for a, b in zip(was, now, strict=False) if a != b]
    if len(was) != len(now) or not all(a.isdigit() and b.isdigit() for a, b in pairs):
        return ""
    pairs.sort(key=lambda pair: pair[1].place[1:3] if isinstance(pair[1], Word) else ())
    return _("; ").join(_("was {was}, now {now}").format(was=a, now=b) for a, b in dict.fromkeys(pairs))


def _how_played(book: Rulebook, phase: Phase) -> str:
    """What the players do in a phase, and when."""
    if phase.again:
        text = _("It is the {name} phase again.").format(name=book.name(phase.again))
    elif phase.steps:
        steps = book.describe_steps(phase, _("may play {moves}"), _("must play {moves}"), _("“{text}”"))
        form = _("In turn, a player {steps}.") if phase.in_turn else _("All at once, a player {steps}.")
        form = _("Once for the table, somebody {steps}.") if phase.once else form
        text = form.format(steps=_(", and then ").join(steps))
    else:
        text = _("Nobody has a move to make.")
    when = book.describe_when(phase)
    return join_sentences([text, when and _("It is played {when}.").format(when=when)])


def _how_written(book: Rulebook, move: MoveKind) -> str:
    text = _("“{text}”").format(text=book.notation(move))
    return with_facts(text, _("; ").join(book.move_remarks(move)))
