title: With six players, 8 points win
# Bo's 7 don't end the game in round 9. In round 10 Ann completes her mission, and goes from 6 to 8.
game: survival-begins
players: [Ann, Bo, Cy, Di, Ed, Flo]
position:
  round: 9
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, score: 6, masks: 2, table: [H4]}
    Bo: {character: remover Z4 H5 +3, score: 7, table: [H2]}
    Cy: {character: peeker Z3 H6 +3, table: [H1]}
    Di: {character: peeker Z3 H6 +3, table: [H1]}
    Ed: {character: peeker Z3 H6 +3, table: [H1]}
    Flo: {character: peeker Z3 H6 +3, table: [H1]}
moves:
  - Ann: evacuates H2
  - round: 10
  - Ann: shows H4
  - Bo: shows H1
  - Cy: shows H1
  - Di: shows H1
  - Ed: shows H1
  - Flo: shows H1
  - Ann: evacuates H4
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 8, Bo: 7}}
