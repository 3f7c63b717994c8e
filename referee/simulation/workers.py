"""Processes to play games in, which never outlive the one that started them."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from threading import Thread

from referee.errors import RefereeError, Terminated
from referee.i18n import _


@contextmanager
def workers(count: int) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    pool, wait = ProcessPoolExecutor(count, initializer=_begin), True
    try:
        yield pool
    except BrokenExecutor:
        raise RefereeError(_("a process that was playing games was stopped; try fewer --jobs")) from None
    except Terminated:
        wait = False
        for worker in active_children():
            worker.kill()
            worker.join()
        raise
    finally:
        pool.shutdown(wait, cancel_futures=True)


def _begin() -> None:
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    """For a parent that is killed outright."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(2)
