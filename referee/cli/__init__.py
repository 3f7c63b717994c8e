"""The `referee` command. Each subcommand is the `command` of the module with its name, imported on use."""

import gc
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from importlib import import_module
from typing import Any

import click

from referee.cli.common import chosen_language, language_option
from referee.cli.process import as_the_program, exit_on_error, write_utf8
from referee.i18n import ENGLISH, language, speaking

COMMANDS = (
    "app",
    "check",
    "ask",
    "show",
    "explain",
    "dispute",
    "record",
    "report",
    "sheet",
    "standings",
    "rules",
    "lint",
    "diff",
    "test",
    "simulate",
    "schema",
    "lsp",
)


class _Referee(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **settings: Any) -> Any:
        with (
            speaking(chosen_language(sys.argv[1:] if args is None else args)),
            as_the_program() if args is None else nullcontext(),
        ):
            write_utf8()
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

    # Left to click, a closed pipe or Ctrl-C would exit with 1, which is a verdict.

    def make_context(self, *others: Any, **settings: Any) -> click.Context:
        with exit_on_error():
            return super().make_context(*others, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        with exit_on_error():
            return super().invoke(ctx)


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


@click.group(cls=_Referee, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="referee")
@language_option
def main() -> None:
    """A referee for tabletop games: it replays a log of moves, and cites the rules.

    \b
    Example:
      referee check game.yaml
    """
