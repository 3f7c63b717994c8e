"""The table during a game, where each move is tapped."""

from functools import cached_property
from itertools import takewhile
from math import inf
from referee.app.forms import Making
from referee.app.picker import Palettes
from referee.app.picker import Picker
from referee.app.player_view import PlayerView
from referee.app.request import Forbidden
from referee.app.request import Notice
from referee.app.request import among
from referee.app.request import citation
from referee.app.request import out_of_date
from referee.app.screens.table import Table
from referee.app.screens.trouble import Trouble
from referee.app.screens.trouble import move_text
from referee.app.screens.trouble import trouble
from referee.explain.report import assumptions
from referee.explain.words.problems import problem_text
from referee.explain.words.problems import warning_text
from referee.explain.words.result import result_text
from referee.explain.words.speaker import listed
from referee.i18n import _
from referee.language.model.terms import PASS
from referee.live import prompts
from referee.live.ahead import waits
from referee.live.draft import Refusal
from referee.live.log_version import LogVersion
from referee.live.moving_on import can_skip
from referee.live.moving_on import move_on
from referee.live.moving_on import skip
from referee.live.replies import changed_entries
from referee.live.secrets import has_secrets
from referee.live.secrets import reveal_phase
from referee.logs.entries import Round
from referee.logs.entries import WrittenMove
from referee.render.page.replay_page import Sum

# What the bookmark holds once secrets have been asked for, while a skip waits to be confirmed, and while
# the moves are shown that can be made at any time.
_UNCOVERED, _SKIPPING, _ANY_TIME = "uncovered", "skipping", "any-time"


class Playing(Table):
    template = "play.html"
    is_live = True

    @property
    def vantage(self) -> PlayerView:
        kinds = self.game.state.setting.machine.any_time if self.mark.held == _ANY_TIME else []
        return self.game.vantage(self.seat, next(iter(kinds), None))

    @property
    def any_time(self) -> str:
        """The words on the button that leads to the moves at any time, if the player has any."""
        kinds = self.game.state.setting.machine.any_time
        if not kinds or self.game.result or not self.game.movers:
            return ""
        forms = self.game.vantage(self.seat, kinds[0]).moves.forms
        return _("Other moves") + "…" if forms[1:] else "".join(f"{form.title}…" for form in forms)

    @cached_property
    def picker(self) -> Picker:
        return Picker(Palettes([]) if self.game.result else self.vantage.moves.palettes, self.mark.picks)

    @cached_property
    def is_covered(self) -> bool:
        """Whether a log's secrets would come into view unasked: by a problem, or by a reveal."""
        script, state = self.edition.script, self.game.state
        reveal = reveal_phase(script.setting.ruleset)
        if self.mark.held == _UNCOVERED or self.game.result:
            return False
        if self.edition.problem:
            return has_secrets(script.entries)
        if reveal is None or state.phase < reveal:
            return False
        entries = [*takewhile(lambda entry: not isinstance(entry, Round), reversed(script.entries))]
        shown = {name for phase in script.setting.ruleset.phases[reveal:] for name in phase.offers}
        return has_secrets(entries) and not any(
            isinstance(one, WrittenMove) and one.parses[0][0].name in shown for one in entries
        )

    def on_hold(self, word: str) -> None:
        if _ANY_TIME in (word, self.mark.held):
            self.mark.seat, self.mark.picks = self.seat, []
        self.mark.held = among(word, [_UNCOVERED, _SKIPPING, _ANY_TIME, ""])

    def finish(self, making: Making, keys: list[str]) -> None:
        seat, before, was_ahead = self.seat, self.game.state, bool(self.vantage.ahead)
        try:
            (draft := self.journal.draft()).move(seat, self.speaker.move(making.form.kind, making.values()))
            lines = self.journal.append(draft)
        except Refusal as refusal:
            rule = refusal.problem.rule
            text = self.speaker.whole(problem_text(self.speaker, refusal.problem))
            raise Forbidden(Notice(text, rule=citation(self.speaker, rule) if rule else None)) from None
        self.mark.held = ""
        self.mark.picks, self.mark.whole = [], self.mark.whole or was_ahead
        self.mark.seat = self._next_seat(seat, before.round, before.phase)
        for warning in self.edition.at_decision.replay.stepper.warnings:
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
        self.mark.held = _UNCOVERED if self.mark.held == _UNCOVERED else ""

    def on_undo(self, _word: str) -> None:
        if self.picker.taken:
            self.mark.picks = self.picker.keys[:-1]
            return
        before = self.edition
        self.journal.undo(with_round=True)
        self._say_change(before, _("Taken back: {change}"), undone=True)

    def on_redo(self, _word: str) -> None:
        before = self.edition
        self.journal.redo()
        self._say_change(before, _("Made again: {change}"), undone=False)

    def _say_change(self, before: LogVersion, form: str, undone: bool) -> None:
        with_it, without = (before, self.edition) if undone else (self.edition, before)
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
        self.mark.held = ""
        self.visit.notice = Notice(form.format(change=change), "good")

    def on_remove(self, _word: str) -> None:
        if not (found := self.trouble) or found.entry is None or not found.is_move:
            raise out_of_date()
        self.journal.splice(found.entry, found.entry + 1, [])

    def on_next(self, _word: str) -> None:
        move_on(draft := self.journal.draft(), self.edition)
        if draft.entries:
            self.journal.append(draft)
        self.mark.seat, self.mark.picks = None, []

    def on_skip(self, _word: str) -> None:
        seat = self.mark.seat = self.seat
        skip(draft := self.journal.draft(), seat)
        self.journal.append(draft)
        self.visit.go("table")
        message = _(
            "That move is left out, with all that it does. Now make {player}'s table like the real one."
        )
        self.visit.notice = Notice(message.format(player=self.names[seat]), "doubt")

    @property
    def may_skip(self) -> bool:
        """Whether a move that must be made can be gone past, for a table that has forgotten it."""
        game, offers = self.game, self.vantage.moves.offers
        if self.mark.held == _ANY_TIME:
            return False
        if game.result or self.seat not in game.movers or self.edition.at_decision.replay.waiting:
            return False
        return PASS not in offers and not self.may_go_on and can_skip(game.state, self.seat)

    @property
    def could_stay(self) -> bool:
        """Whether to say that a player can go ahead, which is worth it only as the first round opens."""
        state = self.game.state
        opening = (state.round, state.phase) == (1, state.setting.machine.first_phase)
        return (
            opening
            and not state.current.in_turn
            and not self.mark.whole
            and len(self.game.movers) < len(state.seats)
        )

    @property
    def may_go_on(self) -> bool:
        return bool(self.game.movers) and all(
            prompts.may_skip(self.game.state, seat) for seat in self.game.movers
        )

    @property
    def awaited(self) -> str:
        """For a player who has nothing to tap."""
        game = self.game
        if not game.movers:
            return self.speaker.whole(prompts.owed_lines(self.edition.fed)[0])
        done = waits(self.edition.at_decision.replay, self.seat)
        form = _("{player} is done, and waits for {others}.") if done else _("{player} waits for {others}.")
        return form.format(player=self.names[self.seat], others=self.movers)

    @property
    def movers(self) -> str:
        return listed([self.names[seat] for seat in self.game.movers])

    @property
    def trouble(self) -> Trouble | None:
        return trouble(self.edition, self.speaker)

    @property
    def result(self) -> str:
        return self.speaker.whole(result_text(self.game.result)) if self.game.result else ""

    @property
    def sums(self) -> dict[int, Sum]:
        """By seat, from the winner down."""
        if not (outcome := self.game.result):
            return {}
        sums = {}
        for seat, score in enumerate(outcome.scores):
            # One part would only repeat the total.
            parts = (
                [(self.speaker.message(part.label), part.points) for part in score.parts]
                if score and score.parts[1:]
                else []
            )
            sums[seat] = Sum(self.names[seat], self.seats[seat].score, seat in outcome.result.winners, parts)
        totals = [score.total if score else -inf for score in outcome.scores]
        return {
            seat: sums[seat] for seat in sorted(sums, key=lambda seat: (not sums[seat].won, -totals[seat]))
        }

    @property
    def caveats(self) -> list[str]:
        return (
            [*map(self.speaker.whole, assumptions(self.game.result.replay.stepper))]
            if self.game.result
            else []
        )
