"""The streams, signals and exit status of the process. However it ends, no failure passes for a verdict."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from referee.cli.common import warn
from referee.errors import RefereeError, Terminated, Undetermined, Unreadable
from referee.i18n import _

_FAILED = 2
_UNDETERMINED = 3
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def write_utf8() -> None:
    """A terminal keeps its own encoding. Files and pipes get the one that logs are read in."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _leave(_BROKEN_PIPE)
    except KeyboardInterrupt:
        _leave(_INTERRUPTED)
    except Unreadable as error:
        from referee.explain.words.problems import error_lines

        _leave(_FAILED, *error_lines(error, _("unreadable")))
    except RefereeError as error:
        _leave(_UNDETERMINED if isinstance(error, Undetermined) else _FAILED, error.message)
    except OSError as error:
        message = _("{file} can't be written: {cause}")
        _leave(_FAILED, message.format(file=error.filename or _("the output"), cause=error.strerror))


@contextmanager
def as_the_program() -> Iterator[None]:
    """For when the process is the referee's own, and not a caller's that wants the exception."""
    # Writing to a closed output then fails as any other write does.
    sys.stdout = sys.stdout or open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    signal.signal(signal.SIGTERM, _terminate)
    try:
        with exit_on_error():
            yield
    except Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        # The first process of a container outlives that.
        os._exit(128 + signal.SIGTERM)
    except Exception as error:
        import traceback

        where = traceback.extract_tb(error.__traceback__)[-1]
        message = _("the referee has failed, which is its own fault, and no verdict on the game ({cause})")
        cause = f"{error!r}, {os.path.basename(where.filename)}:{where.lineno}"
        _leave(_FAILED, message.format(cause=cause))


def _terminate(*_frame: object) -> NoReturn:
    raise Terminated


def _leave(status: int, *lines: str) -> NoReturn:
    with suppress(OSError):
        if lines:
            warn(lines)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Or Python's last flush would fail in its turn.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    raise SystemExit(status)
