"""Parses text into nodes. Each line is parsed alone, so one mistake never hides the next."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, get_origin

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from referee import limits
from referee.errors import Place, line_too_long
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import LineText, Node, Span, Word, word_at
from referee.language.model.terms import Turns
from referee.language.syntax import hints
from referee.language.syntax.mistakes import MistakeFound, Mistakes, nested_too_deeply, over_indented
from referee.resources import bundled

# The grammar's start rule for the lines under a declaration, by the declaration's first word.
_BLOCKS = {
    "ruling": "reading_line",
    "icon": "layer_line",
    "kind": "rows",
    "table": "rows",
    "piece": "holding",
}
_NO_LINES = (ln.NoteLine, ln.Saying, ln.OfferLine, ln.DropLine, ln.FormatLine, ln.WinLine, ln.AimLine)
_NEEDS_LINES = (ln.BeforeLine, ln.AfterLine, ln.AddToLine, ln.TellLine, ln.AnchorLine)
_NOWHERE = Place("", 1)
_CHANGE = re.compile(r"^(replace|add\s+to)\s+")
_QUOTED = re.compile(r'"[^"]*"|["“”＂][^"“”＂]*["“”＂]|「[^"「」]*」|[#＃].*|[^\x00-\x7f]')
_WORD = re.compile(r"[^\W\d]\w*(?:-\w+)*|[0-9]+|\S")
_SAYING = re.compile(r'(if\s+not\s*,\s*)?(say|announce|mention|spoken|asked|answer)\s.*"$')
_BRACED = re.compile("[{｛][^{}｛｝]*[}｝]")
# ASCII for the punctuation that editors and input methods produce, and that NFKC doesn't convert.
_PUNCTUATION = {"、": ",", "。": ".", "–": "-", "−": "-", "【": "[", "】": "]", "“": '"', "”": '"'}
# Lark's trees by text and start rule. An editor, and the search for a release that suits a ruleset, parse
# the same lines many times.
_TREES: dict[tuple[str, str], Tree[Token]] = {}


@cache
def _parser() -> Lark:
    grammar = (bundled("grammar") / "rules.lark").read_text(encoding="utf-8")
    starts = ["line", *hints.BY_BLOCK]
    return Lark(grammar, parser="lalr", lexer="basic", start=starts, propagate_positions=True)


@dataclass
class _Unparsed:
    line_text: LineText
    open_brackets: int = 0
    body: list["_Unparsed"] = field(default_factory=list)


def parse(text: str, file: str, mistakes: Mistakes) -> list[ln.Line]:
    """Parses each unindented line, with the lines under it."""
    if sum(len(line) for line, _start in list(_TREES)) > 2 * limits.RULESET_BYTES:
        _TREES.clear()
    return list(_parse_block(_split_lines(text, file, mistakes), "line", mistakes))


def parse_unindented(text: str, file: str) -> Iterator[ln.Line]:
    """Lazily parses only the unindented lines."""
    lines = _split_lines(text, file, mistakes := Mistakes())
    return _parse_block([_Unparsed(line.line_text) for line in lines], "line", mistakes)


def measure(text: str) -> tuple[int, int]:
    """Counts the lines of code and their tokens. A quoted string counts as one, plus its {values}."""

    def values(quoted: re.Match[str]) -> str:
        return " ".join(["text", *_BRACED.findall(quoted[0])])

    lines = [normalise_line(line[: limits.LINE_LENGTH]) for line in text.split("\n") if line]
    counts = [len(_WORD.findall(re.sub('"[^"]*"', values, line))) for line in lines if line.strip()]
    return len(counts), sum(counts)


def parse_text(text: str, start: str, place: Place = _NOWHERE) -> Any:
    """Parses a text by one of the grammar's rules, as if it were written at `place`."""
    return _parse(LineText(text, (place,)), start)


def parse_gap(text: Word, gap: re.Match[str], start: str = "expr") -> Any:
    """Parses what stands between braces: an expression in a message, or a "slot" in a notation."""
    return parse_text(gap[1], start, text.place._replace(column=text.place.column + 1 + gap.start(1)))


def start_under(line: str) -> str:
    """The grammar's rule for the lines that are indented under this one."""
    words = _CHANGE.sub("", line).split()
    return "holding" if words[-1] == "has" else _BLOCKS.get(words[0], "line")


def normalise_line(line: str) -> str:
    """Normalises a line for the grammar and drops its comment. Every other character keeps its column."""
    return _QUOTED.sub(_normalise, line)


def _normalise(found: re.Match[str]) -> str:
    """Straightens quotes, drops a comment, and narrows full-width characters outside quotes."""
    text = found[0]
    if text[0] in "#＃":
        return ""
    if len(text) == 1:
        return _narrow(text)
    return '"' + _BRACED.sub(lambda braced: "".join(map(_narrow, braced[0])), text[1:-1]) + '"'


def _narrow(character: str) -> str:
    """The half-width form of a character. It is always one character, so that error carets stay aligned."""
    narrow = _PUNCTUATION.get(character) or unicodedata.normalize("NFKC", character)
    return narrow if len(narrow) == 1 else character


def _split_lines(text: str, file: str, mistakes: Mistakes) -> list[_Unparsed]:
    """Nests the lines of a file by their indents, and joins those that continue the one above."""
    top = _Unparsed(LineText("", ()))
    owners = [(-1, top)]
    for number, source in enumerate(text.split("\n"), 1):
        # Normalising takes quadratic time in a run of accents, so first cut a line that is far too long.
        source = unicodedata.normalize("NFC", source[: 3 * limits.LINE_LENGTH + 1])
        code = normalise_line(source[: limits.LINE_LENGTH]).rstrip()
        if not (content := code.lstrip()) and len(source) <= limits.LINE_LENGTH:
            continue
        place = Place(file, number, source=source[: limits.LINE_LENGTH])
        with mistakes:
            _check_length(source, place)
            margin = source[: len(code) - len(content)]
            place = place._replace(column=len(margin), width=len(content))
            indent = len(margin) + margin.count("\u3000") + margin.count("\t")
            depth, last = owners[-1]
            above, starts = last.line_text
            if starts and indent > depth and "\t" not in margin and _continues(last, content):
                _check_length(above + content, place)
                last.line_text = LineText(f"{above}\n{content}", (*starts, place))
                last.open_brackets = _count_open(content, last.open_brackets)
                continue
            sibling = None
            while owners[-1][0] >= indent:
                sibling = owners.pop()[0]
            line = _Unparsed(LineText(content, (place,)), _count_open(content, 0))
            owners[-1][1].body.append(line)
            owners.append((indent, line))
            if sibling not in (None, indent) and "\t" not in margin:
                message = _("this line's indent matches no line above it; line it up with its neighbours")
                raise MistakeFound(message, place)
            if len(owners) > limits.NESTING:
                owners[-2][1].body.pop()
                message = _("lines are nested past the limit of {limit}")
                raise MistakeFound(message.format(limit=limits.NESTING), place)
    return top.body


def _check_length(text: str, place: Place) -> None:
    if len(text) > limits.LINE_LENGTH:
        raise MistakeFound(line_too_long(), place._replace(source=""))


def _count_open(text: str, count: int) -> int:
    """How many brackets are open after the text, if `count` were open before it."""
    for bracket in re.findall(r'"[^"]*"?|([][()])', text):
        if bracket:
            count = count + 1 if bracket in "([" else max(0, count - 1)
    return count


def _continues(line: _Unparsed, following: str) -> bool:
    text = line.line_text.text
    # A table's first row may begin with a quote or a minus.
    if hints.CONTINUES.match(following) and not re.match(r"table\s", _CHANGE.sub("", text)):
        return True
    if re.match(r"when\s", following) and _SAYING.match(text):
        return True
    return text.endswith(("=", ",")) or line.open_brackets > 0


def _parse_block(unparsed: list[_Unparsed], start: str, mistakes: Mistakes) -> Iterator[ln.Line]:
    for line in unparsed:
        line_text = line.line_text
        parsed: list[ln.Line] = [ln.BrokenLine(span=Span(line_text, 0, len(line_text.text)))]
        with mistakes:
            if "\t" in (place := line_text.starts[0]).source[: place.column]:
                raise MistakeFound(_("this line is indented with a tab; indent with spaces"), place)
            # A part of a piece may itself be called `spoken`.
            form = "line" if start == "holding" and re.match(r'spoken\s+"', line_text.text) else start
            parsed = _parse(line_text, start) if start == "rows" else [_parse(line_text, form)]
            if line.body and (start != "line" or isinstance(parsed[0], _NO_LINES)):
                raise over_indented(line.body[0].line_text.starts[0])
            if not line.body and isinstance(parsed[0], _NEEDS_LINES):
                raise MistakeFound(_("this line needs lines indented under it"), parsed[0])
        if start != "line":
            # Over-indented lines have been reported. Parse them as siblings, which they probably are.
            yield from (*parsed, *_parse_block(line.body, start, mistakes))
            continue
        (node,), first_word = parsed, _CHANGE.sub("", line_text.text).split()[0]
        # Skip the body of an unparsable line, unless its first word shows how to parse that body.
        if not isinstance(node, ln.BrokenLine) or first_word in hints.EXAMPLE_LINES:
            owner = node.new if isinstance(node, ln.ReplaceLine) else node
            owner.body = list(_parse_block(line.body, start_under(line_text.text), mistakes))
        yield node


def can_begin(text: str, start: str) -> bool:
    """Whether the text is a valid prefix for the grammar rule `start`."""
    try:
        _feed_parser(text, start)
    except (UnexpectedCharacters, UnexpectedToken):
        return False
    return True


def _feed_parser(text: str, start: str) -> tuple[Any, Token | None]:
    # Lark's interactive parser has no annotations.
    parser: Any = _parser().parse_interactive(text, start)
    token = None
    for token in parser.lexer_thread.lex(parser.parser_state):
        choices = parser.choices()
        if token.type not in choices and "NAME" in choices and token[0].isalpha():
            token.type = "NAME"
        parser.feed_token(token)
    return parser, token


def _parse(line_text: LineText, start: str) -> Any:
    try:
        if (tree := _TREES.get((line_text.text, start))) is None:
            parser, token = _feed_parser(line_text.text, start)
            tree = _TREES[line_text.text, start] = parser.feed_eof(token)
        return _convert(tree, line_text, 0)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        at = len(line_text.text) if ended else error.pos_in_stream or 0
        message, begin, end = hints.explain_failure(line_text.text, at, start)
        raise MistakeFound(message, line_text.place(begin, end)) from None


def _convert(item: Tree[Token] | Token | None, line_text: LineText, depth: int) -> Any:
    if item is None:
        return None
    if isinstance(item, Token):
        return _make_word(item, Span(line_text, item.start_pos or 0, item.end_pos or 0))
    if depth > limits.EXPRESSION_DEPTH:
        raise nested_too_deeply(line_text.starts[0])
    start, stop = (0, 0) if (meta := item.meta).empty else (meta.start_pos, meta.end_pos)
    parts = [_convert(child, line_text, depth + 1) for child in item.children]
    return _build(str(item.data), parts, Span(line_text, start, stop))


def _make_word(token: Token, span: Span) -> Word:
    if token.type == "NAME" and len(token) > limits.NAME_LENGTH:
        message = _("this name is longer than the limit of {limit} characters")
        raise MistakeFound(message.format(limit=limits.NAME_LENGTH), span)
    if token.type == "NUMBER" and (len(token) > 12 or int(token) > limits.NUMBER):
        raise MistakeFound(_("this number is past the limit of {limit:,}").format(limit=limits.NUMBER), span)
    if token.type != "STRING":
        return word_at(token, span)
    word = word_at(token[1:-1], span)
    word.quoted = True
    return word


# ---- The node for each form of the grammar

_CLASSES = {
    form.form: form
    for module in (ex, ln)
    for form in vars(module).values()
    if isinstance(form, type) and issubclass(form, Node)
}
_LISTS = {
    *("sources", "names", "parameters", "rows", "entries", "strings", "traits", "choices", "looks"),
    *("arguments", "move_traits", "place_names", "seats"),
}
_FLAGS = ("per_player", "diagonals", "first_fit", "repeats", "negated", "if_not", "any_number", "before_game")
_SIGNS = {"is at least": ">=", "is at most": "<=", "is more than": ">", "is less than": "<"}
# Rearranges the parsed parts, for the forms whose node's fields aren't in the order written.
_PARTS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "define_line": lambda name, parameters, value: (name, parameters, None if value is True else value),
    "deck_line": lambda name, item, box: (name, None, box, item),
    "phase_line": lambda name, turns, before_game, phase=None: (name, *turns, before_game, phase),
    "offer_line": lambda choices, what, name: (what, name, choices),
    "may_line": lambda choices, repeats, hint: (choices, hint, repeats),
    "choose_line": lambda name, count, source: (name, source, count),
    "reveal_line": lambda name, source: (name, source, None),
    "must_line": lambda choices, optional_when, hint: (choices, hint, optional_when),
    "random_line": lambda name, count, source, repeats: (name, source, count, repeats),
    "set_line": lambda target, value: (value, target),
    "say_line": lambda if_not, verb, first, second, condition, otherwise: (
        *(second or first, condition, otherwise),
        *(verb, first if second else None, if_not),
    ),
    "compare": lambda left, sign, right: (left, _sign(sign), right),
    "dot": lambda owner, name, arguments: (name, owner, arguments),
}


def _build(form: str, parts: list[Any], span: Span) -> Any:
    """Makes the node for a grammar form. A form that is only part of a node gives a list, word or True."""
    if form in _LISTS:
        return parts
    if form in _FLAGS:
        return True
    if form == "ranks":
        return [*parts[0], parts[1]] if len(parts) > 1 else parts
    if form in ("standing", "any_time", "verb"):
        return word_at(" ".join(parts), span)
    if form == "turns":
        first = next((part for part in parts if isinstance(part, Node)), None)
        return Turns.IN_TURN if parts[0] == "in" else Turns(" ".join(parts)), first
    form, parts = _expand_shorthand(form, parts, span)
    node: Any = _CLASSES[form]
    given = zip(_PARTS[form](*parts) if form in _PARTS else parts, _defaults(node), strict=True)
    return node(*[default() if part is None else part for part, default in given], span=span)


def _expand_shorthand(form: str, parts: list[Any], span: Span) -> tuple[str, list[Any]]:
    """Rewrites a shorthand form as the full form, filling in the parts that it leaves implicit."""
    match form:
        case "every":
            return form, [ex.Walk(*parts, span=span)]
        case "rest_line":
            return "pile_line", [*parts, None, None]
        case "again_line":
            return "phase_line", [parts[0], (Turns.AT_ONCE, None), False, parts[1]]
        case "empty_line":
            return "set_line", [*parts, ex.ListOf([], span=span)]
        case "edge_cell":
            return "lookup", [parts[0], parts[1:]]
        case "exception_line":
            always = ex.Name(word_at("yes", span._replace(start=span.stop)), span=span)
            return form, [parts[1] or always, parts[0]]
    return form, parts


def _sign(written: Word) -> Word:
    return word_at(_SIGNS.get(" ".join(written.split()), written), written.span)


@cache
def _defaults(node: Any) -> list[Callable[[], Any]]:
    """For each field of a node class, a factory for its value when the part is omitted."""
    types = [node.__dataclass_fields__[name].type for name in node.__match_args__]
    return [bool if type_ is bool else list if get_origin(type_) is list else type(None) for type_ in types]
