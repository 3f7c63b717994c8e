"""A list with named places."""

from referee.language.model.ruleset import Field
from referee.language.model.values import Value


def close_up(holder: list[Value], field: Field, if_empty: bool = False) -> None:
    """Closes the gaps of a list that has been changed as a whole, unless there is still room for them."""
    if field.gaps:
        items, room = holder[field.index], len(field.places) - sum(holder[gap] for gap in field.gaps)
        if type(items) is not list or len(items) > room or (if_empty and not items):
            for gap in field.gaps:
                holder[gap] = False
