"""Over the whole casebook, no answer holds code, and no Chinese one holds English."""

import re

import pytest
from conftest import CASES, ROOT

from referee.explain.dispute import compare_readings
from referee.i18n import use_language
from referee.language.loader import bundled_rulesets
from referee.logs.notation.vocabulary import translate
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.logs.setting import load_machine

FOLDERS = [*sorted(path for path in (ROOT / "scenarios").iterdir() if path.is_dir()), CASES / "disputes"]
CODE = re.compile(r"→|[{}<>\[\]_]| = |\w\(|[a-z]\.[a-z]|(?<![\w'])\?|\b(?:none|None|True|False)\b")
# Cells, tiles and cards; and flags.
TYPED = re.compile(r"(?<![A-Za-z])[A-Za-z][0-9]+|--[a-z]+")
# What a log has to have written in it, in quotes.
KEYS = re.compile(r"「(?:round: \d+|expect|fix|to-move|owes|players)」")


def answers(run, log, tag):
    """Without the log's own words: its name, its lines and its notes."""
    # `dispute` is slow. It gets the logs that are about a ruling, and in Chinese all that hang on one.
    disputed = log.parent.name == "disputes" or "ruling" in log.name + log.read_text("utf-8")
    disputed = disputed or (tag != "en" and compare_readings(resolve_log(read_log(log))).depends_on)
    for command in ("check", "explain", "dispute") if disputed else ("check", "explain"):
        for line in run(command, log, "--lang", tag).output.splitlines():
            if not re.match(r" *\d* \| |.*(has a note|有備註)", line):
                yield line.replace(str(log), "")


def logs(folder):
    return [
        log for log in sorted(folder.glob("*.yaml")) if "verdict: unreadable" not in log.read_text("utf-8")
    ]


def own_names(name):
    """Those that aren't plain words. A rule's or ruling's is for citing it, and may be shown."""
    ruleset = load_machine([name]).ruleset
    names = {text for context, text in ruleset.texts if context == "name"} - {
        *ruleset.rules,
        *ruleset.rulings,
    }
    return {name for name in names if re.search("-|[a-z][A-Z]", name)}


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_english_answers_hold_no_code(run, folder):
    names = re.compile(
        rf"(?<![\w-])({'|'.join(own_names('bad-bones') | own_names('survival-begins'))})(?![\w-])"
    )
    lines = [line for log in logs(folder) for line in answers(run, log, "en")]
    # Moves, and what an `expect` saw, are quoted as they are written, where ? stands for an unknown value.
    prose = [
        re.sub(r"'[^' ][^']*'(?!\w)|“.*?”|legal instead: .*|the table had .*", "", line) for line in lines
    ]
    assert len(prose) > 5
    assert [line for line in prose if CODE.search(line) or names.search(line)] == []


@pytest.mark.slow
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_chinese_answers_hold_no_english(run, folder):
    found = []
    for log in logs(folder):
        players = "|".join(map(re.escape, sorted(read_log(log).get("players"), key=len, reverse=True)))
        for line in answers(run, log, "zh-TW"):
            rest = re.sub(rf"(?<![A-Za-z])({players})(?![A-Za-z])", "", KEYS.sub("", TYPED.sub("", line)))
            # An `expect` that the player is told to write has braces of its own.
            rest = re.sub("「預期: .*」", lambda typed: re.sub("[{}]", "", typed[0]), rest)
            found += [line] if re.search("[A-Za-z]{2}|→| = |[{}]", rest) else []
    assert found == []


@pytest.mark.parametrize("name", bundled_rulesets())
def test_every_bundled_rule_speaks_for_itself_and_every_example_is_answered(run, name):
    ruleset = load_machine([name]).ruleset
    assert ruleset.tree.muted == []
    for question in ruleset.questions.values():
        for example in question.examples:
            with use_language("zh-TW"):
                chinese = translate(ruleset, example)
            english, translated = (run("ask", name, words, "--lang", "zh-TW") for words in (example, chinese))
            assert (english.exit_code, english.output) == (0, translated.output)
            assert not re.search("[A-Za-z]{2}", TYPED.sub("", english.output))
    told = "".join(
        run("explain", log).output for log in sorted((ROOT / "scenarios" / name).glob("*.yaml"))[:12]
    )
    assert told and " says: “" not in told
