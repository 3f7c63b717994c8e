title: Under 'void', one zombie and two humans of a number make a void round
# So Bo has won nothing.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {three-way-tie: void}
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H5
  - Bo: shows Z5
  - Cy: shows H5
  - Bo: collects
result: {verdict: illegal, line: 14, rule: one-reward}
