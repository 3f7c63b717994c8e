"""Models a real table that differs from the log's, and offers to mend the log or play on from it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from referee.app.mending import move_text
from referee.app.request import Notice, digest_of, look_up, out_of_date
from referee.app.screens import DraftState, LogScreen
from referee.engine.state import State
from referee.errors import RefereeError
from referee.explain.repair.edits import Edit
from referee.explain.repair.search import find_slips
from referee.explain.words.owed import round_text
from referee.explain.words.problems import problem_text
from referee.explain.words.speaker import Speaker
from referee.i18n import ENGLISH, _, language
from referee.language.model.ruleset import Field
from referee.language.model.terms import OVER
from referee.language.model.values import Unknown, Value, identical, is_known, unmatched
from referee.live.draft import Draft, Refusal, read_new_entry
from referee.live.log_version import LogVersion
from referee.live.session import too_soon
from referee.live.typed_line import checked_text
from referee.logs import apply_position
from referee.logs.edit import NewEntry
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove, WrittenNote
from referee.logs.impossible import find_missed_ending
from referee.logs.notation.write import Writer
from referee.logs.position import FieldValue, Position, position_value
from referee.logs.resolve import ResolvedLog
from referee.replay.outcome import play
from referee.replay.problems import ImpossiblePosition, Mismatch

_SECONDS = 2.0


@dataclass
class RealTableState(DraftState):
    """The state of editing the real table. `text` is a JSON position of its differences from the log's."""

    # The key of the item that is selected, or else the name of the field that something is being added to.
    selected: str = ""
    adding: str = ""
    # Whether the log has been searched for a slip, which takes a moment.
    searched: bool = False

    def deselect(self) -> None:
        self.selected, self.adding, self.picks = "", "", []


class RealTable:
    """The real table: the log's table with the changes in `text`, a position in JSON, applied.

    A dispute has its `start` changed instead, where nothing is secret and nobody is ahead.
    """

    def __init__(self, version: LogVersion, text: str, start: State | None = None) -> None:
        self.version, self.setting, self.logged = version, version.setting, start or version.table
        self._is_start = start is not None
        try:
            checked_text(text)
            self.keys: dict[str, Any] = json.loads(text or "{}")
        except (ValueError, RecursionError):
            raise out_of_date() from None
        if not isinstance(self.keys, dict):
            raise out_of_date()

    @cached_property
    def as_expect(self) -> Expect:
        """An `expect` entry for the real table. It names the phase, so that no pass is filled in."""
        begun = self.logged.round == self.version.after_entries.begun_round and self.logged.ended is None
        position = ({"phase": self.logged.phase_name} if begun else {}) | self.keys
        entry = read_new_entry(self.setting, NewEntry("expect", position), self.version.next_line + 1)
        assert isinstance(entry, Expect)
        return entry

    @cached_property
    def table(self) -> State:
        state = self.logged.copy()
        if self.keys:
            changes = Position(self.as_expect.position.place, values=self.as_expect.position.values)
            apply_position.apply_fix(state, changes, lambda type_, *_whose: Unknown(type_))
        return state

    def fields(self, seat: int) -> Iterator[tuple[int | None, Field]]:
        """Yields (owner, field) for each field that can be seen and edited: the player's, then the game's."""
        for owner in (seat, None):
            for field in self.setting.ruleset.fields_of(owner).values():
                if not field.noted and (self._is_start or not field.visible_if):
                    yield owner, field

    def value(self, owner: int | None, field: Field) -> Value:
        return self.table.field_values(owner)[field.index]

    def _keys_of(self, position: dict[str, Any], seat: int | None) -> dict[str, Any]:
        """The part of a position that has a player's fields, or the game's. It is added if it is missing."""
        if seat is not None:
            position = position.setdefault("players", {}).setdefault(self.setting.names[seat], {})
        return position

    def text_with(self, owner: int | None, field: Field, value: Value) -> str:
        """The position's text with one more change. Values that match the log's table are left out."""
        keys, place = json.loads(json.dumps(self.keys)), self.as_expect.position.place
        change = Position(place, values=[FieldValue(owner, field, value, place)])
        # A list of what is left over follows by itself, unless it has been changed too.
        followed = apply_position.apply_fix(self.table.copy(), change, lambda type_, *_whose: Unknown(type_))
        for at, (seat, one, new, _place) in enumerate([*change.values, *followed]):
            own = self._keys_of(keys, seat)
            was = self.logged.field_values(seat)[one.index]
            given = {k: v for k, v in new.items() if not identical(v, was[k])} if one.type.is_map else new
            if not at or one.name in own:
                own[one.name] = position_value(Writer(self.setting, ENGLISH), one.type, given)
                if identical(new, was):
                    del own[one.name]
        keys["players"] = {player: some for player, some in keys.get("players", {}).items() if some}
        keys = {key: some for key, some in keys.items() if some != {}}
        return json.dumps(keys, ensure_ascii=False) if keys else ""

    def changes_from(self, base: State) -> dict[str, Any]:
        """The position of a `fix` that makes `base` this table, with no more in it than differs.

        So where a list differs in some items, mending an earlier move still counts for the others.
        """
        writer, keys = Writer(self.setting, ENGLISH), dict[str, Any]()
        for seat, field, holder in self.table.fields():
            real, was = holder[field.index], base.field_values(seat)[field.index]
            name = None if seat is None else self.setting.names[seat]
            is_edited = field.name in (self.keys.get("players", {}).get(name, {}) if name else self.keys)
            follows = field.is_remainder and identical(was, self.logged.field_values(seat)[field.index])
            if field.noted or field.visible_if or identical(real, was) or (follows and not is_edited):
                continue
            added, removed = _differing(field, real, was)
            given = position_value(writer, field.type, added if field.type.is_map else real)
            if field.type.is_list and not field.ordered and is_known([real, was]):
                parts = {"remove": removed, "add": added}.items()
                given = {key: position_value(writer, field.type, some) for key, some in parts if some}
            if given != {}:
                self._keys_of(keys, seat)[field.name] = given
        return keys

    def may_change(self, owner: int | None) -> bool:
        """False for a player who is ahead, since the table that is shown is from before their last moves."""
        return self._is_start or owner is None or not self.version.has_waiting_move(owner)

    def check_turn(self, owner: int | None) -> None:
        if not self.may_change(owner):
            raise too_soon()


class RealTableScreen(LogScreen[RealTableState]):
    """The base of the screens that edit the real table and list the slips that might explain it."""

    state_type = RealTableState

    @cached_property
    def real(self) -> RealTable:
        self.require_no_problem()
        return RealTable(self.version, self.state.text)

    @property
    def ends_game(self) -> bool:
        """Whether the real table is one on which a rule has ended the game."""
        state = self.real.table.copy()
        state.phase, state.begun, state.owed, state.ended = self.machine.first_phase, False, [], None
        return bool(find_missed_ending(state))

    @property
    def basis(self) -> str:
        """A digest of the logged values that have been changed or are drawn, of the tables concerned."""
        real, writer = self.real, Writer(self.session.setting, ENGLISH)
        changed = real.keys.get("players", {})
        seats = [seat for seat, name in enumerate(self.names) if name in changed] or [self.seat]
        names = {*writer.ruleset.fields_in_picture, *real.keys, *chain(*changed.values())}
        fields = [one for seat in seats for one in real.fields(seat) if one[1].name in names]
        values = [writer.value(f.type, real.logged.field_values(owner)[f.index]) for owner, f in fields]
        return digest_of(real.logged.round, values)

    def catch_up(self, verb: str) -> bool:
        """Keeps the changes, whatever has happened. If the table under them has moved on, it says so."""
        if not super().catch_up(verb):
            return False
        self.state.deselect()
        self.state.screen, self.state.searched = "table", False
        if self.state.text:
            message = _(
                "Play has gone on meanwhile. Your changes are kept: see that the table still matches."
            )
            self.request.notice = Notice(message, "doubt")
        return True


class SlipsScreen(RealTableScreen):
    """Offers the slips that would explain the real table, or to play on from it."""

    template = "slips.html"

    @property
    def changes(self) -> list[str]:
        """A sentence for each field that differs."""
        speaker, found = self.speaker, []
        for seat, field, holder in self.real.table.fields():
            real, logged = holder[field.index], self.real.logged.field_values(seat)[field.index]
            if repr(real) != repr(logged):
                values = _differing(field, real, logged)
                real, logged = (speaker.value(field.type, one) or _("nothing") for one in values)
                what = speaker.possessive(seat, speaker.name_as_words(field.name))
                form = _("{what}: {real} on the table, but {logged} by the log")
                found.append(speaker.as_sentence(form.format(what=what, real=real, logged=logged)))
        return found

    @property
    def slips(self) -> dict[str, Edit]:
        return _slips(self.version, self.state.text, language())

    def on_search(self, _word: str) -> None:
        self.state.searched = True

    def on_edit(self, _word: str) -> None:
        self.state.screen, self.state.searched = "table", False

    def on_mend(self, words: str) -> None:
        edit = look_up(words, self.slips)
        change = self.session.splice(edit.start, edit.stop, edit.entries)
        self.after_correction(change, Notice(_("The log is mended, and agrees with the real table."), "good"))

    def _base(self) -> tuple[LogVersion, list[Entry]]:
        """The log that the correction is to follow, and the moves that are to follow it.

        Those are the moves that wait for other players. A correction that has just ended the game is dropped.
        """
        session, entries = self.session, self.version.entries
        if entries and isinstance(last := entries[-1], Fix) and last.position.phase == OVER:
            return session.try_splice(len(entries) - 1, len(entries), []), []
        return session.before_waiting()

    def on_fix(self, word: str) -> None:
        session, real, ends = self.session, self.real, bool(word) and self.ends_game
        for seat, name in enumerate(self.names):
            if name in real.keys.get("players", {}):
                real.check_turn(seat)
        base, waiting = self._base()
        try:
            if ends:
                # The replay finishes the round before it ends the game, and the correction must undo that.
                (draft := Draft(base)).add_position("fix", {"phase": OVER})
                position = {"phase": OVER} | real.changes_from(draft.replay.state)
            else:
                position = real.changes_from(base.table)
            if position:
                change = session.fix(position, base, [] if ends else waiting)
            else:
                change = session.commit(self.version if waiting else base)
        except Refusal as refusal:
            raise RefereeError(problem_text(self.speaker, refusal.problem)) from None
        endings = self.speaker.ruleset.endings
        warnings = (one for one in change.warnings if one.line in change.lines and one.rule not in endings)
        clash = next((one.about for one in warnings if isinstance(one.about, ImpossiblePosition)), None)
        remark = self.speaker.as_sentence(problem_text(self.speaker, clash)) if clash else ""
        is_over = change.after.final_outcome
        text = _("The game ends on the real table.") if is_over else _("Play goes on from the real table.")
        self.after_correction(change, Notice(text, "doubt" if clash else "good", remark=remark))


def _differing(field: Field, one: Value, other: Value) -> tuple[Value, Value]:
    """Two values of a field, without the keys or items that they share."""
    if type(one) is dict:
        keys = [key for key in one if repr(one[key]) != repr(other[key])]
        return {key: one[key] for key in keys}, {key: other[key] for key in keys}
    if field.type.is_list and type(one) is type(other) is list:
        return unmatched(one, other, repr), unmatched(other, one, repr)
    return one, other


# Cached because the search has a time limit, so a second run might miss the slip that the page offered.
@lru_cache(maxsize=2)
def _slips(version: LogVersion, text: str, _language: str) -> dict[str, Edit]:
    """Maps wording to edit, likeliest first, for edits that make the whole log hold and show no secret."""
    resolved = version.resolved
    # The table is from before the moves that wait for other players, so those are blanked out.
    played = resolved.entries.copy()
    for at in version.waiting_entries:
        played[at] = WrittenNote(played[at].line, "")
    compared = replace(resolved, entries=[*played, RealTable(version, text).as_expect])
    if not isinstance((outcome := play(compared)).problem, Mismatch):
        return {}
    found = {}
    for edits, _more, holds_to in find_slips(outcome, _SECONDS).suggestions:
        for edit in edits[:2] if holds_to is None else ():
            entries = (*edit.entries, *compared.entries[edit.start : edit.stop])
            kinds = [one.parses[0][0] for one in entries if isinstance(one, WrittenMove)]
            is_whole = resolved.entries[edit.start : edit.stop] == compared.entries[edit.start : edit.stop]
            if kinds and is_whole and not any(kind.secret for kind in kinds):
                found[_slip_text(compared, edit)] = edit
    return found


def _slip_text(resolved: ResolvedLog, edit: Edit) -> str:
    """Describes an edit. The last of `resolved.entries` must be the real table's `expect`."""
    speaker, entries = Speaker(resolved.setting), resolved.entries

    def moves_text(some: Sequence[Entry]) -> str:
        return _("; ").join(move_text(speaker, one) for one in some if isinstance(one, WrittenMove))

    old, new = moves_text(entries[edit.start : edit.stop]), moves_text(edit.entries)
    if edit.start == len(entries) - 1:
        return _("“{new}” was played, and hasn't been tapped yet.").format(new=new)
    if old and new:
        form = _("it was “{new}”, and not “{old}”")
    else:
        form = _("“{new}” is missing") if new else _("“{old}” wasn't played")
    text = form.format(new=new, old=old)
    if rounds := [one.number for one in entries[: edit.start] if isinstance(one, Round)]:
        text = _("{what}: {value}").format(what=round_text(rounds[-1]), value=text)
    return speaker.as_sentence(text)
