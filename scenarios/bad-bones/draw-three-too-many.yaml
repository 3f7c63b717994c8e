title: Four tiles are too many
# Four are drawn only at set-up.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: spawn
  players:
    Ann: {skeletons: []}
moves:
  - Ann: draws T1 T2 T4 T5
result: {verdict: illegal, line: 11, rule: draw-three}
