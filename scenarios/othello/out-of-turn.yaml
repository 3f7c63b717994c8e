title: Nobody moves twice running
# The other player has a move, so nothing is filled in between.
game: othello
players: [Black, White]
moves:
  - Black: d3
  - Black: c3
  - White: c5
result: {verdict: illegal, line: 7, rule: take-turns}
