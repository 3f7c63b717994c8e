title: From each of the fifteen slots, a skeleton steps onto the board
# Each comes in facing away from its forest.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [T1, T2, T3, T4, T5]}
    Bo: {skeletons: [L1, L2, L3, L4, L5]}
    Cy: {skeletons: [R1, R2, R3, R4, R5]}
moves:
  - expect:
      players:
        Ann: {skeletons: [T1 a1 down, T2 b1 down, T3 c1 down, T4 d1 down, T5 e1 down]}
        Bo: {skeletons: [L1 a1 right, L2 a2 right, L3 a3 right, L4 a4 right, L5 a5 right]}
        Cy: {skeletons: [R1 e1 left, R2 e2 left, R3 e3 left, R4 e4 left, R5 e5 left]}
result: {verdict: legal, finished: false}
