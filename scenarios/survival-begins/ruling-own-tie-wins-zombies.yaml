title: An adder's two zombies beat another player's human of their number
# Bo's H2 loses to the zombies first, so the cards still tied are all Ann's.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds; shows Z2 Z2
  - Bo: shows H2
  - Cy: shows Z5
  - Ann: collects
result: {verdict: legal, finished: false}
