"""Writes tests/releases/VERSION/: what this checkout promises to programs, logs and rulesets.

tests/releases/test_releases.py holds every later checkout to it, looking through the functions here.
Only the command line and `referee.__all__` are used, so that the internals are free to change.
freeze_app.py adds what the app stores, which needs Chromium and npm.
"""

import inspect
import json
import os
import re
import shlex
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, suppress
from itertools import count
from pathlib import Path
from typing import Any

import click
import openpyxl
import yaml
from click.testing import CliRunner, Result

import referee
from referee.cli import main as cli

ROOT = Path(__file__).resolve().parent.parent
Data = dict[str, Any]
WORD = r"\b[a-z][a-z-]{2,}"

# Each is a command line and the scenario on its standard input, if any. Between them they should reach
# every exit code, and every key of the JSON with something in it.
CALLS = [
    ("--version", ""),
    ("check --no-such-flag", ""),
    ("check --json missing.yaml", ""),
    ("check --json - missing.yaml", "tic-tac-toe/taken-cell"),
    ("check -", "tic-tac-toe/draw"),
    ("check --rules failing.rules -", "tic-tac-toe/draw"),
    ("check -", "tic-tac-toe/taken-cell"),
    ("check --json -", "bad-bones/tie-break-floors"),
    ("check --json -", "bad-bones/bag-supply"),
    ("check --json -", "bad-bones/draw-three-forgotten"),
    ("check --json -", "bad-bones/trap-not-on-skeleton"),
    ("check --json -", "bad-bones/ruling-dragon-split-together"),
    ("check --json -", "bad-bones/tower-raid-forgotten"),
    ("check --json -", "survival-begins/shown-as-played-never"),
    ("check --json -", "waiting"),
    ("check --json -", "bad-bones/gap-heroes-and-traps"),
    ("check --json --game bad-bones --players Ann,Bo --jobs 1 -", "chat"),
    ("check --json --suggest -", "tic-tac-toe/taken-cell"),
    (
        "check --json --option floors=Bo:2 --ruling all-fall=best-score --lang zh-TW -",
        "waiting",
    ),
    ("ask --json bad-bones", ""),
    ("ask --json bad-bones who knows", ""),
    ("ask --json bad-bones score 2 floors", ""),
    ("ask --json bad-bones score 2 floors, 2 houses, wall damaged", ""),
    ("ask --json bad-bones march skeleton b1 down, skeleton a2 right, dragon b2", ""),
    ("ask --json survival-begins who wins H5 Z5", ""),
    ("ask --json bad-bones can my knight just stand still", ""),
    ("ask --json bad-bones skeleton b2 right, then places wall b2 rising", ""),
    ("show --json -", "waiting"),
    ("show --json -", "tic-tac-toe/taken-cell"),
    ("show --json --round 2 --player Ann -", "tic-tac-toe/draw"),
    ("show --json missing.yaml", ""),
    ("explain --json -", "bad-bones/ruling-dragon-split-together"),
    ("explain --json -", "bad-bones/trap-not-on-skeleton"),
    ("explain --json --score -", "bad-bones/tie-break-floors"),
    ("explain --json --score -", "survival-begins/total-tie"),
    ("explain --json --try 'Bo: hero a1' -", "waiting"),
    ("explain --json missing.yaml", ""),
    ("dispute --json -", "bad-bones/ruling-dragon-split-together"),
    ("dispute --json -", "bad-bones/ruling-dragon-split-each"),
    ("dispute --json missing.yaml", ""),
    ("record new.yaml --game tic-tac-toe --players Ann,Bo", "typed"),
    ("record new.yaml --game tic-tac-toe --players Ann,Bo", "typed-foul"),
    ("report - -o page.html", "tic-tac-toe/taken-cell"),
    ("report missing.yaml -o page.html", ""),
    ("rules tic-tac-toe empty-cell --markdown", ""),
    ("rules no-such-game", ""),
    ("lint tic-tac-toe", ""),
    ("lint broken.rules", ""),
    ("diff failing.rules", ""),
    ("diff tic-tac-toe", ""),
    ("test --json game.yaml", "tic-tac-toe/draw"),
    ("test --json --strict game.yaml", "tic-tac-toe/taken-cell"),
    ("test --json game.yaml", "wrong-result"),
    ("simulate tic-tac-toe --games 4 --players lookahead,random --budget 5 --vs tic-tac-toe --json", ""),
    ("simulate survival-begins --games 1 --option target=2 --json", ""),
    ("simulate failing.rules --games 1 --json", ""),
    ("simulate tic-tac-toe --games 1 --csv", ""),
    ("standings --json --from 2026 game.yaml", "tic-tac-toe/draw"),
    ("standings --json game.yaml", "tic-tac-toe/draw"),
    ("standings game.yaml --csv", "tic-tac-toe/draw"),
    ("sheet tic-tac-toe --players Ann,Bo -o -", ""),
    ("schema tic-tac-toe", ""),
    ("schema no-such-game", ""),
    ("upgrade failing.rules", ""),
    ("upgrade missing.rules", ""),
]
INPUTS = {
    "waiting": "game: bad-bones\nplayers: [Ann, Bo]\nposition: {round: 1}\n"
    "moves: [Ann: hero b2; passes; draws T1 T2 T3]\n",
    "chat": "20:10 Ann draws T1 R2 L2 R5\n20:11 Bo who wants tea\n",
    "wrong-result": "game: tic-tac-toe\nplayers: [Ann, Bo]\nresult: {verdict: illegal}\n",
    "typed": "a1\nb2\n",
    "typed-foul": "a1\na1\n",
}
FILES = {
    "broken.rules": 'game "Broken" extends tic-tac-toe\ndrop rule no-such-rule\n',
    "failing.rules": 'game "Failing" extends tic-tac-toe\nadd to rule empty-cell\n'
    "  if 1 / (round - round) is 1\n    end the game\n",
}


def run(*words: str, given: str = "") -> Result:
    return CliRunner().invoke(cli, words, given, catch_exceptions=False)


# ---- Programs. Each fact is a line of text, and a later release may only add lines.


def commands() -> dict[str, click.Command]:
    context = click.Context(cli)
    return {"referee": cli} | {name: cli.get_command(context, name) for name in cli.list_commands(context)}


def command_facts(command: click.Command) -> Iterator[str]:
    context = click.Context(command, **cli.context_settings)
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    fewest = sum(argument.required for argument in arguments)
    most = 4 if any(argument.nargs < 0 for argument in arguments) else len(arguments)
    yield from (f"takes {number} arguments" for number in range(fewest, most + 1))
    for option in command.get_params(context):
        for flag in option.opts + option.secondary_opts if isinstance(option, click.Option) else ():
            yield flag if option.is_flag else f"{flag} VALUE"
            yield from (f"{flag} {choice}" for choice in getattr(option.type, "choices", ()))
            if option.multiple:
                yield f"{flag} repeats"
            if not option.required:
                yield f"{flag} is optional"


def shape(value: Any, path: str = "") -> Iterator[str]:
    """Every key by its path, and the type of what isn't null. The items of a list are pooled."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from shape(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}[]"
        for inner in value:
            yield from shape(inner, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def call(line: str, given: str, files: dict[str, str]) -> Data:
    """What a program sees of one command, run in a folder of its own."""
    words = shlex.split(line)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        result = run(*words, given=given)
    rows = result.stdout.splitlines()
    keys = {fact for row in rows for fact in shape(json.loads(row))} if "--json" in words else set()
    if words[0] == "schema" and rows:
        keys = {f".properties.{key}" for key in json.loads(result.stdout)["properties"]}
    columns = rows[0].split(",") if "--csv" in words and rows else []
    return {"exit": result.exit_code, "keys": keys, "columns": columns}


def calls() -> Iterator[Data]:
    for name, command in commands().items():
        for flag in {"--json", "--csv"} & {flag for param in command.params for flag in param.opts}:
            if not any(line.startswith(f"{name} ") and flag in line for line, _input in CALLS):
                raise click.ClickException(f"add a line for '{name} {flag}' to CALLS in tools/freeze.py")
    known: set[tuple[str, str]] = set()
    for line, name in CALLS:
        given = INPUTS.get(name) or (name and read(ROOT / "scenarios" / f"{name}.yaml"))
        files = {file: text for file, text in (FILES | {"game.yaml": given}).items() if file in line.split()}
        given = "" if "game.yaml" in files else given
        seen = call(line, given, files)
        # To keep the data small, a key below the top is frozen only in the first call that has it.
        keys = {key for key in seen["keys"] if (line.split()[0], key) not in known or is_top(key)}
        known |= {(line.split()[0], key) for key in keys}
        implied = {re.sub(r"(\[\]|: \w+)$", "", key) for key in keys if key.endswith("[]") or ": " in key}
        yield {"line": line, "input": given, "files": files} | seen | {"keys": sorted(keys - implied)}


def is_top(key: str) -> bool:
    return bool(re.fullmatch(r"\.\w+", key))


def signature_facts(name: str, function: Any) -> Iterator[str]:
    parameters = list(inspect.signature(function).parameters.values())
    for place, parameter in enumerate(parameters):
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name}({parameter.name}=)"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at {place}"
    # A new parameter without a default would break every call.
    needed = [one.name for one in parameters if one.default is one.empty and "*" not in str(one)]
    yield from (f"{name} needs at most {number}" for number in range(len(needed), len(parameters) + 1))
    yield from (f"{name} can do without {one.name}" for one in parameters if one.name not in needed)


def attribute_facts(path: str, value: Any) -> Iterator[str]:
    """The JSON's keys that can be read as attributes, like `report.problem.rule`."""
    if isinstance(value, list):
        for item in value:
            yield from attribute_facts(f"{path}[]", item)
    elif isinstance(value, dict):
        for key in value:
            if not hasattr(dict, key) and hasattr(value, key):
                yield f"{path}.{key}"
                yield from attribute_facts(f"{path}.{key}", value[key])


def samples() -> list[Any]:
    """An instance of each public class, as a program comes by it. Constructors aren't public."""
    rules = referee.load_rules("tic-tac-toe")
    game = rules.start(["Ann", "Bo"])
    found = [rules, game, game.play("a1"), referee.simulate("tic-tac-toe", games=2)]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("game.yaml").write_text("game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves: [a1, a1]\n")
        Path("broken.rules").write_text(FILES["broken.rules"])
        found.append(referee.check("game.yaml"))
        for act, text in (
            (game.play, "a1"),
            (referee.load_rules, "nothing"),
            (referee.load_rules, "broken.rules"),
        ):
            try:
                act(text)
            except referee.RefereeError as error:
                found.append(error)
    return found


def python_facts() -> Iterator[str]:
    public, instances = {name: getattr(referee, name) for name in referee.__all__}, samples()
    classes = {name: thing for name, thing in public.items() if inspect.isclass(thing)}
    for name, thing in public.items():
        yield name
        if name not in classes:
            yield from signature_facts(name, thing) if callable(thing) else ()
            continue
        bases = classes | {"Exception": Exception}
        yield from (
            f"{name} derives from {base}" for base in bases if base != name and issubclass(thing, bases[base])
        )
        # An error's subclasses have more attributes than it has, so the plainest instance speaks for it.
        own = [one for one in instances if isinstance(one, thing)]
        for sample in sorted(own, key=lambda one: len(dir(one)))[:1]:
            for member in dir(sample):
                if not member.startswith("_") and not hasattr(Exception, member):
                    value, path = getattr(sample, member), f"{name}.{member}"
                    if callable(value):
                        yield from signature_facts(path, value)
                    else:
                        yield from (path, *attribute_facts(path, value))


# ---- Logs and positions


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def checked(log: str | Path) -> Data:
    """The JSON of `check` on a file, or on a log's text as if it lay in the current folder."""
    file, text = (str(log), "") if isinstance(log, Path) else ("-", log)
    return json.loads(run("check", "--json", file, given=text).stdout)


def result(log: str | Path) -> Data:
    found = checked(log)
    found |= found["problem"] or {}
    return {key: found.get(key) for key in ("verdict", "line", "rule", "finished", "winners", "scores")}


def with_frozen(log: str, folder: str) -> str:
    """The log, with the copies in `folder` in place of the rulesets that it names."""

    def path(name: re.Match[str]) -> str:
        file = f"{folder}/{name[0].removesuffix('.rules')}.rules"
        return file if Path(file).exists() else name[0]

    return re.sub(r"(?m)(?<=^game:).*", lambda games: re.sub(r"[\w.-]+", path, games[0]), log)


def logs() -> Iterator[tuple[str, str]]:
    for path in sorted(ROOT.glob("examples/*.yaml")):
        yield f"examples/{path.stem}", with_frozen(read(path), "examples")
    for path in sorted(ROOT.glob("scenarios/*/*.yaml")):
        # Titles and comments are a third of the size. The whole games keep theirs.
        name, text = f"{path.parent.name}/{path.stem}", read(path)
        log = text if "full-game" in name else re.sub(r"(?m)^(title:| *#).*\n", "", text)
        yield name, with_frozen(log, "variants")
        if (old := with_frozen(log, "games")) != log and checked(old)["finished"]:
            yield f"games/{name}", old


def telling(rows: Iterable[Data]) -> Iterator[Data]:
    """To keep the tests quick: the logs that are the first to show some result, word or rule of a game."""
    seen: set[tuple[str, str]] = set()
    for row in rows:
        game, found = row["name"].rpartition("/")[0], row["result"]
        words = {f"{found['verdict']} {found['rule']}", *re.findall(WORD, row["log"].partition("result:")[0])}
        marks = {(game, word) for word in words}
        if marks - seen or "full-game" in row["name"] or re.search("variants/|examples/", row["log"]):
            seen |= marks
            yield row


def dump(data: Data) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000)


def single_moves(entries: list[Any]) -> Iterator[Any]:
    for entry in entries:
        key, value = next(iter(entry.items())) if isinstance(entry, dict) else (None, entry)
        if key in ("round", "expect", "fix", "note"):
            yield entry
        else:
            moves = filter(None, map(str.strip, value.split(";")))
            yield from ({key: move} if key else move for move in moves)


def cuts(text: str) -> Iterator[tuple[str, str, str]]:
    """After each move: who printed the position, its text, and a log of the rest that starts from it."""
    log = yaml.safe_load(text)
    moves = list(single_moves(log.get("moves") or []))
    head = {key: log[key] for key in ("game", "players", "options", "rulings") if key in log}
    start = {key: log[key] for key in ("position",) if key in log}
    for cut in range(1, len(moves) + 1):
        before = dump(head | start | {"moves": moves[:cut]})
        found = checked(before)
        if found["verdict"] != "legal":
            return
        # Lines that wait are no part of the position.
        if not found["unchecked"]:
            shown = run("show", "--yaml", "-", given=before).stdout
            for printer, position in (
                ("show", shown),
                ("check", f"position: {json.dumps(found['position'])}\n"),
            ):
                yield printer, position, dump(head) + position + dump({"moves": moves[cut:]})


def positions(sources: dict[str, Data]) -> Iterator[Data]:
    """Each printed position that has a key, a word or a phase not yet seen from its game and command."""
    seen: set[tuple[str, str, str]] = set()
    # Finished games come first, as their winners and scores say the most.
    for name, source in sorted(sources.items(), key=lambda pair: not pair[1]["result"]["finished"]):
        if name.startswith("games/") or "zh-TW" in name or source["result"]["verdict"] == "unreadable":
            continue
        for number, (printer, position, log) in enumerate(cuts(source["log"])):
            words = set(re.findall(WORD, position))
            stage = f"{yaml.safe_load(position)['position']['phase']} {'to-move' in words}"
            game = name.partition("/")[0]
            # A variant's position is of interest only for what the variant adds.
            is_game = (ROOT / "rulesets" / f"{game}.rules").exists()
            marks = {(game, printer, stage)} if is_game else set()
            marks |= {("", printer, word) for word in words}
            # The rest of a log doesn't fit every position: `check` runs on past moves that it writes.
            if marks - seen and (found := result(log)) | {"line": 0} == source["result"] | {"line": 0}:
                seen |= marks
                yield {"name": f"{name}/{printer}-{number // 2 + 1}", "log": log, "result": found}


# ---- Sheets

ROUNDS = [
    ("draws T1 R2 L2 R5", "draws L5 T2 R4 L1"),
    ("hero b2; draws T3 R3 L3", "hero d2; places wall a5 /; draws T3 L4 R1"),
]
TURNS = """Friday at the club
game,bad-bones
date,2026-05-01
round,player,hero,trap,draws,note
0,Mei,,,T1 R2 L2 R5,
0,Ming,,,L5 T2 R4 L1,late
1,Mei,b2,,T3 R3 L3,
1,Ming,d2,wall a5 /,T3 L4 R1,
"""


def fill_in(blank: str, *flags: str) -> None:
    """Has `referee sheet` write a blank sheet, and plays ROUNDS in its rows."""
    run("sheet", "bad-bones", "--players", "Mei,小明", "--rounds", "3", "-o", blank, *flags)
    if blank.endswith(".csv"):
        text = Path(blank).read_bytes().decode()
        for number, cells in enumerate(ROUNDS):
            text = text.replace(f"\n{number},,", f"\n{number},{','.join(cells)}")
        Path(blank).write_bytes(text.encode())
        return
    book = openpyxl.load_workbook(blank)
    for number, *cells in book.active.iter_rows(max_col=3):
        if str(number.value) in ("0", "1"):
            cells[0].value, cells[1].value = ROUNDS[int(number.value)]
    book.save(blank)


def sheets() -> Iterator[Data]:
    """Writes sheets of both layouts and every kind of file, and chats. Gives each one's result and table."""
    for name, game in (("friday.txt", "game: bad-bones"), ("friday.zh-TW.txt", "遊戲: 骷髏來襲")):
        first, *rest = read(ROOT / "examples" / name).splitlines(keepends=True)
        # The game is named in a message like the first.
        write(f"sheets/{name}", "".join([re.sub("(hero|英雄).*", game, first), first, *rest[:-1]]))
    write("sheets/turns.csv", TURNS)
    write("sheets/foul.tsv", TURNS.replace(",", "\t").replace("d2", "e1"))
    fill_in("sheets/players.csv", "--option", "floors=3", "--ruling", "dragon-split=together")
    fill_in("sheets/players.xlsx", "--rules", "tar-pit")
    fill_in("sheets/chinese.xlsx", "--lang", "zh-TW", "--option", "floors=Mei:2")
    for path in sorted(Path("sheets").iterdir()):
        yield {"name": path.as_posix(), "result": result(path), "position": checked(path)["position"]}


# ---- The names inside a ruleset


def blocks(text: str, opening: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each line that begins with `opening`, at any depth, and the lines that it owns."""
    for found in re.finditer(
        rf"(?m)^(?P<indent> *)(?:replace )?(?P<line>{opening}.*)\n(?P<body>((?P=indent) +.*\n)*)", text
    ):
        yield found, [line.removeprefix(found["indent"]) for line in found["body"].splitlines()]


def leaning(path: Path, numbers: Iterator[int]) -> Iterator[str]:
    """The lines of a variant that leans on every name in a bundled ruleset, and loads only if all are there.

    It restates each rule, which holds the rule to its place, and to the parameters and `let`s that it sees.
    """
    text = re.sub(r'(?m)^((?:[^"#\n]|"[^"\n]*")*?) *#.*', r"\1", read(path))
    text = re.sub(r"(?m)^ *(note .*)?\n", "", text)

    def use(value: str, parameters: str = "") -> str:
        return f"define uses-{next(numbers)}{parameters} = {value}"

    for found, body in blocks(text, r"rule (?P<name>[\w-]+)"):
        # A variant can't pick one of several continuations.
        if ", continued" not in found["line"] or text.count(found["line"]) == 1:
            yield from ("replace " + re.sub(r'".*"', '"As it was."', found["line"]), *body)
    for found, _body in blocks(text, r"(?P<what>define|action) (?P<name>[\w-]+)(?P<takes>\(.*?\))?"):
        takes = found["takes"] or ""
        used = found["name"] + re.sub(r":[^,)]*", "", takes)
        yield (
            use(used, takes)
            if found["what"] == "define"
            else f"action uses-{next(numbers)}{takes}\n  do {used}"
        )
    for what, name in re.findall(r"(?m)^ *(?:replace )?(move|phase) ([\w-]+)[:( ](?!is )", text):
        yield f'add to {what} {name}\n  note "Still here."'
    yield from leaning_on_data(text, use)


def leaning_on_data(text: str, use: Callable[..., str]) -> Iterator[str]:
    """The lines that use each kind, table, piece, part of the state, option and ruling."""

    def fields(body: list[str]) -> list[str]:
        return re.findall(r"(?m)^  ([\w-]+)(?::| =)", "\n".join(body))

    for found, body in blocks(text, r"(?:add to )?(?P<what>kind|table) (?P<name>[\w-]+)(?![\w-]|: list)"):
        name, rows = found["name"], [row.split() for line in body for row in line.split(";")]
        if body:
            # A variant's rows stop fitting if a column is added.
            yield from (f"add to {found['what']} {name}", body[0])
        if found["what"] == "kind":
            listed = re.search(rf"kind {name}: (.*)", found["line"])
            yield use(f"[{listed[1] if listed else ', '.join(row[0] for row in rows)}] + {name}")
            columns = re.findall(r"([\w-]+):", found["line"].partition(" with ")[2])
            yield from (use(f"first({name}).{column}") for column in columns)
    for found, body in blocks(text, r"(?:add to )?piece (?P<name>[\w-]+)"):
        yield from (use(f"it.{part}", f"(it: {found['name']})") for part in fields(body))
    for found, body in blocks(text, r"(?:the game|each player) has"):
        owner = "first(players)." if found["line"].startswith("each") else ""
        yield from (use(owner + name) for name in fields(body))
    yield from (use(f"option {name}") for name in re.findall(r"(?m)^option ([\w-]+)", text))
    for found, body in blocks(text, r'ruling (?P<name>[\w-]+) "'):
        yield from (use(f"ruling {found['name']} is {line.split()[0]}") for line in body)


def stacks() -> list[list[Path]]:
    """Each bundled game alone, and the variants in as few stacks as will load: compiling is the slow part."""
    found: list[list[Path]] = []
    for path in sorted(ROOT.glob("rulesets/variants/*.rules")):
        for stack in found:
            with suppress(referee.Unreadable):
                referee.load_rules([one.stem for one in (*stack, path)])
                stack.append(path)
                break
        else:
            found.append([path])
    return [[path] for path in sorted(ROOT.glob("rulesets/*.rules"))] + found


# ---- Writing the folder


def write(name: str, text: str) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8", newline="\n")


def write_rows(name: str, rows: Iterable[Data]) -> None:
    write(name, "".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows))


def freeze() -> None:
    """Fills the current folder."""
    for folder, patterns in {
        "games": ["rulesets/*.rules", "rulesets/*.telling"],
        "variants": ["rulesets/variants/*.*", "scenarios/*/*.rules"],
        "examples": ["examples/*.rules"],
    }.items():
        for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
            write(f"{folder}/{path.name}", read(path))
    for stack in stacks():
        numbers = count(1)
        lines = [f'game "Every name" extends {", ".join(path.stem for path in stack)}']
        lines += [line for path in stack for line in leaning(path, numbers)]
        write(f"names/in-{stack[0].name}", "\n".join(lines) + "\n")
    facts = ({"name": name, "facts": list(command_facts(one))} for name, one in commands().items())
    write_rows("commands.jsonl", facts)
    write_rows("calls.jsonl", calls())
    write("python.txt", "\n".join(sorted(set(python_facts()))) + "\n")
    sources = {name: {"name": name, "log": log, "result": result(log)} for name, log in logs()}
    write_rows("logs.jsonl", telling(sources.values()))
    write_rows("positions.jsonl", positions(sources))
    write_rows("sheets.jsonl", sheets())


@click.command(help=__doc__)
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def main(folder: Path | None) -> None:
    version = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["version"]
    folder = folder or ROOT / "tests" / "releases" / version
    if folder.exists():
        raise click.ClickException(f"{folder} exists, and a release is frozen only once")
    if Path(referee.__file__).resolve().parent.parent != ROOT:
        raise click.ClickException("the referee that Python finds isn't this checkout's; set PYTHONPATH=.")
    os.environ["LANGUAGE"] = "en"
    with tempfile.TemporaryDirectory() as scratch:
        with chdir(scratch):
            freeze()
        shutil.copytree(scratch, folder)
    click.echo(f"wrote {folder}")


if __name__ == "__main__":
    main()
