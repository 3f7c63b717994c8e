"""A finished game that nobody kept: entering its result or its final tables, and showing that result."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from referee.app.game_folder import GameFolder
from referee.app.request import ClientState, Notice, Request, TapRefused, find_choice
from referee.app.screens import LogScreen
from referee.app.screens.dispute import SetTableScreen, log_text
from referee.app.screens.new_game import NewGameState, SetUpScreen, add_game
from referee.app.screens.standings import Results
from referee.errors import RefereeError, Unreadable
from referee.explain.words.speaker import join_words
from referee.i18n import _
from referee.language.model.terms import OVER
from referee.language.model.values import Unknown
from referee.logs.apply_position import make_table
from referee.logs.edit import to_plain_data
from referee.logs.entries import WrittenNote
from referee.logs.metadata import parse_period, read_result
from referee.logs.position import write_position
from referee.logs.read import Log, RawLog
from referee.logs.resolve import ResolvedLog
from referee.standings.results import Counted, NotCounted, Omission, read_game_result
from referee.text import fold

_NOBODY = "nobody"


def winners_text(winners: list[str]) -> str:
    if len(winners) > 1:
        return _("{players} won").format(players=join_words(winners))
    return _("{player} won").format(player=winners[0]) if winners else _("Nobody won")


def is_entered(resolved: ResolvedLog) -> bool:
    """Whether a log has no play, but only a result or final tables."""
    position = resolved.position
    is_over = position.phase == OVER if position else resolved.log.get("result")
    return bool(is_over) and all(isinstance(entry, WrittenNote) for entry in resolved.entries)


def has_only_a_result(folder: GameFolder, name: str) -> bool:
    """Whether a log says how a game ended, and has no table to show."""
    log = folder.summary(name).header
    if not (log and log.get("result")) or log.get("position"):
        return False
    if not is_entered(folder.open(name).version.resolved):
        return False
    result = Results(folder).of(name).result
    return isinstance(result, Counted) or result.reason is not Omission.UNFINISHED


class ResultScreen(LogScreen[ClientState]):
    """Takes the place of the table, for a log that has only a result."""

    state_type = ClientState
    template = "result.html"

    @cached_property
    def result(self) -> Counted | NotCounted:
        return Results(self.folder).of(self.state.file).result

    @property
    def headline(self) -> str:
        result = self.result
        return winners_text(result.winners) if isinstance(result, Counted) else _refusal(result)


def _refusal(why: NotCounted) -> str:
    """Why a result doesn't count, with none of a log's keys."""
    if why.reason is Omission.NO_WINNERS:
        return _("Who won? The scores alone don't tell.")
    return _("That can't be the result: {cause}.").format(cause=why.cause or why.message)


@dataclass
class EnteringState(NewGameState):
    day: str = field(default_factory=lambda: date.today().isoformat())
    # The seats of the winners, or just "nobody"; and each seat's score as it is typed.
    winners: list[str] = field(default_factory=list)
    scores: list[str] = field(default_factory=list)
    # The final tables as far as they have been set, as a log.
    tables: str = ""


class EnterResultScreen(SetUpScreen[EnteringState]):
    """Enters a finished game, or changes one that was entered."""

    state_type = EnteringState
    template = "enter_result.html"

    def __init__(self, request: Request) -> None:
        typed, state = request.fields, request.state
        if state.file and not is_entered(request.folder.open(state.file).version.resolved):
            state.file = ""
        super().__init__(request)
        state, seats = self.state, range(len(self.state.names))
        state.day = typed.get("day", state.day)
        state.scores = [typed.get(f"score{at}", "".join(state.scores[at : at + 1])) for at in seats]
        state.winners = [one for one in state.winners if one in (_NOBODY, *map(str, seats))]

    def start_from(self, log: Log) -> None:
        super().start_from(log)
        state, names = self.state, self.names
        if state.file:
            state.day = str(log.get("date", ""))
            state.tables = self.folder.open(state.file).text if log.get("position") else ""
            with suppress(Unreadable):
                result = read_result(log)
                won = [str(at) for at, name in enumerate(names) if name in result.get("winners", ())]
                state.winners = won or [_NOBODY] * ("winners" in result)
                scores = result.get("scores", {})
                state.scores = ["" if scores.get(name) is None else str(scores[name]) for name in names]

    def on_won(self, word: str) -> None:
        word, state = find_choice(word, [_NOBODY, *map(str, range(len(self.names)))]), self.state
        others = [] if word == _NOBODY else [one for one in state.winners if one not in (word, _NOBODY)]
        state.winners = others + [word] * (word not in state.winners)

    def on_leave(self, word: str) -> None:
        super().on_leave(word)
        seat, state = int(word), self.state
        del state.scores[seat]
        kept = (int(one) for one in state.winners if one not in (word, _NOBODY))
        state.winners = [str(one - (one > seat)) for one in kept]

    def _keys(self) -> dict[str, Any]:
        if not self.state.day.strip():
            raise RefereeError(_("Pick the day on which it was played."))
        parse_period(self.state.day)
        return self.header(self.state.day.strip())

    def on_save(self, _word: str) -> None:
        keys, state, result = self._keys(), self.state, dict[str, Any]()
        typed = zip(keys["players"], state.scores, strict=True)
        scores = {name: fold(score) for name, score in typed if score.strip()}
        if wrong := [name for name, score in scores.items() if not re.fullmatch(r"-?[0-9]{1,9}", score)]:
            raise RefereeError(_("{player}'s score isn't a whole number.").format(player=wrong[0]))
        if not (state.winners or scores):
            raise RefereeError(_("Tap the cup of whoever won."))
        if state.winners:
            result["winners"] = [name for at, name in enumerate(keys["players"]) if str(at) in state.winners]
        if scores:
            result["scores"] = {name: int(score) for name, score in scores.items()}
        _save(self.request, keys | {"result": result})

    def on_tables(self, _word: str) -> None:
        keys, state, position = self._keys(), self.state, {"phase": OVER}
        with suppress(Unreadable):
            # Tables that were set for these rules and players are taken up again.
            earlier = self.folder.begin(state.tables).version
            if (earlier.setting.machine, earlier.setting.names) == (self.machine, keys["players"]):
                position = to_plain_data(earlier.log_text.log.get("position", position))
        resolved = self.folder.begin(log_text(keys | {"position": position})).version.resolved
        assert resolved.position
        table = make_table(resolved.setting, resolved.position)
        # An unknown field gets its value after set-up, from which the real one is a few taps away.
        for seat, one, holder in table.fields():
            if type(holder[one.index]) is Unknown and not one.visible_if:
                holder[one.index] = table.run_or(holder[one.index], one.initial, seat)
        text = log_text(keys | {"position": write_position(table)})
        self.request.state = ClientState("final", state.file, state.seen, 0, table=text)


class FinalTablesScreen(SetTableScreen):
    """Sets the tables that a game ended on. The referee works out the result."""

    template = "final_tables.html"

    @property
    def link(self) -> str:
        return ""

    def _keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = to_plain_data(self.version.log_text.log.keys)
        return keys | {"position": write_position(self.real.table) | {"phase": OVER}}

    @property
    def score(self) -> str:
        """The score of the player in view, by the tables as they now are."""
        result = _result_of(self.folder, self._keys())
        score = result.scores[self.names[self.seat]] if isinstance(result, Counted) else None
        return "" if score is None else _("{what}: {value}").format(what=_("Score"), value=score)

    def on_done(self, word: str) -> None:
        if not (word or self.ends_game):
            message = _("No rule ends the game on these tables. Has each player's been set?")
            raise TapRefused(Notice(message, "doubt", button=("done anyway", _("Score them as they stand"))))
        _save(self.request, self._keys())

    def on_form(self, _word: str) -> None:
        log, keys = self.version.log_text.log, self._keys()
        self.request.state = state = EnteringState("enter", self.state.file, self.state.seen)
        EnterResultScreen(self.request).start_from(log)
        state.day, state.tables = keys["date"], log_text(keys)


def _result_of(folder: GameFolder, keys: dict[str, Any]) -> Counted | NotCounted:
    raw = RawLog(log_text(keys).encode(), "result.yaml", folder.root)
    return read_game_result("", lambda: raw, folder.root).result


def _save(request: Request, keys: dict[str, Any]) -> None:
    """Saves a result if it would count, and shows it. An earlier one's other keys and comments stay."""
    folder, name = request.folder, request.state.file
    if isinstance(result := _result_of(folder, keys), NotCounted):
        raise RefereeError(_refusal(result))
    if name and is_entered((session := folder.open(name)).version.resolved):
        old = to_plain_data(session.version.log_text.log.keys) | dict.fromkeys(("result", "position"))
        comments = dict.fromkeys(re.findall(r"(?<!\S)#.*", session.text))
        session.rewrite("".join(f"{comment}\n" for comment in comments) + log_text(old | keys))
    else:
        name = add_game(folder, keys)
    request.state = ClientState("play", name)
