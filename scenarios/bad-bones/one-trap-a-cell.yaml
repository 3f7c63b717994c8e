title: A position can't have two traps on one cell
# That is a slip in the typing, and nobody's foul.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [wall b2 rising, catapult b2]}
result: {verdict: unreadable, rule: one-trap-a-cell}
