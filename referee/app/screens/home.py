"""The home screen, and the two read-only screens: the rulebook and the standings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from referee.app.game_folder import GameFolder, LogSummary
from referee.app.request import Attachment, ClientState, find_choice
from referee.app.screens import RulebookState, Screen
from referee.app.screens.files import OpenLogScreen, OpenLogState
from referee.app.screens.questions import QuestionsScreen, QuestionsState
from referee.engine.machine import Machine
from referee.explain.words.owed import round_text
from referee.i18n import language
from referee.language.loader import SUFFIX, is_bundled
from referee.live.typed_line import checked_text
from referee.logs.notation.write import game_title
from referee.logs.read import LOG_SUFFIXES, SHEET_SUFFIXES, YAML_SUFFIXES, Log
from referee.render.chapters import rulebook_blocks
from referee.render.document import Block, Heading
from referee.render.lookup import search_rulebook
from referee.render.rulebook import Rulebook
from referee.render.spreadsheet import csv_file
from referee.standings.report import standings_blocks, standings_rows
from referee.standings.results import GameResult, read_game_result
from referee.standings.tally import Standings, read_dates, tally

_NEWEST_GAMES = 12


@dataclass
class HomeState(ClientState):
    shows_all: bool = False


class HomeScreen(Screen[HomeState]):
    """The first screen: links to the other screens, and the folder's saved games and sheets."""

    state_type = HomeState
    template = "home.html"

    @property
    def saved_games(self) -> tuple[list[LogSummary], int]:
        """The newest games, and how many more there are."""
        names = self.folder.names(YAML_SUFFIXES)
        shown = names if self.state.shows_all else names[:_NEWEST_GAMES]
        return [*map(self.folder.summary, shown)], len(names) - len(shown)

    def describe(self, log: Log, round_: int) -> str:
        """The line under a game's players: its title or rules, its round and its date."""
        titles = {info.name: info.title for info in self.rulesets}
        game = " + ".join(titles.get(name, name) for name in log.games)
        about = [log.get("title", game), round_text(round_) if round_ else "", log.get("date", "")]
        return " · ".join(filter(None, about))

    @property
    def sheets(self) -> list[str]:
        """The folder's sheets and chats, but for those of which a copy holds everything."""
        if not (names := self.folder.names(SHEET_SUFFIXES) + self.folder.chats()):
            return []
        copies = [
            (one.file, one.get("copy-of")) for one in self.folder.headers() if one.get("copy-of") in names
        ]
        result = _result_reader(self.folder)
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
        self.state.shows_all = True


class RulebookScreen(Screen[RulebookState]):
    """A game's rulebook, and a search of it."""

    state_type = RulebookState
    template = "rulebook.html"

    @cached_property
    def games(self) -> list[str]:
        if self.state.file and not self.state.games:
            return self.folder.games_of(self.state.file)
        return self.state.games or [self.rulesets[0].name]

    @cached_property
    def rulebook(self) -> Rulebook:
        return self._rulebook(self.games)

    def _rulebook(self, games: list[str]) -> Rulebook:
        rulebook = Rulebook(self.folder.machine(games), loader=self.folder.loader)
        # In English the rulebook includes its source by default, which suits only authors at a terminal.
        rulebook.source = False
        return rulebook

    @property
    def machine(self) -> Machine:
        return self.rulebook.setting.machine

    @property
    def title(self) -> str:
        return game_title(self.rulebook.ruleset)

    @property
    def chapters(self) -> list[tuple[str, list[Block]]]:
        """The blocks of the rulebook, or of the search results, grouped by heading."""
        words = self.state.search
        found: list[tuple[str, list[Block]]] = [("", [])]
        for block in search_rulebook(self.rulebook, words) if words else rulebook_blocks(self.rulebook):
            if not isinstance(block, Heading) or block.level > 2:
                found[-1][1].append(block)
            elif block.level == 2:
                found.append((block.text, []))
        return [(heading, inside) for heading, inside in found if inside]

    def on_search(self, _word: str) -> None:
        checked_text(words := self.request.fields.get("words", "").strip())
        self.state.search = words
        if words and not self.state.file and not search_rulebook(self.rulebook, words):
            others = ([info.name] for info in self.rulesets if info.is_game and is_bundled(info.path))
            found = (games for games in others if search_rulebook(self._rulebook(games), words))
            self.state.games = next(found, self.state.games)

    def on_variant(self, name: str) -> None:
        self.state.games = self.folder.toggle_variant(self.games, name)

    def on_game(self, name: str) -> None:
        self.state.games = [find_choice(name, [info.name for info in self.rulesets if info.is_game])]


def _result_reader(folder: GameFolder) -> Callable[[str], GameResult]:
    """Checks logs by name. A result is cached until the log, the folder's rules or the language changes."""
    version = language(), *((name, folder.stamp(name)) for name in folder.names((SUFFIX,)))
    return lambda name: _game_result(folder, name, (folder.stamp(name), version))


@lru_cache(maxsize=4096)
def _game_result(folder: GameFolder, name: str, _version: object) -> GameResult:
    return read_game_result(name, partial(folder.read_raw, name), folder.root)


@dataclass
class StandingsState(ClientState):
    first_day: str = ""
    last_day: str = ""


class StandingsScreen(Screen[StandingsState]):
    """The standings of the folder's games."""

    state_type = StandingsState
    template = "standings.html"

    def _standings(self) -> Standings:
        results = map(
            _result_reader(self.folder), sorted(self.folder.names(LOG_SUFFIXES) + self.folder.chats())
        )
        return tally(results, read_dates(self.state.first_day, self.state.last_day))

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
