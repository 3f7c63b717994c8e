import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os.path import abspath
from pathlib import Path
from time import monotonic
from typing import Any

import click

from referee.cli.common import (
    complete_ruleset,
    csv_option,
    jobs_option,
    json_option,
    number_option,
    output_option,
    override_options,
    ruleset_option,
    say,
    say_json,
    warn,
)
from referee.cli.workers import worker_pool
from referee.errors import Unreadable
from referee.files import open_atomic, refuse_to_overwrite
from referee.i18n import _
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import match_name
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine
from referee.render.spreadsheet import csv_writer
from referee.simulation.answers import name_results
from referee.simulation.plan import BUDGET, MOVES, Experiment, make_plans
from referee.simulation.run import CsvWriter, Listener, LogWriter, run

_Pairs = list[tuple[str, Any]]


@click.command()
@click.argument("ruleset", shell_complete=complete_ruleset)
@number_option(
    "--games",
    type=int,
    help="How many games to play: 200, or with --vs, as many as it takes, up to a minute.",
)
@number_option("--seed", default=1, show_default=True, help="The same seed plays the same games.")
@click.option(
    "--players",
    metavar="N|KIND,KIND...",
    help="How many play at random, or each player's kind: random or lookahead.",
)
@click.option("--fixed-seats", is_flag=True, help="Keep P1 in the first seat, though the kinds differ.")
@number_option(
    "--budget", default=BUDGET, show_default=True, help="Moves that lookahead may try out for one choice."
)
@number_option("--max-moves", default=MOVES, show_default=True, help="Stop a game after this many moves.")
@ruleset_option("--vs", metavar="OTHER", help="Compare with another ruleset.")
@jobs_option
@json_option
@csv_option(metavar="[FILE]", help="Write a row for each game to a new file, or print them.")
@click.option(
    "--save-logs", "folder", type=click.Path(path_type=Path), metavar="FOLDER", help="Write each game's log."
)
@output_option("page", metavar="FILE.html", help="Write the charts as a web page; - is standard output.")
@override_options
def command(
    ruleset: str,
    games: int | None,
    seed: int,
    players: str | None,
    fixed_seats: bool,
    budget: int,
    max_moves: int,
    vs: str | None,
    jobs: int,
    as_json: bool,
    table: str | None,
    folder: Path | None,
    page: str | None,
    overrides: Overrides,
) -> None:
    """Play many seeded games, and report who wins, how games go and which rules fire.

    The players are called P1, P2 and so on. The exit status is 2 if a mistake in a ruleset stopped a game.

    \b
    Example:
      referee simulate my-variant.rules --vs base.rules --players lookahead,lookahead -o charts.html
    """
    if as_json and table == "-":
        raise click.UsageError(_("--json and --csv can't both be printed; give --csv a file"))
    if page is not None:
        _check_page(page, as_json, table)
    seats = int(players) if players and players.isdecimal() and len(players) < 9 else players
    stacks = [ruleset, *overrides.rules], [] if vs is None else [vs]
    settings = _in_english(overrides, [load_machine(names).ruleset for names in stacks if names])
    plans = make_plans(
        Experiment(*stacks, games, seed, seats, *settings, max_moves, budget, fixed_seats, folder is not None)
    )
    games = plans[0].games
    jobs = min(jobs, games or jobs)
    if table not in (None, "-"):
        refuse_to_overwrite(Path(table))
    with ExitStack() as stack:
        # Opened first, so that a page which can't be written is refused before any play.
        out = None if page in (None, "-") else stack.enter_context(open_atomic(Path(page)))
        listeners: list[Listener] = [] if folder is None else [LogWriter(folder, plans)]
        if table is not None:
            listeners.append(CsvWriter(stack.enter_context(csv_writer(table)), plans))
        if sys.stderr.isatty() and not (table == "-" and sys.stdout.isatty()):
            listeners.append(stack.enter_context(_progress(games and games * len(plans))))
        pool = stack.enter_context(worker_pool(jobs)) if jobs > 1 else None
        result = run(plans, pool, listeners)
        compared = name_results(result, [plan.machine.ruleset for plan in plans])
        if page is not None:
            from referee.simulation.report import simulation_page

            (out or sys.stdout.buffer).write(simulation_page(compared))
    failed = result.failed + (result.vs.failed if result.vs else 0)
    if as_json:
        say_json(result.as_dict())
    elif "-" not in (table, page):
        from referee.simulation.report import simulation_lines

        blocks = (sys.stdout.encoding or "").lower().startswith("utf")
        say(simulation_lines(compared, blocks))
        if page is not None:
            say(["", _("wrote {file}").format(file=page)])
    if failed and (as_json or "-" in (table, page)):
        message = _("Games that couldn't go on, through a mistake in the ruleset: {games:,}.")
        warn(message.format(games=failed))
    raise SystemExit(2 if failed else 0)


def _check_page(page: str, as_json: bool, table: str | None) -> None:
    """Refuses a name that the page can't be written to."""
    from referee.simulation.report import refuse_to_overwrite_others

    if (table and abspath(page) == abspath(table)) or (page == "-" and as_json):
        raise click.UsageError(_("the page needs a file of its own; give -o a name like charts.html"))
    if page != "-":
        if Path(page).suffix.lower() not in (".html", ".htm"):
            raise Unreadable(_("{file} must end in .html").format(file=page))
        refuse_to_overwrite_others(Path(page))


def _in_english(overrides: Overrides, rulesets: list[Ruleset]) -> tuple[_Pairs, _Pairs]:
    """The options and rulings under their English names, in whichever ruleset has each."""
    options, rulings = list(overrides.options), list(overrides.rulings)
    for ruleset in rulesets:
        options = [(match_name(ruleset, k, ruleset.options, "name") or k, value) for k, value in options]
        rulings = [(match_name(ruleset, k, ruleset.rulings, "ruling") or k, value) for k, value in rulings]
    return options, rulings


@contextmanager
def _progress(total: int | None) -> Iterator[Listener]:
    """A listener that draws a progress bar."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # It is redrawn from here, not by a thread of its own: a process with threads can't safely start workers.
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task, drawn = bar.add_task(_("Playing"), total=total), 0.0

        def advance(_index: int, _game: object) -> None:
            nonlocal drawn
            bar.advance(task)
            if monotonic() > drawn + 0.1:
                bar.refresh()
                drawn = monotonic()

        yield advance
