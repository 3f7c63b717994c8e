"""What every template needs, in the reader's language. It escapes every value."""

import base64
import hashlib
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from jinja2 import BaseLoader, Environment, StrictUndefined
from markupsafe import Markup

from referee.i18n import _
from referee.render.document import filled_cells
from referee.render.page.board import CELL
from referee.render.page.shapes import SHAPES
from referee.render.page.words import page_words
from referee.text import printable

FOLDER = Path(__file__).parent / "templates"
_REMEMBERED = 20_000


class _Each:
    """A template's loop that writes each item once, and remembers that: most come up at step after step.

    The body may rest only on its item and on the `key`, which also tells it from other bodies.
    """

    def __init__(self) -> None:
        self._bodies: dict[Hashable, dict[Hashable, str]] = {}

    def loop(self, items: Iterable[Hashable], *key: Hashable, caller: Callable[[Hashable], str]) -> str:
        written = self._bodies.setdefault(key, {})
        if len(written) > _REMEMBERED:
            written.clear()
        return "".join([written.get(item) or written.setdefault(item, caller(item)) for item in items])


def environment(loader: BaseLoader) -> Environment:
    found = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_plain,
        auto_reload=False,
    )
    found.globals.update(
        words=page_words(), shapes=SHAPES, cell=CELL, _=_, each=_Each().loop, filled_cells=filled_cells
    )
    found.filters["digest"] = _digest
    found.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return found


def asset(name: str) -> Markup:
    return Markup((FOLDER / name).read_text(encoding="utf-8"))


def _digest(text: str) -> str:
    """By this a page's policy lets its own style and script run, and nothing else."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _plain(value: object) -> object:
    """Users' text can't reorder the words around it."""
    plain = not isinstance(value, str) or isinstance(value, Markup) or value.isprintable()
    return value if plain else printable(str(value))
