title: There must be a trap to retrieve
# The catapult is on a4, not b4.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [catapult a4]}
moves:
  - Ann: retrieves b4
result: {verdict: illegal, line: 11, rule: retrieve-trap}
