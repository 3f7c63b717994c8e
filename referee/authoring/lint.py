"""`lint`: a ruleset's mistakes, what is unused or ambiguous in it, and what fails in random play."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from referee.authoring.playtest import Finding, Level, LintReport, playtest
from referee.engine.forms import sample_moves
from referee.engine.machine import Machine
from referee.engine.state import Setting, player_names
from referee.errors import Mistake, Place, RefereeError, RulesetError, Unreadable, mistakes_in
from referee.explain.ask import ask
from referee.explain.words.problems import mistake_lines
from referee.i18n import ENGLISH, LANGUAGES, _, ngettext
from referee.language.checker.warnings import find_unreachable, moves_open_together
from referee.language.loader import TELLING_SUFFIX, is_path, ruleset_of, unread_translations
from referee.language.model import lines as ln
from referee.language.model.blame import move_to_own_file, move_to_own_files
from referee.logs.faq import load_faq
from referee.logs.notation.read import get_reader
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine

_SCREEN_LINES = 40


def lint(name: str) -> LintReport:
    """Checks a bundled ruleset or a file. Only one that loads gets warnings and random games."""
    name = ruleset_of(name)
    try:
        machine = load_machine([name])
    except Unreadable as error:
        return LintReport([Finding(Level.ERROR, mistake) for mistake in mistakes_in(error)])
    findings = static_findings(machine)
    played = playtest(machine, os.path.abspath(name) if is_path(name.strip()) else machine.ruleset.name)
    own_lines = machine.ruleset.own_lines
    findings += [one._replace(mistake=move_to_own_file(one.mistake, own_lines)) for one in played.findings]
    return played._replace(findings=findings)


def static_findings(machine: Machine) -> list[Finding]:
    """The warnings and errors that can be found without playing."""
    findings = [Finding(Level.WARNING, mistake) for mistake in static_warnings(machine)]
    if not (machine.ruleset.endings or machine.ruleset.exits):
        message = _("this game never ends: no rule has the line 'end the game'")
        findings.append(Finding(Level.ERROR, Mistake(message, machine.ruleset.tree.headers[-1].place)))
    return findings


def static_warnings(machine: Machine) -> list[Mistake]:
    """The warnings that can be found without playing."""
    ruleset = machine.ruleset
    dead = find_unreachable(ruleset.tree)
    unused = [mistake for mistake in ruleset.warnings if all(mistake.place != other.place for other in dead)]
    warnings = []
    for message, place, other in (*unused, *dead):
        if place is None or ruleset_of(place.file) == ruleset.files[-1]:
            warnings.append(Mistake(message, place, other))
        elif other and ruleset_of(other.file) == ruleset.files[-1]:
            # Something unused in a variant's base is reported only if the variant's own rule is the cause.
            warnings.append(Mistake(message, other, place))
    warnings += move_to_own_files(ruleset.pitfalls, ruleset.own_lines)
    with suppress(RulesetError):  # An option that can't be worked out: the random games report it.
        warnings += _ambiguous_notations(machine)
    warnings += _failing_examples(machine)
    warnings += _misnamed_files(Path(ruleset.files[-1]))
    return sorted(warnings, key=lambda mistake: mistake.place or ())


def _misnamed_files(path: Path) -> Iterator[Mistake]:
    message = _("this translation isn't read; there is one for each language, with a name like {name}")
    for file in unread_translations(path):
        yield Mistake(message.format(name=f"{path.stem}.{LANGUAGES[-1]}.po"), Place(str(file), 1))
    telling = path.with_suffix(TELLING_SUFFIX)
    for file in () if telling.exists() else path.parent.glob(f"{glob.escape(path.stem)}.*[Tt]ell*"):
        message = _("this telling file isn't read; its name must be {name}")
        yield Mistake(message.format(name=telling.name), Place(str(file), 1))


def _failing_examples(machine: Machine) -> Iterator[Mistake]:
    """Finds the file's own example questions that `ask` can't answer, and a FAQ that can't be read."""
    tree = machine.ruleset.tree
    try:
        load_faq(machine.ruleset)
    except Unreadable as error:
        yield Mistake(error.message, error.place)
    for question in (line for line in tree.declarations(ln.QuestionLine) if line not in tree.muted):
        for example in question.under(ln.ExampleLine):
            if ruleset_of(example.place.file) != machine.ruleset.files[-1]:
                continue
            try:
                ask(machine, example.asked, Overrides())
            except RefereeError as error:
                message = _("this example can't be answered: {cause}")
                yield Mistake(message.format(cause=error.message), example.place)


def _ambiguous_notations(machine: Machine) -> Iterator[Mistake]:
    """Finds ambiguous notations, by writing each move with sample values and parsing it back."""
    setting = Setting(machine, player_names(machine.ruleset.players[1]))
    writer, reader, seen = Writer(setting, ENGLISH), get_reader(setting), set[frozenset[str]]()
    # Finding these is slow, and most rulesets have no text that fits two moves.
    groups = cache(lambda: list(moves_open_together(machine.ruleset.tree)))
    for kind in reversed(machine.ruleset.moves.values()):
        forms = sample_moves(setting, kind) if kind.place else ()
        for text in dict.fromkeys(writer.move(kind, values) for values in forms):
            try:
                parses = reader.move(text)
            except Unreadable as error:
                message = _("a log can't hold the move '{name}' as it is written: {cause}")
                yield Mistake(message.format(name=kind.name, cause=error.message), kind.place)
                break
            for other in (other for other, _values in parses if other.name != kind.name):
                if (pair := frozenset((kind.name, other.name))) not in seen and any(
                    map(pair.issubset, groups())
                ):
                    message = _(
                        "the moves '{name}' and '{other}' can be open at once, and '{text}' could be either; "
                        "give each a word of its own"
                    ).format(name=kind.name, other=other.name, text=text)
                    yield Mistake(message, kind.place, other.place)
                seen.add(pair)


def lint_lines(name: str, report: LintReport) -> Iterator[str]:
    """What `lint` prints for one ruleset."""
    for level, mistake, log, command in report.findings:
        lines = list(mistake_lines(mistake, _("error") if level is Level.ERROR else _("warning")))
        yield from lines
        if log:
            yield "  " + _("This log leads to it; save it for 'referee {command}':").format(command=command)
            yield from (f"    {line}" for line in log.splitlines())
            if log.count("\n") > _SCREEN_LINES:
                yield "  " + _("That was the log for this: {mistake}").format(mistake=lines[0])
    errors, warnings = report.count_of(Level.ERROR), report.count_of(Level.WARNING)
    parts = [ngettext("1 error", "{count} errors", errors).format(count=errors) if errors else _("no errors")]
    if warnings:
        parts.append(ngettext("1 warning", "{count} warnings", warnings).format(count=warnings))
    if report.games:
        played = _("{finished} of {games} random games played to the end")
        parts.append(played.format(finished=report.finished, games=report.games))
        if report.finished < report.games and not report.findings:
            parts.append(_("the rest were stopped for their length"))
    yield f"{name}: " + _("; ").join(parts)
