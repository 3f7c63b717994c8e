title: An extra card can be removed only once
# Ann's one card left is the one that she played.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: remove
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1, Z2]}
    Bo: {character: remover Z4 H5 +3, table: [H3]}
    Cy: {character: remover Z3 H6 +3, table: [H5]}
moves:
  - Bo: removes Ann extra
  - Cy: removes Ann extra
result: {verdict: illegal, line: 14, rule: remover-removes}
