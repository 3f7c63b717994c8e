"""`referee lsp`, from a change to its diagnostics, and from a request to its completions."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks import inputs
from benchmarks.client import Editor
from benchmarks.measure import SCALES, Bench, Row, peak_memory, scaled_row, seconds


def editor(bench: Bench) -> Iterator[Row]:
    variants = [inputs.variant(3 * scale, bench.seed) for scale in SCALES]
    logs = [inputs.rounds_of("bad-bones", bench.size(10, 1) * scale, 3, bench.seed) for scale in SCALES]
    # Each has a last line that differs at every change, and the severities of the diagnostics that it gets.
    for work, texts, suffix, line, severities, most in (
        ("a variant that loads", variants, "rules", "define idle-{} = tower", [2], 0.15),
        ("a variant with a mistake", variants, "rules", "define wrong = towr-{}", [1], 0.15),
        ("a log", logs, "yaml", "  - Ann: heor b{}", [1], None),
    ):
        client, changes, completions = Editor(), [], []
        for scale, text in enumerate(texts):
            uri = (bench.folder / f"{scale}.{suffix}").as_uri()
            place = {"textDocument": {"uri": uri}, "position": {"line": text.count("\n"), "character": 9}}
            times = [
                (
                    seconds(partial(_change, client, uri, text + line.format(number), severities)),
                    seconds(partial(client.ask, "textDocument/completion", **place)),
                )
                for number in range(bench.size(30, 2))
            ]
            changes.append(median(change for change, _completion in times))
            completions.append(median(completion for _change, completion in times))
        memory = peak_memory(client.process.pid)
        client.stop()
        yield scaled_row(f"Editor: diagnostics of {work}", changes, memory, most)
        if severities == [1]:
            yield scaled_row(f"Editor: completion in {work}", completions, None)


def _change(client: Editor, uri: str, text: str, severities: list[int]) -> None:
    client.put(uri, text)
    if [one["severity"] for one in client.diagnostics(uri)] != severities:
        raise SystemExit(f"{text[-40:]} got {client.notices[-1]}")
