"""A new game: what is played, by whom, and under which handicaps, rulings and house rules."""

from contextlib import suppress
from datetime import date
from functools import cached_property
from referee.app.catalogue import Box
from referee.app.catalogue import boxes
from referee.app.catalogue import game_of
from referee.app.catalogue import games_of
from referee.app.catalogue import toggled
from referee.app.catalogue import variants_of
from referee.app.forms import turned
from referee.app.request import ClientState
from referee.app.request import Request
from referee.app.request import among
from referee.app.screen import Screen
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import RefereeError
from referee.i18n import ENGLISH
from referee.i18n import _
from referee.language.model.ruleset import Option
from referee.live.typed_line import check_text
from referee.logs.edit import as_written
from referee.logs.notation.write import Writer
from referee.logs.read import YAML_SUFFIXES
from referee.logs.script import read_script
from referee.logs.setting import make_setting
from referee.logs.write import header_lines
from typing import Any
from typing import NamedTuple


class Dial(NamedTuple):
    """An option's value for one seat, or for all."""

    key: str
    whose: str
    value: str
    usual: bool


class Seating(Screen):
    template = "new_game.html"

    def __init__(self, visit: Request) -> None:
        super().__init__(visit)
        mark = self.mark
        if not mark.games:
            self._remember()
        mark.names = [visit.fields.get(f"name{at}", name) for at, name in enumerate(mark.names)]
        visit.fields = {}
        low, high = self.machine.ruleset.players
        mark.names = (mark.names + [""] * low)[: max(low, min(high, len(mark.names)))]

    def _remember(self) -> None:
        """The last table is that of the game in hand, or else of the newest log."""
        mark = self.mark
        mark.games = [self.boxes[0].name]
        for name in [mark.file] if mark.file else self.shelf.names(YAML_SUFFIXES)[:1]:
            with suppress(RefereeError):
                if log := self.shelf.label(name).header:
                    setting = read_script(log, machine=self.shelf.machine(log.games)).setting
                    mark.games = games_of(self.shelf, log)
                    mark.names = [
                        name if name != _seat_name(at) else "" for at, name in enumerate(setting.names)
                    ]
                    mark.rulings, mark.options = dict(setting.rulings), _unusual(setting)

    @cached_property
    def boxes(self) -> list[Box]:
        return boxes(self.shelf)

    @property
    def game(self) -> Box:
        return game_of(self.boxes, self.mark.games)

    @property
    def variants(self) -> list[Box]:
        return variants_of(self.boxes, self.mark.games)

    @property
    def machine(self) -> Machine:
        return self.shelf.machine(self.mark.games)

    def _setting(self, names: list[str]) -> Setting:
        ruleset, options = self.machine.ruleset, list[tuple[str, Any]]()
        for name, values in self.mark.options.items():
            if (option := ruleset.options.get(name)) and (
                given := {n: v for n, v in zip(names, values, strict=False) if v}
            ):
                options.append((name, given if option.per_player else next(iter(given.values()))))
        rulings = [(name, reading) for name, reading in self.mark.rulings.items() if name in ruleset.rulings]
        return make_setting(self.machine, names, options, rulings)

    @property
    def setting(self) -> Setting:
        """With stand-ins for the names, which may be half typed."""
        return self._setting([_seat_name(at) for at in range(len(self.mark.names))])

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.setting)

    def seat_name(self, seat: int) -> str:
        return _seat_name(seat)

    @property
    def names(self) -> list[str]:
        return [" ".join(name.split()) or _seat_name(at) for at, name in enumerate(self.mark.names)]

    def dials(self, option: Option) -> list[Dial]:
        values, given = (
            self.writer.setting.options[option.name],
            _unusual(self.writer.setting).get(option.name, []),
        )
        return [
            Dial(
                f"{option.name} {at}",
                name if option.per_player else "",
                self.writer.value(option.type, values[at]),
                not any(given[at : at + 1]),
            )
            for at, name in enumerate(self.names if option.per_player else self.names[:1])
        ]

    @property
    def changed(self) -> dict[str, int]:
        """How many things of each kind differ from the printed game."""
        setting = self.writer.setting
        return {
            "variants": sum(box.name in self.mark.games for box in self.variants),
            "options": len(_unusual(setting)),
            "rulings": len(_readings(setting)),
        }

    @property
    def house_rules(self) -> list[str]:
        """What the variants that are picked say of themselves."""
        ruleset = self.writer.ruleset
        rules = sorted(ruleset.rules.values(), key=lambda rule: rule.place[:2])
        own = [rule.name for rule in rules if rule.place.file in ruleset.files[1:]]
        notes = [self.writer.text(note.text) for note in ruleset.notes] if ruleset.files[1:] else []
        return [*notes, *map(self.writer.sentence, own)]

    def on_game(self, name: str) -> None:
        self.shelf.machine(games := [among(name, [box.name for box in self.boxes if box.is_game])])
        self.mark.games, self.mark.options, self.mark.rulings = games, {}, {}

    def on_variant(self, name: str) -> None:
        self.mark.games = toggled(self.shelf, self.mark.games, name)

    def on_join(self, _word: str) -> None:
        self.mark.names.append("")

    def on_leave(self, word: str) -> None:
        seat = among(word, range(len(self.mark.names)))
        for values in (self.mark.names, *(v for name, v in self.mark.options.items() if self._is_own(name))):
            del values[seat : seat + 1]

    def _is_own(self, name: str) -> bool:
        option = self.machine.ruleset.options.get(name)
        return bool(option and option.per_player)

    def on_more(self, key: str) -> None:
        self._turn(key, 1)

    def on_less(self, key: str) -> None:
        self._turn(key, -1)

    def _turn(self, key: str, by: int) -> None:
        name, _space, word = key.partition(" ")
        setting, seats = self.setting, range(len(self.mark.names))
        option, seat = setting.ruleset.options[among(name, setting.ruleset.options)], among(word, seats)
        values = (self.mark.options.get(name, []) + [""] * len(seats))[: len(seats)]
        value = turned(setting, option.type, setting.options[name][seat], by)
        values[seat] = Writer(setting, ENGLISH).value(option.type, value)
        self.mark.options[name] = values

    def on_reading(self, key: str) -> None:
        (name, _space, reading), rulings = key.partition(" "), self.machine.ruleset.rulings
        self.mark.rulings[name] = among(reading, rulings[among(name, rulings)].readings)

    def on_start(self, _word: str) -> None:
        for name in self.names:
            check_text(name)
        setting, games = self._setting(self.names), self.mark.games
        options = {
            name: {n: v for n, v in zip(self.names, values, strict=True) if v}
            if self._is_own(name)
            else values[0]
            for name, values in _unusual(setting).items()
        }
        header = {
            "game": games[0] if len(games) == 1 else games,
            "date": (today := date.today().isoformat()),
            "players": setting.names,
            "options": as_written(options),
            "rulings": _readings(setting),
        }
        name = self.shelf.add_log(f"{today}-{self.game.name}", "\n".join(header_lines(header)))
        self.visit.mark = ClientState("play", name)


def _seat_name(seat: int) -> str:
    return _("Player {number}").format(number=seat + 1)


def _unusual(setting: Setting) -> dict[str, list[str]]:
    """The options that aren't as usual, with "" for a seat where one is."""
    usual, writer = Setting(setting.machine, setting.names).options, Writer(setting, ENGLISH)
    return {
        name: [
            "" if one == other else writer.value(option.type, one)
            for one, other in zip(setting.options[name], usual[name], strict=True)
        ]
        for name, option in setting.ruleset.options.items()
        if setting.options[name] != usual[name]
    }


def _readings(setting: Setting) -> dict[str, str]:
    return {
        name: one for name, one in setting.rulings.items() if one != setting.ruleset.rulings[name].default
    }
