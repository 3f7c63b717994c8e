"""Opening a log to record in: a new one gets its game and players, and an old one is held to the flags."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from referee.errors import NotSaved, Unreadable
from referee.i18n import _
from referee.live.game import LiveGame
from referee.live.typed import ambiguous
from referee.loading.files import bundled_rulesets, is_path, locate
from referee.loading.titles import known_as
from referee.logs.layout import NewEntry, as_written, line_end
from referee.logs.read import Log, parse_log
from referee.logs.script import Overrides, read_script
from referee.logs.seating import load_machine, make_setting
from referee.model.ruleset import Ruleset
from referee.notation.names import match_name
from referee.recording.recorder import Recorder
from referee.recording.storage import LogFile
from referee.text import fold, plain, printable

Answer = TypeVar("Answer")


class Asker(Protocol):
    def ask(self, question: str, read: Callable[[str], Answer], words: Sequence[str] = ()) -> Answer:
        """What `read` makes of the answer. It refuses one by raising Unreadable."""


def open_recorder(
    name: str, game: str | None, players: str | None, overrides: Overrides, asker: Asker
) -> Recorder:
    file = LogFile(name)
    text = file.text(file.data)
    if any(line.strip()[:1] not in ("", "#") for line in text.splitlines()):
        recorder = Recorder(file)
        _hold_to_flags(parse_log(text.encode(), name, file.path.parent), game, players, overrides)
        return recorder
    if not os.path.isdir(folder := os.path.dirname(os.path.realpath(name))):
        raise NotSaved(_("there is no folder {folder}").format(folder=folder))
    header = _header(file, game, players, overrides, asker)
    lines = header_lines(header)
    text += line_end(text).join(lines if text[-1:] in ("", "\n", "\r") else ["", *lines])
    LiveGame(text, name, file.path.parent)
    file.save(text)
    return Recorder(file)


def header_lines(header: dict[str, Any]) -> list[str]:
    """Keys that hold nothing are left out. The last line is empty, for the line end."""
    return [*(str(NewEntry(key, value)) for key, value in header.items() if value), "moves:", ""]


def _header(
    file: LogFile, game: str | None, players: str | None, overrides: Overrides, asker: Asker
) -> dict[str, Any]:
    def read_game(text: str) -> list[str]:
        load_machine(games := [_game(text), *map(_game, overrides.rules)])
        return games

    def read_players(text: str) -> list[str]:
        return make_setting(machine, split_names(text)).names

    if game is None:
        known = {known_as(name): path for name, path in bundled_rulesets().items()}
        main = _(", ").join(name for name, path in known.items() if path.parent.name != "variants")
        question = _("Which game? ({games}, a variant or a .rules file)").format(games=main)
        games = asker.ask(question, read_game, list(dict.fromkeys([*known, *bundled_rulesets()])))
    else:
        games = read_game(game)
    machine = load_machine(games)
    question = _("Who plays? (clockwise from the first player, with commas between)")
    names = asker.ask(question, read_players) if players is None else read_players(players)
    make_setting(machine, names, overrides.options, overrides.rulings)
    # One name may have been given in two languages, and the header holds it once.
    ruleset, options = machine.ruleset, dict[str, Any]()
    rulings = {match_name(ruleset, key, ruleset.rulings, "ruling"): value for key, value in overrides.rulings}
    for typed, value in overrides.options:
        key = match_name(ruleset, typed, ruleset.options, "name") or typed
        earlier = options.get(key)
        if isinstance(value, dict) and earlier is not None:
            value = (earlier if isinstance(earlier, dict) else dict.fromkeys(names, earlier)) | value
        options[key] = value
    games = [_from_log(name, file) if is_path(name) else name for name in games]
    return {
        "game": games[0] if len(games) == 1 else games,
        "players": names,
        "options": as_written(options),
        "rulings": rulings,
    }


def _game(text: str) -> str:
    """A path as typed, or a bundled ruleset's name from its title or its beginning."""
    if is_path(text := text.strip()):
        return text
    begun = [name for name in bundled_rulesets() if text and name.startswith(fold(text))]
    # A game's name is the beginning of its variants' names.
    if begun and not all(name.startswith(min(begun, key=len)) for name in begun):
        raise ambiguous(text, begun)
    return min(begun, key=len) if begun else locate(text, Path()).stem


def _from_log(path: str, file: LogFile) -> str:
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(file.path.parent))).as_posix()
    except ValueError:
        # On another drive.
        return os.path.abspath(path)


def split_names(text: str) -> list[str]:
    """By commas, or by spaces where there are none."""
    if printable(text) != text.replace("\t", " "):
        raise Unreadable(_("this line holds a control character; type it again"))
    text = re.sub(r"^\s*\[(.*)\]\s*$", r"\1", text)
    names = re.split("[,，、]", text) if re.search("[,，、]", text) else text.split()
    return [" ".join(name.split()) for name in names if name.strip()]


def _hold_to_flags(log: Log, game: str | None, players: str | None, overrides: Overrides) -> None:
    """`check` won't have the flags, so they may only repeat what the log says."""
    setting, flagged = read_script(log).setting, read_script(log, overrides).setting

    def files(ruleset: Ruleset) -> set[str]:
        return set(map(os.path.realpath, ruleset.files))

    same = {
        "--game": game is None or files(load_machine([_game(game)]).ruleset) <= files(setting.ruleset),
        "--players": players is None or [*map(plain, split_names(players))] == [*map(plain, setting.names)],
        "--rules": files(flagged.ruleset) == files(setting.ruleset),
        "--option": flagged.options == setting.options,
        "--ruling": flagged.rulings == setting.rulings,
    }
    if flag := next((flag for flag, agrees in same.items() if not agrees), None):
        message = _("{file} has been begun, and {flag} differs from it; leave the flag out, or edit the file")
        raise Unreadable(message.format(file=log.file, flag=flag))
