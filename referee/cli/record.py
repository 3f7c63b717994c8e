"""`referee record`: opens a log, or starts one, and hands it to the dialogue."""

import os
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import click

from referee.cli.common import override_options, ruleset_option
from referee.cli.record_dialogue import Dialogue
from referee.cli.record_keyboard import Keyboard, Pipe, open_keyboard
from referee.errors import NotSaved, Unreadable
from referee.files import refuse_to_overwrite
from referee.i18n import _
from referee.language.loader import bundled_rulesets, display_name, is_path, locate
from referee.language.model.ruleset import Ruleset
from referee.live.session import Session
from referee.live.storage import LogFile, sheet_as_log
from referee.logs.chats.remarks import doubt_lines, remark_lines
from referee.logs.edit import line_end
from referee.logs.notation.read import ambiguity_error
from referee.logs.read import SHEET_SUFFIXES, YAML_SUFFIXES, Log, RawLog, parse_log, read_raw
from referee.logs.resolve import Overrides, resolve_file, resolve_log
from referee.logs.setting import load_machine, make_setting
from referee.logs.spelling import split_names
from referee.logs.write import header_lines, make_header_data
from referee.standings.contents import Contents
from referee.text import fold, one_line, plain


class Flags(NamedTuple):
    """The game, players and overrides given on the command line."""

    game: str | None
    players: str | None
    overrides: Overrides


@click.command()
@click.argument("log", type=click.Path(readable=False))
@ruleset_option("--game", metavar="RULESET", help="The game of a new log.")
@click.option("--players", metavar="NAME,NAME", help="The players of a new log, clockwise.")
@override_options
def command(log: str, game: str | None, players: str | None, overrides: Overrides) -> None:
    """Keep a log at the table: start LOG, or go on with it.

    Each line is judged as it is typed, and saved unless it is a foul. Tab
    completes moves, and 'help' lists the commands. Lines can also be piped
    in; the exit status is then 1 if any was refused, and 2 if one couldn't be saved.

    \b
    Example:
      referee record game.yaml --game tic-tac-toe --players Ann,Bo
    """
    if log == "-":
        raise Unreadable(_("record needs the name of a file to write"))
    keyboard = open_keyboard()
    try:
        file = _prepare_file(log, Flags(game, players, overrides), keyboard)
        dialogue = Dialogue(Session.open(file), keyboard.say)
    except NotSaved as error:
        raise Unreadable(error.message) from None
    dialogue.open()
    keyboard.converse(dialogue)
    if isinstance(keyboard, Pipe) and file.has_failed:
        raise SystemExit(2)
    if isinstance(keyboard, Pipe) and not dialogue.all_lines_accepted:
        raise SystemExit(1)


def _prepare_file(name: str, flags: Flags, keyboard: Keyboard) -> LogFile:
    """Opens the file to record in. A new one gets a header, and an existing one must match the flags."""
    file = LogFile(name)
    if file.data:
        raw = read_raw(name, flags.game and _find_game(flags.game), split_names(flags.players or ""))
        if raw.is_converted():
            return _copy_sheet(raw, flags, keyboard)
    if not file.data and name.lower().endswith(SHEET_SUFFIXES):
        message = _("record doesn't write sheets; give a name that ends in .yaml, or use 'referee sheet'")
        raise NotSaved(message)
    text = file.decode(file.data)
    if any(line.strip()[:1] not in ("", "#") for line in text.splitlines()):
        _check_flags(parse_log(text.encode(), name, file.path.parent), flags)
        return file
    if not os.path.isdir(folder := os.path.dirname(os.path.realpath(name))):
        raise NotSaved(_("there is no folder {folder}").format(folder=folder))
    lines = header_lines(_ask_header(file.path.parent, flags, keyboard))
    text += line_end(text).join(lines if text[-1:] in ("", "\n", "\r") else ["", *lines])
    # Raises if the game can't be begun, so that no file is made for it.
    Session(text, name, file.path.parent)
    file.save(text)
    return file


def _copy_sheet(raw: RawLog, flags: Flags, keyboard: Keyboard) -> LogFile:
    """Finds or makes a sheet's or a chat's copy as a log, beside it. The original is never written to."""
    sheet, resolved = Path(raw.file), resolve_file(raw)
    for number in count(1):
        name = str(sheet.with_name(sheet.stem + f"-{number}" * (number > 1) + YAML_SUFFIXES[0]))
        copy = LogFile(name)
        text = sheet_as_log(resolved, sheet.name) if copy.data is None else copy.decode(copy.data)
        if (log := parse_log(text.encode(), name, raw.folder)).get("copy-of") != sheet.name:
            refuse_to_overwrite(copy.path)
        # An earlier copy may be of another game, or of the sheet before it was changed.
        if copy.data is None or Contents.of(resolve_log(log)).holds(Contents.of(resolved)):
            break
    _check_flags(log, flags)
    if copy.data is None:
        copy.save(text)
    message = _("{sheet} stays as it is, and the game goes on in its copy, {file}.")
    keyboard.say(message.format(sheet=raw.file, file=name))
    for line in (*doubt_lines(resolved.passed_over), *remark_lines(resolved.passed_over)):
        keyboard.say(one_line(line))
    return copy


def _ask_header(folder: Path, flags: Flags, keyboard: Keyboard) -> dict[str, Any]:
    """Makes a new log's header, asking for what the flags don't give."""
    game, players, overrides = flags

    def read_game(text: str) -> list[str]:
        load_machine(games := [_find_game(text), *map(_find_game, overrides.rules)])
        return games

    def read_players(text: str) -> list[str]:
        return make_setting(machine, split_names(text)).names

    if game is None:
        known = {display_name(name): path for name, path in bundled_rulesets().items()}
        main = _(", ").join(name for name, path in known.items() if path.parent.name != "variants")
        question = _("Which game? ({games}, a variant or a .rules file)").format(games=main)
        games = keyboard.ask(question, read_game, list(dict.fromkeys([*known, *bundled_rulesets()])))
    else:
        games = read_game(game)
    machine = load_machine(games)
    question = _("Who plays? (clockwise from the first player, with commas between)")
    names = keyboard.ask(question, read_players) if players is None else read_players(players)
    return make_header_data(machine, games, names, overrides, folder)


def _find_game(text: str) -> str:
    """Returns a path unchanged, or else the name of the bundled ruleset with this title or prefix."""
    if is_path(text := text.strip()):
        return text
    begun = [name for name in bundled_rulesets() if text and name.startswith(fold(text))]
    # A game's name is a prefix of its variants' names, so matching those too isn't ambiguous.
    if begun and not all(name.startswith(min(begun, key=len)) for name in begun):
        raise ambiguity_error(text, begun)
    return min(begun, key=len) if begun else locate(text, Path()).stem


def _check_flags(log: Log, flags: Flags) -> None:
    """Refuses a flag that differs from the log's header, as a later `check` wouldn't be given that flag."""
    game, players, overrides = flags
    setting, flagged = resolve_log(log).setting, resolve_log(log, overrides).setting

    def files(ruleset: Ruleset) -> set[str]:
        return set(map(os.path.realpath, ruleset.files))

    same = {
        "--game": game is None or files(load_machine([_find_game(game)]).ruleset) <= files(setting.ruleset),
        "--players": players is None or [*map(plain, split_names(players))] == [*map(plain, setting.names)],
        "--rules": files(flagged.ruleset) == files(setting.ruleset),
        "--option": flagged.options == setting.options,
        "--ruling": flagged.rulings == setting.rulings,
    }
    if flag := next((flag for flag, agrees in same.items() if not agrees), None):
        message = _("{file} has been begun, and {flag} differs from it; leave the flag out, or edit the file")
        raise Unreadable(message.format(file=log.file, flag=flag))
