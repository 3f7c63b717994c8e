"""Who is to do what, in words that never ask for a secret."""

from contextlib import suppress

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.state import State
from referee.errors import Unreadable
from referee.i18n import _
from referee.live.ahead import Live, next_decision, prospects
from referee.model.ruleset import GIVEN, PASS, RANDOM
from referee.model.values import Unseen
from referee.notation.write import Writer
from referee.replay.filling import filling
from referee.words import problems as stops
from referee.words.problems import Stop


def is_legal(state: State, seat: int, offer: Offer) -> bool:
    """Whether there is any legal way to make the move, as far as they can be listed."""
    with suppress(Unseen, Unreadable):
        return bool(judge.legal(state, seat, offer, most=1))
    return True


def may_pass(state: State, seat: int) -> Offer | None:
    return next(
        (o for o in flow.offers(state, seat) if o.kind.name == PASS and is_legal(state, seat, o)), None
    )


def may_skip(state: State, seat: int) -> bool:
    found = filling(state, seat, secrets=False)
    return found is not None and found.why == "optional"


def _pattern(state: State, seat: int, offer: Offer) -> str:
    writer, words = Writer(state.setting), {}
    for slot in offer.kind.slots:
        if slot.filled is GIVEN:
            words[slot.name] = writer.value(slot.type, state.run(slot.source, seat, offer.about))
        elif slot.filled is RANDOM and slot.optional:
            words[slot.name] = ""
        elif offer.kind.secret:
            words[slot.name] = "?"
    return writer.notation(offer.kind, words)


def _choices(state: State, seat: int, offers: list[Offer]) -> str:
    """Each move that was asked for is owed, where the moves of a step are a choice."""
    groups: dict[int, list[str]] = {}
    for offer in [offer for offer in offers if is_legal(state, seat, offer)] or offers:
        groups.setdefault(id(offer.ask), []).append(_("'{move}'").format(move=_pattern(state, seat, offer)))
    return _(" and ").join(_(" or ").join(patterns) for patterns in groups.values())


def _sentences(state: State) -> list[str]:
    players: dict[tuple[str, bool], list[str]] = {}
    for seat in flow.movers(state):
        key = (
            _choices(state, seat, flow.offers(state, seat)),
            bool(may_pass(state, seat) or may_skip(state, seat)),
        )
        players.setdefault(key, []).append(state.setting.names[seat])
    sentences = []
    for (moves, free), names in players.items():
        owes = _("{players} owes {moves}") if len(names) == 1 else _("{players} owe {moves}")
        wording = _("{players} may still act: {moves}") if free else owes
        sentences.append(wording.format(players=_(", ").join(names), moves=moves))
    return sentences


def owed_text(state: State) -> str:
    return _("{when}, {owed}").format(when=stops.when(state), owed=_("; ").join(_sentences(state)))


def owed_lines(live: Live) -> list[str]:
    """The next decision, and what those who are past it can go on with."""
    state = next_decision(live).state
    if state.ended is not None:
        return [_("nothing more need be written: type 'next' to see how the game ends")]
    try:
        flow.settle(state)
        lines = [owed_text(state)]
    except Unseen as unseen:
        message = _("play can't go on from here without {value}")
        return [message.format(value=stops.name_unknown(state, unseen.unknown))]
    movers = flow.movers(state)
    for seat in [] if state.current.in_turn else [seat for seat in state.seats if seat not in movers]:
        if ahead := next((p for p in prospects(live, seat) if p.needed), None):
            moves = _choices(ahead.state, seat, ahead.offers)
            message = _("{player} can go on with {moves}")
            lines.append("  " + message.format(player=state.setting.names[seat], moves=moves))
    if all(may_pass(state, seat) or may_skip(state, seat) for seat in movers):
        lines.append("  " + _("type 'next' to move on without it"))
    return lines


def without_secrets(stop: Stop, replay: Live, table: Live) -> str:
    """A stop's message, with what the recorder says is owed at `table` in place of what the replay said."""
    with suppress(Unseen, Unreadable):
        state, ahead = replay.state, next_decision(table).state
        if flow.due(state) is None and flow.due(ahead) is None and flow.movers(state) and flow.movers(ahead):
            said = _("{when}, {owed}").format(when=stops.when(state), owed=stops.owed_text(state))
            return stop.message.replace(said, owed_text(ahead))
    return stop.message
