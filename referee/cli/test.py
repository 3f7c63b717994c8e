from collections import Counter

import click

from referee.authoring import scenarios
from referee.authoring.scenarios import Status
from referee.cli.common import log_options, say, say_json
from referee.language.loader import FAQ_SUFFIX
from referee.logs.read import LOG_SUFFIXES, find_logs
from referee.logs.resolve import Overrides
from referee.resources import bundled


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, readable=False))
@click.option("--strict", is_flag=True, help="Also fail if a rule or a reading has no scenario.")
@log_options
def command(
    paths: tuple[str, ...],
    strict: bool,
    as_json: bool,
    game: str | None,
    players: list[str],
    overrides: Overrides,
) -> None:
    """Hold scenarios to their results, and list the rules that none exercises.

    A scenario is a log with a 'result', or a question in a .faq file. PATHS are files or folders;
    with none, the bundled ones are run. The exit status is 0 if every one passes, and 1 if not.

    \b
    Example:
      referee test my-scenarios --strict
    """
    coverage, statuses, runs = scenarios.Coverage(), Counter[Status](), []
    roots = paths or [bundled("scenarios"), bundled("rulesets")]
    files = find_logs(roots, (*LOG_SUFFIXES, FAQ_SUFFIX), is_wanted=lambda chat: "result" in chat.keys)
    for run in (run for path in files for run in scenarios.run_file(path, overrides, game, players)):
        if run.outcome:
            coverage.add(run.outcome, run.expected, run.status is Status.PASSED)
        statuses[run.status] += 1
        if as_json:
            runs.append(scenarios.scenario_data(run))
        elif run.status is not Status.PASSED:
            say(scenarios.scenario_lines(run))
    complete = not any(names for covered in coverage.rulesets for names in covered.gaps.values())
    passed = statuses[Status.PASSED] == statuses.total() and (complete or not strict)
    if as_json:
        rulesets = [covered.as_dict() for covered in coverage.rulesets]
        say_json({"passed": passed, "scenarios": runs, "coverage": rulesets})
    else:
        say(scenarios.summary_line(statuses))
        for covered in coverage.rulesets:
            say(scenarios.coverage_lines(covered))
    raise SystemExit(0 if passed else 1)
