title: A position can't have a third wall
# Two are on the board, and one more is in the supply.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [wall a1 rising, wall e1 falling], supply: [wall]}
result: {verdict: unreadable, rule: box-contents}
