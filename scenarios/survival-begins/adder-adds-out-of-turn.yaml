title: Adders can't add out of turn
# Bo conducts, so his chance came before Ann's.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: add
  conductor: Bo
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1]}
    Bo: {character: adder Z4 H5 +3, table: [H2]}
    Cy: {character: adder Z3 H6 +3, table: [H3]}
moves:
  - Ann: adds Z6
  - Bo: adds Z5
result: {verdict: illegal, line: 15, rule: adder-adds}
