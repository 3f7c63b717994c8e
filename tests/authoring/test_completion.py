import pytest
from typist import BUNDLED_VARIANT, VARIANT, covered

# Within the base's `action enters(skeleton: Skeleton, cell: Cell or none)`, which has `let trap`.
RULE = VARIANT + 'after rule dragon-repels\n  rule mine "Mine."\n'
LOG = "game: bad-bones\nplayers: [Ann, Bo]\nmoves:\n  - Ann: draws T1 R2 L2 R5\n  - Bo: draws L5 T2 R4 L1\n"


@pytest.mark.parametrize(
    "text, wanted, unwanted",
    [
        (VARIANT + "‸", "define replace", "tower"),
        (RULE + "    wh‸", "when", "tower"),
        (
            RULE + "    when ‸",
            "skeleton cell trap tower trap-on wall c3 player count not option",
            "hero-step way",
        ),
        (RULE + "    when tow‸ > 0", "tower", "when"),
        (RULE + "    when tower > 0\n      and ‸", "houses trap", "when"),
        (VARIANT + "define a(n: Number) =\n  ‸", "tower n", "when"),
        (RULE + "    let near = 1\n    set tower to ‸\n    let far = 2", "near", "far"),
        (RULE + "    if yes\n      let inner = 1\n    set tower to ‸", "trap", "inner"),
        (RULE + "    for each one in traps\n      set ‸", "one", ""),
        (RULE + "    set tower ‸", "to", "houses"),
        (RULE + "    when trap.‸", "kind at damaged", "tower tile"),
        (RULE + "    when trap.kind.‸", "copies", "damaged"),
        (RULE + "    when trap.at.r‸", "row column", "damaged"),
        (RULE + "    when not (next(player).‸", "tower trap-on", "wall"),
        (RULE + "    when count（traps。‸", "damaged", "tower"),
        (RULE + "    let one = first(skeletons)\n    if one.‸", "tile", "damaged"),
        (RULE + "    when some one in skeletons-on(cell) where one.‸", "tile", "damaged"),
        (VARIANT + "define a(one: Trap) = one.‸", "damaged", "tile"),
        (VARIANT + "define a = count(one.‸ for each one in traps)", "damaged", "tile"),
        (RULE + '    say player "😀 {trap.‸', "damaged", "tower"),
        (RULE + "    when towr\n    say player “看 ｛ske‸｝”", "skeleton", "when"),
        (VARIANT + 'move mine "mine {spot: Cell}"\n  rule mine "M."\n    when ‸', "spot", "trap"),
        (VARIANT + 'move mine "mine {spot: Cell}"\n  choose ‸', "spot", "tower"),
        (VARIANT + 'move mine "mine {spot: ‸', "Cell Trap Number", "tower"),
        (VARIANT + "each player has\n  gold: list of ‸", "Trap Player", "tower"),
        (VARIANT + "add to piece Trap\n  require ‸", "damaged", ""),
        (VARIANT + "add to piece Trap\n  ‸", "require written", "when"),
        (VARIANT + "table mine: Cell, ‸", "Trap Number", "tower"),
        (VARIANT + "picture\n  draw hero, ‸", "at colour", "tower"),
        (RULE + "    when traps is not ‸", "empty none", "when"),
        (RULE + "    note (‸", "assumed", "tower"),
        (RULE + "    when trap's ‸", "damaged", "tower"),
        (RULE + "    when trap's at's ‸", "row", "damaged"),
        (RULE + "    when player.‸", "score", "wall"),
        (VARIANT + "landmark gate = a1\ndefine a = ‸", "gate score", ""),
        (BUNDLED_VARIANT + "define a = traps.‸", "damaged slant", "tower"),
        (VARIANT + "reword ‸", "rule", "tower"),
        (VARIANT + "reword rule ‸", "hero-step", "tower"),
        (VARIANT + "offer ‸", "step", "tower"),
        (VARIANT + "offer step in rule ‸", "hero-step", "tower"),
        (VARIANT + "replace rule ‸", "hero-step", "tower step"),
        (VARIANT + "after rule he‸", "hero-step", "tower"),
        (VARIANT + "drop move ‸", "step", "hero-step pass"),
        (VARIANT + "add to kind ‸", "TrapKind", "Trap"),
        (VARIANT + "drop ‸", "rule move", "tower"),
        (VARIANT + "replace ‸", "rule scoring", "tower"),
        (VARIANT + "option ‸", "floors", "tower"),
        (RULE + "    when option ‸", "floors", "tower"),
        (VARIANT + "ruling ‸", "dragon-split", "floors"),
        (RULE + "    when ruling dragon-split is not ‸", "together", "tower"),
        (RULE + "    when phase is ‸", "march", "tower"),
        (RULE + "    do ‸", "stops", "step"),
        (RULE + "    do stops(‸", "skeleton", "stops"),
        (RULE + "    ask player to repel(skeleton) or ‸", "send", "stops"),
        (VARIANT + "phase more: in turn\n  may ‸", "step pass", "stops"),
        ('game "Mine" extends ‸', "bad-bones", "tower"),
        ('game "Mine" extends nothing\ndefine own = 1\ndefine a = ‸', "own count", "tower"),
        (VARIANT + "?\n" * 60 + "define own = 1\ndefine a = ‸", "own", ""),
    ],
)
def test_what_is_offered(typist, text, wanted, unwanted):
    offered = set(typist.offered(text))
    assert (set(wanted.split()) - offered, set(unwanted.split()) & offered) == (set(), set())


@pytest.mark.parametrize("line", ["# the ‸", 'say player "the ‸"', "let ‸", "when tower > 1‸", "when towr.‸"])
def test_nothing_is_offered_where_no_name_is_known(typist, line):
    assert typist.offered(f"{RULE}    {line}") == []


def test_a_space_brings_up_only_a_short_list(typist):
    context = {"triggerKind": 2, "triggerCharacter": " "}
    assert typist.offered(RULE + "    when ‸", context=context) == []
    assert "stops" in typist.offered(RULE + "    do ‸", context=context)


def test_a_name_replaces_all_that_is_typed_of_it(typist):
    text = RULE + '    warn "😀 {trap-o‸}"'
    item = next(one for one in typist.ask("completion", text)["items"] if one["label"] == "trap-on")
    assert (covered(text, item["textEdit"]["range"]), item["detail"]) == ("trap-o", "Trap or none")


def test_neighbouring_files_can_be_extended(typist, write):
    write(VARIANT, "base.rules")
    assert '"base.rules"' in typist.offered('game "Mine" extends portals, ‸')
    assert "base.rules" in typist.offered("game: ‸\nplayers: [A, B]\n", "game.yaml")


@pytest.mark.parametrize(
    "line, wanted, unwanted",
    [
        ("  - ‸", ["Ann:", "Bo:"], ["hero"]),
        ("  - Ann: ‸", ["hero", "hero b2"], ["hero a1", "places"]),
        ("  - Ann：hero ‸\n  - [", ["b2", "d4"], ["a1"]),
        ("  - Ann: hero b2; pl‸\n  - Bo: hero a1", ["places", "places wall a1 rising"], ["hero"]),
    ],
)
def test_a_log_is_offered_the_legal_moves_at_its_line(typist, line, wanted, unwanted):
    offered = set(typist.offered(LOG + line, "game.yaml"))
    assert (set(wanted) - offered, set(unwanted) & offered) == (set(), set())


def test_a_move_is_completed_in_the_middle_of_a_log_whose_header_comes_last(typist):
    text = "moves:\n  - a1\n  - 🎲: a‸\n  - a3\ngame: tic-tac-toe\nplayers: [Ann, 🎲]\n"
    items = typist.ask("completion", text, "game.yaml")["items"]
    edits = [(covered(text, item["textEdit"]["range"]), item["textEdit"]["newText"]) for item in items]
    assert edits == [("a", "a2"), ("a", "a3")]


def test_nothing_is_offered_below_a_foul(typist):
    assert typist.offered(LOG + "  - Ann: hero a1\n  - Bo: ‸", "game.yaml") == []
