title: The cemetery empties as its owner draws
# Ann's two tiles join her three draws in their slots. Bo hasn't drawn yet, so his stays.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: spawn
  players:
    Ann: {cemetery: [R1, T3], skeletons: [L2 b2 right]}
    Bo: {cemetery: [L5]}
moves:
  - Ann: draws T3 L4 R2
  - expect: {players: {Ann: {cemetery: [], skeletons: [L2 b2 right, R1, T3, T3, L4, R2]}, Bo: {cemetery: [L5]}}}
result: {verdict: legal, finished: false}
