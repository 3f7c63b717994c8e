"""The list of the moves, and the table at an earlier one, where it can be changed."""

from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from referee.app.forms import Making
from referee.app.player_view import DecisionPoint, PlayerView, standstill
from referee.app.request import Notice, among, out_of_date
from referee.app.screen import AtTable
from referee.app.screens.table import Table
from referee.app.screens.trouble import move_text
from referee.errors import RefereeError
from referee.explain.words.owed import round_text
from referee.explain.words.speaker import capitalised
from referee.i18n import _, language
from referee.language.model.terms import Weight
from referee.live.log_version import up_to
from referee.live.recent import Recent
from referee.live.secrets import Discreet
from referee.logs.entries import Entry, Fix, Round, Unread, WrittenMove, WrittenNote
from referee.replay.driver import Ending
from referee.replay.events import Automatic, Event, Fixed, Moved
from referee.replay.outcome import play
from referee.replay.stepper import Recording


class Happening(NamedTuple):
    """An entry of the script, by its index, or a piece of news, which has none."""

    round: int
    text: str
    entry: int | None = None
    line: int | None = None
    seat: int | None = None


class History(AtTable):
    template = "history.html"

    @property
    def rounds(self) -> list[tuple[str, list[Happening]]]:
        """The newest first."""
        by_round = groupby(_happenings(self.journal.recent, language()), lambda one: one.round)
        return [(capitalised(round_text(number)), list(found)) for number, found in by_round][::-1]


@lru_cache(maxsize=2)
def _happenings(recent: Recent, _language: str) -> list[Happening]:
    script = recent.edition.script
    teller, history = (
        Discreet(script.setting),
        play(script, Recording.TRACE, Ending.NEXT_DECISION).replay.history,
    )
    played: dict[int | None, list[Event]] = defaultdict(list)
    # Each piece of news follows the last written move before it.
    news: dict[Event | None, list[Happening]] = defaultdict(list)
    last = None
    for event in history:
        if isinstance(event, Fixed) or (isinstance(event, Moved) and not event.filled):
            played[event.line].append(last := event)
        sayings = (said for firing in event.firings for said in firing.said)
        if isinstance(event, Moved | Automatic) and any(said.weight is Weight.NEWS for said in sayings):
            news[last] += [Happening(event.round, one.text) for one in teller.tell([event], Weight.NEWS)]
    found, round_ = news[None], history[0].round
    for at, entry in enumerate(script.entries):
        own = played[entry.line].pop(0) if played[entry.line] else None
        round_ = entry.number if isinstance(entry, Round) else own.round if own else round_
        if own:
            told = [one for one in teller.tell([own], Weight.PLAIN) if one.weight is Weight.PLAIN]
            text = next((one.text for one in told if one.about_a_player), told[0].text if told else "")
            seat = own.move.seat if own.move else None
            found += [Happening(round_, text or _untold(teller, entry), at, entry.line, seat), *news[own]]
        elif not isinstance(entry, Round):
            found.append(Happening(round_, _untold(teller, entry), at, entry.line))
    return sorted(found, key=lambda one: one.round)


def _untold(teller: Discreet, entry: Entry) -> str:
    if isinstance(entry, WrittenMove):
        return move_text(teller, entry)
    if isinstance(entry, WrittenNote):
        return _("note: {text}").format(text=entry.text)
    if isinstance(entry, Unread):
        return entry.error.message
    return (
        _("Play goes on from the real table.") if isinstance(entry, Fix) else _("The real table is compared.")
    )


class Changing(Table):
    """The later entries stay, and are judged again."""

    template = "change_move.html"
    adds = False

    @cached_property
    def entry(self) -> Entry:
        entries = self.edition.script.entries
        return entries[among(str(self.mark.entry), range(len(entries)))]

    @property
    def game(self) -> DecisionPoint:
        game = standstill(_before(self.journal.recent, self.mark.entry))
        if problem := game.edition.problem:
            raise RefereeError(_("mend line {line} first").format(line=problem.line))
        return game

    @property
    def move(self) -> WrittenMove | None:
        return self.entry if isinstance(self.entry, WrittenMove) else None

    @property
    def seat(self) -> int:
        if self.move and not self.adds:
            return next(iter(self.game.movers), 0) if self.move.seat is None else self.move.seat
        return super().seat

    @cached_property
    def vantage(self) -> PlayerView:
        kinds = [kind for kind, _values in self.move.parses] if self.move and not self.adds else []
        vantages = (self.game.vantage(self.seat, kind) for kind in kinds)
        return next((one for one in vantages if one.moves.forms), None) or self.game.vantage(self.seat)

    @property
    def can_tap(self) -> bool:
        """A secret move, or one that has no place, can only be taken out."""
        secret = self.move and any(kind.secret for kind, _values in self.move.parses)
        offered = self.move and any(
            kind.name in self.vantage.moves.offers for kind, _values in self.move.parses
        )
        return bool(self.vantage.moves.forms if self.adds else offered and not secret)

    @property
    def was(self) -> str:
        return _untold(Discreet(self.edition.script.setting), self.entry)

    def finish(self, making: Making, keys: list[str]) -> None:
        if not self.can_tap:
            raise out_of_date()
        new, at = (
            WrittenMove(self.entry.line, 0, self.seat, "", [(making.form.kind, making.values())]),
            self.mark.entry,
        )
        self.journal.splice(at, at if self.adds else at + 1, [new])
        self._leave(_("Written: {move}. The later moves stay.").format(move=move_text(self.speaker, new)))

    def on_remove(self, _word: str) -> None:
        was = self.was
        self.journal.splice(self.mark.entry, self.mark.entry + 1, []) if self.move else self.journal.remove(
            self.entry.line
        )
        self._leave(_("Taken out: {change}").format(change=was))

    def _leave(self, said: str) -> None:
        self.mark.seat = None
        self.visit.go("play")
        self.visit.notice = Notice(said, "good")


class Adding(Changing):
    """A move that is missing before an entry."""

    adds = True


@lru_cache(maxsize=4)
def _before(recent: Recent, index: int) -> Recent:
    return Recent(up_to(recent.edition, index))
