title: Masks may come last, and more than enough will do
# Cy has 9 in humans and needs 6. She collects four masks and needs three.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H3, Z1]}
    Bo: {character: remover Z4 H5 +3, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, evacuated: [H9], table: [H4]}
moves:
  - Cy: collects
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 3}}
