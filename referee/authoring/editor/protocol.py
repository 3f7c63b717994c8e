"""Converts the referee's places, symbols and underlines to the Language Server Protocol's types."""

from bisect import bisect_right
from collections.abc import Iterator

from lsprotocol import types
from pygls.workspace import PositionCodec

from referee.authoring.editor.buffers import Buffer, Buffers, Underline, normalise
from referee.authoring.editor.symbols import Symbol, Symbols, colours
from referee.authoring.playtest import Level
from referee.errors import Place
from referee.language.model import lines as ln
from referee.text import printable

# Our categories by LSP kind. LSP uses these same names for its token, completion and symbol kinds.
_KINDS = {
    "Class": ("rule", "continued"),
    "Enum": ("kind",),
    "EnumMember": ("member", "reading", "landmark"),
    "Event": ("phase", "question"),
    "Function": ("define", "action", "table", "function"),
    "Interface": ("game", "block"),
    "Method": ("move",),
    "Property": ("game_state", "player_state", "place", "part", "column", "option", "ruling", "pick"),
    "Struct": ("piece",),
    "Variable": ("local", "built_in"),
    **{category.title(): (category,) for category in ("keyword", "string", "number", "operator", "comment")},
}
LEGEND = types.SemanticTokensLegend([types.SemanticTokenTypes[kind].value for kind in _KINDS], [])


def _kind(category: str) -> str:
    return next((kind for kind, categories in _KINDS.items() if category in categories), "Variable")


def _visible_length(text: str) -> int:
    return len("".join(normalise(text).split()))


def _column_after(text: str, line: str) -> int:
    """The last column of a line that has as many visible characters before it as the text has."""
    columns = range(len(line) + 1)
    return bisect_right(columns, _visible_length(text), key=lambda at: _visible_length(line[:at])) - 1


class Converter:
    """Converts the parts of one answer about a buffer. The `codec` counts characters as the editor does."""

    def __init__(self, buffers: Buffers, buffer: Buffer, codec: PositionCodec) -> None:
        self.buffers, self.buffer, self.codec = buffers, buffer, codec

    def before(self, position: types.Position) -> str:
        """The cursor's line, up to the cursor."""
        line = self.buffer.line(position.line + 1)
        at = self.codec.position_from_client_units([line + "\n"], types.Position(0, position.character))
        return line[: at.character]

    def range(self, place: Place, buffer: Buffer | None = None) -> types.Range:
        buffer = buffer or self.buffer
        number = min(place.line, len(buffer.lines))
        line, start, stop = buffer.line(number), place.column, place.column + place.width
        if not line.startswith(place.source):
            # Parsing changes only accents, a byte order mark and spacing, so align by visible characters.
            start, stop = (_column_after(place.source[:at], line) for at in (start, stop))
            stop = max(start, len(line[:stop].rstrip()))
        if not place.width:
            start, stop = len(line) - len(line.lstrip()), len(line)
        return types.Range(self._after(number - 1, line[:start]), self._after(number - 1, line[:stop]))

    def _after(self, line: int, text: str) -> types.Position:
        """The position after a text that begins a line."""
        return types.Position(line, len(text) if text.isascii() else self.codec.client_num_units(text))

    def location(self, place: Place) -> types.Location:
        buffer = self.buffers.find(place.file)
        return types.Location(buffer.uri, self.range(place, buffer))

    def diagnostic(self, underline: Underline) -> types.Diagnostic:
        message, place, level, related, rule = underline
        others = [
            types.DiagnosticRelatedInformation(self.location(at), printable(why)) for at, why in related
        ]
        return types.Diagnostic(
            self.range(place),
            printable(message),
            types.DiagnosticSeverity.Error if level == Level.ERROR else types.DiagnosticSeverity.Warning,
            code=rule,
            source="referee",
            related_information=others or None,
        )

    def tokens(self, symbols: Symbols, _params: object) -> types.SemanticTokens:
        data, last, kinds = list[int](), types.Position(0, 0), list(_KINDS)
        for place, category in colours(self.buffer, symbols):
            start, end = (found := self.range(place)).start, found.end
            across = start.character - (last.character if start.line == last.line else 0)
            length = end.character - start.character
            data += [start.line - last.line, across, length, kinds.index(_kind(category)), 0]
            last = start
        return types.SemanticTokens(data)

    def _symbol_at(self, symbols: Symbols, at: types.Position) -> tuple[Place, Symbol] | None:
        return symbols.at(at.line + 1, len(normalise(self.before(at))))

    def hover(self, symbols: Symbols, params: types.HoverParams) -> types.Hover | None:
        if not ((found := self._symbol_at(symbols, params.position)) and found[1].description):
            return None
        text = printable("\n".join(found[1].description))
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text), self.range(found[0]))

    def definition(self, symbols: Symbols, params: types.DefinitionParams) -> types.Location | None:
        found = self._symbol_at(symbols, params.position)
        return self.location(found[1].place) if found and found[1].place else None

    def completions(self, line: int, kept: str, before: str, symbols: list[Symbol]) -> types.CompletionList:
        """Builds completions that each replace the text between the line's prefix `kept` and the cursor."""
        typed = types.Range(self._after(line, kept), self._after(line, before))
        items = [
            types.CompletionItem(
                symbol.name.strip(),
                kind=types.CompletionItemKind[_kind(symbol.category)],
                detail=printable(symbol.brief) or None,
                sort_text=f"{index:05}",
                text_edit=types.TextEdit(typed, symbol.name),
            )
            for index, symbol in enumerate(symbols)
        ]
        return types.CompletionList(is_incomplete=not self.buffer.is_ruleset, items=items)

    def outline(self, symbols: Symbols, _params: object) -> list[types.DocumentSymbol]:
        """A ruleset's declarations and rules, as they are nested."""
        under: dict[ln.Line | None, list[ln.Line]] = {}
        for line, above in symbols.written.items():
            under.setdefault(above, []).append(line)

        def end(line: ln.Line) -> types.Position:
            return end(under[line][-1]) if line in under else self.range(line.span.line_text.starts[-1]).end

        def entries(above: ln.Line | None) -> Iterator[types.DocumentSymbol]:
            for line in under.get(above, ()):
                inner, is_part = list(entries(line)), isinstance(line, ln.FieldLine | ln.ReadingLine)
                if isinstance(line, ln.NamedLine) and (line.topic or is_part):
                    name, place, category = str(line.name), line.name.place, line.topic or "part"
                    detail = printable(getattr(line, "sentence", None) or line.topic or "")
                elif inner or not (above or isinstance(line, ln.BrokenLine)):
                    name, place, category, detail = line.text, line.place, "block", ""
                else:
                    continue
                whole = types.Range(self.range(line.span.line_text.starts[0]).start, end(line))
                kind = types.SymbolKind[_kind(category)]
                yield types.DocumentSymbol(
                    name, kind, whole, self.range(place), detail=detail or None, children=inner
                )

        return list(entries(None))
