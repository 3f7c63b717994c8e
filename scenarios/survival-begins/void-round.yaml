title: Two humans tie, so nobody wins and the table is discarded
# The win doesn't pass to the next best card.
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
  - expect: {phase: recruit, players: {Ann: {table: []}, Bo: {table: []}, Cy: {table: []}}}
  - round: 2
result: {verdict: legal, finished: false}
