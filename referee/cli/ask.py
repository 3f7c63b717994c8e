import click

from referee.cli.common import complete_ruleset, json_option, override_options, say, say_json
from referee.errors import Undetermined, Unreadable
from referee.explain.reply import reply_to
from referee.explain.reply_text import example_lines, examples_data, reply_data, reply_lines
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine


@click.command()
@click.argument("ruleset", shell_complete=complete_ruleset)
@click.argument("words", nargs=-1)
@json_option
@override_options
def command(ruleset: str, words: tuple[str, ...], as_json: bool, overrides: Overrides) -> None:
    """Answer a question in your own words, with no log.

    WORDS may ask about the rules, describe a table, or end in a move to try. With none, it lists
    examples. The exit status is 0 with an exact answer, 3 with only the nearest questions or if the
    table leaves out something that matters, and 2 if the rules don't cover it.

    \b
    Example:
      referee ask tic-tac-toe who starts
    """
    typed = " ".join(words).strip()
    try:
        machine = load_machine([ruleset], variants=overrides.rules)
        rules = machine.ruleset
        if not typed:
            if as_json:
                say_json({"game": rules.name, "questions": examples_data(rules)})
            else:
                say(example_lines(rules, f"referee ask {ruleset}"))
            return
        reply = reply_to(machine, typed, overrides)
    except (Unreadable, Undetermined) as error:
        if not as_json:
            raise
        problem = {"line": None, "rule": None, "message": error.message}
        say_json({"game": ruleset, "question": None, "answer": None, "problem": problem, "matches": []})
        raise SystemExit(3 if isinstance(error, Undetermined) else 2) from None
    if as_json:
        say_json({"game": rules.name, **reply_data(reply)})
    else:
        say(reply_lines(reply))
    raise SystemExit(0 if reply.exact else 3 if reply.matches else 2)
