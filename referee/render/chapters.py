"""A ruleset as a rulebook: the list of games, or the whole book."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from referee.authoring.playtest import example_moves
from referee.engine.samples import sample_values
from referee.explain.words.rules import cited_sentence
from referee.explain.words.speaker import capitalised, in_a_row
from referee.i18n import ENGLISH, _
from referee.language.loader import bundled_rulesets
from referee.language.model.looks import COLOURS, SHAPES
from referee.language.model.ruleset import PLACEHOLDER, Field, Kind, Option, Rule, Ruling, Standing, Topic
from referee.language.model.tree import notes
from referee.language.model.types import Type
from referee.logs.notation.write import title
from referee.logs.setting import load_machine
from referee.render.book import Book, Declaration
from referee.render.document import AsTyped, Block, Entries, Heading, Paragraph, Tabular
from collections.abc import Iterable

from referee.engine.state import State
from referee.errors import RulesetError
from referee.i18n import _
from referee.language.model.ruleset import PASS, Field, Home, Topic
from referee.language.model.types import PLAYER
from referee.language.model.values import Value, is_known
from referee.render.book import Book


def catalogue() -> Iterator[Block]:
    """The bundled games, each with its variants."""
    books = {name: Book(load_machine([name])) for name in bundled_rulesets()}
    heads = (_("name"), _("players"), _("title"))

    def row(name: str) -> list[str]:
        ruleset = books[name].ruleset
        text = title(ruleset)
        if any(note.standing is Standing.HOUSE_RULE for note in ruleset.notes):
            text = _("{member} ({facts})").format(member=text, facts=_(Standing.HOUSE_RULE))
        return [AsTyped(name), books[name].players(), text]

    games = [name for name, book in books.items() if len(book.ruleset.files) == 1]
    yield Heading(2, _("Games"))
    yield Entries(heads, [row(name) for name in games])
    for game in games:
        ruleset = books[game].ruleset
        if variants := [
            n for n, book in books.items() if n != game and book.ruleset.files[0] == ruleset.files[0]
        ]:
            yield Heading(2, _("Variants of {game}").format(game=title(ruleset)))
            yield Entries(heads, [row(name) for name in variants])
    yield Paragraph(
        _("'referee rules NAME' prints a rulebook, and 'referee diff NAME' what a variant changes.")
    )


def rule_entries(book: Book, rules: Iterable[Rule]) -> Entries:
    rows: list[list[str | list[str]]] = [
        [
            book.named(rule.name, "rule"),
            _(rule.standing),
            [cited_sentence(book.ruleset, rule.name), *map(book.note, rule.notes)],
        ]
        for rule in rules
    ]
    return Entries((_("rule"), _("standing"), _("what it says")), rows)


def reading_entries(book: Book, ruling: Ruling) -> Entries:
    rows = [
        [
            book.named(name, "reading"),
            (_("{text} (the default)") if name == ruling.default else "{text}").format(
                text=book.writer.text(text)
            ),
        ]
        for name, text in ruling.readings.items()
    ]
    return Entries((_("reading"), _("what it means")), rows)


def note_entries(book: Book, entries: Iterable[Declaration]) -> Entries:
    rows = [
        [book.named(entry.name or str(entry.topic)), book.note(note)]
        for entry in entries
        for note in notes(entry.line)
    ]
    return Entries((_("where"), _("remarks")), rows)


def rulebook(book: Book) -> Iterator[Block]:
    yield Heading(1, title(book.ruleset))
    yield from (Paragraph(book.note(note)) for note in book.ruleset.notes)
    yield from chapters(book)
    for_authors = (Topic.DEFINE, Topic.ACTION, Topic.LANDMARK, Topic.PIECE)
    names = [entry.name for entry in book.declarations if entry.topic in for_authors]
    names += [name for name, field in book.ruleset.fields.items() if field.noted]
    if names and book.source:
        yield Heading(2, _("For writing house rules"))
        message = _(
            "The rules also use these names, and 'referee rules {ruleset} NAME' prints each: {names}."
        )
        name = (
            book.ruleset.name
            if book.ruleset.files[-1] in map(str, bundled_rulesets().values())
            else "RULESET"
        )
        yield Paragraph(message.format(ruleset=name, names=_(", ").join(names)))


def chapters(book: Book) -> Iterator[Block]:
    for heading, chapter in (
        (_("Set-up"), _set_up),
        (_("Options"), _options),
        (_("Rulings"), _rulings),
        (_("Phases"), _phases),
        (_("Notation"), _notation),
        (_("Rules"), _rules),
        (_("Notes"), _notes),
        (_("Components and tables"), _tables),
        (_("Keys of a position"), _keys),
        (_("What is assumed"), _assumed),
    ):
        if blocks := [block for block in chapter(book) if not isinstance(block, Tabular) or block.rows]:
            yield from (Heading(2, heading), *blocks)


def _set_up(book: Book) -> Iterator[Block]:
    ruleset = book.ruleset
    yield Paragraph(
        in_a_row([_("For {players}.").format(players=book.players()), book.teams() if ruleset.teams else ""])
    )
    for heading, rows in zip(
        (_("The game starts with"), _("Each player starts with")), starts(book), strict=True
    ):
        if rows:
            yield from (Heading(3, heading), Entries((_("key"), _("holds")), rows))
    if rules := set_up_rules(book):
        yield from (
            Heading(3, _("Before the first round")),
            rule_entries(book, map(ruleset.rules.__getitem__, rules)),
        )


def _notes(book: Book) -> Iterator[Block]:
    yield note_entries(book, book.declarations)


def _options(book: Book) -> Iterator[Block]:
    yield option_table(book, book.ruleset.options.values())


def option_table(book: Book, options: Iterable[Option]) -> Tabular:
    rows = [
        [
            book.named(option.name),
            book.usual(option),
            book.allowed(option),
            book.writer.text(option.sentence),
        ]
        for option in options
    ]
    return Tabular((_("option"), _("default"), _("can be"), _("what it means")), rows)


def _rulings(book: Book) -> Iterator[Block]:
    for ruling in book.ruleset.rulings.values():
        yield Heading(3, book.named(ruling.name, "ruling") + _(": ") + book.writer.text(ruling.sentence))
        yield reading_entries(book, ruling)


def _phases(book: Book) -> Iterator[Block]:
    rows: list[list[str | list[str]]] = []
    for phase in book.ruleset.phases:
        own = {name for step in phase.steps for name in step.moves}
        asked = [
            book.writer.notation(m)
            for name, m in book.ruleset.moves.items()
            if name in phase.offers - own and not m.any_time
        ]
        lines = book.steps(phase)
        if asked:
            lines.append(_("when asked: {moves}").format(moves=_(" or ").join(asked)))
        rules = dict.fromkeys(step.rule for step in phase.steps if step.rule)
        rows.append(
            [book.named(phase.name), book.turns(phase), lines, [book.named(name, "rule") for name in rules]]
        )
    yield Tabular((_("phase"), _("played"), _("moves"), _("under the rule")), rows)


def _notation(book: Book) -> Iterator[Block]:
    yield notation_table(book)


def notation_table(book: Book) -> Tabular:
    examples = example_moves(book.setting.machine)
    if book.writer.tag != ENGLISH:
        # The made-up players have English names.
        sample = re.compile(rf"\b({'|'.join(book.setting.names)})\b")
        examples = {name: sample.sub(_("somebody"), text) for name, text in examples.items()}
    rows: list[list[str | list[str]]] = [
        [
            book.writer.name(move.name),
            AsTyped(book.writer.notation(move)),
            AsTyped(examples.get(move.name, "") if move.slots else ""),
            [*book.traits(move), *_other_verbs(book, move.notation)],
        ]
        for move in book.ruleset.moves.values()
    ]
    return Tabular((_("move"), _("written"), _("for example"), _("remarks")), rows)


def _rules(book: Book) -> Iterator[Block]:
    for where, rules in groupby(book.ruleset.rules.values(), lambda rule: rule.home):
        heading = _("{home}: only the first rule that fits applies") if book.is_first_fit(where) else "{home}"
        yield Heading(3, heading.format(home=book.home(where)))
        yield rule_entries(book, rules)


def _tables(book: Book) -> Iterator[Block]:
    ruleset, writer = book.ruleset, book.writer
    if ruleset.grid:
        landmarks = (
            _("{what} is on {cell}.").format(what=capitalised(book.landmark(name)), cell=cell)
            for name, cell in ruleset.landmarks.items()
        )
        yield Paragraph(in_a_row([book.board(), *landmarks]))
    for entry in book.declarations:
        if entry.topic is Topic.KIND:
            yield from (Heading(3, writer.name(entry.name)), _kind(book, ruleset.kinds[entry.name]))
        elif entry.topic is Topic.TABLE:
            table = ruleset.tables[entry.name]
            yield Heading(3, writer.name(entry.name))
            rows = [[*key, value] for key, value in book.rows(table).items()]
            yield Tabular([*map(book.type, table.keys), writer.name(table.name)], rows)
        elif entry.topic is Topic.PIECE:
            yield Heading(3, writer.name(entry.name))
            yield from _piece(book, entry.name)


def _kind(book: Book, kind: Kind) -> Block:
    written = {member: book.writer.value(Type(kind.name), member) for member in kind.members}
    also = {
        member: [
            form
            for form in (*_other_forms(book, kind, member), *_translated_forms(book, member, "word"))
            if form != written[member]
        ]
        for member in kind.members
    }
    # Shapes and colours are words of the rules language, which tell a reader of another language nothing.
    columns = [
        column
        for column in kind.columns
        if book.writer.tag == ENGLISH
        or not all(kind.values[column][member] in (*SHAPES, *COLOURS) for member in kind.members)
    ]
    if not (columns or kind.written or any(also.values())):
        return Paragraph(_(", ").join(written.values()))
    rows: list[list[str | list[str]]] = [
        [
            AsTyped(written[member]),
            book.writer.text(member, "word") if member in kind.written else "",
            *(book.cell(kind, column, member) for column in columns),
            [AsTyped(word) for word in also[member]]
            if book.writer.tag == ENGLISH
            else _(", ").join(also[member]),
        ]
        for member in kind.members
    ]
    return Tabular([_("written"), _("name"), *map(book.writer.name, columns), _("also written")], rows)


def _other_forms(book: Book, kind: Kind, member: str) -> list[str]:
    """The ruleset's own. Those in English words are left out where the reader has a translation."""
    forms = kind.also.get(member, [])
    if book.source or not _translated_forms(book, member, "word"):
        return forms
    return [form for form in forms if not re.search("[A-Za-z]{2}", form)]


def _translated_forms(book: Book, text: str, context: str) -> list[str]:
    """Every way to write a word or a move in the reader's language, the usual one first."""
    forms = book.ruleset.translations.get(book.writer.tag, {}).get((context, text))
    return forms.split("|") if forms else []


def _other_verbs(book: Book, notation: str) -> list[str]:
    """A remark that names the words that can begin a move in place of its usual one."""
    forms = [form.partition(" ") for form in _translated_forms(book, notation, "move")]
    verbs = [
        verb
        for verb, _gap, rest in forms[1:]
        if rest == forms[0][2] and verb.isalpha() and not verb.isascii()
    ]
    return [_("can also begin with: {words}").format(words=_(", ").join(verbs))] if verbs else []


def _piece(book: Book, name: str) -> Iterator[Block]:
    piece, writer = book.ruleset.pieces[name], book.writer
    forms = [
        AsTyped(PLACEHOLDER.sub(lambda found: f"<{writer.name(found[1])}>", form)) for form in piece.forms
    ]
    example = [
        AsTyped(writer.value(Type(name), value)) for value in sample_values(book.setting, Type(name))[:1]
    ]
    parts = [writer.name(f.name) + _(": ") + book.type(f.type) for f in piece.fields if not f.noted]
    yield Tabular(
        (_("written"), _("for example"), _("parts")), [[list[str](forms), list[str](example), parts]]
    )


def _keys(book: Book) -> Iterator[Block]:
    def rows(owner: str, fields: Sequence[Field]) -> list[list[str]]:
        return [
            [book.named(field.name), owner, book.type(field.type), _("secret") if field.seen else ""]
            for field in fields
            if not field.noted
        ]

    game, player = (
        list(fields.values()) for fields in (book.ruleset.game_fields, book.ruleset.player_fields)
    )
    heads = (_("key"), _("whose"), _("holds"), _("remarks"))
    yield Tabular(heads, rows(_("the game"), game) + rows(_("each player"), player))


def _assumed(book: Book) -> Iterator[Block]:
    """All that no printed rule backs, in one place, to be checked against the box."""
    ruleset, writer = book.ruleset, book.writer
    rows = [
        [book.named(name, "rule"), writer.sentence(name)]
        for name, rule in ruleset.rules.items()
        if rule.standing is Standing.ASSUMED
    ]
    noted = [(book.named(rule.name, "rule"), rule.notes) for rule in ruleset.rules.values()]
    noted += [(book.named(entry.name or str(entry.topic)), notes(entry.line)) for entry in book.declarations]
    for name, its_notes in noted:
        rows += [
            [name, writer.text(n.text)]
            for n in its_notes
            if n.standing in (Standing.ASSUMED, Standing.STAND_IN)
        ]
    for kind in ruleset.kinds.values():
        for column, member in sorted(kind.assumed):
            words = {"column": writer.name(column), "member": writer.value(Type(kind.name), member)}
            value = writer.value(kind.columns[column], kind.values[column][member])
            rows.append(
                [book.named(kind.name), _("{column} is {value} for {member}.").format(value=value, **words)]
            )
    yield Entries((_("where"), _("what is assumed")), rows)


# ---- How a game begins


Rows = list[list[str]]


def starts(book: Book) -> tuple[Rows, Rows]:
    """What the game and each player start with, under the usual options."""
    try:
        states = [State.new(setting) for setting in book.settings.values()]
    except RulesetError:
        # The rest of the book can still be read, and `lint` names the mistake.
        return [], []
    return (
        _rows(book, book.ruleset.game_fields.values(), [state.game for state in states]),
        _rows(book, book.ruleset.player_fields.values(), [own for state in states for own in state.players]),
    )


def _rows(book: Book, fields: Iterable[Field], holders: list[list[Value]]) -> Rows:
    """A start may differ by seat, or by how many play, and then each is given."""
    rows = []
    for field in fields:
        values = [holder[field.index] for holder in holders]
        if not field.noted and any(map(_is_something, values)):
            shown = dict.fromkeys(_shown(book, field, value) for value in values)
            rows.append([book.named(field.name), _(" or ").join(shown)])
    return rows


def _is_something(value: Value) -> bool:
    if isinstance(value, dict):
        return any(map(_is_something, value.values()))
    return value is not None and value != [] and is_known(value)


def _shown(book: Book, field: Field, value: Value) -> str:
    if field.type.key == PLAYER:
        values = dict.fromkeys(book.writer.value(field.type.inner, one) for one in value.values())
        return _("{values}, for each player").format(values=_(" or ").join(values))
    if field.type.name == PLAYER.name and type(value) is int:
        return _("player {number} in the list").format(number=value + 1)
    return book.writer.value(field.type, value)


def set_up_rules(book: Book) -> list[str]:
    """Each phase's own, and then those of each of its moves."""
    homes = []
    for phase in book.ruleset.phases[: book.ruleset.first_phase]:
        moves = [name for step in phase.steps for name in step.moves if name != PASS]
        homes += [Home(Topic.PHASE, phase.name), *(Home(Topic.MOVE, name) for name in moves)]
    return list(dict.fromkeys(rule for where in homes for rule in book.rules_in(where)))
