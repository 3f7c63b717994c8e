"""The bundled rulesets in Traditional Chinese: complete, read back as written, and no change to a result."""

import json
import re
from functools import cache
from pathlib import Path
from random import Random

import polib
import pytest
from conftest import ROOT

import referee
from referee.errors import Unreadable
from referee.language.loader import FileLoader, bundled_rulesets, locate
from referee.language.model.values import identical, is_known
from referee.logs.notation.read import get_reader
from referee.logs.notation.write import Writer
from referee.logs.setting import load_machine, make_setting

TAG = "zh-TW"
PLAYERS = ["小八", "阿鬼", "Cy", "Di"]
HAN = re.compile("[\u4e00-\u9fff]")
TWINS = {
    "bad-bones": {"Ann": "小八", "Bo": "阿鬼"},
    "survival-begins": {"Ann": "阿鬼", "Bo": "美美", "Cy": "小八"},
}

rules_of = cache(referee.load_rules)
every_ruleset = pytest.mark.parametrize("name", bundled_rulesets())
both_games = pytest.mark.parametrize("name", TWINS)


def ruleset_of(name):
    return load_machine([name]).ruleset


def text_of(name):
    """A ruleset's text, with its telling."""
    path = bundled_rulesets()[name]
    return "".join(file.read_text("utf-8") for file in (path, FileLoader().telling(path)) if file)


def catalogue_of(name):
    return polib.pofile(bundled_rulesets()[name].with_suffix(f".{TAG}.po"))


def start(name, seed=0):
    fewest, most = ruleset_of(name).players
    return rules_of(name).start(PLAYERS[: min(most, max(fewest, 3))], seed=seed)


def readings(setting, text):
    return [(kind.name, repr(values)) for kind, values in get_reader(setting).move(text)]


def logs_of(name):
    folder = ROOT / "scenarios" / name
    return folder / "full-game.yaml", folder / f"full-game.{TAG}.yaml"


@every_ruleset
def test_no_translation_is_missing(name):
    ruleset = ruleset_of(name)
    # Rulebooks and explanations show these names too.
    names = [
        *ruleset.moves,
        *ruleset.kinds,
        *(column for kind in ruleset.kinds.values() if kind.name != "Cell" for column in kind.columns),
        *(field.name for piece in ruleset.pieces.values() for field in piece.fields),
        *re.findall(r"^ *(?:let|action) ([\w-]+)", text_of(name), re.M),
    ]
    wanted = {key for key in ruleset.texts if key[1]} | {("name", word) for word in names}
    assert sorted(wanted - set(ruleset.translations[TAG])) == []


@every_ruleset
def test_no_translation_is_left_over(name):
    ruleset = ruleset_of(name)
    keys = [(entry.msgctxt or "", entry.msgid) for entry in catalogue_of(name)]
    assert len(keys) == len(set(keys))
    # An explanation quotes a rule's values, so any name in the file may be shown.
    names = {
        *re.findall(r"[\w-]+", text_of(name)),
        *ruleset.moves,
        *ruleset.kinds,
    }
    used = set(ruleset.texts) | {("name", word) for word in names}
    # A piece's form with no word in it needs no translation, but is read in any that it has.
    used |= {("move", form) for piece in ruleset.pieces.values() for form in piece.forms}
    assert [key for key in keys if key not in used] == []


def test_each_catalogue_lies_beside_a_ruleset():
    found = {
        file.name.partition(".")[0]
        for folder in ("", "variants")
        for file in (ROOT / "rulesets" / folder).glob("*.po")
    }
    assert found == set(bundled_rulesets())


@every_ruleset
def test_a_catalogue_is_in_chinese_and_says_who_wrote_it(name):
    catalogue = catalogue_of(name)
    assert "model-written" in catalogue.header
    worded = [entry for entry in catalogue if re.sub(r"\{.*?\}", "", entry.msgid)]
    assert [entry.msgid for entry in worded if entry.msgstr == entry.msgid] == []
    assert sum(not HAN.search(entry.msgstr) for entry in worded) <= 1


@every_ruleset
def test_a_title_names_its_ruleset(name):
    (title,) = [entry.msgstr for entry in catalogue_of(name) if entry.msgctxt == "title"]
    assert locate(title, Path()) == bundled_rulesets()[name]


@every_ruleset
def test_no_two_keys_or_phases_share_a_translation(name):
    ruleset = ruleset_of(name)
    phases = [phase.name for phase in ruleset.phases]
    for names in (ruleset.game_fields, ruleset.player_fields, phases):
        assert len({ruleset.translations[TAG]["name", word] for word in names}) == len(names)


@every_ruleset
def test_titles_are_distinct_and_can_be_typed_after_a_flag(name):
    ruleset = ruleset_of(name)
    readings = {reading for ruling in ruleset.rulings.values() for reading in ruling.readings}
    named = {"rule": ruleset.rules, "ruling": ruleset.rulings, "reading": readings}
    keys = [(context, name) for context, names in named.items() for name in names]
    assert set(keys) <= set(ruleset.texts)
    titles = [ruleset.translations[TAG][key] for key in keys]
    assert len(set(titles)) == len(titles)
    assert [title for title in titles if not re.fullmatch(f"{HAN.pattern}+", title)] == []


def setting_of(name):
    return make_setting(load_machine([name]), start(name).players)


@cache
def listed_texts(name):
    """Each move listed or played in two random games, once."""
    moves = {}
    for seed in (1, 2):
        game, chance = start(name, seed), Random(seed)
        while not game.finished and len(game.moves) < 90:
            listed = game.legal_moves()
            for move in [*listed, game.play(chance.choice(listed))]:
                moves.setdefault(move.text, move)
    return list(moves)


def listed_moves(name):
    """Their texts, kinds and values. Never cached, as a ruleset that is loaded again has new kinds."""
    setting = setting_of(name)
    return [(text, *parse) for text in listed_texts(name) for parse in get_reader(setting).move(text)]


@every_ruleset
def test_each_listed_move_reads_back_from_chinese(name):
    moves = listed_moves(name)
    assert len(moves) >= 9
    setting = setting_of(name)
    for english, kind, given in moves:
        meant = readings(setting, english)
        text = Writer(setting, TAG).move(kind, given)
        assert HAN.search(text) or kind.notation == "{cell}"
        assert readings(setting, text) == meant, text
        (values,) = [values for other, values in get_reader(setting).move(text) if other is kind]
        assert identical(values, given) or not is_known(given), text
        cramped = re.sub(f" (?={HAN.pattern})|(?<={HAN.pattern}) ", "", text)
        assert readings(setting, cramped) == meant, cramped


@every_ruleset
def test_every_form_of_a_move_reads_as_that_move_and_no_other(name):
    class Forms(Writer):
        """Writes a move in the form that it is told to, and not the first."""

        form = ""

        def text(self, text, context=""):
            return self.form if context == "move" else super().text(text, context)

    by_kind, setting = {}, setting_of(name)
    for move in listed_moves(name):
        by_kind.setdefault(move[1].name, []).append(move)
    for moves in by_kind.values():
        for english, kind, values in Random(0).sample(moves, min(4, len(moves))):
            writer = Forms(setting, TAG)
            for writer.form in ruleset_of(name).translations[TAG]["move", kind.notation].split("|"):
                if "的 {extra}" in writer.form and "extra" not in english:
                    continue
                text = writer.move(kind, values)
                assert readings(setting, text) == readings(setting, english), text


TYPED = {
    "bad-bones": {
        "draws T3 L1 R1": [
            "抽 T3 L1 R1",
            "抽牌 紅-上 綠-左 粉紅-右",
            "抽取紅上、綠左、粉右",
            "draws 紅-上 green-left R1",
        ],
        "hero b2": ["英雄b2", "英雄 移動到 b2", "英雄到Ｂ２", "移動英雄到 b2", "英雄 to b2"],
        "places wall c2 rising": [
            "放置 城牆 c2 右上斜",
            "放牆c2 /",
            "places 城牆 c2 上斜",
            "放置 wall c2 rising",
        ],
        "places wall c2 falling": ["放置城牆c2右下斜", "放置 城牆 c2 \\"],
        "places dragon d1": ["放置 火龍 d1", "空降火龍d1"],
        "retrieves c2": ["取回 c2", "收回c2"],
        "repels T4 up": ["擊退 T4 上", "擊退藍上上", "擊退 藍-上 往上", "repels T4 向上"],
        "repels L1 up": ["擊退綠左上"],
        "sends T4 to 阿鬼": ["送出 T4 給 阿鬼", "把T4送給阿鬼", "送 T4 to 阿鬼", "sends T4 給 阿鬼"],
        "catapults a4 to Cy": ["投石車 a4 投向 Cy", "投擲a4給Cy", "投石車 a4 to Cy", "catapults a4 給 Cy"],
        "passes": ["跳過", "略過", "過"],
    },
    "survival-begins": {
        "lures Z8 to 阿鬼": [
            "引導 Z8 給 阿鬼",
            "引導殭屍Z8給阿鬼",
            "引導殭屍8給阿鬼",
            "引導 Z8 to 阿鬼",
            "lures Z8 給 阿鬼",
        ],
        "evacuates H6": ["疏散 H6", "疏散人類 H6", "疏散人類6"],
        "collects": ["收集", "收集口罩"],
        "plays H4": ["出牌 H4", "出H4"],
        "plays ?": ["出牌？"],
        "shows H4 Z2": ["開牌 H4 Z2", "亮牌 H4、Z2"],
        "adds": ["加牌"],
        "adds Z2": ["加牌 Z2", "加Z2"],
        "removes 阿鬼": ["減牌 阿鬼", "移除阿鬼", "移除阿鬼的牌"],
        "removes 阿鬼 extra": ["減牌 阿鬼 額外牌", "移除阿鬼的額外牌", "移除阿鬼加的牌", "移除 阿鬼 extra"],
        "picks +3": ["選擇 +3", "選 +3 牌堆"],
        "picks mixed": ["選擇混合牌堆"],
        "takes adder Z2 H4 +2": ["拿取 加牌者 Z2 H4 +2", "takes 加牌者 Z2 H4 +2", "角色 adder Z2 H4 +2"],
    },
}


@pytest.mark.parametrize(("name", "english"), [(name, move) for name in TYPED for move in TYPED[name]])
def test_what_players_type_is_read(name, english):
    setting = setting_of(name)
    for text in TYPED[name][english]:
        assert readings(setting, text) == readings(setting, english), text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bad-bones", "擊退 綠左"),
        ("bad-bones", "放置 城牆 c2"),
        ("bad-bones", "抽 綠-下"),
        ("survival-begins", "引導 Z8"),
        ("survival-begins", "加牌者"),
        ("survival-begins", "移除 阿鬼 的"),
    ],
)
def test_half_a_move_is_refused(name, text):
    with pytest.raises(Unreadable):
        readings(setting_of(name), text)


def test_each_tile_has_its_colour_and_side_and_is_written_by_its_slot():
    colours = {"pink": "粉紅", "yellow": "黃", "red": "紅", "blue": "藍", "green": "綠"}
    sides = {"T": "上", "L": "左", "R": "右"}
    setting, tiles = setting_of("bad-bones"), ruleset_of("bad-bones").kinds["Tile"]
    for tile in tiles.members:
        alias = f"{colours[tiles.values['symbol'][tile]]}-{sides[tile[0]]}"
        kind, values = get_reader(setting).move(f"抽 {alias}")[0]
        assert Writer(setting, TAG).move(kind, values) == f"抽取 {tile}"


def test_cards_are_written_as_they_are_printed():
    setting = setting_of("survival-begins")
    ((kind, values),) = get_reader(setting).move("開牌 人類4 殭屍2")
    assert Writer(setting, TAG).move(kind, values) == "開牌 H4 Z2"


def as_json(run, *words):
    return json.loads(run(*words, "--json").stdout)


@both_games
def test_a_chinese_log_ends_as_its_english_twin_does(run, name):
    english, chinese = (as_json(run, "check", log) for log in logs_of(name))
    assert (chinese["verdict"], chinese["finished"]) == ("legal", True)
    for key in ("game", "winners", "scores", "position"):
        renamed = re.sub(
            "Ann|Bo|Cy", lambda found: TWINS[name][found[0]], json.dumps(english[key], ensure_ascii=False)
        )
        assert chinese[key] == json.loads(renamed)


def test_a_position_may_be_written_in_chinese(check):
    log = """
        game: 骷髏來襲
        players: [小八, 阿鬼]
        position: {{round: 2, phase: {}, players: {{小八: {{{}}}}}}}
        moves: []
    """
    chinese = check(log.format("陷阱", "英雄: b3, 高塔: 2, 陷阱: [城牆 c2 右上斜 受損], 骷髏: [紅-上 c1 下]"))
    english = check(
        log.format("trap", "hero: b3, tower: 2, traps: [wall c2 rising damaged], skeletons: [T3 c1 down]")
    )
    assert chinese.verdict == "legal"
    assert chinese.position == english.position


def test_a_variant_with_no_catalogue_keeps_its_own_text(run, write):
    write(
        """
        game "Stay home" extends bad-bones
        replace rule hero-step "The hero stays on the tower."
          require cell is c3 else "{cell} is too far from home"
        """,
        "home.rules",
    )
    log = write(
        """
        game: home.rules
        players: [小八, 阿鬼]
        moves:
          - 小八: 抽 T1 R2 L2 R5
          - 阿鬼: 抽 L5 T2 R4 L1
          - 小八: 英雄 b2
        """
    )
    verdict = run("--lang", TAG, "check", log).output
    assert "The hero stays on the tower." in verdict
    assert "b2 is too far from home" in verdict
    book = run("--lang", TAG, "rules", log.with_name("home.rules")).output
    assert "Stay home" in book
    assert "陷阱不能放置在高塔上。" in book
    assert "英雄必須移動" not in book


def keys_of(data):
    if isinstance(data, dict):
        return {key: keys_of(value) for key, value in data.items()}
    return [keys_of(item) for item in data] if isinstance(data, list) else None


def values_at(data, wanted):
    items = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    return [found for key, item in items for found in ([item] if key == wanted else values_at(item, wanted))]


@both_games
@pytest.mark.parametrize(
    ("command", "fixed"), [("check", "position"), ("show", "position"), ("explain", "rule")]
)
def test_json_keys_rule_names_and_positions_are_the_same_in_chinese(run, name, command, fixed):
    log = logs_of(name)[1]
    english, chinese = (as_json(run, "--lang", tag, command, log) for tag in ("en", TAG))
    assert keys_of(chinese) == keys_of(english)
    assert values_at(chinese, fixed) == values_at(english, fixed) != []


def test_a_foul_is_told_in_chinese_under_the_same_rule(run, write):
    text = logs_of("survival-begins")[1].read_text("utf-8")
    log = write(text.replace("引導 Z8 給 阿鬼", "引導 H6 給 阿鬼"))
    english, chinese = (as_json(run, "--lang", tag, "check", log) for tag in ("en", TAG))
    assert chinese["verdict"] == english["verdict"] == "illegal"
    assert values_at(chinese, "rule")[0] == values_at(english, "rule")[0] == "lure"
    assert "H6 不是殭屍" in values_at(chinese, "message")[0]
    assert "H6 is not a zombie" in values_at(english, "message")[0]
