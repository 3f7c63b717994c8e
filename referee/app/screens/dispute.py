"""A dispute: the rules that it is under, and the board on which it is acted out from a position."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import cycle, islice
from operator import itemgetter
from typing import Any, TypeVar

from referee.app.forms import deck_cards
from referee.app.links import Link
from referee.app.request import Notice, Request, find_choice, look_up, rule_notice
from referee.app.screens import DisputeState, DraftScreen, GamesScreen, LogScreen, S
from referee.app.screens.edit_table import EditTableScreen
from referee.app.screens.new_game import unusual_rulings
from referee.app.screens.play import PlayScreen, PlayState
from referee.app.screens.real_table import RealTable
from referee.engine.flow import has_a_step
from referee.engine.picture import sample_table
from referee.engine.state import State
from referee.engine.table import pieces_in
from referee.explain.dispute import compare_readings
from referee.explain.faq import foul_text
from referee.explain.question_table import (
    player_count,
    question_setting,
    reach_move,
    set_table,
    stand_in_names,
)
from referee.explain.reply import stand_in_setting
from referee.explain.story import Passage
from referee.explain.words.speaker import Speaker, capitalise, join_words
from referee.i18n import ENGLISH, _
from referee.language.model.runtime import RuleBug
from referee.language.model.values import Unknown
from referee.live.draft import can_skip
from referee.live.log_version import LogVersion
from referee.live.prompts import find_pass
from referee.logs.apply_position import make_table
from referee.logs.edit import to_plain_data
from referee.logs.impossible import find_unreachable
from referee.logs.notation.questions import ParsedQuestion, read_question
from referee.logs.notation.read import cached_reader
from referee.logs.notation.write import Writer
from referee.logs.position import position_value, write_position
from referee.logs.read import Log
from referee.logs.resolve import Overrides
from referee.logs.write import header_lines
from referee.replay.events import Fixed
from referee.yamlfile import dump

# The play screen's mode until the first move after a dispute is opened.
_OPENED = "opened"
_PROGRESS = ("to-move", "as-is", "after-a-gap", "ended-by", "step", "owes")


def scratch_keys(log: Log) -> dict[str, Any]:
    """What a dispute takes over from a log, as plain data."""
    keys = ("game", "players", "options", "rulings", "position", "moves")
    return {key: to_plain_data(log.get(key)) for key in keys if log.get(key)}


def log_text(keys: dict[str, Any]) -> str:
    """The text of a log with these keys."""
    header = header_lines({key: value for key, value in keys.items() if key != "moves"})
    return "\n".join(header) + "".join(f"  - {dump(one, inline=True)}\n" for one in keys.get("moves", ()))


def open_board(request: Request, keys: dict[str, Any]) -> None:
    """Goes to a dispute with these keys of a log. A foul is refused, and the moves after it are dropped."""
    moves = [one for one in keys.get("moves", ()) if not (isinstance(one, dict) and "expect" in one)]
    session, old = request.folder.begin(log_text(keys | {"moves": moves})), request.state
    if (problem := session.problem) and problem.move:
        speaker, entries = Speaker(session.setting), session.entries
        request.notice = rule_notice(speaker, foul_text(speaker, problem), problem.rule)
        at = next((at for at, entry in enumerate(entries) if entry[:2] == problem.move[:2]), 0)
        session.splice(at, len(entries), [])
    if old.table:
        # The dispute that it takes the place of is one undo away.
        request.folder.scratch(old.table).rewrite(session.text)
    request.state = PlayState("play", old.file, old.seen, old.seat or 0, mode=_OPENED)
    request.state.table, request.state.own = session.text, old.own


def short_position(state: State) -> dict[str, Any]:
    """A table as a position without its usual values, so that house rules can change those."""
    position, writer = write_position(state), Writer(state.setting, ENGLISH)
    for seat, field, _holder in state.fields():
        keys = position if seat is None else position["players"][state.setting.names[seat]]
        usual = state.run_or(Unknown(), (state.round and field.left_out) or field.initial, seat)
        if not field.type.is_map and keys.get(field.name, ...) == position_value(writer, field.type, usual):
            del keys[field.name]
    return position | {"players": {name: keys for name, keys in position["players"].items() if keys}}


def playable_position(request: Request, state: State) -> dict[str, Any]:
    """A table as a position. A piece's unknown parts are made up, as a log couldn't write them."""
    state, machine = state.copy(), state.setting.machine
    for _seat, field, holder in state.fields():
        piece = state.ruleset.pieces.get(field.type.core.name)
        for count, value in enumerate(pieces_in(holder[field.index], field)):
            for part in (one for one in piece.fields if type(value[one.index]) is Unknown) if piece else ():
                with suppress(RuleBug):
                    value[part.index] = next(islice(cycle(machine.domain(part.type)), count, None))
    if names := dict.fromkeys(name for seat in state.seats for name in _make_up_pieces(state, seat)):
        what = join_words([Speaker(state.setting).name_as_words(name) for name in names])
        message = _("I made up each player's {what}, so that play can go on. “Set the table” changes that.")
        request.notice = Notice(message.format(what=what), "doubt")
    return short_position(state)


def _make_up_pieces(state: State, seat: int) -> Iterator[str]:
    """Gives a player the cards that decide whether they are to move, and yields those fields' names.

    The first player gets one that lets them move.
    """
    for owner, field, holder in state.fields():
        if owner == seat and type(holder[field.index]) is Unknown and has_a_step(state, seat) is None:
            unknown, fitting = holder[field.index], []
            for card in deck_cards(state, field.type.name):
                holder[field.index] = card
                if (moves := has_a_step(state, seat)) is not None and not find_unreachable(state):
                    fitting.append((not (seat or moves), card))
            holder[field.index] = min(fitting, key=itemgetter(0))[1] if fitting else unknown
            yield from [field.name] if fitting else []


@lru_cache(maxsize=8)
def _open_rulings(version: LogVersion) -> list[str]:
    return compare_readings(version.resolved).depends_on


class _Scratch(LogScreen[S]):
    """What the screens of a dispute have in common."""

    is_live = False

    @property
    def keys(self) -> dict[str, Any]:
        return scratch_keys(self.version.log_text.log)

    @cached_property
    def start(self) -> State:
        """The table as it was set."""
        setting, position = self.session.setting, self.version.resolved.position
        return make_table(setting, position) if position else State(setting)

    @property
    def link(self) -> str:
        return Link(self.session.text, rules=self.folder.own_files(self.machine.ruleset)).write()


class BoardScreen(_Scratch[Any], PlayScreen):
    """Plays a dispute's moves, and cites the rules of what they do."""

    template = "board.html"
    hides_secrets = False

    @property
    def seat(self) -> int:
        """The player in view. Unless they have a board of their own to look at, it is one who is to move."""
        seat, movers = super().seat, self.version.movers
        is_idle = movers and seat not in movers
        return movers[0] if is_idle and not sample_table(self.machine).has_own_boards else seat

    def _next_seat(self, seat: int, before: State) -> int | None:
        owing = [owed.seat for owed in self.version.table.owed]
        return seat if seat in owing or not (owing or self.version.table.current_phase.in_turn) else None

    @cached_property
    def story(self) -> list[list[Passage]]:
        """The latest tap's story first; but a dispute that has just been opened is told in order."""
        # That the others' moves are left out goes without saying.
        groups = [[one for one in added if not isinstance(one.event, Fixed)] for added in self.view.story]
        if self.state.mode == _OPENED or not self.session.has_changed:
            groups = [[one for added in groups[::-1] for one in added]]
        return list(filter(None, groups))

    @property
    def open_rulings(self) -> list[str]:
        """The rulings under whose other readings these moves would come out differently."""
        # Once play has met an unknown value, each reading tries all that it could be.
        is_slow = self.version.at_decision.missing or not (self.version.movers or self.outcome)
        return [] if is_slow and self.put_off() else _open_rulings(self.version)

    @property
    def cited(self) -> list[str]:
        """The rules of all that is told, the latest first."""
        return list(dict.fromkeys(rule for added in self.story for one in added for rule in one.rules))

    @property
    def phases(self) -> Iterator[tuple[str, str, bool]]:
        """The phases in which the dispute can begin, with their words and whether it does."""
        ruleset = self.machine.ruleset
        for phase in ruleset.phases[ruleset.first_phase :]:
            yield phase.name, self.speaker.name_as_words(phase.name), phase.name == self.start.phase_name

    @cached_property
    def games(self) -> list[str]:
        return [str(game) for game in self.version.log_text.log.games]

    @property
    def rulings(self) -> dict[str, str]:
        return dict(self.session.setting.rulings)

    @property
    def can_play_on(self) -> bool:
        """Whether all who are to move can pass or be left out. A choice that a rule asks for can't."""
        table, movers = self.version.table, self.version.movers
        is_idle = all(find_pass(table, seat) or can_skip(table, seat) for seat in movers)
        return bool(movers) and is_idle and not (table.owed or self.outcome)

    def on_play_on(self, _word: str) -> None:
        """Plays on to the next phase with a decision, or the next choice."""
        session, seat = self.session, self.seat
        start = session.version.table.round, session.version.table.phase
        while self.can_play_on and ((table := self.version.table).round, table.phase) == start:
            mover = self.version.movers[0]
            if offer := find_pass(table, mover):
                session.play_move(mover, self.speaker.move(offer.kind, ()))
            else:
                session.skip(self.names[mover])
        self.state.seat, self.state.picks, self.state.mode = self._next_seat(seat, self.version.table), [], ""

    def on_phase(self, name: str) -> None:
        find_choice(name, [phase[0] for phase in self.phases])
        position = short_position(self.start)
        position.update(phase=name, round=max(1, self.start.round))
        for keys in (position, *position["players"].values()):
            for key in _PROGRESS:
                keys.pop(key, None)
        open_board(self.request, self.keys | {"position": position, "moves": []})

    def on_leave(self, _word: str) -> None:
        state = self.state
        self.request.state = DisputeState("questions", state.file, own=state.own, games=self.games)
        self.request.state.rulings = {name: str(one) for name, one in self.keys.get("rulings", {}).items()}

    def on_ruling(self, word: str) -> None:
        name, _space, reading = word.partition(" ")
        open_board(self.request, self.keys | {"rulings": self.keys.get("rulings", {}) | {name: reading}})

    def on_variant(self, name: str) -> None:
        games = self.folder.toggle_variant(self.games, name)
        ruleset = self.folder.machine(games).ruleset
        count = min(player_count(ruleset, len(self.names)), ruleset.player_counts[-1])
        names = stand_in_names(self.names, count, capitalise)
        open_board(self.request, self.keys | {"game": games, "players": names})


class SetTableScreen(_Scratch[Any], EditTableScreen):
    """Changes the table that a dispute begins with. Its moves are then played again."""

    @cached_property
    def real(self) -> RealTable:
        return RealTable(self.version, self.state.text, self.start)

    def on_done(self, _word: str) -> None:
        if self.real.keys:
            open_board(self.request, self.keys | {"position": short_position(self.real.table)})
        else:
            self.request.go("play")


R = TypeVar("R", bound=DisputeState)


class DisputeScreen(DraftScreen[R], GamesScreen[R]):
    """A screen of a dispute, whose house rules and rulings can be changed."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if self.state.file and not self.state.games:
            version = self.folder.open(self.state.file).version
            options = version.log_text.log.get("options", {})
            self.state.games, self.state.rulings = self.games, unusual_rulings(version.setting)
            self.state.options = {str(key): str(one) for key, one in options.items() if isinstance(one, str)}

    @property
    def overrides(self) -> Overrides:
        return Overrides((), tuple(self.state.options.items()), tuple(self.state.rulings.items()))

    @property
    def rulings(self) -> dict[str, str]:
        return dict(stand_in_setting(self.machine, self.overrides).rulings)

    @property
    def rules_link(self) -> Link:
        own = self.folder.own_files(self.machine.ruleset)
        return Link(game=self.games, ruling=self.state.rulings, option=self.state.options, rules=own)

    @property
    def log_keys(self) -> dict[str, Any]:
        keys = {"game": self.games, "rulings": self.state.rulings, "options": self.state.options}
        return {key: value for key, value in keys.items() if value}

    def on_ruling(self, word: str) -> None:
        name, _space, reading = word.partition(" ")
        ruling = look_up(name, self.machine.ruleset.rulings)
        self.state.rulings[name] = find_choice(reading, ruling.readings)
        if reading == ruling.default:
            del self.state.rulings[name]

    def on_variant(self, name: str) -> None:
        games, state = self.folder.toggle_variant(self.games, name), self.state
        ruleset = (machine := self.folder.machine(games)).ruleset
        if state.text:
            # Rules under which the question can't be read are refused.
            read_question(cached_reader(machine, ()), state.text)
        state.rulings = {name: one for name, one in state.rulings.items() if name in ruleset.rulings}
        state.options = {name: one for name, one in state.options.items() if name in ruleset.options}
        state.games, state.picks, state.past, state.undone = games, [], [], []

    def act_out(self, asked: ParsedQuestion, phase: int | None = None) -> None:
        """Opens a question's table on the board, in its own phase or another, and makes its move, if any."""
        setting, question = question_setting(self.machine, asked, self.overrides), asked.question
        setting.names = stand_in_names(asked.names, len(setting.names), capitalise)
        writer, moves = Writer(setting, ENGLISH), []
        if asked.move:
            stepper, seat, offer = reach_move(setting, asked)
            state, moves = stepper.state, [{setting.names[seat]: writer.move(offer.kind, asked.move[2])}]
        else:
            start = question.start if phase is None else phase
            state = set_table(setting, asked._replace(question=replace(question, start=start))).state
            if question.move:
                values = tuple(state.run(function, 0, *asked.parts[0][1]) for function in question.values)
                moves = [{setting.names[0]: writer.move(setting.ruleset.moves[question.move], values)}]
        keys = {"players": setting.names, "position": playable_position(self.request, state), "moves": moves}
        open_board(self.request, self.log_keys | keys)
