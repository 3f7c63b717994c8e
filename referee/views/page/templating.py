"""What every template needs, in the reader's language. It escapes every value."""

import base64
import hashlib
from pathlib import Path

from jinja2 import BaseLoader, Environment, StrictUndefined
from markupsafe import Markup

from referee.i18n import _
from referee.text import printable
from referee.views.document import filled_cells
from referee.views.page.board import CELL
from referee.views.page.shapes import SHAPES
from referee.views.page.words import page_words

FOLDER = Path(__file__).parent / "templates"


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
    found.globals.update(words=page_words(), shapes=SHAPES, cell=CELL, _=_, filled_cells=filled_cells)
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
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
