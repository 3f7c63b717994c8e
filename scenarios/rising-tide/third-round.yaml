title: Round 3 has a fourth tile, and round 4 has not
# The tide ebbs unless the table rules otherwise.
game: rising-tide
players: [Ann, Bo]
position: {round: 3, phase: spawn}
moves:
  - Ann: draws T1 T2 T4 T5
  - Bo: draws L1 L2 L4 L5
  - round: 4
  - Ann: hero b2; draws R1 R2 R3
  - Bo: hero d2; draws R1 R2 R3 R4
result: {verdict: illegal, line: 11, rule: draw-three}
