"""The real table, as changes to the replay's. They are kept as the text of a position."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from referee.app.player_view import DecisionPoint, standstill
from referee.app.request import out_of_date
from referee.app.screen import AtTable
from referee.engine.state import State
from referee.errors import RefereeError
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Field
from referee.language.model.values import Unknown, Value, identical
from referee.live import typed_line
from referee.live.ahead import waits
from referee.live.draft import Draft
from referee.logs import apply_position
from referee.logs.edit import NewEntry
from referee.logs.entries import Expect
from referee.logs.notation.write import Writer
from referee.logs.position import Position, position_value


class RealTable:
    def __init__(self, game: DecisionPoint, text: str) -> None:
        self.game, self.setting = game, game.state.setting
        try:
            typed_line.check_text(text)
            self.keys: dict[str, Any] = json.loads(text or "{}")
        except (ValueError, RecursionError):
            raise out_of_date() from None
        if not isinstance(self.keys, dict):
            raise out_of_date()

    def draft(self) -> Draft:
        return Draft(self.game.edition.fed, self.game.edition.next_line)

    @cached_property
    def look(self) -> Expect:
        """As an entry that compares it. It is held to the phase, so that no pass is filled in for it."""
        state = self.game.state
        begun = state.round == self.game.edition.fed.begun_round and state.ended is None
        entry = self.draft().read(
            NewEntry("expect", ({"phase": state.phase_name} if begun else {}) | self.keys)
        )
        assert isinstance(entry, Expect)
        return entry

    @cached_property
    def state(self) -> State:
        state = self.game.state.copy()
        if self.keys:
            changes = Position(self.look.position.place, values=self.look.position.values)
            apply_position.fix(state, changes, lambda type_, *_whose: Unknown(type_))
        return state

    def fields(self, seat: int) -> Iterator[tuple[int | None, Field]]:
        """What a player can see and change of their own, and of the game's."""
        for owner in (seat, None):
            fields = self.setting.ruleset.fields_of(owner).values()
            yield from ((owner, field) for field in fields if not (field.noted or field.seen))

    def value(self, owner: int | None, field: Field) -> Value:
        return self.state.holder(owner)[field.index]

    def changed(self, owner: int | None, field: Field, value: Value) -> str:
        """The text with one more change. A key that is as the replay has it is left out."""
        keys, name = json.loads(json.dumps(self.keys)), "" if owner is None else self.setting.names[owner]
        own = keys if owner is None else keys.setdefault("players", {}).setdefault(name, {})
        was = self.game.state.holder(owner)[field.index]
        given = (
            {key: item for key, item in value.items() if not identical(item, was[key])}
            if field.type.is_map
            else value
        )
        own[field.name] = position_value(Writer(self.setting, ENGLISH), field.type, given)
        if identical(value, was):
            del own[field.name]
        keys["players"] = {player: some for player, some in keys.get("players", {}).items() if some}
        keys = {key: some for key, some in keys.items() if some != {}}
        return json.dumps(keys, ensure_ascii=False) if keys else ""

    def check_turn(self, owner: int | None) -> None:
        """While lines wait, a `fix` has its place only for a player who is to move, and has none waiting."""
        replay = self.game.edition.at_decision.replay
        if replay.waiting and (owner is None or owner not in self.game.movers or waits(replay, owner)):
            raise too_soon()


class AtRealTable(AtTable):
    @cached_property
    def real(self) -> RealTable:
        # Nothing can be compared past a problem.
        self.journal.draft()
        return RealTable(standstill(self.journal.recent), self.mark.text)

    def back_to_play(self) -> None:
        if self.mark.seat not in standstill(self.journal.recent).movers:
            self.mark.seat = None
        self.visit.go("play")


def too_soon() -> RefereeError:
    return RefereeError(
        _("Some players are ahead of the others. This can be put right once all have caught up.")
    )
