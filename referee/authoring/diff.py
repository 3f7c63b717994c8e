"""How one ruleset differs from another, in words to read aloud before a game."""

from collections.abc import Iterator

from referee.authoring.diff_lines import unworded_changes
from referee.authoring.diff_words import (
    NUMERAL,
    Point,
    changed,
    changed_numbers,
    how_played,
    how_written,
    new_notes,
    was_now,
)
from referee.explain.words.speaker import capitalised
from referee.i18n import _
from referee.language.model import lines as ln
from referee.language.model.ruleset import PASS, Kind, Rule, Topic
from referee.language.model.tree import home
from referee.language.model.types import Type
from referee.logs.notation.write import title
from referee.render.book import Book
from referee.render.document import Block, Paragraph, Points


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
