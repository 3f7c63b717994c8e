title: Off the side, a skeleton goes to the neighbour on that side
# Players are listed clockwise, so Bo sits on Ann's left and Cy on her right.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [R2 a2 left, L4 e4 right]}
moves:
  - expect: {players: {Ann: {skeletons: [], houses: 5}, Bo: {cemetery: [R2]}, Cy: {cemetery: [L4]}}}
result: {verdict: legal, finished: false}
