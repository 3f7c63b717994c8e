import click

from referee.cli.common import complete_ruleset, language_option, say
from referee.errors import Unreadable


def _complete_rule(ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from referee.logs.seating import load_machine

    try:
        ruleset = load_machine([ctx.params["ruleset"]]).ruleset
    except Unreadable:
        return []
    return [name for name in (*ruleset.rules, *ruleset.rulings) if name.startswith(typed)]


@click.command()
@click.argument("ruleset", required=False, shell_complete=complete_ruleset)
@click.argument("rule", required=False, shell_complete=_complete_rule)
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@language_option
def command(ruleset: str | None, rule: str | None, as_markdown: bool) -> None:
    """List the rulesets, or print a rulebook or one rule.

    RULESET is a name or the path of a .rules file. RULE names a rule, a ruling, or anything
    else that the ruleset declares.

    \b
    Example:
      referee rules my-game.rules
    """
    from referee.logs.seating import load_machine
    from referee.views.book import Book
    from referee.views.document import markdown, terminal
    from referee.views.rulebook import catalogue, one_rule, rulebook

    if ruleset is None:
        blocks = catalogue()
    else:
        book = Book(load_machine([ruleset]))
        blocks = rulebook(book) if rule is None else one_rule(book, rule)
    say(markdown(blocks) if as_markdown else terminal(blocks))
