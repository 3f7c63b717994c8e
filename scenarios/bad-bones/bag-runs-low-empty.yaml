title: With the bag empty, nobody draws, and cemeteries still empty
# All 180 tiles are in play, so the round needs no 'draws' line.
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
        R5, R5, R5, R5, R5, R5, R5, R5, R5, R5, R5,
      ]
moves:
  - round: 9
  - round: 10
  - expect: {players: {Ann: {skeletons: [R5], cemetery: []}}}
result: {verdict: legal, finished: false}
