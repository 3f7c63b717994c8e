"""The helpers that compiled rules can call. They see only `NAMES`, and not even Python's builtins."""

import operator
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, NoReturn

from referee import limits
from referee.i18n import _
from referee.language.model.types import Type
from referee.language.model.values import (
    HOLDERS,
    Fact,
    Message,
    Unknown,
    Unseen,
    Value,
    forgotten,
    identical,
    is_known,
    snapshot,
    unknowns_in,
    unmatched,
)

MISSING = object()
OnTable = Callable[[], list[Value]]
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class GameOver(Exception):
    """Raised by `end the game`, so that nothing after that line runs."""

    def __init__(self, rule: str) -> None:
        self.rule = rule


class RuleBug(Exception):
    """A rule asked for something impossible. The engine adds the rule's place."""


class Runaway(RuleBug):
    """The rules went on too long, as in a loop."""


def out_of_steps() -> NoReturn:
    raise Runaway(_("the rules took more than {limit:,} steps for one move").format(limit=limits.STEPS))


def too_deep() -> NoReturn:
    text = _("the rules loop: actions set each other off {limit} deep")
    raise Runaway(text.format(limit=limits.ACTION_DEPTH))


def check_length(length: int) -> int:
    if length > limits.LIST_LENGTH:
        raise RuleBug(_("a list grew past the limit of {limit:,} items").format(limit=limits.LIST_LENGTH))
    return length


def check_bounds(number: Value, low: int = -limits.NUMBER, high: int = limits.NUMBER) -> Value:
    if type(number) is int and not low <= number <= high:
        text = _("{number} is outside the limits of {low:,} to {high:,}")
        raise RuleBug(text.format(number=number, low=low, high=high))
    return number


def check_all_bounds(numbers: Value, low: int, high: int) -> Value:
    """Checks the bounds of a number, or of every number in a list or a map."""
    if type(numbers) not in (list, dict):
        return check_bounds(numbers, low, high)
    for number in numbers.values() if type(numbers) is dict else numbers:
        check_all_bounds(number, low, high)
    return numbers


def pay_per_item(state: Any, items: Value) -> Value:
    """Takes a step from the budget for each item of a list."""
    if type(items) is list:
        state.fuel -= len(items)
        if state.fuel < 0:
            out_of_steps()
    return items


def pay_for_deep_size(state: Any, value: Value) -> Value:
    """Takes a step from the budget for everything in a value, at any depth."""
    if type(value) in HOLDERS:
        state.fuel -= 5 + len(value)
        if state.fuel < 0:
            out_of_steps()
        for item in value.values() if type(value) is dict else value:
            if type(item) in HOLDERS:
                pay_for_deep_size(state, item)
    return value


def check_not_none(value: Value) -> Value:
    if value is None:
        raise RuleBug(_("a value is none here, and none isn't allowed"))
    return value


def table_row(rows: dict[Value, Value], key: Value, table: str) -> Value:
    if key not in rows:
        keys = ("none" if one is None else str(one) for one in (key if type(key) is tuple else [key]))
        raise RuleBug(_("{table} has no row for {key}").format(table=table, key=", ".join(keys)))
    return rows[key]


def item_at(items: list[Value], place: int) -> Value:
    return items[place - 1] if 1 <= place <= len(items) else None


def known(items: list[Value]) -> list[Value]:
    return [item for item in items if type(item) is not Unknown]


def without_nones(items: list[Value]) -> list[Value]:
    return [item for item in items if item is not None]


def join(one: list[Value], other: list[Value]) -> list[Value]:
    check_length(len(one) + len(other))
    return one + other


def number_range(low: int, high: int) -> list[int]:
    check_length(high - low + 1)
    return list(range(low, high + 1))


def copies(count: int, items: list[Value]) -> list[Value]:
    """The list repeated `count` times. Each copy of an unknown is a new Unknown."""
    if not check_length(count * len(items)) or Unknown not in map(type, items):
        return items * count
    return [Unknown() if type(item) is Unknown else item for item in items * count]


def equal(one: list[Value], other: list[Value]) -> bool:
    """Compares two lists. If any pair of known items differs they are unequal, despite any unknowns."""
    if len(one) != len(other):
        return False
    try:
        return one == other
    except Unseen:
        pairs = zip(one, other, strict=True)
        if all(type(a) is Unknown or type(b) is Unknown or a == b for a, b in pairs):
            raise
        return False


def without(items: list[Value], gone: list[Value], *taking: Any) -> list[Value]:
    """A copy of the list with one occurrence removed for each item of `gone` that it has.

    When a rule takes from a list on the table, `taking` is the state and further arguments for `State.take`.
    It is only None if the list may well lack the item, which then can't be taken from among unknowns.
    """
    rest = list(items)
    for item in gone:
        try:
            del rest[_index_of_piece(rest, item) if type(item) is list else rest.index(item)]
        except ValueError:
            pass
        except Unseen:
            if taking == (None,) and not any(identical(other, item) for other in rest):
                raise
            is_tracked = taking and taking[0]
            rest = taking[0].take(rest, item, *taking[1:]) if is_tracked else _without_unsure(rest, item)
    return rest


def _index_of_piece(pieces: list[Value], piece: Value) -> int:
    """Where that very piece is, or else the first that is equal to it."""
    for at, other in enumerate(pieces):
        if other is piece:
            return at
    return pieces.index(piece)


def _without_unsure(items: list[Value], item: Value) -> list[Value]:
    """Removes an item, deducing nothing. If unsure which it was, the other candidates become unknowns."""
    for index, other in enumerate(items):
        if other is item or (is_known(other) and is_known(item) and other == item):
            return items[:index] + items[index + 1 :]
    mixed = tuple(unknowns_in([*items, item]))
    may_be = [not (is_known(other) and is_known(item)) for other in items]
    rest = [Unknown(mixed[0].type, mixed[0].origin, mixed, True) for _other in range(sum(may_be) - 1)]
    return refill(items, may_be, rest)


def refill(items: list[Value], which: list[bool], new: list[Value]) -> list[Value]:
    """Replaces the items flagged in `which` with `new`. If that is too short, the first are dropped."""
    supply = iter([MISSING] * (sum(which) - len(new)) + new)
    found = (next(supply) if replaced else item for item, replaced in zip(items, which, strict=True))
    return [item for item in found if item is not MISSING]


def unknown_from(unseen: Unseen, type_: Type) -> Unknown:
    """Makes the Unknown for a new piece's part whose default depends on an unknown part."""
    return Unknown(type_, unseen.unknown.origin, (unseen.unknown,))


def compare_sum(items: list[Value], part: int | None, bounds: tuple[int, int], sign: str, other: int) -> bool:
    """Compares a sum that has unknown terms with `other`. Raises Unseen unless their bounds decide it."""
    terms = [item if part is None or type(item) is Unknown else item[part] for item in items]
    seen = known(terms)
    low, high = (_SIGNS[sign](sum(seen) + bound * (len(terms) - len(seen)), other) for bound in bounds)
    if low != high:
        raise Unseen(next(unknowns_in(terms)))
    return bool(low)


def recall(value: Value) -> Value:
    """Gives a value that a rule reads from the table. Raises Unseen if it is forgotten."""
    if type(value) is Unknown and value.forgotten:
        raise Unseen(value)
    return value


# With this many tests unanswered, the rest seldom settle it, and nested ones take seconds.
_MOST_UNSEEN = 10


def settle(answer: bool, items: list[Value], test: Callable[[Value], Value]) -> bool:
    """Gives `answer` if any item's test does, even where the tests of others look at an unknown value."""
    unseen, misses = None, 0
    for item in items:
        try:
            if bool(test(item)) is answer:
                return answer
        except Unseen as error:
            unseen = unseen or error
            if (misses := misses + 1) == _MOST_UNSEEN:
                break
        except (RuleBug, TypeError, LookupError, ArithmeticError) as error:
            # The test that couldn't be made may be what keeps this one from running.
            raise unseen or error from None
    if unseen:
        raise unseen
    return not answer


def find_piece(pieces: list[Value], piece: Value) -> Value:
    """The first of `pieces` identical to `piece`, or `piece` itself if it is unknown or has no match."""
    if type(piece) is Unknown:
        return piece
    return next((other for other in pieces if identical(other, piece)), piece)


def find_pieces(pieces: list[Value], chosen: list[Value]) -> list[Value]:
    found = []
    for piece in chosen:
        found.append(find_piece(pieces, piece))
        pieces = [other for other in pieces if other is not found[-1]]
    return found


def still_there(items: list[Value], *stretches: tuple[int | None, OnTable | None]) -> Iterator[Value]:
    """Yields each item in turn, unless it has left the list that it came from.

    A stretch has its number of items, or None for the rest, and a function that gives its list as it now is.
    """
    if len(stretches) == 1 and (only := stretches[0][1]):
        # The usual case, which is worth 2% of a simulation.
        return _remaining(items, only, only())
    rest = iter(items)
    parts = [(list(islice(rest, size)), on_table) for size, on_table in stretches]
    return chain(*(_remaining(part, on_table, on_table()) if on_table else part for part, on_table in parts))


def _remaining(items: list[Value], on_table: OnTable, last: list[Value]) -> Iterator[Value]:
    seen, gone = last, set[int]()
    for at, item in enumerate(items):
        # A list on the table is replaced and never changed, so the same list has the same items.
        if (now := on_table()) is not seen:
            seen, start = now, len(now) - len(items) + at
            # Mostly, the new list still ends with all the items that are to come.
            if start < 0 or not all(map(operator.is_, now[start:], items[at:])):
                gone |= _departed(items, at, gone, last, now)
                last = now
        if at not in gone:
            yield item


def _departed(items: list[Value], at: int, gone: set[int], last: list[Value], now: list[Value]) -> set[int]:
    """The indexes of the items that went as `last` became `now`. Of equal ones the first goes."""
    lost = unmatched(last, now, _identity)
    counts, found = Counter(map(_identity, lost)), set()
    for index, key in enumerate(map(_identity, items)) if lost else ():
        if counts.get(key) and index not in gone:
            counts[key] -= 1
            found.add(index)
    if max(found, default=-1) >= at and not is_known(new := unmatched(now, last, _identity)):
        # What is left has become unknown, so it can't be told which items went.
        raise Unseen(next(unknowns_in([*lost, *new])))
    return found


def _identity(item: Value) -> object:
    """What tells an item from others: a piece is only itself, and a plain value is any equal one."""
    return (id(item),) if type(item) in (list, Unknown) else item


def copy_newcomers(items: Value, held: Value) -> Value:
    """Copies each piece of `items` that isn't in the old list `held`, so that no piece is in two places."""
    if type(items) is not list or type(held) is not list:
        return snapshot(items)
    staying = {id(item): item for item in held}
    return [staying.pop(id(item), None) if id(item) in staying else snapshot(item) for item in items]


def neighbour(seats: list[int], seat: int, is_next: bool) -> int:
    """The next or the previous player who is still in the game; with nobody left, the same one."""
    if not seats:
        return seat
    return seats[bisect_right(seats, seat) % len(seats) if is_next else bisect_left(seats, seat) - 1]


def on_side(seats: list[int], seat: int, side: str) -> int:
    """The player on the left or the right. Players sit clockwise, so the next is on the left."""
    if side not in ("left", "right"):
        raise RuleBug(_("a player has neighbours only to the left and to the right"))
    return neighbour(seats, seat, side == "left")


def message(template: str, *facts: tuple[str, Any, Value]) -> Message:
    """Makes a Message. A long list is cut to `LIST_TOLD` + 1 items; the extra one shows there are more."""
    kept = []
    for label, type_, value in facts:
        if type(value) is list or type(value) is dict:
            value = snapshot(value[: limits.LIST_TOLD + 1] if type_.is_list else value)
        kept.append(Fact(label, type_, value))
    return Message(template, tuple(kept))


_CALLED = (
    *(GameOver, Unknown, Unseen, out_of_steps, too_deep, pay_for_deep_size, pay_per_item, message),
    *(check_length, check_bounds, check_all_bounds, check_not_none),
    *(table_row, item_at, known, without_nones, number_range, copies, equal, without, compare_sum),
    *(is_known, unknown_from, snapshot, find_piece, find_pieces, still_there, copy_newcomers),
    *(recall, forgotten, settle, operator.call),
    *(neighbour, on_side, dict, len, max, min, sum),
)
NAMES: dict[str, Any] = {item.__name__: item for item in _CALLED}
NAMES |= {"MISSING": MISSING, "__builtins__": {}}
