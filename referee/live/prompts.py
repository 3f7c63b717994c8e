"""Words who is to do what next, and asks for a move's missing value. It never asks for a secret."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.flow import Awaited, OpenMove, Owed, awaited_moves, describe_offer
from referee.engine.state import State
from referee.engine.table import Offer
from referee.errors import Unreadable
from referee.explain.words.owed import decision_text, question_text, task_text
from referee.explain.words.problems import unknown_name
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.language.model.ruleset import Slot, Supply
from referee.language.model.terms import PASS
from referee.language.model.values import Unknown, Unseen, is_known
from referee.live.ahead import LiveReplay, go_to_next_turn, next_decision, next_turns
from referee.live.secrets import is_secret
from referee.live.typed_line import meanings
from referee.logs.entries import WrittenMove
from referee.logs.notation.write import Writer
from referee.replay.blame import is_among
from referee.replay.events import Event, LeftOutAs
from referee.replay.problems import movers_now
from referee.replay.stepper import find_left_out_move

_SHOWN_ANSWERS = 8


def _may_be_legal(state: State, seat: int, offer: Offer) -> bool:
    return judge.try_legal(state, seat, offer, most=1) != []


def find_pass(state: State, seat: int) -> Offer | None:
    """The offer to pass, if the player may take it."""
    passes = (offer for offer in flow.offers(state, seat) if offer.kind.name == PASS)
    return next((offer for offer in passes if _may_be_legal(state, seat, offer)), None)


def is_optional(state: State, seat: int) -> bool:
    """Whether the player's move is one that a log may leave out, as far as is known."""
    with suppress(Unseen):
        found = find_left_out_move(state, seat, secrets=False)
        return found is not None and found.why is LeftOutAs.OPTIONAL
    return False


def _may_do_nothing(state: State, seat: int) -> bool:
    return bool(find_pass(state, seat)) or is_optional(state, seat)


def public_awaited(state: State, seats: list[int] | None = None) -> Awaited:
    """What is awaited from `seats` (by default, all movers), without illegal moves or secret values."""
    everything, asked = awaited_moves(state), []
    for seat in seats or flow.movers(state):
        choices = [moves for owed in everything.owed if owed.seat == seat for moves in owed.choices]
        legal = [[one for one in moves if _may_be_legal(state, seat, one.offer)] for moves in choices]
        shown = [[*map(_hide_secrets, some)] for some in (legal if any(legal) else choices) if some]
        asked.append(Owed(seat, shown, _may_do_nothing(state, seat)))
    return everything._replace(owed=asked)


def _hide_secrets(move: OpenMove) -> OpenMove:
    kind = move.offer.kind
    secrets = [slot.name for slot in kind.slots if is_secret(kind, slot)]
    return move._replace(given=dict.fromkeys(secrets, Unknown()) | move.given)


def prompt_lines(replay: LiveReplay) -> list[str]:
    """Words the next decision, and what players who have finished this phase can do next."""
    state = next_decision(replay)
    if state.ended is not None:
        return [_("nothing more need be written: type 'next' to see how the game ends")]
    writer = Writer(state.setting)
    try:
        flow.settle(state)
        lines = [decision_text(writer, public_awaited(state), notation=True)]
    except Unseen as unseen:
        if state.doubts:
            return [_("the gaps hide whose turn it is, so write the next move as it was made")]
        message = _("play can't go on from here without {value}")
        return [message.format(value=unknown_name(writer, unseen.unknown))]
    movers = flow.movers(state)
    for seat in [] if state.current_phase.in_turn else [seat for seat in state.seats if seat not in movers]:
        if ahead := next((turn for turn in next_turns(replay, seat) if turn.needed), None):
            task = task_text(writer, public_awaited(ahead.state, [seat]).owed[0], notation=True)
            message = _("{player} can go on to {task}")
            lines.append("  " + message.format(player=state.setting.names[seat], task=task))
    if all(_may_do_nothing(state, seat) for seat in movers):
        lines.append("  " + _("type 'next' to move on without it"))
    return lines


# ---- Questions


class Query(NamedTuple):
    """A question for the one value that a player's move lacks. The next line may give only that value.

    `line` is the move's line in the log, if it has already been written with the value unknown.
    """

    state: State
    seat: int
    move: OpenMove
    slot: Slot
    line: int | None = None

    def text(self) -> str:
        """Words the question, and lists the legal answers if there are only a few."""
        writer, offer = Writer(self.state.setting), self.move.offer
        question = question_text(self.state, self.seat, offer)
        ways = judge.try_legal(self.state, self.seat, offer) if self.slot.supply is Supply.CHOSEN else None
        if not ways or len(ways) > _SHOWN_ANSWERS:
            return question
        answers = [writer.value(self.slot.type, way[offer.kind.slots.index(self.slot)]) for way in ways]
        return _("{member} ({facts})").format(member=question, facts=join_words(answers, choice=True))

    def full_line(self, answer: str) -> str | None:
        """Expands an answer to a whole `NAME: MOVE` line. Returns None if the text isn't an answer."""
        writer, kind = Writer(self.state.setting), self.move.offer.kind
        words = {slot.name: "" for slot in kind.slots} | {self.slot.name: answer}
        for slot in (slot for slot in kind.slots if slot.name in self.move.given):
            words[slot.name] = writer.value(slot.type, self.move.given[slot.name])
        with suppress(Unreadable):
            if meanings(writer.setting, move := writer.notation(kind, words)):
                return f"{writer.setting.names[self.seat]}: {move}"
        return None


def _query(state: State, seat: int) -> Query | None:
    """The question for a player, if they have only one kind of move and it lacks exactly one value."""
    offers = flow.offers(state, seat)
    if not offers or (len(offers[0].owed_move.choices) if offers[0].owed_move else len(offers)) > 1:
        return None
    asked, kind = describe_offer(state, seat, offers[0]), offers[0].kind
    slots = [slot for slot in kind.slots if slot.name not in asked.given and not is_secret(kind, slot)]
    return Query(state, seat, asked, slots[0]) if len(slots) == 1 else None


def next_query(replay: LiveReplay, any_move: bool = False) -> Query | None:
    """The question for the first move that a rule asks for; or with `any_move`, for a sole mover's move."""
    state = next_decision(replay)
    if not (movers := movers_now(state)):
        return None
    if state.owed:
        return _query(state, state.owed[0].seat)
    for seat in dict.fromkeys(one.move.seat for one in replay.waiting if one.move.seat is not None):
        if (ahead := go_to_next_turn(replay.checkpoint(), seat)) and ahead.offers[0].owed_move:
            return _query(ahead.state, seat)
    return _query(state, movers[0]) if any_move and len(movers) == 1 else None


def query_before(replay: LiveReplay, move: WrittenMove) -> Query | None:
    """The question for an owed move that the player must make before `move`, if there is one."""
    if move.seat is None:
        return None
    for state, offers, _needed in next_turns(replay, move.seat):
        if any(offer.owed_move for offer in offers):
            later = state.setting.ruleset.phases[state.phase :]
            fits = any(is_among(move, phase.offers) for phase in later)
            answers_it = is_among(move, [offer.kind.name for offer in offers])
            return _query(state, move.seat) if fits and not answers_it else None
    return None


def query_for_unknown(before: LiveReplay, moves: Sequence[Event]) -> Query | None:
    """The question of what was drawn, if the line is a single public draw written with unknown values."""
    if len(moves) == 1 and (move := moves[0].move) and not is_known(move.values):
        for state, offers, _needed in next_turns(before, move.seat):
            if offers[0].kind is move.kind and (found := _query(state, move.seat)):
                return found if found.slot.supply is Supply.RANDOM else None
    return None
