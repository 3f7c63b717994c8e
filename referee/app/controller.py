"""Answers the page. Both hosts give it the same JSON, and pass its JSON back."""

import base64
import gc
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from referee import limits
from referee.app import pages
from referee.app.catalogue import games_of
from referee.app.game_folder import GameFolder
from referee.app.request import ClientState, Forbidden, Notice, Parcel, Request, among, out_of_date
from referee.app.screen import Screen
from referee.app.screens.dispute import Settling, from_link
from referee.app.screens.edit_table import Editing
from referee.app.screens.files import Keeping, Opening, OwnRules, parcel
from referee.app.screens.history import Adding, Changing, History
from referee.app.screens.home import FirstScreen
from referee.app.screens.new_game import Seating
from referee.app.screens.play import Playing
from referee.app.screens.questions import Questions
from referee.app.screens.rulebook import Rulebook
from referee.app.screens.slips import Reconciling
from referee.app.screens.standings import Leagues
from referee.errors import NotSaved, RefereeError, Unreadable, mistakes_in
from referee.explain.words.speaker import capitalised, stopped
from referee.i18n import ENGLISH, LANGUAGES, _, speaking

SCREENS: dict[str, type[Screen]] = {
    "home": FirstScreen,
    "new": Seating,
    "play": Playing,
    "moves": History,
    "change": Changing,
    "add": Adding,
    "table": Editing,
    "slips": Reconciling,
    "keep": Keeping,
    "open": Opening,
    "questions": Questions,
    "settle": Settling,
    "rulebook": Rulebook,
    "rules": OwnRules,
    "standings": Leagues,
}
# On these, a tap is about the text that the page shows, and no other.
_WRITING = ("play", "change", "add", "table", "slips", "keep")
# These work on any screen, and write nothing.
_ANYWHERE = ("go", "resume", "fetch")
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT, "maxItems": 200}
_BOOKMARK = Draft202012Validator(
    {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            **dict.fromkeys(("file", "seen", "held", "text", "question"), _TEXT),
            **dict.fromkeys(("picks", "past", "undone", "games", "names"), _TEXTS),
            "screen": {"enum": list(SCREENS)},
            "seat": {"enum": [None, *range(limits.PLAYERS)]},
            "entry": {"type": "integer", "minimum": 0},
            "whole": {"type": "boolean"},
            "options": {"type": "object", "additionalProperties": _TEXTS},
            "rulings": {"type": "object", "additionalProperties": _TEXT},
        },
    }
)
_REQUEST = Draft202012Validator(
    {
        "type": "object",
        "properties": {
            **dict.fromkeys(("tap", "link", "language"), _TEXT),
            "wide": {"type": "boolean"},
            "fields": {"type": "object", "additionalProperties": _TEXT},
            "upload": {"type": "object", "required": ["name", "data"], "additionalProperties": _TEXT},
        },
    }
)


class NotARequest(Exception):
    """No page of ours sent it."""


def collect_seldom() -> None:
    """For a host to call once it has started. Looking for garbage would hold up the longest taps most."""
    gc.freeze()
    gc.set_threshold(100_000)


class Controller:
    """One request at a time."""

    def __init__(self, folder: Path) -> None:
        self.shelf = GameFolder(folder)

    def answer(self, data: str | bytes) -> str:
        try:
            request = json.loads(data, parse_float=str)
            json.dumps(request, ensure_ascii=False).encode()
            upload = request.get("upload") if _REQUEST.is_valid(request) else {}
            upload = upload is not None and Parcel(
                upload["name"], base64.b64decode(upload["data"], validate=True)
            )
        except (ValueError, KeyError, RecursionError):
            raise NotARequest from None
        # A bookmark from another version of the app is as good as none.
        mark = ClientState(**request["mark"]) if _BOOKMARK.is_valid(request.get("mark")) else ClientState()
        if link := request.get("link"):
            mark = from_link(link)
        visit = Request(
            self.shelf, mark, request.get("fields", {}), upload or None, request.get("wide", False)
        )
        with speaking(tag if (tag := request.get("language")) in LANGUAGES else ENGLISH):
            return json.dumps(self._reply(visit, request.get("tap", "")))

    def _reply(self, visit: Request, tap: str) -> dict[str, Any]:
        verb, _space, word = tap.partition(" ")
        is_stale = self._is_stale(visit.mark)
        if verb == "look" and not is_stale:
            return {}
        try:
            if is_stale:
                _catch_up(visit, refused=verb not in ("", "look", "unsaved", *_ANYWHERE))
            _act(visit, verb, word)
        except RefereeError as error:
            visit.notice = _notice(error)
        # Taken first, so that a change while the screen is drawn makes it stale, and not the other way round.
        visit.mark.seen = self._digest(visit.mark)
        screen, html = _drawn(visit)
        reply = {"mark": asdict(visit.mark), "html": html, "link": screen.link, "live": screen.is_live}
        if visit.download:
            reply["download"] = {
                "name": visit.download.name,
                "data": base64.b64encode(visit.download.data).decode(),
            }
        return reply

    def _digest(self, mark: ClientState) -> str:
        with suppress(RefereeError):
            return self.shelf.digest(mark.file) if mark.file else ""
        return ""

    def _is_stale(self, mark: ClientState) -> bool:
        return mark.screen in (*_WRITING, "moves") and mark.seen != self._digest(mark)


def _catch_up(visit: Request, refused: bool) -> None:
    """Whatever was half done was about a table that has gone, but for text that was typed."""
    if visit.mark.screen not in ("keep", "moves"):
        visit.go("play")
    if refused:
        message = _(
            "That tap wasn't taken: the game has been changed somewhere else. This is how it stands now."
        )
        raise Forbidden(Notice(message, "doubt"))


def _act(visit: Request, verb: str, word: str) -> None:
    mark = visit.mark
    if verb == "go":
        _go(visit, *word.split(" "))
    elif verb == "resume":
        visit.mark = ClientState("play", word)
    elif verb == "fetch":
        visit.download = parcel(visit, word)
    elif verb == "unsaved":
        raise NotSaved(_("this browser's storage is full or shut. Download your games, and delete some"))
    elif verb not in ("", "look"):
        SCREENS[mark.screen](visit).tap(verb, word)


def _go(visit: Request, screen: str, *numbers: str) -> None:
    """An entry's index and a seat may follow."""
    file, visit.fields = visit.mark.file, {}
    visit.go(among(screen, SCREENS))
    if screen == "home":
        visit.mark = ClientState()
    elif screen == "new":
        visit.mark.games = []
    elif screen in ("rulebook", "questions") and file:
        visit.mark.games = games_of(visit.shelf, visit.shelf.open(file).journal.edition.layout.log)
    elif screen == "questions":
        visit.mark.games = []
    if not all(number.isascii() and number.isdigit() and len(number) < 9 for number in numbers):
        raise out_of_date()
    if numbers:
        visit.mark.entry = int(numbers[0])
    if numbers[1:]:
        visit.mark.seat = among(numbers[1], range(limits.PLAYERS))


def _drawn(visit: Request) -> tuple[Screen, str]:
    """A screen that can't be drawn gives way to a plainer one of the same game, and at last to the first."""
    for plainer in ("play", "keep", "home"):
        try:
            screen = SCREENS[visit.mark.screen](visit)
            if visit.mark.file and isinstance(screen, Keeping):
                visit.shelf.read(visit.mark.file)
            return screen, pages.drawn(screen)
        except RefereeError as error:
            # The log's own screen says what is wrong with it, at its line.
            if visit.mark.screen != "play":
                visit.notice = visit.notice or _notice(error)
            visit.go(plainer)
            visit.mark = visit.mark if visit.mark.file and plainer != "home" else ClientState()
    return (screen := FirstScreen(visit)), pages.drawn(screen)


def _notice(error: RefereeError) -> Notice:
    if isinstance(error, Forbidden):
        return error.notice
    if isinstance(error, NotSaved):
        return Notice(stopped(_("That tap wasn't saved: {cause}").format(cause=error.message)))
    text = mistakes_in(error)[0].message if isinstance(error, Unreadable) else error.message
    return Notice(stopped(capitalised(text)), "doubt")
