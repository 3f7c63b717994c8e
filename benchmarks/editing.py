"""`referee lsp`, from a change to its diagnostics."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.client import Editor
from benchmarks.measure import ROOT, Bench, Row

_TARGET = 300
# A last line for the variant, which differs each time, and the severity of the one diagnostic that it gets.
_CHANGES = {
    "a change to a variant of Bad Bones that loads, and is linted": ("define idle-{} = tower", 2),
    "a change that leaves a mistake": ("define wrong = towr-{}", 1),
}


def editor(bench: Bench) -> Iterator[Row]:
    text = (ROOT / "rulesets/variants/tar-pit.rules").read_text(encoding="utf-8")
    client, uri = Editor(), (bench.folder / "variant.rules").as_uri()
    client.put(uri, text)
    client.diagnostics(uri)
    for work, (line, severity) in _CHANGES.items():
        times = []
        for number in range(bench.size(50, 2)):
            start = time.perf_counter()
            client.put(uri, text + line.format(number))
            found = client.diagnostics(uri)
            times.append(1000 * (time.perf_counter() - start))
            if [one["severity"] for one in found] != [severity]:
                raise SystemExit(f"{work} got {found}")
        figure = f"{median(times):.0f} ms at the median, and {max(times):.0f} at the slowest"
        yield Row(work, f"diagnostics within {_TARGET} ms", figure, max(times) <= _TARGET)
    client.stop()
