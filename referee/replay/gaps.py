"""Places the moves of a log with gaps: goes past some that weren't written, and takes others on trust."""

from collections.abc import Callable, Iterator

from referee.engine import flow, gaps, judge, sources
from referee.engine.state import State
from referee.engine.table import MoveData, Offer, PossibleMove
from referee.language.model.ruleset import Supply
from referee.language.model.runtime import MISSING
from referee.language.model.values import Unknown, Unseen, forgotten, is_forgotten
from referee.logs.entries import Round, WrittenMove
from referee.logs.position import Position
from referee.logs.resolve import Silence
from referee.replay import problems
from referee.replay.blame import is_among
from referee.replay.events import Fouled, LeftOutAs, LeftOutMove, Moved
from referee.replay.placing import Placer, is_at
from referee.replay.problems import is_reveal, unknowns_to_reveal
from referee.replay.search import Waiting, first_phase_for
from referee.replay.stepper import Stepper, find_left_out_move, past_a_gap

# How many of an implied move's forms are looked through for two that are sure to be legal.
_FORMS_TRIED = 50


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

    # ---- Moves that weren't written

    def gap(self, seats: list[int], may_reveal: bool = True) -> LeftOutMove | None:
        """The first of these players' moves that the log may go past. It is noted as not written.

        A value that is to be revealed is first tried with all that it could be, so that is no gap yet.
        """
        state = self.state
        if not state.doubts and (self.is_strict or (may_reveal and unknowns_to_reveal(state, seats))):
            return None
        for seat in seats:
            is_silent, draws = seat in self.silent, is_draw(state, seat)
            if is_silent or draws or _may_be_left_out(state, seat):
                move = _unwritten_move(state, seat, is_silent)
                if draws or (is_silent and not is_reveal(move.offer)):
                    self.absent |= self.silent & {seat}
                    kind = None if is_silent else move.offer.kind
                    self.stepper.unwritten += (
                        problems.Unwritten(self.stepper.line, state.round, seat, kind),
                    )
                return move
        return None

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
        state = self.stepper.state
        if not (state.doubts or self.absent):
            return False
        if find_possible(state, move):
            return True
        if state.round <= max(self.begun_round, self._doubted_round) or not _is_between_rounds(state):
            return False
        if move.seat not in self._secretive and _follows_a_secret(state, move):
            # A secret move that is left out never begins a round, and nor does one in a gap.
            return True
        if self.absent:
            self._doubt_the_round()
        return False

    def lacks_round_line(self, move: WrittenMove) -> bool:
        return self.has_arrived(move) or super().lacks_round_line(move)

    def take_at_its_word(self, move: WrittenMove, waited: Waiting | None) -> bool:
        stepper, state = self.stepper, self.stepper.state
        if self.absent and move.any_time and self.absent.intersection(flow.movers(state)):
            # It may have come at any later point of the round, as far as the absent were holding that up.
            gaps.forget_all(past_a_gap(state))
        possible = state.doubts and find_possible(state, move)
        if not possible or (not waited and self.last_waiting(move.seat)):
            return False
        kind, values = next(parse for parse in move.parses if parse[0].name in possible.moves)
        stepper.count_line()
        # It is refused only if it would be a foul on any table.
        (blank := _blank_table(state, possible)).set_trace(stepper.trace)
        offer = Offer(kind, tuple(forgotten(Unknown()) for _type in kind.about), None, possible.step)
        made, foul = MoveData(possible.seat, kind, values), judge.judge(blank, possible.seat, offer, values)
        if not foul:
            _note_line(state, possible.seat, possible)
            gaps.forget_move(state, possible._replace(moves=(kind.name,)))
            _learn_from_reveal(state, possible, made)
            stepper.unjudged += (problems.Unjudged(move.line, kind, None),)
        event = Fouled if foul else Moved
        stepper.emit(event(move.line, blank.round, blank.current_phase.name, made, offer.rule, in_doubt=True))
        if foul:
            raise problems.ProblemFound(problems.broken_rule(move, foul))
        self._taken |= {(move.seat, kind.name)}
        self._secretive = self._secretive | {move.seat} if kind.secret else self._secretive - {move.seat}
        self.begun_round = max(self.begun_round, possible.round)
        self.played_round = max(self.played_round, possible.round)
        return True

    def note_move(self, seat: int) -> None:
        _note_line(state := self.state, seat)
        self._secretive -= {seat}
        is_after_all = state.current_phase.in_turn or state.round > self.played_round
        self._taken = frozenset(one for one in self._taken if not is_after_all and one[0] != seat)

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
            gaps.keep_common(past_a_gap(self.state), later)

    def possible_stops(self, until: Position | None, last: int, lines: list[WrittenMove]) -> Iterator[State]:
        """Plays on past gaps, up to the end of the `last` round, or a move that may be in `lines`.

        It yields the table wherever play could have been waiting for a move, or for a round to begin.
        """

        def choose(state: State) -> LeftOutMove | None:
            seats = flow.movers(state)
            # No later line belongs in a round before the one that the position names.
            later = [] if until and (until.round or 0) > state.round else lines
            if any(is_among(one, state.current_phase.offers) for one in later if one.seat in (None, *seats)):
                return None
            if state.round > self.played_round and not self.silent:
                return None
            self.begun_round = self.played_round = state.round
            draws = [seat for seat in seats if is_draw(state, seat)]
            return self.gap(draws) or self.left_out(seats) or self.gap(seats, may_reveal=False)

        for state in self.stepper.play_on(choose):
            is_between = state.ended is not None or _is_between_rounds(state)
            if flow.next_transition(state):
                possible = state.doubts.moves if state.doubts else ()
                may_wait = (state.round, state.phase) in {
                    (one.round, one.phase) for one in possible if one.step
                }
            else:
                may_wait = any(
                    s in self.absent or not find_left_out_move(state, s, True) for s in flow.movers(state)
                )
            if is_between or may_wait or is_at(state, until):
                yield state
            if is_between and state.round > last:
                return


def _is_between_rounds(state: State) -> bool:
    return not state.begun and state.phase == state.ruleset.first_phase


def _follows_a_secret(state: State, move: WrittenMove) -> bool:
    """Whether a move that isn't secret can come up only after a phase with one that is."""
    ruleset = state.ruleset
    before = ruleset.phases[ruleset.first_phase : first_phase_for(state, move, ruleset.first_phase)]
    has_secret = any(ruleset.moves[name].secret for phase in before for name in phase.offers)
    return has_secret and not (move.any_time or any(kind.secret for kind, _values in move.parses))


# ---- Moves that weren't written


def is_draw(state: State, seat: int) -> bool:
    """Whether chance alone gives the values of the player's next move, in a phase that all play at once."""
    if state.current_phase.in_turn or len(offers := flow.offers(state, seat)) != 1:
        return False
    supplies = {slot.supply for slot in offers[0].kind.slots}
    return supplies - {Supply.GIVEN} == {Supply.RANDOM}


def _may_be_left_out(state: State, seat: int) -> bool:
    """Whether the player's next move needs no line, for all that can be told past a gap."""
    implied = (_may_be_implied(state, seat, offer) for offer in flow.offers(state, seat))
    return bool(state.doubts) and (_may_be_skipped(state, seat) or any(implied))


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


def _unwritten_move(state: State, seat: int, is_absent: bool) -> LeftOutMove:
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


# ---- Lines for moves that a gap may have asked for


def find_possible(state: State, move: WrittenMove) -> PossibleMove | None:
    """The first of the moves that may have been due that this line could be."""
    for one in state.doubts.moves if state.doubts else ():
        is_theirs = move.seat in (None, one.seat) or move.for_the_table
        if is_theirs and move.round in (None, one.round) and is_among(move, one.moves):
            return one
    return None


def _note_line(state: State, seat: int, answered: PossibleMove | None = None) -> None:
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
    may_have_ended = answered and doubts.ending and doubts.ending.round >= answered.round
    gaps.change(state, moves=moves, ending=doubts.ending if may_have_ended else None)
    if not answered or answered.round == state.round:
        gaps.change(state, may_have_left=doubts.may_have_left - {seat})


def _blank_table(state: State, possible: PossibleMove) -> State:
    """A table of which nothing is known, at the point where a move may have been due."""
    blank = state.copy()
    blank.round, blank.phase, blank.owed = possible.round, possible.phase, []
    gaps.forget_all(blank)
    if len(state.seats) < len(state.players):
        gaps.change(blank, may_have_left=frozenset(state.seats))
    return blank


def _learn_from_reveal(state: State, possible: PossibleMove, move: MoveData) -> None:
    """Takes what a line shows for the forgotten field that it shows, if play is still in that phase."""
    if state.begun and (possible.round, possible.phase) == (state.round, state.phase):
        machine, holder = gaps.tolerant_machine(state), state.players[move.seat]
        changed = {name for name, _anybodys in machine.move_writes[move.kind.name].fields}
        for slot, value in zip(move.kind.slots, move.values, strict=True):
            name = machine.writes.field_read_by(slot.source) if slot.supply is Supply.REVEALED else None
            if name and name not in changed and type(value) is not Unknown:
                index = state.ruleset.player_fields[name].index
                holder[index] = value if is_forgotten(holder[index]) else holder[index]
