"""The JSON Schema of one ruleset's logs, for completion in editors.

An editor reads YAML in the ordinary way, where `4` is a number and `no` may be false. The referee reads
all as text. So each value is described in every form that an ordinary reader may give it.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from referee import limits
from referee.engine.forms import sample_values
from referee.engine.state import player_names
from referee.i18n import _
from referee.language.model.ruleset import Field, Option, Ruling
from referee.language.model.types import FLAG, NUMBER, PLAYER, TEXT, Type
from referee.logs import spelling
from referee.logs.notation.read import get_reader
from referee.logs.notation.vocabulary import UNKNOWN, spellings
from referee.logs.notation.write import game_title
from referee.logs.read import log_schema
from referee.render.rulebook import Rulebook
from referee.replay.random_game import example_moves

Schema = dict[str, Any]
T = TypeVar("T")

_UNKNOWN = list(UNKNOWN)
_NONE = ["none", "無", None]
_FLAGS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_COUNT: Schema = {"type": "integer", "minimum": 0}
_NAME: Schema = {"type": ["string", "number", "boolean"]}


def ruleset_schema(book: Rulebook, game: str) -> Schema:
    """Specialises the general log schema for one ruleset. `game` is the ruleset's name in logs."""
    ruleset, schema = book.ruleset, log_schema()
    keys, parts = schema["properties"], schema["$defs"]
    low, high = ruleset.players
    schema["title"] = _("A referee log of {game}").format(game=game_title(ruleset))
    keys["game"]["examples"] = [game]
    keys["players"] |= {"minItems": low, "maxItems": high, "uniqueItems": True}
    keys["players"]["examples"] = [player_names(low)]
    keys["options"] = _object(_by_spelling(book, ruleset.options, "name", _option))
    keys["rulings"] = _object(_by_spelling(book, ruleset.rulings, "ruling", _ruling))
    rules = _all_spellings(book, ruleset.rules, "rule")
    keys["result"]["properties"]["rule"] = {"enum": [*rules, "none", None]}
    parts["position"] = _position(book)
    _describe_moves(book, parts["entry"])
    keys["moves"].pop("examples", None)
    parts["entry"]["properties"]["round"] = _COUNT
    for key in ("expect", "fix"):
        parts["entry"]["properties"][key].pop("examples", None)
    for holder in (parts["entry"], *(keys[key] for key in keys.keys() - {"game", "players"})):
        if (types := holder.get("type")) and "null" not in types:
            holder["type"] = [*([types] if isinstance(types, str) else types), "null"]
    _add_spellings(keys["result"], spelling.RESULT_KEYS)
    _add_spellings(parts["entry"], spelling.ENTRY_KEYS)
    _add_spellings(schema, spelling.TOP_KEYS)
    keys["result"]["properties"]["verdict"]["enum"] = list(spelling.VERDICTS)
    schema["allOf"] = [
        {"anyOf": [{"required": [form]} for form, word in spelling.TOP_KEYS.items() if word == key]}
        for key in schema.pop("required")
    ]
    return schema


def _add_spellings(holder: Schema, spelling_table: dict[str, str]) -> Schema:
    """Lets each key of `holder` be written in any language, and returns it."""
    for form, word in spelling_table.items():
        holder["properties"].setdefault(form, holder["properties"][word])
    return holder


def _option(book: Rulebook, option: Option) -> Schema:
    value = _value(book, option.type)
    each = [{"type": "object", "additionalProperties": value}] if option.per_player else []
    default = _("The default is {value}.").format(value=book.describe_default(option))
    description = f"{book.text(option.sentence)} {default}".strip()
    return {"description": description, **_any_of(value, *each)}


def _ruling(book: Rulebook, ruling: Ruling) -> Schema:
    readings = (
        f"{book.text(name, 'reading')}: {book.text(sentence)}" for name, sentence in ruling.readings.items()
    )
    return {
        "description": "\n".join([book.text(ruling.sentence), *readings]),
        "enum": _as_yaml_reads(_all_spellings(book, ruling.readings, "reading")),
        "default": ruling.default,
    }


def _describe_moves(book: Rulebook, entry: Schema) -> None:
    """Adds the notation to an entry's schema, as examples only: a line can be written in many ways."""
    examples = list(dict.fromkeys(example_moves(book.setting.machine).values()))
    patterns = list(dict.fromkeys(book.notation(move) for move in book.ruleset.moves.values()))
    # A move may be no more than a number, or the word yes.
    read = {type(value) for value in _as_yaml_reads(examples)}
    types = ["string", *(["integer"] if int in read else []), *(["boolean"] if bool in read else [])]
    description = _("Moves, with ';' between them: {moves}").format(moves=" | ".join(patterns))
    moves = {"description": description, "examples": list(dict.fromkeys([*examples, *patterns]))}
    entry |= {"type": [*types, "object"], "additionalProperties": {"type": types, **moves}}
    entry["examples"] = [{player_names(1)[0]: example} for example in examples]


def _position(book: Rulebook) -> Schema:
    ruleset = book.ruleset
    phases = [*(phase.name for phase in ruleset.phases), *spelling.GAME_OVER]
    progress = {
        "step": {"type": "integer", "minimum": 1},
        "owes": {"type": ["string", "array"], "items": {"type": "string"}},
        "dropped-out": _value(book, FLAG),
    }
    player = _object(_by_spelling(book, ruleset.player_fields, "name", _field) | progress)
    _add_spellings(player, spelling.PROGRESS_KEYS)
    keys = {
        "round": _COUNT,
        "phase": {"enum": _as_yaml_reads(_all_spellings(book, phases, "name"))},
        **_by_spelling(book, ruleset.game_fields, "name", _field),
        "players": {"type": ["object", "null"], "additionalProperties": player},
        "as-is": {"type": "boolean"},
        "after-a-gap": {"type": "boolean"},
        "to-move": {"type": "array", "items": _NAME},
        "ended-by": {"enum": _all_spellings(book, ruleset.endings, "rule")} if ruleset.endings else False,
    }
    return _add_spellings(_object(keys), spelling.POSITION_KEYS)


def _all_spellings(book: Rulebook, names: Iterable[str], context: str) -> list[str]:
    return [word for name in names for word in spellings(book.ruleset, name, context)]


def _by_spelling(
    book: Rulebook, things: Mapping[str, T], context: str, describe: Callable[[Rulebook, T], Schema]
) -> dict[str, Schema]:
    """The schema of each thing, under every spelling of its name."""
    schemas = {name: describe(book, thing) for name, thing in things.items()}
    return {key: schemas[name] for name in things for key in spellings(book.ruleset, name, context)}


def _field(book: Rulebook, field: Field) -> Schema:
    return {"description": book.describe_type(field.type), **_position_value(book, field.type)}


def _position_value(book: Rulebook, type_: Type) -> Schema:
    """The schema of a value in a position, where anything may be unknown."""
    if type_.key:
        value: Schema = {"type": ["object", "null"]}
        if type_.key != PLAYER:
            names = _as_yaml_reads(get_reader(book.setting).words[type_.key.name].shown)
            # A key is always text, even one that was read as a number.
            keys = (name if type(name) is str else json.dumps(name) for name in names)
            value["propertyNames"] = {"enum": list(dict.fromkeys(keys))}
        value["additionalProperties"] = _position_value(book, type_.inner)
        return _any_of(value, {"enum": _UNKNOWN})
    if type_.is_list:
        items = {"type": "array", "items": _position_value(book, type_.inner)}
        # A number stands for that many unknown items.
        counted = [] if type_.inner.name in (NUMBER.name, PLAYER.name) else [_COUNT]
        change = _object(dict.fromkeys(spelling.LIST_CHANGE_KEYS, items))
        return _any_of(items, {"enum": _UNKNOWN + _NONE}, *counted, change)
    return _any_of(_value(book, type_), {"enum": _UNKNOWN})


def _value(book: Rulebook, type_: Type) -> Schema:
    if type_.optional:
        return _any_of(_value(book, type_.or_none(False)), {"enum": _NONE})
    if type_.name == NUMBER.name:
        low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
        return {"type": "integer", "minimum": low, "maximum": high}
    if type_.name in (PLAYER.name, TEXT.name):
        return _NAME
    if words := get_reader(book.setting).words.get(type_.name):
        return {"enum": _as_yaml_reads(words.shown)}
    examples = [book.value(type_, piece) for piece in sample_values(book.setting, type_)[:3]]
    numeric = any(isinstance(value, int) for value in _as_yaml_reads(examples))
    return {"type": ["string", "integer"] if numeric else "string", "examples": examples}


def _as_yaml_reads(words: list[str]) -> list[Any]:
    """The words, plus the numbers and booleans that an ordinary YAML reader would turn some of them into."""
    numbers = {int(word) for word in words if re.fullmatch(r"[-+]?[0-9]{1,12}", word)}
    flags = {_FLAGS[word.lower()] for word in words if word.lower() in _FLAGS}
    return [*dict.fromkeys(words), *sorted(numbers), *sorted(flags)]


def _object(properties: dict[str, Any]) -> Schema:
    """The schema of a mapping that has only these keys, or is left blank."""
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def _any_of(*forms: Schema) -> Schema:
    flat = [part for form in forms for part in form.get("anyOf", [form])]
    return flat[0] if len(flat) == 1 else {"anyOf": flat}
