title: A skeleton repelled onto the treasure steals it after the march
# Until then the treasure still lures: R2 stops beside it, and turns.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [treasure d1], skeletons: [T3 c1 down, R2 e2 left]}
moves:
  - Ann: places dragon c1; repels T3 right
  - expect: {players: {Ann: {traps: [dragon c1 damaged], skeletons: [T3 d1 right, R2 d2 up]}}}
result: {verdict: legal, finished: false}
