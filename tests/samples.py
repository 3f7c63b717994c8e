"""The beginnings of logs that several test files go on from. Tests count on their line numbers."""

import io
from pathlib import Path

import openpyxl

from referee.logs.setting import load_machine, make_setting
from referee.replay.random_game import RandomGame

BONES = """\
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
  - round: 1
  - Ann: hero b2; draws T3 R3 L3
  - Bo: hero d2; draws T3 T3 L4
  - round: 2
  - Ann: hero a2
  - Bo: hero c2
"""
TRAIN = """\
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
"""
SHEET = """round,player,hero,trap,draws
0,Mei,,,T1 R2 L2 R5
0,Ming,,,L5 T2 R4 L1
1,Mei,b2,,T3 R3 L3
1,Ming,d2,wall a5 /,T3 L4 R1
"""


def random_game(name, random):
    """A game that has yet to begin, for any number of players and under any rulings, and its log's header."""
    ruleset = (machine := load_machine([name], Path())).ruleset
    names = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"][: random.choice(list(ruleset.player_counts))]
    rulings = {key: random.choice(list(ruling.readings)) for key, ruling in ruleset.rulings.items()}
    setting = make_setting(machine, names, [], list(rulings.items()))
    return RandomGame(setting, random), {"game": name, "players": names, "rulings": rulings}


def workbook(*tabs):
    """Each tab is rows of cells, or lines with commas."""
    book = openpyxl.Workbook()
    for index, rows in enumerate(tabs):
        tab = book.create_sheet() if index else book.active
        for row in [line.split(",") for line in rows.splitlines()] if isinstance(rows, str) else rows:
            tab.append([int(cell) if str(cell).isdigit() else cell or None for cell in row])
    book.save(data := io.BytesIO())
    return data.getvalue()
