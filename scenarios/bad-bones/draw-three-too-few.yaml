title: Two tiles are too few
# The bag is nearly full, so there is no excuse.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: spawn
  players:
    Ann: {skeletons: []}
moves:
  - Ann: draws T1 T2
result: {verdict: illegal, line: 11, rule: draw-three}
