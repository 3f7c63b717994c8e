"""Who is to do what, in sentences."""

from referee.engine.owing import Owed, Owing, Pattern
from referee.engine.state import State
from referee.i18n import _
from referee.model.ruleset import RANDOM, SETUP
from referee.notation.write import Writer


def pattern_text(writer: Writer, pattern: Pattern) -> str:
    """The move's notation, with what is settled written in, and without a draw that may be left out."""
    kind, settled = pattern.offer.kind, pattern.settled
    words = {
        slot.name: ""
        if slot.optional and slot.supply is RANDOM
        else writer.value(slot.type, settled[slot.name])
        for slot in kind.slots
        if slot.name in settled
    }
    return writer.notation(kind, words)


def choices_text(writer: Writer, owed: Owed) -> str:
    return _(" and ").join(
        _(" or ").join(_("'{move}'").format(move=pattern_text(writer, pattern)) for pattern in patterns)
        for patterns in owed.choices
    )


def owed_text(writer: Writer, owing: Owing) -> str:
    """Players who owe the same are named together."""
    players: dict[tuple[str, bool], dict[str, None]] = {}
    for owed in owing.owed:
        players.setdefault((choices_text(writer, owed), owed.free), {})[writer.setting.names[owed.seat]] = (
            None
        )
    sentences = []
    for (moves, free), names in players.items():
        owes = _("{players} owes {moves}") if len(names) == 1 else _("{players} owe {moves}")
        wording = _("{players} may still act: {moves}") if free else owes
        sentences.append(wording.format(players=_(", ").join(names), moves=moves))
    return _("; ").join(sentences)


def when_text(writer: Writer, at: Owing | State) -> str:
    phase = at.phase if isinstance(at, Owing) else at.current.name
    if phase == SETUP:
        return _("in set-up")
    return _("in round {round}, phase {phase}").format(round=at.round, phase=writer.name(phase))


def decision_text(writer: Writer, owing: Owing) -> str:
    return _("{when}, {owed}").format(when=when_text(writer, owing), owed=owed_text(writer, owing))
