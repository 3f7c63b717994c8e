title: A player with a move may not pass
# Black has four moves.
game: othello
players: [Black, White]
moves:
  - Black: passes
result: {verdict: illegal, line: 6, rule: forced-pass}
