"""Random numbers that keep in step between the same game of two rulesets."""

from functools import lru_cache
from hashlib import blake2b
from random import Random

# Lehmer's generator on 128 bits. Unlike the standard one, it costs next to nothing to start afresh.
_MULTIPLIER, _MASK = 0xDA942042E4DD58B5, 2**128 - 1
_Occasion = tuple[str, int, int | None, str]


class Luck(Random):
    """One game's luck. Each occasion has numbers of its own, so an extra draw shifts no later round's.

    Nor does it shift another player's, or what is drawn for another purpose.
    """

    def __init__(self, seed: int, game: int) -> None:
        self._game = f"{seed} {game}".encode()
        self._blocks: dict[_Occasion, bytes] = {}
        self._occasion: _Occasion = ("", 0, None, "")
        self._state = 0
        self.gauss_next = None

    def at(self, purpose: str, round_: int, seat: int | None, name: str) -> "Luck":
        """Turns to the next occasion of this sort. One on which nothing is drawn doesn't count."""
        self._occasion, self._state = (purpose, round_, seat, name), 0
        return self

    def random(self) -> float:
        self._state = state = (self._state or int.from_bytes(self.randbytes(16)) | 1) * _MULTIPLIER & _MASK
        return (state >> 75) * 2.0**-53

    def getrandbits(self, count: int, /) -> int:
        if count > 53:
            return self.getrandbits(53) << (count - 53) | self.getrandbits(count - 53)
        return int(self.random() * (1 << count))

    def randbytes(self, n: int) -> bytes:
        """Each block of an occasion is the hash of the one before."""
        occasion = self._occasion
        last = self._blocks.get(occasion) or self._game + _spelt(occasion)
        self._blocks[occasion] = block = blake2b(last).digest()
        return block[:n] if n <= len(block) else block + self.randbytes(n - len(block))


@lru_cache(maxsize=4096)
def _spelt(occasion: _Occasion) -> bytes:
    """The same occasions come up in game after game."""
    return repr(occasion).encode()
