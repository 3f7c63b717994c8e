"""Every example in the README and the docs is run, in order, in a scratch folder for its page.

```yaml file=NAME    is written to the folder; one with a `result:` is held to it (unless `unchecked`)
```csv file=NAME     is written to the folder, and so is ```text file=NAME
```rules file=NAME   is written to the folder, and must load (unless the fence ends in `broken`)
```console           each `$ referee ...` is run, and must print the lines under it; `...` skips any lines,
                     `> FILE` saves the output, and `$ echo $?` shows the last exit status
```python            is executed, with the names of the page's earlier blocks
"""

import json
import re
import shlex
import shutil
import textwrap
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest
import yaml
from conftest import ROOT

import referee

READMES = sorted(ROOT.glob("README*.md"))
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
FENCE = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2 *$", re.M | re.S)
each_page = pytest.mark.parametrize(
    "page", READMES + MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix()
)


class Block(NamedTuple):
    where: str
    language: str
    words: list[str]
    text: str


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCE.finditer(text):
        language, *words = found[3].split() or [""]
        line = text.count("\n", 0, found.start()) + 1
        yield Block(f"{page.name}:{line}", language, words, textwrap.dedent(found[4]))


def matches(shown, real):
    """Whether the lines shown are the real ones, where a line `...` stands for any number of lines."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + "\n"
        for line in shown.rstrip().splitlines()
    )
    return bool(re.fullmatch(pattern, "".join(line.rstrip() + "\n" for line in real.rstrip().splitlines())))


def run_console(block, run):
    before, *commands = re.split(r"^\$ ", block.text, flags=re.M)
    assert commands and not before.strip(), f"{block.where}: a console block begins with '$ referee'"
    status = None
    for command, _newline, shown in (text.replace("\\\n", " ").partition("\n") for text in commands):
        program, *words = shlex.split(command, comments=True)
        if [program, *words] == ["echo", "$?"]:
            real = str(status)
        else:
            assert program == "referee", f"{block.where}: only referee is run; use a sh fence for: {command}"
            saved = words[-1] if words[-2:-1] == [">"] else None
            result = run(*(words[:-2] if saved else words))
            status, real = result.exit_code, result.stderr if saved else result.output
            if saved:
                Path(saved).write_text(result.stdout, encoding="utf-8")
        if not matches(shown, real):
            yield f"{block.where}: $ {command}\n--- the page shows:\n{shown}--- it really prints:\n{real}"


def as_text(data):
    """Every scalar stays text, as in a log, where a player may be called No."""
    return yaml.load(re.sub(r"\bnull\b", "none", data), yaml.BaseLoader)


def hold_to_result(block, path):
    wanted = as_text(block.text)["result"]
    report = referee.check(path).as_dict()
    found = report | {key: (report["problem"] or {}).get(key) for key in ("line", "rule")}
    found = as_text(json.dumps({key: found[key] for key in wanted}, ensure_ascii=False))
    if found != wanted:
        yield f"{block.where}: the result says {wanted}, and it is {found}; problem: {report['problem']}"


def write_file(block, name):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(block.text, encoding="utf-8")
    if (
        block.language == "yaml"
        and re.search("^result:", block.text, re.M)
        and "unchecked" not in block.words
    ):
        yield from hold_to_result(block, path)
    if block.language == "rules":
        try:
            referee.load_rules(path)
            if "broken" in block.words:
                yield f"{block.where}: {name} is marked broken, and it loads"
        except referee.Unreadable as error:
            if "broken" not in block.words:
                yield f"{block.where}: {name} doesn't load:\n{error}"


def failures(page, run):
    names = {}
    for block in blocks(page):
        if files := [word.removeprefix("file=") for word in block.words if word.startswith("file=")]:
            yield from write_file(block, files[0])
        elif block.language == "console":
            yield from run_console(block, run)
        elif block.language == "python":
            exec(compile(block.text, block.where, "exec"), names)
        elif block.language in ("yaml", "rules"):
            yield f"{block.where}: give this block a file=NAME so that it is run, or use a text fence"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    for folder in ("scenarios", "rulesets", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "110")


@each_page
def test_examples(page, scratch, run):
    if found := list(failures(page, run)):
        pytest.fail("\n\n".join(found), pytrace=False)


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    """Each link or image as it is written, with the file and the anchor that it names."""
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", prose):
        if not re.match(r"\w+:", link):
            file, _mark, anchor = unquote(link).partition("#")
            yield link, (page.parent / file if file else page).resolve(), anchor


def dead_links(page):
    for link, target, anchor in relative_links(page):
        if not target.exists() or (anchor and (target.suffix != ".md" or anchor not in anchors(target))):
            yield link


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    assert list(dead_links(page)) == []


@pytest.mark.parametrize("readme", READMES, ids=lambda page: page.name)
def test_the_readme_lists_every_page(readme):
    linked = {target for _link, target, _anchor in relative_links(readme)}
    assert MANUAL and [page for page in MANUAL if page.resolve() not in linked] == []


LOG = "game: tic-tac-toe\nplayers: [X, O]\nmoves: [a1, a1]\n"


@pytest.mark.parametrize(
    "text, complaint",
    [
        (f"```yaml file=a.yaml\n{LOG}result: {{verdict: legal}}\n```\n", "and it is {'verdict': 'illegal'}"),
        (
            f"```yaml file=a.yaml\n{LOG}```\n```console\n$ referee check a.yaml\nlegal\n...\n```\n",
            "a1 is taken",
        ),
        ('```rules file=a.rules\ngame "A"\n```\n', "doesn't load"),
        (f"```yaml\n{LOG}```\n", "file=NAME"),
    ],
)
def test_a_wrong_example_is_caught(text, complaint, scratch, run, write):
    (failure,) = failures(write(text, "page.md"), run)
    assert complaint in failure


@pytest.mark.parametrize(
    "link, dead",
    [
        ("#a-page", False),
        ("../rules/tools.md#the-lint-command", False),
        ("../rules", False),
        ("#other", True),
        ("tools.md", True),
        ("../rules/tools.md#a-page", True),
        ("../rules/tools.md#a-comment", True),
        ("../rules#the-lint-command", True),
    ],
)
def test_a_dead_link_is_caught(link, dead, tmp_path, write):
    for folder in ("playing", "rules"):
        (tmp_path / folder).mkdir()
    write("## The `lint` command\n```sh\n# A comment\n```\n", "rules/tools.md")
    page = write(f'# A page\n[`a`]({link}) ![b]({link} "A title")\n', "playing/page.md")
    assert list(dead_links(page)) == ([link, link] if dead else [])
