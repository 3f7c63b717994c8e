"""A list with named places. A flag for each place but the last says that it has been emptied."""

from referee.language.model.ruleset import Field
from referee.language.model.values import Value


def in_places(holder: list[Value], field: Field) -> list[Value]:
    """What lies in each place, or None; then any items beyond the last."""
    items = list(holder[field.index])
    for place, gap in enumerate(field.gaps):
        if holder[gap]:
            items.insert(place, None)
    return items + [None] * (len(field.places) - len(items))


def put(holder: list[Value], field: Field, place: int, value: Value) -> None:
    before = in_places(holder, field)
    items = [*before[:place], value, *before[place + 1 :]]
    holder[field.index] = [item for item in items if item is not None]
    for index, gap in enumerate(field.gaps):
        passed = holder[gap] or any(item is not None for item in (before[index], *items[index:]))
        holder[gap] = items[index] is None and passed


def close_up(holder: list[Value], field: Field, if_empty: bool = False) -> None:
    """After the list has been changed as a whole, its gaps stay only while there is room for them."""
    if field.gaps:
        items, room = holder[field.index], len(field.places) - sum(holder[gap] for gap in field.gaps)
        if type(items) is not list or len(items) > room or (if_empty and not items):
            for gap in field.gaps:
                holder[gap] = False
