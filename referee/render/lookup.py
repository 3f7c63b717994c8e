"""Part of a rulebook: one rule, ruling or declaration by its name, or all that mentions some words."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from pathlib import Path

from referee import limits
from referee.errors import Place, Unreadable
from referee.explain.reply import MATCHES, nearest
from referee.explain.search import index_of
from referee.explain.words.rules import cite
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Node
from referee.language.model.ruleset import Rule, Ruleset, Ruling
from referee.language.model.terms import Note
from referee.language.model.tree import declarations_in, home, notes
from referee.logs.notation.vocabulary import match_name, spellings, suggest_name, translate
from referee.logs.resolve import Overrides
from referee.render.chapters import chapter_blocks, note_table, option_table, reading_blocks, rule_table
from referee.render.document import Block, Heading, Listing, Paragraph
from referee.render.rulebook import Declaration, Rulebook, own_lines, with_facts
from referee.resources import bundled
from referee.text import fold, shorten


def look_up(book: Rulebook, text: str) -> list[Block]:
    """The blocks for a name, or else for all that mentions the words. Raises Unreadable if there are none.

    A declaration's name is often an everyday word too, so search results follow the declaration.
    """
    ruleset = book.ruleset
    if name := match_name(ruleset, text, ruleset.rules, "rule"):
        namesakes = [entry for entry in book.declarations if entry.name == name and book.source]
        return [*_rule_blocks(book, ruleset.rules[name]), *_declaration_blocks(book, namesakes)]
    if name := match_name(ruleset, text, ruleset.rulings, "ruling"):
        return list(_ruling_blocks(book, ruleset.rulings[name]))
    named = [entry for entry in book.declarations if entry.name]
    declared = [entry for entry in named if match_name(ruleset, text, [entry.name], "name")]
    printed = declared if book.source else []
    if blocks := [*_declaration_blocks(book, printed), *search_rulebook(book, text, printed)]:
        return blocks
    if declared:
        message = _("No rule mentions '{words}'. With --source, you get how the ruleset declares it.")
        return [Paragraph(message.format(words=book.display_name(declared[0].name)))]
    known = [(name, "rule") for name in ruleset.rules] + [(name, "ruling") for name in ruleset.rulings]
    hint = suggest_name(ruleset, text, known + [(entry.name, "name") for entry in named])
    message = _("no rule is called '{name}', or mentions it").format(name=shorten(text))
    raise Unreadable(message + (hint or _("; leave the name out to see them all")))


def _rule_blocks(book: Rulebook, rule: Rule) -> Iterator[Block]:
    yield Paragraph(cite(book.ruleset, rule.name))
    yield from _note_blocks(book, rule.notes)
    yield from map(Paragraph, book.questions_on(rule.name))
    if book.source:
        yield from _logic_blocks(book, rule)
    order = book.rules_in(rule.home)
    if book.is_first_fit(rule.home) and rule.name in order and (earlier := order[: order.index(rule.name)]):
        message = _("It applies only if none of these fits first: {rules}.")
        yield Paragraph(message.format(rules=_titles(book, earlier)))


def _logic_blocks(book: Rulebook, rule: Rule) -> Iterator[Block]:
    if book.text(rule.name, "rule") != rule.name:
        yield Paragraph(_("In a rules file, this rule is called {name}.").format(name=rule.name))
    yield _source_heading(book.describe_home(rule.home), rule.place)
    for part in book.tree.rules[rule.name]:
        if isinstance(part, ln.ContinuedLine):
            where = book.describe_home(home(book.tree.top_of(part)))
            yield Heading(3, _("{home}, continued").format(home=where))
        if part.logic:
            yield Listing([text for line in part.logic for text in line.source_lines()])


def _ruling_blocks(book: Rulebook, ruling: Ruling) -> Iterator[Block]:
    words = {"name": book.display_name(ruling.name, "ruling"), "sentence": book.text(ruling.sentence)}
    yield Paragraph(_("ruling {name}: {sentence}").format(**words))
    yield from reading_blocks(book, ruling)
    tree, consulting = book.tree, set[int | None]()

    def consults(nodes: list[Node]) -> bool:
        """Whether any node tests the ruling, or names a define that does."""
        tests = (node for node in nodes if isinstance(node, ex.RulingIs))
        return any(test.ruling == ruling.name for test in tests) or bool(declarations_in(nodes) & consulting)

    for define in tree.defines.values():
        consulting |= {define.id} if consults(define.walk()) else set()
    if rules := [name for name in book.ruleset.rules if consults(tree.find(name, Node))]:
        yield Paragraph(_("It is consulted by: {rules}.").format(rules=_titles(book, rules)))


def _declaration_blocks(book: Rulebook, entries: Iterable[Declaration]) -> Iterator[Block]:
    for entry in entries:
        lines = [
            "  " * depth + (f"rule {line.name}" if isinstance(line, ln.RulePart) else line.span.written)
            for depth, line in own_lines(entry.line)
        ]
        yield from (_source_heading(entry.name, entry.line.place), Listing(lines))
        yield from _note_blocks(book, notes(entry.line))


def _note_blocks(book: Rulebook, found: Iterable[Note]) -> Iterator[Block]:
    return (Paragraph(_("Note: {text}").format(text=book.describe_note(note))) for note in found)


def _titles(book: Rulebook, names: Iterable[str]) -> str:
    return _(", ").join(
        book.display_name(one, "rule" if one in book.ruleset.rules else "ruling") for one in names
    )


def _source_heading(name: str, place: Place) -> Heading:
    """Names a file and line. A bundled file goes by its name alone, which is the same on every machine."""
    path = Path(place.file)
    where = f"{path.name if path.is_relative_to(bundled('rulesets')) else path}:{place.line}"
    return Heading(3, _("{home}, at {place}").format(home=name, place=where))


# ---- Searching for words


def search_rulebook(book: Rulebook, text: str, printed: Container[Declaration] = ()) -> list[Block]:
    """The nearest questions, then all with every word in its name, title or sentences, except `printed`."""
    ruleset = book.ruleset
    patterns = [_pattern(ruleset, word) for word in text.split()]

    def fits(name: str, context: str, sentences: Iterable[str]) -> bool:
        texts = (text for sentence in sentences for text in spellings(ruleset, sentence, ""))
        searched = fold(" ".join([*spellings(ruleset, name, context), *texts]))
        return bool(patterns) and all(pattern.search(searched) for pattern in patterns)

    def ruling_texts(ruling: Ruling) -> list[str]:
        titles = (title for name in ruling.readings for title in spellings(ruleset, name, "reading"))
        return [ruling.sentence, *ruling.readings.values(), *titles]

    sentences = {rule.name: [rule.sentence, *(n.text for n in rule.notes)] for rule in ruleset.rules.values()}
    rules = [rule for rule in ruleset.rules.values() if fits(rule.name, "rule", sentences[rule.name])]
    rulings = [r for r in ruleset.rulings.values() if fits(r.name, "ruling", ruling_texts(r))]
    options = [option for option in ruleset.options.values() if fits(option.name, "name", [option.sentence])]
    others = (entry for entry in book.declarations if entry not in printed)
    noted = [entry for entry in others if fits(entry.name, "name", [note.text for note in notes(entry.line)])]
    found = chapter_blocks(
        (_("Rules"), [rule_table(book, rules)]),
        (_("Rulings"), [block for ruling in rulings for block in _ruling_blocks(book, ruling)]),
        (_("Options"), [option_table(book, options)]),
        (_("Notes"), [note_table(book, noted)]),
    )
    # One word that the rules have is looked up. It says too little to be a question.
    questions = _nearest_blocks(book, text) if not found or len(text.split()) > 1 else ()
    return chapter_blocks((_("The nearest questions"), questions)) + found


def _nearest_blocks(book: Rulebook, text: str) -> Iterator[Block]:
    # Words with hyphens between them are a slip for a name, and not a question.
    if re.fullmatch(r"\w+(-\w+)+", text) or len(text) > limits.LINE_LENGTH:
        return
    topics = index_of(book.setting.machine, book.faq).search(text).topics
    for match in islice(nearest(topics, book.setting, Overrides()), MATCHES):
        yield Heading(3, match.question)
        yield Paragraph(with_facts(match.answer, _titles(book, match.rules)))


def _pattern(ruleset: Ruleset, word: str) -> re.Pattern[str]:
    """The pattern for one word. In English it must begin a word: "tie" finds "tied" and not "empties"."""
    key = fold(word)
    forms = {re.sub("(?<=[a-z]{3})s$", "", key)}
    # Sentences use the first form of a translation, and a player may know another.
    for tag, catalogue in ruleset.translations.items():
        for (context, text), translation in catalogue.items():
            if context in ("word", "name") and key in map(fold, translation.split("|")[1:]):
                forms.add(fold(translate(ruleset, text, context, tag)))
    patterns = (("(?<![a-z0-9])" if form.isascii() else "") + re.escape(form) for form in forms)
    return re.compile("|".join(patterns))
