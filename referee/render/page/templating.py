"""The Jinja environment of every HTML page, in the reader's language. It escapes every value."""

import base64
import hashlib
from functools import lru_cache
from pathlib import Path

from jinja2 import BaseLoader, Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from referee.i18n import _, language
from referee.render.document import filled_cells
from referee.render.page.drawing import CELL_SIZE, SHAPES, Glyph
from referee.replay.problems import Verdict
from referee.text import printable

FOLDER = Path(__file__).parent / "templates"


def environment(loader: BaseLoader | None = None) -> Environment:
    """An environment for the templates in FOLDER, or for those of another loader."""
    found = Environment(
        loader=loader or FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_make_printable,
        auto_reload=False,
    )
    found.globals.update(_=_, language=language(), lru_cache=lru_cache, filled_cells=filled_cells)
    found.globals.update(shapes=SHAPES, cell=CELL_SIZE, Glyph=Glyph)
    found.filters["digest"] = _digest
    found.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return found


def asset(name: str) -> Markup:
    """A style sheet or a script, to be put inside a page."""
    return Markup((FOLDER / name).read_text(encoding="utf-8"))


def verdict_class(verdict: str) -> str:
    """The CSS class of a verdict. Unreadable and undetermined aren't fouls, and mustn't look like them."""
    if verdict == Verdict.LEGAL:
        return "good"
    return "bad" if verdict in (Verdict.ILLEGAL, Verdict.MISMATCH) else "doubt"


def _digest(text: str) -> str:
    """The Content-Security-Policy hash that allows only the page's own inline style or script."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _make_printable(value: object) -> object:
    """Replaces control characters, so that users' text can't reorder the words around it."""
    safe = not isinstance(value, str) or isinstance(value, Markup) or value.isprintable()
    return value if safe else printable(str(value))
