title: The draws can't be left out while the game goes on
# Bo hasn't drawn, so round 4 can't begin.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: spawn
  players:
    Ann: {skeletons: []}
moves:
  - Ann: draws T1 T2 T3
  - round: 4
result: {verdict: illegal, line: 12, rule: draw-three}
