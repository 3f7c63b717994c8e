"""Who is to do what, and when, in sentences."""

from collections.abc import Sequence
from itertools import chain

from referee.engine.flow import Awaited, OpenMove, Owed, describe_offer
from referee.engine.state import State
from referee.engine.table import Offer
from referee.explain.words.speaker import Speaker, join_words
from referee.i18n import _, ngettext
from referee.language.model.ruleset import Supply
from referee.language.model.terms import OVER, PASS
from referee.logs.notation.write import Writer
from referee.replay.events import Event


def pattern_text(writer: Writer, pattern: OpenMove) -> str:
    """The move's notation, with its settled values filled in and any optional random draw omitted."""
    kind, settled = pattern.offer.kind, pattern.given
    slots = [slot for slot in kind.slots if slot.name in settled]
    draws = {slot.name: "" for slot in slots if slot.optional and slot.supply is Supply.RANDOM}
    words = {slot.name: writer.value(slot.type, settled[slot.name]) for slot in slots}
    return writer.notation(kind, words | draws)


def task_text(writer: Writer, owed: Owed, notation: bool = False) -> str:
    """Describes what a player is to do. With `notation`, it also shows how to write each move."""
    speaker = Speaker(writer.setting)

    def task(pattern: OpenMove) -> str:
        written = pattern_text(writer, pattern)
        if pattern.spoken is None:
            text = _("pass") if pattern.offer.kind.name == PASS else _("make the move “{move}”")
            return text.format(move=written)
        spoken = speaker.say(pattern.spoken)
        return _("{member} ({facts})").format(member=spoken, facts=written) if notation else spoken

    def choices(patterns: list[OpenMove]) -> str:
        real = [one for one in patterns if one.offer.kind.name != PASS] if _may_pass(owed) else patterns
        return join_words([task(pattern) for pattern in real or patterns], choice=True)

    return join_words([choices(patterns) for patterns in owed.choices])


def _may_pass(owed: Owed) -> bool:
    """Whether the player may do nothing. A pass that has rules of its own is a move like any other."""
    kinds = [pattern.offer.kind for patterns in owed.choices for pattern in patterns]
    can_skip = owed.optional or any(kind.name == PASS and not kind.check for kind in kinds)
    return can_skip and any(kind.name != PASS for kind in kinds)


def owed_text(writer: Writer, awaited: Awaited, notation: bool = False) -> str:
    """What every player is to do. Those who owe the same are named together."""
    players: dict[tuple[str, bool], dict[str, None]] = {}
    for owed in awaited.owed:
        key = task_text(writer, owed, notation), _may_pass(owed)
        for_the_table = any(pattern.offer.kind.for_the_table for pattern in chain(*owed.choices))
        name = _("somebody") if for_the_table else writer.setting.names[owed.seat]
        players.setdefault(key, {})[name] = None
    sentences = []
    for (task, free), names in players.items():
        must = ngettext("{players} is to {task}", "{players} are each to {task}", len(names))
        form = _("{players} may {task}") if free else must
        sentences.append(form.format(players=join_words(list(names)), task=task))
    return _("; ").join(sentences)


def question_text(state: State, seat: int, offer: Offer) -> str:
    """The ruleset's own question for a move, or else what the player is to do."""
    speaker = Speaker(state.setting)
    if asked := state.first_saying(offer.kind.asked, seat, offer.about):
        return speaker.as_sentence(speaker.say(asked))
    owed = Owed(seat, [[describe_offer(state, seat, offer)]])
    return speaker.as_sentence(owed_text(speaker, Awaited(state.round, state.phase_name, [owed])))


def phase_and_round_text(writer: Writer, at: Awaited | State | Event) -> str:
    """Such as "in the march phase of round 2"."""
    return phases_text(writer, at.round, [at.current_phase.name if isinstance(at, State) else at.phase])


def phases_text(writer: Writer, round_: int, phases: Sequence[str]) -> str:
    """Such as "in the trap or march phase of round 2"."""
    if writer.ruleset.is_set_up(phases[0]):
        return _("in set-up")
    if phases[0] == OVER or len(writer.ruleset.phases) == 1:
        return _("in round {round}").format(round=round_)
    names = join_words([writer.name(phase) for phase in phases], choice=True)
    return _("in the {phase} phase of round {round}").format(round=round_, phase=names)


def decision_text(writer: Writer, awaited: Awaited, notation: bool = False) -> str:
    """Such as "in round 2, Ann is to play a card"."""
    when = phase_and_round_text(writer, awaited)
    return _("{when}, {owed}").format(when=when, owed=owed_text(writer, awaited, notation))


def next_text(writer: Writer, awaited: Awaited) -> str:
    when = phase_and_round_text(writer, awaited)
    return _("Next, {when}: {owed}.").format(when=when, owed=owed_text(writer, awaited))


def round_text(round_: int) -> str:
    """Such as "round 2" or "set-up"."""
    return _("round {round}").format(round=round_) if round_ else _("set-up")


def moment_text(writer: Writer, round_: int, phase: str | None) -> str:
    """Such as "round 2, phase march"."""
    if phase is None or not round_:
        return round_text(round_)
    return _("round {round}, phase {phase}").format(round=round_, phase=writer.name(phase))
