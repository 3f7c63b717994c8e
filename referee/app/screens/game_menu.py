"""The menu of one game, and the files that a game is downloaded as."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from referee.app import pages
from referee.app.backup import Backup, with_rules
from referee.app.game_folder import digest_in
from referee.app.request import Attachment, ClientState, Request, digest_of, find_choice
from referee.app.rules_files import RulesFiles
from referee.app.screens.backup import TextScreen, deleted
from referee.app.screens.home import HomeState
from referee.app.screens.result import is_entered
from referee.errors import Unreadable, mistakes_in
from referee.files import decode
from referee.i18n import language
from referee.live.session import Session


@dataclass
class GameMenuState(ClientState):
    # "text" while the log's text is being edited, and "remove" while deleting it waits to be confirmed.
    mode: str = ""
    # The digest and the length of the log's text when it was put in the box.
    edited: str = ""
    length: int = 0


class GameMenuScreen(TextScreen[GameMenuState]):
    """The menu of actions for one log. Its text is available however damaged the log is."""

    state_type = GameMenuState
    template = "game_menu.html"

    @cached_property
    def session(self) -> Session | None:
        """The log's session, or None if it can't be opened."""
        try:
            return self.folder.open(self.state.file)
        except Unreadable as error:
            self.request.mistakes = self.request.mistakes or mistakes_in(error)
            return None

    @property
    def text(self) -> str:
        with suppress(Unreadable):
            return super().text or decode(self.folder.read(self.state.file), self.state.file)
        return ""

    @property
    def is_entered(self) -> bool:
        return bool(self.session and is_entered(self.session.version.resolved))

    @cached_property
    def played_since(self) -> str | None:
        """What has been added to the log since its text was put in the box, or None if more has changed."""
        text, length = self.session.text if self.session else "", self.state.length
        return text[length:] if self.session and digest_of(text[:length]) == self.state.edited else None

    def on_write(self, _word: str) -> None:
        text = self.session.text if self.session else ""
        self.state.mode, self.state.edited, self.state.length = "text", digest_of(text), len(text)

    def on_read(self, _word: str) -> None:
        name, text, since = self.state.file, self.submitted(), self.played_since
        session = None if since is None else self.session
        try:
            if session:
                session.rewrite(text.rstrip("\n") + "\n" + since if since else text)
            # If the log is damaged or was corrected meanwhile, leave it alone and save the text as a copy.
            file = self.state.file if session else self.folder.add_log(name, text)
            self.request.state = ClientState("play", file)
        except Unreadable as error:
            self.request.mistakes = mistakes_in(error)

    def on_upgrade(self, word: str) -> None:
        super().on_upgrade(word)
        self.request.fields, self.request.state = {}, ClientState("play", self.state.file)

    def on_ask(self, word: str) -> None:
        self.state.mode = find_choice(word, ["remove", ""])

    @property
    def as_deleted(self) -> list[str]:
        return deleted(self.folder.summary(self.state.file).label, Backup.of(self.folder, self.state.file))

    def on_remove(self, _word: str) -> None:
        kept = self.as_deleted
        self.folder.remove(self.state.file)
        self.request.state = HomeState(deleted=kept)


def download(request: Request, what: str) -> Attachment:
    """The file to download: the game with any rules of one's own, the log alone, or its replay page."""
    name = request.state.file
    if find_choice(what, ["game", "log", "replay"]) == "game" and request.folder.own_rules_of(name):
        return Attachment(f"{Path(name).stem}.json", Backup.of(request.folder, name).write())
    if what != "replay":
        # Rules that were edited outside the app are no longer those that their digest names.
        rules = RulesFiles.of(request.folder, request.folder.own_rules_of(name))
        raw = request.folder.read_raw(name)
        log = with_rules(raw, lambda one: rules.content_name(one) if digest_in(one) else one)
        return Attachment(name, log.data)
    # Imported late, because it pulls in all the code that explains a game.
    from referee.render.page.replay_page import render_replay

    page = render_replay(request.folder.open(name).version.resolved, pages.environment(language()))
    return Attachment(f"{Path(name).stem}.html", page.encode(errors="replace"))
