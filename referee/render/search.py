"""Which of a ruleset's rules, rulings and notes mention some words, in any of its languages."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from referee.language.model.ruleset import Option, Rule, Ruleset, Ruling
from referee.language.model.tree import notes
from referee.logs.notation.vocabulary import spellings, translate
from referee.render.book import Book, Declaration
from referee.text import fold


class Mentions(NamedTuple):
    rules: list[Rule]
    rulings: list[Ruling]
    options: list[Option]
    noted: list[Declaration]


def mentions(book: Book, words: Sequence[str]) -> Mentions:
    """What has every one of the words, in its name, its title or its sentences."""
    ruleset = book.ruleset
    patterns = [_pattern(ruleset, word) for word in words]

    def fits(name: str, context: str, sentences: Iterable[str]) -> bool:
        texts = (text for sentence in sentences for text in spellings(ruleset, sentence, ""))
        text = fold(" ".join([*spellings(ruleset, name, context), *texts]))
        return bool(patterns) and all(pattern.search(text) for pattern in patterns)

    def ruling_texts(ruling: Ruling) -> list[str]:
        titles = (title for name in ruling.readings for title in spellings(ruleset, name, "reading"))
        return [ruling.sentence, *ruling.readings.values(), *titles]

    noted = [(entry, [note.text for note in notes(entry.line)]) for entry in book.declarations]
    return Mentions(
        [r for r in ruleset.rules.values() if fits(r.name, "rule", [r.sentence, *(n.text for n in r.notes)])],
        [r for r in ruleset.rulings.values() if fits(r.name, "ruling", ruling_texts(r))],
        [option for option in ruleset.options.values() if fits(option.name, "name", [option.sentence])],
        [entry for entry, texts in noted if texts and fits(entry.name, "name", texts)],
    )


def _pattern(ruleset: Ruleset, word: str) -> re.Pattern[str]:
    """In English it must begin a word, so that "tie" finds "tied" and not "empties"."""
    key = fold(word)
    forms = {re.sub("(?<=[a-z]{3})s$", "", key)}
    # Sentences use the first form of a translation, and a player may know another.
    for tag, catalogue in ruleset.translations.items():
        for (context, text), translation in catalogue.items():
            if context in ("word", "name") and key in map(fold, translation.split("|")[1:]):
                forms.add(fold(translate(ruleset, text, context, tag)))
    return re.compile(
        "|".join(("(?<![a-z0-9])" if form.isascii() else "") + re.escape(form) for form in forms)
    )
