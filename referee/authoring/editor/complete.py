"""Completion in an open ruleset. A half-typed line seldom parses, so this uses the text before the cursor."""

import re
from collections.abc import Iterable
from contextlib import suppress

from referee import limits
from referee.authoring.editor.buffers import Buffer, normalise
from referee.authoring.editor.scopes import NAME
from referee.authoring.editor.symbols import TOPICS, Symbol, Symbols, available_rulesets, keywords
from referee.language.checker.declare import PLAIN_TYPES
from referee.language.model import lines as ln
from referee.language.model.terms import DRAW_TYPES, LAYERS, PASS, Standing, Topic
from referee.language.syntax.hints import CONTINUES, EXAMPLE_LINES
from referee.language.syntax.mistakes import MistakeFound
from referee.language.syntax.parse import can_begin, normalise_line, parse_text, start_under

# Maps a pattern for the start of a line to the topic whose names can come next.
_NAMING = {
    r"(.*\W)?option ": Topic.OPTION,
    r"(.*\W)?ruling ": Topic.RULING,
    r"rule |drop continued |offer .* in rule ": Topic.RULE,
    r"(.*\W)?phase is (not )?|start in |stop at the \w+ of |offer .* in phase ": Topic.PHASE,
    r"do ": Topic.ACTION,
    rf"(must|may|play|offer|ask .* to) ({NAME}(\(.*\))? or )*": Topic.MOVE,
}


def complete_ruleset(
    buffer: Buffer, symbols: Symbols, number: int, column: int, after_space: bool
) -> tuple[int, list[Symbol]]:
    """Returns how many characters before the cursor to replace, and the candidates.

    If typing a space triggered the request (`after_space`), the general list of names isn't offered.
    """
    source = normalise(buffer.line(number))
    if len(source) > limits.LINE_LENGTH or column > len(code := normalise_line(source)):
        return 0, []
    word = re.split(r"[^\w-]-*", " " + code[:column])[-1]
    line, above, lead = _surroundings(symbols, number, code[: column - len(word)])
    start = start_under(above.text) if above else "line"
    if lead.count('"') % 2:
        if not (gap := re.search(r'\{ ?([^{}"]*)$', lead)):
            return 0, []
        # What stands in braces is read as a parameter or as a condition would be.
        start, lead = "line", ("action a(" if re.match(f"{NAME} ?:", gap[1]) else "when ") + gap[1]
    lead = re.sub('"[^"]*"', '""', lead)
    if word[:1].isdigit():
        return 0, []
    if dot := re.search(r"(\.|['’]s )$", lead):
        return len(word), _after_dot(symbols, line, lead[: dot.start()]) if line else []
    if re.fullmatch(r'game "" extends (.*, ?)?', lead):
        return len(word), available_rulesets(buffer.path, '"{}"')
    if start == "line" and (found := _names_of_topic(symbols, lead, not above)) is not None:
        return len(word), found
    return len(word), [] if after_space else _whatever_fits(symbols, line, lead, start)


def _surroundings(symbols: Symbols, number: int, before: str) -> tuple[ln.Line | None, ln.Line | None, str]:
    """The line being typed, its parent line, and its text so far with whitespace collapsed."""
    line = next((one for one in reversed(symbols.written) if one.place.line <= number), None)
    above, earlier = line, []
    if line:
        text, starts = line.span.line_text
        indent = len(before) - len(before.lstrip())
        if number <= starts[-1].line or (text.endswith(("=", ",", "(")) and indent > starts[0].column):
            earlier = [part for part, at in zip(text.split("\n"), starts, strict=True) if at.line < number]
            above = symbols.written[line]
            # The parser joins a continuation line only once something follows the `and`, so join it here.
            if above and not earlier and CONTINUES.match(before.lstrip()):
                earlier = [above.text]
                line, above = above, symbols.written[above]
        else:
            line = None
            while above and above.span.line_text.starts[0].column >= indent:
                above = symbols.written[above]
    return line, above, re.sub(r"\s+", " ", " ".join([*earlier, before])).lstrip()


def _after_dot(symbols: Symbols, line: ln.Line, before: str) -> list[Symbol]:
    """The names that can follow a dot, from the type of the shortest expression that ends at the dot."""
    for found in reversed(list(re.finditer(r"(?<![\w.)\]'’-])(?<!option )(?<!['’]s )[\w(\[]", before))):
        with suppress(MistakeFound):
            owner = parse_text(before[found.start() :], "expr")
            return symbols.parts(symbols.scopes.type_of(owner, line).core)
    return []


def _names_of_topic(symbols: Symbols, lead: str, unindented: bool) -> list[Symbol] | None:
    """The names to offer where only those of one topic can stand, and otherwise None."""
    if found := re.search(rf"\bruling ({NAME}) is (not )?$", lead):
        return symbols.readings(found[1])
    if re.fullmatch(rf"(note|(replace )?rule {NAME}) ?\(", lead):
        return _keywords(Standing)
    if re.fullmatch(r"draw .*, ", lead) and lead.count("(") == lead.count(")"):
        return _keywords(DRAW_TYPES)
    for rest in ("rule x", 'rule x ""') if unindented else ():
        with suppress(MistakeFound):
            if isinstance(parse_text(lead + rest, "line"), ln.Amendment):
                return _keywords(topic for topic in Topic if topic != Topic.PICK and symbols.of_topic(topic))
    topic: str | None = next((topic for form, topic in _NAMING.items() if re.fullmatch(form, lead)), None)
    change = re.fullmatch(r"(\w+|add to) (\w+) ", lead) if unindented else None
    if not topic and change and change[2] in TOPICS and change[1] not in TOPICS:
        topic = change[2]
    if not topic:
        return None
    names = symbols.of_topic(topic)
    passing = topic == Topic.MOVE and not unindented and all(one.name != PASS for one in names)
    return [*names, Symbol(PASS, topic)] if passing else names


def _whatever_fits(symbols: Symbols, line: ln.Line | None, lead: str, start: str) -> list[Symbol]:
    """The keywords and names that the grammar allows next."""

    def fits(more: str) -> bool:
        return can_begin(lead + more, start)

    if start == "rows":
        return [one for one in symbols.values() if one.category in ("member", "landmark")]
    if start == "layer_line":
        return [] if lead else _keywords(LAYERS)
    if not lead and start == "line":
        return [Symbol(word, "keyword", documentation=(example,)) for word, example in EXAMPLE_LINES.items()]
    if not lead:
        return _keywords(word for word in keywords() if fits(f'{word} ""')) if start == "holding" else []
    if not fits("x"):
        return _keywords(filter(fits, keywords()))
    local = list(symbols.locals_at(line).values()) if line else []
    if fits("["):
        # Any keyword also parses as a name, so offer only those that parse differently from a name here.
        meant = _keywords(word for word in keywords() if fits(f"{word} x") or not fits(f"{word}["))
        found: dict[str, Symbol] = {}
        for symbol in (*local, *symbols.values(), *meant):
            found.setdefault(symbol.name, symbol)
        return list(found.values())
    if fits("1 to") or re.match("(replace )?table .*:", lead):
        names = [one for one in symbols.values() if one.category in ("kind", "piece")]
        return [*names, *(Symbol(name, "kind") for name in PLAIN_TYPES)]
    return local if fits("x from") else []


def _keywords(words: Iterable[str]) -> list[Symbol]:
    return [Symbol(word, "keyword") for word in words]
