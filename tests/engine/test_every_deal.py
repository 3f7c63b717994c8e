"""The referee's reading of hidden cards, held to an oracle that tries every deal."""

from every_deal import compare


def test_partly_written_logs_get_the_oracles_verdict_and_line(tmp_path):
    counts, disagreements = compare(range(250), tmp_path)
    for kind in ("legal", "impossible", "with a reshuffle", "with a swap", "with an expect", "with a fix"):
        assert counts[kind] >= 10, kind
    assert not disagreements, f"{len(disagreements)} logs disagree. The first:\n{disagreements[0]}"
