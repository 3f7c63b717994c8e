import sys

import click

from referee.cli.common import log_options, number_option, open_log, path_or_dash, say, say_json
from referee.errors import Unreadable
from referee.explain.explanation import (
    explain,
    explain_attempt,
    explanation_data,
    explanation_lines,
    trace_lines,
)
from referee.explain.focus import Focus, read_cell, read_player, with_rule
from referee.explain.report import EXIT_CODES, unreadable_report
from referee.i18n import _
from referee.logs.resolve import Overrides


@click.command()
@click.argument("log", type=path_or_dash)
@number_option("--round", "round_", type=click.IntRange(min=0), help="Only this round; 0 is set-up.")
@number_option("--line", type=click.IntRange(min=1), help="Only this line, and what it set off.")
@click.option("--player", metavar="NAME", help="Only what concerns this player.")
@click.option("--cell", metavar="CELL", help="How the things on this cell came to be so.")
@click.option("--rule", metavar="NAME", help="Where this rule applied, or why it didn't.")
@click.option("--score", is_flag=True, help="The sums and the winner; with --round, what decided that round.")
@click.option(
    "--try", "tries", multiple=True, metavar="MOVE", help="Judge a move after the last line, or after --line."
)
@click.option("--trace", is_flag=True, help="For authors: each rule at work, with what it saw and changed.")
@log_options
def command(
    log: str,
    round_: int | None,
    line: int | None,
    player: str | None,
    cell: str | None,
    rule: str | None,
    score: bool,
    tries: tuple[str, ...],
    trace: bool,
    as_json: bool,
    game: str | None,
    players: list[str],
    overrides: Overrides,
) -> None:
    """Tell what happened, and under which rules.

    The exit status is check's: for the log, or with --try for that move.

    \b
    Example:
      referee explain game.yaml --round 2 --score
    """
    narrowed = any(value is not None for value in (round_, cell, rule))
    if tries and (narrowed or score or player is not None):
        message = _("--try goes only with --line; name the player in the move, like 'NAME: MOVE'")
        raise click.UsageError(message)
    if score and (cell is not None or rule is not None or None not in (line, round_)):
        raise click.UsageError(_("--score goes only with --player, and with --line or --round"))
    try:
        resolved = open_log(log, game, players, overrides)
        seat = read_player(resolved.setting, player)
        focus = Focus(
            round_, line, seat, None if cell is None else read_cell(resolved.setting, cell), score=score
        )
        focus = focus if rule is None else with_rule(focus, resolved.setting, rule)
        if tries:
            found = explain_attempt(resolved, tries, line)
        else:
            found = explain(resolved, focus, with_trace=trace or as_json)
    except Unreadable as error:
        if not as_json:
            raise
        refusal = unreadable_report(log, None, error).as_dict()
        head = {key: refusal[key] for key in ("file", "game", "verdict", "problem", "help")}
        say_json(head | {"events": [], "score": None, "notes": [], "story": []})
        raise SystemExit(EXIT_CODES[refusal["verdict"]]) from None
    lines = trace_lines(found) if trace else explanation_lines(found)
    if as_json:
        say_json(explanation_data(found))
    elif sys.stdout.isatty():
        from referee.render.console import print_wrapped

        print_wrapped(lines)
    else:
        say(lines)
    raise SystemExit(EXIT_CODES[found.verdict])
