"""The screen that sets a question's table by taps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from referee.app.drawing import Hotspot, TableDrawer
from referee.app.forms import PartialForm
from referee.app.links import write_link
from referee.app.picker import Picker
from referee.app.question_parts import Part, QuestionTable, phrase_text, question_text
from referee.app.request import Notice, TapRefused, find_choice, look_up, rule_notice
from referee.app.screens import DisputeState
from referee.app.screens.dispute import DisputeScreen, act_out
from referee.engine.picture import Panel, picture
from referee.errors import RefereeError, Undetermined, Unreadable
from referee.explain.ask import Answer, answer_question
from referee.explain.question_table import question_setting, set_table
from referee.explain.words.speaker import Speaker, capitalise
from referee.i18n import _
from referee.language.model.lines import QuestionLine
from referee.language.model.ruleset import Ruling, Stop
from referee.language.model.tree import notes
from referee.language.model.values import unmatched
from referee.logs.notation.questions import ParsedQuestion, read_question
from referee.logs.notation.read import cached_reader
from referee.render.page.drawing import PanelDrawing
from referee.render.page.highlights import find_trails


@dataclass
class AskState(DisputeState):
    """A question being built. `text` is as `referee ask` reads it, or "" until a tap adds something."""

    question: str = ""


class AskScreen(DisputeScreen[AskState]):
    """Sets a question's table by taps, and shows the answer after each."""

    state_type = AskState
    template = "ask.html"

    @cached_property
    def asked(self) -> ParsedQuestion:
        """The question so far. It has no parts until an opening's values have been given."""
        if self.state.text:
            return read_question(cached_reader(self.machine, ()), self.state.text)
        question = look_up(self.state.question, self.machine.ruleset.questions)
        return ParsedQuestion(question, [] if question.opening.kind.slots else [(question.opening, ())])

    @cached_property
    def speaker(self) -> Speaker:
        return Speaker(question_setting(self.machine, self.asked, self.overrides), named=False)

    @cached_property
    def drawer(self) -> TableDrawer:
        return TableDrawer(self.speaker.setting)

    @property
    def heading(self) -> str:
        return phrase_text(self.machine, self.asked.question.opening)

    @property
    def notes(self) -> list[str]:
        """The ruleset's notes on how to fill in the question."""
        lines = (
            self.machine.ruleset.tree.declarations(QuestionLine) if self.prompt or not self.state.text else []
        )
        own = (line for line in lines if line.name == self.asked.question.name)
        return [self.speaker.text(note.text) for line in own for note in notes(line)]

    @property
    def link(self) -> str:
        asked = {"ask": self.state.text} if self.state.text else {"question": self.state.question}
        return write_link(**self.link_keys, **asked)

    @property
    def parts(self) -> list[tuple[int, str]]:
        """The parts that can be taken out, with their indexes."""
        parts = enumerate(self.asked.parts)
        return [(at, self.speaker.move(one.kind, values)) for at, (one, values) in parts if values or at]

    # ---- Setting the table

    @cached_property
    def table(self) -> QuestionTable:
        return QuestionTable(self.machine, self.asked.question, self.overrides)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.table.menu(opened=bool(self.asked.parts)), self.state.picks)

    @property
    def prompt(self) -> str:
        """The question's opening, as far as it has been filled in."""
        if self.asked.parts or not self.picker.forms:
            return ""
        partial = self.picker.taken[-1].result if self.picker.taken else PartialForm(self.picker.forms[0])
        slots, open_ = partial.form.kind.slots, {gaps[0].slot for gaps in partial.open}
        words = {slots[at].name: "…" for at in open_}
        for slot, value in zip(slots, partial.values(), strict=True):
            words.setdefault(slot.name, "" if value is None else self.speaker.value(slot.type, value))
        return capitalise(self.speaker.notation(partial.form.kind, words))

    def submit(self, filled: PartialForm, keys: list[str]) -> None:
        table, parts, form = self.table, self.asked.parts, filled.form
        new = table.phrases(opened=bool(parts))[form.name], filled.values()
        again = table.tap_again(parts, new) if any(map(form.is_on_board, filled.given)) else None
        if again is None and form.brush and (tried := table.as_move(parts, new)):
            answer = answer_question(self.speaker.setting, tried)
            if answer.is_foul:
                raise TapRefused(rule_notice(self.speaker, answer.answer, next(iter(answer.rules), None)))
            act_out(self, tried)
            self.request.notice = Notice(
                _("That piece is put down as a move, with all that follows from it."), "good"
            )
            return
        self._write(table.add(parts, new) if again is None else again)
        self.state.picks = keys if form.brush else []

    def _write(self, parts: list[Part]) -> None:
        """Stores these parts as the question. Raises Unreadable if they give a table that can't exist."""
        if text := question_text(self.machine, parts):
            self.table.state(read_question(cached_reader(self.machine, ()), text).parts)
        # Keep the question's name, as nothing else identifies it if the text is now empty.
        self.state.question = self.asked.question.name
        self.state.set_text(text)

    def on_remove(self, word: str) -> None:
        parts = self.asked.parts
        at = find_choice(word, range(len(parts)))
        self._write([*parts[:at], *parts[at + 1 :]] if at else [])

    def on_clear(self, _word: str) -> None:
        self._write([])
        self.state.picks = []

    def _change_rules(self, games: list[str]) -> None:
        if self.state.text:
            read_question(cached_reader(self.folder.machine(games), ()), self.state.text)
        super()._change_rules(games)

    @property
    def phases(self) -> dict[int, str]:
        """The phases, up to the question's own, in which its table can be acted out."""
        question, ruleset = self.asked.question, self.machine.ruleset
        if question.stop is Stop.SCORE or not isinstance(self.answer, Answer):
            return {}
        found = {}
        for at in range(question.start if question.move else ruleset.first_phase, question.start + 1):
            with suppress(Unreadable):
                set_table(self.speaker.setting, self.asked._replace(question=replace(question, start=at)))
                found[at] = self.speaker.name_as_words(ruleset.phases[at].name)
        return found

    def on_act(self, word: str) -> None:
        act_out(self, self.asked, find_choice(word, self.phases))

    def on_leave(self, _word: str) -> None:
        state = self.state
        self.request.state = DisputeState("questions", state.file, own=state.own, games=state.games)
        self.request.state.rulings, self.request.state.options = state.rulings, state.options

    # ---- The answer

    @cached_property
    def answer(self) -> Answer | str:
        """The answer, or the reason why there is none yet."""
        if not self.state.text:
            return ""
        try:
            return answer_question(self.speaker.setting, self.asked)
        except (Undetermined, Unreadable) as error:
            return self.speaker.as_sentence(error.message)

    @cached_property
    def _panels(self) -> list[Panel]:
        """The first player's panel, and any other on which the question has put something."""
        if self.asked.question.move:
            return []
        # If the table can't be set, `answer` says why.
        with suppress(RefereeError):
            shared, first, *others = picture(self.table.state(self.asked.parts))
            bare = set_table(self.speaker.setting, ParsedQuestion(self.asked.question, []))
            _shared, empty, *blank = picture(bare.state)
            if first.board and not any(form.brush for form in self.table.menu(opened=True).forms):
                # The question has no cells to tap, so show its pieces without positions.
                added = unmatched(first.marks, empty.marks, repr)
                return [Panel(None, False, [mark._replace(at=None, outside=None) for mark in added], [])]
            pairs = zip(others, blank, strict=True)
            others = [one for one, was in pairs if repr(one.marks) != repr(was.marks)]
            return [panel._replace(facts=[]) for panel in (shared, first, *others)]
        return []

    def draw(self, answer: Answer | str) -> list[PanelDrawing]:
        """Draws the table with an answer's paths, and without rows that have only unknown things."""
        found, news = [], []
        if isinstance(answer, Answer) and answer.start and answer.played:
            firings = [firing for event in answer.played.history for firing in event.firings]
            before, after = picture(answer.start), picture(answer.played.state)
            found, news = find_trails(self.machine.ruleset, before, firings, after), answer.news
        self.drawer.make_room(spot for trail in found for spot in trail.spots)
        drawings = []
        for drawn in (self.drawer.draw(panel, found, news) for panel in self._panels):
            known = {name: row for name, row in drawn.rows.items() if any(t.token.label != "?" for t in row)}
            drawings += [drawn._replace(rows=known)] if drawn.drawing or known else []
        return drawings

    @cached_property
    def drawings(self) -> list[PanelDrawing]:
        return self.draw(self.answer)

    @property
    def targets(self) -> list[Hotspot]:
        if not (self.drawings and self.drawings[0].drawing):
            return []
        # With a piece selected every cell is a target, and lighting them all would hide the paths.
        targets = self.drawer.hotspots(self.picker, self.drawings[0])
        return [target._replace(style="plain") for target in targets]

    @property
    def readings(self) -> Iterator[tuple[Ruling, dict[str, Answer]]]:
        """Each ruling that matters, with the answer under each of its readings, the one in force first."""
        if isinstance(answer := self.answer, Answer):
            for name, ruling in self.machine.ruleset.rulings.items():
                if others := {reading: other for which, reading, other in answer.others if which == name}:
                    yield ruling, {answer.setting.rulings[name]: answer} | others
