title: Peekers play after the adders have added, even a peeker who conducts
# Ann conducts, but waits for Bo's two cards. Then she plays and draws, and so does Cy.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  conductor: Ann
  players:
    Ann: {character: peeker Z2 H4 +2, hand: [H1, Z2, Z3]}
    Bo: {character: adder Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
moves:
  - Bo: plays H6; adds Z1
  - Ann: plays Z3; draws H9
  - Cy: plays H2
  - expect: {players: {Ann: {table: [Z3], hand: [H1, Z2, H9]}, Bo: {table: [H6, Z1]}, Cy: {table: [H2]}}}
result: {verdict: legal, finished: false}
