title: By default, one zombie beats two humans of its number
# The humans don't get as far as tying with each other.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H5
  - Bo: shows Z5
  - Cy: shows H5
  - Bo: collects
result: {verdict: legal, finished: false}
