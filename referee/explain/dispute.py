"""Which rulings a game hangs on: the log replayed under every other reading, one ruling at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from referee.explain.parting import Parting, parting
from referee.explain.story.builder import Passage, StoryBuilder
from referee.language.model.ruleset import Weight
from referee.logs.position import sorted_position
from referee.logs.script import Script
from referee.replay.events import Fouled
from referee.replay.outcome import Outcome, play
from referee.replay.tracing import of_round


@dataclass
class Reading:
    """The log under one reading. `changes` says which of verdict, winners, scores and position differ."""

    ruling: str
    name: str
    outcome: Outcome
    played: Outcome
    changes: list[str]

    @property
    def in_force(self) -> bool:
        return self.outcome is self.played

    @property
    def winners(self) -> list[str]:
        """Nobody is named where the log can't be followed to its end."""
        names = self.outcome.script.setting.names
        return [] if self.outcome.problem else [names[seat] for seat in self.outcome.result.winners]

    @property
    def changes_result(self) -> bool:
        """Scores are no result until the game is over."""
        over = self.outcome.finished or self.played.finished
        return bool({"verdict", "winners", *(["scores"] if over else [])} & set(self.changes))

    @cached_property
    def stories(self) -> tuple[list[Passage], list[Passage]]:
        """What happens only as played, and only under this reading, in the round where they part."""
        if not (parted := self.parting):
            return [], []
        one, other = (
            StoryBuilder(script.setting).tell(
                (
                    event
                    for event in of_round(script, parted.round)
                    if event.round == parted.round and not isinstance(event, Fouled)
                ),
                Weight.PLAIN,
                paths=True,
            )
            for script in (self.played.script, self.outcome.script)
        )
        return _only(one, other), _only(other, one)

    @cached_property
    def parting(self) -> Parting | None:
        """Where play first goes another way, even if it ends the same. Finding it takes two more replays."""
        found = None if self.in_force else parting(self.played.script, self.outcome.script, self.ruling)
        if found and found.line:
            # A line that had run ahead can fail by a step that a later line set off.
            lines = [
                one.problem.line for one in (self.played, self.outcome) if one.problem and one.problem.line
            ]
            return found._replace(line=min([found.line, *lines]))
        return found


@dataclass
class Dispute:
    """`outcome` is the log under its own rulings, and `readings` has every reading of every ruling."""

    outcome: Outcome
    readings: dict[str, list[Reading]]

    @property
    def depends_on(self) -> list[str]:
        return [name for name, readings in self.readings.items() if any(one.changes for one in readings)]


def _only(story: list[Passage], other: list[Passage]) -> list[Passage]:
    texts = {passage.text for passage in other}
    return [passage for passage in story if passage.text not in texts]


def dispute(script: Script, played: Outcome | None = None) -> Dispute:
    """`played` is the log's outcome, where that is at hand."""
    played = played or play(script)
    ending, found = _ending(played), Dispute(played, {})
    for name, ruling in script.setting.ruleset.rulings.items():
        found.readings[name] = []
        for reading in ruling.readings:
            outcome = (
                played if script.setting.rulings[name] == reading else play(script.under({name: reading}))
            )
            other = ending if outcome is played else _ending(outcome)
            changes = [key for key in ending if other[key] != ending[key]]
            found.readings[name].append(Reading(name, reading, outcome, played, changes))
    return found


def _ending(outcome: Outcome) -> dict[str, Any]:
    return {
        "verdict": (outcome.verdict, outcome.problem.line if outcome.problem else None),
        "winners": outcome.result.winners,
        "scores": [score.total if score else None for score in outcome.scores],
        "position": sorted_position(outcome.state) if outcome.begun else None,
    }
