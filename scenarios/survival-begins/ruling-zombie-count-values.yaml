title: By default, lured zombies count by their numbers
# One Z8 is more than Ann's 2 + 4.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H4]}
    Bo: {character: remover Z4 H5 +3, table: [H6]}
    Cy: {character: peeker Z3 H6 +3, table: [Z8]}
moves:
  - Cy: lures Z8 to Ann
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 2}}
