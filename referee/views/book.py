"""A ruleset's parts in players' words, for rulebooks, comparisons and schemas."""

from referee.authoring.samples import settings
from referee.engine.machine import Machine
from referee.i18n import N_, _
from referee.model.ruleset import PASS, Kind, MoveKind, Note, Option, Phase, Table
from referee.model.types import CELL, DIRECTION, FLAG, NUMBER, PLAYER, TEXT, Type
from referee.notation.write import Writer

_HOMES = {
    "move": N_("The move {name}"),
    "phase": N_("The {name} phase"),
    "action": N_("The action {name}"),
    "define": N_("Working out {name}"),
    "after every move": N_("After every move"),
    "after every round": N_("After every round"),
    "in every position": N_("In every position"),
    "scoring": N_("Scoring"),
}


class Book:
    def __init__(self, machine: Machine) -> None:
        self.ruleset = machine.ruleset
        self.settings = settings(machine)
        self.setting = self.settings[self.ruleset.players[1]]
        self.writer = Writer(self.setting)

    def players(self) -> str:
        low, high = self.ruleset.players
        if low < high:
            return _("{low} to {high} players").format(low=low, high=high)
        return _("1 player") if low == 1 else _("{count} players").format(count=low)

    def usual(self, option: Option) -> str:
        """An option's default, which may depend on how many play."""
        values = {}
        for count, setting in self.settings.items():
            each = [self.writer.value(option.type, value) for value in setting.options[option.name]]
            values[count] = each[0] if len(set(each)) == 1 else "/".join(each)
        if len(set(values.values())) == 1:
            return values[self.ruleset.players[0]]
        return _(", ").join(
            _("{value} with {count} playing").format(value=value, count=count)
            for count, value in values.items()
        )

    def allowed(self, option: Option) -> str:
        values = self.type(option.type)
        return _("{values}, for each player").format(values=values) if option.per_player else values

    def type(self, type_: Type) -> str:
        if type_.key:
            return _("for each {key}: {value}").format(key=self.type(type_.key), value=self.type(type_.inner))
        if type_.is_list:
            return _("list of {what}").format(what=self.type(type_.inner))
        if type_.optional:
            return _("{what} or none").format(what=self.type(type_.or_none(False)))
        if type_.bounds:
            return _("{low} to {high}").format(low=type_.bounds[0], high=type_.bounds[1])
        built_in = {
            NUMBER.name: _("number"),
            FLAG.name: _("yes or no"),
            TEXT.name: _("text"),
            PLAYER.name: _("player"),
            CELL.name: _("cell"),
            DIRECTION.name: _("direction"),
        }
        return built_in.get(type_.name) or self.writer.name(type_.name)

    def note(self, note: Note) -> str:
        text = self.writer.text(note.text)
        return (
            _("({standing}) {text}").format(standing=_(note.standing), text=text) if note.standing else text
        )

    def home(self, home: str) -> str:
        what, _space, name = home.partition(" ")
        heading = _HOMES.get(home) or _HOMES.get(what)
        return _(heading).format(name=self.writer.name(name)) if heading else home

    def is_first_fit(self, home: str) -> bool:
        return any(
            f"{entry.what} {entry.name}" == home and entry.lines[0].endswith("that fits")
            for entry in self.ruleset.declarations
        )

    def rules_in(self, home: str) -> list[str]:
        """In the order in which they are tried, with those that are only continued there."""
        return [
            line.split()[1]
            for entry in self.ruleset.declarations
            if f"{entry.what} {entry.name}".strip() == home
            for line in entry.lines
            if line.lstrip().startswith("rule ")
        ]

    def traits(self, move: MoveKind) -> list[str]:
        traits = (
            (any(slot.role == "random" for slot in move.slots), _("drawn at random")),
            (move.secret, _("secret, so a log may leave it out")),
            (move.implied, _("may be left out where it has one answer")),
            (move.name == PASS, _("a log may leave it out")),
        )
        return [words for holds, words in traits if holds]

    def turns(self, phase: Phase) -> str:
        if not phase.steps:
            return _("by itself")
        return _("in turn") if phase.in_turn else _("all at once")

    def steps(self, phase: Phase) -> list[str]:
        lines = []
        for step in phase.steps:
            moves = [name for name in step.moves if name != PASS] or [PASS]
            form = _("may: {moves}") if PASS in step.moves else _("must: {moves}")
            written = _(" or ").join(self.writer.notation(self.ruleset.moves[name]) for name in moves)
            lines.append(form.format(moves=written))
        return lines

    def cell(self, kind: Kind, column: str, member: str) -> str:
        value = self.writer.value(kind.columns[column], kind.values[column][member])
        return _("{value} (assumed)").format(value=value) if (column, member) in kind.assumed else value

    def rows(self, table: Table) -> dict[tuple[str, ...], str]:
        return {
            tuple(
                map(self.writer.value, table.keys, key if len(table.keys) > 1 else [key])
            ): self.writer.value(table.type, value)
            for key, value in table.rows.items()
        }

    def board(self) -> str:
        if not self.ruleset.grid:
            return _("There is no board.")
        cells = list(self.ruleset.grid.spots)
        ways = _(", ").join(self.writer.value(DIRECTION, way) for way in self.ruleset.grid.directions)
        message = _(
            "The cells go from {first} at the top left to {last} at the bottom right. "
            "The directions are {ways}."
        )
        return message.format(first=cells[0], last=cells[-1], ways=ways)
