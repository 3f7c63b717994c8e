"""A pool of processes, for the commands that share their work between the computer's cores."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import active_children, parent_process
from threading import Thread

from referee.errors import RefereeError, Terminated
from referee.i18n import _


@contextmanager
def worker_pool(count: int) -> Iterator[Executor]:
    """Processes to work in, which never outlive the one that started them."""
    pool, wait = ProcessPoolExecutor(count, initializer=_start_worker), True
    try:
        yield pool
    except BrokenExecutor:
        raise RefereeError(
            _("one of the processes that shared the work was stopped; try fewer --jobs")
        ) from None
    except Terminated:
        wait = False
        for worker in active_children():
            worker.kill()
            worker.join()
        raise
    finally:
        pool.shutdown(wait, cancel_futures=True)


def _start_worker() -> None:
    # Ctrl-C reaches the workers too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Ends the worker if its parent is killed outright."""
    if parent := parent_process():
        parent.join()
        os._exit(2)
