title: Off the top, the owner picks an opponent for each skeleton
# Cy loses a last floor in this very march, and is an opponent all the same.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L1 a1 up, R1 e1 up]}
    Cy: {tower: 1, skeletons: [T3 c2 down]}
moves:
  - Ann: sends R1 to Cy; sends L1 to Bo
  - expect: {phase: spawn, players: {Ann: {skeletons: []}, Bo: {cemetery: [L1]}, Cy: {cemetery: [R1]}}}
result: {verdict: legal, finished: true, winners: [Ann, Bo]}
