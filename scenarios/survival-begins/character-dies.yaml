title: A character dies at exactly Z + H, and scores for whoever lured the last zombie
# Z5 and Z4 make Bo's 4 + 5. Ann gets his 3 points, whoever lured the Z5. Bo keeps his score.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, evacuated: [H1], table: [H1]}
    Bo: {character: remover Z4 H5 +3, score: 2, lured: [Z5], evacuated: [H2], masks: 3, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [Z4]}
moves:
  - Ann: lures Z4 to Bo
  - expect: {players: {Ann: {evacuated: [H1]}, Bo: {character: none, lured: [], evacuated: [], masks: []}}}
result: {verdict: legal, finished: false, scores: {Ann: 3, Bo: 2, Cy: 0}}
