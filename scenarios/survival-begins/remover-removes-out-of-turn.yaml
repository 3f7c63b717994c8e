title: Removers can't remove out of turn
# Cy conducts, so her chance came before Bo's.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: remove
  conductor: Cy
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1]}
    Bo: {character: remover Z4 H5 +3, table: [H3]}
    Cy: {character: remover Z3 H6 +3, table: [H5]}
moves:
  - Bo: removes Cy
  - Cy: removes Ann
result: {verdict: illegal, line: 15, rule: remover-removes}
