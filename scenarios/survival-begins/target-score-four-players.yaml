title: With four players, 11 points win
# Bo's 10 don't end the game in round 9. In round 10 Ann completes her mission, and goes from 9 to 11.
game: survival-begins
players: [Ann, Bo, Cy, Di]
position:
  round: 9
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, score: 9, masks: 2, table: [H4]}
    Bo: {character: remover Z4 H5 +3, score: 10, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H1]}
    Di: {character: peeker Z3 H6 +3, table: [H1]}
moves:
  - Ann: evacuates H2
  - round: 10
  - Ann: shows H4
  - Bo: shows H1
  - Cy: shows H1
  - Di: shows H1
  - Ann: evacuates H4
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 11, Bo: 10}}
