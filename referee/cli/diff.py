import click

from referee.authoring.diff import diff_blocks
from referee.cli.common import complete_ruleset, say
from referee.cli.language import language_option
from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.setting import load_machine
from referee.render.document import format_text
from referee.render.rulebook import Rulebook


@click.command()
@click.argument("a", shell_complete=complete_ruleset)
@click.argument("b", required=False, shell_complete=complete_ruleset)
@language_option
def command(a: str, b: str | None) -> None:
    """Say how a variant differs, in words to read aloud.

    Each ruleset is a name or the path of a .rules file. With two, it tells how B differs from A.
    With one, it tells how that variant differs from what it extends.

    \b
    Example:
      referee diff my-variant.rules
    """
    new = load_machine([a if b is None else b])
    base = new.ruleset.files[:-1] if b is None else [a]
    if not base:
        raise Unreadable(_("{name} extends no other game, so name two rulesets to compare").format(name=a))
    old = load_machine(base)
    say(format_text(diff_blocks(Rulebook(old), Rulebook(new))))
