import click

from referee.cli.common import complete_ruleset, say
from referee.cli.language import language_option
from referee.errors import Unreadable
from referee.logs.notation.vocabulary import spellings
from referee.logs.setting import load_machine
from referee.render.chapters import game_list, rulebook_blocks
from referee.render.document import format_markdown, format_text
from referee.render.lookup import look_up
from referee.render.rulebook import Rulebook


def _complete_rule(ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    try:
        ruleset = load_machine([ctx.params["ruleset"]]).ruleset
    except Unreadable:
        return []
    names = [(name, "rule") for name in ruleset.rules] + [(name, "ruling") for name in ruleset.rulings]
    return [word for name in names for word in spellings(ruleset, *name) if word.startswith(typed)]


@click.command()
@click.argument("ruleset", required=False, shell_complete=complete_ruleset)
@click.argument("words", nargs=-1, shell_complete=_complete_rule)
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
@click.option(
    "--source", is_flag=True, help="Add the English names and the logic, as English output always does."
)
@language_option
def command(ruleset: str | None, words: tuple[str, ...], as_markdown: bool, source: bool) -> None:
    """List the rulesets, print a rulebook, or look up rules.

    RULESET is a name or the path of a .rules file. WORDS name a rule, a ruling, or anything
    else that the ruleset declares. Other words, in any language, find the nearest questions, and the
    rules that have them all.

    \b
    Example:
      referee rules my-game.rules
      referee rules tic-tac-toe line
    """
    if ruleset is None:
        blocks = list(game_list())
    else:
        rulebook = Rulebook(load_machine([ruleset]), source)
        blocks = look_up(rulebook, " ".join(words)) if words else list(rulebook_blocks(rulebook))
    say(format_markdown(blocks) if as_markdown else format_text(blocks))
