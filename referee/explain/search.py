"""Finds the FAQ questions and the rules that are nearest to what a player typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from math import log
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.language.model.ruleset import Ruleset
from referee.logs.faq import Faq, FaqEntry
from referee.logs.notation.lexicon import Lexicon, Role, stem
from referee.logs.notation.read import cached_reader
from referee.logs.notation.vocabulary import spellings
from referee.text import fold

P = dict(k1=1.2, b=0.5, pair=0.3, raw=0.4, zh=0.4, ch=0.2, filler=0.3, near=0.3)


class Hit(NamedTuple):
    """A FAQ question, or a rule or a ruling by its name. `share` is how much of the typed words it has."""

    found: FaqEntry | str
    score: float
    share: float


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
        self.texts: dict[FaqEntry | str, list[str]] = {}
        for entry in faq.entries.values():
            wordings = [text for texts in entry.wordings.values() for text in texts]
            self.texts[entry] = wordings + rules.get(entry.rules[0], [])
        asked = {name for entry in faq.entries.values() for name in entry.rules}
        self.texts |= {name: texts for name, texts in rules.items() if name not in asked}
        prose = [text for texts in (*self.texts.values(), *rules.values()) for text in texts]
        self.lexicon = Lexicon(cached_reader(machine, ()), faq, prose)

    def _features(self, text: str, mends: bool) -> dict[str, float]:
        words = self.lexicon.words(text, mends)
        terms = [word.term for word in words if word.role is Role.WORD]
        found = {f"f {word.term}": P["filler"] for word in words if word.role is not Role.WORD and word.term.isalnum()}
        found |= {f"t {term}": P["ch"] if len(term) == 1 and not term.isascii() else 1 for term in terms}
        found |= {f"p {one} {other}": P["pair"] for one, other in pairwise(terms)}
        found |= {f"r {stem(word)}": P["raw"] for word in re.findall("[a-z']+", fold(text))}
        found |= {f"z {pair}": P["zh"] for pair in re.findall("(?=([\u3400-\u9fff]{2}))", text)}
        return found

    @cached_property
    def _postings(self) -> dict[str, dict[FaqEntry | str, float]]:
        counts = {
            key: Counter(feature for text in texts for feature in self._features(text, False))
            for key, texts in self.texts.items()
        }
        average = sum(count.total() for count in counts.values()) / max(1, len(counts))
        postings = defaultdict[str, dict[FaqEntry | str, float]](dict)
        for key, count in counts.items():
            norm = P["k1"] * (1 - P["b"] + P["b"] * count.total() / average)
            for feature, times in count.items():
                postings[feature][key] = times * (P["k1"] + 1) / (times + norm)
        return dict(postings)

    def search(self, typed: str) -> list[Hit]:
        scores, had, whole = defaultdict[FaqEntry | str, float](float), defaultdict[FaqEntry | str, float](float), 0.0
        for feature, weight in self._features(typed, True).items():
            found = self._postings.get(feature, {})
            rarity = log(1 + (len(self.texts) - len(found) + 0.5) / (len(found) + 0.5))
            whole += weight * feature.startswith("t ")
            for key, value in found.items():
                scores[key] += weight * rarity * value
                had[key] += weight * feature.startswith("t ")
        hits = [Hit(key, score, had[key] / (whole or 1)) for key, score in scores.items()]
        return sorted(hits, key=lambda hit: -hit.score)

    def near(self, typed: str) -> list[Hit]:
        hits = self.search(typed)
        return hits if any(hit.share >= P["near"] for hit in hits[:3]) else []


@lru_cache(maxsize=16)
def index_of(machine: Machine, faq: Faq) -> Index:
    return Index(machine, faq)
