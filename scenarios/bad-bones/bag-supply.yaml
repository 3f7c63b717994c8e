title: A thirteenth copy of a tile is only warned about
# The 12 of each tile is assumed, so the referee won't call this a foul.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: spawn
  players:
    Bo: {skeletons: [T1, T1, T1, T1, T1, T1], cemetery: [T1, T1, T1, T1, T1, T1]}
moves:
  - Ann: draws T1 T2 T3
  - expect: {players: {Ann: {skeletons: [T1, T2, T3]}}}
result: {verdict: legal, finished: false}
