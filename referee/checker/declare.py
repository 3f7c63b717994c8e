"""The names that a ruleset declares, with their types: all that must be known before any rule is compiled."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from referee import limits
from referee.errors import Place, suggest
from referee.i18n import _
from referee.model import grid, types
from referee.model.ruleset import Field, Kind, Piece, Ruleset, Ruling, Table
from referee.model.types import Type
from referee.model.values import Value
from referee.syntax.mistakes import MistakeFound, Node, PastLimit, Reported, Word, hint, items, word_at
from referee.syntax.variants import Merged
from referee.text import fold

BUILT_IN_VALUES = ("yes", "none", "unknown", "player", "players", "round", "finished")
_KEYWORDS = (
    *("no", "not", "possibly", "if", "some", "each", "the", "every"),
    *("option", "ruling", "phase", "empty", "stand-in"),
)
# The names that model/types.py gives to types of its own.
_TYPE_WORDS = ("list", "map", types.ANY.name)
_POSITION_KEYS = ("to-move", "step", "owes", "dropped-out", "ended-by")
_PLAIN_TYPES = {type_.name: type_ for type_ in (types.NUMBER, types.TEXT, types.PLAYER)}


class Name(NamedTuple):
    """`what` is "member", "kind", "piece", "table", "game", "player" or "define"."""

    what: str
    node: Node
    place: Place
    type: Type = types.ANY


class Declared:
    def __init__(self, merged: Merged) -> None:
        self.ruleset = Ruleset()
        self.merged = merged
        self.mistakes = merged.mistakes
        self.names: dict[str, Name] = {}
        self.broken = set(merged.broken)
        self.used: set[tuple[str, ...]] = set()
        self.fields: list[tuple[Field, Node]] = []
        self._spellings: dict[tuple[str, str], Word] = {}
        self._changed = set(self._changed_fields())
        # Messages are compiled only for the trace, so that pass notes the rules that speak of the player.
        self.per_player: set[Node] = set()
        stages = (
            ("players", self._players),
            ("ruling", self._ruling),
            ("pick", self._pick),
            ("grid", self._grid),
            ("kind", self._kind),
            ("piece", self._piece_name),
            ("kind", self._kind_table),
            ("table", self._table),
            ("piece", self._piece),
            ("game_has", self._state),
            ("player_has", self._state),
            ("define", lambda node: self._claim(node.name, "define", node)),
        )
        for kind, declare in stages:
            for node in self.nodes(kind):
                with self.mistakes, self.declaring(*_names_in(node)):
                    declare(node)

    def nodes(self, kind: str) -> list[Node]:
        return [node for node in self.merged.nodes if node.kind == kind]

    @contextmanager
    def declaring(self, *names: str) -> Iterator[None]:
        """If the block has a mistake, a later use of these names is no further one."""
        try:
            yield
        except (MistakeFound, Reported):
            self.broken.update(names)
            raise

    def unknown(self, message: str, word: Word, choices: Iterator[str] | list[str]) -> Exception:
        """The mistake of naming something that isn't there, unless a reported mistake hid it."""
        if word in self.broken:
            return Reported()
        return MistakeFound(message.format(name=word) + hint(word, choices), word)

    def type(self, node: Node) -> Type:
        match node.kind, node.parts:
            case "optional_type", [inner]:
                return self.type(inner).or_none()
            case "list_type", [inner]:
                return types.list_of(self.type(inner))
            case "map_type", [key, inner]:
                if self.named_type(key).name not in self.ruleset.kinds or inner.kind == "map_type":
                    raise MistakeFound(
                        _("a map goes from a kind to a value or a list, like: Cell to Player or none"), node
                    )
                return Type("map", self.type(inner), Type(str(key)))
            case "range_type", [low, high]:
                if int(low) > int(high):
                    raise MistakeFound(_("a range goes from the lower number to the higher"), node)
                return types.NUMBER._replace(bounds=(int(low), int(high)))
            case "named_type", [name]:
                return self.named_type(name)
        return types.FLAG

    def named_type(self, name: Word) -> Type:
        known = [*_PLAIN_TYPES, *self.ruleset.kinds, *self.ruleset.pieces]
        if name not in known:
            raise self.unknown(_("there is no type called '{name}'"), name, known)
        self.used.add(("name", name))
        return Type(str(name))

    def type_of(self, name: Word, given: Node | None, initial: Node | None) -> Type:
        """The type as stated, or as a plain initial value shows it."""
        if given:
            return self.type(given)
        if initial and initial.kind == "number":
            return types.NUMBER
        if initial and initial.text in ("yes", "no"):
            return types.FLAG
        if initial and (known := self.names.get(initial.text)) and known.what == "member":
            return known.type
        raise MistakeFound(_("say what type '{name}' is, like: {name}: Number = 0").format(name=name), name)

    def _claim(self, name: Word, what: str, node: Node, type_: Type = types.ANY) -> None:
        taken = (
            _POSITION_KEYS if what in ("game", "player") else _TYPE_WORDS if what in ("kind", "piece") else ()
        )
        check_local(name, (*_PLAIN_TYPES, *taken))
        if name in self.names:
            raise repeated(name, self.names[name].place)
        self.names[str(name)] = Name(what, node, name.place, type_)

    def _players(self, node: Node) -> None:
        low, high = int(node.parts[0]), int(node.parts[1] or node.parts[0])
        if not 1 <= low <= high <= limits.PLAYERS:
            raise MistakeFound(
                _("the number of players must be within the limits of 1 to {limit}").format(
                    limit=limits.PLAYERS
                ),
                node,
            )
        if (first := self.nodes("players")[0]) is not node:
            raise repeated(word_at("players", node.place), first.place)
        self.ruleset.players = low, high

    def _ruling(self, node: Node) -> None:
        if node.name in self.ruleset.rulings:
            raise repeated(
                node.name, next(other for other in self.nodes("ruling") if other.name == node.name).place
            )
        readings = {str(line.name): str(line.parts[1]) for line in node.body if line.kind == "reading"}
        if len(readings) < max(2, len(node.body)):
            if any(line.kind == "broken" for line in node.body):
                raise Reported
            raise MistakeFound(
                _('a ruling needs two or more different readings under it, like: again "They roll again."'),
                node,
            )
        self.ruleset.rulings[str(node.name)] = Ruling(
            str(node.name), str(node.parts[1]), readings, next(iter(readings))
        )

    def ruling(self, name: Word, reading: Word) -> Ruling:
        if not (ruling := self.ruleset.rulings.get(name)):
            raise self.unknown(_("there is no ruling called '{name}'"), name, list(self.ruleset.rulings))
        if reading not in ruling.readings:
            raise self.unknown(
                _("this ruling has no reading called '{name}'"), reading, list(ruling.readings)
            )
        return ruling

    def _pick(self, node: Node) -> None:
        self.ruleset.rulings[node.name] = self.ruling(*node.parts)._replace(default=str(node.parts[1]))

    def _grid(self, node: Node) -> None:
        left, right, top, bottom, diagonals = node.parts
        if self.ruleset.grid:
            raise MistakeFound(_("a game has one grid"), node)
        if not all(len(letter) == 1 and "a" <= letter <= "z" for letter in (left, right)):
            raise MistakeFound(_("a grid's columns are small letters, like: grid a to h, 1 to 8"), left)
        if abs(int(top) - int(bottom)) >= limits.GRID_SIDE:
            raise MistakeFound(
                _("this grid is past the limit of {limit} rows").format(limit=limits.GRID_SIDE), node
            )
        columns = tuple(map(chr, _from_to(ord(left), ord(right))))
        directions = tuple(grid.OFFSETS if diagonals else grid.STRAIGHT)
        self.ruleset.grid = board = grid.Grid(columns, _from_to(int(top), int(bottom)), directions)
        for name, members in (("Cell", list(board.spots)), ("Direction", list(directions))):
            self.names[name] = Name("kind", node, node.place, Type(name))
            self.names |= {member: Name("member", node, node.place, Type(name)) for member in members}
            self.ruleset.kinds[name] = Kind(name, members)
        cells = self.ruleset.kinds["Cell"]
        cells.columns = {"column": types.NUMBER, "row": types.NUMBER}
        cells.values["column"] = {None: None} | {cell: ord(cell[0]) - ord("a") + 1 for cell in board.spots}
        cells.values["row"] = {None: None} | {cell: int(cell[1:]) for cell in board.spots}

    def _kind(self, node: Node) -> None:
        self._claim(node.name, "kind", node, Type(str(node.name)))
        self.ruleset.kinds[str(node.name)] = kind = Kind(str(node.name))
        for name in items(node.parts[1]):
            with self.mistakes:
                self._member(kind, name, node, None, [])
        for row in self._rows(node):
            with self.mistakes:
                first = row.parts[0].parts[0].parts[0]
                if first.kind != "name":
                    raise MistakeFound(_("a row of a kind begins with the member's name"), first)
                self._member(kind, first.name, node, row.parts[1], items(row.parts[2]))
        if not kind.members and not self.mistakes:
            raise MistakeFound(_("a kind needs members, like: kind Suit: hearts, spades"), node)

    def _member(self, kind: Kind, name: Word, node: Node, written: Word | None, also: list[Word]) -> None:
        if len(kind.members) >= limits.MEMBERS:
            message = _("this kind is past the limit of {limit:,} members").format(limit=limits.MEMBERS)
            raise PastLimit(message, name)
        self._claim(name, "member", node, Type(kind.name))
        kind.members.append(str(name))
        for spelling in (written or name, *also):
            if not is_spelling(spelling):
                raise MistakeFound(_("a spelling can't be blank, or hold ';', ',' or '?'"), spelling)
            self._spelt_once(kind.name, spelling)
        if written:
            kind.written[str(name)] = str(written)
        if also:
            kind.also[str(name)] = list(map(str, also))

    def _spelt_once(self, among: str, spelling: Word) -> None:
        """Logs are read in any letter case, so two words that differ only in that are one."""
        if (other := self._spellings.setdefault((among, fold(spelling)), spelling)) is not spelling:
            raise repeated(spelling, other.place)

    def _kind_table(self, node: Node) -> None:
        if (kind := self.ruleset.kinds.get(node.name)) is None or self.names[node.name].node is not node:
            return
        check_parameters(items(node.parts[2]))
        for column in items(node.parts[2]):
            kind.columns[str(column.name)] = self.type(column.parts[1])
            kind.values[str(column.name)] = {None: None}
        if kind.columns and node.parts[1]:
            raise MistakeFound(_("a kind with columns lists its members in rows under it"), node.parts[1])
        for row in self._rows(node):
            with self.mistakes:
                first, *entries = row.parts[0].parts
                values = self._entries(entries, list(kind.columns.values()), row, list(kind.columns))
                for column, entry, value in zip(kind.columns, entries, values, strict=True):
                    kind.values[column][first.parts[0].text] = value
                    if entry.parts[1] and standing(entry.parts[1]) == "assumed":
                        kind.assumed.add((column, first.parts[0].text))

    def _table(self, node: Node) -> None:
        keys = [self.named_type(name) for name in node.parts[1].parts]
        table = Table(str(node.name), keys, self.type(node.parts[2]), {})
        self._claim(node.name, "table", node)
        self.ruleset.tables[table.name] = table
        if table.type.item:
            raise MistakeFound(
                _("a table's value is a single one, like: table bonus: Suit to Number"), node.parts[2]
            )
        for row in self._rows(node):
            with self.mistakes:
                if extra := row.parts[1] or row.parts[2]:
                    raise MistakeFound(_("only a kind's members have spellings"), extra)
                if mark := next((entry.parts[1] for entry in row.parts[0].parts if entry.parts[1]), None):
                    raise MistakeFound(_("only a value in a kind's row can be marked as assumed"), mark)
                columns = [*keys, table.type]
                *key, value = self._entries(row.parts[0].parts, columns, row, list(map(str, columns)))
                if (at := key[0] if len(key) == 1 else tuple(key)) in table.rows:
                    raise MistakeFound(_("the table already has a row for this"), row)
                table.rows[at] = value

    def _rows(self, node: Node) -> list[Node]:
        return [row for line in node.body if line.kind == "rows" for row in line.parts]

    def _entries(self, entries: list[Node], wanted: list[Type], row: Node, heads: list[str]) -> list[Value]:
        if len(entries) != len(wanted):
            message = _("this row has {found} values, and needs {wanted}: {columns}")
            raise MistakeFound(
                message.format(found=len(entries), wanted=len(wanted), columns=", ".join(heads)), row
            )
        return [self._entry(entry.parts[0], type_) for entry, type_ in zip(entries, wanted, strict=True)]

    def _entry(self, node: Node, wanted: Type) -> Value:
        if node.text == "none" and wanted.optional:
            return None
        if node.kind in ("number", "minus") and wanted.name == types.NUMBER.name:
            number = int(node.name) * (-1 if node.kind == "minus" else 1)
            if not wanted.bounds or wanted.bounds[0] <= number <= wanted.bounds[1]:
                return number
        if node.kind == "text" and wanted.name == types.TEXT.name:
            return str(node.name)
        if node.text in ("yes", "no") and wanted.name == types.FLAG.name:
            return node.text == "yes"
        if (kind := self.ruleset.kinds.get(wanted.name)) and node.kind == "name":
            if (known := self.names.get(node.name)) is None or (known.what, known.type.name) != (
                "member",
                kind.name,
            ):
                raise self.unknown(
                    _("'{name}' isn't a member of the kind that belongs here"), node.name, kind.members
                )
            return str(node.name)
        raise MistakeFound(
            _("{wanted} belongs here, and {found} isn't one").format(wanted=wanted, found=node.text), node
        )

    def _piece_name(self, node: Node) -> None:
        self._claim(node.name, "piece", node, Type(str(node.name)))
        self.ruleset.pieces[str(node.name)] = Piece(str(node.name), make=f"make{len(self.ruleset.pieces)}")

    def _piece(self, node: Node) -> None:
        if (piece := self.ruleset.pieces.get(node.name)) is None or self.names[node.name].node is not node:
            return
        lines: dict[str, Node] = {}
        for line in (line for line in node.body if line.kind == "field"):
            with self.mistakes, self.declaring(line.name):
                field = self._field(line, len(piece.fields))
                if field.type.core.name in self.ruleset.pieces or field.type.is_map:
                    raise MistakeFound(_("a piece can't hold another piece or a map"), line)
                if (other := lines.setdefault(fold(field.name), line)) is not line:
                    raise repeated(line.name, other.place)
                piece.fields.append(field)
                self.fields.append((field, line))
        piece.changeable = any(field.name in self._changed or field.noted for field in piece.fields)

    def _changed_fields(self) -> Iterator[str]:
        for node in self.merged.nodes:
            for line in node.lines():
                if (
                    line.kind in ("set", "add", "take")
                    and (target := line.parts[line.kind != "set"]).kind == "dot"
                ):
                    yield target.parts[1]

    def _state(self, node: Node) -> None:
        owner = node.kind.removesuffix("_has")
        fields = self.ruleset.game_fields if owner == "game" else self.ruleset.player_fields
        for line in node.body:
            with self.mistakes, self.declaring(*_names_in(line)):
                if line.kind != "field":
                    raise (
                        Reported
                        if line.kind == "broken"
                        else MistakeFound(_("this line belongs under a piece"), line)
                    )
                field = self._field(line, len(fields))
                self._spelt_once(f"{owner} has", line.name)
                self._claim(line.name, owner, line, field.type)
                fields[field.name] = field
                self.fields.append((field, line))

    def _field(self, node: Node, index: int) -> Field:
        name, given, initial, traits = node.parts
        if index >= limits.FIELDS:
            raise _too_many(node)
        field = Field(str(name), self.type_of(name, given, initial), index)
        for trait in traits.parts:
            field.ordered |= trait.kind == "ordered"
            if trait.kind == "noted":
                if trait.name not in ("phase", "round", "game"):
                    raise MistakeFound(
                        _("something is noted for the phase, the round or the game"), trait.name
                    )
                field.noted = str(trait.name)
        return field


def check_local(name: Word, also_taken: tuple[str, ...] = ()) -> None:
    """Naming something `player`, say, would change what the word means and not whose state is meant."""
    if name in (*BUILT_IN_VALUES, *_KEYWORDS, *also_taken):
        raise MistakeFound(_("'{name}' is a word of the language; pick another name").format(name=name), name)


def check_parameters(parameters: list[Node]) -> None:
    if len(parameters) > limits.FIELDS:
        raise _too_many(parameters[limits.FIELDS])
    seen: dict[str, Node] = {}
    for parameter in parameters:
        if (other := seen.setdefault(parameter.name, parameter)) is not parameter:
            raise repeated(parameter.name, other.place)


def _too_many(node: Node) -> PastLimit:
    return PastLimit(
        _("this is past the limit of {limit} parts of one thing").format(limit=limits.FIELDS), node
    )


def is_spelling(text: str) -> bool:
    """Whether a log could hold it as a word. There, a comma is read as a space."""
    return bool(folded := fold(text)) and not set(folded) & set(";?,、")


def _names_in(node: Node) -> list[str]:
    """The names that a line declares."""
    if node.kind == "grid":
        return ["Cell", "Direction", *grid.OFFSETS]
    columns = [column.name for column in items(node.parts[2])] if node.kind == "kind" else []
    return [*(word for word in node.parts[:1] if isinstance(word, Word)), *columns]


def _from_to(first: int, last: int) -> tuple[int, ...]:
    return tuple(range(first, last + 1) if first <= last else range(first, last - 1, -1))


def repeated(name: Word, other: Place) -> MistakeFound:
    message = _("'{name}' is already declared at {place}; pick another name, or in a variant use 'replace'")
    return MistakeFound(message.format(name=name, place=other), name, other)


STANDINGS = ("printed", "inferred", "assumed", "house rule", "stand-in")


def standing(node: Node) -> str:
    words = " ".join(node.parts)
    if words not in STANDINGS:
        raise MistakeFound(
            _("'{word}' isn't a standing").format(word=words) + suggest(words, STANDINGS), node
        )
    return words
