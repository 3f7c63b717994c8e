"""Seeded random taps on every screen, from several phones at once. No tap may lead nowhere or do nothing."""

import re
from random import Random

import pytest
from hypothesis import settings
from samples import BONES, TRAIN
from tapping import AtController, opened, random_game

import referee
from referee.app.controller import SCREENS, Controller
from referee.app.screens.real_table import RealTable
from referee.logs.entries import Round, WrittenMove
from referee.logs.position import sorted_position

WALKS = range(settings().max_examples // 5)
GAME_SCREENS = ("play", "moves", "change", "add", "table", "slips", "seat")
NOT_THE_APPS_WORDS = re.compile(r"\blines? \d|'next'|\bwrite '|'(round|fix|expect)\b")
CLAIMS = re.compile(
    r"Written:|Added:|Taken (out|back):|Made again:|is mended|(goes on from|ends on) the real table"
)


def part_of_a_game(name, random):
    names = ["Ann", "Bo", "Cy"]
    moves = random_game(name, names, random.randrange(1000))[1]
    return names, moves[: random.randrange(len(moves) + 1)]


def begin(controller, start, random):
    if "\n" in start:
        return opened(controller, start)
    names, moves = part_of_a_game(start, random)
    player = AtController(Controller(controller.folder.root)).start(start, names)
    session = controller.folder.open(player.mark["file"])
    for name, move in moves:
        session.play_move(names.index(name), move)
    return AtController(controller, mark=player.mark)


def notice(player):
    found = re.search(r"data-notice>(.*?)</div>", player.html, re.S)
    return found[1] if found else ""


def has_problem(player):
    return player.mark["screen"] == "play" and 'class="remark" data-prompt' in player.html


def choose(player, random):
    """A random kind of tap, and one of that kind. Making and mending moves is likelier than leaving."""
    kinds = {}
    for tap in player.taps:
        kinds.setdefault(tap if re.fullmatch(r"go \w+", tap) else tap.partition(" ")[0], []).append(tap)
    weights = {"pick": 8, "go": 8, "go moves": 2, "done": 3, "fix": 3, "resume": 12, "go home": 0.2}
    [kind] = random.choices([*kinds], [weights.get(kind, 1) for kind in kinds])
    allowed = [tap for tap in kinds[kind] if "forbidden" not in player.taps[tap].get("class", "")]
    return random.choice(allowed if allowed and random.random() < 0.9 else kinds[kind])


def tap_and_check(player, tap):
    controller, file, was_problem = player.controller, player.mark["file"], has_problem(player)
    before = controller.digest(file)
    was_current = before == player.mark["seen"]
    said, screen = notice(player.tap(tap)), player.mark["screen"]
    assert any(one.startswith("go ") or one in ("leave", "edit", "back", "form") for one in player.taps)
    if was_current:
        assert "tapped here any more" not in said and "wasn&#39;t taken" not in said
    if was_current and was_problem and tap.startswith(("go add", "go change")):
        assert screen in ("add", "change") and player.find("pick ")
    if screen not in GAME_SCREENS or player.mark["table"]:
        return
    assert not NOT_THE_APPS_WORDS.search(player.text)
    if CLAIMS.search(said):
        assert controller.digest(file) != before
    assert not ("goes on from" in said and "Game over" in player.text)
    if screen == "play" and not has_problem(player):
        ways_on = ("pick ", "sit ", "hold uncovered", "skip", "rewind", "go new", "again")
        assert player.find(ways_on) or (" waits for " in player.text and "to-move" in player.html)


def mend(player, random):
    """Follows a problem's buttons, as one who only wants to get on with the game."""
    for _tap in range(400):
        taps = [tap for tap in player.taps if "forbidden" not in player.taps[tap].get("class", "")]
        if has_problem(player):
            ways = [
                tap
                for tap in taps
                if tap.startswith(("go add", "go change", "remove", "hold rewinding", "begin"))
            ]
        elif player.mark["screen"] in ("add", "change"):
            ways = [tap for tap in taps if tap.startswith("pick ")]
        elif not (ways := player.find(("hold uncovered", "sit", "rewind"))):
            return
        tap_and_check(player, random.choice(ways))
    pytest.fail(f"the problem stays: {player.text}\n{player.log}")


def walk(folder, start, seed, steps=80):
    """Gives the screens that it has seen."""
    random, seen = Random(seed), set()
    first = begin(controller := Controller(folder, is_shared=bool(seed % 2)), start, random)
    file, phones = first.mark["file"], [first, AtController(controller, mark=first.mark)][: 1 + seed % 2]
    for _step in range(steps):
        if (player := random.choice(phones)) and random.random() < 0.7:
            player.send(tap="look")
        tap_and_check(player, choose(player, random))
        seen.add(player.mark["screen"])
    if (folder / file).exists():
        mend(first.send(tap=f"resume {file}"), random)
        # A move that waits for other players is judged once they have moved.
        waits = controller.folder.open(file).version.waiting_entries
        assert waits or referee.check(folder / file).verdict in ("legal", "undetermined")
    return seen


@pytest.mark.parametrize("seed", WALKS)
@pytest.mark.parametrize(
    "start",
    [BONES, TRAIN, "bad-bones", "survival-begins"],
    ids=["bones", "train", "long-bones", "long-train"],
)
def test_no_tap_leads_nowhere_or_claims_what_it_did_not_do(tmp_path, start, seed):
    assert len(walk(tmp_path, start, seed)) > 1


@pytest.mark.parametrize("screen", SCREENS)
def test_every_screen_can_be_walked_from(tmp_path, screen):
    player, random = opened(tmp_path, BONES), Random(screen)
    player.send(tap=f"go {screen}")
    for _step in range(12):
        tap_and_check(player, choose(player, random))


@pytest.mark.slow
@pytest.mark.parametrize("seed", WALKS)
@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_redo_brings_back_what_a_players_own_undo_took(tmp_path, game, seed):
    random = Random(seed)
    first = begin(controller := Controller(tmp_path, is_shared=True), game, random)
    file, phones = first.mark["file"], [AtController(controller, mark=first.mark) for _seat in range(2)]

    def written():
        entries = controller.folder.open(file).entries
        return sorted(
            f"{one.seat} {one.text}" if isinstance(one, WrittenMove) else type(one).__name__
            for one in entries
            if not isinstance(one, Round)
        )

    for seat, phone in enumerate(phones):
        phone.send(tap=f"sit {seat}")
    for _step in range(80):
        player = random.choice(phones).send(tap="look")
        if player.mark["screen"] not in GAME_SCREENS:
            player.send(tap=f"resume {file}")
        elif player.mark.get("picks") == [] and "undo" in player.taps and random.random() < 0.2:
            before = written()
            if "Taken back:" in player.tap("undo").text and "sit" not in player.taps:
                assert "Made again:" in player.tap("redo").text and written() == before
        else:
            tap_and_check(player, choose(player, random))


def seen_values(table):
    keys = sorted_position(table)["players"]
    visible = [name for name, one in table.ruleset.player_fields.items() if not (one.noted or one.visible_if)]
    return {(player, name): str(keys[player][name]) for player in keys for name in visible}


@pytest.mark.parametrize("seed", range(settings().max_examples // 2))
def test_a_correction_gives_the_table_that_was_shown(tmp_path, seed):
    """Some players are ahead of the others, as on their own phones."""
    random, controller = Random(seed), Controller(tmp_path)
    player = begin(controller, "bad-bones", random)
    for seat in random.sample(range(3), 2):
        player.tap(f"seat {seat}").mark["whole_turns"] = True
        for _tap in range(random.randrange(8)):
            picks = [tap for tap in player.find("pick ") if "forbidden" not in player.taps[tap]["class"]]
            player.tap(random.choice(picks or ["seat 0"]))
    version = controller.folder.open(player.mark["file"]).version
    free = [seat for seat in range(3) if RealTable(version, "").may_change(seat)]
    player.tap("go table", f"seat {random.choice(free)}", "more houses")
    for _tap in range(8):
        player.tap(random.choice(player.find(("spot", "state", "remove"))))
    shown = RealTable(version, player.mark["text"]).table
    player.tap("done").tap(player.find("fix")[-1])
    if player.mark["screen"] == "slips":
        assert "can't exist" in player.text
        return
    after = controller.folder.open(player.mark["file"]).version
    assert seen_values(after.final_outcome.state if after.final_outcome else after.table) == seen_values(
        shown
    )
