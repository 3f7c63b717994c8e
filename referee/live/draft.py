"""Turns typed lines into log entries, trying each on a copy of the replay."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, Literal, NamedTuple

from referee import limits
from referee.engine import flow, judge
from referee.engine.state import Setting, State
from referee.engine.table import Offer
from referee.errors import RefereeError, RulesetError, Unreadable, line_too_long
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Supply
from referee.language.model.terms import OVER
from referee.language.model.values import Unseen, identical
from referee.live.ahead import LiveReplay, SkippedPlayer, find_certain_foul, next_decision
from referee.live.log_version import LogVersion
from referee.live.prompts import Query, find_pass, prompt_lines, query_before
from referee.live.typed_line import TypedMove, meanings, read_position, read_value, typed_moves
from referee.logs.edit import NewEntry
from referee.logs.entries import Entry, EntryReader, Fix, Round, WrittenMove
from referee.logs.notation.read import ambiguity_error, get_reader
from referee.logs.notation.vocabulary import Parse
from referee.logs.notation.write import Writer
from referee.logs.spelling import mend_punctuation
from referee.replay.problems import OutOfPlace, Problem, movers_now
from referee.yamlfile import Document, YamlList

# A line of moves is a "play", and any other entry goes by its key.
EntryKind = Literal["play", "note", "round", "expect", "fix"]


class Refusal(RefereeError):
    """Raised when an entry has a problem. `replay` is stopped at that problem.

    `foreseen` is true if the problem was found by looking ahead from a move that would have waited.
    """

    def __init__(
        self, problem: Problem, replay: LiveReplay, foreseen: bool = False, asked_at: LiveReplay | None = None
    ) -> None:
        super().__init__(problem.verdict)
        self.problem, self.replay, self.foreseen = problem, replay, foreseen
        # The replay for finding the owed move. Waiting moves are dropped, as a foul one would stop it.
        self.asked_at = (asked_at or replay).checkpoint()
        self.asked_at.discard(waiting.move for waiting in self.asked_at.waiting)


class WouldSkipPlayer(RefereeError):
    """Raised when an entry would skip `players` who may still act."""

    def __init__(self, players: list[str]) -> None:
        message = _("{players} may still act first; give their moves, or type 'next' if they don't")
        super().__init__(message.format(players=_(", ").join(players)))
        self.players = players


class _Trial(NamedTuple):
    """A replay after trying a move. `round` is the round that must be begun first, if any."""

    replay: LiveReplay
    round: int | None
    seat: int
    kind: MoveKind


class Draft:
    """Entries that could follow those of a log. `replay` has played them, as if they were at its end.

    `passed` has the seats of the players who could have acted, but whom these entries skip.
    """

    def __init__(self, version: LogVersion) -> None:
        self.version, self.setting, self._writer = version, version.setting, Writer(version.setting)
        self.replay = version.after_entries
        self.entries: list[NewEntry] = []
        self.passed: list[int] = []
        self._first_line = self._line = version.next_line

    def add(self, kind: EntryKind, text: str) -> None:
        """Adds an entry of any kind from its typed text."""
        if kind == "play":
            for move in self.split(text):
                self.add_move(*move)
        elif kind == "note":
            self._add_note(text)
        elif kind == "round":
            entry = NewEntry(kind, read_value(text))
            self._accept(entry, self._try(self._read(entry)))
        elif kind == "fix" and text[:1] not in "{｛":
            # The short form describes the table as it is now, so it mustn't be deferred.
            self._fix_now(read_position(self.setting, text))
        else:
            self.add_position(kind, read_position(self.setting, text))

    # ---- Moves

    def split(self, text: str) -> list[TypedMove]:
        """Splits a typed line into its moves."""
        first, *rest = typed_moves(self.setting, text)
        return [*(self._split_reveal(first) or [first]), *rest]

    def _split_reveal(self, move: TypedMove) -> list[TypedMove]:
        """Splits one unnamed reveal of all the players' items into a move for each, in seat order."""
        every_kind = self.setting.ruleset.moves.values()
        kinds = [kind for kind in every_kind if [slot.supply for slot in kind.slots] == [Supply.REVEALED]]
        if move.seat is not None or not kinds:
            return []
        spaced = TypedMove(None, re.sub(r"(?<=\w)[+＋](?=\w)", " ", move.text))
        try:
            (kind, (shown,)), *_others = spaced.parse(self.setting).parses
        except (Unreadable, ValueError):
            return []
        if kind not in kinds or not kind.slots[0].type.is_list or type(shown) is not list:
            return []
        state = next_decision(self.replay, kind)
        counts = {
            seat: len(state.run(kind.slots[0].source, seat, offer.about))
            for seat in movers_now(state)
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
        items = iter(shown)
        return [TypedMove(s, self._writer.move(kind, ([*islice(items, n)],))) for s, n in counts.items()]

    def add_until_asked(self, moves: list[TypedMove]) -> tuple[list[TypedMove], Query | None]:
        """Adds moves until one must wait for an answer. Returns the moves left, and the question."""
        for at, move in enumerate(moves):
            try:
                self.add_move(*move)
            except Refusal as refusal:
                early = refusal.problem.move if isinstance(refusal.problem, OutOfPlace) else None
                if early and early.seat == move.seat and (query := query_before(self.replay, early)):
                    return moves[at:], query
                raise
        return [], None

    def add_move(self, seat: int | None, text: str) -> None:
        """Adds a move, written out in full, after a `round:` line if it begins a round."""
        self._line += 1
        writer, meant = self._writer, meanings(self.setting, text)
        if len(meant) > 1:
            raise ambiguity_error(text, [writer.move(*parses[0]) for parses in meant])
        move = WrittenMove(self._line, 0, seat, writer.move(*meant[0][0]), meant[0])
        trial = self._place(move)
        if seat is None:
            # The move will be written with its player's name, which may let it wait, so try it that way.
            trial = self._place(move._replace(seat=trial.seat))
        # A move that must wait is refused if it is a foul whatever the others do.
        waits, ours = trial.replay.placer.last_waiting(trial.seat), range(self._first_line, self._line + 1)
        if waits and (found := find_certain_foul(trial.replay, trial.seat, ours)):
            raise Refusal(*found, foreseen=True)
        self._refuse_passing([p for p in trial.replay.skipped if p.seat != trial.seat and not p.in_turn])
        if trial.round is not None:
            self.entries.append(NewEntry("round", trial.round))
        name = self.setting.names[trial.seat]
        written = self._full_text(next(r for r in move.parses if r[0] is trial.kind), text)
        if self.entries and self.entries[-1].key == name:
            written = f"{self.entries.pop().value}; {written}"
        self._accept(NewEntry(name, written), trial.replay, trial.seat)

    def _full_text(self, parse: Parse, text: str) -> str:
        """The move in its notation, or as it was typed if the notation or its translation won't read back."""
        written = self._writer.move(*parse)
        with suppress(Unreadable):
            read_back = get_reader(self.setting).move(written)
            if any(kind is parse[0] and identical(values, parse[1]) for kind, values in read_back):
                return written
        return text

    def _place(self, move: WrittenMove) -> _Trial:
        """Tries a move in this round, or as the first of the next."""
        begun = self.replay.begun_round
        try:
            alone = self._try_move(move, None)
        except Refusal as refusal:
            # If a round opens with left-out secret moves, only a `round:` line can begin it.
            if isinstance(refusal.problem, OutOfPlace) and self._can_begin(begun + 1):
                return self._try_move(move, begun + 1)
            raise
        if alone.replay.begun_round > begun:
            with suppress(Refusal):
                return self._try_move(move, alone.replay.begun_round)
        return alone

    def _can_begin(self, round_: int) -> bool:
        with suppress(Refusal):
            return bool(self._try(Round(self._line, round_)))
        return False

    def _try_move(self, move: WrittenMove, round_: int | None) -> _Trial:
        replay = self._try(*([] if round_ is None else [Round(move.line, round_)]), move)
        for waiting in replay.waiting:
            if waiting.move is move:
                offered = self.setting.ruleset.phases[waiting.phase].offers
                seat = replay.state.seats[0] if move.seat is None else move.seat
                return _Trial(replay, round_, seat, next(k for k, _v in move.parses if k.name in offered))
        made = next(event.move for event in replay.moves if event.move and event.line == move.line)
        return _Trial(replay, round_, made.seat, made.kind)

    # ---- Other entries

    def _add_note(self, text: str) -> None:
        with suppress(Unreadable):
            text = str(read_value(text)) if text[:1] in "\"'" and text[:1] == text[-1:] else text
        if not text.strip():
            raise Unreadable(_("write the note after the word 'note'"))
        self.entries.append(NewEntry("note", text))

    def _fix_now(self, position: dict[str, Any]) -> None:
        self.add_position("fix", position)
        if self.replay.deferred:
            message = _("this would only count once line {line} has been played; finish the round first")
            raise RefereeError(message.format(line=self.replay.waiting[-1].move.line))

    def add_position(self, key: str, position: dict[str, Any]) -> None:
        """Adds an `expect` or a `fix`. Either advances the round, unless a `fix` names the current phase."""
        read = self._read(entry := NewEntry(key, position))
        # Don't pin the phase if moves wait: the deferred `fix` would later rewind the game to it.
        if isinstance(read, Fix) and "phase" not in position and not self.replay.waiting:
            # The items to be taken from a list are those of the table now, and may be gone by then.
            alone = read._replace(position=replace(read.position, list_changes=[]))
            if self._try(alone).skipped:
                pinned = {"phase": next_decision(self.replay).phase_name} | position
                read = self._read(entry := NewEntry(key, pinned))
        replay = self._try(read, strict=key == "expect")
        # A table on which the game is over says that nobody acts any more.
        if not (key == "fix" and position.get("phase") == OVER):
            self._refuse_passing(replay.skipped)
        self._accept(entry, replay)

    def _read(self, entry: NewEntry) -> Entry:
        self._line += 1
        return read_new_entry(self.setting, entry, self._line)

    # ---- Going past moves that aren't made

    def move_on(self) -> None:
        """Adds the passes of all who may still act, or else the next round. At the game's end, nothing."""
        state = next_decision(self.replay)
        for seat in movers_now(state):
            if offer := find_pass(state, seat):
                self.add_move(seat, self._writer.move(offer.kind, ()))
        if not self.entries and not self.version.outcome().finished:
            if not self.version.may_go_on:
                owed = prompt_lines(self.replay)[0]
                raise RefereeError(_("nobody can pass here: {owed}").format(owed=owed))
            self.add("round", str(state.round + 1))

    def skip(self, seat: int) -> None:
        """Adds a `fix` that ends the phase for a player without a move."""
        state, names = next_decision(self.replay), self.setting.names
        if not can_skip(state, seat):
            raise RefereeError(_("{player} has no move here that can be left out").format(player=names[seat]))
        if state.round > self.replay.begun_round:
            self.add("round", str(state.round))
        others = [names[other] for other in state.to_move if other != seat]
        self._fix_now({"phase": state.phase_name, "to-move": others})

    # ---- The replay

    def _try(self, *entries: Entry, strict: bool = False) -> LiveReplay:
        """Plays entries on a checkpoint. If `strict`, skipping a player is reported before other problems.

        An earlier line that waited and now proves a foul is set aside, so that these can be judged.
        """
        replay = self.replay
        while True:
            if not (problem := (trial := replay.then(entries)).problem):
                return trial
            if strict:
                self._refuse_passing(trial.skipped)
            if (problem.line or 0) >= self._first_line or (rest := replay.without(problem)) is None:
                # If the trial skipped other players, they may still act, so ask from before it.
                move = problem.move if isinstance(problem, OutOfPlace) else None
                passed = move and any(one.seat != move.seat for one in trial.skipped)
                raise Refusal(problem, trial, asked_at=replay if passed else None)
            replay = rest

    def _seats_passed(self, skipped: Sequence[SkippedPlayer]) -> list[int]:
        """The seats that were skipped because of this draft's entries, and not because of earlier ones."""
        return [one.seat for one in skipped if (one.line or 0) >= self._first_line]

    def _refuse_passing(self, skipped: Sequence[SkippedPlayer]) -> None:
        if seats := dict.fromkeys(self._seats_passed(skipped)):
            raise WouldSkipPlayer([self.setting.names[seat] for seat in seats])

    def _accept(self, entry: NewEntry, replay: LiveReplay, seat: int | None = None) -> None:
        if len(str(entry)) > limits.LINE_LENGTH:
            raise Unreadable(line_too_long())
        self.passed += [other for other in self._seats_passed(replay.skipped) if other != seat]
        self.entries.append(entry)
        self.replay = replay


def read_new_entry(setting: Setting, entry: NewEntry, line: int) -> Entry:
    """Parses an entry other than a move, as if it were on that line of a log."""
    document = Document(mend_punctuation(f"- {entry}"), "")
    assert isinstance(document.root, YamlList)
    (read,) = EntryReader(setting, document).read(document.root[0])
    return read._replace(line=line)


def can_skip(state: State, seat: int) -> bool:
    """Whether a player's move may be skipped: only if its effects are all visible, and so can be fixed."""
    offers = [] if flow.next_transition(state) or state.owed else flow.offers(state, seat)
    try:
        return bool(offers) and all(_keeps_secrets_as_they_are(state, seat, offer) for offer in offers)
    except Unseen:
        return False


def _keeps_secrets_as_they_are(state: State, seat: int, offer: Offer) -> bool:
    def secrets(table: State) -> str:
        return repr([holder[field.index] for _seat, field, holder in table.fields() if field.visible_if])

    if any(slot.supply is Supply.REVEALED or slot.deck for slot in offer.kind.slots):
        return False
    if not any(field.visible_if for field in state.setting.ruleset.fields.values()):
        return True
    after = state.copy()
    try:
        for values in judge.legal_values(state, seat, offer, most=1):
            flow.apply(after, seat, offer, judge.draw(state, seat, offer, values, Random(0)))
    except RulesetError:
        # The move is hypothetical, so refuse the skip. The mistake is reported if somebody makes the move.
        return False
    return secrets(after) == secrets(state)
