"""The chapters of a rulebook, and the list of the bundled games, as blocks of a document."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from referee.engine.forms import sample_values
from referee.engine.state import State
from referee.errors import RulesetError
from referee.explain.words.rules import citation
from referee.explain.words.speaker import capitalise, join_sentences
from referee.i18n import ENGLISH, _
from referee.language.loader import bundled_rulesets
from referee.language.model.ruleset import Field, Kind, Option, Piece, Rule, Ruling
from referee.language.model.terms import COLOURS, PASS, PLACEHOLDER, SHAPES, Home, Standing, Topic
from referee.language.model.tree import notes
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Value, is_known
from referee.logs.notation.write import game_title
from referee.logs.setting import load_machine
from referee.render.document import AsTyped, Block, Glossary, Heading, Paragraph, Row, Tabular
from referee.render.rulebook import Declaration, Rulebook, with_facts
from referee.replay.random_game import example_moves


def game_list() -> Iterator[Block]:
    """The bundled games, each with its variants."""
    books = {name: Rulebook(load_machine([name])) for name in bundled_rulesets()}
    games = {book.ruleset.files[0]: book.ruleset for book in books.values() if len(book.ruleset.files) == 1}
    titles = {file: _("Variants of {game}").format(game=game_title(game)) for file, game in games.items()}
    chapters: dict[str, list[Row]] = {title: [] for title in (_("Games"), *titles.values())}
    for name, book in books.items():
        (base, *variants), title = book.ruleset.files, game_title(book.ruleset)
        if any(note.standing is Standing.HOUSE_RULE for note in book.ruleset.notes):
            title = with_facts(title, _(Standing.HOUSE_RULE))
        chapters[titles[base] if variants else _("Games")].append(
            [AsTyped(name), book.describe_players(), title]
        )
    heads = _("name"), _("players"), _("title")
    yield from chapter_blocks(*((title, [Glossary(heads, rows)]) for title, rows in chapters.items()))
    yield Paragraph(
        _("'referee rules NAME' prints a rulebook, and 'referee diff NAME' what a variant changes.")
    )


def rule_table(book: Rulebook, rules: Iterable[Rule]) -> Glossary:
    rows: list[Row] = []
    for rule in rules:
        cited = citation(book.ruleset, rule.name)
        lines = [cited.sentence, *map(book.describe_note, rule.notes), *book.questions_on(rule.name)]
        rows.append([book.display_name(rule.name, "rule"), cited.standing, lines])
    return Glossary((_("rule"), _("standing"), _("what it says")), rows)


def reading_blocks(book: Rulebook, ruling: Ruling) -> list[Block]:
    """A ruling's readings, and the questions about it."""
    rows = []
    for name, text in ruling.readings.items():
        form = _("{text} (the default)") if name == ruling.default else "{text}"
        rows.append([book.display_name(name, "reading"), form.format(text=book.text(text))])
    return [
        Glossary((_("reading"), _("what it means")), rows),
        *map(Paragraph, book.questions_on(ruling.name)),
    ]


def note_table(book: Rulebook, entries: Iterable[Declaration]) -> Glossary:
    rows = [
        [book.display_name(entry.name or str(entry.topic)), book.describe_note(note)]
        for entry in entries
        for note in notes(entry.line)
    ]
    return Glossary((_("where"), _("remarks")), rows)


def chapter_blocks(*chapters: tuple[str, Iterable[Block]]) -> list[Block]:
    """Each chapter under its heading, leaving out empty tables and empty chapters."""
    found: list[Block] = []
    for heading, chapter in chapters:
        if blocks := [block for block in chapter if not isinstance(block, Tabular) or block.rows]:
            found += [Heading(2, heading), *blocks]
    return found


def rulebook_blocks(book: Rulebook) -> Iterator[Block]:
    """The whole rulebook."""
    yield Heading(1, game_title(book.ruleset))
    yield from (Paragraph(book.describe_note(note)) for note in book.ruleset.notes)
    yield from chapter_blocks(
        (_("Set-up"), _set_up(book)),
        (_("Rules"), _rules(book)),
        (_("Rulings"), _rulings(book)),
        (_("Options"), [option_table(book, book.ruleset.options.values())]),
        (_("Phases"), [_phase_table(book)]),
        (_("Notation"), [notation_table(book)]),
        (_("Notes"), [note_table(book, book.declarations)]),
        (_("Components and tables"), _components(book)),
        (_("Keys of a position"), [_key_table(book)]),
        (_("What is assumed"), [_assumption_table(book)]),
    )
    for_authors = (Topic.DEFINE, Topic.ACTION, Topic.LANDMARK, Topic.PIECE)
    names = [entry.name for entry in book.declarations if entry.topic in for_authors]
    names += [name for name, field in book.ruleset.fields.items() if field.noted]
    if names and book.source:
        yield Heading(2, _("For writing house rules"))
        message = _(
            "The rules also use these names, and 'referee rules {ruleset} NAME' prints each: {names}."
        )
        is_bundled = book.ruleset.files[-1] in map(str, bundled_rulesets().values())
        name = book.ruleset.name if is_bundled else "RULESET"
        yield Paragraph(message.format(ruleset=name, names=_(", ").join(names)))


def option_table(book: Rulebook, options: Iterable[Option]) -> Tabular:
    rows = []
    for option in options:
        name, meaning = book.display_name(option.name), book.text(option.sentence)
        rows.append([name, book.describe_default(option), book.describe_allowed(option), meaning])
    return Tabular((_("option"), _("default"), _("can be"), _("what it means")), rows)


def _rulings(book: Rulebook) -> Iterator[Block]:
    for ruling in book.ruleset.rulings.values():
        name = book.display_name(ruling.name, "ruling")
        yield Heading(3, name + _(": ") + book.text(ruling.sentence))
        yield from reading_blocks(book, ruling)


def _phase_table(book: Rulebook) -> Tabular:
    rows: list[Row] = []
    for phase in book.ruleset.phases:
        own = {name for step in phase.steps for name in step.moves}
        others = (move for name, move in book.ruleset.moves.items() if name in phase.offers - own)
        asked = [book.notation(move) for move in others if not move.any_time]
        lines = book.describe_steps(phase, _("may: {moves}"), _("must: {moves}"))
        if asked:
            lines.append(_("when asked: {moves}").format(moves=_(" or ").join(asked)))
        rules = dict.fromkeys(step.rule for step in phase.steps if step.rule)
        titles = [book.display_name(name, "rule") for name in rules]
        rows.append([book.display_name(phase.name), book.describe_turns(phase), lines, titles])
    return Tabular((_("phase"), _("played"), _("moves"), _("under the rule")), rows)


def notation_table(book: Rulebook) -> Tabular:
    examples = example_moves(book.setting.machine)
    if book.tag != ENGLISH:
        # The made-up players have English names.
        sample = re.compile(rf"\b({'|'.join(book.setting.names)})\b")
        examples = {name: sample.sub(_("somebody"), text) for name, text in examples.items()}
    rows: list[Row] = []
    for move in book.ruleset.moves.values():
        example = AsTyped(examples.get(move.name, "") if move.slots else "")
        remarks = [*book.move_remarks(move), *_other_verbs(book, move.notation)]
        rows.append([book.name(move.name), AsTyped(book.notation(move)), example, remarks])
    return Tabular((_("move"), _("written"), _("for example"), _("remarks")), rows)


def _rules(book: Rulebook) -> Iterator[Block]:
    for where, rules in groupby(book.ruleset.rules.values(), lambda rule: rule.home):
        heading = _("{home}: only the first rule that fits applies") if book.is_first_fit(where) else "{home}"
        yield Heading(3, heading.format(home=book.describe_home(where)))
        yield rule_table(book, rules)


def _components(book: Rulebook) -> Iterator[Block]:
    ruleset = book.ruleset
    if ruleset.grid:
        landmarks = (
            _("{what} is on {cell}.").format(what=capitalise(book.landmark_name(name)), cell=cell)
            for name, cell in ruleset.landmarks.items()
        )
        yield Paragraph(join_sentences([book.describe_board(), *landmarks]))
    for entry in book.declarations:
        if entry.topic is Topic.KIND:
            yield from (Heading(3, book.name(entry.name)), _kind(book, ruleset.kinds[entry.name]))
        elif entry.topic is Topic.TABLE:
            table = ruleset.tables[entry.name]
            yield Heading(3, book.name(entry.name))
            rows = [[*key, value] for key, value in book.table_rows(table).items()]
            yield Tabular([*map(book.describe_type, table.keys), book.name(table.name)], rows)
        elif entry.topic is Topic.PIECE:
            yield from (Heading(3, book.name(entry.name)), _piece_table(book, entry.name))


def _kind(book: Rulebook, kind: Kind) -> Block:
    written = {member: book.value(Type(kind.name), member) for member in kind.members}
    also = {member: _other_forms(book, kind, member) for member in written}
    # Shapes and colours are words of the rules language, which tell a reader of another language nothing.
    english, drawn = book.tag == ENGLISH, (*SHAPES, *COLOURS)
    columns = [
        name
        for name in kind.columns
        if english or any(kind.values[name][one] not in drawn for one in written)
    ]
    if not (columns or kind.written or any(also.values())):
        return Paragraph(_(", ").join(written.values()))
    rows: list[Row] = [
        [
            AsTyped(written[member]),
            book.text(member, "word") if member in kind.written else "",
            *(book.kind_value(kind, column, member) for column in columns),
            [AsTyped(word) for word in also[member]] if english else _(", ").join(also[member]),
        ]
        for member in kind.members
    ]
    return Tabular([_("written"), _("name"), *map(book.name, columns), _("also written")], rows)


def _other_forms(book: Rulebook, kind: Kind, member: str) -> list[str]:
    """The other ways to write a word, less the English ones where there is a translation."""
    forms, translated = kind.also.get(member, []), _translated_forms(book, member, "word")
    if translated and not book.source:
        forms = [form for form in forms if not re.search("[A-Za-z]{2}", form)]
    return [form for form in (*forms, *translated) if form != book.value(Type(kind.name), member)]


def _translated_forms(book: Rulebook, text: str, context: str) -> list[str]:
    """Every way to write a word or a move in the reader's language, the usual one first."""
    forms = book.ruleset.translations.get(book.tag, {}).get((context, text))
    return forms.split("|") if forms else []


def _other_verbs(book: Rulebook, notation: str) -> list[str]:
    """A remark that lists the alternative translated verbs that a move can begin with, if any."""
    forms = [form.partition(" ") for form in _translated_forms(book, notation, "move")]
    alike = (verb for verb, _gap, rest in forms[1:] if rest == forms[0][2])
    verbs = [verb for verb in alike if verb.isalpha() and not verb.isascii()]
    return [_("can also begin with: {words}").format(words=_(", ").join(verbs))] if verbs else []


def _piece_table(book: Rulebook, name: str) -> Tabular:
    piece = book.ruleset.pieces[name]
    examples = [AsTyped(book.value(Type(name), one)) for one in sample_values(book.setting, Type(name))[:1]]
    parts = [book.name(f.name) + _(": ") + book.describe_type(f.type) for f in piece.fields if not f.noted]
    row: Row = [written_forms(book, piece), examples, parts]
    return Tabular((_("written"), _("for example"), _("parts")), [row])


def written_forms(book: Rulebook, piece: Piece) -> list[str]:
    """Each way to write a piece, with its parts in angle brackets."""
    return [AsTyped(PLACEHOLDER.sub(lambda gap: f"<{book.name(gap[1])}>", one)) for one in piece.forms]


def _key_table(book: Rulebook) -> Tabular:
    ruleset, rows = book.ruleset, []
    for owner, fields in ((_("the game"), ruleset.game_fields), (_("each player"), ruleset.player_fields)):
        for field in (field for field in fields.values() if not field.noted):
            remark = _("secret") if field.visible_if else ""
            rows.append([book.display_name(field.name), owner, book.describe_type(field.type), remark])
    return Tabular((_("key"), _("whose"), _("holds"), _("remarks")), rows)


def _assumption_table(book: Rulebook) -> Tabular:
    """A table of everything that no printed rule supports, for checking against the physical game."""
    ruleset = book.ruleset
    rows = [
        [book.display_name(name, "rule"), book.sentence(name)]
        for name, rule in ruleset.rules.items()
        if rule.standing is Standing.ASSUMED
    ]
    noted = [(book.display_name(rule.name, "rule"), rule.notes) for rule in ruleset.rules.values()]
    noted += [(book.display_name(one.name or str(one.topic)), notes(one.line)) for one in book.declarations]
    unbacked = (Standing.ASSUMED, Standing.STAND_IN)
    rows += [[name, book.text(note.text)] for name, own in noted for note in own if note.standing in unbacked]
    for kind in ruleset.kinds.values():
        for column, member in sorted(kind.assumed):
            words = {"column": book.name(column), "member": book.value(Type(kind.name), member)}
            value = book.value(kind.columns[column], kind.values[column][member])
            text = _("{column} is {value} for {member}.").format(value=value, **words)
            rows.append([book.display_name(kind.name), text])
    return Glossary((_("where"), _("what is assumed")), rows)


# ---- How a game begins


def _set_up(book: Rulebook) -> Iterator[Block]:
    ruleset, counts = book.ruleset, _("For {players}.").format(players=book.describe_players())
    yield Paragraph(join_sentences([counts, book.describe_teams() if ruleset.teams else ""]))
    try:
        states = [State.new(setting) for setting in book.settings.values()]
    except RulesetError:
        # These are only sample states. The rest of the book is still useful, and `lint` reports the mistake.
        states = []
    games, players = [state.game for state in states], [own for state in states for own in state.players]
    if rows := _starting_rows(book, ruleset.game_fields.values(), games):
        yield from (Heading(3, _("The game starts with")), Glossary((_("key"), _("holds")), rows))
    if rows := _starting_rows(book, ruleset.player_fields.values(), players):
        yield from (Heading(3, _("Each player starts with")), Glossary((_("key"), _("holds")), rows))
    homes = []
    for phase in ruleset.phases[: ruleset.first_phase]:
        moves = [name for step in phase.steps for name in step.moves if name != PASS]
        homes += [Home(Topic.PHASE, phase.name), *(Home(Topic.MOVE, name) for name in moves)]
    if rules := {name: ruleset.rules[name] for where in homes for name in book.rules_in(where)}:
        yield from (Heading(3, _("Before the first round")), rule_table(book, rules.values()))


def _starting_rows(book: Rulebook, fields: Iterable[Field], holders: list[list[Value]]) -> list[Row]:
    """What each field starts as. Where that differs by seat, or by how many play, each value is given."""
    rows: list[Row] = []
    for field in fields:
        values = [holder[field.index] for holder in holders]
        if not field.noted and any(map(_is_something, values)):
            texts = dict.fromkeys(_describe_start(book, field, value) for value in values)
            rows.append([book.display_name(field.name), _(" or ").join(texts)])
    return rows


def _is_something(value: Value) -> bool:
    if isinstance(value, dict):
        return any(map(_is_something, value.values()))
    return value is not None and value != [] and is_known(value)


def _describe_start(book: Rulebook, field: Field, value: Value) -> str:
    if field.type.key == PLAYER:
        values = dict.fromkeys(book.value(field.type.inner, one) for one in value.values())
        return _("{values}, for each player").format(values=_(" or ").join(values))
    if field.type.name == PLAYER.name and type(value) is int:
        return _("player {number} in the list").format(number=value + 1)
    return book.value(field.type, value)
