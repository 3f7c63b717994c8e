title: Each of the six arrows turns a skeleton that comes in from either side
# Ann's skeletons come in from one side, and Bo's from the other.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L1 b1 right, L2 b2 right, T2 b2 down, T4 d2 down, L4 b4 right, L5 b5 right]}
    Bo: {skeletons: [R1 d1 left, R2 d2 left, L4 b4 up, R4 d4 up, R4 d4 left, R5 d5 left]}
moves:
  - expect:
      players:
        Ann: {skeletons: [L1 c1 down, L2 c2 down, T2 b3 right, T4 d3 left, L4 c4 up, L5 c5 down]}
        Bo: {skeletons: [R1 c1 down, R2 c2 down, L4 b3 right, R4 d3 left, R4 c4 up, R5 c5 down]}
result: {verdict: legal, finished: false}
