title: A whole game of Bad Bones, in five rounds
game: bad-bones
players: [Ann, Bo]
moves:
  # Set-up: one tile each of pink, yellow, blue and green. A tile is named after its forest slot.
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1

  # A log holds only choices and draws. The referee marches the skeletons.
  # Ann's catapult throws R5 to Bo, and Bo's wall turns L1 up into the forest, towards Ann.
  - round: 1
  - Ann: hero d2; places catapult e5; draws T3 L3 T4
  - Bo: hero b2; places wall a1 rising; draws T3 R3 L3

  # Each hero slays a skeleton. Ann's wall turns T4 onto c1, where T3 arrives too.
  - round: 2
  - Ann: hero e2; places wall d1 rising; draws T2 R1 L4
  - Bo: hero b1; places treasure b4; draws T3 L3 R3

  # An air-drop and a chain: the dragon sends T4 into the wall, which turns it up into the forest.
  # That wall has now fired twice, and is lost. On Bo's board, L5 steals the treasure.
  - round: 3
  - Ann: hero d2; places dragon c1; repels T3 up; repels T4 right; draws R4 L5 T5
  - Bo: hero b2; retrieves a1; draws L2 T2 R2
  # An 'expect' is optional: it holds the replay to what was seen on the table.
  - expect: {players: {Ann: {traps: [catapult e5 damaged, dragon c1 damaged]}, Bo: {traps: []}}}

  # Ann takes her dragon back, repaired. She loses one floor, and Bo two.
  - round: 4
  - Ann: hero c2; retrieves c1; draws T1 L2 R2
  - Bo: hero b1; places catapult d1; draws T5 L4 R1
  - expect: {players: {Ann: {tower: 3}, Bo: {tower: 2}}}

  # Four skeletons stand at Bo's tower, and he stops only two. The last round needs no draws.
  - round: 5
  - Ann: hero c1; places wall b3 rising
  - Bo: hero c2; places dragon d3; repels R3 down

# 'referee test' holds the log to this, and 'referee check' ignores it.
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 38, Bo: null}}
