import click

from referee.cli.common import complete_ruleset, override_options, say
from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.script import Overrides


@click.command()
@click.argument("log", type=click.Path(readable=False))
@click.option("--game", metavar="RULESET", shell_complete=complete_ruleset, help="The game of a new log.")
@click.option("--players", metavar="NAME,NAME", help="The players of a new log, clockwise.")
@override_options
def command(log: str, game: str | None, players: str | None, overrides: Overrides) -> None:
    """Keep a log at the table: start LOG, or go on with it.

    Each line is judged as it is typed, and saved unless it is a foul. Tab
    completes moves, and 'help' lists the commands. Lines can also be piped
    in; the exit status is then 1 if any was refused, and 2 if one couldn't be saved.

    \b
    Example:
      referee record game.yaml --game tic-tac-toe --players Ann,Bo
    """
    from referee.cli.record_dialogue import Dialogue
    from referee.cli.record_keyboard import Pipe, keyboard
    from referee.errors import NotSaved
    from referee.live.start import open_recorder

    if log == "-":
        raise Unreadable(_("record needs the name of a file to write"))
    source = keyboard(say)
    try:
        dialogue = Dialogue(open_recorder(log, game, players, overrides, source), source.say)
    except NotSaved as error:
        raise Unreadable(error.message) from None
    dialogue.open()
    source.converse(dialogue)
    if isinstance(source, Pipe) and dialogue.recorder.file.has_failed:
        raise SystemExit(2)
    if isinstance(source, Pipe) and (dialogue.refusals or dialogue.held or dialogue.status["problem"]):
        raise SystemExit(1)
