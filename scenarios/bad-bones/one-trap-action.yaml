title: A player can't retrieve a trap and place one in the same round
# Moving a trap takes two rounds.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [catapult a4]}
moves:
  - Ann: retrieves a4
  - Ann: places catapult b4
result: {verdict: illegal, line: 12, rule: one-trap-action}
