"""A list with named places. A flag for each place but the last says that it is empty, with more after it."""

from referee.model.ruleset import Field
from referee.model.values import Value


def in_places(holder: list[Value], field: Field) -> list[Value]:
    """What lies in each place, or None; then any items beyond the last."""
    items = list(holder[field.index])
    for place, gap in enumerate(field.gaps):
        if holder[gap]:
            items.insert(place, None)
    return items + [None] * (len(field.places) - len(items))


def put(holder: list[Value], field: Field, place: int, value: Value) -> None:
    items = in_places(holder, field)
    items[place] = value
    holder[field.index] = [item for item in items if item is not None]
    for index, gap in enumerate(field.gaps):
        holder[gap] = items[index] is None and any(item is not None for item in items[index:])


def close_up(holder: list[Value], field: Field) -> None:
    """After the list has been changed as a whole, a gap stays only while there is room and need for it."""
    items = holder[field.index]
    if not field.gaps:
        return
    if type(items) is not list or not 0 < len(items) <= len(field.places) - sum(
        holder[gap] for gap in field.gaps
    ):
        for gap in field.gaps:
            holder[gap] = False
