title: A catapult is aimed afresh in each phase
# It throws the air-dropped L1 at Bo, and then L2, which marches in, at Cy.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [catapult b2], skeletons: [L1 b1 right, L2 a2 right]}
moves:
  - Ann: places dragon b1; repels L1 down; catapults b2 to Bo; catapults b2 to Cy
  - expect: {players: {Ann: {skeletons: []}, Bo: {cemetery: [L1]}, Cy: {cemetery: [L2]}}}
result: {verdict: legal, finished: false}
