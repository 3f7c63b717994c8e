title: A zombie beats a human of its number in a low round too
# Zombies lead 9 to 2, and the lowest cards are H2 and Z2.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H2
  - Bo: shows Z2
  - Cy: shows Z7
  - Bo: collects
result: {verdict: legal, finished: false}
