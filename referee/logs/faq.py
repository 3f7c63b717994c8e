"""Reads the FAQ that lies beside a ruleset: questions in players' words, each with a table to play."""

import re
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from referee.errors import Place, Unreadable, suggest
from referee.files import decode
from referee.i18n import LANGUAGES, _, language
from referee.language.loader import FAQ_SUFFIX, FileLoader
from referee.language.model.ruleset import Ruleset
from referee.logs.read import Log, check_log
from referee.text import shorten
from referee.yamlfile import Document, Located, Text, YamlList, YamlMap

_FILE_KEYS = ("players", "synonyms", "filler", "questions")
_LOG_KEYS = ("players", "options", "position", "moves", "result")


@dataclass(eq=False)
class FaqEntry:
    """One question. `wordings` are keyed by language, and `rules` names the rules and rulings it is about."""

    name: Text
    wordings: dict[str, list[str]]
    rules: list[Text]
    document: Document
    # The keys of its scenario, but for the game.
    scenario: YamlMap

    @property
    def question(self) -> str:
        """Its first wording in the reader's language, or else in any."""
        return (self.wordings.get(language()) or next(iter(self.wordings.values())))[0]

    @property
    def has_table(self) -> bool:
        return "position" in self.scenario or "moves" in self.scenario

    def log(self, game: str) -> Log:
        """Its scenario, as a log of this game."""
        document = copy(self.document)
        document.root = YamlMap({Text("game"): Text(game).at(self.name), **self.scenario}).at(self.name)
        return check_log(document, Path(document.file).parent)


@dataclass(eq=False)
class Faq:
    """Questions by their names, and the other words that players have for each of the game's terms.

    `filler` has the terms that make no difference to a table.
    """

    entries: dict[str, FaqEntry] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    filler: list[str] = field(default_factory=list)


def load_faq(ruleset: Ruleset, loader: FileLoader = FileLoader()) -> Faq:
    """The FAQ of a game and its variants. It is the same object again until one of its files changes."""
    files = (Path(file).with_suffix(FAQ_SUFFIX) for file in ruleset.files)
    return _merge(tuple((str(file), loader.read(file)) for file in files if loader.has(file)))


@lru_cache(maxsize=32)
def _merge(files: tuple[tuple[str, bytes], ...]) -> Faq:
    """Joins FAQs. A later question takes the place of an earlier one with its name."""
    merged = Faq()
    for faq in (parse_faq(data, file) for file, data in files):
        merged.entries |= faq.entries
        merged.filler += faq.filler
        for term, others in faq.synonyms.items():
            merged.synonyms[term] = merged.synonyms.get(term, []) + others
    return merged


@lru_cache(maxsize=32)
def parse_faq(data: bytes, file: str) -> Faq:
    """Reads one file. A question's scenario is checked only when it is played."""
    document = Document(decode(data, file), file)
    root, faq = _keys(document, document.root or YamlMap(), _FILE_KEYS), Faq()
    for term, others in _keys(document, root.get("synonyms", YamlMap())).items():
        faq.synonyms[term] = _split(document, others)
    faq.filler = _split(document, root.get("filler", YamlList()))
    for name, body in _keys(document, root.get("questions", YamlMap())).items():
        keys = _keys(document, body, ("rules", *LANGUAGES, *_LOG_KEYS))
        wordings = {
            tag: lines for tag in LANGUAGES if (lines := _split(document, keys.get(tag) or YamlList(), "\n"))
        }
        if not (wordings and keys.get("rules")):
            raise document.error(_("a question needs its 'rules', and a wording in some language"), name)
        given = [*root.items(), *keys.items()]
        scenario = YamlMap({key: value for key, value in given if key in _LOG_KEYS})
        faq.entries[name] = FaqEntry(name, wordings, _texts(document, keys["rules"]), document, scenario)
    return faq


def _keys(document: Document, value: Located, known: tuple[str, ...] = ()) -> dict[Any, Any]:
    if not isinstance(value, YamlMap):
        message = _("keys with their values belong here, like {{key: value}}").format()
        raise Unreadable(message, document.place(value) if value else Place(document.file, 1))
    if wrong := next((key for key in value if known and key not in known), None):
        message = _("'{key}' isn't a key that belongs here").format(key=shorten(wrong))
        raise document.error(message + suggest(wrong, known), wrong)
    return value


def _texts(document: Document, value: Located) -> list[Text]:
    """A text, or a list of them, as a list."""
    items: list[Any] = value if isinstance(value, YamlList) else [value]
    if wrong := [item for item in items if not isinstance(item, Text)]:
        raise document.error(_("one value belongs here, not a list or keys"), wrong[0])
    return items


def _split(document: Document, value: Located, at: str = "[,，、\n]") -> list[str]:
    """The words or lines of a text, or of a list of texts."""
    parts = (part.strip() for text in _texts(document, value) for part in re.split(at, text))
    return [part for part in parts if part]
