"""Places the moves of a log with gaps: goes past some that weren't written, and takes others on trust."""

from collections.abc import Callable, Iterator

from referee.engine import flow, gaps
from referee.engine.state import State
from referee.language.model.values import Unknown, Unseen, forgotten
from referee.logs.entries import Round, WrittenMove
from referee.logs.position import Position
from referee.logs.resolve import Silence
from referee.replay import problems
from referee.replay.blame import is_offered
from referee.replay.events import LeftOutAs, LeftOutMove
from referee.replay.gaps import find_possible, is_draw, may_be_left_out, note_line, unwritten_move
from referee.replay.placing import Placer, Play, Waiting, first_phase_for, is_at
from referee.replay.problems import ProblemFound, Unwritten, is_reveal, unknowns_to_reveal
from referee.replay.stepper import Stepper, find_left_out_move


class GapPlacer(Placer):
    def __init__(self, silence: Silence, stepper: Stepper, *callbacks: Callable[..., None]) -> None:
        super().__init__(stepper, *callbacks)
        self.silent, self.absent, self.is_strict = silence
        # The player and kind of each line that has been taken at its word since the last certain one.
        self._taken = frozenset[tuple[int | None, str]]()
        # The last round before which whole rounds may have gone by unwritten.
        self._doubted_round = 0
        # The players whose last line was a secret move, which may have been the first of a round.
        self._secretive = frozenset[int | None]()

    def restore(self, other: Placer) -> None:
        super().restore(other)
        assert isinstance(other, GapPlacer)
        self.absent, self._taken = other.absent, other._taken
        self._doubted_round, self._secretive = other._doubted_round, other._secretive

    def _doubt(self) -> State:
        """The table, to forget things on. If it is whole, raises Unseen to have the line replayed."""
        if not self.state.doubts:
            raise Unseen(forgotten(Unknown()))
        return self.state

    # ---- Moves that weren't written

    def allows_gap(self, state: State, seat: int) -> bool:
        return seat in self.silent or is_draw(state, seat) or may_be_left_out(state, seat)

    def gap(self, seats: list[int], may_reveal: bool = True) -> LeftOutMove | None:
        """The first of these players' moves that the log may go past. It is noted as not written.

        A value that is to be revealed is first tried with all that it could be, so that is no gap yet.
        """
        state = self.state
        if not state.doubts and (self.is_strict or (may_reveal and unknowns_to_reveal(state, seats))):
            return None
        if (seat := next((one for one in seats if self.allows_gap(state, one)), None)) is None:
            return None
        move = unwritten_move(state, seat, seat in self.silent)
        if (seat in self.silent and not is_reveal(move.offer)) or is_draw(state, seat):
            self.absent |= self.silent & {seat}
            kind = None if seat in self.silent else move.offer.kind
            self.stepper.unwritten += (Unwritten(self.stepper.line, state.round, seat, kind),)
        return move

    def left_out(self, seats: list[int], *kinds: LeftOutAs) -> LeftOutMove | None:
        if not (self.absent or self._taken) or (kinds and LeftOutAs.PASS not in kinds):
            return super().left_out(seats, *kinds)
        return next(filter(None, (self._left_out_by(seat, kinds) for seat in seats)), None)

    def _left_out_by(self, seat: int, kinds: tuple[LeftOutAs, ...]) -> LeftOutMove | None:
        state, offers = self.state, flow.offers(self.state, seat)
        if seat in self.absent and not is_draw(state, seat):
            return self.gap([seat], may_reveal=False)
        if any((one, offer.kind.name) in self._taken for offer in offers for one in (seat, None)):
            # A line that was taken for an earlier move may really have been this one.
            return LeftOutMove(seat, LeftOutAs.UNKNOWN, offers[0])
        return super().left_out([seat], *kinds)

    def check_reveals(self) -> None:
        while self.state.doubts and self.waiting and self.state.ended is None:
            seats = [seat for seat in flow.movers(self.state) if unknowns_to_reveal(self.state, [seat])]
            if not (unshown := self.gap(seats)):
                break
            self.stepper.fill(unshown)
            self.run_on()
        super().check_reveals()

    # ---- Lines that are taken at their word

    def has_arrived(self, move: WrittenMove) -> bool:
        state = self.state
        if state.doubts and find_possible(state, move):
            return True
        is_unnamed = state.round > max(self.begun_round, self._doubted_round)
        if not is_unnamed or state.begun or state.phase != state.ruleset.first_phase:
            return False
        if (
            (state.doubts or self.absent)
            and move.seat not in self._secretive
            and _follows_a_secret(state, move)
        ):
            # A secret move that is left out never begins a round, and nor does one in a gap.
            return True
        if self.absent:
            self._doubt_the_round()
        return False

    def lacks_round_line(self, move: WrittenMove) -> bool:
        is_held_up = bool(self.state.doubts or self.absent) and self.has_arrived(move)
        return is_held_up or super().lacks_round_line(move)

    def take_at_its_word(self, move: WrittenMove, waited: Waiting | None) -> bool:
        state = self.state
        if move.any_time and self.absent.intersection(flow.movers(state)):
            # It may have come at any later point of the round, as far as the absent were holding that up.
            gaps.forget_all(self._doubt())
        if not (possible := find_possible(state, move)) or (not waited and self.last_waiting(move.seat)):
            return False
        kind, values = next(parse for parse in move.parses if parse[0].name in possible.moves)
        if foul := self.stepper.take_at_its_word(possible, kind, values):
            raise ProblemFound(problems.broken_rule(move, foul))
        self._taken |= {(move.seat, kind.name)}
        self._secretive = self._secretive | {move.seat} if kind.secret else self._secretive - {move.seat}
        self.begun_round = max(self.begun_round, possible.round)
        self.played_round = max(self.played_round, possible.round)
        return True

    def before_play(self, play: Play) -> None:
        if (state := self.state).doubts and not play.offer.kind.any_time:
            note_line(state, play.seat)
            self._secretive -= {play.seat}
            is_after_all = state.current_phase.in_turn or state.round > self.played_round
            self._taken = frozenset(one for one in self._taken if not is_after_all and one[0] != play.seat)

    # ---- Rounds

    def finish_round(self, entry: Round) -> None:
        super().finish_round(entry)
        self.stepper.line = entry.line
        # The absent may have made every move of some rounds.
        is_next = entry.number == self.begun_round + 1 or self.absent
        while is_next and self.begun_round <= (round_ := self.state.round) < entry.number:
            if self.begun_round < round_ and not self.absent:
                break
            # A round with no line at all is played only where its moves may well be gaps.
            self.begun_round = round_
            if self.state.doubts or self.silent or self._opens_with_a_draw():
                self.played_round = round_
                self.run_on()
            while self.state.round == round_ and self._fill_gaps():
                self.run_on()
            if self.state.round == round_:
                break

    def _fill_gaps(self) -> bool:
        """Goes past a gap, and past all the draws that are due with it. Says whether there was one."""
        seats = flow.movers(self.state)
        draws = [[seat] for seat in seats if is_draw(self.state, seat)]
        for some in draws or [seats]:
            if not (some and some[0] in flow.movers(self.state) and (gap := self.gap(some))):
                return False
            self.stepper.fill(gap)
        return True

    def _opens_with_a_draw(self) -> bool:
        self._settle(self.begun_round)
        return any(is_draw(self.state, seat) for seat in flow.movers(self.state))

    def begin_round(self, entry: Round) -> None:
        super().begin_round(entry)
        self._taken = frozenset()
        if self.state.doubts:
            gaps.change(self.state, moves=(), ending=None)

    def _doubt_the_round(self) -> None:
        """If the absent may have made every move of the next rounds, forgets what those may have changed."""
        (trial := GapPlacer(Silence(self.silent), self.stepper.copy())).restore(self)
        gaps.begin(trial.state, Unknown())
        trial.waiting, first = [], self.state.round
        stops = trial.possible_stops(None, first + len(self.state.players), [])
        later = [table.copy() for table in stops if table.round > first and not table.begun]
        if later:
            self._doubted_round = first
            gaps.keep_common(self._doubt(), later)

    def possible_stops(self, until: Position | None, last: int, lines: list[WrittenMove]) -> Iterator[State]:
        """Plays on past gaps, up to the end of the `last` round, or a move that may be in `lines`.

        It yields the table wherever play could have been waiting for a move, or for a round to begin.
        """

        def choose(state: State) -> LeftOutMove | None:
            seats = flow.movers(state)
            # No later line belongs in a round before the one that the position names.
            later = [] if until and (until.round or 0) > state.round else lines
            if any(is_offered(move, state.current_phase) for move in later if move.seat in (None, *seats)):
                return None
            if state.round > self.played_round and not self.silent:
                return None
            self.begun_round = self.played_round = state.round
            draws = [seat for seat in seats if is_draw(state, seat)]
            return self.gap(draws) or self.left_out(seats) or self.gap(seats, may_reveal=False)

        for state in self.stepper.play_on(choose):
            is_between = state.ended is not None or (
                not state.begun and state.phase == state.ruleset.first_phase
            )
            possible = state.doubts.moves if state.doubts else ()
            if flow.next_transition(state):
                may_wait = any(
                    one.step and (one.round, one.phase) == (state.round, state.phase) for one in possible
                )
            else:
                seats = flow.movers(state)
                may_wait = any(
                    seat in self.absent or not find_left_out_move(state, seat, True) for seat in seats
                )
            if is_between or may_wait or is_at(state, until):
                yield state
            if is_between and state.round > last:
                return


def _follows_a_secret(state: State, move: WrittenMove) -> bool:
    """Whether a move that isn't secret can come up only after a phase with one that is."""
    ruleset = state.ruleset
    before = ruleset.phases[ruleset.first_phase : first_phase_for(state, move, ruleset.first_phase)]
    has_secret = any(ruleset.moves[name].secret for phase in before for name in phase.offers)
    return has_secret and not (move.any_time or any(kind.secret for kind, _values in move.parses))
