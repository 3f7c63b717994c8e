title: Under 'values', masks count by their numbers
# Bo has his humans, and H1, H2 and H1 make the 4 that he needs.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {mask-count: values}
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1]}
    Bo: {character: remover Z4 H5 +3, evacuated: [H5], table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H1]}
moves:
  - Bo: collects
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 3, Cy: 0}}
