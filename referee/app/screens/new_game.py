"""The screen for a new game: what is played, by whom, and with which options, rulings and house rules."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from referee.app.forms import step_value
from referee.app.game_folder import GameFolder
from referee.app.request import ClientState, Notice, Request, TapRefused, find_choice, look_up
from referee.app.screens import GamesScreen, GamesState
from referee.engine.state import Setting
from referee.errors import RefereeError
from referee.i18n import ENGLISH, _
from referee.live.typed_line import checked_text
from referee.logs.edit import to_plain_data
from referee.logs.notation.write import Writer
from referee.logs.read import YAML_SUFFIXES, Log
from referee.logs.resolve import resolve_log
from referee.logs.setting import make_setting
from referee.logs.write import header_lines


@dataclass
class NewGameState(GamesState):
    names: list[str] = field(default_factory=list)
    # Each option has a value for each seat, or "" for the usual one.
    options: dict[str, list[str]] = field(default_factory=dict)
    rulings: dict[str, str] = field(default_factory=dict)


N = TypeVar("N", bound=NewGameState)


class SetUpScreen(GamesScreen[N]):
    """Sets what a log's header says."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        state = self.state
        if not state.games:
            # The players and rules are those of the open game, or else of the newest log.
            state.games = [self.rulesets[0].name]
            for name in [state.file] if state.file else self.folder.names(YAML_SUFFIXES)[:1]:
                with suppress(RefereeError):
                    if log := self.folder.summary(name).header:
                        self.start_from(log)
        state.names = [request.fields.get(f"name{at}", name) for at, name in enumerate(state.names)]
        request.fields = {}
        low, high = self.machine.ruleset.players
        state.names = (state.names + [""] * low)[: max(low, min(high, len(state.names)))]

    def start_from(self, log: Log) -> None:
        state, setting = self.state, resolve_log(log, machine=self.folder.machine(log.games)).setting
        state.games = self.folder.listed_names(log)
        state.names = [name if name != self.seat_name(at) else "" for at, name in enumerate(setting.names)]
        state.rulings, state.options = dict(setting.rulings), _unusual_options(setting)

    def _options(self, names: list[str], values: dict[str, list[str]]) -> dict[str, Any]:
        """Converts options from lists of values by seat to the form that a log uses."""
        known, found = self.machine.ruleset.options, dict[str, Any]()
        for name in (name for name in values if name in known):
            if given := {player: one for player, one in zip(names, values[name], strict=False) if one}:
                found[name] = given if known[name].per_player else next(iter(given.values()))
        return found

    def _setting(self, names: list[str]) -> Setting:
        ruleset, options = self.machine.ruleset, self._options(names, self.state.options).items()
        rulings = [(name, reading) for name, reading in self.state.rulings.items() if name in ruleset.rulings]
        return make_setting(self.machine, names, options, rulings)

    @cached_property
    def setting(self) -> Setting:
        """The game as it is set so far, with stand-ins for the names, which may be half typed."""
        return self._setting([self.seat_name(at) for at in range(len(self.state.names))])

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.setting)

    @staticmethod
    def seat_name(seat: int) -> str:
        return _("Player {number}").format(number=seat + 1)

    @property
    def names(self) -> list[str]:
        return [" ".join(name.split()) or self.seat_name(at) for at, name in enumerate(self.state.names)]

    @cached_property
    def unusual_options(self) -> dict[str, list[str]]:
        return _unusual_options(self.setting)

    @property
    def unusual_rulings(self) -> dict[str, str]:
        return unusual_rulings(self.setting)

    @property
    def variant_notes(self) -> list[str]:
        """The notes and rule sentences of the chosen variants."""
        ruleset = self.writer.ruleset
        rules = sorted(ruleset.rules.values(), key=lambda rule: rule.place[:2])
        own = [rule.name for rule in rules if rule.place.file in ruleset.files[1:]]
        notes = [self.writer.text(note.text) for note in ruleset.notes] if ruleset.files[1:] else []
        return [*notes, *map(self.writer.sentence, own)]

    def pick_game(self, games: list[str]) -> None:
        # A game that doesn't load is refused here, and the screen stays as it was.
        self.folder.machine(games)
        self.state.games, self.state.options, self.state.rulings = games, {}, {}

    def on_join(self, _word: str) -> None:
        self.state.names.append("")

    def on_leave(self, word: str) -> None:
        seat = find_choice(word, range(len(self.state.names)))
        per_player = [name for name, option in self.machine.ruleset.options.items() if option.per_player]
        for values in (self.state.names, *(self.state.options.get(name, []) for name in per_player)):
            del values[seat : seat + 1]

    def on_more(self, key: str) -> None:
        self._step(key, 1)

    def on_less(self, key: str) -> None:
        self._step(key, -1)

    def _step(self, key: str, by: int) -> None:
        name, _space, word = key.partition(" ")
        setting, seats = self.setting, range(len(self.state.names))
        option, seat = look_up(name, setting.ruleset.options), find_choice(word, seats)
        values = (self.state.options.get(name, []) + [""] * len(seats))[: len(seats)]
        value = step_value(setting, option.type, setting.options[name][seat], by)
        values[seat] = Writer(setting, ENGLISH).value(option.type, value)
        self.state.options[name] = values

    def on_reading(self, key: str) -> None:
        (name, _space, reading), rulings = key.partition(" "), self.machine.ruleset.rulings
        self.state.rulings[name] = find_choice(reading, look_up(name, rulings).readings)

    def header(self, day: str) -> dict[str, Any]:
        """The keys of the game's log."""
        for name in self.names:
            checked_text(name)
        setting, games = self._setting(self.names), self.state.games
        return {
            "game": games[0] if len(games) == 1 else games,
            "date": day,
            "players": setting.names,
            "options": to_plain_data(self._options(self.names, _unusual_options(setting))),
            "rulings": self.unusual_rulings,
        }


@dataclass
class StartState(NewGameState):
    # A game under way that the player has been told of.
    told_of: str = ""


class NewGameScreen(SetUpScreen[StartState]):
    """Sets up a game, and begins its log."""

    state_type = StartState
    template = "new_game.html"

    def on_start(self, _word: str) -> None:
        header = self.header(date.today().isoformat())
        if self.request.is_shared and (name := self._under_way(header)) not in ("", self.state.told_of):
            self.state.told_of = name
            message = _(
                "These players have a game under way already. Join it, or tap again to start another."
            )
            raise TapRefused(Notice(message, "doubt", button=(f"resume {name}", _("Join it"))))
        self.request.state = ClientState("play", add_game(self.folder, header))

    def _under_way(self, header: dict[str, Any]) -> str:
        """The name of another unfinished game of the same title, day and players, if there is one."""
        if not (game := self.folder.under_way()) or (log := game.log_text.log).file == self.state.file:
            return ""
        is_alike = (log.get("date"), {*game.setting.names}) == (header["date"], {*header["players"]})
        return (
            log.file
            if is_alike and self.folder.base_game(self.folder.listed_names(log)) == self.base_game
            else ""
        )


def add_game(folder: GameFolder, header: dict[str, Any]) -> str:
    """Saves a new game with no moves, under its date and its game's name."""
    lines = header_lines(header)
    lines[1] += f"  # id {os.urandom(4).hex()}"
    games = header["game"] if isinstance(header["game"], list) else [header["game"]]
    return folder.add_log(f"{header['date']}-{folder.base_game(games).name}", "\n".join(lines))


def unusual_rulings(setting: Setting) -> dict[str, str]:
    return {
        name: one for name, one in setting.rulings.items() if one != setting.ruleset.rulings[name].default
    }


def _unusual_options(setting: Setting) -> dict[str, list[str]]:
    """The options that differ from their defaults, as values by seat, with "" for a default value."""
    usual, writer = Setting(setting.machine, setting.names).options, Writer(setting, ENGLISH)
    return {
        name: [
            "" if one == other else writer.value(option.type, one)
            for one, other in zip(setting.options[name], usual[name], strict=True)
        ]
        for name, option in setting.ruleset.options.items()
        if setting.options[name] != usual[name]
    }
