import json
from functools import partial

import click

from referee.cli.common import each_file, jobs_option, log_options, open_raw, path_or_dash, say
from referee.explain.checking import add_help, check_log, verdict_lines
from referee.explain.report import EXIT_CODES
from referee.explain.story import latest_news
from referee.logs.resolve import Overrides


@click.command()
@click.argument("logs", nargs=-1, required=True, type=path_or_dash)
@click.option(
    "--suggest", is_flag=True, help="On illegal or mismatch, look for one edit that makes the whole log hold."
)
@jobs_option
@log_options
def command(
    logs: tuple[str, ...],
    suggest: bool,
    jobs: int,
    as_json: bool,
    game: str | None,
    players: list[str],
    overrides: Overrides,
) -> None:
    """Give the verdict, the scores and the winner of each log.

    A log named - is read from standard input. The exit status is the highest of
    0 (legal), 1 (illegal or mismatch), 2 (unreadable) and 3 (undetermined).

    \b
    Example:
      referee check game.yaml
      referee check --suggest game.yaml
    """
    status = 0
    with each_file(partial(_verdict, suggest, as_json, game, players, overrides), logs, jobs) as verdicts:
        for code, text in verdicts:
            say(text)
            status = max(status, code)
    raise SystemExit(status)


def _verdict(
    suggest: bool, as_json: bool, game: str | None, players: list[str], overrides: Overrides, file: str
) -> tuple[int, str | list[str]]:
    """One log's exit status, and what to print."""
    checked = add_help(check_log(file, partial(open_raw, file, game, players), overrides), suggest)
    status = EXIT_CODES[checked.report.verdict]
    if as_json:
        return status, json.dumps(checked.report.as_dict())
    return status, list(verdict_lines(checked, latest_news(checked.outcome) if checked.outcome else ()))
