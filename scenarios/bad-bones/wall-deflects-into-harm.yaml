title: A wall can turn a skeleton into its owner's tower or village
# T2 goes right at b3, into the tower. L5 goes down at b5, into the village.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [wall b3 falling, wall b5 falling], skeletons: [T2 b2 down, L5 a5 right]}
moves:
  - expect: {players: {Ann: {tower: 3, houses: 4, skeletons: []}}}
result: {verdict: legal, finished: false}
