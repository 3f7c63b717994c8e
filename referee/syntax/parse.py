"""Text to nodes. Each line is parsed alone, so one mistake never hides the next."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from referee import limits
from referee.errors import Place
from referee.files import bundled
from referee.i18n import _
from referee.syntax import forms
from referee.syntax import misparse as slips
from referee.syntax.mistakes import MistakeFound, Mistakes, Node, word_at

_BLOCKS = {
    "ruling": "reading",
    "kind": "rows",
    "table": "rows",
    "piece": "field_line",
    "game_has": "field_line",
    "player_has": "field_line",
}
_NO_LINES = ("note", "drop", "format", "win")
_NEEDS_LINES = ("before", "after", "add_to")
_QUOTED = re.compile(r'"[^"]*"|["“”＂][^"“”＂]*["“”＂]|「[^"「」]*」|[#＃].*|[^\x00-\x7f]')
_WORD = re.compile(r"[^\W\d]\w*(?:-\w+)*|[0-9]+|\S")
_BRACED = re.compile("[{｛][^{}｛｝]*[}｝]")
# What an editor or an input method makes of punctuation, and NFKC doesn't undo.
_PUNCTUATION = {"、": ",", "。": ".", "–": "-", "−": "-", "【": "[", "】": "]", "“": '"', "”": '"'}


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
        return Place(first.file, first.line, first.column + column, width, first.source)


def parse(text: str, file: str, mistakes: Mistakes) -> list[Node]:
    return list(_nodes(_outline(text, file, mistakes), "line", mistakes))


def measure(text: str) -> tuple[int, int]:
    """The lines that say something, and their words and signs. Of a quoted text, only its {values} count."""

    def values(quoted: re.Match[str]) -> str:
        return " ".join(["text", *_BRACED.findall(quoted[0])])

    lines = [_QUOTED.sub(_plain, line[: limits.LINE_LENGTH]) for line in text.split("\n")]
    counts = [len(_WORD.findall(re.sub('"[^"]*"', values, line))) for line in lines if line.strip()]
    return len(counts), sum(counts)


def parse_fragment(text: str, start: str, place: Place) -> Node:
    """Parses what stands between braces in a quoted text."""
    return _node(_Line(text, [place]), start)


def _plain(found: re.Match[str]) -> str:
    """Straightens quotes, drops a comment, and narrows full-width characters outside quotes."""
    text = found[0]
    if text[0] in "#＃":
        return ""
    if len(text) == 1:
        return _narrow(text)
    return '"' + _BRACED.sub(lambda braced: "".join(map(_narrow, braced[0])), text[1:-1]) + '"'


def _narrow(character: str) -> str:
    """Always one character for one, so that carets stay in place."""
    narrow = _PUNCTUATION.get(character) or unicodedata.normalize("NFKC", character)
    return narrow if len(narrow) == 1 else character


def _outline(text: str, file: str, mistakes: Mistakes) -> list[_Line]:
    top = _Line("", [])
    owners = [(-1, top)]
    for number, source in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        place = Place(file, number, source=source[: limits.LINE_LENGTH])
        with mistakes:
            _check_length(source, place)
            code = _QUOTED.sub(_plain, source).rstrip()
            if not (content := code.lstrip()):
                continue
            margin = source[: len(code) - len(content)]
            place = place._replace(column=len(margin), width=len(content))
            if "\t" in margin:
                raise MistakeFound(_("this line is indented with a tab; indent with spaces"), place)
            indent = len(margin) + margin.count("\u3000")
            depth, last = owners[-1]
            if last.places and indent > depth and _continues(last.text, content):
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
                raise MistakeFound(
                    _("this line's indent matches no line above it; line it up with its neighbours"), place
                )
            if len(owners) > limits.NESTING:
                owners[-2][1].body.pop()
                raise MistakeFound(
                    _("lines are nested past the limit of {limit}").format(limit=limits.NESTING), place
                )
    return top.body


def _check_length(text: str, place: Place) -> None:
    if len(text) > limits.LINE_LENGTH:
        message = _("this line is longer than the limit of {limit:,} characters")
        raise MistakeFound(message.format(limit=limits.LINE_LENGTH), place._replace(source=""))


def _continues(text: str, following: str) -> bool:
    # A table's first row may begin with a quote or a minus.
    if forms.CONTINUES.match(following) and not re.match(r"(replace\s+|add\s+to\s+)?table\s", text):
        return True
    bare = re.sub(r'"[^"]*"', '""', text)
    return bare.endswith(("=", ",")) or sum(map(bare.count, "([")) > sum(map(bare.count, ")]"))


def _nodes(lines: list[_Line], start: str, mistakes: Mistakes) -> Iterator[Node]:
    for line in lines:
        words = re.sub(r"^(replace|add\s+to)\s+", "", line.text).split()
        block = "field_line" if words[-1] == "has" else _BLOCKS.get(words[0], "line")
        node = Node("broken", words[:2], line.places[0], line.text)
        with mistakes:
            node = _node(line, start)
            if line.body and (start != "line" or node.kind in _NO_LINES):
                raise over_indented(line.body[0].places[0])
            if not line.body and node.kind in _NEEDS_LINES:
                raise MistakeFound(_("this line needs lines indented under it"), node)
        if start != "line":
            # The over-indented lines are reported, and are most likely neighbours of this one.
            yield from (node, *_nodes(line.body, start, mistakes))
            continue
        # What stands under a line that can't be read is of no known form, unless its first word tells.
        if node.kind != "broken" or words[0] in forms.BY_FIRST_WORD:
            owner = node.parts[0] if node.kind == "replace" else node
            owner.body = list(_nodes(line.body, block, mistakes))
        yield node


def over_indented(place: Place) -> MistakeFound:
    return MistakeFound(
        _("this line is indented under one that takes no lines; line it up with that one"), place
    )


def _node(line: _Line, start: str) -> Node:
    # Lark's interactive parser has no annotations.
    parser: Any = _parser().parse_interactive(line.text, start)
    try:
        token = None
        for token in parser.lexer_thread.lex(parser.parser_state):
            choices = parser.choices()
            if token.type not in choices and "NAME" in choices and token[0].isalpha():
                token.type = "NAME"
            parser.feed_token(token)
        node: Node = _convert(parser.feed_eof(token), line, 0)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        at = len(line.text) if ended else error.pos_in_stream or 0
        message, begin, end = slips.explain(line.text, at, start)
        raise MistakeFound(message, line.place(begin, end)) from None
    return node


def _convert(item: Tree[Token] | Token | None, line: _Line, depth: int) -> Any:
    if item is None:
        return None
    if isinstance(item, Token):
        place = line.place(item.start_pos or 0, item.end_pos or 0)
        word = word_at(item[1:-1] if item.type == "STRING" else item, place)
        if item.type == "NAME" and len(item) > limits.NAME_LENGTH:
            message = _("this name is longer than the limit of {limit} characters")
            raise MistakeFound(message.format(limit=limits.NAME_LENGTH), word)
        if item.type == "NUMBER" and (len(item) > 12 or int(item) > limits.NUMBER):
            raise MistakeFound(
                _("this number is past the limit of {limit:,}").format(limit=limits.NUMBER), word
            )
        return word
    if depth > limits.EXPRESSION_DEPTH:
        raise MistakeFound(
            _("this line is nested too deeply; give part of it a name with 'define'"), line.places[0]
        )
    start, end = (0, 0) if item.meta.empty else (item.meta.start_pos, item.meta.end_pos)
    parts = [_convert(child, line, depth + 1) for child in item.children]
    return Node(str(item.data), parts, line.place(start, end), line.text[start:end].replace("\n", " "))
