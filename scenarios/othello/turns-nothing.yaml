title: A disc must turn something over
# c3 touches only a white disc with no black one behind it.
game: othello
players: [Black, White]
moves:
  - Black: c3
result: {verdict: illegal, line: 6, rule: outflank}
