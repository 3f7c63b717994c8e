"""Logs and house rules on their way in and out."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from referee.app import pages
from referee.app.catalogue import Box
from referee.app.catalogue import boxes
from referee.app.request import ClientState
from referee.app.request import Notice
from referee.app.request import Parcel
from referee.app.request import Request
from referee.app.request import among
from referee.app.screen import Screen
from referee.errors import Mistake
from referee.errors import RefereeError
from referee.errors import Unreadable
from referee.errors import mistakes_in
from referee.files import decode
from referee.i18n import _
from referee.i18n import language
from referee.language.loader import SUFFIX
from referee.live.from_sheet import as_log
from referee.live.session import LiveGame
from referee.logs.notation.write import title
from referee.logs.read import NoGame
from referee.logs.read import RawLog
from referee.logs.read import YAML_SUFFIXES
from referee.logs.script import whole_script
from referee.logs.sheets.rows import WORKBOOK_SUFFIX
from referee.render.page.steps import Excerpt
from referee.render.page.steps import excerpt_of
from referee.render.spreadsheet import csv_file
from typing import NamedTuple


class Flaw(NamedTuple):
    where: str
    message: str
    source: Excerpt | None


class Texts(Screen):
    """A screen with a box for a file's text, which is typed, pasted or picked."""

    @property
    def text(self) -> str:
        return self.visit.fields.get("text", "")

    def _given(self, otherwise: str) -> tuple[str, str]:
        """The file's name and text. One that was picked is put in the box too, to be mended there."""
        if upload := self.visit.upload:
            self.visit.fields["text"] = decode(upload.data, upload.name)
        return upload.name if upload else otherwise, decode(self.text.encode(errors="replace"), otherwise)

    @property
    def flaws(self) -> list[Flaw]:
        return [_flaw(mistake) for mistake in self.visit.mistakes]


def _flaw(mistake: Mistake) -> Flaw:
    place = mistake.place
    where = _("{file}, line {line}").format(file=Path(place.file).name, line=place.line) if place else ""
    return Flaw(where, mistake.message, excerpt_of(place))


class Opening(Texts):
    """A sheet is opened as a log of its own.

    The bookmark's `text` names the file in the box, and `held` is the sheet on the shelf that it came from.
    Its `games` are for a sheet that names none, and its `question` is set while they are asked for.
    """

    template = "open_log.html"

    @property
    def boxes(self) -> list[Box]:
        return boxes(self.shelf)

    def on_read(self, _word: str) -> None:
        self.mark.held = "" if self.visit.upload else self.mark.held
        self.open()

    def on_game(self, name: str) -> None:
        self.mark.games = [among(name, [box.name for box in self.boxes])]
        self.open()

    def open(self) -> None:
        self.mark.question = ""
        try:
            raw = self._raw()
            script = whole_script(raw, fence=self.shelf.folder)
            text = decode(raw.data, raw.file) if raw.rows() is None else as_log(script, self.mark.held)
            self.visit.mark = ClientState("play", self.shelf.add_log(raw.file, text))
        except NoGame:
            self.mark.question = "game"
        except Unreadable as error:
            self.visit.mistakes = mistakes_in(error)

    def _raw(self) -> RawLog:
        """A file that was picked is put in the box too, to be mended there."""
        if upload := self.visit.upload:
            self.mark.text, self.mark.games = Path(upload.name).stem, []
            raw = RawLog(upload.data, upload.name, self.shelf.folder)
            rows = raw.rows()
            data = csv_file(rows or ()) if upload.name.lower().endswith(WORKBOOK_SUFFIX) else upload.data
            self.visit.fields["text"] = decode(data, upload.name)
            return raw
        game = self.mark.games[0] if self.mark.games else None
        return RawLog(self.text.encode(errors="replace"), self.mark.text or "pasted", self.shelf.folder, game)


class Keeping(Texts):
    """All that can be done with one log. Its text can be had however damaged it is."""

    template = "game_menu.html"

    @cached_property
    def game(self) -> LiveGame | None:
        try:
            return self.shelf.open(self.mark.file)
        except Unreadable as error:
            self.visit.mistakes = self.visit.mistakes or mistakes_in(error)
            return None

    @property
    def text(self) -> str:
        with suppress(Unreadable):
            return self.visit.fields.get("text") or decode(self.shelf.read(self.mark.file), self.mark.file)
        return ""

    @property
    def is_current(self) -> bool:
        """Whether the box was filled from the log as it still is. The bookmark's text has that digest."""
        return self.mark.text == self.mark.seen

    def on_write(self, _word: str) -> None:
        self.mark.held, self.mark.text = "text", self.mark.seen

    def on_read(self, _word: str) -> None:
        name, text = self._given(self.mark.file)
        game = self.game if self.is_current else None
        try:
            if game:
                game.journal.rewrite(text)
            # A log that is damaged, or has been changed meanwhile, stays as it is beside the copy.
            self.visit.mark = ClientState("play", self.mark.file if game else self.shelf.add_log(name, text))
        except Unreadable as error:
            self.visit.mistakes = mistakes_in(error)

    def on_ask(self, word: str) -> None:
        self.mark.held = among(word, ["remove", ""])

    def on_remove(self, _word: str) -> None:
        self.shelf.remove(self.mark.file)
        self.visit.notice = Notice(_("{file} is deleted.").format(file=self.mark.file), "good")
        self.visit.mark = ClientState()


def parcel(visit: Request, what: str) -> Parcel:
    """The log as it is kept, or its replay page."""
    name = visit.mark.file
    if among(what, ["log", "replay"]) == "log":
        return Parcel(name, visit.shelf.read(name))
    # Imported late: it brings in all that explains a game.
    from referee.render.page.replay_page import render

    page = render(visit.shelf.open(name).journal.edition.script, pages.environment(language()))
    return Parcel(f"{Path(name).stem}.html", page.encode(errors="replace"))


class OwnRules(Texts):
    template = "own_rules.html"

    @property
    def files(self) -> list[str]:
        return [path.name for path in self.shelf.own_rules()]

    def on_read(self, _word: str) -> None:
        from referee.authoring.lint import warnings_of

        try:
            wanted, text = self._given("house-rules.rules")
        except Unreadable as error:
            self.visit.mistakes = mistakes_in(error)
            return
        # Games lean on a file as it is, so another of its name is kept beside it.
        same = [path.name for path in self.shelf.own_rules() if path.read_bytes() == text.encode()]
        name = same[0] if same else self.shelf.add(wanted, SUFFIX, text)
        try:
            machine = self.shelf.machine([name])
        except Unreadable as error:
            if not same:
                self.shelf.remove(name, (SUFFIX,))
            self.visit.mistakes = mistakes_in(error)
            raise RefereeError(_("These rules have mistakes, so they weren't added.")) from None
        self.visit.fields, self.visit.mistakes = {}, warnings_of(machine)
        message = _("{game} is added as {file}. Pick it when you start a game.")
        remark = _("It can be played, but look at the warnings.") if self.visit.mistakes else ""
        self.visit.notice = Notice(
            message.format(game=title(machine.ruleset), file=name), "good", remark=remark
        )

    def on_remove(self, name: str) -> None:
        among(name, self.files)
        headers = (self.shelf.label(log).header for log in self.shelf.names(YAML_SUFFIXES))
        rules = (path.read_bytes() for path in self.shelf.own_rules())
        if any(header and name in header.games for header in headers) or any(
            f'"{name}"'.encode() in data for data in rules
        ):
            raise RefereeError(_("{file} is kept, as a game or other rules need it.").format(file=name))
        if self.mark.held == name:
            self.shelf.remove(name, (SUFFIX,))
        self.mark.held = "" if self.mark.held == name else name
