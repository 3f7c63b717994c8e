"""Models a real table that differs from the log's, and offers to mend the log or play on from it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from referee.app.request import Notice, look_up, out_of_date
from referee.app.screens import DraftState, LogScreen
from referee.app.screens.play import move_text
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
from referee.language.model.values import Unknown, Value, identical, unmatched
from referee.live.draft import Refusal, WouldSkipPlayer, read_new_entry
from referee.live.log_version import LogVersion
from referee.live.typed_line import checked_text
from referee.logs import apply_position
from referee.logs.edit import NewEntry
from referee.logs.entries import Entry, Expect, Round, WrittenMove
from referee.logs.impossible import find_missed_ending
from referee.logs.notation.write import Writer
from referee.logs.position import Position, position_value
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
            fields = self.setting.ruleset.fields_of(owner).values()
            yield from (
                (owner, field)
                for field in fields
                if not field.noted and (self._is_start or not field.visible_if)
            )

    def value(self, owner: int | None, field: Field) -> Value:
        return self.table.field_values(owner)[field.index]

    def text_with(self, owner: int | None, field: Field, value: Value) -> str:
        """The position's text with one more change. Values that match the log's table are left out."""
        keys, name = json.loads(json.dumps(self.keys)), "" if owner is None else self.setting.names[owner]
        own = keys if owner is None else keys.setdefault("players", {}).setdefault(name, {})
        was = self.logged.field_values(owner)[field.index]
        given = {k: v for k, v in value.items() if not identical(v, was[k])} if field.type.is_map else value
        own[field.name] = position_value(Writer(self.setting, ENGLISH), field.type, given)
        if identical(value, was):
            del own[field.name]
        keys["players"] = {player: some for player, some in keys.get("players", {}).items() if some}
        keys = {key: some for key, some in keys.items() if some != {}}
        return json.dumps(keys, ensure_ascii=False) if keys else ""

    def check_turn(self, owner: int | None) -> None:
        """While any move waits, refuses a change unless its owner is to move and has no waiting move."""
        free = [seat for seat in self.version.movers if not self.version.has_waiting_move(seat)]
        if self.version.has_waiting_moves and owner not in free and not self._is_start:
            raise _too_soon()


class RealTableScreen(LogScreen[RealTableState]):
    """The base of the screens that edit the real table and list the slips that might explain it."""

    state_type = RealTableState

    @cached_property
    def real(self) -> RealTable:
        self.session.require_no_problem()
        return RealTable(self.version, self.state.text)


def _too_soon() -> RefereeError:
    message = _("Some players are ahead of the others. This can be put right once all have caught up.")
    return RefereeError(message)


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
        self.session.splice(edit.start, edit.stop, edit.entries)
        self.back_to_play(Notice(_("The log is mended, and agrees with the real table."), "good"))

    @property
    def ends_game(self) -> bool:
        """Whether the real table is one on which a rule has ended the game."""
        state = self.real.table.copy()
        state.phase, state.begun, state.owed = self.machine.first_phase, False, []
        return bool(find_missed_ending(state))

    def on_fix(self, word: str) -> None:
        position = self.real.keys | ({"phase": OVER} if word and self.ends_game else {})
        try:
            change = self.session.fix(position)
        except Refusal as refusal:
            raise RefereeError(problem_text(self.speaker, refusal.problem)) from None
        except WouldSkipPlayer as error:
            raise (_too_soon() if self.version.has_waiting_moves else error) from None
        endings, text = self.speaker.ruleset.endings, _("Play goes on from the real table.")
        warnings = (one for one in change.warnings if one.line in change.lines and one.rule not in endings)
        clash = next((one.about for one in warnings if isinstance(one.about, ImpossiblePosition)), None)
        remark = self.speaker.as_sentence(problem_text(self.speaker, clash)) if clash else ""
        self.back_to_play(Notice(text, "doubt" if clash else "good", remark=remark))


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
    compared = replace(resolved, entries=[*resolved.entries, RealTable(version, text).as_expect])
    if not isinstance((outcome := play(compared)).problem, Mismatch):
        return {}
    found = {}
    for edits, _more, holds_to in find_slips(outcome, _SECONDS).suggestions:
        for edit in edits[:2] if holds_to is None else ():
            entries = (*edit.entries, *compared.entries[edit.start : edit.stop])
            kinds = [one.parses[0][0] for one in entries if isinstance(one, WrittenMove)]
            if kinds and edit.stop <= len(resolved.entries) and not any(kind.secret for kind in kinds):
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
    rounds = [one.number for one in entries[: edit.start] if isinstance(one, Round)]
    when = round_text(rounds[-1]) if rounds else _("line {line}").format(line=entries[edit.start].line)
    return speaker.as_sentence(_("{what}: {value}").format(what=when, value=form.format(new=new, old=old)))
