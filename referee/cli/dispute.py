from functools import partial

import click

from referee.cli.common import (
    game_option,
    json_option,
    log_path,
    open_raw,
    override_options,
    say,
    say_json,
)
from referee.explain.report import EXIT_CODES
from referee.logs.script import Overrides
from referee.replay.problems import Verdict


@click.command()
@click.argument("log", type=log_path)
@json_option
@game_option
@override_options
def command(log: str, as_json: bool, game: str | None, overrides: Overrides) -> None:
    """Say which rulings a game hangs on.

    The log is replayed under every other reading of each ruling, one ruling at a
    time. The exit status is check's, under the rulings in force.

    \b
    Example:
      referee dispute game.yaml
    """
    from referee.explain.checking import check_log, verdict_lines
    from referee.explain.dispute import dispute, dispute_data, dispute_lines, unreadable_data

    checked = check_log(log, partial(open_raw, log, game), overrides)
    if checked.outcome is None or checked.report.verdict == Verdict.UNREADABLE:
        say_json(unreadable_data(checked.report)) if as_json else say(verdict_lines(checked))
    else:
        found = dispute(checked.outcome.script)
        say_json(dispute_data(found)) if as_json else say(dispute_lines(found))
    raise SystemExit(EXIT_CODES[checked.report.verdict])
