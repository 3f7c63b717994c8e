title: The usual example, written by somebody who sees the cards at the showdown
# The removed card is never known, and needn't be.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds
  - Bo: removes Ann extra
  - Ann: shows H4
  - Bo: shows H6
  - Cy: shows Z8; lures Z8 to Ann
  - Ann: takes peeker Z5 H8 +4
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 2}}
