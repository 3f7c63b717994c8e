"""Parses YAML into values that know their line, and writes values as YAML."""

import re
from functools import lru_cache
from typing import Any, Self

import yaml

from referee import limits
from referee.errors import Place, Unreadable
from referee.i18n import N_, _
from referee.text import indent_of

_TABBED = re.compile(r" *\t\s*\S")
_SURROGATES = re.compile(r"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.I)

LACKS_DASH = N_("this line seems to lack its dash; begin it with '- ', in line with the others")
OVER_INDENTED = N_("this line is indented too far, so it joins the one above; line it up with its neighbours")
TOO_MANY_VALUES = N_("the file holds more than the limit of {limit:,} values")
_TAB = N_("this line is indented with a tab; indent with spaces")
_QUOTES = N_("a quote opens on this line and never closes, or holds a '\\'; close it, or use single quotes")
_QUESTION_MARK = N_(
    'a bare ? works only inside a move, after the word that names it; elsewhere, write "?" in quotes'
)
_TOO_DEEP = N_("values are nested past the limit of {limit}")


class _PureLoader(yaml.BaseLoader):
    """The fallback loader when libyaml is missing, as in a browser. Like libyaml, it allows `?` in words."""

    _in_word = False

    def scan_plain(self) -> Any:
        self._in_word = True
        token = super().scan_plain()
        self._in_word = False
        return token

    def peek(self, index: int = 0) -> str:
        letter: str = super().peek(index)
        return "_" if letter == "?" and self._in_word else letter


_Loader = getattr(yaml, "CBaseLoader", _PureLoader)


class _Placed:
    """A value that knows where it begins."""

    line = column = 0

    def at(self, other: "_Placed", offset: int = 0) -> Self:
        """Copies another value's line and column, moved `offset` columns to the right, and returns self."""
        self.line, self.column = other.line, other.column + offset
        return self

    def on_line(self, line: int, column: int = 0) -> Self:
        self.line, self.column = line, column
        return self


class Text(str, _Placed):
    """A scalar, exactly as typed: `No` and `007` stay text. `plain` is false for one in quotes."""

    plain = True


class YamlList(list[Any], _Placed):
    """A sequence."""


class YamlMap(dict[Text, Any], _Placed):
    """A mapping."""


Located = Text | YamlList | YamlMap


def shift(value: Located, lines: int, columns: int = 0) -> None:
    """Shifts the line and column of a value and all within it, for one that was parsed from a fragment."""
    value.line += lines
    value.column += columns
    if not isinstance(value, Text):
        for inner in [*value, *value.values()] if isinstance(value, YamlMap) else value:
            shift(inner, lines, columns)


class Document:
    """A YAML file: its `lines`, its `root` value, and as `size` how many values it holds.

    It is built from the parser's events, so that limits are enforced during parsing.
    """

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        lines = text.split("\n") if "\t" in text else []
        self._tabbed = {index for index, line in enumerate(lines) if _TABBED.match(line)}
        text = _for_either_loader(text)
        self.lines = text.split("\n")
        self.root: Located | None = None
        self.anchors: dict[str, tuple[Located, int]] = {}
        self.size = self._aliases = 0
        loader = _Loader(text)
        self._next = loader.get_event
        try:
            self._read()
        except yaml.MarkedYAMLError as error:
            index, message = self._diagnose(error)
            raise Unreadable(message, self.whole_line(index)) from None
        except (yaml.YAMLError, ValueError, OverflowError):
            raise Unreadable(_("the file isn't valid YAML"), Place(file, 1)) from None
        finally:
            loader.dispose()

    def place(self, value: Located) -> Place:
        return self.at(value.line, value.column, len(value) if isinstance(value, Text) else 0)

    def at(self, line: int, column: int = 0, width: int = 0) -> Place:
        line = min(line, len(self.lines))
        return Place(self.file, line, column, width, self.lines[line - 1][: limits.LINE_LENGTH])

    def whole_line(self, index: int) -> Place:
        """The place that spans a line's text, without its indent. The index counts from 0."""
        content = self.lines[index].strip()
        return self.at(index + 1, self.lines[index].find(content), len(content))

    def error(self, message: str, value: Located) -> Unreadable:
        return Unreadable(message, self.place(value))

    def check_length(self, length: int, value: Located) -> None:
        if length > limits.LIST_LENGTH:
            message = _("this list is longer than the limit of {limit:,} items")
            raise self.error(message.format(limit=limits.LIST_LENGTH), value)

    def _fail(self, message: str, mark: Any) -> Unreadable:
        return Unreadable(message, self.at(mark.line + 1, mark.column, 1))

    def _read(self) -> None:
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent) and (value := self._value(self._next(), 0)) != "":
                if self.root is not None:
                    message = _(
                        "a second document begins here; keep one game in each file, or remove the '---'"
                    )
                    raise self._fail(message, event.start_mark)
                self.root = value

    def _value(self, event: Any, depth: int) -> Located:
        kind, mark, before = type(event), event.start_mark, self.size
        value: Located
        if kind is yaml.AliasEvent:
            return self._alias(event)
        self.size += 1
        if kind is yaml.ScalarEvent:
            value = Text(event.value)
            if event.style or event.tag or event.end_mark.line != mark.line:
                self._check_text(value, event)
        elif depth >= limits.NESTING:
            raise self._fail(_(_TOO_DEEP).format(limit=limits.NESTING), mark)
        elif kind is yaml.SequenceStartEvent:
            value = YamlList()
            while item := self._next_child(event):
                value.append(self._value(item, depth + 1))
        else:
            value = self._keys(event, depth)
        if self.size > limits.YAML_VALUES:
            raise self._fail(_(TOO_MANY_VALUES).format(limit=limits.YAML_VALUES), mark)
        value.line, value.column = mark.line + 1, mark.column
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def _check_text(self, text: Text, event: Any) -> None:
        """Checks a scalar that has quotes, a tag or several lines."""
        mark, text.plain = event.start_mark, not event.style
        if text.plain:
            self._check_joined(mark.line, event.end_mark.line)
        elif re.search("[\ud800-\udfff]", text):
            raise Unreadable(_(_QUOTES), self.whole_line(mark.line))
        if event.tag:
            raise self._fail(_("YAML reads a word that begins with '!' as a tag; put it in quotes"), mark)

    def _next_child(self, opening: Any) -> Any:
        """The first event of a sequence's next item or a mapping's next key, or None at its end."""
        if isinstance(event := self._next(), yaml.CollectionEndEvent):
            return None
        # A tab's intended indent can't be known, so refuse it, except in brackets, which ignore indents.
        if self._tabbed and event.start_mark.line in self._tabbed and not opening.flow_style:
            raise Unreadable(_(_TAB), self.whole_line(event.start_mark.line))
        return event

    def _keys(self, opening: Any, depth: int) -> YamlMap:
        keys = YamlMap()
        while event := self._next_child(opening):
            key = self._value(event, depth + 1)
            if not isinstance(key, Text) or not key:
                bare = "?" in self.lines[min(event.start_mark.line, len(self.lines) - 1)]
                raise self._fail(_(_QUESTION_MARK) if bare else _("a key must be a word"), event.start_mark)
            if key in keys:
                first = next(other for other in keys if other == key)
                message = _(
                    "the key '{key}' is repeated from line {line}; keep one, or begin a new entry with '- '"
                )
                raise self.error(message.format(key=key, line=first.line), key)
            keys[key] = self._value(self._next(), depth + 1)
        return keys

    def _alias(self, event: Any) -> Located:
        mark = event.start_mark
        if event.anchor not in self.anchors:
            raise self._fail(_("YAML reads a word that begins with '*' as an alias; put it in quotes"), mark)
        value, size = self.anchors[event.anchor]
        self._aliases += 1
        self.size += 1 + size
        if self._aliases > limits.ALIASES or self.size > limits.YAML_VALUES:
            message = _(
                "aliases go past the limit of {aliases}, or of {values:,} values; write the values out"
            )
            raise self._fail(message.format(aliases=limits.ALIASES, values=limits.YAML_VALUES), mark)
        return value

    def _check_joined(self, first: int, last: int) -> None:
        """Refuses an unquoted multi-line scalar that has swallowed a list item."""
        for index in range(first + 1, min(last + 1, len(self.lines))):
            if _is_item(self.lines[index]):
                if self.lines[first][:1] not in " -":
                    raise Unreadable(_(LACKS_DASH), self.whole_line(first))
                raise Unreadable(_(_TAB if index in self._tabbed else OVER_INDENTED), self.whole_line(index))

    def _diagnose(self, error: Any) -> tuple[int, str]:
        """Guesses the typing mistake behind a parser error, and returns its line's index and a message."""
        context, problem = error.context or "", error.problem or ""
        mark = error.context_mark if "simple key" in context or "quoted" in context else error.problem_mark
        index = min(mark.line, len(self.lines) - 1)
        if index in self._tabbed and "flow" not in context:
            return index, _(_TAB)
        if re.search(r"[\[,:]\s*\?\s*[\],}]|:\s+\?\s*$", self.lines[index]):
            return index, _(_QUESTION_MARK)
        if self.lines[index].startswith("```"):
            return index, _(
                "this line of backticks came with a copy from a chat or a page; remove it, and the last one"
            )
        if "nesting" in problem:
            return index, _(_TOO_DEEP).format(limit=limits.NESTING)
        if "quoted" in context:
            return index, _(_QUOTES)
        if "flow" in context and error.context_mark:
            return min(error.context_mark.line, index), _(
                "a bracket opens on this line and doesn't close properly; check its commas and its ']' or '}'"
            )
        return self._diagnose_layout(index, context, problem)

    def _diagnose_layout(self, index: int, context: str, problem: str) -> tuple[int, str]:
        """Guesses the line and message for a YAML error that a dash, a colon or an indent caused."""
        line = self.lines[index]
        above = next((text for text in reversed(self.lines[:index]) if text.strip()[:1] not in ("", "#")), "")
        deeper = indent_of(line) - indent_of(above)
        if _is_item(line):
            if re.match(r"[^\s-][^:]*: +[^\s#]", above):
                return self.lines.index(above), _(LACKS_DASH)
            if _is_item(above) and deeper > 0:
                return index, _(OVER_INDENTED)
            if deeper < 0:
                return index, _("this line's indent matches no line above it; line it up with its neighbours")
        elif (_is_item(above) or line.lstrip().startswith("-")) and line[:1] in " -":
            return index, _(LACKS_DASH)
        if "mapping values" in problem and line.count(": ") > 1:
            return index, _(
                "this line has a second colon; begin a new line for each player, and put a note in quotes"
            )
        if "mapping values" in problem and deeper > 0:
            return index, _(OVER_INDENTED)
        if "simple key" in context:
            return index, _("this line lacks the colon after its key, or the dash of a list")
        message = _("this line isn't valid YAML ({cause}); check its indent, and put odd text in quotes")
        return index, message.format(cause=problem)


def _is_item(line: str) -> bool:
    return line.lstrip().startswith("- ")


def _for_either_loader(text: str) -> str:
    """Rewrites what PyYAML's two loaders disagree on: tabs, JSON's emoji, and a comment right after `|`."""
    text = _SURROGATES.sub(_join_surrogates, text.replace("\t", " "))
    return re.sub(r"(?m)^([^\"'\n]*[:-] +[|>][-+0-9]{0,2})#", r"\1 #", text) if "#" in text else text


def _join_surrogates(found: re.Match[str]) -> str:
    return bytes.fromhex(found[1] + found[2]).decode("utf-16-be") if found[1] else found[0]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Quote colons and full-width punctuation, which the log reader would otherwise take for YAML syntax.
        odd = not text.isprintable() or re.search("[:：，、；［］｛｝＃“”‘’＂－]", text)
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), '"' if odd else None)


_Dumper.add_multi_representer(str, _Dumper.represent_text)
_Dumper.add_representer(str, _Dumper.represent_text)


def dump(value: Any, *, inline: bool = False) -> str:
    """Writes YAML that reads back the same, here and in any other reader. `inline` gives one line."""
    style = True if inline else None
    text = yaml.dump(
        value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, default_flow_style=style, width=10**6
    )
    return text.removesuffix("...\n").rstrip("\n")


def entry_text(key: str, value: str) -> str:
    """Writes `key: value` on one line, each in quotes only where it needs them."""
    return f"{_scalar(key)}: {_scalar(value)}"


@lru_cache(maxsize=4096)
def _scalar(text: str) -> str:
    # Most moves are plain words that need no quotes, and calling dump() for each would be slow.
    return text if re.fullmatch(r"[^\W\d][\w ;+?/-]*\w", text) and " " in text else dump(text)
