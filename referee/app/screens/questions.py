"""The screen that takes a question in a player's own words, and lists the ways to settle a dispute."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache

from referee.app.request import find_choice, look_up, out_of_date
from referee.app.screens import DisputeState
from referee.app.screens.ask import AskState, phrase_text, question_text
from referee.app.screens.dispute import DisputeScreen, open_board, playable_position, scratch_keys
from referee.engine.machine import Machine
from referee.errors import Place, RulesetError, Undetermined, Unreadable
from referee.explain.question_table import stand_in_names
from referee.explain.reply import Reply, prepare, reply_to, stand_in_setting
from referee.explain.words.speaker import capitalise
from referee.i18n import LANGUAGES, language, language_of, use_language
from referee.language.loader import FileLoader
from referee.live.secrets import public_table
from referee.live.typed_line import checked_text
from referee.logs.apply_position import make_table
from referee.logs.faq import Faq, load_faq
from referee.logs.impossible import printed_position
from referee.logs.position import Position
from referee.logs.resolve import Overrides


@dataclass
class QuestionsState(DisputeState):
    """The `words` that were typed, or the name of the question that was picked from the `faq`."""

    words: str = ""
    faq: str = ""


@lru_cache(maxsize=32)
def _reply(machine: Machine, words: str, overrides: Overrides, loader: FileLoader, _version: object) -> Reply:
    """A reply, kept because the tap that picks the game and the screen that is drawn both need it."""
    try:
        return reply_to(machine, words, overrides, loader)
    except RulesetError:
        raise
    except (Unreadable, Undetermined) as error:
        # A table that was read shows which game is meant, even if it has no answer.
        return Reply(stand_in_setting(machine, overrides), overrides, problem=error.message, strength=1000)


class QuestionsScreen(DisputeScreen[QuestionsState]):
    """Answers typed words. Until a game is picked, it answers for the game that fits them best."""

    state_type = QuestionsState
    template = "questions.html"

    @property
    def _language(self) -> str:
        """The question's language, unless the player has picked one."""
        return language() if self.request.language_chosen else language_of(self.state.words) or language()

    def render(self) -> str:
        with use_language(self._language):
            return super().render()

    @property
    def link(self) -> str:
        words, faq = self.state.words, self.state.faq
        return self.rules_link._replace(words=words, faq=faq).write() if words or faq else ""

    @property
    def faq(self) -> Faq:
        return load_faq(self.machine.ruleset, self.folder.loader)

    @property
    def tables(self) -> dict[str, str]:
        """The ruleset's own questions, by name."""
        questions = self.machine.ruleset.questions
        return {name: phrase_text(self.machine, one.opening) for name, one in questions.items()}

    @cached_property
    def reply(self) -> Reply | None:
        if name := self.state.faq:
            setting = stand_in_setting(self.machine, self.overrides)
            return Reply(setting, self.overrides, topics=[look_up(name, self.faq.entries)])
        return self._reply_in(self.games) if self.state.words else None

    def _reply_in(self, games: list[str]) -> Reply:
        machine, loader = self.folder.machine(games), self.folder.loader
        with use_language(self._language):
            version = load_faq(machine.ruleset, loader), language()
            return _reply(machine, self.state.words, self.overrides, loader, version)

    def _each_game(self) -> Iterator[list[str]]:
        """The rulesets to search: those in view, and unless a game is being kept, every other game."""
        yield self.games
        if not (self.state.file or self.state.own):
            base = self.base_game
            yield from ([info.name] for info in self.rulesets if info.is_game and info != base)

    def prepare(self) -> None:
        """Loads what a search needs, while the question is still being typed."""
        for games in self._each_game():
            with suppress(Unreadable):
                prepare(self.folder.machine(games), self.folder.loader)
        # Each language compiles its own templates, and the answer may be in any.
        for tag in LANGUAGES:
            with use_language(tag):
                self.render()

    def on_words(self, _word: str) -> None:
        checked_text(words := self.request.fields.get("words", "").strip())
        self.state.words, self.state.faq, strengths = words, "", {}
        for games in self._each_game() if words else ():
            with suppress(Unreadable):
                strengths[tuple(games)] = (reply := self._reply_in(games)).strength
                # A game that was picked is left only for one that has an answer where it has none.
                if self.state.games == games and (reply.exact or reply.guess or reply.topics):
                    return
        self.pick_game([*max(strengths, key=strengths.__getitem__, default=self.games)])

    def pick_game(self, games: list[str]) -> None:
        if games != self.games:
            self.state.rulings, self.state.options = {}, {}
        self.state.games, self.state.faq = games, ""

    def on_entry(self, name: str) -> None:
        self.state.faq, self.state.words = find_choice(name, self.faq.entries), ""

    def on_ask(self, name: str) -> None:
        self._set_table(find_choice(name, self.tables), "")

    def _set_table(self, question: str, text: str) -> None:
        shared = {key: value for key, value in asdict(self.state).items() if key not in ("words", "faq")}
        self.request.state = state = AskState(**shared)
        state.screen, state.question, state.text = "settle", question, text

    def on_change(self, _word: str) -> None:
        """Opens the table that was read, to be changed."""
        if not (answer := self.reply and (self.reply.exact or self.reply.guess)):
            raise out_of_date()
        if answer.asked.move or answer.task:
            self.act_out(answer.asked)
        else:
            self._set_table(answer.asked.question.name, question_text(self.machine, answer.asked.parts))

    def on_board(self, name: str) -> None:
        """Opens a FAQ's table, or with no name the kept game's present one, or else a new game's first."""
        ruleset, keys = self.machine.ruleset, self.log_keys
        if name:
            own = scratch_keys(look_up(name, self.faq.entries).log(ruleset.name))
            keys = own | keys | {"players": own["players"][: ruleset.players[1]]}
        elif self.state.file:
            version = self.folder.open(self.state.file).version
            position = printed_position(public_table(version.table))
            keys = scratch_keys(version.log_text.log) | keys | {"position": position, "moves": []}
        else:
            setting = stand_in_setting(self.machine, self.overrides)
            setting.names = stand_in_names((), len(setting.names), capitalise)
            state = make_table(setting, Position(Place("", 0), 1))
            keys |= {"players": setting.names, "position": playable_position(self.request, state)}
        open_board(self.request, keys)
