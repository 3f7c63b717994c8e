title: Equal totals count as more zombies
# 5 against 5, so the lowest card wins, and it is Bo's human.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z5
  - Bo: shows H2
  - Cy: shows H3
  - Bo: collects
result: {verdict: legal, finished: false}
