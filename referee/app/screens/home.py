"""The home screen, and the rulebook."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from referee.app.backup import not_backed_up
from referee.app.game_folder import LogSummary
from referee.app.request import Attachment, find_choice
from referee.app.screens import GamesScreen, RulebookState
from referee.app.screens.backup import DeletedState, UndeletingScreen
from referee.app.screens.open_log import OpenLogScreen, OpenLogState
from referee.app.screens.questions import QuestionsScreen, QuestionsState
from referee.app.screens.result import winners_text
from referee.app.screens.standings import Results
from referee.explain.words.owed import round_text
from referee.i18n import _
from referee.language.loader import is_bundled
from referee.live.typed_line import checked_text
from referee.logs.read import SHEET_SUFFIXES, YAML_SUFFIXES
from referee.render.chapters import rulebook_blocks
from referee.render.document import Block, Heading
from referee.render.lookup import search_rulebook
from referee.render.rulebook import Rulebook
from referee.replay.problems import Verdict
from referee.standings.results import Counted, GameResult, Omission

_NEWEST_GAMES = 12
_OLDER_GAMES = 48
_CHECKED_AT_ONCE = 6_000
# A backup is due for this many games that are in none, or for one that has been in none for this long.
_GAMES_DUE = 3
_SECONDS_DUE = 3 * 24 * 60 * 60


@dataclass
class HomeState(DeletedState):
    # How many older games are listed.
    older: int = 0


class ListedGame(NamedTuple):
    """A game in the list. Its `tone` is won, playing, foul or doubt, or empty until it has been checked."""

    name: str
    players: str
    about: str
    tone: str
    news: str


class HomeScreen(UndeletingScreen[HomeState]):
    """The first screen: links to the other screens, and the folder's saved games and sheets."""

    state_type = HomeState
    template = "home.html"

    @property
    def saved_games(self) -> tuple[list[ListedGame], int]:
        """The newest games, and how many more there are."""
        names, results = self.folder.names(YAML_SUFFIXES), Results(self.folder)
        shown = names[: _NEWEST_GAMES + self.state.older]
        self.state.is_checking = results.check(shown, _CHECKED_AT_ONCE) > 0
        games = [self._listed(self.folder.summary(name), results.known(name)) for name in shown]
        return games, len(names) - len(shown)

    def _listed(self, game: LogSummary, checked: GameResult | None) -> ListedGame:
        if not (log := game.header):
            return ListedGame(game.name, game.players, "", "doubt", _("This file can't be read as a log."))
        titles = {info.name: info.title for info in self.rulesets}
        rules = " + ".join(titles.get(name, name) for name in log.games)
        about = " · ".join(filter(None, (log.get("title", rules), log.get("date", ""))))
        return ListedGame(game.name, game.players, about, *(_news(game, checked) if checked else ("", "…")))

    @property
    def due_for_backup(self) -> int:
        """How many games are in no backup, if one is due."""
        names = not_backed_up(self.folder)
        ages = (time.time() - self.folder.stamp(name).changed / 1e9 for name in names)
        return len(names) if len(names) >= _GAMES_DUE or max(ages, default=0) > _SECONDS_DUE else 0

    @property
    def sheets(self) -> list[str]:
        """The folder's sheets and chats, but for those of which a copy holds everything."""
        if not (names := self.folder.names(SHEET_SUFFIXES) + self.folder.chats()):
            return []
        logs = (self.folder.summary(name).header for name in self.folder.names(YAML_SUFFIXES))
        copies = [(log.file, log.get("copy-of")) for log in logs if log and log.get("copy-of") in names]
        result = Results(self.folder).of
        copied = {sheet for copy, sheet in copies if result(copy).holds(result(sheet))}
        return [name for name in names if name not in copied]

    def on_sheet(self, name: str) -> None:
        data = self.folder.read_raw(find_choice(name, self.sheets)).data
        self.request.state, self.request.upload = OpenLogState("open", sheet=name), Attachment(name, data)
        OpenLogScreen(self.request).open()

    def on_words(self, word: str) -> None:
        self.request.state = QuestionsState("questions")
        QuestionsScreen(self.request).on_words(word)

    def on_all(self, _word: str) -> None:
        self.state.older += _OLDER_GAMES


def _news(game: LogSummary, checked: GameResult) -> tuple[str, str]:
    """A game's tone in the list, and how it stands."""
    if isinstance(result := checked.result, Counted):
        return "won", winners_text(result.winners)
    if result.reason is Omission.UNFINISHED:
        text = _("Under way: {round}") if game.round else _("Under way")
        return "playing", text.format(round=round_text(game.round))
    if result.reason is Verdict.ILLEGAL:
        return "foul", _("It has a foul")
    return "doubt", _("It needs a look")


class RulebookScreen(GamesScreen[RulebookState]):
    """A game's rulebook, and a search of it."""

    state_type = RulebookState
    template = "rulebook.html"

    def _rulebook(self, games: list[str]) -> Rulebook:
        rulebook = Rulebook(self.folder.machine(games), loader=self.folder.loader)
        # In English the rulebook includes its source by default, which suits only authors at a terminal.
        rulebook.source = False
        return rulebook

    @property
    def chapters(self) -> list[tuple[str, list[Block]]]:
        """The blocks of the rulebook, or of the search results, grouped by heading."""
        words, rulebook = self.state.search, self._rulebook(self.games)
        found: list[tuple[str, list[Block]]] = [("", [])]
        for block in search_rulebook(rulebook, words) if words else rulebook_blocks(rulebook):
            if not isinstance(block, Heading) or block.level > 2:
                found[-1][1].append(block)
            elif block.level == 2:
                found.append((block.text, []))
        return [(heading, inside) for heading, inside in found if inside]

    def on_search(self, _word: str) -> None:
        checked_text(words := self.request.fields.get("words", "").strip())
        self.state.search = words
        if words and not self.state.file:
            others = [[info.name] for info in self.rulesets if info.is_game and is_bundled(info.path)]
            found = (
                games for games in (self.games, *others) if search_rulebook(self._rulebook(games), words)
            )
            self.state.games = next(found, self.state.games)
