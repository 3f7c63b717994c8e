title: No trap goes on another
# The dragon may land on skeletons, but not on a trap.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [wall b2 rising damaged]}
moves:
  - Ann: places dragon b2
result: {verdict: illegal, line: 11, rule: trap-not-on-trap}
