"""Which rules and readings of a ruleset its scenarios exercise."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from referee.authoring.casebook import Case, Grade, compare
from referee.explain.report import report
from referee.language.loader import locate
from referee.language.model.ruleset import Topic
from referee.replay.events import Moved
from referee.replay.outcome import Outcome, play

Reading = tuple[str, str]


@dataclass
class Covered:
    """What one file declares, and what the scenarios did with it. `rules` says which can be broken."""

    name: str
    named: bool = False
    rules: dict[str, bool] = field(default_factory=dict)
    readings: dict[Reading, None] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)
    used: set[Reading] = field(default_factory=set)

    @property
    def never_applied(self) -> list[str]:
        return [rule for rule in self.rules if rule not in self.fired | self.broken]

    @property
    def never_broken(self) -> list[str]:
        return [
            rule for rule, can_break in self.rules.items() if can_break and rule in self.fired - self.broken
        ]

    @property
    def never_used(self) -> list[str]:
        return [
            f"{ruling}={reading}" for ruling, reading in self.readings if (ruling, reading) not in self.used
        ]

    @property
    def complete(self) -> bool:
        return not (self.never_applied or self.never_broken or self.never_used)


class Coverage:
    """A rule belongs to the file that declares it, so a variant's scenario also counts for its base."""

    def __init__(self) -> None:
        self._files: dict[str, Covered] = {}

    @property
    def rulesets(self) -> list[Covered]:
        """Those that some scenario names as its game, and that declare anything to cover."""
        return [one for one in self._files.values() if one.named and (one.rules or one.readings)]

    def add(self, case: Case) -> None:
        """The case must have been run with Recording.TRACE. Only one that passed vouches for any rule."""
        if (outcome := case.outcome) is None:
            return
        log, ruleset = outcome.script.log, outcome.script.setting.ruleset
        files = {file: self._file(file) for file in ruleset.sources}
        for game in log.games:
            self._file(str(locate(game.strip(), log.folder))).named = True
        rules = {name: files[rule.place.file] for name, rule in ruleset.rules.items()}
        rulings = {one.name: files[one.place.file] for one in ruleset.rulings.values()}
        for name, covered in rules.items():
            covered.rules[name] = covered.rules.get(name, False) or ruleset.rules[name].can_break
        for name, covered in rulings.items():
            covered.readings |= dict.fromkeys((name, reading) for reading in ruleset.rulings[name].readings)
        if case.status is not Grade.PASSED:
            return
        firings = [firing for event in outcome.replay.history for firing in event.firings]
        for name in {firing.rule for firing in firings if firing.fits} | _cited(outcome):
            # A rule that has lost its logic fits, and proves nothing.
            rules[name].fired |= set() if ruleset.rules[name].emptied else {name}
        if outcome.problem and outcome.problem.rule:
            rules[outcome.problem.rule].broken.add(outcome.problem.rule)
        for name, covered in rulings.items():
            reading = (name, outcome.script.setting.rulings[name])
            if reading not in covered.used and _hangs_on(case, outcome, name):
                covered.used.add(reading)

    def _file(self, file: str) -> Covered:
        return self._files.setdefault(os.path.realpath(file), Covered(Path(file).stem))


def _cited(outcome: Outcome) -> set[str]:
    """Rules that leave no firing: those that call for a move, pass a position or pick the winner."""
    rules = {event.rule for event in outcome.replay.history if isinstance(event, Moved) and event.rule}
    ruleset = outcome.script.setting.ruleset
    if outcome.script.position and outcome.begun:
        rules |= {name for name, rule in ruleset.rules.items() if rule.home.topic is Topic.POSITIONS}
    if outcome.result.winners and (winning := ruleset.winning):
        rules.add(winning.rule)
    return rules


def _hangs_on(case: Case, outcome: Outcome, ruling: str) -> bool:
    """Whether the scenario would fail under another reading. Merely running under one proves nothing."""
    setting = outcome.script.setting
    others = [
        reading for reading in setting.ruleset.rulings[ruling].readings if reading != setting.rulings[ruling]
    ]
    return not others or any(
        compare(case.result, report(play(outcome.script.under({ruling: other})))) for other in others
    )
