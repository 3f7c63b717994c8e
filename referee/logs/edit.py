"""Adds and removes entries in a log's text, and leaves the rest as its writer had it.

Each edit is a guess, which is checked by parsing the new text: the log must be the same except for
the edited entries.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from referee import limits
from referee.errors import NotSaved, Unreadable
from referee.i18n import _
from referee.logs.read import Log, parse_log
from referee.logs.spelling import TOP_KEYS, mend_punctuation, spelling_pattern
from referee.text import fold, indent_of
from referee.yamlfile import Text, YamlList, YamlMap, dump, entry_text, shift

_LINES = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_COMMENT = re.compile(r"(?<!\S)[#＃]")
_MOVES_KEY = re.compile(rf"""(?:{spelling_pattern(TOP_KEYS, "moves")})["']?\s*[:：]""", re.I)
_NOTHING = re.compile(r"""\s*(?:[\[［]\s*[\]］]|null|~|""|'')""")
_FLOW_TOKEN = re.compile(
    r"""(?<!\S)[#＃][^\r\n]*|(?<![^\s\[{,:，：、［｛])(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|“[^”]*”)|\S""", re.S
)


class NewEntry(NamedTuple):
    """An entry to write. `value` is a text, a number or a position as plain data.

    Moves that name no player have no `key`.
    """

    key: str | None
    value: Any

    def __str__(self) -> str:
        if self.key is None:
            return _quoted(self.value)
        if isinstance(self.value, str):
            text = entry_text(self.key, self.value)
        else:
            text = f"{self.key}: {dump(self.value, inline=True)}"
        if _needs_no_mending(text):
            return text
        return f"{self.key if self.key.isalpha() else _quoted(self.key)}: {_quoted(self.value)}"

    def in_braces(self, as_json: bool) -> str:
        """Its text as an item of a list in brackets."""
        if self.key is None:
            return str(self)
        text = dump({self.key: self.value}, inline=True)
        return text if _needs_no_mending(text) and not as_json else _quoted({self.key: self.value})


def _needs_no_mending(text: str) -> bool:
    """Whether `mend_punctuation` would leave the text unchanged, so that it needs no quotes."""
    return mend_punctuation(f"- {text}") == f"- {text}"


def _quoted(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


class LogText:
    """A log's text and its `entries`. Each edit returns a new `LogText`.

    `spans` has each entry's range of offsets in the text: whole lines, unless the list is in brackets.
    """

    def __init__(self, text: str, file: str, folder: Path) -> None:
        self.text = text
        self.log = log = parse_log(text.encode(), file, folder)
        self.entries: list[Any] = list(log.get("moves", ()))
        self._newline = line_end(text)
        # The lines with their punctuation mended. They are numbered the same as the original lines.
        self._mended = log.document.lines
        self._lines: list[str] = _LINES.findall(text)
        self._starts = list(accumulate(map(len, self._lines), initial=0))
        assert isinstance(log.document.root, YamlMap)
        self._root = root = log.document.root
        self._key = key = next((key for key in root if TOP_KEYS.get(fold(key)) == "moves"), None)
        self._braced = self._mended[root.line - 1][root.column :].startswith("{")
        self._json = self._braced and not any(other.plain for other in root)
        moves = root[key] if key else None
        self._flow = isinstance(moves, YamlList) and self._mended[moves.line - 1][moves.column :][:1] == "["
        self._opening = 0
        self.spans = self._flow_spans() if self._flow else self._block_spans()

    def lines_of(self, index: int) -> range:
        """The numbers of the lines that an entry stands on."""
        self._check_spans()
        span = self.spans[index]
        return range(self._line_at(span.start) + 1, self._line_at(span.stop - 1) + 2)

    def source(self, index: int) -> str:
        """An entry's text as it would be typed."""
        entry = to_plain_data(self.entries[index])
        if not isinstance(entry, dict) or len(entry) != 1:
            return str(entry) if not isinstance(entry, dict | list) else dump(entry, inline=True)
        ((key, value),) = entry.items()
        return f"{key}: {value}" if isinstance(value, str) else str(NewEntry(key, value))

    def copy_entry(self, index: int) -> NewEntry:
        """Converts an existing entry to a `NewEntry`, so that it can be written again."""
        entry = to_plain_data(self.entries[index])
        key, value = next(iter(entry.items())) if entry and isinstance(entry, dict) else (None, entry)
        return NewEntry(key, value)

    @property
    def ends_with_moves(self) -> bool:
        return self._key is list(self._root)[-1]

    def append(self, new: Sequence[NewEntry]) -> "LogText":
        """Adds entries after the last."""
        entries = [*self.entries, *map(_as_read, new)]
        return self._append_to_tail(new) or self._confirm(self._appended(new), entries)

    def _append_to_tail(self, new: Sequence[NewEntry]) -> "LogText | None":
        """Appends by reparsing only the header and last entry. None unless a block list ends the log."""
        spans, is_simple = self.spans, self.ends_with_moves and not (self._flow or self.log.document.anchors)
        if not (is_simple and 1 < len(spans) == len(self.entries)):
            return None
        first, last = spans[0].start, spans[-1].start
        if not (short := self._reads_as(self.text[:first] + self.text[last:], self.entries[-1:])):
            return None
        tail = short.append(new)
        # The index of the last entry's first line: in the shortened text, and in the full text.
        here, there = self._line_at(first), self._line_at(last)
        whole, added, cut = copy(self), tail.entries[1:], last - first
        for entry in added:
            shift(entry, there - here)
        whole.text, whole.entries = self.text[:last] + tail.text[first:], self.entries + added
        whole._lines = self._lines[:there] + tail._lines[here:]
        whole._mended = self._mended[:there] + tail._mended[here:]
        whole._starts = list(accumulate(map(len, whole._lines), initial=0))
        whole.spans = spans[:-1] + [range(one.start + cut, one.stop + cut) for one in tail.spans]
        whole.log = self.log.extended(whole._mended, added, tail.log.document.size - short.log.document.size)
        return whole if whole.log.document.size <= limits.YAML_VALUES else None

    def replace(self, index: int, new: Sequence[NewEntry]) -> "LogText":
        """Replaces an entry, or removes it if `new` is empty. Its comments are kept either way."""
        self._check_spans()
        texts = self._flow_replaced(index, new) if self._flow else [self._block_replaced(index, new)]
        return self._confirm(texts, [*self.entries[:index], *map(_as_read, new), *self.entries[index + 1 :]])

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _find_key(self, text: str) -> re.Match[str] | None:
        return _MOVES_KEY.search(text, self._starts[self._key.line - 1]) if self._key else None

    def _check_spans(self) -> None:
        if len(self.spans) != len(self.entries):
            raise self._cant_write()

    def _cant_write(self) -> NotSaved:
        message = _("I can't write this in {file} so that it reads back the same; use an editor for it")
        return NotSaved(message.format(file=self.log.file))

    def _confirm(self, texts: Iterable[str], entries: list[Any]) -> "LogText":
        """Returns the first candidate text that parses to the same header and these entries, or raises."""
        for text in texts:
            if log_text := self._reads_as(text, entries):
                return log_text
        raise self._cant_write()

    def _reads_as(self, text: str, entries: list[Any]) -> "LogText | None":
        try:
            log_text = LogText(text, self.log.file, self.log.folder)
        except Unreadable:
            return None
        is_same = log_text.entries == entries and _header(log_text.log) == _header(self.log)
        return log_text if is_same else None

    def _spliced(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]

    def _appended(self, new: Sequence[NewEntry]) -> Iterator[str]:
        """Yields candidate texts with these entries appended."""
        if self._braced and not self._flow:
            yield from self._added_in_braces(new)
        elif not self._flow or not (self._braced or self.entries):
            yield self._block_appended(new)
        if self._flow:
            yield from self._flow_appended(new)

    # ---- A list of dashes

    def _is_content(self, index: int) -> bool:
        return self._mended[index].strip()[:1] not in ("", "#")

    def _indent(self, index: int) -> int:
        return indent_of(self._mended[index])

    def _section(self) -> tuple[range, bool]:
        """The lines of the `moves` section (or else the last key's), and whether another key follows them."""
        first = (self._key or list(self._root)[-1]).line - 1
        if later := [key.line - 1 for key in self._root if key.line - 1 > first]:
            return range(first, later[0]), True
        rest = range(first + 1, len(self._lines))
        ends = (index for index in rest if re.match(r"(\.\.\.|---)(\s|$)", self._lines[index]))
        return range(first, next(ends, len(self._lines))), False

    def _block_spans(self) -> list[range]:
        spans: list[range] = []
        content = [*filter(self._is_content, self._section()[0][1:])] if self.entries else []
        for index in content:
            if self._indent(index) == self._indent(content[0]) and self._mended[index].lstrip()[0] == "-":
                spans.append(range(self._starts[index], self._starts[index + 1]))
            elif spans:
                spans[-1] = range(spans[-1].start, self._starts[index + 1])
        return spans

    def _end_of_list(self) -> int:
        """Where to append: after the list's own comments, and before those that introduce the next key."""
        section, followed = self._section()
        last = max(
            index
            for index in section
            if self._is_content(index)
            or (self._lines[index].strip() and (not followed or self._indent(index) > self._root.column))
        )
        return self._starts[last + 1]

    def _dash(self, index: int) -> str:
        """The indent and dash of an entry, for a new one to copy."""
        if self.spans and not self._flow:
            line = self._mended[self._line_at(self.spans[index].start)]
            if found := re.match(r" *-(?: +(?=[^\s#]))?", line):
                return found[0] if found[0].endswith(" ") else found[0] + " "
        return " " * self._root.column + "  - "

    def _block(self, new: Sequence[NewEntry], like: int = -1) -> str:
        return "".join(f"{self._dash(like)}{entry}{self._newline}" for entry in new)

    def _block_appended(self, new: Sequence[NewEntry]) -> str:
        """Adds lines to the list. It adds a missing `moves:` too, and takes out a `[]` or `null` after it."""
        at = self._end_of_list()
        line_break = "" if self.text[at - 1] in "\r\n" else self._newline
        heading = "" if self._key else f"{' ' * self._root.column}moves:{self._newline}"
        text = self._spliced(at, at, line_break + heading + self._block(new))
        if (key := self._find_key(text)) and (nothing := _NOTHING.match(text, key.end())):
            return text[: nothing.start()] + text[nothing.end() :]
        return text

    def _block_replaced(self, index: int, new: Sequence[NewEntry]) -> str:
        lines, dash = self.lines_of(index), self._dash(index)
        end = self.spans[index].stop
        # The last lines of a note in block style may look like comments.
        for after in range(lines[-1], self._section()[0].stop):
            if self._is_content(after):
                break
            if self._lines[after].strip() and self._comment(after) is None:
                lines, end = range(lines[0], after + 2), self._starts[after + 1]
        written = self._block(new, index)
        for number in lines:
            comment = self._comment(number - 1)
            if not self._is_content(number - 1) and comment:
                written += self._lines[number - 1]
            elif comment and new and number == lines[0]:
                written = written.removesuffix(self._newline) + comment + self._newline
            elif comment:
                written += dash.partition("-")[0] + comment.lstrip() + self._newline
        return self._spliced(self.spans[index].start, end, written)

    def _comment(self, index: int) -> str | None:
        """A line's comment and leading space, if the log reads the same without them, or else None."""
        line, start = self._lines[index].rstrip("\r\n"), self._starts[index]
        for found in _COMMENT.finditer(line):
            if self._reads_as(self._spliced(start + found.start(), start + len(line), ""), self.entries):
                return line[len(line[: found.start()].rstrip()) :]
        return None

    # ---- A list in brackets

    def _flow_spans(self) -> list[range]:
        key = self._find_key(self.text)
        spans: list[range] = []
        depth, fresh = 0, True
        for token in _FLOW_TOKEN.finditer(self.text, key.end()) if key else ():
            mark = token[0][0]
            depth += (mark in "[{［｛") - (mark in "]}］｝")
            if mark in "#＃" and self.text[token.start() - 1].isspace():
                continue
            if not self._opening:
                self._opening = token.end() if depth else 0
            elif depth == 0:
                break
            elif depth == 1 and mark in ",，、":
                fresh = True
            elif fresh:
                spans.append(range(*token.span()))
                fresh = False
            else:
                spans[-1] = range(spans[-1].start, token.end())
        return spans

    def _flow_items(self, new: Sequence[NewEntry]) -> str:
        """Writes entries on a line each, as the replay tells them apart by their lines."""
        return f",{self._flow_break()}".join(entry.in_braces(self._json) for entry in new)

    def _flow_break(self) -> str:
        line = self._line_at(self.spans[-1].start if self.spans else self._opening)
        return self._newline + " " * (self._indent(line) + (2 if self._starts[line] < self._opening else 0))

    def _flow_appended(self, new: Sequence[NewEntry]) -> Iterator[str]:
        at = self.spans[-1].stop if self.spans else self._opening
        added, comma = self._flow_break() + self._flow_items(new), "," if self.spans else ""
        # A comment at the end of the last entry's line stays with that entry.
        if rest := re.compile(r"(,?)[ \t]+[#＃][^\r\n]*").match(self.text, at):
            yield self._spliced(at, rest.end(), ("" if rest[1] else comma) + rest[0] + added + rest[1])
        yield self._spliced(at, at, comma + added)

    def _flow_replaced(self, index: int, new: Sequence[NewEntry]) -> Iterator[str]:
        start, end = self.spans[index].start, self.spans[index].stop
        if not new and index + 1 < len(self.spans):
            end = self.spans[index + 1].start
        elif not new and index:
            start = self.spans[index - 1].stop
        tokens = _FLOW_TOKEN.finditer(self.text, start, end)
        comments = "".join(f" {t[0]}{self._flow_break()}" for t in tokens if t[0][0] in "#＃" and t[0][1:])
        text = comments + self._flow_items(new)
        yield self._spliced(start, end, text)
        if comma := re.compile(r"\s*[,，、]").match(self.text, end):
            yield self._spliced(start, comma.end(), text)

    def _added_in_braces(self, new: Sequence[NewEntry]) -> Iterator[str]:
        items = f"[{self._flow_break()}{self._flow_items(new)}]"
        if self._key is None:
            name = '"moves"' if self._json else "moves"
            for brace in reversed([*re.finditer("[}｝]", self.text)][-5:]):
                for comma in (",", ""):
                    yield self._spliced(brace.start(), brace.start(), f"{comma} {name}: {items}")
        elif key := self._find_key(self.text):
            nothing = _NOTHING.match(self.text, key.end())
            yield self._spliced(key.end(), nothing.end() if nothing else key.end(), f" {items}")


def line_end(text: str) -> str:
    """The line end that a text uses."""
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def to_plain_data(value: Any) -> Any:
    """Turns a parsed value into plain data, with numbers that will be written without quotes."""
    if isinstance(value, dict):
        return {str(key): to_plain_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(to_plain_data, value)]
    return int(value) if re.fullmatch("0|-?[1-9][0-9]{0,11}", value) else str(value)


def _as_read(value: Any) -> Any:
    """What a value should parse back to once written: the same structure, with every scalar as text."""
    if isinstance(value, NewEntry):
        return _as_read(value.value if value.key is None else {value.key: value.value})
    if isinstance(value, dict):
        return {key: _as_read(item) for key, item in value.items()}
    return [*map(_as_read, value)] if isinstance(value, list) else str(value)


def _header(log: Log) -> dict[Text, Any]:
    return {key: value for key, value in log.keys.items() if key != "moves"}
