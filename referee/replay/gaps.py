"""The gaps in a log: which moves it may go past unwritten, and which lines are taken at their word."""

from referee.engine import flow, gaps, judge, sources
from referee.engine.state import State
from referee.engine.table import MoveData, Offer, PossibleMove
from referee.language.model.ruleset import Supply
from referee.language.model.runtime import MISSING
from referee.language.model.values import Unknown, Unseen, forgotten, is_forgotten
from referee.logs.entries import WrittenMove
from referee.replay.events import LeftOutAs, LeftOutMove
from referee.replay.problems import is_reveal

# How many of an implied move's forms are looked through for two that are sure to be legal.
_FORMS_TRIED = 50

# ---- Moves that weren't written


def is_draw(state: State, seat: int) -> bool:
    """Whether chance alone gives the values of the player's next move, in a phase that all play at once."""
    if state.current_phase.in_turn or len(offers := flow.offers(state, seat)) != 1:
        return False
    supplies = {slot.supply for slot in offers[0].kind.slots}
    return supplies - {Supply.GIVEN} == {Supply.RANDOM}


def may_be_left_out(state: State, seat: int) -> bool:
    """Whether the player's next move needs no line, for all that can be told past a gap."""
    if not state.doubts:
        return False
    offers = flow.offers(state, seat)
    return _may_be_skipped(state, seat) or any(_may_be_implied(state, seat, offer) for offer in offers)


def _may_be_skipped(state: State, seat: int) -> bool:
    """Whether it can't be told if the player had to make their next move at all."""
    if not state.doubts:
        return False
    steps = (offer.step for offer in flow.offers(state, seat) if offer.step)
    is_open = any(step.optional and state.run_or(MISSING, step.optional, seat) is MISSING for step in steps)
    return is_open or seat in state.doubts.may_have_left


def _may_be_implied(state: State, seat: int, offer: Offer) -> bool:
    if not offer.kind.implied or offer.kind.random_slots:
        return is_reveal(offer)
    forms = judge.try_legal(state, seat, offer, most=_FORMS_TRIED) or []
    return sum(judge.is_surely_legal(state, seat, offer, values) for values in forms) < 2


def unwritten_move(state: State, seat: int, is_absent: bool) -> LeftOutMove:
    """The player's next move, with its values unknown.

    It has none at all if its kind is unknown too, or if it may not have been made.
    """
    offer, *others = flow.offers(state, seat)
    if is_absent and offer.step and (any_time := state.machine.any_time):
        step = offer.step._replace(moves=(*offer.step.moves, *(kind.name for kind in any_time)))
        return LeftOutMove(seat, LeftOutAs.UNKNOWN, offer._replace(step=step))
    if any(one.owed_move is offer.owed_move for one in others) or _may_be_skipped(state, seat):
        return LeftOutMove(seat, LeftOutAs.UNKNOWN, offer)
    return with_unknown_values(state, seat, offer)


def with_unknown_values(state: State, seat: int, offer: Offer) -> LeftOutMove:
    try:
        values = tuple(sources.open_value(state, seat, offer, slot) for slot in offer.kind.slots)
    except Unseen:
        if not state.doubts:
            raise
        return LeftOutMove(seat, LeftOutAs.UNKNOWN, offer)
    return LeftOutMove(seat, LeftOutAs.UNWRITTEN, offer, values)


def pass_over(state: State, seat: int, offer: Offer) -> None:
    """Takes a player past a move of which nothing is known. Raises Unseen unless the table is past a gap."""
    if not state.doubts:
        raise Unseen(forgotten(Unknown()))
    if offer.step:
        gaps.may_make(state, PossibleMove(seat, offer.step.moves, state.round, state.phase, offer.step))
        flow.skip(state, seat)
    else:
        gaps.doubt_owed(state, [seat])


# ---- Lines for moves that a gap may have asked for


def find_possible(state: State, move: WrittenMove) -> PossibleMove | None:
    """The first of the moves that may have been due that this line could be."""
    for one in state.doubts.moves if state.doubts else ():
        is_theirs = move.seat in (None, one.seat) or move.for_the_table
        if (
            is_theirs
            and move.round in (None, one.round)
            and any(k.name in one.moves for k, _v in move.parses)
        ):
            return one
    return None


def note_line(state: State, seat: int, answered: PossibleMove | None = None) -> None:
    """Learns from a line that its player is still in, that the game goes on, and that earlier turns are gone.

    The line is for the move that is now due, unless it has `answered` one that may have been.
    """
    doubts = state.doubts
    assert doubts
    now = (answered.round, answered.phase) if answered else (state.round, state.phase)
    place = doubts.moves.index(answered) if answered else len(doubts.moves)

    def is_gone(at: int, one: PossibleMove) -> bool:
        if one is answered:
            return bool(one.step and not one.step.repeats)
        is_earlier = (one.round, one.phase) < now
        if one.seat == seat:
            return is_earlier or (at < place and bool(not answered or (one.step and answered.step)))
        in_turn = state.ruleset.phases[one.phase].in_turn
        return one.round < now[0] or (in_turn and (is_earlier or not answered))

    moves = tuple(one for at, one in enumerate(doubts.moves) if not is_gone(at, one))
    if answered and doubts.ending and doubts.ending.round >= answered.round:
        gaps.change(state, moves=moves)
    else:
        gaps.change(state, moves=moves, ending=None)
    if not answered or answered.round == state.round:
        gaps.change(state, may_have_left=doubts.may_have_left - {seat})


def blank_table(state: State, possible: PossibleMove) -> State:
    """A table of which nothing is known, at the point where a move may have been due."""
    assert state.doubts
    blank = state.copy()
    blank.round, blank.phase, blank.owed = possible.round, possible.phase, []
    gaps.forget_all(blank)
    if len(state.seats) < len(state.players):
        gaps.change(blank, may_have_left=frozenset(state.seats))
    return blank


def learn_from_reveal(state: State, possible: PossibleMove, move: MoveData) -> None:
    """Takes what a line shows for the forgotten field that it shows, if play is still in that phase."""
    if state.begun and (possible.round, possible.phase) == (state.round, state.phase):
        machine, holder = gaps.tolerant_machine(state), state.players[move.seat]
        changed = {name for name, _anybodys in machine.move_writes[move.kind.name].fields}
        for slot, value in zip(move.kind.slots, move.values, strict=True):
            name = machine.writes.field_read_by(slot.source) if slot.supply is Supply.REVEALED else None
            if name and name not in changed and type(value) is not Unknown:
                index = state.ruleset.player_fields[name].index
                holder[index] = value if is_forgotten(holder[index]) else holder[index]
