"""The screens that list the log's entries, and that change or add a move earlier in the game."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, product
from typing import NamedTuple

from referee import limits
from referee.app.forms import PartialForm
from referee.app.mending import before_entry, entry_keys, entry_text, move_text, overriding_fix, replacement
from referee.app.picker import Pick
from referee.app.player_view import PlayerView, player_view
from referee.app.request import ClientState, Notice, corrected_elsewhere, digest_of, find_choice, out_of_date
from referee.app.screens import LogScreen, PickingState
from referee.app.screens.table import TableScreen
from referee.errors import RefereeError
from referee.explain.words.owed import round_text
from referee.explain.words.speaker import capitalise
from referee.i18n import _, language
from referee.language.model.terms import Weight
from referee.language.model.values import is_known
from referee.live.log_version import LogVersion
from referee.live.secrets import PublicStoryBuilder
from referee.logs.entries import Entry, Round, WrittenMove
from referee.replay.events import Automatic, Event, Fixed, Moved
from referee.replay.outcome import play
from referee.replay.plain import StopAt
from referee.replay.stepper import Recording

# A log with more entries than this has its last rounds listed first, since tracing it all is slow.
_TRACED_AT_ONCE = 100
_FIRST_ROUNDS = 2


class HistoryRow(NamedTuple):
    """A row of the history: an entry of the log, with its key, or a piece of news, which has none."""

    round: int
    text: str
    key: str = ""
    is_at_fault: bool = False
    seat: int | None = None


class HistoryScreen(LogScreen[ClientState]):
    """Lists the log's entries with their news. A tap on one leads to changing it."""

    state_type = ClientState
    template = "history.html"

    @property
    def rounds(self) -> list[tuple[str, list[HistoryRow]]]:
        """Each round's heading and rows, the newest round first."""
        version, start = self.version, 0
        if len(version.entries) > _TRACED_AT_ONCE and not version.problem and self.put_off():
            starts = [at for at, entry in enumerate(version.entries) if isinstance(entry, Round)]
            start = min(starts[-_FIRST_ROUNDS:], default=0)
        by_round = groupby(_history_rows(version, start, language()), lambda one: one.round)
        return [(capitalise(round_text(number)), list(found)) for number, found in by_round][::-1]


def _traced(version: LogVersion, start: int) -> list[Event]:
    """The events of the whole log, or from the round that begins at entry `start`."""
    if not start:
        return play(version.resolved, Recording.TRACE, StopAt.NEXT_DECISION).replay.history
    replay = before_entry(version, start).at_decision.checkpoint()
    replay.stepper.set_recording(Recording.TRACE)
    replay.run(version.entries[start:], StopAt.NEXT_DECISION)
    return replay.history


@lru_cache(maxsize=4)
def _history_rows(version: LogVersion, start: int, _language: str) -> list[HistoryRow]:
    """A row for each entry from `start` on but `round`, in the order of play, each followed by its news."""
    keys, at_fault, history = entry_keys(version), version.entry_at_fault, _traced(version, start)
    builder = PublicStoryBuilder(version.setting)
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
    order = {event: at for at, event in enumerate(history)}
    found, round_, rank = [(-1, row) for row in news[None]], history[0].round if history else 0, 0
    for at, entry in enumerate(version.entries[start:], start):
        own = played[entry.line].pop(0) if played[entry.line] else None
        round_ = entry.number if isinstance(entry, Round) else own.round if own else round_
        rank = order[own] if own else len(order) if isinstance(entry, WrittenMove) else rank
        if not isinstance(entry, Round):
            text = (own and _event_text(builder, own)) or capitalise(entry_text(builder.speaker, entry))
            seat = own.move.seat if own and own.move else getattr(entry, "seat", None)
            rows = [HistoryRow(round_, text, keys[at], at == at_fault, seat), *(news[own] if own else [])]
            found += [(rank, row) for row in rows]
    return [row for _rank, row in sorted(found, key=lambda one: (one[1].round, one[0]))]


def _event_text(builder: PublicStoryBuilder, event: Event) -> str:
    """The text of one plain passage about an event, preferring a passage about a player."""
    passages = [one for one in builder.tell([event], Weight.PLAIN) if one.weight is Weight.PLAIN]
    return next((one.text for one in passages if one.about_a_player), passages[0].text if passages else "")


@dataclass
class ChangeState(PickingState):
    # The key of the entry that is being changed. Release 1.1 stored its index instead.
    key: str = ""
    entry: int = 0


class ChangeMoveScreen(TableScreen[ChangeState]):
    """Changes an earlier entry, on the table as it was then. The later ones stay, and are judged again."""

    state_type = ChangeState
    template = "change_move.html"
    adds = False

    def choose(self, key: str, seat: str | None = None) -> None:
        """Selects the entry and the player that a tap names."""
        if key not in entry_keys(self.session.version):
            self.back_to_play()
            raise RefereeError(_("That move has been changed or taken out on another phone."))
        self.state.key = key
        if seat is not None:
            self.state.seat = find_choice(seat, range(limits.PLAYERS))

    @property
    def basis(self) -> str:
        return digest_of(self.state.key, self.asked)

    def catch_up(self, verb: str) -> bool:
        self.choose(self.state.key)
        if super().catch_up(verb):
            self.back_to_play()
            raise corrected_elsewhere()
        return False

    @property
    def _index(self) -> int:
        keys = entry_keys(self.session.version)
        self.state.key = self.state.key or keys[find_choice(str(self.state.entry), range(len(keys)))]
        return keys.index(find_choice(self.state.key, keys))

    @cached_property
    def entry(self) -> Entry:
        return self.session.entries[self._index]

    @cached_property
    def version(self) -> LogVersion:
        if (version := before_entry(self.session.version, self._index)).problem:
            raise RefereeError(_("That move comes after the problem, so put this right first."))
        return version

    @property
    def move(self) -> WrittenMove | None:
        return self.entry if isinstance(self.entry, WrittenMove) else None

    @cached_property
    def tapped_view(self) -> PlayerView | None:
        """The view from which the new move is tapped, if one can be."""
        return replacement(self.session.version, self._index)

    @property
    def seat(self) -> int:
        if self.tapped_view:
            return self.tapped_view.seat
        return self.move.seat if self.move and self.move.seat is not None else super().seat

    @property
    def view(self) -> PlayerView:
        return self.tapped_view or super().view

    @property
    def adding_seat(self) -> int | None:
        """Whose move can be added before this one: its own player's, or else that of one who was to move."""
        seats = [self.seat, *self.version.movers] if self.move else []
        return next((seat for seat in seats if player_view(self.version, seat).moves.forms), None)

    @property
    def old_text(self) -> str:
        return entry_text(self.speaker, self.entry)

    @cached_property
    def items(self) -> list[Pick]:
        """The old move's picks, if it is a list of several things, of which one can be changed alone."""
        parses = self.move.parses if self.move and not self.adds else []
        for form, (kind, values) in product(self.picker.forms, parses):
            lengths = [len(one) for one in values if type(one) is list]
            if form.kind is kind and is_known(values) and [*form.counts.values()] == lengths:
                picks = self.picker.spell(form.name, values)
                return picks if picks[1:] and all(pick.repeats for pick in picks[:-1]) else []
        return []

    def on_swap(self, word: str) -> None:
        at = find_choice(word, range(len(self.items)))
        self.state.picks = [pick.key for index, pick in enumerate(self.items) if index != at]

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        if not self.tapped_view:
            raise out_of_date()
        new = WrittenMove(self.entry.line, 0, self.seat, "", [(filled.form.kind, filled.values())])
        text, round_ = move_text(self.speaker, new), self.view.table.round
        begins = [Round(new.line, round_)] if round_ > self.version.after_entries.begun_round else []
        said = _("Written: {move}. The later moves stay.")
        if self.adds:
            said = _("Added: {move}. The later moves stay.")
        self._write([*begins, new], said.format(move=text))

    def on_remove(self, _word: str) -> None:
        self._write([], _("Taken out: {change}").format(change=self.old_text))

    def _write(self, new: list[Entry], text: str) -> None:
        start, stop = self._index, self._index + (not self.adds)
        change, notice = self.session.splice(start, stop, new), Notice(text, "good")
        spliced = [*change.before.entries[:start], *new, *change.before.entries[stop:]]
        if _count_moves(change.after.entries) < _count_moves(spliced):
            notice = notice._replace(remark=_("A pass that no longer has a place is taken out."))
        if new and (found := overriding_fix(change.before, change.after)):
            at, held = found
            what, value = (
                self.speaker.spoken_name(held.seat, held.name),
                self.speaker.value(held.type, held.seen),
            )
            remark = _("a later correction keeps {what} at {value}").format(what=what, value=value)
            button = f"go change {entry_keys(change.after)[at]}", _("See the correction")
            notice = Notice(text, "doubt", remark=self.speaker.as_sentence(remark), button=button)
        if change.after is not change.before:
            self.state.seat = None
        self.after_correction(change, notice)


def _count_moves(entries: list[Entry]) -> int:
    return sum(isinstance(entry, WrittenMove) for entry in entries)


class AddMoveScreen(ChangeMoveScreen):
    """Adds a move that is missing before an entry."""

    adds = True

    @cached_property
    def tapped_view(self) -> PlayerView | None:
        view = player_view(self.version, min(self.state.seat or 0, len(self.names) - 1))
        return view if view.moves.forms else None
