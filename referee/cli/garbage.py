"""Keeps the garbage collector off a long history, which is millions of objects and none of them garbage."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG = 20_000
_NEVER = 1_000_000_000


@contextmanager
def collecting_only_the_young() -> Iterator[None]:
    """Each object is looked at once, and not again whenever the heap has grown, nor as the process ends."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_YOUNG, _NEVER)
    try:
        yield
    finally:
        # This makes all that is left old, without looking at it.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*thresholds)
        atexit.register(gc.freeze)
