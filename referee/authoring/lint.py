"""All that is wrong with a ruleset: its mistakes, what is idle or ambiguous in it, and what fails in play."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from referee.authoring.playtest import Finding, Level, playtest
from referee.engine.forms import sample_moves
from referee.engine.machine import Machine
from referee.engine.state import Setting, player_names
from referee.errors import Mistake, Place, RefereeError, RulesetError, Unreadable, mistakes_in
from referee.explain.ask import ask
from referee.explain.words.problems import mistake_lines
from referee.i18n import ENGLISH, LANGUAGES, _
from referee.language.checker.warnings import open_together, unreachable
from referee.language.loader import is_path, unread_translations
from referee.language.model import lines as ln
from referee.language.model.blame import in_own_file, in_own_files
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.read import reader
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine


class Linted(NamedTuple):
    """`games` counts the random games that were played, and `finished` those that came to an end."""

    findings: list[Finding]
    games: int = 0
    finished: int = 0

    def count_of(self, level: Level) -> int:
        return sum(finding.level == level for finding in self.findings)


def lint(name: str) -> Linted:
    """`name` is a bundled ruleset or a path. Only one that loads gets warnings and random games."""
    try:
        machine = load_machine([name])
    except Unreadable as error:
        return Linted([Finding(Level.ERROR, mistake) for mistake in mistakes_in(error)])
    findings = static_findings(machine)
    played = playtest(machine, os.path.abspath(name) if is_path(name.strip()) else machine.ruleset.name)
    own_lines = machine.ruleset.own_lines
    findings += [one._replace(mistake=in_own_file(one.mistake, own_lines)) for one in played.findings]
    return Linted(findings, played.games, played.finished)


def static_findings(machine: Machine) -> list[Finding]:
    ruleset, findings = machine.ruleset, [Finding(Level.WARNING, mistake) for mistake in warnings_of(machine)]
    if not ruleset.endings:
        message = _("this game never ends: no rule has the line 'end the game'")
        findings.append(Finding(Level.ERROR, Mistake(message, ruleset.tree.headers[-1].place)))
    return findings


def warnings_of(machine: Machine) -> list[Mistake]:
    """All that can be found without playing."""
    ruleset = machine.ruleset
    dead = unreachable(ruleset.tree)
    unused = [mistake for mistake in ruleset.warnings if all(mistake.place != other.place for other in dead)]
    warnings = [*_own(ruleset, [*unused, *dead]), *in_own_files(ruleset.pitfalls, ruleset.own_lines)]
    if ruleset.retired:
        message = _(
            "this leans on {game} as an earlier release had it, so it is played with that release's names, "
            "and its hidden values are checked less exactly; 'referee rules {game}' shows today's"
        )
        warnings.append(Mistake(message.format(game=Path(ruleset.files[0]).stem), ruleset.retired))
    with suppress(RulesetError):  # An option that can't be worked out: the random games report it.
        warnings += _shared_notations(machine)
    warnings += _unanswered(machine)
    warnings += _unread_catalogues(Path(ruleset.files[-1]))
    return sorted(warnings, key=lambda mistake: mistake.place or ())


def _unread_catalogues(path: Path) -> Iterator[Mistake]:
    message = _("this translation isn't read; there is one for each language, with a name like {name}")
    for file in unread_translations(path):
        yield Mistake(message.format(name=f"{path.stem}.{LANGUAGES[-1]}.po"), Place(str(file), 1))


def _unanswered(machine: Machine) -> Iterator[Mistake]:
    """`ask` recommends a question's examples, so each of the file's own must work."""
    tree = machine.ruleset.tree
    for question in (line for line in tree.declarations(ln.QuestionLine) if line not in tree.muted):
        for example in question.under(ln.ExampleLine):
            if example.place.file != machine.ruleset.files[-1]:
                continue
            try:
                ask(machine, example.asked, Overrides())
            except RefereeError as error:
                message = _("this example can't be answered: {cause}")
                yield Mistake(message.format(cause=error.message), example.place)


def _own(ruleset: Ruleset, mistakes: list[Mistake]) -> Iterator[Mistake]:
    """What a variant leaves idle in its base is no mistake, unless one of its own rules is in the way."""
    own = ruleset.files[-1]
    for message, place, other in mistakes:
        if place is None or place.file == own:
            yield Mistake(message, place, other)
        elif other and other.file == own:
            yield Mistake(message, other, place)


def _shared_notations(machine: Machine) -> Iterator[Mistake]:
    """Writes each move in several ways, and asks the reader of logs what else each text could be."""
    setting = Setting(machine, player_names(machine.ruleset.players[1]))
    moves, groups = machine.ruleset.moves, list(open_together(machine.ruleset.tree))
    told: set[frozenset[str]] = set()
    for kind in reversed(moves.values()):
        rivals = {name for group in groups if kind.name in group for name in group} - {kind.name}
        for values in sample_moves(setting, kind) if kind.place else ():
            text = Writer(setting, ENGLISH).move(kind, values)
            try:
                parses = reader(setting).move(text)
            except Unreadable as error:
                message = _("a log can't hold the move '{name}' as it is written: {cause}")
                yield Mistake(message.format(name=kind.name, cause=error.message), kind.place)
                break
            for other, _values in parses:
                if other.name in rivals and (pair := frozenset((kind.name, other.name))) not in told:
                    told.add(pair)
                    message = _(
                        "the moves '{name}' and '{other}' can be open at once, and '{text}' could be either; "
                        "give each a word of its own"
                    )
                    yield Mistake(
                        message.format(name=kind.name, other=other.name, text=text), kind.place, other.place
                    )


_A_SCREEN = 40


def lint_lines(name: str, linted: Linted) -> Iterator[str]:
    for level, mistake, log in linted.findings:
        told = list(mistake_lines(mistake, _("error") if level is Level.ERROR else _("warning")))
        yield from told
        if log:
            yield "  " + _("This log leads to it; save it for 'referee check' or 'referee show':")
            yield from (f"    {line}" for line in log.splitlines())
            if log.count("\n") > _A_SCREEN:
                yield "  " + _("That was the log for this: {mistake}").format(mistake=told[0])
    errors, warnings = linted.count_of(Level.ERROR), linted.count_of(Level.WARNING)
    parts = [
        _("no errors")
        if not errors
        else _("1 error")
        if errors == 1
        else _("{count} errors").format(count=errors)
    ]
    if warnings:
        parts.append(_("1 warning") if warnings == 1 else _("{count} warnings").format(count=warnings))
    if linted.games:
        played = _("{finished} of {games} random games played to the end")
        parts.append(played.format(finished=linted.finished, games=linted.games))
        if linted.finished < linted.games and not linted.findings:
            parts.append(_("the rest were stopped for their length"))
    yield f"{name}: " + _("; ").join(parts)
