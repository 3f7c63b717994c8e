title: Every skeleton steps the way it faces, and none blocks another
# Two swap cells, and two end up on one.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L1 a1 right, R1 b1 left, T5 e3 down, R5 e5 up]}
moves:
  - expect: {players: {Ann: {skeletons: [L1 b1 right, R1 a1 left, T5 e4 down, R5 e4 up]}}}
result: {verdict: legal, finished: false}
