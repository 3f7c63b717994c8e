"""A game's setting, and its state: a table together with all that compiled rules can ask of it."""

from collections.abc import Mapping, Sequence
from typing import Self

from referee import limits
from referee.engine import decks, gaps, scoring
from referee.engine.deals import ANYWHERE
from referee.engine.lots import NoDeal
from referee.engine.machine import BUGS, Machine, as_ruleset_error
from referee.engine.table import OwedMove, Remark, RemarkKind, Table, Values, pieces_in
from referee.i18n import _
from referee.language.model.ruleset import Field, Writes
from referee.language.model.runtime import RuleBug
from referee.language.model.types import Type
from referee.language.model.values import Message, Unknown, Unseen, Value, is_known

_MADE_UP_NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
_STEPS_A_WARNING = 1_000


class _WatchedRulings(dict[str, str]):
    looked_up: set[str]

    def __getitem__(self, name: str) -> str:
        self.looked_up.add(name)
        return super().__getitem__(name)


class Setting:
    """What stays fixed for a game: the ruleset, players, rulings, and `options[name][seat]`."""

    def __init__(
        self,
        machine: Machine,
        names: Sequence[str],
        options: Mapping[str, Mapping[int, Value]] | None = None,
        rulings: Mapping[str, str] | None = None,
    ) -> None:
        self.machine = machine
        self.ruleset = ruleset = machine.ruleset
        self.names = list(names)
        self.rulings = {name: ruling.default for name, ruling in ruleset.rulings.items()}
        self.rulings.update(rulings or {})
        self.options: dict[str, list[Value]] = {}
        for name, option in ruleset.options.items():
            given, state = (options or {}).get(name, {}), State(self)
            self.options[name] = [
                given[seat] if seat in given else state.initial(option.default, seat) for seat in state.seats
            ]

    def with_rulings(self, rulings: Mapping[str, str]) -> "Setting":
        """The same setting, with other readings of some rulings."""
        return Setting(self.machine, self.names, self.options_by_seat(), self.rulings | dict(rulings))

    def watch_rulings(self) -> set[str]:
        """Gives a set, to which each ruling is added from now on when a rule looks it up."""
        self.rulings = watched = _WatchedRulings(self.rulings)
        watched.looked_up = set()
        return watched.looked_up

    def options_by_seat(self) -> dict[str, dict[int, Value]]:
        return {name: dict(enumerate(values)) for name, values in self.options.items()}

    def __reduce__(self) -> tuple[object, ...]:
        return Setting, (self.machine, self.names, self.options_by_seat(), self.rulings)


def player_names(count: int) -> list[str]:
    """Made-up names, for where there is no log to take them from."""
    return [_MADE_UP_NAMES[seat] if seat < len(_MADE_UP_NAMES) else f"P{seat + 1}" for seat in range(count)]


def sample_settings(machine: Machine) -> dict[int, Setting]:
    """For each number of players, a setting with made-up names and the usual options and rulings."""
    return {count: Setting(machine, player_names(count)) for count in machine.ruleset.player_counts}


class State(Table):
    """A table in a setting, which rules can run on. Its fields are empty unless it comes from `new`."""

    __slots__ = ("setting",)

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting.machine, len(setting.names))
        self.setting = setting

    @classmethod
    def new(cls, setting: Setting) -> "State":
        """A table as it is before the first phase begins."""
        state = cls(setting)
        state.set_initial_values()
        return state

    def copy(self) -> Self:
        twin = Table.copy(self)
        twin.setting = self.setting
        return twin

    def set_initial_values(self) -> None:
        """Gives each field its value to start with."""
        for seat, field, holder in self.fields():
            holder[field.index] = self.initial(field.initial, seat)

    def initial(self, function: str | None, seat: int | None) -> Value:
        """Runs the function for an initial value, without refuelling. A bug or unknown is a RulesetError."""
        try:
            return self.machine.fast[function or ""](self, seat)
        except BUGS as error:
            raise as_ruleset_error(error) from None
        except Unseen as unseen:
            # No move has been made yet, so the unknown value is the ruleset's mistake.
            raise as_ruleset_error(unseen) from None

    # ---- Called by compiled rules

    def take(self, items: list[Value], item: Value, rule: str | None, ordered: bool) -> list[Value]:
        """Returns the list without the item, where either is unknown. An impossible removal is ignored."""
        lots = self.lots.copy()
        try:
            rest = lots.take(items, item, rule, ordered)
        except NoDeal:
            return items
        self.lots, self.unsettled = lots, True
        return rest

    def must_hold(self, items: list[Value], item: Value, type_: Type, rule: str | None) -> bool:
        """Raises NoDeal unless some deal has the item in the list. An unknown item is narrowed to it."""
        if type(item) is not Unknown:
            try:
                self.lots.copy().take(items, item, rule, ordered=False)
            except NoDeal as error:
                error.type = type_
                raise
        elif item.among is not None and is_known(item.among) and is_known(items):
            item.among = [one for one in item.among if one in items] or item.among
        elif item.among is None and self.lots.lot_of(item) == ANYWHERE and not item.made_from:
            item.among = items
        return True

    def deck(self, name: str, pile: Value = None) -> list[Value]:
        deck = self.ruleset.decks[name]
        return decks.cards(self, deck) if pile is None else decks.pile_cards(self, deck, pile)

    def ranking(self, name: str, seat: int) -> Value:
        return scoring.builtin_value(self, name, seat)

    def owing(self) -> list[int]:
        return sorted({owed.seat for owed in self.owed})

    def yet_to_move(self) -> list[int]:
        """The players who have taken none of the phase's steps, and owe nothing."""
        fresh = [seat for seat in self.to_move if not self.steps[seat]] if self.begun else self.seats
        return [seat for seat in fresh if seat not in self.owing()]

    def all_of(self, piece: str) -> list[Value]:
        """Every piece of one type that is on the table."""
        fields = [(field, holder) for _seat, field, holder in self.fields() if field.type.core.name == piece]
        found = [one for field, holder in fields for one in pieces_in(holder[field.index], field)]
        self.fuel -= len(found) + len(self.ruleset.fields) * len(self.players)
        return found

    def in_places(self, seat: int | None, name: str) -> list[Value]:
        """The item in each of a list's named places (None if it is empty), and then any beyond the last."""
        holder, field = self.field_values(seat), self.ruleset.fields_of(seat)[name]
        items = list(holder[field.index])
        # A flag for each place but the last says that it has been emptied.
        for place, gap in enumerate(field.gaps):
            if holder[gap]:
                items.insert(place, None)
        return items + [None] * (len(field.places) - len(items))

    def put(self, seat: int | None, name: str, place: int, value: Value) -> None:
        """Puts a value in one of a list's named places, or empties the place if the value is None."""
        holder, field = self.field_values(seat), self.ruleset.fields_of(seat)[name]
        old, before = holder[field.index], self.in_places(seat, name)
        items = [*before[:place], value, *before[place + 1 :]]
        holder[field.index] = [item for item in items if item is not None]
        for index, gap in enumerate(field.gaps):
            passed = holder[gap] or any(item is not None for item in (before[index], *items[index:]))
            holder[gap] = items[index] is None and passed
        if self.trace:
            self.trace.changed(seat, name, None, old, holder[field.index])

    def close_up(self, seat: int | None, name: str) -> None:
        close_gaps(self.field_values(seat), self.ruleset.fields_of(seat)[name], if_empty=True)

    def ask(self, seat: int, choices: tuple[tuple[str, Values], ...]) -> None:
        if len(self.owed) >= limits.OWED:
            message = _("more than the limit of {limit:,} moves are asked for at once")
            raise RuleBug(message.format(limit=limits.OWED))
        self.fuel -= len(self.owed)
        if seat in self.seats:
            self.owed = [*self.owed, OwedMove(seat, choices)]
            if self.trace:
                self.trace.asked(seat, choices)

    def drop_out(self, seat: int, rule: str | None = None) -> None:
        """Takes the player out of the game. In a `once` phase, another player takes over their step.

        If nobody is left, the `rule` has ended the game, though the rules around it still run.
        """
        others = [other for other in self.seats if other != seat]
        if rule is not None and not others:
            self.ended = self.ended or rule
        if self.current_phase.once and seat in self.to_move and others:
            self.to_move, self.steps[others[0]] = others[:1], self.steps[seat]
            self.unsure = others[:1] if self.unsure else []
        self.seats = others
        self.to_move = [other for other in self.to_move if other != seat]
        self.unsure = [other for other in self.unsure if other != seat]
        self.owed = [owed for owed in self.owed if owed.seat != seat]
        if self.trace:
            self.trace.dropped_out(seat)

    def warn(self, rule: str | None, message: Message) -> None:
        self.fuel -= _STEPS_A_WARNING
        self.remarks.append(Remark(RemarkKind.WARNING, rule, message))

    def remark(self, what: str, rule: str | None) -> bool:
        """Adds a remark of the RemarkKind with this name. Gives True, so that a `possibly` passes."""
        self.remarks.append(Remark(RemarkKind[what], rule))
        return True

    def remark_if_assumed(self, member: str, assumed: set[str], kind: str, column: str) -> str:
        """Returns `member`, first adding a remark if its value in that column is only assumed."""
        if member in assumed:
            self.remarks.append(Remark(RemarkKind.ASSUMED_VALUE, None, None, (kind, column, member)))
        return member

    # ---- Called only by the tolerant program

    def forget(self, cause: Unknown, seat: int | None, writes: Writes, *pieces: tuple[Type, Value]) -> None:
        assert self.doubts
        gaps.change(self, given_up=self.doubts.given_up + 1)
        gaps.forget(self, cause, seat, writes, pieces)

    def if_all_stayed(self, value: Value) -> Value:
        """Gives a value that depends on who is still playing. Raises Unseen if somebody may have left."""
        if self.doubts and self.doubts.may_have_left:
            raise Unseen(self.doubts.cause)
        return value


def close_gaps(holder: list[Value], field: Field, if_empty: bool = False) -> None:
    """Clears a list's gap flags if the gaps no longer fit, or with `if_empty`, if the list is empty."""
    if field.gaps:
        items, room = holder[field.index], len(field.places) - sum(holder[gap] for gap in field.gaps)
        if type(items) is not list or len(items) > room or (if_empty and not items):
            for gap in field.gaps:
                holder[gap] = False
