title: Whichever tile Bo drew, Ann falls and Bo wins
# Bo's score depends on the tile, as one of them wears his catapult.
game: bad-bones
players: [Ann, Bo]
position:
  round: 4
  phase: spawn
  players:
    Ann: {hero: e5, tower: 1, skeletons: [L3 b3 right]}
    Bo: {traps: [catapult a1]}
moves:
  - Ann: draws T1 T2 T4
  - Bo: draws T2 T4 ?
  - round: 5
  - Ann: hero e4; passes
  - Bo: hero d4; passes
result: {verdict: undetermined, finished: true, winners: [Bo]}
