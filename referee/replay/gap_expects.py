"""An `expect` or a `fix` in a log that may have gaps: where it stands among them, and what it makes known."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from referee.engine import flow, gaps
from referee.engine.state import State
from referee.i18n import N_
from referee.language.model.ruleset import Writes
from referee.language.model.terms import OVER
from referee.language.model.values import Message, Unknown, Value, identical, is_forgotten, unknowns_in
from referee.logs import impossible
from referee.logs.entries import Expect, Fix, WrittenMove
from referee.logs.position import Position
from referee.replay.blame import is_among
from referee.replay.expect_and_fix import compare, is_wrong, may_be, refuse, resolve_doubts
from referee.replay.gaps import GapPlacer, find_possible, is_draw, with_unknown_values
from referee.replay.placing import RunOnLimit, is_at
from referee.replay.plain import PlainReplay, first_moves
from referee.replay.problems import Difference
from referee.replay.stepper import Stepper

E = TypeVar("E", bound=Expect | Fix)
# The owner and the name of a field.
_Key = tuple[int | None, str]


class GapReplay(PlainReplay):
    """A replay in which a position may stand after moves that weren't written, if it has a GapPlacer."""

    def _carry_out(self, entry: Expect | Fix, may_run_on: bool) -> None:
        self.stepper.line = entry.line
        if isinstance(entry, Expect) and self.state.doubts and self._is_amid_doubts(entry.position):
            words = N_("this 'expect' stands among moves that can't be placed, so it isn't compared")
            self.stepper.warn(Message(words))
            return
        if isinstance(self.placer, GapPlacer) and (may_run_on or isinstance(entry, Fix)):
            entry = self._go_past_draws(entry)
        super()._carry_out(entry, may_run_on)

    def _differences(self, entry: Expect, may_run_on: bool) -> tuple[list[Difference], int | None]:
        position = entry.position
        if not self.state.doubts:
            found, limit = super()._differences(entry, may_run_on)
            if is_wrong(found) and may_run_on and self._go_where_it_fits(position):
                return self._compare(position, 0), 0
            return found, limit
        limit = self._step_limit_with_waiting(entry, RunOnLimit.FULLY) if may_run_on else 0
        trial, twin = self._without_waiting(), self._without_waiting()
        steps = twin.placer.run_on(RunOnLimit.CAUTIOUSLY, position, limit)
        if flow.movers(twin.state) and self._has_a_move_for(twin.state):
            limit = steps if twin.state.round == self.placer.played_round else limit
        if may_run_on and not trial._holds(position, limit) and self._go_where_it_fits(position):
            found, limit = self._take_its_word(position, 0)
            # The moves that play may have been waiting for come after it.
            gaps.forget_pending(self.state)
            return found, limit
        return self._take_its_word(position, limit)

    def _holds(self, position: Position, limit: int | None) -> bool:
        found = list[Difference]()
        problem = self.stepper.attempt(lambda: found.extend(self._take_its_word(position, limit)[0]))
        return not (problem or is_wrong(found))

    # ---- Where it stands

    def _first_moves(self) -> list[WrittenMove]:
        """Each player's next move that has its own time, up to the next `round:` line."""
        lines = [*(one.move for one in self.waiting), *self._next_lines()]
        return first_moves([line for line in lines if isinstance(line, WrittenMove) and not line.any_time])

    def _has_a_move_for(self, state: State) -> bool:
        return any(is_among(move, state.current_phase.offers) for move in self._first_moves())

    def _is_amid_doubts(self, position: Position) -> bool:
        """Whether a position is of a moment among moves that may or may not have been due."""
        state = self._played_on(position, None).state
        is_mid_phase = position.to_move is not None and state.doubts and state.doubts.moves
        return bool(is_mid_phase) or any(find_possible(state, move) for move in self._first_moves())

    def _go_past_draws(self, entry: E) -> E:
        """Goes past each unwritten draw whose values the entry has among its own.

        Where it can't be told if an `expect` came before a draw or after, it loses the keys at stake.
        """
        position, placer = entry.position, self.placer
        if not any(slot.random_slots for slot in self.state.ruleset.moves.values()):
            return entry
        state = self._played_on(position, None, RunOnLimit.CAUTIOUSLY).state
        if flow.next_transition(state) or state.round != placer.played_round or is_at(state, position):
            return entry
        seats = [seat for seat in flow.movers(state) if is_draw(state, seat)]
        if not seats or self._has_a_move_for(state):
            return entry
        if isinstance(entry, Fix) and position.phase:
            return entry
        if not compare((twin := self._played_on(position, None)).stepper, twin.state.copy(), position):
            return entry
        shown = {seat: _shows_draw(state, seat, position) for seat in seats}
        for seat in (seat for seat in seats if shown[seat]):
            self._run_on_alone(position, None, RunOnLimit.CAUTIOUSLY)
            if gap := placer.gap([seat]):
                self.stepper.fill(gap)
        if isinstance(entry, Fix) or position.phase or not state.doubts:
            return entry
        writes = gaps.tolerant_machine(state).move_writes
        unshown = ((seat, flow.offers(state, seat)[0].kind.name) for seat in seats if shown[seat] is None)
        at_stake = {key for seat, name in unshown for key in _keys_of(state, writes[name], seat)}
        return entry._replace(position=_without(position, at_stake))

    def _go_where_it_fits(self, position: Position) -> bool:
        """Plays on to the first point that an `expect` fits, of those where a gap may have left play."""
        placer = self.placer
        if not isinstance(placer, GapPlacer):
            return False
        # Without `round:` lines, the absent may have played on for a few rounds.
        is_loose = placer.absent and placer.named_round < placer.begun_round
        rounds = placer.begun_round + (len(self.state.players) if is_loose else 0)
        if not (placer.absent or position.round or placer.played_round == placer.begun_round):
            return False
        last, lines = max(position.round or 0, rounds), self._first_moves()
        twin = self._without_waiting()
        assert isinstance(twin.placer, GapPlacer)
        gaps.begin(twin.state, Unknown())
        stops = enumerate(twin.placer.possible_stops(position, last, lines))
        fitting = twin.stepper.gather(
            islice((at for at, _table in stops if twin.checkpoint()._holds(position, 0)), 1)
        )
        is_past_a_gap = self.state.doubts or placer.absent or twin.stepper.unwritten != self.stepper.unwritten
        if not (fitting and is_past_a_gap):
            return False
        waiting, placer.waiting = placer.waiting, []
        next(islice(placer.possible_stops(position, last, lines), fitting[0], None), None)
        placer.waiting = waiting
        return True

    def _run_on_alone(self, position: Position, limit: int | None, how: RunOnLimit = RunOnLimit.FULLY) -> int:
        """Plays on to a position, but plays none of the later lines that are waiting. Gives the steps."""
        waiting, self.placer.waiting, line = self.placer.waiting, [], self.stepper.line
        steps = self.placer.run_on(how, position, limit)
        self.placer.waiting, self.stepper.line = waiting, line
        return steps

    # ---- What it makes known

    def _take_its_word(self, position: Position, limit: int | None) -> tuple[list[Difference], int | None]:
        """Gives the table an `expect`'s values for those it has forgotten. Returns as `_differences` does.

        A comparison passes on only the values that playing on doesn't touch, so it is made again further on.
        """
        if is_wrong(found := self._compare(position, limit)) or not (found or position.phase == OVER):
            return found, limit
        if any(is_forgotten(one.replayed) for one in found):
            words = N_("I used this table as it is given, as the gaps hide too much to check it")
            self.stepper.warn(Message(words))
        if not position.phase:
            changed = _changed_after_a_draw(self._played_on(position, limit).state, position)
            position = _without(position, changed)
        # What is learnt before the round's end may settle whether the game ends with it.
        steps = self._run_on_alone(position, limit, RunOnLimit.CAUTIOUSLY)
        self._compare(position, limit := limit and limit - steps)
        if (found := self._compare(position, limit)) or position.phase == OVER:
            self._run_on_alone(position, limit)
            resolve_doubts(self.state, position)
            found = self._compare(position, limit := 0)
        if not is_wrong(found):
            resolve_doubts(self.state, replace(position, round=None, phase=None, ended_by=None))
            refuse(impossible.find_broken_rule(self.state), position)
        told = [one for one in found if one.sure or not any(map(is_forgotten, unknowns_in(one.replayed)))]
        return told, limit


def _shows_draw(state: State, seat: int, position: Position) -> bool | None:
    """Whether a position has what a player's draw would add, or None if it adds to none of its keys."""
    (trial := Stepper(state.setting)).use(table := state.copy())
    given = [one for one in position.values if one.field.type.is_list and type(one.value) is list]
    for owner, field, holder in table.fields():
        is_given = any(one.seat == owner and one.field is field for one in given)
        if field.type.is_list and (is_given or is_forgotten(holder[field.index])):
            holder[field.index] = []
    gaps.begin(table, Unknown())
    trial.attempt(partial(trial.fill, with_unknown_values(table, seat, flow.offers(table, seat)[0])))
    lists = ((one.value, table.field_values(one.seat)[one.field.index]) for one in given)
    fits = [_has_all(seen, added) for seen, added in lists if type(added) is list and added]
    for owner, field, value, _place in position.values:
        before, after = (one.field_values(owner)[field.index] for one in (state, table))
        if before is None and after is not None:
            fits.append(value is not None)
    return all(fits) if fits else None


def _has_all(seen: list[Value], items: list[Value]) -> bool:
    alike = [sum(identical(item, one) for one in items) for item in items]
    return all(sum(may_be(item, one) for one in seen) >= n for item, n in zip(items, alike, strict=True))


def _without(position: Position, keys: set[_Key]) -> Position:
    kept = [one for one in position.values if (one.seat, one.field.name) not in keys]
    return replace(position, values=kept)


def _keys_of(state: State, writes: Writes, seat: int | None) -> set[_Key]:
    found = set[_Key]()
    for name, anybodys in writes.fields:
        found |= {(owner, name) for owner in (None, *(state.seats if anybodys or seat is None else [seat]))}
    return found


def _changed_after_a_draw(state: State, position: Position) -> set[_Key]:
    """The keys that rules change after a draw that may have been due, if the position doesn't show it."""
    given, ruleset = {(one.seat, one.field.name) for one in position.values}, state.ruleset
    machine, found = gaps.tolerant_machine(state), set[_Key]()
    for one in state.doubts.moves if state.doubts else ():
        draws = (name for name in one.moves if one.step and ruleset.moves[name].random_slots)
        unshown = (given.isdisjoint(_keys_of(state, machine.move_writes[name], one.seat)) for name in draws)
        if not ruleset.phases[one.phase].in_turn and any(unshown):
            later = (rule for phase in ruleset.phases[one.phase + 1 :] for rule in phase.start + phase.end)
            for function, _per_player in (*ruleset.phases[one.phase].end, *later, *ruleset.after_round):
                found |= _keys_of(state, machine.routine_writes(function), None)
    return found
