title: "The expect names the one unknown tile"
# So the log is whole, and the march can be played.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
  - Ann: hero b2; draws T3 R3 ?
  - Bo: hero d2; draws T3 T3 L4
  - expect: {players: {Ann: {skeletons: [T1 a1 down, R2 e2 left, L2 a2 right, R5 e5 left, T3, R3, L3]}}}
  - Ann: hero a2; draws T1 T1 T1
  - Bo: hero c2; draws T1 T1 T1
result: {verdict: legal}
