import click

from referee.cli.common import log_options, number_option, open_log, path_or_dash, say, say_json, warn
from referee.engine import judge
from referee.errors import Unreadable
from referee.explain.moments import cut_after_line, replay_to_round, table_at_decision
from referee.explain.report import EXIT_CODES, Report, build_report, unreadable_report
from referee.explain.words.problems import describe_problem, require_table
from referee.i18n import ENGLISH, _
from referee.logs.notation.read import get_reader
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides
from referee.render.console import line_width, print_lines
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
        seats = None if player is None else [get_reader(resolved.setting).seat(player)]
        if round_ is None:
            outcome = play(cut_after_line(resolved, line), stop_at=StopAt.NEXT_DECISION)
        else:
            outcome = replay_to_round(resolved, round_)
        require_table(outcome.replay, outcome.problem)
        report = build_report(outcome)
        if as_json:
            _print_json(report, _legal_moves(outcome, seats))
        elif as_yaml:
            _print_position(outcome, report)
        else:
            print_lines(draw_outcome(outcome, report, seats, line_width()))
    except Unreadable as error:
        if not as_json:
            raise
        _print_json(report := unreadable_report(log, None, error), {})
    raise SystemExit(EXIT_CODES[report.verdict])


def _print_json(report: Report, legal_moves: dict[str, list[str]]) -> None:
    data = report.as_dict()
    say_json({key: data[key] for key in _KEYS} | {"legal_moves": legal_moves})


def _legal_moves(outcome: Outcome, seats: list[int] | None) -> dict[str, list[str]]:
    writer, state = Writer(outcome.resolved.setting, ENGLISH), table_at_decision(outcome)
    moves: dict[str, list[str]] = {}
    for mover, offer, values in judge.legal_moves(state, seats, any_time=True) if state else ():
        moves.setdefault(writer.setting.names[mover], []).append(writer.move(offer.kind, values))
    return moves


def _print_position(outcome: Outcome, report: Report) -> None:
    """Prints the position. All else goes to standard error, so that the output can be added to a file."""
    say(dump({"position": report.position}))
    if outcome.problem:
        warn(describe_problem(outcome.resolved, outcome.problem).headline(report.file))
    if note := waiting_note(report):
        warn(note)
