"""Opening a log to record in: a new one gets its game and players, and an old one is held to the flags."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from referee.errors import NotSaved, Unreadable
from referee.files import refuse_to_overwrite
from referee.i18n import _
from referee.language.loader import bundled_rulesets, is_path, known_as, locate
from referee.language.model.ruleset import Ruleset
from referee.live.from_sheet import as_log
from referee.live.recorder import Recorder
from referee.live.session import LiveGame
from referee.live.storage import LogFile
from referee.logs.edit import line_end
from referee.logs.notation.read import ambiguous
from referee.logs.read import SHEET_SUFFIXES, YAML_SUFFIXES, Log, RawLog, parse_log, read_raw
from referee.logs.script import Overrides, read_script, whole_script
from referee.logs.setting import load_machine, make_setting
from referee.logs.write import header_lines, new_header, split_names
from referee.text import fold, plain

Answer = TypeVar("Answer")


class Asker(Protocol):
    @property
    def say(self) -> Callable[[str], None]: ...

    def ask(self, question: str, read: Callable[[str], Answer], words: Sequence[str] = ()) -> Answer:
        """What `read` makes of the answer. It refuses one by raising Unreadable."""


def open_recorder(
    name: str, game: str | None, players: str | None, overrides: Overrides, asker: Asker
) -> Recorder:
    file = LogFile(name)
    if file.data and (raw := read_raw(name, game and _game(game))).rows() is not None:
        return _from_sheet(raw, game, players, overrides, asker)
    if not file.data and name.lower().endswith(SHEET_SUFFIXES):
        raise NotSaved(
            _("record doesn't write sheets; give a name that ends in .yaml, or use 'referee sheet'")
        )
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


def _from_sheet(
    raw: RawLog, game: str | None, players: str | None, overrides: Overrides, asker: Asker
) -> Recorder:
    """The sheet is never written to."""
    sheet, name = Path(raw.file).name, str(Path(raw.file).with_suffix(YAML_SUFFIXES[0]))
    copy = LogFile(name)
    text = as_log(whole_script(raw), sheet) if copy.data is None else copy.text(copy.data)
    if (log := parse_log(text.encode(), name, raw.folder)).get("copy-of") != sheet:
        refuse_to_overwrite(copy.path)
    _hold_to_flags(log, game, players, overrides)
    if copy.data is None:
        copy.save(text)
    asker.say(
        _("{sheet} stays as it is, and the game goes on in its copy, {file}.").format(
            sheet=raw.file, file=name
        )
    )
    return Recorder(copy)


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
    return new_header(machine, games, names, overrides, file.path.parent)


def _game(text: str) -> str:
    """A path as typed, or a bundled ruleset's name from its title or its beginning."""
    if is_path(text := text.strip()):
        return text
    begun = [name for name in bundled_rulesets() if text and name.startswith(fold(text))]
    # A game's name is the beginning of its variants' names.
    if begun and not all(name.startswith(min(begun, key=len)) for name in begun):
        raise ambiguous(text, begun)
    return min(begun, key=len) if begun else locate(text, Path()).stem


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
