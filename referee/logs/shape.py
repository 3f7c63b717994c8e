"""Holds a log to grammar/log.schema.json, and words what jsonschema finds."""

import json
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from referee.errors import NotALog, Unreadable, suggest
from referee.i18n import _
from referee.logs.keys import ENTRY_KEYS, RESULT_KEYS, TOP_KEYS, in_readers_language
from referee.resources import bundled
from referee.text import fold, shorten
from referee.yamlfile import Document, Keys, Located, Text, dump, lacks_dash


def log_schema() -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((bundled("grammar") / "log.schema.json").read_bytes())
    return schema


@cache
def _validator(part: str) -> Draft202012Validator:
    """Entries are checked one by one as they are read, so the log's own schema stops at the list."""
    schema = log_schema()
    entry, position = schema["$defs"]["entry"], schema["$defs"]["position"]
    for holder in (
        schema["properties"]["position"],
        entry["properties"]["expect"],
        entry["properties"]["fix"],
    ):
        del holder["$ref"]
        holder.update(position)
    del schema["properties"]["moves"]["items"]
    return Draft202012Validator(entry if part == "entry" else schema)


def validate(value: Located, part: str, document: Document) -> None:
    """`part` is "log" or "entry"."""
    errors = [_word(error, value, part, document) for error in _validator(part).iter_errors(value)]
    if errors:
        # A misspelt key also makes a key missing, and the misspelling is the cause.
        raise min(errors, key=lambda pair: (pair[0], pair[1].place.line if pair[1].place else 0))[1]


def _word(error: ValidationError, root: Located, part: str, document: Document) -> tuple[bool, Unreadable]:
    value: Any = error.instance
    schema: Any = error.schema
    place = document.place(value)
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in schema["properties"])
        spelt = RESULT_KEYS if error.path else TOP_KEYS
        known = [word for word in spelt if word.isascii() == key.isascii()]
        message = _("'{key}' isn't a key that belongs here").format(key=shorten(key)) + suggest(key, known)
        players = root.get(Text("players"), ()) if isinstance(root, Keys) and not error.path else ()
        if players and key in (
            *(word for word in ENTRY_KEYS if word != "note"),
            *(fold(str(name)) for name in players),
        ):
            message = lacks_dash()
        return False, Unreadable(message, document.place(key))
    if error.validator == "required":
        key = next(key for key in schema["required"] if key not in value)
        return True, NotALog(
            _("the log has no '{key}' line").format(key=_shown(key, part)) + _example(key, part), place
        )
    if error.validator == "maxProperties":
        second = list(value)[1]
        message = _("this entry has a second key, '{key}'; if it is an entry of its own, begin it with '- '")
        return False, Unreadable(message.format(key=shorten(second)), document.place(second))
    if error.validator == "enum":
        return False, Unreadable(
            _("'{word}' doesn't belong here").format(word=value) + suggest(str(value), schema["enum"]), place
        )
    if not error.path and part == "log":
        message = _(
            "this isn't a log: a log has the keys 'game', 'players' and 'moves', each followed by a colon"
        )
        return False, NotALog(message, place)
    key = error.path[0] if error.path else ""
    if (part, key) == ("log", "moves") and place.source[: value.column].isspace():
        return False, Unreadable(lacks_dash(), place)
    message = (
        _("'{key}' isn't written in a form that can be read").format(key=_shown(str(key), part))
        if key
        else _("this entry can't be read")
    )
    return False, Unreadable(message + _example(str(key), part), place)


def _shown(key: str, part: str) -> str:
    spelt = ENTRY_KEYS if part == "entry" else TOP_KEYS
    return in_readers_language(spelt, key) if key in spelt.values() else key


def _example(key: str, part: str) -> str:
    schema: Any = _validator(part).schema
    holder = schema["properties"].get(key)
    shown = _shown(key, part) if holder else key
    example = dump({shown: holder["examples"][0]} if holder else schema["examples"][0], inline=True)[1:-1]
    return _("; write it like: {example}").format(example=example)
