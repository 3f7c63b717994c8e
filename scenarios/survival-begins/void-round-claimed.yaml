title: Nobody takes a reward in a void round
# Ann's H5 is tied with Bo's.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H5
  - Bo: shows H5
  - Cy: shows Z2
  - Ann: collects
result: {verdict: illegal, line: 13, rule: one-reward}
