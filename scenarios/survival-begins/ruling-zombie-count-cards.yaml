title: Under 'cards', each lured zombie counts as one
# The Z8 is only the fifth of the six cards that kill Ann's character. The sixth comes in the next round.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {zombie-count: cards}
position:
  round: 6
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, lured: [Z1, Z1, Z1, Z1], table: [H4]}
    Bo: {character: remover Z4 H5 +3, table: [H6]}
    Cy: {character: peeker Z3 H6 +3, table: [Z8]}
moves:
  - Cy: lures Z8 to Ann
  - round: 7
  - Ann: shows H4
  - Bo: shows H6
  - Cy: shows Z1
  - Bo: lures Z1 to Ann
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 2, Cy: 0}}
