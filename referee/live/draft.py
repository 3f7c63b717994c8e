"""From a typed line to the entries that it is written as, each tried on a copy of the replay."""

from contextlib import suppress
from typing import Any, NamedTuple

from referee import limits
from referee.errors import RefereeError, Unreadable
from referee.i18n import _
from referee.live import typed
from referee.live.ahead import Live, Passed, foresee, next_decision
from referee.logs.layout import NewEntry
from referee.logs.position import PositionReader
from referee.logs.script import Entry, Line, Round, read_entry
from referee.logs.tidy import tidy
from referee.model.ruleset import MoveKind
from referee.model.values import identical
from referee.notation.read import Reading, reader
from referee.notation.write import Writer
from referee.words.problems import Stop
from referee.yamlfile import Document, Items


class Refused(RefereeError):
    """A line stops the replay, which is left where it stopped. A `foreseen` one would have waited."""

    def __init__(self, stop: Stop, replay: Live, foreseen: bool = False, table: Live | None = None) -> None:
        super().__init__(stop.message)
        self.stop = stop
        self.replay = replay
        self.foreseen = foreseen
        # Where to look for what is owed instead. A waiting line, if it is the foul, would stop the look.
        self.table = (table or replay).copy()
        self.table.waiting = []


class Trial(NamedTuple):
    """A move that has been fed, with the round that must be begun for it."""

    live: Live
    round: int | None
    seat: int
    kind: MoveKind


class Draft:
    """Entries to follow those that `live` has had, tried as lines from `first_line` on, a move to each.

    `passed` has the players who could have acted, and whom these entries go past.
    """

    def __init__(self, live: Live, first_line: int) -> None:
        self.live = live
        self.setting = live.setting
        self.entries: list[NewEntry] = []
        self.passed: list[int] = []
        self._first_line = self._line = first_line

    def add(self, key: str | None, text: str) -> None:
        """`key` is that of an entry which isn't a move, if it is one."""
        if key == "note":
            self._note(text)
        elif key == "round":
            self._take(
                entry := NewEntry(key, typed.read_value(text)), self._fed(self.live, self._read(entry))
            )
        elif key:
            self._look(key, typed.read_position(self.setting, text))
            # The short form is about the table as it is now, and not as it will be then.
            if key == "fix" and self.live.deferred and text[0] not in "{｛":
                message = _("this would only count once line {line} has been played; finish the round first")
                raise RefereeError(message.format(line=self.live.waiting[-1].line.line))
        else:
            seat, moves = typed.split_line(self.setting, text)
            if not any(map(str.strip, moves)):
                raise Unreadable(_("this entry has no move"))
            for move in filter(None, map(str.strip, moves)):
                self.move(seat, move)

    # ---- Moves

    def move(self, seat: int | None, text: str) -> None:
        """Of the moves that a short text can be, it is the one that is legal."""
        self._line += 1
        writer, legal, refusals = Writer(self.setting), [], []
        for readings in typed.meanings(self.setting, text):
            line = Line(self._line, 0, seat, writer.move(*readings[0]), readings)
            try:
                legal.append((line, self._judged(line)))
            except Refused as refused:
                refusals.append((line, refused))
        if len(legal) > 1:
            raise typed.ambiguous(text, [line.text for line, _trial in legal])
        if not legal:
            placed = [(line, refused) for line, refused in refusals if not refused.stop.misfit] or refusals
            if len(placed) > 1 and all(refused.stop.verdict == "illegal" for _line, refused in placed):
                choices = typed.ambiguous(text, [line.text for line, _refused in placed]).message
                raise RefereeError(_("{choices}; none of them is legal here").format(choices=choices))
            raise placed[0][1]
        line, trial = legal[0]
        self._refuse_passing([p for p in trial.live.passed if p.seat != trial.seat and not p.in_turn])
        if trial.round is not None:
            self.entries.append(NewEntry("round", trial.round))
        name = self.setting.names[trial.seat]
        written = self._in_full(next(r for r in line.readings if r[0] is trial.kind), text)
        if self.entries and self.entries[-1].key == name:
            written = f"{self.entries.pop().value}; {written}"
        self._take(NewEntry(name, written), trial.live, trial.seat)

    def _in_full(self, reading: Reading, text: str) -> str:
        """A ruleset's notation, or its translation, may not read back; then what was typed is kept."""
        written = Writer(self.setting).move(*reading)
        with suppress(Unreadable):
            if any(
                k is reading[0] and identical(v, reading[1]) for k, v in reader(self.setting).move(written)
            ):
                return written
        return text

    def _judged(self, line: Line) -> Trial:
        trial = self._placed(line)
        if line.seat is None:
            # It is written with its player's name, which may let it wait.
            trial = self._placed(line._replace(seat=trial.seat))
        ours = range(self._first_line, self._line + 1)
        if trial.live.waits(trial.seat) and (found := foresee(trial.live, trial.seat, ours)):
            raise Refused(*found, foreseen=True)
        return trial

    def _placed(self, line: Line) -> Trial:
        begun = self.live.begun_round
        try:
            alone = self._trial(line, None)
        except Refused as refused:
            # A round that opens with secret moves left out is begun only by its `round:` line.
            if refused.stop.misfit and self._can_begin(begun + 1):
                return self._trial(line, begun + 1)
            raise
        if alone.live.begun_round > begun:
            with suppress(Refused):
                return self._trial(line, alone.live.begun_round)
        return alone

    def _can_begin(self, round_: int) -> bool:
        with suppress(Refused):
            return bool(self._fed(self.live, Round(self._line, round_)))
        return False

    def _trial(self, line: Line, round_: int | None) -> Trial:
        live = self._fed(self.live, *([] if round_ is None else [Round(line.line, round_)]), line)
        for waiting in live.waiting:
            if waiting.line is line and line.seat is not None:
                offered = self.setting.ruleset.phases[waiting.phase].offers
                return Trial(live, round_, line.seat, next(k for k, _v in line.readings if k.name in offered))
        played = next(played for played in live.played if played.line == line.line)
        return Trial(live, round_, played.seat, played.kind)

    # ---- Other entries

    def _note(self, text: str) -> None:
        with suppress(Unreadable):
            text = str(typed.read_value(text)) if text[:1] in "\"'" and text[:1] == text[-1:] else text
        if not text.strip():
            raise Unreadable(_("write the note after the word 'note'"))
        self.entries.append(NewEntry("note", text))

    def _look(self, key: str, position: dict[str, Any]) -> None:
        """`fix` and `expect` run the round on, which a `fix` that names the present phase doesn't."""
        live = self._fed(self.live, self._read(entry := NewEntry(key, position)), past=key == "expect")
        # A `fix` that waited would take the game back to that phase when its turn came.
        if live.passed and key == "fix" and "phase" not in position and not self.live.waiting:
            pinned = {"phase": next_decision(self.live).state.phase_name} | position
            live = self._fed(self.live, self._read(entry := NewEntry(key, pinned)))
        self._refuse_passing(live.passed)
        self._take(entry, live)

    def _read(self, entry: NewEntry) -> Entry:
        self._line += 1
        document = Document(tidy(f"- {entry}"), "")
        assert isinstance(document.root, Items)
        (read,) = read_entry(document.root[0], PositionReader(self.setting, document))
        return read._replace(line=self._line)

    # ---- The replay

    def _fed(self, live: Live, *entries: Entry, past: bool = False) -> Live:
        """An earlier line that waited and now proves a foul is set aside, so that these can be judged."""
        while True:
            trial = live.copy()
            try:
                for entry in entries:
                    trial.feed(entry)
                return trial
            except Stop as stop:
                if past:
                    self._refuse_passing(trial.passed)
                if (stop.line or 0) >= self._first_line or (rest := _without(live, stop)) is None:
                    # The replay has gone past other players in search of a place, and they may still act.
                    passed = stop.misfit and stop.move and any(p.seat != stop.move.seat for p in trial.passed)
                    raise Refused(stop, trial, table=live if passed else None) from None
                live = rest

    def _refuse_passing(self, passed: list[Passed]) -> None:
        if names := self._names([one.seat for one in passed if (one.line or 0) >= self._first_line]):
            message = _("{players} may still act first; give their moves, or type 'next' if they don't")
            raise RefereeError(message.format(players=names))

    def _names(self, seats: list[int]) -> str:
        return _(", ").join(self.setting.names[seat] for seat in dict.fromkeys(seats))

    def _take(self, entry: NewEntry, live: Live, seat: int | None = None) -> None:
        if len(str(entry)) > limits.LINE_LENGTH:
            message = _("this line is longer than the limit of {limit:,} characters")
            raise Unreadable(message.format(limit=limits.LINE_LENGTH))
        self.passed += [p.seat for p in live.passed if p.seat != seat and (p.line or 0) >= self._first_line]
        self.entries.append(entry)
        self.live = live


def _without(live: Live, stop: Stop) -> Live | None:
    """Without the waiting entry that is at fault, and the lines that its player has behind it."""
    rest = live.copy()
    for index, waiting in enumerate(live.waiting):
        if waiting.line is stop.move or (stop.move and waiting.line[:2] == stop.move[:2]):
            rest.waiting[index:] = [w for w in live.waiting[index:] if w.line.seat != waiting.line.seat]
            return rest
    rest.deferred = [entry for entry in live.deferred if entry.line != stop.line]
    return rest if len(rest.deferred) < len(live.deferred) else None
