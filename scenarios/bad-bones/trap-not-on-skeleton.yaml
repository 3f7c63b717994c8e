title: Only the dragon may land on a skeleton
# Bo's T2 stepped from its slot onto b1 in round 1.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
  - round: 1
  - Ann: hero b2; draws T3 R3 L3
  - Bo: hero d2; draws T3 T3 L4
  - round: 2
  - Ann: hero a2
  - Bo: hero c2; places wall b1 rising
result: {verdict: illegal, line: 13, rule: trap-not-on-skeleton}
