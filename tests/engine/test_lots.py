"""The lots, held to every arrangement of a few lists that items are taken from, moved between and shown."""

import random
from collections import Counter

import pytest

from referee.engine.lots import Lots, NoDeal
from referee.language.model.values import Unknown, is_known

VALUES = "abcd"


def moved(arrangements, source, target, value):
    """Each arrangement with the value, or with None any item, moved from one list to another or away."""
    found = set()
    for lists in arrangements:
        for item in set(lists[source]) if value is None else {value} & set(lists[source]):
            new = list(lists)
            new[source] = lists[source].replace(item, "", 1)
            if target is not None:
                new[target] = "".join(sorted(new[target] + item))
            found.add(tuple(new))
    return found


def settled(lots, lists):
    lots.settle(lists, lambda item: True)
    learnt, lots.learnt = lots.learnt, {}
    return [[learnt[id(item)][1] if id(item) in learnt else item for item in items] for items in lists]


def play(seed):
    """Gives how many values were ruled out."""
    chance, lots, refused = random.Random(seed), Lots(), 0
    lists = [chance.choices(VALUES, k=chance.randint(2, 4)) for _list in range(chance.randint(3, 4))]
    arrangements = {tuple("".join(sorted(items)) for items in lists)}
    for step in range(30):
        source, target = chance.sample(range(len(lists)), 2)
        if not lists[source]:
            continue
        value = chance.choice(VALUES) if step > 5 and chance.random() < 0.5 else None
        target = None if chance.random() < 0.1 else target
        item, trial = value or Unknown(), lots.copy()
        if value is None:
            item.among = lists[source]
        possible = moved(arrangements, source, target, value)
        try:
            rest = trial.take(lists[source], item, None, ordered=False)
        except NoDeal:
            assert not possible, f"seed {seed}, step {step}: a possible value was refused"
            refused += not is_known(lists[source])
            continue
        assert possible, f"seed {seed}, step {step}: an impossible value was accepted"
        lots, arrangements, lists[source] = trial, possible, rest
        if target is not None:
            lists[target] = [*lists[target], item]
        lists = settled(lots, lists)
        for index, items in enumerate(lists):
            stated = Counter(filter(is_known, items))
            could_hold = {one[index] for one in arrangements}
            assert all(not stated - Counter(one) for one in could_hold), f"seed {seed}: a false item"
    return refused


@pytest.mark.parametrize("first", [0, 200])
def test_a_value_is_accepted_exactly_if_some_arrangement_has_it(first):
    assert sum(map(play, range(first, first + 200))) > 100
