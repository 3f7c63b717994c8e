"""The beginnings of logs that several test files go on from. Tests count on their line numbers."""

BONES = """\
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
  - Bo: hero c2
"""
TRAIN = """\
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
"""
