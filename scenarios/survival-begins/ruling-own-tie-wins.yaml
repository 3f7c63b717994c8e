title: By default, an adder who holds both tied cards wins
# Nobody else has a 7.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds; shows H7 H7
  - Bo: shows Z1
  - Cy: shows H2
  - Ann: evacuates H7
result: {verdict: legal, finished: false}
