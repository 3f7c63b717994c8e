title: The winner discards a lured zombie
# The table is cleared as after any reward.
game: cure
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H4]}
    Bo: {character: remover Z4 H5 +3, table: [H6]}
    Cy: {character: peeker Z3 H6 +3, table: [Z8], lured: [Z3, Z4]}
moves:
  - Cy: cures Z4
  - expect: {players: {Cy: {lured: [Z3], table: []}}}
result: {verdict: legal, finished: false}
