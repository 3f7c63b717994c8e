title: Only a wall has a slant
# The writer may have meant a wall, so the referee doesn't guess.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {hero: c3}
moves:
  - Ann: places catapult b2 rising
result: {verdict: unreadable}
