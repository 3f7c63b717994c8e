"""The `referee` command. Each subcommand is the `command` of the module with its name, imported on use."""

import gc
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import click

from referee.cli.common import chosen_language, language_option, warn
from referee.errors import RefereeError, Undetermined, Unreadable
from referee.i18n import ENGLISH, _, language, speaking

COMMANDS = (
    "app",
    "check",
    "ask",
    "show",
    "explain",
    "dispute",
    "record",
    "report",
    "rules",
    "lint",
    "diff",
    "test",
    "simulate",
    "schema",
    "lsp",
)
_BROKEN_PIPE = 141
_INTERRUPTED = 130


class _Referee(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **settings: Any) -> Any:
        with speaking(chosen_language(sys.argv[1:] if args is None else args)):
            if language() == ENGLISH:
                return super().main(args, *others, **settings)
            from referee.cli.translated import click_translated, translated

            with click_translated():
                return click.Group.main(translated(self), args, *others, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if language() == ENGLISH:
            return _load(cmd_name)
        from referee.cli.translated import translated

        return translated(_load(cmd_name), ctx)

    def invoke(self, ctx: click.Context) -> Any:
        """However a command ends, it ends with a message and an exit code that no verdict is mistaken for."""
        for stream in (sys.stdout, sys.stderr):
            if reconfigure := getattr(stream, "reconfigure", None):
                reconfigure(errors="backslashreplace")
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _silence()
            ctx.exit(_BROKEN_PIPE)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except Unreadable as error:
            from referee.words.places import error_lines

            warn("\n".join(error_lines(error, _("unreadable"))))
            ctx.exit(2)
        except RefereeError as error:
            warn(error.message)
            ctx.exit(3 if isinstance(error, Undetermined) else 1)
        except OSError as error:
            warn(
                _("{file} can't be written: {cause}").format(
                    file=error.filename or _("the output"), cause=error.strerror
                )
            )
            _silence()
            ctx.exit(2)


@cache
def _load(name: str) -> click.Command:
    # Importing makes no garbage, and looking for it, now and at exit, is a tenth of a short command's time.
    gc.disable()
    try:
        command: click.Command = import_module(f"referee.cli.{name}").command
    finally:
        gc.freeze()
        gc.enable()
    return command


def _silence() -> None:
    """Keeps Python's last flush from failing in its turn."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno())


@click.group(cls=_Referee, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="referee")
@language_option
def main() -> None:
    """A referee for tabletop games: it replays a log of moves, and cites the rules.

    \b
    Example:
      referee check game.yaml
    """
