title: Collecting takes every card still on the table
# Ann's extra card is one of the masks. The card that was removed isn't.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H9; adds Z1
  - Bo: removes Ann; shows H5
  - Cy: shows H6; collects
  - expect: {players: {Ann: {table: []}, Bo: {table: []}, Cy: {table: [], masks: [Z1, H5, H6], score: 0}}}
result: {verdict: legal, finished: false}
