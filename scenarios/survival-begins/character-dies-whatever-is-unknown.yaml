title: An unknown card doesn't matter when the known ones are enough
# Z8 alone reaches Ann's 2 + 4, so nobody needs to know the zombie that she had.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, lured: 1, table: [H4]}
    Bo: {table: [H6]}
    Cy: {table: [Z8]}
moves:
  - Cy: lures Z8 to Ann
result: {verdict: legal, scores: {Ann: 0, Bo: 0, Cy: 2}}
