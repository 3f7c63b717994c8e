from functools import partial

import click

from referee.cli.common import log_options, open_raw, path_or_dash, say, say_json, warn_of_doubts
from referee.explain.checking import check_log, verdict_lines
from referee.explain.dispute import compare_readings, dispute_data, dispute_lines
from referee.explain.report import EXIT_CODES
from referee.logs.resolve import Overrides
from referee.replay.problems import Verdict


@click.command()
@click.argument("log", type=path_or_dash)
@log_options
def command(log: str, as_json: bool, game: str | None, players: list[str], overrides: Overrides) -> None:
    """Say which rulings a game hangs on.

    The log is replayed under every other reading of each ruling, one ruling at a
    time. The exit status is check's, under the rulings in force.

    \b
    Example:
      referee dispute game.yaml
    """
    checked = check_log(log, partial(open_raw, log, game, players), overrides)
    outcome = None if checked.report.verdict == Verdict.UNREADABLE else checked.outcome
    found = compare_readings(outcome.resolved, outcome) if outcome else None
    if outcome:
        warn_of_doubts(outcome.resolved)
    if as_json:
        say_json(dispute_data(checked.report, found))
    else:
        say(dispute_lines(found) if found else verdict_lines(checked))
    raise SystemExit(EXIT_CODES[checked.report.verdict])
