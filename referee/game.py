"""Playing a game from Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from referee.engine import flow, judge, scoring, sources
from referee.engine.machine import Machine
from referee.engine.state import Setting, State
from referee.engine.table import Offer, Values
from referee.errors import IllegalMove, RulesetError, Undetermined, Unreadable, UnreadableMove
from referee.explain.words.problems import problem_text
from referee.i18n import ENGLISH
from referee.language.model.ruleset import MoveKind
from referee.language.model.values import Unseen, identical, is_known
from referee.logs.entries import WrittenMove
from referee.logs.impossible import printed_position
from referee.logs.notation.read import get_reader, split_name
from referee.logs.notation.write import Writer
from referee.logs.setting import game_key_value, load_machine, make_setting
from referee.logs.write import format_log
from referee.replay import blame, problems
from referee.replay.problems import Problem, SeveralPlayers

T = TypeVar("T")
RulesetName = str | os.PathLike[str]
# The moves played so far, newest first, each with its round: shared between copies, so copying is free.
_History = tuple[int, "Move", "_History"] | None
# Lets a move from `legal_moves` skip judging: the history when it was listed, and the offer it answers.
_Listing = tuple[_History, Offer] | None


@dataclass(eq=False, repr=False, slots=True)
class Move:
    """A move by one player. `str(move)` is a line of a log, with the name where several may move at once."""

    _setting: Setting
    _seat: int
    _kind: MoveKind
    _values: Values
    _named: bool
    _listing: _Listing = None

    @property
    def player(self) -> str:
        return self._setting.names[self._seat]

    @property
    def text(self) -> str:
        """The move in the ruleset's notation, with `?` for each value that is open."""
        return Writer(self._setting, ENGLISH).move(self._kind, self._values)

    def __str__(self) -> str:
        return f"{self.player}: {self.text}" if self._named else self.text

    def __repr__(self) -> str:
        return f"<Move {self.player}: {self.text}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Move):
            return NotImplemented
        same_kind = (self.player, self._kind.name) == (other.player, other._kind.name)
        return same_kind and identical(self._values, other._values)

    def __hash__(self) -> int:
        return hash((self.player, self._kind.name, repr(self._values)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored_move, (self._setting, self._seat, self._kind.name, self._values, self._named)


def _restored_move(setting: Setting, seat: int, kind: str, values: Values, named: bool) -> Move:
    return Move(setting, seat, setting.ruleset.moves[kind], values, named)


class Rules:
    """A loaded ruleset. Get one from `load_rules`."""

    def __init__(self, names: Sequence[str]) -> None:
        self._game = game_key_value(names)
        self._machine: Machine = load_machine(names)
        # Caches the opening table for the most recent players to start with default options and rulings.
        self._default_starts: dict[tuple[str, ...], State] = {}

    @property
    def name(self) -> str:
        return self._machine.ruleset.name

    def start(
        self,
        players: Sequence[str],
        *,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
        rulings: Mapping[str, str] | None = None,
    ) -> "Game":
        """A new game. Its random draws come from `seed`, which is itself random when left out."""
        key = tuple(players)
        if options or rulings or (state := self._default_starts.get(key)) is None:
            setting = make_setting(self._machine, key, (options or {}).items(), (rulings or {}).items())
            flow.settle(state := State.new(setting))
            if not (options or rulings):
                self._default_starts = {key: state}
        header = {"options": dict(options or {}), "rulings": dict(rulings or {})}
        return Game(self, state, seed, header)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_default_starts": {}}

    def __repr__(self) -> str:
        return f"<Rules {self.name}>"


def load_rules(ruleset: RulesetName | Sequence[RulesetName]) -> Rules:
    """A bundled ruleset by name, a .rules file by path, or a list of variants to stack."""
    return Rules(ruleset_names(ruleset))


def ruleset_names(ruleset: RulesetName | Sequence[RulesetName]) -> list[str]:
    return [os.fspath(name) for name in ([ruleset] if isinstance(ruleset, str | os.PathLike) else ruleset)]


class Game:
    """A game in play. Get one from `Rules.start`. Its state is replaced at each move, never changed."""

    __slots__ = ("_draws", "_header", "_history", "_rules", "_seed", "_state")

    def __init__(self, rules: Rules, state: State, seed: int | None, header: dict[str, Any]) -> None:
        self._rules = rules
        self._state = state
        self._seed = int.from_bytes(os.urandom(8)) if seed is None else seed
        self._header = header
        self._draws = 0
        self._history: _History = None

    def copy(self) -> "Game":
        """An independent game, which would go on to make the same random draws."""
        twin = Game(self._rules, self._state, self._seed, self._header)
        twin._draws, twin._history = self._draws, self._history
        return twin

    @property
    def finished(self) -> bool:
        return self._state.ended is not None

    @property
    def players(self) -> list[str]:
        return list(self._state.setting.names)

    @property
    def to_move(self) -> list[str]:
        return [self._state.setting.names[seat] for seat in flow.movers(self._state)]

    @property
    def position(self) -> dict[str, Any]:
        return printed_position(self._state)

    @property
    def scores(self) -> dict[str, int | None]:
        """Each player's score, provisional until the game is finished, or None for one who is out."""
        scores = self._count(scoring.scores)
        return {name: score and score.total for name, score in zip(self.players, scores, strict=True)}

    @property
    def winners(self) -> list[str]:
        if not self.finished:
            return []
        result = self._count(lambda state: scoring.result(state, scoring.scores(state)))
        return [self.players[seat] for seat in result.winners]

    def _count(self, score: Callable[[State], T]) -> T:
        try:
            return score(self._state.copy())
        except Unseen as unseen:
            raise self._undetermined(unseen) from None

    def legal_moves(self, player: str | None = None) -> list[Move]:
        """The legal moves of everybody, or of one player. A random draw is one move."""
        state, setting = self._state, self._state.setting
        named = bool(state.owed) or (not state.current_phase.in_turn and len(setting.names) > 1)
        seats = None if player is None else [get_reader(setting).seat(player)]
        found = judge.legal_ways(state, seats, any_time=True)
        # With unknowns or decks, a listed move may not be legal, so `play` must still judge it.
        moves, is_sure = [], not (state.has_unknowns or setting.ruleset.decks)
        for seat, offer, ways in found:
            kind, with_name = offer.kind, named or offer.kind.any_time
            listing = (self._history, offer) if is_sure and offer.step and not kind.random_slots else None
            for values in ways:
                moves.append(Move(setting, seat, kind, values, with_name, listing))
        return moves

    def play(self, move: Move | str) -> Move:
        """Plays a move or its text, and returns it with random values drawn. A refusal changes nothing."""
        state = self._state.copy()
        if isinstance(move, str):
            move = self._read(move)
        try:
            if (listing := move._listing) and listing[0] is self._history and move._setting is state.setting:
                offer, draws = listing[1], self._draws
            else:
                move, offer, draws = self._judge(state, move)
            flow.apply(state, move._seat, offer, move._values)
            flow.settle(state)
        except Unseen as unseen:
            raise self._undetermined(unseen) from None
        self._history, self._state, self._draws = (self._state.round, move, self._history), state, draws
        return move

    def _judge(self, state: State, move: Move) -> tuple[Move, Offer, int]:
        """Judges a move. Returns it with random values drawn, its offer, and the new count of draws."""
        seat, values, draws = move._seat, move._values, self._draws
        is_ours = move._setting.machine is state.setting.machine
        if not (offer := is_ours and judge.find_offer(state, seat, move._kind, values)):
            raise self._out_of_place(WrittenMove(0, 0, seat, move.text, [(move._kind, values)]))
        if not is_known(values):
            if offer.kind.has_sources:
                values, draws = sources.fill_reveal(state, seat, offer, values), draws + 1
                if judge.is_undrawn(offer.kind, values):
                    values = judge.draw(state, seat, offer, values, Random(f"{self._seed} {self._draws}"))
                move = Move(move._setting, seat, move._kind, values, move._named)
            state.has_unknowns |= not is_known(values)
        if foul := judge.judge(state, seat, offer, values):
            raise self._illegal(problems.broken_rule(WrittenMove(0, 0, seat, move.text, []), foul))
        return move, offer, draws

    def _read(self, text: str) -> Move:
        state, moves = self._state, get_reader(self._state.setting)
        name, rest = split_name(moves.names, text)
        try:
            seat = None if name is None else moves.seat(name)
            written = WrittenMove(0, 0, seat, rest.strip(), moves.move(rest.strip()))
        except RulesetError:
            raise
        except Unreadable as error:
            raise UnreadableMove(error.message) from None
        if not (found := judge.matching_plays(state, written.seat, written.parses)):
            raise self._out_of_place(written)
        if len(found) > 1:
            several = SeveralPlayers([play[0] for play in found], line=None, move=written)
            raise UnreadableMove(problem_text(Writer(state.setting), several))
        mover, offer, values = found[0]
        return Move(state.setting, mover, offer.kind, values, name is not None)

    def _out_of_place(self, move: WrittenMove) -> IllegalMove:
        """The refusal of a move that isn't open to the player now."""
        state = self._state
        if self.finished:
            return self._illegal(blame.after_the_end(state, move))
        return self._illegal(blame.out_of_place(state, move, state.phase, state.round))

    def _illegal(self, problem: Problem) -> IllegalMove:
        return IllegalMove(problem_text(Writer(self._state.setting), problem), problem.rule)

    def _undetermined(self, unseen: Unseen) -> Undetermined:
        problem = problems.values_missing(self._state, None, [unseen.unknown])
        return Undetermined(problem_text(Writer(self._state.setting), problem))

    @property
    def moves(self) -> list[Move]:
        """The moves played, oldest first."""
        return [move for _round, move in self._played()]

    def _played(self) -> list[tuple[int, Move]]:
        played, history = [], self._history
        while history:
            played.append(history[:2])
            history = history[2]
        return played[::-1]

    def log(self) -> str:
        """The game so far as the text of a log."""
        header = {"game": self._rules._game, "players": self.players} | self._header
        return format_log(header, ((round_, move.player, move.text) for round_, move in self._played()))

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        start = self._rules, self._state.setting, self._seed, self._header
        return _restored_game, (*start, self.moves, self._draws)

    def __repr__(self) -> str:
        return f"<Game of {self._rules.name}, round {self._state.round}>"


def _restored_game(
    rules: Rules, setting: Setting, seed: int, header: dict[str, Any], moves: list[Move], draws: int
) -> Game:
    flow.settle(state := State.new(setting))
    game = Game(rules, state, seed, header)
    for move in moves:
        game.play(move)
    game._draws = draws
    return game
