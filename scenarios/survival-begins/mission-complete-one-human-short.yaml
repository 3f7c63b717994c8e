title: Masks don't make up for humans
# Ann has 3 of her 4. The humans among her masks don't count.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, masks: [H8, H9, Z1], table: [H3]}
    Bo: {character: remover Z4 H5 +3, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H1]}
moves:
  - Ann: evacuates H3
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 0}}
