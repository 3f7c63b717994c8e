"""Handles the process's streams, signals and exit status, so that no failure looks like a verdict."""

import atexit
import gc
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from referee.errors import RefereeError, Terminated, Undetermined, Unreadable
from referee.i18n import _
from referee.text import one_line

_FAILED = 2
_UNDETERMINED = 3
_INTERRUPTED = 130
_BROKEN_PIPE = 141
_OBJECTS_BETWEEN_COLLECTIONS = 150_000


def write_utf8() -> None:
    """Makes output to files and pipes UTF-8, as logs are. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Turns each expected error into its message and exit status."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _exit(_BROKEN_PIPE)
    except KeyboardInterrupt:
        _exit(_INTERRUPTED)
    except Unreadable as error:
        # Imported late, so that Ctrl-C is already being handled before any slow import.
        from referee.explain.words.problems import error_lines

        _exit(_FAILED, *error_lines(error, _("unreadable")))
    except RefereeError as error:
        _exit(_UNDETERMINED if isinstance(error, Undetermined) else _FAILED, error.message)
    except OSError as error:
        message = _("{file} can't be written: {cause}")
        _exit(_FAILED, message.format(file=error.filename or _("the output"), cause=error.strerror))


@contextmanager
def own_process() -> Iterator[None]:
    """Like `exit_on_error`, but also handles signals, closed streams and bugs. Only for its own process."""
    # If stdout is closed, use a read-only stand-in, so that writing raises an ordinary OSError.
    sys.stdout = sys.stdout or open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    # Imports and traces make many objects and little garbage. Collecting it seldom, and not at exit, saves a
    # tenth of a command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, _terminate)
    try:
        with exit_on_error():
            yield
    except Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        # PID 1 in a container isn't killed by that signal, so exit explicitly.
        os._exit(128 + signal.SIGTERM)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        message = _("the referee has failed, which is its own fault, and no verdict on the game ({cause})")
        cause = f"{error!r}, {os.path.basename(where.filename)}:{where.lineno}"
        _exit(_FAILED, message.format(cause=cause))


def _terminate(*_frame: object) -> NoReturn:
    raise Terminated


def _exit(status: int, *lines: str) -> NoReturn:
    with suppress(OSError):
        if lines:
            click.echo("\n".join(map(one_line, lines)), err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Point the stream at the null device, or Python's own flush at exit would fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise SystemExit(status)
