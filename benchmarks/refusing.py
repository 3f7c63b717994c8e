"""How soon the command refuses input that is past a limit, or is huge and can't be read."""

import io
import zipfile
from collections.abc import Iterator

from benchmarks.measure import REFEREE, Bench, Row, duration, weighed
from referee import limits

_LOG = "game: bad-bones\nplayers: [Ann, Bo]\nmoves:\n"
_SHEET = "game,bad-bones\nround,Ann,Bo\n"
_VARIANT = 'game "Large" extends bad-bones\n'


def _workbook() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * (limits.WORKBOOK_BYTES + 1))
    return packed.getvalue()


def _inputs() -> dict[str, tuple[str, str | bytes]]:
    """Each file's name, the command that reads it, and its contents."""
    move, moves = "  - Ann: hero b2\n", limits.MOVES
    return {
        "bytes.yaml": ("check", _LOG + "#" * limits.FILE_BYTES),
        "moves.yaml": ("check", _LOG + "  - Ann: hero b2; passes\n" * (moves // 2 + 1)),
        "values.yaml": ("check", _LOG + move * (limits.YAML_VALUES // 3 + 1)),
        "nonsense.yaml": ("check", _LOG + "".join(f"  - Ann: heor b{at}\n" for at in range(moves // 2))),
        "broken.yaml": ("check", _LOG + move * (moves // 2) + "  - Ann: [hero\n" * 50),
        "entries.yaml": ("report -o page.html", _LOG + move * (moves - 10)),
        "cells.csv": ("check", _SHEET + "1,hero b2,hero b2\n" * (limits.SHEET_CELLS // 3 + 1)),
        "moves.csv": ("check", _SHEET + "1,hero b2; passes,hero b2; passes\n" * (moves // 4 + 1)),
        "lines.txt": ("check --game bad-bones", "Ann: hero b2\n" * (limits.CHAT_LINES + 1)),
        "moves.txt": (
            "check --game bad-bones",
            "Ann: hero b2; passes\nBo: hero b2; passes\n" * (moves // 4 + 1),
        ),
        "unpacked.xlsx": ("check", _workbook()),
        "lines.rules": (
            "lint",
            _VARIANT + "".join(f"define n{at} = 1\n" for at in range(limits.RULESET_LINES)),
        ),
        "words.rules": ("lint", _VARIANT + "".join(f"define n{at} = {'1+' * 90}1\n" for at in range(200))),
        "mistakes.rules": ("lint", _VARIANT + "".join(f"define n{at} = towr{at}\n" for at in range(2_000))),
        "syntax.rules": ("lint", _VARIANT + "".join(f"defin n{at} = = 1\n" for at in range(2_000))),
    }


def refusals(bench: Bench) -> Iterator[Row]:
    found = {}
    for name, (command, contents) in list(_inputs().items())[: bench.size(99, 1)]:
        (bench.folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        runs = (weighed([*REFEREE, *command.split(), name], bench.folder, (2,)) for _turn in range(2))
        found[name] = min(runs)
    slowest = sorted(found, key=found.__getitem__, reverse=True)
    figure = ", ".join(f"{duration(found[name][0])} (`{name}`)" for name in slowest[:3])
    memory = max(peak for _taken, peak in found.values())
    work = f"Refusing {len(found)} files past a limit: the slowest"
    yield Row(work, f"{figure}; {memory / 1e6:.0f} MB", "2 s", found[slowest[0]][0] <= 2)
