"""What the commands share: options, reading a log, and printing."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, wraps
from glob import escape, glob
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from referee import limits
from referee.cli.language import language_option
from referee.files import read_stream, standard_input
from referee.i18n import _, language, use_language
from referee.language.loader import bundled_rulesets, is_path
from referee.logs.chats.remarks import doubt_lines
from referee.logs.read import RawLog, read_raw
from referee.logs.resolve import Overrides, ResolvedLog, resolve_file
from referee.logs.spelling import split_names
from referee.text import one_line, printable

T = TypeVar("T")
Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
number_option = partial(click.option, metavar="N")
# The most worker processes that Python allows in a pool on Windows.
_MOST_JOBS = 61
# A worker process is handed this many files at once, and is started only if there are twice as many for it.
_BATCH = 10
path_or_dash = click.Path(allow_dash=True, readable=False)
output_option = partial(click.option, "-o", "--output", type=path_or_dash)
# The command gets the file as `table`, which is `-` for standard output.
csv_option = partial(
    click.option, "--csv", "table", is_flag=False, flag_value="-", type=click.Path(allow_dash=True)
)


def _cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(count or 1, _MOST_JOBS)


jobs_option = number_option(
    "--jobs",
    default=_cores,
    type=click.IntRange(1, _MOST_JOBS),
    help="Processes to work in: one for each core.",
)


@contextmanager
def each_file(work: Callable[[str], T], files: Sequence[str], jobs: int) -> Iterator[Iterator[T]]:
    """Does some work on each file, in several processes if there are many, and gives the results in order."""
    jobs = min(jobs, len(files) // (2 * _BATCH))
    # Only this process can read its standard input and pipes.
    if jobs > 1 and "-" not in files and all(map(os.path.isfile, files)):
        from referee.cli.workers import worker_pool

        with worker_pool(jobs) as pool:
            yield pool.map(partial(_in_language, language(), work), files, chunksize=_BATCH)
    else:
        yield map(work, files)


def _in_language(tag: str, work: Callable[[str], T], file: str) -> T:
    with use_language(tag):
        return work(file)


def complete_ruleset(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Completes a bundled ruleset's name or a .rules file. Where none fits, the shell offers folders."""
    names = [name for name in bundled_rulesets() if name.startswith(typed)]
    start = os.path.expanduser(typed)
    names += sorted(typed + file.removeprefix(start) for file in glob(f"{escape(start)}*") if is_path(file))
    return [*map(CompletionItem, names)] or [CompletionItem(typed, type="dir")]


ruleset_option = partial(click.option, shell_complete=complete_ruleset)


def game_options(command: Command) -> Command:
    """Adds --game and --players, for files that don't give them. The command gets `players` as a list."""
    game = ruleset_option("--game", metavar="RULESET", help="The game of a sheet or a chat that names none.")
    players = click.option("--players", metavar="NAME,NAME", help="The players of a chat, clockwise.")

    @wraps(command)
    def with_names(players: str | None, **others: Any) -> Any:
        return command(players=split_names(players or ""), **others)

    return game(players(with_names))


def _pairs(_ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [value.replace("＝", "=").partition("=") for value in values]
    if not all(equals for _name, equals, _value in pairs):
        raise click.BadParameter(_("write it like {form}").format(form=option.metavar))
    return [(name.strip(), value.strip()) for name, _equals, value in pairs]


def override_options(command: Command) -> Command:
    """Adds --rules, --option, --ruling and --lang. The command gets `overrides`."""
    pair_option = partial(click.option, multiple=True, callback=_pairs)

    @ruleset_option("--rules", multiple=True, metavar="VARIANT", help="Stack a variant on the game.")
    @pair_option(
        "--option", "options", metavar="NAME=VALUE", help="Set an option; PLAYER:VALUE sets it for one."
    )
    @pair_option("--ruling", "rulings", metavar="NAME=READING", help="Use this reading of a ruling.")
    @language_option
    @wraps(command)
    def with_overrides(
        rules: tuple[str, ...], options: list[tuple[str, str]], rulings: list[tuple[str, str]], **others: Any
    ) -> Any:
        split = [(name, *value.rpartition(":")) for name, value in options]
        values = [(name, {player: value} if colon else value) for name, player, colon, value in split]
        return command(overrides=Overrides(rules, values, rulings), **others)

    return with_overrides


def log_options(command: Command) -> Command:
    """Adds the options for judging logs. The command gets `as_json`, `game`, `players` and `overrides`."""
    return json_option(game_options(override_options(command)))


def open_raw(file: str, game: str | None, players: Sequence[str]) -> RawLog:
    """Reads the bytes of a log that the command line names. `-` is standard input."""
    if file != "-":
        return read_raw(file, game, players)
    return RawLog(read_stream(standard_input(), file, limits.FILE_BYTES), file, game=game, players=players)


def open_log(file: str, game: str | None, players: Sequence[str], overrides: Overrides) -> ResolvedLog:
    # Imported late, as the commands that replay nothing use this module too.
    from referee.replay.reordering import reordered

    resolved = resolve_file(open_raw(file, game, players), overrides)
    warn_of_doubts(resolved)
    return reordered(resolved)


def warn_of_doubts(resolved: ResolvedLog) -> None:
    """Warns of the messages of a chat that were passed over, and may be moves."""
    if lines := list(doubt_lines(resolved.passed_over)):
        warn(lines)


def say(lines: str | Iterable[str]) -> None:
    """Prints text that may hold user input, made printable. Each item of a list is kept to one line."""
    click.echo(printable(lines) if isinstance(lines, str) else "\n".join(map(one_line, lines)))


def warn(lines: str | Iterable[str]) -> None:
    """Prints lines to standard error, as `say` would."""
    click.echo("\n".join(map(one_line, [lines] if isinstance(lines, str) else lines)), err=True)


def say_json(data: Any) -> None:
    """Prints JSON as one line of ASCII, which every terminal and code page passes on unharmed."""
    click.echo(json.dumps(data))
