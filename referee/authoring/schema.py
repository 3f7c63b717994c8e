"""The JSON Schema of one ruleset's logs, for completion in editors.

An editor reads YAML in the ordinary way, where `4` is a number and `no` may be false. The referee reads
all as text. So each value is described in every form that an ordinary reader may give it.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from referee import limits
from referee.engine.forms import sample_values
from referee.engine.state import player_names
from referee.i18n import _
from referee.language.model.ruleset import Field, Ruling
from referee.language.model.types import FLAG, NUMBER, PLAYER, TEXT, Type
from referee.logs.notation.read import get_reader
from referee.logs.notation.vocabulary import UNKNOWN, spellings
from referee.logs.notation.write import game_title
from referee.logs.read import log_schema
from referee.logs.spelling import (
    ENTRY_KEYS,
    GAME_OVER,
    POSITION_KEYS,
    PROGRESS_KEYS,
    RESULT_KEYS,
    TOP_KEYS,
    VERDICTS,
)
from referee.render.rulebook import Rulebook
from referee.replay.random_game import example_moves

Schema = dict[str, Any]

_UNKNOWN = list(UNKNOWN)
_NONE = ["none", "無", None]
_FLAGS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_NAME: Schema = {"type": ["string", "number", "boolean"]}


def ruleset_schema(book: Rulebook, game: str) -> Schema:
    """Narrows the schema of all logs to one ruleset, which its logs call `game`."""
    ruleset, writer, schema = book.ruleset, book.writer, log_schema()
    keys, parts = schema["properties"], schema["$defs"]
    low, high = ruleset.players
    schema["title"] = _("A referee log of {game}").format(game=game_title(ruleset))
    keys["game"]["examples"] = [game]
    keys["players"] |= {
        "minItems": low,
        "maxItems": high,
        "uniqueItems": True,
        "examples": [player_names(low)],
    }
    options = {}
    for name, option in ruleset.options.items():
        value = _value(book, option.type)
        each = [{"type": "object", "additionalProperties": value}] if option.per_player else []
        default = _("The default is {value}.").format(value=book.describe_default(option))
        for key in spellings(ruleset, name, "name"):
            options[key] = {
                "description": f"{writer.text(option.sentence)} {default}".strip(),
                **_any_of(value, *each),
            }
    keys["options"] = _object(options)
    keys["rulings"] = _object(
        {
            key: _ruling(book, ruling)
            for name, ruling in ruleset.rulings.items()
            for key in spellings(ruleset, name, "ruling")
        }
    )
    keys["result"]["properties"]["rule"] = {
        "enum": [*_all_spellings(book, ruleset.rules, "rule"), "none", None]
    }
    parts["position"] = _position(book)
    _describe_moves(book, parts["entry"])
    keys["moves"].pop("examples", None)
    parts["entry"]["properties"]["round"] = {"type": "integer", "minimum": 0}
    for key in ("expect", "fix"):
        parts["entry"]["properties"][key].pop("examples", None)
    for holder in (parts["entry"], *(keys[key] for key in keys.keys() - {"game", "players"})):
        _allow_null(holder)
    for holder, spelling_table in (
        (keys["result"], RESULT_KEYS),
        (parts["entry"], ENTRY_KEYS),
        (parts["position"], POSITION_KEYS),
        (schema, TOP_KEYS),
    ):
        _add_spellings(holder, spelling_table)
    keys["result"]["properties"]["verdict"]["enum"] = list(VERDICTS)
    schema["allOf"] = [
        {"anyOf": [{"required": [spelling]} for spelling, word in TOP_KEYS.items() if word == key]}
        for key in schema.pop("required")
    ]
    return schema


def _allow_null(holder: Schema) -> None:
    if (types := holder.get("type")) and "null" not in types:
        holder["type"] = [*([types] if isinstance(types, str) else types), "null"]


def _add_spellings(holder: Schema, spelling_table: dict[str, str]) -> None:
    """Lets each key be written in any language."""
    for spelling, word in spelling_table.items():
        holder["properties"].setdefault(spelling, holder["properties"][word])


def _ruling(book: Rulebook, ruling: Ruling) -> Schema:
    text = book.writer.text
    readings = (f"{text(name, 'reading')}: {text(sentence)}" for name, sentence in ruling.readings.items())
    return {
        "description": "\n".join([text(ruling.sentence), *readings]),
        "enum": _as_yaml_reads(_all_spellings(book, ruling.readings, "reading")),
        "default": ruling.default,
    }


def _describe_moves(book: Rulebook, entry: Schema) -> None:
    """Adds the notation to an entry's schema, as examples only: a line can be written in many ways."""
    examples = list(dict.fromkeys(example_moves(book.setting.machine).values()))
    patterns = list(dict.fromkeys(book.writer.notation(move) for move in book.ruleset.moves.values()))
    # A move may be no more than a number, or the word yes.
    read = {type(value) for value in _as_yaml_reads(examples)}
    types = ["string", *(["integer"] if int in read else []), *(["boolean"] if bool in read else [])]
    description = _("Moves, with ';' between them: {moves}").format(moves=" | ".join(patterns))
    moves = {"description": description, "examples": list(dict.fromkeys([*examples, *patterns]))}
    entry |= {"type": [*types, "object"], "additionalProperties": {"type": types, **moves}}
    entry["examples"] = [{player_names(1)[0]: example} for example in examples]


def _position(book: Rulebook) -> Schema:
    ruleset = book.ruleset
    phases = [*(phase.name for phase in ruleset.phases), *GAME_OVER]
    progress = {
        "step": {"type": "integer", "minimum": 1},
        "owes": {"type": ["string", "array"], "items": {"type": "string"}},
        "dropped-out": _value(book, FLAG),
    }
    player = _object(_fields(book, ruleset.player_fields) | progress)
    _add_spellings(player, PROGRESS_KEYS)
    return _object(
        {
            "round": {"type": "integer", "minimum": 0},
            "phase": {"enum": _as_yaml_reads(_all_spellings(book, phases, "name"))},
            **_fields(book, ruleset.game_fields),
            "players": {"type": ["object", "null"], "additionalProperties": player},
            "to-move": {"type": "array", "items": _NAME},
            "ended-by": {"enum": _all_spellings(book, ruleset.endings, "rule")} if ruleset.endings else False,
        }
    )


def _all_spellings(book: Rulebook, names: Iterable[str], context: str) -> list[str]:
    return [word for name in names for word in spellings(book.ruleset, name, context)]


def _fields(book: Rulebook, fields: dict[str, Field]) -> dict[str, Schema]:
    return {
        key: {"description": book.describe_type(field.type), **_position_value(book, field.type)}
        for name, field in fields.items()
        for key in spellings(book.ruleset, name, "name")
    }


def _position_value(book: Rulebook, type_: Type) -> Schema:
    """The schema of a value in a position, where anything may be unknown."""
    if type_.key == PLAYER:
        value: Schema = {
            "type": ["object", "null"],
            "additionalProperties": _position_value(book, type_.inner),
        }
        return _any_of(value, {"enum": _UNKNOWN})
    if type_.key:
        names = get_reader(book.setting).words[type_.key.name].shown
        # A key is always text, even one that was read as a number.
        keys = list(
            dict.fromkeys(word if type(word) is str else json.dumps(word) for word in _as_yaml_reads(names))
        )
        value = {"type": ["object", "null"], "propertyNames": {"enum": keys}}
        return _any_of(
            value | {"additionalProperties": _position_value(book, type_.inner)}, {"enum": _UNKNOWN}
        )
    if type_.is_list:
        # A number stands for that many unknown items.
        counted = (
            [{"type": "integer", "minimum": 0}] if type_.inner.name not in (NUMBER.name, PLAYER.name) else []
        )
        return _any_of(
            {"type": "array", "items": _position_value(book, type_.inner)},
            {"enum": _UNKNOWN + _NONE},
            *counted,
        )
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
    examples = [book.writer.value(type_, piece) for piece in sample_values(book.setting, type_)[:3]]
    numeric = any(isinstance(value, int) for value in _as_yaml_reads(examples))
    return {"type": ["string", "integer"] if numeric else "string", "examples": examples}


def _as_yaml_reads(words: list[str]) -> list[Any]:
    """The words, and what an ordinary reader makes of those that look like numbers, or like yes and no."""
    numbers = {int(word) for word in words if re.fullmatch(r"[-+]?[0-9]{1,12}", word)}
    flags = {_FLAGS[word.lower()] for word in words if word.lower() in _FLAGS}
    return [*dict.fromkeys(words), *sorted(numbers), *sorted(flags)]


def _object(properties: dict[str, Any]) -> Schema:
    """The schema of a mapping that has only these keys, or is left blank."""
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def _any_of(*forms: Schema) -> Schema:
    flat = [part for form in forms for part in form.get("anyOf", [form])]
    return flat[0] if len(flat) == 1 else {"anyOf": flat}
