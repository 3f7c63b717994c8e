"""From a typed line to the entries that it is written as, each tried on a copy of the replay."""

from contextlib import suppress
from itertools import islice
from referee import limits
from referee.engine import flow
from referee.errors import RefereeError
from referee.errors import Unreadable
from referee.errors import line_too_long
from referee.i18n import _
from referee.language.model.ruleset import MoveKind
from referee.language.model.ruleset import REVEALED
from referee.language.model.values import identical
from referee.live import typed_line
from referee.live.ahead import LiveReplay
from referee.live.ahead import Passed
from referee.live.ahead import foresee
from referee.live.ahead import next_decision
from referee.live.ahead import waits
from referee.live.requests import EntryKind
from referee.live.typed_line import Turn
from referee.logs.edit import NewEntry
from referee.logs.entries import Entry
from referee.logs.entries import Round
from referee.logs.entries import WrittenMove
from referee.logs.entries import read_entry
from referee.logs.notation.read import ambiguous
from referee.logs.notation.read import reader
from referee.logs.notation.vocabulary import Parse
from referee.logs.notation.write import Writer
from referee.logs.position import PositionReader
from referee.logs.spelling import tidy
from referee.replay.problems import Misfit
from referee.replay.problems import Problem
from referee.yamlfile import Document
from referee.yamlfile import Items
from typing import Any
from typing import NamedTuple
import re


class Refusal(RefereeError):
    """An entry is refused for its problem, and `live` is left where that stopped it.

    It is `foreseen` if it was found by looking ahead from a move that would have waited.
    """

    def __init__(
        self, problem: Problem, live: LiveReplay, foreseen: bool = False, asked_at: LiveReplay | None = None
    ) -> None:
        super().__init__(problem.verdict)
        self.problem = problem
        self.live = live
        self.foreseen = foreseen
        # Where to look for what is owed instead. A waiting move, if it is the foul, would stop the look.
        self.asked_at = (asked_at or live).checkpoint()
        self.asked_at.replay.waiting.clear()


class Trial(NamedTuple):
    """A move that has been fed, with the round that must be begun for it."""

    live: LiveReplay
    round: int | None
    seat: int
    kind: MoveKind


class Draft:
    """Entries to follow those that `live` has played, tried under line numbers after `first_line`.

    `passed` has the players who could have acted, and whom these entries go past.
    """

    def __init__(self, live: LiveReplay, first_line: int) -> None:
        self.live = live
        self.setting = live.replay.setting
        self.entries: list[NewEntry] = []
        self.passed: list[int] = []
        self._first_line = self._line = first_line

    def add(self, key: EntryKind, text: str) -> None:
        if key == "note":
            self._note(text)
        elif key == "round":
            self._take(entry := NewEntry(key, typed_line.read_value(text)), self._fed(self.live, self.read(entry)))
        elif key != "play":
            position = typed_line.read_position(self.setting, text)
            # The short form is about the table as it is now, and not as it will be then.
            if key == "fix" and text[0] not in "{｛":
                self.fix_now(position)
            else:
                self.look(key, position)
        else:
            for turn in self.turns(text):
                self.move(*turn)

    # ---- Moves

    def turns(self, text: str) -> list[Turn]:
        turns = typed_line.split_turns(self.setting, text)
        return [*(self._shared_reveal(turns[0]) or turns[:1]), *turns[1:]]

    def _shared_reveal(self, turn: Turn) -> list[Turn]:
        """A reveal with no name may have every player's things, in the order of their seats."""
        kinds = [k for k in self.setting.ruleset.moves.values() if [s.supply for s in k.slots] == [REVEALED]]
        if turn.seat is not None or not kinds:
            return []
        try:
            (kind, (shown,)), *_others = (
                Turn(None, re.sub(r"(?<=\w)[+＋](?=\w)", " ", turn.text)).written(self.setting).parses
            )
        except (Unreadable, ValueError):
            return []
        if kind not in kinds or not kind.slots[0].type.is_list or type(shown) is not list:
            return []
        if flow.due(state := next_decision(self.live, kind)):
            return []
        counts = {
            seat: len(state.run(kind.slots[0].source, seat, offer.about))
            for seat in flow.movers(state)
            for offer in flow.offers(state, seat)
            if offer.kind is kind
        }
        if len(counts) < 2:
            return []
        if len(shown) != sum(counts.values()):
            each = _(", ").join(f"{self.setting.names[seat]} {count}" for seat, count in counts.items())
            message = _(
                "this line has {found}, and there are {wanted} to show ({each}); or put a name before it"
            )
            raise Unreadable(message.format(found=len(shown), wanted=sum(counts.values()), each=each))
        writer, items = Writer(self.setting), iter(shown)
        return [Turn(seat, writer.move(kind, ([*islice(items, count)],))) for seat, count in counts.items()]

    def move(self, seat: int | None, text: str) -> None:
        self._line += 1
        writer, meanings = Writer(self.setting), typed_line.meanings(self.setting, text)
        if len(meanings) > 1:
            raise ambiguous(text, [writer.move(*parses[0]) for parses in meanings])
        move = WrittenMove(self._line, 0, seat, writer.move(*meanings[0][0]), meanings[0])
        trial = self._judged(move)
        self._refuse_passing([p for p in trial.live.passed if p.seat != trial.seat and not p.in_turn])
        if trial.round is not None:
            self.entries.append(NewEntry("round", trial.round))
        name = self.setting.names[trial.seat]
        written = self._in_full(next(r for r in move.parses if r[0] is trial.kind), text)
        if self.entries and self.entries[-1].key == name:
            written = f"{self.entries.pop().value}; {written}"
        self._take(NewEntry(name, written), trial.live, trial.seat)

    def _in_full(self, parse: Parse, text: str) -> str:
        """A ruleset's notation, or its translation, may not read back; then what was typed is kept."""
        written = Writer(self.setting).move(*parse)
        with suppress(Unreadable):
            if any(k is parse[0] and identical(v, parse[1]) for k, v in reader(self.setting).move(written)):
                return written
        return text

    def _judged(self, move: WrittenMove) -> Trial:
        trial = self._placed(move)
        if move.seat is None:
            # It is written with its player's name, which may let it wait.
            trial = self._placed(move._replace(seat=trial.seat))
        ours = range(self._first_line, self._line + 1)
        if waits(trial.live.replay, trial.seat) and (found := foresee(trial.live, trial.seat, ours)):
            raise Refusal(*found, foreseen=True)
        return trial

    def _placed(self, move: WrittenMove) -> Trial:
        begun = self.live.begun_round
        try:
            alone = self._trial(move, None)
        except Refusal as refusal:
            # A round that opens with secret moves left out is begun only by its `round:` line.
            if isinstance(refusal.problem, Misfit) and self._can_begin(begun + 1):
                return self._trial(move, begun + 1)
            raise
        if alone.live.begun_round > begun:
            with suppress(Refusal):
                return self._trial(move, alone.live.begun_round)
        return alone

    def _can_begin(self, round_: int) -> bool:
        with suppress(Refusal):
            return bool(self._fed(self.live, Round(self._line, round_)))
        return False

    def _trial(self, move: WrittenMove, round_: int | None) -> Trial:
        live = self._fed(self.live, *([] if round_ is None else [Round(move.line, round_)]), move)
        for waiting in live.replay.waiting:
            if waiting.move is move:
                offered = self.setting.ruleset.phases[waiting.phase].offers
                seat = live.state.seats[0] if move.seat is None else move.seat
                return Trial(live, round_, seat, next(k for k, _v in move.parses if k.name in offered))
        made = next(event.move for event in live.moves if event.move and event.line == move.line)
        return Trial(live, round_, made.seat, made.kind)

    # ---- Other entries

    def _note(self, text: str) -> None:
        with suppress(Unreadable):
            text = str(typed_line.read_value(text)) if text[:1] in "\"'" and text[:1] == text[-1:] else text
        if not text.strip():
            raise Unreadable(_("write the note after the word 'note'"))
        self.entries.append(NewEntry("note", text))

    def fix_now(self, position: dict[str, Any]) -> None:
        self.look("fix", position)
        if self.live.replay.deferred:
            message = _("this would only count once line {line} has been played; finish the round first")
            raise RefereeError(message.format(line=self.live.replay.waiting[-1].move.line))

    def look(self, key: str, position: dict[str, Any]) -> None:
        """`fix` and `expect` run the round on, which a `fix` that names the present phase doesn't."""
        live = self._fed(self.live, self.read(entry := NewEntry(key, position)), past=key == "expect")
        # A `fix` that waited would take the game back to that phase when its turn came.
        if live.passed and key == "fix" and "phase" not in position and not self.live.replay.waiting:
            pinned = {"phase": next_decision(self.live).phase_name} | position
            live = self._fed(self.live, self.read(entry := NewEntry(key, pinned)))
        self._refuse_passing(live.passed)
        self._take(entry, live)

    def read(self, entry: NewEntry) -> Entry:
        self._line += 1
        document = Document(tidy(f"- {entry}"), "")
        assert isinstance(document.root, Items)
        (read,) = read_entry(document.root[0], PositionReader(self.setting, document))
        return read._replace(line=self._line)

    # ---- The replay

    def _fed(self, live: LiveReplay, *entries: Entry, past: bool = False) -> LiveReplay:
        """An earlier line that waited and now proves a foul is set aside, so that these can be judged."""
        while True:
            trial = live.checkpoint()
            if (problem := trial.run(entries)) is None:
                return trial
            if past:
                self._refuse_passing(trial.passed)
            if (problem.line or 0) >= self._first_line or (rest := _without(live, problem)) is None:
                # The replay has gone past other players in search of a place, and they may still act.
                move = problem.move if isinstance(problem, Misfit) else None
                passed = move and any(one.seat != move.seat for one in trial.passed)
                raise Refusal(problem, trial, asked_at=live if passed else None)
            live = rest

    def _refuse_passing(self, passed: list[Passed]) -> None:
        if names := self._names([one.seat for one in passed if (one.line or 0) >= self._first_line]):
            message = _("{players} may still act first; give their moves, or type 'next' if they don't")
            raise RefereeError(message.format(players=names))

    def _names(self, seats: list[int]) -> str:
        return _(", ").join(self.setting.names[seat] for seat in dict.fromkeys(seats))

    def _take(self, entry: NewEntry, live: LiveReplay, seat: int | None = None) -> None:
        if len(str(entry)) > limits.LINE_LENGTH:
            raise Unreadable(line_too_long())
        self.passed += [p.seat for p in live.passed if p.seat != seat and (p.line or 0) >= self._first_line]
        self.entries.append(entry)
        self.live = live


def _without(live: LiveReplay, problem: Problem) -> LiveReplay | None:
    """Without the waiting entry that has the problem, and the lines that its player has behind it."""
    rest, replay = live.checkpoint(), live.replay
    for index, (move, _round, _phase) in enumerate(replay.waiting):
        if problem.move and move[:2] == problem.move[:2]:
            rest.replay.waiting[index:] = [w for w in replay.waiting[index:] if w.move.seat != move.seat]
            return rest
    rest.replay.deferred = [entry for entry in replay.deferred if entry.line != problem.line]
    return rest if len(rest.replay.deferred) < len(replay.deferred) else None
