"""Links to a dispute, with all that another phone needs: the table, the rulings and one's own rules."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

from referee import limits
from referee.errors import Unreadable
from referee.i18n import _

# The keys whose values are long, and so are compressed.
_PACKED = ("table", "rules")


def deflate(data: bytes) -> str:
    """Bytes as a short text that a URL can hold."""
    return base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip("=")


def inflate(text: str, limit: int = limits.FILE_BYTES) -> bytes:
    """Undoes `deflate`. Raises ValueError if the text is damaged, or holds more bytes than the limit."""
    with suppress(zlib.error):
        data = (stream := zlib.decompressobj()).decompress(base64.urlsafe_b64decode(text + "=="), limit + 1)
        if stream.eof and len(data) <= limit:
            return data
    raise ValueError


class Link(NamedTuple):
    """A dispute as a URL's fragment has it: a `table` on the board, or a question under some rules."""

    table: str = ""
    game: Sequence[str] = ()
    ruling: Mapping[str, str] = {}
    option: Mapping[str, str] = {}
    rules: Mapping[str, str] = {}
    ask: str = ""
    question: str = ""
    words: str = ""
    faq: str = ""

    def write(self) -> str:
        """Empty values are left out, and a mapping's items are written `name:value`."""
        written = {key: value for key, value in self._asdict().items() if value}
        for key, value in written.items():
            if key in _PACKED:
                written[key] = deflate(json.dumps(value, ensure_ascii=False).encode())
            elif isinstance(value, dict):
                written[key] = [f"{name}:{one}" for name, one in value.items()]
        return urlencode(written, doseq=True, safe=",:")

    @classmethod
    def read(cls, fragment: str) -> "Link":
        keys = parse_qs(fragment)
        texts = (keys.get(key, [""])[0] for key in ("ask", "question", "words", "faq"))
        rulings, options = (
            dict(one.partition(":")[::2] for one in keys.get(key, [])) for key in ("ruling", "option")
        )
        with suppress(ValueError, RecursionError):
            packed = {key: json.loads(inflate(keys[key][0])) for key in _PACKED if key in keys}
            # Encoding rejects a lone surrogate, which could never be sent back.
            json.dumps(packed, ensure_ascii=False).encode()
            table, rules = packed.get("table", ""), packed.get("rules", {})
            if isinstance(rules, dict) and all(type(one) is str for one in (table, *rules.values())):
                return cls(table, keys.get("game", []), rulings, options, rules, *texts)
        raise Unreadable(_("this link is cut short or damaged; ask for it again"))
