title: A remover whose own card is gone may still remove
# Cy conducts, and takes Bo's card. Bo then takes Cy's, which leaves only Ann's.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: remove
  conductor: Cy
  players:
    Ann: {character: peeker Z2 H4 +2, table: [H1]}
    Bo: {character: remover Z4 H5 +3, table: [H3]}
    Cy: {character: remover Z3 H6 +3, table: [H5]}
moves:
  - Cy: removes Bo
  - Bo: removes Cy
  - Ann: evacuates H1
result: {verdict: legal, finished: false}
