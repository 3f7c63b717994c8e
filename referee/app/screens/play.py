"""The table during a game, where each move is tapped and the log's problem is shown."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from math import inf

from referee.app.forms import PartialForm
from referee.app.mending import ProblemPanel, entry_text, foreseen_foul, move_text, problem_panel
from referee.app.picker import Menu, Picker
from referee.app.player_view import PlayerView, player_view
from referee.app.request import (
    Notice,
    TapRefused,
    digest_of,
    find_choice,
    out_of_date,
    rule_notice,
)
from referee.app.screens import PickingState
from referee.app.screens.table import TableScreen
from referee.engine.state import State
from referee.explain.report import assumptions
from referee.explain.words.problems import problem_text, warning_text
from referee.explain.words.result import ResultText, ScoreText, describe_result
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.language.model.terms import PASS
from referee.live.draft import Refusal, can_skip
from referee.live.secrets import has_secrets, reveal_phase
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
        own = seat if self.own_seat is None else self.own_seat
        return f"{self.asked} {digest_of(followed)} {sum(one.seat == own for one in moves)}"

    def catch_up(self, verb: str) -> bool:
        """Keeps half a move for as long as that move is still asked for, or a problem holds it up."""
        state, problem, basis = self.state, self.version.problem, self.basis
        (asked, _followed, made), was = basis.split(), state.basis.split()
        had_made = int(was[2]) if was[2:] and was[2].isdecimal() else int(made)
        if self.own_seat is not None and int(made) < had_made and not problem:
            self.request.notice = Notice(_("Another phone has taken out a move of yours."), "doubt")
        if state.picks and asked != state.asked and not problem:
            message = _(
                "The move that you had begun is no longer due, as another phone has changed the game."
            )
            # The game's end speaks for itself.
            self.request.notice, state.picks = None if self.outcome else Notice(message, "doubt"), []
        if [asked] != was[:1] or state.mode == _REWINDING:
            state.mode = ""
            if not state.picks and (problem or (int(made) != had_made and self.own_seat is None)):
                state.seat = None
        if verb in ("seat", "hold"):
            return False
        return verb not in self._own_taps or basis != state.basis

    @property
    def _own_taps(self) -> tuple[str, ...]:
        """The taps that rest only on the `basis`. Any other rests on the whole log."""
        return "pick", "unpick", "next", "skip", *(["undo"] if self.state.picks else [])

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
        self.play(seat, self.speaker.move(filled.form.kind, filled.values()))
        self.state.mode, self.state.picks = "", []
        self.state.whole_turns |= was_ahead
        self.state.seat = None if self.version.problem else self._next_seat(seat, before)

    def play(self, seat: int, move: str) -> None:
        self.require_no_problem()
        try:
            change = self.session.play_move(seat, move)
        except Refusal as refusal:
            text = problem_text(self.speaker, refusal.problem)
            raise TapRefused(rule_notice(self.speaker, text, refusal.problem.rule)) from None
        for warning in (one for one in change.warnings if one.line in change.lines):
            text = warning_text(self.speaker, warning)
            self.request.notice = rule_notice(self.speaker, text, warning.rule, "doubt")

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
        if self.state.mode == _ANY_TIME:
            return False
        if self.outcome or self.seat not in version.movers:
            return False
        return PASS not in offers and not self.may_leave_out_owed and can_skip(version.table, self.seat)

    @property
    def offers_whole_turns(self) -> bool:
        """Whether to hint that a player needn't wait for the others. Only in round 1's first phase."""
        table = self.version.table
        opening = (table.round, table.phase) == (1, table.setting.machine.first_phase)
        someone_is_through = not table.current_phase.in_turn and len(self.version.movers) < len(table.seats)
        return opening and someone_is_through and not self.state.whole_turns

    @property
    def may_leave_out_owed(self) -> bool:
        """Whether all the moves that are owed may be left out."""
        return self.version.may_go_on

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
        problem = self.session.public_problem()
        return (
            problem_panel(self.version, problem, self.speaker, self.session.has_changed) if problem else None
        )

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
