"""The standings of the folder's games, and what each game counts for."""

import pickle
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from referee.app.game_folder import GameFolder
from referee.app.request import Attachment, ClientState, digest_of
from referee.app.rules_files import RulesFiles, file_named
from referee.app.screens import Screen
from referee.errors import Unreadable
from referee.i18n import language
from referee.logs.read import RawLog
from referee.render.document import Block
from referee.render.spreadsheet import csv_file
from referee.standings.report import standings_blocks, standings_rows
from referee.standings.results import GameResult, NotCounted, read_game_result
from referee.standings.tally import Standings, read_dates, tally

_CHECKED_AT_ONCE = 40_000


class _Checked(NamedTuple):
    """A game's result, with the files of rules that it names, and digests of its file and of those."""

    result: GameResult
    rules: tuple[str, ...]
    digests: tuple[str, str]


@lru_cache(maxsize=2)
def _checked(folder: GameFolder) -> dict[tuple[str, str], _Checked]:
    """The games that have been checked, by name and language."""
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        if folder.results_file:
            return dict(pickle.loads(folder.results_file.read_bytes()))
    return {}


def _read(root: Path, name: str) -> RawLog:
    """Reads a game for a result that is pickled, and so can't hold on to its folder."""
    return GameFolder(root).read_raw(name)


class Results:
    """Checks a folder's games, during one request. A result is kept until its game or its rules change."""

    def __init__(self, folder: GameFolder) -> None:
        self.folder, self._checked = folder, _checked(folder)
        self._rules_digest = cache(lambda names: digest_of(RulesFiles.of(folder, names).files))

    def _digests(self, name: str, rules: tuple[str, ...]) -> tuple[str, str]:
        return self.folder.fingerprint(name), self._rules_digest(rules)

    def known(self, name: str) -> GameResult | None:
        """A game's result, if it takes no checking."""
        found = self._checked.get((name, language()))
        return found.result if found and found.digests == self._digests(name, found.rules) else None

    def of(self, name: str) -> GameResult:
        """A game's result in the app's terms, which have neither a log's file nor its lines."""
        if found := self.known(name):
            return found
        folder, rules = self.folder, tuple[str, ...]()
        with suppress(Unreadable):
            rules = tuple(map(file_named, folder.own_rules_of(name)))
        digests = self._digests(name, rules)
        found = read_game_result(name, partial(_read, folder.root, name), folder.root)
        result = replace(found.result, line=None) if isinstance(found.result, NotCounted) else found.result
        found = replace(found, result=result, label=folder.summary(name).label)
        self._checked[name, language()] = _Checked(found, rules, digests)
        return found

    def check(self, names: list[str], room: int) -> int:
        """Checks about `room` bytes of these games, so that a tap needn't wait. Gives how many are left."""
        if not (left := [name for name in names if not self.known(name)]):
            return 0
        while left and room > 0:
            room -= self.folder.stamp(left[0]).size
            self.of(left.pop(0))
        if self.folder.results_file:
            self.folder.results_file.write_bytes(pickle.dumps(self._checked))
        return len(left)


@dataclass
class StandingsState(ClientState):
    first_day: str = ""
    last_day: str = ""


class StandingsScreen(Screen[StandingsState]):
    """The standings of the folder's games."""

    state_type = StandingsState
    template = "standings.html"

    def _standings(self) -> Standings:
        results = map(Results(self.folder).of, sorted(self.folder.games()))
        return tally(results, read_dates(self.state.first_day, self.state.last_day))

    @property
    def progress(self) -> tuple[int, int]:
        """Checks some more games. Gives how many are checked, and how many there are."""
        left = Results(self.folder).check(names := self.folder.games(), _CHECKED_AT_ONCE)
        self.state.is_checking = left > 0
        return len(names) - left, len(names)

    @property
    def blocks(self) -> list[Block]:
        return list(standings_blocks(self._standings()))

    def on_dates(self, _word: str) -> None:
        first, last = (self.request.fields.get(name, "").strip() for name in ("first", "last"))
        read_dates(first, last)
        self.state.first_day, self.state.last_day = first, last

    def on_download(self, word: str) -> None:
        self.on_dates(word)
        self.request.download = Attachment("standings.csv", csv_file(standings_rows(self._standings())))
