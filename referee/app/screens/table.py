"""What the screens share on which a move is tapped: the players, the table in view and the question."""

from functools import cached_property
from typing import NamedTuple

from referee.app.drawing import Hotspot
from referee.app.forms import PartialForm
from referee.app.picker import Picker
from referee.app.player_view import PlayerView, player_view
from referee.app.request import Notice, TapRefused, digest_of, error_notice
from referee.app.screens import LogScreen, P, PickingScreen
from referee.engine.picture import Panel
from referee.engine.scoring import known_scores
from referee.engine.state import State
from referee.errors import RulesetError
from referee.explain.story import Passage, news_first
from referee.explain.words.owed import owed_text, question_text, round_text
from referee.explain.words.speaker import capitalise
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Supply
from referee.language.model.terms import PASS, Weight
from referee.live.prompts import public_awaited
from referee.live.secrets import has_secrets
from referee.logs.notation.write import Writer
from referee.render.page.drawing import PanelDrawing
from referee.replay.outcome import Outcome


class Seat(NamedTuple):
    """A player's button above the table."""

    name: str
    score: str = ""
    to_move: bool = False


class TableScreen(LogScreen[P], PickingScreen[P]):
    """A screen on which one player's move is tapped, now or earlier in the game."""

    @property
    def view(self) -> PlayerView:
        return player_view(self.version, self.seat)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.view.moves.menu, self.state.picks)

    @property
    def asked(self) -> str:
        """A digest of what the player in view is asked."""
        view, writer = self.view, Writer(self.session.setting, ENGLISH)
        asked = [
            (form.name, form.counts, [*map(writer.value, offer.kind.about, offer.about)])
            for form, offer in zip(view.moves.forms, view.moves.offers.values(), strict=True)
        ]
        return digest_of(self.seat, view.table.round, view.table.phase, asked)

    def check(self, partial: PartialForm) -> None:
        if not (foul := self.view.moves.foul(partial)):
            return
        reveals = any(slot.supply is Supply.REVEALED for slot in partial.form.kind.slots)
        if reveals and has_secrets(self.session.entries):
            # The reason would name what the player still holds.
            text = _("Not allowed: by the secret moves in the log, it can't have been that.")
            foul = foul._replace(text=text)
        remark = _("This is judged ahead of the others' moves.")
        raise TapRefused(foul._replace(remark=remark) if self.view.ahead and not self.state.table else foul)

    @property
    def outcome(self) -> Outcome | None:
        return self.version.final_outcome

    @property
    def table(self) -> State:
        """The table common to all players: the final one, or else the one at the next decision."""
        return self.outcome.state if self.outcome else self.version.table

    @property
    def when(self) -> str:
        return capitalise(round_text(self.table.round))

    @property
    def phase(self) -> str:
        """The phase of the player in view, where a round has several."""
        table = self.view.table
        named = table.round and table.ended is None and len(self.speaker.ruleset.phases) > 1
        return self.speaker.name_as_words(table.phase_name) if named and self.picker.forms else ""

    @property
    def prompt(self) -> str:
        """The question above the buttons."""
        view, offers = self.view, self.view.moves.offers
        if self.picker.taken and len(offers) > 1 and not self.picker.needs_only_cell:
            return question_text(view.table, self.seat, offers[self.picker.taken[0].result.form.name])
        real = [offer for name, offer in offers.items() if name != PASS]
        any_time = any(offer.kind.any_time for offer in real)
        if len(real) == 1 and (real[0].kind.asked or (len(offers) == 1 and not any_time)):
            return question_text(view.table, self.seat, real[0])
        if any_time or sum(bool(group.buttons and group.title) for group in self.picker.menu.first) > 1:
            return _("What does {player} do?").format(player=self.names[self.seat])
        asked = public_awaited(view.table, [self.seat])
        return self.speaker.as_sentence(owed_text(self.speaker, asked))

    @cached_property
    def panels(self) -> list[Panel]:
        """The shared panel, and the player's own."""
        return self.drawer.panels(self.table if self.outcome else self.view.table, [self.seat])

    @cached_property
    def _scores(self) -> dict[int, str] | RulesetError:
        """The scores that are known, by seat; or the mistake that the rules have in scoring this table."""
        try:
            scores = known_scores(self.table.copy())
        except RulesetError as error:
            return error
        return {seat: str(score.total) if score else _("out") for seat, score in scores.items()}

    @property
    def notice(self) -> Notice | None:
        if self.request.notice or self.version.problem:
            return self.request.notice
        if isinstance(self._scores, RulesetError):
            return error_notice(self._scores)
        replay = self.version.at_decision
        if (replay.missing or replay.stepper.unwritten) and not (self.outcome or self.session.has_changed):
            return Notice(_("No foul so far. The log has gaps, so some of the table is unknown."), "doubt")
        return None

    @property
    def still_to_move(self) -> list[int]:
        return self.version.movers

    @cached_property
    def seats(self) -> list[Seat]:
        scores = {} if isinstance(self._scores, RulesetError) else self._scores
        movers = [] if self.outcome else self.still_to_move
        return [Seat(name, scores.get(at, "?"), at in movers) for at, name in enumerate(self.names)]

    @cached_property
    def board(self) -> PanelDrawing | None:
        """The player's own board, or the one that all share."""
        shared, own = self.panels
        panel = own if own.board else shared
        if not panel.board:
            return None
        self.drawer.make_room(pick.spot for pick in self.picker.targets if pick.spot)
        return self.drawer.draw(panel, self.view.trails)

    @property
    def targets(self) -> list[Hotspot]:
        return self.drawer.hotspots(self.picker, self.board) if self.board else []

    @property
    def drawings(self) -> list[PanelDrawing]:
        """The panels other than the board in view. Other players' boards are shown only on a wide page."""
        (shared, in_view), seats = self.panels, list(range(len(self.names)))
        if in_view.board:
            seats = [seat for seat in seats if seat != self.seat and self.request.wide]
        own = self.drawer.panels(self.table, seats)[1:] if seats else []
        news, found = [one for added in self.story[:1] for one in added if one.weight is Weight.NEWS], []
        for panel in own if self.board and shared.board else [*own, shared]:
            score = "" if panel.seat is None else self.seats[panel.seat].score
            drawn = self.drawer.draw(panel, news=news, score=score)
            if drawn.drawing or drawn.rows or drawn.facts or (drawn.name and not self.board):
                found.append(drawn._replace(active=panel.seat == self.seat and bool(self.picker.forms)))
        return found

    @cached_property
    def story(self) -> list[list[Passage]]:
        return [news_first(added) for added in self.view.story]
