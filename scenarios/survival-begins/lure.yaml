title: The winner may lure anybody's zombie to any opponent
# Z5 is one short of the 2 + 4 that kills Ann's character.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H1
  - Bo: shows Z5
  - Cy: shows H6; lures Z5 to Ann
  - expect: {players: {Ann: {lured: [Z5], character: adder Z2 H4 +2, table: []}, Bo: {table: []}}}
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 0}}
