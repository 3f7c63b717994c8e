title: Zombies lead, so the lowest card wins, though it is a human
# It is the numbers that add up, not the cards: one Z6 outweighs H2 and H3.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z6
  - Bo: shows H2
  - Cy: shows H3
  - Bo: collects
result: {verdict: legal, finished: false}
