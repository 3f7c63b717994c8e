"""What a live game is asked, and what it replies. All of it goes through JSON unchanged.

Texts for people are in the reader's language. `lines` is a whole answer, laid out as plain text.
"""

from typing import Any, Literal, NotRequired, TypedDict

from referee.explain.words.table import TableData

# What `play`, `note`, `round`, `expect` and `fix` write, `mend` can put in place of an entry.
EntryKind = Literal["play", "note", "round", "expect", "fix"]
_Asking = Literal["entry", "list", "choices", "complete", "table", "why"]


class Request(TypedDict):
    """What to `do`:

    - play, note, round, expect, fix: add an entry, whose `text` is as it would be typed.
    - next: write the passes of all who may still act, or else end the round.
    - skip: go on without the move of the player whom `text` names.
    - undo, redo: take back the last change, or the entry on a `line`; make the change again.
    - mend: put an entry of this `kind` and `text` in place of the one on a `line`.
    - entry, list: give the entry on a `line`, or all of them.
    - choices: list the moves that each player could write next.
    - complete: list the words that can come next in a half-typed `text`.
    - table: give the table and the status.
    - why: explain the last refusal, or the last round that has to do with a `text`.
    """

    do: EntryKind | Literal["next", "skip", "undo", "redo", "mend"] | _Asking
    text: NotRequired[str]
    line: NotRequired[int | None]
    kind: NotRequired[EntryKind]


class Account(TypedDict):
    """Why a request is refused, or a line of the log has a problem. `verdict` is None if none was reached."""

    verdict: str | None
    line: int | None
    rule: str | None
    message: str
    lines: list[str]
    # What is owed instead. The next line may give only the values.
    question: NotRequired[str]


class Status(TypedDict):
    """Where the game stands. While there is a `problem`, only a note can be added."""

    game: str
    players: list[str]
    round: int
    phase: str
    over: bool
    # Whether players take turns on one board, so that the table is worth a look after every move.
    one_board: bool
    problem: Account | None
    lines: list[str]


class Written(TypedDict):
    line: int
    text: str


class Reply(TypedDict, total=False):
    """With a `refusal` there is nothing else, and nothing has changed."""

    refusal: Account
    # After a change. `passed` has the players whom it went past, and `waiting` its moves that wait.
    written: list[Written]
    removed: list[str]
    passed: list[str]
    waiting: list[str]
    warnings: list[dict[str, Any]]
    news: list[str]
    # The next line may answer with only the values. Moves are `held` until then, and `dropped` if they fail.
    question: str
    held: list[str]
    dropped: Account
    # An earlier line that was waiting, and has now proved to be the log's problem.
    overdue: int
    status: Status
    # To a question. A completion takes the place of the last `replace` characters.
    entry: str
    entries: list[Written]
    choices: dict[str, list[str]]
    words: list[str]
    replace: int
    table: TableData
    position: dict[str, Any]
    lines: list[str]
