from typing import Any

import click
from rich.console import Group

from referee.cli.common import log_options, number_option, open_log, path_or_dash, say, say_json, warn
from referee.engine import judge
from referee.errors import Unreadable
from referee.explain.focus import read_player
from referee.explain.moments import cut_after_line, replay_to_round, table_at_decision
from referee.explain.report import EXIT_CODES, build_report, unreadable_report
from referee.explain.words.problems import describe_problem, require_table
from referee.i18n import ENGLISH, _
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides
from referee.render.console import make_console
from referee.render.show import draw_outcome, waiting_note
from referee.replay.outcome import Outcome, play
from referee.replay.plain import StopAt
from referee.yamlfile import dump

# The keys that this command's JSON shares with that of `check`.
_KEYS = ("file", "game", "verdict", "finished", "winners", "scores", "problem", "unchecked", "position")


@click.command()
@click.argument("log", type=path_or_dash)
@number_option("--line", type=click.IntRange(min=1), help="The table after this line of the file.")
@number_option("--round", "round_", type=click.IntRange(min=0), help="The table as this round begins.")
@click.option("--player", metavar="NAME", help="Only this player's part of the table, and their moves.")
@click.option("--yaml", "as_yaml", is_flag=True, help="Print the position, to paste into a log.")
@log_options
def command(
    log: str,
    line: int | None,
    round_: int | None,
    player: str | None,
    as_yaml: bool,
    as_json: bool,
    game: str | None,
    players: list[str],
    overrides: Overrides,
) -> None:
    """Draw the table, and list the legal moves.

    It shows the first decision after the log's last line, or where a problem stops the replay.
    The exit status is check's, for the lines that were replayed.

    \b
    Example:
      referee show game.yaml --line 14 --player Bo
    """
    if line is not None and round_ is not None:
        raise click.UsageError(_("give --line or --round, not both"))
    if as_yaml and (as_json or player):
        raise click.UsageError(_("--yaml prints the whole position, and doesn't go with --json or --player"))
    try:
        resolved = open_log(log, game, players, overrides)
        seat = read_player(resolved.setting, player)
        if round_ is None:
            outcome = play(cut_after_line(resolved, line), stop_at=StopAt.NEXT_DECISION)
        else:
            outcome = replay_to_round(resolved, round_)
        require_table(outcome.replay, outcome.problem)
        if as_json:
            say_json(_json_data(outcome, seat))
        elif as_yaml:
            _print_position(outcome)
        else:
            make_console().print(Group(*draw_outcome(outcome, build_report(outcome), seat)))
    except Unreadable as error:
        if not as_json:
            raise
        refusal = unreadable_report(log, None, error).as_dict()
        say_json({key: refusal[key] for key in _KEYS} | {"legal_moves": {}})
        raise SystemExit(EXIT_CODES[refusal["verdict"]]) from None
    raise SystemExit(EXIT_CODES[outcome.verdict])


def _json_data(outcome: Outcome, seat: int | None) -> dict[str, Any]:
    writer, state = Writer(outcome.resolved.setting, ENGLISH), table_at_decision(outcome)
    seats, moves = None if seat is None else [seat], dict[str, list[str]]()
    for mover, offer, values in judge.legal_moves(state, seats, any_time=True) if state else ():
        moves.setdefault(writer.setting.names[mover], []).append(writer.move(offer.kind, values))
    data = build_report(outcome).as_dict()
    return {key: data[key] for key in _KEYS} | {"legal_moves": moves}


def _print_position(outcome: Outcome) -> None:
    """Prints the position. All else goes to standard error, so that the output can be added to a file."""
    found = build_report(outcome)
    say(dump({"position": found.position}))
    if outcome.problem:
        warn(describe_problem(outcome.resolved, outcome.problem).headline(found.file))
    if note := waiting_note(found):
        warn(note)
