title: Each skeleton that reaches the village destroys a house
# They go back to the bag, and to nobody's cemetery.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [T1 a5 down, L5 c5 down]}
moves:
  - expect: {players: {Ann: {houses: 3, tower: 4, skeletons: [], cemetery: []}, Bo: {cemetery: []}}}
result: {verdict: legal, finished: false, scores: {Ann: 40, Bo: 46}}
