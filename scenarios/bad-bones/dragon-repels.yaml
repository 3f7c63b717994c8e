title: The dragon may send a skeleton anywhere, even into the tower
# Four meet it on c2. They go into the tower, into the hero, back the way they came, and to the side.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {hero: d2, traps: [dragon c2], skeletons: [T3 c1 down, T2 c1 down, L2 b2 right, L1 c1 down]}
moves:
  - Ann: repels T3 down; repels L2 right; repels T2 up; repels L1 left
  - expect: {players: {Ann: {tower: 3, skeletons: [T2 c1 up, L1 b2 left], traps: [dragon c2 damaged]}}}
result: {verdict: legal, finished: false}
