"""The screens that list the log's entries, and that change or add a move earlier in the game."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from referee import limits
from referee.app.forms import PartialForm
from referee.app.player_view import PlayerView, player_view
from referee.app.request import ClientState, Notice, find_choice, out_of_date
from referee.app.screens import LogScreen, PickingState
from referee.app.screens.play import TableScreen, move_text
from referee.errors import RefereeError
from referee.explain.words.owed import round_text
from referee.explain.words.speaker import Speaker, capitalise
from referee.i18n import _
from referee.language.model.terms import Weight
from referee.live.log_version import LogVersion
from referee.live.secrets import PublicStoryBuilder
from referee.logs.entries import Entry, Fix, Round, UnreadableEntry, WrittenMove, WrittenNote
from referee.logs.resolve import ResolvedLog
from referee.replay.events import Automatic, Event, Fixed, Moved
from referee.replay.outcome import play
from referee.replay.plain import StopAt
from referee.replay.stepper import Recording


class HistoryRow(NamedTuple):
    """A row of the history: an entry of the log, with its index, or a piece of news, which has none."""

    round: int
    text: str
    entry: int | None = None
    line: int | None = None
    seat: int | None = None


class HistoryScreen(LogScreen[ClientState]):
    """Lists the log's entries with their news. A tap on one leads to changing it."""

    state_type = ClientState
    when_stale = "moves"
    template = "history.html"

    @property
    def rounds(self) -> list[tuple[str, list[HistoryRow]]]:
        """Each round's heading and rows, the newest round first."""
        by_round = groupby(_history_rows(self.version.resolved), lambda one: one.round)
        return [(capitalise(round_text(number)), list(found)) for number, found in by_round][::-1]


def _history_rows(resolved: ResolvedLog) -> list[HistoryRow]:
    """A row for each entry but `round`, each followed by the news that it led to."""
    builder = PublicStoryBuilder(resolved.setting)
    history = play(resolved, Recording.TRACE, StopAt.NEXT_DECISION).replay.history
    played: dict[int | None, list[Event]] = defaultdict(list)
    # Each piece of news follows the last written move before it.
    news: dict[Event | None, list[HistoryRow]] = defaultdict(list)
    last = None
    for event in history:
        if isinstance(event, Fixed) or (isinstance(event, Moved) and not event.filled):
            played[event.line].append(last := event)
        sayings = (one for firing in event.firings for one in firing.utterances)
        if isinstance(event, Moved | Automatic) and any(one.weight is Weight.NEWS for one in sayings):
            news[last] += [HistoryRow(event.round, one.text) for one in builder.tell([event], Weight.NEWS)]
    found, round_ = news[None], history[0].round
    for at, entry in enumerate(resolved.entries):
        own = played[entry.line].pop(0) if played[entry.line] else None
        round_ = entry.number if isinstance(entry, Round) else own.round if own else round_
        if not isinstance(entry, Round):
            text = (own and _event_text(builder, own)) or _entry_text(builder.speaker, entry)
            seat = own.move.seat if own and own.move else None
            found += [HistoryRow(round_, text, at, entry.line, seat), *(news[own] if own else [])]
    return sorted(found, key=lambda one: one.round)


def _event_text(builder: PublicStoryBuilder, event: Event) -> str:
    """The text of one plain passage about an event, preferring a passage about a player."""
    passages = [one for one in builder.tell([event], Weight.PLAIN) if one.weight is Weight.PLAIN]
    return next((one.text for one in passages if one.about_a_player), passages[0].text if passages else "")


def _entry_text(speaker: Speaker, entry: Entry) -> str:
    """Words an entry as it is written, for one that has no story."""
    if isinstance(entry, WrittenMove):
        return move_text(speaker, entry)
    if isinstance(entry, WrittenNote):
        return _("note: {text}").format(text=entry.text)
    if isinstance(entry, UnreadableEntry):
        return entry.error.message
    if isinstance(entry, Fix):
        return _("Play goes on from the real table.")
    return _("The real table is compared.")


@dataclass
class ChangeState(PickingState):
    # The index of the entry that is being changed.
    entry: int = 0


class ChangeMoveScreen(TableScreen[ChangeState]):
    """Changes an earlier entry, on the table as it was then. The later ones stay, and are judged again."""

    state_type = ChangeState
    template = "change_move.html"
    adds = False

    def choose(self, entry: str, seat: str | None = None) -> None:
        """Selects the entry and the player that a tap names."""
        self.state.entry = find_choice(entry, range(len(self.session.entries)))
        if seat is not None:
            self.state.seat = find_choice(seat, range(limits.PLAYERS))

    @cached_property
    def entry(self) -> Entry:
        entries = self.session.entries
        return entries[find_choice(str(self.state.entry), range(len(entries)))]

    @cached_property
    def version(self) -> LogVersion:
        version = _before(self.session.version, self.state.entry)
        if version.problem:
            raise RefereeError(_("mend line {line} first").format(line=version.problem.line))
        return version

    @property
    def move(self) -> WrittenMove | None:
        return self.entry if isinstance(self.entry, WrittenMove) else None

    @property
    def seat(self) -> int:
        if self.move and not self.adds:
            return next(iter(self.version.movers), 0) if self.move.seat is None else self.move.seat
        return super().seat

    @cached_property
    def view(self) -> PlayerView:
        kinds = [kind for kind, _values in self.move.parses] if self.move and not self.adds else []
        views = (player_view(self.version, self.seat, kind) for kind in kinds)
        return next((one for one in views if one.moves.forms), None) or player_view(self.version, self.seat)

    @property
    def can_tap(self) -> bool:
        """Whether a move can be entered here. A secret or out-of-place move can only be removed."""
        secret = self.move and any(kind.secret for kind, _values in self.move.parses)
        offered = self.move and any(kind.name in self.view.moves.offers for kind, _values in self.move.parses)
        return bool(self.view.moves.forms if self.adds else offered and not secret)

    @property
    def old_text(self) -> str:
        return _entry_text(self.speaker, self.entry)

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        if not self.can_tap:
            raise out_of_date()
        new = WrittenMove(self.entry.line, 0, self.seat, "", [(filled.form.kind, filled.values())])
        self.session.splice(self.state.entry, self.state.entry + (0 if self.adds else 1), [new])
        self._leave(_("Written: {move}. The later moves stay.").format(move=move_text(self.speaker, new)))

    def on_remove(self, _word: str) -> None:
        old_text = self.old_text
        if self.move:
            self.session.splice(self.state.entry, self.state.entry + 1, [])
        else:
            self.session.remove(self.entry.line)
        self._leave(_("Taken out: {change}").format(change=old_text))

    def _leave(self, text: str) -> None:
        self.state.seat = None
        self.back_to_play(Notice(text, "good"))


class AddMoveScreen(ChangeMoveScreen):
    """Adds a move that is missing before an entry."""

    adds = True


@lru_cache(maxsize=4)
def _before(version: LogVersion, index: int) -> LogVersion:
    """The game as it stood before an entry. It is cached, so that each tap needn't replay the log."""
    return version.before_entry(index)
