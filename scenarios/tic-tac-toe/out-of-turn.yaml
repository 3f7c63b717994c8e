title: Nobody moves twice running
# The other player has a move, so nothing is filled in between.
game: tic-tac-toe
players: [Ann, Bo]
moves:
  - Ann: a1
  - Ann: b1
  - Bo: c1
result: {verdict: illegal, line: 7, rule: take-turns}
