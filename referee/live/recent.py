"""What has lately happened in a live game. Tracing is slow, so each change traces only what it added."""

from collections.abc import Callable, Sequence
from functools import cached_property

from referee.engine.state import Setting
from referee.explain.story import Passage
from referee.i18n import language
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import Weight
from referee.live.ahead import LiveReplay, Prospect, go_to_decision, go_to_prospect
from referee.live.log_version import LogVersion
from referee.live.secrets import Discreet
from referee.logs.entries import Entry, Round, WrittenMove
from referee.replay.driver import Replay
from referee.replay.events import Event, Fouled
from referee.replay.stepper import Recording

# How far back a log that has just been opened is told, if its round began earlier than that.
_ENTRIES = 40


class EventBatch:
    """The events from one text's last entry to the next text's decision, which leaves the `table`.

    What happens by itself may be in two beats: it ends one, and opens the next.
    """

    def __init__(
        self, start: Replay, entries: Sequence[Entry], go_on: Callable[[Replay], Prospect | None]
    ) -> None:
        replay = start.checkpoint()
        replay.stepper.take_care(Recording.TRACE)
        self.setting: Setting = replay.setting
        self.lines = {entry.line for entry in entries}
        self.start = replay.stepper.kept_table()
        self.prospect = None if replay.run(entries) else go_on(replay)
        self.table = replay.state
        self.events: list[Event] = [event for event in replay.history if not isinstance(event, Fouled)]
        self._told: dict[tuple[str, int | None], list[Passage]] = {}

    def passages(self, seat: int | None = None) -> list[Passage]:
        if (key := (language(), seat)) not in self._told:
            self._told[key] = Discreet(self.setting, seat).tell(self.events, Weight.PLAIN)
        return self._told[key]


class Recent:
    """The edition may only add entries to that of an `earlier` one."""

    def __init__(self, edition: LogVersion, earlier: "Recent | None" = None) -> None:
        self.edition = edition
        # The replay to trace from, how many entries it has had, and the beats up to there if they are known.
        self._start: tuple[LiveReplay, int, list[EventBatch] | None] | None = None
        if earlier:
            known = len(earlier.edition.script.entries)
            self._start = (
                _start(earlier.edition, edition.script.entries[known:]),
                known,
                vars(earlier).get("beats"),
            )

    @cached_property
    def beats(self) -> list[EventBatch]:
        """Those of the last round in which anything was written, and at least the last two."""
        entries = self.edition.script.entries
        if self.edition.problem or not entries:
            return []
        if self._start and (earlier := self._start[2]) is not None:
            beats = [*earlier, EventBatch(self._start[0].replay, entries[self._start[1] :], go_to_decision)]
        else:
            beats = self._afresh()
        self._start = None
        latest = max((event.round for event in beats[-1].events if event.line in beats[-1].lines), default=0)
        return [beat for beat in beats[:-2] if beat.table.round >= latest] + beats[-2:]

    def _afresh(self) -> list[EventBatch]:
        script = self.edition.script
        entries = script.entries
        last = (
            self._start[1]
            if self._start
            else min(at for at, e in enumerate(entries) if e.line == entries[-1].line)
        )
        rounds = (at for at, entry in enumerate(entries[:last]) if isinstance(entry, Round))
        first = max(0, last - _ENTRIES, *rounds)
        replay, beats = Replay(script.setting, script.position, Recording.ROLLBACK), []
        replay.run(entries[:first])
        for part in (entries[first:last], entries[last:]):
            beats.append(EventBatch(replay, part, go_to_decision))
            replay.run(part)
        return beats

    def told(self, seat: int | None = None) -> list[list[Passage]]:
        """What each beat adds to the one before it."""
        return [
            _added(beat, before, seat) for before, beat in zip([None, *self.beats], self.beats, strict=False)
        ]

    def news(self) -> list[Passage]:
        return [passage for added in self.told()[-1:] for passage in added if passage.weight is Weight.NEWS]

    def ahead(self, seat: int, wanted: MoveKind | None = None) -> EventBatch:
        """A player's round as far as it has been written, with the others standing still."""
        return EventBatch(self.edition.fed.replay, [], lambda replay: go_to_prospect(replay, seat, wanted))


def _start(edition: LogVersion, added: list[Entry]) -> LiveReplay:
    """Where moves simply follow a decision in mid-round, what led to it needn't be traced again."""
    decision = edition.at_decision
    simple = not edition.fed.replay.unchecked and all(isinstance(entry, WrittenMove) for entry in added)
    return decision if simple and decision.state.round == decision.begun_round else edition.fed


def _added(beat: EventBatch, before: EventBatch | None, seat: int | None) -> list[Passage]:
    old = {(one.round, one.phase, one.text) for one in before.passages(seat)} if before else set()
    return [
        one
        for one in beat.passages(seat)
        if one.line in beat.lines or (one.round, one.phase, one.text) not in old
    ]
