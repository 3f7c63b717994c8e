title: By default, the dragon sends each skeleton its own way
# The same log is illegal under 'together'.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [dragon b2], skeletons: [T2 b1 down, L2 a2 right]}
moves:
  - Ann: repels T2 up
  - Ann: repels L2 left
  - expect: {players: {Ann: {skeletons: [T2 b1 up, L2 a2 left]}}}
result: {verdict: legal, finished: false}
