import click

from referee.cli.language import language_option
from referee.files import standard_input


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing; some editors pass it.")
@language_option
def command() -> None:
    """Serve an editor, on standard input and output.

    This is a language server for rulesets and logs, which your editor starts.
    It shows mistakes and verdicts as you type, and completes names and moves.

    \b
    Example:
      referee lsp
    """
    standard_input()
    from referee.authoring.editor.server import serve

    raise SystemExit(serve())
