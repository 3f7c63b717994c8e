title: The winner may evacuate anybody's human, and the rest is discarded
# Bo wins with the lowest card, and takes Cy's H3.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z9
  - Bo: shows H2
  - Cy: shows H3
  - Bo: evacuates H3
  - expect: {players: {Ann: {table: []}, Bo: {table: [], evacuated: [H3], masks: []}, Cy: {table: []}}}
result: {verdict: legal, finished: false}
