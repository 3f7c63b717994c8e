"""The referee's reading of hidden cards, held to an oracle that tries every deal."""

from collections import Counter
from functools import reduce
from operator import and_

from every_deal import AT, Log, compare, write_boxes


def test_partly_written_logs_get_the_oracles_verdict_and_line(tmp_path):
    counts, disagreements = compare(range(250), tmp_path)
    for kind in ("legal", "impossible", "with a reshuffle", "with a swap", "with an expect", "with a fix"):
        assert counts[kind] >= 10, kind
    assert not disagreements, f"{len(disagreements)} logs disagree. The first:\n{disagreements[0]}"


def test_a_printed_hand_has_just_the_cards_that_every_deal_puts_in_it(tmp_path, check):
    write_boxes(tmp_path)
    hands = 0
    for log in (log for log in map(Log, range(60)) if log.answer[0] == "legal"):
        position = check(log.text).position
        for name in log.names if position["phase"] == "play" else ():
            certain = reduce(and_, (Counter(table[AT[name, "hand"]]) for table in log.tables))
            printed = Counter(position["players"][name]["hand"])
            del certain["?"], printed["unknown"]
            assert printed == certain, log.text
            hands += bool(certain)
    assert hands > 20
