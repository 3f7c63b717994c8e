title: There is no third wall
# Both of Ann's are on the board.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [wall a1 rising, wall e1 falling]}
moves:
  - Ann: places wall b4 rising
result: {verdict: illegal, line: 11, rule: trap-from-supply}
