import json

import click

from referee.authoring.schema import ruleset_schema
from referee.cli.common import complete_ruleset
from referee.cli.language import language_option
from referee.logs.setting import load_machine
from referee.render.rulebook import Rulebook


@click.command()
@click.argument("ruleset", shell_complete=complete_ruleset)
@language_option
def command(ruleset: str) -> None:
    """Print the JSON Schema of a ruleset's logs.

    An editor can use it to complete keys and values as you type.
    RULESET is a name or the path of a .rules file.

    \b
    Example:
      referee schema my-game.rules > my-game.schema.json
    """
    click.echo(json.dumps(ruleset_schema(Rulebook(load_machine([ruleset])), ruleset), indent=2))
