"""Going past moves that aren't made: a chance that nobody takes, or a move that nobody remembers."""

from referee.engine import flow
from referee.engine.state import State
from referee.errors import RefereeError
from referee.i18n import _
from referee.live import owed
from referee.live.ahead import next_decision
from referee.live.draft import Draft
from referee.live.sheet import Sheet
from referee.model.ruleset import REVEALED
from referee.notation.write import Writer


def move_on(draft: Draft, sheet: Sheet) -> None:
    """Drafts the passes of all who may still act, or else the next round. At the game's end, nothing."""
    state = next_decision(sheet.fed)
    movers = [] if flow.due(state) else flow.movers(state)
    for seat in movers:
        if offer := owed.may_pass(state, seat):
            draft.move(seat, Writer(state.setting).move(offer.kind, ()))
    if not draft.entries and not sheet.outcome().finished:
        if not movers or not all(owed.may_skip(state, seat) for seat in movers):
            raise RefereeError(_("nobody can pass here: {owed}").format(owed=owed.owed_lines(sheet.fed)[0]))
        draft.add("round", str(state.round + 1))


def can_skip(state: State, seat: int) -> bool:
    """Play can't go on without a reveal, or without the answer to a rule that has asked for one."""
    offers = [] if flow.due(state) or state.owed else flow.offers(state, seat)
    return bool(offers) and not any(slot.supply is REVEALED for one in offers for slot in one.kind.slots)


def skip(draft: Draft, seat: int) -> None:
    """Drafts a `fix` that takes a player through the phase with no move."""
    state, names = next_decision(draft.live), draft.setting.names
    if not can_skip(state, seat):
        raise RefereeError(_("{player} has no move here that can be left out").format(player=names[seat]))
    if state.round > draft.live.begun_round:
        draft.add("round", str(state.round))
    others = [names[other] for other in state.to_move if other != seat]
    draft.fix_now({"phase": state.phase_name, "to-move": others})
