"""What the screens share on which a player's move is tapped: the table in view, and its buttons."""

from functools import cached_property
from referee.app.drawing import Hotspot
from referee.app.drawing import scores
from referee.app.forms import Making
from referee.app.picker import Picker
from referee.app.player_view import DecisionPoint
from referee.app.player_view import PlayerView
from referee.app.player_view import standstill
from referee.app.request import Forbidden
from referee.app.screen import AtTable
from referee.app.screen import Picking
from referee.engine.picture import Panel
from referee.explain.story import Passage
from referee.explain.words.owed import owed_text
from referee.explain.words.owed import question_text
from referee.explain.words.owed import round_text
from referee.explain.words.speaker import capitalised
from referee.i18n import _
from referee.language.model.ruleset import REVEALED
from referee.language.model.terms import PASS
from referee.language.model.terms import Weight
from referee.live import prompts
from referee.live.secrets import has_secrets
from referee.render.page.panels import Mat
from typing import NamedTuple


class Seat(NamedTuple):
    name: str
    score: str
    to_move: bool


class Table(AtTable, Picking):
    """One player's moves on a table, now or earlier in the game."""

    @property
    def game(self) -> DecisionPoint:
        return standstill(self.journal.recent)

    @property
    def seat(self) -> int:
        if self.mark.seat is not None and self.mark.seat < len(self.names):
            return self.mark.seat
        return next(iter(self.game.movers), 0)

    @property
    def vantage(self) -> PlayerView:
        return self.game.vantage(self.seat)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.vantage.moves.palettes, self.mark.picks)

    def check(self, making: Making) -> None:
        if foul := self.vantage.moves.foul(making):
            if any(slot.supply is REVEALED for slot in making.form.kind.slots) and has_secrets(
                self.edition.script.entries
            ):
                # The reason would name what the player still holds.
                foul = foul._replace(
                    text=_("Not allowed: by the secret moves in the log, it can't have been that.")
                )
            remark = _(
                "This is judged ahead of the other players. If their moves change it, give those first."
            )
            raise Forbidden(foul._replace(remark=remark) if self.vantage.ahead and self.is_live else foul)

    @property
    def when(self) -> str:
        return capitalised(round_text((self.game.result or self.game).state.round))

    @property
    def phase(self) -> str:
        """That of the player in view, where a round has several."""
        state = self.vantage.state
        named = state.round and state.ended is None and len(self.speaker.ruleset.phases) > 1
        return self.speaker.word_for(state.phase_name) if named and self.picker.forms else ""

    @property
    def prompt(self) -> str:
        vantage, offers = self.vantage, self.vantage.moves.offers
        if self.picker.taken and len(offers) > 1 and not self.picker.has_brush:
            return question_text(vantage.state, self.seat, offers[self.picker.taken[0].making.form.name])
        real = [offer for name, offer in offers.items() if name != PASS]
        any_time = any(offer.kind.any_time for offer in real)
        if len(real) == 1 and (real[0].kind.asked or (len(offers) == 1 and not any_time)):
            return question_text(vantage.state, self.seat, real[0])
        if any_time or sum(bool(palette.buttons and palette.title) for palette in self.picker.first) > 1:
            return _("What does {player} do?").format(player=self.names[self.seat])
        asked = prompts.asked_for(vantage.state, [self.seat])
        return self.speaker.whole(owed_text(self.speaker, asked))

    @cached_property
    def panels(self) -> list[Panel]:
        """The game's, and the player's own."""
        return self.easel.panels((self.game.result or self.vantage).state, [self.seat])

    @cached_property
    def seats(self) -> list[Seat]:
        game = self.game
        state, movers = (game.result.state, []) if game.result else (game.state, game.movers)
        return [
            Seat(name, score, at in movers)
            for at, (name, score) in enumerate(zip(self.names, scores(state), strict=True))
        ]

    @cached_property
    def board(self) -> Mat | None:
        """The player's own, or the one that all share."""
        shared, own = self.panels
        panel = own if own.board else shared
        if not panel.board:
            return None
        self.easel.make_room(pick.spot for pick in self.picker.targets if pick.spot)
        return self.easel.mat(panel, self.vantage.trails)

    @property
    def targets(self) -> list[Hotspot]:
        return self.easel.targets(self.picker, self.board) if self.board else []

    @property
    def mats(self) -> list[Mat]:
        """All that isn't on the board in view. The others' boards are only for a wide page."""
        (shared, in_view), everybody = self.panels, range(len(self.names))
        seats = (
            [seat for seat in everybody if seat != self.seat and self.visit.wide]
            if in_view.board
            else everybody
        )
        own = self.easel.panels((self.game.result or self.game).state, seats)[1:] if seats else []
        news, found = [one for added in self.story[:1] for one in added if one.weight is Weight.NEWS], []
        for panel in own if self.board and shared.board else [*own, shared]:
            score = "" if panel.seat is None else self.seats[panel.seat].score
            mat = self.easel.mat(panel, news=news, score=score)
            if mat.drawing or mat.rows or mat.facts or (mat.name and not self.board):
                found.append(mat._replace(active=panel.seat == self.seat and bool(self.picker.forms)))
        return found

    @cached_property
    def story(self) -> list[list[Passage]]:
        return [sorted(added, key=lambda one: one.weight is not Weight.NEWS) for added in self.vantage.story]
