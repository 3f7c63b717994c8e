title: A human beats a zombie of its number
# Zombies lead, so the lowest number wins, and of the two 2s it is Ann's human.
game: humans-win-ties
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H2]}
    Bo: {character: remover Z4 H5 +3, table: [Z2]}
    Cy: {character: peeker Z3 H6 +3, table: [Z7]}
moves:
  - Ann: collects
result: {verdict: legal, finished: false}
