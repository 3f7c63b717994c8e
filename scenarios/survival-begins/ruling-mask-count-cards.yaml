title: By default, each mask counts as one
# Bo has his humans, but three masks are one short of four, whatever their numbers.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1]}
    Bo: {character: remover Z4 H5 +3, evacuated: [H5], table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H1]}
moves:
  - Bo: collects
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 0}}
