import click

from referee.cli.common import complete_ruleset, say
from referee.cli.language import language_option


@click.command()
@click.argument("rulesets", nargs=-1, required=True, shell_complete=complete_ruleset)
@language_option
def command(rulesets: tuple[str, ...]) -> None:
    """Find the mistakes in rulesets.

    Each is a name or the path of a .rules file. One that loads is also tried in a few random games.
    The exit status is 2 if there is an error, and otherwise 0, even with warnings.

    \b
    Example:
      referee lint my-game.rules
    """
    from referee.authoring.lint import lint, lint_lines
    from referee.authoring.playtest import Level

    errors = 0
    for name in rulesets:
        linted = lint(name)
        say(lint_lines(name, linted))
        errors += linted.count_of(Level.ERROR)
    raise SystemExit(2 if errors else 0)
