title: When the bag runs low, a player draws what is left
# Bo has 177 of the 180 tiles and Ann has one, so she draws the last two. Nothing is left for Bo to draw.
game: bad-bones
players: [Ann, Bo]
position:
  round: 9
  phase: spawn
  players:
    Ann: {cemetery: [R5]}
    Bo:
      skeletons: [
        T1, T1, T1, T1, T1, T1, T1, T1, T1, T1, T1, T1, T2, T2, T2, T2, T2, T2, T2, T2, T2, T2, T2, T2,
        T3, T3, T3, T3, T3, T3, T3, T3, T3, T3, T3, T3, T4, T4, T4, T4, T4, T4, T4, T4, T4, T4, T4, T4,
        T5, T5, T5, T5, T5, T5, T5, T5, T5, T5, T5, T5, L1, L1, L1, L1, L1, L1, L1, L1, L1, L1, L1, L1,
        L2, L2, L2, L2, L2, L2, L2, L2, L2, L2, L2, L2, L3, L3, L3, L3, L3, L3, L3, L3, L3, L3, L3, L3,
        L4, L4, L4, L4, L4, L4, L4, L4, L4, L4, L4, L4, L5, L5, L5, L5, L5, L5, L5, L5, L5, L5, L5, L5,
        R1, R1, R1, R1, R1, R1, R1, R1, R1, R1, R1, R1, R2, R2, R2, R2, R2, R2, R2, R2, R2, R2, R2, R2,
        R3, R3, R3, R3, R3, R3, R3, R3, R3, R3, R3, R3, R4, R4, R4, R4, R4, R4, R4, R4, R4, R4, R4, R4,
        R5, R5, R5, R5, R5, R5, R5, R5, R5,
      ]
moves:
  - Ann: draws R5 R5
  - expect: {players: {Ann: {skeletons: [R5, R5, R5]}}}
  - round: 10
result: {verdict: legal, finished: false}
