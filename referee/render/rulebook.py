"""A ruleset's parts in players' words, for rulebooks, comparisons and schemas."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.engine.state import sample_settings
from referee.explain.faq import Match, answer_entry
from referee.explain.reply import stand_in_setting
from referee.explain.words.conditions import phase_condition
from referee.explain.words.rules import player_counts
from referee.explain.words.speaker import Speaker, join_sentences
from referee.i18n import ENGLISH, N_, _, language
from referee.language.loader import FileLoader
from referee.language.model import lines as ln
from referee.language.model.ruleset import Kind, LookupTable, MoveKind, Option, Phase, Supply
from referee.language.model.terms import PASS, SETUP, Home, Note, Topic
from referee.language.model.tree import Tree, home
from referee.language.model.types import CELL, DIRECTION, FLAG, NUMBER, PLAYER, TEXT, Type
from referee.logs.faq import Faq, FaqEntry, load_faq
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides
from referee.render.document import AsTyped

_HOMES = {
    Topic.MOVE: N_("The move {name}"),
    Topic.PHASE: N_("The {name} phase"),
    Topic.ACTION: N_("The action {name}"),
    Topic.DEFINE: N_("Working out {name}"),
    Topic.AFTER_MOVE: N_("After every move"),
    Topic.AFTER_ROUND: N_("After every round"),
    Topic.POSITIONS: N_("In every position"),
    Topic.SCORING: N_("Scoring"),
}


class Declaration(NamedTuple):
    """A top-level line of a ruleset, or one field of the game or of a player."""

    topic: Topic | None
    name: str
    line: ln.Line


@lru_cache(maxsize=1024)
def _usual_answer(entry: FaqEntry, machine: Machine, _language: str) -> Match | None:
    """Kept, because the app prints the whole rulebook again at each tap."""
    return answer_entry(entry, stand_in_setting(machine, Overrides()), Overrides())


def with_facts(text: str, facts: str) -> str:
    """A text followed by some facts in brackets, if there are any."""
    return _("{member} ({facts})").format(member=text, facts=facts) if facts else text


class Rulebook(Writer):
    """A writer that also describes the parts of a ruleset in the reader's language.

    `source` adds what only authors need, all of which is English: names, places in files and logic.
    """

    def __init__(self, machine: Machine, source: bool = False, loader: FileLoader = FileLoader()) -> None:
        self.settings = sample_settings(machine)
        super().__init__(self.settings[machine.ruleset.player_counts[-1]])
        self._loader, self.tree, self.source = loader, self.ruleset.tree, source or self.tag == ENGLISH
        self.declarations = list(_declarations(self.tree))

    @cached_property
    def faq(self) -> Faq:
        return load_faq(self.ruleset, self._loader)

    def answer(self, entry: FaqEntry) -> Match | None:
        """Plays a question under these rules, with the usual options and rulings."""
        return _usual_answer(entry, self.setting.machine, language())

    def questions_on(self, name: str) -> Iterator[str]:
        """The FAQ's questions that are first of all about a rule or a ruling, each with what is played."""
        for entry in self.faq.entries.values():
            if entry.rules[0] == name and (match := self.answer(entry)) and match.example:
                yield join_sentences([match.question, match.example])

    def display_name(self, name: str, context: str = "name") -> str:
        """A name in the reader's language, as logs and flags accept it. With `source`, adds the original."""
        word = self.text(name, context)
        return with_facts(word, name) if word != name and self.source else AsTyped(word)

    def describe_players(self) -> str:
        return player_counts(self.ruleset.player_counts)

    def describe_teams(self) -> str:
        teams = self.ruleset.teams
        if teams is None:
            return _("Everybody plays alone.")
        if teams.size:
            form = _("Teams of {size} share a score. Partners sit evenly spaced round the table.")
            return form.format(size=teams.size)
        if teams.by:
            by = self.tree.declarations(ln.TeamsByLine)[0].value.text
            form = _("Players with the same “{name}” are a team, and share a score.")
            return form.format(name=self.name_as_words(by))
        return _("Everybody wins or loses together, and shares one score.")

    def landmark_name(self, name: str) -> str:
        if spoken := self.ruleset.spoken_cells.get(self.ruleset.landmarks[name]):
            return self.text(spoken)
        return _("“{text}”").format(text=self.name_as_words(name))

    def describe_default(self, option: Option) -> str:
        """An option's default, which may depend on how many play."""
        values = {}
        for count, setting in self.settings.items():
            each = [self.value(option.type, value) for value in setting.options[option.name]]
            values[count] = each[0] if len(set(each)) == 1 else "/".join(each)
        if len(set(values.values())) == 1:
            return values[self.ruleset.player_counts[0]]
        form = _("{value} with {count} playing")
        return _(", ").join(form.format(value=value, count=count) for count, value in values.items())

    def describe_allowed(self, option: Option) -> str:
        """The values that an option can have."""
        values = self.describe_type(option.type)
        return _("{values}, for each player").format(values=values) if option.per_player else values

    def describe_type(self, type_: Type) -> str:
        """A type in words, such as "list of cell"."""
        if type_.key:
            key, value = self.describe_type(type_.key), self.describe_type(type_.inner)
            return _("for each {key}: {value}").format(key=key, value=value)
        if type_.is_list:
            return _("list of {what}").format(what=self.describe_type(type_.inner))
        if type_.optional:
            return _("{what} or none").format(what=self.describe_type(type_.or_none(False)))
        if type_.bounds:
            return _("{low} to {high}").format(low=type_.bounds[0], high=type_.bounds[1])
        built_in = {
            NUMBER.name: _("number"),
            FLAG.name: _("yes or no"),
            TEXT.name: _("text"),
            PLAYER.name: _("player"),
            CELL.name: _("cell"),
            DIRECTION.name: _("direction"),
        }
        return built_in.get(type_.name) or self.name(type_.name)

    def describe_note(self, note: Note) -> str:
        standing, text = note.standing, self.text(note.text)
        return _("({standing}) {text}").format(standing=_(standing), text=text) if standing else text

    def describe_home(self, where: Home) -> str:
        """A heading for the block that a rule is in."""
        assert where.topic
        return _(_HOMES[where.topic]).format(name=self.name(where.name))

    def is_first_fit(self, where: Home) -> bool:
        """Whether only the first rule that fits applies in a block."""
        blocks = (line for line in self.tree.top if home(line) == where)
        return any(isinstance(line, ln.ActionLine | ln.DefineLine) and line.first_fit for line in blocks)

    def rules_in(self, where: Home) -> list[str]:
        """The rules of a block in the order that they are tried, including rules only continued there."""
        lines = (line for top in self.tree.top if home(top) == where for line in top.lines())
        return [str(line.name) for line in lines if isinstance(line, ln.RulePart)]

    def move_remarks(self, move: MoveKind) -> list[str]:
        """The remarks on a move, such as that it is secret."""
        traits = (
            (any(slot.supply is Supply.RANDOM for slot in move.slots), _("drawn at random")),
            (move.secret, _("secret, so a log may leave it out")),
            (move.implied, _("may be left out where it has one answer")),
            (move.any_time, _("at any time")),
            (move.for_the_table, _("made once for the table, by anybody")),
            (move.name == PASS, _("a log may leave it out")),
        )
        return [words for holds, words in traits if holds]

    def describe_turns(self, phase: Phase) -> str:
        """Who plays a phase, and when."""
        if phase.again:
            words = _("the {name} phase again").format(name=self.name(phase.again))
        elif not phase.steps or phase.once:
            words = _("once for the table") if phase.steps else _("by itself")
        else:
            words = _("in turn") if phase.in_turn else _("all at once")
        return _(", ").join(filter(None, [words, self.describe_when(phase)]))

    def describe_when(self, phase: Phase) -> str:
        """When a phase is played, unless that is in every round."""
        if phase.guard is None:
            return _("before the game") if self.ruleset.is_set_up(phase.name) and phase.name != SETUP else ""
        if condition := phase_condition(Speaker(self.setting), phase):
            return _("only when {condition}").format(condition=condition)
        return _("only in some rounds")

    def describe_steps(self, phase: Phase, may: str, must: str, move: str = "{text}") -> list[str]:
        """A line for each move that a phase asks of a player, in the words of these templates."""
        lines = []
        for step in phase.steps:
            kinds = [self.ruleset.moves[name] for name in step.moves if name != PASS] or [
                self.ruleset.moves[PASS]
            ]
            written = _(" or ").join(move.format(text=self.notation(kind)) for kind in kinds)
            line = (may if PASS in step.moves else must).format(moves=written)
            lines.append(line + (_(", any number of times") if step.repeats else ""))
        return lines

    def kind_value(self, kind: Kind, column: str, member: str) -> str:
        """One value in a kind's table."""
        value = self.value(kind.columns[column], kind.values[column][member])
        return _("{value} (assumed)").format(value=value) if (column, member) in kind.assumed else value

    def table_rows(self, table: LookupTable) -> dict[tuple[str, ...], str]:
        """A lookup table's values, by their keys, all in words."""
        rows = {}
        for key, value in table.rows.items():
            keys = map(self.value, table.keys, key if len(table.keys) > 1 else [key])
            rows[tuple(keys)] = self.value(table.type, value)
        return rows

    def describe_board(self) -> str:
        if not self.ruleset.grid:
            return _("There is no board.")
        cells = list(self.ruleset.grid.spots)
        ways = _(", ").join(self.value(DIRECTION, way) for way in self.ruleset.grid.directions)
        message = _(
            "The cells go from {first} at the top left to {last} at the bottom right. "
            "The directions are {ways}."
        )
        return message.format(first=cells[0], last=cells[-1], ways=ways)


def _declarations(tree: Tree) -> Iterator[Declaration]:
    for top in tree.top:
        if isinstance(top, ln.GameHasLine | ln.PlayerHasLine):
            yield from (Declaration(top.topic, str(line.name), line) for line in top.under(ln.FieldLine))
        elif not isinstance(top, ln.QuestionLine | ln.AimLine | ln.IconLine | ln.RulePart):
            yield Declaration(*home(top), top)


def own_lines(line: ln.Line, depth: int = 0) -> Iterator[tuple[int, ln.Line]]:
    """Yields (depth, line) for a line and its descendants, except notes and the bodies of rules."""
    yield depth, line
    for inner in () if isinstance(line, ln.RulePart) else line.logic:
        yield from own_lines(inner, depth + 1)
