"""Finds the FAQ questions and the rules that are nearest to what a player typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import chain
from math import hypot, log
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.language.model.ruleset import Ruleset
from referee.logs.faq import Faq, FaqEntry
from referee.logs.notation.lexicon import Lexicon, stem
from referee.logs.notation.read import cached_reader
from referee.logs.notation.vocabulary import spellings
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


class Hits(NamedTuple):
    """What is near, the best first. `strength` is the best score, over the weight of the words."""

    topics: list[Topic]
    strength: float


def _rule_texts(ruleset: Ruleset) -> Iterator[tuple[str, list[str]]]:
    """Yields the name of each rule and ruling, with its titles and sentences in every language."""
    for name, rule in ruleset.rules.items():
        sentences = [rule.sentence, *(note.text for note in rule.notes)]
        texts = [text for sentence in sentences for text in spellings(ruleset, sentence, "")]
        yield name, [*spellings(ruleset, name, "rule"), *texts]
    for name, ruling in ruleset.rulings.items():
        sentences = [ruling.sentence, *ruling.readings.values()]
        texts = [text for sentence in sentences for text in spellings(ruleset, sentence, "")]
        yield name, [*spellings(ruleset, name, "ruling"), *texts]


class Index:
    """A BM25 index. A rule's sentences go with the questions that it decides, or alone if there are none."""

    def __init__(self, machine: Machine, faq: Faq) -> None:
        rules = dict(_rule_texts(machine.ruleset))
        self._texts: dict[Topic, list[str]] = {}
        for entry in faq.entries.values():
            wordings = [text for texts in entry.wordings.values() for text in texts]
            self._texts[entry] = wordings + rules.get(entry.rules[0], [])
        asked = {name for entry in faq.entries.values() for name in entry.rules}
        self._texts |= {name: texts for name, texts in rules.items() if name not in asked}
        self._near = _NEAR if len(faq.entries) * 2 > len(rules) else _NEAR_WITHOUT_FAQ
        self._vectors: dict[Topic, list[tuple[dict[str, float], float]]] = {}
        prose = [text for texts in (*self._texts.values(), *rules.values()) for text in texts]
        self.lexicon = Lexicon(cached_reader(machine, ()), faq.synonyms, faq.filler, prose)

    def _features(self, text: str, mends: bool) -> dict[str, float]:
        """What a text is searched by, with the weight of each."""
        terms = self.lexicon.terms(text, mends)
        found = {term: _CHARACTER if len(term) == 1 and not term.isascii() else 1.0 for term in terms}
        found |= {f"={stem(word)}": _SPELT for word in re.findall("[a-z']+", fold(text))}
        return found | {f"={pair}": _PAIR for pair in re.findall("(?=([\u3400-\u9fff]{2}))", text)}

    @cached_property
    def _wordings(self) -> dict[Topic, list[dict[str, float]]]:
        """The features of each text."""
        return {
            topic: [self._features(one, mends=False) for one in texts] for topic, texts in self._texts.items()
        }

    @cached_property
    def _postings(self) -> dict[str, dict[Topic, float]]:
        counts = {topic: Counter(chain(*texts)) for topic, texts in self._wordings.items()}
        average = sum(count.total() for count in counts.values()) / max(1, len(counts))
        postings = defaultdict[str, dict[Topic, float]](dict)
        for topic, count in counts.items():
            damping = _K1 * (1 - _B + _B * count.total() / (average or 1))
            for feature, times in count.items():
                postings[feature][topic] = times * (_K1 + 1) / (times + damping)
        return dict(postings)

    def _weighted(self, features: dict[str, float]) -> dict[str, float]:
        """Features with their weights raised by how rare they are."""
        having = {feature: len(self._postings.get(feature, ())) for feature in features}
        return {f: features[f] * log((len(self._texts) + 1) / (count + 0.5)) for f, count in having.items()}

    def _likeness(self, asked: dict[str, float], topic: Topic) -> float:
        """The cosine between what was asked and the topic's nearest single text."""
        if topic not in self._vectors:
            texts = map(self._weighted, self._wordings[topic])
            self._vectors[topic] = [(text, hypot(*text.values())) for text in texts if text]
        products = (
            sum(text[feature] * asked[feature] for feature in text.keys() & asked.keys()) / length
            for text, length in self._vectors[topic]
        )
        return max(products, default=0) / hypot(*asked.values())

    def search(self, typed: str) -> Hits:
        """The topics that are near. There are none if even the best has too little of what was typed."""
        asked, scores = self._weighted(self._features(typed, mends=True)), defaultdict[Topic, float](float)
        for feature, weight in asked.items():
            for topic, value in self._postings.get(feature, {}).items():
                scores[topic] += weight * value
        terms = [feature for feature in asked if not feature.startswith("=")]
        if not any(term in self._postings and not self.lexicon.only_asks(term) for term in terms):
            return Hits([], 0)
        best = nlargest(_COMPARED, scores, key=scores.__getitem__)
        top = scores[best[0]]
        strength = top / sum(asked[term] for term in terms)
        if strength < self._near:
            return Hits([], strength)
        # Cubed, a likeness counts only where a wording is almost what was typed.
        best.sort(key=lambda topic: -scores[topic] / top - self._likeness(asked, topic) ** 3)
        return Hits(best, strength)


@lru_cache(maxsize=16)
def index_of(machine: Machine, faq: Faq) -> Index:
    return Index(machine, faq)
