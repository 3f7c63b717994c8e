"""Each player on their own phone: picking a seat, and the play screen that stays with it."""

from collections.abc import Callable
from functools import cached_property

from referee.app.forms import PartialForm
from referee.app.mending import before_entry, entry_keys, entry_text, foreseen_foul
from referee.app.player_view import player_view
from referee.app.request import ClientState, Notice, Phone, TapRefused, find_choice, moves_button, out_of_date
from referee.app.screens import LogScreen
from referee.app.screens.play import PlayScreen
from referee.engine.state import State
from referee.errors import RefereeError
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.live.log_version import Change, LogVersion
from referee.live.session import OwnHistory
from referee.logs.entries import Round, WrittenMove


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
        entries = enumerate(version.entries)
        return [
            (at, one) for at, one in entries if isinstance(one, WrittenMove) and one.seat == self.own_seat
        ]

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
            message = _("Another phone has put that part of the game right. This is how it stands now.")
            raise RefereeError(message)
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
        now, then = (
            player_view(one, self.own_seat or 0) for one in (without, before_entry(self.version, at))
        )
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
