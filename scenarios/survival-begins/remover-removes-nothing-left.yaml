title: There must be a card to remove
# Bo has already taken Ann's only card.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: remove
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1]}
    Bo: {character: remover Z4 H5 +3, table: [H3]}
    Cy: {character: remover Z3 H6 +3, table: [H5]}
moves:
  - Bo: removes Ann
  - Cy: removes Ann
result: {verdict: illegal, line: 14, rule: remover-removes}
