"""The program in Traditional Chinese: a whole catalogue, chosen as documented, and no change to a result."""

import json
import re
import runpy
from string import Formatter

import polib
import pytest
from conftest import ROOT

from referee import i18n
from referee.i18n import LOCALES, _, ngettext, use_language

TAG = "zh-TW"
TOOL = runpy.run_path(str(ROOT / "tools" / "catalogue.py"))
CATALOGUE = polib.pofile(LOCALES / f"{TAG}.po")
FORMS = [form for entry in CATALOGUE.translated_entries() for form in TOOL["forms"](entry)]
HAN = re.compile("[\u4e00-\u9fff]")
# No rule's name or flag has these standing alone, and hardly an English sentence is without one.
ENGLISH = re.compile(
    r"(?<![\w./-])(?:the|an|is|are|of|in|by|to|and|or|for|not|no|line|round|phase|rule|owes)(?![\w:/-])",
    re.I,
)
SCENARIOS = ROOT / "scenarios"
BONES, TRAIN = (SCENARIOS / game / f"full-game.{TAG}.yaml" for game in ("bad-bones", "survival-begins"))
FOUL = "game: tic-tac-toe\nplayers: [小八, 阿鬼]\nmoves:\n  - 小八: b2\n  - 阿鬼: b2\n"

both_games = pytest.mark.parametrize("log", [BONES, TRAIN], ids=lambda log: log.parent.name)


def fields(text):
    """A text with no field is never formatted, and may have a brace by itself."""
    return {found[1:] for found in Formatter().parse(text) if found[1] is not None} if "{" in text else set()


def is_english(text):
    """A small word, such as "the", may have no translation at all."""
    return not HAN.search(text) and re.search("[a-z]", re.sub("{.*?}", "", text))


def assert_chinese(text, *phrases):
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert [line for line in text.replace(str(ROOT), "").splitlines() if ENGLISH.search(line)] == []


# ---- The catalogue


def test_no_translation_is_missing_or_obsolete():
    have = {(one.msgid, one.msgid_plural) if one.msgid_plural else one.msgid: one for one in CATALOGUE}
    assert set(TOOL["texts"]()) ^ set(have) == set(), "run tools/catalogue.py"
    assert [text for text, entry in have.items() if not entry.translated()] == []


def test_a_translation_has_the_fields_of_its_original():
    assert [text for text, chinese in FORMS if fields(text) != fields(chinese)] == []


def test_a_translation_keeps_the_flags_that_it_names():
    flags = re.compile(r"--[a-z][a-z-]*").findall
    assert [text for text, chinese in FORMS if set(flags(text)) != set(flags(chinese))] == []


def test_no_text_with_words_is_left_in_english():
    worded = [(text, chinese) for text, chinese in FORMS if re.search("[a-z]", re.sub(r"{.*?}", "", text))]
    assert [text for text, chinese in worded if is_english(chinese)] == []


def test_the_words_of_record_are_single_and_distinct(write, run):
    log = write("game: tic-tac-toe\nplayers: [Ann, Bo]\n")
    said = run("record", log, "--lang", TAG, input="help\n").output
    words = [line.split()[0] for line in said.splitlines()[-11:]]
    assert "復原" in words
    assert len(set(words)) == len(words)
    assert [word for word in words if not re.fullmatch(f"{HAN.pattern}+", word)] == []


def test_a_text_that_the_catalogue_lacks_stays_as_it_is():
    with use_language(TAG):
        assert (_("legal"), _("not in the catalogue")) == ("合法", "not in the catalogue")
        assert _("") == ""


@pytest.fixture
def catalogue(tmp_path, write, monkeypatch):
    """Writes the Chinese catalogue of a package in `tmp_path`, and has it read as a new process would."""
    (tmp_path / "locales").mkdir()
    monkeypatch.setattr(i18n, "LOCALES", tmp_path / "locales")

    def catalogue(entries):
        i18n._catalogue.cache_clear()
        header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
        texts = (f'msgid "{text}"\nmsgstr "{chinese}"\n' for text, chinese in entries.items())
        return write(header + "\n".join(texts), f"locales/{TAG}.po")

    yield catalogue
    i18n._catalogue.cache_clear()


def test_a_catalogue_is_compiled_again_only_when_it_is_edited(catalogue, monkeypatch):
    with use_language(TAG):
        catalogue({"word": "字"})
        assert _("word") == "字"
        catalogue({"word": "詞"})
        assert _("word") == "詞"
        catalogue({"word": "詞"})
        monkeypatch.delattr(polib, "pofile")
        assert _("word") == "詞"


@pytest.mark.parametrize("harm", ["damaged", "unwritable", "no home"])
def test_a_catalogue_needs_no_working_cache(catalogue, write, monkeypatch, harm):
    entry = {"damaged": write("junk", "entry"), "unwritable": write("", "file") / "entry", "no home": None}
    monkeypatch.setattr("referee.resources.cache_path", lambda key: entry[harm])
    catalogue({"word": "字"})
    with use_language(TAG):
        assert _("word") == "字"


def test_two_texts_keep_their_translations_as_one_plural(catalogue, tmp_path, write):
    path = catalogue({"a {thing}": "一個{thing}", "{count} {thing}s": "{count} 個{thing}"})
    write('ngettext("a {thing}", "{count} {thing}s", count)\n_("a {thing}")\n', "code.py")
    assert TOOL["main"](tmp_path) == 0
    assert [entry.msgid_plural for entry in polib.pofile(path)] == ["{count} {thing}s"]

    def said(thing):
        forms = {count: ngettext("a {thing}", "{count} {thing}s", count) for count in (0, 1, 2)}
        return [form.format(count=count, thing=thing) for count, form in forms.items()]

    assert said("card") == ["0 cards", "a card", "2 cards"]
    with use_language(TAG):
        assert said("棋子") == ["0 個棋子", "一個棋子", "2 個棋子"]
        assert said("T1")[1] == _("a {thing}").format(thing="T1") == "一個 T1"
        assert [ngettext("one", "many", count) for count in (1, 2)] == ["one", "many"]


def test_the_tool_adds_drops_and_keeps(tmp_path, write, capsys):
    (tmp_path / "locales").mkdir()
    write("""_("kept")\nN_("new " "one")\nf"{_('inside')}"\nprint("not for people")\n""", "code.py")
    path = write('msgid "kept"\nmsgstr "留"\n\nmsgid "gone"\nmsgstr "去"\n', "locales/zh-TW.po")
    assert TOOL["main"](tmp_path) == 1
    assert "code.py: 'new one'" in capsys.readouterr().out
    catalogue = polib.pofile(path)
    assert {entry.msgid: entry.msgstr for entry in catalogue} == {"kept": "留", "new one": "", "inside": ""}
    assert catalogue[0].occurrences == [(f"{tmp_path.name}/code.py", "")]
    assert "model-written" in catalogue.header

    write('_("kept")\n', "code.py")
    assert TOOL["main"](tmp_path) == 0
    written = path.read_bytes()
    write('\n\n_("kept")\n', "code.py")
    TOOL["main"](tmp_path)
    assert path.read_bytes() == written


def test_the_tool_finds_a_commands_help(tmp_path, write):
    code = """
        @click.command()
        @click.argument("log")
        @click.option("--to", metavar="N|PLACE", help="Go " "there.")
        def command(log, to):
            '''Do a
            thing.

            \\b
            Example:
              referee do
            '''

        def helper():
            "Not for people."
        """
    write(code, "code.py")
    assert set(TOOL["texts"](tmp_path)) == {"Do a thing.", "Example:", "LOG", "PLACE", "Go there."}


def test_no_catalogue_writes_a_term_that_players_dont_use():
    old = re.compile("行軍|骷髏現身|(?<!印)出局|耗損|格位|致勝數字|持殭屍牌者|程序")
    games = [entry.msgstr for path in (ROOT / "rulesets").rglob("*.po") for entry in polib.pofile(path)]
    texts = [*(chinese for _text, chinese in FORMS), *games]
    assert [text for text in texts if old.search(text.partition("|")[0])] == []


# ---- Choosing the language


@pytest.mark.parametrize(
    ("settings", "words", "verdict"),
    [
        ({}, "--lang zh-TW check", "不合法"),
        ({}, "check --lang zh-TW", "不合法"),
        ({}, "check --lang zh-tw", "不合法"),
        ({}, "--lang zh-TW check --lang en", "illegal"),
        ({"LANG": "zh_TW.UTF-8"}, "check", "不合法"),
        ({"LC_ALL": "zh_TW"}, "check", "不合法"),
        ({"LC_MESSAGES": "zh_TW.Big5"}, "check", "不合法"),
        ({"LANGUAGE": "zh_TW:en", "LANG": "en_US.UTF-8"}, "check", "不合法"),
        ({"LANG": "zh_CN.UTF-8"}, "check", "illegal"),
        ({"LANG": "C"}, "check", "illegal"),
        ({"LC_ALL": "C", "LANG": "zh_TW.UTF-8"}, "check", "illegal"),
        ({"LANG": "zh_TW.UTF-8"}, "check --lang en", "illegal"),
        ({"LANG": "zh_TW.UTF-8"}, "--lang en check", "illegal"),
    ],
)
def test_the_flag_or_else_the_locale_chooses(run, write, monkeypatch, settings, words, verdict):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    result = run(*words.split(), write(FOUL))
    assert result.exit_code == 1
    assert f"game.yaml:5: {verdict}" in result.stdout
    assert _("legal") == "legal", "the language outlived its command"


# ---- The commands


@both_games
@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("check", "獲勝"),
        ("show --round 2", "的合法行動"),
        ("explain --round 2", "第 2 回合"),
        ("explain --score", "（規則書明載）"),
        ("dispute", "結果"),
    ],
)
def test_a_log_is_answered_in_chinese(run, log, words, phrase):
    result = run(*words.split(), log, "--lang", TAG)
    assert result.exit_code == 0
    assert_chinese(result.stdout, phrase)


@pytest.mark.parametrize(
    ("words", "phrases"),
    [
        ("rules", ["骷髏來襲的變體", "2 到 6 人"]),
        ("rules bad-bones", ["配件與表格", "新的骷髏入侵", "粉紅-上", "開頭也可以寫：收回、"]),
        ("rules survival-begins", ["遊戲人數：3 到 6 人。", "輪流出牌"]),
        ("diff tar-pit", ["和「骷髏來襲」的不同之處", "新增規則："]),
        ("diff swapper", ["每人可以「換牌"]),
        ("lint tic-tac-toe", ["沒有錯誤"]),
        ("simulate tic-tac-toe --games 5 --seed 1 --jobs 1", ["5 局，亂數種子 1", "誰獲勝"]),
    ],
)
def test_a_ruleset_is_described_in_chinese(run, words, phrases):
    result = run("--lang", TAG, *words.split())
    assert result.exit_code == 0
    assert_chinese(result.stdout, *phrases)


def test_a_chinese_rulebook_leaves_out_the_names_of_shapes(run):
    assert ["triangle" in run("rules", "bad-bones", "--lang", tag).stdout for tag in ("en", TAG)] == [
        True,
        False,
    ]


def test_a_foul_is_explained_in_chinese(run, write):
    result = run("check", write(FOUL), "--lang", TAG)
    assert_chinese(result.stdout, "不能「b2」", "規則「", "原因：", "可以改成：")


def test_what_cant_be_read_is_refused_in_chinese(run, write):
    result = run("show", write(FOUL.replace("tic-tac-toe", "tic-tac-to")), "--lang", TAG)
    assert result.exit_code == 2
    assert "沒有叫做「tic-tac-to」的遊戲；你是指「tic-tac-toe」嗎？" in result.output


def test_scenarios_are_tested_in_chinese(run, write):
    result = run("test", write(FOUL + "result: {verdict: legal}\n"), "--lang", TAG)
    assert result.exit_code == 1
    assert_chinese(result.stdout, "預期是 legal，實際是 illegal", "0 個通過，1 個失敗")


def test_a_game_is_recorded_in_chinese(run, check, tmp_path):
    log = tmp_path / "new.yaml"
    typed = "說明\n小八: b2\n阿鬼: b2\n阿鬼: a1\n復原\n備註 好棋\n桌面\n為什麼\n離開\n阿鬼: c3\n"
    result = run("record", log, "--game", "井字遊戲", "--players", "小八,阿鬼", "--lang", TAG, input=typed)
    assert_chinese(
        result.stdout, "玩家有", "小八、阿鬼", "復原 [行號]", "這一行沒有寫入。", "已收回：阿鬼: a1"
    )
    text = log.read_text("utf-8")
    assert ("小八: b2" in text, "note: 好棋" in text, "阿鬼:" in text) == (True, True, False)
    assert check(text).verdict == "legal"


@both_games
def test_the_page_is_in_chinese(run, tmp_path, log):
    page = tmp_path / "game.html"
    assert run("report", log, "-o", page, "--lang", TAG).exit_code == 0
    html = page.read_text("utf-8")
    assert '<html lang="zh-TW">' in html
    shown = re.sub(r"<(script|style)\b.*?</\1>|<[^>]*>", "\n", html, flags=re.S)
    assert_chinese(shown, "最終分數", "下一步", "各回合結束時的分數", "規則書明載")


# ---- JSON


# The keys of texts for people.
PROSE = {
    "caveats",
    "text",
    "changes",
    "gave",
    "headline",
    "label",
    "message",
    "move",
    "moves",
    "saw",
    "sentence",
    "subject",
}


def differences(english, chinese, key=None):
    """The keys under which texts differ. Any other difference fails."""
    if isinstance(english, dict):
        assert list(english) == list(chinese)
        return {found for name in english for found in differences(english[name], chinese[name], name)}
    if isinstance(english, list):
        return {found for pair in zip(english, chinese, strict=True) for found in differences(*pair, key)}
    assert english == chinese or isinstance(english, str)
    return set() if english == chinese else {key}


def in_both_languages(run, *words):
    return [json.loads(run(*words, "--json", "--lang", tag).stdout) for tag in ("en", TAG)]


@both_games
@pytest.mark.parametrize(
    "words", ["check", "show --round 3", "explain --round 2", "explain --score", "dispute"]
)
def test_json_differs_only_in_its_prose(run, log, words):
    english, chinese = in_both_languages(run, *words.split(), log)
    assert differences(english, chinese) <= PROSE


def test_a_simulation_has_the_same_json(run):
    english, chinese = in_both_languages(
        run, "simulate", "tic-tac-toe", "--games", 5, "--seed", 1, "--jobs", 1
    )
    assert differences(english, chinese) <= PROSE


def test_a_foul_has_the_same_verdict_line_and_rule(run, write):
    english, chinese = in_both_languages(run, "check", write(FOUL))
    assert {"message"} <= differences(english, chinese) <= PROSE
    assert chinese["verdict"] == "illegal"


@both_games
def test_a_position_is_written_the_same(run, log):
    english, chinese = (run("show", log, "--round", 3, "--yaml", "--lang", tag).stdout for tag in ("en", TAG))
    assert "position:" in english
    assert english == chinese
