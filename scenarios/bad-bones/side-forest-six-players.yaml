title: The last player and the first are neighbours
# The list goes round the table, so Ann sits on Flo's left, and Flo on Ann's right.
game: bad-bones
players: [Ann, Bo, Cy, Di, Ed, Flo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L4 e4 right]}
    Flo: {skeletons: [R2 a2 left]}
moves:
  - expect: {players: {Ann: {cemetery: [R2]}, Flo: {cemetery: [L4]}}}
result: {verdict: legal, finished: false}
