title: A zombie beats a human of its number in a high round
# Humans lead 9 to 7, and the highest cards are H7 and Z7.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H7
  - Bo: shows Z7
  - Cy: shows H2
  - Bo: collects
result: {verdict: legal, finished: false}
