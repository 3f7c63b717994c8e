"""The standings of the games on the shelf."""

from functools import lru_cache, partial

from referee.app.game_folder import GameFolder
from referee.app.request import Parcel
from referee.app.screen import Screen
from referee.i18n import language
from referee.language.loader import SUFFIX
from referee.logs.read import LOG_SUFFIXES
from referee.render.document import Block
from referee.render.spreadsheet import csv_file
from referee.standings.report import standings_blocks, standings_rows
from referee.standings.tally import GameResult, Standings, evening, read_dates, tally


@lru_cache(maxsize=4096)
def _evening(shelf: GameFolder, name: str, _version: object) -> GameResult:
    return evening(name, partial(shelf.raw, name), shelf.folder)


class Leagues(Screen):
    """The bookmark's `text` is the first day, and `held` the last."""

    template = "standings.html"

    def _standings(self) -> Standings:
        shelf = self.shelf
        version = language(), *((name, shelf.stamp(name)) for name in shelf.names((SUFFIX,)))
        names = sorted(shelf.names(LOG_SUFFIXES))
        evenings = (_evening(shelf, name, (shelf.stamp(name), version)) for name in names)
        return tally(evenings, read_dates(self.mark.text, self.mark.held))

    @property
    def blocks(self) -> list[Block]:
        return list(standings_blocks(self._standings()))

    def on_dates(self, _word: str) -> None:
        first, last = (self.visit.fields.get(name, "").strip() for name in ("first", "last"))
        read_dates(first, last)
        self.mark.text, self.mark.held = first, last

    def on_download(self, word: str) -> None:
        self.on_dates(word)
        self.visit.download = Parcel("standings.csv", csv_file(standings_rows(self._standings())))
