title: Exactly H in humans and Z masks complete a mission
# H1 and H3 make the 4 that Ann needs. Her character leaves with every card on it, the zombie too.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, score: 3, evacuated: [H1], masks: 2, lured: [Z1], table: [H3]}
    Bo: {character: remover Z4 H5 +3, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H1]}
moves:
  - Ann: evacuates H3
  - expect: {players: {Ann: {character: none, evacuated: [], masks: [], lured: []}}}
  - Ann: takes peeker Z5 H8 +4
result: {verdict: legal, finished: false, scores: {Ann: 5, Bo: 0, Cy: 0}}
