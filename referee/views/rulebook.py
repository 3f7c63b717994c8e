"""A ruleset as a rulebook: the list of games, one rule, or the whole book."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from referee.authoring.playtest import example_moves
from referee.authoring.samples import sample_values
from referee.bundle import bundled
from referee.errors import Place, Unreadable, suggest
from referee.i18n import ENGLISH, _
from referee.loading.files import bundled_rulesets
from referee.logs.seating import load_machine
from referee.model import expressions as ex
from referee.model import lines as ln
from referee.model.looks import COLOURS, SHAPES
from referee.model.ruleset import PLACEHOLDER, Field, Kind, Rule, Ruling, Standing, Topic
from referee.model.tree import home, notes
from referee.model.types import Type
from referee.notation.write import title
from referee.text import fold, shorten
from referee.views.book import Book, Declaration, own_lines
from referee.views.document import AsTyped, Block, Entries, Heading, Listing, Paragraph, Tabular
from referee.words.phrases import cite


def catalogue() -> Iterator[Block]:
    """The bundled games, each with its variants."""
    books = {name: Book(load_machine([name])) for name in bundled_rulesets()}
    heads = (_("name"), _("players"), _("title"))

    def row(name: str) -> list[str]:
        return [AsTyped(name), books[name].players(), title(books[name].ruleset)]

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


def one_rule(book: Book, name: str) -> Iterator[Block]:
    """A rule, or failing that a ruling or anything else that the ruleset names."""
    ruleset, key = book.ruleset, fold(name)
    if rule := next((rule for rule in ruleset.rules.values() if fold(rule.name) == key), None):
        return _rule(book, rule)
    if ruling := next((ruling for ruling in ruleset.rulings.values() if fold(ruling.name) == key), None):
        return _one_ruling(book, ruling)
    named = [entry for entry in book.declarations if entry.name]
    if entries := [entry for entry in named if fold(entry.name) == key]:
        return (block for entry in entries for block in _declaration(book, entry))
    hint = suggest(name, [*ruleset.rules, *(entry.name for entry in named)])
    raise Unreadable(
        _("there is no rule called '{name}'").format(name=shorten(name))
        + (hint or _("; leave the name out to see them all"))
    )


def _rule(book: Book, rule: Rule) -> Iterator[Block]:
    yield Paragraph(cite(book.ruleset, rule.name))
    for note in rule.notes:
        yield Paragraph(_("Note: {text}").format(text=book.note(note)))
    yield Heading(3, _("{home}, at {place}").format(home=book.home(rule.home), place=_where(rule.place)))
    for part in book.tree.rules[rule.name]:
        if isinstance(part, ln.ContinuedLine):
            yield Heading(3, _("{home}, continued").format(home=book.home(home(book.tree.top_of(part)))))
        if part.logic:
            yield Listing([text for line in part.logic for text in line.listing()])
    order = book.rules_in(rule.home)
    if book.is_first_fit(rule.home) and (earlier := order[: order.index(rule.name)]):
        yield Paragraph(
            _("It applies only if none of these fits first: {rules}.").format(rules=_(", ").join(earlier))
        )


def _declaration(book: Book, entry: Declaration) -> Iterator[Block]:
    yield Heading(3, _("{home}, at {place}").format(home=entry.name, place=_where(entry.line.place)))
    yield Listing(
        [
            "  " * depth + (f"rule {line.name}" if isinstance(line, ln.RulePart) else line.span.written)
            for depth, line in own_lines(entry.line)
        ]
    )
    yield from (Paragraph(_("Note: {text}").format(text=book.note(note))) for note in notes(entry.line))


def _where(place: Place) -> str:
    """A bundled file goes by its name alone, which is the same on every machine."""
    path = Path(place.file)
    return f"{path.name if path.is_relative_to(bundled('rulesets')) else path}:{place.line}"


def _one_ruling(book: Book, ruling: Ruling) -> Iterator[Block]:
    yield Paragraph(
        _("ruling {name}: {sentence}").format(name=ruling.name, sentence=book.writer.text(ruling.sentence))
    )
    yield Entries((_("reading"), _("what it means")), _readings(book, ruling))
    asked = {name: book.tree.find(name, ex.RulingIs) for name in book.ruleset.rules}
    if rules := [name for name, tests in asked.items() if any(test.ruling == ruling.name for test in tests)]:
        yield Paragraph(_("It is consulted by: {rules}.").format(rules=_(", ").join(rules)))


def _readings(book: Book, ruling: Ruling) -> list[list[str]]:
    return [
        [
            AsTyped(name),
            (_("{text} (the default)") if name == ruling.default else "{text}").format(
                text=book.writer.text(text)
            ),
        ]
        for name, text in ruling.readings.items()
    ]


def rulebook(book: Book) -> Iterator[Block]:
    yield Heading(1, title(book.ruleset))
    yield from (Paragraph(book.note(note)) for note in book.ruleset.notes)
    yield from chapters(book)
    if names := [entry.name for entry in book.declarations if entry.topic in (Topic.DEFINE, Topic.ACTION)]:
        yield Heading(2, _("For writing house rules"))
        message = _(
            "The rules also use these names, and 'referee rules {ruleset} NAME' prints each: {names}."
        )
        yield Paragraph(message.format(ruleset=book.ruleset.name, names=_(", ").join(names)))


def chapters(book: Book) -> Iterator[Block]:
    yield Paragraph(_("For {players}.").format(players=book.players()))
    for heading, chapter in (
        (_("Options"), _options),
        (_("Rulings"), _rulings),
        (_("Phases"), _phases),
        (_("Notation"), _notation),
        (_("Rules"), _rules),
        (_("Components and tables"), _tables),
        (_("Keys of a position"), _keys),
        (_("What is assumed"), _assumed),
    ):
        if blocks := [block for block in chapter(book) if not isinstance(block, Tabular) or block.rows]:
            yield from (Heading(2, heading), *blocks)


def _named(book: Book, name: str) -> str:
    """A name as logs and flags have it, after the reader's word for it if that differs."""
    word = book.writer.name(name)
    return AsTyped(name) if word == name else _("{member} ({facts})").format(member=word, facts=name)


def _options(book: Book) -> Iterator[Block]:
    rows = [
        [
            _named(book, option.name),
            book.usual(option),
            book.allowed(option),
            book.writer.text(option.sentence),
        ]
        for option in book.ruleset.options.values()
    ]
    yield Tabular((_("option"), _("default"), _("can be"), _("what it means")), rows)


def _rulings(book: Book) -> Iterator[Block]:
    for ruling in book.ruleset.rulings.values():
        yield Heading(3, ruling.name + _(": ") + book.writer.text(ruling.sentence))
        yield Entries((_("reading"), _("what it means")), _readings(book, ruling))


def _phases(book: Book) -> Iterator[Block]:
    rows: list[list[str | list[str]]] = []
    for phase in book.ruleset.phases:
        own = {name for step in phase.steps for name in step.moves}
        asked = [
            book.writer.notation(m) for name, m in book.ruleset.moves.items() if name in phase.offers - own
        ]
        lines = book.steps(phase)
        if asked:
            lines.append(_("when asked: {moves}").format(moves=_(" or ").join(asked)))
        rules = dict.fromkeys(step.rule for step in phase.steps if step.rule)
        rows.append([_named(book, phase.name), book.turns(phase), lines, [AsTyped(name) for name in rules]])
    yield Tabular((_("phase"), _("played"), _("moves"), _("under the rule")), rows)


def _notation(book: Book) -> Iterator[Block]:
    examples = example_moves(book.setting.machine)
    rows: list[list[str | list[str]]] = [
        [
            book.writer.name(move.name),
            AsTyped(book.writer.notation(move)),
            AsTyped(examples.get(move.name, "") if move.slots else ""),
            [*book.traits(move), *_other_verbs(book, move.notation)],
        ]
        for move in book.ruleset.moves.values()
    ]
    yield Tabular((_("move"), _("written"), _("for example"), _("remarks")), rows)


def _rules(book: Book) -> Iterator[Block]:
    for where, rules in groupby(book.ruleset.rules.values(), lambda rule: rule.home):
        heading = _("{home}: only the first rule that fits applies") if book.is_first_fit(where) else "{home}"
        yield Heading(3, heading.format(home=book.home(where)))
        rows: list[list[str | list[str]]] = [
            [
                AsTyped(rule.name),
                _(rule.standing),
                [book.writer.sentence(rule.name), *map(book.note, rule.notes)],
            ]
            for rule in rules
        ]
        yield Entries((_("rule"), _("standing"), _("what it says")), rows)


def _tables(book: Book) -> Iterator[Block]:
    ruleset, writer = book.ruleset, book.writer
    if ruleset.grid:
        yield Paragraph(book.board())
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
            for form in (*kind.also.get(member, []), *_translated_forms(book, member, "word"))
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
            [_named(book, field.name), owner, book.type(field.type), _("secret") if field.seen else ""]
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
        [AsTyped(name), writer.sentence(name)]
        for name, rule in ruleset.rules.items()
        if rule.standing is Standing.ASSUMED
    ]
    noted = [(rule.name, rule.notes) for rule in ruleset.rules.values()]
    noted += [(entry.name or str(entry.topic), notes(entry.line)) for entry in book.declarations]
    for name, its_notes in noted:
        rows += [
            [AsTyped(name), writer.text(n.text)]
            for n in its_notes
            if n.standing in (Standing.ASSUMED, Standing.STAND_IN)
        ]
    for kind in ruleset.kinds.values():
        for column, member in sorted(kind.assumed):
            words = {"column": writer.name(column), "member": writer.value(Type(kind.name), member)}
            value = writer.value(kind.columns[column], kind.values[column][member])
            rows.append(
                [AsTyped(kind.name), _("{column} is {value} for {member}.").format(value=value, **words)]
            )
    yield Entries((_("where"), _("what is assumed")), rows)
