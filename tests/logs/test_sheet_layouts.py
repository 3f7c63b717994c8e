"""Random games give their YAML's result in every layout of a sheet, whatever the order of its columns."""

import csv
import io
import os
from collections import defaultdict
from random import Random

import pytest
from samples import random_game

import referee
from referee.language.loader import bundled_rulesets
from referee.live.storage import sheet_as_log
from referee.logs.notation.write import Writer
from referee.logs.read import read_raw
from referee.logs.resolve import resolve_file
from referee.yamlfile import dump

GAMES_EACH = int(os.environ.get("SHEET_GAMES", 1))


def played(game):
    """The moves of a random game, each as its round, phase, player and text."""
    writer, names, moves = Writer(game.setting), game.setting.names, []
    for state in game.decisions():
        phase, made = state.current_phase.name, len(game.made)
        if state.round > 7 or not game.make_any_move():
            break
        moves += [(n, phase, names[one.seat], writer.move(*one[1:])) for n, one in game.made[made:]]
    return moves


def by_player(moves, names, _random):
    cells = defaultdict(list)
    for number, _phase, name, text in moves:
        cells[number, name].append(text)
    rounds = dict.fromkeys(number for number, _name in cells)
    return [["round", *names], *([n, *("; ".join(cells[n, name]) for name in names)] for n in rounds)]


def by_move(moves, _names, _random):
    return [["round", "player", "move"], *([number, name, text] for number, _phase, name, text in moves)]


def row_for_each_move(moves, _names, _random):
    phases = list(dict.fromkeys(phase for _number, phase, *_rest in moves))
    rows = ([n, name, *(text * (one == phase) for one in phases)] for n, phase, name, text in moves)
    return [["round", "player", *phases], *rows]


def row_for_each_player(moves, names, column_and_text):
    cells, columns = defaultdict(list), {}
    for number, phase, name, text in moves:
        column, text = column_and_text(phase, text)
        cells[number, name, columns.setdefault(column, column)].append(text)
    turns = [(number, name) for number in dict.fromkeys(move[0] for move in moves) for name in names]
    rows = ([*turn, *("; ".join(cells[*turn, column]) for column in columns)] for turn in turns)
    return [["round", "player", *columns], *rows]


def by_phase(moves, names, _random):
    return row_for_each_player(moves, names, lambda phase, text: (phase, text))


def by_verb(moves, names, random):
    def column_and_text(_phase, text):
        verb, _space, values = text.partition(" ")
        return (verb, random.choice([values, text])) if values else ("other", text)

    return row_for_each_player(moves, names, column_and_text)


LAYOUTS = (by_player, by_move, row_for_each_move, by_phase, by_verb)


def as_sheet(header, table, random):
    columns = random.sample(range(len(table[0])), len(table[0]))
    rows = [[key, dump(value, inline=True)] for key, value in header.items() if value]
    csv.writer(text := io.StringIO()).writerows(rows + [[row[at] for at in columns] for row in table])
    return text.getvalue()


def result(report):
    return report.verdict, report.finished, report.winners, report.scores


@pytest.mark.parametrize("name", bundled_rulesets())
def test_every_layout_and_order_of_columns_gives_the_logs_result(write, check, name):
    for seed in range(GAMES_EACH):
        game, header = random_game(name, random := Random(f"{name} {seed}"))
        moves, wanted = played(game), result(check(game.log(header)))
        assert wanted[0] == "legal"
        for layout in LAYOUTS:
            text = as_sheet(header, layout(moves, header["players"], random), random)
            found = referee.check(sheet := write(text, "game.csv"))
            if name == "conceding" and found.problem and "scores depend on when" in found.problem.message:
                continue
            assert result(found) == wanted, f"{found.problem}\n{text}"
        if not found.problem:
            assert result(check(sheet_as_log(resolve_file(read_raw(sheet))))) == wanted
