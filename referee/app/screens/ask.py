"""The screen that sets a question's table by taps, which add, change and remove the question's parts."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from referee.app.drawing import Hotspot, TableDrawer
from referee.app.forms import Form, PartialForm, deck_cards, with_item
from referee.app.picker import Menu, Picker
from referee.app.request import Notice, TapRefused, find_choice, look_up, rule_notice
from referee.app.screens import DisputeState
from referee.app.screens.dispute import DisputeScreen
from referee.engine.machine import Machine
from referee.engine.picture import Mark, Panel, picture, sample_table
from referee.engine.state import State
from referee.engine.table import Values, same_values
from referee.errors import RefereeError, Undetermined, Unreadable
from referee.explain.ask import Answer, answer_question
from referee.explain.question_table import QuestionRefused, question_setting, reach_move, set_table
from referee.explain.steps import values_of
from referee.explain.words.speaker import Speaker, capitalise
from referee.i18n import ENGLISH, _, language
from referee.language.model.ruleset import Phrase, Piece, Question, Ruling, Stop
from referee.language.model.types import CELL, FLAG
from referee.language.model.values import Unseen, Value, unmatched
from referee.logs.notation.questions import ParsedQuestion, read_question
from referee.logs.notation.read import cached_reader
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides
from referee.render.page.drawing import PanelDrawing
from referee.render.page.highlights import find_trails

Part = tuple[Phrase, Values]


def question_text(machine: Machine, parts: list[Part]) -> str:
    """The question as `referee ask` reads it, or nothing while no tap has added to it."""
    writer = Writer(sample_table(machine).setting, ENGLISH)
    tapped = parts[1:] or any(values for _phrase, values in parts)
    return ", ".join(writer.move(phrase.kind, values) for phrase, values in parts) if tapped else ""


class QuestionTable:
    """Builds a question's table from its parts, which taps add and remove."""

    def __init__(self, machine: Machine, question: Question, overrides: Overrides = Overrides()) -> None:
        self.machine, self.question, self.overrides = machine, question, overrides

    def state(self, parts: list[Part]) -> State:
        """Builds the table from the parts. Raises Unreadable if it can't exist."""
        asked = ParsedQuestion(self.question, parts)
        return set_table(question_setting(self.machine, asked, self.overrides), asked).state

    def phrases(self, opened: bool) -> dict[str, Phrase]:
        """The phrases to tap, by form name. If the ruleset words some itself, only those are offered."""
        givens = self.question.givens
        if not opened:
            return {"opening": self.question.opening}
        worded = any(phrase.kind.asked for phrase in givens)
        return {f"part{at}": one for at, one in enumerate(givens) if one.kind.asked or not worded}

    def menu(self, opened: bool) -> Menu:
        return _cached_menu(self.machine, self.question.name, opened, language())

    def form(self, name: str, phrase: Phrase) -> Form:
        setting, slots = sample_table(self.machine).setting, list(enumerate(phrase.kind.slots))
        form = Form(name, phrase_text(self.machine, phrase), setting, phrase.kind)
        form.settled = {at: None for at, slot in slots if slot.optional}
        form.samples = {at: deck_cards(State(setting), slot.type.core.name) for at, slot in slots}
        if any(form.type(gap).name == CELL.name for at, _slot in slots for gap in form.gaps(at, 0)):
            form.brush = lambda values: self._piece_mark(phrase, values)
        return form

    def _piece_mark(self, phrase: Phrase, values: Values) -> Mark | None:
        """The mark that this part adds to the picture of an empty table, if any."""

        def marks(parts: list[Part]) -> list[Mark]:
            return [mark for panel in picture(self.state(parts), [0]) for mark in panel.marks]

        # The piece may not be able to stand alone on this made-up table. Its button then has no picture.
        with suppress(RefereeError):
            return next(iter(unmatched(marks([(phrase, values)]), marks([]), repr)), None)
        return None

    def tap_again(self, parts: list[Part], new: Part) -> list[Part] | None:
        """The parts after tapping a piece that has flags: it takes each in turn, then goes. Else None."""
        states = [new, *self._with_each_flag(new)]
        for at, state in enumerate(states if self._flags(new[0]) else ()):
            if state in parts:
                return [*(part for part in parts if part != state), *states[at + 1 : at + 2]]
        return None

    def _flags(self, phrase: Phrase) -> list[tuple[int, Piece, int]]:
        """For each flag of a phrase's pieces: the slot's index, the piece, and the flag's index."""
        pieces = enumerate(self.machine.ruleset.pieces.get(slot.type.name) for slot in phrase.kind.slots)
        fields = ((at, piece, one) for at, piece in pieces if piece for one in piece.fields)
        return [(at, piece, one.index) for at, piece, one in fields if one.type == FLAG and not one.noted]

    def _with_each_flag(self, part: Part) -> Iterator[Part]:
        phrase, values = part
        for at, piece, flag in self._flags(phrase):
            if not self.machine.check_piece(piece, new := with_item(values[at], flag, True)):
                yield phrase, tuple(with_item(values, at, new))

    def add(self, parts: list[Part], new: Part) -> list[Part]:
        """Adds a part, in place of any that it overrides or that can't share its cell.

        If the box has no more such pieces, the last one is moved.
        """
        phrase, cells = new[0], self._cells(new)
        own = [one for one in parts if one[0] is phrase and cells]
        there = [one for one in own if self._cells(one) == cells]
        alike = [one for one in own if _first_word(one) == _first_word(new)][-1:]
        for taken in ([], there, there + alike):
            kept = [one for one in parts if all(one is not other for other in taken)]
            try:
                parts, table = kept, self.state([*kept, new])
                break
            except Unreadable:
                if taken == there + alike:
                    raise
        rest = [part for part in parts if part[0] is not phrase]
        with suppress(Unreadable):
            if same_values(self.state([*rest, new]), table):
                return [*rest, new]
        return [*parts, new]

    def as_move(self, parts: list[Part], new: Part) -> ParsedQuestion | None:
        """The question with a part as its move, if a move puts that piece down and it can't just stand."""
        phrase, moves = new[0].kind, self.machine.ruleset.moves.values()
        types = [slot.type for slot in phrase.slots]
        twins = (k for k in moves if phrase.notation in k.notation and [s.type for s in k.slots] == types)
        if not (kind := next(twins, None)) or self.question.move:
            return None
        asked = ParsedQuestion(self.question, parts, move=(0, kind, new[1]))
        try:
            standing = self.state(self.add(parts, new))
        except Unreadable:
            return asked
        # Where the move can't be tried on this table, the piece just stands there.
        with suppress(QuestionRefused, Unseen):
            stepper, seat, offer = reach_move(standing.setting, asked)
            if not stepper.play(seat, offer, new[1]) and not same_values(stepper.state, standing):
                return asked
        return None

    def _cells(self, part: Part) -> list[str]:
        ruleset, slots = self.machine.ruleset, zip(part[0].kind.slots, part[1], strict=True)
        return [cell for slot, value in slots for cell in values_of(ruleset, slot.type, value, CELL)]


def _first_word(part: Part) -> Value:
    """What tells a part from the others of its phrase: its first value, or that piece's first part."""
    return part[1][0][0] if type(part[1][0]) is list else part[1][0]


@lru_cache(maxsize=16)
def _cached_menu(machine: Machine, question: str, opened: bool, _language: str) -> Menu:
    table = QuestionTable(machine, machine.ruleset.questions[question])
    return Menu([table.form(name, phrase) for name, phrase in table.phrases(opened).items()])


def phrase_text(machine: Machine, phrase: Phrase) -> str:
    """The ruleset's own words for a part of a question, or else its notation."""
    speaker = Speaker(sample_table(machine).setting)
    if asked := State(speaker.setting).first_saying(phrase.kind.asked, 0, ()):
        return speaker.say(asked)
    gaps = {slot.name: "" if slot.optional else "…" for slot in phrase.kind.slots}
    return capitalise(speaker.notation(phrase.kind, gaps))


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
        if self.state.text and not self.prompt:
            return []
        return [*map(self.speaker.text, self.asked.question.notes)]

    @property
    def link(self) -> str:
        question = "" if self.state.text else self.state.question
        return self.rules_link._replace(ask=self.state.text, question=question).write()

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
            self.act_out(tried)
            message = _("That piece is put down as a move, with all that follows from it.")
            self.request.notice = Notice(message, "good")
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
        self.act_out(self.asked, find_choice(word, self.phases))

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
