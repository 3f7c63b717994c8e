"""The table during a game, where each move is tapped."""

from functools import cached_property
from typing import NamedTuple

from referee.app.drawing import Hotspot, scores
from referee.app.forms import Making
from referee.app.picker import Palettes, Picker
from referee.app.screen import AtTable, Picking
from referee.app.screens.trouble import Trouble, move_text, trouble
from referee.app.vantage import Standstill, Vantage, standstill
from referee.app.visit import Forbidden, Notice, among, citation
from referee.engine.picture import Panel
from referee.i18n import _
from referee.live import owed
from referee.live.ahead import waits
from referee.live.draft import Refusal
from referee.live.moving_on import can_skip, move_on, skip
from referee.live.replies import changed_entries
from referee.live.sheet import Sheet
from referee.logs.script import WrittenMove
from referee.model.ruleset import PASS, Weight
from referee.telling.story import Passage
from referee.views.page.ending import Sum
from referee.views.page.panels import Mat
from referee.words.caveats import assumptions
from referee.words.owing import owed_text, question_text
from referee.words.phrases import round_text
from referee.words.problems import problem_text, warning_text
from referee.words.result import result_text
from referee.words.speaker import capitalised, listed


class Seat(NamedTuple):
    name: str
    score: str
    to_move: bool


class Table(AtTable, Picking):
    """One player's moves on a table, now or earlier in the game."""

    @property
    def game(self) -> Standstill:
        return standstill(self.journal.recent)

    @property
    def seat(self) -> int:
        if self.mark.seat is not None and self.mark.seat < len(self.names):
            return self.mark.seat
        return next(iter(self.game.movers), 0)

    @property
    def vantage(self) -> Vantage:
        return self.game.vantage(self.seat)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.vantage.moves.palettes, self.mark.picks)

    def check(self, making: Making) -> None:
        if foul := self.vantage.moves.foul(making):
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
        state = self.vantage.state if self.vantage.moves.forms else self.game.state
        named = state.round and state.ended is None and len(self.speaker.ruleset.phases) > 1
        return self.speaker.word_for(state.phase_name) if named and not self.game.result else ""

    @property
    def prompt(self) -> str:
        vantage, offers = self.vantage, self.vantage.moves.offers
        if self.picker.taken and len(offers) > 1 and not self.picker.has_brush:
            return question_text(vantage.state, self.seat, offers[self.picker.taken[0].making.form.name])
        real = [offer for name, offer in offers.items() if name != PASS]
        if len(real) == 1 and (real[0].kind.asked or len(offers) == 1):
            return question_text(vantage.state, self.seat, real[0])
        if sum(bool(palette.buttons and palette.title) for palette in self.picker.first) > 1:
            return _("What does {player} do?").format(player=self.names[self.seat])
        asked = owed.asked_for(vantage.state, [self.seat])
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
                found.append(mat._replace(active=panel.seat == self.seat))
        return found

    @cached_property
    def story(self) -> list[list[Passage]]:
        return [sorted(added, key=lambda one: one.weight is not Weight.NEWS) for added in self.vantage.story]


class Playing(Table):
    template = "playing.html"
    is_live = True

    @cached_property
    def picker(self) -> Picker:
        return Picker(Palettes([]) if self.game.result else self.vantage.moves.palettes, self.mark.picks)

    def finish(self, making: Making, keys: list[str]) -> None:
        seat, before, was_ahead = self.seat, self.game.state, bool(self.vantage.ahead)
        try:
            (draft := self.journal.draft()).move(seat, self.speaker.move(making.form.kind, making.values()))
            lines = self.journal.append(draft)
        except Refusal as refusal:
            rule = refusal.problem.rule
            text = self.speaker.whole(problem_text(self.speaker, refusal.problem))
            raise Forbidden(Notice(text, rule=citation(self.speaker, rule) if rule else None)) from None
        self.mark.picks, self.mark.whole = [], self.mark.whole or was_ahead
        self.mark.seat = self._next_seat(seat, before.round, before.phase)
        for warning in self.sheet.at_decision.replay.stepper.warnings:
            if warning.line in lines:
                rule_ = citation(self.speaker, warning.rule) if warning.rule else None
                self.visit.notice = Notice(
                    self.speaker.whole(warning_text(self.speaker, warning)), "doubt", rule_
                )

    def _next_seat(self, seat: int, round_: int, phase: int) -> int | None:
        game = self.game
        if game.state.round != round_:
            return None
        if self.mark.whole and game.vantage(seat).moves.forms:
            return seat
        return (
            next((mover for mover in game.movers if mover >= seat), None)
            if game.state.phase == phase
            else None
        )

    def on_seat(self, word: str) -> None:
        if self.vantage.ahead and self.vantage.moves.forms:
            self.mark.whole = False
        self.mark.seat, self.mark.picks = among(word, range(len(self.names))), []

    def on_undo(self, _word: str) -> None:
        if self.picker.taken:
            self.mark.picks = self.picker.keys[:-1]
            return
        before = self.sheet
        self.journal.undo(with_round=True)
        self._say_change(before, _("Taken back: {change}"), undone=True)

    def on_redo(self, _word: str) -> None:
        before = self.sheet
        self.journal.redo()
        self._say_change(before, _("Made again: {change}"), undone=False)

    def _say_change(self, before: Sheet, form: str, undone: bool) -> None:
        with_it, without = (before, self.sheet) if undone else (self.sheet, before)
        come, gone = changed_entries(with_it, without)
        lines = {with_it.layout.entries[index].line for index in come}
        entries = [entry for entry in with_it.script.entries if entry.line in lines]
        moves = [entry for entry in entries if isinstance(entry, WrittenMove)]
        plain = moves and not gone and len(come) < 3
        change = (
            _("; ").join(move_text(self.speaker, move) for move in moves)
            if plain
            else _("the last correction")
        )
        self.mark.seat, self.mark.picks = moves[0].seat if plain and undone else None, []
        self.visit.notice = Notice(form.format(change=change), "good")

    def on_next(self, _word: str) -> None:
        move_on(draft := self.journal.draft(), self.sheet)
        if draft.entries:
            self.journal.append(draft)
        self.mark.seat, self.mark.picks = None, []

    def on_skip(self, _word: str) -> None:
        seat = self.mark.seat = self.seat
        skip(draft := self.journal.draft(), seat)
        self.journal.append(draft)
        self.visit.go("table")
        message = _(
            "Play goes on without that move. Now make {player}'s table like the real one, if it differs."
        )
        self.visit.notice = Notice(message.format(player=self.names[seat]), "doubt")

    @property
    def may_skip(self) -> bool:
        """Whether a move that must be made can be gone past, for a table that has forgotten it."""
        game, offers = self.game, self.vantage.moves.offers
        if game.result or self.seat not in game.movers or self.sheet.at_decision.replay.waiting:
            return False
        return PASS not in offers and not self.may_go_on and can_skip(game.state, self.seat)

    @property
    def may_go_on(self) -> bool:
        return bool(self.game.movers) and all(
            owed.may_skip(self.game.state, seat) for seat in self.game.movers
        )

    @property
    def awaited(self) -> str:
        """For a player who has nothing to tap."""
        game = self.game
        if not game.movers:
            return self.speaker.whole(owed.owed_lines(self.sheet.fed)[0])
        done = waits(self.sheet.at_decision.replay, self.seat)
        form = _("{player} is done, and waits for {others}.") if done else _("{player} waits for {others}.")
        return form.format(player=self.names[self.seat], others=self.movers)

    @property
    def movers(self) -> str:
        return listed([self.names[seat] for seat in self.game.movers])

    @property
    def trouble(self) -> Trouble | None:
        return trouble(self.sheet, self.speaker)

    @property
    def result(self) -> str:
        return self.speaker.whole(result_text(self.game.result)) if self.game.result else ""

    @property
    def sums(self) -> list[Sum]:
        if not (outcome := self.game.result):
            return []
        return [
            Sum(
                name,
                self.seats[seat].score,
                seat in outcome.result.winners,
                [(self.speaker.message(part.label), part.points) for part in score.parts] if score else [],
            )
            for seat, (name, score) in enumerate(zip(self.names, outcome.scores, strict=True))
        ]

    @property
    def caveats(self) -> list[str]:
        return (
            [*map(self.speaker.whole, assumptions(self.game.result.replay.stepper))]
            if self.game.result
            else []
        )
