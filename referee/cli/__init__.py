"""The `referee` command. Each subcommand is the `command` of the module with its name, imported on use."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import click

from referee.cli.language import chosen_language, language_option, translate_command, use_language_in_click
from referee.cli.process import exit_on_error, own_process, write_utf8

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
    "upgrade",
)


class _Referee(click.Group):
    """The group of commands, which sets the language and turns errors into exit statuses."""

    def main(self, args: Sequence[str] | None = None, *others: Any, **settings: Any) -> Any:
        with (
            use_language_in_click(chosen_language(sys.argv[1:] if args is None else args)),
            own_process() if args is None else nullcontext(),
        ):
            write_utf8()
            return click.Group.main(translate_command(self), args, *others, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"referee.cli.{cmd_name}").command
        return translate_command(command, ctx)

    # By default click exits with 1 on a closed pipe or Ctrl-C, which would look like a verdict.

    def make_context(self, *others: Any, **settings: Any) -> click.Context:
        with exit_on_error():
            return super().make_context(*others, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        with exit_on_error():
            return super().invoke(ctx)


@click.group(cls=_Referee, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="referee")
@language_option
def main() -> None:
    """A referee for tabletop games: it replays a log of moves, and cites the rules.

    \b
    Example:
      referee check game.yaml
    """
