"""How a game begins: what lies on the table, and the rules that apply before the first round."""

from collections.abc import Iterable

from referee.engine.state import State
from referee.errors import RulesetError
from referee.i18n import _
from referee.language.model.ruleset import Field
from referee.language.model.terms import PASS, Home, Topic
from referee.language.model.types import PLAYER
from referee.language.model.values import Value, is_known
from referee.render.book import Book

Rows = list[list[str]]


def starts(book: Book) -> tuple[Rows, Rows]:
    """What the game and each player start with, under the usual options."""
    try:
        states = [State.new(setting) for setting in book.settings.values()]
    except RulesetError:
        # The rest of the book can still be read, and `lint` names the mistake.
        return [], []
    return (
        _rows(book, book.ruleset.game_fields.values(), [state.game for state in states]),
        _rows(book, book.ruleset.player_fields.values(), [own for state in states for own in state.players]),
    )


def _rows(book: Book, fields: Iterable[Field], holders: list[list[Value]]) -> Rows:
    """A start may differ by seat, or by how many play, and then each is given."""
    rows = []
    for field in fields:
        values = [holder[field.index] for holder in holders]
        if not field.noted and any(map(_is_something, values)):
            shown = dict.fromkeys(_shown(book, field, value) for value in values)
            rows.append([book.named(field.name), _(" or ").join(shown)])
    return rows


def _is_something(value: Value) -> bool:
    if isinstance(value, dict):
        return any(map(_is_something, value.values()))
    return value is not None and value != [] and is_known(value)


def _shown(book: Book, field: Field, value: Value) -> str:
    if field.type.key == PLAYER:
        values = dict.fromkeys(book.writer.value(field.type.inner, one) for one in value.values())
        return _("{values}, for each player").format(values=_(" or ").join(values))
    if field.type.name == PLAYER.name and type(value) is int:
        return _("player {number} in the list").format(number=value + 1)
    return book.writer.value(field.type, value)


def set_up_rules(book: Book) -> list[str]:
    """Each phase's own, and then those of each of its moves."""
    homes = []
    for phase in book.ruleset.phases[: book.ruleset.first_phase]:
        moves = [name for step in phase.steps for name in step.moves if name != PASS]
        homes += [Home(Topic.PHASE, phase.name), *(Home(Topic.MOVE, name) for name in moves)]
    return list(dict.fromkeys(rule for where in homes for rule in book.rules_in(where)))
