from functools import partial
from pathlib import Path

import click

from referee.cli.common import (
    csv_option,
    each_file,
    game_options,
    jobs_option,
    json_option,
    say,
    say_json,
    warn,
)
from referee.cli.language import language_option
from referee.i18n import _
from referee.logs.read import LOG_SUFFIXES, find_logs, read_raw
from referee.logs.sheets.rows import OTHER_SUFFIXES
from referee.render.document import format_text
from referee.render.spreadsheet import write_csv
from referee.standings import report as view
from referee.standings.results import GameResult, read_game_result
from referee.standings.tally import read_dates, tally


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False))
@click.option("--from", "first", metavar="DATE", help="Only games of this day, month or year, and later.")
@click.option("--to", "last", metavar="DATE", help="Only games of this day, month or year, and earlier.")
@csv_option(metavar="[FILE]", help="Write each player's totals to a new CSV file, or print them.")
@jobs_option
@json_option
@game_options
@language_option
def command(
    paths: tuple[str, ...],
    first: str | None,
    last: str | None,
    table: str | None,
    jobs: int,
    as_json: bool,
    game: str | None,
    players: list[str],
) -> None:
    """Count games, wins and scores by player.

    PATHS are logs, sheets or folders of them. A log whose 'result' names the winners counts even
    if its moves don't reach the end, and is marked as unchecked. Each game counts once, and
    whatever isn't counted is listed.

    \b
    Example:
      referee standings games --from 2026-05 --to 2026-08
    """
    if as_json and table == "-":
        raise click.UsageError(_("--json and --csv can't both be printed; give --csv a file"))
    # Include spreadsheets in unsupported formats, so that they are listed and not silently ignored.
    dates, files = read_dates(first, last), find_logs(paths, (*LOG_SUFFIXES, *OTHER_SUFFIXES))
    with each_file(partial(_result, game, players), [*map(str, files)], jobs) as results:
        standings = tally(results, dates)
    if table is not None:
        write_csv(table, view.standings_rows(standings))
    if as_json:
        say_json(view.standings_data(standings))
    elif table != "-":
        say(format_text(view.standings_blocks(standings)))
    elif remarks := format_text(view.remark_blocks(standings)):
        warn(remarks.splitlines())


def _result(game: str | None, players: list[str], file: str) -> GameResult:
    return read_game_result(file, partial(read_raw, Path(file), game, players))
