"""The names that a ruleset declares, with their types: all that must be known before any rule is checked."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from referee import limits
from referee.errors import Place
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import grid, types
from referee.language.model import lines as ln
from referee.language.model.nodes import Binding, Meaning, N, Node, Word, word_at
from referee.language.model.ruleset import Field, Kind, LookupTable, Piece, Ruleset, Ruling
from referee.language.model.terms import Lifetime, Standing
from referee.language.model.tree import Tree, routine_name
from referee.language.model.types import Type
from referee.language.model.values import Value
from referee.language.syntax.mistakes import (
    AlreadyReported,
    MistakeFound,
    Mistakes,
    PastLimit,
    UnknownWord,
    already_declared,
    require_one_of,
)
from referee.text import fold

BUILT_IN_VALUES = {
    "yes": types.FLAG,
    "none": types.NONE,
    "unknown": types.ANY,
    "player": types.PLAYER,
    "players": types.list_of(types.PLAYER),
    "round": types.NUMBER,
    "finished": types.FLAG,
}
# Lists of players that only a rule about positions can read. A ruleset may take these names for its own.
PROGRESS_VALUES = ("yet-to-move", "owing")
_KEYWORDS = (
    *("no", "not", "possibly", "if", "some", "each", "the", "every"),
    *("option", "ruling", "phase", "empty", "stand-in"),
)
# The names that language/model/types.py gives to types of its own.
_TYPE_WORDS = ("list", "map", types.ANY.name)
_POSITION_KEYS = ("to-move", "step", "owes", "dropped-out", "ended-by")
PLAIN_TYPES = (types.NUMBER.name, types.TEXT.name, types.PLAYER.name)
STATE = (Meaning.GAME_STATE, Meaning.PLAYER_STATE)

edge_cells = lru_cache(len(grid.EDGES))(grid.Grid.edge)


class Declaration(NamedTuple):
    """A declared name's meaning and type, with the node that declares it."""

    meaning: Meaning
    node: Node
    place: Place
    type: Type = types.ANY

    @property
    def binding(self) -> Binding:
        return Binding(self.meaning, self.node.id)


class Declarations:
    """All the names that a ruleset declares. The constructor reads every declaration that has no logic.

    `broken` has the names whose declarations have a mistake, and `used` the declarations that are used.
    """

    def __init__(self, tree: Tree, mistakes: Mistakes, broken: set[str]) -> None:
        self.ruleset = Ruleset()
        self.tree = tree
        self.mistakes = mistakes
        self.broken = broken
        self.names: dict[str, Declaration] = {}
        self.options: dict[str, Declaration] = {}
        self.phases: dict[str, ln.PhaseLine] = {line.name: line for line in tree.declarations(ln.PhaseLine)}
        self.used: set[Node] = set()
        self.readings_used: set[tuple[str, str]] = set()
        # The node that declares each column of a kind or part of a piece, keyed by (owner, name).
        self.parts: dict[tuple[str, str], Node] = {}
        self._spellings: dict[tuple[str, str], Word] = {}
        targets = (line.target for line in tree.lines() if isinstance(line, ln.ChangeLine))
        self._changed_parts = {target.name for target in targets if isinstance(target, ex.Dot)}
        self._declare(ln.PlayersLine, self._players)
        self._declare(ln.RulingLine, self._ruling)
        self._declare(ln.PickLine, self._pick)
        self._declare(ln.GridLine, self._grid)
        self._declare(ln.LandmarkLine, self._landmark)
        self._declare(ln.KindLine, self._kind)
        self._declare(ln.PieceLine, self._piece_name)
        self._declare(ln.KindLine, self._kind_table)
        self._declare(ln.TableLine, self._table)
        self._declare(ln.PieceLine, self._piece)
        self._declare(ln.GameHasLine, self._state)
        self._declare(ln.PlayerHasLine, self._state)
        self._declare(ln.DefineLine, lambda line: self._claim(line.name, Meaning.DEFINE, line))
        self._declare(ln.OptionLine, self._option)

    def _declare(self, form: type[N], declare: Callable[[N], None]) -> None:
        for line in self.tree.declarations(form):
            with self.declaring(*_names_declared(line)):
                declare(line)

    @contextmanager
    def declaring(self, *names: str) -> Iterator[None]:
        """Records a mistake raised in the block, and marks `names` as broken so their uses add no more."""
        with self.mistakes:
            try:
                yield
            except (MistakeFound, AlreadyReported):
                self.broken.update(names)
                raise

    def meaning_of(self, name: str) -> Meaning | None:
        return self.names[name].meaning if name in self.names else None

    def names_of(self, *meanings: Meaning) -> Iterator[str]:
        return (name for name, known in self.names.items() if known.meaning in meanings)

    def field_of(self, name: str) -> tuple[str, bool]:
        """The name of the field behind a state name or a place name, and whether it is per player."""
        line = self.names[name].node
        assert isinstance(line, ln.FieldLine)
        return str(line.name), line.name in self.ruleset.player_fields

    def translatable(self, word: Word, context: str = "") -> str:
        """Gives the text, and notes that it needs translating."""
        self.ruleset.texts.setdefault((context, str(word)), word.place)
        return str(word)

    def require_known(self, name: Word, choices: Collection[str], message: str) -> None:
        if name not in choices:
            raise self.unknown_name(message, name, choices)

    def unknown_name(self, message: str, word: Word, choices: Iterable[str]) -> Exception:
        """The exception for an unknown name: AlreadyReported if its declaration had a mistake."""
        return AlreadyReported() if word in self.broken else UnknownWord(message, word, choices)

    def phase_index(self, name: Word) -> int:
        self.require_known(name, self.phases, _("there is no phase called '{name}'"))
        return list(self.phases).index(name)

    def type(self, node: ex.WrittenType) -> Type:
        match node:
            case ex.OptionalType(inner):
                return self.type(inner).or_none()
            case ex.ListType(inner):
                return types.list_of(self.type(inner))
            case ex.MapType(key, inner):
                keyed = self.named_type(key).name in (*self.ruleset.kinds, types.PLAYER.name)
                if not keyed or isinstance(inner, ex.MapType):
                    message = _("a map goes from a kind or Player to a value or a list, like: Cell to Number")
                    raise MistakeFound(message, node)
                return Type("map", self.type(inner), Type(str(key)))
            case ex.RangeType(low, high):
                if int(low) > int(high):
                    raise MistakeFound(_("a range goes from the lower number to the higher"), node)
                return types.NUMBER._replace(bounds=(int(low), int(high)))
            case ex.NamedType(name):
                return self.named_type(name)
        return types.FLAG

    def named_type(self, name: Word) -> Type:
        known = [*PLAIN_TYPES, *self.ruleset.kinds, *self.ruleset.pieces]
        self.require_known(name, known, _("there is no type called '{name}'"))
        if name in self.names:
            self.used.add(self.names[name].node)
        return Type(str(name))

    def type_of(self, name: Word, given: ex.WrittenType | None, initial: ex.Expression | None) -> Type:
        """The declared type, or else the type inferred from a literal initial value."""
        if given:
            return self.type(given)
        if isinstance(initial, ex.Number):
            return types.NUMBER
        if initial and initial.text in ("yes", "no"):
            return types.FLAG
        if initial and self.meaning_of(initial.text) in (Meaning.MEMBER, Meaning.LANDMARK):
            return self.names[initial.text].type
        raise MistakeFound(_("say what type '{name}' is, like: {name}: Number = 0").format(name=name), name)

    def _claim(self, name: Word, meaning: Meaning, node: Node, type_: Type = types.ANY) -> None:
        """Declares a name. Raises if it is reserved or already declared."""
        refuse_reserved(name, PLAIN_TYPES)
        if meaning in STATE:
            refuse_reserved(name, _POSITION_KEYS)
        elif meaning in (Meaning.KIND, Meaning.PIECE):
            refuse_reserved(name, _TYPE_WORDS)
        if name in self.names:
            raise already_declared(name, self.names[name].place)
        self.names[str(name)] = Declaration(meaning, node, name.place, type_)

    def _players(self, node: ln.PlayersLine) -> None:
        low, high = int(node.fewest), int(node.most or node.fewest)
        if not 1 <= low <= high <= limits.PLAYERS:
            message = _("the number of players must be within the limits of 1 to {limit}")
            raise MistakeFound(message.format(limit=limits.PLAYERS), node)
        if (first := self.tree.declarations(ln.PlayersLine)[0]) is not node:
            raise already_declared(word_at("players", node.span), first.place)
        self.ruleset.players = low, high

    def _option(self, node: ln.OptionLine) -> None:
        type_ = self.type_of(node.name, node.type, node.default)
        self.options[str(node.name)] = Declaration(Meaning.OPTION, node, node.place, type_)

    def _ruling(self, node: ln.RulingLine) -> None:
        name, rulings = str(node.name), self.ruleset.rulings
        if name in rulings:
            raise already_declared(node.name, rulings[name].place)
        readings = {str(line.name): str(line.sentence) for line in node.under(ln.ReadingLine)}
        if len(readings) < max(2, len(node.body)):
            if node.under(ln.BrokenLine):
                raise AlreadyReported
            message = _(
                'a ruling needs two or more different readings under it, like: again "They roll again."'
            )
            raise MistakeFound(message, node)
        rulings[name] = Ruling(name, str(node.sentence), readings, next(iter(readings)), node.place)

    def ruling(self, name: Word, reading: Word) -> Ruling:
        self.require_known(name, self.ruleset.rulings, _("there is no ruling called '{name}'"))
        ruling = self.ruleset.rulings[name]
        self.require_known(reading, ruling.readings, _("this ruling has no reading called '{name}'"))
        return ruling

    def _pick(self, node: ln.PickLine) -> None:
        ruling = self.ruling(node.name, node.reading)
        self.ruleset.rulings[ruling.name] = ruling._replace(default=str(node.reading))

    def _grid(self, node: ln.GridLine) -> None:
        left, right, top, bottom = node.left, node.right, node.top, node.bottom
        if self.ruleset.grid:
            raise MistakeFound(_("a game has one grid"), node)
        if not all(len(letter) == 1 and "a" <= letter <= "z" for letter in (left, right)):
            raise MistakeFound(_("a grid's columns are small letters, like: grid a to h, 1 to 8"), left)
        if abs(int(top) - int(bottom)) >= limits.GRID_SIDE:
            message = _("this grid is past the limit of {limit} rows")
            raise MistakeFound(message.format(limit=limits.GRID_SIDE), node)
        columns = tuple(map(chr, _from_to(ord(left), ord(right))))
        directions = tuple(grid.OFFSETS if node.diagonals else grid.STRAIGHT)
        self.ruleset.grid = board = grid.Grid(columns, _from_to(int(top), int(bottom)), directions)
        for name, members in (("Cell", list(board.spots)), ("Direction", list(directions))):
            self.names[name] = Declaration(Meaning.KIND, node, node.place, Type(name))
            self.names |= dict.fromkeys(members, Declaration(Meaning.MEMBER, node, node.place, Type(name)))
            self.ruleset.kinds[name] = Kind(name, members)
        cells = self.ruleset.kinds["Cell"]
        cells.columns = {"column": types.NUMBER, "row": types.NUMBER}
        cells.values["column"] = {None: None} | {cell: ord(cell[0]) - ord("a") + 1 for cell in board.spots}
        cells.values["row"] = {None: None} | {cell: int(cell[1:]) for cell in board.spots}

    def grid_for(self, name: Word) -> grid.Grid:
        if self.ruleset.grid is None:
            raise MistakeFound(_("'{name}' needs a grid, like: grid a to h, 1 to 8").format(name=name), name)
        return self.ruleset.grid

    def _landmark(self, node: ln.LandmarkLine) -> None:
        self.grid_for(node.name)
        cell = self._literal(node.cell, types.CELL)
        self._claim(node.name, Meaning.LANDMARK, node, types.CELL)
        self.ruleset.landmarks[str(node.name)] = cell
        if node.spoken:
            self.ruleset.spoken_cells[cell] = self.translatable(node.spoken)
            self.used.add(node)

    def _edge_cell(self, name: Word, place: Word) -> str:
        self.require_known(name, grid.EDGES, _("there is no edge called '{name}'"))
        cells = edge_cells(self.grid_for(name), name)
        if not 1 <= int(place) <= len(cells):
            message = _("{name} has {count} cells, counted from 1").format(name=name, count=len(cells))
            raise MistakeFound(message, place)
        return cells[int(place) - 1]

    def _kind(self, node: ln.KindLine) -> None:
        self._claim(node.name, Meaning.KIND, node, Type(str(node.name)))
        self.ruleset.kinds[str(node.name)] = kind = Kind(str(node.name))
        for name in node.members:
            with self.mistakes:
                self._member(kind, name, node, None, [])
        for row in node.under(ln.RowLine):
            with self.mistakes:
                if not isinstance(first := row.values[0].value, ex.Name):
                    raise MistakeFound(_("a row of a kind begins with the member's name"), first)
                self._member(kind, first.name, node, row.spelling, row.also)
        if not kind.members and not self.mistakes:
            raise MistakeFound(_("a kind needs members, like: kind Suit: hearts, spades"), node)

    def _member(self, kind: Kind, name: Word, node: Node, written: Word | None, also: list[Word]) -> None:
        if len(kind.members) >= limits.MEMBERS:
            message = _("this kind is past the limit of {limit:,} members").format(limit=limits.MEMBERS)
            raise PastLimit(message, name)
        self._claim(name, Meaning.MEMBER, node, Type(kind.name))
        kind.members.append(str(name))
        for spelling in (written or name, *also):
            if not is_spelling(spelling):
                raise MistakeFound(_("a spelling can't be blank, or hold ';', ',' or '?'"), spelling)
            self._claim_spelling(kind.name, spelling)
        if written:
            kind.written[str(name)] = str(written)
        if also:
            kind.also[str(name)] = list(map(str, also))

    def _claim_spelling(self, among: str, spelling: Word) -> None:
        """Refuses a spelling that matches an earlier one but for case, as a log can't tell them apart."""
        if (other := self._spellings.setdefault((among, fold(spelling)), spelling)) is not spelling:
            raise already_declared(spelling, other.place)

    def _kind_table(self, node: ln.KindLine) -> None:
        if (kind := self.ruleset.kinds.get(node.name)) is None or self.names[node.name].node is not node:
            return
        check_parameters(node.columns)
        for parameter in node.columns:
            kind.columns[str(parameter.name)] = self.type(parameter.type)
            kind.values[str(parameter.name)] = {None: None}
            self.parts[kind.name, parameter.name] = parameter
        if kind.columns and node.members:
            message = _("a kind with columns lists its members in rows under it")
            raise MistakeFound(message, node.members[0].span.to(node.members[-1].span))
        for row in node.under(ln.RowLine):
            with self.mistakes:
                first, *entries = row.values
                values = self._row_values(entries, list(kind.columns.values()), row, list(kind.columns))
                for column, entry, value in zip(kind.columns, entries, values, strict=True):
                    kind.values[column][first.value.text] = value
                    if entry.standing and parse_standing(entry.standing) is Standing.ASSUMED:
                        kind.assumed.add((column, first.value.text))

    def _table(self, node: ln.TableLine) -> None:
        keys = [self.named_type(name) for name in node.keys]
        table = LookupTable(str(node.name), keys, self.type(node.type), {})
        self._claim(node.name, Meaning.TABLE, node)
        self.ruleset.tables[table.name] = table
        if table.type.item:
            message = _("a table's value is a single one, like: table bonus: Suit to Number")
            raise MistakeFound(message, node.type)
        for row in node.under(ln.RowLine):
            with self.mistakes:
                if spelling := row.spelling or next(iter(row.also), None):
                    raise MistakeFound(_("only a kind's members have spellings"), spelling)
                if standing := next((entry.standing for entry in row.values if entry.standing), None):
                    raise MistakeFound(_("only a value in a kind's row can be marked as assumed"), standing)
                columns = [*keys, table.type]
                *key, value = self._row_values(row.values, columns, row, list(map(str, columns)))
                if (at := key[0] if len(key) == 1 else tuple(key)) in table.rows:
                    raise MistakeFound(_("the table already has a row for this"), row)
                table.rows[at] = value

    def _row_values(
        self, entries: list[ln.RowValue], wanted: list[Type], row: Node, heads: list[str]
    ) -> list[Value]:
        if len(entries) != len(wanted):
            message = _("this row has {found} values, and needs {wanted}: {columns}")
            text = message.format(found=len(entries), wanted=len(wanted), columns=", ".join(heads))
            raise MistakeFound(text, row)
        return [self._literal(entry.value, type_) for entry, type_ in zip(entries, wanted, strict=True)]

    def _literal(self, node: ex.Expression, wanted: Type) -> Value:
        """The value of a literal in a row or a landmark."""
        match node:
            case ex.Name("none") if wanted.optional:
                return None
            case ex.Number(digits) | ex.Negative(ex.Number(digits)) if wanted.name == types.NUMBER.name:
                number = -int(digits) if isinstance(node, ex.Negative) else int(digits)
                if not wanted.bounds or wanted.bounds[0] <= number <= wanted.bounds[1]:
                    return number
            case ex.Quoted(word) if wanted.name == types.TEXT.name:
                return str(word)
            case ex.Name("yes" | "no") if wanted.name == types.FLAG.name:
                return node.name == "yes"
            case ex.Lookup(ex.Name(edge), [ex.Number(place)]) if wanted.name == types.CELL.name:
                return self._edge_cell(edge, place)
            case ex.Name(name) if wanted.name == types.CELL.name and name in self.ruleset.landmarks:
                self.used.add(self.names[name].node)
                node.binding = self.names[name].binding
                return self.ruleset.landmarks[name]
            case ex.Name(name) if kind := self.ruleset.kinds.get(wanted.name):
                self.require_known(
                    name, kind.members, _("'{name}' isn't a member of the kind that belongs here")
                )
                return str(name)
        message = _("{wanted} belongs here, and {found} isn't one")
        raise MistakeFound(message.format(wanted=wanted, found=node.text), node)

    def _piece_name(self, node: ln.PieceLine) -> None:
        self._claim(node.name, Meaning.PIECE, node, Type(str(node.name)))
        self.ruleset.pieces[str(node.name)] = Piece(str(node.name), make=routine_name(node.id))

    def _piece(self, node: ln.PieceLine) -> None:
        if (piece := self.ruleset.pieces.get(node.name)) is None or self.names[node.name].node is not node:
            return
        for line in node.under(ln.FieldLine):
            with self.declaring(line.name):
                field = self._field(line, len(piece.fields))
                if field.type.core.name in self.ruleset.pieces or field.type.is_map:
                    raise MistakeFound(_("a piece can't hold another piece or a map"), line)
                self._claim_spelling(piece.name, line.name)
                if line.initial or field.type.optional or field.type.is_list:
                    field.initial = piece.make
                piece.fields.append(field)
                self.parts[piece.name, field.name] = line
        piece.changeable = any(field.name in self._changed_parts or field.noted for field in piece.fields)

    def _state(self, node: ln.Line) -> None:
        meaning = Meaning.GAME_STATE if isinstance(node, ln.GameHasLine) else Meaning.PLAYER_STATE
        fields = self.ruleset.game_fields if meaning is Meaning.GAME_STATE else self.ruleset.player_fields
        for line in node.body:
            with self.declaring(*_names_declared(line)):
                if isinstance(line, ln.BrokenLine):
                    raise AlreadyReported
                if not isinstance(line, ln.FieldLine):
                    raise MistakeFound(_("this line belongs under a piece"), line)
                field = self._field(line, len(fields))
                self._claim_spelling(node.text, line.name)
                self._claim(line.name, meaning, line, field.type)
                fields[field.name] = field
                for trait in line.find(ln.Places):
                    self._places(trait, line, field)

    def _places(self, trait: ln.Places, line: ln.FieldLine, field: Field) -> None:
        """Declares the places of a list. The fields for its gaps come right after it."""
        if not field.type.is_list or field.places or self.ruleset.is_changeable(field.type):
            raise MistakeFound(_("only a list can have places, and only of things that never change"), trait)
        for name in trait.names:
            self._claim(name, Meaning.PLACE, line, field.type.inner.or_none())
        field.ordered, field.places = True, tuple(map(str, trait.names))
        field.gaps = tuple(range(field.index + 1, field.index + len(field.places)))

    def _field(self, node: ln.FieldLine, index: int) -> Field:
        if index >= limits.FIELDS:
            raise _too_many(node)
        field = Field(str(node.name), self.type_of(node.name, node.type, node.initial), index)
        for trait in node.traits:
            field.ordered |= isinstance(trait, ln.Ordered)
            if isinstance(trait, ln.NotedFor):
                if str(trait.lifetime) not in list(Lifetime):
                    message = _("something is noted for the phase, the round or the game")
                    raise MistakeFound(message, trait.lifetime)
                field.noted = Lifetime(trait.lifetime)
        return field


def refuse_reserved(name: Word, also_taken: Iterable[str] = ()) -> None:
    """Refuses a reserved word as a name. Shadowing `player`, say, wouldn't change whose state is read."""
    if name in (*BUILT_IN_VALUES, *_KEYWORDS, *also_taken):
        raise MistakeFound(_("'{name}' is a word of the language; pick another name").format(name=name), name)


def check_parameters(parameters: list[ex.Parameter]) -> None:
    if len(parameters) > limits.FIELDS:
        raise _too_many(parameters[limits.FIELDS])
    seen: dict[str, Node] = {}
    for parameter in parameters:
        if (other := seen.setdefault(parameter.name, parameter)) is not parameter:
            raise already_declared(parameter.name, other.place)


def _too_many(node: Node) -> PastLimit:
    message = _("this is past the limit of {limit} parts of one thing")
    return PastLimit(message.format(limit=limits.FIELDS), node)


def is_spelling(text: str) -> bool:
    """Whether the text can be a word in a log. It can't have a comma, which logs read as a space."""
    return bool(folded := fold(text)) and not set(folded) & set(";?,、")


def _names_declared(node: Node) -> list[str]:
    if isinstance(node, ln.GridLine):
        return ["Cell", "Direction", *grid.OFFSETS]
    if isinstance(node, ln.KindLine):
        return [node.name, *(column.name for column in node.columns)]
    return [node.name] if isinstance(node, ln.NamedLine) else []


def _from_to(first: int, last: int) -> tuple[int, ...]:
    return tuple(range(first, last + 1) if first <= last else range(first, last - 1, -1))


def parse_standing(word: Word) -> Standing:
    require_one_of(word, list(Standing), _("'{word}' isn't a standing"))
    return Standing(word)


def check_notes(line: ln.Line) -> None:
    """Checks the standing of each note under the line."""
    for note in line.under(ln.NoteLine):
        if note.standing:
            parse_standing(note.standing)
