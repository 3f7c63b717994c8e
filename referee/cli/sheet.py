from pathlib import Path

import click

from referee.cli.common import complete_ruleset, number_option, output_option, override_options, say
from referee.errors import Unreadable
from referee.files import open_new, refuse_to_overwrite
from referee.i18n import _
from referee.language.loader import is_path, locate
from referee.logs.read import SHEET_SUFFIXES
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine, make_setting
from referee.logs.spelling import split_names
from referee.logs.write import make_header_data
from referee.render.blank_sheet import blank_rows, printed_sheet, workbook
from referee.render.rulebook import Rulebook
from referee.render.spreadsheet import csv_file, write_csv

_PAGE = ".html"
_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_MOST_ROUNDS = 500
# With no --rounds: the fewest and most rounds to print, and the move limit of the sample game.
_USUAL_FEWEST, _USUAL_MOST, _SAMPLE_MOVES = 12, 32, 1_000


@click.command()
@click.argument("ruleset", shell_complete=complete_ruleset)
@click.option("--players", required=True, metavar="NAME,NAME", help="The players, clockwise.")
@number_option("--rounds", type=click.IntRange(1, _MOST_ROUNDS), help="How many rounds to leave room for.")
@output_option(
    "outputs",
    multiple=True,
    metavar="FILE",
    help="A new .xlsx, .csv, .tsv or .html file; - prints CSV. It may be repeated.",
)
@override_options
def command(
    ruleset: str, players: str, rounds: int | None, outputs: tuple[str, ...], overrides: Overrides
) -> None:
    """Write a blank sheet to fill in, and a page to print.

    With no -o, it writes a workbook and a page, named after the game. No file is overwritten.

    \b
    Example:
      referee sheet tic-tac-toe --players Ann,Bo
      referee sheet tic-tac-toe --players Ann,Bo -o friday.csv
    """
    games = [name if is_path(name) else locate(name, Path()).stem for name in (ruleset, *overrides.rules)]
    machine = load_machine(games)
    setting = make_setting(machine, split_names(players), overrides.options, overrides.rulings)
    # Round 0 is the set-up, where the game has one.
    first, last = 0 if machine.ruleset.first_phase else 1, rounds or _usual_rounds(games, len(setting.names))
    numbers = range(first, last + 1)
    usual = (f"{Path(games[0]).stem}{suffix}" for suffix in (".xlsx", _PAGE))
    paths = [*map(Path, dict.fromkeys(outputs or usual))]
    for path in (path for path in paths if str(path) != "-"):
        if path.suffix.lower() not in (*SHEET_SUFFIXES, _PAGE):
            raise Unreadable(_("{file} must end in .xlsx, .csv, .tsv or .html").format(file=path))
        refuse_to_overwrite(path)
    for path in paths:
        header = make_header_data(machine, games, setting.names, overrides, path.parent)
        rows, suffix = blank_rows(header, numbers), path.suffix.lower()
        if not suffix:
            write_csv("-", rows)
            continue
        message = _("wrote {file}, to print") if suffix == _PAGE else _("wrote {file}, to fill in and check")
        if suffix == _PAGE:
            data = printed_sheet(Rulebook(machine), setting, header, numbers).encode(errors="replace")
        elif suffix in _DELIMITERS:
            data = csv_file(rows, _DELIMITERS[suffix])
        else:
            data = workbook(rows, Rulebook(machine))
        with open_new(path) as out:
            out.write(data)
        if "-" not in outputs:
            say([message.format(file=path)])


def _usual_rounds(games: list[str], players: int) -> int:
    """The default number of rounds: enough for one random game, kept within the usual bounds."""
    from referee.simulation.run import simulate

    rounds = simulate(games, games=1, players=players, max_moves=_SAMPLE_MOVES).rounds
    return min(max(int(rounds.max) + 1, _USUAL_FEWEST), _USUAL_MOST) if rounds else _USUAL_MOST
