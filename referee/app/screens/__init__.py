"""The app's screens. Each has a template, a typed state, and a method `on_verb(word)` for each tap."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from referee.app import pages
from referee.app.drawing import TableDrawer
from referee.app.forms import PartialForm
from referee.app.game_folder import RulesetInfo
from referee.app.picker import Picker
from referee.app.request import ClientState, Notice, Request, find_choice, out_of_date
from referee.engine.machine import Machine
from referee.errors import RefereeError
from referee.explain.words.speaker import Speaker
from referee.i18n import _, language
from referee.live.log_version import Change, LogVersion
from referee.live.session import Session

_UNDO_DEPTH = 30


@dataclass
class PickingState(ClientState):
    # The keys of the options that have been tapped for a form that isn't filled in yet.
    picks: list[str] = field(default_factory=list)


@dataclass
class DraftState(PickingState):
    """A question or a position that taps build up as `text`, with its earlier and its undone versions."""

    text: str = ""
    past: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)

    def set_text(self, text: str) -> None:
        self.past, self.text, self.undone = [*self.past, self.text][-_UNDO_DEPTH:], text, []

    def deselect(self) -> None:
        self.picks = []


@dataclass
class GamesState(ClientState):
    # The rulesets in view. With none, they are the kept game's, or else the first game.
    games: list[str] = field(default_factory=list)


@dataclass
class DisputeState(DraftState, GamesState):
    rulings: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)


@dataclass
class RulebookState(GamesState):
    # The link to the dispute that was left for the rulebook.
    back: str = ""
    search: str = ""


S = TypeVar("S", bound=ClientState)
G = TypeVar("G", bound=GamesState)
P = TypeVar("P", bound=PickingState)
D = TypeVar("D", bound=DraftState)


class Screen(Generic[S]):
    """A screen, made afresh for each request: one instance handles the tap, and another is drawn."""

    template: ClassVar[str]
    state_type: type[S]
    # Whether the page keeps the phone awake, and shows what another phone writes as it is written.
    is_live: ClassVar[bool] = False

    def __init__(self, request: Request) -> None:
        if not isinstance(request.state, self.state_type):
            request.state = self.state_type(**vars(request.state))
        self.state: S = request.state
        self.request, self.folder = request, request.folder

    def tap(self, verb: str, word: str) -> None:
        handler: Callable[[str], None] | None = getattr(self, f"on_{verb}", None)
        if handler is None:
            raise out_of_date()
        handler(word)

    @property
    def basis(self) -> str:
        """A digest of the part of the game that this screen's taps rest on."""
        return ""

    def catch_up(self, verb: str) -> bool:
        """Fits the state to a log that was changed elsewhere. Returns whether a tap of this verb is stale."""
        return self.state.basis != self.basis

    def on_upgrade(self, _word: str) -> None:
        names = ", ".join(path.name for path in self.folder.upgrade().rewritten)
        self.request.notice = Notice(_("The files that needed it are upgraded."), "good", remark=names)

    def on_rulebook(self, _word: str) -> None:
        """Opens the rulebook of the rules in view, from which the way back is this screen's link."""
        state = self.state
        games: list[str] = getattr(self, "games", [])
        self.request.state = RulebookState("rulebook", state.file, own=state.own, games=games, back=self.link)

    def render(self) -> str:
        template = pages.environment(language()).get_template(self.template)
        return template.render(screen=self, state=self.state, notice=self.notice)

    def put_off(self) -> bool:
        """Whether to leave slow work out of this drawing. The page then looks again for it."""
        self.state.is_checking = not self.request.is_look
        return self.state.is_checking

    @cached_property
    def rulesets(self) -> list[RulesetInfo]:
        return self.folder.rulesets()

    @property
    def notice(self) -> Notice | None:
        return self.request.notice

    @property
    def link(self) -> str:
        """The fragment of the page's URL, after the #."""
        return ""


class GamesScreen(Screen[G]):
    """A screen on which a game and its house rules are picked."""

    @property
    def games(self) -> list[str]:
        if (file := self.state.file) and not self.state.games:
            return self.folder.listed_names(
                self.folder.summary(file).header or self.folder.read_raw(file).parse()
            )
        return self.state.games or [self.rulesets[0].name]

    @property
    def machine(self) -> Machine:
        return self.folder.machine(self.games)

    @property
    def base_game(self) -> RulesetInfo:
        return self.folder.base_game(self.games)

    def pick_game(self, games: list[str]) -> None:
        self.state.games = games

    def on_game(self, name: str) -> None:
        self.pick_game([find_choice(name, [info.name for info in self.rulesets if info.is_game])])

    def on_variant(self, name: str) -> None:
        self.state.games = self.folder.toggle_variant(self.games, name)


class LogScreen(Screen[S]):
    """A screen of one game's log."""

    @cached_property
    def session(self) -> Session:
        table = self.state.table
        return self.folder.scratch(table) if table else self.folder.open(self.state.file)

    def tap(self, verb: str, word: str) -> None:
        try:
            super().tap(verb, word)
        finally:
            # Unless the tap has opened another dispute, the page keeps this one's new text.
            if self.state.table and self.request.state.table == self.state.table and "session" in vars(self):
                self.request.state.table = self.session.text

    @cached_property
    def speaker(self) -> Speaker:
        speaker = Speaker(self.session.setting)
        speaker.cites_lines = False
        return speaker

    @cached_property
    def drawer(self) -> TableDrawer:
        return TableDrawer(self.session.setting, shows_secrets=bool(self.state.table))

    @property
    def machine(self) -> Machine:
        return self.session.setting.machine

    @property
    def names(self) -> list[str]:
        return self.session.setting.names

    @property
    def version(self) -> LogVersion:
        """The game as it is shown."""
        return self.session.version

    @property
    def own_seat(self) -> int | None:
        """The seat of the player whose phone this is, or None if it is passed round."""
        phone, state = self.request.phone, self.state
        is_own = phone.player and phone.passed_round != state.file and not state.table
        return self.names.index(phone.player) if is_own and phone.player in self.names else None

    @property
    def seat(self) -> int:
        """The player in view: the one who was tapped, or the phone's own, or the first who is to move."""
        if self.state.seat is not None and self.state.seat < len(self.names):
            return self.state.seat
        return next(iter(self.version.movers), 0) if self.own_seat is None else self.own_seat

    def back_to_play(self, notice: Notice | None = None) -> None:
        """Returns to the play screen. A phone for all keeps the player in view, if they are still to move."""
        if self.state.seat not in self.session.version.movers or self.own_seat is not None:
            self.state.seat = None
        self.request.go("play")
        self.request.notice = notice

    def require_no_problem(self) -> None:
        if self.session.problem:
            raise RefereeError(_("The log has a problem, so put that right first."))

    def remember_correction(self, correction: Change | None) -> None:
        """Leaves a correction for this player's own Undo."""
        if self.own_seat is not None and correction and correction.after is not correction.before:
            history = self.session.own_histories[self.own_seat]
            history.corrections.append(correction)
            history.undone.clear()

    def after_correction(self, change: Change, notice: Notice | None = None) -> None:
        self.remember_correction(change)
        is_idle = change.after is change.before
        self.back_to_play(Notice(_("That changes nothing in the log."), "doubt") if is_idle else notice)


class PickingScreen(Screen[P]):
    """A screen on which taps fill in forms."""

    @property
    def picker(self) -> Picker:
        raise NotImplementedError

    def check(self, partial: PartialForm) -> None:
        """Raises TapRefused for a pick that can't be made."""

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        """Takes a form that has been filled in. `keys` are those of the picks before the last."""
        raise NotImplementedError

    def on_pick(self, key: str) -> None:
        keys, pick = self.picker.take(key)
        if pick:
            self.check(pick.result)
        if pick and not pick.result.open:
            self.submit(pick.result, keys)
        else:
            self.state.picks = [*keys, key] if pick else keys

    def on_unpick(self, index: str) -> None:
        keys = self.picker.keys
        del keys[find_choice(index, range(len(keys)))]
        self.state.picks = keys


class DraftScreen(PickingScreen[D]):
    """A screen whose taps change a text in its state, and can be undone."""

    def on_undo(self, _word: str) -> None:
        self._restore(self.state.past, self.state.undone, _("there is nothing to undo"))

    def on_redo(self, _word: str) -> None:
        self._restore(self.state.undone, self.state.past, _("there is nothing to redo"))

    def _restore(self, source: list[str], kept: list[str], refusal: str) -> None:
        if not source:
            raise RefereeError(refusal)
        kept.append(self.state.text)
        self.state.text = source.pop()
        self.state.deselect()
