"""The first screen: the ways in, and the games that have been kept."""

from typing import NamedTuple

from referee.app.catalogue import boxes
from referee.app.screen import Screen
from referee.app.shelf import LOG_SUFFIXES, Label
from referee.i18n import _
from referee.words.phrases import round_text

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
        names = self.shelf.names(LOG_SUFFIXES)
        titles = {box.name: box.title for box in boxes(self.shelf)} if names else {}
        shown = names if self.mark.whole else names[:_FIRST]
        return [_kept(self.shelf.label(name), titles) for name in shown], len(names) - len(shown)

    def on_all(self, _word: str) -> None:
        self.mark.whole = True


def _kept(label: Label, titles: dict[str, str]) -> Kept:
    if not (log := label.header):
        return Kept(label.name, label.name, _("This file can't be read as a log."))
    game = " + ".join(titles.get(name, name) for name in log.games)
    about = [log.get("title", game), round_text(label.round) if label.round else "", log.get("date", "")]
    return Kept(label.name, _(", ").join(log.get("players")), " · ".join(filter(None, about)))
