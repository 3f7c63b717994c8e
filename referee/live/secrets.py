"""Hides a log's secrets from tables, moves and stories, so that they can be shown to every player."""

from collections.abc import Iterable

from referee.engine.state import Setting, State
from referee.engine.table import Values
from referee.engine.trace import Utterance
from referee.explain.steps import Step
from referee.explain.story import Passage, StoryBuilder
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Ruleset, Slot, Supply
from referee.language.model.terms import Weight
from referee.language.model.values import Fact, identical, mask
from referee.logs.entries import Entry, WrittenMove
from referee.replay.events import Event, Fixed


def is_secret(kind: MoveKind, slot: Slot) -> bool:
    """Whether this slot of the move holds a secret value, which a log may leave out."""
    return (kind.secret and slot.supply is not Supply.GIVEN) or _is_drawn_unseen(slot)


def _is_drawn_unseen(slot: Slot) -> bool:
    return slot.optional and slot.supply is Supply.RANDOM


def public_values(kind: MoveKind, values: Values, made: bool = True) -> Values:
    """A move's values with the secret ones masked. If it isn't `made` yet, those it reveals are too."""
    unshown = None if made else Supply.REVEALED
    return tuple(
        mask(value, slot.type) if is_secret(kind, slot) or slot.supply is unshown else value
        for slot, value in zip(kind.slots, values, strict=True)
    )


def public_table(state: State) -> State:
    """A copy of the table, with every field masked that is hidden from at least one player."""
    table = state.copy()
    for seat, field, holder in table.fields():
        if field.visible_if and not all(
            state.run_or(False, field.visible_if, seat, viewer) for viewer in state.seats
        ):
            holder[field.index] = mask(holder[field.index], field.type)
    return table


def has_secrets(entries: Iterable[Entry]) -> bool:
    """Whether any entry is a move with its secret written in."""
    parses = (entry.parses[0] for entry in entries if isinstance(entry, WrittenMove))
    return any(not identical(public_values(kind, values), values) for kind, values in parses)


def reveal_phase(ruleset: Ruleset) -> int | None:
    """The index of a round's first phase in which secrets are shown."""
    reveals = {
        name for name, kind in ruleset.moves.items() if any(s.supply is Supply.REVEALED for s in kind.slots)
    }
    return next((at for at, phase in enumerate(ruleset.phases) if phase.offers & reveals), None)


class PublicStoryBuilder(StoryBuilder):
    """Builds a story with no secret move in it.

    Before a round's reveal, it names a secret thing only if the move itself named it.
    Given a `seat`, it leaves out what happens automatically to other players, unless that is news.
    """

    def __init__(self, setting: Setting, seat: int | None = None) -> None:
        super().__init__(setting)
        self._seat = seat
        ruleset = self.ruleset
        self._secret_types = {
            field.type.core.name for field in ruleset.fields.values() if field.visible_if and not field.noted
        }
        self._before_reveal = {phase.name for phase in ruleset.phases[: reveal_phase(ruleset) or 0]}

    def tell(
        self, events: Iterable[Event], least: Weight = Weight.DETAIL, paths: bool = False
    ) -> list[Passage]:
        return super().tell((e for e in events if not (e.move and e.move.kind.secret)), least, paths)

    def describe_entry(self, event: Event) -> tuple[Weight, str] | None:
        """Describes an entry. For a `fix` it gives the new values, not how they differ from the old."""
        if not isinstance(event, Fixed):
            return super().describe_entry(event)
        fields, changes = self.ruleset.fields, []
        for seat, name, _key, type_, seen, replayed, *_rest in event.differences:
            if name == "to-move":
                skipped = join_words([self.speaker.setting.names[one] for one in replayed if one not in seen])
                changes += [_("{player}'s move is left out").format(player=skipped)] if skipped else []
            elif name in fields and not fields[name].visible_if:
                what = self.speaker.possessive(seat, self.speaker.name_as_words(name))
                changes.append(_("{what}: {value}").format(what=what, value=self.speaker.value(type_, seen)))
        if not changes:
            return Weight.PLAIN, _("Play goes on from the real table.")
        message = _("play goes on from the real table ({changes})")
        return Weight.PLAIN, message.format(changes=_("; ").join(changes))

    def includes(self, step: Step) -> bool:
        own = self._seat is None or step.firing.seat in (self._seat, None)
        return (
            own or bool(step.event.move) or any(one.weight is Weight.NEWS for one in step.firing.utterances)
        )

    def censor(self, event: Event, saying: Utterance) -> Utterance:
        """Hides secret things before a round's reveal, and in a move that draws one unseen."""
        slots = list(zip(event.move.kind.slots, event.move.values, strict=True)) if event.move else []
        named = [value for slot, value in slots if not _is_drawn_unseen(slot)]
        if event.phase not in self._before_reveal and len(named) == len(slots):
            return saying

        def hide(fact: Fact) -> Fact:
            is_public = fact.type.core.name not in self._secret_types
            if is_public or any(identical(fact.value, value) for value in named):
                return fact
            return fact._replace(value=mask(fact.value, fact.type))

        return saying._replace(message=saying.message._replace(facts=tuple(map(hide, saying.message.facts))))
