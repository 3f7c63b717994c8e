"""A stranger's ruleset is refused at each limit and reaches nothing; any ordinary file loads alike."""

import marshal
import time

import pytest
from conftest import ROOT

import referee
from referee import limits
from referee.language.compiler import compile_ruleset
from referee.language.loader import FileLoader

HEAD = 'game "Test"\nplayers 1\nphase play: in turn\n  must act\nmove act "acts"\n  rule acting "Acting."\n'


def each(form, count, between="\n"):
    return between.join(form.format(n=n, next=n + 1) for n in range(count))


def kind(name, count):
    return f"kind {name}\n" + each(f"  {name.lower()}x{{n}}", count) + "\n"


BIG = "define big = (1 to 10000)\n"
HEAVY = "piece Bag\n  size: Number\n  load: list of Number\n" + BIG
# What follows HEAD, and what the refusal says.
PAST_A_LIMIT = {
    "bytes": ("#" * limits.RULESET_BYTES, "larger than the limit"),
    "lines": (each("define d{n} = 1", limits.RULESET_LINES), "3,000 lines"),
    "line": ("define d = " + "1 + " * 600 + "1", "line is longer"),
    "continued line": ("define d = 1" + "\n  + 1" * 900, "line is longer"),
    "name": (f"define {'d' * 61} = 1", "name is longer"),
    "indents": ("\n".join(" " * (4 + n) + "if yes" for n in range(30)), "nested past"),
    "brackets": ("define d = " + "[" * 900 + "]" * 900, "nested too deeply"),
    "operators": ("define d = " + "not " * 400 + "yes", "nested too deeply"),
    "loops": ("define d = " + "some n in [1] where " * 25 + "yes", "nested too deeply"),
    "literal": ("define d = " + "9" * 1500, "number is past"),
    "product": ("    let n = 99999\n    let m = n * n", "outside the limits"),
    "doubling": ("    let n = 1\n" + "    let n = n - (0 - n)\n" * 99, "outside the limits"),
    "doubling in a list": ("    let l = [1]\n" + "    let l = n + n for each n in l\n" * 99, "outside the"),
    "range": ("define d = count((1 to 1000000000))", "list grew"),
    "copies": ("define d = 1000000000 of 1", "list grew"),
    "joining": ("    let l = [1]\n" + "    let l = l + l\n" * 50, "list grew"),
    "flattening": (BIG + "define d = big for each n in big", "list grew"),
    "grid": ("grid a to z, 1 to 27", "26 rows"),
    "players": ("players 1 to 21", "1 to 20"),
    "members": (kind("K", limits.MEMBERS + 1), "1,000 members"),
    "rows": (
        "table t: Number to Number\n" + "\n".join("  " + each("{n} 1", 200, ";") for _line in range(51)),
        "20,000 words",
    ),
    "values in texts": (each('    warn "' + "{{1}}" * 600 + '"', 20), "20,000 words"),
    "fields": ("the game has\n" + each("  f{n} = 0", 101), "100 parts"),
    "parameters": (f"define d({each('p{n}: Number', 101, ', ')}) = 1", "100 parts"),
    "lets": (each("    let v{n} = 1", 101), "limit of 100"),
    "slots": (f'move many "{each("[w{n}]", 21, " ")}"\n  rule r "R."', "20 values"),
    "forms": (
        '    ask player to pick\nmove pick "{a: 1 to 999} {b: 1 to 999}"\n  rule r "R."',
        "10,000 forms",
    ),
    "mistakes": (each("define d{n} = e{n}x", 60), "more than 50 mistakes"),
    "defines, top down": (each("define d{n} = d{next}", 400) + "\ndefine d400 = 1", "40 deep"),
    "defines, bottom up": ("define d0 = 1\n" + each("define d{next} = d{n}", 41), "40 deep"),
    "long defines": (each("define d{n} = " + "not " * 55 + "d{next}", 39) + "\ndefine d39 = yes", "40 deep"),
    "define circle": ("define a = b\ndefine b = a", "a → b → a"),
    "branching defines": (
        "    let n = d30(0)\ndefine d0(n: Number) = round - n\n"
        + each("define d{next}(n: Number) = d{n}(n) - d{n}(n + 1)", 30),
        "steps",
    ),
    "steps": ("    for each a in big\n      for each b in big\n        let c = 1\n" + BIG, "steps"),
    "action loop": (
        '    do a\naction a\n  rule ping "P."\n    do b\naction b\n  rule pong "P."\n    do a',
        "(in acting, ping, pong)",
    ),
    "branching actions": (
        '    do a(0)\naction a(n: Number)\n  rule r "R."\n    when n < 60\n    do a(n + 1)\n    do a(n + 1)',
        "steps",
    ),
    "asking": (
        "    for each a in big\n      ask player to act\n      ask player to act\n" + BIG,
        "1,000 moves",
    ),
    "warning": ('    for each a in big\n      warn "{big}"\n' + BIG, "steps"),
    "filling a map": (kind("K", 1000) + BIG + "the game has\n  m: K to list of Number = big", "steps"),
    "pieces with lists": (HEAVY + "the game has\n  bags: list of Bag = 10000 of Bag(1, big)", "steps"),
    "comparing pieces": (
        "    for each n in big\n      let same = Bag(1, big) is Bag(1, big + [])\n" + HEAVY,
        "steps",
    ),
    "searching pieces": ("    let found = Bag(1, big) in 10000 of Bag(1, big + [])\n" + HEAVY, "steps"),
    "scores": (BIG + 'scoring\n  rule s "S."\n    for each n in big\n      score "{n}": 1', "steps"),
}


def play(path):
    game = referee.load_rules(path).start(["Ann"])
    game.play("acts")
    return game.legal_moves(), game.scores


def test_rounds_with_nobody_to_move(write):
    idle = HEAD.replace("  must act", "  when round is 1\n  must act")
    with pytest.raises(referee.RulesetError, match="nobody to move"):
        play(write(idle, "test.rules"))


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(write, name):
    text, cause = PAST_A_LIMIT[name]
    with pytest.raises(referee.RulesetError) as error:
        play(write(HEAD + text, "test.rules"))
    assert cause in str(error.value)


VARIANT = 'game "V" extends othello\n'
# Each would take many seconds if some step took quadratic time, or went on past a limit.
SLOW_TO_REFUSE = {
    "accents": HEAD + "a" + "\u0301\u0316" * 49_000,
    "open brackets": HEAD + ("define d = " + "(" * 900 + "]" * 800 + "\n" + "  x\n" * 140) * 10,
    "similar names": HEAD + "\n".join(f"define {'a' * 54}{n} = {'ab' * 7}{'aaab' * 10}" for n in range(1000)),
    "too many words": VARIANT + each("define d{n} = [" + "1," * 480 + "1]", 190),
    "options": VARIANT + each('option o{n} = 1 "O."', 2500),
    "exceptions": HEAD
    + "  rule acting, continued\n" * 1400
    + each('rule e{n} "E."\n  rule acting doesn\'t apply', 700),
    "edges": HEAD + "grid a to z, 1 to 26\n" + each("landmark l{n} = top-edge[1]", 2500),
}


@pytest.mark.parametrize("name", SLOW_TO_REFUSE)
def test_a_large_ruleset_with_a_mistake_is_soon_refused(write, name):
    path, start = write(SLOW_TO_REFUSE[name] + "\ndefine wrong = nosuch", "test.rules"), time.process_time()
    with pytest.raises(referee.RulesetError):
        referee.load_rules(path)
    assert time.process_time() - start < 5


def test_a_define_that_is_used_twice_is_paid_for_once(write):
    defines = "define d0 = round\n" + each("define d{next} = d{n} + d{n}", 29)
    path = write(f'{HEAD}{defines}\nscoring\n  rule s "S."\n    score "all": d29', "test.rules")
    assert referee.load_rules(path).start(["Ann"]).scores == {"Ann": 2**29}


@pytest.mark.parametrize(
    "count, padding, last, cause",
    [(3, 0, '"v1.rules"', "v1.rules → v2.rules → v3.rules → v1.rules"), (12, 0, "othello", "10 deep")]
    + [(3, 70_000, "othello", "with all it extends")],
)
def test_extends(write, count, padding, last, cause):
    write(f'game "V" extends {last}', f"v{count}.rules")
    for n in reversed(range(count)):
        top = write(f'game "V" extends "v{n + 1}.rules"\n' + "#\n" * (padding // 2), f"v{n}.rules")
    with pytest.raises(referee.RulesetError, match=cause):
        referee.load_rules(top)


@pytest.mark.parametrize("base", ["private.txt", "link.rules", "folder.rules", "../private", "\\0.rules"])
def test_only_rulesets_are_read(write, base):
    private = write("my diary", "private.txt")
    private.with_name("link.rules").symlink_to(private)
    private.with_name("folder.rules").mkdir()
    with pytest.raises(referee.RulesetError, match="there is no") as error:
        referee.load_rules(write(f'game "V" extends "{base}"', "v.rules"))
    assert "diary" not in repr(error.value.faults)


def test_a_translation_that_links_elsewhere_is_not_read(write):
    path = write(HEAD, "test.rules")
    path.with_name("test.zh-TW.po").symlink_to(write("my diary", "private.txt"))
    assert list(compile_ruleset([path], FileLoader())[1]) == [path]


@pytest.mark.parametrize(
    "text",
    ["player.__class__", "players.append(player)", "__import__(1)", "len(players)", "S", "S.setting", "me"]
    + ["__builtins__", "player!r", "player:>99", "0.real", "exhausted(1)", "players[0]"],
)
def test_python_is_out_of_reach(write, text):
    for line in (f"let it = {text}", f'warn "{{{text}}}"'):
        with pytest.raises(referee.RulesetError) as error:
            referee.load_rules(write(f"{HEAD}    {line}", "test.rules"))
        assert [fault.place.line for fault in error.value.faults] == [7]


def test_names_and_texts_stay_data(write, check):
    odd = "''' + str(1) + '\\ %s \\n \\"
    state = "the game has\n  S = 1\n  __class__ = 2\n  lambda = 3\n  v1 = 4"
    write(f'{HEAD}    warn "{odd} {{[S, __class__, lambda, v1]}}"\n{state}', "test.rules")
    (warning,) = check("game: test.rules\nplayers: [Ann]\nmoves: [acts]").warnings
    assert warning.message.endswith(f"{odd} 1, 2, 3, 4")


@pytest.mark.parametrize(
    "entry, cause",
    [
        ('msgid "{player} won"\nmsgstr "{player.__class__}"', "keep the values"),
        ('msgctxt "word"\nmsgid "ruby"\nmsgstr "jade"', "both jade and ruby"),
        ('msgctxt "word"\nmsgid "ruby"\nmsgstr "、"', "couldn't hold"),
        ('msgctxt "move"\nmsgid "acts"\nmsgstr "[動"', "couldn't hold"),
        pytest.param(f'msgctxt "rule"\nmsgid "acting"\nmsgstr "{"a" * 2001}"', "couldn't hold", id="long"),
        ("not a catalogue", "can't be read"),
    ],
)
def test_a_bad_translation_is_refused(write, entry, cause):
    write(entry, "test.zh-TW.po")
    with pytest.raises(referee.RulesetError, match=cause):
        referee.load_rules(write(HEAD + "kind Gem: ruby, jade", "test.rules"))


def outside_quotes(text, change):
    return '"'.join(part if index % 2 else change(part) for index, part in enumerate(text.split('"')))


def curled(text, left, right):
    parts = text.split('"')
    return "".join(f"{left}{part}{right}" if index % 2 else part for index, part in enumerate(parts))


WIDE = {ord(mark): ord(mark) + 0xFEE0 for mark in "#()[],:;=+*/<>.0123456789"}
SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.rstrip().encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "curly quotes": lambda text: curled(text, "“", "”").encode(),
    "closing quotes": lambda text: curled(text, "”", "”").encode(),
    "corner quotes": lambda text: curled(text, "「", "」").encode(),
    "full width": lambda text: curled(
        outside_quotes(text, lambda part: part.translate(WIDE).replace("  ", "\u3000"))
        .replace("{", "｛")
        .replace(": Cell}", "： Cell｝"),
        *"＂＂",
    ).encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_an_ordinary_file_compiles_to_the_same_program(write, way):
    clean = ROOT / "rulesets/othello.rules"
    saved = write(SAVED_AS[way](clean.read_text(encoding="utf-8")), "othello.rules")
    one, other = (compile_ruleset([path], FileLoader())[0] for path in (clean, saved))
    assert marshal.loads(one.fast.code) == marshal.loads(other.fast.code)
    assert [rule.sentence for rule in one.rules.values()] == [rule.sentence for rule in other.rules.values()]


ASKS = (
    '    for each n in 1 to 900\n      ask player to idle\nmove idle "idles", implied\n  rule idle "Idle."\n'
)
WARNS = '    for each n in 1 to 80\n      warn "{big} {big} {big} {big}"\n' + BIG
LOOPS = "    for each n in big\n      for each m in 1 to 100\n        let sum-of = n + m\n" + BIG


@pytest.mark.parametrize("lines", [ASKS, WARNS, LOOPS], ids=["asks", "warnings", "loops"])
def test_a_whole_log_has_a_budget(write, check, monkeypatch, lines):
    monkeypatch.setattr("referee.replay.stepper.LOG_STEPS", limits.LOG_STEPS // 10)
    write(HEAD + lines, "test.rules")
    report = check("game: test.rules\nplayers: [Ann]\nmoves:\n" + "  - acts\n" * 500)
    assert "steps for a log of this length" in report.problem.message
    assert report.problem.line < 12


def test_a_long_list_in_a_message_is_cut_short(write, check):
    write(HEAD + '    warn "{big}"\n' + BIG, "test.rules")
    (warning,) = check("game: test.rules\nplayers: [Ann]\nmoves: [acts]").warnings
    assert warning.message.endswith(" 199, 200, and more")


def test_an_action_can_walk_the_largest_grid(write, run):
    flood = """\
    do flood(a1)
    end the game
grid a to z, 1 to 26
the game has
  seen: list of Cell
action flood(cell: Cell)
  rule flooding "It floods."
    add cell to seen
    for each way in Direction where cell + way is not none and cell + way not in seen
      do flood(cell + way)
"""
    write(HEAD + flood, "test.rules")
    log = write("game: test.rules\nplayers: [Ann]\nmoves: [acts]")
    assert len(referee.check(log).position["seen"]) == 676
    for words in (["explain"], ["explain", "--trace"], ["explain", "--json"]):
        assert run(*words, log).exit_code == 0
