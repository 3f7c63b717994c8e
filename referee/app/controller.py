"""Handles the page's requests. The server and the export both pass JSON to the controller and back."""

import base64
import gc
import json
import os
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from referee import limits
from referee.app.game_folder import GameFolder
from referee.app.links import Link
from referee.app.request import (
    Attachment,
    ClientState,
    Notice,
    Phone,
    Request,
    TapRefused,
    digest_of,
    error_notice,
    find_choice,
)
from referee.app.screens import RulebookState, Screen
from referee.app.screens.ask import AskScreen, AskState
from referee.app.screens.backup import BackupScreen
from referee.app.screens.dispute import BoardScreen, SetTableScreen
from referee.app.screens.edit_table import EditTableScreen
from referee.app.screens.game_menu import GameMenuScreen, download
from referee.app.screens.history import AddMoveScreen, ChangeMoveScreen, HistoryScreen
from referee.app.screens.home import HomeScreen, RulebookScreen
from referee.app.screens.new_game import NewGameScreen
from referee.app.screens.open_log import OpenLogScreen
from referee.app.screens.own_rules import OwnRulesScreen, RuleScreen
from referee.app.screens.play import OwnPlayScreen, PlayScreen, SeatScreen
from referee.app.screens.questions import QuestionsScreen, QuestionsState
from referee.app.screens.real_table import SlipsScreen
from referee.app.screens.result import EnterResultScreen, FinalTablesScreen, ResultScreen, has_only_a_result
from referee.app.screens.standings import StandingsScreen
from referee.errors import NotSaved, RefereeError, RulesetError
from referee.i18n import ENGLISH, LANGUAGES, _, use_language
from referee.language.loader import SUFFIX

SCREENS: dict[str, type[Screen[Any]]] = {
    "home": HomeScreen,
    "new": NewGameScreen,
    "play": PlayScreen,
    "seat": SeatScreen,
    "moves": HistoryScreen,
    "change": ChangeMoveScreen,
    "add": AddMoveScreen,
    "table": EditTableScreen,
    "slips": SlipsScreen,
    "keep": GameMenuScreen,
    "open": OpenLogScreen,
    "questions": QuestionsScreen,
    "settle": AskScreen,
    "rulebook": RulebookScreen,
    "rules": OwnRulesScreen,
    "rule": RuleScreen,
    "standings": StandingsScreen,
    "backup": BackupScreen,
    "enter": EnterResultScreen,
    "final": FinalTablesScreen,
}
# The screens that take the place of a kept game's in a dispute.
_DISPUTE_SCREENS: dict[str, type[Screen[Any]]] = {"play": BoardScreen, "table": SetTableScreen}
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT, "maxItems": 200}
# The schema for each type that a field of a client's state can have.
_FIELD_SCHEMAS: dict[object, object] = {
    str: _TEXT,
    bool: {"type": "boolean"},
    int: {"type": "integer", "minimum": 0},
    int | None: {"enum": [None, *range(limits.PLAYERS)]},
    list[str]: _TEXTS,
    dict[str, str]: {"type": "object", "additionalProperties": _TEXT},
    dict[str, list[str]]: {"type": "object", "additionalProperties": _TEXTS},
}
_REQUEST = Draft202012Validator(
    {
        "type": "object",
        "properties": {
            **dict.fromkeys(("tap", "link", "language"), _TEXT),
            **{key: {"type": "boolean"} for key in ("wide", "chosen")},
            "fields": {"type": "object", "additionalProperties": _TEXT},
            "phone": {
                "type": "object",
                "properties": {one.name: _TEXT for one in fields(Phone)},
                "additionalProperties": False,
            },
            "upload": {"type": "object", "required": ["name", "data"], "additionalProperties": _TEXT},
        },
    }
)


class NotARequest(Exception):
    """Raised for data that the app's page would never send."""


class Controller:
    """Answers requests about the games in a folder, one at a time. It `is_shared` by several phones."""

    def __init__(self, folder: Path, is_shared: bool = False, results_file: Path | None = None) -> None:
        self._is_shared = is_shared
        self.folder = self._with_brought_rules = GameFolder(folder)
        self.folder.results_file = results_file

    def answer(self, data: str | bytes) -> str:
        """Takes a request's JSON, and gives the reply's. static/host.js describes both."""
        sent, upload = _parse_request(data)
        request = Request(self.folder, _parse_state(sent.get("mark")), sent.get("fields", {}), upload)
        request.wide, request.language_chosen = sent.get("wide", False), sent.get("chosen", False)
        request.phone, request.is_shared = Phone(**sent.get("phone", {})), self._is_shared
        tap = sent.get("tap", "")
        with use_language(tag if (tag := sent.get("language")) in LANGUAGES else ENGLISH):
            try:
                self._follow(request, sent.get("link", ""), tap)
            except RefereeError as error:
                request.state, request.notice = ClientState(), error_notice(error)
            return json.dumps(self._reply(request, tap))

    def _follow(self, request: Request, link: str, tap: str) -> None:
        """Goes where a link leads, or from the rulebook back to a dispute, with any rules that it brings."""
        if link:
            request.state = _state_from_link(read := Link.read(link))
            if {*read.game} & {*self.folder.names((SUFFIX,))} - {*read.rules}:
                message = _(
                    "This link doesn't bring its rules, so yours of that name are used. They may differ."
                )
                request.notice = Notice(message, "doubt")
        elif tap == "back" and isinstance(old := request.state, RulebookState):
            request.state = replace(_state_from_link(Link.read(old.back)), file=old.file, own=old.own)
        if own := request.state.own:
            if self._with_brought_rules.brought != own:
                self._with_brought_rules = GameFolder(self.folder.root, own)
            request.folder = self._with_brought_rules

    def _reply(self, request: Request, tap: str) -> dict[str, Any]:
        verb, _space, word = tap.partition(" ")
        if verb == "prepare":
            with suppress(RefereeError):
                QuestionsScreen(replace(request, state=QuestionsState(file=request.state.file))).prepare()
            _freeze_once("search")
            return {}
        has_changed = not request.state.table and request.state.seen != self.digest(request.state.file)
        if verb == "look" and not (has_changed or request.state.is_checking):
            return {}
        request.is_look, request.state.is_checking = verb == "look", False
        try:
            _handle(request, verb, word, has_changed)
        except RefereeError as error:
            request.notice = error_notice(error)
        # Digest before drawing, so that a change made meanwhile marks the page as stale and isn't missed.
        seen = self.digest(file := request.state.file)
        request.folder = request.folder if request.state.own else self.folder
        screen, html = _draw(request)
        request.state.seen = seen if request.state.file == file else self.digest(request.state.file)
        if screen.is_live:
            _freeze_once("game")
        reply = {
            "mark": asdict(request.state),
            "phone": asdict(request.phone),
            "html": html,
            "link": screen.link,
            # A game that another phone begins appears on the first screen.
            "live": screen.is_live or (self._is_shared and isinstance(screen, HomeScreen)),
        }
        if saved := request.download:
            reply["download"] = {"name": saved.name, "data": base64.b64encode(saved.data).decode()}
        return reply

    def digest(self, file: str) -> str:
        """A digest of a log, or with no file of the folder's list of files. Any thread may ask for it."""
        with suppress(RefereeError, OSError):
            if file:
                return self.folder.digest(file)
            return digest_of(sorted(name for name in os.listdir(self.folder.root) if name[0] != "."))
        return ""


@cache
def _freeze_once(_loaded: str) -> None:
    """Hides what has been loaded from the garbage collector, whose passes over it would slow a tap."""
    gc.freeze()


def _parse_request(data: str | bytes) -> tuple[dict[str, Any], Attachment | None]:
    try:
        sent = json.loads(data, parse_float=str)
        # Encoding rejects a lone surrogate, which could never be saved.
        json.dumps(sent, ensure_ascii=False).encode()
        if _REQUEST.is_valid(sent):
            file = sent.get("upload")
            return sent, file and Attachment(file["name"], base64.b64decode(file["data"], validate=True))
    except (ValueError, RecursionError):
        pass
    raise NotARequest


def _parse_state(stored: object) -> ClientState:
    """Parses the state that the page sent. If it is invalid, returns the home screen's state.

    Another version of the app may have stored it, so keys that the screen doesn't have are left out.
    """
    if not (isinstance(stored, dict) and isinstance(name := stored.get("screen"), str) and name in SCREENS):
        return ClientState()
    state_type: type[ClientState] = SCREENS[name].state_type
    schemas = {field.name: _FIELD_SCHEMAS[field.type] for field in fields(state_type)}
    if not Draft202012Validator({"properties": schemas}).is_valid(stored):
        return ClientState()
    return state_type(**{key: value for key, value in stored.items() if key in schemas})


def _state_from_link(link: Link) -> ClientState:
    """The state of the dispute that a link holds."""
    if link.table:
        return ClientState("play", seat=0, table=link.table, own=dict(link.rules))
    state: AskState | QuestionsState = AskState("settle", text=link.ask, question=link.question)
    if link.words or link.faq:
        state = QuestionsState("questions", words=link.words, faq=link.faq)
    state.games, state.own = [*link.game] or [""], dict(link.rules)
    state.rulings, state.options = dict(link.ruling), dict(link.option)
    return state


def _screen(request: Request) -> Screen[Any]:
    name = request.state.screen
    if request.state.table:
        return _DISPUTE_SCREENS.get(name, SCREENS[name])(request)
    if name != "play":
        return SCREENS[name](request)
    if has_only_a_result(request.folder, request.state.file):
        return ResultScreen(request)
    if (asking := SeatScreen(request)).is_due:
        return asking
    return PlayScreen(request) if asking.own_seat is None else OwnPlayScreen(request)


def _handle(request: Request, verb: str, word: str, has_changed: bool) -> None:
    """Handles a tap. The verbs named here work on any screen and write nothing; "look" only catches up."""
    if verb == "go":
        # For a screen that changes a move, an entry's key and a seat may follow.
        name, *words = word.split(" ")
        request.go(find_choice(name, SCREENS))
        request.fields, request.state = {}, ClientState() if name == "home" else request.state
        if words and issubclass(screen := SCREENS[name], ChangeMoveScreen):
            screen(request).choose(*words[:2])
    elif verb == "resume":
        request.state = ClientState("play", word)
    elif verb == "fetch":
        request.download = download(request, word)
    elif verb == "unsaved":
        raise NotSaved(_("this browser's storage is full or shut. Download your games, and delete some"))
    else:
        is_stale = has_changed and bool(request.state.file) and _screen(request).catch_up(verb)
        if verb in ("", "look", "back"):
            return
        if is_stale:
            message = _(
                "That tap wasn't taken: the game has been changed somewhere else. This is how it stands now."
            )
            raise TapRefused(Notice(message, "doubt", remark=request.notice.text if request.notice else ""))
        _screen(request).tap(verb, word)


def _draw(request: Request) -> tuple[Screen[Any], str]:
    """Draws the screen. On an error it falls back to the play screen, the game's menu, and then home."""
    is_plain_play = request.state == ClientState("play", request.state.file)
    for plainer in ("keep", "home") if is_plain_play else ("play", "keep", "home"):
        try:
            screen = _screen(request)
            if request.state.file and isinstance(screen, GameMenuScreen):
                # A damaged log still has a menu, but a missing one doesn't: this raises if it has gone.
                request.folder.read(request.state.file)
            html, request.state.basis = screen.render(), screen.basis
            return screen, html
        except RefereeError as error:
            # If the play screen failed, no notice is needed: the game's menu shows the error at its line.
            if request.state.screen != "play" or request.state.table:
                request.notice = request.notice or error_notice(error)
            elif isinstance(error, RulesetError):
                request.mistakes = error.faults
            request.go(plainer)
            request.state.table = ""
            if plainer == "home" or not request.state.file:
                request.state = ClientState()
    return (screen := HomeScreen(request)), screen.render()
