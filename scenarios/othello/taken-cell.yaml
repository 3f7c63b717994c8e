title: A disc goes on an empty cell
# White begins on d4.
game: othello
players: [Black, White]
moves:
  - Black: d4
result: {verdict: illegal, line: 6, rule: empty-cell}
