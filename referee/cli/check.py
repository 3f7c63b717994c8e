import json
import os
from contextlib import ExitStack
from functools import partial

import click

from referee.cli.common import jobs_option, log_options, open_raw, path_or_dash, say
from referee.explain.checking import add_help, check_log, verdict_lines
from referee.explain.report import EXIT_CODES
from referee.explain.story import latest_news
from referee.i18n import language, use_language
from referee.logs.resolve import Overrides

# A worker process is handed this many logs at once, and is started only if there are twice as many for it.
_BATCH = 10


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
    verdict = partial(_verdict, language(), suggest, as_json, game, players, overrides)
    status, jobs = 0, min(jobs, len(logs) // (2 * _BATCH))
    with ExitStack() as stack:
        # Only this process can read its standard input and pipes.
        if jobs > 1 and "-" not in logs and all(map(os.path.isfile, logs)):
            from referee.cli.workers import worker_pool

            verdicts = stack.enter_context(worker_pool(jobs)).map(verdict, logs, chunksize=_BATCH)
        else:
            verdicts = map(verdict, logs)
        for code, text in verdicts:
            say(text)
            status = max(status, code)
    raise SystemExit(status)


def _verdict(
    lang: str,
    suggest: bool,
    as_json: bool,
    game: str | None,
    players: list[str],
    overrides: Overrides,
    file: str,
) -> tuple[int, str | list[str]]:
    """One log's exit status, and what to print."""
    with use_language(lang):
        checked = add_help(check_log(file, partial(open_raw, file, game, players), overrides), suggest)
        status = EXIT_CODES[checked.report.verdict]
        if as_json:
            return status, json.dumps(checked.report.as_dict())
        return status, list(verdict_lines(checked, latest_news(checked.outcome) if checked.outcome else ()))
