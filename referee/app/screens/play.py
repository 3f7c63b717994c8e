"""The table during a game, where moves are tapped: on one phone for all, or on each player's own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from math import inf

from referee.app.forms import PartialForm
from referee.app.mending import (
    ProblemPanel,
    before_entry,
    entry_keys,
    entry_text,
    foreseen_foul,
    move_text,
    problem_panel,
)
from referee.app.picker import Menu, Picker
from referee.app.player_view import PlayerView, player_view
from referee.app.request import (
    ClientState,
    Notice,
    Phone,
    TapRefused,
    corrected_elsewhere,
    digest_of,
    find_choice,
    moves_button,
    out_of_date,
    rule_notice,
)
from referee.app.screens import LogScreen, PickingState
from referee.app.screens.table import TableScreen
from referee.engine.state import State
from referee.explain.report import assumptions
from referee.explain.words.problems import problem_text, warning_text
from referee.explain.words.result import ResultText, ScoreText, describe_result
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.language.model.terms import PASS
from referee.live.draft import Refusal, can_skip
from referee.live.log_version import Change, LogVersion
from referee.live.secrets import has_secrets, reveal_phase
from referee.live.session import OwnHistory
from referee.logs.entries import Round, WrittenMove
from referee.replay.problems import OutOfPlace

_UNCOVERED, _SKIPPING, _REWINDING, _ANY_TIME = "uncovered", "skipping", "rewinding", "any-time"


@dataclass
class PlayState(PickingState):
    # "uncovered" once secrets have been asked for, "skipping" or "rewinding" until that is confirmed, and
    # "any-time" while the moves are shown that can be made at any time.
    mode: str = ""
    # The digest of the question that the `picks` answer.
    asked: str = ""
    # When the screen was drawn: the digest of its question, and how many moves this phone's player had made.
    was_asked: str = ""
    had_made: int = 0


class PlayScreen(TableScreen[PlayState]):
    """Takes the next moves, and shows the result or the log's problem."""

    state_type = PlayState
    template = "play.html"
    is_live = True

    @property
    def seat(self) -> int:
        """The player in view. Unless one was tapped, a problem is shown over the table of its player."""
        problem = self.version.problem
        if problem is None or self.state.seat is not None:
            return super().seat
        owing = [owed.seat for owed in problem.awaited.owed] if problem.awaited else []
        seats = [problem.move.seat if problem.move else None, *owing, super().seat]
        return next(seat for seat in seats if seat is not None)

    @property
    def basis(self) -> str:
        """What the player in view is asked, the moves that the answer follows, and how many they made."""
        follows_all = self.version.problem or self.view.table.current_phase.in_turn
        moves = [one for one in self.version.entries if isinstance(one, WrittenMove)]
        seat = self.seat
        followed = [(one.seat, one.text) for one in moves if follows_all or one.seat == seat]
        return digest_of(self.asked, followed, self._moves_made)

    @property
    def _moves_made(self) -> int:
        own = self.seat if self.own_seat is None else self.own_seat
        return sum(isinstance(one, WrittenMove) and one.seat == own for one in self.version.entries)

    def render(self) -> str:
        self.state.was_asked, self.state.had_made = self.asked, self._moves_made
        return super().render()

    def catch_up(self, verb: str) -> bool:
        """Keeps half a move for as long as that move is still asked for, or a problem holds it up."""
        state, problem, basis = self.state, self.version.problem, self.basis
        asked, made = self.asked, self._moves_made
        if self.own_seat is not None and made < state.had_made and not problem:
            self.request.notice = Notice(_("Another phone has taken out a move of yours."), "doubt")
        if state.picks and asked != state.asked and not problem:
            message = _(
                "The move that you had begun is no longer due, as another phone has changed the game."
            )
            # The game's end speaks for itself.
            self.request.notice, state.picks = None if self.outcome else Notice(message, "doubt"), []
        if asked != state.was_asked or state.mode == _REWINDING:
            state.mode = ""
            if not state.picks and (problem or (made != state.had_made and self.own_seat is None)):
                state.seat = None
        if verb in ("seat", "hold"):
            return False
        # These taps rest only on the `basis`. Any other rests on the whole log.
        is_own = verb in ("pick", "unpick", "next", "skip") or (verb == "undo" and state.picks)
        return not is_own or basis != state.basis

    def on_pick(self, key: str) -> None:
        # Otherwise another phone's change could bring another player into view, in mid-move.
        self.state.seat, self.state.asked = self.seat, self.asked
        super().on_pick(key)

    @property
    def view(self) -> PlayerView:
        kinds = self.machine.any_time if self.state.mode == _ANY_TIME else []
        return player_view(self.version, self.seat, next(iter(kinds), None))

    @property
    def notice(self) -> Notice | None:
        """A correction may have made a foul of a move that isn't due yet. That is said at once."""
        notice = super().notice
        if (notice and notice.tone != "good") or self.version.problem or self.state.table:
            return notice
        if not (found := foreseen_foul(self.version)) or has_secrets(self.session.entries):
            return notice
        problem, key = found
        assert problem.move
        text = _("“{move}” no longer holds.").format(move=move_text(self.speaker, problem.move))
        button = f"go change {key}", _("See that move")
        return Notice(text, "doubt", remark=notice.text if notice else "", button=button)

    @property
    def any_time_label(self) -> str:
        """The label of the button for moves that can be made at any time, or "" if the player has none."""
        kinds = self.machine.any_time
        if not kinds or self.outcome or not self.version.movers:
            return ""
        forms = player_view(self.version, self.seat, kinds[0]).moves.forms
        return _("Other moves") + "…" if forms[1:] else "".join(f"{form.title}…" for form in forms)

    @cached_property
    def picker(self) -> Picker:
        return Picker(Menu([]) if self.outcome else self.view.moves.menu, self.state.picks)

    @cached_property
    def hides_secrets(self) -> bool:
        """Whether to cover the screen, as a problem or a reveal would show the log's secrets unasked."""
        ruleset, table = self.machine.ruleset, self.version.table
        reveal = reveal_phase(ruleset)
        if self.state.mode in (_UNCOVERED, _REWINDING) or self.outcome:
            return False
        if self.session.problem:
            return has_secrets(self.session.entries)
        if reveal is None or table.phase < reveal:
            return False
        entries = [*takewhile(lambda entry: not isinstance(entry, Round), reversed(self.session.entries))]
        shown = {name for phase in ruleset.phases[reveal:] for name in phase.offers}
        kinds = {one.parses[0][0].name for one in entries if isinstance(one, WrittenMove)}
        return has_secrets(entries) and not kinds & shown

    def on_hold(self, word: str) -> None:
        """Switches to a mode, or with no word back to the usual one."""
        if _ANY_TIME in (word, self.state.mode):
            self.state.seat, self.state.picks = self.seat, []
        self.state.mode = find_choice(word, [_UNCOVERED, _SKIPPING, _REWINDING, _ANY_TIME, ""])

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        seat, before, was_ahead = self.seat, self.version.table, bool(self.view.ahead)
        self.require_no_problem()
        try:
            change = self.session.play_move(seat, self.speaker.move(filled.form.kind, filled.values()))
        except Refusal as refusal:
            text = problem_text(self.speaker, refusal.problem)
            raise TapRefused(rule_notice(self.speaker, text, refusal.problem.rule)) from None
        for warning in (one for one in change.warnings if one.line in change.lines):
            text = warning_text(self.speaker, warning)
            self.request.notice = rule_notice(self.speaker, text, warning.rule, "doubt")
        self.state.mode, self.state.picks = "", []
        self.state.whole_turns |= was_ahead
        self.state.seat = None if self.version.problem else self._next_seat(seat, before)

    def _next_seat(self, seat: int, before: State) -> int | None:
        """The seat to show after a player's move. None means the first player who is to move."""
        version = self.version
        if version.table.round != before.round:
            return None
        if self.state.whole_turns and player_view(version, seat).moves.forms:
            return seat
        later = (mover for mover in version.movers if mover >= seat)
        return next(later, None) if version.table.phase == before.phase else None

    def on_seat(self, word: str) -> None:
        if self.view.ahead and self.view.moves.forms:
            self.state.whole_turns = False
        self.state.seat, self.state.picks = find_choice(word, range(len(self.names))), []
        self.state.mode = _UNCOVERED if self.state.mode == _UNCOVERED else ""

    def on_undo(self, _word: str) -> None:
        if self.picker.taken:
            self.state.picks = self.picker.keys[:-1]
            return
        moves = self.session.undo(with_round=True).plain_moves
        self._announce(_("Taken back: {change}"), moves, moves[0].seat if moves else None)

    def on_redo(self, _word: str) -> None:
        self._announce(_("Made again: {change}"), self.session.redo().plain_moves, None)

    def _announce(self, form: str, moves: list[WrittenMove], seat: int | None) -> None:
        change = _("; ").join(move_text(self.speaker, move) for move in moves) or _("the last correction")
        self.state.seat, self.state.picks, self.state.mode = seat, [], ""
        self.request.notice = Notice(form.format(change=change), "good")

    @property
    def can_undo(self) -> bool:
        return bool(self.picker.taken) or self.session.can_undo

    @property
    def can_redo(self) -> bool:
        return self.session.can_redo

    def on_remove(self, _word: str) -> None:
        self._take_out(1)

    def on_rewind(self, _word: str) -> None:
        self._take_out(len(self.version.entries))

    def on_begin(self, _word: str) -> None:
        """Begins the round that the move at fault belongs to."""
        problem, at = self.version.problem, self.version.entry_at_fault
        if at is None or not (isinstance(problem, OutOfPlace) and problem.missing_round):
            raise out_of_date()
        self.after_correction(self.session.splice(at, at, [Round(problem.line or 0, problem.missing_round)]))

    def _take_out(self, count: int) -> None:
        """Takes out entries, from the one at fault on."""
        if (at := self.version.entry_at_fault) is None:
            raise out_of_date()
        gone = self.version.entries[at : at + count]
        change = self.session.splice(at, at + len(gone), [])
        text = _("Taken out: {change}, and all after it.") if gone[1:] else _("Taken out: {change}")
        self.after_correction(change, Notice(text.format(change=entry_text(self.speaker, gone[0])), "good"))

    def on_next(self, _word: str) -> None:
        self.remember_correction(self.session.move_on())
        self.state.seat, self.state.picks = None, []

    def on_skip(self, _word: str) -> None:
        seat = self.state.seat = self.seat
        self.remember_correction(self.session.skip(self.names[seat]))
        self.request.go("table")
        message = _(
            "That move is left out, with all that it does. Now make {player}'s table like the real one."
        )
        self.request.notice = Notice(message.format(player=self.names[seat]), "doubt")

    @property
    def may_skip(self) -> bool:
        """Whether to offer to skip a required move, in case it was forgotten at the real table."""
        version, offers = self.version, self.view.moves.offers
        if self.state.mode == _ANY_TIME or self.outcome or self.seat not in version.movers:
            return False
        return PASS not in offers and not version.may_go_on and can_skip(version.table, self.seat)

    @property
    def offers_whole_turns(self) -> bool:
        """Whether to hint that a player needn't wait for the others. Only in round 1's first phase."""
        table = self.version.table
        opening = (table.round, table.phase) == (1, table.setting.machine.first_phase)
        someone_is_through = not table.current_phase.in_turn and len(self.version.movers) < len(table.seats)
        return opening and someone_is_through and not self.state.whole_turns

    @property
    def waiting_text(self) -> str:
        """What a player who has nothing to tap is waiting for."""
        version = self.version
        if not version.movers:
            return self.speaker.as_sentence(self.session.status().lines[0])
        done = version.has_waiting_move(self.seat)
        form = _("{player} is done, and waits for {others}.") if done else _("{player} waits for {others}.")
        others = join_words([seat.name for seat in self.seats if seat.to_move])
        return form.format(player=self.names[self.seat], others=others)

    @property
    def problem(self) -> ProblemPanel | None:
        problem, is_edited = self.session.public_problem(), self.session.has_changed
        return problem_panel(self.version, problem, self.speaker, is_edited) if problem else None

    @cached_property
    def result(self) -> ResultText | None:
        return describe_result(self.outcome) if self.outcome else None

    @property
    def caveats(self) -> list[str]:
        found = [*assumptions(self.outcome.replay.stepper)] if self.outcome else []
        if self.outcome and self.outcome.problem:
            found.insert(0, problem_text(self.speaker, self.outcome.problem))
        return [*map(self.speaker.as_sentence, found)]

    @property
    def ranking(self) -> list[tuple[int, ScoreText]]:
        """The final scores with their seats, from the winner down."""
        winners = self.outcome.result.winners if self.outcome else []
        scores = enumerate(self.result.scores if self.result else [])
        return sorted(
            scores, key=lambda one: (one[0] not in winners, inf if one[1].total is None else -one[1].total)
        )


class SeatScreen(LogScreen[ClientState]):
    """Asks whose phone this is."""

    state_type = ClientState
    template = "seat.html"

    @property
    def is_due(self) -> bool:
        """Whether to ask before play: other phones can join, and this one hasn't said."""
        if not self.request.is_shared or self.request.phone.passed_round == self.state.file:
            return False
        return self.own_seat is None and len(self.names) > 1 and not self.version.final_outcome

    def on_sit(self, word: str) -> None:
        """Takes a seat, or with no word leaves the phone to be passed round."""
        if word:
            self.request.phone = Phone(self.names[find_choice(word, range(len(self.names)))])
        else:
            self.request.phone = Phone(passed_round=self.state.file)
        self.request.state = ClientState("play", self.state.file)


class OwnPlayScreen(PlayScreen):
    """The play screen of one player's phone. Another's table can be looked at, and a move tapped for them."""

    offers_whole_turns = False

    @cached_property
    def still_to_move(self) -> list[int]:
        """All who have a move to tap, since nobody need wait for a phase to end."""
        version = self.version
        seats = [] if version.problem else range(len(self.names))
        return [seat for seat in seats if seat in version.movers or player_view(version, seat).moves.forms]

    def _next_seat(self, seat: int, before: State) -> int | None:
        return None

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        super().submit(filled, keys)
        self._history.undone.clear()

    def catch_up(self, verb: str) -> bool:
        had_begun, is_stale = bool(self.state.picks), super().catch_up(verb)
        # A player's last move is still theirs, whatever the others have done.
        return is_stale and (had_begun or verb not in ("undo", "redo", "again"))

    def on_again(self, _word: str) -> None:
        """Joins the next game if another phone has begun it, and otherwise sets one up."""
        self.request.go("new")
        if (game := self.folder.under_way()) and self.request.phone.player in game.setting.names:
            self.request.state = ClientState("play", game.log_text.log.file)
            self.request.notice = Notice(_("The next game has been begun already. Here it is."), "good")

    # ---- Undo

    @property
    def _history(self) -> OwnHistory:
        return self.session.own_histories[self.own_seat or 0]

    def _own_moves(self, version: LogVersion) -> list[tuple[int, WrittenMove]]:
        """This player's moves, with their indexes."""
        moves = [(at, one) for at, one in enumerate(version.entries) if isinstance(one, WrittenMove)]
        return [(at, one) for at, one in moves if one.seat == self.own_seat]

    @property
    def can_undo(self) -> bool:
        return bool(self.picker.taken or self._history.corrections or self._own_moves(self.version))

    @property
    def can_redo(self) -> bool:
        return bool(self._history.undone)

    def on_undo(self, word: str) -> None:
        """Takes back half a move, or the later of this player's last move and last correction."""
        (corrections, undone), own = self._history, self._own_moves(self.version)
        if self.picker.taken:
            super().on_undo(word)
        elif corrections and len(own) <= len(self._own_moves(corrections[-1].after)):
            undone.append((self._revert(corrections[-1], corrections.pop), True))
            self._announce(_("Taken back: {change}"), [], None)
        elif own:
            self._take_back(*own[-1])
        else:
            raise out_of_date()

    def _revert(self, change: Change, forget: Callable[[], object]) -> Change:
        """Reverses a change, and keeps all that was written since. `forget` takes it off its stack."""
        if not (version := self.session.try_revert(change)):
            forget()
            raise corrected_elsewhere()
        spoils = version is not change.before and _has_foul(version) and not _has_foul(self.version)
        if spoils or version.log_text.text == self.session.text:
            raise _no_longer_fits()
        reversal = self.session.commit(version)
        forget()
        return reversal

    def _take_back(self, at: int, entry: WrittenMove) -> None:
        entries = self.version.entries
        # A round that is left with no move goes too.
        start = at - (at == len(entries) - 1 > 0 and isinstance(entries[at - 1], Round))
        without, text = self.session.try_splice(start, at + 1, []), entry_text(self.speaker, entry)
        later = [one for one in entries[at + 1 :] if isinstance(one, WrittenMove)]
        if without.problem and at != self.version.entry_at_fault:
            self.require_no_problem()
        if entries[at + 1 :] and not (self.version.problem or self._is_due_again(without, at)):
            if not later:
                raise _no_longer_fits()
            message = _("“{move}” can't be taken back, as play has gone on from it: {players} moved since.")
            message = message.format(move=text, players=self._players(later))
            button = f"go change {entry_keys(self.version)[at]}", _("Change it instead")
            raise TapRefused(Notice(message, "doubt", button=button))
        was_waiting = len(self.version.at_decision.waiting)
        self._history.undone.append((self.session.commit(without), False))
        waiting = [one.move for one in without.at_decision.waiting if one.move.seat != self.own_seat]
        remark = _("What {players} played since stays, and waits for you.")
        remark = remark.format(players=self._players(waiting)) if len(waiting) > was_waiting else ""
        self.state.seat, self.state.mode = None, ""
        self.request.notice = Notice(_("Taken back: {change}").format(change=text), "good", remark=remark)

    def _is_due_again(self, without: LogVersion, at: int) -> bool:
        """Whether the later entries hold without a move, and this player can make it afresh."""
        if without.problem:
            return False
        seat = self.own_seat or 0
        now, then = player_view(without, seat), player_view(before_entry(self.version, at), seat)
        is_then = (now.table.round, now.table.phase) == (then.table.round, then.table.phase)
        return bool(now.moves.forms) and is_then

    def _players(self, moves: list[WrittenMove]) -> str:
        return join_words([self.names[seat] for seat in sorted({one.seat or 0 for one in moves})])

    def on_redo(self, _word: str) -> None:
        corrections, undone = self._history
        if not undone:
            raise out_of_date()
        undoing, was_correction = undone[-1]
        change = self._revert(undoing, undone.pop)
        if was_correction:
            corrections.append(change)
        self._announce(_("Made again: {change}"), [] if was_correction else undoing.plain_moves, None)


def _no_longer_fits() -> TapRefused:
    message = _("That no longer fits the other moves, so nothing was changed.")
    return TapRefused(Notice(message, "doubt", button=moves_button()))


def _has_foul(version: LogVersion) -> bool:
    return bool(version.problem or foreseen_foul(version))
