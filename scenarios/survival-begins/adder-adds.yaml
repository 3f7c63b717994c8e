title: Adders add in turn from the conductor, or pass
# Bo conducts and adds, Cy passes, and Ann adds. The extra card lies after the played one.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: add
  conductor: Bo
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1], hand: [H7, H8, H9]}
    Bo: {character: adder Z4 H5 +3, table: [H2]}
    Cy: {character: adder Z3 H6 +3, table: [H3]}
moves:
  - Bo: adds Z5
  - Cy: passes
  - Ann: adds Z6
  - expect: {players: {Ann: {table: [H1, Z6], hand: [H7, H8, H9]}, Bo: {table: [H2, Z5]}, Cy: {table: [H3]}}}
result: {verdict: legal, finished: false}
