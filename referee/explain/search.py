"""Finds the FAQ questions and the rules that are nearest to what a player typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from heapq import nlargest
from itertools import chain
from math import hypot, log
from typing import NamedTuple, TypeVar

from referee.engine.machine import Machine
from referee.i18n import LOCALES
from referee.language.model.ruleset import Ruleset
from referee.logs.faq import Faq, FaqEntry
from referee.logs.notation.lexicon import Lexicon, stem
from referee.logs.notation.plain_words import PlainReader
from referee.logs.notation.read import cached_reader
from referee.logs.notation.vocabulary import spellings
from referee.resources import cached
from referee.text import fold

# BM25's two constants: how soon repeats of a word stop counting, and how much a long text is held back.
_K1, _B = 2.5, 0.5
# A term, which stands for all its synonyms, weighs 1. These weigh a word as spelt, and Chinese characters.
_SPELT, _PAIR, _CHARACTER = 0.8, 0.6, 0.5
# So many of the best are ranked again by their nearest wording.
_COMPARED = 12
# The least strength that counts as near. Sentences alone have each word fewer times than a FAQ does.
_NEAR, _NEAR_WITHOUT_FAQ = 0.75, 0.5

# A FAQ's question, or the name of a rule or a ruling.
Topic = FaqEntry | str
T = TypeVar("T")
# The weight of each of a text's features.
_Vector = dict[str, float]
# For each feature, its BM25 score in each topic that has it, by the topic's number.
_Postings = dict[str, dict[int, float]]


class Hits(NamedTuple):
    """What is near, the best first. `strength` is the best score, over the weight of the words."""

    topics: list[Topic]
    strength: float


def _rule_texts(ruleset: Ruleset) -> Iterator[tuple[str, list[str]]]:
    """Yields the name of each rule and ruling, with its titles and sentences in every language."""

    def texts(name: str, context: str, *sentences: str) -> tuple[str, list[str]]:
        translated = (text for sentence in sentences for text in spellings(ruleset, sentence, ""))
        return name, [*spellings(ruleset, name, context), *translated]

    for name, rule in ruleset.rules.items():
        yield texts(name, "rule", rule.sentence, *(note.text for note in rule.notes))
    for name, ruling in ruleset.rulings.items():
        yield texts(name, "ruling", ruling.sentence, *ruling.readings.values())


class Index:
    """A BM25 index. A rule's sentences go with the questions that it decides, or alone if there are none.

    Cutting every text into terms takes longer than all the rest of a command, so that is cached on disk.
    """

    def __init__(self, machine: Machine, faq: Faq) -> None:
        ruleset, self._vocabulary = machine.ruleset, cached_reader(machine, ())
        rules = dict(_rule_texts(ruleset))
        texts: dict[Topic, list[str]] = {}
        for entry in faq.entries.values():
            texts[entry] = [*chain(*entry.wordings.values()), *rules.get(entry.rules[0], [])]
        asked = {name for entry in faq.entries.values() for name in entry.rules}
        texts |= {name: own for name, own in rules.items() if name not in asked}
        self._topics, self._texts = list(texts), list(texts.values())
        self._near = _NEAR if len(faq.entries) * 2 > len(rules) else _NEAR_WITHOUT_FAQ
        inputs = repr([self._texts, faq.synonyms, faq.filler, ruleset.translations]).encode(errors="replace")
        self._version = inputs + ruleset.packed_tree + _code_version()
        prose = chain(*self._texts, *rules.values())
        build = partial(Lexicon, self._vocabulary, faq.synonyms, faq.filler, prose)
        self.lexicon = self._cached("lexicon", build)

    def _cached(self, what: str, build: Callable[[], T]) -> T:
        return cached(repr([what, __file__, self._vocabulary.ruleset.files]), self._version, build)

    @cached_property
    def reader(self) -> PlainReader:
        return PlainReader(self._vocabulary, self.lexicon)

    def _features(self, text: str, mends: bool = False) -> dict[str, float]:
        """What a text is searched by, with the weight of each."""
        terms = self.lexicon.terms(text, mends)
        found = {term: _CHARACTER if len(term) == 1 and not term.isascii() else 1.0 for term in terms}
        found |= {f"={stem(word)}": _SPELT for word in re.findall("[a-z']+", fold(text))}
        return found | {f"={pair}": _PAIR for pair in re.findall("(?=([\u3400-\u9fff]{2}))", text)}

    @cached_property
    def _tables(self) -> tuple[_Postings, list[list[_Vector]]]:
        return self._cached("tables", self._build_tables)

    def _build_tables(self) -> tuple[_Postings, list[list[_Vector]]]:
        """The postings, and for each topic the vectors of its texts."""
        wordings = [[self._features(text) for text in texts] for texts in self._texts]
        counts = [Counter(chain(*texts)) for texts in wordings]
        average = sum(count.total() for count in counts) / max(1, len(counts))
        postings: _Postings = {}
        for topic, count in enumerate(counts):
            damping = _K1 * (1 - _B + _B * count.total() / (average or 1))
            for feature, times in count.items():
                postings.setdefault(feature, {})[topic] = times * (_K1 + 1) / (times + damping)
        return postings, [[self._weighted(one, postings) for one in texts if one] for texts in wordings]

    def _weighted(self, features: _Vector, postings: _Postings) -> _Vector:
        """Features with their weights raised by how rare they are."""
        having = {feature: len(postings.get(feature, ())) for feature in features}
        return {f: features[f] * log((len(self._texts) + 1) / (count + 0.5)) for f, count in having.items()}

    def search(self, typed: str) -> Hits:
        """The topics that are near. There are none if even the best has too little of what was typed."""
        (postings, vectors), scores = self._tables, defaultdict[int, float](float)
        asked = self._weighted(self._features(typed, mends=True), postings)
        for feature, weight in asked.items():
            for topic, value in postings.get(feature, {}).items():
                scores[topic] += weight * value
        terms = [feature for feature in asked if not feature.startswith("=")]
        if not any(term in postings and not self.lexicon.only_asks(term) for term in terms):
            return Hits([], 0)
        best = nlargest(_COMPARED, scores, key=scores.__getitem__)
        top = scores[best[0]]
        strength = top / sum(asked[term] for term in terms)
        if strength < self._near:
            return Hits([], strength)
        # Cubed, a likeness counts only where a wording is almost what was typed.
        best.sort(key=lambda topic: -scores[topic] / top - _likeness(asked, vectors[topic]) ** 3)
        return Hits([self._topics[topic] for topic in best], strength)


def _likeness(asked: _Vector, texts: list[_Vector]) -> float:
    """The cosine between what was asked and the nearest of the texts."""
    products = (
        sum(text[feature] * asked[feature] for feature in text.keys() & asked.keys()) / hypot(*text.values())
        for text in texts
    )
    return max(products, default=0) / hypot(*asked.values())


def _code_version() -> bytes:
    """The code and the catalogues that decide how a text is cut into terms."""
    folders = ("*.py", "explain/search.py", "logs/notation/*.py", "locales/*.po")
    return b"".join(path.read_bytes() for one in folders for path in sorted(LOCALES.parent.glob(one)))


@lru_cache(maxsize=16)
def index_of(machine: Machine, faq: Faq) -> Index:
    return Index(machine, faq)
