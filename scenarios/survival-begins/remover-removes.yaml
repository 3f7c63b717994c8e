title: A bare name removes the played card, and 'extra' the added one
# Cy takes the card that Ann played, and Di takes Bo's extra one.
game: survival-begins
players: [Ann, Bo, Cy, Di]
position:
  round: 2
  phase: remove
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1, Z2]}
    Bo: {character: adder Z4 H5 +3, table: [H3, Z4]}
    Cy: {character: remover Z3 H6 +3, table: [H5]}
    Di: {character: remover Z5 H8 +4, table: [H6]}
moves:
  - Cy: removes Ann
  - Di: removes Bo extra
  - expect: {players: {Ann: {table: [Z2]}, Bo: {table: [H3]}, Cy: {table: [H5]}, Di: {table: [H6]}}}
result: {verdict: legal, finished: false}
