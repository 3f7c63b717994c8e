title: Equal totals go to the humans, so the highest card wins
# In the usual game Bo would win with H2.
game: humans-win-ties
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [Z5]}
    Bo: {character: remover Z4 H5 +3, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H3]}
moves:
  - Ann: collects
result: {verdict: legal, finished: false}
