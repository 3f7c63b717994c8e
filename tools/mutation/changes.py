"""Every small change that can be made to a ruleset's text. Many won't load, and that is found out later."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Sentences, pictures and the shape of the state have no logic to break.
_LEFT_ALONE = re.compile(r"(game|note|picture|ruling|written|grid)\b")
_DROPPED = re.compile(r"(rule|when|require|set|add|take|do|ask|must|may|score|end|if|otherwise|for each)\b")
_HAS_VALUES = re.compile(r"(?!(rule|move|action|kind|table|piece)\b)")
_TEXT_OR_COMMENT = re.compile(r'"[^"\n]*"|#.*')
_TYPE = re.compile(r": \d+ to \d+")
_OPPOSITES = {
    r">=": (">", "<"),
    r"<=": ("<", ">"),
    r">(?!=)": (">=", "<="),
    r"<(?!=)": ("<=", ">="),
    r"\bis not\b": ("is",),
    r"\bis\b(?! not)": ("is not",),
    r"(?<!is )\bnot ": ("",),
    r"\band\b": ("or",),
    r"\bor\b(?! none)": ("and",),
    r" \+ ": (" - ",),
    r" - ": (" + ",),
    r"\bpossibly ": ("",),
    r" in turn from \w+": (" in turn", " all at once"),
    **{
        rf"(?<![\w-]){one}(?![\w-])": (other,)
        for pair in (
            *(("min", "max"), ("first", "last"), ("next", "previous"), ("yes", "no"), ("must", "may")),
            *(("highest", "lowest"), ("left", "right"), ("up", "down"), ("human", "zombie")),
        )
        for one, other in (pair, pair[::-1])
    },
    r"(?<=noted for the )phase": ("round",),
    r"(?<=noted for the )round": ("phase", "game"),
}
_NUMBER = re.compile(r"(?<![\w-])\d+\b")
_CONDITION = re.compile(r"\b(?:when|require|where|unless) ")
_JOINT = re.compile(r"[(\[]|[)\]]|\s+(and|or|else)\s+")


class Mutant(NamedTuple):
    """`home` is the rule, or else the declaration, that the change is in."""

    line: int
    home: str
    change: str
    text: str


class _Statement(NamedTuple):
    """Offsets in the text: a line and its continuations run to `stop`, and all under it to `end`."""

    start: int
    stop: int
    end: int
    indent: int
    home: str


def mutants(text: str) -> list[Mutant]:
    # With the texts and comments blanked, an offset in the code is the same offset in the file.
    code = _TEXT_OR_COMMENT.sub(lambda found: ('"' if found[0][0] == '"' else " ") * len(found[0]), text)
    statements, found = list(_statements(code)), dict[str, Mutant]()
    for statement in statements:
        # A stand-in is only drawn from at random, and no verdict rests on it.
        if "note (stand-in)" in code[statement.start : statement.end]:
            continue
        for start, stop, new, change in _edits(text, code, statement, statements):
            changed = text[:start] + new + text[stop:]
            found.setdefault(changed, Mutant(text.count("\n", 0, start) + 1, statement.home, change, changed))
    return list(found.values())


def _statements(code: str) -> Iterator[_Statement]:
    lines: list[list[int]] = []
    for line in re.finditer(r"^( *)(\S.*)\n?", code, re.M):
        if lines and re.match(r"(else|or|and|where|\+) ", line[2]):
            lines[-1][1] = line.end()
        else:
            lines.append([line.start(), line.end(), len(line[1])])
    above: list[tuple[int, str]] = []
    for index, (start, stop, indent) in enumerate(lines):
        above = [*(entry for entry in above if entry[0] < indent), (indent, code[start:stop].strip())]
        if any(_LEFT_ALONE.match(words) for _indent, words in above):
            continue
        after = next((i for i in range(index + 1, len(lines)) if lines[i][2] <= indent), len(lines))
        home = next((words for _indent, words in above[::-1] if words.startswith("rule ")), above[0][1])
        yield _Statement(start, stop, lines[after - 1][1], indent, " ".join(re.findall(r"[\w-]+", home)[:2]))


def _edits(
    text: str, code: str, statement: _Statement, statements: list[_Statement]
) -> Iterator[tuple[int, int, str, str]]:
    """Each as the stretch to replace, what to put there, and a description."""
    start, stop, end, indent, _home = statement
    words = code[start:stop].strip()
    if _DROPPED.match(words):
        yield start, end, "", f"drop: {_brief(code[start:stop])}"
    if words.startswith("rule "):
        other = next((later for later in statements if later.start >= end), None)
        if other and other.indent == indent and other.home.startswith("rule "):
            swapped = text[other.start : other.end] + text[end : other.start] + text[start:end]
            yield start, other.end, swapped, f"swap with {other.home}"
    if not _HAS_VALUES.match(words):
        return

    def replacing(at: int, to: int, new: str) -> tuple[int, int, str, str]:
        return at, to, new, _brief(f"{code[start:at][-40:]}[{code[at:to]} -> {new}]{code[to:stop][:25]}")

    for pattern, opposites in _OPPOSITES.items():
        for found in re.compile(pattern).finditer(code, start, stop):
            yield from (replacing(*found.span(), new) for new in opposites)
    bounds = [range(*found.span()) for found in _TYPE.finditer(code, start, stop)]
    for found in _NUMBER.finditer(code, start, stop):
        if not any(found.start() in span for span in bounds):
            yield from (
                replacing(*found.span(), str(n)) for n in (int(found[0]) + 1, int(found[0]) - 1) if n >= 0
            )
    for found in _CONDITION.finditer(code, start, stop):
        yield from (replacing(at, to, "") for at, to in _halves(code, found.end(), stop))


def _halves(code: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Each part of a condition joined by `and` or `or`, with its joint."""
    depth, joints, end = 0, [], start + len(code[start:stop].rstrip())
    for found in _JOINT.finditer(code, start, stop):
        depth += (found[0] in "([") - (found[0] in ")]")
        if depth < 0 or (depth == 0 and found[1] == "else"):
            end = found.start()
            break
        if depth == 0 and found[1]:
            joints.append(found)
    if joints:
        yield start, joints[0].end()
        for joint, to in zip(joints, [*(later.start() for later in joints[1:]), end], strict=True):
            yield joint.start(), to


def _brief(code: str) -> str:
    return " ".join(re.sub(r'(else )?"+', "", code).split())
