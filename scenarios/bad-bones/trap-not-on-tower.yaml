title: No trap goes on the tower
# Not even when the hero has left it.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {hero: b2}
moves:
  - Ann: places catapult c3
result: {verdict: illegal, line: 11, rule: trap-not-on-tower}
