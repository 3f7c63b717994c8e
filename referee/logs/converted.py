"""A file in another format that stands in for a YAML log."""

from referee.errors import Unreadable
from referee.logs.spelling import mend_punctuation
from referee.yamlfile import Document, Located, Text, YamlList, YamlMap, shift


class Converted(Document):
    """A sheet or a chat, whose `root` is what the log would be in YAML. `errors` are about its entries."""

    # The message for one that doesn't say what was played.
    no_game = ""
    # Whether its players are seated in the order of their first moves.
    seats_by_moves = False

    def __init__(self, lines: list[str], file: str) -> None:
        super().__init__("", file)
        self.lines = lines
        self.errors: list[Unreadable] = []

    def error_at(self, message: str, cell: Text) -> Unreadable:
        return Unreadable(message, self.at(cell.line, cell.column, max(1, len(cell))))

    def value(self, text: str, cell: Text) -> Located:
        """Parses what a cell or a message writes in brackets or braces, as a log would."""
        try:
            root = Document(mend_punctuation(f"- {text}"), self.file).root
        except Unreadable as error:
            raise self.error_at(error.message, cell) from None
        assert isinstance(root, YamlList)
        value: Located = root[0]
        shift(value, cell.line - 1, cell.column - len("- "))
        return value


def keyed_entry(key: str, value: Located) -> YamlMap:
    return YamlMap({Text(key).at(value): value}).at(value)
