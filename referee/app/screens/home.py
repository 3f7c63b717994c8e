"""The first screen: the ways in, and the games that have been kept."""

from typing import NamedTuple

from referee.app.catalogue import boxes
from referee.app.game_folder import Label
from referee.app.request import ClientState, Parcel, among
from referee.app.screen import Screen
from referee.app.screens.files import Opening
from referee.explain.words.owed import round_text
from referee.i18n import _
from referee.logs.read import SHEET_SUFFIXES, YAML_SUFFIXES

_FIRST = 12


class Kept(NamedTuple):
    file: str
    title: str
    about: str


class FirstScreen(Screen):
    template = "home.html"

    @property
    def kept(self) -> tuple[list[Kept], int]:
        """The newest games, and how many more there are."""
        names = self.shelf.names(YAML_SUFFIXES)
        titles = {box.name: box.title for box in boxes(self.shelf)} if names else {}
        shown = names if self.mark.whole else names[:_FIRST]
        return [_kept(self.shelf.label(name), titles) for name in shown], len(names) - len(shown)

    @property
    def sheets(self) -> list[str]:
        """Those in the folder that no log has taken the place of."""
        if not (names := self.shelf.names(SHEET_SUFFIXES)):
            return []
        headers = (self.shelf.label(name).header for name in self.shelf.names(YAML_SUFFIXES))
        copied = {header.get("copy-of") for header in headers if header}
        return [name for name in names if name not in copied]

    def on_sheet(self, name: str) -> None:
        data = self.shelf.raw(among(name, self.sheets)).data
        self.visit.mark, self.visit.upload = ClientState("open", held=name), Parcel(name, data)
        Opening(self.visit).open()

    def on_all(self, _word: str) -> None:
        self.mark.whole = True


def _kept(label: Label, titles: dict[str, str]) -> Kept:
    if not (log := label.header):
        return Kept(label.name, label.name, _("This file can't be read as a log."))
    game = " + ".join(titles.get(name, name) for name in log.games)
    about = [log.get("title", game), round_text(label.round) if label.round else "", log.get("date", "")]
    return Kept(label.name, _(", ").join(log.get("players")), " · ".join(filter(None, about)))
