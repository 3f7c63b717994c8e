"""How well `ask` understands questions.tsv: model-written questions that nothing was tuned on."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Bench, Row
from referee.errors import RefereeError
from referee.explain.ask import own_lines
from referee.explain.reply import Reply, reply_to
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine

# How an answer says what the file gives as one word.
_SAID = {
    "tower": "loses a floor|last floor",
    "village": "loses a house|last house",
    "bag": "destroyed by the hero",
    "nobody": "^Nobody",
    "yes": "^Yes",
    "no": "^No[,:]",
}


def own_words(bench: Bench) -> Iterator[Row]:
    with Path(__file__).with_name("questions.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[:: bench.size(1, 7)]
    asked, found = Counter(row["kind"] for row in rows), Counter[str]()
    for row in rows:
        try:
            found.update(_marks(row, reply_to(load_machine([row["game"]]), row["question"], Overrides())))
        except RefereeError:
            continue
    for mark, kind, least in (
        ("the right rule first", "rule", 0.8),
        ("the right rule among three", "rule", 0.95),
        ("a table read and answered rightly", "table", 0.7),
        ("of those, exactly", "table", None),
        ("a wrong answer, shown as a guess", "table", None),
        ("said not to be covered", "none", None),
    ):
        share = found[mark] / asked[kind]
        figure = f"{found[mark]} of {asked[kind]}, {share:.0%}"
        yield Row(mark, figure, f"{least:.0%}" if least else "", share >= least if least else None)
    yield Row("a wrong exact answer", str(found["wrong"]), "0", not found["wrong"])


def _marks(row: dict[str, str], reply: Reply) -> Iterator[str]:
    if row["kind"] == "table" and (answer := reply.exact or reply.guess):
        word = row["answer"]
        said = _SAID.get(word) or (rf"\b{word} wins|with {word}" if word[0] in "HZ" else rf"\b{word}\b")
        if re.search(said, " ".join(own_lines(answer))):
            yield from ["a table read and answered rightly", *["of those, exactly"] * bool(reply.exact)]
        else:
            yield "wrong" if reply.exact else "a wrong answer, shown as a guess"
    elif reply.exact:
        yield "wrong"
    elif row["kind"] == "rule":
        fits = [match.rules[0] in row["rules"].split() for match in reply.matches]
        yield from ["the right rule first"] * any(fits[:1]) + ["the right rule among three"] * any(fits)
    elif row["kind"] == "none" and not reply.matches:
        yield "said not to be covered"
