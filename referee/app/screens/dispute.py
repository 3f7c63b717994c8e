"""What the screens that ask a question share: the rules in force, and the way to the board."""

from dataclasses import replace
from typing import Any, TypeVar

from referee.app.request import Request, find_choice, look_up
from referee.app.screens import DisputeState, DraftScreen
from referee.app.screens.board import open_board, playable_position, seat_names
from referee.engine.machine import Machine
from referee.explain.question_table import question_setting, reach_move, set_table
from referee.explain.reply import stand_in_setting
from referee.i18n import ENGLISH
from referee.logs.notation.questions import ParsedQuestion
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides

R = TypeVar("R", bound=DisputeState)


class DisputeScreen(DraftScreen[R]):
    """A screen of a dispute, whose house rules and rulings can be changed."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if self.state.file and not self.state.games:
            session = self.folder.open(self.state.file)
            ruleset, options = session.setting.ruleset, session.version.log_text.log.get("options", {})
            usual = {name: ruling.default for name, ruling in ruleset.rulings.items()}
            self.state.games = self.folder.games_of(self.state.file)
            self.state.rulings = dict(session.setting.rulings.items() - usual.items())
            self.state.options = {str(key): str(one) for key, one in options.items() if isinstance(one, str)}

    @property
    def games(self) -> list[str]:
        return self.state.games or [self.rulesets[0].name]

    @property
    def machine(self) -> Machine:
        return self.folder.machine(self.games)

    @property
    def overrides(self) -> Overrides:
        return Overrides((), tuple(self.state.options.items()), tuple(self.state.rulings.items()))

    @property
    def rulings(self) -> dict[str, str]:
        return dict(stand_in_setting(self.machine, self.overrides).rulings)

    @property
    def link_keys(self) -> dict[str, Any]:
        own = self.folder.own_files(self.machine.ruleset)
        return {"game": self.games, "ruling": self.state.rulings, "option": self.state.options, "rules": own}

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
        self._change_rules(self.folder.toggle_variant(self.games, name))

    def _change_rules(self, games: list[str]) -> None:
        ruleset, state = self.folder.machine(games).ruleset, self.state
        state.rulings = {name: one for name, one in state.rulings.items() if name in ruleset.rulings}
        state.options = {name: one for name, one in state.options.items() if name in ruleset.options}
        state.games, state.picks, state.past, state.undone = games, [], [], []


def act_out(screen: DisputeScreen[Any], asked: ParsedQuestion, phase: int | None = None) -> None:
    """Opens a question's table on the board, in its own phase or another, and makes any move that it has."""
    setting, question = question_setting(screen.machine, asked, screen.overrides), asked.question
    setting.names = seat_names(asked.names, len(setting.names))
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
    keys = {"players": setting.names, "position": playable_position(screen.request, state), "moves": moves}
    open_board(screen.request, screen.log_keys | keys)
