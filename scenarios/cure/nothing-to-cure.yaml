title: Only a lured zombie can be cured
# The Z8 is on the table, not on the character.
game: cure
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H4]}
    Bo: {character: remover Z4 H5 +3, table: [H6]}
    Cy: {character: peeker Z3 H6 +3, table: [Z8]}
moves:
  - Cy: cures Z8
result: {verdict: illegal, line: 13, rule: cure}
