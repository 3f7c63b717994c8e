"""What the commands share: options, reading a log, and printing."""

import functools
import json
import os
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any

import click

from referee import limits
from referee.files import read_stream, standard_input
from referee.i18n import ENGLISH, LANGUAGES, _, find_language
from referee.text import one_line, printable

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from referee.logs.read import RawLog
    from referee.logs.resolve import Overrides, Script

Command = Callable[..., Any]


def _locale_language() -> str:
    import locale

    # The order in which gettext reads them. Windows sets none, and names its locale in words.
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    chosen = next(filter(None, settings), None) or (os.name == "nt" and locale.getlocale()[0]) or ""
    return next(filter(None, map(find_language, chosen.split(":"))), ENGLISH)


def chosen_language(words: Sequence[str]) -> str:
    """The last --lang, or else the locale's. Found before click parses, whose errors are worded in it."""
    chosen = None
    for before, word in pairwise(["", *takewhile("--".__ne__, words)]):
        flag, _equals, value = (before, "", word) if before == "--lang" else word.partition("=")
        if flag == "--lang":
            chosen = find_language(value) or chosen
    return chosen or _locale_language()


class _Language(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(find_language(value) or value, param, ctx)


language_option = click.option(
    "--lang",
    type=_Language(LANGUAGES, case_sensitive=False),
    expose_value=False,
    is_eager=True,
    help="The language to answer in. The locale's, if left out.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
log_path = click.Path(allow_dash=True, readable=False)


def csv_option(help: str) -> Callable[[Command], Command]:
    """The command gets `table`, which is `-` for standard output."""
    path = click.Path(allow_dash=True)
    return click.option(
        "--csv", "table", is_flag=False, flag_value="-", type=path, metavar="[FILE]", help=help
    )


def complete_ruleset(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list["CompletionItem"]:
    """Bundled names and .rules files. Where none fits, the shell offers folders."""
    from glob import escape, glob

    from click.shell_completion import CompletionItem

    from referee.language.loader import bundled_rulesets, is_path

    names = [name for name in bundled_rulesets() if name.startswith(typed)]
    start = os.path.expanduser(typed)
    names += sorted(typed + file.removeprefix(start) for file in glob(f"{escape(start)}*") if is_path(file))
    return [*map(CompletionItem, names)] or [CompletionItem(typed, type="dir")]


game_option = click.option(
    "--game", metavar="RULESET", shell_complete=complete_ruleset, help="The game of a sheet that names none."
)


def _pairs(_ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [value.replace("＝", "=").partition("=") for value in values]
    if not all(equals for _name, equals, _value in pairs):
        raise click.BadParameter(_("write it like {form}").format(form=option.metavar))
    return [(name.strip(), value.strip()) for name, _equals, value in pairs]


def override_options(command: Command) -> Command:
    """Adds --rules, --option, --ruling and --lang. The command gets `overrides`."""

    @click.option(
        "--rules",
        "rules",
        multiple=True,
        metavar="VARIANT",
        shell_complete=complete_ruleset,
        help="Stack a variant on the game.",
    )
    @click.option(
        "--option",
        "options",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_pairs,
        help="Set an option; PLAYER:VALUE sets it for one.",
    )
    @click.option(
        "--ruling",
        "rulings",
        multiple=True,
        metavar="NAME=READING",
        callback=_pairs,
        help="Use this reading of a ruling.",
    )
    @language_option
    @functools.wraps(command)
    def with_overrides(
        rules: tuple[str, ...], options: list[tuple[str, str]], rulings: list[tuple[str, str]], **others: Any
    ) -> Any:
        from referee.logs.resolve import Overrides

        split = [(name, *value.rpartition(":")) for name, value in options]
        values = [(name, {player: value} if colon else value) for name, player, colon, value in split]
        return command(overrides=Overrides(rules, values, rulings), **others)

    return with_overrides


def open_raw(file: str, game: str | None) -> "RawLog":
    """`-` is standard input."""
    from referee.logs.read import RawLog, read_raw

    if file != "-":
        return read_raw(file, game)
    return RawLog(read_stream(standard_input(), file, limits.FILE_BYTES), file, game=game)


def open_script(file: str, game: str | None, overrides: "Overrides") -> "Script":
    from referee.logs.resolve import whole_script

    return whole_script(open_raw(file, game), overrides)


def say(lines: str | Iterable[str]) -> None:
    """Prints text that may hold users' words. In a list of lines, none can begin another."""
    click.echo(printable(lines) if isinstance(lines, str) else "\n".join(map(one_line, lines)))


def warn(lines: str | Iterable[str]) -> None:
    click.echo("\n".join(map(one_line, [lines] if isinstance(lines, str) else lines)), err=True)


def say_json(data: Any) -> None:
    """One line of ASCII, which every terminal and code page passes on unharmed."""
    click.echo(json.dumps(data))
