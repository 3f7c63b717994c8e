"""What the commands share: options, reading a log, and printing."""

import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any

import click

from referee import limits
from referee.files import read_stream
from referee.i18n import ENGLISH, LANGUAGES, _
from referee.text import printable

if TYPE_CHECKING:
    from referee.logs.read import Log

Command = Callable[..., Any]
_TRADITIONAL = ("zh_tw", "zh_hk", "zh_mo", "zh_hant")


def _locale_language() -> str:
    import locale

    # The order in which gettext reads them. Windows sets none, and names its locale in words.
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    chosen = next(filter(None, settings), None) or (os.name == "nt" and locale.getlocale()[0]) or ""
    return (
        "zh-TW"
        if chosen.lower().replace("-", "_").startswith((*_TRADITIONAL, "chinese (traditional)"))
        else ENGLISH
    )


def chosen_language(words: Sequence[str]) -> str:
    """The last --lang, or else the locale's. Found before click parses, whose errors are worded in it."""
    tags, chosen = {tag.casefold(): tag for tag in LANGUAGES}, None
    for before, word in pairwise(["", *takewhile("--".__ne__, words)]):
        flag, _equals, value = (before, "", word) if before == "--lang" else word.partition("=")
        if flag == "--lang":
            chosen = tags.get(value.casefold(), chosen)
    return chosen or _locale_language()


language_option = click.option(
    "--lang",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    expose_value=False,
    is_eager=True,
    help="The language to answer in. The locale's, if left out.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
log_path = click.Path(allow_dash=True, readable=False)


def complete_ruleset(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from referee.loading.files import bundled_rulesets

    return [name for name in bundled_rulesets() if name.startswith(typed)]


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
        from referee.logs.script import Overrides

        split = [(name, *value.rpartition(":")) for name, value in options]
        values = [(name, {player: value} if colon else value) for name, player, colon, value in split]
        return command(overrides=Overrides(rules, values, rulings), **others)

    return with_overrides


def open_log(file: str) -> "Log":
    """`-` is standard input."""
    from referee.logs.read import parse_log, read_log

    return (
        parse_log(read_stream(sys.stdin.buffer, file, limits.FILE_BYTES), file)
        if file == "-"
        else read_log(file)
    )


def say(lines: str | Iterable[str]) -> None:
    """Prints text that may hold users' words."""
    click.echo(printable(lines if isinstance(lines, str) else "\n".join(lines)))


def warn(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(data: Any) -> None:
    """One line of ASCII, which every terminal and code page passes on unharmed."""
    click.echo(json.dumps(data))
