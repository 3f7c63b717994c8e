"""A live game as it looks to one player: the table, what they can tap, and what has lately happened."""

from contextlib import suppress
from functools import cached_property, lru_cache

from referee.app.moves import MoveForms
from referee.engine import flow
from referee.engine.picture import picture, specimens
from referee.engine.state import State
from referee.errors import Unreadable
from referee.explain.story import Passage
from referee.i18n import language
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import Weight
from referee.language.model.values import Unseen
from referee.live import prompts
from referee.live.ahead import next_decision, waits
from referee.live.recent import EventBatch, Recent
from referee.render.page.highlights import Trail, trails
from referee.replay.events import Fixed
from referee.replay.outcome import Outcome


class DecisionPoint:
    """Where the game waits for everybody. With a problem in the log, that is where the replay stopped."""

    def __init__(self, recent: Recent) -> None:
        self.recent, self.edition = recent, recent.edition
        self.state = state = (
            self.edition.at_decision.state
            if self.edition.problem
            else next_decision(self.edition.at_decision)
        )
        self.movers = [] if self.edition.problem or flow.due(state) else flow.movers(state)
        self._vantages: dict[tuple[int, str | None, str], PlayerView] = {}

    @cached_property
    def result(self) -> Outcome | None:
        """The game is over once nothing is left but moves that a log may leave out."""
        if not self.edition.problem:
            with suppress(Unseen, Unreadable):
                if all(prompts.may_skip(self.state, seat) for seat in self.movers):
                    outcome = self.edition.outcome()
                    return outcome if outcome.finished and not outcome.problem else None
        return None

    def vantage(self, seat: int, wanted: MoveKind | None = None) -> "PlayerView":
        if (key := (seat, wanted.name if wanted else None, language())) not in self._vantages:
            self._vantages[key] = PlayerView(self, seat, wanted)
        return self._vantages[key]


@lru_cache(maxsize=16)
def standstill(recent: Recent) -> DecisionPoint:
    return DecisionPoint(recent)


class PlayerView:
    """A player who is through a phase that all play at once may go on `ahead` of the others."""

    def __init__(self, game: DecisionPoint, seat: int, wanted: MoveKind | None) -> None:
        self.game, self.seat = game, seat
        self.state: State = game.state
        self.ahead: EventBatch | None = None
        if wanted and wanted.any_time:
            self.moves = MoveForms(self.state, seat, flow.any_time_offers(self.state, seat))
            return
        offers = flow.offers(game.state, seat) if seat in game.movers else []
        if wanted and all(offer.kind is not wanted for offer in offers):
            offers = []
        if not offers and (wanted or (game.movers and not game.state.current.in_turn)):
            beat = game.recent.ahead(seat, wanted)
            if beat.prospect or waits(game.edition.at_decision.replay, seat):
                self.ahead, self.state = beat, beat.prospect.state if beat.prospect else beat.table
                offers = beat.prospect.offers if beat.prospect else []
        self.moves = MoveForms(self.state, seat, offers)

    @cached_property
    def story(self) -> list[list[Passage]]:
        """The last tap's first. Where players have boards, it leaves out what happened on the others'."""
        own_boards = specimens(self.state.setting.machine).has_own_boards
        told = self.game.recent.told(self.seat if own_boards else None)
        if self.ahead:
            old = {passage.text for added in told for passage in added}
            told.append(
                [
                    one
                    for one in self.ahead.passages(self.seat)
                    if one.seat == self.seat and one.text not in old
                ]
            )
        tapped = {line for beat in self.game.recent.beats[-1:] for line in beat.lines}
        # Once a round has a move, the one before it is no longer told.
        latest, begun = (
            len(told) - 1,
            max((one.round for added in told for one in added if one.line), default=0),
        )
        told = [[one for one in added if one.round >= begun] for added in told[:-1]] + told[-1:]
        story = [
            [
                one
                for one in added
                if one.weight is Weight.NEWS
                or not own_boards
                or one.seat in (self.seat, None)
                or (at == latest and one.line in tapped)
            ]
            for at, added in enumerate(told)
        ]
        return [added for added in reversed(story) if added]

    @cached_property
    def trails(self) -> list[Trail]:
        """The paths of the last things that moved on this player's board in this round."""
        found: list[Trail] = []
        for beat in reversed([*self.game.recent.beats, *filter(None, [self.ahead])]):
            played = [event.round for event in beat.events if event.move] or [beat.start.round]
            if played[-1] < self.state.round and not self.game.result:
                break
            if any(isinstance(event, Fixed) for event in beat.events):
                break
            found = [*_trails(beat, self.seat), *found]
            # The answer to a rule's question goes on with the paths that led to it.
            if found and not any(event.move and event.move.kind.about for event in beat.events[:1]):
                break
        return found


@lru_cache(maxsize=256)
def _trails(beat: EventBatch, seat: int) -> list[Trail]:
    own = specimens(beat.setting.machine).has_own_boards
    firings = [one for event in beat.events for one in event.firings if not own or one.seat in (seat, None)]
    if not firings:
        return []
    before, after = (picture(state, [seat]) for state in (beat.start, beat.table))
    return [
        trail
        for trail in trails(beat.setting.ruleset, before, firings, after)
        if not own or trail.seat in (seat, None)
    ]
