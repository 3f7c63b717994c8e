"""Text to nodes. Each line is parsed alone, so one mistake never hides the next."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from referee import limits
from referee.errors import Place, suggest
from referee.files import bundled
from referee.i18n import _
from referee.language import forms
from referee.language.nodes import Faults, Mistake, Node, Word

_BLOCKS = {
    "ruling": "reading",
    "kind": "rows",
    "table": "rows",
    "piece": "field_line",
    "game_has": "field_line",
    "player_has": "field_line",
}
_QUOTED = re.compile(r'"[^"]*"|“[^“”"]*[”"]|#.*|[^\x00-\x7f]')
_CONTINUES = re.compile(r'(and|or|else|then|where|has|without)\s(?!\s*[:=])|[-+*",]')
_EXPRESSION_DEPTH = 60


@cache
def _parser() -> Lark:
    grammar = (bundled("grammar") / "rules.lark").read_text(encoding="utf-8")
    starts = ["line", *forms.BY_BLOCK]
    return Lark(grammar, parser="lalr", lexer="basic", start=starts, propagate_positions=True)


@dataclass
class _Line:
    """A line with the lines that continue it. `places` has the start of each."""

    text: str
    places: list[Place]
    body: list["_Line"] = field(default_factory=list)

    def place(self, start: int, end: int) -> Place:
        first = self.places[self.text.count("\n", 0, start)]
        column = start - self.text.rfind("\n", 0, start) - 1
        width = len(self.text[start:end].partition("\n")[0])
        return first._replace(column=first.column + column, width=width)


def parse(text: str, file: str, faults: Faults) -> list[Node]:
    return list(_nodes(_outline(text, file, faults), "line", faults))


def parse_fragment(text: str, start: str, place: Place) -> Node:
    """Parses what stands between braces in a quoted text."""
    return _node(_Line(text, [place]), start)


def _plain(found: re.Match[str]) -> str:
    """Straightens quotes, drops a comment, and narrows full-width characters outside quotes."""
    text = found[0]
    if len(text) > 1 or text == "#":
        return "" if text[0] == "#" else f'"{text[1:-1]}"'
    narrow = unicodedata.normalize("NFKC", text)
    return narrow if len(narrow) == 1 else text


def _outline(text: str, file: str, faults: Faults) -> list[_Line]:
    top = _Line("", [])
    owners = [(-1, top)]
    for number, source in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        place = Place(file, number, source=source[: limits.LINE_LENGTH])
        with faults:
            _check_length(source, place)
            code = _QUOTED.sub(_plain, source).rstrip()
            if not (content := code.lstrip()):
                continue
            margin = source[: len(code) - len(content)]
            place = place._replace(column=len(margin), width=len(content))
            if "\t" in margin:
                raise Mistake(_("this line is indented with a tab; indent with spaces"), place)
            indent = len(margin) + margin.count("\u3000")
            depth, last = owners[-1]
            if last.places and indent > depth and (_CONTINUES.match(content) or _unfinished(last.text)):
                _check_length(last.text + content, place)
                last.text += "\n" + content
                last.places.append(place)
                continue
            sibling = None
            while owners[-1][0] >= indent:
                sibling = owners.pop()[0]
            line = _Line(content, [place])
            owners[-1][1].body.append(line)
            owners.append((indent, line))
            if sibling not in (None, indent):
                raise Mistake(
                    _("this line's indent matches no line above it; line it up with its neighbours"), place
                )
            if len(owners) > limits.NESTING:
                owners[-2][1].body.pop()
                raise Mistake(
                    _("lines are nested past the limit of {limit}").format(limit=limits.NESTING), place
                )
    return top.body


def _check_length(text: str, place: Place) -> None:
    if len(text) > limits.LINE_LENGTH:
        message = _("this line is longer than the limit of {limit:,} characters")
        raise Mistake(message.format(limit=limits.LINE_LENGTH), place._replace(source=""))


def _unfinished(text: str) -> bool:
    bare = re.sub(r'"[^"]*"', '""', text)
    return bare.endswith(("=", ",")) or sum(map(bare.count, "([")) > sum(map(bare.count, ")]"))


def _nodes(lines: list[_Line], start: str, faults: Faults) -> Iterator[Node]:
    for line in lines:
        words = line.text.removeprefix("replace ").removeprefix("add to ").split()
        block = "field_line" if words[-1] == "has" else _BLOCKS.get(words[0], "line")
        node = Node("broken", words[:2], line.places[0], line.text)
        with faults:
            node = _node(line, start)
        # What stands under a line that can't be read is of no known form, unless its first word tells.
        if node.kind != "broken" or (start == "line" and words[0] in forms.BY_FIRST_WORD):
            owner = node.parts[0] if node.kind == "replace" else node
            owner.body = list(_nodes(line.body, block if start == "line" else "line", faults))
        yield node


def _node(line: _Line, start: str) -> Node:
    parser = _parser().parse_interactive(line.text, start)
    try:
        token = None
        for token in parser.lexer_thread.lex(parser.parser_state):
            choices = parser.choices()
            if token.type not in choices and "NAME" in choices and token[0].isalpha():
                token.type = "NAME"
            parser.feed_token(token)
        node: Node = _convert(parser.feed_eof(token), line, 0)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _explain(error, line, start) from None
    return node


def _convert(item: Tree[Token] | Token | None, line: _Line, depth: int) -> Any:
    if item is None:
        return None
    if isinstance(item, Token):
        word = Word(item[1:-1] if item.type == "STRING" else item)
        word.place = line.place(item.start_pos or 0, item.end_pos or 0)
        if item.type == "NUMBER" and (len(item) > 12 or int(item) > limits.NUMBER):
            raise Mistake(_("this number is past the limit of {limit:,}").format(limit=limits.NUMBER), word)
        return word
    if depth > _EXPRESSION_DEPTH:
        raise Mistake(
            _("this line is nested too deeply; give part of it a name with 'define'"), line.places[0]
        )
    start, end = (0, 0) if item.meta.empty else (item.meta.start_pos, item.meta.end_pos)
    parts = [_convert(child, line, depth + 1) for child in item.children]
    return Node(str(item.data), parts, line.place(start, end), line.text[start:end].replace("\n", " "))


def _explain(error: UnexpectedCharacters | UnexpectedToken, line: _Line, start: str) -> Mistake:
    text = line.text
    ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    at = len(text) if ended else error.pos_in_stream or 0
    match = re.compile(r'[\w-]+|"[^"\n]*"|[=!&|]+|.', re.S).match(text, at - (text[at - 1 : at + 1] == "=="))
    found = match[0] if match else ""
    place = line.place(at, at + len(found))
    words = text.removeprefix("replace ").split() or [""]
    if start == "line" and words[0] not in forms.BY_FIRST_WORD and at == 0:
        message = _("a line can't begin with '{word}'").format(word=found)
        if re.match(r"[^\s=]+\s*[-+]?=", text):
            return Mistake(
                message + _("; write it like: {example}").format(example=forms.BY_FIRST_WORD["set"]), place
            )
        if _CONTINUES.match(text):
            return Mistake(message + _("; indent it further to continue the line above"), place)
        return Mistake(message + suggest(found, forms.BY_FIRST_WORD), place)
    if ended:
        message = _("this line stops too early")
    elif found == '"':
        message = _("this text has no closing quote")
    elif found in forms.INSTEAD and words[0] not in ("set", "score", "gives"):
        message = _("'{word}' doesn't belong here: the language says '{instead}'")
        message = message.format(word=found, instead=forms.INSTEAD[found])
    else:
        message = _("'{word}' doesn't belong here").format(word=found)
    example = forms.BY_BLOCK.get(start) or forms.BY_FIRST_WORD.get(words[0], forms.BY_FIRST_WORD["rule"])
    return Mistake(message + _("; write it like: {example}").format(example=example), place)
