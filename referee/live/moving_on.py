"""Going past moves that aren't made: a chance that nobody takes, or a move that nobody remembers."""

from contextlib import suppress
from random import Random

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.state import State
from referee.errors import RefereeError, Unreadable
from referee.i18n import _
from referee.language.model.ruleset import REVEALED
from referee.language.model.values import Unseen
from referee.live import prompts
from referee.live.ahead import next_decision
from referee.live.draft import Draft
from referee.live.log_version import LogVersion
from referee.logs.notation.write import Writer


def move_on(draft: Draft, edition: LogVersion) -> None:
    """Drafts the passes of all who may still act, or else the next round. At the game's end, nothing."""
    state = next_decision(edition.fed)
    movers = [] if flow.due(state) else flow.movers(state)
    for seat in movers:
        if offer := prompts.may_pass(state, seat):
            draft.move(seat, Writer(state.setting).move(offer.kind, ()))
    if not draft.entries and not edition.outcome().finished:
        if not movers or not all(prompts.may_skip(state, seat) for seat in movers):
            raise RefereeError(_("nobody can pass here: {owed}").format(owed=prompts.owed_lines(edition.fed)[0]))
        draft.add("round", str(state.round + 1))


def can_skip(state: State, seat: int) -> bool:
    """Only a move whose effects can all be seen, so that the table can be put right by hand."""
    offers = [] if flow.due(state) or state.owed else flow.offers(state, seat)
    with suppress(Unseen, Unreadable):
        return bool(offers) and all(_is_in_sight(state, seat, offer) for offer in offers)
    return False


def _is_in_sight(state: State, seat: int, offer: Offer) -> bool:
    def unseen(table: State) -> str:
        return repr([holder[field.index] for _seat, field, holder in table.fields() if field.seen])

    if any(slot.supply is REVEALED or slot.deck for slot in offer.kind.slots):
        return False
    if not any(field.seen for field in state.setting.ruleset.fields.values()):
        return True
    if not (legal := judge.legal(state, seat, offer, most=1)):
        return True
    flow.apply(after := state.copy(), seat, offer, judge.draw(state, seat, offer, legal[0], Random(0)))
    return unseen(after) == unseen(state)


def skip(draft: Draft, seat: int) -> None:
    """Drafts a `fix` that takes a player through the phase with no move."""
    state, names = next_decision(draft.live), draft.setting.names
    if not can_skip(state, seat):
        raise RefereeError(_("{player} has no move here that can be left out").format(player=names[seat]))
    if state.round > draft.live.begun_round:
        draft.add("round", str(state.round))
    others = [names[other] for other in state.to_move if other != seat]
    draft.fix_now({"phase": state.phase_name, "to-move": others})
