import click

from referee.cli.common import complete_ruleset, json_option, override_options, say, say_json
from referee.errors import Undetermined, Unreadable
from referee.explain.ask import answer_data, answer_lines, ask, example_lines, examples_data
from referee.i18n import _
from referee.logs.notation.write import game_title
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine


@click.command()
@click.argument("ruleset", shell_complete=complete_ruleset)
@click.argument("words", nargs=-1)
@json_option
@override_options
def command(ruleset: str, words: tuple[str, ...], as_json: bool, overrides: Overrides) -> None:
    """Answer a question of one line, with no log.

    With no WORDS, it lists the questions that the game can answer. The exit status is 0 with an
    answer, 2 if the question can't be read, and 3 if it leaves out something that matters.

    \b
    Example:
      referee ask my-game.rules
    """
    try:
        machine = load_machine([ruleset], variants=overrides.rules)
        rules, typed = machine.ruleset, " ".join(words).strip()
        if not rules.questions:
            message = _("{game} has no questions; 'referee explain' tells what happens in a log")
            raise Unreadable(message.format(game=game_title(rules)))
        if not typed:
            if as_json:
                say_json({"game": rules.name, "questions": examples_data(rules)})
            else:
                say(example_lines(rules, f"referee ask {ruleset}"))
            return
        question, found = ask(machine, typed, overrides)
    except (Unreadable, Undetermined) as error:
        if not as_json:
            raise
        problem = {"line": None, "rule": None, "message": error.message}
        say_json({"game": ruleset, "question": None, "answer": None, "problem": problem})
        raise SystemExit(3 if isinstance(error, Undetermined) else 2) from None
    if as_json:
        say_json({"game": rules.name, "question": question.name, "problem": None, **answer_data(found)})
    else:
        say(answer_lines(found))
