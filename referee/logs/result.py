"""What a log says that its outcome was."""

from typing import Any

from referee.errors import Unreadable, suggest
from referee.i18n import _
from referee.logs.notation.vocabulary import FLAGS, NONE
from referee.logs.read import NOTHING, Log
from referee.text import fold, shorten, visible
from referee.yamlfile import Text


def read_result(log: Log) -> dict[str, Any]:
    def refuse(message: str, text: Text) -> Unreadable:
        return Unreadable(message, log.document.place(text))

    def is_nothing(text: Text) -> bool:
        return fold(text) in (*NOTHING, *NONE)

    def number(text: Text) -> int | None:
        try:
            return None if is_nothing(text) or fold(text) in ("out", "淘汰") else int(fold(text))
        except ValueError:
            raise refuse(_("'{word}' should be a number, or null").format(word=shorten(text)), text) from None

    def player(text: Text) -> str:
        names = [visible(str(name)) for name in log.get("players")]
        for name in names:
            if fold(name) == fold(text):
                return name
        raise refuse(
            _("the result names '{name}', who isn't playing").format(name=shorten(text))
            + suggest(text, names),
            text,
        )

    result: dict[str, Any] = {}
    for key, value in log.get("result", {}).items():
        match key:
            case "verdict":
                result["verdict"] = str(value)
            case "finished":
                if fold(value) not in FLAGS:
                    raise refuse(_("'finished' is true or false"), value)
                result["finished"] = FLAGS[fold(value)]
            case "winners":
                result["winners"] = sorted(map(player, value))
            case "scores":
                result["scores"] = {player(name): number(score) for name, score in value.items()}
            case "line":
                result["line"] = number(value)
            case "rule":
                result["rule"] = None if is_nothing(value) else fold(value)
    # Without this, a log that stopped early at a foul would pass on `finished: false` alone.
    if result and not (result.get("line") or result.get("rule")):
        result = {"verdict": "legal"} | result
    return result
