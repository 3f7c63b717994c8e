"""A pure-Python stand-in for rpds, the Rust extension that jsonschema and referencing need."""

from collections.abc import Iterable, Mapping
from typing import Any


class HashTrieMap(dict[Any, Any]):
    @classmethod
    def convert(cls, items: Mapping[Any, Any]) -> "HashTrieMap":
        return items if isinstance(items, cls) else cls(items)

    def insert(self, key: Any, value: Any) -> "HashTrieMap":
        return HashTrieMap({**self, key: value})

    def remove(self, key: Any) -> "HashTrieMap":
        del (rest := HashTrieMap(self))[key]
        return rest

    def discard(self, key: Any) -> "HashTrieMap":
        return self.remove(key) if key in self else self

    def update(self, *others: Any) -> "HashTrieMap":  # type: ignore[override]
        return HashTrieMap(pair for items in (self, *others) for pair in dict(items).items())


class HashTrieSet(frozenset[Any]):
    def insert(self, item: Any) -> "HashTrieSet":
        return self.update([item])

    def discard(self, item: Any) -> "HashTrieSet":
        return HashTrieSet(self - {item})

    def update(self, *others: Iterable[Any]) -> "HashTrieSet":
        return HashTrieSet(self.union(*others))


class List(tuple[Any, ...]):
    def push_front(self, item: Any) -> "List":
        return List((item, *self))
