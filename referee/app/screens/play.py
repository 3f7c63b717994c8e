"""The table during a game, where each move is tapped and the log's problem is shown."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from math import inf
from typing import NamedTuple

from referee.app.drawing import Hotspot
from referee.app.forms import PartialForm
from referee.app.picker import Menu, Picker
from referee.app.player_view import PlayerView, player_view
from referee.app.request import Notice, TapRefused, error_notice, find_choice, out_of_date, rule_notice
from referee.app.screens import LogScreen, P, PickingScreen, PickingState
from referee.engine.picture import Panel
from referee.engine.scoring import known_scores
from referee.engine.state import State
from referee.errors import RulesetError
from referee.explain.report import assumptions
from referee.explain.story import Passage, news_first
from referee.explain.words.owed import owed_text, question_text, round_text
from referee.explain.words.problems import ProblemText, describe_problem, problem_text, warning_text
from referee.explain.words.result import ResultText, ScoreText, describe_result
from referee.explain.words.speaker import Speaker, capitalise, join_words
from referee.i18n import _
from referee.language.model.ruleset import Supply
from referee.language.model.terms import PASS, Weight
from referee.live.draft import Refusal, can_skip
from referee.live.prompts import public_awaited
from referee.live.secrets import has_secrets, public_values, reveal_phase
from referee.logs.entries import Round, WrittenMove
from referee.logs.resolve import ResolvedLog
from referee.render.page.drawing import PanelDrawing
from referee.replay.outcome import Outcome
from referee.replay.problems import OutOfPlace, Problem, WrongRound

_UNCOVERED, _SKIPPING, _ANY_TIME = "uncovered", "skipping", "any-time"


class Seat(NamedTuple):
    """A player's button above the table."""

    name: str
    score: str
    to_move: bool


class TableScreen(LogScreen[P], PickingScreen[P]):
    """A screen on which one player's move is tapped, now or earlier in the game."""

    @property
    def view(self) -> PlayerView:
        return player_view(self.version, self.seat)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.view.moves.menu, self.state.picks)

    def check(self, partial: PartialForm) -> None:
        if not (foul := self.view.moves.foul(partial)):
            return
        reveals = any(slot.supply is Supply.REVEALED for slot in partial.form.kind.slots)
        if reveals and has_secrets(self.session.entries):
            # The reason would name what the player still holds.
            text = _("Not allowed: by the secret moves in the log, it can't have been that.")
            foul = foul._replace(text=text)
        remark = _("This is judged ahead of the other players. If their moves change it, give those first.")
        raise TapRefused(foul._replace(remark=remark) if self.view.ahead and self.is_live else foul)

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
        if isinstance(self._scores, RulesetError) and not (self.request.notice or self.version.problem):
            return error_notice(self._scores)
        replay = self.version.at_decision
        if (replay.missing or replay.stepper.unwritten) and not (
            self.request.notice or self.version.problem or self.outcome or self.session.has_changed
        ):
            return Notice(_("No foul so far. The log has gaps, so some of the table is unknown."), "doubt")
        return self.request.notice

    @cached_property
    def seats(self) -> list[Seat]:
        scores = {} if isinstance(self._scores, RulesetError) else self._scores
        movers = [] if self.outcome else self.version.movers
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


class ProblemPanel(NamedTuple):
    """The log's problem, with the ways to mend it.

    `entry` is the index of the entry at fault. `seat` is a player whose move may be missing before it.
    """

    text: ProblemText
    entry: int | None
    is_move: bool
    seat: int | None
    # Whether the move at fault answers a question that no rule has asked.
    is_surplus: bool


def _problem_panel(resolved: ResolvedLog, problem: Problem, speaker: Speaker) -> ProblemPanel:
    entries, move, text = resolved.entries, problem.move, describe_problem(resolved, problem)
    at_fault = (at for at, e in enumerate(entries) if (e[:2] == move[:2] if move else e.line == problem.line))
    at = next(at_fault, None)
    text = text._replace(message=speaker.as_sentence(text.message))
    awaited = problem.awaited.owed if problem.awaited and isinstance(problem, OutOfPlace | WrongRound) else []
    seats, surplus = [owed.seat for owed in awaited], False
    if move:
        kind, ruleset = move.parses[0][0], speaker.ruleset
        if surplus := isinstance(problem, OutOfPlace) and bool(kind.about):
            message = _("Nothing calls for “{move}” here, so it has no place.")
            text = text._replace(message=message.format(move=move_text(speaker, move)), citation=None)
        if move.seat in seats or kind.name not in ruleset.phases[ruleset.first_phase].offers:
            # Other players' owed moves matter only if this move would begin the next round.
            seats = [seat for seat in seats if seat == move.seat and not surplus]
    is_move = at is not None and isinstance(entries[at], WrittenMove)
    return ProblemPanel(text, at, is_move, next(iter(seats), None), surplus)


def move_text(speaker: Speaker, move: WrittenMove) -> str:
    """Formats a move as a log has it, but with its secret values hidden."""
    kind, values = move.parses[0]
    text = speaker.move(kind, public_values(kind, values))
    if move.seat is None:
        return text
    return _("{player}: {move}").format(player=speaker.setting.names[move.seat], move=text)


@dataclass
class PlayState(PickingState):
    # "uncovered" once secrets have been asked for, "skipping" while a skip waits to be confirmed, and
    # "any-time" while the moves are shown that can be made at any time.
    mode: str = ""


class PlayScreen(TableScreen[PlayState]):
    """Takes the next moves, and shows the result or the log's problem."""

    state_type = PlayState
    template = "play.html"
    is_live = True

    @property
    def view(self) -> PlayerView:
        kinds = self.machine.any_time if self.state.mode == _ANY_TIME else []
        return player_view(self.version, self.seat, next(iter(kinds), None))

    @property
    def any_time_label(self) -> str:
        """The label of the button for moves that can be made at any time, or "" if the player has none."""
        kinds = self.machine.any_time
        if not kinds or self.outcome or not self.version.movers:
            return ""
        forms = player_view(self.version, self.seat, kinds[0]).moves.forms
        return _("Other moves") + "…" if forms[1:] else "".join(f"{form.title}…" for form in forms)

    @cached_property
    def picker(self) -> Picker:
        return Picker(Menu([]) if self.outcome else self.view.moves.menu, self.state.picks)

    @cached_property
    def hides_secrets(self) -> bool:
        """Whether to cover the screen, as a problem or a reveal would show the log's secrets unasked."""
        ruleset, table = self.machine.ruleset, self.version.table
        reveal = reveal_phase(ruleset)
        if self.state.mode == _UNCOVERED or self.outcome:
            return False
        if self.session.problem:
            return has_secrets(self.session.entries)
        if reveal is None or table.phase < reveal:
            return False
        entries = [*takewhile(lambda entry: not isinstance(entry, Round), reversed(self.session.entries))]
        shown = {name for phase in ruleset.phases[reveal:] for name in phase.offers}
        kinds = {one.parses[0][0].name for one in entries if isinstance(one, WrittenMove)}
        return has_secrets(entries) and not kinds & shown

    def on_hold(self, word: str) -> None:
        """Switches to a mode, or with no word back to the usual one."""
        if _ANY_TIME in (word, self.state.mode):
            self.state.seat, self.state.picks = self.seat, []
        self.state.mode = find_choice(word, [_UNCOVERED, _SKIPPING, _ANY_TIME, ""])

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        seat, before, was_ahead = self.seat, self.version.table, bool(self.view.ahead)
        try:
            change = self.session.play_move(seat, self.speaker.move(filled.form.kind, filled.values()))
        except Refusal as refusal:
            text = problem_text(self.speaker, refusal.problem)
            raise TapRefused(rule_notice(self.speaker, text, refusal.problem.rule)) from None
        self.state.mode, self.state.picks = "", []
        self.state.whole_turns |= was_ahead
        self.state.seat = self._next_seat(seat, before)
        for warning in (one for one in change.warnings if one.line in change.lines):
            text = warning_text(self.speaker, warning)
            self.request.notice = rule_notice(self.speaker, text, warning.rule, "doubt")

    def _next_seat(self, seat: int, before: State) -> int | None:
        """The seat to show after a player's move. None means the first player who is to move."""
        version = self.version
        if version.table.round != before.round:
            return None
        if self.state.whole_turns and player_view(version, seat).moves.forms:
            return seat
        later = (mover for mover in version.movers if mover >= seat)
        return next(later, None) if version.table.phase == before.phase else None

    def on_seat(self, word: str) -> None:
        if self.view.ahead and self.view.moves.forms:
            self.state.whole_turns = False
        self.state.seat, self.state.picks = find_choice(word, range(len(self.names))), []
        self.state.mode = _UNCOVERED if self.state.mode == _UNCOVERED else ""

    def on_undo(self, _word: str) -> None:
        if self.picker.taken:
            self.state.picks = self.picker.keys[:-1]
            return
        moves = self.session.undo(with_round=True).plain_moves
        self._announce(_("Taken back: {change}"), moves, moves[0].seat if moves else None)

    def on_redo(self, _word: str) -> None:
        self._announce(_("Made again: {change}"), self.session.redo().plain_moves, None)

    def _announce(self, form: str, moves: list[WrittenMove], seat: int | None) -> None:
        change = _("; ").join(move_text(self.speaker, move) for move in moves) or _("the last correction")
        self.state.seat, self.state.picks, self.state.mode = seat, [], ""
        self.request.notice = Notice(form.format(change=change), "good")

    def on_remove(self, _word: str) -> None:
        if not (found := self.problem) or found.entry is None or not found.is_move:
            raise out_of_date()
        self.session.splice(found.entry, found.entry + 1, [])

    def on_next(self, _word: str) -> None:
        self.session.move_on()
        self.state.seat, self.state.picks = None, []

    def on_skip(self, _word: str) -> None:
        seat = self.state.seat = self.seat
        self.session.skip(self.names[seat])
        self.request.go("table")
        message = _(
            "That move is left out, with all that it does. Now make {player}'s table like the real one."
        )
        self.request.notice = Notice(message.format(player=self.names[seat]), "doubt")

    @property
    def may_skip(self) -> bool:
        """Whether to offer to skip a required move, in case it was forgotten at the real table."""
        version, offers = self.version, self.view.moves.offers
        if self.state.mode == _ANY_TIME:
            return False
        if self.outcome or self.seat not in version.movers or version.has_waiting_moves:
            return False
        return PASS not in offers and not self.may_leave_out_owed and can_skip(version.table, self.seat)

    @property
    def offers_whole_turns(self) -> bool:
        """Whether to hint that a player needn't wait for the others. Only in round 1's first phase."""
        table = self.version.table
        opening = (table.round, table.phase) == (1, table.setting.machine.first_phase)
        someone_is_through = not table.current_phase.in_turn and len(self.version.movers) < len(table.seats)
        return opening and someone_is_through and not self.state.whole_turns

    @property
    def may_leave_out_owed(self) -> bool:
        """Whether all the moves that are owed may be left out."""
        return self.version.may_go_on

    @property
    def waiting_text(self) -> str:
        """What a player who has nothing to tap is waiting for."""
        version = self.version
        if not version.movers:
            return self.speaker.as_sentence(self.session.status().lines[0])
        done = version.has_waiting_move(self.seat)
        form = _("{player} is done, and waits for {others}.") if done else _("{player} waits for {others}.")
        others = join_words([self.names[seat] for seat in version.movers])
        return form.format(player=self.names[self.seat], others=others)

    @property
    def problem(self) -> ProblemPanel | None:
        problem = self.session.public_problem()
        return _problem_panel(self.version.resolved, problem, self.speaker) if problem else None

    @cached_property
    def result(self) -> ResultText | None:
        return describe_result(self.outcome) if self.outcome else None

    @property
    def caveats(self) -> list[str]:
        found = [*assumptions(self.outcome.replay.stepper)] if self.outcome else []
        if self.outcome and self.outcome.problem:
            found.insert(0, describe_problem(self.outcome.resolved, self.outcome.problem).message)
        return [*map(self.speaker.as_sentence, found)]

    @property
    def ranking(self) -> list[tuple[int, ScoreText]]:
        """The final scores with their seats, from the winner down."""
        winners = self.outcome.result.winners if self.outcome else []
        scores = enumerate(self.result.scores if self.result else [])
        return sorted(
            scores, key=lambda one: (one[0] not in winners, inf if one[1].total is None else -one[1].total)
        )
