title: The dragon repels only a skeleton that has reached it
# L2 is on the dragon. T4 is nowhere near.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [dragon b2], skeletons: [L2 a2 right, T4 d1 down]}
moves:
  - Ann: repels T4 up
result: {verdict: illegal, line: 11, rule: dragon-repels}
