"""The one place that speaks YAML: text to values that know their line, and values to text."""

import re
from functools import lru_cache
from typing import Any, Self

import yaml

from referee import limits
from referee.errors import Place, Unreadable
from referee.i18n import _

_SURROGATES = re.compile(r"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.I)


class _PureLoader(yaml.BaseLoader):
    """For where there is no libyaml, as in a browser. Like that, it lets a word in brackets hold a `?`."""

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


class Text(str):
    """A scalar, exactly as typed: `No` and `007` stay text. `plain` is false for one in quotes."""

    line = column = 0
    plain = True

    @classmethod
    def at(cls, text: str, line: int, column: int) -> Self:
        placed = cls(text)
        placed.line, placed.column = line, column
        return placed


class Items(list[Any]):
    line = column = 0


class Keys(dict[Text, Any]):
    line = column = 0


Located = Text | Items | Keys


def shift(value: Located, lines: int, columns: int = 0) -> None:
    """For a value that was read without what stands above it, or to its left."""
    value.line += lines
    value.column += columns
    for inner in (
        () if isinstance(value, Text) else [*value, *value.values()] if isinstance(value, Keys) else value
    ):
        shift(inner, lines, columns)


class Document:
    """A YAML file's `root` value. It is built from the parser's events, within the limits.

    `size` counts its values.
    """

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._tabbed = _tabbed_lines(text) if "\t" in text else set()
        text = _for_either_loader(text)
        self.lines = text.split("\n")
        self.semicolons = text.count(";") + text.count("；")
        self.root: Located | None = None
        self.anchors: dict[str, tuple[Located, int]] = {}
        self.size = self._aliases = 0
        loader = _Loader(text)
        self._next = loader.get_event
        try:
            self._read()
        except yaml.MarkedYAMLError as error:
            raise self._explain(error) from None
        except (yaml.YAMLError, ValueError, OverflowError):
            raise Unreadable(_("the file isn't valid YAML"), Place(file, 1)) from None
        finally:
            loader.dispose()

    def place(self, value: Located) -> Place:
        return self.at(value.line, value.column, len(value) if isinstance(value, Text) else 0)

    def at(self, line: int, column: int = 0, width: int = 0) -> Place:
        line = min(line, len(self.lines))
        return Place(self.file, line, column, width, self.lines[line - 1][: limits.LINE_LENGTH])

    def _fail(self, message: str, mark: Any) -> Unreadable:
        return Unreadable(message, self.at(mark.line + 1, mark.column, 1))

    def _read(self) -> None:
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(self._next(), 0)
                if value != "" and self.root is not None:
                    message = _(
                        "a second document begins here; keep one game in each file, or remove the '---'"
                    )
                    raise self._fail(message, event.start_mark)
                self.root = value if value != "" else self.root

    def _value(self, event: Any, depth: int) -> Located:
        kind, mark, before = type(event), event.start_mark, self.size
        self.size += 1
        value: Located
        if kind is yaml.ScalarEvent:
            value = Text(event.value)
            if event.style:
                value.plain = False
                if re.search("[\ud800-\udfff]", value):
                    raise Unreadable(_odd_quotes(), self._whole(mark.line))
            elif event.end_mark.line != mark.line:
                self._check_joined(mark.line, event.end_mark.line)
        elif kind is yaml.AliasEvent:
            return self._alias(event)
        elif depth >= limits.NESTING:
            raise self._fail(_too_deep(), mark)
        elif kind is yaml.SequenceStartEvent:
            value = Items()
            while type(inner := self._next()) is not yaml.SequenceEndEvent:
                if self._tabbed:
                    self._check_margin(event, inner)
                value.append(self._value(inner, depth + 1))
        else:
            value = self._keys(event, depth)
        if self.size > limits.YAML_VALUES:
            raise self._fail(
                _("the file holds more than the limit of {limit:,} values").format(limit=limits.YAML_VALUES),
                mark,
            )
        value.line, value.column = mark.line + 1, mark.column
        if kind is yaml.ScalarEvent and event.tag:
            raise self._fail(_("YAML reads a word that begins with '!' as a tag; put it in quotes"), mark)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def _check_margin(self, holder: Any, item: Any) -> None:
        """Nobody can tell how deep a tab was meant to go, which matters except in brackets."""
        if not holder.flow_style and item.start_mark.line in self._tabbed:
            raise Unreadable(_tab(), self._whole(item.start_mark.line))

    def _keys(self, opening: Any, depth: int) -> Keys:
        keys = Keys()
        while type(event := self._next()) is not yaml.MappingEndEvent:
            if self._tabbed:
                self._check_margin(opening, event)
            key = self._value(event, depth + 1)
            if not isinstance(key, Text) or not key:
                bare = "?" in self.lines[min(event.start_mark.line, len(self.lines) - 1)]
                raise self._fail(
                    _bare_question_mark() if bare else _("a key must be a word"), event.start_mark
                )
            if key in keys:
                first = next(other for other in keys if other == key)
                message = _(
                    "the key '{key}' is repeated from line {line}; keep one, or begin a new entry with '- '"
                )
                raise Unreadable(message.format(key=key, line=first.line), self.place(key))
            keys[key] = self._value(self._next(), depth + 1)
        return keys

    def _alias(self, event: Any) -> Located:
        if event.anchor not in self.anchors:
            raise self._fail(
                _("YAML reads a word that begins with '*' as an alias; put it in quotes"), event.start_mark
            )
        value, size = self.anchors[event.anchor]
        self._aliases += 1
        self.size += size
        if self._aliases > limits.ALIASES or self.size > limits.YAML_VALUES:
            message = _(
                "aliases go past the limit of {aliases}, or of {values:,} values; write the values out"
            )
            raise self._fail(
                message.format(aliases=limits.ALIASES, values=limits.YAML_VALUES), event.start_mark
            )
        return value

    def _check_joined(self, first: int, last: int) -> None:
        for index in range(first + 1, min(last + 1, len(self.lines))):
            if self.lines[index].lstrip().startswith("- "):
                if self.lines[first][:1] not in " -":
                    raise Unreadable(lacks_dash(), self._whole(first))
                raise Unreadable(_tab() if index in self._tabbed else over_indented(), self._whole(index))

    def _whole(self, index: int) -> Place:
        content = self.lines[index].strip()
        return self.at(index + 1, self.lines[index].find(content), len(content))

    def _explain(self, error: Any) -> Unreadable:
        """Names what people usually did to get this error from the parser."""
        context, problem = error.context or "", error.problem or ""
        mark = error.context_mark if "simple key" in context or "quoted" in context else error.problem_mark
        index = min(mark.line, len(self.lines) - 1)
        line = self.lines[index]
        above = next((text for text in reversed(self.lines[:index]) if text.strip()[:1] not in ("", "#")), "")
        listed, listed_above = line.lstrip().startswith("- "), above.lstrip().startswith("- ")
        deeper = (len(line) - len(line.lstrip())) - (len(above) - len(above.lstrip()))
        if index in self._tabbed and "flow" not in context:
            message = _tab()
        elif re.search(r"[\[,:]\s*\?\s*[\],}]|:\s+\?\s*$", line):
            message = _bare_question_mark()
        elif line.startswith("```"):
            message = _(
                "this line of backticks came with a copy from a chat or a page; remove it, and the last one"
            )
        elif "nesting" in problem:
            message = _too_deep()
        elif "quoted" in context:
            message = _odd_quotes()
        elif "flow" in context and error.context_mark:
            index = min(error.context_mark.line, index)
            message = _(
                "a bracket opens on this line and doesn't close properly; check its commas and its ']' or '}'"
            )
        elif listed and re.match(r"[^\s-][^:]*: +[^\s#]", above):
            index, message = self.lines.index(above), lacks_dash()
        elif listed and listed_above and deeper > 0:
            message = over_indented()
        elif listed and deeper < 0:
            message = _("this line's indent matches no line above it; line it up with its neighbours")
        elif not listed and (listed_above or line.lstrip().startswith("-")) and line[:1] in " -":
            message = lacks_dash()
        elif "mapping values" in problem and line.count(": ") > 1:
            message = _(
                "this line has a second colon; begin a new line for each player, and put a note in quotes"
            )
        elif "mapping values" in problem and deeper > 0:
            message = over_indented()
        elif "simple key" in context:
            message = _("this line lacks the colon after its key, or the dash of a list")
        else:
            message = _("this line isn't valid YAML ({cause}); check its indent, and put odd text in quotes")
            message = message.format(cause=problem)
        return Unreadable(message, self._whole(index))


def _tabbed_lines(text: str) -> set[int]:
    return {index for index, line in enumerate(text.split("\n")) if re.match(r" *\t\s*\S", line)}


def _for_either_loader(text: str) -> str:
    """PyYAML's two disagree on tabs, on JSON's way to write an emoji, and on a comment right after `|`."""
    text = _SURROGATES.sub(_joined, text.replace("\t", " "))
    return (
        re.sub(r"(?m)^([^\"'\n]*[:-] +[|>][-+0-9]{0,2})#", r"\1 #", text)
        if "|" in text or ">" in text
        else text
    )


def _joined(found: re.Match[str]) -> str:
    return bytes.fromhex(found[1] + found[2]).decode("utf-16-be") if found[1] else found[0]


def _tab() -> str:
    return _("this line is indented with a tab; indent with spaces")


def _odd_quotes() -> str:
    return _("a quote opens on this line and never closes, or holds a '\\'; close it, or use single quotes")


def _bare_question_mark() -> str:
    return _('a bare ? works only inside a move; write "?" in quotes, or the word unknown')


def _too_deep() -> str:
    return _("values are nested past the limit of {limit}").format(limit=limits.NESTING)


def lacks_dash() -> str:
    return _("this line seems to lack its dash; begin it with '- ', in line with the others")


def over_indented() -> str:
    return _("this line is indented too far, so it joins the one above; line it up with its neighbours")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Outside quotes, a log's reader takes any colon or full-width punctuation for YAML's own.
        odd = not text.isprintable() or re.search("[:：，、；［］｛｝＃“”‘’＂－]", text)
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), '"' if odd else None)


_Dumper.add_multi_representer(str, _Dumper.represent_text)
_Dumper.add_representer(str, _Dumper.represent_text)


def dump(value: Any, *, inline: bool = False) -> str:
    """YAML that reads back as the same text, here and in any other reader. `inline` gives one line."""
    style = True if inline else None
    text = yaml.dump(
        value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, default_flow_style=style, width=10**6
    )
    return text.removesuffix("...\n").rstrip("\n")


def entry_text(key: str, value: str) -> str:
    """`key: value` on one line, each in quotes only where it needs them."""
    return f"{_scalar(key)}: {_scalar(value)}"


@lru_cache(maxsize=4096)
def _scalar(text: str) -> str:
    # Most moves are plain words, and asking YAML about each would be slow.
    return text if re.fullmatch(r"[^\W\d][\w ;+?/-]*\w", text) and " " in text else dump(text)
